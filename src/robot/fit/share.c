/* Shares a budget of spheres between parts: the next ones always go to the part that bulges most. */
#include "base/pool.h"
#include "robot/fit/fit.h"
#include "robot/model.h"

typedef struct Sharing {
    Part *parts;
    size_t count, budget;
    Pool *pool;
    int threads;
} Sharing;

static size_t spare(const Sharing *sharing)
{
    size_t spent = 0;
    for (size_t i = 0; i < sharing->count; i++)
        spent += part_size(sharing->parts + i);
    return spent < sharing->budget ? sharing->budget - spent : 0;
}

/* Fewer for a large budget, where each try costs more and gains less. */
static int tries_for(const Sharing *sharing, int most)
{
    size_t tries = (size_t)most * 120 / sharing->budget;
    return tries < (size_t)most ? (int)tries : most;
}

static void start_task(const void *context, int64_t index)
{
    Part *part = ((const Sharing *)context)->parts + index;
    part->out_of_memory = !part->finished && !part_start(part);
}

/* A part's own goal, or with no budget to share, the common one. */
static void goal_task(const void *context, int64_t index)
{
    const Sharing *sharing = context;
    Part *part = sharing->parts + index;
    if (part->own_goal || !sharing->budget)
        part->out_of_memory = !part_reach_goal(part, sharing->budget ? sharing->budget : MOST_PART_SPHERES);
}

static void prove_task(const void *context, int64_t index)
{
    Part *part = ((const Sharing *)context)->parts + index;
    part->out_of_memory = !part->finished && !(part_shuffle(part, tries_for(context, 8)) && part_prove(part));
}

static LwStatus for_each_part(const Sharing *sharing, PoolTask *task, LwError *error)
{
    pool_run(sharing->pool, sharing->threads, task, sharing, (int64_t)sharing->count);
    for (size_t i = 0; i < sharing->count; i++)
        if (sharing->parts[i].out_of_memory)
            return FAIL_MEMORY(error);
    return LW_OK;
}

static Part *worst_part(const Sharing *sharing, bool proven)
{
    Part *worst = NULL;
    float most = 0.0f;
    for (Part *part = sharing->parts; part < sharing->parts + sharing->count; part++) {
        float bulge = proven ? part->bulge : part->relaxation.estimate;
        if (!part->finished && part_size(part) < MOST_PART_SPHERES && bulge > most &&
            (proven || bulge > 1.1f * part->goal)) {
            worst = part;
            most = bulge;
        }
    }
    return worst;
}

/* A share of what the part has, so that the time grows about as the budget does. */
static size_t portion(const Part *part, size_t divisor, size_t most)
{
    size_t extra = 1 + part_size(part) / divisor, room = MOST_PART_SPHERES - part_size(part);
    most = most < room ? most : room;
    return extra < most ? extra : most;
}

/* By estimates, which are cheap. Now and then a proof finds a part that no longer gains. */
static bool share_most(const Sharing *sharing)
{
    size_t reserve = sharing->budget / 8;
    for (Part *part; spare(sharing) > reserve && (part = worst_part(sharing, false));) {
        if (!part_grow(part, portion(part, 8, spare(sharing) - reserve)))
            return false;
        if (part->relaxation.estimate < 0.01f * part->shape.bound.radius && !part_prove(part))
            return false;
    }
    return true;
}

static bool share_the_rest(const Sharing *sharing)
{
    for (Part *part; spare(sharing) && (part = worst_part(sharing, true));)
        if (!part_grow(part, portion(part, 16, spare(sharing))) || !part_shuffle(part, tries_for(sharing, 4)) ||
            !part_prove(part))
            return false;
    Part *part;
    for (int rounds = tries_for(sharing, 12); rounds > 0 && (part = worst_part(sharing, true)); rounds--)
        if (!part_shuffle(part, 6) || !part_prove(part))
            return false;
    return true;
}

static LwStatus check_goals(const Sharing *sharing, LwError *error)
{
    size_t needed = 0;
    for (const Part *part = sharing->parts; part < sharing->parts + sharing->count; part++) {
        needed += part_size(part);
        if (part->finished && part->bulge > part->goal && (part->own_goal || !sharing->budget))
            return FAIL_ARGUMENT(error,
                                 "\"%.100s\" cannot be brought within a bulge of %g m: %zu spheres reached %.3g m; "
                                 "allow more bulge%s",
                                 part->name, part->goal, part->spheres.count, part->bulge,
                                 sharing->budget ? " or more spheres" : "");
    }
    if (needed > (sharing->budget ? sharing->budget : MOST_ROBOT_SPHERES))
        return FAIL_ARGUMENT(error,
                             "the bulges that were asked for take %zu spheres in all, and at most %zu are allowed; "
                             "allow more bulge",
                             needed, sharing->budget ? sharing->budget : MOST_ROBOT_SPHERES);
    return LW_OK;
}

static LwStatus share(const Sharing *sharing, LwError *error)
{
    TRY(for_each_part(sharing, start_task, error));
    TRY(for_each_part(sharing, goal_task, error));
    TRY(check_goals(sharing, error));
    if (!sharing->budget)
        return LW_OK;
    if (!share_most(sharing))
        return FAIL_MEMORY(error);
    TRY(for_each_part(sharing, prove_task, error));
    return share_the_rest(sharing) ? LW_OK : FAIL_MEMORY(error);
}

LwStatus fit_share(Part *parts, size_t count, const LwFitDef *def, LwError *error)
{
    if (def->sphere_count && (size_t)def->sphere_count < count)
        return FAIL_ARGUMENT(error,
                             "%zu links have collision geometry and each needs a sphere, but only %d are allowed; "
                             "allow more, or leave links out",
                             count, def->sphere_count);
    for (size_t i = 0; i < count; i++)
        parts[i].goal = parts[i].own_goal ? parts[i].goal : def->bulge;
    int threads = def->threads && def->threads < usable_cores() ? (int)def->threads : usable_cores();
    Sharing sharing = {parts, count, (size_t)def->sphere_count, pool_create(threads), threads};
    if (!sharing.pool)
        return FAIL_MEMORY(error);
    pool_prepare(sharing.pool, count < (size_t)threads ? (int64_t)count : threads);
    LwStatus status = share(&sharing, error);
    pool_destroy(sharing.pool);
    return status;
}
