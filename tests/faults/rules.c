#include "faults.h"

#define URDF INPUTS "named/robot.urdf"

static void note_rules(Story *story)
{
    commit_and_note(story);
    for (int32_t env = 0; env <= lw_world_env_count(story->world); env++) {
        LwRuleDef rule = {.size = sizeof rule};
        for (int64_t place = 0; (place = lw_world_next_rule(story->world, env, place, &rule)) >= 0;)
            note(story, (const float[]){(float)env, (float)rule.verdict, rule.margin, rule.padding}, 4 * sizeof(float));
    }
}

static void rule_and_hold(Story *story)
{
    LwError *error = &story->error;
    LwModel *model;
    LwRobot *robot;
    CALL(story, model = lw_model_create(LW_DEF(LwModelDef, .path = URDF), error));
    CALL(story, story->world = lw_world_create(story->device, NULL, error));
    LwWorld *world = story->world;
    STATUS(story,
           lw_world_read(world, LW_DEF(LwSceneDef, .path = INPUTS "moveit/holding.yaml", .model = model), error));
    note_rules(story);
    lw_model_release(model);

    CALL(story, model = lw_model_create(NULL, error));
    STATUS(story, lw_model_add_link(model, LW_DEF(LwLinkDef, .name = "d"), error));
    CALL(story, robot = lw_robot_create(story->device, model, NULL, error));
    lw_model_release(model);
    CALL(story, lw_world_duplicate_env(world, 0, error) == 1);
    STATUS(story, lw_world_set_rule(world, LW_DEF(LwRuleDef, .a = "d", .padding = 0.5f, .robot = robot), error));
    STATUS(story, lw_world_set_rule(world, LW_DEF(LwRuleDef, .a = "cup", .padding = 0.25f), error));
    STATUS(story, lw_world_set_rule(world, LW_DEF(LwRuleDef, .a = "cup", .b = "wall", .margin = 0.1f), error));
    note_rules(story);
    STATUS(story, lw_world_detach(world, LW_DEF(LwGraspDef, .robot = robot, .name = "cup"), error));
    note_rules(story);
    STATUS(story, lw_world_attach(world,
                                  LW_DEF(LwGraspDef, .robot = robot, .name = "wall", .link = "d",
                                         .touch_links = (const char *[]){"d"}, .touch_link_count = 1),
                                  error));
    note_rules(story);
    lw_robot_release(robot);
}

Test(faults, rules_and_held_objects)
{
    fail_each_allocation_in(rule_and_hold);
}
