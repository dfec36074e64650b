/* The columns of a robot's gradients and Jacobians, in the convention that its model asks for. */
#pragma once

#include "robot/robot.h"

/* What one of the model's joints moves. */
typedef struct JointBody {
    int32_t body; /* 0 if the joint stands still */
    Pose link;    /* the joint's child, in the body's frame */
} JointBody;

/* Fills in the parts' freedoms, from their bodies and from `moved`, which has an item for each joint. False if memory
 * ran out. */
bool freedoms_build(const LwModel *model, const Layout *layout, const JointBody *moved, Parts *parts);
