#include "scratch.h"

#include <unistd.h>

SUITE(scenes);

Test(scenes, json_and_yaml_are_told_apart_by_content)
{
    const char *const texts[] = {
        "{\"sphere\": {\"a\": {\"radius\": 0.5, \"position\": [1, 0, 0]}}}",
        "\xef\xbb\xbf{\r\n\"sphere\": {\"a\": {\"radius\": 5e-1, \"pose\": [1, 0, 0, 2, 0, 0, 0]}}}\r\n",
        "# cell\nsphere:\n  a:\n    radius: .5\n    position:\n    - +1.\n    - 0\n    - -0.0\n    color: red\n",
        "---\nmesh:\nblox: {}\nsphere: {123: {radius: 5e-1, position: !!python/tuple [1, 0, 0], enable: yes}}\n...\n"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        put("scene", "%s", texts[i]);
        LwWorld *world = read_scene("scene");
        EXPECT_DISTANCE(world, 3, 0, 0, 1.5);
        cr_expect_str_empty(warnings);
    }
    put("scene", "%s", texts[2]);
    cr_assert_eq(shell("iconv -t UTF-16 <scene >wide"), 0);
    EXPECT_DISTANCE(read_scene("wide"), 3, 0, 0, 1.5);
}

Test(scenes, anchors_and_merges_are_expanded)
{
    LwWorld *world = read_inline("cuboid:\n  a: &box {dims: [2, 2, 2], pose: [5, 0, 0, 1, 0, 0, 0]}\n"
                                 "  b: {pose: [-5, 0, 0, 1, 0, 0, 0], <<: *box}\n");
    EXPECT_DISTANCE(world, 3, 0, 0, 1.0);
    EXPECT_DISTANCE(world, -2, 0, 0, 2.0);
}

Test(scenes, slots_count_in_file_order_across_kinds)
{
    LwWorld *world = read_inline("sphere: {a: {radius: 1}}\nplane: {b: {slot: 7}}\ncuboid: {c: {dims: [1, 1, 1]}}\n");
    cr_expect_eq(lw_obstacle_find(world, 0, "a", NULL), 0);
    cr_expect_eq(lw_obstacle_find(world, 0, "b", NULL), 7);
    cr_expect_eq(lw_obstacle_find(world, 0, "c", NULL), 8);
}

Test(scenes, a_slip_never_removes_an_obstacle)
{
    const char *const cases[][2] = {
        {"cubiod: {a: {dims: [1, 1, 1]}}", "did you mean \"cuboid\""},
        {"pointcloud: {a: {points: []}}", "did you mean \"point_cloud\""},
        {"cuboid: {a: {dims: [1, 1, 1], poes: []}}", "cuboid \"a\": unknown key \"poes\"; did you mean \"pose\""},
        {"cuboid: {a: {dims: [1, -0.4, 1]}}", "dims[1] is -0.4"},
        {"cuboid: {a: {dims: [0,5, 1, 1]}}", "not a list of 4"},
        {"cuboid: {a: {dims: [1, 1, '1']}}", "dims[2] must be a number"},
        {"cuboid: {a: {dims: [1, 1, 1], pose: [0, 0, 0, 0, 0, 0, 0]}}", "quaternion"},
        {"cuboid: [{dims: [1, 1, 1]}]", "by name"},
        {"sphere: {a: {radius: 1}, a: {radius: 2}}", "name is repeated"},
        {"{\"sphere\": {\"a\": {\"radius\": 1}}, \"plane\": {\"a\": {}}}", "name is repeated"},
        {"{\"sphere\": {\"a\": {\"radius\": 1, \"radius\": 2}}}", "\"radius\" is repeated"},
        {"{\"sphere\": {\"a\": {\"radius\": NaN}}}", "radius is nan"},
        {"plane: {a: {slot: 1}, b: {slot: 1}}", "slot 1 is also"},
        {"plane: {a: {enable: maybe}}", "true or false"},
        {"environments: [{}]\nplane: {a: {}}", "beside \"environments\""},
        {"environments: [{}, {plane: 3}]", "environment 1"},
        {"plane: {a: {}}\n---\nplane: {b: {}}", "second document"},
        {"plane:\n\ta: {}", "not tabs"},
        {"{\"plane\":\n{\"a\": {},}}", "comma before a closing bracket"},
        {"{\"plane\":\n{\"a\": {", "line 2: the JSON ends before"},
        {"", "is empty"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_refused(cases[i][0], cases[i][1]);
}

Test(scenes, a_refused_scene_leaves_the_world_as_it_was)
{
    LwWorld *world = read_inline("sphere: {a: {radius: 1}}");
    const char *text = "environments: [{sphere: {b: {radius: 2}}}, {sphere: {c: {}}}]";
    cr_assert_eq(lw_world_read(world, LW_DEF(LwSceneDef, .text = text), NULL), LW_ERROR_INPUT);
    cr_assert_eq(lw_world_commit(world, NULL), LW_OK);
    cr_expect_eq(lw_world_env_count(world), 1);
    EXPECT_DISTANCE(world, 3, 0, 0, 2.0);
}

Test(scenes, messages_hold_no_control_characters_or_broken_utf8)
{
    expect_refused("{\"\\u001b[2J\\n\\u202e\xff\": {}}", "\"?[2J????\ufffdFF\"");
}

Test(scenes, expansion_and_nesting_are_limited)
{
    put_repeated("deep.json", "", "[", 100000, "");
    expect_file_refused("deep.json", "limit of 64");
    put_repeated("deep.yml", "a: ", "[", 100000, "");
    expect_file_refused("deep.yml", "limit of 64");
    put_repeated("aliases.yml", "a: &a [0, 0, 0, 0, 0, 0, 0, 0]\n", "b%d: &a [*a, *a, *a, *a, *a, *a, *a, *a]\n", 20,
                 "");
    expect_file_refused("aliases.yml", "aliases expand past");
    put_repeated("wide.json", "[", "0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,", 1 << 19, "0]");
    expect_file_refused("wide.json", "limit of 8388608 values");
    expect_refused("a: &a [*a]", "no finished anchor");
    expect_refused("%TAG ! long\n---\nplane: {}", "%TAG");
    cr_assert_eq(truncate("wide.json", 300 << 20), 0);
    expect_file_refused("wide.json", "limit of 256 MiB");
}

/* ---- MoveIt ---- */

/* The cylinder is 4 long and 0.5 in radius. Turned a quarter about y by its object, it lies along x from 10 to 14. */
static void expect_lying_cylinder(const char *text)
{
    LwWorld *world = read_inline(text);
    EXPECT_DISTANCE(world, 15, 0, 0, 1.0);
    EXPECT_DISTANCE(world, 11, 0, 2, 1.5);
    cr_expect_eq(lw_obstacle_find(world, 0, "can", NULL), 0);
    cr_expect_str_empty(warnings);
}

#define ROS_OBJECT(operation)                                                                                 \
    "collision_objects: [{id: can, header: {frame_id: world}, type: {key: '', db: ''}, operation: " operation \
    ", pose: {position: {x: 10, y: 0, z: 0}, orientation: {x: 0, y: 0.70710678, z: 0, w: 0.70710678}},"       \
    " primitives: [{type: 3, dimensions: [4, 0.5], polygon: {points: []}}], meshes: [], planes: [],"          \
    " primitive_poses: [{position: {z: 2}, orientation: {w: 1}}], subframe_names: []}]"

Test(scenes, moveit_is_read_as_robowflex_and_both_versions_of_ros_write_it)
{
    expect_lying_cylinder("world: {collision_objects: [{id: can, primitives: [{type: cylinder, dimensions: [4, 0.5]}],"
                          " primitive_poses: [{position: [12, 0, 0], orientation: [0, 1, 0, 1]}]}]}");
    expect_lying_cylinder("is_diff: False\nworld: {" ROS_OBJECT("0") ", octomap: {octomap: {data: []}}}\n---\n");
    expect_lying_cylinder("world: {" ROS_OBJECT("\"\\0\"") "}\n---\n");
    expect_lying_cylinder("scene: {world: {" ROS_OBJECT("0") "}}");
    expect_lying_cylinder(ROS_OBJECT("add"));
}

#define BALL(id, frame) "{id: " id ", header: {frame_id: " frame "}, primitives: [{type: 2, dimensions: [1]}]}"

Test(scenes, what_moveit_has_and_we_cannot_read_is_refused)
{
    expect_refused(ROS_OBJECT("1"), "not ADD");
    expect_refused(ROS_OBJECT("\"\\x01\""), "not ADD");
    expect_refused("world: {octomap: {octomap: {data: [1, 2]}}}", "octomap");
    expect_refused("collision_objects: [{id: a, primitives: [{type: 4, dimensions: [1, 1]}]}]", "cone");
    expect_refused("collision_objects: [{id: a, primitive: []}]", "did you mean \"primitives\"");
    expect_refused("collision_objects: [" BALL("a", "world") ", '...']", "--full-length");
    read_inline("is_diff: true\nworld: {}");
    EXPECT_SAYS(warnings, "is_diff");
}

/* ---- URDF ---- */

static void expect_urdf_refused(const char *text, const char *cause)
{
    LwError error;
    cr_assert_null(lw_model_create(LW_DEF(LwModelDef, .path = "arm.urdf", .text = text), &error), "%s", cause);
    EXPECT_SAYS(error.message, "arm.urdf: line 1");
    EXPECT_SAYS(error.message, cause);
}

#define LINK(inside) "<robot><link name='a'>" inside "</link></robot>"
#define GEOMETRY "<geometry><sphere radius='1'/></geometry>"

Test(scenes, a_slip_in_a_urdf_never_moves_or_removes_a_sphere)
{
    expect_urdf_refused(LINK("<colision>" GEOMETRY "</colision>"), "did you mean <collision>");
    expect_urdf_refused(LINK("<collision><orign xyz='1 0 0'/>" GEOMETRY "</collision>"), "did you mean <origin>");
    expect_urdf_refused(LINK("<collision><origin ryp='1 0 0'/>" GEOMETRY "</collision>"), "rpy?");
    expect_urdf_refused(LINK("<collision><origin xyz='0,5 0 0'/>" GEOMETRY "</collision>"), "must be 3 numbers");
    expect_urdf_refused(LINK("<xacro:sphere/>"), "expand the file");
    expect_urdf_refused("<!DOCTYPE r [<!ENTITY a 'b'>]>" LINK(""), "entities");
}

Test(scenes, utf16_names_keep_characters_of_every_length)
{
    const uint16_t scene[] = u"\ufeffplane: {a\u00e9\u20ac\U0001f916: {}}";
    uint16_t swapped[sizeof scene / 2];
    for (size_t i = 0; i < sizeof scene / 2; i++)
        swapped[i] = __builtin_bswap16(scene[i]);
    for (int order = 0; order < 2; order++) {
        put_bytes("wide.yml", order ? swapped : scene, sizeof scene - 2);
        LwWorld *world = read_scene("wide.yml");
        cr_expect_eq(lw_obstacle_find(world, 0, "a\u00e9\u20ac\U0001f916", NULL), 0);
    }
    put_bytes("cut.yml", scene, 2 * 13); /* between the two halves of the last character */
    expect_file_refused("cut.yml", "UTF-16");
}
