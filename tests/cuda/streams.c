/* The order of work on streams, and memory that running work still uses. */
#include "fixture.h"

#ifdef LEEWAY_SIM
Test(streams, query_on_device_memory_only_launches_one_kernel_for_each_checker)
{
    Scene scene = scene_open();
    add_triangle(scene.world);
    SimCounts expected = sim_counts();
    OK(scene_launch(&scene));
    OK(lw_query_cost(scene.world, scene.buffer, NULL, &failure));
    OK(lw_query_collide(scene.world, scene.buffer, NULL, &failure));
    SimCounts got = sim_counts();
    enum { QUERIES = 3, CHECKERS = 2 };
    expected.launches += QUERIES * CHECKERS;
    expected.most_streams_busy = got.most_streams_busy;
    cr_expect(memcmp(&got, &expected, sizeof got) == 0);
    scene_close(&scene);
}
#endif

Test(streams, query_comes_after_earlier_work_on_its_stream)
{
    Scene scene = scene_open();
    float *farther = on_gpu((float[4]){5, 0, 0, 0.1f}, sizeof probe_sphere);
    CUDA(cudaMemcpyAsync(scene.sphere, farther, sizeof probe_sphere, cudaMemcpyDeviceToDevice, scene.stream));
    OK(scene_launch(&scene));
    EXPECT_NEAR(scene_distance(&scene), BALL_DISTANCE + 3);
    scene_close(&scene);
}

Test(streams, commit_waits_for_queries_that_are_still_running)
{
    for (int has_own_stream = 0; has_own_stream < 2; has_own_stream++) {
        Scene scene = scene_open();
        if (has_own_stream)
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
    Scene scene = scene_open();
    OK(scene_launch(&scene));
    lw_world_release(scene.world);
    scene.world = NULL;
    EXPECT_NEAR(scene_distance(&scene), BALL_DISTANCE);
    scene_close(&scene);
}

Test(streams, query_on_host_arrays_sees_poses_set_on_its_stream)
{
    Scene scene = scene_open();
    OK(lw_buffer_bind(scene.buffer, LW_DEF(LwBufferDef, .spheres = probe_sphere, .batch = 1), &failure));
    OK(scene_set_pose(&scene, pose_on_gpu(1)));
    OK(scene_launch(&scene));
    EXPECT_NEAR(lw_buffer_output(scene.buffer, LW_CHECKER_COMBINED)->value[0], BALL_DISTANCE - 1);
    scene_close(&scene);
}

static const float solid_cells[FIELD_CELLS] = {-1, -1, -1, -1, -1, -1, -1, -1};

Test(streams, query_on_host_arrays_follows_poses_set_on_any_stream)
{
    Scene scene = scene_open();
    OK(scene_set_pose(&scene, pose_on_gpu(1)));
    EXPECT_NEAR(distance_from_host(scene.world), BALL_DISTANCE - 1);

    OK(scene_set_pose(&scene, pose_on_gpu(-3)));
    float baked = NAN;
    OK(lw_world_bake(scene.world,
                     LW_DEF(LwBakeDef, .values = &baked, .nx = 1, .ny = 1, .nz = 1, .voxel_size = 1, .max_distance = 9),
                     &failure));
    EXPECT_NEAR(baked, 2.5f);

    LwDevice *other_device = open_gpu();
    LwRobot *robot = slider(other_device);
    LwRobotBuffer *buffer =
        present(lw_robot_buffer_create(robot, LW_DEF(LwRobotBufferDef, .configs = probe_sphere, .batch = 1), &failure));
    OK(scene_set_pose(&scene, pose_on_gpu(2)));
    OK(lw_robot_collide(scene.world, buffer, NULL, &failure));
    cr_expect_eq(lw_robot_buffer_output(buffer)->value[0], 1.0f);
    lw_robot_buffer_release(buffer);
    lw_robot_release(robot);
    lw_device_release(other_device);
    scene_close(&scene);
}

Test(streams, query_on_host_arrays_follows_an_edit_on_a_stream_that_is_long_gone)
{
    Scene scene = scene_open(), other = scene;
    other.world = ball_world(scene.device);
    const float *pose = pose_on_gpu(1);
    OK(scene_set_pose(&scene, pose));
    for (int later_streams = 0; later_streams < 40; later_streams++) {
        CUDA(cudaStreamDestroy(other.stream));
        other.stream = new_stream(cudaStreamNonBlocking);
        OK(scene_set_pose(&other, pose));
    }
    EXPECT_NEAR(distance_from_host(scene.world), BALL_DISTANCE - 1);
    lw_world_release(scene.world);
    scene_close(&other);
}

Test(streams, query_on_host_arrays_follows_a_field_set_on_any_stream)
{
    for (int shares_device = 0; shares_device < 2; shares_device++) {
        Scene scene = scene_open();
        LwDevice *other_device = open_gpu();
        LwVoxels *field = add_field(scene.world, shares_device ? scene.device : other_device);
        OK(set_field(field, on_gpu(solid_cells, sizeof solid_cells), scene.stream));
        EXPECT_NEAR(distance_from_host(scene.world), -1 - probe_sphere[3]);
        lw_voxels_release(field);
        lw_device_release(other_device);
        scene_close(&scene);
    }
}

Test(streams, query_on_host_arrays_follows_edits_in_a_replay)
{
    for (int edits_field = 0; edits_field < 2; edits_field++) {
        Scene scene = scene_open();
        LwVoxels *field = add_field(scene.world, scene.device);
        const float *pose = pose_on_gpu(1), *cells = on_gpu(solid_cells, sizeof solid_cells);
        begin_capture(scene.stream);
        OK(edits_field ? set_field(field, cells, scene.stream) : scene_set_pose(&scene, pose));
        cudaGraphExec_t graph = end_capture(scene.stream);
        EXPECT_NEAR(distance_from_host(scene.world), BALL_DISTANCE);
        CUDA(cudaGraphLaunch(graph, scene.stream));
        EXPECT_NEAR(distance_from_host(scene.world), edits_field ? -1 - probe_sphere[3] : BALL_DISTANCE - 1);
        CUDA(cudaGraphExecDestroy(graph));
        lw_voxels_release(field);
        scene_close(&scene);
    }
}

Test(streams, pose_is_read_back_after_an_edit_on_another_stream_than_the_worlds)
{
    Scene scene = scene_open();
    OK(lw_world_set_stream(scene.world, new_stream(cudaStreamNonBlocking), &failure));
    OK(scene_set_pose(&scene, pose_on_gpu(1)));
    LwObstacleDef ball = {sizeof ball};
    OK(lw_obstacle_get(scene.world, 0, 0, &ball, &failure));
    cr_expect_eq(ball.pose[0], 1.0f);
    scene_close(&scene);
}
