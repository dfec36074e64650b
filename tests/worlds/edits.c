#include "support/query.h"

static LwObstacleDef ball(const char *name, float x)
{
    return (LwObstacleDef){sizeof(LwObstacleDef), name, LW_SPHERE, .pose = {x}, .radius = 1};
}

static int32_t add(LwWorld *world, LwObstacleDef def)
{
    return lw_obstacle_add(world, 0, &def, &last_error);
}

Test(edits, reach_queries_at_the_commit_and_not_before)
{
    TestScene scene = scene_of((TestObstacle){ball("a", 5)});
    for (Devices on = {0}; next_back_end(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        OK(lw_obstacle_move(world, 0, 0, (float[]){3, 0, 0, 1, 0, 0, 0}, &last_error));
        NEAR(distance_at(world, 0, 0, 0), 4, ACCURACY);
        OK(lw_world_commit(world, &last_error));
        NEAR(distance_at(world, 0, 0, 0), 2, ACCURACY);
        lw_world_release(world);
    }
}

Test(edits, a_removed_mesh_serves_queries_until_the_commit)
{
    TestScene scene = scene_of(mesh_obstacle(cube_mesh(1)));
    for (Devices on = {0}; next_back_end(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        OK(lw_world_clear_env(world, 0, &last_error));
        NEAR(distance_at(world, 3, 0, 0), 2, ACCURACY);
        OK(lw_world_commit(world, &last_error));
        NEAR(distance_at(world, 3, 0, 0), INFINITY, 0);
        lw_world_release(world);
    }
}

Test(edits, a_new_mesh_under_an_old_name_is_the_new_mesh)
{
    for (Devices on = {0}; next_back_end(&on);) {
        LwWorld *world = scene_world(on.device, &(TestScene){0});
        for (int size = 1; size <= 3; size++) {
            TestObstacle part = mesh_obstacle(cube_mesh(size));
            part.def.name = "part";
            obstacle_set(on.device, world, &part);
            OK(lw_world_commit(world, &last_error));
            NEAR(distance_at(world, 4, 0, 0), 4 - size, ACCURACY);
        }
        lw_world_release(world);
    }
}

Test(edits, slots_are_kept_and_used_again_only_when_named)
{
    LwDevice *device = cpu_with_threads(1);
    LwWorld *world = lw_world_create(device, NULL, &last_error);
    cr_assert(add(world, ball("a", 0)) == 0 && add(world, ball("b", 0)) == 1 && add(world, ball("c", 0)) == 2);
    OK(lw_obstacle_remove(world, 0, lw_obstacle_find(world, 0, "c", &last_error), &last_error));
    OK(lw_obstacle_remove(world, 0, 0, &last_error));
    cr_assert_eq(add(world, ball("a", 0)), 3);
    cr_assert_eq(lw_obstacle_find(world, 0, "b", &last_error), 1);
    REFUSED(lw_obstacle_find(world, 0, "c", &last_error), -1, "\"c\"");
    cr_assert(lw_obstacle_next(world, 0, -1) == 1 && lw_obstacle_next(world, 0, 1) == 3 &&
              lw_obstacle_next(world, 0, 3) == -1);
    OK(lw_world_clear_env(world, 0, &last_error));
    cr_assert_eq(add(world, ball("a", 0)), 0);
    lw_world_release(world);
    lw_device_release(device);
}

Test(edits, a_huge_slot_costs_nothing_and_is_reported)
{
    TestScene scene = scene_of((TestObstacle){ball("far", 0.5f)});
    scene.obstacles->slot = INT32_MAX - 1;
    check_scene(&scene, query_of_spheres(random_spheres(20, 2), 20));
}

Test(edits, those_that_fail_change_nothing)
{
    TestScene scene = random_scene(2, 8, LW_CLOUD, 0.5, 0.4);
    scene.obstacles[1].def.name = "taken";
    LwObstacleDef twin = ball("taken", 0), flat = {sizeof flat, "flat", LW_CUBOID, .dims = {1, -0.4f, 1}};
    const float poses[2][7] = {{9, 9, 9, 1}, {0, NAN, 0, 1}}, unturned[7] = {0};
    const char *text = "{\"environments\": [{}, {}, {\"cubiod\": {\"x\": {}}}]}";
    for (Devices on = {0}; next_back_end(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        LwError *error = &last_error;
        REFUSED(lw_obstacle_add(world, 0, &twin, error), -1, "taken");
        REFUSED(lw_obstacle_set(world, 0, 0, &twin, error), LW_ERROR_ARGUMENT, "taken");
        REFUSED(lw_obstacle_set(world, 0, 5, &flat, error), LW_ERROR_ARGUMENT, "dims[1] is -0.4");
        REFUSED(lw_obstacle_move(world, 0, 0, poses[1], error), LW_ERROR_ARGUMENT, "position");
        REFUSED(lw_obstacle_move(world, 0, 0, unturned, error), LW_ERROR_ARGUMENT, "quaternion");
        REFUSED(lw_obstacle_remove(world, 0, 8, error), LW_ERROR_ARGUMENT, "slot 8");
        REFUSED(lw_obstacle_enable(world, 2, 0, 0, error), LW_ERROR_ARGUMENT, "environment 2");
        REFUSED(lw_world_duplicate_env(world, 7, error), -1, "environment 7");
        REFUSED(
            lw_world_set_poses(world, LW_DEF(LwPosesDef, .poses = poses[0], .env_count = 1, .slot_count = 2), error),
            LW_ERROR_ARGUMENT, "poses[0][1]");
        REFUSED(lw_world_read(world, LW_DEF(LwSceneDef, .text = text), error), LW_ERROR_INPUT, "cubiod");
        OK(lw_world_commit(world, error));
        cr_assert_eq(lw_world_env_count(world), 2);
        SphereQuery query = query_of_spheres(random_spheres(60, 0.6), 60);
        query.input.batch_env_idx = random_indices(60, 2);
        check_world(world, on.name, &scene, query);
        cr_assert_eq(add(world, ball("next", 0)), 8);
        lw_world_release(world);
    }
}

Test(edits, a_scene_replaces_environments_from_the_one_named)
{
    TestScene scene = random_scene(3, 4, LW_CYLINDER, 0.5, 0.4), expected = {0};
    for (int i = 0; i < 8; i++)
        add_to_scene(&expected, scene.obstacles[i]);
    add_to_scene(&expected, (TestObstacle){{.kind = LW_PLANE}, .env = 3});
    const char *text = "{\"environments\": [{}, {\"plane\": {\"floor\": {}}}]}";
    for (Devices on = {0}; next_back_end(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        OK(lw_world_read(world, LW_DEF(LwSceneDef, .text = text, .first_env = 2), &last_error));
        OK(lw_world_commit(world, &last_error));
        SphereQuery query = query_of_spheres(random_spheres(60, 0.6), 60);
        query.input.batch_env_idx = random_indices(60, 4);
        check_world(world, on.name, &expected, query);
        lw_world_release(world);
    }
}

Test(edits, a_duplicate_shares_geometry_but_not_switches)
{
    TestScene scene = scene_of(mesh_obstacle(cube_mesh(1)));
    const float spheres[] = {3, 0, 0, 0, 3, 0, 0, 0};
    SphereQuery query = query_of_spheres(spheres, 2);
    query.input.batch_env_idx = (int32_t[]){0, 1};
    for (Devices on = {0}; next_back_end(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        cr_assert_eq(lw_world_duplicate_env(world, 0, &last_error), 1);
        OK(lw_obstacle_enable(world, 0, 0, 0, &last_error));
        OK(lw_world_commit(world, &last_error));
        const float *value = query_results(world, &query, QUERY_DISTANCE).view[0].value;
        NEAR(value[0], INFINITY, 0);
        NEAR(value[1], 2, ACCURACY);
        LwObstacleDef original = {sizeof original}, copy = original;
        OK(lw_obstacle_get(world, 0, 0, &original, &last_error));
        OK(lw_obstacle_get(world, 1, 0, &copy, &last_error));
        cr_assert(original.mesh && original.mesh == copy.mesh);
        lw_world_release(world);
    }
}

Test(data, every_scene_loads_and_is_where_it_says)
{
    const struct {
        const char *path;
        int32_t env_count;
        float point[3], distance;
    } scenes[] = {{"data/shelf.json", 1, {0.7f, 0.05f, 0.38f}, 0.025f},
                  {"data/cell.json", 1, {0, 0.6f, -0.042f}, 0.05f},
                  {"data/stations.json", 4, {0, 0, 0.49f}, 0.5f}};
    for (int i = 0; i < LENGTH(scenes); i++)
        for (Devices on = {0}; next_back_end(&on);) {
            LwWorld *world = lw_world_load(on.device, source_path(scenes[i].path), &last_error);
            cr_assert_eq(lw_world_env_count(world), scenes[i].env_count, "%s", last_error.message);
            const float *at = scenes[i].point;
            NEAR(distance_at(world, at[0], at[1], at[2]), scenes[i].distance, ACCURACY);
            lw_world_release(world);
        }
}
