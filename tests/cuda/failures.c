/* Every CUDA failure becomes a status and a message that says what to do. */
#include "fixture.h"

static LwDevice *open_named(const char *name)
{
    return lw_device_create(LW_DEF(LwDeviceDef, .name = name), &failure);
}

Test(failures, gpu_that_is_not_there_is_an_error)
{
    cr_expect_null(open_named("cuda:99"));
    expect_failure(LW_ERROR_NO_DEVICE, "there is no cuda:99");
}

#ifdef LEEWAY_SIM

static void expect_no_gpu(const char *words)
{
    cr_expect_null(open_named("cuda"));
    expect_failure(LW_ERROR_NO_DEVICE, words);
    LwDevice *fallback = present(open_named("auto"));
    cr_expect_str_eq(lw_device_info(fallback)->name, "cpu");
    lw_device_release(fallback);
}

Test(failures, no_driver)
{
    sim_settings()->driver_version = 0;
    expect_no_gpu("no NVIDIA driver was found; install one");
    cr_expect_eq(lw_gpu_count(&failure), 0);
    expect_failure(LW_ERROR_NO_DEVICE, "no NVIDIA driver");
}

Test(failures, driver_too_old)
{
    sim_settings()->driver_version = 11040;
    expect_no_gpu("too old: it supports CUDA 11.4");
}

Test(failures, driver_without_a_gpu)
{
    sim_settings()->gpus = 0;
    expect_no_gpu("CUDA_VISIBLE_DEVICES");
}

Test(failures, no_code_for_this_gpu)
{
    sim_settings()->lacks_code = true;
    expect_no_gpu("-DCMAKE_CUDA_ARCHITECTURES=75");
}

Test(failures, out_of_memory_leaves_the_world_and_the_buffer_as_they_were)
{
    Scene scene = scene_open();
    OK(lw_buffer_bind(scene.buffer, LW_DEF(LwBufferDef, .spheres = probe_sphere, .batch = 1), &failure));
    size_t all_memory = sim_settings()->memory_bytes;
    sim_settings()->memory_bytes = 0;
    static const float many[1000][4];
    lw_buffer_bind(scene.buffer, LW_DEF(LwBufferDef, .spheres = many[0], .batch = 1000), &failure);
    expect_failure(LW_ERROR_MEMORY, "out of memory; free some on the GPU");
    for (int i = 0; i < 100; i++)
        lw_obstacle_add(scene.world, 0, LW_DEF(LwObstacleDef, .kind = LW_SPHERE, .radius = 1.5f), &failure);
    lw_world_commit(scene.world, &failure);
    expect_failure(LW_ERROR_MEMORY, "cuda:0: while allocating");
    cr_expect_eq(cudaGetLastError(), cudaSuccess);
    OK(scene_launch(&scene));
    EXPECT_NEAR(scene_distance(&scene), BALL_DISTANCE);

    sim_settings()->memory_bytes = all_memory;
    OK(lw_world_commit(scene.world, &failure));
    OK(scene_launch(&scene));
    EXPECT_NEAR(scene_distance(&scene), BALL_DISTANCE - 1);
    scene_close(&scene);
}

Test(failures, stream_of_another_gpu_is_an_error)
{
    Scene scene = scene_open_with((SceneOptions){.device = "cuda:0"});
    CUDA(cudaSetDevice(1));
    scene.stream = new_stream(cudaStreamNonBlocking);
    sim_settings()->lenient = true;
    scene_launch(&scene);
    expect_failure(LW_ERROR_ARGUMENT, "the stream is not one of this GPU's");
    scene_close(&scene);
}

Test(failures, kernel_fault_is_reported_by_the_call_that_waits)
{
    Scene scene = scene_open();
    OK(lw_buffer_bind(scene.buffer, LW_DEF(LwBufferDef, .spheres = probe_sphere, .batch = 1), &failure));
    enum { WAITS_BEFORE_THE_KERNEL = 1 };
    sim_fail("cudaStreamSynchronize", WAITS_BEFORE_THE_KERNEL, cudaErrorIllegalAddress);
    scene_launch(&scene);
    expect_failure(LW_ERROR_DEVICE, "a kernel in this process faulted");
    scene_close(&scene);
}

/* From opening a GPU to answers for a sphere and a robot, with one check at the end. */
static bool run_everything(float results[2])
{
    static const float config[8];
    failure = (LwError){0};
    LwDevice *device = open_named("cuda:1");
    LwWorld *world = lw_world_load(device, SOURCE_DIR "/data/cell.json", &failure);
    LwCollisionBuffer *buffer = lw_buffer_create(
        world,
        LW_DEF(LwBufferDef, .spheres = probe_sphere, .batch = 1, .out_buffer = LW_DEF(LwOutput, .value = results)),
        &failure);
    LwModel *model = lw_model_create(LW_DEF(LwModelDef, .path = SOURCE_DIR "/data/arm.urdf"), &failure);
    LwRobot *robot = lw_robot_create(device, model, NULL, &failure);
    LwRobotBuffer *robot_buffer =
        lw_robot_buffer_create(robot,
                               LW_DEF(LwRobotBufferDef, .configs = config, .batch = 1,
                                      .out_buffer = LW_DEF(LwRobotOutput, .value = results + 1)),
                               &failure);
    bool worked = lw_query_distance(world, buffer, NULL, &failure) == LW_OK &&
                  lw_robot_distance(world, robot_buffer, NULL, &failure) == LW_OK;
    lw_device_release(device);
    lw_world_release(world);
    lw_buffer_release(buffer);
    lw_model_release(model);
    lw_robot_release(robot);
    lw_robot_buffer_release(robot_buffer);
    return worked;
}

Test(failures, failure_of_any_one_call_is_reported_and_leaks_nothing)
{
    float expected[2], got[2];
    int current = -1, failed = 0;
    cr_assert(run_everything(expected), "%s", failure.message);
    for (;; failed++) {
        sim_fail(NULL, failed, cudaErrorUnknown);
        bool worked = run_everything(got);
        if (!sim_stop_failing())
            break;
        cr_assert(!worked, "the failure of call %d went unnoticed", failed);
        expect_failure(LW_ERROR_DEVICE, "CUDA failed");
        cr_assert(sim_counts().blocks_held == 0 && sim_counts().streams_held == 0, "call %d leaks", failed);
    }
    cr_expect(failed > 30 && got[0] == expected[0] && got[1] == expected[1]);
    CUDA(cudaGetDevice(&current));
    cr_expect(current == 0 && sim_counts().contexts == 1);
}

#endif
