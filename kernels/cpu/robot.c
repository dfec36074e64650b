/* Robots: one configuration in each lane, or one stretch of an edge. */
#include "cpu/kernels.h"
#include "cpu/robot/tasks.h"

#define DEFINE_TASK(name, task, ...)                                                                    \
    static __attribute__((noinline)) void name(const RobotArgs *args, int64_t row, LaneScratch scratch) \
    {                                                                                                   \
        robot_task(args, task, (KernelVariant){__VA_ARGS__}, row, scratch, NULL);                       \
    }

/* What planners ask most gets code without the tests for the rest. */
DEFINE_TASK(collide_with_prims, TASK_CHECK, MODE_COLLIDE, false, false, true)
DEFINE_TASK(check, TASK_CHECK, args->query.mode, args->query.next_rows != NULL, false, false)
DEFINE_TASK(edge, TASK_EDGES, MODE_COLLIDE, true, true, false)
DEFINE_TASK(goals, TASK_GOALS, MODE_COST)
DEFINE_TASK(kinematics, TASK_KINEMATICS, MODE_COST)

void ISA_NAME(robot_tile)(const RobotArgs *args, int64_t tile_index, void *scratch)
{
    const QueryArgs *query = &args->query;
    void (*run)(const RobotArgs *, int64_t, LaneScratch) =
        args->task == TASK_KINEMATICS ? kinematics
        : args->task == TASK_GOALS    ? goals
        : args->task == TASK_EDGES    ? edge

        : query->mode == MODE_COLLIDE && !query->next_rows && query->checkers == 1u << CHECKER_PRIM ? collide_with_prims
                                                                                                    : check;
    int64_t first = tile_index * TILE_ROWS;
    for (int64_t row = first; row < first + TILE_ROWS && row < query->count;
         row += args->task == TASK_EDGES ? 1 : LANE_GROUP_SIZE)
        run(args, row, scratch);
}
