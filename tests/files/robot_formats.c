/* Scenes from URDF, MJCF and MoveIt's .scene text. */
#include "robot_scratch.h"

ROBOT_SUITE(robot_formats);

#define EXPECT_CLOSE(got, wanted) cr_expect(fabs((got) - (wanted)) < 1e-4, "%s is %g", #got, (double)(got))
#define EXPECT_SLOT(world, name, slot) cr_expect_eq(lw_obstacle_find(world, 0, name, NULL), slot)

Test(robot_formats, a_urdf_of_fixed_links_is_a_scene)
{
    put("cell.urdf",
        "<robot>" URDF_LINK("world", "") URDF_LINK("lamp", "<visual/>") URDF_LINK(
            "bench",
            BALL_OF(0.1) "<collision><origin xyz='1 0 0'/><geometry><box size='1 0.2 0.2'/></geometry></collision>")
            URDF_JOINT("a", "fixed", "world", "bench", "<origin xyz='0 0 1' rpy='0 0 1.5707963'/>")
                URDF_JOINT("b", "continuous", "bench", "lamp", "") "</robot>");
    LwWorld *world = read_scene("cell.urdf");
    EXPECT_SAYS(warnings, "\"lamp\" has a <visual> but no collision geometry");
    EXPECT_DISTANCE(world, 0, 2, 1, 0.5);
    EXPECT_DISTANCE(world, 0, -1, 1, 0.9);
    EXPECT_SLOT(world, "bench/1", 1);
}

Test(robot_formats, a_urdf_scene_drops_nothing)
{
    put("door.urdf", "<robot>" FOUR_BALLS "</robot>");
    expect_file_refused("door.urdf", "link \"b\" moves with joint \"b\"");
    put("mesh.urdf", "<robot><link name='a'><collision><geometry><mesh "
                     "filename='absent.stl'/></geometry></collision></link></robot>");
    expect_file_refused("mesh.urdf", "absent.stl");
    put("parts.urdf", "<robot>" URDF_LINK("a", BALL_OF(1)) URDF_LINK("b", BALL_OF(1)) "</robot>");
    expect_file_refused("parts.urdf", "no joint joins");
}

#define NO_POSE "0 0 0\n0 0 0 1\n"
#define COLOUR "0 0 0 0\n"

Test(robot_formats, scene_text_has_poses_with_w_last_and_a_cylinders_radius_first)
{
    put("cell.txt", "(noname)+\r\n*  two parts \r\n0 0 1\r\n0 0.70710678 0 0.70710678\n2\n"
                    "cylinder\n0.1 1\n0 0 1\n0 0 0 1\n" COLOUR "mesh\n3 1\n0 0 0\n0 1 0\n1 0 0\n0 1 2\n" NO_POSE COLOUR
                    "1\nthe tip\n" NO_POSE "* ball\n5 0 0\n0 0 0 1\n1\nsphere\n1\n" NO_POSE COLOUR "0\n.");
    LwWorld *world = read_scene("cell.txt");
    EXPECT_DISTANCE(world, 2, 0, 1, 0.5);
    EXPECT_DISTANCE(world, -0.3f, 0.2f, 0.8f, 0.3);
    EXPECT_DISTANCE(world, 7, 0, 0, 1.0);
    EXPECT_SLOT(world, "two parts/1", 1);
    EXPECT_SLOT(world, "ball", 2);
}

Test(robot_formats, scene_text_of_the_older_form_has_no_object_poses)
{
    put("cell.scene", "cell\n* floor\n1\nplane\n0 0 2 2\n" NO_POSE COLOUR ".\n");
    LwWorld *world = read_scene("cell.scene");
    EXPECT_DISTANCE(world, 3, 3, 0, 1.0);
}

Test(robot_formats, broken_scene_text_is_refused_at_its_line)
{
    const char *const cases[][2] = {
        {"cell\n* a\n1\nsphere\n1\n" NO_POSE COLOUR, "cut short"},
        {"cell\n* a\n1\nbox\n1 1\n" NO_POSE COLOUR ".\n", "line 5: object \"a\": the size of a box must be 3 numbers"},
        {"cell\n* a\n1\nsphere\n0,5\n" NO_POSE COLOUR ".\n", "\"0,5\""},
        {"cell\n* a\n1\ncone\n1 1\n" NO_POSE COLOUR ".\n", "give a cone as a mesh"},
        {"cell\n* a\n0\nsphere\n1\n" NO_POSE COLOUR ".\n", "\"sphere\" stands where"},
        {"* a\n1\nsphere\n1\n" NO_POSE COLOUR ".\n", "the first line is the scene's name"},
        {"cell\n.\n* a\n1\nsphere\n1\n" NO_POSE COLOUR ".\n", "more after the full stop"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put("cell.scene", "%s", cases[i][0]);
        expect_file_refused("cell.scene", cases[i][1]);
    }
}

Test(robot_formats, a_heightfield_has_its_first_row_at_the_greatest_y_and_a_base)
{
    put("hill.xml",
        "<mujoco><asset><hfield name='h' nrow='2' ncol='3' size='4 1 2 0.5' elevation='7 5 5  5 5 5'/></asset>"
        "<worldbody><geom type='hfield' hfield='h'/></worldbody></mujoco>");
    LwWorld *world = read_scene("hill.xml");
    EXPECT_DISTANCE(world, -4, 1, 3, 1.0);
    EXPECT_DISTANCE(world, 3, 0, 0.25f, 0.25);
    EXPECT_DISTANCE(world, 3, 0, -1, 0.5);
}

static LwStatus read_for(LwModel *model, LwWorld *world, const char *path)
{
    warnings[0] = 0;
    LwStatus status =
        lw_world_read(world, LW_DEF(LwSceneDef, .path = path, .model = model, .warn = note_warning), &last_error);
    return status == LW_OK ? lw_world_commit(world, &last_error) : status;
}

/* The base sinks into the floor. The hand's probe passes through the floor, but not through the wall. */
static const char cell[] =
    "<mujoco><worldbody><geom name='floor' type='plane'/>"
    "<body name='base'><geom size='0.2'/><body name='hand' pos='1 0 1'><joint type='slide' axis='1 0 0'/>"
    "<joint type='slide'/><geom size='0.1'/><geom name='probe' size='0.1' pos='0.5 0 -0.5' contype='2' "
    "conaffinity='2'/>"
    "</body></body><body pos='4 0 0'><geom name='wall' type='box' size='1 1 9' "
    "contype='3'/></body></worldbody></mujoco>";

Test(robot_formats, without_its_robot_an_mjcf_scene_is_every_fixed_geom)
{
    put("cell.xml", "%s", cell);
    LwWorld *world = read_scene("cell.xml");
    EXPECT_SAYS(warnings, "2 geoms on bodies that have joints, such as \"hand\", are left out");
    EXPECT_DISTANCE(world, 1, 0, 1, 1.0);
    EXPECT_DISTANCE(world, 0, 0, 1, 0.8);
    EXPECT_SLOT(world, "wall", 2);
}

Test(robot_formats, a_robot_and_the_scene_of_its_own_file_test_what_mujoco_would)
{
    put("cell.xml", "%s", cell);
    LwModel *model = load_model((LwModelDef){.path = "cell.xml"});
    EXPECT_CLOSE(clearances_of(model, NULL, (float[]){1.0f, 0.0f}, NULL).self, 0.4); /* alone, it keeps the wall */
    LwWorld *world = read_inline("{}");
    cr_assert_eq(read_for(model, world, "cell.xml"), LW_OK, "%s", last_error.message);
    cr_expect_str_eq(warnings, "");
    EXPECT_SLOT(world, "wall", 1);
    Clearances near_wall = clearances_of(model, world, (float[]){1.0f, 0.0f}, NULL);
    EXPECT_CLOSE(near_wall.world, 0.4);
    EXPECT_CLOSE(near_wall.self, sqrt(5.0) - 0.3);
    EXPECT_CLOSE(clearances_of(model, world, (float[]){0.0f, -0.7f}, NULL).world, 0.2);
}

static LwModel *arm_on_a_base(void)
{
    put("base.xml", "<mujoco><body name='base'><geom name='foot' size='0.2'/>"
                    "<body name='hand' pos='1 0 1'><joint type='slide'/><geom size='0.1'/></body></body></mujoco>");
    put("arm.xml", "<mujoco><worldbody><include file='base.xml'/></worldbody></mujoco>");
    return load_model((LwModelDef){.path = "arm.xml"});
}

Test(robot_formats, a_scene_may_include_its_robot_and_keeps_the_worlds_rules_about_links)
{
    LwModel *model = arm_on_a_base();
    put("scene.xml", "<mujoco><include file='arm.xml'/><worldbody><geom name='floor' type='plane'/>"
                     "<body name='toy'><freejoint/><geom size='0.1'/></body></worldbody></mujoco>");
    LwWorld *world = read_inline("{}");
    cr_assert_eq(lw_world_set_rule(world, LW_DEF(LwRuleDef, .a = "hand", .padding = 0.25f), &last_error), LW_OK);
    cr_assert_eq(read_for(model, world, "scene.xml"), LW_OK, "%s", last_error.message);
    EXPECT_SAYS(warnings, "1 geom on bodies that have joints, such as \"toy\", is left out");
    EXPECT_SLOT(world, "foot", -1);
    EXPECT_CLOSE(clearances_of(model, world, (float[]){0.0f}, NULL).world, 0.65);
}

Test(robot_formats, a_base_that_is_moved_meets_what_it_did_not_stand_on)
{
    LwModel *model = arm_on_a_base();
    put("scene.xml", "<mujoco><include file='arm.xml'/><worldbody><geom name='floor' type='plane'/>"
                     "<geom name='post' pos='-1 0 0' size='0.1'/></worldbody></mujoco>");
    LwWorld *world = read_inline("{}");
    cr_assert_eq(read_for(model, world, "scene.xml"), LW_OK, "%s", last_error.message);
    EXPECT_CLOSE(clearances_of(model, world, (float[]){0.0f}, (float[]){-0.8f, 0, 0, 1, 0, 0, 0}).world, -0.1);
}

Test(robot_formats, a_scene_that_changes_its_robot_says_so)
{
    LwModel *model = arm_on_a_base();
    LwWorld *world = read_inline("{}");
    put("raised.xml", "<mujoco><worldbody><frame pos='0 0 1'><include file='base.xml'/></frame></worldbody></mujoco>");
    cr_expect_eq(read_for(model, world, "raised.xml"), LW_ERROR_INPUT);
    EXPECT_SAYS(last_error.message, "the robot has this body at another pose");
    put("resized.xml",
        "<mujoco><worldbody><body name='base'><geom name='foot' size='0.5'/><body name='hand' pos='1 0 1'>"
        "<joint type='slide'/><geom size='0.1'/></body></body></worldbody></mujoco>");
    cr_expect_eq(read_for(model, world, "resized.xml"), LW_OK);
    EXPECT_SAYS(warnings, "the robot lacks geoms that this file gives its bodies, such as \"foot\"");
    put("tooled.xml", "<mujoco><worldbody><body name='base'><body name='hand' pos='1 0 1'><joint type='slide'/>"
                      "<geom name='tool' size='0.3'/></body></body></worldbody></mujoco>");
    cr_expect_eq(read_for(model, world, "tooled.xml"), LW_OK);
    EXPECT_SAYS(warnings, "the robot lacks geoms that this file gives its bodies, such as \"tool\"");
}

Test(robot_formats, a_fixture_that_only_shares_a_name_with_the_robot_stays_an_obstacle)
{
    put("cupboard.xml", "<mujoco><worldbody><body name='base' pos='1 0 2'><geom name='foot' size='0.5'/>"
                        "<body name='door'><joint/></body></body></worldbody></mujoco>");
    LwModel *model = arm_on_a_base();
    LwWorld *world = read_inline("{}");
    cr_assert_eq(read_for(model, world, "cupboard.xml"), LW_OK, "%s", last_error.message);
    Clearances clearances = clearances_of(model, world, (float[]){0.0f}, NULL);
    EXPECT_CLOSE(clearances.world, 0.4);
    EXPECT_CLOSE(clearances.self, sqrt(2.0) - 0.3);
}
