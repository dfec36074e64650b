/* MoveIt's planning scenes mean what MoveIt means by them, or are refused by name. */
#include "robot_scratch.h"

ROBOT_SUITE(moveit);

/* A ball of radius 0.1 at `position` in a frame; `more` has other keys, each with a comma before it. */
#define BALL(id, frame, position, more)       \
    "{id: " id ", header: {frame_id: '" frame \
    "'}, primitives: [{type: 2, dimensions: [0.1]}], primitive_poses: [{position: " position "}]" more "}"
#define OBJECTS(list) "world: {collision_objects: [" list "]}\n"
#define ONE_BALL(frame, position) OBJECTS(BALL("ball", frame, position, ""))
/* A quarter turn about z, as x, y, z, w. */
#define QUARTER "[0, 0, 1, 1]"
#define FIXED(frame, child, transform) \
    "{header: {frame_id: " frame "}, child_frame_id: " child ", transform: " transform "}"
#define BASE_AT(transform)                                                                                             \
    "robot_state: {multi_dof_joint_state: {header: {frame_id: world}, joint_names: [v], transforms: [" transform "]}}" \
    "\n"
#define VIRTUAL(type) "<virtual_joint name='v' type='" type "' parent_frame='world' child_link='base'/>"

/* The hand, with a ball of radius 0.1, slides along x from the base. A camera is fixed to it 1 m up, and a mast to the
 * base 2 m up. */
#define ARM                                                             \
    URDF_LINK("base", "")                                               \
    URDF_LINK("hand", BALL_OF(0.1))                                     \
    URDF_LINK("camera", "")                                             \
    URDF_LINK("mast", "")                                               \
    SLIDER("base", "hand")                                              \
    URDF_JOINT("c", "fixed", "hand", "camera", "<origin xyz='0 0 1'/>") \
    URDF_JOINT("m", "fixed", "base", "mast", "<origin xyz='0 0 2'/>")

static LwWorld *scene_world;

/* Reads a scene into scene_world, which the next call replaces. */
static LwStatus try_scene(LwModel *model, const char *text, float *base_pose)
{
    scene_world = read_inline("{}");
    LwStatus status = lw_world_read(scene_world,
                                    LW_DEF(LwSceneDef, .text = text, .warn = note_warning, .model = model,
                                           .base_poses = base_pose, .base_count = base_pose != NULL),
                                    &last_error);
    return status == LW_OK ? lw_world_commit(scene_world, &last_error) : status;
}

static const LwWorld *scene_for(LwModel *model, const char *text)
{
    cr_assert_eq(try_scene(model, text, NULL), LW_OK, "%s", last_error.message);
    return scene_world;
}

static void expect_refused_for(LwModel *model, const char *text, const char *cause)
{
    cr_expect_eq(try_scene(model, text, NULL), LW_ERROR_INPUT, "%s", cause);
    EXPECT_SAYS(last_error.message, cause);
}

#define EXPECT_BALL_AT(world, x, y, z) EXPECT_DISTANCE(world, x, y, z, -0.1)

/* ---- Frames ---- */

Test(moveit, a_fixed_frame_is_the_header_of_its_entry_and_the_planning_frame_is_the_child)
{
    const LwWorld *world = read_inline(
        "fixed_frame_transforms: [" FIXED("table", "odom", "{translation: [0, 0, 5], rotation: " QUARTER "}") "," FIXED(
            "odom", "odom",
            "{}") "]\n" OBJECTS(BALL("a", "/table", "[1, 0, 0]", "") "," BALL("b", "odom", "[1, 0, 0]", "")));
    EXPECT_BALL_AT(world, 0, 1, 5);
    EXPECT_BALL_AT(world, 1, 0, 0);
    cr_expect_str_empty(warnings);
    const char *as_in_tf = "fixed_frame_transforms: [" FIXED(
        "world", "table", "{translation: [0, 0, 5]}") "]\n" ONE_BALL("table", "[0, 0, 0]");
    expect_refused(as_in_tf, "does not place the frame \"table\"");
    expect_refused_for(model_from(ARM, NULL), as_in_tf, "does not place the frame \"table\"");
}

Test(moveit, an_unknown_frame_is_refused_or_without_a_robot_named)
{
    expect_refused_for(model_from(ARM, NULL), ONE_BALL("lidar", "[0, 0, 0]"), "frame \"lidar\"");
    EXPECT_BALL_AT(read_inline(ONE_BALL("lidar", "[1, 0, 0]")), 1, 0, 0);
    EXPECT_SAYS(warnings, "frame \"lidar\"");
    expect_refused("fixed_frame_transforms: [{child_frame_id: world}]\n" ONE_BALL("lidar", "[0, 0, 0]"),
                   "frame \"lidar\"");
    expect_refused(OBJECTS(BALL("a", "", "[0, 0, 0]", "") "," BALL("b", "lidar", "[0, 0, 0]", "")), "\"lidar\"");
    expect_refused(OBJECTS(BALL("a", "lidar", "[0, 0, 0]", "") "," BALL("b", "", "[0, 0, 0]", "")), "\"lidar\"");
    expect_refused(OBJECTS(BALL("a", "lidar", "[0, 0, 0]", "") "," BALL("b", "world", "[0, 0, 0]", "")), "\"world\"");
    expect_refused("collision_objects: [{id: a, header: {frame: b}, planes: [{coef: [0, 0, 1, 0]}]}]", "key \"frame\"");
}

Test(moveit, an_object_in_a_links_frame_is_where_the_scenes_joint_state_puts_that_link)
{
    LwModel *model = model_from(ARM, NULL);
    EXPECT_BALL_AT(scene_for(model, ONE_BALL("mast", "[1, 0, 0]")), 1, 0, 2);
    EXPECT_BALL_AT(scene_for(model, "robot_state: {joint_state: {name: [other, hand], position: [9, 3]}}\n" ONE_BALL(
                                        "camera", "[0, 1, 0]")),
                   3, 1, 1);
    expect_refused_for(model, ONE_BALL("camera", "[0, 0, 0]"),
                       "\"camera\" is a link that moves with the joint \"hand\"");
    /* The scene was made for a robot whose root is the mast. */
    EXPECT_BALL_AT(scene_for(model, "fixed_frame_transforms: [{child_frame_id: mast}]\n" ONE_BALL("", "[1, 0, 0]")), 1,
                   0, 2);
}

Test(moveit, a_robot_that_was_cut_at_its_base_link_stands_where_the_urdf_has_it)
{
    model_from(ARM, NULL);
    LwModel *mast = reopened(load_model((LwModelDef){.text = "--- {urdf_path: robot.urdf, base_link: mast}"}));
    EXPECT_BALL_AT(scene_for(mast, ONE_BALL("", "[1, 0, 0]")), 1, 0, -2);
    EXPECT_BALL_AT(scene_for(mast, ONE_BALL("base", "[1, 0, 0]")), 1, 0, -2);
    EXPECT_BALL_AT(scene_for(mast, ONE_BALL("mast", "[1, 0, 0]")), 1, 0, 0);
    expect_refused_for(load_model((LwModelDef){.text = "--- {urdf_path: robot.urdf, base_link: hand}"}),
                       ONE_BALL("", "[1, 0, 0]"), "movable joint");
}

Test(moveit, objects_and_their_subframes_are_frames)
{
    const LwWorld *world = read_inline(OBJECTS(BALL(
        "a", "world", "[0, 0, 7]",
        ", pose: {position: [2, 0, 0], orientation: " QUARTER "}, subframe_names: [other, tip],"
        "subframe_poses: [{}, {position: [1, 0, 0]}]") "," BALL("b", "a", "[3, 0, 0]",
                                                                "") "," BALL("c", "a/tip", "[0, 0, 1]",
                                                                             "") "," BALL("d", "b", "[0, 0, -1]", "")));
    EXPECT_BALL_AT(world, 2, 0, 7);
    EXPECT_BALL_AT(world, 2, 3, 0);
    EXPECT_BALL_AT(world, 2, 1, 1);
    EXPECT_BALL_AT(world, 2, 3, -1); /* b has no pose of its own, so its frame is that of its only shape */
}

/* ---- Operations ---- */

#define A_AND_B \
    BALL("a", "world", "[1, 0, 0]", ", pose: {orientation: {w: 1}}") "," BALL("b", "world", "[0, 9, 0]", "") ","

Test(moveit, operations_are_applied_in_order)
{
    EXPECT_DISTANCE(read_inline(OBJECTS(A_AND_B "{id: a, operation: 1}")), 0, 0, 0, 8.9);
    EXPECT_DISTANCE(read_inline(OBJECTS(A_AND_B "{id: '', operation: remove}," BALL("a", "world", "[20, 0, 0]", ""))),
                    0, 0, 0, 19.9);
    EXPECT_BALL_AT(read_inline(OBJECTS(
                       A_AND_B "{id: a, operation: \"\\x03\", pose: {position: [0, 0, 4], orientation: " QUARTER "}}")),
                   0, 1, 4);
    EXPECT_DISTANCE(read_inline(OBJECTS(A_AND_B BALL("a", "world", "[3, 0, 0]", ""))), 0, 0, 0, 2.9);
    EXPECT_SAYS(warnings, "\"a\" is added twice");
    expect_refused(OBJECTS(A_AND_B BALL("a", "world", "[3, 0, 0]", ", operation: 2")), "APPEND");
    expect_refused(OBJECTS(A_AND_B "{id: a, operation: 3, primitive_poses: [{}]}"), "MOVE");
    expect_refused(OBJECTS(BALL("a", "world", "[0, 0, 0]", ", pose: {orientation: {z: 1}}")), "no w");
}

/* ---- The base ---- */

#define TURNED_BASE BASE_AT("{translation: [10, 0, 0], rotation: " QUARTER "}")

Test(moveit, the_virtual_joint_places_the_base_or_the_obstacles_around_it)
{
    const char *const srdfs[] = {VIRTUAL("floating"), VIRTUAL("planar"), NULL};
    const char *text = TURNED_BASE OBJECTS(BALL("a", "world", "[10, 3, 0]", "") "," BALL("b", "mast", "[1, 0, 0]", ""));
    for (size_t i = 0; i < sizeof srdfs / sizeof *srdfs; i++) {
        LwModel *model = reopened(model_from(ARM, srdfs[i]));
        EXPECT_NEAR(clearances_of(model, scene_for(model, text), (float[]){2}, NULL).world, 0.8);
        float base[7];
        cr_assert_eq(try_scene(model, text, base), LW_OK);
        EXPECT_NEAR(clearances_of(model, scene_world, (float[]){2}, base).world, 0.8);
        EXPECT_BALL_AT(scene_world, 10, 1, 2);
        cr_expect_str_empty(warnings);
    }
}

Test(moveit, a_virtual_joint_keeps_only_what_its_type_allows)
{
    const char *lifted = BASE_AT("{translation: [1, 0, 2]}") ONE_BALL("world", "[0, 0, 0]");
    EXPECT_BALL_AT(scene_for(reopened(model_from(ARM, VIRTUAL("planar"))), lifted), -1, 0, 0);
    EXPECT_SAYS(warnings, "planar");
    EXPECT_BALL_AT(scene_for(model_from(ARM, VIRTUAL("fixed")), lifted), 0, 0, 0);
    EXPECT_SAYS(warnings, "fixed");
    expect_refused_for(
        model_from(ARM, "<virtual_joint name='w' type='planar' parent_frame='world' child_link='base'/>"), lifted,
        "\"v\"");
    expect_refused_for(model_from(ARM, "<virtual_joint name='v' type='planar' parent_frame='map' child_link='base'/>"),
                       lifted, "\"map\"");
    expect_refused("robot_state: {joint_state: {name: [v/theta], position: [1]}}", "v/theta");
}

Test(moveit, the_command_places_the_base_in_each_scene)
{
    model_from(ARM, VIRTUAL("planar"));
    put("turned.yml", TURNED_BASE ONE_BALL("world", "[10, 3, 0]"));
    put("plain.yml", ONE_BALL("world", "[5, 0, 0]"));
    put("q.csv", "2\n2\n");
    put("envs.csv", "0\n1\n");
    cr_assert_eq(
        shell(
            "$LEEWAY robot robot.urdf plain.yml turned.yml q.csv --srdf robot.srdf --env-idx envs.csv --write-spheres "
            "--only value,spheres --format csv | awk -F, 'NR > 1 { printf \"%%.3f %%.3f \", $(NF - 4), $(NF - 3) }'"),
        0);
    cr_expect_str_eq(contents("out"), "2.800 2.000 0.800 10.000 ");
}

/* ---- Padding, scale and pairs ---- */

#define PADDED(link, padding) "link_padding: [{link_name: " link ", padding: " #padding "}]\n"
#define SCALED(link, scale) "link_scale: [{link_name: " link ", scale: " #scale "}]\n"
#define BEYOND_D ONE_BALL("a", "[5, 0, 0]")
static const float a_metre_apart[] = {1, 1, 1};

Test(moveit, padding_and_scale_apply_against_the_world_and_not_between_links)
{
    LwModel *model = model_from(FOUR_BALLS, NULL);
    const LwWorld *world = scene_for(model, PADDED("d", 0.3) SCALED("d", 2) BEYOND_D);
    Clearances found = clearances_of(model, world, a_metre_apart, NULL);
    EXPECT_NEAR(found.world, 2 - 0.1 - (2 * 0.1 + 0.3));
    EXPECT_NEAR(found.self, 1.8);
    found = clearances_of(model, scene_for(model, PADDED("d", 0.3) SCALED("d", 0.5) BEYOND_D), a_metre_apart, NULL);
    EXPECT_NEAR(found.world, 2 - 0.1 - (0.5 * 0.1 + 0.3));
    cr_expect_str_empty(warnings);
    found = clearances_of(model, scene_for(model, SCALED("d", 0.5) BEYOND_D), a_metre_apart, NULL);
    EXPECT_NEAR(found.world, 1.8);
    EXPECT_SAYS(warnings, "up to 0.05 larger");
    expect_refused_for(model, PADDED("dd", 0.3) BEYOND_D, "no link \"dd\"");
    expect_refused_for(model, PADDED("d", -0.3) BEYOND_D, "padding of \"d\"");
}

Test(moveit, a_solid_link_takes_padding_and_refuses_a_scale)
{
    LwModel *model =
        model_from(URDF_LINK("a", "<collision><geometry><box size='2 2 2'/></geometry></collision>"), NULL);
    EXPECT_NEAR(clearances_of(model, scene_for(model, PADDED("a", 0.3) BEYOND_D), a_metre_apart, NULL).world, 3.6);
    expect_refused_for(model, SCALED("a", 2) BEYOND_D, "only to spheres");
}

Test(moveit, scenes_that_share_a_robot_each_keep_their_own_padding)
{
    model_from(FOUR_BALLS, NULL);
    put("wide.yml", PADDED("d", 0.5) BEYOND_D);
    put("narrow.yml", PADDED("d", 0.1) BEYOND_D);
    put("q.csv", "1,1,1\n1,1,1\n");
    put("envs.csv", "0\n1\n");
    cr_assert_eq(shell("$LEEWAY robot robot.urdf wide.yml narrow.yml q.csv --env-idx envs.csv --only value "
                       "--format csv | awk -F, 'NR > 1 { printf \"%%.3f \", $NF }'"),
                 0);
    cr_expect_str_eq(contents("out"), "1.300 1.700 ");
}

#define MATRIX(keys) "allowed_collision_matrix: {" keys "}\n"
#define DEFAULTS(names, values) "default_entry_names: [" names "], default_entry_values: [" values "],"
#define ENTRIES(names, rows) "entry_names: [" names "], entry_values: [" rows "],"
#define MATRIX_CHECKING_AB                \
    MATRIX(DEFAULTS("d", "true") ENTRIES( \
        "a, b, c, gone", "{enabled: [0, 0, 1, 1]}, {enabled: [0, 0, 1, 1]}, [1, 1, 0, 1], [1, 1, 1, 0]"))

Test(moveit, the_collision_matrix_replaces_the_robots_own_pairs)
{
    for (int with_srdf = 0; with_srdf < 2; with_srdf++) {
        LwModel *model = model_from(FOUR_BALLS, with_srdf ? "<disable_collisions link1='a' link2='b'/>" : NULL);
        cr_expect_str_eq(checked_pairs_in(model, scene_for(model, MATRIX_CHECKING_AB BEYOND_D)), "ab");
        cr_expect_str_empty(warnings);
        cr_expect_str_eq(checked_pairs(model), with_srdf ? "ac ad bc bd cd" : "ac ad bd");
    }
}

Test(moveit, an_entry_outranks_the_defaults_and_of_two_defaults_false_does)
{
    LwModel *model = model_from(FOUR_BALLS, NULL);
    const char *const cases[][2] = {
        {MATRIX(DEFAULTS("a, d", "1, 0") ENTRIES("a, b", "[0, 0], [0, 0]")), "ab ad bc bd cd"},
        {MATRIX(DEFAULTS("a", "true")), "bd"},
        {MATRIX(ENTRIES("c, a", "[0, 1], [0, 0]")), "ab ad bc bd cd"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[512];
        snprintf(text, sizeof text, "%sworld: {}", cases[i][0]);
        cr_expect_str_eq(checked_pairs_in(model, scene_for(model, text)), cases[i][1]);
    }
    expect_refused_for(model, MATRIX(ENTRIES("a, a", "[0, 1], [1, 0]")) BEYOND_D, "\"a\" twice");
    expect_refused_for(model, MATRIX(ENTRIES("a, b", "[0, 1], [1]")) BEYOND_D, "each row");
}

Test(moveit, the_collision_matrix_lets_links_touch_an_object_and_all_its_parts)
{
#define PAIR_OF_BALLS                                                                               \
    OBJECTS("{id: pair, primitives: [{type: 2, dimensions: [0.1]}, {type: 2, dimensions: [0.1]}], " \
            "primitive_poses: [{position: [5, 0, 0]}, {position: [6, 0, 0]}]}")
    LwModel *model = model_from(FOUR_BALLS, NULL);
    const struct {
        const char *text;
        double clearance;
    } cases[] = {{MATRIX(ENTRIES("pair, d", "[0, 1], [1, 0]")) PAIR_OF_BALLS, 2.8},
                 {MATRIX(DEFAULTS("pair", "1") ENTRIES("pair, b", "[0, 0], [0, 0]")) PAIR_OF_BALLS, 3.8},
                 {MATRIX(DEFAULTS("pair, a", "1, 0")) PAIR_OF_BALLS, 4.8}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        EXPECT_NEAR(clearances_of(model, scene_for(model, cases[i].text), a_metre_apart, NULL).world,
                    cases[i].clearance);
}

/* ---- Attached objects ---- */

#define ATTACHED(state, keys) "robot_state: {" state "attached_collision_objects: [{" keys "}]}\n"
#define CUP(frame, position) "object: " BALL("cup", frame, position, "")
#define HOLDING ATTACHED("", "link_name: hand, " CUP("hand", "[0, 0, 0]"))

Test(moveit, an_attached_object_moves_with_its_link_and_has_its_padding)
{
    LwModel *model = model_from(FOUR_BALLS, NULL);
    const char *const ways[] = {
        ATTACHED("", "link_name: d, weight: 1, " CUP("d", "[0.5, 0, 0]")) PADDED("d", 0.25) BEYOND_D,
        ATTACHED("joint_state: {name: [b, c, d], position: [2, 2, 2]}, ", "link_name: d, " CUP("a", "[6.5, 0, 0]"))
            PADDED("d", 0.25) BEYOND_D};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        Clearances found = clearances_of(model, scene_for(model, ways[i]), a_metre_apart, NULL);
        EXPECT_NEAR(found.world, 5 - 3.5 - 0.2 - 0.25);
        EXPECT_NEAR(found.self, 1.5 - 0.2);
        cr_expect_str_empty(warnings);
    }
    expect_refused_for(model, ATTACHED("", "link_name: d, " CUP("a", "[0, 0, 0]")), "joint_state has no position");
    expect_refused_for(model, ATTACHED("", "link_name: e, " CUP("d", "[0, 0, 0]")), "no link \"e\"");
    expect_refused_for(model, ATTACHED("", "link_name: d, object: {id: ball}") BEYOND_D, "attached object \"ball\"");
    expect_refused_for(model, ATTACHED("", "link_name: d, object: " BALL("ball", "d", "[0, 0, 0]", "")) BEYOND_D,
                       "same id");
    expect_refused_for(model, ATTACHED("", "link_name: d, " CUP("d", "[0, 0, 0]")) SCALED("d", 2), "link_scale");
}

Test(moveit, a_touch_link_outranks_the_collision_matrix)
{
#define BESIDE_C(keys) ATTACHED("", "link_name: d, " keys CUP("d", "[-1, 0.25, 0]"))
    LwModel *model = model_from(FOUR_BALLS, NULL);
    const double to_c = 0.05, to_b = hypot(1, 0.25) - 0.2, between_neighbours = 0.8;
    const struct {
        const char *text;
        double clearance;
    } cases[] = {{BESIDE_C(""), to_c},
                 {BESIDE_C("touch_links: [c, thumb], "), to_b},
                 {BESIDE_C("") MATRIX(ENTRIES("c, cup", "[0, 1], [1, 0]")), between_neighbours},
                 {BESIDE_C("") MATRIX(DEFAULTS("cup", "1") ENTRIES("c, cup", "[0, 0], [0, 0]")), to_c},
                 {BESIDE_C("touch_links: [c], ") MATRIX(DEFAULTS("cup", "1") ENTRIES("c, cup", "[0, 0], [0, 0]")),
                  between_neighbours}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        EXPECT_NEAR(clearances_of(model, scene_for(model, cases[i].text), a_metre_apart, NULL).self,
                    cases[i].clearance);
        cr_expect_eq(strstr(warnings, "\"thumb\"") != NULL, i == 1);
    }
}

Test(moveit, nothing_about_the_robot_is_lost_without_a_word)
{
    const char *const cases[][2] = {{PADDED("hand", 0.1), "padding of 0.1"},
                                    {SCALED("hand", 2), "scale of 2"},
                                    {TURNED_BASE, "\"v\" moves the robot"},
                                    {HOLDING, "\"cup\""},
                                    {"is_diff: 1\n", "is_diff"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put("scene.yml", "%s" ONE_BALL("world", "[1, 0, 0]"), cases[i][0]);
        LwWorld *world = read_scene("scene.yml");
        EXPECT_BALL_AT(world, 1, 0, 0);
        EXPECT_SAYS(warnings, cases[i][1]);
        cr_expect_null(lw_world_load(lw_world_device(world), "scene.yml", &last_error));
        EXPECT_SAYS(last_error.message, cases[i][1]);
    }
    LwDevice *device = lw_world_device(read_inline(MATRIX_CHECKING_AB "world: {}"));
    EXPECT_SAYS(warnings, "allowed_collision_matrix");
    LwWorld *unwarned = lw_world_load(device, "scene.yml", &last_error);
    cr_expect(unwarned, "%s", last_error.message);
    lw_world_release(unwarned);
    read_inline(PADDED("hand", 0) SCALED("hand", 1) BASE_AT("{rotation: [0, 0, 0, 1]}"));
    cr_expect_str_empty(warnings);
}
