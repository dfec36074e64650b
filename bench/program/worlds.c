/* Rows about building, loading and editing worlds. */
#include "base/file.h"
#include "program/bench.h"
#include "workloads/scenes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int32_t detail_of(const Bench *bench, const Row *row)
{
    return bench->quick ? row->size.detail / 16 : row->size.detail;
}

typedef struct Load {
    LwDevice *device;
    char *path;
    int32_t envs;
} Load;

static void run_load(void *context)
{
    Load *load = context;
    LwWorld *world = must_have(lw_world_load(load->device, load->path, &last_error));
    load->envs = lw_world_env_count(world);
    lw_world_release(world);
}

/* Saves a scene of primitives, which has no side files. The caller removes it. */
static char *save_temporary(LwWorld *world)
{
    const char *folder = getenv("TMPDIR");
    char *path = must_have(text_format("%s/leeway-bench-XXXXXX.json", folder && *folder ? folder : "/tmp"));
    int descriptor = mkstemps(path, (int)strlen(".json"));
    if (descriptor < 0)
        quit(1, "%s: %s", path, strerror(errno));
    close(descriptor);
    must(lw_world_save(world, path, &last_error));
    return path;
}

Figure measure_load(const Bench *bench, const Row *row)
{
    const Folder *folder = row_folder(bench, row);
    Workload workload = row_workload(bench, row, bench->device);
    Load load = {bench->device,
                 folder ? must_have(text_format("%s/scene.json", folder->path)) : save_temporary(workload.world)};
    double seconds = time_alone(bench, run_load, &load);
    if (!folder)
        unlink(load.path);
    if (load.envs != lw_world_env_count(workload.world))
        quit(1, "%s: %d environments were loaded of %d", load.path, load.envs, lw_world_env_count(workload.world));
    free(load.path);
    workload_release(&workload);
    return figure_of(1e3 * seconds, "ms", "%d environments", load.envs);
}

static void run_mesh_build(void *triangles)
{
    lw_mesh_release(triangles_to_mesh(triangles));
}

Figure measure_mesh_build(const Bench *bench, const Row *row)
{
    Triangles triangles =
        triangles_make(strcmp(row->workload, "scan") == 0 ? SURFACE_SCAN : SURFACE_RING, detail_of(bench, row));
    double seconds = time_alone(bench, run_mesh_build, &triangles);
    triangles_release(&triangles);
    return figure_of(seconds, "s", "%lld triangles", (long long)triangles.face_count);
}

Figure measure_build_growth(const Bench *bench, const Row *row)
{
    Triangles few = triangles_make(SURFACE_RING, detail_of(bench, row));
    Triangles many = triangles_make(SURFACE_RING, 10 * few.face_count);
    Task tasks[] = {{run_mesh_build, &many}, {run_mesh_build, &few}};
    time_in_turns(bench, tasks, 2);
    triangles_release(&few);
    triangles_release(&many);
    return figure_of(tasks[0].seconds / tasks[1].seconds, "x as long", "%.3g ms / %.3g ms", 1e3 * tasks[0].seconds,
                     1e3 * tasks[1].seconds);
}

/* The heap's growth, not the library's own account. */
static double bytes_of_mesh_world(const Bench *bench, const Row *row, int32_t envs, int64_t *face_count)
{
    double before = heap_bytes();
    LwMesh *mesh = surface_mesh(SURFACE_RING, detail_of(bench, row));
    LwWorld *world = world_of(bench->device, envs, LW_DEF(LwObstacleDef, .kind = LW_MESH, .mesh = mesh));
    double bytes = heap_bytes() - before;
    *face_count = lw_mesh_info(mesh)->face_count;
    lw_world_release(world);
    lw_mesh_release(mesh);
    return bytes;
}

Figure measure_mesh_bytes(const Bench *bench, const Row *row)
{
    int64_t faces;
    double bytes = bytes_of_mesh_world(bench, row, 1, &faces);
    return figure_of(bytes / (double)faces, "bytes", "%.3g MB for %lld triangles", bytes / 1e6, (long long)faces);
}

Figure measure_sharing(const Bench *bench, const Row *row)
{
    int64_t faces;
    double one = bytes_of_mesh_world(bench, row, 1, &faces);
    double all = bytes_of_mesh_world(bench, row, row->size.envs, &faces);
    return figure_of(all / one, "x the memory", "%.3g MB / %.3g MB", all / 1e6, one / 1e6);
}

typedef struct Terrain {
    LwHeightsDef def;
    int64_t bytes;
} Terrain;

static void run_terrain_build(void *context)
{
    Terrain *terrain = context;
    LwMesh *mesh = must_have(lw_mesh_from_heights(&terrain->def, &last_error));
    terrain->bytes = lw_mesh_info(mesh)->bytes;
    lw_mesh_release(mesh);
}

Figure measure_terrain_build(const Bench *bench, const Row *row)
{
    Terrain terrain = {terrain_heights(detail_of(bench, row))};
    double seconds = time_alone(bench, run_terrain_build, &terrain);
    free((void *)terrain.def.heights);
    return figure_of(seconds, "s", "it holds %.0f MB", (double)terrain.bytes / 1e6);
}

/* Obstacles that go back and forth between two sets of poses. */
typedef struct Moves {
    LwWorld *world;
    int32_t envs, slots;
    float *poses[2]; /* [envs, slots, 7] each */
    int turn;
    int32_t env, slot; /* one that moved last */
} Moves;

enum { SINGLE_MOVES = 1000 };

static const float *pose_now(const Moves *moves)
{
    return moves->poses[moves->turn] + 7 * ((int64_t)moves->env * moves->slots + moves->slot);
}

static void run_single_moves(void *context)
{
    Moves *moves = context;
    moves->turn ^= 1;
    for (int32_t i = 0; i < SINGLE_MOVES; i++) {
        moves->env = i * 613 % moves->envs;
        moves->slot = i % moves->slots;
        must(lw_obstacle_move(moves->world, moves->env, moves->slot, pose_now(moves), &last_error));
        must(lw_world_commit(moves->world, &last_error));
    }
}

static void run_all_moves(void *context)
{
    Moves *moves = context;
    moves->turn ^= 1;
    const LwPosesDef *def =
        LW_DEF(LwPosesDef, .poses = moves->poses[moves->turn], .env_count = moves->envs, .slot_count = moves->slots);
    must(lw_world_set_poses(moves->world, def, &last_error));
    must(lw_world_commit(moves->world, &last_error));
}

/* A small sphere at `point` must touch something. */
static void check_arrived(const Row *row, LwWorld *world, int32_t env, const float *point)
{
    float sphere[4] = {point[0], point[1], point[2], 1e-3f};
    Workload probe = {.world = world, .values = sphere, .env_idx = &env, .batch = 1, .horizon = 1, .sphere_count = 1};
    float *touches = query_once(&probe, MODE_TOUCH);
    if (*touches != 1.0f)
        quit(1, "%s.%s: the edit did not reach the next query", row->workload, row->name);
    free(touches);
}

static double time_moves(const Bench *bench, const Row *row, void (*run)(void *context))
{
    Moves moves = {.envs = bench->quick ? row->size.envs / 16 : row->size.envs, .slots = row->size.obstacles};
    moves.world = shelves_world(bench->device, moves.envs, moves.slots);
    Random random = {9};
    int64_t count = (int64_t)moves.envs * moves.slots;
    for (int turn = 0; turn < 2; turn++) {
        moves.poses[turn] = allocate(count, sizeof(float[7]));
        for (int64_t i = 0; i < count; i++)
            pose_to_floats(random_pose(&random, 1.5), moves.poses[turn] + 7 * i);
    }
    double seconds = time_alone(bench, run, &moves);
    check_arrived(row, moves.world, moves.env, pose_now(&moves));
    free(moves.poses[0]);
    free(moves.poses[1]);
    lw_world_release(moves.world);
    return seconds;
}

Figure measure_one_move(const Bench *bench, const Row *row)
{
    return figure_of(1e6 * time_moves(bench, row, run_single_moves) / SINGLE_MOVES, "us", "move and commit");
}

Figure measure_all_moves(const Bench *bench, const Row *row)
{
    return figure_of(1e3 * time_moves(bench, row, run_all_moves), "ms", "set poses and commit");
}

typedef struct CloudSwap {
    LwWorld *world;
    float *points;
    int64_t count;
} CloudSwap;

static void run_cloud_swap(void *context)
{
    const CloudSwap *swap = context;
    LwCloud *cloud =
        lw_cloud_create(LW_DEF(LwCloudDef, .points = swap->points, .point_count = swap->count), &last_error);
    must(lw_obstacle_set(swap->world, 0, 0, LW_DEF(LwObstacleDef, .kind = LW_CLOUD, .cloud = cloud), &last_error));
    must(lw_world_commit(swap->world, &last_error));
    lw_cloud_release(cloud);
}

Figure measure_cloud_swap(const Bench *bench, const Row *row)
{
    LwWorld *seen = shelves_world(bench->device, 1, 0);
    CloudSwap swap = {.world = must_have(lw_world_create(bench->device, NULL, &last_error)),
                      .count = detail_of(bench, row)};
    swap.points = surface_points(seen, 0, swap.count);
    double seconds = time_alone(bench, run_cloud_swap, &swap);
    check_arrived(row, swap.world, 0, swap.points);
    free(swap.points);
    lw_world_release(swap.world);
    lw_world_release(seen);
    return figure_of(1e3 * seconds, "ms", "create, set and commit %lld points", (long long)swap.count);
}
