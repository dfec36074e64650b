/* Making a robot and a validator for it, when memory runs out. */
#include "faults.h"

static void validate_an_edge(Story *story)
{
    LwError *error = &story->error;
    LwModel *model;
    LwRobot *robot;
    LwValidator *validator;
    const LwModelDef *def =
        LW_DEF(LwModelDef, .path = SOURCE_DIR "/data/arm.urdf", .srdf = SOURCE_DIR "/data/arm.srdf");
    CALL(story, model = lw_model_create(def, error));
    CALL(story, robot = lw_robot_create(story->device, model, NULL, error));
    CALL(story, validator = lw_validator_create(robot, NULL, NULL, error));
    CALL(story, story->world = lw_world_create(story->device, NULL, error));
    commit_and_note(story);
    const float start[8] = {0, 0.4f, 0, 1.7f, 0, 0, 0, 0.04f}, end[8] = {1, 0.4f, 0, 1.7f, 0, 0, 0, 0.04f};
    cr_assert(lw_edge_is_free(story->world, validator, 0, start, end, error) == 1);
    lw_validator_release(validator);
    lw_robot_release(robot);
    lw_model_release(model);
}

Test(faults, making_a_robot_and_a_validator)
{
    fail_each_place_in(validate_an_edge);
}
