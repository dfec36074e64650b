/* URDF, SRDF, Drake's extensions, XRDF and cuRobo's YAML mean what their own tools mean by them. */
#include "robot_scratch.h"

ROBOT_SUITE(robot_files);

#define DISABLE(a, b) "<disable_collisions link1='" a "' link2='" b "'/>"
#define ENABLE(a, b) "<enable_collisions link1='" a "' link2='" b "'/>"
#define NO_DEFAULT(link) "<disable_default_collisions link='" link "'/>"

Test(robot_files, srdf_defaults_give_way_to_enabled_pairs_and_those_to_disabled_ones_in_any_order)
{
    cr_expect_str_eq(checked_pairs(model_from(FOUR_BALLS, NULL)), "ac ad bd");
    cr_expect_str_eq(checked_pairs(model_from(FOUR_BALLS, NO_DEFAULT("d"))), "ab ac bc");
    cr_expect_str_eq(checked_pairs(model_from(FOUR_BALLS, ENABLE("d", "b") NO_DEFAULT("d") NO_DEFAULT("b"))), "ac bd");
    cr_expect_str_eq(checked_pairs(model_from(FOUR_BALLS, DISABLE("a", "d") ENABLE("d", "a") NO_DEFAULT("c"))),
                     "ab bd");
    cr_expect_str_empty(warnings);
    model_from(FOUR_BALLS, NO_DEFAULT("d") ENABLE("d", "bb"));
    EXPECT_SAYS(warnings, "\"bb\"");
}

#define GROUP(name, inside) "<drake:collision_filter_group name='" name "'>" inside "</drake:collision_filter_group>"
#define MEMBER(link) "<drake:member link='" link "'/>"
#define NESTED(group) "<drake:member_group name='" group "'/>"
#define IGNORES(group) "<drake:ignored_collision_filter_group name='" group "'/>"

Test(robot_files, drake_filter_groups_exclude_only_what_they_ignore)
{
    const struct {
        const char *urdf, *checked;
    } cases[] = {
        {FOUR_BALLS GROUP("g", MEMBER("a") MEMBER("c")), "ac ad bd"},
        {FOUR_BALLS GROUP("g", MEMBER("a") MEMBER("c") IGNORES("g")), "ad bd"},
        {FOUR_BALLS GROUP("g", MEMBER("a") MEMBER("c") IGNORES("later")) GROUP("later", MEMBER("d")), "ac bd"},
        {FOUR_BALLS GROUP("g", MEMBER("b") NESTED("h") IGNORES("g")) GROUP("h", MEMBER("d") NESTED("g")), "ac ad"},
        {FOUR_BALLS "<drake:collision_filter_group name='g' ignore='true'>" MEMBER("a") MEMBER("c")
             IGNORES("g") "</drake:collision_filter_group>",
         "ac ad bd"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_expect_str_eq(checked_pairs(model_from(cases[i].urdf, NULL)), cases[i].checked, "case %zu", i);
        cr_expect_str_empty(warnings);
    }
    cr_expect_str_eq(checked_pairs(model_from(FOUR_BALLS GROUP("g", MEMBER("a") MEMBER("e") IGNORES("h")), NULL)),
                     "ac ad bd");
    EXPECT_SAYS(warnings, "no link \"e\"");
    EXPECT_SAYS(warnings, "no collision filter group \"h\"");
}

static float only_radius(const char *urdf)
{
    const LwRobotInfo *info = lw_robot_info(robot_from(model_from(urdf, NULL)));
    cr_assert_eq(info->sphere_count, 1);
    return info->spheres[3];
}

#define WITH_GEOMETRY(inside) URDF_LINK("a", "<collision><geometry>" inside "</geometry></collision>")

Test(robot_files, the_first_shape_of_a_geometry_counts_and_a_lost_one_gets_a_warning)
{
    EXPECT_NEAR(only_radius(WITH_GEOMETRY("<drake:declare_convex/><sphere radius='2'/><material/>")), 2.0);
    cr_expect_str_empty(warnings);
    EXPECT_NEAR(only_radius(WITH_GEOMETRY("<sphere radius='2'/><box size='9 9 9'/>")), 2.0);
    EXPECT_SAYS(warnings, "line 1: <box> is left out");
    EXPECT_NEAR(only_radius(WITH_GEOMETRY("<sphere radius='2'/></geometry><geometry><sphere radius='3'/>")), 2.0);
    EXPECT_SAYS(warnings, "second <geometry>");
}

Test(robot_files, xacro_is_refused_only_where_it_could_change_a_collision)
{
    EXPECT_NEAR(only_radius(URDF_LINK("a", BALL_OF(2) "<visual><xacro:paint/></visual><inertial><xacro:rod/></"
                                                      "inertial>") "<gazebo><xacro:plugin/></gazebo><xacro:property "
                                                                   "name='p' value='1'/>"),
                2.0);
    cr_expect_null(
        try_model((LwModelDef){.text = "<robot>" URDF_LINK("a", "") "<xacro:include filename='b'/></robot>"}));
    EXPECT_SAYS(last_error.message, "xacro:include");
}

Test(robot_files, limits_the_wrong_way_round_are_swapped)
{
    LwModel *model = model_from(URDF_LINK("a", "") URDF_LINK("b", "")
                                    URDF_JOINT("j", "revolute", "a", "b", "<limit lower='2' upper='-1'/>"),
                                NULL);
    EXPECT_SAYS(warnings, "joint \"j\"");
    cr_expect_arr_eq(lw_robot_info(robot_from(model))->limits, ((float[]){-1, 2}), sizeof(float[2]));
}

Test(robot_files, a_misspelt_limit_gets_a_warning_and_a_misspelt_mimic_is_refused)
{
    model_from(URDF_LINK("a", "") URDF_LINK("b", "") URDF_JOINT("j", "revolute", "a", "b", "<limit Upper='2'/>"), NULL);
    EXPECT_SAYS(warnings, "did you mean upper");
    const char *text = "<robot>" FOUR_BALLS URDF_LINK("e", "")
        URDF_JOINT("j", "revolute", "a", "e", "<mimic joint='b' ofset='1'/>") "</robot>";
    cr_expect_null(try_model((LwModelDef){.text = text}));
    EXPECT_SAYS(last_error.message, "did you mean offset");
}

Test(robot_files, a_link_with_only_a_visual_gets_a_warning)
{
    model_from(URDF_LINK("a", "<visual/>" BALL_OF(1)) URDF_LINK("frame", "") SLIDER("a", "frame"), NULL);
    cr_expect_str_empty(warnings);
    model_from(URDF_LINK("a", "<visual/>") URDF_LINK("b", "<visual/>") SLIDER("a", "b"), NULL);
    EXPECT_SAYS(warnings, "never checked: \"a\", \"b\"");
    load_model(
        (LwModelDef){.text = "--- {urdf_path: robot.urdf, collision_spheres: {a: [{center: [0, 0, 0], radius: 1}]}}"});
    EXPECT_SAYS(warnings, "link \"b\" has a <visual>");
}

Test(robot_files, link_spheres_and_their_count_go_together)
{
    LwModel *model = load_model((LwModelDef){0});
    cr_expect_eq(lw_model_add_link(model, LW_DEF(LwLinkDef, .name = "a", .spheres = (float[4]){0}), NULL),
                 LW_ERROR_ARGUMENT);
    cr_expect_eq(lw_model_add_link(model, LW_DEF(LwLinkDef, .name = "a", .sphere_count = 1), NULL), LW_ERROR_ARGUMENT);
    cr_expect_eq(lw_model_add_link(model, LW_DEF(LwLinkDef, .name = "a"), NULL), LW_OK);
}

/* ---- XRDF ---- */

#define YAML_BALL "[{center: [0, 0, 0], radius: 0.1}]"

/* The link b slides on a within `limits`, and c on b. Only c's joint is in the configuration, and a and c have a ball.
 */
static LwModel *xrdf_with(const char *limits, const char *settings)
{
    put("robot.urdf",
        "<robot>" URDF_LINK("a", "") URDF_LINK("b", "") URDF_LINK("c", "")
            URDF_JOINT("b", "prismatic", "a", "b", "<limit %s/>") SLIDER("b", "c")
                GROUP("g", MEMBER("a") MEMBER("c") IGNORES("g")) "</robot>",
        limits);
    put("robot.xrdf",
        "--- {format: xrdf, cspace: {joint_names: [c]}, geometry: {g: {spheres: {a: " YAML_BALL ", c: " YAML_BALL
        "}}}, %s}",
        settings);
    return load_model((LwModelDef){.path = "robot.xrdf", .urdf = "robot.urdf"});
}

static float self_clearance(const LwModel *model, float joint)
{
    return clearances_of(model, NULL, &joint, NULL).self;
}

Test(robot_files, xrdf_locks_an_unlisted_joint_within_its_limits)
{
    EXPECT_NEAR(self_clearance(xrdf_with("lower='1' upper='2'", "collision: {geometry: g}"), 0), 0.8);
    EXPECT_NEAR(self_clearance(xrdf_with("lower='-3' upper='-2'", "collision: {geometry: g}"), 0), 1.8);
    EXPECT_NEAR(self_clearance(
                    xrdf_with("lower='1' upper='2'", "collision: {geometry: g}, default_joint_positions: {b: 1.5}"), 0),
                1.3);
    cr_expect_str_empty(warnings);
    EXPECT_NEAR(self_clearance(
                    xrdf_with("lower='1' upper='2'", "collision: {geometry: g}, default_joint_positions: {b: 3}"), 0),
                1.8);
    EXPECT_SAYS(warnings, "outside its limits");
}

Test(robot_files, xrdf_buffers_apply_each_to_its_own_check)
{
    const LwWorld *wall = read_inline("sphere: {far: {radius: 1, position: [4, 0, 0]}}");
    LwModel *model = xrdf_with("", "world_collision: {geometry: g, buffer_distance: {c: 0.3, a: -0.05}},"
                                   "self_collision: {geometry: g, buffer_distance: {a: 0.02}}");
    Clearances found = clearances_of(model, wall, (float[]){1}, NULL);
    EXPECT_NEAR(found.world, 4 - 1 - 1 - (0.1 + 0.3));
    EXPECT_NEAR(found.self, 1 - (0.1 + 0.02) - 0.1);
}

Test(robot_files, xrdf_self_collision_checks_neighbours_that_it_does_not_ignore)
{
    model_from(FOUR_BALLS, NULL);
    put("robot.xrdf", "--- {format: xrdf, cspace: {joint_names: [b, c, d]}, self_collision: {geometry: g},"
                      "geometry: {g: {spheres: {a: " YAML_BALL ", b: " YAML_BALL "}}}}");
    cr_expect_str_eq(checked_pairs(load_model((LwModelDef){.path = "robot.xrdf", .urdf = "robot.urdf"})), "ab");
}

Test(robot_files, curobos_buffer_applies_between_links_too_and_can_switch_a_sphere_on)
{
    model_from(URDF_LINK("a", "") URDF_LINK("b", "") SLIDER("a", "b"), NULL);
    LwModel *model = load_model(
        (LwModelDef){.text = "urdf_path: robot.urdf\ncollision_sphere_buffer: 0.05\nself_collision_ignore: []\n"
                             "collision_spheres: {a: " YAML_BALL
                             ", b: [{center: [0, 0, 0], radius: -0.02}, {center: [-1, 0, 0], radius: -10}]}"});
    EXPECT_NEAR(self_clearance(model, 1), 1 - 0.15 - 0.03);
}

/* ---- cuRobo's order of joints ---- */

/* A torso with two arms and a head. The right thumb mimics the left finger. Only the head has a sphere. */
static const char *joint_order(const char *settings, LwJointOrder order)
{
    static char text[100];
    put("robot.urdf",
        "<robot>" URDF_LINK("base", "") URDF_LINK("torso", "") URDF_LINK("head", "") URDF_LINK("left", "")
            URDF_LINK("right", "") URDF_LINK("finger", "") URDF_LINK("thumb", "") SLIDER("torso", "head")
                SLIDER("torso", "left") SLIDER("left", "finger") SLIDER("torso", "right") SLIDER("base", "torso")
                    URDF_JOINT("thumb", "prismatic", "right", "thumb", "<mimic joint='finger'/>") "</robot>");
    put("robot.yml",
        "--- {urdf_path: robot.urdf, collision_link_names: [head], collision_spheres: {head: " YAML_BALL "}, %s}",
        settings);
    const LwRobotInfo *info =
        lw_robot_info(robot_from(load_model((LwModelDef){.path = "robot.yml", .joint_order = order})));
    for (int32_t i = 0, length = 0; i < info->joint_count; i++)
        length += snprintf(text + length, sizeof text - (size_t)length, i ? " %s" : "%s", info->joint_names[i]);
    return text;
}

#define CSPACE "cspace: {joint_names: [torso, head, left, finger, right]}, "

Test(robot_files, curobos_order_is_its_walk_to_the_tool_frames_and_then_to_the_spheres)
{
    cr_expect_str_eq(joint_order(CSPACE "tool_frames: [thumb, finger]", LW_JOINT_ORDER_CUROBO),
                     "torso right finger left head");
    cr_expect_str_empty(warnings);
    cr_expect_str_eq(joint_order(CSPACE "ee_link: right, link_names: [finger]", LW_JOINT_ORDER_CUROBO),
                     "torso right left finger head");
    cr_expect_str_eq(joint_order("tool_frames: [left], lock_joints: {torso: 1}", LW_JOINT_ORDER_CUROBO), "left head");
}

Test(robot_files, the_files_order_is_kept_with_a_warning_if_curobos_differs)
{
    cr_expect_str_eq(joint_order(CSPACE "tool_frames: [finger, right]", LW_JOINT_ORDER_DEFAULT),
                     "torso head left finger right");
    EXPECT_SAYS(warnings, "differs from cuRobo's at 4 of 5 positions, first at \"head\"");
    cr_expect_str_eq(joint_order(CSPACE "tool_frames: [finger, right]", LW_JOINT_ORDER_FILE),
                     "torso head left finger right");
    cr_expect_str_empty(warnings);
    joint_order(CSPACE "tool_frames: [head, finger, right]", LW_JOINT_ORDER_DEFAULT);
    cr_expect_str_empty(warnings);
    cr_expect_null(try_model((LwModelDef){.path = "robot.urdf", .joint_order = LW_JOINT_ORDER_CUROBO}));
}
