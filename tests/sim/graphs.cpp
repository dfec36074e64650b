/* Capture and replay, and what a capture forbids. The rules are those that the CUDA Runtime API reference gives
 * under cudaStreamBeginCapture, cudaStreamIsCapturing and cudaThreadExchangeStreamCaptureMode. */
#include "runtime.h"

struct CUgraphExec_st {
    CUgraph_st graph;
};

namespace sim
{
namespace
{

thread_local cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

cudaError_t spoil(const Stream &stream, cudaError_t result, const char *why)
{
    stream->capture_spoiled = true;
    return forbid(result, why);
}

/* A capture that the legacy stream would have to wait for. */
Stream capture_closing(const Stream &stream)
{
    for (const Stream &other : streams())
        if (stream == other->context->legacy && other->blocking && other->capture)
            return other;
    return nullptr;
}

} // namespace

cudaError_t check_unsafe_call()
{
    for (const Stream &stream : streams()) {
        if (!stream->capture || thread_mode == cudaStreamCaptureModeRelaxed)
            continue;
        bool forbidden =
            stream->capture_thread == std::this_thread::get_id()
                ? stream->capture_mode != cudaStreamCaptureModeRelaxed
                : stream->capture_mode == cudaStreamCaptureModeGlobal && thread_mode == cudaStreamCaptureModeGlobal;
        if (forbidden)
            return spoil(stream, cudaErrorStreamCaptureUnsupported, "not allowed during a capture");
    }
    return cudaSuccess;
}

cudaError_t check_legacy_use(const Stream &stream)
{
    Stream capturing = capture_closing(stream);
    return capturing ? spoil(capturing, cudaErrorStreamCaptureImplicit,
                             "the legacy stream was used while a blocking stream captures")
                     : cudaSuccess;
}

cudaError_t check_not_capturing(const Stream &stream)
{
    return stream->capture ? spoil(stream, cudaErrorStreamCaptureUnsupported, "a stream that it affects is capturing")
                           : cudaSuccess;
}

} // namespace sim

using namespace sim;

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode)
{
    std::swap(*mode, thread_mode);
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode)
{
    SIM_CALL();
    Stream stream;
    SIM_TRY(find_stream(handle, &stream));
    if (stream == stream->context->legacy)
        return forbid(cudaErrorStreamCaptureUnsupported, "the legacy stream cannot capture");
    if (stream->capture)
        return forbid(cudaErrorIllegalState, "the stream is capturing already");
    stream->capture.reset(new CUgraph_st{stream->context, {}});
    stream->capture_mode = mode;
    stream->capture_thread = std::this_thread::get_id();
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *graph)
{
    SIM_CALL();
    Stream stream;
    SIM_TRY(find_stream(handle, &stream));
    if (!stream->capture)
        return forbid(cudaErrorIllegalState, "the stream is not capturing");
    if (stream->capture_mode != cudaStreamCaptureModeRelaxed && stream->capture_thread != std::this_thread::get_id())
        return spoil(stream, cudaErrorStreamCaptureWrongThread, "another thread began this capture");
    if (stream->capture_spoiled)
        stream->capture.reset();
    stream->capture_spoiled = false;
    *graph = stream->capture.release();
    return *graph ? cudaSuccess : fail(cudaErrorStreamCaptureInvalidated);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus *status)
{
    SIM_CALL();
    Stream stream;
    SIM_TRY(find_stream(handle, &stream));
    if (capture_closing(stream))
        return fail(cudaErrorStreamCaptureImplicit);
    *status = !stream->capture          ? cudaStreamCaptureStatusNone
              : stream->capture_spoiled ? cudaStreamCaptureStatusInvalidated
                                        : cudaStreamCaptureStatusActive;
    return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    SIM_CALL();
    if (!nodes || *count > graph->nodes.size())
        *count = graph->nodes.size();
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = reinterpret_cast<cudaGraphNode_t>(&graph->nodes[i]);
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType *type)
{
    SIM_CALL();
    *type = reinterpret_cast<const Work *>(node)->type;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *replay, cudaGraph_t graph, unsigned long long)
{
    SIM_CALL();
    if (!graph)
        return forbid(cudaErrorInvalidValue, "no graph");
    *replay = new CUgraphExec_st{*graph};
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t replay, cudaStream_t stream)
{
    SIM_CALL();
    for (const Work &node : replay->graph.nodes)
        SIM_TRY(enqueue(stream, node));
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    SIM_RELEASE();
    delete graph;
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t replay)
{
    SIM_RELEASE();
    delete replay;
    return cudaSuccess;
}
