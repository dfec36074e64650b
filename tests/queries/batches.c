/* Shapes of batches, sizes of scenes, and what picks the obstacles that a sphere meets. */
#include "support/query.h"

Test(batches, sizes_around_lanes_warps_and_tiles_are_right)
{
    TestScene scene = random_scene(1, 8, LW_CLOUD, 0.5, 0.4);
    const int widths[] = {1, 4, 8, 16, 32, 512};
    for (int i = 0; i < LENGTH(widths); i++)
        for (int count = widths[i] - 1; count <= widths[i] + 1; count++)
            check_scene(&scene, query_of_spheres(random_spheres(count, 0.7), count));
}

Test(batches, entries_of_any_shape_pick_their_environment)
{
    TestScene scene = random_scene(5, 8, LW_CLOUD, 0.5, 0.4);
    const int shapes[][3] = {{150, 1, 1}, {30, 1, 3}, {9, 3, 5}, {4, 2, 33}, {2, 9, 59}};
    for (int i = 0; i < LENGTH(shapes); i++) {
        const int *shape = shapes[i];
        SphereQuery query =
            query_swept(random_walks(shape[0], shape[1], shape[2], 0.6, 0.05), shape[0], shape[1], shape[2]);
        query.input.flags = 0;
        query.input.batch_env_idx = random_indices(shape[0], scene.env_count);
        check_scene(&scene, query);
    }
}

Test(batches, empty_environments_answer_with_nothing)
{
    TestScene empty = {0}, partly = random_scene(1, 8, LW_CLOUD, 0.5, 0.4);
    partly.env_count = 3;
    SphereQuery query = query_of_spheres(random_spheres(70, 0.6), 70);
    check_scene(&empty, query);
    check_scene(&empty, query_swept(query.input.spheres, 7, 5, 2));
    query.input.batch_env_idx = random_indices(70, 3);
    check_scene(&partly, query);
}

/* Scattered spheres, spheres that keep together as a robot's do, and moves. */
static void check_scene_of(int count, LwKind last_kind, int spheres)
{
    TestScene scene = random_scene(1, count, last_kind, 1.5, 1.5 / cbrt(count));
    check_scene(&scene, query_of_spheres(random_spheres(spheres, 2), spheres));
    check_scene(&scene, query_of_spheres(random_walks(2, spheres / 2, 1, 1.4, 0.04), spheres));
    check_scene(&scene, query_swept(random_walks(spheres / 16, 3, 1, 1.4, 0.3), spheres / 16, 3, 1));
}

Test(scenes, of_1_obstacle)
{
    check_scene_of(1, LW_CUBOID, 128);
}

Test(scenes, of_65_primitives)
{
    check_scene_of(65, LW_PLANE, 256);
}

Test(scenes, of_1100_primitives)
{
    check_scene_of(1100, LW_PLANE, 128);
}

Test(scenes, of_20000_primitives)
{
    check_scene_of(20000, LW_CYLINDER, 48);
}

Test(scenes, of_560_obstacles_of_every_kind)
{
    check_scene_of(560, LW_CLOUD, 48);
}

Test(scenes, of_very_different_sizes_share_a_batch)
{
    TestScene scene = {0};
    const int counts[] = {3, 0, 300, 33, 8, 70};
    for (int env = 0; env < LENGTH(counts); env++)
        for (int i = 0; i < counts[env]; i++) {
            TestObstacle obstacle = random_obstacle((LwKind)(1 + random_below(4)), 1, 0.25);
            obstacle.env = env;
            add_to_scene(&scene, obstacle);
        }
    SphereQuery query = query_of_spheres(random_spheres(200, 1), 200);
    query.input.batch_env_idx = random_indices(200, scene.env_count);
    check_scene(&scene, query);
}

Test(scenes, of_obstacles_in_one_place_sum_every_cost)
{
    TestScene scene = {0};
    TestObstacle ball = random_obstacle(LW_SPHERE, 0.1, 0.5);
    for (int i = 0; i < 60; i++)
        add_to_scene(&scene, ball);
    SphereQuery query = query_of_spheres(random_spheres(40, 0.3), 40);
    query.query.weight = 0.05f;
    check_scene(&scene, query);
}

Test(options, max_distance_caps_the_value_and_drops_the_obstacle)
{
    TestScene scene = random_scene(1, 16, LW_CLOUD, 0.6, 0.4);
    SphereQuery asks[] = {query_of_spheres(random_spheres(100, 0.8), 100),
                          query_swept(random_walks(8, 3, 1, 0.6, 0.2), 8, 3, 1)};
    const float caps[] = {0.15f, 0, -0.04f};
    for (int i = 0; i < 2 * LENGTH(caps); i++) {
        asks[i % 2].query.max_distance = caps[i / 2];
        asks[i % 2].query.flags = LW_QUERY_MAX_DISTANCE_GIVEN;
        check_scene(&scene, asks[i % 2]);
    }
}

Test(options, a_weight_of_zero_is_the_default_unless_given)
{
    TestScene scene = random_scene(1, 8, LW_CLOUD, 0.3, 0.5);
    SphereQuery query = query_of_spheres(random_spheres(40, 0.4), 40);
    query.query.weight = 0;
    check_scene(&scene, query);
    query.query.flags = LW_QUERY_WEIGHT_GIVEN;
    check_scene(&scene, query);
}

Test(options, large_radii_and_activations_reach_far_obstacles)
{
    TestScene scene = random_scene(1, 80, LW_CLOUD, 1.5, 0.2);
    float *spheres = random_spheres(40, 1.5);
    for (int i = 0; i < 40; i += 3)
        spheres[4 * i + 3] = (float)random_in(0.3, 1);
    SphereQuery query = query_of_spheres(spheres, 40);
    query.query.activation = 0.5f;
    check_scene(&scene, query);
}

static uint8_t *random_switches(int count)
{
    uint8_t *switches = ARRAY(uint8_t, count);
    for (int i = 0; i < count; i++)
        switches[i] = random_below(2) ? (uint8_t)(1 + random_below(255)) : 0;
    return switches;
}

Test(switches, are_anded_with_the_worlds_and_on_beyond_their_shape)
{
    const int shapes[][3] = {{16, 3, 16}, {16, 2, 7}, {16, 5, 40}, {90, 3, 80}};
    for (int i = 0; i < LENGTH(shapes); i++) {
        TestScene scene = random_scene(3, shapes[i][0], shapes[i][0] > 16 ? LW_PLANE : LW_CLOUD, 0.6, 0.3);
        for (int k = 0; k < scene.count; k += 5)
            scene.obstacles[k].def.flags = LW_OBSTACLE_DISABLED;
        SphereQuery query = query_swept(random_walks(12, 2, i % 2 ? 1 : 9, 0.6, 0.1), 12, 2, i % 2 ? 1 : 9);
        query.input.flags = i == 1 ? LW_BUFFER_SWEPT : 0;
        query.input.batch_env_idx = random_indices(12, 3);
        query.input.enable_env_count = shapes[i][1];
        query.input.enable_slot_count = shapes[i][2];
        query.input.enable_obs_env = random_switches(shapes[i][1] * shapes[i][2]);
        check_scene(&scene, query);
    }
}

Test(switches, masks_of_every_shape_meet_only_their_groups)
{
    const uint32_t bits[] = {1, 2, 3, 1u << 31, UINT32_MAX, 0};
    const int mask_counts[] = {7, 2 * 7, 5 * 2 * 7};
    for (int i = 0; i < 2 * LENGTH(mask_counts); i++) {
        TestScene scene = i % 2 ? random_scene(2, 70, LW_PLANE, 0.6, 0.3) : random_scene(2, 16, LW_CLOUD, 0.5, 0.4);
        for (int k = 0; k < scene.count; k++)
            scene.obstacles[k].def.groups = bits[random_below(LENGTH(bits))];
        uint32_t *masks = ARRAY(uint32_t, mask_counts[i / 2]);
        for (int k = 0; k < mask_counts[i / 2]; k++)
            masks[k] = bits[random_below(LENGTH(bits))];
        SphereQuery query = query_swept(random_walks(5, 2, 7, 0.6, 0.1), 5, 2, 7);
        query.input.flags = i / 2 == 1 ? LW_BUFFER_SWEPT : 0;
        query.input.batch_env_idx = random_indices(5, 2);
        query.input.sphere_mask = masks;
        query.input.mask_count = i < 2 ? 0 : mask_counts[i / 2];
        check_scene(&scene, query);
    }
}

Test(switches, a_negative_radius_answers_as_an_empty_environment)
{
    TestScene scene = random_scene(1, 8, LW_CLOUD, 0.3, 0.6);
    float *spheres = random_walks(4, 4, 6, 0.4, 0.1);
    for (int i = 0; i < 96; i++)
        if (i >= 64 || random_below(3) == 0)
            spheres[4 * i + 3] = i % 2 ? -1e-6f : -100.0f;
    check_scene(&scene, query_of_spheres(spheres, 96));
    check_scene(&scene, query_swept(spheres, 4, 4, 6));
}

Test(bad_input, a_nan_or_infinity_is_never_free_and_spares_its_neighbours)
{
    const TestScene rooms[] = {{0}, random_scene(1, 8, LW_CLOUD, 0.5, 0.4), random_scene(1, 100, LW_PLANE, 0.6, 0.2)};
    const float poisons[] = {NAN, INFINITY, -INFINITY};
    float *spheres = random_walks(6, 4, 4, 0.6, 0.1);
    for (int i = 0; i < 12; i++)
        spheres[4 * (7 * i + 1) + i % 4] = poisons[i / 4];
    for (int i = 0; i < LENGTH(rooms); i++) {
        check_scene(rooms + i, query_of_spheres(spheres, 96));
        check_scene(rooms + i, query_swept(spheres, 6, 4, 4));
    }
}

Test(bad_input, an_environment_out_of_range_is_never_free)
{
    TestScene scene = random_scene(2, 8, LW_CLOUD, 0.5, 0.4);
    const int32_t envs[] = {0, -1, 1, 2, INT32_MAX, 0, INT32_MIN, 1, 1 << 26};
    for (int per_step = 1; per_step < 40; per_step += 19) {
        SphereQuery query = query_swept(random_walks(LENGTH(envs), 2, per_step, 0.5, 0.1), LENGTH(envs), 2, per_step);
        query.input.flags = per_step == 1 ? LW_BUFFER_SWEPT : 0;
        query.input.batch_env_idx = envs;
        check_scene(&scene, query);
    }
}

Test(bad_input, a_time_step_that_is_not_positive_never_makes_a_collision_cheap)
{
    TestScene scene = scene_of((TestObstacle){{.kind = LW_PLANE}});
    const float dts[] = {0, -1, NAN};
    const float spheres[3][2][4] = {
        {{0, 0, -1, 1}, {1, 0, -1, 1}}, {{0, 0, -1, 1}, {1, 0, -1, 1}}, {{0, 0, -1, 1}, {1, 0, -1, 1}}};
    SphereQuery query = query_swept(spheres[0][0], 3, 2, 1);
    query.input.dt = dts;
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        QueryResults results = query_results(world, &query, QUERY_COST);
        for (int i = 0; i < 3; i++)
            NEAR(results.view->value[2 * i], INFINITY, 0);
        lw_world_release(world);
    }
}
