/* The narrow phase for meshes. */
#include "cpu/interleave.h"
#include "cpu/narrow_phase.h"
#include "cpu/prefetch.h"
#include "shapes/mesh/sweep.h"

typedef struct MeshJob {
    BvhTraversal traversal;
    Search search;
    DistanceQuery query;
    Hint hint;
    Float8 leaf_keys;
    uint32_t link;
    int pair;
} MeshJob;

LW_INLINE bool mesh_job_start(MeshJob *job, Tile *tile, bool swept)
{
    job->query = pair_query(tile, job->pair, swept);
    Plan plan = swept ? mesh_sweep_plan(&job->query) : mesh_plan(&job->query);
    if (plan.settled) {
        pair_store_result(tile, job->pair, distance_result(plan.distance));
        return false;
    }
    job->search = swept ? mesh_sweep_search(&job->query, &plan) : mesh_search(&job->query, &plan);
    job->hint = plan.hint;
    return true;
}

LW_INLINE void mesh_job_visit_node(MeshJob *job, bool swept)
{
    search_node(&job->search, swept, job->link, &job->traversal);
}

LW_INLINE void mesh_job_visit_leaf(MeshJob *job, bool swept)
{
    job->leaf_keys = search_leaf_keys(&job->search, swept, job->link);
}

LW_INLINE void mesh_job_leave_leaf(MeshJob *job)
{
    search_keep_nearest(&job->search, job->link, job->leaf_keys);
}

LW_INLINE void mesh_job_advance(MeshJob *job)
{
    const Search *search = &job->search;
    job->link = traversal_next(&job->traversal, search->bound);
    if (job->link != NO_LINK)
        prefetch_bytes(link_block(search->blocks, job->link), sizeof(BvhBlock));
}

LW_INLINE void mesh_job_finish(MeshJob *job, Tile *tile, bool swept)
{
    pair_store_result(tile, job->pair,
                      swept ? mesh_sweep_result(&job->query, job->hint, &job->search, &job->traversal)
                            : mesh_result(&job->query, job->hint, &job->search, &job->traversal));
}

DEFINE_INTERLEAVED_CONTACTS(mesh, MeshJob)
DEFINE_DISTANCE(mesh)
