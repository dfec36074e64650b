/* No memory is freed or reused while launched or captured work may still use it. The simulator's cudaFree does not
 * wait, and a kernel that touches freed memory ends the test. */
#include "fixture.h"

/* The slider at the probe's place in every row. The robot has another LwDevice than the world, as it may. */
typedef struct RobotRun {
    Scene scene;
    LwRobot *robot;
    LwRobotBuffer *buffer;
    const float *configs;
    LwGoals goals; /* no query here reads them, but they make every buffer need working memory */
} RobotRun;

enum { FEW_ROWS = 8, MANY_ROWS = 256 };

static RobotRun robot_open(void)
{
    LwDevice *device = open_gpu();
    RobotRun run = {scene_open(), slider(device)};
    lw_device_release(device);
    float configs[MANY_ROWS];
    for (int i = 0; i < MANY_ROWS; i++)
        configs[i] = probe_sphere[0];
    run.configs = on_gpu(configs, sizeof configs);
    run.goals = (LwGoals){sizeof run.goals, .poses = pose_on_gpu(0), .links = on_gpu(&(int32_t){0}, sizeof(int32_t)),
                          .goal_count = 1};
    run.buffer = present(lw_robot_buffer_create(run.robot, NULL, &failure));
    return run;
}

static void robot_close(RobotRun *run)
{
    lw_robot_buffer_release(run->buffer);
    lw_robot_release(run->robot);
    scene_close(&run->scene);
}

static float *new_values(void)
{
    return on_gpu((float[MANY_ROWS]){0}, sizeof(float[MANY_ROWS]));
}

/* Binds and launches a distance query, and returns where its values go: to `values`, or if NULL to the buffer's own. */
static const float *robot_launch(const RobotRun *run, int rows, float *values, cudaStream_t stream)
{
    OK(lw_robot_buffer_bind(run->buffer,
                            LW_DEF(LwRobotBufferDef, .configs = run->configs, .batch = rows, .goals = &run->goals,
                                   .memory = LW_MEMORY_DEVICE, .out_buffer = LW_DEF(LwRobotOutput, .value = values)),
                            &failure));
    OK(lw_robot_distance(run->scene.world, run->buffer, LW_DEF(LwRobotQueryDef, .stream = stream), &failure));
    return lw_robot_buffer_output(run->buffer)->value;
}

static cudaGraphExec_t robot_capture(const RobotRun *run, int rows, const float **values)
{
    begin_capture(run->scene.stream);
    *values = robot_launch(run, rows, NULL, run->scene.stream);
    return end_capture(run->scene.stream);
}

Test(lifetimes, buffer_can_grow_or_be_released_while_its_query_is_running)
{
    RobotRun run = robot_open();
    float *values = new_values();
    robot_launch(&run, FEW_ROWS, NULL, run.scene.stream);
    robot_launch(&run, MANY_ROWS, NULL, run.scene.stream);
    robot_launch(&run, MANY_ROWS, values, run.scene.stream);
    OK(scene_launch(&run.scene));
    robot_close(&run);
    EXPECT_NEAR(first_float(values + MANY_ROWS - 1), BALL_DISTANCE);
}

Test(lifetimes, world_can_be_released_while_a_query_from_another_device_handle_is_running)
{
    RobotRun run = robot_open();
    add_triangle(run.scene.world);
    const float *values = robot_launch(&run, FEW_ROWS, NULL, run.scene.stream);
    lw_world_release(run.scene.world);
    run.scene.world = NULL;
    EXPECT_NEAR(first_float(values), 0.4f);
    robot_close(&run);
}

Test(lifetimes, graph_keeps_its_memory_when_the_buffer_is_bound_to_more_rows)
{
    RobotRun run = robot_open();
    const float *few_values, *many_values;
    cudaGraphExec_t few = robot_capture(&run, FEW_ROWS, &few_values),
                    many = robot_capture(&run, MANY_ROWS, &many_values);
    CUDA(cudaGraphLaunch(few, run.scene.stream));
    EXPECT_NEAR(first_float(few_values + FEW_ROWS - 1), BALL_DISTANCE);
    CUDA(cudaGraphLaunch(many, run.scene.stream));
    EXPECT_NEAR(first_float(many_values + MANY_ROWS - 1), BALL_DISTANCE);
    CUDA(cudaGraphExecDestroy(few));
    CUDA(cudaGraphExecDestroy(many));
    robot_close(&run);
}

Test(lifetimes, handles_can_be_released_while_a_replay_is_running)
{
    for (int world_first = 0; world_first < 2; world_first++) {
        RobotRun run = robot_open();
        const float *values;
        cudaGraphExec_t graph = robot_capture(&run, FEW_ROWS, &values);
        CUDA(cudaGraphLaunch(graph, run.scene.stream));
        CUDA(cudaGraphExecDestroy(graph));
        if (world_first) {
            lw_world_release(run.scene.world);
            run.scene.world = NULL;
            EXPECT_NEAR(first_float(values), BALL_DISTANCE);
        }
        robot_close(&run);
        CUDA(cudaDeviceSynchronize());
    }
}

Test(lifetimes, world_and_field_can_be_released_while_an_edit_is_running)
{
    for (int round = 0; round < 4; round++) {
        bool edits_field = round & 1, captured = round & 2;
        Scene scene = scene_open();
        LwVoxels *field = add_field(scene.world, scene.device);
        const float *pose = pose_on_gpu(1), *cells = on_gpu((float[FIELD_CELLS]){0}, sizeof(float[FIELD_CELLS]));
        if (captured)
            begin_capture(scene.stream);
        OK(edits_field ? set_field(field, cells, scene.stream) : scene_set_pose(&scene, pose));
        if (captured) {
            cudaGraphExec_t graph = end_capture(scene.stream);
            CUDA(cudaGraphLaunch(graph, scene.stream));
            CUDA(cudaGraphExecDestroy(graph));
        }
        lw_voxels_release(field);
        scene_close(&scene);
        CUDA(cudaDeviceSynchronize());
    }
}

#ifdef LEEWAY_SIM
/* Reads a value after waiting for this stream alone. */
static float read_after(cudaStream_t stream, const float *on_device)
{
    float value = NAN;
    CUDA(cudaMemcpyAsync(&value, on_device, sizeof value, cudaMemcpyDefault, stream));
    CUDA(cudaStreamSynchronize(stream));
    return value;
}

/* With the caller's own results, all that a bind on device memory allocates is the kernel's working memory. */
Test(lifetimes, working_memory_serves_one_stream_at_a_time_and_a_graph_alone)
{
    RobotRun run = robot_open();
    float *first = new_values(), *second = new_values();
    int64_t blocks = sim_counts().blocks_held;
    robot_launch(&run, FEW_ROWS, first, run.scene.stream);
    int64_t blocks_per_bind = sim_counts().blocks_held - blocks;
    cr_assert_gt(blocks_per_bind, 0, "this test needs a robot whose kernel has working memory");
    cudaStream_t other_stream = new_stream(cudaStreamNonBlocking);
    robot_launch(&run, FEW_ROWS, second, other_stream);
    EXPECT_NEAR(read_after(other_stream, first), BALL_DISTANCE);

    begin_capture(other_stream);
    robot_launch(&run, FEW_ROWS, second, other_stream);
    CUDA(cudaGraphExecDestroy(end_capture(other_stream)));
    for (int bind = 0; bind < 3; bind++)
        robot_launch(&run, FEW_ROWS, first, run.scene.stream);
    cr_expect_eq(sim_counts().blocks_held, blocks + 2 * blocks_per_bind);
    robot_close(&run);
    cr_expect_eq(sim_counts().blocks_held, 5, "only the test's own arrays are left");
}
#endif
