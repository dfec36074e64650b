/* Holds the answers for a robot with solids against the brute force. */
#include "solid_case.h"

/* Metres: how far under the true distance that of two solids may be. */
#define SOLID_SHORTFALL 1e-4
/* Radians or metres. */
#define NUDGE 1e-4

/* The pairs of one configuration, and a nudge before and after it along one random direction. */
typedef struct ExpectedRow {
    ExactPairs before, here, after;
    double direction[MOST_LINKS];
} ExpectedRow;

typedef struct Checked {
    const SolidCase *solid_case;
    const ExpectedRow *expected;
    const char *device;
    int64_t row;
} Checked;

static void demand(const Checked *checked, const char *what, double actual, Range range, double tolerance)
{
    if (!in_range(actual, range, tolerance))
        cr_assert_fail("%s, row %lld: %s is %.9g, not from %.9g to %.9g", checked->device, (long long)checked->row,
                       what, actual, range.low, range.high);
}

static void expect_row(const SolidCase *solid_case, int64_t row, ExpectedRow *expected)
{
    const RobotCase *base = &solid_case->base;
    ExactPairs *lists[] = {&expected->before, &expected->here, &expected->after};
    for (int joint = 0; joint < base->test_robot->joint_count; joint++)
        expected->direction[joint] = random_in(-1, 1);
    for (int step = 0; step < 3; step++) {
        Configuration configuration = configuration_at(base, row);
        for (int joint = 0; joint < base->test_robot->joint_count; joint++)
            configuration.q[joint] += (step - 1) * NUDGE * expected->direction[joint];
        exact_pairs(solid_case, env_of(base, row), &configuration, base->query.margin + 0.002, lists[step]);
    }
}

enum { WORLD = 1, SELF = 2 };

/* `sides` has WORLD and SELF bits. Each distance may be low by `shortfall`. */
static Range folded(const Checked *checked, const ExactPairs *pairs, QueryMode mode, int sides, double shortfall)
{
    const LwRobotQueryDef *query = &checked->solid_case->base.query;
    Range value = mode == QUERY_DISTANCE ? (Range){INFINITY, INFINITY} : (Range){0, 0};
    for (const ExactPair *pair = pairs->pairs; pair < pairs->pairs + pairs->count; pair++) {
        Range distance = {pair->distance.low - shortfall, pair->distance.high};
        double activation = pair->obstacle < 0 ? query->self_activation : query->activation;
        if (!(sides & (pair->obstacle < 0 ? SELF : WORLD)))
            continue;
        if (mode == QUERY_DISTANCE)
            value = least_of(value, distance);
        else if (mode == QUERY_COST)
            value = (Range){value.low + query->weight * exact_hinge(distance.high, activation),
                            value.high + query->weight * exact_hinge(distance.low, activation)};
        else
            value = (Range){value.low || distance.high < activation - ACCURACY,
                            value.high || distance.low < activation + ACCURACY};
    }
    return value;
}

/* The three are a nudge apart. Returns whether they have a slope to compare with. */
static bool check_slope(const Checked *checked, const char *what, const float *gradient, const Range values[3])
{
    double slope = 0;
    for (int joint = 0; joint < checked->solid_case->base.test_robot->joint_count; joint++)
        slope += gradient[joint] * checked->expected->direction[joint];
    for (int step = 0; step < 3; step++)
        if (values[step].low != values[step].high)
            return false;
    demand(checked, what, slope, slopes_around(values[0].low, values[1].low, values[2].low, NUDGE),
           1e-2 * (1 + fabs(slope)));
    return true;
}

static void check_row(const Checked *checked, QueryMode mode, const LwRobotOutput *out)
{
    static const char *const names[QUERY_MODES][3] = {{"the world's distance", "its own distance", "the distance"},
                                                      {"the world's cost", "its own cost", "the cost"},
                                                      {"the world's collision", "its own collision", "the collision"}};
    const ExpectedRow *expected = checked->expected;
    const float *values[] = {out->value_world, out->value_self, out->value};
    for (int sides = WORLD; sides <= (WORLD | SELF); sides++)
        if (values[sides - 1])
            demand(checked, names[mode][sides - 1], values[sides - 1][checked->row],
                   folded(checked, &expected->here, mode, sides, SOLID_SHORTFALL), ACCURACY);
    if (mode != QUERY_COLLIDE && out->gradient)
        check_slope(checked, mode == QUERY_COST ? "the cost's slope" : "the distance's slope",
                    out->gradient + checked->row * checked->solid_case->base.test_robot->joint_count,
                    (Range[]){folded(checked, &expected->before, mode, WORLD | SELF, 0),
                              folded(checked, &expected->here, mode, WORLD | SELF, 0),
                              folded(checked, &expected->after, mode, WORLD | SELF, 0)});
}

/* Returns whether its Jacobian could be checked. */
static bool check_contact(const Checked *checked, const LwRobotOutput *out, int64_t place)
{
    const ExactPairs *lists[] = {&checked->expected->before, &checked->expected->here, &checked->expected->after};
    Range distances[3];
    for (int step = 0; step < 3; step++) {
        const ExactPair *pair = pair_named(lists[step], out->contact_links + 2 * place, out->contact_shapes + 2 * place,
                                           out->contact_obstacle[place]);
        demand(checked, "the number of such near pairs", pair != NULL, (Range){1, 1}, 0);
        distances[step] = pair->distance;
    }
    double distance = out->contact_distance[place];
    demand(checked, "a contact's distance", distance, (Range){distances[1].low - SOLID_SHORTFALL, distances[1].high},
           ACCURACY);
    Point normal = point_at(out->contact_normal + 3 * place);
    Point gap = minus(point_at(out->contact_points + 6 * place), point_at(out->contact_points + 6 * place + 3));
    demand(checked, "a normal's length", norm(normal), (Range){1, 1}, 1e-5);
    demand(checked, "the points' error", norm(minus(gap, times(normal, distance))), (Range){0, 0}, ACCURACY);
    return check_slope(checked, "a contact's slope",
                       out->contact_jacobian + place * checked->solid_case->base.test_robot->joint_count, distances);
}

static bool share_links(const ExactPair *pair, const LwRobotOutput *out, int64_t place)
{
    const int32_t *links = out->contact_links + 2 * place;
    return pair->obstacle == out->contact_obstacle[place] &&
           ((pair->links[0] == links[0] && pair->links[1] == links[1]) ||
            (pair->links[0] == links[1] && pair->links[1] == links[0]));
}

/* Returns how many Jacobians it checked. */
static int check_list(const Checked *checked, const LwRobotOutput *out, bool per_link_pair)
{
    const ExactPairs *pairs = &checked->expected->here;
    int64_t first = checked->row * out->contact_capacity, end = first + out->contact_count[checked->row];
    demand(checked, "the count", (double)(end - first), (Range){0, (double)out->contact_capacity}, 0);
    int slopes = 0;
    for (int64_t place = first; place < end; place++) {
        slopes += check_contact(checked, out, place);
        demand(checked, "the next distance", out->contact_distance[place],
               (Range){place > first ? out->contact_distance[place - 1] : -INFINITY,
                       checked->solid_case->base.query.margin},
               0);
    }
    for (const ExactPair *pair = pairs->pairs; pair < pairs->pairs + pairs->count; pair++) {
        int rows = 0;
        for (int64_t place = first; place < end; place++)
            rows += per_link_pair
                        ? share_links(pair, out, place) && out->contact_distance[place] < pair->distance.high + ACCURACY
                        : pair == pair_named(pairs, out->contact_links + 2 * place, out->contact_shapes + 2 * place,
                                             out->contact_obstacle[place]);
        bool needed = pair->distance.high < checked->solid_case->base.query.margin - ACCURACY;
        demand(checked, "a pair's number of rows", rows, (Range){needed, 1}, 0);
    }
    return slopes;
}

static LwRobotBuffer *buffer_for(LwRobot *robot, LwRobotBufferDef input, LwRobotOutput output)
{
    output.size = sizeof output;
    input.out_buffer = &output;
    LwRobotBuffer *buffer = lw_robot_buffer_create(robot, &input, &last_error);
    cr_assert(buffer, "%s", last_error.message);
    return buffer;
}

static void check_on_device(const SolidCase *solid_case, const ExpectedRow *expected, const Devices *on, LwRobot *robot)
{
    /* Each selects other code. */
    const uint64_t wants[] = {0, LW_WANT_PARTS | LW_WANT_GRADIENT};
    const RobotCase *base = &solid_case->base;
    Run run = {solid_case_world(on->device, solid_case)};
    for (int i = 0; i < LENGTH(wants); i++) {
        run.buffer = buffer_for(robot, base->input, (LwRobotOutput){.want = wants[i]});
        for (QueryMode mode = 0; mode < QUERY_MODES; mode++) {
            run_robot_query(&run, base, mode);
            for (int64_t row = 0; row < base->input.batch; row++)
                check_row(&(Checked){solid_case, expected + row, on->name, row}, mode,
                          lw_robot_buffer_output(run.buffer));
        }
        lw_robot_buffer_release(run.buffer);
    }
    run.buffer =
        buffer_for(robot, base->input, (LwRobotOutput){.want = LW_WANT_CONTACT_JACOBIAN, .contact_capacity = 160});
    for (int per_link_pair = 0; per_link_pair < 2; per_link_pair++) {
        LwRobotQueryDef query = base->query;
        query.flags = per_link_pair ? LW_QUERY_PER_LINK_PAIR : 0;
        OK(lw_robot_contacts(run.world, run.buffer, &query, &last_error));
        int slopes = 0;
        for (int64_t row = 0; row < base->input.batch; row++)
            slopes += check_list(&(Checked){solid_case, expected + row, on->name, row},
                                 lw_robot_buffer_output(run.buffer), per_link_pair);
        cr_assert(slopes > base->input.batch, "only %d Jacobians were checked", slopes);
    }
    run_end(run);
}

static void check_configurations(const SolidCase *solid_case)
{
    ExpectedRow *expected = ARRAY(ExpectedRow, solid_case->base.input.batch);
    for (int64_t row = 0; row < solid_case->base.input.batch; row++)
        expect_row(solid_case, row, expected + row);
    for (Devices on = {0}; next_device(&on);) {
        LwRobot *robot = solid_case_robot(on.device, solid_case);
        check_on_device(solid_case, expected, &on, robot);
        lw_robot_release(robot);
    }
}

/* ---- Edges. Their samples are measured by the CPU, which the checks above hold to the brute force. ---- */

enum { EDGE_SAMPLES = 128 };
#define EDGE_TOLERANCE 1e-3

/* [edges, EDGE_SAMPLES] */
static float *distances_along(const SolidCase *solid_case, const float *edges)
{
    LwRobotBufferDef input = solid_case->base.input;
    int joints = solid_case->base.test_robot->joint_count;
    float *samples = ARRAY(float, input.batch *EDGE_SAMPLES *joints), *values = ARRAY(float, input.batch *EDGE_SAMPLES);
    for (int64_t i = 0; i < input.batch * EDGE_SAMPLES * joints; i++) {
        const float *start = edges + i / joints / EDGE_SAMPLES * 2 * joints + i % joints;
        samples[i] = start[0] + (start[joints] - start[0]) * (float)(i / joints % EDGE_SAMPLES) / (EDGE_SAMPLES - 1);
    }
    input.configs = samples;
    input.horizon = EDGE_SAMPLES;
    LwDevice *cpu = cpu_with_threads(1);
    LwRobot *robot = solid_case_robot(cpu, solid_case);
    Run run = {solid_case_world(cpu, solid_case), buffer_for(robot, input, (LwRobotOutput){.value = values})};
    OK(lw_robot_distance(run.world, run.buffer, LW_DEF(LwRobotQueryDef, .max_distance = 0.02f), &last_error));
    run_end(run);
    lw_robot_release(robot);
    lw_device_release(cpu);
    return values;
}

static void check_edge(const Checked *checked, const float *distances, const LwRobotOutput *out)
{
    double fraction = out->fraction ? out->fraction[checked->row] : out->value[checked->row] == 0 ? 1 : 0;
    double least = INFINITY, step = 0;
    for (int i = 0; i < EDGE_SAMPLES; i++) {
        if (i < fraction * (EDGE_SAMPLES - 1))
            demand(checked, "a distance on the free part", distances[i], (Range){-SOLID_SHORTFALL, INFINITY}, 0);
        if (!out->fraction || fabs(i - fraction * (EDGE_SAMPLES - 1)) <= 1)
            least = fmin(least, distances[i]);
        if (i)
            step = fmax(step, fabs(fmax(distances[i], 0) - fmax(distances[i - 1], 0)));
    }
    if (out->value[checked->row] != 0)
        demand(checked, "a blocked edge's clearance", least, (Range){-INFINITY, EDGE_TOLERANCE + step}, ACCURACY);
    else
        demand(checked, "a free edge's fraction", fraction, (Range){1, 1}, 0);
}

static LwValidator *validator_for(const SolidCase *solid_case, LwRobot *robot)
{
    LwRobotBufferDef inputs = solid_case->base.input;
    inputs.configs = NULL, inputs.batch_env_idx = NULL;
    inputs.batch = inputs.horizon = 0;
    LwValidator *validator = lw_validator_create(robot, NULL, &inputs, &last_error);
    cr_assert(validator, "%s", last_error.message);
    return validator;
}

static void check_validator(const SolidCase *solid_case, const Run *run, LwRobot *robot, const float *edges)
{
    LwValidator *validator = validator_for(solid_case, robot);
    int joints = solid_case->base.test_robot->joint_count;
    for (int64_t row = 0; row < solid_case->base.input.batch; row++) {
        const float *start = edges + 2 * row * joints;
        int32_t env = env_of(&solid_case->base, row);
        int32_t is_free = lw_edge_is_free(run->world, validator, env, start, start + joints, &last_error);
        cr_assert(is_free == (run->out->value[row] == 0));
        cr_assert(!is_free || lw_config_is_free(run->world, validator, env, start, &last_error));
    }
    lw_validator_release(validator);
}

/* Each goes from a configuration of the case a part of the way to another. */
static void check_edges(const SolidCase *solid_case)
{
    LwRobotBufferDef input = solid_case->base.input;
    int joints = solid_case->base.test_robot->joint_count;
    float *edges = random_configs(solid_case->base.test_robot, 2 * (int)input.batch, 1, 0);
    for (int64_t i = 0; i < input.batch * joints; i++) {
        float *start = edges + i / joints * 2 * joints + i % joints;
        start[0] = input.configs[i];
        start[joints] = start[0] + (start[joints] - start[0]) * (i / joints % 2 ? 0.3f : 0.03f);
    }
    input.configs = edges;
    input.flags = LW_ROBOT_EDGES;
    const float *distances = distances_along(solid_case, input.configs);
    for (Devices on = {0}; next_device(&on);) {
        LwRobot *robot = solid_case_robot(on.device, solid_case);
        for (int with_fraction = 0; with_fraction < 2; with_fraction++) {
            Run run = {solid_case_world(on.device, solid_case),
                       buffer_for(robot, input, (LwRobotOutput){.want = with_fraction ? LW_WANT_FRACTION : 0})};
            run.out = lw_robot_buffer_output(run.buffer);
            OK(lw_robot_edges(run.world, run.buffer, NULL, &last_error));
            int blocked = 0;
            for (int64_t row = 0; row < input.batch; row++) {
                check_edge(&(Checked){solid_case, NULL, on.name, row}, distances + row * EDGE_SAMPLES, run.out);
                blocked += run.out->value[row] != 0;
            }
            cr_assert(blocked > 0 && blocked < input.batch, "%d edges are blocked", blocked);
            if (!with_fraction)
                check_validator(solid_case, &run, robot, input.configs);
            run_end(run);
        }
        lw_robot_release(robot);
    }
}

/* Most random configurations collide. This draws three in four again, until the CPU calls them free. */
static void free_most_rows(SolidCase *solid_case)
{
    const RobotCase *base = &solid_case->base;
    int joints = base->test_robot->joint_count;
    LwDevice *cpu = cpu_with_threads(1);
    LwRobot *robot = solid_case_robot(cpu, solid_case);
    LwWorld *world = solid_case_world(cpu, solid_case);
    LwValidator *validator = validator_for(solid_case, robot);
    float *configs = test_copy(base->input.configs, sizeof(float) * (size_t)(base->input.batch * joints));
    for (int64_t row = 0; row < base->input.batch; row++)
        for (int tries = 0; row % 4 && tries < 200; tries++)
            if (!lw_config_is_free(world, validator, env_of(base, row), configs + row * joints, &last_error))
                memcpy(configs + row * joints, random_configs(base->test_robot, 1, 1, 0), sizeof(float) * joints);
    solid_case->base.input.configs = configs;
    lw_validator_release(validator);
    lw_world_release(world);
    lw_robot_release(robot);
    lw_device_release(cpu);
}

void check_solid_case(SolidCase *solid_case)
{
    free_most_rows(solid_case);
    check_configurations(solid_case);
    check_edges(solid_case);
}
