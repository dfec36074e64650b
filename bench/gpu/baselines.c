#include "baselines.h"

#include "baseline_kernels.h"
#include "baseline_robot.h"
#include "compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static BaselineObstacle baseline_obstacle(const LwObstacleDef *def)
{
    BaselineObstacle obstacle = {.kind = def->kind, .radius = def->radius};
    memcpy(obstacle.pose, def->pose, sizeof def->pose);
    for (int axis = 0; axis < 3; axis++) {
        obstacle.a[axis] = def->kind == LW_CUBOID ? def->dims[axis] / 2 : def->kind == LW_CAPSULE ? def->base[axis] : 0;
        obstacle.b[axis] = def->kind == LW_CAPSULE ? def->tip[axis] : 0;
    }
    if (def->kind == LW_CYLINDER)
        obstacle.a[2] = def->height / 2;
    return obstacle;
}

/* Returns the most obstacles of any environment, or 0 if one is of a kind that the baselines lack. `table` may be NULL.
 */
static int64_t list_primitives(LwWorld *world, BaselineObstacle *table, int64_t per_env)
{
    int64_t most = 0;
    for (int32_t env = 0; env < lw_world_env_count(world); env++) {
        int64_t count = 0;
        for (int32_t slot = -1; (slot = lw_obstacle_next(world, env, slot)) >= 0;) {
            LwObstacleDef def = {sizeof def};
            must(lw_obstacle_get(world, env, slot, &def, &last_error));
            if (def.flags & LW_OBSTACLE_DISABLED)
                continue;
            if (def.kind > LW_PLANE)
                return 0;
            if (table)
                table[env * per_env + count] = baseline_obstacle(&def);
            count++;
        }
        most = count > most ? count : most;
    }
    return most;
}

static BaselineObstacle *obstacles_on_gpu(LwWorld *world, int64_t per_env)
{
    int64_t places = per_env * lw_world_env_count(world);
    BaselineObstacle *table = allocate(places, sizeof *table);
    list_primitives(world, table, per_env);
    BaselineObstacle *on_gpu = copy_to_gpu(table, (size_t)places * sizeof *table);
    free(table);
    return on_gpu;
}

static void launch(const void *args, cudaStream_t stream)
{
    const BaselineArgs *baseline = args;
    must_cuda(baseline->robot.links ? launch_robot_baseline(baseline, stream)
                                    : launch_sphere_baseline(baseline, stream));
}

typedef struct Copy {
    void *to;
    const void *from;
    size_t bytes;
} Copy;

static void launch_copy(const void *context, cudaStream_t stream)
{
    const Copy *copy = context;
    must_cuda(cudaMemcpyAsync(copy->to, copy->from, copy->bytes, cudaMemcpyDeviceToDevice, stream));
}

static double rate_of_copy(const Timer *timer, const Batch *batch)
{
    int64_t rows = workload_count(&batch->shape);
    size_t bytes = (size_t)rows * sizeof(float[4]);
    Copy copy = {allocate_on_gpu(bytes), batch->shape.values, bytes};
    double seconds = seconds_on_gpu(timer, launch_copy, &copy);
    release_on_gpu(copy.to);
    return (double)rows / seconds;
}

static float *floats(int64_t count)
{
    return allocate_on_gpu((size_t)count * sizeof(float));
}

/* `args` has its obstacles, and its robot if there is one. */
static BaselineRates run_both(const Timer *timer, BaselineArgs args, const Batch *batch, const Query *expected,
                              bool *passed)
{
    const Workload *shape = &batch->shape;
    BaselineRobot *robot = &args.robot;
    int64_t tile = workload_count(&expected->batch->shape), per_row = robot->links ? robot->sphere_count : 1;
    /* As many whole copies as 32-bit indices can count the pairs of. */
    int64_t rows = INT32_MAX / (args.per_env > 4 ? args.per_env : 4) / per_row / tile * tile;
    rows = rows < workload_count(shape) ? rows : workload_count(shape);
    if (!rows)
        return (BaselineRates){NAN, NAN, NAN};
    args.count = (uint32_t)(rows * per_row);
    args.per_batch = (uint32_t)(shape->horizon * shape->sphere_count * per_row);
    args.env_idx = shape->env_idx;
    args.activation = expected->spec.activation;
    args.spheres = robot->links ? floats(4 * (int64_t)args.count) : shape->values;
    args.cost = floats(args.count);
    args.gradient = floats(3 * (int64_t)args.count);
    Output outputs[2] = {{.array = args.cost}, {.array = args.gradient}};
    if (robot->links) {
        robot->configs = shape->values;
        robot->joint_frames = floats(6 * rows * robot->link_count);
        outputs[0].array = robot->cost = floats(rows);
        outputs[1].array = robot->gradient = floats(rows * robot->joint_count);
    }
    double rates[2];
    for (int by_sphere = 0; by_sphere < 2; by_sphere++) {
        args.by_sphere = by_sphere;
        rates[by_sphere] = (double)rows / seconds_on_gpu(timer, launch, &args);
        *passed &= outputs_agree(by_sphere ? "the baseline by spheres" : "the baseline by pairs", outputs, 2,
                                 rows - tile, expected);
    }
    const void *arrays[] = {robot->links ? args.spheres : NULL,
                            args.cost,
                            args.gradient,
                            robot->joint_frames,
                            robot->cost,
                            robot->gradient};
    for (int i = 0; i < COUNT_OF(arrays); i++)
        release_on_gpu(arrays[i]);
    return (BaselineRates){rates[0], rates[1], NAN};
}

BaselineRates baseline_rates(const Timer *timer, const Batch *batch, const Query *expected, bool *passed)
{
    const Scenario *scenario = expected->scenario;
    BaselineRates rates = {NAN, NAN, NAN};
    if (expected->spec.mode != COST || expected->spec.swept)
        return rates;
    BaselineArgs args = {.per_env = (uint32_t)list_primitives(scenario->workload.world, NULL, 0)};
    if (args.per_env && (!scenario->model || baseline_robot_make(scenario, &args.robot))) {
        args.obstacles = obstacles_on_gpu(scenario->workload.world, args.per_env);
        rates = run_both(timer, args, batch, expected, passed);
        release_on_gpu(args.obstacles);
        baseline_robot_release(&args.robot);
    }
    if (!scenario->model)
        rates.copy = rate_of_copy(timer, batch);
    return rates;
}
