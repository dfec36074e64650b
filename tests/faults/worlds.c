#include "faults.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The file's text, read as if it lay beside the files that it names. */
static void read_input(Story *story, const char *path)
{
    char text[2048];
    FILE *stream = fopen(path, "rb");
    cr_assert(stream, "%s", path);
    text[fread(text, 1, sizeof text - 1, stream)] = 0;
    fclose(stream);
    if (!story->world)
        CALL(story, story->world = lw_world_create(story->device, NULL, &story->error));
    LwSceneDef def = {sizeof def, INPUTS "named/scene", text, .first_env = story->committed};
    STATUS(story, lw_world_read(story->world, &def, &story->error));
    commit_and_note(story);
}

static void read_json(Story *story)
{
    CALL(story, story->world = lw_world_load(story->device, INPUTS "json/primitives.json", &story->error));
    commit_and_note(story);
    read_input(story, INPUTS "json/bulk.json");
}

Test(faults, reading_json)
{
    fail_each_allocation_in(read_json);
}

static void read_yaml(Story *story)
{
    read_input(story, INPUTS "yaml/anchors.yml");
    read_input(story, INPUTS "yaml/moveit.yaml");
    read_input(story, INPUTS "yaml/rules.yml");
}

Test(faults, reading_yaml)
{
    fail_each_allocation_in(read_yaml);
}

static void load_bulk_files(Story *story)
{
    const char *const meshes[] = {INPUTS "stl/cube-ascii.stl", INPUTS "obj/concave.obj", INPUTS "obj/cavity.obj",
                                  INPUTS "ply/cube-big-endian.ply"};
    for (size_t i = 0; i < sizeof meshes / sizeof *meshes; i++) {
        LwMesh *mesh;
        CALL(story, mesh = lw_mesh_load(meshes[i], &story->error));
        note(story, lw_mesh_info(mesh)->faces, (size_t)lw_mesh_info(mesh)->face_count * 12);
        lw_mesh_release(mesh);
    }
    const char *const clouds[] = {INPUTS "pcd/corners-ascii.pcd", INPUTS "pcd/corners-binary.pcd",
                                  INPUTS "ply/cube-ascii.ply", INPUTS "npy/corners-wide.npy"};
    for (size_t i = 0; i < sizeof clouds / sizeof *clouds; i++) {
        LwCloud *cloud;
        CALL(story, cloud = lw_cloud_load(clouds[i], &story->error));
        note(story, lw_cloud_info(cloud)->x, (size_t)lw_cloud_info(cloud)->point_count * 4);
        lw_cloud_release(cloud);
    }
}

Test(faults, loading_meshes_and_clouds)
{
    fail_each_allocation_in(load_bulk_files);
}

static void edit(Story *story)
{
    LwError *error = &story->error;
    CALL(story, story->world = lw_world_create(story->device, NULL, error));
    LwWorld *world = story->world;
    commit_and_note(story);
    for (int i = 0; i < 40; i++) { /* enough for a table of names, and for the arena to grow */
        char name[16];
        snprintf(name, sizeof name, "s%d", i);
        LwObstacleDef def = {sizeof def, name, LW_SPHERE, .pose = {0.1f * i}, .radius = 0.1f};
        CALL(story, lw_obstacle_add(world, 0, &def, error) == i);
    }
    commit_and_note(story);
    LwMesh *mesh;
    CALL(story, mesh = lw_mesh_load(INPUTS "named/cube.stl", error));
    STATUS(story, lw_obstacle_set(
                      world, 0, 3,
                      LW_DEF(LwObstacleDef, .name = "cube", .kind = LW_MESH, .scale = {1, 2, 3}, .mesh = mesh), error));
    lw_mesh_release(mesh);
    CALL(story, lw_world_duplicate_env(world, 0, error) == 1);
    CALL(story, lw_world_add_env(world, error) == 2);
    STATUS(story, lw_obstacle_remove(world, 1, 5, error));
    STATUS(story, lw_obstacle_enable(world, 0, 6, 0, error));
    commit_and_note(story);
    const float poses[] = {1, 2, 3, 1, 0, 0, 0, 3, 2, 1, 0, 1, 0, 0};
    STATUS(story, lw_obstacle_move(world, 1, 3, poses, error));
    STATUS(story, lw_world_set_poses(world,
                                     LW_DEF(LwPosesDef, .poses = poses, .envs = (int32_t[]){1},
                                            .slots = (int32_t[]){8, 2}, .env_count = 1, .slot_count = 2),
                                     error));
    commit_and_note(story);
    STATUS(story, lw_world_clear_env(world, 0, error));
    commit_and_note(story);
}

Test(faults, editing_and_committing)
{
    fail_each_allocation_in(edit);
}

static void sense_and_bind(Story *story)
{
    LwError *error = &story->error;
    float values[4 * 4 * 4], depth[100], spheres[4 * 50];
    for (int i = 0; i < 200; i++)
        spheres[i] = depth[i % 100] = 0.1f + 0.01f * (float)(i % 37);
    CALL(story, story->world = lw_world_create(story->device, NULL, error));
    LwWorld *world = story->world;
    LwCloud *cloud;
    CALL(story, cloud = lw_cloud_create(LW_DEF(LwCloudDef, .depth = depth, .width = 10, .height = 10, .fx = 9, .fy = 9,
                                               .exclude_count = 1, .exclude_spheres = spheres),
                                        error));
    CALL(story, lw_obstacle_add(world, 0, LW_DEF(LwObstacleDef, .kind = LW_CLOUD, .cloud = cloud), error) == 0);
    commit_and_note(story);
    STATUS(story,
           lw_world_bake(world, LW_DEF(LwBakeDef, .values = values, .nx = 4, .ny = 4, .nz = 4, .voxel_size = 0.2f),
                         error));
    LwVoxels *voxels;
    CALL(story, voxels = lw_voxels_create(story->device,
                                          LW_DEF(LwVoxelsDef, .nx = 4, .ny = 4, .nz = 4, .voxel_size = 0.2f), error));
    CALL(story, lw_obstacle_add(world, 0, LW_DEF(LwObstacleDef, .kind = LW_VOXELS, .voxels = voxels), error) == 1);
    commit_and_note(story);
    STATUS(story, lw_voxels_set(voxels, LW_DEF(LwVoxelValues, .values = values), error));

    LwCollisionBuffer *buffer;
    CALL(story, buffer = lw_buffer_create(world, LW_DEF(LwBufferDef, .spheres = spheres, .batch = 2), error));
    LwOutput alone = {.size = sizeof alone};
    LwBufferDef larger = {sizeof larger, spheres, 5, 5, 2, .flags = LW_BUFFER_SWEPT, .out_buffer_cloud = &alone};
    /* After a failed bind, the buffer still answers for its first arrays. */
    CALL(story,
         lw_query_distance(world, buffer, NULL, error) == LW_OK && lw_buffer_bind(buffer, &larger, error) == LW_OK);
    STATUS(story, lw_query_distance(world, buffer, NULL, error));
    note(story, lw_buffer_output(buffer, LW_CHECKER_COMBINED)->value, 50 * sizeof(float));
    lw_buffer_release(buffer);
    lw_voxels_release(voxels);
    lw_cloud_release(cloud);
}

Test(faults, sensors_and_buffers)
{
    fail_each_allocation_in(sense_and_bind);
}

static void save(Story *story)
{
    read_input(story, INPUTS "json/bulk.json");
    STATUS(story, lw_world_save(story->world, "scene.json", &story->error));
    glob_t found;
    cr_assert_eq(glob("{*,.leeway*}", GLOB_BRACE, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        note(story, found.gl_pathv[i], strlen(found.gl_pathv[i]));
        remove(found.gl_pathv[i]);
    }
    globfree(&found);
}

Test(faults, saving)
{
    char folder[] = "/tmp/leeway-faults-XXXXXX";
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    fail_each_allocation_in(save);
    cr_expect_eq(rmdir(folder), 0);
}
