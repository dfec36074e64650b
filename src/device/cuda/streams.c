/* Keeping track of the work on the caller's streams, and waiting for it. */
#include "device/cuda/gpu.h"

/* Waiting for a stream that is capturing would spoil the capture; asking about it does not. */
static cudaError_t wait_for_stream(cudaStream_t stream)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaError_t result = cudaStreamIsCapturing(stream, &capture);
    if (result == cudaErrorStreamCaptureImplicit || (result == cudaSuccess && capture != cudaStreamCaptureStatusNone))
        return cudaErrorStreamCaptureUnsupported;
    return result == cudaSuccess ? cudaStreamSynchronize(stream) : result;
}

LwStatus gpu_wait_for(LwDevice *device, Readers readers, LwError *error)
{
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_MANAGE,
           readers.on_one_stream ? wait_for_stream(readers.stream) : cudaDeviceSynchronize());
    return gpu_status(gpu_of(device), result, "waiting for running queries", error);
}

LwStatus gpu_wait_for_edits(LwDevice *device, LwError *error)
{
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_MANAGE, fence_wait(&gpu_of(device)->edits));
    return gpu_status(gpu_of(device), result, "waiting for edits from device memory", error);
}

/* A graph cannot wait for work outside it. */
static cudaError_t follow(Fence *fence, cudaStream_t stream)
{
    StreamState state;
    CUDA_TRY(stream_state(stream, &state));
    return state.capturing ? cudaSuccess : fence_hold_back(fence, stream);
}

cudaError_t gpu_follow_maps(Gpu *gpu, cudaStream_t stream)
{
    return gpu->changes_maps ? follow(&gpu->edits, stream) : cudaSuccess;
}

static cudaError_t hold_back(Gpu *gpu, cudaStream_t stream)
{
    CUDA_TRY(follow(&gpu->edits, stream));
    return follow(&gpu->queries, stream);
}

LwStatus gpu_hold_back(LwDevice *device, void *stream, LwError *error)
{
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_LAUNCH, hold_back(gpu_of(device), stream));
    return gpu_status(gpu_of(device), result, "ordering a stream after earlier work", error);
}

LwStatus gpu_note_query(LwDevice *device, void *stream, bool *captured, LwError *error)
{
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_LAUNCH, fence_record(&gpu_of(device)->queries, stream, captured));
    return gpu_status(gpu_of(device), result, "launching a query", error);
}

LwStatus gpu_is_capturing(LwDevice *device, void *stream, bool *capturing, LwError *error)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_LAUNCH, cudaStreamIsCapturing(stream, &capture));
    *capturing = result == cudaSuccess && capture != cudaStreamCaptureStatusNone;
    if (result != cudaErrorStreamCaptureImplicit)
        return gpu_status(gpu_of(device), result, "asking about a stream", error);
    cudaGetLastError(); /* the default stream, which another stream's capture has closed */
    return LW_OK;
}
