#include "gpu.h"

#include <math.h>
#include <stdlib.h>

void must_cuda(int result)
{
    if (result != cudaSuccess)
        quit(1, "CUDA failed: %s", cudaGetErrorString((cudaError_t)result));
}

void *allocate_on_gpu(size_t bytes)
{
    void *array = NULL;
    must_cuda(cudaMalloc(&array, bytes));
    return array;
}

void *copy_to_gpu(const void *from, size_t bytes)
{
    void *array = allocate_on_gpu(bytes);
    copy_bytes(array, from, bytes);
    return array;
}

void release_on_gpu(const void *array)
{
    must_cuda(cudaFree((void *)array));
}

void copy_bytes(void *to, const void *from, size_t bytes)
{
    must_cuda(cudaDeviceSynchronize());
    must_cuda(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    must_cuda(cudaDeviceSynchronize());
}

static double between_events(cudaStream_t stream, Launch *launch, const void *context)
{
    cudaEvent_t start = NULL, end = NULL;
    float milliseconds = 0;
    must_cuda(cudaEventCreate(&start));
    must_cuda(cudaEventCreate(&end));
    must_cuda(cudaEventRecord(start, stream));
    launch(context, stream);
    must_cuda(cudaEventRecord(end, stream));
    must_cuda(cudaEventSynchronize(end));
    must_cuda(cudaEventElapsedTime(&milliseconds, start, end));
    must_cuda(cudaEventDestroy(start));
    must_cuda(cudaEventDestroy(end));
    return milliseconds * 1e-3;
}

static double on_host_clock(cudaStream_t stream, Launch *launch, const void *context)
{
    double start = seconds_on(CLOCK_MONOTONIC);
    launch(context, stream);
    must_cuda(cudaStreamSynchronize(stream));
    return seconds_on(CLOCK_MONOTONIC) - start;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The time that `share` of the runs beat. A first run, which loads the kernel, is left out if there may be more. */
static double quantile(const Timer *timer, __typeof__(between_events) *stopwatch, Launch *launch, const void *context,
                       double share)
{
    if (timer->most_runs > 1)
        stopwatch(timer->stream, launch, context);
    double *times = allocate(timer->most_runs, sizeof *times);
    double end = seconds_on(CLOCK_MONOTONIC) + SECONDS_FOR_EACH_FIGURE;
    size_t runs = 0;
    do
        times[runs++] = stopwatch(timer->stream, launch, context);
    while (runs < (size_t)timer->most_runs && seconds_on(CLOCK_MONOTONIC) < end);
    qsort(times, runs, sizeof *times, by_value);
    double seconds = times[(size_t)(share * (double)runs)];
    free(times);
    return seconds;
}

double seconds_on_gpu(const Timer *timer, Launch *launch, const void *context)
{
    return quantile(timer, between_events, launch, context, 0);
}

double seconds_until_done(const Timer *timer, Launch *launch, const void *context)
{
    return quantile(timer, on_host_clock, launch, context, 0.5);
}

cudaGraphExec_t graph_capture(const Timer *timer, Launch *launch, const void *context)
{
    cudaGraph_t graph = NULL;
    cudaGraphExec_t ready = NULL;
    must_cuda(cudaStreamBeginCapture(timer->stream, cudaStreamCaptureModeGlobal));
    launch(context, timer->stream);
    must_cuda(cudaStreamEndCapture(timer->stream, &graph));
    must_cuda(cudaGraphInstantiate(&ready, graph, 0));
    must_cuda(cudaGraphDestroy(graph));
    return ready;
}

void graph_replay(const void *graph, cudaStream_t stream)
{
    must_cuda(cudaGraphLaunch((cudaGraphExec_t)graph, stream));
}
