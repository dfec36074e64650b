#include "scratch.h"

#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

SUITE(saving);

static LwWorld *read_every_kind(void)
{
    cr_assert_eq(shell("cp '" INPUTS "named/'* . && mkdir saved"), 0);
    return read_inline(
        "environments:\n"
        "- &all\n"
        "  cuboid: {\"a \\\"b\\\"\\n\": {dims: [0.1, 0.2, 0.3], pose: [1, 2, 3, 1, 2, 3, 4], groups: 5}}\n"
        "  sphere: {off: {radius: 9, enable: false, slot: 9}, ball: {radius: 0.3, position: [-2, 0, 0]}}\n"
        "  capsule: {c: {radius: 0.1, base: [0, 2, 0], tip: [0.1, 3, 1]}}\n"
        "  cylinder: {d: {radius: 0.25, height: 0.7, pose: [0, -3, 0, 1, 1, 0, 0]}}\n"
        "  plane: {e: {pose: [0, 0, -3.5, 1, 0, 0, 0]}}\n"
        "  mesh: {f: {file_path: cube.stl, scale: [1, -0.5, 2], solid: false}}\n"
        "  voxel: {g: {file_path: field.npy, voxel_size: 0.3, unobserved: 0.2, pose: [3, -2, 0, 1, 0, 0, 0]}}\n"
        "  point_cloud: {h: {file_path: corners.pcd, radius: 0.1, pose: [-3, 2, 2, 1, 0, 1, 0]}, i: {points: []}}\n"
        "  heightfield: {j: {file_path: heights.npy, cell_size: 0.7, pose: [-3, -3, 2, 1, 0, 0, 0]}}\n"
        "- {}\n"
        "- *all\n");
}

static void expect_the_same_answers(const LwWorld *a, const LwWorld *b)
{
    cr_assert_eq(lw_world_env_count(a), lw_world_env_count(b));
    for (int i = 0; i < 3000; i++) {
        int32_t slots[2];
        float x = 4.0f * sinf(1.1f * i), y = 4.0f * sinf(2.3f * i), z = 4.0f * sinf(0.71f * i);
        cr_assert_eq(distance_in(a, i % 3, x, y, z, slots), distance_in(b, i % 3, x, y, z, slots + 1));
        cr_assert_eq(slots[0], slots[1]);
    }
}

Test(saving, every_kind_comes_back_with_its_answers_slots_and_names)
{
    LwWorld *world = read_every_kind();
    cr_assert_eq(lw_obstacle_remove(world, 2, 10, NULL), LW_OK);
    cr_assert_eq(lw_obstacle_add(world, 1, LW_DEF(LwObstacleDef, .kind = LW_SPHERE, .radius = 1.0f / 3), NULL), 0);
    cr_assert_eq(lw_world_save(world, "saved/a.json", &last_error), LW_OK, "%s", last_error.message);
    cr_assert_eq(lw_world_commit(world, NULL), LW_OK);
    LwWorld *again = read_scene("saved/a.json");
    expect_the_same_answers(world, again);
    LwObstacleDef def = {.size = sizeof def};
    cr_assert_eq(lw_obstacle_get(again, 0, 0, &def, NULL), LW_OK);
    cr_expect_str_eq(def.name, "a \"b\"\n");
    cr_expect_eq(def.groups, 5);
    EXPECT_SAYS(contents("saved/a.json"), "\"heightfield\"");
    cr_expect_eq(count_files("saved/*"), 6, "the scene, and one file for each piece of bulk data");
}

Test(saving, a_scaled_heightfield_is_saved_as_a_mesh)
{
    LwWorld *world = read_every_kind();
    LwObstacleDef def = {.size = sizeof def};
    int32_t slot = lw_obstacle_find(world, 2, "j", NULL);
    cr_assert_eq(lw_obstacle_get(world, 2, slot, &def, NULL), LW_OK);
    def.scale[2] = 2.0f;
    cr_assert_eq(lw_obstacle_set(world, 2, slot, &def, NULL), LW_OK);
    cr_assert_eq(lw_world_commit(world, NULL), LW_OK);
    cr_assert_eq(lw_world_save(world, "saved/a.json", NULL), LW_OK);
    LwWorld *again = read_scene("saved/a.json");
    EXPECT_NEAR(distance_in(again, 2, -2.65f, -3, 4.5f, NULL), 0.5);
    EXPECT_NEAR(distance_in(again, 0, -2.65f, -3, 3.5f, NULL), 0.5);
}

Test(saving, a_full_disk_leaves_the_earlier_scene_whole)
{
    LwWorld *world = read_every_kind();
    put("saved/a.json", "earlier");
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, limit.rlim_max});
    LwStatus status = lw_world_save(world, "saved/a.json", &last_error);
    setrlimit(RLIMIT_FSIZE, &limit);
    cr_expect_eq(status, LW_ERROR_SYSTEM);
    EXPECT_SAYS(last_error.message, "saved/a.json: cannot be written");
    cr_expect_str_eq(contents("saved/a.json"), "earlier");
    cr_expect_eq(count_files("saved/.leeway*"), 0);
}

Test(saving, nothing_but_a_file_is_replaced)
{
    cr_assert_eq(shell("mkfifo pipe"), 0);
    cr_expect_eq(lw_world_save(read_inline("{}"), "pipe", NULL), LW_ERROR_SYSTEM);
    cr_expect_eq(shell("test -p pipe"), 0);
}

static void expect_decimal_comma(void)
{
    char text[8];
    snprintf(text, sizeof text, "%.1f", 1.5);
    cr_assert_str_eq(text, "1,5");
}

Test(saving, a_decimal_comma_in_the_locale_changes_no_number)
{
    LwWorld *world = read_every_kind();
    cr_assert_eq(lw_world_save(world, "saved/point.json", NULL), LW_OK);
    /* Exponents, so that the C library does the reading. */
    put("a.obj", "v 0 0 1.5e0\nv 1 0 1.5e0\nv 0 1 1.5e0\nf 1 2 3\n");
    put("a.pcd", "FIELDS x y z\nPOINTS 1\nDATA ascii\n2.5e-1 0 0\n");
    setenv("LOCPATH", BUILD_DIR "/locales", 1);
    cr_assert(setlocale(LC_NUMERIC, "comma"));
    expect_decimal_comma();

    expect_the_same_answers(world, read_scene("saved/point.json"));
    cr_assert_eq(lw_world_save(read_scene("scene.yml"), "saved/comma.json", NULL), LW_OK);
    cr_expect_eq(shell("cmp saved/point.json saved/comma.json"), 0);
    EXPECT_DISTANCE(read_inline("sphere: {a: {radius: 2.5e-1}}"), 1, 0, 0, 0.75);
    LwMesh *mesh = lw_mesh_load("a.obj", NULL);
    cr_expect(mesh && lw_mesh_info(mesh)->high[2] == 1.5f);
    LwCloud *cloud = lw_cloud_load("a.pcd", NULL);
    cr_expect(cloud && lw_cloud_info(cloud)->x[0] == 0.25f);
    const char *urdf =
        "<robot><link name='a'><collision><geometry><sphere radius='2.5e-1'/></geometry></collision></link></robot>";
    LwModel *model = lw_model_create(LW_DEF(LwModelDef, .text = urdf), NULL);
    cr_expect(model);
    lw_model_release(model);
    lw_cloud_release(cloud);
    lw_mesh_release(mesh);

    expect_decimal_comma();
    setlocale(LC_NUMERIC, "C");
}
