/* Runs the BVH searches of a tile's pairs side by side.
 *
 * A single search waits for memory and for a mispredicted branch at every block. So many run in rounds: all that stand
 * at a node, then all at a leaf, and then each picks its next block and prefetches it.
 */
#pragma once

#include "cpu/tile.h"
#include "shapes/bvh/bvh.h"

enum { JOBS = 16 };

/* One search under way. A checker's own job starts with this. */
typedef struct Job {
    BvhTraversal traversal;
    uint32_t link; /* of the block to visit */
    int pair;
} Job;

/* A checker's steps. It is a constant wherever run_jobs is inlined, so the steps are inlined too. */
typedef struct JobSteps {
    size_t job_bytes;
    /* Returns false if it has stored the pair's result without a search. */
    bool (*start)(Job *job, Tile *tile, bool swept);
    void (*visit_node)(Job *job, bool swept);
    void (*visit_leaf)(Job *job, bool swept);
    /* Sets and returns job->link. */
    uint32_t (*advance)(Job *job);
    void (*finish)(Job *job, Tile *tile, bool swept);
} JobSteps;

LW_INLINE bool start_next_job(const JobSteps *steps, Job *job, Tile *tile, bool swept, int *next_pair)
{
    while (*next_pair < tile->pair_count) {
        job->pair = (*next_pair)++;
        if (steps->start(job, tile, swept)) {
            job->link = 0;
            traversal_start(&job->traversal);
            return true;
        }
    }
    return false;
}

/* `jobs` is an array of JOBS of the checker's own. */
LW_INLINE void run_jobs(const JobSteps *steps, void *jobs, Tile *tile, bool swept)
{
#define JOB(index) ((Job *)((char *)jobs + (index)*steps->job_bytes))
    uint32_t at_node = 0, at_leaf = 0; /* a bit for each job */
    int next_pair = 0;
    for (int i = 0; i < JOBS && start_next_job(steps, JOB(i), tile, swept, &next_pair); i++)
        at_node |= 1u << i;

    while (at_node | at_leaf) {
        EACH_BIT(i, at_node)
            steps->visit_node(JOB(i), swept);
        EACH_BIT(i, at_leaf)
            steps->visit_leaf(JOB(i), swept);

        uint32_t busy = at_node | at_leaf, done = 0;
        at_leaf = 0;
        EACH_BIT(i, busy) {
            uint32_t link = steps->advance(JOB(i));
            done |= (uint32_t)(link == NO_LINK) << i;
            at_leaf |= (uint32_t)link_is_leaf(link) << i;
        }
        at_leaf &= ~done;
        at_node = busy & ~at_leaf & ~done;
        EACH_BIT(i, done) {
            steps->finish(JOB(i), tile, swept);
            at_node |= (uint32_t)start_next_job(steps, JOB(i), tile, swept, &next_pair) << i;
        }
    }
#undef JOB
}
