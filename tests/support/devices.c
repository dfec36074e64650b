#include "support/devices.h"

#ifdef WITH_CUDA
#include <cuda_runtime_api.h>
#define CUDA(call) cr_assert((call) == cudaSuccess, #call)
#else
#define CUDA(call) cr_assert_fail("this build has no GPU")
#endif

static bool next_of(Devices *on, const char *const *sets, int count)
{
    bool first = on->tried == 0;
    lw_device_release(on->device);
    on->device = NULL;
    while (!on->device && on->tried < count)
        on->device = lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu", .instruction_set = sets[on->tried++]), NULL);
    cr_assert(on->device || !first, "no instruction set works");
    if (!on->device && on->tried++ == count && lw_gpu_count(NULL) > 0) {
        on->device = lw_device_create(LW_DEF(LwDeviceDef, .name = "cuda"), &last_error);
        cr_assert(on->device, "%s", last_error.message);
    }
    on->name = on->device ? lw_device_info(on->device)->instruction_set : NULL;
    return on->device;
}

bool next_device(Devices *on)
{
    static const char *const sets[] = {"sse2", "avx2", "avx512", "neon"};
    return next_of(on, sets, LENGTH(sets));
}

bool next_back_end(Devices *on)
{
    static const char *const best[] = {NULL};
    return next_of(on, best, 1);
}

LwDevice *cpu_with_threads(int threads)
{
    LwDevice *device = lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu", .threads = threads), &last_error);
    cr_assert(device, "%s", last_error.message);
    return device;
}

static bool is_gpu(const LwDevice *device)
{
    return lw_device_info(device)->gpu >= 0;
}

void *device_array(const LwDevice *device, const void *from, size_t bytes)
{
    void *array = NULL;
    if (is_gpu(device))
        CUDA(cudaMalloc(&array, bytes));
    else
        array = test_memory(bytes);
    device_transfer(device, array, from, bytes);
    return array;
}

void device_wait(const LwDevice *device)
{
    if (is_gpu(device))
        CUDA(cudaDeviceSynchronize());
}

void device_transfer(const LwDevice *device, void *to, const void *from, size_t bytes)
{
    device_wait(device);
    if (is_gpu(device))
        CUDA(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    else
        memcpy(to, from, bytes);
    device_wait(device);
}

Replay replay_record(const LwDevice *device, Work *work, void *context)
{
    Replay replay = {work, context};
    (void)device;
#ifdef WITH_CUDA
    if (is_gpu(device)) {
        cudaStream_t stream;
        cudaGraph_t graph;
        cudaGraphExec_t runnable;
        CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        work(context, stream);
        CUDA(cudaStreamEndCapture(stream, &graph));
        CUDA(cudaGraphInstantiate(&runnable, graph, 0));
        CUDA(cudaGraphDestroy(graph));
        replay.stream = stream;
        replay.graph = runnable;
    }
#endif
    return replay;
}

void replay_run(const Replay *replay)
{
    if (replay->graph)
        CUDA(cudaGraphLaunch(replay->graph, replay->stream));
    else
        replay->work(replay->context, NULL);
}

void replay_release(Replay *replay)
{
    if (replay->graph) {
        CUDA(cudaStreamSynchronize(replay->stream));
        CUDA(cudaGraphExecDestroy(replay->graph));
        CUDA(cudaStreamDestroy(replay->stream));
    }
}
