/* What a model has so far, and a robot's links by name. */
#include "base/def.h"
#include "robot/model.h"
#include "world/names.h"

LwStatus lw_model_info(const LwModel *model, LwModelInfo *info, LwError *error)
{
    if (!model)
        return fail_missing(error, "the model");
    if (!info)
        return FAIL_ARGUMENT(error, "pass an LwModelInfo whose size is set to sizeof(LwModelInfo)");
    TRY(def_check_size(DEF_TYPE(LwModelInfo), info->size, error));
    *info = (LwModelInfo){info->size, model->name, .link_count = (int32_t)model->links.count,
                          .sphere_count = (int32_t)model->spheres.count, .solid_count = (int32_t)model->solids.count};
    for (size_t i = 0; i < model->joints.count; i++)
        info->joint_count += model->joints.items[i].type != LW_JOINT_FIXED && !model->joints.items[i].piece;
    return LW_OK;
}

int32_t lw_robot_find_link(const LwRobot *robot, const char *name, LwError *error)
{
    int32_t link = -1;
    LwStatus status = !robot  ? fail_missing(error, "the robot")
                      : !name ? FAIL_ARGUMENT(error, "the link's name is NULL")
                              : robot_info_need_link(lw_robot_info(robot), name, &link, error);
    return index_or_none(status, link, error);
}
