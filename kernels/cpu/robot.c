/* Robots: picks the kernel for a tile of rows. A lane holds one configuration, or one place along an edge. */
#include "cpu/kernels.h"
#include "cpu/robot/samples_entry.h"
#include "cpu/robot/tasks.h"

/* Runs the general kernel on a lane group's worth of rows from `row` on, or on one edge. */
typedef void Task(const RobotArgs *args, int64_t row, LaneScratch scratch, bool only_held);

#define DEFINE_TASK(name, task, ...)                                                                    \
    static __attribute__((noinline)) void name(const RobotArgs *args, int64_t row, LaneScratch scratch, \
                                               bool only_held)                                          \
    {                                                                                                   \
        robot_task(args, task, (KernelVariant){__VA_ARGS__, .only_held = only_held}, row, scratch);     \
    }

/* Primitives without sweeps are the common case, and get code without the tests for the rest. */
DEFINE_TASK(distance_with_prims, TASK_CHECK, .mode = MODE_DISTANCE, .only_prims = true)
DEFINE_TASK(cost_with_prims, TASK_CHECK, .mode = MODE_COST, .only_prims = true)
DEFINE_TASK(collide_with_prims, TASK_CHECK, .mode = MODE_COLLIDE, .only_prims = true)
DEFINE_TASK(contacts_with_prims, TASK_CHECK, .mode = MODE_CONTACTS, .only_prims = true)
DEFINE_TASK(check, TASK_CHECK, .mode = args->query.mode, .swept = args->query.next_rows != NULL)
DEFINE_TASK(edge, TASK_EDGES, .mode = MODE_COLLIDE, .swept = true, .edge = true)
DEFINE_TASK(goals, TASK_GOALS, .mode = MODE_COST)
DEFINE_TASK(kinematics, TASK_KINEMATICS, .mode = MODE_COST)

static Task *general_task(const RobotArgs *args)
{
    const QueryArgs *query = &args->query;
    if (args->task != TASK_CHECK)
        return args->task == TASK_EDGES ? edge : args->task == TASK_GOALS ? goals : kinematics;
    if (query->next_rows || query->checkers != 1u << CHECKER_PRIM || query->extras || args->robot.solids.count ||
        args->ignored_part || wants_input_gradients(args))
        return check;
    return query->mode == MODE_DISTANCE  ? distance_with_prims
           : query->mode == MODE_COST    ? cost_with_prims
           : query->mode == MODE_COLLIDE ? collide_with_prims
                                         : contacts_with_prims;
}

/* Whether the query asks for nothing but a yes or a no for each row. */
static bool suits_sample_kernel(const RobotArgs *args)
{
    const RobotOutput *out = &args->out;
    return args->query.mode == MODE_COLLIDE && !args->query.next_rows && args->robot.cluster_count &&
           !((uintptr_t)out->value_world | (uintptr_t)out->value_self | (uintptr_t)out->world_contact |
             (uintptr_t)out->self_contact | (uintptr_t)out->outside_limits | (uintptr_t)out->link_poses |
             (uintptr_t)out->spheres | (uintptr_t)out->fraction | (uintptr_t)out->link_jacobians |
             (uintptr_t)out->held_spheres);
}

/* Completes the sample kernel's answers for `count` rows, and stores them. */
LW_INLINE void store_answers(const RobotArgs *args, int64_t first, int count, SampleAnswers answers, void *scratch)
{
    uint32_t general = answers.unknown | (args->held_count || query_has_solids(args) ? answers.free : 0);
    if (LW_UNLIKELY(general))
        general_task(args)(args, first, scratch, !answers.unknown);
    EACH_BIT(lane, ((1u << count) - 1) & ~general)
        args->out.value[first + lane] = (float)(~answers.free >> lane & 1);
}

/* The sample kernel has one allowance for all the rows that it takes; see robot/spread.h. */
static __attribute__((noinline)) const RobotArgs *with_allowance(const RobotArgs *args, RobotArgs *copy)
{
    float allowance = lanes_first(spread_allowance(&args->robot, lanes_of(args->robot.joints.sample_reach)));
    *copy = *args;
    copy->query.limit += allowance;
    copy->self_limit += allowance;
    return copy;
}

LW_INLINE void sample_rows(const RobotArgs *args, int64_t first, int64_t end, void *scratch)
{
    RobotArgs copy;
    const RobotArgs *sampled = LW_UNLIKELY(robot_may_spread(&args->robot)) ? with_allowance(args, &copy) : args;
    for (int64_t row = first; args->task == TASK_EDGES && row < end; row++)
        store_answers(args, row, 1, ISA_NAME(sample_edge)(sampled, row, scratch), scratch);
    for (int64_t row = first; args->task != TASK_EDGES && row < end; row += LW_LANES) {
        int count = end - row < LW_LANES ? (int)(end - row) : LW_LANES;
        store_answers(args, row, count, ISA_NAME(sample_configs)(sampled, row, count, scratch), scratch);
    }
}

void ISA_NAME(robot_tile)(const RobotArgs *args, int64_t tile_index, void *scratch)
{
    int64_t first = tile_index * TILE_ROWS,
            end = first + TILE_ROWS < args->query.count ? first + TILE_ROWS : args->query.count;
    if (suits_sample_kernel(args)) {
        sample_rows(args, first, end, scratch);
        return;
    }
    for (int64_t row = first; row < end; row += args->task == TASK_EDGES ? 1 : LANE_GROUP_SIZE)
        general_task(args)(args, row, scratch, false);
}
