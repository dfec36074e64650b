/* Saved maps, and OctoMap's files. Those in stored/ were written by OctoMap, unless they are of another format. */
#include "sensors.h"
#include "support/query.h"

#include <stdio.h>

#define STORED(name) source_path("tests/maps/stored/" name)

Test(files, saved_map_opens_on_any_device_and_goes_on_where_it_was)
{
    const char *folder = folder_create(), *path = path_in(folder, "saved");
    Shot with_crate = photograph((Boxes){(Box[]){floor_box, crate_box}, 2}, overhead, crate_top),
         empty = photograph((Boxes){&floor_box, 1}, overhead, crate_top);
    LwDevice *cpu = cpu_with_threads(1);
    Mapped first =
        mapped_open(cpu, LW_DEF(LwMapDef, .nx = 20, .ny = 21, .nz = 22, .voxel_size = 0.05f,
                                .pose = {0.1f, 0, 0, 1, 0, 0, 0.3f}, .max_distance = 0.2f, .frames_to_clear = 2));
    add_shot(&first, &with_crate);
    add_shot(&first, &empty);
    OK(lw_map_save(first.map, path, &last_error));
    for (Devices on = {0}; next_back_end(&on);) {
        LwMap *map = lw_map_load(on.device, path, &last_error);
        cr_assert(map, "%s", last_error.message);
        const float *got = values_of(map), *wanted = values_of(first.map);
        for (size_t i = 0; i < value_count(map); i++) /* a GPU's square roots differ in the last bits */
            NEAR(got[i], wanted[i], 1e-6);
        cr_expect_eq(cell_at(map, crate_top), LW_CELL_OCCUPIED);
        OK(lw_map_add_frame(map, &empty.frame, &last_error));
        cr_expect_eq(cell_at(map, crate_top), LW_CELL_FREE);
        lw_map_release(map);
    }
    mapped_close(&first);
    lw_device_release(cpu);
    folder_remove(folder);
}

/* It has 4 x 5 x 6 cells of 0.1 m around (1, 2, 3), and one measured point. */
Test(files, map_of_version_1_opens)
{
    LwDevice *cpu = cpu_with_threads(1);
    LwMap *map = lw_map_load(cpu, STORED("version-1.lwmap"), &last_error);
    cr_assert(map, "%s", last_error.message);
    cr_expect(cell_count(map) == 120 && lw_map_info(map)->flags == LW_MAP_UNOBSERVED_FREE);
    cr_expect_eq(cell_at(map, (Point){1.15, 1.9, 3.05}), LW_CELL_OCCUPIED);
    cr_expect_eq(cell_at(map, (Point){1.05, 1.9, 3.05}), LW_CELL_UNOBSERVED);
    lw_map_release(map);
    lw_device_release(cpu);
}

/* Copies the first `size` bytes of a file, or all but the last -size, and flips the bits of the byte at `flipped`. */
static const char *damaged(const char *folder, const char *original, long size, long flipped)
{
    unsigned char bytes[4096];
    FILE *file = fopen(original, "rb");
    long whole = (long)fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    if (flipped >= 0)
        bytes[flipped] ^= 0xff;
    const char *path = path_in(folder, "damaged");
    file = fopen(path, "wb");
    fwrite(bytes, 1, (size_t)(size > 0 ? size : whole + size), file);
    fclose(file);
    return path;
}

Test(files, damaged_files_are_refused_by_name)
{
    const char *folder = folder_create(), *map = STORED("version-1.lwmap"), *tree = STORED("tree.bt");
    LwDevice *cpu = cpu_with_threads(1);
    REFUSED(lw_map_load(cpu, damaged(folder, map, -1, -1), &last_error), NULL, "damaged: has 119 cells");
    REFUSED(lw_map_load(cpu, damaged(folder, map, 30, -1), &last_error), NULL, "cut short");
    REFUSED(lw_map_load(cpu, damaged(folder, map, 0, 100), &last_error), NULL, "checksum");
    REFUSED(lw_map_load(cpu, damaged(folder, map, 0, 8), &last_error), NULL, "version 254");
    REFUSED(lw_map_load(cpu, tree, &last_error), NULL, "not a map");
    REFUSED(lw_mesh_load_octomap(damaged(folder, tree, -2, -1), &last_error), NULL, "damaged: the tree is cut short");
    REFUSED(lw_mesh_load_octomap(damaged(folder, tree, 60, -1), &last_error), NULL, "no line \"data\"");
    REFUSED(lw_mesh_load_octomap(map, &last_error), NULL, "not an OctoMap file");
    REFUSED(lw_mesh_load_octomap(STORED("empty.bt"), &last_error), NULL, "no occupied cells");
    lw_device_release(cpu);
    folder_remove(folder);
}

static Boxes stored_leaves(void)
{
    enum { MOST_LEAVES = 200 };
    Box *leaves = ARRAY(Box, MOST_LEAVES);
    FILE *file = fopen(STORED("leaves.txt"), "r");
    int count = 0;
    for (char line[80], *at; count < MOST_LEAVES && (at = fgets(line, sizeof line, file)); count++) {
        for (int axis = 0; axis < 3; axis++)
            leaves[count].pose[axis] = strtof(at, &at);
        leaves[count].half_size = times((Point){0.5, 0.5, 0.5}, strtod(at, NULL));
    }
    fclose(file);
    cr_assert(count > 50 && count < MOST_LEAVES);
    return (Boxes){leaves, count};
}

/* Outside the leaves the distance is exact, and inside them it is negative. */
static void check_tree(const LwWorld *world, const float pose[7])
{
    enum { PROBES = 2000 };
    Boxes leaves = stored_leaves();
    float *spheres = ARRAY(float, 4 * PROBES);
    double *wanted = ARRAY(double, PROBES);
    for (int i = 0; i < PROBES; i++) {
        float offset[3];
        random_point(offset, i % 2 ? 0.08 : 0.3);
        Point at = plus(point_at(leaves.items[i % leaves.count].pose), point_at(offset));
        wanted[i] = INFINITY;
        for (int leaf = 0; leaf < leaves.count; leaf++)
            wanted[i] = fmin(wanted[i], distance_to_box(leaves.items + leaf, at));
        at = moved(motion_at(pose), at);
        memcpy(spheres + 4 * i, (float[3]){at.x, at.y, at.z}, 3 * sizeof(float));
    }
    SphereQuery query = query_of_spheres(spheres, PROBES);
    const float *values = query_results(world, &query, QUERY_DISTANCE).view[0].value;
    for (int i = 0; i < PROBES; i++)
        NEAR(wanted[i] > 0 ? values[i] : values[i] < 0 ? 0 : INFINITY, wanted[i], 2e-5);
}

Test(files, octomap_files_and_messages_are_the_solid_of_their_occupied_leaves)
{
    const float in_scene[7] = {0, 0, 1, 1, 0, 0, 1}, in_file[7] = {0.5f, 0, 0, 1, 0, 0, 0};
    LwDevice *cpu = cpu_with_threads(1);
    const char *const files[] = {"tree.bt", "tree.ot", "coloured.ot"};
    for (int i = 0; i < LENGTH(files); i++) {
        char text[120];
        snprintf(text, sizeof text, "%s: {seen: {file_path: %s, pose: [0.5, 0, 0, 1, 0, 0, 0]}}",
                 i == 1 ? "mesh" : "octomap", files[i]);
        LwWorld *world = lw_world_create(cpu, NULL, &last_error);
        OK(lw_world_read(world, LW_DEF(LwSceneDef, .path = STORED("scene.yaml"), .text = text), &last_error));
        OK(lw_world_commit(world, &last_error));
        check_tree(world, in_file);
        lw_world_release(world);
    }
    LwWorld *alone = lw_world_load(cpu, STORED("tree.bt"), &last_error);
    cr_assert(alone, "%s", last_error.message);
    check_tree(alone, (float[7]){0, 0, 0, 1});
    lw_world_release(alone);
    const char *folder = folder_create(), *saved = path_in(folder, "saved.json");
    const char *const scenes[] = {STORED("binary.yaml"), STORED("full.yaml"), STORED("robowflex.yaml"), saved};
    for (int i = 0; i < LENGTH(scenes); i++) {
        LwWorld *world = lw_world_load(cpu, scenes[i], &last_error);
        cr_assert_eq(lw_obstacle_find(world, 0, "<octomap>", &last_error), 0, "%s", last_error.message);
        check_tree(world, in_scene);
        OK(lw_world_save(world, saved, &last_error));
        lw_world_release(world);
    }
    lw_device_release(cpu);
    folder_remove(folder);
}

Test(files, octomap_messages_that_cannot_be_read_whole_are_refused)
{
    LwDevice *cpu = cpu_with_threads(1);
    LwWorld *world = lw_world_create(cpu, NULL, &last_error);
#define MESSAGE(fields) LW_DEF(LwSceneDef, .text = "world: {octomap: {octomap: {resolution: 0.1, " fields "}}}")
#define MESSAGE_REFUSED(fields, words) \
    REFUSED(lw_world_read(world, MESSAGE(fields), &last_error), LW_ERROR_INPUT, words)
    MESSAGE_REFUSED("binary: true, data: [3, 0, '...']", "--full-length");
    MESSAGE_REFUSED("binary: true, data: [3, 0]", "cut short");
    MESSAGE_REFUSED("binary: true, data: [1, 0, 2]", "ends after 2 of its 3 bytes");
    MESSAGE_REFUSED("binary: true, data: [2, 0]", "over the limit");
    MESSAGE_REFUSED("binary: true, data: [300, 0]", "data");
    MESSAGE_REFUSED("binary: true, data: 78DA", "not a whole zlib stream");
    MESSAGE_REFUSED("binary: true, data: AgA=", "hex digits");
    MESSAGE_REFUSED("binary: true, dat: [2, 0]", "dat");
    MESSAGE_REFUSED("id: CountingOcTree, data: [0, 0, 0, 0, 0]", "CountingOcTree");
    OK(lw_world_read(world, MESSAGE("binary: true, data: [1, 0]"), &last_error)); /* all free */
    cr_expect_eq(lw_world_slot_count(world, 0), 0);
    lw_world_release(world);
    lw_device_release(cpu);
}
