/* The mesh checker. */
#include "cpu/narrow_phase.h"

#include "shapes/mesh/sweep.h"

typedef struct Job {
    BvhTraversal traversal;
    Search search;
    DistanceQuery query;
    Hint hint;
    uint32_t link;
    int pair;
} Job;

LW_INLINE bool job_start(Tile *tile, bool swept, int pair, Job *job)
{
    job->query = pair_query(tile, pair, swept);
    Plan plan = swept ? mesh_sweep_plan(&job->query) : mesh_plan(&job->query);
    if (plan.settled) {
        pair_store_result(tile, pair, distance_result(plan.distance));
        return false;
    }
    job->search = swept ? mesh_sweep_search(&job->query, &plan) : mesh_search(&job->query, &plan);
    job->hint = plan.hint;
    job->pair = pair;
    return true;
}

LW_INLINE void job_visit_node(Job *job, bool swept)
{
    search_node(&job->search, swept, job->link, &job->traversal);
}

LW_INLINE void job_visit_leaf(Job *job, bool swept)
{
    search_leaf(&job->search, swept, job->link);
}

LW_INLINE void job_prefetch(const Job *job)
{
    LW_UNROLL
    for (size_t line = 0; line < sizeof(BvhBlock); line += 64)
        __builtin_prefetch((const char *)link_block(job->search.blocks, job->link) + line);
}

LW_INLINE void job_finish(Tile *tile, bool swept, Job *job)
{
    pair_store_result(tile, job->pair,
                      swept ? mesh_sweep_result(&job->query, job->hint, &job->search, &job->traversal)
                            : mesh_result(&job->query, job->hint, &job->search, &job->traversal));
}

#include "cpu/interleave.h"

void ISA_NAME(mesh_contacts)(Tile *tile)
{
    tile->swept ? run_jobs(tile, true) : run_jobs(tile, false);
}

DEFINE_DISTANCE(mesh)
