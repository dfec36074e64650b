/* Queries that JAX has compiled. leeway/_xla.py makes them, and says what they are. */
#pragma once

#include <leeway/leeway.h>
#include <pthread.h>
#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

enum { MOST_PLAN_BYTES = 4096, MOST_PLAN_ARRAYS = 128 };

typedef enum Source { FROM_ARRAY, FROM_STRUCT, FROM_STREAM } Source;

/* An address to write at byte `place` of the image: that of array `which`, of byte `which`, or the stream. */
typedef struct Patch {
    uint32_t place, source, which;
} Patch;

/* The functions are the library's, for spheres or for a robot. */
typedef struct PlanDef {
    uint64_t key;
    void *(*create)(void *owner, const void *def, LwError *error);
    LwStatus (*bind)(void *buffer, const void *def, LwError *error);
    void (*release)(void *buffer);
    union {
        LwStatus (*in_world)(const LwWorld *world, void *buffer, const void *options, LwError *error);
        LwStatus (*alone)(void *buffer, const void *options, LwError *error);
    } query;
    void *owner;
    const LwWorld *world; /* NULL if the query needs none */
    pthread_rwlock_t *gate;
    const Patch *patches;
    const char *image; /* the buffer's definition comes first */
    size_t patch_count, bytes;
    size_t options; /* where in the image they are */
    size_t array_count;
} PlanDef;

typedef struct Plan Plan;

/* Copies the patches and the image. The caller keeps the rest alive. NULL if memory ran out. */
EXPORTED Plan *leeway_plan_create(const PlanDef *def);
/* Waits for the plan's runs to end. */
EXPORTED void leeway_plan_release(Plan *plan);

/* A closed gate keeps a world's compiled queries waiting. */
EXPORTED pthread_rwlock_t *leeway_gate_create(void);
EXPORTED void leeway_gate_release(pthread_rwlock_t *gate);
EXPORTED void leeway_gate_close(pthread_rwlock_t *gate);
EXPORTED void leeway_gate_open(pthread_rwlock_t *gate);

/* `arrays` are the inputs and then the results. Any threads may run one plan at once. */
bool plan_run(uint64_t key, void *const *arrays, size_t array_count, void *stream, LwError *error);
