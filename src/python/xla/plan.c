#include "plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A block that its own thread waits in would never end, so a query gives up after this long. */
enum { GATE_SECONDS = 10, BUCKETS = 256 };

/* A buffer of the library. It keeps to one stream, since a GPU may still be using its working memory. */
typedef struct Runner {
    struct Runner *next;
    void *buffer, *stream;
} Runner;

struct Plan {
    PlanDef def;
    Plan *next; /* in its bucket */
    Runner *idle;
    int runs;
    char image[MOST_PLAN_BYTES];
    Patch patches[];
};

/* XLA gives a handler only numbers, and a number from a cache may name a plan that this process never made. */
static Plan *buckets[BUCKETS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for the buckets, and each plan's `idle` and `runs` */
static pthread_cond_t run_ended = PTHREAD_COND_INITIALIZER;

Plan *leeway_plan_create(const PlanDef *def)
{
    size_t patch_bytes = def->patch_count * sizeof(Patch);
    Plan *plan = def->bytes <= MOST_PLAN_BYTES ? calloc(1, sizeof *plan + patch_bytes) : NULL;
    if (!plan)
        return NULL;
    plan->def = *def;
    plan->def.image = memcpy(plan->image, def->image, def->bytes);
    plan->def.patches = memcpy(plan->patches, def->patches, patch_bytes);
    pthread_mutex_lock(&lock);
    plan->next = buckets[def->key % BUCKETS];
    buckets[def->key % BUCKETS] = plan;
    pthread_mutex_unlock(&lock);
    return plan;
}

void leeway_plan_release(Plan *plan)
{
    pthread_mutex_lock(&lock);
    Plan **place = buckets + plan->def.key % BUCKETS;
    while (*place != plan)
        place = &(*place)->next;
    *place = plan->next;
    while (plan->runs)
        pthread_cond_wait(&run_ended, &lock);
    pthread_mutex_unlock(&lock);
    for (Runner *runner = plan->idle, *next; runner; runner = next) {
        next = runner->next;
        plan->def.release(runner->buffer);
        free(runner);
    }
    free(plan);
}

pthread_rwlock_t *leeway_gate_create(void)
{
    pthread_rwlock_t *gate = malloc(sizeof *gate);
    if (gate)
        *gate = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    return gate;
}

void leeway_gate_release(pthread_rwlock_t *gate)
{
    free(gate);
}

void leeway_gate_close(pthread_rwlock_t *gate)
{
    pthread_rwlock_wrlock(gate);
}

void leeway_gate_open(pthread_rwlock_t *gate)
{
    pthread_rwlock_unlock(gate);
}

static bool failure(LwError *error, const char *message)
{
    snprintf(error->message, sizeof error->message, "%s", message);
    return false;
}

static bool enter(pthread_rwlock_t *gate)
{
    if (!pthread_rwlock_tryrdlock(gate))
        return true;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += GATE_SECONDS;
    return !pthread_rwlock_timedrdlock(gate, &deadline);
}

static bool run_on(const PlanDef *def, Runner *runner, void *const *arrays, LwError *error)
{
    _Alignas(max_align_t) char image[MOST_PLAN_BYTES];
    memcpy(image, def->image, def->bytes);
    for (const Patch *patch = def->patches; patch < def->patches + def->patch_count; patch++) {
        void *address = patch->source == FROM_ARRAY    ? arrays[patch->which]
                        : patch->source == FROM_STRUCT ? image + patch->which
                                                       : runner->stream;
        memcpy(image + patch->place, &address, sizeof address);
    }
    if (runner->buffer ? def->bind(runner->buffer, image, error) != LW_OK
                       : !(runner->buffer = def->create(def->owner, image, error)))
        return false;
    if (!def->world)
        return def->query.alone(runner->buffer, image + def->options, error) == LW_OK;
    if (!enter(def->gate))
        return failure(error, "a compiled query cannot run inside world.editing(); call it after the block");
    LwStatus status = def->query.in_world(def->world, runner->buffer, image + def->options, error);
    pthread_rwlock_unlock(def->gate);
    return status == LW_OK;
}

/* NULL if memory ran out. */
static Runner *take_runner(Plan *plan, void *stream)
{
    for (Runner **place = &plan->idle; *place; place = &(*place)->next) {
        Runner *runner = *place;
        if (runner->stream == stream) {
            *place = runner->next;
            return runner;
        }
    }
    Runner *runner = calloc(1, sizeof *runner);
    if (runner)
        runner->stream = stream;
    return runner;
}

bool plan_run(uint64_t key, void *const *arrays, size_t array_count, void *stream, LwError *error)
{
    pthread_mutex_lock(&lock);
    Plan *plan = buckets[key % BUCKETS];
    while (plan && (plan->def.key != key || plan->def.array_count != array_count))
        plan = plan->next;
    Runner *runner = plan ? take_runner(plan, stream) : NULL;
    if (runner)
        plan->runs++;
    pthread_mutex_unlock(&lock);
    if (!runner)
        return failure(error,
                       plan ? "out of memory" : "this function was compiled for another process's world or robot");

    bool done = run_on(&plan->def, runner, arrays, error);
    pthread_mutex_lock(&lock);
    runner->next = plan->idle;
    plan->idle = runner;
    if (!--plan->runs)
        pthread_cond_broadcast(&run_ended);
    pthread_mutex_unlock(&lock);
    return done;
}
