/* The CUDA calls that a stand-in for CuPy needs. The simulator's own functions are not exported. */
#include <leeway/leeway.h>

#include <cuda_runtime_api.h>

#define EXPORT(function) LW_API __typeof__(function) *const exported_##function = function

EXPORT(cudaMalloc);
EXPORT(cudaFree);
EXPORT(cudaMemcpyAsync);
EXPORT(cudaDeviceSynchronize);
EXPORT(cudaStreamCreateWithFlags);
EXPORT(cudaStreamSynchronize);
EXPORT(cudaStreamWaitEvent);
EXPORT(cudaEventCreate);
EXPORT(cudaEventRecord);
EXPORT(cudaThreadExchangeStreamCaptureMode);
EXPORT(cudaStreamBeginCapture);
EXPORT(cudaStreamEndCapture);
EXPORT(cudaGraphInstantiate);
EXPORT(cudaGraphLaunch);
