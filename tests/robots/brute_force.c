/* The contract for robots by brute force, and the comparison of answers with it. */
#include "test_rules.h"

Configuration configuration_at(const RobotCase *robot_case, int64_t row)
{
    Configuration configuration = {{0}};
    for (int joint = 0; joint < robot_case->test_robot->joint_count; joint++)
        configuration.q[joint] = robot_case->input.configs[row * robot_case->test_robot->joint_count + joint];
    return configuration;
}

int32_t env_of(const RobotCase *robot_case, int64_t row)
{
    return robot_case->input.batch_env_idx ? robot_case->input.batch_env_idx[row / robot_case->input.horizon] : 0;
}

static Motion joint_motion(const TestLink *part, const Configuration *configuration)
{
    const LwLinkDef *def = &part->def;
    double value = part->column < 0 ? part->locked_at : configuration->q[part->column];
    value = def->mimic ? def->multiplier * value + def->offset : value;
    if (def->type == LW_JOINT_FIXED)
        return (Motion){.w = 1};
    Point axis = times(point_at(def->axis), 1 / norm(point_at(def->axis)));
    if (def->type == LW_JOINT_PRISMATIC)
        return (Motion){times(axis, value), 1};
    return (Motion){.w = cos(value / 2), .v = times(axis, sin(value / 2))};
}

void exact_links(const RobotCase *robot_case, int32_t env, const Configuration *configuration, Motion links[MOST_LINKS])
{
    links[0] =
        env < robot_case->input.base_count ? motion_at(robot_case->input.base_poses + 7 * env) : (Motion){.w = 1};
    for (int i = 1; i < robot_case->test_robot->link_count; i++) {
        const TestLink *part = robot_case->test_robot->parts + i;
        links[i] = chained(chained(links[part->parent], motion_at(part->def.pose)), joint_motion(part, configuration));
    }
}

int exact_balls(const RobotCase *robot_case, int32_t env, const Configuration *configuration, Ball *balls)
{
    static const uint8_t touches_nothing[MOST_LINKS];
    const TestRobot *test_robot = robot_case->test_robot;
    Motion links[MOST_LINKS];
    exact_links(robot_case, env, configuration, links);
    int count = 0;
    for (int link = 0; link < test_robot->link_count; link++)
        for (int i = 0; i < test_robot->parts[link].def.sphere_count; i++) {
            const float *sphere = test_robot->parts[link].def.spheres + 4 * i;
            balls[count++] = (Ball){moved(links[link], point_at(sphere)), sphere[3], link};
        }
    const LwAttachments *held = robot_case->input.attachments;
    for (int i = 0; held && env < held->env_count && i < held->count; i++) {
        int row = env * held->count + i, link = held->links[row];
        balls[count++] = (Ball){moved(links[link], point_at(held->spheres + 4 * row)), held->spheres[4 * row + 3], link,
                                held->may_touch ? held->may_touch + row * test_robot->link_count : touches_nothing};
    }
    return count;
}

/* The first of the links that only fixed joints part. */
static int body_of(const TestRobot *test_robot, int link)
{
    while (link > 0 && test_robot->parts[link].def.type == LW_JOINT_FIXED)
        link = test_robot->parts[link].parent;
    return link;
}

static bool hangs_from(const TestRobot *test_robot, int body, int other)
{
    return body > 0 && body_of(test_robot, test_robot->parts[body].parent) == other;
}

bool exact_is_checked(const TestRobot *test_robot, const Ball *a, const Ball *b)
{
    int body_a = body_of(test_robot, a->link), body_b = body_of(test_robot, b->link);
    if (a->radius < 0 || b->radius < 0 || body_a == body_b)
        return false;
    if (a->may_touch || b->may_touch)
        return !(a->may_touch && a->may_touch[b->link]) && !(b->may_touch && b->may_touch[a->link]);
    return !hangs_from(test_robot, body_a, body_b) && !hangs_from(test_robot, body_b, body_a) &&
           !test_robot->parts[a->link].ignores[b->link] && !test_robot->parts[b->link].ignores[a->link];
}

static void count_in(ExpectedValues *expected_values, int side, Range clearance, double activation, double weight)
{
    expected_values->distance[side] = least_of(expected_values->distance[side], clearance);
    expected_values->cost[side].low += weight * exact_hinge(clearance.high, activation);
    expected_values->cost[side].high += weight * exact_hinge(clearance.low, activation);
}

static void judge_pairs(ExpectedValues *expected_values, const RobotCase *robot_case, int32_t env, const Ball *balls,
                        int count, const int32_t *only)
{
    for (const Ball *a = balls; a < balls + count; a++)
        for (const Ball *b = balls; b < a; b++) {
            if (only && !(only[0] == a->link && only[1] == b->link) && !(only[1] == a->link && only[0] == b->link))
                continue;
            double gap = norm(minus(a->centre, b->centre)) - a->radius - b->radius;
            bool matters =
                robot_case->rules || gap < robot_case->query.self_activation || gap < expected_values->distance[1].low;
            double length = matters ? exact_length_in_self(robot_case, env, a, b) : INFINITY;
            if (length < INFINITY)
                count_in(expected_values, 1, (Range){gap - length, gap - length}, robot_case->query.self_activation,
                         robot_case->query.weight);
        }
}

ExpectedValues exact_values(const RobotCase *robot_case, int64_t row, const Configuration *configuration,
                            const Configuration *next, const int32_t *only)
{
    static Ball from[MOST_BALLS], to[MOST_BALLS];
    const LwRobotBufferDef *input = &robot_case->input;
    int32_t env = env_of(robot_case, row);
    int count = exact_balls(robot_case, env, configuration, from);
    exact_balls(robot_case, env, next ? next : configuration, to);
    ExpectedValues expected_values = {{{INFINITY, INFINITY}, {INFINITY, INFINITY}}};
    for (int i = 0; i < count; i++)
        for (const TestObstacle *obstacle = robot_case->scene.obstacles;
             obstacle != robot_case->scene.obstacles + robot_case->scene.count; obstacle++) {
            if (from[i].radius < 0 || (only && (only[0] != from[i].link || only[1] != obstacle->slot)) ||
                !exact_meets(obstacle, env, input->sphere_mask ? input->sphere_mask[i] : UINT32_MAX,
                             input->enable_obs_env, input->enable_env_count, input->enable_slot_count))
                continue;
            double radius = from[i].radius + exact_length_in_world(robot_case, from + i, obstacle);
            if (radius == INFINITY)
                continue;
            Range centre = exact_distance(obstacle, from[i].centre, to[i].centre);
            double speed = input->dt ? norm(minus(to[i].centre, from[i].centre)) / input->dt[row / input->horizon] : 1;
            count_in(&expected_values, 0, (Range){centre.low - radius, centre.high - radius},
                     robot_case->query.activation, robot_case->query.weight * speed);
        }
    judge_pairs(&expected_values, robot_case, env, from, count, only ? only + 2 : NULL);
    return expected_values;
}

/* Radians or metres. Well above the rounding of a float. */
#define NUDGE 1e-4

typedef struct Expected {
    Configuration configuration[2]; /* this step's and the next's */
    bool moves;
    ExpectedValues expected_values;
    Range slope[2][2][MOST_LINKS]; /* by mode, stance and joint */
} Expected;

static Range folded(const ExpectedValues *expected_values, QueryMode mode, double max_distance)
{
    if (mode == QUERY_COST)
        return (Range){expected_values->cost[0].low + expected_values->cost[1].low,
                       expected_values->cost[0].high + expected_values->cost[1].high};
    return least_of(least_of(expected_values->distance[0], expected_values->distance[1]),
                    (Range){max_distance, max_distance});
}

static double cap_of(const RobotCase *robot_case)
{
    return robot_case->query.max_distance != 0 ? robot_case->query.max_distance : INFINITY;
}

static ExpectedValues verdict_of(const RobotCase *robot_case, int64_t row, const Expected *expected,
                                 const int32_t *only)
{
    return exact_values(robot_case, row, expected->configuration, expected->moves ? expected->configuration + 1 : NULL,
                        only);
}

static void expect_row(const RobotCase *robot_case, int64_t row, Expected *expected)
{
    expected->moves = robot_case->input.flags & LW_ROBOT_SWEPT && (row + 1) % robot_case->input.horizon;
    for (int step = 0; step <= expected->moves; step++)
        expected->configuration[step] = configuration_at(robot_case, row + step);
    expected->expected_values = verdict_of(robot_case, row, expected, NULL);
    for (int step = 0; step <= expected->moves; step++)
        for (int joint = 0; joint < robot_case->test_robot->joint_count; joint++) {
            double *q = expected->configuration[step].q + joint, centre = *q;
            *q = centre - NUDGE;
            ExpectedValues before = verdict_of(robot_case, row, expected, NULL);
            *q = centre + NUDGE;
            ExpectedValues after = verdict_of(robot_case, row, expected, NULL);
            *q = centre;
            for (QueryMode mode = QUERY_DISTANCE; mode <= QUERY_COST; mode++) {
                double cap = cap_of(robot_case);
                Range here = folded(&expected->expected_values, mode, cap);
                expected->slope[mode][step][joint] =
                    here.low < here.high
                        ? (Range){-1e3, 1e3}
                        : slopes_around(folded(&before, mode, cap).low, here.low, folded(&after, mode, cap).low, NUDGE);
            }
        }
}

typedef struct Case {
    const RobotCase *robot_case;
    const Expected *expected;
    const char *device;
    QueryMode mode;
    int64_t row;
} Case;

static void demand(const Case *c, const char *what, double actual, Range range, double tolerance)
{
    if (!in_range(actual, range, tolerance))
        cr_assert_fail("%s, mode %d, row %lld: %s is %.9g, not from %.9g to %.9g", c->device, c->mode,
                       (long long)c->row, what, actual, range.low, range.high);
}

/* `sides` has a bit for the world and one for the robot itself. */
static void check_value(const Case *c, const char *name, double value, int sides)
{
    const double activations[] = {c->robot_case->query.activation, c->robot_case->query.self_activation};
    ExpectedValues expected_values = c->expected->expected_values;
    bool must_hit = false, may_hit = false;
    for (int side = 0; side < 2; side++) {
        if (!(sides >> side & 1)) {
            expected_values.distance[side] = (Range){INFINITY, INFINITY};
            expected_values.cost[side] = (Range){0, 0};
        }
        must_hit |= expected_values.distance[side].high < activations[side] - ACCURACY;
        may_hit |= expected_values.distance[side].low < activations[side] + ACCURACY;
    }
    if (c->mode == QUERY_COLLIDE)
        demand(c, name, value == 0 || value == 1 ? value : NAN, (Range){must_hit, may_hit}, 0);
    else
        demand(c, name, value, folded(&expected_values, c->mode, cap_of(c->robot_case)), ACCURACY * (1 + fabs(value)));
}

static void check_contacts(const Case *c, const LwRobotOutput *out)
{
    const int32_t *world = out->world_contact + 2 * c->row, *self = out->self_contact + 2 * c->row;
    const int32_t named[] = {world[0], world[1], self[0], self[1]};
    const double activations[] = {c->robot_case->query.activation, c->robot_case->query.self_activation};
    ExpectedValues theirs = verdict_of(c->robot_case, c->row, c->expected, named);
    for (int side = 0; side < 2; side++) {
        double limit = c->mode == QUERY_DISTANCE ? cap_of(c->robot_case) : activations[side];
        double nearest = c->expected->expected_values.distance[side].high;
        if (named[2 * side] == -1 && named[2 * side + 1] == -1)
            demand(c, "the distance without a contact", nearest, (Range){limit, INFINITY}, ACCURACY);
        else
            demand(c, side ? "the self contact's distance" : "the world contact's distance", theirs.distance[side].low,
                   (Range){-INFINITY, c->mode == QUERY_COLLIDE ? limit : fmin(limit, nearest)}, ACCURACY);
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
    int joints = c->robot_case->test_robot->joint_count;
    const float *gradients[] = {out->gradient, out->gradient_next};
    for (int step = 0; step < 2 && c->mode != QUERY_COLLIDE; step++)
        for (int joint = 0; joint < joints && gradients[step]; joint++) {
            double actual = gradients[step][c->row * joints + joint];
            demand(c, step ? "gradient_next" : "gradient", actual, c->expected->slope[c->mode][step][joint],
                   4e-3 * (1 + fabs(actual)));
        }
}

void check_robot_case(const RobotCase *robot_case)
{
    /* Each selects other code. */
    const uint64_t wants[] = {0, LW_WANT_GRADIENT, LW_WANT_CONTACTS,
                              LW_WANT_PARTS | LW_WANT_GRADIENT | LW_WANT_CONTACTS};
    int64_t rows = robot_case->input.batch * robot_case->input.horizon;
    Expected *expected = ARRAY(Expected, rows);
    for (int64_t row = 0; row < rows; row++)
        expect_row(robot_case, row, expected + row);
    for (Devices on = {0}; next_device(&on);)
        for (int i = 0; i < LENGTH(wants); i++) {
            Run run = run_start(on.device, robot_case, wants[i]);
            for (QueryMode mode = 0; mode < QUERY_MODES; mode++) {
                run_robot_query(&run, robot_case, mode);
                for (int64_t row = 0; row < rows; row++)
                    check_row(&(Case){robot_case, expected + row, on.name, mode, row}, run.out);
            }
            run_end(run);
        }
}
