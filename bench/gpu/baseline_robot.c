#include "baseline_robot.h"

#include "gpu.h"
#undef COUNT_OF /* the library has its own */
#include "robot/model.h"

#include <stdlib.h>
#include <string.h>

static int32_t column_of(const LwRobotInfo *info, const char *joint)
{
    for (int32_t column = 0; column < info->joint_count; column++)
        if (strcmp(info->joint_names[column], joint) == 0)
            return column;
    return -1;
}

/* Returns whether the baseline can move this link. */
static bool describe_link(const LwModel *model, const LwRobotInfo *info, int32_t index, BaselineLink *link)
{
    *link = (BaselineLink){.pose = {0, 0, 0, 1}, .parent = model_parent(model, index), .column = -1};
    if (link->parent < 0)
        return true;
    const ModelJoint *joint = model->joints.items + model->links.items[index].joint;
    pose_to_floats(joint->origin, link->pose);
    for (int axis = 0; axis < 3; axis++)
        link->axis[axis] = (float)joint->axis[axis];
    link->column = column_of(info, joint->name);
    link->slides = joint->type == LW_JOINT_PRISMATIC;
    return link->parent < index && joint->type <= LW_JOINT_PRISMATIC &&
           (joint->type == LW_JOINT_FIXED || link->column >= 0);
}

/* The topmost link that this one is fixed to. */
static int32_t body_of(const BaselineLink *links, int32_t link)
{
    while (links[link].column < 0 && links[link].parent >= 0)
        link = links[link].parent;
    return link;
}

static bool is_parent_body(const BaselineLink *links, int32_t parent, int32_t body)
{
    return links[body].parent >= 0 && body_of(links, links[body].parent) == parent;
}

static bool is_checked(const LwModel *model, const BaselineLink *links, int32_t a, int32_t b)
{
    for (size_t i = 0; i < (size_t)model->ignored.count; i++) {
        LinkPair pair = model->ignored.items[i];
        if ((pair.a == a && pair.b == b) || (pair.a == b && pair.b == a))
            return false;
    }
    a = body_of(links, a);
    b = body_of(links, b);
    return a != b && (model->checks_neighbours || !(is_parent_body(links, a, b) || is_parent_body(links, b, a)));
}

bool baseline_robot_make(const Scenario *scenario, BaselineRobot *robot)
{
    const LwRobotInfo *info = lw_robot_info(scenario->workload.robot);
    int32_t spheres = info->sphere_count;
    BaselineLink links[BASELINE_LINKS];
    if (info->link_count > BASELINE_LINKS || spheres > BASELINE_SPHERES || !spheres)
        return false;
    for (int32_t link = 0; link < info->link_count; link++)
        if (!describe_link(scenario->model, info, link, links + link))
            return false;
    BaselinePair *pairs = allocate((int64_t)spheres * spheres, sizeof *pairs);
    uint32_t count = 0;
    for (int32_t a = 0; a < spheres; a++)
        for (int32_t b = a + 1; b < spheres; b++)
            if (is_checked(scenario->model, links, info->sphere_links[a], info->sphere_links[b]))
                pairs[count++] = (BaselinePair){(uint16_t)a, (uint16_t)b};
    *robot = (BaselineRobot){
        .links = copy_to_gpu(links, (size_t)info->link_count * sizeof *links),
        .spheres = copy_to_gpu(info->spheres, (size_t)spheres * sizeof(float[4])),
        .sphere_links = copy_to_gpu(info->sphere_links, (size_t)spheres * sizeof(int32_t)),
        .pairs = copy_to_gpu(pairs, (count + 1) * sizeof *pairs),
        .link_count = (uint32_t)info->link_count,
        .joint_count = (uint32_t)info->joint_count,
        .sphere_count = (uint32_t)spheres,
        .pair_count = count,
    };
    free(pairs);
    return true;
}

void baseline_robot_release(BaselineRobot *robot)
{
    release_on_gpu(robot->links);
    release_on_gpu(robot->spheres);
    release_on_gpu(robot->sphere_links);
    release_on_gpu(robot->pairs);
}
