#include "faults.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define URDF INPUTS "named/robot.urdf"

static void read_configs(Story *story)
{
    const char *const paths[] = {INPUTS "config/robot.yml", INPUTS "config/robot.xrdf"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        LwModel *model;
        CALL(story, model = lw_model_create(LW_DEF(LwModelDef, .path = paths[i], .urdf = URDF), &story->error));
        lw_model_release(model);
    }
}

Test(faults, reading_robot_yaml_and_xrdf)
{
    fail_each_allocation_in(read_configs);
}

static void note_and_remove(Story *story, const char *path)
{
    char text[1 << 14];
    FILE *stream = fopen(path, "rb");
    cr_assert(stream, "%s", path);
    note(story, text, fread(text, 1, sizeof text, stream));
    fclose(stream);
    remove(path);
}

static void fit_and_save(Story *story)
{
    LwError *error = &story->error;
    LwModel *model;
    CALL(story, model = lw_model_create(LW_DEF(LwModelDef, .path = URDF, .srdf = INPUTS "srdf/robot.srdf"), error));
    LwFit *fit;
    CALL(story, fit = lw_model_fit(model, LW_DEF(LwFitDef, .sphere_count = 5, .threads = 1), error));
    lw_fit_release(fit);
    STATUS(story, lw_model_save(model, LW_DEF(LwModelSaveDef, .urdf = "robot.urdf", .srdf = "robot.srdf"), error));
    lw_model_release(model);
    note_and_remove(story, "robot.urdf");
    note_and_remove(story, "robot.srdf");
}

Test(faults, fitting_and_saving_a_robot)
{
    char folder[] = "/tmp/leeway-faults-XXXXXX";
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    fail_each_place_in(fit_and_save);
    cr_expect_eq(rmdir(folder), 0);
}

static const char filtered_urdf[] =
    "<robot><link name='a'><collision><geometry><sphere radius='1'/></geometry></collision></link>"
    "<link name='b'><collision><geometry><sphere radius='1'/></geometry></collision></link>"
    "<joint name='j' type='prismatic'><parent link='a'/><child link='b'/><limit lower='0' upper='9'/></joint>"
    "<drake:collision_filter_group name='g'><drake:member link='a'/><drake:member link='b'/>"
    "<drake:member_group name='g'/><drake:ignored_collision_filter_group "
    "name='g'/></drake:collision_filter_group></robot>";

static const char planning_scene[] =
    "robot_state: {joint_state: {name: [j], position: [1]}, multi_dof_joint_state: {joint_names: [v], transforms: "
    "[{translation: [1, 0, 0]}]}}\n"
    "link_padding: [{link_name: b, padding: 0.5}]\n"
    "allowed_collision_matrix: {entry_names: [a, b], entry_values: [[false, false], [false, false]]}\n"
    "world: {collision_objects: [{id: x, header: {frame_id: b}, primitives: [{type: 2, dimensions: [1]}], "
    "subframe_names: [s], subframe_poses: [{}]},"
    " {id: y, header: {frame_id: x/s}, primitives: [{type: 2, dimensions: [1]}]}]}\n";

static void read_scene_for_a_robot(Story *story)
{
    LwError *error = &story->error;
    LwModel *model;
    float base[7];
    char bytes[4000];
    CALL(story, model = lw_model_create(LW_DEF(LwModelDef, .text = filtered_urdf), error));
    CALL(story, story->world = lw_world_create(story->device, NULL, error));
    STATUS(story,
           lw_world_read(
               story->world,
               LW_DEF(LwSceneDef, .text = planning_scene, .model = model, .base_poses = base, .base_count = 1), error));
    commit_and_note(story);
    note(story, base, sizeof base);
    note(story, bytes, (size_t)lw_model_serialize(model, bytes, sizeof bytes, NULL));
    lw_model_release(model);
}

Test(faults, reading_a_moveit_scene_for_a_robot)
{
    fail_each_allocation_in(read_scene_for_a_robot);
}
