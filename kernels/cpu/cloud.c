/* The narrow phase for point clouds. */
#include "shapes/cloud/cloud.h"

#include "cpu/interleave.h"
#include "cpu/narrow_phase.h"

typedef struct CloudJob {
    BvhTraversal traversal;
    CloudSearch search;
    uint32_t link;
    int pair;
} CloudJob;

LW_INLINE bool cloud_job_start(CloudJob *job, Tile *tile, bool swept)
{
    DistanceQuery query = pair_query(tile, job->pair, swept);
    job->search = cloud_search(&query);
    return true;
}

LW_INLINE void cloud_job_visit_node(CloudJob *job, bool swept)
{
    cloud_search_node(&job->search, swept, job->link, &job->traversal);
}

LW_INLINE void cloud_job_visit_leaf(CloudJob *job, bool swept)
{
    cloud_search_leaf(&job->search, swept, job->link);
}

LW_INLINE void cloud_job_leave_leaf(CloudJob *job)
{
    (void)job;
}

/* A cloud's blocks are small and few, so prefetching them gains nothing. */
LW_INLINE void cloud_job_advance(CloudJob *job)
{
    job->link = traversal_next(&job->traversal, job->search.bound);
}

LW_INLINE void cloud_job_finish(CloudJob *job, Tile *tile, bool swept)
{
    pair_store_result(tile, job->pair, cloud_result(&job->search, swept));
}

DEFINE_INTERLEAVED_CONTACTS(cloud, CloudJob)
DEFINE_DISTANCE(cloud)
