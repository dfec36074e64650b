/* Definitions and results of fitting, and the fitting of one obstacle. */
#include "fit/fit.h"

#include "base/def.h"
#include "robot/model.h"
#include "world/kinds.h"

struct LwFit {
    LwFitInfo info;
    Ball *spheres;
    char **names;
    int32_t *counts;
    float *bulges, *losses;
    LinkPair *tight_pairs, *disabled_pairs;
};

LwStatus fit_read_def(const LwFitDef *given, LwFitDef *def, LwError *error)
{
    TRY(DEF_READ(LwFitDef, def, given, error));
    if (def->sphere_count < 0 || def->sphere_count > MOST_ROBOT_SPHERES)
        return FAIL_ARGUMENT(error, "the number of spheres is %d; it must be from 1 to %d", def->sphere_count,
                             MOST_ROBOT_SPHERES);
    if (!(def->bulge >= 0.0f && def->bulge < INFINITY))
        return FAIL_ARGUMENT(error, "the bulge is %g; it must be finite and above 0", def->bulge);
    if (!def->sphere_count && def->bulge == 0.0f)
        return FAIL_ARGUMENT(error, "give sphere_count, bulge or both");
    if (def->threads < 0)
        return FAIL_ARGUMENT(error, "threads is %lld; it must not be negative", (long long)def->threads);
    if (def->left_out_count < 0 || (def->left_out_count && !def->left_out) || def->link_count < 0 ||
        (def->link_count && !(def->links && def->link_bulges)))
        return FAIL_ARGUMENT(
            error, "left_out must hold left_out_count names, and links and link_bulges link_count entries each");
    if (def->aim > LW_FIT_LEAST_LOSS || def->flags & ~(uint32_t)LW_FIT_SELF_SHAPES)
        return FAIL_ARGUMENT(error, "aim is %u and flags is %#x; they must be an LwFitAim and LwFitFlag bits", def->aim,
                             def->flags);
    if (def->aim == LW_FIT_LEAST_LOSS && !def->sphere_count)
        return FAIL_ARGUMENT(error, "to aim for the least loss, give the number of spheres to spend");
    if (def->aim == LW_FIT_LEAST_LOSS && def->flags & LW_FIT_SELF_SHAPES)
        return FAIL_ARGUMENT(error, "a model that keeps its real shapes against itself has no loss to lessen; aim for "
                                    "the least bulge");
    return LW_OK;
}

static bool fill_report(const Part *parts, size_t count, LwFit *fit)
{
    size_t spheres = 0;
    for (size_t i = 0; i < count; i++)
        spheres += parts[i].spheres.count;
    *fit = (LwFit){.spheres = NEW_ARRAY(Ball, spheres),
                   NEW_ARRAY(char *, count),
                   NEW_ARRAY(int32_t, count),
                   NEW_ARRAY(float, count)};
    if (!fit->spheres || !fit->names || !fit->counts || !fit->bulges)
        return false;
    LwFitInfo *info = &fit->info;
    *info = (LwFitInfo){sizeof *info, (const float *)fit->spheres, (const char *const *)fit->names, fit->counts,
                        fit->bulges};
    for (const Part *part = parts; part < parts + count; part++, info->link_count++) {
        if (!(fit->names[info->link_count] = text_copy(part->name)))
            return false;
        fit->counts[info->link_count] = (int32_t)part->spheres.count;
        fit->bulges[info->link_count] = part->bulge;
        info->bulge = fmax(info->bulge, part->bulge);
        for (size_t i = 0; i < part->spheres.count; i++)
            fit->spheres[info->sphere_count++] = part->spheres.items[i];
    }
    return true;
}

static int compare_losses(const void *first, const void *second)
{
    const SurveyedPair *a = first, *b = second;
    if (a->loss != b->loss)
        return a->loss > b->loss ? -1 : 1;
    return a->a != b->a ? a->a - b->a : a->b - b->b;
}

static bool fill_pairs(const SelfSurvey *survey, LwFit *fit)
{
    size_t count = survey->pairs.count;
    SurveyedPair *sorted = NEW_ARRAY(SurveyedPair, count);
    fit->losses = NEW_ARRAY(float, count);
    fit->tight_pairs = NEW_ARRAY(LinkPair, count);
    fit->disabled_pairs = NEW_ARRAY(LinkPair, survey->stuck.count);
    if (!sorted || !fit->losses || !fit->tight_pairs || !fit->disabled_pairs) {
        free(sorted);
        return false;
    }
    LwFitInfo *info = &fit->info;
    size_t tight = 0;
    for (size_t i = 0; i < count; i++)
        if (survey->pairs.items[i].loss > 0.0f)
            sorted[tight++] = survey->pairs.items[i];
    qsort(sorted, tight, sizeof *sorted, compare_losses);
    for (size_t i = 0; i < tight; i++) {
        fit->tight_pairs[i] = (LinkPair){sorted[i].a, sorted[i].b};
        fit->losses[i] = sorted[i].loss;
    }
    free(sorted);
    for (size_t i = 0; i < survey->stuck.count; i++)
        fit->disabled_pairs[i] = survey->stuck.items[i];
    info->free_share = (double)survey->free_samples.count / SURVEY_SAMPLES;
    info->loss = survey->loss;
    info->tight_pairs = (const int32_t *)fit->tight_pairs;
    info->tight_pair_losses = fit->losses;
    info->disabled_pairs = (const int32_t *)fit->disabled_pairs;
    info->tight_pair_count = (int32_t)tight;
    info->disabled_pair_count = (int32_t)survey->stuck.count;
    return true;
}

LwStatus fit_report(const Part *parts, size_t count, const SelfSurvey *survey, LwFit **fit, LwError *error)
{
    *fit = NEW(LwFit);
    if (*fit && fill_report(parts, count, *fit) && (!survey || fill_pairs(survey, *fit)))
        return LW_OK;
    lw_fit_release(*fit);
    *fit = NULL;
    return FAIL_MEMORY(error);
}

void lw_fit_release(LwFit *fit)
{
    if (!fit)
        return;
    for (int32_t i = 0; i < fit->info.link_count; i++)
        free(fit->names[i]);
    free(fit->spheres);
    free(fit->names);
    free(fit->counts);
    free(fit->bulges);
    free(fit->losses);
    free(fit->tight_pairs);
    free(fit->disabled_pairs);
    free(fit);
}

const LwFitInfo *lw_fit_info(const LwFit *fit)
{
    return fit ? &fit->info : NULL;
}

typedef struct PartWork {
    Part *part;
    const LwFitDef *def;
    FitTask *task;
} PartWork;

static LwStatus fit_part(const void *context, LwError *error)
{
    const PartWork *work = context;
    return fit_share(work->part, 1, work->def, work->task, error);
}

static LwStatus fit_obstacle(const LwObstacleDef *given, const LwFitDef *given_def, Part *part, LwFit **fit,
                             LwError *error)
{
    LwObstacleDef obstacle;
    LwFitDef def;
    if (!given)
        return fail_missing(error, "the obstacle");
    TRY(obstacle_def_read(given, &obstacle, error));
    TRY(fit_read_def(given_def, &def, error));
    if (def.left_out_count || def.link_count || def.aim || def.flags)
        return FAIL_ARGUMENT(error, "an obstacle has no links; left_out, links, aim and flags are for lw_model_fit");
    part->name = obstacle.name ? obstacle.name : "obstacle";
    obstacle.flags &= ~(uint32_t)LW_OBSTACLE_DISABLED;
    float padding = obstacle.padding;
    if (!(padding >= 0.0f && padding < LARGEST_LENGTH))
        return FAIL_ARGUMENT(error, "padding is %g; it must be finite and not negative", padding);
    obstacle.link = NULL;
    obstacle.touch_link_count = 0;
    obstacle.padding = 0.0f;
    TRY(shape_create(&obstacle, 1, &part->shape, error));
    part->finished = obstacle.kind == LW_SPHERE;
    if (part->finished && !LIST_PUSH(&part->spheres, (Ball){float3_at(obstacle.pose), obstacle.radius}))
        return FAIL_MEMORY(error);
    Progress progress = {def.progress, def.progress_context};
    FitTask task = {0};
    TRY(fit_task_run(&task, &progress, fit_part, &(PartWork){part, &def, &task}, error));
    TRY(progress_report(&progress, 1.0, error));
    for (size_t i = 0; i < part->spheres.count; i++)
        part->spheres.items[i].radius += padding;
    return fit_report(part, 1, NULL, fit, error);
}

LwFit *lw_obstacle_fit(const LwObstacleDef *obstacle, const LwFitDef *def, LwError *error)
{
    Part part = {0};
    LwFit *fit = NULL;
    LwStatus status = fit_obstacle(obstacle, def, &part, &fit, error);
    part_free(&part);
    return handle_or_null(status, fit, error);
}
