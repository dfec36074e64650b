/* Locks that a forked child can take although another thread of its parent held them. */
#pragma once

#include "base/memory.h"

/* A mutex. Zeroed, it is free. */
typedef struct Lock {
    atomic_int holder; /* a thread's id, or 0 */
} Lock;

void lock_take(Lock *lock);
void lock_release(Lock *lock);

/* A readers-writer lock: any number of queries pass through it together, and a writer closes it to be alone. Readers
 * and writers take turns, so neither starves the other. A thread passes through one gate at a time. */
typedef struct Gate Gate;

/* What a reader holds while it is inside. Each has its own cache line, so readers do not slow one another. */
typedef struct GatePass GatePass;

/* NULL if memory ran out. Release it with free. */
Gate *gate_create(void);

GatePass *gate_enter(Gate *gate);
void gate_leave(GatePass *pass);

/* Waits for the readers inside to leave, and keeps others out until gate_open. */
void gate_close(Gate *gate);
void gate_open(Gate *gate);
