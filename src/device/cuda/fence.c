#include "device/cuda/gpu.h"

cudaError_t fence_create(Fence *fence)
{
    fence->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    for (int i = 0; i < FENCE_STREAMS; i++)
        CUDA_TRY(cudaEventCreateWithFlags(fence->events + i, cudaEventDisableTiming));
    return cudaSuccess;
}

void fence_destroy(Fence *fence)
{
    for (int i = 0; i < FENCE_STREAMS && fence->events[i]; i++)
        cudaEventDestroy(fence->events[i]);
}

cudaError_t stream_state(cudaStream_t stream, StreamState *state)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    CUDA_TRY(cudaStreamIsCapturing(stream, &capture));
    *state = (StreamState){.capturing = capture != cudaStreamCaptureStatusNone};
    return state->capturing ? cudaSuccess : cudaStreamGetId(stream, &state->id);
}

static cudaError_t record(Fence *fence, cudaStream_t stream, unsigned long long id)
{
    int slot = 0;
    while (slot < fence->used && fence->stream_ids[slot] != id)
        slot++;
    if (slot == FENCE_STREAMS) { /* take an old stream's event, and let it stand for that stream's work as well */
        slot = fence->next_to_reuse;
        fence->next_to_reuse = (slot + 1) % FENCE_STREAMS;
        CUDA_TRY(cudaStreamWaitEvent(stream, fence->events[slot], 0));
    }
    CUDA_TRY(cudaEventRecord(fence->events[slot], stream));
    fence->stream_ids[slot] = id;
    fence->used += slot == fence->used;
    return cudaSuccess;
}

cudaError_t fence_record(Fence *fence, cudaStream_t stream, bool *captured)
{
    StreamState state;
    CUDA_TRY(stream_state(stream, &state));
    *captured = state.capturing;
    if (state.capturing)
        return cudaSuccess;
    pthread_mutex_lock(&fence->lock);
    cudaError_t result = record(fence, stream, state.id);
    pthread_mutex_unlock(&fence->lock);
    return result;
}

/* An event that is recorded again after this only stands for more work, so waiting needs no lock. */
static int used_events(Fence *fence)
{
    pthread_mutex_lock(&fence->lock);
    int used = fence->used;
    pthread_mutex_unlock(&fence->lock);
    return used;
}

cudaError_t fence_wait(Fence *fence)
{
    for (int i = 0, used = used_events(fence); i < used; i++)
        CUDA_TRY(cudaEventSynchronize(fence->events[i]));
    return cudaSuccess;
}

cudaError_t fence_hold_back(Fence *fence, cudaStream_t stream)
{
    for (int i = 0, used = used_events(fence); i < used; i++)
        CUDA_TRY(cudaStreamWaitEvent(stream, fence->events[i], 0));
    return cudaSuccess;
}
