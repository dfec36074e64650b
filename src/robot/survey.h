/* What lw_robot_create reports of the pairs of links that a robot checks. */
#pragma once

#include "robot/robot.h"

typedef struct Survey {
    const LwModel *model;
    const Layout *layout;
    const Parts *parts;
    const RobotSolids *solids; /* not yet uploaded */
} Survey;

/* Counts the pairs of links that have shapes to check, and warns of those that always overlap. */
LwStatus survey_pairs(const Survey *survey, const LwRobotDef *def, int32_t *count, LwError *error);
