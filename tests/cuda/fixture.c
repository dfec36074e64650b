#include "fixture.h"

LwError failure;
const float probe_sphere[4] = {2.0f, 0.0f, 0.0f, 0.1f};

void expect_near(float got, float wanted, int line)
{
    cr_expect(fabsf(got - wanted) < 1e-5f, "line %d: got %g, wanted %g", line, got, wanted);
}

void expect_failure(LwStatus status, const char *words)
{
    cr_expect(failure.status == status && strstr(failure.message, words), "wanted %d \"%s\", got %d \"%s\"", status,
              words, failure.status, failure.message);
    failure = (LwError){0};
}

void *present(void *handle)
{
    cr_assert(handle, "%s", failure.message);
    return handle;
}

void transfer(void *to, const void *from, size_t bytes)
{
    CUDA(cudaDeviceSynchronize());
    CUDA(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    CUDA(cudaDeviceSynchronize());
}

void *on_gpu(const void *from, size_t bytes)
{
    void *array = NULL;
    CUDA(cudaMalloc(&array, bytes));
    transfer(array, from, bytes);
    return array;
}

float first_float(const float *array)
{
    float value = NAN;
    transfer(&value, array, sizeof value);
    return value;
}

cudaStream_t new_stream(unsigned flags)
{
    cudaStream_t stream = NULL;
    CUDA(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

void begin_capture(cudaStream_t stream)
{
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
}

cudaGraphExec_t end_capture(cudaStream_t stream)
{
    cudaGraph_t graph = NULL;
    cudaGraphExec_t runnable = NULL;
    cudaGraphNode_t nodes[32];
    size_t count = sizeof nodes / sizeof(cudaGraphNode_t);
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphGetNodes(graph, nodes, &count));
    cr_assert(count > 0);
    for (size_t i = 0; i < count; i++) {
        enum cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
        CUDA(cudaGraphNodeGetType(nodes[i], &type));
        cr_assert_eq(type, cudaGraphNodeTypeKernel);
    }
    CUDA(cudaGraphInstantiate(&runnable, graph, 0));
    CUDA(cudaGraphDestroy(graph));
    return runnable;
}

LwWorld *ball_world(LwDevice *device)
{
    LwWorld *world = present(lw_world_create(device, NULL, &failure));
    cr_assert_eq(lw_obstacle_add(world, 0, LW_DEF(LwObstacleDef, .kind = LW_SPHERE, .radius = 0.5f), &failure), 0);
    OK(lw_world_commit(world, &failure));
    return world;
}

Scene scene_open(const char *device, uint64_t checkers)
{
    Scene scene = {present(lw_device_create(LW_DEF(LwDeviceDef, .name = device), &failure))};
    scene.world = ball_world(scene.device);
    scene.sphere = on_gpu(probe_sphere, sizeof probe_sphere);
    scene.stream = new_stream(cudaStreamNonBlocking);
    scene.buffer = present(lw_buffer_create(
        scene.world,
        LW_DEF(LwBufferDef, .spheres = scene.sphere, .batch = 1, .memory = LW_MEMORY_DEVICE, .checkers = checkers),
        &failure));
    return scene;
}

void scene_close(Scene *scene)
{
    lw_device_release(scene->device);
    lw_world_release(scene->world);
    lw_buffer_release(scene->buffer);
    CUDA(cudaFree(scene->sphere));
    CUDA(cudaStreamDestroy(scene->stream));
}

LwStatus scene_launch(const Scene *scene)
{
    return lw_query_distance(scene->world, scene->buffer, LW_DEF(LwQueryDef, .stream = scene->stream), &failure);
}

float scene_distance(const Scene *scene)
{
    return first_float(lw_buffer_output(scene->buffer, LW_CHECKER_COMBINED)->value);
}

float scene_replay(const Scene *scene, cudaGraphExec_t graph)
{
    CUDA(cudaGraphLaunch(graph, scene->stream));
    return scene_distance(scene);
}

LwRobot *example_arm(LwDevice *device)
{
    LwModel *model = lw_model_create(
        LW_DEF(LwModelDef, .path = SOURCE_DIR "/data/arm.urdf", .srdf = SOURCE_DIR "/data/arm.srdf"), &failure);
    LwRobot *robot = present(lw_robot_create(device, model, NULL, &failure));
    lw_model_release(model);
    return robot;
}

float *random_floats(size_t count, float low, float high)
{
    static unsigned short state[3] = {1, 2, 3};
    float *values = present(malloc(count * sizeof(float)));
    for (size_t i = 0; i < count; i++)
        values[i] = low + (high - low) * (float)erand48(state);
    return values;
}
