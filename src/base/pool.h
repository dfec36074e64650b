/* Worker threads that share out numbered tasks. */
#pragma once

#include <stdint.h>

typedef struct Pool Pool;
/* No two tasks that run at the same time in one pool_run have the same `worker`, which counts from 0. */
typedef void PoolTask(const void *context, int64_t index, int worker);

/* The cores that this process may run on. */
int usable_cores(void);

/* `threads` counts the caller. None is started yet. NULL if memory ran out. */
Pool *pool_create(int threads);
void pool_destroy(Pool *pool);

/* Starts threads, so that pool_run need not. If the system refuses some, the rest do their share. */
void pool_prepare(Pool *pool, int64_t threads);

/* Runs tasks 0 to count - 1 on up to `threads` threads, the caller among them. While another caller has the
 * workers, this one does its tasks alone rather than wait. */
void pool_run(Pool *pool, int64_t threads, PoolTask *task, const void *context, int64_t count);
