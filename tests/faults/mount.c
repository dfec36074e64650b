#include "faults.h"

static void assemble(Story *story)
{
    LwError *error = &story->error;
    LwModel *model, *part;
    static char bytes[1 << 15];
    CALL(story, model = lw_model_create(LW_DEF(LwModelDef, .path = INPUTS "assembly/cell.yml"), error));
    CALL(story, part = lw_model_create(LW_DEF(LwModelDef, .path = INPUTS "named/robot.urdf"), error));
    STATUS(story, lw_model_add_configuration(part, "home", (float[]){0.5f}, 1, error));
    STATUS(story, lw_model_mount(model, LW_DEF(LwMountDef, part, "last/", .type = LW_JOINT_FLOATING), error));
    STATUS(story, lw_model_add_virtual_joint(model, LW_JOINT_PLANAR, error));
    note(story, bytes, (size_t)lw_model_serialize(model, bytes, sizeof bytes, NULL));
    lw_model_release(model);
    lw_model_release(part);
}

Test(faults, mounting_robots)
{
    fail_each_place_in(assemble);
}
