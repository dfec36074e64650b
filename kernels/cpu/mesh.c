/* The mesh checker. */
#include "cpu/narrow_phase.h"

#include "shapes/mesh/sweep.h"

typedef struct Job {
    Walk walk;
    Search search;
    Question question;
    Hint hint;
    uint32_t link;
    int pair;
} Job;

LW_INLINE bool job_start(Tile *tile, bool swept, int pair, Job *job)
{
    job->question = pair_question(tile, pair, swept);
    Plan plan = swept ? mesh_sweep_plan(&job->question) : mesh_plan(&job->question);
    if (plan.settled) {
        pair_answer(tile, pair, answer_of(plan.distance));
        return false;
    }
    job->search = swept ? mesh_sweep_search(&job->question, &plan) : mesh_search(&job->question, &plan);
    job->hint = plan.hint;
    job->pair = pair;
    return true;
}

LW_INLINE void job_visit_node(Job *job, bool swept)
{
    search_node(&job->search, swept, job->link, &job->walk);
}

LW_INLINE void job_visit_leaf(Job *job, bool swept)
{
    search_leaf(&job->search, swept, job->link);
}

LW_INLINE void job_prefetch(const Job *job)
{
    LW_UNROLL
    for (size_t line = 0; line < sizeof(TreeBlock); line += 64)
        __builtin_prefetch((const char *)link_block(job->search.blocks, job->link) + line);
}

LW_INLINE void job_finish(Tile *tile, bool swept, Job *job)
{
    pair_answer(tile, job->pair,
                swept ? mesh_sweep_answer(&job->question, job->hint, &job->search, &job->walk)
                      : mesh_answer(&job->question, job->hint, &job->search, &job->walk));
}

#include "cpu/interleave.h"

void ISA_NAME(mesh_contacts)(Tile *tile)
{
    tile->swept ? run_jobs(tile, true) : run_jobs(tile, false);
}

DEFINE_ASK(mesh)
