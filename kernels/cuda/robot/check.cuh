/* The kernel that checks a configuration or a sweep against the world and the robot itself. Each file that includes
 * this compiles some of its variants. */
#pragma once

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

/* Clears what the checks add to. */
LW_INLINE void start_checks(const RobotWarp &warp)
{
    if (warp.variant.mode == MODE_CONTACTS)
        set_contact_tally(NO_CONTACTS);
    else if (wants_gradient(warp))
        clear_wrenches(warp);
    if (pushes_inputs(warp) && warp_lane() == 0)
        clear_input_gradients(&warp.args, row_of(warp));
}

/* If the row is not usable, start_checks need not have been called. */
LW_INLINE void store_checks(const RobotWarp &warp, const ContactAccumulator &world, const ContactAccumulator &self,
                            bool usable)
{
    const RobotOutput &out = warp.args.out;
    const Mode mode = warp.variant.mode;
    if (mode == MODE_CONTACTS)
        return store_contact_list(warp, usable, usable ? allowance_of(warp) : 0.0f);
    float to_world = value_of(mode, world, usable), to_self = value_of(mode, self, usable);
    if (warp.variant.scope != PRIMITIVES && mode == MODE_DISTANCE && robot_may_spread(&warp.args.robot) && usable) {
        float allowance = allowance_of(warp);
        to_world = world.witness_key < INFINITY ? to_world - allowance : warp.args.query.limit;
        to_self = self.witness_key < INFINITY ? to_self - allowance : warp.args.self_limit;
    }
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
    bool of_self = !pushes_for(warp, world) || (pushes_for(warp, self) && reducer_prefers(mode, to_self, to_world));
    if (warp.variant.ruled && !reducer_adds(mode))
        any_contact = warp_any(of_self ? self.witness_key < INFINITY : world.witness_key < INFINITY);
    if (pushes_inputs(warp) && !usable && warp_lane() == 0)
        clear_input_gradients(&warp.args, row_of(warp));
    if (!reducer_adds(mode) && any_contact) { /* only the witness pushes */
        const ContactAccumulator side = {of_self};
        RobotContact witness = *witness_of(side);
        Term term = reducer_term({mode, 0.0f, 0.0f}, witness.contact);
        push_bodies(warp, warp.variant.motion == SWEPT, warp_lane() == 0, witness, term);
        if (pushes_inputs(warp))
            push_inputs(warp, of_self, warp_lane() == 0, witness, *witness_shapes_of(side), term);
    }
    store_gradients(warp, any_contact);
}

/* A kernel's whole work. check_more(warp, env, &world, &self) follows the checks of the robot's spheres. */
template <typename CheckMore>
LW_INLINE void check_row(const RobotLaunch &launch, RobotVariant variant, CheckMore check_more)
{
    const RobotArgs &args = launch.args;
    const Mode mode = variant.mode;
    RobotWarp warp = robot_warp_of(launch, variant);
    const EnvParams *env = env_of(warp);
    bool usable = warp_any(place_row(&warp) && env) && gather_held(warp);

    ContactAccumulator world = accumulator_start(false, args.query.limit),
                       self = accumulator_start(true, args.self_limit);
    if (usable) {
        start_checks(warp);
        place_balls(warp);
        world.bound = first_bound(warp, false);
        check_in_world(warp, env, &world);
        self.bound = first_bound(warp, true);
        /* What the world has settled is a bound, unless the robot's own answer is wanted. */
        if (!args.out.value_self && !args.out.self_contact)
            self.bound = reducer_bound_at({mode, self.bound, 0.0f}, reducer_value(mode, world.bound, 0.0f));
        if (!is_settled(self))
            check_self(warp, &self);
        check_more(warp, env, &world, &self);
    }
    store_checks(warp, world, self, usable);
}

template <Motion motion, Scope scope, Modes modes, bool ruled = false>
static __global__ void __launch_bounds__(WARP_SIZE,
                                         blocks_with_registers(WARP_SIZE, registers_for(motion, scope, ruled)))
    robot_kernel(const __grid_constant__ RobotLaunch launch)
{
    check_row(launch, {motion, mode_among(modes, launch.args.query.mode), scope, ruled}, SpheresOnly());
}

/* In robot_contacts.cu, robot_rules.cu and robot_solids.cu. */
int launch_robot_contacts(const RobotArgs *args, size_t work_bytes, void *stream);
int launch_robot_ruled(const RobotArgs *args, size_t work_bytes, void *stream);
int launch_robot_solids(const RobotArgs *args, size_t work_bytes, void *stream);
