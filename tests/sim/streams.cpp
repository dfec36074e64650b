/* Streams, events and launches. Work runs as late as CUDA would allow: when something waits for it. */
#include "runtime.h"

#include <string.h>

#include <algorithm>
#include <chrono>

struct CUevent_st {
    sim::Mark mark;
    std::shared_ptr<std::chrono::steady_clock::time_point> time;
};

namespace sim
{
namespace
{

enum { MOST_ARGUMENT_BYTES = 4096, MOST_BLOCK_THREADS = 1024 };

struct alignas(64) ArgumentLine {
    char bytes[64];
};

Mark end_of(const Stream &stream)
{
    return {stream, stream->done + stream->queue.size()};
}

void run_until(const Mark &mark)
{
    while (mark.stream && mark.stream->done < mark.count) {
        Work work = std::move(mark.stream->queue.front());
        for (const Mark &earlier : work.after)
            run_until(earlier);
        work.run();
        mark.stream->queue.pop_front();
        mark.stream->done++;
    }
}

/* The legacy stream waits for its context's blocking streams, and they for it. */
std::vector<Mark> implicit_waits(const Stream &stream)
{
    std::vector<Mark> marks;
    const Stream &legacy = stream->context->legacy;
    for (const Stream &other : streams())
        if (other != stream && other->context == stream->context && other->blocking && stream->blocking &&
            (stream == legacy || other == legacy) && !other->queue.empty())
            marks.push_back(end_of(other));
    return marks;
}

void forget_finished_streams()
{
    auto finished = [](const Stream &stream) { return stream->destroyed && stream->queue.empty(); };
    streams().erase(std::remove_if(streams().begin(), streams().end(), finished), streams().end());
}

} // namespace

std::vector<Stream> &streams()
{
    return forever<std::vector<Stream>>();
}

Stream make_stream(CUcontext context, bool blocking)
{
    forget_finished_streams();
    Stream stream = streams().emplace_back(std::make_shared<CUstream_st>());
    stream->context = context;
    stream->id = ++forever<unsigned long long>();
    stream->blocking = blocking;
    return stream;
}

cudaError_t find_stream(cudaStream_t handle, Stream *stream)
{
    if (handle == cudaStreamPerThread)
        fault("the per-thread default stream is not simulated");
    if (!handle || handle == cudaStreamLegacy)
        handle = current_context()->legacy.get();
    for (const Stream &known : streams()) {
        if (known.get() == handle && !known->destroyed) {
            *stream = known;
            return cudaSuccess;
        }
    }
    return forbid(cudaErrorInvalidResourceHandle, "no such stream");
}

cudaError_t enqueue(cudaStream_t handle, Work work)
{
    Stream stream;
    SIM_TRY(find_stream(handle, &stream));
    SIM_TRY(check_legacy_use(stream));
    if (stream->capture_spoiled)
        return fail(cudaErrorStreamCaptureInvalidated);
    if (stream->capture) {
        stream->capture->nodes.push_back(std::move(work));
        return cudaSuccess;
    }
    for (Mark &mark : implicit_waits(stream))
        work.after.push_back(std::move(mark));
    stream->queue.push_back(std::move(work));
    int64_t busy = std::count_if(streams().begin(), streams().end(), [](const Stream &s) { return !s->queue.empty(); });
    counts.most_streams_busy = std::max(counts.most_streams_busy, busy);
    return cudaSuccess;
}

cudaError_t wait_for_stream(cudaStream_t handle)
{
    Stream stream;
    SIM_TRY(find_stream(handle, &stream));
    SIM_TRY(check_legacy_use(stream));
    SIM_TRY(check_not_capturing(stream));
    SIM_TRY(check_unsafe_call());
    counts.waits++;
    if (stream == stream->context->legacy)
        for (const Mark &mark : implicit_waits(stream))
            run_until(mark);
    run_until(end_of(stream));
    return cudaSuccess;
}

/* The newest stream first, which is the order least likely to be the one that was meant. */
void finish_context(CUcontext context)
{
    for (auto stream = streams().rbegin(); stream != streams().rend(); ++stream)
        if ((*stream)->context == context)
            run_until(end_of(*stream));
}

cudaError_t launch(Kernel kernel, dim3 grid, dim3 block, const void *args, size_t shared_bytes, cudaStream_t handle)
{
    Call call("cudaLaunchKernel");
    SIM_TRY(call.failure);
    if (grid.y * grid.z * block.y * block.z != 1)
        fault("grids and blocks of several dimensions are not simulated");
    if (shared_bytes > allowed_dynamic_shared(reinterpret_cast<const void *>(kernel.function), DEFAULT_SHARED_BYTES))
        return forbid(cudaErrorInvalidValue, "more dynamic shared memory than cudaFuncSetAttribute has allowed");
    kernel.shared_bytes = shared_bytes;
    if (!grid.x || grid.x > INT32_MAX || !block.x || block.x > MOST_BLOCK_THREADS ||
        kernel.args_bytes > MOST_ARGUMENT_BYTES)
        return forbid(cudaErrorInvalidConfiguration, "the grid, the block or the argument is empty or too large");
    Stream stream;
    SIM_TRY(find_stream(handle, &stream));
    if (stream->context != current_context())
        return forbid(cudaErrorInvalidResourceHandle, "the stream is not of the current context");
    if (sim_settings()->lacks_code)
        return fail(cudaErrorNoKernelImageForDevice);
    std::vector<ArgumentLine> copy(kernel.args_bytes / sizeof(ArgumentLine) + 1);
    memcpy(copy.data(), args, kernel.args_bytes);
    counts.launches++;
    auto run = [=, gpu = stream->context->gpu] {
        expose_memory(gpu, true);
        run_grid(kernel, grid.x, block.x, copy.data(), *sim_settings());
        expose_memory(gpu, false);
    };
    return enqueue(handle, {cudaGraphNodeTypeKernel, run});
}

} // namespace sim

using namespace sim;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    SIM_CALL();
    *stream = make_stream(current_context(), !(flags & cudaStreamNonBlocking)).get();
    counts.streams_held++;
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long *id)
{
    SIM_CALL();
    Stream stream;
    SIM_TRY(find_stream(handle, &stream));
    *id = stream->id;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t handle)
{
    SIM_RELEASE();
    Stream stream;
    SIM_TRY(find_stream(handle, &stream));
    if (stream == stream->context->legacy)
        return forbid(cudaErrorInvalidResourceHandle, "the default stream cannot be destroyed");
    SIM_TRY(check_not_capturing(stream));
    stream->destroyed = true;
    counts.streams_held--;
    return cudaSuccess;
}

/* A failure is reported after the work, as that of a kernel would be. */
cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    Call call(__func__);
    SIM_TRY(wait_for_stream(stream));
    return call.failure;
}

cudaError_t cudaDeviceSynchronize(void)
{
    SIM_CALL();
    CUcontext context = current_context();
    for (const Stream &stream : streams())
        if (stream->context == context)
            SIM_TRY(check_not_capturing(stream));
    counts.waits++;
    finish_context(context);
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned)
{
    SIM_CALL();
    *event = new CUevent_st{{}, std::make_shared<std::chrono::steady_clock::time_point>()};
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    SIM_RELEASE();
    delete event;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle)
{
    SIM_CALL();
    Stream stream;
    SIM_TRY(find_stream(handle, &stream));
    if (stream->capture)
        fault("events in a capture are not simulated");
    SIM_TRY(enqueue(
        handle, {cudaGraphNodeTypeEventRecord, [time = event->time] { *time = std::chrono::steady_clock::now(); }}));
    event->mark = end_of(stream);
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned)
{
    SIM_CALL();
    return enqueue(stream, {cudaGraphNodeTypeWaitEvent, [] {}, {event->mark}});
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    SIM_CALL();
    SIM_TRY(check_unsafe_call());
    counts.waits++;
    run_until(event->mark);
    return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    SIM_CALL();
    for (cudaEvent_t event : {start, end}) {
        if (!event->mark.stream)
            return forbid(cudaErrorInvalidResourceHandle, "the event was never recorded");
        if (event->mark.stream->done < event->mark.count)
            return fail(cudaErrorNotReady);
    }
    *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
    return cudaSuccess;
}
