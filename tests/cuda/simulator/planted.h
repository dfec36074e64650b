/* Small kernels for the simulator's own tests, most with a fault planted in them. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef enum Planted {
    COUNT_UP,          /* out[thread] = thread */
    SUM_IN_GROUPS,     /* odd groups of 8 return at once; even ones write the sum of their threads' numbers */
    VOTE_IN_GROUPS,    /* each group of 8 writes the bits of its lanes that are multiples of 3 */
    VOTE_IN_ONE_GROUP, /* the first 8 lanes vote alone; the whole warp then writes their result */
    VOTE_IN_BLOCK,     /* writes whether any thread is number 40, times 2, plus whether any is number 400 */
    PASS_UP,           /* out[thread] = thread - 1, through shared memory */
    PASS_UP_WITHOUT_BARRIER,
    BARRIER_FOR_SOME,
    TWO_BARRIERS,
    VOTE_WITHOUT_A_LANE,
    SHUFFLE_FROM_OUTSIDE,
    LOAD_FIRST, /* out[0] through the read-only cache */
    LOAD_MISALIGNED
} Planted;

enum { PLANTED_THREADS = 64 };

/* One block. `out` has a word for each thread. */
int launch_planted(Planted which, unsigned *out, void *stream);

#ifdef __cplusplus
}
#endif
