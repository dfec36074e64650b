#include "test_rules.h"

/* The least clearance beyond the activation distances, of the world and of the robot itself. */
static double margin_at(const RobotCase *robot_case, int64_t edge, double fraction)
{
    Configuration configuration = configuration_at(robot_case, 2 * edge),
                  end = configuration_at(robot_case, 2 * edge + 1);
    for (int joint = 0; joint < robot_case->test_robot->joint_count; joint++)
        configuration.q[joint] += fraction * (end.q[joint] - configuration.q[joint]);
    ExpectedValues expected_values = exact_values(robot_case, edge, &configuration, NULL, NULL);
    return fmin(expected_values.distance[0].low - robot_case->query.activation,
                expected_values.distance[1].low - robot_case->query.self_activation);
}

static RobotCase edges_of(const TestRobot *test_robot, TestScene scene, int count)
{
    RobotCase robot_case = robot_case_of(test_robot, scene, count, 1);
    robot_case.input.configs = random_configs(test_robot, count, 2, 1.2);
    robot_case.input.flags = LW_ROBOT_EDGES;
    robot_case.query.activation = robot_case.query.self_activation = 0;
    return robot_case;
}

/* The first of many samples that collides, or 2. */
static double first_sampled_collision(const RobotCase *robot_case, int64_t edge)
{
    enum { SAMPLES = 120 };
    for (int i = 0; i <= SAMPLES; i++)
        if (margin_at(robot_case, edge, (double)i / SAMPLES) < -ACCURACY)
            return (double)i / SAMPLES;
    return 2;
}

static void check_edges(const RobotCase *robot_case)
{
    int count = (int)robot_case->input.batch, free = 0, blocked_midway = 0;
    double *first = ARRAY(double, count),
           tolerance = robot_case->query.tolerance > 0 ? robot_case->query.tolerance : 1e-3;
    for (int edge = 0; edge < count; edge++) {
        first[edge] = first_sampled_collision(robot_case, edge);
        free += first[edge] > 1;
        blocked_midway += first[edge] > 0 && first[edge] <= 1;
    }
    cr_assert(free > 0 && blocked_midway > 0, "the edges test too little: %d, %d", free, blocked_midway);

    for (Devices on = {0}; next_device(&on);) {
        Run run = run_start(on.device, robot_case, LW_WANT_FRACTION), quick = run_start(on.device, robot_case, 0);
        OK(lw_robot_edges(run.world, run.buffer, &robot_case->query, &last_error));
        OK(lw_robot_edges(quick.world, quick.buffer, &robot_case->query, &last_error));
        for (int edge = 0; edge < count; edge++) {
            double fraction = run.out->fraction[edge], margin = margin_at(robot_case, edge, fraction);
            bool blocked = run.out->value[edge] == 1;
            cr_assert(first[edge] > 1 || (blocked && quick.out->value[edge] == 1 && fraction <= first[edge]),
                      "%s: edge %d collides at %g, but is called free up to %g", on.name, edge, first[edge], fraction);
            cr_assert(blocked ? margin < tolerance + ACCURACY : fraction == 1 && run.out->value[edge] == 0,
                      "%s: edge %d is called blocked at %g, where it has %g to spare", on.name, edge, fraction, margin);
            cr_assert(fraction == 0 || margin > -ACCURACY, "%s: edge %d is %g deep at %g", on.name, edge, margin,
                      fraction);
            if (!blocked && quick.out->value[edge] != 0) {
                double least = INFINITY;
                for (int i = 0; i <= 2000; i++)
                    least = fmin(least, margin_at(robot_case, edge, i / 2000.0));
                cr_assert(least < 1.2 * tolerance, "%s: edge %d is blocked with %g to spare", on.name, edge, least);
            }
        }
        run_end(run);
        run_end(quick);
    }
}

static TestScene scene_around(LwKind kind, int count)
{
    TestScene scene = {0};
    for (int i = 0; i < count; i++) {
        TestObstacle *obstacle = add_to_scene(&scene, random_obstacle(kind, 0.1, 0.3));
        obstacle->def.pose[i % 3] += i % 2 ? -0.4f : 0.4f;
    }
    return scene;
}

Test(edges, agree_with_dense_sampling_among_primitives)
{
    for (LwKind kind = LW_CUBOID; kind <= LW_CYLINDER; kind++) {
        RobotCase robot_case = edges_of(random_test_robot(5, 2), scene_around(kind, 5), 60);
        check_edges(&robot_case);
    }
}

Test(edges, agree_with_dense_sampling_under_rules)
{
    const struct {
        LwKind kind;
        RuleSorts sorts;
    } cases[] = {{LW_CUBOID, RULES_IN_WORLD},
                 {LW_CYLINDER, RULES_ALLOWING_SELF},
                 {LW_CAPSULE, RULES_ANYWHERE},
                 {LW_MESH, RULES_IN_WORLD}};
    for (int i = 0; i < LENGTH(cases); i++) {
        TestScene scene = scene_around(cases[i].kind, 4);
        RobotCase robot_case = edges_of(random_test_robot(4, 2), scene, cases[i].kind == LW_MESH ? 16 : 48);
        add_random_rules(&robot_case, cases[i].sorts);
        check_edges(&robot_case);
    }
}

Test(edges, agree_with_dense_sampling_among_ellipsoids_and_hulls)
{
    enum { JOINTS = 4, SPHERES_PER_LINK = 1, OBSTACLES = 3, EDGES = 24 };
    for (LwKind kind = LW_ELLIPSOID; kind <= LW_CONVEX_HULL; kind++) {
        TestScene scene = scene_around(kind, OBSTACLES); /* apart, so that every compiler draws in this order */
        RobotCase robot_case = edges_of(random_test_robot(JOINTS, SPHERES_PER_LINK), scene, EDGES);
        check_edges(&robot_case);
    }
}

Test(edges, agree_with_dense_sampling_among_meshes_fields_and_clouds)
{
    for (LwKind kind = LW_MESH; kind <= LW_CLOUD; kind++) {
        RobotCase robot_case = edges_of(random_test_robot(4, 1), scene_around(kind, 4), 33);
        robot_case.query.activation = kind == LW_CLOUD ? 0.02f : 0;
        check_edges(&robot_case);
    }
}

Test(edges, agree_with_dense_sampling_in_a_field_steeper_than_any_distance)
{
    enum { SIDE = 24, CELLS = SIDE * SIDE * SIDE };
    float *values = ARRAY(float, CELLS);
    for (int i = 0; i < CELLS; i++)
        values[i] = random_below(150) ? 1.0f : -1.0f;
    RobotCase robot_case =
        edges_of(random_test_robot(4, 1), scene_of(voxel_obstacle(SIDE, SIDE, SIDE, 0.08f, values)), 60);
    check_edges(&robot_case);
}

Test(edges, agree_with_dense_sampling_against_the_robot_itself)
{
    RobotCase robot_case = edges_of(random_test_robot(9, 2), (TestScene){0}, 150);
    check_edges(&robot_case);
    robot_case.query.self_activation = 0.015f;
    robot_case.query.tolerance = 1e-4f;
    check_edges(&robot_case);
}

Test(edges, agree_with_dense_sampling_with_bases_and_attachments)
{
    RobotCase robot_case = edges_of(random_test_robot(6, 1), random_scene(4, 5, LW_PLANE, 0.8, 0.3), 120);
    add_bases_and_attachments(&robot_case);
    check_edges(&robot_case);
}

Test(edges, a_fast_bead_never_tunnels_and_stops_at_the_first_wall)
{
    const float point[] = {0, 1, 0};
    const TestObstacle walls[] = {{{.kind = LW_CUBOID, .pose = {0, 1, 0}, .dims = {1e-4f, 0.1f, 0.1f}}},
                                  mesh_obstacle(without(box_mesh((Point){0, 0.9, -0.1}, (Point){1, 1.1, 0.1}), 2, 10)),
                                  cloud_obstacle(point, 1, 0)};
    /* The second ends where it starts, and the third keeps clear. */
    const float configs[] = {0, 3, 0, (float)(6 * M_PI), 1.6f, 7.8f, NAN, 0, 0, INFINITY};
    for (int i = 0; i < LENGTH(walls); i++)
        for (Devices on = {0}; next_device(&on);) {
            RobotCase robot_case = edges_of(pointer_robot(0.001f), scene_of(walls[i]), 5);
            robot_case.input.configs = configs;
            Run run = run_start(on.device, &robot_case, LW_WANT_FRACTION | LW_WANT_CONTACTS);
            OK(lw_robot_edges(run.world, run.buffer, &robot_case.query, &last_error));
            for (int edge = 0; edge < 5; edge++)
                NEAR(run.out->value[edge], edge != 2, 0);
            for (int edge = 0; edge < 2; edge++) {
                NEAR(run.out->fraction[edge] * configs[2 * edge + 1], M_PI / 2 - 0.0015, 0.0006);
                cr_assert(run.out->world_contact[2 * edge] == 1 && run.out->world_contact[2 * edge + 1] == 0);
            }
            NEAR(run.out->fraction[3], 0, 0);
            run_end(run);
        }
}

Test(edges, one_that_skims_a_floor_all_along_is_free)
{
    RobotCase robot_case =
        edges_of(pointer_robot(0.05f), scene_of((TestObstacle){{.kind = LW_PLANE, .pose = {0, 0, -0.0515f}}}), 1);
    robot_case.input.configs = (float[]){-3, 3};
    for (Devices on = {0}; next_device(&on);) {
        Run run = run_start(on.device, &robot_case, 0);
        OK(lw_robot_edges(run.world, run.buffer, &robot_case.query, &last_error));
        NEAR(run.out->value[0], 0, 0);
        run_end(run);
    }
}
