/* The mesh checker: one child of a tree block in each lane.
 *
 * A single search waits on memory and on mispredicted branches at every block. So many run side by side, in
 * rounds: all that stand at a node, then all at a leaf, then each picks its next block and prefetches it.
 */
#if LW_LANES > 8
#undef LW_LANES
#define LW_LANES 8 /* the tree's width */
#endif

#include "cpu/tile.h"
#include "shapes/mesh_sweep.h"

enum { JOBS = 16 };

typedef struct Job {
    Walk walk;
    Search search;
    Question question;
    Hint hint;
    uint32_t link;
    int pair;
} Job;

LW_INLINE void write_answer(Tile *tile, int pair, Answer answer)
{
    tile->distances[pair] = answer.distance - tile->spheres[4 * (ptrdiff_t)tile->pair_spheres[pair] + 3];
    tile->times[pair] = answer.time;
    tile->gradients[0][pair] = answer.gradient.x;
    tile->gradients[1][pair] = answer.gradient.y;
    tile->gradients[2][pair] = answer.gradient.z;
}

/* Answers pairs from *next on until one needs a search, and gives that one to the job. */
LW_INLINE bool start_job(Tile *tile, bool swept, int *next, Job *job)
{
    bool yes_or_no = tile->args->mode == MODE_COLLIDE;
    while (*next < tile->pair_count) {
        int pair = (*next)++, index = tile->pair_spheres[pair];
        const float *sphere = tile->spheres + 4 * (ptrdiff_t)index, *move = tile->moves[index];
        job->question = mesh_question(tile->pair_hulls[pair], float3_of(sphere[0], sphere[1], sphere[2]),
                                      swept ? float3_of(move[0], move[1], move[2]) : float3_of(0.0f, 0.0f, 0.0f),
                                      tile->limits[index] + sphere[3], yes_or_no);
        Plan plan = swept ? mesh_sweep_plan(&job->question) : mesh_plan(&job->question);
        if (plan.settled) {
            write_answer(tile, pair, answer_of(plan.distance));
            continue;
        }
        job->search = swept ? mesh_sweep_search(&job->question, &plan) : mesh_search(&job->question, &plan);
        job->hint = plan.hint;
        job->link = 0;
        job->pair = pair;
        walk_start(&job->walk);
        return true;
    }
    return false;
}

LW_INLINE void finish_job(Tile *tile, bool swept, Job *job)
{
    Answer answer = swept ? mesh_sweep_answer(&job->question, job->hint, &job->search, &job->walk)
                          : mesh_answer(&job->question, job->hint, &job->search, &job->walk);
    write_answer(tile, job->pair, answer_in_world(tile->pair_hulls[job->pair], answer));
}

LW_INLINE void prefetch_block(const TreeBlock *block)
{
#pragma GCC unroll 8
    for (size_t line = 0; line < sizeof *block; line += 64)
        __builtin_prefetch((const char *)block + line);
}

LW_INLINE void find_contacts(Tile *tile, bool swept)
{
    Job jobs[JOBS];
    uint32_t at_node = 0, at_leaf = 0; /* a bit for each job */
    int next = 0;
    for (int i = 0; i < JOBS && start_job(tile, swept, &next, jobs + i); i++)
        at_node |= 1u << i;

    while (at_node | at_leaf) {
        EACH_BIT(i, at_node)
            search_node(&jobs[i].search, swept, jobs[i].link, &jobs[i].walk);
        EACH_BIT(i, at_leaf)
            search_leaf(&jobs[i].search, swept, jobs[i].link);

        uint32_t busy = at_node | at_leaf, done = 0;
        at_leaf = 0;
        EACH_BIT(i, busy) {
            Job *job = jobs + i;
            job->link = walk_next(&job->walk, job->search.bound);
            if (job->link == NO_LINK) {
                done |= 1u << i;
                continue;
            }
            prefetch_block(link_block(job->search.blocks, job->link));
            at_leaf |= (uint32_t)link_is_leaf(job->link) << i;
        }
        at_node = busy & ~at_leaf & ~done;
        EACH_BIT(i, done) {
            finish_job(tile, swept, jobs + i);
            at_node |= (uint32_t)start_job(tile, swept, &next, jobs + i) << i;
        }
    }
}

void ISA_NAME(mesh_contacts)(Tile *tile)
{
    tile->swept ? find_contacts(tile, true) : find_contacts(tile, false);
}
