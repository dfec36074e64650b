/* Fits a robot's links and measures the free configurations that their spheres lose. For the least loss it fits again
 * and again, each time with less bulge allowed where earlier spheres overlapped needlessly, and keeps the best. */
#include "fit/fit.h"

enum { LOSS_ROUNDS = 6 };
/* Unless the caller sets a limit, the worst bulge may grow by this factor. */
#define BULGE_GROWTH 1.2f
/* At first, a place with this share of the free samples pinched near it gets about a third less bulge. */
#define FIRST_PINCHED_SHARE 0.008f

typedef struct RobotWork {
    const RobotFit *robot;
    FitTask *task;
    LwFit **best;
} RobotWork;

/* Makes the parts' present spheres the best fit. */
static LwStatus keep(const RobotWork *work, const SelfSurvey *survey, LwError *error)
{
    lw_fit_release(*work->best);
    return fit_report(work->robot->parts, work->robot->count, survey, work->best, error);
}

static LwStatus lessen_loss(const RobotWork *work, SelfSurvey *survey, const LwFitDef *def, LwError *error)
{
    const RobotFit *robot = work->robot;
    float least_bulge = (float)lw_fit_info(*work->best)->bulge, pinched_share = FIRST_PINCHED_SHARE;
    float most_bulge = robot->def->bulge > 0.0f ? robot->def->bulge : BULGE_GROWTH * least_bulge;
    for (int round = 1; round < LOSS_ROUNDS && lw_fit_info(*work->best)->loss > 0.0 && most_bulge > least_bulge;
         round++) {
        for (Part *part = robot->parts; part < robot->parts + robot->count; part++) {
            part_restart(part);
            part->pinches.bulge = part->own_goal ? 0.0f : smaller(most_bulge, 2.0f * least_bulge);
            part->pinches.weight = 1.0f / (pinched_share * (float)survey->free_samples.count * (float)round);
        }
        TRY(fit_share(robot->parts, robot->count, def, work->task, error));
        if (!self_survey_spheres(survey, true))
            return FAIL_MEMORY(error);
        float bulge = 0.0f;
        for (const Part *part = robot->parts; part < robot->parts + robot->count; part++)
            bulge = larger(bulge, part->bulge);
        if (bulge <= most_bulge && survey->loss < lw_fit_info(*work->best)->loss)
            TRY(keep(work, survey, error));
        /* The next round aims just under the limit. */
        float room = (0.97f * most_bulge - bulge) / (most_bulge - least_bulge);
        pinched_share *= powf(8.0f, -smaller(larger(room, -1.0f), 1.0f));
    }
    return LW_OK;
}

static LwStatus fit_and_survey(const RobotWork *work, SelfSurvey *survey, LwError *error)
{
    const RobotFit *robot = work->robot;
    LwFitDef def = *robot->def;
    bool for_loss = def.aim == LW_FIT_LEAST_LOSS;
    def.bulge = for_loss ? 0.0f : def.bulge;
    work->task->stages = for_loss ? LOSS_ROUNDS : 1;
    if (!self_survey_start(survey, robot->model, robot->parts, robot->links, robot->count, work->task))
        return FAIL_MEMORY(error);
    TRY(fit_share(robot->parts, robot->count, &def, work->task, error));
    if (!(def.flags & LW_FIT_SELF_SHAPES) && !self_survey_spheres(survey, for_loss))
        return FAIL_MEMORY(error);
    TRY(keep(work, survey, error));
    return for_loss ? lessen_loss(work, survey, &def, error) : LW_OK;
}

static LwStatus run(const void *context, LwError *error)
{
    SelfSurvey survey;
    LwStatus status = fit_and_survey(context, &survey, error);
    self_survey_free(&survey);
    return status;
}

LwStatus fit_robot_links(const RobotFit *robot, Progress *progress, LwFit **fit, LwError *error)
{
    FitTask task = {0};
    return fit_task_run(&task, progress, run, &(RobotWork){robot, &task, fit}, error);
}
