/* The contract for robots by brute force, and the comparison of answers with it. */
#include "figure.h"

Stance stance_at(const Trial *trial, int64_t row)
{
    Stance stance = {{0}};
    for (int joint = 0; joint < trial->figure->joint_count; joint++)
        stance.q[joint] = trial->input.configs[row * trial->figure->joint_count + joint];
    return stance;
}

int32_t env_of(const Trial *trial, int64_t row)
{
    return trial->input.batch_env_idx ? trial->input.batch_env_idx[row / trial->input.horizon] : 0;
}

static Motion joint_motion(const Part *part, const Stance *stance)
{
    const LwLinkDef *def = &part->def;
    double value = part->column < 0 ? part->locked_at : stance->q[part->column];
    value = def->mimic ? def->multiplier * value + def->offset : value;
    if (def->type == LW_JOINT_FIXED)
        return (Motion){.w = 1};
    Point axis = times(point_at(def->axis), 1 / norm(point_at(def->axis)));
    if (def->type == LW_JOINT_PRISMATIC)
        return (Motion){times(axis, value), 1};
    return (Motion){.w = cos(value / 2), .v = times(axis, sin(value / 2))};
}

void exact_links(const Trial *trial, int32_t env, const Stance *stance, Motion links[MOST_PARTS])
{
    links[0] = env < trial->input.base_count ? motion_at(trial->input.base_poses + 7 * env) : (Motion){.w = 1};
    for (int i = 1; i < trial->figure->part_count; i++) {
        const Part *part = trial->figure->parts + i;
        links[i] = chained(chained(links[part->parent], motion_at(part->def.pose)), joint_motion(part, stance));
    }
}

int exact_balls(const Trial *trial, int32_t env, const Stance *stance, Ball *balls)
{
    static const uint8_t touches_nothing[MOST_PARTS];
    const Figure *figure = trial->figure;
    Motion links[MOST_PARTS];
    exact_links(trial, env, stance, links);
    int count = 0;
    for (int link = 0; link < figure->part_count; link++)
        for (int i = 0; i < figure->parts[link].def.sphere_count; i++) {
            const float *sphere = figure->parts[link].def.spheres + 4 * i;
            balls[count++] = (Ball){moved(links[link], point_at(sphere)), sphere[3], link};
        }
    const LwAttachments *held = trial->input.attachments;
    for (int i = 0; held && env < held->env_count && i < held->count; i++) {
        int row = env * held->count + i, link = held->links[row];
        balls[count++] = (Ball){moved(links[link], point_at(held->spheres + 4 * row)), held->spheres[4 * row + 3], link,
                                held->may_touch ? held->may_touch + row * figure->part_count : touches_nothing};
    }
    return count;
}

/* The first of the links that only fixed joints part. */
static int body_of(const Figure *figure, int link)
{
    while (link > 0 && figure->parts[link].def.type == LW_JOINT_FIXED)
        link = figure->parts[link].parent;
    return link;
}

static bool hangs_from(const Figure *figure, int body, int other)
{
    return body > 0 && body_of(figure, figure->parts[body].parent) == other;
}

static bool is_checked(const Figure *figure, const Ball *a, const Ball *b)
{
    int body_a = body_of(figure, a->link), body_b = body_of(figure, b->link);
    if (a->radius < 0 || b->radius < 0 || body_a == body_b)
        return false;
    if (a->may_touch || b->may_touch)
        return !(a->may_touch && a->may_touch[b->link]) && !(b->may_touch && b->may_touch[a->link]);
    return !hangs_from(figure, body_a, body_b) && !hangs_from(figure, body_b, body_a) &&
           !figure->parts[a->link].ignores[b->link] && !figure->parts[b->link].ignores[a->link];
}

static void count_in(Verdict *verdict, int side, Range clearance, double activation, double weight)
{
    verdict->distance[side] = least_of(verdict->distance[side], clearance);
    verdict->cost[side].low += weight * exact_hinge(clearance.high, activation);
    verdict->cost[side].high += weight * exact_hinge(clearance.low, activation);
}

static void judge_pairs(Verdict *verdict, const Trial *trial, const Ball *balls, int count, const int32_t *only)
{
    for (const Ball *a = balls; a < balls + count; a++)
        for (const Ball *b = balls; b < a; b++) {
            if (only && !(only[0] == a->link && only[1] == b->link) && !(only[1] == a->link && only[0] == b->link))
                continue;
            double gap = norm(minus(a->centre, b->centre)) - a->radius - b->radius;
            bool matters = gap < trial->query.self_activation || gap < verdict->distance[1].low;
            if (matters && is_checked(trial->figure, a, b))
                count_in(verdict, 1, (Range){gap, gap}, trial->query.self_activation, trial->query.weight);
        }
}

Verdict exact_verdict(const Trial *trial, int64_t row, const Stance *stance, const Stance *next, const int32_t *only)
{
    static Ball from[MOST_BALLS], to[MOST_BALLS];
    const LwRobotBufferDef *input = &trial->input;
    int32_t env = env_of(trial, row);
    int count = exact_balls(trial, env, stance, from);
    exact_balls(trial, env, next ? next : stance, to);
    Verdict verdict = {{{INFINITY, INFINITY}, {INFINITY, INFINITY}}};
    for (int i = 0; i < count; i++)
        for (const Thing *thing = trial->room.things; thing != trial->room.things + trial->room.count; thing++) {
            if (from[i].radius < 0 || (only && (only[0] != from[i].link || only[1] != thing->slot)) ||
                !exact_meets(thing, env, input->sphere_mask ? input->sphere_mask[i] : UINT32_MAX, input->enable_obs_env,
                             input->enable_env_count, input->enable_slot_count))
                continue;
            Range centre = exact_distance(thing, from[i].centre, to[i].centre);
            double speed = input->dt ? norm(minus(to[i].centre, from[i].centre)) / input->dt[row / input->horizon] : 1;
            count_in(&verdict, 0, (Range){centre.low - from[i].radius, centre.high - from[i].radius},
                     trial->query.activation, trial->query.weight * speed);
        }
    judge_pairs(&verdict, trial, from, count, only ? only + 2 : NULL);
    return verdict;
}

/* Radians or metres. Well above the rounding of a float. */
#define NUDGE 1e-4

typedef struct Expected {
    Stance stance[2]; /* this step's and the next's */
    bool moves;
    Verdict verdict;
    Range slope[2][2][MOST_PARTS]; /* by Question, stance and joint */
} Expected;

static Range folded(const Verdict *verdict, Question question, double max_distance)
{
    if (question == ASK_COST)
        return (Range){verdict->cost[0].low + verdict->cost[1].low, verdict->cost[0].high + verdict->cost[1].high};
    return least_of(least_of(verdict->distance[0], verdict->distance[1]), (Range){max_distance, max_distance});
}

static double cap_of(const Trial *trial)
{
    return trial->query.max_distance != 0 ? trial->query.max_distance : INFINITY;
}

static Verdict verdict_of(const Trial *trial, int64_t row, const Expected *expected, const int32_t *only)
{
    return exact_verdict(trial, row, expected->stance, expected->moves ? expected->stance + 1 : NULL, only);
}

static void expect_row(const Trial *trial, int64_t row, Expected *expected)
{
    expected->moves = trial->input.flags & LW_ROBOT_SWEPT && (row + 1) % trial->input.horizon;
    for (int step = 0; step <= expected->moves; step++)
        expected->stance[step] = stance_at(trial, row + step);
    expected->verdict = verdict_of(trial, row, expected, NULL);
    for (int step = 0; step <= expected->moves; step++)
        for (int joint = 0; joint < trial->figure->joint_count; joint++) {
            double *q = expected->stance[step].q + joint, centre = *q;
            *q = centre - NUDGE;
            Verdict before = verdict_of(trial, row, expected, NULL);
            *q = centre + NUDGE;
            Verdict after = verdict_of(trial, row, expected, NULL);
            *q = centre;
            for (Question question = ASK_DISTANCE; question <= ASK_COST; question++) {
                double cap = cap_of(trial);
                Range here = folded(&expected->verdict, question, cap);
                expected->slope[question][step][joint] =
                    here.low < here.high ? (Range){-1e3, 1e3}
                                         : slopes_around(folded(&before, question, cap).low, here.low,
                                                         folded(&after, question, cap).low, NUDGE);
            }
        }
}

typedef struct Case {
    const Trial *trial;
    const Expected *expected;
    const char *device;
    Question question;
    int64_t row;
} Case;

static void demand(const Case *c, const char *what, double actual, Range range, double tolerance)
{
    if (!in_range(actual, range, tolerance))
        cr_assert_fail("%s, question %d, row %lld: %s is %.9g, not from %.9g to %.9g", c->device, c->question,
                       (long long)c->row, what, actual, range.low, range.high);
}

/* `sides` has a bit for the world and one for the robot itself. */
static void check_value(const Case *c, const char *name, double value, int sides)
{
    const double activations[] = {c->trial->query.activation, c->trial->query.self_activation};
    Verdict verdict = c->expected->verdict;
    bool must_hit = false, may_hit = false;
    for (int side = 0; side < 2; side++) {
        if (!(sides >> side & 1)) {
            verdict.distance[side] = (Range){INFINITY, INFINITY};
            verdict.cost[side] = (Range){0, 0};
        }
        must_hit |= verdict.distance[side].high < activations[side] - ACCURACY;
        may_hit |= verdict.distance[side].low < activations[side] + ACCURACY;
    }
    if (c->question == ASK_COLLIDE)
        demand(c, name, value == 0 || value == 1 ? value : NAN, (Range){must_hit, may_hit}, 0);
    else
        demand(c, name, value, folded(&verdict, c->question, cap_of(c->trial)), ACCURACY * (1 + fabs(value)));
}

static void check_contacts(const Case *c, const LwRobotOutput *out)
{
    const int32_t *world = out->world_contact + 2 * c->row, *self = out->self_contact + 2 * c->row;
    const int32_t named[] = {world[0], world[1], self[0], self[1]};
    const double activations[] = {c->trial->query.activation, c->trial->query.self_activation};
    Verdict theirs = verdict_of(c->trial, c->row, c->expected, named);
    for (int side = 0; side < 2; side++) {
        double limit = c->question == ASK_DISTANCE ? cap_of(c->trial) : activations[side];
        double nearest = c->expected->verdict.distance[side].high;
        if (named[2 * side] == -1 && named[2 * side + 1] == -1)
            demand(c, "the distance without a contact", nearest, (Range){limit, INFINITY}, ACCURACY);
        else
            demand(c, side ? "the self contact's distance" : "the world contact's distance", theirs.distance[side].low,
                   (Range){-INFINITY, c->question == ASK_COLLIDE ? limit : fmin(limit, nearest)}, ACCURACY);
    }
}

static void check_row(const Case *c, const LwRobotOutput *out)
{
    check_value(c, "value", out->value[c->row], 3);
    if (out->value_world) {
        check_value(c, "value_world", out->value_world[c->row], 1);
        check_value(c, "value_self", out->value_self[c->row], 2);
    }
    if (out->world_contact)
        check_contacts(c, out);
    int joints = c->trial->figure->joint_count;
    const float *gradients[] = {out->gradient, out->gradient_next};
    for (int step = 0; step < 2 && c->question != ASK_COLLIDE; step++)
        for (int joint = 0; joint < joints && gradients[step]; joint++) {
            double actual = gradients[step][c->row * joints + joint];
            demand(c, step ? "gradient_next" : "gradient", actual, c->expected->slope[c->question][step][joint],
                   4e-3 * (1 + fabs(actual)));
        }
}

void check_trial(const Trial *trial)
{
    /* Each selects other code. */
    const uint64_t wants[] = {0, LW_WANT_GRADIENT, LW_WANT_CONTACTS,
                              LW_WANT_PARTS | LW_WANT_GRADIENT | LW_WANT_CONTACTS};
    int64_t rows = trial->input.batch * trial->input.horizon;
    Expected *expected = ARRAY(Expected, rows);
    for (int64_t row = 0; row < rows; row++)
        expect_row(trial, row, expected + row);
    for (Devices on = {0}; next_device(&on);)
        for (int i = 0; i < LENGTH(wants); i++) {
            Run run = run_start(on.device, trial, wants[i]);
            for (Question question = 0; question < QUESTIONS; question++) {
                run_question(&run, trial, question);
                for (int64_t row = 0; row < rows; row++)
                    check_row(&(Case){trial, expected + row, on.name, question, row}, run.out);
            }
            run_end(run);
        }
}
