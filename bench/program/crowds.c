/* Rows about one environment with very many obstacles, as a simulator fills and changes it. */
#include "program/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Crowd {
    LwWorld *world;
    int32_t count; /* of the obstacles that it started with */
    int32_t edits; /* so far */
    Random random;
} Crowd;

static void random_place(Crowd *crowd, float *pose)
{
    pose_to_floats(random_pose(&crowd->random, 1.5), pose);
}

/* At the origin if `pose` is NULL. Each gets a name of its own. */
static void add_ball(Crowd *crowd, const float *pose, int32_t number)
{
    char name[32];
    snprintf(name, sizeof name, "ball %d", number);
    LwObstacleDef ball = {.size = sizeof ball, .name = name, .kind = LW_SPHERE, .radius = 0.01f};
    if (pose)
        memcpy(ball.pose, pose, sizeof ball.pose);
    if (lw_obstacle_add(crowd->world, 0, &ball, &last_error) < 0)
        must(last_error.status);
}

/* Either way, the obstacles end up in the same places. */
static Crowd crowd_create(const Bench *bench, const Row *row, bool placed_later)
{
    Crowd crowd = {must_have(lw_world_create(bench->device, NULL, &last_error)), row->size.obstacles, 0, {10}};
    float(*poses)[7] = allocate(crowd.count, sizeof *poses);
    for (int32_t i = 0; i < crowd.count; i++) {
        random_place(&crowd, poses[i]);
        add_ball(&crowd, placed_later ? NULL : poses[i], i);
    }
    must(lw_world_commit(crowd.world, &last_error));
    if (placed_later) {
        const LwPosesDef *def = LW_DEF(LwPosesDef, .poses = poses[0], .env_count = 1, .slot_count = crowd.count);
        must(lw_world_set_poses(crowd.world, def, &last_error));
        must(lw_world_commit(crowd.world, &last_error));
    }
    free(poses);
    return crowd;
}

Figure measure_placed_crowd(const Bench *bench, const Row *row)
{
    WorkloadSize size = {.batch = row->size.batch, .envs = 1, .obstacles = 1, .quick = bench->quick};
    Workload trajectories = workload_make(bench->device, "clutter", size), placed = trajectories, built = trajectories;
    placed.world = crowd_create(bench, row, true).world;
    built.world = crowd_create(bench, row, false).world;
    Figure figure =
        time_ratio(bench, row, query_create(&placed, row->mode), query_create(&built, row->mode), "x as long");
    lw_world_release(placed.world);
    lw_world_release(built.world);
    workload_release(&trajectories);
    return figure;
}

/* Goes through all the first slots in a scattered order. */
static int32_t next_slot(Crowd *crowd)
{
    enum { LARGE_PRIME = 7919 };
    return (int32_t)((int64_t)crowd->edits++ * LARGE_PRIME % crowd->count);
}

static void add_one(Crowd *crowd)
{
    float pose[7];
    random_place(crowd, pose);
    add_ball(crowd, pose, crowd->count + crowd->edits++);
}

static void move_one(Crowd *crowd)
{
    float pose[7];
    random_place(crowd, pose);
    must(lw_obstacle_move(crowd->world, 0, next_slot(crowd), pose, &last_error));
}

static void remove_one(Crowd *crowd)
{
    must(lw_obstacle_remove(crowd->world, 0, next_slot(crowd), &last_error));
}

typedef struct Edits {
    Crowd crowd;
    void (*edit)(Crowd *crowd);
    int32_t count;
} Edits;

static void run_edits(void *context)
{
    Edits *edits = context;
    for (int32_t i = 0; i < edits->count; i++) {
        edits->edit(&edits->crowd);
        must(lw_world_commit(edits->crowd.world, &last_error));
    }
}

/* One long run, so that the mean includes the rebuilds that edits cause now and then. */
static Figure time_edits(const Bench *bench, const Row *row, void (*edit)(Crowd *crowd))
{
    Edits edits = {crowd_create(bench, row, false), edit, row->size.obstacles / (bench->quick ? 64 : 4)};
    double seconds = time_once(bench, run_edits, &edits);
    lw_world_release(edits.crowd.world);
    return figure_of(1e6 * seconds / edits.count, "us", "mean of %d", edits.count);
}

Figure measure_crowd_add(const Bench *bench, const Row *row)
{
    return time_edits(bench, row, add_one);
}

Figure measure_crowd_move(const Bench *bench, const Row *row)
{
    return time_edits(bench, row, move_one);
}

Figure measure_crowd_remove(const Bench *bench, const Row *row)
{
    return time_edits(bench, row, remove_one);
}
