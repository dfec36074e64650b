/* Turns a model's links and joints into the bodies that kernels move. */
#pragma once

#include "robot/robot.h"

/* Fills in the parts' bodies, links and freedoms, and sets each link's pose in its body's frame. The bodies are in
 * depth-first order. False if memory ran out. */
bool bodies_build(const LwModel *model, const Layout *layout, Parts *parts, Pose *poses);
