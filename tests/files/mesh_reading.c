/* lw_mesh_read: its options, its warnings, and what it refuses rather than misread. */
#include "scratch.h"

#include "io/mesh/soup.h"

#include <dlfcn.h>

SUITE(mesh_reading);

#define TRIANGLE_VERTICES "v 0 0 2\nv 1 0 2\nv 0 3 2\n"

static void note_warning(void *context, const char *message)
{
    (void)context;
    size_t used = strlen(warnings);
    snprintf(warnings + used, sizeof warnings - used, "%s\n", message);
}

static LwMesh *try_mesh(const char *path, const char *up_axis)
{
    *warnings = 0;
    return lw_mesh_read(LW_DEF(LwMeshFileDef, .path = path, .up_axis = up_axis, .warn = note_warning), &last_error);
}

static void expect_box(const char *path, const char *up_axis, Aabb box)
{
    LwMesh *mesh = try_mesh(path, up_axis);
    cr_assert(mesh, "%s", last_error.message);
    const LwMeshInfo *info = lw_mesh_info(mesh);
    EXPECT_NEAR(float3_length(float3_sub(float3_at(info->low), box.low)), 0.0);
    EXPECT_NEAR(float3_length(float3_sub(float3_at(info->high), box.high)), 0.0);
    lw_mesh_release(mesh);
}

static const Aabb as_given = {{0, 0, 2}, {1, 3, 2}}, y_turned_to_z = {{0, -2, 0}, {1, -2, 3}};

static void expect_refusal(const char *path, const char *cause)
{
    cr_assert_null(try_mesh(path, "z"), "%s", cause);
    cr_expect_eq(last_error.status, LW_ERROR_INPUT);
    EXPECT_SAYS(last_error.message, path);
    EXPECT_SAYS(last_error.message, cause);
}

Test(mesh_reading, up_axis_turns_y_to_z)
{
    put("a.obj", TRIANGLE_VERTICES "f 1 2 3\n");
    expect_box("a.obj", "y", y_turned_to_z);
    expect_box("a.obj", "Z", as_given);
    expect_box("a.obj", NULL, as_given);
    cr_expect_str_empty(warnings);
    cr_expect_null(try_mesh("a.obj", "up"));
    cr_expect_eq(last_error.status, LW_ERROR_ARGUMENT);
    EXPECT_SAYS(last_error.message, "up_axis is \"up\"");
}

Test(mesh_reading, what_has_no_area_is_left_out_with_a_warning)
{
    put("a.obj", TRIANGLE_VERTICES "v 9 9 9\nf 1 2 3\nf 1 4\nl 1 4\np 4\nf 4\n");
    expect_box("a.obj", NULL, as_given);
    EXPECT_SAYS(warnings, "a.obj: line 6");
    EXPECT_SAYS(warnings, "4 in all");
    put("a.ply", "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
                 "element face 2\nproperty list uchar int vertex_indices\nend_header\n"
                 "0 0 2\n1 0 2\n0 3 2\n3 0 1 2\n2 0 1\n");
    expect_box("a.ply", NULL, as_given);
    EXPECT_SAYS(warnings, "a.ply: face 2");
    put("b.obj", TRIANGLE_VERTICES "f 1 2\n");
    expect_refusal("b.obj", "no triangles");
}

Test(mesh_reading, an_empty_file_is_refused_unless_it_may_be_empty)
{
    put_bytes("nothing.stl", "", 0);
    put_bytes("binary.stl", (char[84]){"solid part"}, 84);
    put("text.stl", "solid part\nendsolid part\n");
    const char *const paths[] = {"nothing.stl", "binary.stl", "text.stl"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        expect_refusal(paths[i], i ? "no triangles" : "is empty");
        LwMesh *mesh = NULL;
        MeshFile source = {.path = paths[i], .named_by = &(LoadContext){.warn = note_warning}, .may_be_empty = true};
        cr_expect_eq(mesh_read(&source, &mesh, NULL), LW_OK);
        cr_expect_null(mesh);
        EXPECT_SAYS(warnings, "no triangles");
    }
}

Test(mesh_reading, too_many_triangles_are_refused_before_the_vertices_are_read)
{
    enum { TRIANGLES_IN_A_FACE = 1024 };
    char face[2 * TRIANGLES_IN_A_FACE + 8] = "f";
    for (int corner = 0; corner < TRIANGLES_IN_A_FACE + 2; corner++)
        memcpy(face + 1 + 2 * (ptrdiff_t)corner, " 1\n", sizeof " 1\n");
    put_repeated("a.obj", "v not a vertex\n", face, MOST_FILE_FACES / TRIANGLES_IN_A_FACE, "f 1 1 1\n");
    expect_refusal("a.obj", "limit of 16777216 triangles");
    put("a.ply", "ply\nformat ascii 1.0\nelement vertex 1\nelement face 16777217\nend_header\n");
    expect_refusal("a.ply", "limit of 16777216 triangles");
}

/* What a test adds to a glTF file of one triangle: members, each with a comma after it. */
typedef struct GltfExtras {
    const char *root, *node, *mesh, *primitives;
    bool integer_positions;
} GltfExtras;

static const char *or_nothing(const char *text)
{
    return text ? text : "";
}

/* Writes a.gltf and a.glb. */
static void put_gltf(GltfExtras extras)
{
    struct {
        uint32_t head[5];
        char json[1024];
        uint32_t buffer_head[2];
        float vertices[9];
    } glb = {.head = {0x46546c67 /* "glTF" */, 2, sizeof glb, sizeof glb.json, 0x4e4f534a /* "JSON" */},
             .buffer_head = {sizeof glb.vertices, 0x004e4942 /* "BIN" */},
             .vertices = {0, 0, 0, 1, 0, 0, 0, 3, 0}};
    put_bytes("a.bin", glb.vertices, sizeof glb.vertices);
    int length =
        snprintf(glb.json, sizeof glb.json,
                 "{%s 'asset': {'version': '2.0'}, 'scene': 0, 'scenes': [{'nodes': [0]}],"
                 "'nodes': [{%s 'mesh': 0, 'translation': [0, 0, 2]}],"
                 "'meshes': [{%s 'primitives': [%s {'attributes': {'POSITION': 0}}]}],"
                 "'accessors': [{'bufferView': 0, 'componentType': %d, 'count': 3, 'type': 'VEC3'}],"
                 "'bufferViews': [{'buffer': 0, 'byteLength': 36}], 'buffers': [{'uri': 'a.bin', 'byteLength': 36}]}",
                 or_nothing(extras.root), or_nothing(extras.node), or_nothing(extras.mesh),
                 or_nothing(extras.primitives), extras.integer_positions ? 5123 : 5126);
    for (char *quote = glb.json; (quote = strchr(quote, '\''));)
        *quote = '"';
    put("a.gltf", "%s", glb.json);
    memset(strstr(glb.json, "\"uri"), ' ', strlen("'uri': 'a.bin',"));
    memset(glb.json + length, ' ', sizeof glb.json - (size_t)length);
    put_bytes("a.glb", &glb, sizeof glb);
}

Test(mesh_reading, gltf_that_would_give_a_wrong_mesh_is_refused_by_name)
{
    const struct {
        GltfExtras extras;
        const char *cause;
    } cases[] = {
        {{.root = "'extensionsRequired': ['KHR_materials_unlit', 'EXT_meshopt_compression'],"},
         "EXT_meshopt_compression"},
        {{.root = "'extensionsRequired': ['ACME_bent_space'],"}, "ACME_bent_space"},
        {{.integer_positions = true}, "KHR_mesh_quantization"},
        {{.node = "'extensions': {'EXT_mesh_gpu_instancing': {}},"}, "EXT_mesh_gpu_instancing"},
        {{.mesh = "'weights': [0, 0.5],"}, "morph targets"},
        {{.node = "'weights': [1],"}, "morph targets"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_gltf(cases[i].extras);
        expect_refusal("a.gltf", cases[i].cause);
        expect_refusal("a.glb", cases[i].cause);
    }
    cr_assert_eq(shell("head -c 100 a.glb >short.glb"), 0);
    expect_refusal("short.glb", "cut off");
}

Test(mesh_reading, gltf_is_turned_only_as_up_axis_says)
{
    if (!dlopen("libassimp.so.5", RTLD_LAZY) && !dlopen("libassimp.so.6", RTLD_LAZY))
        cr_skip_test("Assimp is not installed");
    const char *const paths[] = {"a.gltf", "a.glb"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        put_gltf((GltfExtras){.root = "'extensionsRequired': ['KHR_materials_unlit'],"});
        expect_box(paths[i], NULL, as_given);
        EXPECT_SAYS(warnings, "up_axis");
        expect_box(paths[i], "z", as_given);
        cr_expect_str_empty(warnings);
        expect_box(paths[i], "y", y_turned_to_z);
        cr_expect_str_empty(warnings);
        put_gltf((GltfExtras){.primitives = "{'mode': 3, 'attributes': {'POSITION': 0}},"}); /* a line strip */
        expect_box(paths[i], "z", as_given);
        EXPECT_SAYS(warnings, "no area");
    }
}
