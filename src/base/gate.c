/* A holder writes its thread's id into what it holds. Whoever has to wait asks whether that thread exists in this
 * process, and takes over if it does not. So nothing need be done at a fork. */
#include "base/gate.h"

#include "base/pool.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

enum { SPINS_BEFORE_SLEEP = 2000, SLEEP_NANOSECONDS = 20000, FEWEST_PASSES = 16 };

struct GatePass {
    _Alignas(CACHE_LINE) atomic_int holder;
    _Atomic uint64_t waits_for; /* the turn of the writer that the holder last waited for */
};

struct Gate {
    _Atomic uint64_t turn; /* counts closings and openings, so it is odd while the gate is closed */
    Lock writer;
    uint32_t pass_count; /* a power of two */
    GatePass passes[];
};

/* The id of the thread's CPU clock. It is never 0, takes no system call, and is no clock in any other process. */
static int this_thread(void)
{
    clockid_t clock = 0;
    pthread_getcpuclockid(pthread_self(), &clock);
    return clock;
}

/* One step of waiting for the thread in `holder`. If that thread was left behind by a fork, it clears `holder`. */
static void wait_for_holder(atomic_int *holder, int *spins)
{
    int thread = atomic_load(holder);
    if (!thread || (*spins < SPINS_BEFORE_SLEEP && ++*spins))
        return;
    struct timespec time;
    if (clock_gettime(thread, &time) != 0 && errno == EINVAL)
        atomic_compare_exchange_strong(holder, &thread, 0);
    else
        nanosleep(&(struct timespec){.tv_nsec = SLEEP_NANOSECONDS}, NULL);
}

static bool try_to_hold(atomic_int *holder, int thread)
{
    int nobody = 0;
    return !atomic_load_explicit(holder, memory_order_relaxed) &&
           atomic_compare_exchange_strong(holder, &nobody, thread);
}

void lock_take(Lock *lock)
{
    for (int self = this_thread(), spins = 0; !try_to_hold(&lock->holder, self);)
        wait_for_holder(&lock->holder, &spins);
}

void lock_release(Lock *lock)
{
    atomic_store_explicit(&lock->holder, 0, memory_order_release);
}

Gate *gate_create(void)
{
    uint32_t pass_count = FEWEST_PASSES;
    for (uint32_t wanted = 2 * (uint32_t)usable_cores(); pass_count < wanted;)
        pass_count *= 2;
    size_t bytes = sizeof(Gate) + pass_count * sizeof(GatePass);
    Gate *gate = allocate_aligned(bytes);
    if (gate) {
        memset(gate, 0, bytes);
        gate->pass_count = pass_count;
    }
    return gate;
}

static GatePass *take_pass(Gate *gate)
{
    int self = this_thread(), spins = 0;
    /* Linux keeps the clock's kind in the id's low three bits. Threads that were started together differ above them. */
    for (uint32_t tries = 0, place = (uint32_t)self >> 3;; place++) {
        GatePass *pass = gate->passes + (place & (gate->pass_count - 1));
        if (try_to_hold(&pass->holder, self))
            return pass;
        if (++tries >= gate->pass_count)
            wait_for_holder(&pass->holder, &spins);
    }
}

GatePass *gate_enter(Gate *gate)
{
    GatePass *pass = take_pass(gate);
    uint64_t turn = atomic_load(&gate->turn);
    if (turn % 2 == 0)
        return pass;
    /* The reader keeps its pass. This writer overlooks it, and the next one waits for it. */
    atomic_store(&pass->waits_for, turn);
    for (int spins = 0; atomic_load(&gate->turn) == turn && atomic_load(&gate->writer.holder);)
        wait_for_holder(&gate->writer.holder, &spins);
    return pass;
}

void gate_leave(GatePass *pass)
{
    atomic_store_explicit(&pass->holder, 0, memory_order_release);
}

void gate_close(Gate *gate)
{
    lock_take(&gate->writer);
    uint64_t turn = (atomic_load(&gate->turn) + 1) | 1;
    atomic_store(&gate->turn, turn);
    for (GatePass *pass = gate->passes; pass < gate->passes + gate->pass_count; pass++)
        for (int spins = 0; atomic_load(&pass->holder) && atomic_load(&pass->waits_for) != turn;)
            wait_for_holder(&pass->holder, &spins);
}

void gate_open(Gate *gate)
{
    atomic_fetch_add(&gate->turn, 1);
    lock_release(&gate->writer);
}
