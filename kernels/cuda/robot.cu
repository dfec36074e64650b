/* A robot's configurations and sweeps, each by one warp: kinematics, and checks against the world and the robot itself.
 */
#include "cuda/robot/kinematics.cuh"
#include "cuda/robot/launch.cuh"
#include "cuda/robot/outputs.cuh"
#include "cuda/robot/self_check.cuh"
#include "cuda/robot/world_check.cuh"

/* Places the bodies, and writes the outputs that need no more. Returns whether the row is usable. */
LW_INLINE bool place_row(RobotWarp *warp)
{
    const QueryArgs &query = warp->args.query;
    const Slice &slice = warp->launch.slice;
    size_t first = (size_t)blockIdx.x * (uint32_t)warp->args.robot.joint_count;
    bool swept = warp->variant.motion == SWEPT, moves = swept && cycle_place(slice.entries, blockIdx.x) < slice.moving;
    store_outside_limits(*warp, query.rows + first, 1);

    bool usable = place_root(warp) && warp->env >= 0;
    if (swept && query.dt)
        usable &= dt_is_usable(lw_ldg(query.dt + entry_of(warp->launch)));
    uint32_t unusable = place_bodies(warp, {query.rows + first, (moves ? query.next_rows : query.rows) + first, 0.0f});
    store_places(*warp, usable && !(unusable & (swept ? 0x55555555u : WHOLE_WARP)));
    return usable && !unusable;
}

static __global__ void __launch_bounds__(WARP_SIZE) kinematics_kernel(const __grid_constant__ RobotLaunch launch)
{
    RobotWarp warp = robot_warp_of(launch, {STILL, MODE_COST, EVERYTHING});
    place_row(&warp);
}

LW_INLINE float value_of(Mode mode, const ContactAccumulator &accumulator, bool usable)
{
    bool summed = reducer_adds(mode) && warp_any(accumulator.witness_key < INFINITY);
    return usable ? reducer_value(mode, accumulator.bound, summed ? warp_sum(accumulator.sum) : 0.0f)
                  : reducer_worst(mode);
}

LW_INLINE const RobotContact *witness_if_any(const ContactAccumulator &accumulator)
{
    return accumulator.witness_key < INFINITY ? witness_of(accumulator) : nullptr;
}

LW_INLINE void store_checks(const RobotWarp &warp, const ContactAccumulator &world, const ContactAccumulator &self,
                            bool usable)
{
    const RobotOutput &out = warp.args.out;
    const Mode mode = warp.variant.mode;
    float to_world = value_of(mode, world, usable), to_self = value_of(mode, self, usable);
    __syncwarp();
    if (warp_lane() == 0) {
        out.value[row_of(warp)] = reducer_merge(mode, to_world, to_self);
        if (out.value_world)
            out.value_world[row_of(warp)] = to_world;
        if (out.value_self)
            out.value_self[row_of(warp)] = to_self;
        store_contact(warp, out.world_contact, witness_if_any(world), usable);
        store_contact(warp, out.self_contact, witness_if_any(self), usable);
    }
    if (!wants_gradient(warp))
        return;
    bool any_contact = warp_any(world.witness_key < INFINITY || self.witness_key < INFINITY);
    if (!reducer_adds(mode) && any_contact) { /* only the witness pushes */
        RobotContact witness = *witness_of(reducer_prefers(mode, to_self, to_world) ? self : world);
        push_bodies(warp, warp.variant.motion == SWEPT, warp_lane() == 0, witness,
                    reducer_term({mode, 0.0f, 0.0f}, witness.contact));
    }
    store_gradients(warp, any_contact);
}

template <Motion motion, Scope scope, Modes modes>
static __global__ void __launch_bounds__(WARP_SIZE, blocks_with_registers(WARP_SIZE, registers_for(motion, scope)))
    robot_kernel(const __grid_constant__ RobotLaunch launch)
{
    const RobotArgs &args = launch.args;
    const Mode mode = mode_among(modes, args.query.mode);
    RobotWarp warp = robot_warp_of(launch, {motion, mode, scope});
    const EnvParams *env = query_env(&args.query, lw_ldg(args.query.world), warp.env);
    bool usable = warp_any(place_row(&warp) && env) && gather_held(warp);

    ContactAccumulator world = accumulator_start(false, args.query.limit),
                       self = accumulator_start(true, args.self_limit);
    if (usable) {
        if (wants_gradient(warp))
            clear_wrenches(warp);
        place_balls(warp);
        check_in_world(warp, env, &world);
        /* What the world has settled is a bound, unless the robot's own answer is wanted. */
        if (!args.out.value_self && !args.out.self_contact)
            self.bound = reducer_bound_at({mode, args.self_limit, 0.0f}, reducer_value(mode, world.bound, 0.0f));
        if (!is_settled(self))
            check_self(warp, &self);
    }
    store_checks(warp, world, self, usable);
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
        return launch_robot_edges(args, work_bytes, stream);
    RobotLaunch launch = robot_launch_of(args);
    if (args->task == TASK_CHECK)
        return launch_warps(kernel_for(launch), launch, work_bytes, stream);
    int status = cudaSuccess;
    if (args->task == TASK_KINEMATICS || args->out.link_poses || args->out.spheres)
        status = launch_warps(kinematics_kernel, launch, work_bytes, stream);
    return status == cudaSuccess && args->task == TASK_GOALS ? launch_robot_goals(args, work_bytes, stream) : status;
}

/* Enough for `count` units of work at once, as far as the budget goes, and for one at least. */
static size_t bytes_for(int64_t count, size_t each, size_t budget)
{
    return each * (size_t)fewer(count, budget < each ? 1 : (int64_t)(budget / each));
}

size_t robot_work_bytes(const RobotArgs *args, int64_t rows, size_t budget)
{
    size_t workspace = workspace_bytes(robot_launch_of(args).layout);
    size_t for_warps = workspace > MOST_SHARED_WORKSPACE ? bytes_for(rows, workspace, budget) : 0;
    size_t for_goals = args->goal_poses ? bytes_for(goal_blocks(rows), goal_block_bytes(args), budget) : 0;
    return for_warps > for_goals ? for_warps : for_goals;
}
