/* Runs the searches of a tile's pairs side by side.
 *
 * A single search waits on memory and on mispredicted branches at every block. So many run in rounds: all that
 * stand at a node, then all at a leaf, then each picks its next block and prefetches it.
 *
 * The file that includes this defines Job, with the members `walk`, `link` and `search.bound`, and:
 *
 *     bool job_start(tile, swept, pair, job)    false if it has answered the pair without a search
 *     job_visit_node(job, swept), job_visit_leaf(job, swept), job_prefetch(job)
 *     job_finish(tile, swept, job)
 */
#pragma once

enum { JOBS = 16 };

LW_INLINE bool start_next_job(Tile *tile, bool swept, int *next, Job *job)
{
    while (*next < tile->pair_count) {
        if (job_start(tile, swept, (*next)++, job)) {
            job->link = 0;
            traversal_start(&job->traversal);
            return true;
        }
    }
    return false;
}

LW_INLINE void run_jobs(Tile *tile, bool swept)
{
    Job jobs[JOBS];
    uint32_t at_node = 0, at_leaf = 0; /* a bit for each job */
    int next = 0;
    for (int i = 0; i < JOBS && start_next_job(tile, swept, &next, jobs + i); i++)
        at_node |= 1u << i;

    while (at_node | at_leaf) {
        EACH_BIT(i, at_node)
            job_visit_node(jobs + i, swept);
        EACH_BIT(i, at_leaf)
            job_visit_leaf(jobs + i, swept);

        uint32_t busy = at_node | at_leaf, done = 0;
        at_leaf = 0;
        EACH_BIT(i, busy) {
            Job *job = jobs + i;
            job->link = traversal_next(&job->traversal, job->search.bound);
            if (job->link == NO_LINK) {
                done |= 1u << i;
                continue;
            }
            job_prefetch(job);
            at_leaf |= (uint32_t)link_is_leaf(job->link) << i;
        }
        at_node = busy & ~at_leaf & ~done;
        EACH_BIT(i, done) {
            job_finish(tile, swept, jobs + i);
            at_node |= (uint32_t)start_next_job(tile, swept, &next, jobs + i) << i;
        }
    }
}
