/* Shares a budget of spheres between parts: the next ones always go to the part that bulges most. */
#include "base/hash.h"
#include "base/pool.h"
#include "fit/fit.h"
#include "robot/model.h"

typedef struct Sharing {
    Part *parts;
    size_t count, budget;
    Pool *pool;
    int threads;
    FitTask *task;
} Sharing;

/* About what fraction of a fit's time each stage takes, for reports of progress. */
#define START_TIME 0.04
#define OWN_GOALS_TIME 0.01 /* without a budget, the goals take all but START_TIME */
#define FIRST_HAND_OUT_TIME 0.15
#define LEARN_TIME 0.2
#define SECOND_HAND_OUT_TIME 0.1
#define EVEN_OUT_TIME 0.15
#define PROVE_TIME 0.15
#define LAST_HAND_OUT_TIME 0.12
#define POLISH_TIME 0.08

static size_t spare(const Sharing *sharing)
{
    size_t spent = 0;
    for (size_t i = 0; i < sharing->count; i++)
        spent += part_size(sharing->parts + i);
    return spent < sharing->budget ? sharing->budget - spent : 0;
}

/* How many times to try rearranging a part: fewer than `most` for large parts, where each try costs more and gains
 * less. */
static int tries_for(const Sharing *sharing, int most)
{
    size_t size = sharing->budget / sharing->count, tries = (size_t)most * 12 / (size ? size : 1);
    return tries < (size_t)most ? (int)tries : most;
}

static void advance_by_part(const Sharing *sharing, double stage_time)
{
    fit_task_advance(sharing->task, stage_time / (double)sharing->count);
}

static void start_task(const void *context, int64_t index, int worker)
{
    (void)worker;
    Part *part = ((const Sharing *)context)->parts + index;
    part->failed = !part->finished && !part_start(part);
    advance_by_part(context, START_TIME);
}

/* Brings a part to its own goal, or with no budget to share, to the common one. */
static void goal_task(const void *context, int64_t index, int worker)
{
    (void)worker;
    const Sharing *sharing = context;
    Part *part = sharing->parts + index;
    double time = (sharing->budget ? OWN_GOALS_TIME : 1.0 - START_TIME) / (double)sharing->count;
    if (part->own_goal || !sharing->budget)
        part->failed =
            !part_reach_goal(part, sharing->budget ? sharing->budget : MOST_PART_SPHERES, sharing->task, time);
}

/* One round of proof adds most of the sample points that a part's estimate had missed, so that parts compare fairly. */
static void learn_task(const void *context, int64_t index, int worker)
{
    (void)worker;
    Part *part = ((const Sharing *)context)->parts + index;
    part->failed = !part->finished && !(part_shuffle(part, tries_for(context, 8)) && part_prove(part, 1));
    advance_by_part(context, LEARN_TIME);
}

static void prove_task(const void *context, int64_t index, int worker)
{
    (void)worker;
    Part *part = ((const Sharing *)context)->parts + index;
    part->failed = !part->finished && !part_prove(part, PROOF_ROUNDS);
    advance_by_part(context, PROVE_TIME);
}

static LwStatus for_each_part(const Sharing *sharing, PoolTask *task, LwError *error)
{
    pool_run(sharing->pool, sharing->threads, task, sharing, (int64_t)sharing->count);
    for (size_t i = 0; i < sharing->count; i++)
        if (sharing->parts[i].failed)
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

/* How many spheres to add at once: a fraction of those that the part has, so that time is about linear in the budget.
 */
static size_t portion(const Part *part, size_t divisor, size_t most)
{
    size_t extra = 1 + part_size(part) / divisor, room = MOST_PART_SPHERES - part_size(part);
    most = most < room ? most : room;
    return extra < most ? extra : most;
}

typedef struct HandOut {
    size_t reserve; /* spheres that are kept back for later */
    size_t divisor; /* a part grows by its size over this at a time */
    int tries;      /* of part_shuffle after each growth */
    double time;
} HandOut;

/* Gives out spheres by the parts' estimates, which are cheap. Now and then a proof finds a part that no longer gains.
 */
static bool hand_out(const Sharing *sharing, HandOut plan)
{
    double total = (double)spare(sharing) - (double)plan.reserve;
    for (Part *part; spare(sharing) > plan.reserve && (part = worst_part(sharing, false));) {
        size_t extra = portion(part, plan.divisor, spare(sharing) - plan.reserve);
        if (!part_grow(part, extra) || !part_shuffle(part, plan.tries))
            return false;
        fit_task_advance(sharing->task, plan.time * (double)extra / total);
        bool close = part->relaxation.estimate < 0.005f * part->shape.bound.radius;
        if (close && part_size(part) > 2 * part->proven_count && !part_prove(part, 1))
            return false;
    }
    return true;
}

/* The part that is likely to bulge least with a sphere fewer. Each turn passes over another half of the parts. */
static Part *likely_donor(const Sharing *sharing, const Part *needy, int turn)
{
    Part *donor = NULL;
    float least = needy->relaxation.estimate;
    for (size_t i = 0; i < sharing->count; i++) {
        Part *part = sharing->parts + i;
        bool passed_over = hash_add(hash_add(1, (uint64_t)turn), i) >> 63;
        if (part->finished || part == needy || part_size(part) < 2 || passed_over)
            continue;
        float likely = part->relaxation.estimate * (1.0f + 0.3f / (float)part_size(part));
        donor = likely < least ? part : donor;
        least = smaller(likely, least);
    }
    return donor;
}

/* A part that took spheres while it was badly arranged may do without some by now. */
static bool even_out(const Sharing *sharing, int turns)
{
    Part *needy;
    for (int turn = 0; turn < turns && (needy = worst_part(sharing, false)); turn++) {
        Part *donor = likely_donor(sharing, needy, turn);
        bool given = false;
        fit_task_advance(sharing->task, EVEN_OUT_TIME / turns);
        if (donor && !(part_shuffle(donor, 1) && part_shrink(donor, 0.99f * needy->relaxation.estimate, &given)))
            return false;
        if ((given && !part_grow(needy, 1)) || !part_shuffle(needy, 2))
            return false;
    }
    return true;
}

/* Gives out the last spheres by proven bulges: estimates run a few percent low, and only a proof can confirm a goal. */
static bool hand_out_the_rest(const Sharing *sharing)
{
    double total = (double)spare(sharing);
    for (Part *part; spare(sharing) && (part = worst_part(sharing, true));) {
        size_t extra = portion(part, 12, spare(sharing));
        if (!part_grow(part, extra) || !part_shuffle(part, tries_for(sharing, 4)) || !part_prove(part, PROOF_ROUNDS))
            return false;
        fit_task_advance(sharing->task, LAST_HAND_OUT_TIME * (double)extra / total);
    }
    return true;
}

static bool polish_the_worst(const Sharing *sharing, int turns)
{
    Part *part;
    for (int turn = 0; turn < turns && (part = worst_part(sharing, true)); turn++) {
        if (!part_shuffle(part, 4) ||
            (part->relaxation.estimate < 0.99f * part->proven_estimate && !part_prove(part, PROOF_ROUNDS)))
            return false;
        fit_task_advance(sharing->task, POLISH_TIME / turns);
    }
    return true;
}

static LwStatus check_goals(const Sharing *sharing, LwError *error)
{
    size_t needed = 0;
    for (const Part *part = sharing->parts; part < sharing->parts + sharing->count; part++) {
        needed += part_size(part);
        if (part->finished && part->bulge > part->goal && (part->own_goal || !sharing->budget))
            return FAIL_ARGUMENT(error,
                                 "\"%.100s\" was not brought within a bulge of %g m: %zu spheres reached %.3g m; "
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

/* A cancelled fit ends as if memory had run out, and fit_task_run reports the true cause. */
static LwStatus share(const Sharing *sharing, LwError *error)
{
    TRY(for_each_part(sharing, start_task, error));
    TRY(for_each_part(sharing, goal_task, error));
    TRY(check_goals(sharing, error));
    if (!sharing->budget)
        return LW_OK;
    if (!hand_out(sharing, (HandOut){.reserve = sharing->budget / 8, .divisor = 8, .time = FIRST_HAND_OUT_TIME}))
        return FAIL_MEMORY(error);
    TRY(for_each_part(sharing, learn_task, error));
    HandOut finer = {
        .reserve = sharing->budget / 40, .divisor = 24, .tries = tries_for(sharing, 2), .time = SECOND_HAND_OUT_TIME};
    if (!hand_out(sharing, finer) || !even_out(sharing, tries_for(sharing, 60)))
        return FAIL_MEMORY(error);
    TRY(for_each_part(sharing, prove_task, error));
    return hand_out_the_rest(sharing) && polish_the_worst(sharing, tries_for(sharing, 12)) ? LW_OK : FAIL_MEMORY(error);
}

LwStatus fit_share(Part *parts, size_t count, const LwFitDef *def, FitTask *task, LwError *error)
{
    if (def->sphere_count && (size_t)def->sphere_count < count)
        return FAIL_ARGUMENT(error,
                             "%zu links have collision geometry and each needs a sphere, but only %d are allowed; "
                             "allow more, or leave links out",
                             count, def->sphere_count);
    for (Part *part = parts; part < parts + count; part++) {
        part->goal = part->own_goal ? part->goal : def->bulge;
        part->relaxation.cancelled = part->shape.cancelled = &task->cancelled;
    }
    int threads = def->threads && def->threads < usable_cores() ? (int)def->threads : usable_cores();
    Sharing sharing = {parts, count, (size_t)def->sphere_count, pool_create(threads), threads, task};
    if (!sharing.pool)
        return FAIL_MEMORY(error);
    pool_prepare(sharing.pool, count < (size_t)threads ? (int64_t)count : threads);
    LwStatus status = share(&sharing, error);
    pool_destroy(sharing.pool);
    return status;
}
