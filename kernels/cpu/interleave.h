/* Runs the BVH searches of a tile's pairs side by side.
 *
 * A single search waits for memory and for a mispredicted branch at every block. So many run in rounds: all that stand
 * at a node, then all at a leaf, and then each picks its next block and prefetches it.
 *
 * DEFINE_INTERLEAVED_CONTACTS(NAME, Job) defines the narrow phase NAME_contacts. The type Job is one search under way,
 * with the members `traversal`, `link` (of the block to visit) and `pair`. The checker's steps are:
 *
 *     bool NAME_job_start(job, tile, swept)   false if it has stored the pair's result without a search
 *     NAME_job_visit_node(job, swept)
 *     NAME_job_visit_leaf(job, swept)
 *     NAME_job_leave_leaf(job)                the end of that visit, if it is long: two short loops overlap better
 *     NAME_job_advance(job)                   sets `link`, to NO_LINK at the end of the search
 *     NAME_job_finish(job, tile, swept)       stores the pair's result
 */
#pragma once

#include "cpu/tile.h"
#include "shapes/bvh/bvh.h"

enum { JOBS = 16 };
static_assert(JOBS <= 32, "a word has a bit for each job");

#define DEFINE_INTERLEAVED_CONTACTS(name, Job)                                               \
    /* Returns whether any pair was left that needs a search. */                             \
    LW_INLINE bool start_next_job(Job *job, Tile *tile, bool swept, int *next_pair)          \
    {                                                                                        \
        while (*next_pair < tile->pair_count) {                                              \
            job->pair = (*next_pair)++;                                                      \
            if (name##_job_start(job, tile, swept)) {                                        \
                job->link = 0;                                                               \
                traversal_start(&job->traversal);                                            \
                return true;                                                                 \
            }                                                                                \
        }                                                                                    \
        return false;                                                                        \
    }                                                                                        \
                                                                                             \
    LW_INLINE void run_jobs(Tile *tile, bool swept)                                          \
    {                                                                                        \
        Job jobs[JOBS];                                                                      \
        uint32_t at_node = 0, at_leaf = 0; /* a bit for each job */                          \
        int next_pair = 0;                                                                   \
        for (int i = 0; i < JOBS && start_next_job(jobs + i, tile, swept, &next_pair); i++)  \
            at_node |= 1u << i;                                                              \
                                                                                             \
        while (at_node | at_leaf) {                                                          \
            EACH_BIT(i, at_node)                                                             \
                name##_job_visit_node(jobs + i, swept);                                      \
            EACH_BIT(i, at_leaf)                                                             \
                name##_job_visit_leaf(jobs + i, swept);                                      \
            EACH_BIT(i, at_leaf)                                                             \
                name##_job_leave_leaf(jobs + i);                                             \
                                                                                             \
            uint32_t busy = at_node | at_leaf, done = 0;                                     \
            at_leaf = 0;                                                                     \
            EACH_BIT(i, busy) {                                                              \
                name##_job_advance(jobs + i);                                                \
                if (jobs[i].link == NO_LINK)                                                 \
                    done |= 1u << i;                                                         \
                else                                                                         \
                    at_leaf |= (uint32_t)link_is_leaf(jobs[i].link) << i;                    \
            }                                                                                \
            at_node = busy & ~at_leaf & ~done;                                               \
            EACH_BIT(i, done) {                                                              \
                name##_job_finish(jobs + i, tile, swept);                                    \
                at_node |= (uint32_t)start_next_job(jobs + i, tile, swept, &next_pair) << i; \
            }                                                                                \
        }                                                                                    \
    }                                                                                        \
                                                                                             \
    void ISA_NAME(name##_contacts)(Tile * tile)                                              \
    {                                                                                        \
        tile->swept ? run_jobs(tile, true) : run_jobs(tile, false);                          \
    }
