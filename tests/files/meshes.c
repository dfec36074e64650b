#include "scratch.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

SUITE(meshes);

#define CUBE_VERTICES "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nv 0 0 1\nv 1 0 1\nv 0 1 1\nv 1 1 1\n"
#define CUBE_SIDES "f 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n"
#define CUBE CUBE_VERTICES CUBE_SIDES "f 1 3 4 2\nf 5 6 8 7\n"

static LwWorld *read_mesh(const char *path, const char *more_keys)
{
    put("scene.yml", "mesh: {part: {file_path: '%s', %s}}", path, more_keys);
    return read_scene("scene.yml");
}

static void expect_unit_cube(const char *path)
{
    LwWorld *world = read_mesh(path, "");
    cr_expect_float_eq(distance_in(world, 0, 0.5f, 0.4f, 0.25f, NULL), -0.25f, 2e-5, "%s", path);
    cr_expect_float_eq(distance_in(world, 0, 4, 5, 0.5f, NULL), 5.0f, 2e-5, "%s", path);
    cr_expect(!*warnings || strstr(warnings, "cube.obj: line 22"), "%s", warnings); /* that sample has a loose line */
}

static void expect_mesh_refused(const char *path, const char *cause)
{
    put("scene.yml", "mesh: {part: {file_path: '%s'}}", path);
    expect_file_refused("scene.yml", cause);
    EXPECT_SAYS(last_error.message, path);
}

Test(meshes, every_encoding_gives_the_same_cube)
{
    const char *const paths[] = {
        INPUTS "stl/cube-ascii.stl", INPUTS "stl/cube-binary.stl",        INPUTS "obj/cube.obj",
        INPUTS "ply/cube-ascii.ply", INPUTS "ply/cube-little-endian.ply", INPUTS "ply/cube-big-endian.ply"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        expect_unit_cube(paths[i]);
}

Test(meshes, text_from_windows_and_old_macs_gives_the_same_cube)
{
    const char *const paths[] = {"stl/cube-ascii.stl", "obj/cube.obj", "ply/cube-ascii.ply"};
    const char *const changes[] = {"sed 's/$/\\r/'", "tr '\\n' '\\r'", "(printf '\\357\\273\\277'; cat)",
                                   "iconv -t UTF-16", "tr ' ' '\\t'"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        for (size_t j = 0; j < sizeof changes / sizeof *changes; j++) {
            cr_assert_eq(shell("%s <'" INPUTS "%s' >%s", changes[j], paths[i], paths[i] + 4), 0);
            expect_unit_cube(paths[i] + 4);
        }
    }
}

Test(meshes, binary_stl_may_lack_its_count_or_have_padding)
{
    char bytes[84 + 12 * 50 + 60] = {0};
    memcpy(bytes, contents(INPUTS "stl/cube-binary.stl"), 84 + 12 * 50);
    put_bytes("padded.STL", bytes, sizeof bytes);
    expect_unit_cube("padded.STL");
    bytes[80] = 0;
    put_bytes("uncounted.stl", bytes, 84 + 12 * 50);
    expect_unit_cube("uncounted.stl");
    bytes[80] = 11;
    put_bytes("undercounted.stl", bytes, 84 + 12 * 50);
    expect_mesh_refused("undercounted.stl", "has data for 12");
}

Test(meshes, a_concave_polygon_keeps_its_notch)
{
    LwWorld *world = read_mesh(INPUTS "obj/concave.obj", "");
    EXPECT_DISTANCE(world, 1.5f, 1.75f, 2.0f, 0.5);
    EXPECT_DISTANCE(world, 0.5f, 2.0f, 1.9f, -0.1);
}

Test(meshes, flipped_doubled_and_empty_faces_are_mended)
{
    put("flipped.obj", CUBE_VERTICES CUBE_SIDES "f 2 4 3 1\nf 5 6 8 7\n");
    put("inward.obj", CUBE_VERTICES "f 5 6 2 1\nf 4 8 7 3\nf 3 7 5 1\nf 6 8 4 2\nf 2 4 3 1\nf 7 8 6 5\n");
    put("doubled.obj", CUBE "f 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\nf 1 2 4 3\nf 5 7 8 6\n");
    put("slivers.obj", CUBE "f 1 1 2\nf 3 3 3\n");
    expect_unit_cube("flipped.obj");
    expect_unit_cube("inward.obj");
    expect_unit_cube("doubled.obj");
    expect_unit_cube("slivers.obj");
    EXPECT_DISTANCE(read_mesh(INPUTS "obj/cavity.obj", ""), 0.5f, 0.5f, 0.25f, 0.25);
}

Test(meshes, broken_files_name_the_place_and_the_cause)
{
    const char *const cases[][3] = {
        {"a.obj", CUBE "f 1 2 9\n", "line 15: a face uses vertex 9"},
        {"a.obj", CUBE "f 0 1 2\n", "line 15"},
        {"a.obj", "v 0,5 0 0\n", "decimal point"},
        {"a.obj", "v 0 0 0\nv 1 0\n", "line 2: expected 3 numbers"},
        {"a.obj", "v 0 0 0\nv 1 0 0\nv nan 0 0\nf 1 2 3\n", "finite"},
        {"a.obj", CUBE_VERTICES, "no triangles"},
        {"a.obj", CUBE "surf 0 1 0 1 1 2 3 4\n", "free-form"},
        {"a.obj", "<!DOCTYPE html>\n", "not an OBJ statement"},
        {"a.stl", "solid\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\n", "cut off"},
        {"a.stl", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
        {"a.stl", "", "is empty"},
        {"a.ply", "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nend_header\n0\n", "lacks one of x"},
        {"a.step", "ISO-10303-21;\n", "use .stl"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put(cases[i][0], "%s", cases[i][1]);
        expect_mesh_refused(cases[i][0], cases[i][2]);
    }
    expect_mesh_refused("gone.stl", "No such file");
    expect_mesh_refused(INPUTS "stl/bad-count-without-data.stl", "promises 4000000000 triangles");
    expect_mesh_refused(INPUTS "ply/bad-count-without-data.ply", "cut off");
}

Test(meshes, sparse_files_past_the_limits_are_refused_unread)
{
    uint32_t head[21] = {[20] = (1 << 24) + 1};
    put_bytes("a.stl", head, sizeof head);
    cr_assert_eq(truncate("a.stl", 84 + 50 * (off_t)head[20]), 0);
    expect_mesh_refused("a.stl", "limit of 16777216 triangles");
    cr_assert_eq(truncate("a.stl", (off_t)2 << 30), 0);
    expect_mesh_refused("a.stl", "limit of 1024 MiB");
}

Test(meshes, millimetres_and_large_holes_get_a_warning)
{
    put("cube.obj", CUBE);
    read_mesh("cube.obj", "scale: 300");
    EXPECT_SAYS(warnings, "scale of 0.001");
    put("sheet.obj", CUBE_VERTICES "f 1 2 4 3\n");
    read_mesh("sheet.obj", "");
    EXPECT_SAYS(warnings, "far from closed");
    read_mesh("sheet.obj", "solid: false");
    cr_expect_str_empty(warnings);
    read_mesh("cube.obj", "pose: [500000, 0, 0, 1, 0, 0, 0]");
    EXPECT_SAYS(warnings, "cannot hold a millimetre");
}

Test(meshes, paths_are_found_as_ros_and_windows_write_them)
{
    put("cell/meshes/unit cube.obj", CUBE);
    put("install/share/tools/cube.obj", CUBE);
    setenv("AMENT_PREFIX_PATH", "nowhere:install", 1);
    const char *const cases[][2] = {{"..\\meshes\\unit cube.obj", ""},
                                    {"file://../meshes/unit%20cube.obj", ""},
                                    {"package://cell/meshes/unit cube.obj", ""},
                                    {"package://tools/cube.obj", ""},
                                    {"package://renamed/meshes/unit cube.obj", "no folder has the name"},
                                    {"C:\\Users\\me\\cube.obj", "Windows path"}};
    put("cell/scenes/cube.obj", CUBE);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put("cell/scenes/a.yml", "mesh: {part: {file_path: '%s'}}", cases[i][0]);
        LwWorld *world = read_scene("cell/scenes/a.yml");
        EXPECT_DISTANCE(world, 3, 0, 0, 2.0);
        EXPECT_SAYS(warnings, cases[i][1]);
        cr_expect_eq(!*warnings, !*cases[i][1], "%s", warnings);
    }
    expect_mesh_refused("package://absent/gone.obj", "--package-path");
}

Test(meshes, a_missing_assimp_says_what_to_install)
{
    setenv("LEEWAY_ASSIMP", "./absent.so", 1);
    put("a.dae", "<COLLADA/>");
    expect_mesh_refused("a.dae", "apt install");
}

static void need_assimp(void)
{
    if (!dlopen("libassimp.so.5", RTLD_LAZY) && !dlopen("libassimp.so.6", RTLD_LAZY))
        cr_skip_test("Assimp is not installed");
}

/* A triangle of 1 m in the plane z = 0 is lifted by 2 m. */
Test(meshes, collada_applies_units_and_nodes_but_not_the_up_axis)
{
    need_assimp();
    put("a.dae",
        "<COLLADA version='1.4.1'><asset><unit meter='0.01'/><up_axis>Y_UP</up_axis></asset><library_geometries>"
        "<geometry id='g'><mesh><source id='p'><float_array id='a' count='9'>0 0 0 100 0 0 0 100 0</float_array>"
        "<technique_common><accessor source='#a' count='3' stride='3'><param name='X' type='float'/>"
        "<param name='Y' type='float'/><param name='Z' type='float'/></accessor></technique_common></source>"
        "<vertices id='v'><input semantic='POSITION' source='#p'/></vertices><triangles count='1'>"
        "<input semantic='VERTEX' source='#v' offset='0'/><p>0 1 2</p></triangles></mesh></geometry>"
        "</library_geometries><library_visual_scenes><visual_scene id='s'><node id='n'><translate>0 0 200</translate>"
        "<instance_geometry url='#g'/></node></visual_scene></library_visual_scenes>"
        "<scene><instance_visual_scene url='#s'/></scene></COLLADA>");
    LwWorld *world = read_mesh("a.dae", "solid: false");
    EXPECT_DISTANCE(world, 0.2f, 0.2f, 0.5f, 1.5);
    EXPECT_DISTANCE(world, 0, 4, 2, 3.0);
}
