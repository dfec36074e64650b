/* The groups of spheres in one environment: the robot's own, then one for each sphere that it holds there. */
#pragma once

#include "layout/robot_masks.h"
#include "robot/transform.h"

LW_INLINE int32_t held_in(const RobotArgs *args, int32_t env)
{
    return env < args->held_env_count ? args->held_count : 0;
}

/* A held sphere as a group, whose one index is beyond the robot's spheres. The group is empty if the sphere is off or
 * unusable, and its link is then -1 if it is unusable. */
LW_OUTLINE SphereGroup held_group(const RobotArgs *args, int32_t env, int32_t held)
{
    const RobotParams *robot = &args->robot;
    int64_t row = (int64_t)env * args->held_count + held;
    const float *sphere = args->held_spheres + 4 * row;
    Float3 centre = float3_of(lw_ldg(sphere), lw_ldg(sphere + 1), lw_ldg(sphere + 2));
    SphereGroup group = {{0.0f, 0.0f, 0.0f, lw_ldg(sphere + 3)}, 0, 0, 0, 0, 0.0f, 0.0f, 0, 0};
    if (group.bound.w < 0.0f)
        return group;
    group.link = lw_ldg(args->held_links + row);
    if ((uint32_t)group.link >= (uint32_t)robot->link_count ||
        !(fabsf(centre.x) + fabsf(centre.y) + fabsf(centre.z) + group.bound.w < 1e9f)) {
        group.link = -1;
        return group;
    }
    RobotLink link = lw_ldg(robot->links + group.link);
    Transform frame = transform_of(link.frame);
    centre = vec3_first(transform_point(&frame, vec3_of(centre)));
    Float4 bound = {centre.x, centre.y, centre.z, group.bound.w};
    group.bound = bound;
    group.body = link.body;
    group.lever = float3_length(centre);
    group.first = (uint32_t)(robot->sphere_count + held);
    group.end = group.first + 1;
    return group;
}

/* Where a held sphere is on its body, for the output. One that is off has the radius -1, and one that is unusable NaN.
 */
LW_INLINE Float4 held_sphere_on_body(const RobotArgs *args, int32_t env, int32_t held, int32_t *body)
{
    Float4 none = {0.0f, 0.0f, 0.0f, -1.0f}, unusable = {NAN, NAN, NAN, NAN};
    *body = 0;
    if (env < 0 || !held_in(args, env))
        return none;
    SphereGroup group = held_group(args, env, held);
    *body = group.body;
    return group.link < 0 ? unusable : group.first < group.end ? group.bound : none;
}

LW_INLINE SphereGroup group_in(const RobotArgs *args, int32_t env, int32_t index)
{
    const RobotParams *robot = &args->robot;
    return index < robot->group_count ? lw_ldg(robot->groups + index)
                                      : held_group(args, env, index - robot->group_count);
}

/* One of the group's spheres, in its body's frame. */
LW_INLINE Float4 group_sphere(const RobotParams *robot, const SphereGroup *group, uint32_t index)
{
    return index < (uint32_t)robot->sphere_count ? lw_ldg(robot->spheres + index) : group->bound;
}

/* Whether the group is a held sphere that is allowed to touch the link. */
LW_INLINE bool may_touch(const RobotArgs *args, int32_t env, const SphereGroup *group, int32_t link)
{
    int64_t held = (int64_t)group->first - args->robot.sphere_count;
    return held >= 0 && args->may_touch &&
           lw_ldg(args->may_touch + ((int64_t)env * args->held_count + held) * args->robot.link_count + link);
}

/* Whether a held sphere is checked against another group. */
LW_INLINE bool held_is_checked(const RobotArgs *args, int32_t env, const SphereGroup *held, const SphereGroup *other)
{
    const RobotLink *links = args->robot.links;
    return other->first < other->end &&
           lw_ldg(&links[other->link].rigid_root) != lw_ldg(&links[held->link].rigid_root) &&
           !may_touch(args, env, held, other->link) && !may_touch(args, env, other, held->link);
}

/* The caller's number for the shape that is the sphere at this index. Held spheres come after the solids. */
LW_INLINE int32_t sphere_shape(const RobotArgs *args, uint32_t index)
{
    const RobotParams *robot = &args->robot;
    return index < (uint32_t)robot->sphere_count ? lw_ldg(&robot->sphere_names[index].index)
                                                 : (int32_t)(index + robot->solids.count);
}

/* As LW_HELD_SPHERE. */
enum { FIRST_HELD_NAME = -3 };

/* What world_contact and self_contact call the group. A list of contacts names its shapes instead. */
LW_INLINE int32_t group_name(const RobotArgs *args, const SphereGroup *group)
{
    int32_t held = (int32_t)group->first - args->robot.sphere_count;
    return held >= 0 && args->names_held && args->query.mode != MODE_CONTACTS ? FIRST_HELD_NAME - held : group->link;
}

/* The mask of the sphere at this index, which says what groups of obstacles it meets. Its set starts at `first`. */
LW_INLINE uint32_t sphere_mask_from(const RobotArgs *args, uint32_t first, uint32_t index)
{
    if (!args->query.masks.items)
        return UINT32_MAX;
    uint32_t shape = (uint32_t)sphere_shape(args, index);
    return shape < masks_in_set(args) ? lw_ldg_at(args->query.masks, first + shape) : UINT32_MAX;
}

#if !LW_CUDA
/* The CPU's kernels are given one set of masks at a time. */
LW_INLINE uint32_t sphere_mask(const RobotArgs *args, uint32_t index)
{
    return sphere_mask_from(args, 0, index);
}
#endif
