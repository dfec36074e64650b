/* A robot's masks come in sets, with one mask for each of its shapes. The sets repeat along the rows of a batch. */
#pragma once

#include "layout/robot_params.h"

/* Its spheres, its solids and its held spheres. */
LW_ANYWHERE uint32_t masks_in_set(const RobotArgs *args)
{
    return (uint32_t)args->robot.sphere_count + (uint32_t)args->robot.solids.count + (uint32_t)args->masked_held_count;
}

LW_ANYWHERE bool masks_differ_by_row(const RobotArgs *args)
{
    return args->query.masks.items && args->query.masks.count > masks_in_set(args);
}

/* Where the set of a row starts. A bind makes sure that 32 bits are enough. */
LW_ANYWHERE uint32_t first_mask_of(const RobotArgs *args, int64_t row)
{
    if (!masks_differ_by_row(args))
        return 0;
    return ((uint32_t)args->query.mask_phase + (uint32_t)row * masks_in_set(args)) % (uint32_t)args->query.masks.count;
}
