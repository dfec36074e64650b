/* What a second robot costs, far from the first and among obstacles of its own. */
#include "program/bench.h"
#include "workloads/arm.h"

#include <string.h>

/* Metres along x. */
#define APART 10.0f

static LwRobot *two_robots(const Bench *bench, const Row *row)
{
    LwModel *cell = must_have(lw_model_create(NULL, &last_error));
    LwModel *arm =
        row_folder(bench, row)
            ? must_have(lw_model_create(LW_DEF(LwModelDef, .path = bench->urdf, .srdf = bench->srdf), &last_error))
            : arm_model();
    must(lw_model_mount(cell, LW_DEF(LwMountDef, .part = arm, .prefix = "near/"), &last_error));
    must(lw_model_mount(cell, LW_DEF(LwMountDef, .part = arm, .prefix = "far/", .pose = {APART}), &last_error));
    LwRobot *robot = must_have(lw_robot_create(bench->device, cell, NULL, &last_error));
    lw_model_release(arm);
    lw_model_release(cell);
    return robot;
}

static void copy_obstacles_to_far_robot(LwWorld *world)
{
    for (int32_t env = 0; env < lw_world_env_count(world); env++) {
        for (int32_t slot = 0, count = (int32_t)lw_world_slot_count(world, env); slot < count; slot++) {
            LwObstacleDef def = {sizeof def};
            must(lw_obstacle_get(world, env, slot, &def, &last_error));
            def.name = NULL;
            def.pose[0] += APART;
            if (lw_obstacle_add(world, env, &def, &last_error) < 0)
                must(last_error.status);
        }
    }
    must(lw_world_commit(world, &last_error));
}

/* In each row, the far robot has what the near one has in the entry's next row. */
static Workload doubled(const Bench *bench, const Row *row)
{
    Workload one = row_workload(bench, row, bench->device), two = one;
    two.robot = two_robots(bench, row);
    two.width *= 2;
    two.values = allocate(workload_count(&two) * two.width, sizeof(float));
    copy_obstacles_to_far_robot(two.world);
    const int64_t joints = lw_robot_info(one.robot)->joint_count;
    for (int64_t i = 0; i < workload_count(&one); i++) {
        const int64_t sources[2] = {i, i - i % one.horizon + (i + 1) % one.horizon};
        for (int64_t piece = 0; piece < two.width / joints; piece++)
            memcpy(two.values + i * two.width + piece * joints,
                   one.values + sources[piece % 2] * one.width + piece / 2 * joints, (size_t)joints * sizeof(float));
    }
    one.world = NULL;
    one.env_idx = NULL;
    workload_release(&one);
    return two;
}

Figure measure_two_robots(const Bench *bench, const Row *row)
{
    Workload one = row_workload(bench, row, bench->device), two = doubled(bench, row);
    Figure figure = time_ratio(bench, row, query_create(&two, row->mode), query_create(&one, row->mode), "x as long");
    workload_release(&one);
    workload_release(&two);
    return figure;
}
