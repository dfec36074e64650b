/* Each thread starts on its own range of the tasks and then helps with the other ranges, so threads share a cache line
 * only at the end. Each thread wakes and waits for two others, so that no one thread has to wake them all. */
#include "base/pool.h"

#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

/* A thread spins for some tens of microseconds before it sleeps, since a sleep and a wake cost about as much. */
enum { SPINS_BEFORE_SLEEP = 2000 };

typedef struct Worker {
    _Alignas(2 * CACHE_LINE) atomic_int_fast64_t next; /* adjacent lines are fetched in pairs */
    int64_t end;
    _Alignas(2 * CACHE_LINE) sem_t wake;
    sem_t done;
    pthread_t thread;
    Pool *pool;
} Worker;

struct Pool {
    _Atomic pid_t user; /* the process in which a caller has the workers, or 0 */
    pid_t owner;        /* the process in which they run: a forked child has none of its parent's threads */
    int limit, started; /* both count the caller, who is worker 0 */
    int active;
    PoolTask *task; /* NULL tells the workers to end */
    const void *context;
    Worker workers[];
};

int usable_cores(void)
{
    cpu_set_t cores;
    long count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (int)count : 1;
}

static void await(sem_t *signal)
{
    for (int spin = 0; spin < SPINS_BEFORE_SLEEP; spin++) {
        if (sem_trywait(signal) == 0)
            return;
#if defined(__x86_64__)
        __builtin_ia32_pause();
#else
        __asm__ volatile("yield");
#endif
    }
    while (sem_wait(signal) != 0) {
    }
}

static void work(Pool *pool, int self)
{
    int active = pool->active;
    for (int child = 2 * self + 1; child <= 2 * self + 2 && child < active; child++)
        sem_post(&pool->workers[child].wake);
    for (int step = 0; step < active; step++) {
        Worker *range = pool->workers + (self + step) % active;
        while (atomic_load_explicit(&range->next, memory_order_relaxed) < range->end) {
            int64_t index = atomic_fetch_add_explicit(&range->next, 1, memory_order_relaxed);
            if (index < range->end)
                pool->task(pool->context, index, self);
        }
    }
    for (int child = 2 * self + 1; child <= 2 * self + 2 && child < active; child++)
        await(&pool->workers[child].done);
}

static void *worker_main(void *argument)
{
    Worker *worker = argument;
    Pool *pool = worker->pool;
    for (await(&worker->wake); pool->task; await(&worker->wake)) {
        work(pool, (int)(worker - pool->workers));
        sem_post(&worker->done);
    }
    return NULL;
}

/* Unlike a mutex, the workers can be taken in a child that was forked while another thread had them. */
static bool take_workers(Pool *pool)
{
    pid_t self = getpid(), user = atomic_load(&pool->user);
    if (user == self || !atomic_compare_exchange_strong(&pool->user, &user, self))
        return false;
    if (pool->owner != self)
        pool->started = 1;
    pool->owner = self;
    return true;
}

static void start_workers(Pool *pool, int64_t threads)
{
    if (pool->started >= threads || pool->started == pool->limit)
        return;
    /* The program's signal handlers belong on the program's own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (; pool->started < threads && pool->started < pool->limit; pool->started++) {
        Worker *worker = pool->workers + pool->started;
        worker->pool = pool;
        sem_init(&worker->wake, 0, 0);
        sem_init(&worker->done, 0, 0);
        if (pthread_create(&worker->thread, NULL, worker_main, worker) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

Pool *pool_create(int threads)
{
    Pool *pool = aligned_alloc(_Alignof(Pool), sizeof(Pool) + (size_t)threads * sizeof(Worker));
    if (pool)
        *pool = (Pool){.limit = threads, .started = 1};
    return pool;
}

void pool_destroy(Pool *pool)
{
    if (pool && pool->owner == getpid()) {
        pool->task = NULL;
        for (int i = 1; i < pool->started; i++) {
            sem_post(&pool->workers[i].wake);
            pthread_join(pool->workers[i].thread, NULL);
        }
    }
    free(pool);
}

void pool_prepare(Pool *pool, int64_t threads)
{
    if (threads > 1 && pool->limit > 1 && take_workers(pool)) {
        start_workers(pool, threads);
        atomic_store(&pool->user, 0);
    }
}

void pool_run(Pool *pool, int64_t threads, PoolTask *task, const void *context, int64_t count)
{
    if (threads <= 1 || pool->limit == 1 || !take_workers(pool)) {
        for (int64_t index = 0; index < count; index++)
            task(context, index, 0);
        return;
    }
    start_workers(pool, threads);
    pool->active = threads < pool->started ? (int)threads : pool->started;
    pool->task = task;
    pool->context = context;
    for (int i = 0; i < pool->active; i++) {
        atomic_store_explicit(&pool->workers[i].next, count * i / pool->active, memory_order_relaxed);
        pool->workers[i].end = count * (i + 1) / pool->active;
    }
    work(pool, 0);
    atomic_store(&pool->user, 0);
}
