/* What a robot tells its caller of its joints, and of the numbers of a configuration. */
#pragma once

#include "robot/model.h"

#include <leeway/joints.h>

typedef struct JointInfo {
    LwJointInfo joints;
    /* For each number, as LwRobotInfo has them. */
    const char *const *number_names;
    const float *limits;
    const int32_t *number_types;
} JointInfo;

/* A zeroed info may be freed, and so may one for which this returned false because memory ran out. */
bool joint_info_build(const LwModel *model, const Layout *layout, JointInfo *info);
void joint_info_free(JointInfo *info);
