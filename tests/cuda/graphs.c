/* Capture and replay. */
#include "fixture.h"

static cudaGraphExec_t capture_query(const Scene *scene)
{
    begin_capture(scene->stream);
    OK(scene_launch(scene));
    return end_capture(scene->stream);
}

static void close_with_graph(Scene *scene, cudaGraphExec_t graph)
{
    CUDA(cudaGraphExecDestroy(graph));
    scene_close(scene);
}

Test(graphs, replay_sees_new_spheres_and_commits_that_move_the_whole_world)
{
    Scene scene = scene_open();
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
    close_with_graph(&scene, graph);
}

Test(graphs, replay_that_meets_a_kind_it_was_not_captured_for_is_never_free)
{
    Scene scene = scene_open();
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
    close_with_graph(&scene, distance);
}

Test(graphs, declared_checker_serves_obstacles_that_come_after_the_capture)
{
    Scene scene = scene_open_with((SceneOptions){.checkers = LW_CHECKER_MESH});
    cudaGraphExec_t graph = capture_query(&scene);
    add_triangle(scene.world);
    EXPECT_NEAR(scene_replay(&scene, graph), 0.4f);
    close_with_graph(&scene, graph);
}

Test(graphs, poses_are_set_inside_a_graph_and_a_nan_is_never_free)
{
    Scene scene = scene_open();
    float *pose = pose_on_gpu(1);
    begin_capture(scene.stream);
    OK(scene_set_pose(&scene, pose));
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
    close_with_graph(&scene, graph);
}

Test(graphs, voxel_field_is_replaced_inside_a_graph)
{
    enum { SIDE = 4, CELLS = SIDE * SIDE * SIDE };
    Scene scene = scene_open();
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
    close_with_graph(&scene, graph);
}

Test(graphs, robot_replay_sees_new_joints_and_commits_and_is_never_free_by_an_unknown_kind)
{
    Scene scene = scene_open();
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
    close_with_graph(&scene, graph);
}

Test(graphs, handles_come_and_go_during_a_capture_without_spoiling_it)
{
    Scene scene = scene_open(), used = scene_open();
    add_triangle(used.world);
    OK(scene_launch(&used));
    CUDA(cudaStreamDestroy(scene.stream));
    scene.stream = new_stream(cudaStreamDefault); /* blocking, so any use of the default stream would show too */
    begin_capture(scene.stream);

    LwDevice *device = open_gpu();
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
    close_with_graph(&scene, graph);
}

Test(graphs, what_cannot_be_captured_is_refused_and_leaves_the_capture_whole)
{
    Scene scene = scene_open();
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
    close_with_graph(&scene, graph);
}
