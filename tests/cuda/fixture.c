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

LwDevice *open_gpu(void)
{
    return present(lw_device_create(LW_DEF(LwDeviceDef, .name = "cuda"), &failure));
}

float *pose_on_gpu(float x)
{
    return on_gpu((float[7]){x, 0, 0, 1}, 7 * sizeof(float));
}

LwWorld *ball_world(LwDevice *device)
{
    LwWorld *world = present(lw_world_create(device, NULL, &failure));
    cr_assert_eq(lw_obstacle_add(world, 0, LW_DEF(LwObstacleDef, .kind = LW_SPHERE, .radius = 0.5f), &failure), 0);
    OK(lw_world_commit(world, &failure));
    return world;
}

Scene scene_open_with(SceneOptions options)
{
    const char *name = options.device ? options.device : "cuda";
    Scene scene = {present(lw_device_create(LW_DEF(LwDeviceDef, .name = name), &failure))};
    scene.world = ball_world(scene.device);
    scene.sphere = on_gpu(probe_sphere, sizeof probe_sphere);
    scene.stream = new_stream(cudaStreamNonBlocking);
    scene.buffer = present(lw_buffer_create(scene.world,
                                            LW_DEF(LwBufferDef, .spheres = scene.sphere, .batch = 1,
                                                   .memory = LW_MEMORY_DEVICE, .checkers = options.checkers),
                                            &failure));
    return scene;
}

Scene scene_open(void)
{
    return scene_open_with((SceneOptions){0});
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

LwStatus scene_set_pose(const Scene *scene, const float *pose)
{
    return lw_world_set_poses(scene->world,
                              LW_DEF(LwPosesDef, .poses = pose, .env_count = 1, .slot_count = 1,
                                     .memory = LW_MEMORY_DEVICE, .stream = scene->stream),
                              &failure);
}

int32_t add_triangle(LwWorld *world)
{
    static const float corners[] = {1.5f, -1, -1, 1.5f, 1, -1, 1.5f, 0, 1};
    LwMesh *mesh = lw_mesh_create(LW_DEF(LwMeshDef, .vertices = corners, .vertex_count = 3, .face_count = 1), &failure);
    int32_t slot = lw_obstacle_add(world, 0, LW_DEF(LwObstacleDef, .kind = LW_MESH, .mesh = mesh), &failure);
    lw_mesh_release(mesh);
    OK(lw_world_commit(world, &failure));
    cr_assert(slot >= 0, "%s", failure.message);
    return slot;
}

LwVoxels *add_field(LwWorld *world, LwDevice *device)
{
    float far[FIELD_CELLS];
    for (int i = 0; i < FIELD_CELLS; i++)
        far[i] = 9;
    LwVoxels *field = present(lw_voxels_create(
        device,
        LW_DEF(LwVoxelsDef, .nx = 2, .ny = 2, .nz = 2, .voxel_size = 1, .values = LW_DEF(LwVoxelValues, .values = far)),
        &failure));
    lw_obstacle_add(world, 0, LW_DEF(LwObstacleDef, .kind = LW_VOXELS, .voxels = field, .pose = {2}), &failure);
    OK(lw_world_commit(world, &failure));
    return field;
}

LwStatus set_field(LwVoxels *field, const float *values_on_gpu, cudaStream_t stream)
{
    return lw_voxels_set(
        field, LW_DEF(LwVoxelValues, .values = values_on_gpu, .memory = LW_MEMORY_DEVICE, .stream = stream), &failure);
}

float distance_from_host(const LwWorld *world)
{
    float value = NAN;
    LwCollisionBuffer *buffer = lw_buffer_create(
        world,
        LW_DEF(LwBufferDef, .spheres = probe_sphere, .batch = 1, .out_buffer = LW_DEF(LwOutput, .value = &value)),
        NULL);
    lw_query_distance(world, buffer, NULL, NULL);
    lw_buffer_release(buffer);
    return value;
}

LwRobot *slider(LwDevice *device)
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
