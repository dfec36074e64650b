/* Every query of a robot with floating, planar and ball joints, against the brute force of tree.h. */
#include "tree.h"

enum { ROWS = 18, OBSTACLES = 5, CONVENTIONS = 4 };
#define STEP 1e-5

typedef struct Trial {
    const Tree *tree;
    const float *configs, *obstacles;
    LwRobot *robot;
    LwWorld *world;
} Trial;

static Trial trial_start(LwDevice *device, int convention, int rows)
{
    const Tree *tree = random_tree((LwQuaternionOrder)(convention % 2), (LwDerivatives)(convention % 3));
    float *obstacles = random_spheres(OBSTACLES, 0.8);
    for (int i = 0; i < OBSTACLES; i++)
        obstacles[4 * i + 3] = 0.05f;
    return (Trial){tree, random_tree_configs(tree, rows), obstacles, robot_of(device, tree_model(tree)),
                   world_of_spheres(device, obstacles, OBSTACLES)};
}

static void trial_end(Trial trial, LwRobotBuffer *buffer)
{
    lw_robot_buffer_release(buffer);
    lw_robot_release(trial.robot);
    lw_world_release(trial.world);
}

static Config row_of(const Trial *trial, int row)
{
    return config_at(trial->tree, trial->configs + row * trial->tree->number_count);
}

/* Each sphere moves straight from `config` to `next`, and the robot meets itself only at `config`. */
static double exact_distance(const Trial *trial, const Config *config, const Config *next)
{
    double least = exact_self_distance(trial->tree, config);
    for (int link = 0; link < trial->tree->link_count; link++) {
        Point start = exact_centre(trial->tree, config, link),
              move = minus(exact_centre(trial->tree, next, link), start);
        for (const float *obstacle = trial->obstacles; obstacle < trial->obstacles + 4 * OBSTACLES; obstacle += 4) {
            Point gap = minus(point_at(obstacle), start);
            gap = minus(gap, times(move, fmin(fmax(dot(gap, move) / (dot(move, move) + 1e-30), 0), 1)));
            least = fmin(least, norm(gap) - obstacle[3] - trial->tree->links[link].sphere[3]);
        }
    }
    return least;
}

static void check_link(const Trial *trial, const LwRobotOutput *out, int row, int link)
{
    const Tree *tree = trial->tree;
    int columns = tree_derivative_count(tree), item = row * tree->link_count + link;
    Config config = row_of(trial, row);
    Motion error = chained(inverse(exact_link(tree, &config, link)), motion_at(out->link_poses + 7 * item));
    NEAR(norm(error.shift) + norm(error.v), 0, ACCURACY);
    for (int column = 0; column < columns; column++) {
        Config ahead = config_stepped(tree, config, column, STEP), behind = config_stepped(tree, config, column, -STEP);
        Motion to = exact_link(tree, &ahead, link), from = exact_link(tree, &behind, link);
        Point linear = times(minus(to.shift, from.shift), 0.5 / STEP),
              angular = times(chained(to, inverse(from)).v, 1 / STEP);
        const double expected[6] = {linear.x, linear.y, linear.z, angular.x, angular.y, angular.z};
        for (int i = 0; i < 6; i++)
            NEAR(out->link_jacobians[(6 * item + i) * columns + column], expected[i], 5 * ACCURACY);
    }
}

Test(joints, link_poses_and_jacobians_match_brute_force_in_every_convention)
{
    for (Devices on = {0}; next_device(&on);)
        for (int convention = 0; convention < CONVENTIONS; convention++) {
            Trial trial = trial_start(on.device, convention, ROWS);
            LwRobotBuffer *buffer = buffer_of(trial.robot, (LwRobotBufferDef){.configs = trial.configs, .batch = ROWS},
                                              LW_WANT_LINK_POSES | LW_WANT_LINK_JACOBIANS);
            OK(convention % 2 ? lw_robot_collide(trial.world, buffer, NULL, &last_error)
                              : lw_robot_kinematics(buffer, NULL, &last_error));
            for (int i = 0; i < ROWS * trial.tree->link_count; i++)
                check_link(&trial, lw_robot_buffer_output(buffer), i % ROWS, i / ROWS);
            trial_end(trial, buffer);
        }
}

static void check_distance(const Trial *trial, const LwRobotOutput *out, int row, bool moves)
{
    const Tree *tree = trial->tree;
    int columns = tree_derivative_count(tree);
    Config config = row_of(trial, row), next = row_of(trial, row + moves);
    NEAR(out->value[row], exact_distance(trial, &config, &next), ACCURACY);
    for (int column = 0; column < columns; column++) {
        Config ahead = config_stepped(tree, config, column, STEP), behind = config_stepped(tree, config, column, -STEP);
        double change = exact_distance(trial, &ahead, moves ? &next : &ahead) -
                        exact_distance(trial, &behind, moves ? &next : &behind);
        NEAR(out->gradient[row * columns + column], change / (2 * STEP), 1e-3);
        if (!moves)
            continue;
        ahead = config_stepped(tree, next, column, STEP), behind = config_stepped(tree, next, column, -STEP);
        change = exact_distance(trial, &config, &ahead) - exact_distance(trial, &config, &behind);
        NEAR(out->gradient_next[row * columns + column], change / (2 * STEP), 1e-3);
    }
}

Test(joints, distances_and_their_gradients_match_brute_force_still_and_swept)
{
    for (Devices on = {0}; next_device(&on);)
        for (int i = 0; i < 2 * CONVENTIONS; i++) {
            bool swept = i % 2;
            Trial trial = trial_start(on.device, i / 2, ROWS);
            LwRobotBuffer *buffer = buffer_of(
                trial.robot,
                (LwRobotBufferDef){
                    .configs = trial.configs, .batch = ROWS / 2, .horizon = 2, .flags = swept ? LW_ROBOT_SWEPT : 0},
                LW_WANT_GRADIENT);
            OK(lw_robot_distance(trial.world, buffer, NULL, &last_error));
            for (int row = 0; row < ROWS; row++)
                check_distance(&trial, lw_robot_buffer_output(buffer), row, swept && row % 2 == 0);
            trial_end(trial, buffer);
        }
}

static double exact_goal_cost(const Tree *tree, Config config, int link, const float goal[7])
{
    Motion error = chained(inverse(motion_at(goal)), exact_link(tree, &config, link));
    return dot(error.shift, error.shift) + pow(2 * atan(norm(error.v) / error.w), 2);
}

Test(joints, goal_costs_and_their_gradients_match_brute_force)
{
    for (Devices on = {0}; next_device(&on);)
        for (int convention = 0; convention < CONVENTIONS; convention++) {
            Trial trial = trial_start(on.device, convention, ROWS);
            const Tree *tree = trial.tree;
            const int32_t link = convention % 2 ? 4 : 6, columns = tree_derivative_count(tree);
            float goal[7];
            random_pose(goal, 0.5);
            LwRobotBuffer *buffer =
                buffer_of(trial.robot,
                          (LwRobotBufferDef){.configs = trial.configs,
                                             .batch = ROWS,
                                             .goals = LW_DEF(LwGoals, .poses = goal, .links = &link, .goal_count = 1)},
                          LW_WANT_GRADIENT);
            OK(lw_robot_goal_cost(buffer, NULL, &last_error));
            const LwRobotOutput *out = lw_robot_buffer_output(buffer);
            for (int i = 0; i < ROWS * columns; i++) {
                Config config = row_of(&trial, i / columns);
                NEAR(out->value[i / columns], exact_goal_cost(tree, config, link, goal), 1e-3);
                double change = exact_goal_cost(tree, config_stepped(tree, config, i % columns, STEP), link, goal) -
                                exact_goal_cost(tree, config_stepped(tree, config, i % columns, -STEP), link, goal);
                NEAR(out->gradient[i], change / (2 * STEP), 5e-3);
            }
            trial_end(trial, buffer);
        }
}

Test(joints, collisions_match_brute_force)
{
    enum { MANY = 100 };
    const float activation = 0.08f;
    for (Devices on = {0}; next_device(&on);) {
        Trial trial = trial_start(on.device, on.tried, MANY);
        LwRobotBuffer *buffer = buffer_of(trial.robot, (LwRobotBufferDef){.configs = trial.configs, .batch = MANY}, 0);
        OK(lw_robot_collide(trial.world, buffer,
                            LW_DEF(LwRobotQueryDef, .activation = activation, .self_activation = activation),
                            &last_error));
        int colliding = 0;
        for (int row = 0; row < MANY; row++) {
            Config config = row_of(&trial, row);
            double spare = exact_distance(&trial, &config, &config) - activation;
            colliding += spare < 0;
            cr_assert(fabs(spare) < ACCURACY || lw_robot_buffer_output(buffer)->value[row] == (spare < 0), "%s: row %d",
                      on.name, row);
        }
        cr_assert(colliding > 0 && colliding < MANY);
        trial_end(trial, buffer);
    }
}

static double distance_along(const Trial *trial, double time)
{
    Config config = config_between(trial->tree, row_of(trial, 0), row_of(trial, 1), time);
    return exact_distance(trial, &config, &config);
}

/* Of the edge between the trial's first two rows: the best of many samples, refined by halving the step. */
static double least_along(const Trial *trial, double *time)
{
    enum { SAMPLES = 1000 };
    double least = distance_along(trial, *time = 0);
    for (int i = 1; i <= SAMPLES; i++) {
        double distance = distance_along(trial, (double)i / SAMPLES);
        if (distance < least)
            least = distance, *time = (double)i / SAMPLES;
    }
    for (int i = 0; i < 20; i++) {
        double tried = fmin(fmax(*time + ldexp(i % 2 ? -1.0 : 1.0, -1 - i / 2) / SAMPLES, 0), 1),
               distance = distance_along(trial, tried);
        if (distance < least)
            least = distance, *time = tried;
    }
    return least;
}

/* The activation distance is set so that each edge just grazes, or just stays clear. */
Test(joints, an_edge_that_turns_quaternions_is_blocked_by_a_graze_and_free_beyond_the_tolerance)
{
    for (Devices on = {0}; next_device(&on);)
        for (int found = 0; found < 12;) {
            Trial trial = trial_start(on.device, found, 2);
            double time, least = least_along(&trial, &time);
            LwRobotBuffer *buffer = buffer_of(
                trial.robot, (LwRobotBufferDef){.configs = trial.configs, .batch = 1, .flags = LW_ROBOT_EDGES},
                found % 3 ? 0 : LW_WANT_FRACTION);
            const LwRobotOutput *out = lw_robot_buffer_output(buffer);
            bool telling = least > 0.002 && time > 0.01 && time < 0.99;
            for (int grazes = 0; telling && grazes < 2; grazes++) {
                float activation = (float)(grazes ? least + 5e-5 : least - 1.1e-3);
                OK(lw_robot_edges(trial.world, buffer,
                                  LW_DEF(LwRobotQueryDef, .activation = activation, .self_activation = activation),
                                  &last_error));
                cr_assert(out->value[0] == grazes, "%s: edge %d", on.name, found);
                if (grazes && out->fraction) {
                    cr_assert(out->fraction[0] <= time);
                    NEAR(distance_along(&trial, out->fraction[0]), activation + 5e-4, 5e-4 + ACCURACY);
                }
            }
            found += telling;
            trial_end(trial, buffer);
        }
}

Test(joints, interpolation_follows_the_path_of_an_edge)
{
    LwDevice *device = cpu_with_threads(1);
    Trial trial = trial_start(device, 1, 2 * ROWS);
    const Tree *tree = trial.tree;
    float fractions[ROWS], *between = ARRAY(float, ROWS * tree->number_count);
    for (int i = 0; i < ROWS; i++)
        fractions[i] = (float)i / (ROWS - 1);
    OK(lw_robot_interpolate(trial.robot, trial.configs, fractions, ROWS, between, &last_error));
    for (int i = 0; i < ROWS * tree->link_count; i++) {
        int row = i % ROWS;
        Config found = config_at(tree, between + row * tree->number_count),
               expected = config_between(tree, row_of(&trial, 2 * row), row_of(&trial, 2 * row + 1), fractions[row]);
        NEAR(norm(minus(exact_centre(tree, &found, i / ROWS), exact_centre(tree, &expected, i / ROWS))), 0, 1e-6);
    }
    trial_end(trial, NULL);
    lw_device_release(device);
}

/* A bead 1 m along x from a ball joint, which may turn by 1 rad. */
static LwModel *bead_on_ball(void)
{
    LwModel *model = lw_model_create(NULL, &last_error);
    OK(lw_model_add_link(model, LW_DEF(LwLinkDef, .name = "base"), &last_error));
    OK(lw_model_add_link(model,
                         LW_DEF(LwLinkDef, .name = "bead", .parent = "base", .type = LW_JOINT_BALL, .upper = 1,
                                .sphere_count = 1, .spheres = (float[]){1, 0, 0, 0.1f}),
                         &last_error));
    return model;
}

Test(joints, a_quaternion_of_no_length_never_reads_as_free_and_one_of_any_other_does)
{
    const float good[] = {1, 0, 0, 0},
                tried[][4] = {{0, 0, 0, 0}, {NAN, 0, 0, 1}, {1, INFINITY, 0, 0}, {1e-25f, 0, 0, 0}, {-1e25f, 0, 0, 0}};
    for (Devices on = {0}; next_device(&on);) {
        LwRobot *robot = robot_of(on.device, bead_on_ball());
        LwWorld *world = world_of_spheres(on.device, (float[]){0, 0, 0, 0.5f}, 1);
        for (int i = 0; i < 4 * LENGTH(tried); i++) {
            bool usable = i / 4 >= 3;
            int place = i % 2;
            float rows[2][4];
            memcpy(rows[place], tried[i / 4], sizeof good);
            memcpy(rows[!place], good, sizeof good);
            uint64_t want = i / 2 % 2 ? LW_WANT_CONTACTS : 0; /* which the CPU answers by another kernel */
            LwRobotBuffer *still = buffer_of(robot, (LwRobotBufferDef){.configs = *rows, .batch = 2}, want),
                          *edge = buffer_of(
                              robot, (LwRobotBufferDef){.configs = *rows, .batch = 1, .flags = LW_ROBOT_EDGES}, want);
            const float *values = lw_robot_buffer_output(still)->value;
            OK(lw_robot_collide(world, still, NULL, &last_error));
            cr_assert(values[place] == !usable && values[!place] == 0, "%s: case %d", on.name, i);
            OK(lw_robot_distance(world, still, NULL, &last_error));
            cr_assert(usable ? fabs(values[place] - 0.4) < ACCURACY : values[place] == -INFINITY, "%s: case %d",
                      on.name, i);
            OK(lw_robot_edges(world, edge, NULL, &last_error));
            cr_assert(lw_robot_buffer_output(edge)->value[0] == !usable, "%s: case %d", on.name, i);
            lw_robot_buffer_release(still);
            lw_robot_buffer_release(edge);
        }
        lw_robot_release(robot);
        lw_world_release(world);
    }
}

Test(joints, half_a_turn_goes_the_way_of_the_signs_that_were_given)
{
    const float half = (float)M_SQRT1_2; /* from -y by way of +x, or by way of -x, to +y */
    const float edges[2][2][4] = {{{half, 0, 0, -half}, {half, 0, 0, half}},
                                  {{half, 0, 0, -half}, {-half, 0, 0, -half}}};
    for (Devices on = {0}; next_device(&on);) {
        LwRobot *robot = robot_of(on.device, bead_on_ball());
        LwWorld *world = world_of_spheres(on.device, (float[]){1, 0, 0, 0.01f}, 1);
        LwRobotBuffer *buffer =
            buffer_of(robot, (LwRobotBufferDef){.configs = **edges, .batch = 2, .flags = LW_ROBOT_EDGES}, 0);
        OK(lw_robot_edges(world, buffer, NULL, &last_error));
        cr_assert(lw_robot_buffer_output(buffer)->value[0] == 1 && lw_robot_buffer_output(buffer)->value[1] == 0);
        float middles[2][4];
        OK(lw_robot_interpolate(robot, **edges, (float[]){0.5f, 0.5f}, 2, *middles, &last_error));
        NEAR(middles[0][0], 1, 1e-6);
        NEAR(middles[1][3], -1, 1e-6);
        lw_robot_buffer_release(buffer);
        lw_robot_release(robot);
        lw_world_release(world);
    }
}

Test(joints, a_ball_is_outside_its_limits_when_it_turns_too_far_about_any_axis)
{
    const float inside = 0.99f / 2, outside = 1.01f / 2;
    const float rows[4][4] = {{-3 * cosf(inside), 3 * sinf(inside), 0, 0},
                              {1, 0, 0, 0},
                              {1, 0, 0, 0},
                              {cosf(outside), 0, 0.6f * sinf(outside), 0.8f * sinf(outside)}};
    for (Devices on = {0}; next_device(&on);) {
        LwRobot *robot = robot_of(on.device, bead_on_ball());
        LwWorld *world = world_of_spheres(on.device, (float[]){9, 0, 0, 1}, 1);
        LwRobotBuffer *still = buffer_of(robot, (LwRobotBufferDef){.configs = *rows, .batch = 4}, LW_WANT_LIMITS),
                      *edges =
                          buffer_of(robot, (LwRobotBufferDef){.configs = *rows, .batch = 2, .flags = LW_ROBOT_EDGES},
                                    LW_WANT_LIMITS);
        OK(lw_robot_collide(world, still, NULL, &last_error));
        OK(lw_robot_edges(world, edges, NULL, &last_error));
        cr_assert(memcmp(lw_robot_buffer_output(still)->outside_limits, (int32_t[]){0, 0, 0, 1}, 16) == 0, "%s",
                  on.name);
        cr_assert(memcmp(lw_robot_buffer_output(edges)->outside_limits, (int32_t[]){0, 1}, 8) == 0, "%s", on.name);
        lw_robot_buffer_release(still);
        lw_robot_buffer_release(edges);
        lw_robot_release(robot);
        lw_world_release(world);
    }
}
