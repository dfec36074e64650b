/* MJCF robots, with distances that can be worked out by hand. tests/mujoco holds the reader to MuJoCo itself. */
#include "robot_scratch.h"

ROBOT_SUITE(mjcf);

#define WORLD(inside) "<worldbody>" inside "</worldbody>"
#define BALL "<geom size='0.1'/>"
#define SLIDES "<joint type='slide' axis='1 0 0'/>"
#define TETRAHEDRON "vertex='0 0 0  1 0 0  0 1 0  0 0 1'"

static LwModel *mjcf_from(const char *inside)
{
    put("robot.xml", "<mujoco>%s</mujoco>", inside);
    return load_model((LwModelDef){.path = "robot.xml"});
}

static void expect_mjcf_refused(const char *inside, const char *cause)
{
    put("robot.xml", "<mujoco>%s</mujoco>", inside);
    cr_expect_null(try_model((LwModelDef){.path = "robot.xml"}), "%s", inside);
    cr_expect_eq(last_error.status, LW_ERROR_INPUT);
    EXPECT_SAYS(last_error.message, "robot.xml: ");
    EXPECT_SAYS(last_error.message, cause);
}

static float distance_to_point(const LwModel *model, const float *config, float x, float y, float z)
{
    put("point.json", "{\"point_cloud\": {\"p\": {\"points\": [[%.9g, %.9g, %.9g]]}}}", x, y, z);
    return clearances_of(model, read_scene("point.json"), config, NULL).world;
}

/* Such as "01 02", for a model of under ten shapes. */
static const char *pairs_of(const LwModel *model)
{
    static char text[100];
    int32_t pairs[30][2];
    int64_t count = lw_model_checked_pairs(model, pairs[0], 30, &last_error);
    cr_assert(count >= 0 && count <= 30);
    for (int64_t i = 0; i < count; i++)
        snprintf(text + 3 * i, 4, " %c%c", '0' + pairs[i][0], '0' + pairs[i][1]);
    return count ? text + 1 : "";
}

#define EXPECT_CLOSE(got, wanted) cr_expect(fabs((got) - (wanted)) < 1e-4, "%s is %g", #got, (double)(got))

Test(mjcf, joints_of_one_body_act_in_order_about_their_anchors_and_from_their_ref)
{
    /* The slide moves the body to x = 1. The hinge, at x = 2 there, then takes the ball from x = 1 to (2, -1). */
    LwModel *model = mjcf_from(WORLD("<body><body><joint name='last'/></body><joint type='slide' axis='2 0 0' ref='3'/>"
                                     "<joint pos='1 0 0' ref='90' range='0 180'/>" BALL "</body>"));
    EXPECT_CLOSE(distance_to_point(model, (float[]){4.0f, (float)M_PI, 0.0f}, 2.0f, -1.0f, 0.5f), 0.4);
    const LwRobotInfo *info = lw_robot_info(robot_from(model));
    cr_expect_str_eq(info->joint_names[2], "last");
    EXPECT_CLOSE(info->limits[3], M_PI);
}

Test(mjcf, every_way_to_turn_z_into_x)
{
    const char *const ways[] = {"quat='2 0 2 0'", "axisangle='0 3 0 90'", "euler='0 90 0'", "xyaxes='0 0 -1 0 1 1'",
                                "zaxis='5 0 0'"};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        char text[200];
        snprintf(text, sizeof text, WORLD("<body %s><joint/><geom size='0.1' pos='0 0 1'/></body>"), ways[i]);
        EXPECT_CLOSE(distance_to_point(mjcf_from(text), (float[]){0.0f}, 2.0f, 0.0f, 0.0f), 0.9);
    }
}

Test(mjcf, classes_nest_and_a_short_size_keeps_the_rest)
{
    LwModel *model =
        mjcf_from(WORLD("<body childclass='inner'><joint/><geom size='0.1'/></body>") /* before its class */
                  "<default><geom size='1 2 3'/><default class='outer'><geom type='box'/>"
                  "<default class='inner'/></default></default>");
    const LwObstacleDef *box = lw_robot_info(robot_from(model))->solids[0];
    cr_expect(box->kind == LW_CUBOID && box->dims[0] == 0.2f && box->dims[1] == 4.0f && box->dims[2] == 6.0f);
}

Test(mjcf, a_mesh_is_its_hull_and_files_for_looks_need_not_exist)
{
    put("parts/meshes.xml", "<mujocoinclude><asset><mesh file='corners.obj' scale='2 1 1'/>"
                            "<mesh file='missing.obj'/><texture file='missing.png'/></asset></mujocoinclude>");
    put("assets/corners.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 4\n");
    LwModel *model = mjcf_from("<compiler meshdir='assets'/><include file='parts/meshes.xml'/>" WORLD(
        "<body><joint/><geom type='mesh' mesh='corners'/>"
        "<geom type='mesh' mesh='missing' contype='0' conaffinity='0'/></body>"));
    cr_expect_str_eq(warnings, "");
    EXPECT_CLOSE(distance_to_point(reopened(model), (float[]){0.0f}, 3.0f, 0.0f, 0.0f), 1.0);
}

#define CHAIN                                                              \
    WORLD("<body name='a'><geom name='a' size='1'/><body name='b'>" SLIDES \
          "<geom name='b' size='1'/><body name='c'>" SLIDES                \
          "<geom name='c' size='1'/><body name='d'><geom name='d' size='1'/></body></body></body></body>")

Test(mjcf, pairs_are_those_that_mujoco_tests)
{
    /* A base that is welded to the world is tested against its child; d is welded to c. */
    cr_expect_str_eq(pairs_of(mjcf_from(CHAIN)), "01 02 03");
    cr_expect_str_eq(pairs_of(mjcf_from(CHAIN "<option><flag filterparent='disable'/></option>")), "01 02 03 12 13");
    cr_expect_str_eq(pairs_of(mjcf_from(CHAIN "<contact><exclude body1='c' body2='a'/></contact>")), "01 03");
    cr_expect_str_eq(pairs_of(mjcf_from(CHAIN "<default><geom contype='2'/></default>")), "");
    cr_expect_str_eq(pairs_of(mjcf_from(CHAIN "<default><geom contype='0' conaffinity='0'/></default>"
                                              "<contact><pair geom1='b' geom2='d'/></contact>")),
                     "01"); /* the two are the only shapes */
}

Test(mjcf, keyframes_are_named_configurations)
{
    LwModel *model = mjcf_from(WORLD(
        "<body pos='0 0 2'><freejoint/>" BALL
        "<body><joint type='slide' ref='7'/></body></body>") "<keyframe><key name='home' qpos='1 2 3'/></keyframe>");
    const LwJointInfo *joints = lw_robot_joints(robot_from(model));
    cr_assert(joints->configuration_count == 2 && joints->number_count == 8);
    cr_expect_str_eq(joints->configuration_names[0], "home");
    cr_expect_str_eq(joints->configuration_names[1], "qpos0");
    cr_expect_arr_eq(joints->configurations, ((float[]){1, 2, 3, 1, 0, 0, 0, 7, 0, 0, 2, 1, 0, 0, 0, 7}),
                     sizeof(float[16]));
}

Test(mjcf, comments_are_as_loose_as_mujoco_allows)
{
    put("robot.xml", "\n<!-- licence -- text --->\n<?xml version='1.0'?>\n<mujoco><nonsense/></mujoco>");
    cr_expect_null(try_model((LwModelDef){.path = "robot.xml"}));
    EXPECT_SAYS(last_error.message, "line 4: <nonsense>");
}

Test(mjcf, what_is_not_read_is_refused_by_name)
{
    const char *const cases[][2] = {
        {WORLD("<composite type='cable'/>"), "<composite>: the bodies that it generates"},
        {WORLD("<flexcomp name='cloth'/>"), "<flexcomp name=\"cloth\">: deformable"},
        {"<deformable><flex/></deformable>", "<flex>: deformable"},
        {WORLD("<geom type='sdf'/>"), "sdf is not read"},
        {WORLD("<frame scale='2'>" BALL "</frame>"), "scale of a frame"},
        {WORLD("<body><freejoint align='true'/>" BALL "</body>"), "alignfree"},
        {WORLD("<attach body='a' prefix='b'/>"), "the same model"},
        {"<compiler coordinate='global'/>", "coordinate=\"global\""},
        {"<asset><mesh name='m' builtin='cone'/></asset>" WORLD("<geom type='mesh' mesh='m'/>"), "generates"},
        {"<asset><mesh name='m' " TETRAHEDRON "/></asset>" WORLD("<geom type='box' mesh='m'/>"), "axes of inertia"},
        {WORLD("<body><joint/><geom type='plane'/></body>"), "cannot move"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_mjcf_refused(cases[i][0], cases[i][1]);
}

Test(mjcf, mistakes_are_refused_with_their_place)
{
    put("part.xml", "<mujoco>\n\n<geom name='g' size='1' psi='0 0 1'/></mujoco>");
    const char *const cases[][2] = {
        {WORLD("<include file='part.xml'/>"), "part.xml: line 3: <geom name=\"g\">: unknown attribute \"psi\""},
        {WORLD("<goem size='1'/>"), "did you mean \"geom\""},
        {"<worldBody/>", "did you mean \"worldbody\""},
        {"<include file='absent.xml'/>", "absent.xml"},
        {"<include file='robot.xml'/>", "limit of 1024 files"},
        {"<asset><model file='robot.xml'/></asset>", "does one name itself"},
        {WORLD("<geom type='box' size='1 1'/>"), "number 3 is 0"},
        {WORLD("<geom size='0,1'/>"), "size=\"0,1\" must be"},
        {WORLD("<geom size='1' pos='0 nan 0'/>"), "3 finite numbers"},
        {WORLD("<geom size='1' quat='1 0 0 0' euler='0 0 0'/>"), "both quat and euler"},
        {WORLD("<geom size='1' class='absent'/>"), "no default class \"absent\""},
        {"<asset><mesh file='absent.stl'/></asset>" WORLD("<geom type='mesh' mesh='absent'/>"), "absent.stl"},
        {CHAIN "<contact><pair geom1='a' geom2='e'/></contact>", "no geom \"e\""},
        {WORLD("<body name='a'/><body name='a'/>"), "repeated"},
        {WORLD("<body><body><freejoint/></body></body>"), "child of the world"},
        {CHAIN "<keyframe><key qpos='0 0 0'/></keyframe>", "qpos has 3 numbers"},
        {WORLD("<replicate count='2000000000'><site/><site/><site/><site/><site/><site/><site/><site/><site/>"
               "</replicate>"),
         "limit"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_mjcf_refused(cases[i][0], cases[i][1]);
}

Test(mjcf, what_is_read_differently_gets_a_warning)
{
    const char *const cases[][2] = {
        {WORLD("<geom size='1' margin='0.01'/>"), "margin of 0.01"},
        {WORLD("<body name='target' mocap='true'>" BALL "</body>"), "\"target\""},
        {WORLD("<geom name='floor' type='plane'/>" BALL), "\"floor\""},
        {WORLD(BALL) "<option><flag contact='disable'/></option>", "switches contacts off"},
        {WORLD("<geom size='1' contype='0' conaffinity='0'/>"), "never in collision"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        mjcf_from(cases[i][0]);
        EXPECT_SAYS(warnings, cases[i][1]);
    }
}

Test(mjcf, xacro_gets_a_message_that_says_how_to_expand_it)
{
    const char *const cases[][2] = {
        {"a.urdf", "<robot><xacro:include filename='b.xacro'/></robot>"},
        {"a.urdf", "<robot><link name='a'/><macro name='wheel'/><wheel/></robot>"},
        {"a.urdf", "<robot><link name='${side}'/><link name='${side}'/></robot>"},
        {"a.urdf.xacro", "<robot><link name='a'/><link name='a'/></robot>"},
        {"a.xml", "<mujoco><worldbody><geom size='${r}'/></worldbody></mujoco>"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put(cases[i][0], "%s", cases[i][1]);
        cr_expect_null(try_model((LwModelDef){.path = cases[i][0]}));
        EXPECT_SAYS(last_error.message, "xacro robot.urdf.xacro > robot.urdf");
        expect_file_refused(cases[i][0], "xacro robot.urdf.xacro > robot.urdf");
    }
    put("plain.xacro", "<robot>" FOUR_BALLS "</robot>");
    load_model((LwModelDef){.path = "plain.xacro"});
    EXPECT_SAYS(warnings, "xacro robot.urdf.xacro > robot.urdf");
}

Test(mjcf, the_command_lists_what_it_understood)
{
    put("robot.xml",
        "<mujoco>" WORLD("<body name='base'><freejoint name='root'/><geom type='box' size='1 2 3'/>"
                         "<body name='a&#10;'><joint name='hip' range='-90 90'/>"
                         "<body name='foot'><joint name='ankle' type='ball'/><geom name='toe' size='0.1'/>"
                         "<geom size='0.1' contype='2' conaffinity='2'/></body></body></body>") "</mujoco>");
    cr_assert_eq(shell("$LEEWAY info robot.xml"), 0, "%s", contents("err"));
    const char *const lines[] = {"3 joints, 12 numbers",
                                 "0-6     root: floating",
                                 "7       hip: revolute, from -1.5708",
                                 "8-11    ankle: ball",
                                 "cuboid \"base/0\", dims 2 4 6",
                                 "a?: no shapes",
                                 "1 checked pair of links, with 1 pair of shapes:\n  base: foot (1 of 2)\n"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        EXPECT_SAYS(contents("out"), lines[i]);
    cr_assert_eq(shell("$LEEWAY info robot.xml --lock hip=0"), 0);
    EXPECT_SAYS(contents("out"), "7-10    ankle");
    cr_expect_eq(shell("$LEEWAY info --lock hip=0"), 2);
}
