/* Fitting the links of a robot, or one obstacle, from solids that are in memory. */
#pragma once

#include "fit/self_survey.h"

/* Reads the caller's definition, and checks the numbers that need no model. */
LwStatus fit_read_def(const LwFitDef *given, LwFitDef *def, LwError *error);

/* Leaves each part with proven spheres. Each comes with a name, any goal of its own, and a shape or final spheres. */
LwStatus fit_share(Part *parts, size_t count, const LwFitDef *def, FitTask *task, LwError *error);

/* Copies the parts' spheres into a new fit, and what the survey has found unless that is NULL. */
LwStatus fit_report(const Part *parts, size_t count, const SelfSurvey *survey, LwFit **fit, LwError *error);

typedef struct RobotFit {
    const LwModel *model;
    const LwFitDef *def;
    Part *parts;          /* as for fit_share */
    const int32_t *links; /* the model's link of each part */
    size_t count;
} RobotFit;

/* The spheres are those of *fit, not those that the parts are left with. Release *fit even if this fails. */
LwStatus fit_robot_links(const RobotFit *robot, Progress *progress, LwFit **fit, LwError *error);
