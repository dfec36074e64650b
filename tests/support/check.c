/* What the contract allows for each sphere, and the comparison of answers with it. */
#include "support/query.h"

/* Metres. Well above the rounding of a float, so that a crease that rounding may cross is between the sides. */
#define NUDGE 3e-5
#define SLOPE_ACCURACY 4e-3

/* The start's and the end's x, y and z; each is nudged both ways, and the last place is the move itself. */
enum { COORDINATES = 6, PLACES = 2 * COORDINATES + 1, HERE = PLACES - 1 };

typedef struct Move {
    Point from[PLACES], to[PLACES];
    double radius, dt;
    int32_t env;
    uint32_t mask;
    bool off, bad, moves;
} Move;

typedef struct Fold {
    Range value[2][PLACES]; /* by mode: the distance before max_distance, and the cost */
} Fold;

typedef struct Near {
    int32_t slot, view;
    double low;
} Near;

typedef struct Expected {
    Fold fold[VIEWS];
    Near *near; /* the obstacles that are about as near as the nearest of their checker */
    int near_count;
    bool bad;
} Expected;

static bool is_finite(const float *sphere)
{
    return isfinite(sphere[0]) && isfinite(sphere[1]) && isfinite(sphere[2]) && isfinite(sphere[3]);
}

static Move move_of(const TestScene *scene, const SphereQuery *query, int64_t index)
{
    const LwBufferDef *input = &query->input;
    int64_t per_step = input->sphere_count ? input->sphere_count : 1, horizon = input->horizon ? input->horizon : 1;
    int64_t entry = index / (per_step * horizon);
    const float *start = input->spheres + 4 * index;
    bool has_next = input->flags & LW_BUFFER_SWEPT && index / per_step % horizon + 1 < horizon;
    const float *end = has_next ? start + 4 * per_step : start;
    Move move = {.radius = start[3], .dt = input->dt ? input->dt[entry] : 0, .mask = UINT32_MAX, .off = start[3] < 0};
    move.env = input->batch_env_idx ? input->batch_env_idx[entry] : 0;
    if (input->sphere_mask)
        move.mask = input->sphere_mask[index % (input->mask_count ? input->mask_count : per_step)];
    move.bad =
        !is_finite(start) || !is_finite(end) || move.env < 0 || move.env >= (scene->env_count ? scene->env_count : 1);
    move.moves = has_next && end[3] >= 0;
    for (int place = 0; place < PLACES; place++) {
        double nudge[COORDINATES + 1] = {0};
        nudge[place / 2] = place % 2 ? NUDGE : -NUDGE;
        Point first = {nudge[0], nudge[1], nudge[2]}, second = {nudge[3], nudge[4], nudge[5]};
        move.from[place] = plus(point_at(start), first);
        move.to[place] = move.moves ? plus(point_at(end), query->sum_gradients ? first : second) : move.from[place];
    }
    return move;
}

static Range clearance(const TestObstacle *obstacle, const Move *move, int place)
{
    Range range = exact_distance(obstacle, move->from[place], move->to[place]);
    return (Range){range.low - move->radius - obstacle->def.padding, range.high - move->radius - obstacle->def.padding};
}

static int view_of(const TestObstacle *obstacle)
{
    uint32_t kind = obstacle->def.kind;
    return kind == LW_MESH || kind == LW_CONVEX_HULL ? 2 : kind == LW_VOXELS ? 3 : kind == LW_CLOUD ? 4 : 1;
}

static void fold_in(Fold *fold, const Range at[PLACES], const Move *move, const LwQueryDef *query)
{
    double weight = query->weight != 0 || query->flags & LW_QUERY_WEIGHT_GIVEN ? query->weight : 1;
    for (int place = 0; place < PLACES; place++) {
        double factor = weight * (move->dt > 0 ? norm(minus(move->to[place], move->from[place])) / move->dt : 1);
        fold->value[QUERY_DISTANCE][place] = least_of(fold->value[QUERY_DISTANCE][place], at[place]);
        fold->value[QUERY_COST][place].low += factor * exact_hinge(at[place].high, query->activation);
        fold->value[QUERY_COST][place].high += factor * exact_hinge(at[place].low, query->activation);
    }
}

static void expect_sphere(Expected *expected, const TestScene *scene, const SphereQuery *query, int64_t index,
                          Range *here)
{
    const LwBufferDef *input = &query->input;
    Move move = move_of(scene, query, index);
    expected->bad = move.bad;
    double nearest[VIEWS];
    for (int view = 0; view < VIEWS; view++) {
        nearest[view] = INFINITY;
        for (int place = 0; place < PLACES; place++)
            expected->fold[view].value[QUERY_DISTANCE][place] = (Range){INFINITY, INFINITY};
    }
    if (move.bad || move.off)
        return;
    for (int i = 0; i < scene->count; i++) {
        const TestObstacle *obstacle = scene->obstacles + i;
        bool meets = exact_meets(obstacle, move.env, move.mask, input->enable_obs_env, input->enable_env_count,
                                 input->enable_slot_count);
        here[i] = meets ? clearance(obstacle, &move, HERE) : (Range){INFINITY, INFINITY};
        nearest[view_of(obstacle)] = fmin(nearest[view_of(obstacle)], here[i].high);
    }
    expected->near = ARRAY(Near, scene->count < 64 ? scene->count : 64);
    for (int i = 0; i < scene->count; i++) {
        const TestObstacle *obstacle = scene->obstacles + i;
        int view = view_of(obstacle);
        bool is_near = here[i].low < nearest[view] + 10 * NUDGE;
        if (!is_near && !(here[i].low < query->query.activation + 10 * NUDGE))
            continue;
        if (is_near && expected->near_count < 64)
            expected->near[expected->near_count++] = (Near){obstacle->slot, view, here[i].low};
        Range at[PLACES];
        for (int place = 0; place < PLACES; place++) {
            bool same = place == HERE || here[i].low < here[i].high || (place >= COORDINATES && !move.moves);
            at[place] = same ? here[i] : clearance(obstacle, &move, place);
        }
        fold_in(expected->fold, at, &move, &query->query);
        fold_in(expected->fold + view, at, &move, &query->query);
    }
}

static Expected *expect(const TestScene *scene, const SphereQuery *query)
{
    Expected *expected = ARRAY(Expected, query_count(query));
    Range *here = ARRAY(Range, scene->count);
    for (int64_t i = 0; i < query_count(query); i++)
        expect_sphere(expected + i, scene, query, i, here);
    return expected;
}

/* One sphere's answer in one output. */
typedef struct Case {
    const SphereQuery *query;
    const Expected *expected;
    const LwOutput *out;
    const char *device;
    QueryMode mode;
    int view;
    int64_t index;
} Case;

static void demand(const Case *c, const char *what, double actual, Range range, double tolerance)
{
    static const char *const modes[] = {"distance", "cost", "collide"};
    static const char *const views[] = {"combined", "prim", "mesh", "voxel", "cloud"};
    static int failures;
    if (in_range(actual, range, tolerance))
        return;
    Move move = move_of(&(TestScene){0}, c->query, c->index);
    Point from = move.from[HERE], to = move.to[HERE];
    cr_expect_fail("%s, %s, %s%s, sphere %lld of radius %.9g, (%.9g, %.9g, %.9g) to (%.9g, %.9g, %.9g): "
                   "%s is %.9g, not from %.9g to %.9g",
                   c->device, modes[c->mode], c->query->per_checker ? "" : "only ", views[c->view], (long long)c->index,
                   move.radius, from.x, from.y, from.z, to.x, to.y, to.z, what, actual, range.low, range.high);
    cr_assert(++failures < 5, "and perhaps more");
}

static double max_distance_of(const LwQueryDef *query)
{
    return query->max_distance != 0 || query->flags & LW_QUERY_MAX_DISTANCE_GIVEN ? query->max_distance : INFINITY;
}

static void check_gradients(const Case *c, const Range values[PLACES], double scale)
{
    static const char *const names[] = {"gradient x",      "gradient y",      "gradient z",
                                        "gradient_next x", "gradient_next y", "gradient_next z"};
    double cap = c->mode == QUERY_DISTANCE ? max_distance_of(&c->query->query) : INFINITY;
    bool loose = false;
    for (int place = 0; place < PLACES; place++)
        loose |= values[place].low < values[place].high;
    for (int k = 0; k < (c->query->input.flags & LW_BUFFER_SWEPT && !c->query->sum_gradients ? 6 : 3); k++) {
        Range slope = slopes_around(fmin(values[2 * k].low, cap), fmin(values[HERE].low, cap),
                                    fmin(values[2 * k + 1].low, cap), NUDGE);
        double actual = (k < 3 ? c->out->gradient : c->out->gradient_next)[3 * c->index + k % 3];
        actual += c->query->sum_gradients ? c->out->gradient_next[3 * c->index + k] : 0;
        demand(c, names[k], actual, loose ? (Range){-1e3, 1e3} : slope, SLOPE_ACCURACY * scale);
    }
}

static void check_obstacle(const Case *c, double value)
{
    int32_t slot = c->out->obstacle[c->index];
    if (value == max_distance_of(&c->query->query)) {
        demand(c, "obstacle", slot, (Range){LW_NO_OBSTACLE, LW_NO_OBSTACLE}, 0);
        return;
    }
    double distance = INFINITY;
    for (int i = 0; i < c->expected->near_count; i++)
        if (c->expected->near[i].slot == slot && (!c->view || c->view == c->expected->near[i].view))
            distance = c->expected->near[i].low;
    demand(c, "the named obstacle's distance", distance, (Range){-INFINITY, value}, ACCURACY);
}

static void check_never_free(const Case *c)
{
    static const double worst[] = {-INFINITY, INFINITY, 1};
    static const Range flat[PLACES];
    demand(c, "value", c->out->value[c->index], (Range){worst[c->mode], worst[c->mode]}, 0);
    if (c->mode != QUERY_COLLIDE)
        check_gradients(c, flat, 0);
    if (c->mode == QUERY_DISTANCE)
        demand(c, "obstacle", c->out->obstacle[c->index], (Range){LW_BAD_INPUT, LW_BAD_INPUT}, 0);
}

static void check_case(const Case *c)
{
    const LwQueryDef *query = &c->query->query;
    const Fold *fold = c->expected->fold + c->view;
    Range distance = fold->value[QUERY_DISTANCE][HERE];
    double value = c->out->value[c->index], cap = max_distance_of(query);
    if (c->expected->bad) {
        check_never_free(c);
    } else if (c->mode == QUERY_COLLIDE) {
        Range hit = {distance.high < query->activation - ACCURACY, distance.low < query->activation + ACCURACY};
        demand(c, "value", value == 0 || value == 1 ? value : NAN, hit, 0);
    } else if (c->mode == QUERY_DISTANCE) {
        demand(c, "value", value, least_of(distance, (Range){cap, cap}), ACCURACY);
        check_obstacle(c, value);
        check_gradients(c, fold->value[QUERY_DISTANCE], 1);
    } else {
        double scale = fmax(1, query->weight) + fold->value[QUERY_COST][HERE].low;
        demand(c, "value", value, fold->value[QUERY_COST][HERE], ACCURACY * scale);
        check_gradients(c, fold->value[QUERY_COST], scale);
    }
}

static void check_expected(const LwWorld *world, const char *device, const Expected *expected, SphereQuery query)
{
    for (int round = 0; round < 2 * QUERY_MODES; round++) {
        QueryMode mode = (QueryMode)(round % QUERY_MODES);
        query.per_checker = round >= QUERY_MODES;
        QueryResults results = query_results(world, &query, mode);
        for (int view = 0; view < (query.per_checker ? VIEWS : 1); view++)
            for (int64_t i = 0; i < results.count; i++)
                check_case(&(Case){&query, expected + i, results.view + view, device, mode, view, i});
    }
}

void check_world(const LwWorld *world, const char *device_name, const TestScene *scene, SphereQuery query)
{
    check_expected(world, device_name, expect(scene, &query), query);
}

void check_scene(const TestScene *scene, SphereQuery query)
{
    const Expected *expected = expect(scene, &query);
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, scene);
        check_expected(world, on.name, expected, query);
        lw_world_release(world);
    }
}

void check_unit_gradients(const TestScene *scene, SphereQuery query)
{
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, scene);
        QueryResults results = query_results(world, &query, QUERY_DISTANCE);
        for (int64_t i = 0; i < results.count; i++)
            demand(&(Case){&query, .device = on.name, .index = i}, "the gradient's length",
                   norm(point_at(results.view->gradient + 3 * i)), (Range){1, 1}, 1e-3);
        lw_world_release(world);
    }
}

void check_saved(LwWorld *world, const Devices *on, const TestScene *scene, SphereQuery query)
{
    const char *folder = folder_create(), *path = path_in(folder, "saved.json");
    OK(lw_world_save(world, path, &last_error));
    LwWorld *loaded = lw_world_load(on->device, path, &last_error);
    folder_remove(folder);
    cr_assert(loaded, "%s", last_error.message);
    check_world(loaded, on->name, scene, query);
    lw_world_release(loaded);
}
