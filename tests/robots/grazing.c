/* A yes or a no, asked one row at a time, with the activation distance set just over and just under the true clearance.
 * A bound that is a little too bold then gives a wrong answer. */
#include "test_robot.h"

typedef enum Part { WORLD, SELF } Part;

/* Metres. An activation distance this far over a clearance must be noticed. */
#define JUST_OVER (3 * ACCURACY)

typedef struct Clearances {
    double of[2]; /* by Part */
} Clearances;

static Clearances clearances_at(const RobotCase *robot_case, const float *start, const float *end, double fraction)
{
    Configuration configuration;
    for (int joint = 0; joint < robot_case->test_robot->joint_count; joint++)
        configuration.q[joint] = start[joint] + fraction * (end[joint] - start[joint]);
    ExpectedValues exact = exact_values(robot_case, 0, &configuration, NULL, NULL);
    return (Clearances){{exact.distance[WORLD].high, exact.distance[SELF].high}};
}

/* The least of many samples. It stops early at a collision. */
static Clearances least_clearances(const RobotCase *robot_case, const float *start, const float *end)
{
    int gaps = start == end ? 1 : 256;
    Clearances least = clearances_at(robot_case, start, end, 1);
    for (int i = 0; i < gaps && start != end && least.of[WORLD] > 0 && least.of[SELF] > 0; i++) {
        Clearances here = clearances_at(robot_case, start, end, (double)(i * 101 % gaps) / gaps);
        least = (Clearances){{fmin(least.of[WORLD], here.of[WORLD]), fmin(least.of[SELF], here.of[SELF])}};
    }
    return least;
}

static bool collides_within(const Run *run, bool edge, Part part, double activation)
{
    LwRobotQueryDef query = {sizeof query, .tolerance = 1e-4f};
    *(part == WORLD ? &query.activation : &query.self_activation) = (float)activation;
    OK((edge ? lw_robot_edges : lw_robot_collide)(run->world, run->buffer, &query, &last_error));
    return run->out->value[0] != 0;
}

typedef struct Grazing {
    int rows;      /* free ones, to test */
    double stride; /* radians that each joint may move along an edge; 0 for configurations */
    double spare;  /* metres by which the activation distance is under the clearance when the answer must be "free" */
} Grazing;

static void check_grazing(RobotCase robot_case, Grazing grazing)
{
    bool edge = grazing.stride > 0;
    int joints = robot_case.test_robot->joint_count, tested[2] = {0, 0};
    const float **rows = ARRAY(const float *, grazing.rows);
    Clearances *least = ARRAY(Clearances, grazing.rows);
    float *bound = ARRAY(float, 2 * joints);
    robot_case.input.configs = bound;
    robot_case.input.batch = robot_case.input.horizon = 1;
    robot_case.input.batch_env_idx = NULL;
    robot_case.input.flags = edge ? LW_ROBOT_EDGES : 0;
    for (int found = 0, tries = 0; found < grazing.rows; tries++) {
        cr_assert(tries < 200 * grazing.rows, "too few rows are free");
        rows[found] = random_configs(robot_case.test_robot, 1, 2, grazing.stride);
        least[found] = least_clearances(&robot_case, rows[found], rows[found] + (edge ? joints : 0));
        found += fmin(least[found].of[WORLD], least[found].of[SELF]) > grazing.spare;
    }
    for (Devices on = {0}; next_device(&on);) {
        Run run = run_start(on.device, &robot_case, 0);
        for (int row = 0; row < grazing.rows; row++) {
            memcpy(bound, rows[row], sizeof(float) * 2 * (size_t)joints);
            for (Part part = WORLD; part <= SELF; part++) {
                double clearance = least[row].of[part];
                if (isinf(clearance))
                    continue;
                cr_assert(collides_within(&run, edge, part, clearance + JUST_OVER),
                          "%s: row %d is called free, though part %d is within %g", on.name, row, part, clearance);
                cr_assert(!collides_within(&run, edge, part, clearance - grazing.spare),
                          "%s: row %d collides, though part %d keeps %g", on.name, row, part, clearance);
                tested[part]++;
            }
        }
        run_end(run);
    }
    cr_assert(tested[SELF] > 0 && (tested[WORLD] > 0 || robot_case.scene.count == 0));
}

/* What the samples of least_clearances may overlook, with the tolerance. */
#define EDGE_SPARE 1.5e-3

static void check_configs_and_edges(RobotCase robot_case, int rows)
{
    check_grazing(robot_case, (Grazing){rows, .spare = JUST_OVER});
    check_grazing(robot_case, (Grazing){rows, .stride = 0.6, .spare = EDGE_SPARE});
}

Test(grazing, small_primitives_of_each_kind)
{
    for (LwKind kind = LW_CUBOID; kind <= LW_CYLINDER; kind++) {
        TestScene scene = {0};
        for (int i = 0; i < 8; i++)
            add_to_scene(&scene, random_obstacle(kind, 0.7, 0.04));
        check_configs_and_edges(robot_case_of(random_test_robot(6, 2), scene, 1, 1), 8);
    }
}

Test(grazing, links_of_many_spheres)
{
    const int spheres_per_link[] = {5, 19, 37};
    for (int i = 0; i < LENGTH(spheres_per_link); i++) {
        const TestRobot *test_robot = random_test_robot(3, spheres_per_link[i]);
        check_configs_and_edges(robot_case_of(test_robot, random_scene(1, 5, LW_PLANE, 0.8, 0.2), 1, 1), 4);
    }
}

Test(grazing, long_edges_among_many_obstacles)
{
    RobotCase robot_case = robot_case_of(random_test_robot(3, 1), random_scene(1, 100, LW_CYLINDER, 1, 0.02), 1, 1);
    check_grazing(robot_case, (Grazing){.rows = 8, .stride = 2.5, .spare = 2 * EDGE_SPARE});
}

Test(grazing, meshes_and_clouds)
{
    TestScene scene = scene_of(random_obstacle(LW_MESH, 0.5, 0.3));
    add_to_scene(&scene, random_obstacle(LW_CLOUD, 0.5, 0.3));
    check_configs_and_edges(robot_case_of(random_test_robot(3, 2), scene, 1, 1), 4);
}

Test(grazing, a_moved_base_held_spheres_switches_and_masks)
{
    RobotCase robot_case = robot_case_of(random_test_robot(4, 2), random_scene(2, 6, LW_CYLINDER, 0.8, 0.15), 1, 1);
    add_bases_and_attachments(&robot_case);
    check_configs_and_edges(robot_case, 6);
    robot_case.input.enable_obs_env = (const uint8_t[]){0, 1, 0};
    robot_case.input.enable_env_count = 1;
    robot_case.input.enable_slot_count = 3;
    check_configs_and_edges(robot_case, 6);
    for (int i = 0; i < robot_case.scene.count; i++)
        robot_case.scene.obstacles[i].def.groups = 1u << i % 2;
    int masks = robot_case.test_robot->sphere_count + robot_case.input.attachments->count;
    robot_case.input.sphere_mask = (const uint32_t *)random_indices(masks, 4);
    check_configs_and_edges(robot_case, 6);
}

Test(grazing, links_that_a_locked_joint_holds_together)
{
    TestRobot *test_robot = ARRAY(TestRobot, 1);
    test_robot_add(test_robot, -1, (LwLinkDef){0});
    for (int parent = 0; parent < 3; parent++) {
        const float bead[] = {0.1f, 0, 0, 0.02f};
        test_robot_add(test_robot, parent,
                       (LwLinkDef){.type = LW_JOINT_CONTINUOUS,
                                   .pose = {0.1f},
                                   .axis = {0, 0, 1},
                                   .sphere_count = 1,
                                   .spheres = test_copy(bead, sizeof bead)});
    }
    test_robot->parts[2].column = test_robot->parts[3].column = -1;
    test_robot->parts[2].locked_at = test_robot->parts[3].locked_at = 2;
    test_robot->joint_count = 1;
    check_configs_and_edges(robot_case_of(test_robot, (TestScene){0}, 1, 1), 2);
}

/* Whole batches, where the lanes hold different configurations and environments. */
static void check_batch(const RobotCase *robot_case)
{
    int64_t rows = robot_case->input.batch * robot_case->input.horizon, colliding = 0;
    double *margins = ARRAY(double, rows);
    for (int64_t row = 0; row < rows; row++) {
        Configuration configuration = configuration_at(robot_case, row);
        ExpectedValues exact = exact_values(robot_case, row, &configuration, NULL, NULL);
        margins[row] = fmin(exact.distance[WORLD].low - robot_case->query.activation,
                            exact.distance[SELF].low - robot_case->query.self_activation);
        colliding += margins[row] < 0;
    }
    cr_assert(colliding > rows / 20 && colliding < rows - rows / 20, "%d of %d collide", (int)colliding, (int)rows);
    for (Devices on = {0}; next_device(&on);) {
        Run run = run_start(on.device, robot_case, 0);
        run_robot_query(&run, robot_case, QUERY_COLLIDE);
        for (int64_t row = 0; row < rows; row++)
            cr_assert(fabs(margins[row]) < ACCURACY || run.out->value[row] == (margins[row] < 0),
                      "%s: row %d gives %g with %g to spare", on.name, (int)row, run.out->value[row], margins[row]);
        run_end(run);
    }
}

Test(grazing, batches_of_configurations_match_brute_force)
{
    const int horizons[] = {1, 5, 21}, spheres_per_link[] = {2, 9, 14};
    for (int i = 0; i < LENGTH(horizons); i++) {
        TestScene scene = random_scene(3, i ? 6 : 8, i ? LW_CYLINDER : LW_CLOUD, 0.7, 0.2);
        RobotCase robot_case =
            robot_case_of(random_test_robot(5, spheres_per_link[i]), scene, 300 / horizons[i], horizons[i]);
        robot_case.query.activation = robot_case.query.self_activation = 0.01f;
        check_batch(&robot_case);
        add_bases_and_attachments(&robot_case);
        check_batch(&robot_case);
    }
}

/* The pointer, and a box that holds its bead at an angle of zero. */
static RobotCase bead_in_box(float radius, const float *configs, int count)
{
    RobotCase robot_case =
        robot_case_of(pointer_robot(radius),
                      scene_of((TestObstacle){{.kind = LW_CUBOID, .pose = {1}, .dims = {0.2f, 0.2f, 0.2f}}}), count, 1);
    robot_case.input.configs = configs;
    robot_case.query.activation = 0;
    return robot_case;
}

Test(grazing, bad_rows_collide_and_spare_their_neighbours)
{
    enum { ROWS = 8 };
    const float configs[ROWS] = {NAN, 0, 2, INFINITY, 0, 2, 2, 1e30f}, expected[ROWS] = {1, 1, 0, 1, 1, 0, 1, 1};
    const float radii[] = {0.01f, 0};
    for (int i = 0; i < LENGTH(radii); i++)
        for (Devices on = {0}; next_device(&on);) {
            RobotCase robot_case = bead_in_box(radii[i], configs, ROWS);
            robot_case.input.batch_env_idx = (const int32_t[ROWS]){[6] = 1}; /* which the world lacks */
            Run run = run_start(on.device, &robot_case, 0);
            run_robot_query(&run, &robot_case, QUERY_COLLIDE);
            cr_assert(memcmp(run.out->value, expected, sizeof expected) == 0, "%s, radius %g", on.name, radii[i]);
            run_end(run);
        }
}
