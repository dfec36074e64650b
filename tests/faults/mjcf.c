#include "faults.h"

static void read_robot_and_scene(Story *story, const char *path)
{
    LwError *error = &story->error;
    LwModel *model;
    static char bytes[1 << 15];
    int64_t size;
    CALL(story, model = lw_model_create(LW_DEF(LwModelDef, .path = path), error));
    STATUS(story, lw_world_read(story->world, LW_DEF(LwSceneDef, .path = path, .model = model), error));
    CALL(story, (size = lw_model_serialize(model, bytes, sizeof bytes, error)) >= 0);
    note(story, bytes, (size_t)size);
    CALL(story, (size = lw_model_checked_pairs(model, NULL, 0, error)) >= 0);
    note(story, &size, sizeof size);
    lw_model_release(model);
    commit_and_note(story);
}

static void read_robot_formats(Story *story)
{
    CALL(story, story->world = lw_world_create(story->device, NULL, &story->error));
    read_robot_and_scene(story, INPUTS "mjcf/robot.xml");
    read_robot_and_scene(story, INPUTS "named/files.xml");
    const char *const scenes[] = {INPUTS "scene/new.scene", INPUTS "named/cell.urdf"};
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
        STATUS(story, lw_world_read(story->world, LW_DEF(LwSceneDef, .path = scenes[i]), &story->error));
        commit_and_note(story);
    }
}

Test(faults, reading_mjcf_and_scenes_in_the_formats_of_robots)
{
    fail_each_place_in(read_robot_formats);
}
