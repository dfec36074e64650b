/* A robot's lists of contacts. */
#include "contact_lists.h"

static RobotCase contacts_case(const TestRobot *test_robot, TestScene scene, int batch, double margin)
{
    RobotCase robot_case = robot_case_of(test_robot, scene, batch, 1);
    robot_case.query.margin = margin;
    return robot_case;
}

Test(contacts, match_brute_force_with_every_checker)
{
    RobotCase robot_case =
        contacts_case(random_test_robot(6, 2), random_scene(1, 10, LW_CONVEX_HULL, 0.7, 0.4), 37, 0.05);
    ListSizes sizes = check_contact_lists(&robot_case, 128);
    cr_assert(sizes.fewest < sizes.most && sizes.most < 128);
    check_contact_lists(&robot_case, (int)(sizes.fewest + sizes.most) / 2);
}

Test(contacts, the_nearest_survive_when_far_more_are_found_than_fit)
{
    RobotCase robot_case = contacts_case(random_test_robot(7, 4), random_scene(1, 90, LW_CYLINDER, 0.8, 0.1), 17, 0.4);
    const int capacities[] = {1, 16, 33, 400}; /* the last is too much for a GPU's shared memory */
    for (int i = 0; i < LENGTH(capacities); i++) {
        robot_case.query.flags = 0;
        cr_assert(check_contact_lists(&robot_case, capacities[i]).most > 400);
        robot_case.query.flags = LW_QUERY_PER_LINK_PAIR;
        check_contact_lists(&robot_case, capacities[i]);
        robot_case.input.batch = 3;
    }
}

Test(contacts, held_spheres_bases_masks_and_switches_are_obeyed)
{
    RobotCase robot_case = contacts_case(random_test_robot(6, 2), random_scene(4, 6, LW_PLANE, 0.6, 0.4), 35, 0.1);
    add_bases_and_attachments(&robot_case);
    for (int i = 0; i < robot_case.scene.count; i++)
        robot_case.scene.obstacles[i].def.groups = (uint32_t)random_below(4);
    robot_case.input.sphere_mask = (const uint32_t *)random_indices(robot_case.test_robot->sphere_count + 3, 4);
    robot_case.input.enable_obs_env = (const uint8_t[]){0, 1, 0, 1, 1, 0, 0, 0};
    robot_case.input.enable_env_count = 2;
    robot_case.input.enable_slot_count = 4;
    check_contact_lists(&robot_case, 48);
    robot_case.query.flags = LW_QUERY_PER_LINK_PAIR;
    check_contact_lists(&robot_case, 24);
}

Test(contacts, a_margin_of_zero_lists_overlaps_and_an_empty_world_nothing)
{
    RobotCase robot_case = contacts_case(random_test_robot(5, 3), random_scene(1, 5, LW_PLANE, 0.6, 0.4), 20, 0);
    cr_assert(check_contact_lists(&robot_case, 8).most > 0);
    robot_case = contacts_case(pointer_robot(0.1f), (TestScene){0}, 3, 10);
    cr_assert(check_contact_lists(&robot_case, 2).most == 0);
}

Test(contacts, equal_distances_are_in_the_order_of_their_slots)
{
    enum { COPIES = 150, CAPACITY = 5 };
    TestScene scene = {0};
    for (int i = 0; i < COPIES; i++)
        add_to_scene(&scene, (TestObstacle){{.kind = LW_SPHERE, .radius = 0.25f, .pose = {1, 0, 0.5f}}});
    RobotCase robot_case = contacts_case(pointer_robot(0.125f), scene, 1, 0.2);
    robot_case.input.configs = (const float[]){0};
    for (Devices on = {0}; next_device(&on);) {
        Run run = contacts_run_start(on.device, &robot_case, CAPACITY);
        OK(lw_robot_contacts(run.world, run.buffer, &robot_case.query, &last_error));
        cr_assert(run.out->contact_count[0] == COPIES);
        for (int rank = 0; rank < CAPACITY; rank++) {
            cr_assert(run.out->contact_obstacle[rank] == rank, "%s", on.name);
            NEAR(run.out->contact_distance[rank], 0.125, 1e-6);
        }
        run_end(run);
    }
}

Test(contacts, have_the_same_bits_for_any_thread_count)
{
    RobotCase robot_case = contacts_case(random_test_robot(7, 3), random_scene(3, 8, LW_CLOUD, 0.8, 0.3), 1501, 0.05);
    LwDevice *one = cpu_with_threads(1), *several = cpu_with_threads(5);
    Run alone = contacts_run_start(one, &robot_case, 8), shared = contacts_run_start(several, &robot_case, 8);
    OK(lw_robot_contacts(alone.world, alone.buffer, &robot_case.query, &last_error));
    OK(lw_robot_contacts(shared.world, shared.buffer, &robot_case.query, &last_error));
    cr_assert(same_contact_lists(alone.out, shared.out, 1501, 7));
    run_end(alone);
    run_end(shared);
    lw_device_release(one);
    lw_device_release(several);
}

Test(contacts, bad_input_fills_its_own_list_with_collisions)
{
    enum { CAPACITY = 3 };
    RobotCase robot_case = contacts_case(pointer_robot(0.1f), (TestScene){0}, 5, 0.1);
    robot_case.input.configs = (const float[]){0, NAN, INFINITY, 0, 0};
    robot_case.input.batch_env_idx = (const int32_t[]){0, 0, 0, 7, -1};
    for (Devices on = {0}; next_device(&on);) {
        Run run = contacts_run_start(on.device, &robot_case, CAPACITY);
        OK(lw_robot_contacts(run.world, run.buffer, &robot_case.query, &last_error));
        const LwRobotOutput *out = run.out;
        cr_assert(out->contact_count[0] == 0 && out->value[0] == 0.1f);
        for (int place = CAPACITY; place < 5 * CAPACITY; place++)
            cr_assert(out->contact_count[place / CAPACITY] == CAPACITY + 1 &&
                      out->value[place / CAPACITY] == -INFINITY && out->contact_distance[place] == -INFINITY &&
                      out->contact_jacobian[place] == 0 && out->contact_obstacle[place] == LW_BAD_INPUT &&
                      out->contact_links[2 * place] == LW_BAD_INPUT);
        run_end(run);
    }
}

Test(contacts, other_queries_leave_the_lists_alone_and_misuse_is_refused)
{
    RobotCase robot_case = contacts_case(pointer_robot(0.1f), (TestScene){0}, 2, 0.25);
    for (Devices on = {0}; next_back_end(&on);) {
        Run run = contacts_run_start(on.device, &robot_case, 2);
        OK(lw_robot_contacts(run.world, run.buffer, &robot_case.query, &last_error));
        run.out->contact_distance[1] = 7;
        run_robot_query(&run, &robot_case, QUERY_DISTANCE);
        NEAR(run.out->contact_distance[1], 7, 0);

        const double margins[] = {-0.01, NAN, INFINITY};
        for (int i = 0; i < LENGTH(margins); i++)
            REFUSED(
                lw_robot_contacts(run.world, run.buffer, LW_DEF(LwRobotQueryDef, .margin = margins[i]), &last_error),
                LW_ERROR_ARGUMENT, "margin");
        LwRobotBufferDef input = robot_case.input;
        input.out_buffer = LW_DEF(LwRobotOutput, .contact_capacity = LW_MOST_CONTACTS + 1);
        REFUSED(lw_robot_buffer_bind(run.buffer, &input, &last_error), LW_ERROR_ARGUMENT, "contact_capacity");
        input.out_buffer = LW_DEF(LwRobotOutput, .contact_capacity = 2);
        input.flags = LW_ROBOT_SWEPT;
        REFUSED(lw_robot_buffer_bind(run.buffer, &input, &last_error), LW_ERROR_ARGUMENT, "along a move");
        OK(lw_robot_buffer_bind(run.buffer, &robot_case.input, &last_error));
        REFUSED(lw_robot_contacts(run.world, run.buffer, NULL, &last_error), LW_ERROR_ARGUMENT, "contact_capacity");
        run_end(run);
    }
}

static void list_on_stream(void *context, void *stream)
{
    const Run *run = context;
    OK(lw_robot_contacts(run->world, run->buffer, LW_DEF(LwRobotQueryDef, .margin = 0.5, .stream = stream),
                         &last_error));
}

Test(contacts, a_replayed_graph_sees_new_configurations_and_obstacles)
{
    TestObstacle ball = {{.kind = LW_SPHERE, .radius = 0.25f, .pose = {1, 0, 0.5f}}};
    RobotCase robot_case = contacts_case(pointer_robot(0.125f), scene_of(ball), 1, 0.5);
    for (Devices on = {0}; next_back_end(&on);) {
        Run run = run_start(on.device, &robot_case, 0);
        float *config = device_array(on.device, (const float[]){3}, sizeof(float)), distances[2];
        OK(lw_robot_buffer_bind(run.buffer,
                                LW_DEF(LwRobotBufferDef, .configs = config, .batch = 1, .memory = LW_MEMORY_DEVICE,
                                       .out_buffer = LW_DEF(LwRobotOutput, .contact_capacity = 2)),
                                &last_error));
        Replay replay = replay_record(on.device, list_on_stream, &run);
        replay_run(&replay);
        device_transfer(on.device, distances, run.out->contact_distance, sizeof distances);
        cr_assert(distances[0] == 0.5f && distances[1] == 0.5f);

        device_transfer(on.device, config, (const float[]){0}, sizeof(float));
        TestObstacle second = {{.kind = LW_SPHERE, .radius = 0.25f, .pose = {1, 0, -0.625f}}, .slot = 1};
        obstacle_set(on.device, run.world, &second);
        OK(lw_world_commit(run.world, &last_error));
        replay_run(&replay);
        device_transfer(on.device, distances, run.out->contact_distance, sizeof distances);
        NEAR(distances[0], 0.125, 1e-6);
        NEAR(distances[1], 0.25, 1e-6);
        replay_release(&replay);
        run_end(run);
    }
}
