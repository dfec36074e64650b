/* Remembers launches on the caller's streams, so that the library can wait for them later.
 *
 * A stream cannot be remembered, since the caller may destroy it, and waiting for the whole device would spoil any
 * graph that is being captured. So an event is recorded after each launch. Call all of these in the GPU's context. */
#pragma once

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdbool.h>

enum { FENCE_STREAMS = 16 };

/* The latest launch on each of the streams that were used last. Any threads may share it. */
typedef struct Fence {
    pthread_mutex_t lock;
    int used, next_to_reuse;
    unsigned long long stream_ids[FENCE_STREAMS];
    cudaEvent_t events[FENCE_STREAMS];
} Fence;

/* The fence is zeroed before. Call fence_destroy whether or not this succeeds. */
cudaError_t fence_create(Fence *fence);
void fence_destroy(Fence *fence);

/* Whether a stream is capturing, and if not, which stream it is. Unlike a handle, an id is never used again. */
typedef struct StreamState {
    bool capturing;
    unsigned long long id;
} StreamState;

cudaError_t stream_state(cudaStream_t stream, StreamState *state);

/* Remembers the work that is on `stream` now. If the stream is capturing, it only sets *captured. */
cudaError_t fence_record(Fence *fence, cudaStream_t stream, bool *captured);
/* The first makes the host wait for all that was remembered, and the second makes a stream's later work wait. */
cudaError_t fence_wait(Fence *fence);
cudaError_t fence_hold_back(Fence *fence, cudaStream_t stream);
