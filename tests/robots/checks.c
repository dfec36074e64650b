/* Distances, costs and collisions of configurations. */
#include "test_robot.h"

Test(robots, match_brute_force_with_every_checker)
{
    RobotCase robot_case = robot_case_of(random_test_robot(6, 2), random_scene(1, 8, LW_CLOUD, 0.7, 0.4), 37, 1);
    check_robot_case(&robot_case);
}

Test(robots, match_brute_force_with_each_checker_alone)
{
    for (LwKind kind = LW_MESH; kind <= LW_CLOUD; kind++) {
        RobotCase robot_case = robot_case_of(random_test_robot(4, 3), scene_of(random_obstacle(kind, 0.3, 0.6)), 6, 3);
        check_robot_case(&robot_case);
    }
}

Test(robots, match_brute_force_among_many_obstacles_and_in_none)
{
    RobotCase robot_case = robot_case_of(random_test_robot(7, 3), random_scene(1, 150, LW_CYLINDER, 1.2, 0.12), 33, 1);
    check_robot_case(&robot_case);
    robot_case.scene = (TestScene){0};
    check_robot_case(&robot_case);
}

Test(robots, batches_around_lanes_and_warps_are_right)
{
    const TestRobot *test_robot = random_test_robot(3, 2);
    TestScene scene = random_scene(1, 5, LW_PLANE, 0.5, 0.4);
    const int batches[] = {0, 1, 3, 4, 5, 8, 9, 15, 17, 32, 65, 513};
    for (int i = 0; i < LENGTH(batches); i++) {
        RobotCase robot_case = robot_case_of(test_robot, scene, batches[i], 1);
        check_robot_case(&robot_case);
    }
}

Test(robots, max_distance_and_an_activation_of_zero_are_obeyed)
{
    RobotCase robot_case = robot_case_of(random_test_robot(6, 3), random_scene(1, 5, LW_PLANE, 0.8, 0.4), 60, 1);
    robot_case.query.max_distance = 0.05f;
    robot_case.query.activation = robot_case.query.self_activation = 0;
    check_robot_case(&robot_case);
}

Test(robots, environments_switches_and_masks_pick_the_obstacles)
{
    RobotCase robot_case = robot_case_of(random_test_robot(5, 4), random_scene(3, 9, LW_PLANE, 0.5, 0.4), 15, 3);
    for (int i = 0; i < robot_case.scene.count; i++)
        robot_case.scene.obstacles[i].def.groups = (uint32_t)random_below(4);
    robot_case.input.sphere_mask = (const uint32_t *)random_indices(robot_case.test_robot->sphere_count, 4);
    robot_case.input.enable_obs_env = (const uint8_t[]){0, 1, 0, 1, 1, 0, 0, 0};
    robot_case.input.enable_env_count = 2;
    robot_case.input.enable_slot_count = 4;
    check_robot_case(&robot_case);
}

Test(robots, bases_and_attachments_differ_between_environments)
{
    RobotCase robot_case = robot_case_of(random_test_robot(6, 2), random_scene(4, 5, LW_PLANE, 0.6, 0.4), 50, 1);
    add_bases_and_attachments(&robot_case);
    check_robot_case(&robot_case);
    for (int i = 0; i < robot_case.scene.count; i++)
        robot_case.scene.obstacles[i].def.groups = (uint32_t)random_below(4);
    robot_case.input.sphere_mask = (const uint32_t *)random_indices(robot_case.test_robot->sphere_count + 3, 4);
    check_robot_case(&robot_case);
}

Test(robots, locked_and_reordered_joints_keep_their_gradients)
{
    TestRobot *test_robot = random_test_robot(6, 2);
    const int columns[] = {3, -1, 0, -1, 2, 1};
    for (TestLink *part = test_robot->parts; part < test_robot->parts + test_robot->link_count; part++) {
        part->column = part->column < 0 ? -1 : columns[part->column];
        part->locked_at = 0.1f;
    }
    test_robot->joint_count = 4;
    RobotCase robot_case = robot_case_of(test_robot, random_scene(1, 5, LW_PLANE, 0.6, 0.4), 30, 1);
    check_robot_case(&robot_case);
}

Test(robots, one_without_joints_is_its_spheres)
{
    RobotCase robot_case = robot_case_of(random_test_robot(0, 5), random_scene(3, 5, LW_PLANE, 0.2, 0.3), 5, 1);
    check_robot_case(&robot_case);
}

Test(robots, swept_gradients_match_finite_differences_with_and_without_speed)
{
    TestScene scene = random_scene(3, 4, LW_CYLINDER, 0.5, 0.4);
    add_to_scene(&scene, random_obstacle(LW_CLOUD, 0.3, 0.5));
    RobotCase robot_case = robot_case_of(random_test_robot(4, 2), scene, 6, 3);
    robot_case.input.flags = LW_ROBOT_SWEPT;
    check_robot_case(&robot_case);
    add_bases_and_attachments(&robot_case);
    robot_case.input.dt = (const float[]){0.1f, 0.2f, 0.3f, 0.4f, 0.5f, 0.6f};
    check_robot_case(&robot_case);
}

Test(robots, sweeps_meet_meshes_and_fields)
{
    for (LwKind kind = LW_MESH; kind <= LW_VOXELS; kind++) {
        RobotCase robot_case = robot_case_of(random_test_robot(3, 1), scene_of(random_obstacle(kind, 0.3, 0.6)), 6, 2);
        robot_case.input.flags = LW_ROBOT_SWEPT;
        check_robot_case(&robot_case);
    }
}

Test(robots, a_tree_of_60_joints_and_1000_spheres_matches_brute_force)
{
    RobotCase robot_case = robot_case_of(random_test_robot(60, 16), random_scene(1, 3, LW_CYLINDER, 0.6, 0.4), 1, 1);
    cr_assert(robot_case.test_robot->sphere_count >= 1000);
    check_robot_case(&robot_case);
}

static void check_only_odd_rows_are_bad(const RobotCase *robot_case)
{
    const float worst[] = {-INFINITY, INFINITY, 1};
    for (Devices on = {0}; next_device(&on);) {
        Run run = run_start(on.device, robot_case, LW_WANT_PARTS | LW_WANT_GRADIENT | LW_WANT_CONTACTS);
        for (QueryMode mode = 0; mode < QUERY_MODES; mode++) {
            run_robot_query(&run, robot_case, mode);
            for (int row = 1; row < robot_case->input.batch; row += 2) {
                NEAR(run.out->value[row], worst[mode], 0);
                NEAR(run.out->world_contact[2 * row + 1], LW_BAD_INPUT, 0);
                NEAR(run.out->gradient[row * robot_case->test_robot->joint_count], 0, 0);
                NEAR(run.out->value[row - 1], mode == QUERY_DISTANCE ? 9.5 : 0, ACCURACY);
            }
        }
        run_end(run);
    }
}

Test(robots, bad_numbers_and_indices_are_never_free_and_spare_their_neighbours)
{
    TestRobot *test_robot = ARRAY(TestRobot, 1);
    test_robot_add(test_robot, -1, (LwLinkDef){0});
    test_robot_add(
        test_robot, 0,
        (LwLinkDef){
            .type = LW_JOINT_CONTINUOUS, .axis = {0, 0, 1}, .sphere_count = 1, .spheres = (float[]){1, 0, 0, 0.5f}});
    test_robot_add(test_robot, 0, (LwLinkDef){.type = LW_JOINT_CONTINUOUS, .axis = {0, 0, 1}}); /* it moves no sphere */
    TestScene scene = {0};
    for (int env = 0; env < 2; env++)
        add_to_scene(&scene, (TestObstacle){{.kind = LW_PLANE, .pose = {0, 0, -10}}, env});
    const RobotCase good = robot_case_of(test_robot, scene, 6, 1);
    RobotCase robot_case = good;
    robot_case.input.configs = (float[]){0, 0, NAN, 0, 1, 1, 0, NAN, 2, 2, -INFINITY, 0};
    check_only_odd_rows_are_bad(&robot_case);

    robot_case = good;
    robot_case.input.batch_env_idx = (int32_t[]){0, -1, 1, 2, 0, INT32_MAX};
    check_only_odd_rows_are_bad(&robot_case);

    robot_case.input.batch_env_idx = (int32_t[]){0, 1, 0, 1, 0, 1};
    robot_case.input.base_poses = (float[]){0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, NAN, 0, 0};
    robot_case.input.base_count = 2;
    check_only_odd_rows_are_bad(&robot_case);

    robot_case.input.base_count = 1;
    float held[] = {0, 0, 0, -1, 0, 0, 0, 0.1f};
    int32_t links[] = {0, 3};
    robot_case.input.attachments = LW_DEF(LwAttachments, .spheres = held, .links = links, .env_count = 2, .count = 1);
    check_only_odd_rows_are_bad(&robot_case);
    links[1] = 1;
    held[5] = NAN;
    check_only_odd_rows_are_bad(&robot_case);
}

Test(robots, attaching_and_detaching_is_writing_the_arrays)
{
    float held[] = {0, 0, -4, -1};
    RobotCase robot_case =
        robot_case_of(random_test_robot(2, 1), scene_of((TestObstacle){{.kind = LW_PLANE, .pose = {0, 0, -4}}}), 1, 1);
    robot_case.input.attachments =
        LW_DEF(LwAttachments, .spheres = held, .links = (int32_t[]){0}, .env_count = 1, .count = 1);
    for (Devices on = {0}; next_back_end(&on);) {
        Run run = run_start(on.device, &robot_case, LW_WANT_PARTS);
        for (int i = 0; i < 4; i++) {
            held[3] = i % 2 ? 0.1f : -1;
            run_robot_query(&run, &robot_case, QUERY_COLLIDE);
            NEAR(run.out->value_world[0], i % 2, 0);
        }
        run_end(run);
    }
}
