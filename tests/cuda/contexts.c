/* The library is a guest: it shares the process's context, and leaves the thread as it found it. */
#include "fixture.h"

#include <cuda.h>
#include <pthread.h>

static void find_entry(const char *name, void *function_address)
{
#if CUDART_VERSION >= 12050
    CUDA(cudaGetDriverEntryPointByVersion(name, function_address, 11000, cudaEnableDefault, NULL));
#else
    CUDA(cudaGetDriverEntryPoint(name, function_address, cudaEnableDefault, NULL));
#endif
}

static CUcontext current_context(void)
{
    CUresult (*get)(CUcontext *) = NULL;
    CUcontext context = NULL;
    find_entry("cuCtxGetCurrent", &get);
    cr_assert(get(&context) == CUDA_SUCCESS);
    return context;
}

static bool primary_is_active(void)
{
    CUresult (*get)(CUdevice, unsigned *, int *) = NULL;
    unsigned flags = 0;
    int active = 0;
    find_entry("cuDevicePrimaryCtxGetState", &get);
    cr_assert(get(0, &flags, &active) == CUDA_SUCCESS);
    return active;
}

static void expect_contexts(int count)
{
#ifdef LEEWAY_SIM
    cr_expect_eq(sim_counts().contexts, count);
#else
    (void)count;
#endif
}

static void need_two_gpus(void)
{
    if (lw_gpu_count(NULL) < 2)
        cr_skip_test("needs two GPUs");
}

static void expect_scene_works(void)
{
    Scene scene = scene_open();
    OK(scene_launch(&scene));
    EXPECT_NEAR(scene_distance(&scene), BALL_DISTANCE);
    scene_close(&scene);
}

Test(contexts, library_that_starts_first_takes_the_primary_context_and_leaves_the_thread_alone)
{
    CUcontext before = current_context();
    LwDevice *device = open_gpu();
    LwWorld *world = ball_world(device);
    EXPECT_NEAR(distance_from_host(world), BALL_DISTANCE);
    cr_expect_eq(current_context(), before);
    cr_expect(primary_is_active());
    expect_scene_works();
    expect_contexts(1);
    lw_world_release(world);
    lw_device_release(device);
}

Test(contexts, memory_of_an_application_that_started_first_outlives_every_handle)
{
    float *kept = on_gpu(probe_sphere, sizeof probe_sphere);
    CUcontext before = current_context();
    expect_scene_works();
    cr_expect_eq(current_context(), before);
    cr_expect_eq(first_float(kept), probe_sphere[0]);
    expect_contexts(1);
}

Test(contexts, applications_own_context_is_used_in_place_of_the_primary_one)
{
    CUresult (*create)(CUcontext *, unsigned, CUdevice) = NULL;
    CUcontext own = NULL;
    find_entry("cuCtxCreate", &create);
    bool was_active = primary_is_active();
    cr_assert(create(&own, 0, 0) == CUDA_SUCCESS);
    expect_scene_works();
    cr_expect_eq(current_context(), own);
    cr_expect_eq(primary_is_active(), was_active);
    expect_contexts(1);
}

Test(contexts, cuda_without_a_number_is_the_current_gpu)
{
    need_two_gpus();
    CUDA(cudaSetDevice(1));
    LwDevice *device = open_gpu();
    cr_expect_str_eq(lw_device_info(device)->name, "cuda:1");
    expect_contexts(1);
    lw_device_release(device);
}

Test(contexts, two_gpus_work_side_by_side_and_the_current_one_stays)
{
    need_two_gpus();
    Scene first = scene_open_with((SceneOptions){.device = "cuda:0"});
    CUDA(cudaSetDevice(1));
    Scene second = scene_open_with((SceneOptions){.device = "cuda:1"});
    OK(lw_obstacle_move(first.world, 0, 0, (float[7]){1, 0, 0, 1}, &failure));
    OK(lw_world_commit(first.world, &failure));
    OK(scene_launch(&first));
    OK(scene_launch(&second));
    int current = -1;
    CUDA(cudaGetDevice(&current));
    cr_expect_eq(current, 1);
    EXPECT_NEAR(scene_distance(&second), BALL_DISTANCE);
    scene_close(&second);
    CUDA(cudaSetDevice(0));
    EXPECT_NEAR(scene_distance(&first), BALL_DISTANCE - 1);
    scene_close(&first);
    expect_contexts(2);
}

enum { THREADS = 4, ROUNDS = 20 };

static void *query_repeatedly(void *world)
{
    for (int round = 0; round < ROUNDS; round++)
        if (!(fabsf(distance_from_host(world) - BALL_DISTANCE) < 1e-5f))
            return NULL;
    return world;
}

Test(contexts, threads_that_never_used_cuda_share_one_world)
{
    Scene scene = scene_open();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        cr_assert(pthread_create(threads + i, NULL, query_repeatedly, scene.world) == 0);
    for (int i = 0; i < THREADS; i++) {
        void *all_right = NULL;
        cr_expect(pthread_join(threads[i], &all_right) == 0 && all_right);
    }
    expect_contexts(1);
    scene_close(&scene);
}

static LwStatus bind_spheres(const Scene *scene, const float *spheres, LwMemory memory)
{
    return lw_buffer_bind(scene->buffer, LW_DEF(LwBufferDef, .spheres = spheres, .batch = 1, .memory = memory),
                          &failure);
}

Test(binding, array_on_the_wrong_side_or_misaligned_is_refused_and_the_buffer_still_works)
{
    Scene scene = scene_open();
    _Alignas(16) float on_host[4] = {0};
    void *pinned = NULL;
    CUDA(cudaMallocHost(&pinned, sizeof on_host));
    bind_spheres(&scene, on_host, LW_MEMORY_DEVICE);
    expect_failure(LW_ERROR_ARGUMENT, "spheres is in host memory");
    bind_spheres(&scene, pinned, LW_MEMORY_DEVICE);
    expect_failure(LW_ERROR_ARGUMENT, "spheres is in host memory");
    bind_spheres(&scene, scene.sphere, LW_MEMORY_HOST);
    expect_failure(LW_ERROR_ARGUMENT, "set memory to LW_MEMORY_DEVICE");
    bind_spheres(&scene, scene.sphere + 1, LW_MEMORY_DEVICE);
    expect_failure(LW_ERROR_ARGUMENT, "spheres is misaligned");
    lw_buffer_bind(scene.buffer,
                   LW_DEF(LwBufferDef, .spheres = scene.sphere, .batch = 1, .memory = LW_MEMORY_DEVICE,
                          .out_buffer = LW_DEF(LwOutput, .gradient = on_host)),
                   &failure);
    expect_failure(LW_ERROR_ARGUMENT, "gradient is in host memory");
    OK(scene_launch(&scene));
    EXPECT_NEAR(scene_distance(&scene), BALL_DISTANCE);
    scene_close(&scene);
}

Test(binding, array_of_another_gpu_is_refused)
{
    need_two_gpus();
    Scene scene = scene_open_with((SceneOptions){.device = "cuda:0"});
    CUDA(cudaSetDevice(1));
    bind_spheres(&scene, on_gpu(probe_sphere, sizeof probe_sphere), LW_MEMORY_DEVICE);
    expect_failure(LW_ERROR_ARGUMENT, "spheres is in the memory of cuda:1; copy it to cuda:0");
    scene_close(&scene);
}

Test(binding, managed_memory_serves_as_either_kind)
{
    Scene scene = scene_open();
    void *managed = NULL;
    CUDA(cudaMallocManaged(&managed, sizeof probe_sphere, cudaMemAttachGlobal));
    memcpy(managed, (float[4]){3, 0, 0, 0.1f}, sizeof probe_sphere);
    for (LwMemory memory = LW_MEMORY_HOST; memory <= LW_MEMORY_DEVICE; memory++) {
        OK(bind_spheres(&scene, managed, memory));
        OK(scene_launch(&scene));
        EXPECT_NEAR(scene_distance(&scene), BALL_DISTANCE + 1);
    }
    scene_close(&scene);
}
