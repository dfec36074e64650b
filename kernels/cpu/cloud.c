/* The point-cloud checker. */
#include "cpu/narrow_phase.h"

#include "shapes/cloud/cloud.h"

typedef struct Job {
    BvhTraversal traversal;
    CloudSearch search;
    uint32_t link;
    int pair;
} Job;

LW_INLINE bool job_start(Tile *tile, bool swept, int pair, Job *job)
{
    DistanceQuery query = pair_query(tile, pair, swept);
    job->search = cloud_search(&query);
    job->pair = pair;
    return true;
}

LW_INLINE void job_visit_node(Job *job, bool swept)
{
    cloud_search_node(&job->search, swept, job->link, &job->traversal);
}

LW_INLINE void job_visit_leaf(Job *job, bool swept)
{
    cloud_search_leaf(&job->search, swept, job->link);
}

/* Its blocks are small and few; fetching them early gains nothing. */
LW_INLINE void job_prefetch(const Job *job)
{
    (void)job;
}

LW_INLINE void job_finish(Tile *tile, bool swept, Job *job)
{
    pair_store_result(tile, job->pair, cloud_result(&job->search, swept));
}

#include "cpu/interleave.h"

void ISA_NAME(cloud_contacts)(Tile *tile)
{
    tile->swept ? run_jobs(tile, true) : run_jobs(tile, false);
}

DEFINE_DISTANCE(cloud)
