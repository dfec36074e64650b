/* Streams, capture and replay. */
#include "fixture.h"

static cudaGraphExec_t capture_query(const Scene *scene)
{
    begin_capture(scene->stream);
    OK(scene_launch(scene));
    return end_capture(scene->stream);
}

static void finish(Scene *scene, cudaGraphExec_t graph)
{
    CUDA(cudaGraphExecDestroy(graph));
    scene_close(scene);
}

/* A triangle in the plane x = 1.5, which is 0.4 from the probe's surface. */
static int32_t add_triangle(LwWorld *world)
{
    static const float corners[] = {1.5f, -1, -1, 1.5f, 1, -1, 1.5f, 0, 1};
    LwMesh *mesh = lw_mesh_create(LW_DEF(LwMeshDef, .vertices = corners, .vertex_count = 3, .face_count = 1), &failure);
    int32_t slot = lw_obstacle_add(world, 0, LW_DEF(LwObstacleDef, .kind = LW_MESH, .mesh = mesh), &failure);
    lw_mesh_release(mesh);
    OK(lw_world_commit(world, &failure));
    cr_assert(slot >= 0, "%s", failure.message);
    return slot;
}

#ifdef LEEWAY_SIM
Test(streams, query_on_device_memory_only_launches_one_kernel_for_each_checker)
{
    Scene scene = scene_open("cuda", 0);
    add_triangle(scene.world);
    SimCounts expected = sim_counts();
    OK(scene_launch(&scene));
    OK(lw_query_cost(scene.world, scene.buffer, NULL, &failure));
    OK(lw_query_collide(scene.world, scene.buffer, NULL, &failure));
    SimCounts got = sim_counts();
    expected.launches += 3 * 2;
    expected.most_streams_busy = got.most_streams_busy;
    cr_expect(memcmp(&got, &expected, sizeof got) == 0);
    scene_close(&scene);
}
#endif

Test(streams, query_comes_after_earlier_work_on_its_stream)
{
    Scene scene = scene_open("cuda", 0);
    float *farther = on_gpu((float[4]){5, 0, 0, 0.1f}, sizeof probe_sphere);
    CUDA(cudaMemcpyAsync(scene.sphere, farther, sizeof probe_sphere, cudaMemcpyDeviceToDevice, scene.stream));
    OK(scene_launch(&scene));
    EXPECT_NEAR(scene_distance(&scene), BALL_DISTANCE + 3);
    scene_close(&scene);
}

Test(streams, commit_waits_for_queries_that_are_still_running)
{
    for (int promised = 0; promised < 2; promised++) {
        Scene scene = scene_open("cuda", 0);
        if (promised)
            OK(lw_world_set_stream(scene.world, scene.stream, &failure));
        OK(scene_launch(&scene));
        OK(lw_obstacle_move(scene.world, 0, 0, (float[7]){-1, 0, 0, 1}, &failure));
        OK(lw_world_commit(scene.world, &failure));
        EXPECT_NEAR(scene_distance(&scene), BALL_DISTANCE);
        scene_close(&scene);
    }
}

Test(streams, world_can_be_released_while_its_query_is_still_running)
{
    Scene scene = scene_open("cuda", 0);
    OK(scene_launch(&scene));
    lw_world_release(scene.world);
    scene.world = NULL;
    EXPECT_NEAR(scene_distance(&scene), BALL_DISTANCE);
    scene_close(&scene);
}

static LwStatus set_pose(const Scene *scene, const float *pose)
{
    return lw_world_set_poses(scene->world,
                              LW_DEF(LwPosesDef, .poses = pose, .env_count = 1, .slot_count = 1,
                                     .memory = LW_MEMORY_DEVICE, .stream = scene->stream),
                              &failure);
}

Test(streams, query_on_host_arrays_sees_poses_set_on_its_stream)
{
    Scene scene = scene_open("cuda", 0);
    OK(lw_buffer_bind(scene.buffer, LW_DEF(LwBufferDef, .spheres = probe_sphere, .batch = 1), &failure));
    OK(set_pose(&scene, on_gpu((float[7]){1, 0, 0, 1}, 7 * sizeof(float))));
    OK(scene_launch(&scene));
    EXPECT_NEAR(lw_buffer_output(scene.buffer, LW_CHECKER_COMBINED)->value[0], BALL_DISTANCE - 1);
    scene_close(&scene);
}

Test(graphs, replay_sees_new_spheres_and_commits_that_move_the_whole_world)
{
    Scene scene = scene_open("cuda", 0);
    cudaGraphExec_t graph = capture_query(&scene);
    EXPECT_NEAR(scene_replay(&scene, graph), BALL_DISTANCE);
    transfer(scene.sphere, (float[4]){4, 0, 0, 0.1f}, sizeof probe_sphere);
    EXPECT_NEAR(scene_replay(&scene, graph), 3.4f);
    for (int i = 1; i <= 300; i++) {
        lw_world_add_env(scene.world, &failure);
        lw_obstacle_add(scene.world, 0,
                        LW_DEF(LwObstacleDef, .kind = LW_SPHERE, .radius = 0.5f, .pose = {0.01f * (float)i}), &failure);
    }
    EXPECT_NEAR(scene_replay(&scene, graph), 3.4f);
    OK(lw_world_commit(scene.world, &failure));
    EXPECT_NEAR(scene_replay(&scene, graph), 0.4f);
    finish(&scene, graph);
}

Test(graphs, replay_that_meets_a_kind_it_was_not_captured_for_is_never_free)
{
    Scene scene = scene_open("cuda", 0);
    cudaGraphExec_t distance = capture_query(&scene);
    begin_capture(scene.stream);
    OK(lw_query_collide(scene.world, scene.buffer, LW_DEF(LwQueryDef, .stream = scene.stream), &failure));
    cudaGraphExec_t collide = end_capture(scene.stream);
    cr_expect_eq(scene_replay(&scene, collide), 0.0f);

    int32_t slot = add_triangle(scene.world);
    cr_expect_eq(scene_replay(&scene, distance), -INFINITY);
    cr_expect_eq(scene_replay(&scene, collide), 1.0f);

    OK(lw_obstacle_remove(scene.world, 0, slot, &failure));
    OK(lw_world_commit(scene.world, &failure));
    EXPECT_NEAR(scene_replay(&scene, distance), BALL_DISTANCE);
    CUDA(cudaGraphExecDestroy(collide));
    finish(&scene, distance);
}

Test(graphs, declared_checker_serves_obstacles_that_come_after_the_capture)
{
    Scene scene = scene_open("cuda", LW_CHECKER_MESH);
    cudaGraphExec_t graph = capture_query(&scene);
    add_triangle(scene.world);
    EXPECT_NEAR(scene_replay(&scene, graph), 0.4f);
    finish(&scene, graph);
}

Test(graphs, poses_are_set_inside_a_graph_and_a_nan_is_never_free)
{
    Scene scene = scene_open("cuda", 0);
    float *pose = on_gpu((float[7]){1, 0, 0, 1}, 7 * sizeof(float));
    begin_capture(scene.stream);
    OK(set_pose(&scene, pose));
    OK(scene_launch(&scene));
    cudaGraphExec_t graph = end_capture(scene.stream);
    EXPECT_NEAR(scene_replay(&scene, graph), BALL_DISTANCE - 1);
    transfer(pose, (float[1]){NAN}, sizeof(float));
    cr_expect_eq(scene_replay(&scene, graph), -INFINITY);
    transfer(pose, (float[1]){-2}, sizeof(float));
    EXPECT_NEAR(scene_replay(&scene, graph), BALL_DISTANCE + 2);

    LwObstacleDef ball = {sizeof ball};
    OK(lw_obstacle_get(scene.world, 0, 0, &ball, &failure));
    cr_expect_eq(ball.pose[0], -2.0f);
    finish(&scene, graph);
}

Test(graphs, voxel_field_is_replaced_inside_a_graph)
{
    enum { SIDE = 4, CELLS = SIDE * SIDE * SIDE };
    Scene scene = scene_open("cuda", 0);
    LwVoxels *field = present(lw_voxels_create(
        scene.device, LW_DEF(LwVoxelsDef, .nx = SIDE, .ny = SIDE, .nz = SIDE, .voxel_size = 0.1f), &failure));
    lw_obstacle_add(scene.world, 0, LW_DEF(LwObstacleDef, .kind = LW_VOXELS, .voxels = field, .pose = {2}), &failure);
    OK(lw_world_commit(scene.world, &failure));
    float cells[CELLS] = {0}, *values = on_gpu(cells, sizeof cells);
    begin_capture(scene.stream);
    OK(lw_voxels_set(field, LW_DEF(LwVoxelValues, .values = values, .memory = LW_MEMORY_DEVICE, .stream = scene.stream),
                     &failure));
    OK(scene_launch(&scene));
    cudaGraphExec_t graph = end_capture(scene.stream);

    const float given[] = {0.7f, NAN, 0.3f}, counted[] = {0.7f, -0.1f, 0.3f};
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < CELLS; i++)
            cells[i] = given[round];
        transfer(values, cells, sizeof cells);
        EXPECT_NEAR(scene_replay(&scene, graph), counted[round] - probe_sphere[3]);
    }
    lw_voxels_release(field);
    finish(&scene, graph);
}

/* A sphere of radius 0.1 that slides along x. */
static LwRobot *slider(LwDevice *device)
{
    LwModel *model = lw_model_create(NULL, &failure);
    OK(lw_model_add_link(model, LW_DEF(LwLinkDef, .name = "rail"), &failure));
    OK(lw_model_add_link(model,
                         LW_DEF(LwLinkDef, .name = "carriage", .parent = "rail", .type = LW_JOINT_PRISMATIC,
                                .lower = -9, .upper = 9, .sphere_count = 1, .spheres = (float[4]){0, 0, 0, 0.1f}),
                         &failure));
    LwRobot *robot = present(lw_robot_create(device, model, NULL, &failure));
    lw_model_release(model);
    return robot;
}

Test(graphs, robot_replay_sees_new_joints_and_commits_and_is_never_free_by_an_unknown_kind)
{
    Scene scene = scene_open("cuda", 0);
    LwRobot *robot = slider(scene.device);
    float *joint = on_gpu((float[1]){2}, sizeof(float));
    LwRobotBuffer *buffer = present(lw_robot_buffer_create(
        robot, LW_DEF(LwRobotBufferDef, .configs = joint, .batch = 1, .memory = LW_MEMORY_DEVICE), &failure));
    const float *value = lw_robot_buffer_output(buffer)->value;
    begin_capture(scene.stream);
    OK(lw_robot_distance(scene.world, buffer, LW_DEF(LwRobotQueryDef, .stream = scene.stream), &failure));
    cudaGraphExec_t graph = end_capture(scene.stream);
    CUDA(cudaGraphLaunch(graph, scene.stream));
    EXPECT_NEAR(first_float(value), BALL_DISTANCE);

    transfer(joint, (float[1]){1.5f}, sizeof(float));
    OK(lw_obstacle_move(scene.world, 0, 0, (float[7]){-1, 0, 0, 1}, &failure));
    OK(lw_world_commit(scene.world, &failure));
    CUDA(cudaGraphLaunch(graph, scene.stream));
    EXPECT_NEAR(first_float(value), 1.9f);

    add_triangle(scene.world);
    CUDA(cudaGraphLaunch(graph, scene.stream));
    cr_expect_lt(first_float(value), 0.0f);
    lw_robot_buffer_release(buffer);
    lw_robot_release(robot);
    finish(&scene, graph);
}

Test(graphs, handles_come_and_go_during_a_capture_without_spoiling_it)
{
    Scene scene = scene_open("cuda", 0), used = scene_open("cuda", 0);
    add_triangle(used.world);
    OK(scene_launch(&used));
    CUDA(cudaStreamDestroy(scene.stream));
    scene.stream = new_stream(cudaStreamDefault); /* blocking, so any use of the default stream would show too */
    begin_capture(scene.stream);

    LwDevice *device = present(lw_device_create(LW_DEF(LwDeviceDef, .name = "cuda"), &failure));
    LwWorld *world = ball_world(device);
    LwCollisionBuffer *buffer =
        lw_buffer_create(world, LW_DEF(LwBufferDef, .spheres = probe_sphere, .batch = 1), &failure);
    OK(lw_query_distance(world, buffer, NULL, &failure));
    EXPECT_NEAR(lw_buffer_output(buffer, LW_CHECKER_COMBINED)->value[0], BALL_DISTANCE);
    LwRobot *robot = slider(device);
    lw_robot_buffer_release(present(
        lw_robot_buffer_create(robot, LW_DEF(LwRobotBufferDef, .configs = probe_sphere, .batch = 1), &failure)));
    lw_voxels_release(
        present(lw_voxels_create(device, LW_DEF(LwVoxelsDef, .nx = 2, .ny = 2, .nz = 2, .voxel_size = 1), &failure)));
    lw_robot_release(robot);
    lw_buffer_release(buffer);
    lw_world_release(world);
    lw_device_release(device);
    lw_buffer_release(used.buffer);
    lw_world_release(used.world);
    lw_device_release(used.device);

    OK(scene_launch(&scene));
    cudaGraphExec_t graph = end_capture(scene.stream);
    EXPECT_NEAR(scene_replay(&scene, graph), BALL_DISTANCE);
    finish(&scene, graph);
}

Test(graphs, what_cannot_be_captured_is_refused_and_leaves_the_capture_whole)
{
    Scene scene = scene_open("cuda", 0);
    LwCollisionBuffer *on_host =
        lw_buffer_create(scene.world, LW_DEF(LwBufferDef, .spheres = probe_sphere, .batch = 1), &failure);
    OK(lw_world_set_stream(scene.world, scene.stream, &failure));
    begin_capture(scene.stream);
    OK(scene_launch(&scene));
    lw_query_distance(scene.world, on_host, LW_DEF(LwQueryDef, .stream = scene.stream), &failure);
    expect_failure(LW_ERROR_ARGUMENT, "a CUDA graph is being captured");
    OK(lw_obstacle_move(scene.world, 0, 0, (float[7]){1, 0, 0, 1}, &failure));
    lw_world_commit(scene.world, &failure);
    expect_failure(LW_ERROR_ARGUMENT, "a CUDA graph is being captured");
    cudaGraphExec_t graph = end_capture(scene.stream);
    OK(lw_world_commit(scene.world, &failure));
    EXPECT_NEAR(scene_replay(&scene, graph), BALL_DISTANCE - 1);
    lw_buffer_release(on_host);
    finish(&scene, graph);
}
