/* A robot's configurations and sweeps, each by one warp: kinematics, and checks against the world and the robot itself.
 */
#include "cuda/robot/check.cuh"
#include "cuda/robot/link_jacobians.cuh"

LW_INLINE void store_held_spheres(const RobotWarp &warp, bool usable)
{
    EACH_IN_LANES(held, 0, warp.args.held_count) {
        int32_t index;
        Float4 local = held_sphere_on_body(&warp.args, warp.env, (int32_t)held, &index);
        Transform body = body_transform(warp, index, 0);
        float *sphere = warp.args.out.held_spheres + 4 * (row_of(warp) * warp.args.held_count + held);
        store_three(sphere, vec3_add(transform_point(&body, vec3_of(float4_xyz(local))), warp.anchor), usable);
        sphere[3] = local.w;
    }
}

static __global__ void __launch_bounds__(WARP_SIZE) kinematics_kernel(const __grid_constant__ RobotLaunch launch)
{
    RobotWarp warp = robot_warp_of(launch, {STILL, MODE_COST, EVERYTHING});
    bool usable = place_row(&warp);
    if (launch.args.out.held_spheres)
        store_held_spheres(warp, usable);
}

static auto kernel_for(const RobotLaunch &launch)
{
    Mode mode = launch.args.query.mode;
    Scope scope = scope_needed(launch);
    if (launch.args.query.next_rows)
        return scope == EVERYTHING ? robot_kernel<SWEPT, EVERYTHING, ANY_MODE>
                                   : robot_kernel<SWEPT, ATTACHMENTS, ANY_MODE>;
    return scope == EVERYTHING    ? robot_kernel<STILL, EVERYTHING, ANY_MODE>
           : scope == ATTACHMENTS ? robot_kernel<STILL, ATTACHMENTS, ANY_MODE>
           : mode == MODE_COST    ? robot_kernel<STILL, PRIMITIVES, ONLY_COST>
           : mode == MODE_COLLIDE ? robot_kernel<STILL, PRIMITIVES, ONLY_COLLIDE>
                                  : robot_kernel<STILL, PRIMITIVES, ONLY_DISTANCE>;
}

int launch_robot(const RobotArgs *args, size_t work_bytes, void *stream)
{
    if (args->task == TASK_EDGES)
        return (query_has_solids(args) ? launch_robot_solids : launch_robot_edges)(args, work_bytes, stream);
    int status = args->out.link_jacobians ? launch_link_jacobians(args, work_bytes, stream) : (int)cudaSuccess;
    /* The kernels that check write the other places themselves. */
    bool places = args->task == TASK_KINEMATICS || args->out.held_spheres ||
                  (args->task == TASK_GOALS && (args->out.link_poses || args->out.spheres));
    RobotLaunch launch = robot_launch_of(args);
    if (status == cudaSuccess && places)
        status = launch_warps(kinematics_kernel, launch, work_bytes, stream);
    if (status != cudaSuccess || args->task == TASK_KINEMATICS)
        return status;
    if (args->task == TASK_GOALS)
        return launch_robot_goals(args, work_bytes, stream);
    if (query_has_solids(args))
        return launch_robot_solids(args, work_bytes, stream);
    if (args->query.extras || args->ignored_part || wants_input_gradients(args))
        return launch_robot_ruled(args, work_bytes, stream);
    if (args->query.mode == MODE_CONTACTS)
        return launch_robot_contacts(args, work_bytes, stream);
    return launch_warps(kernel_for(launch), launch, work_bytes, stream);
}

/* Enough for `count` units of work at once, as far as the budget goes, and for one at least. */
static size_t bytes_for(int64_t count, size_t each, size_t budget)
{
    return each * (size_t)fewer(count, budget < each ? 1 : (int64_t)(budget / each));
}

size_t robot_work_bytes(const RobotArgs *args, int64_t rows, size_t budget)
{
    size_t workspace = workspace_bytes(robot_launch_of(args).layout);
    /* The robot may yet pick something up, which makes it one with solids. */
    size_t for_warps = workspace > SHARED_BESIDE_SOLIDS ? bytes_for(rows, workspace, budget) : 0;
    size_t for_goals = args->goal_poses ? bytes_for(goal_blocks(rows), goal_block_bytes(args), budget) : 0;
    return for_warps > for_goals ? for_warps : for_goals;
}
