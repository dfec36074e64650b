/* The narrow phase for meshes. */
#include "cpu/interleave.h"
#include "cpu/narrow_phase.h"
#include "cpu/prefetch.h"
#include "shapes/mesh/sweep.h"

typedef struct MeshJob {
    Job job;
    Search search;
    DistanceQuery query;
    Hint hint;
} MeshJob;

LW_INLINE bool start(Job *job, Tile *tile, bool swept)
{
    MeshJob *own = (MeshJob *)job;
    own->query = pair_query(tile, job->pair, swept);
    Plan plan = swept ? mesh_sweep_plan(&own->query) : mesh_plan(&own->query);
    if (plan.settled) {
        pair_store_result(tile, job->pair, distance_result(plan.distance));
        return false;
    }
    own->search = swept ? mesh_sweep_search(&own->query, &plan) : mesh_search(&own->query, &plan);
    own->hint = plan.hint;
    return true;
}

LW_INLINE void visit_node(Job *job, bool swept)
{
    search_node(&((MeshJob *)job)->search, swept, job->link, &job->traversal);
}

LW_INLINE void visit_leaf(Job *job, bool swept)
{
    search_leaf(&((MeshJob *)job)->search, swept, job->link);
}

LW_INLINE uint32_t advance(Job *job)
{
    const Search *search = &((MeshJob *)job)->search;
    job->link = traversal_next(&job->traversal, search->bound);
    if (job->link != NO_LINK)
        prefetch_bytes(link_block(search->blocks, job->link), sizeof(BvhBlock));
    return job->link;
}

LW_INLINE void finish(Job *job, Tile *tile, bool swept)
{
    MeshJob *own = (MeshJob *)job;
    pair_store_result(tile, job->pair,
                      swept ? mesh_sweep_result(&own->query, own->hint, &own->search, &job->traversal)
                            : mesh_result(&own->query, own->hint, &own->search, &job->traversal));
}

void ISA_NAME(mesh_contacts)(Tile *tile)
{
    static const JobSteps steps = {sizeof(MeshJob), start, visit_node, visit_leaf, advance, finish};
    MeshJob jobs[JOBS];
    tile->swept ? run_jobs(&steps, jobs, tile, true) : run_jobs(&steps, jobs, tile, false);
}

DEFINE_DISTANCE(mesh)
