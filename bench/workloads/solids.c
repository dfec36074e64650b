/* Workloads of a robot whose links are solids. */
#include "workloads.h"
#include "workloads/arm.h"

#include <stdlib.h>
#include <string.h>

static void random_config(const LwRobotInfo *info, Random *random, float *config)
{
    for (int32_t joint = 0; joint < info->joint_count; joint++) {
        const float *limits = info->limits + 2 * (ptrdiff_t)joint;
        config[joint] = (float)random_between(random, fmax(limits[0], -M_PI), fmin(limits[1], M_PI));
    }
}

/* From a free configuration, if a few tries find one, by 1 rad toward any other. */
static void random_edge(const Workload *made, LwValidator *validator, int32_t env, Random *random, float *edge)
{
    enum { TRIES = 20 };
    const LwRobotInfo *info = lw_robot_info(made->robot);
    float *end = edge + info->joint_count, length = 0.0f;
    int tries = 0;
    do
        random_config(info, random, edge);
    while (!lw_config_is_free(made->world, validator, env, edge, &last_error) && ++tries < TRIES);
    random_config(info, random, end);
    for (int32_t joint = 0; joint < info->joint_count; joint++)
        length = hypotf(length, end[joint] - edge[joint]);
    for (int32_t joint = 0; joint < info->joint_count; joint++)
        end[joint] = edge[joint] + (end[joint] - edge[joint]) / length;
}

static LwRobot *robot_of(LwDevice *device, LwModel *model)
{
    LwRobot *robot = must_have(lw_robot_create(device, must_have(model), NULL, &last_error));
    lw_model_release(model);
    return robot;
}

static void choose_robot(LwDevice *device, Workload *made)
{
    if (made->urdf)
        made->robot =
            robot_of(device, lw_model_create(LW_DEF(LwModelDef, .path = made->urdf, .srdf = made->srdf), &last_error));
    if (made->robot && lw_robot_info(made->robot)->solid_count)
        return;
    lw_robot_release(made->robot);
    made->urdf = made->srdf = NULL;
    made->robot = robot_of(device, solid_arm_model());
}

Workload workload_of_solids(LwDevice *device, Workload shape)
{
    Workload made = shape;
    choose_robot(device, &made);
    bool edges = made.input == INPUT_EDGES;
    made.horizon = edges ? 8 : 64;
    made.sphere_count = 1;
    made.width = (int64_t)lw_robot_info(made.robot)->joint_count * (edges ? 2 : 1);
    made = workload_blank(made);
    Random random = {12};
    LwValidator *validator = must_have(lw_validator_create(made.robot, NULL, NULL, &last_error));
    for (int64_t i = 0; i < workload_count(&made); i++) {
        if (edges)
            random_edge(&made, validator, made.env_idx[i / made.horizon], &random, made.values + i * made.width);
        else
            random_config(lw_robot_info(made.robot), &random, made.values + i * made.width);
    }
    lw_validator_release(validator);
    return made;
}
