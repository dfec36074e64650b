/* Definitions, errors and the lives of handles. */
#include "support/query.h"

#include <stdio.h>

static const float probe[] = {3, 0, 0, 0.5f};

Test(versions, the_librarys_is_the_headers)
{
    char expected[32];
    snprintf(expected, sizeof expected, "%d.%d.%d", LW_VERSION_MAJOR, LW_VERSION_MINOR, LW_VERSION_PATCH);
    cr_assert_str_eq(lw_version(), expected);
}

Test(devices, one_that_is_not_there_is_an_error_and_never_a_fallback)
{
    REFUSED(lw_device_create(LW_DEF(LwDeviceDef, .name = "cuda:999"), &last_error), NULL, "");
    cr_assert_eq(last_error.status, LW_ERROR_NO_DEVICE);
    REFUSED(lw_device_create(LW_DEF(LwDeviceDef, .name = "gpu"), &last_error), NULL, "\"gpu\"");
    REFUSED(lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu", .instruction_set = "mmx"), &last_error), NULL, "mmx");
    REFUSED(lw_device_create(LW_DEF(LwDeviceDef, .threads = -1), &last_error), NULL, "threads");
}

Test(devices, the_default_is_a_gpu_where_there_is_one)
{
    LwDevice *device = lw_device_create(NULL, &last_error);
    cr_assert_eq(lw_device_info(device)->gpu >= 0, lw_gpu_count(NULL) > 0);
    lw_device_release(device);
}

Test(definitions, the_first_releases_lacks_later_fields_which_take_their_defaults)
{
    LwDevice *device = cpu_with_threads(1);
    LwWorld *world = lw_world_create(device, NULL, &last_error);
    LwObstacleDef old = {offsetof(LwObstacleDef, radii), .kind = LW_SPHERE, .radius = 3, .radii = {NAN}};
    cr_assert_eq(lw_obstacle_add(world, 0, &old, &last_error), 0, "%s", last_error.message);
    old.radius = 0;
    OK(lw_obstacle_get(world, 0, 0, &old, &last_error));
    cr_assert(old.radius == 3 && isnan(old.radii[0]) && old.size == offsetof(LwObstacleDef, radii));
    lw_world_release(world);
    lw_device_release(device);
}

/* Such a size would drop fields without a word: with no `activation`, a near miss reads as free. */
Test(definitions, a_size_that_no_release_had_is_refused)
{
    TestScene scene = scene_of((TestObstacle){{.kind = LW_SPHERE, .radius = 3}});
    LwDevice *device = cpu_with_threads(1);
    LwWorld *world = scene_world(device, &scene);
    LwCollisionBuffer *buffer = lw_buffer_create(world, LW_DEF(LwBufferDef, .spheres = probe, .batch = 1), &last_error);
    for (size_t size = 0; size < offsetof(LwQueryDef, margin); size++)
        REFUSED(lw_query_collide(world, buffer, &(LwQueryDef){size, .activation = 0.5f}, &last_error),
                LW_ERROR_ARGUMENT, "LwQueryDef.size");
    REFUSED(lw_buffer_bind(buffer, &(LwBufferDef){sizeof(LwBufferDef *), probe, .batch = 1}, &last_error),
            LW_ERROR_ARGUMENT, "LwBufferDef.size");
    REFUSED(lw_obstacle_add(world, 0, &(LwObstacleDef){offsetof(LwObstacleDef, cloud), .kind = LW_PLANE}, &last_error),
            -1, "LwObstacleDef.size");
    lw_buffer_release(buffer);
    lw_world_release(world);
    lw_device_release(device);
}

Test(definitions, a_newer_callers_works_until_it_sets_a_new_field)
{
    struct {
        LwWorldDef known;
        int64_t added;
    } newer = {{sizeof newer, 3}, 0};
    LwDevice *device = cpu_with_threads(1);
    LwWorld *world = lw_world_create(device, &newer.known, &last_error);
    cr_assert_eq(lw_world_env_count(world), 3);
    newer.added = 1;
    REFUSED(lw_world_create(device, &newer.known, &last_error), NULL, "update the library");
    REFUSED(lw_world_create(device, &(LwWorldDef){0}, &last_error), NULL, "LwWorldDef.size");
    lw_world_release(world);
    lw_device_release(device);
}

/* Calls everything with what failed calls return. */
static void pass_on_failures(LwDevice *device, LwError *error)
{
    LwWorld *world = lw_world_create(device, NULL, error);
    LwVoxels *voxels = lw_voxels_create(device, NULL, error);
    LwCollisionBuffer *buffer = lw_buffer_create(world, NULL, error);
    LwRobot *robot = lw_robot_create(device, NULL, NULL, error);
    LwRobotBuffer *robot_buffer = lw_robot_buffer_create(robot, NULL, error);
    cr_assert(!world && !voxels && !buffer && !robot && !robot_buffer && !lw_world_load(device, "x.json", error));
    const int32_t indices[] = {lw_world_add_env(world, error),         lw_world_duplicate_env(world, 0, error),
                               lw_obstacle_add(world, 0, NULL, error), lw_obstacle_find(world, 0, "x", error),
                               lw_obstacle_next(world, 0, -1),         lw_robot_find_link(robot, "x", error)};
    for (int i = 0; i < LENGTH(indices); i++)
        cr_assert_eq(indices[i], -1, "call %d", i);
    const LwStatus statuses[] = {lw_world_read(world, NULL, error),
                                 lw_world_save(world, "x.json", error),
                                 lw_world_commit(world, error),
                                 lw_world_set_stream(world, NULL, error),
                                 lw_world_clear_env(world, 0, error),
                                 lw_world_set_poses(world, NULL, error),
                                 lw_world_bake(world, NULL, error),
                                 lw_obstacle_get(world, 0, 0, NULL, error),
                                 lw_obstacle_set(world, 0, 0, NULL, error),
                                 lw_obstacle_move(world, 0, 0, NULL, error),
                                 lw_obstacle_enable(world, 0, 0, 1, error),
                                 lw_obstacle_remove(world, 0, 0, error),
                                 lw_voxels_set(voxels, NULL, error),
                                 lw_voxels_get(voxels, NULL, error),
                                 lw_buffer_bind(buffer, NULL, error),
                                 lw_query_distance(world, buffer, NULL, error),
                                 lw_query_cost(world, buffer, NULL, error),
                                 lw_query_collide(world, buffer, NULL, error),
                                 lw_model_add_link(NULL, NULL, error),
                                 lw_model_ignore_pair(NULL, "a", "b", error),
                                 lw_model_lock_joint(NULL, "a", 0, error),
                                 lw_model_choose_joints(NULL, NULL, 0, error),
                                 lw_robot_buffer_bind(robot_buffer, NULL, error),
                                 lw_robot_distance(world, robot_buffer, NULL, error),
                                 lw_robot_cost(world, robot_buffer, NULL, error),
                                 lw_robot_collide(world, robot_buffer, NULL, error),
                                 lw_robot_edges(world, robot_buffer, NULL, error),
                                 lw_robot_kinematics(robot_buffer, NULL, error),
                                 lw_robot_goal_cost(robot_buffer, NULL, error)};
    for (int i = 0; i < LENGTH(statuses); i++)
        cr_assert_neq(statuses[i], LW_OK, "call %d", i);
    cr_assert(!lw_device_info(device) && !lw_buffer_output(buffer, LW_CHECKER_COMBINED) && !lw_robot_info(robot) &&
              !lw_robot_buffer_output(robot_buffer) && !lw_voxels_info(voxels));
    lw_robot_buffer_release(robot_buffer);
    lw_robot_release(robot);
    lw_buffer_release(buffer);
    lw_voxels_release(voxels);
    lw_world_release(world);
    lw_device_release(device);
}

Test(errors, a_chain_of_calls_keeps_the_first_message)
{
    LwError error;
    pass_on_failures(lw_device_create(LW_DEF(LwDeviceDef, .name = "abacus"), &error), &error);
    cr_assert(error.status == LW_ERROR_ARGUMENT && strstr(error.message, "abacus"), "%s", error.message);
    pass_on_failures(NULL, NULL);
    REFUSED(lw_world_commit(NULL, &last_error), LW_ERROR_ARGUMENT, "world");
}

Test(errors, geometry_or_a_slot_that_failed_keeps_its_message)
{
    LwDevice *device = cpu_with_threads(1);
    LwWorld *world = lw_world_create(device, NULL, &last_error);
    LwError *error = &last_error;
    REFUSED(lw_obstacle_add(world, 0, LW_DEF(LwObstacleDef, .kind = LW_MESH, .mesh = lw_mesh_load("gone.stl", error)),
                            error),
            -1, "gone.stl");
    REFUSED(lw_obstacle_add(world, 0,
                            LW_DEF(LwObstacleDef, .kind = LW_CLOUD, .cloud = lw_cloud_load("gone.pcd", error)), error),
            -1, "gone.pcd");
    REFUSED(lw_obstacle_remove(world, 0, lw_obstacle_find(world, 0, "ghost", error), error), LW_ERROR_ARGUMENT,
            "ghost");
    OK(lw_world_commit(world, error));
    cr_assert(strstr(error->message, "ghost"), "a call that succeeds leaves the error alone");
    lw_world_release(world);
    lw_device_release(device);
}

enum { DEVICE, MESH, VOXELS, CLOUD, WORLD, BUFFER, HANDLES };

static void release_in_random_order(const LwDeviceInfo *like)
{
    const float far = 9;
    LwDevice *device = lw_device_create(LW_DEF(LwDeviceDef, .name = like->name), &last_error);
    LwMesh *mesh =
        lw_mesh_create(LW_DEF(LwMeshDef, .vertices = cube_mesh(1).corners, .vertex_count = 36, .face_count = 12), NULL);
    TestObstacle field = voxel_obstacle(1, 1, 1, 1, &far);
    LwVoxels *voxels = lw_voxels_create(device, &field.grid, &last_error);
    LwCloud *cloud = lw_cloud_create(LW_DEF(LwCloudDef, .points = (float[]){0, 0, 0}, .point_count = 1), &last_error);
    LwWorld *world = lw_world_create(device, NULL, &last_error);
    lw_obstacle_add(world, 0, LW_DEF(LwObstacleDef, .kind = LW_MESH, .mesh = mesh), &last_error);
    lw_obstacle_add(world, 0, LW_DEF(LwObstacleDef, .kind = LW_VOXELS, .voxels = voxels), &last_error);
    lw_obstacle_add(world, 0, LW_DEF(LwObstacleDef, .kind = LW_CLOUD, .cloud = cloud), &last_error);
    LwCollisionBuffer *buffer = lw_buffer_create(world, LW_DEF(LwBufferDef, .spheres = probe, .batch = 1), &last_error);
    for (unsigned gone = 0; gone != (1u << HANDLES) - 1;) {
        int next = random_below(HANDLES);
        if (gone >> next & 1)
            continue;
        gone |= 1u << next;
        lw_device_release(next == DEVICE ? device : NULL);
        lw_mesh_release(next == MESH ? mesh : NULL);
        lw_voxels_release(next == VOXELS ? voxels : NULL);
        lw_cloud_release(next == CLOUD ? cloud : NULL);
        lw_world_release(next == WORLD ? world : NULL);
        lw_buffer_release(next == BUFFER ? buffer : NULL);
        if (gone >> WORLD)
            continue;
        OK(lw_world_commit(world, &last_error));
        OK(lw_query_distance(world, buffer, NULL, &last_error));
        NEAR(lw_buffer_output(buffer, LW_CHECKER_COMBINED)->value[0], 1.5, ACCURACY);
    }
}

Test(handles, may_be_released_in_any_order)
{
    for (Devices on = {0}; next_back_end(&on);)
        for (int i = 0; i < 40; i++)
            release_in_random_order(lw_device_info(on.device));
}
