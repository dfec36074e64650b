/* What the parts of the fake runtime share. One lock guards all of it. */
#pragma once

#include "fibers.h"

#include <cuda.h>

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace sim
{

using Stream = std::shared_ptr<CUstream_st>;

/* The moment when a stream has done this many pieces of work. */
struct Mark {
    Stream stream;
    uint64_t count;
};

struct Work {
    cudaGraphNodeType type;
    std::function<void()> run;
    std::vector<Mark> after;
};

} // namespace sim

struct CUctx_st {
    int gpu;
    sim::Stream legacy;
};

struct CUgraph_st {
    CUcontext context;
    std::vector<sim::Work> nodes;
};

struct CUstream_st {
    CUcontext context;
    unsigned long long id;
    bool blocking; /* it takes turns with the legacy stream */
    bool destroyed;
    std::deque<sim::Work> queue;
    uint64_t done;

    std::unique_ptr<CUgraph_st> capture;
    cudaStreamCaptureMode capture_mode;
    std::thread::id capture_thread;
    bool capture_spoiled;
};

namespace sim
{

enum { MOST_GPUS = 2 };

/* Lives to the end of the process, so that handles can be released while it exits. */
template <typename T>
T &forever()
{
    static T *value = new T();
    return *value;
}

/* ---- contexts.cpp ---- */

extern SimCounts counts;

/* Holds the lock for one call, and knows whether that call is to fail. */
struct Call {
    explicit Call(const char *function, bool gives_back = false);
    std::lock_guard<std::mutex> lock;
    cudaError_t failure;
};

#define SIM_TRY(expression)                                         \
    do {                                                            \
        if (cudaError_t tried = (expression); tried != cudaSuccess) \
            return tried;                                           \
    } while (0)
#define SIM_CALL()            \
    sim::Call call(__func__); \
    SIM_TRY(call.failure)
/* For a call that only gives something back, which no injected failure reaches. */
#define SIM_RELEASE() sim::Call call(__func__, true)

/* An error that a correct program can meet, and one that only a wrong program can. */
cudaError_t fail(cudaError_t result);
cudaError_t forbid(cudaError_t result, const char *why);

/* Like the runtime, this makes GPU 0's primary context current on a thread that has none. */
CUcontext current_context();

/* ---- streams.cpp ---- */

std::vector<Stream> &streams();
Stream make_stream(CUcontext context, bool blocking);
cudaError_t find_stream(cudaStream_t handle, Stream *stream);
cudaError_t enqueue(cudaStream_t handle, Work work);
cudaError_t wait_for_stream(cudaStream_t handle);
void finish_context(CUcontext context);

/* ---- graphs.cpp ---- */

/* Each spoils the captures that forbid the call. */
cudaError_t check_unsafe_call();
cudaError_t check_legacy_use(const Stream &stream);
cudaError_t check_not_capturing(const Stream &stream);

/* ---- memory.cpp ---- */

/* Opens or closes a GPU's memory to the code that is running. */
void expose_memory(int gpu, bool exposed);

} // namespace sim
