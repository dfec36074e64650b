/* GPUs, contexts, errors and injected failures. */
#include "runtime.h"

#include <stdio.h>
#include <string.h>

#include <string>

namespace sim
{

SimCounts counts;

namespace
{

struct Injection {
    std::string function;
    int64_t skipped;
    cudaError_t result;
    bool happened;
};

enum { MOST_NESTED_CONTEXTS = 16 };

std::mutex device_lock;
CUcontext primaries[MOST_GPUS];
const char *calling;
thread_local cudaError_t last_error;
thread_local CUcontext context_stack[MOST_NESTED_CONTEXTS + 1]; /* the first is never popped, and is null */
thread_local int context_depth;

CUcontext make_context(int gpu)
{
    CUctx_st *context = &forever<std::deque<CUctx_st>>().emplace_back();
    *context = {gpu, make_stream(context, true)};
    counts.contexts++;
    return context;
}

CUcontext primary_context(int gpu)
{
    return primaries[gpu] ? primaries[gpu] : primaries[gpu] = make_context(gpu);
}

void set_context(CUcontext context)
{
    context_depth += context_depth == 0;
    context_stack[context_depth] = context;
}

cudaError_t check_gpu(int gpu)
{
    return gpu >= 0 && gpu < sim_settings()->gpus ? cudaSuccess : forbid(cudaErrorInvalidDevice, "no such GPU");
}

cudaError_t injected_failure(const char *function)
{
    Injection &injection = forever<Injection>();
    if (!injection.result || injection.happened || (!injection.function.empty() && injection.function != function))
        return cudaSuccess;
    injection.happened = injection.skipped-- == 0;
    return injection.happened ? fail(injection.result) : cudaSuccess;
}

/* The driver's functions. Their codes have the same values as the runtime's. */

cudaError_t context_get_current(CUcontext *context)
{
    *context = context_stack[context_depth];
    return cudaSuccess;
}

cudaError_t context_get_device(CUdevice *gpu)
{
    if (!context_stack[context_depth])
        return cudaErrorDeviceUninitialized;
    *gpu = context_stack[context_depth]->gpu;
    return cudaSuccess;
}

cudaError_t context_push(CUcontext context)
{
    if (!context || context_depth == MOST_NESTED_CONTEXTS)
        fault("cuCtxPushCurrent: no context, or too many were pushed and not popped");
    context_stack[++context_depth] = context;
    return cudaSuccess;
}

cudaError_t context_pop(CUcontext *context)
{
    if (!context_depth)
        fault("cuCtxPopCurrent: no context is current");
    *context = context_stack[context_depth--];
    return cudaSuccess;
}

cudaError_t context_create(CUcontext *context, unsigned, CUdevice gpu)
{
    SIM_CALL();
    SIM_TRY(check_gpu(gpu));
    return context_push(*context = make_context(gpu));
}

cudaError_t device_get(CUdevice *gpu, int index)
{
    SIM_CALL();
    *gpu = index;
    return check_gpu(index);
}

cudaError_t primary_retain(CUcontext *context, CUdevice gpu)
{
    SIM_CALL();
    SIM_TRY(check_gpu(gpu));
    *context = primary_context(gpu);
    return cudaSuccess;
}

cudaError_t primary_get_state(CUdevice gpu, unsigned *flags, int *active)
{
    SIM_CALL();
    SIM_TRY(check_gpu(gpu));
    *flags = 0;
    *active = primaries[gpu] != nullptr;
    return cudaSuccess;
}

cudaError_t find_entry(const char *name, void **function)
{
    const std::pair<const char *, void *> entries[] = {
        {"cuCtxGetCurrent", reinterpret_cast<void *>(context_get_current)},
        {"cuCtxGetDevice", reinterpret_cast<void *>(context_get_device)},
        {"cuCtxPushCurrent", reinterpret_cast<void *>(context_push)},
        {"cuCtxPopCurrent", reinterpret_cast<void *>(context_pop)},
        {"cuCtxCreate", reinterpret_cast<void *>(context_create)},
        {"cuDeviceGet", reinterpret_cast<void *>(device_get)},
        {"cuDevicePrimaryCtxRetain", reinterpret_cast<void *>(primary_retain)},
        {"cuDevicePrimaryCtxGetState", reinterpret_cast<void *>(primary_get_state)}};
    for (const auto &[known, address] : entries) {
        if (strcmp(name, known) == 0) {
            *function = address;
            return cudaSuccess;
        }
    }
    fault("%s is not simulated", name);
}

} // namespace

Call::Call(const char *function, bool gives_back) : lock(device_lock), failure(cudaSuccess)
{
    calling = function;
    const SimSettings *settings = sim_settings();
    if (settings->driver_version / 1000 < CUDART_VERSION / 1000)
        failure = fail(cudaErrorInsufficientDriver);
    else if (!settings->gpus)
        failure = fail(cudaErrorNoDevice);
    else if (!gives_back)
        failure = injected_failure(function);
}

cudaError_t fail(cudaError_t result)
{
    return last_error = result;
}

cudaError_t forbid(cudaError_t result, const char *why)
{
    if (!sim_settings()->lenient)
        fault("%s: %s (%s)", calling, why, cudaGetErrorName(result));
    return fail(result);
}

CUcontext current_context()
{
    if (!context_stack[context_depth])
        set_context(primary_context(0));
    return context_stack[context_depth];
}

} // namespace sim

using namespace sim;

SimSettings *sim_settings(void)
{
    static const char *const order = getenv("LEEWAY_SIM_ORDER");
    static SimSettings settings = {MOST_GPUS, CUDART_VERSION, size_t{16} << 30, false,
                                   order && strcmp(order, "reverse") == 0};
    return &settings;
}

SimCounts sim_counts(void)
{
    std::lock_guard<std::mutex> lock(device_lock);
    return counts;
}

void sim_fail(const char *function, int64_t skipped, cudaError_t result)
{
    std::lock_guard<std::mutex> lock(device_lock);
    forever<Injection>() = {function ? function : "", skipped, result, false};
}

bool sim_stop_failing(void)
{
    std::lock_guard<std::mutex> lock(device_lock);
    forever<Injection>().result = cudaSuccess;
    return forever<Injection>().happened;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t result = last_error;
    last_error = cudaSuccess;
    return result;
}

const char *cudaGetErrorName(cudaError_t error)
{
    thread_local char name[32];
    snprintf(name, sizeof name, "CUDA error %d", error);
    return name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return cudaGetErrorName(error);
}

cudaError_t cudaDriverGetVersion(int *version)
{
    *version = sim_settings()->driver_version;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    SIM_CALL();
    *count = sim_settings()->gpus;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *gpu)
{
    SIM_CALL();
    *gpu = context_stack[context_depth] ? context_stack[context_depth]->gpu : 0;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int gpu)
{
    SIM_CALL();
    SIM_TRY(check_gpu(gpu));
    set_context(primary_context(gpu));
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int gpu)
{
    SIM_CALL();
    SIM_TRY(check_gpu(gpu));
    *properties = {};
    snprintf(properties->name, sizeof properties->name, "simulated GPU");
    properties->major = 7;
    properties->minor = 5;
    properties->totalGlobalMem = sim_settings()->memory_bytes;
    properties->multiProcessorCount = 1;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *)
{
    SIM_CALL();
    current_context();
    *attributes = {};
    return sim_settings()->lacks_code ? fail(cudaErrorNoKernelImageForDevice) : cudaSuccess;
}

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned, unsigned long long,
                                             cudaDriverEntryPointQueryResult *)
#else
cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long,
                                    cudaDriverEntryPointQueryResult *)
#endif
{
    SIM_CALL();
    return find_entry(name, function);
}
