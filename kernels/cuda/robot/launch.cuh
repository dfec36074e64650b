/* Sizes a robot kernel's workspace, and launches a warp for each row. */
#pragma once

#include "cuda/robot/accumulator.cuh"

/* The most that a thread gets. The kernels are tuned on sm_90. Elsewhere, those that sweep through every kind of
 * obstacle would spill at its limit. */
LW_ANYWHERE constexpr int registers_for(Motion motion, Scope scope, bool ruled)
{
    if (ruled && motion != EDGES)
        return 168;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 900
    if (motion != STILL && scope == EVERYTHING)
        return 168;
#endif
    return motion != STILL || scope == EVERYTHING ? 128 : scope == ATTACHMENTS ? 96 : 80;
}

/* Every GPU gives a block 48 KB of shared memory, of which the queues and the narrow phase's stacks take some. */
enum : size_t { SHARED_BESIDE_SPHERES = 32 << 10, SHARED_BESIDE_SOLIDS = 20 << 10 };

static inline size_t most_shared_workspace(const RobotArgs *args)
{
    return query_has_solids(args) ? SHARED_BESIDE_SOLIDS : SHARED_BESIDE_SPHERES;
}

/* An edge has fewer stretches in a round rather than a workspace that leaves room for only a few warps. */
enum : size_t { ROOMY_EDGE_WORKSPACE = 14 << 10 };

static inline WorkspaceLayout workspace_layout(const RobotArgs *args, uint32_t moments)
{
    uint32_t bodies = (uint32_t)args->robot.body_count, held = (uint32_t)args->held_count;
    WorkspaceLayout layout = {3 * bodies * moments, 0, 0, 0, 0};
    layout.wrenches = layout.balls + ((uint32_t)args->robot.group_count + held) * moments;
    layout.held = layout.wrenches + 2 * bodies * (args->task == TASK_EDGES ? 1 : moments);
    layout.contacts = layout.held + 3 * held;
    layout.size = layout.contacts + contact_room(&args->query.contacts) * CONTACT_SCRATCH_FLOATS / 4;
    return layout;
}

static inline size_t workspace_bytes(WorkspaceLayout layout)
{
    return layout.size * sizeof(Float4);
}

/* All but the slice. */
static inline RobotLaunch robot_launch_of(const RobotArgs *args)
{
    uint32_t stretch_bits = args->task == TASK_EDGES ? (uint32_t)MOST_STRETCH_BITS : 0;
    while (stretch_bits && workspace_bytes(workspace_layout(args, (1u << stretch_bits) + 1)) > ROOMY_EDGE_WORKSPACE)
        stretch_bits--;
    uint32_t moments = args->task == TASK_EDGES || args->query.next_rows ? (1u << stretch_bits) + 1 : 1;
    RobotLaunch launch = {*args, {}, workspace_layout(args, moments), stretch_bits, cycle_of(moments)};
    if (workspace_bytes(launch.layout) <= most_shared_workspace(args))
        launch.args.scratch = nullptr;
    return launch;
}

static inline Scope scope_needed(const RobotLaunch &launch)
{
    if (launch.args.query.checkers != 1u << CHECKER_PRIM ||
        workspace_bytes(launch.layout) > most_shared_workspace(&launch.args))
        return EVERYTHING;
    const JointParams &joints = launch.args.robot.joints;
    return launch.args.held_count || joints.ball_count || joints.spread_rounding > 0.0f ? ATTACHMENTS : PRIMITIVES;
}

/* A robot too large for shared memory goes in slices of as many rows as `work_bytes` has workspaces for. */
static inline int launch_warps(void (*kernel)(RobotLaunch), RobotLaunch part, size_t work_bytes, void *stream)
{
    size_t bytes = workspace_bytes(part.layout);
    bool shared = bytes <= most_shared_workspace(&part.args);
    LW_ASSERT(shared || (part.args.scratch && work_bytes >= bytes));
    const QueryArgs whole = part.args.query;
    int status = cudaSuccess;
    for (int64_t first = 0; status == cudaSuccess && first < whole.count; first += part.slice.count) {
        part.slice = slice_at(&whole, first, shared ? whole.count : (int64_t)(work_bytes / bytes));
        part.args.query = inputs_from(whole, part.slice, robot_row_floats(&part.args));
        status = launch(kernel, part.slice.count, WARP_SIZE, part, stream, shared ? bytes : 0);
    }
    return status;
}

/* For a kernel that has nothing to check after the robot's spheres. */
struct SpheresOnly {
    __device__ void operator()(RobotWarp &, const EnvParams *, ContactAccumulator *, ContactAccumulator *) const
    {
    }
};

LW_INLINE RobotWarp robot_warp_of(const RobotLaunch &launch, RobotVariant variant)
{
    const int32_t *envs = launch.args.query.batch_env_idx;
    return {
        {envs ? warp_pick(lw_ldg(envs + entry_of(launch)), 0) : 0, vec3_zero(), 0.0f}, launch, launch.args, variant};
}
