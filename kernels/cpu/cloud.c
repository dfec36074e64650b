/* The narrow phase for point clouds. */
#include "shapes/cloud/cloud.h"

#include "cpu/interleave.h"
#include "cpu/narrow_phase.h"

typedef struct CloudJob {
    Job job;
    CloudSearch search;
} CloudJob;

LW_INLINE bool start(Job *job, Tile *tile, bool swept)
{
    DistanceQuery query = pair_query(tile, job->pair, swept);
    ((CloudJob *)job)->search = cloud_search(&query);
    return true;
}

LW_INLINE void visit_node(Job *job, bool swept)
{
    cloud_search_node(&((CloudJob *)job)->search, swept, job->link, &job->traversal);
}

LW_INLINE void visit_leaf(Job *job, bool swept)
{
    cloud_search_leaf(&((CloudJob *)job)->search, swept, job->link);
}

/* A cloud's blocks are small and few, so prefetching them gains nothing. */
LW_INLINE uint32_t advance(Job *job)
{
    return job->link = traversal_next(&job->traversal, ((CloudJob *)job)->search.bound);
}

LW_INLINE void finish(Job *job, Tile *tile, bool swept)
{
    pair_store_result(tile, job->pair, cloud_result(&((CloudJob *)job)->search, swept));
}

void ISA_NAME(cloud_contacts)(Tile *tile)
{
    static const JobSteps steps = {sizeof(CloudJob), start, visit_node, visit_leaf, advance, finish};
    CloudJob jobs[JOBS];
    tile->swept ? run_jobs(&steps, jobs, tile, true) : run_jobs(&steps, jobs, tile, false);
}

DEFINE_DISTANCE(cloud)
