/* A warp at work on one configuration or edge: what it is given, and its workspace.
 *
 * The robot is placed at one moment for a configuration, at two for a sweep, and for an edge at the ends of several
 * stretches in a row. A configuration or a sweep counts as one stretch.
 */
#pragma once

#include "cuda/launch.cuh"
#include "robot/chord_error.h"
#include "robot/groups.h"
#include "robot/rules.h"
#include "simd/warp.cuh"

/* Where each array of the workspace starts, in Float4s. The bodies' transforms come first: [bodies, moments, 3]. */
struct WorkspaceLayout {
    uint32_t balls;    /* [groups, moments]: around each group of spheres, those that are held included */
    uint32_t wrenches; /* [bodies, moments, 2]; for an edge, [bodies, 2] hold each body's Chain instead */
    uint32_t held;     /* [held spheres, 3]: each as a SphereGroup */
    uint32_t contacts; /* see contact_list.cuh */
    uint32_t size;
};

struct RobotLaunch {
    /* Its inputs start at the slice. `scratch` holds a workspace for each row, or is NULL if that fits shared memory.
     */
    RobotArgs args;
    Slice slice;
    WorkspaceLayout layout;
    uint32_t stretch_bits; /* an edge's round has 1 << this many stretches */
    Cycle edge_moments;
};

/* What a kernel can deal with; each also takes what those before it do. One that does less is faster. */
enum Scope {
    PRIMITIVES,  /* a world of primitives, and a workspace that fits shared memory */
    ATTACHMENTS, /* held spheres, ball joints, and shapes that lie far apart */
    EVERYTHING
};

/* What a kernel is compiled for, with the query's own mode where it is compiled for any. */
struct RobotVariant {
    Motion motion;
    Mode mode;
    Scope scope;
    bool ruled;  /* it obeys the world's rules; its scope is then EVERYTHING */
    bool solids; /* it checks solids and held objects too, and is ruled */
};

constexpr bool RULED = true, SOLIDS = true;

/* The same in every lane. */
struct RowState {
    int32_t env;
    Vec3 anchor; /* see robot/joints.h */
    float width; /* of each stretch of an edge, which runs from 0 to 1 */
};

struct RobotWarp : RowState {
    const RobotLaunch &launch;
    const RobotArgs &args;
    RobotVariant variant;
};

/* In the whole batch. Each block is one warp, so that the compiler knows what is the same in every lane. */
LW_INLINE int64_t row_of(const RobotWarp &warp)
{
    return warp.launch.slice.first + blockIdx.x;
}

/* Counted from the slice's first. */
LW_INLINE uint32_t entry_of(const RobotLaunch &launch)
{
    return cycle_turn(launch.slice.entries, blockIdx.x);
}

LW_INLINE uint32_t moments_of(const RobotWarp &warp)
{
    return warp.variant.motion == EDGES ? warp.launch.edge_moments.length : warp.variant.motion == SWEPT ? 2 : 1;
}

/* An index into an array [things, moments], taken apart. */
struct AtMoment {
    uint32_t index, moment;
};

LW_INLINE AtMoment split_moment(const RobotWarp &warp, uint32_t item)
{
    uint32_t index =
        warp.variant.motion == EDGES ? cycle_turn(warp.launch.edge_moments, item) : item / moments_of(warp);
    return {index, item - index * moments_of(warp)};
}

/* The narrow phases of meshes and voxel fields need most of a thread's registers, so all else is parked meanwhile. */
LW_INLINE bool is_short_of_registers(const RobotWarp &warp)
{
    return warp.variant.scope == EVERYTHING;
}

LW_INLINE uint32_t stretch_bits_of(const RobotWarp &warp)
{
    return warp.variant.motion == EDGES ? warp.launch.stretch_bits : 0;
}

LW_INLINE uint32_t held_count_of(const RobotWarp &warp)
{
    return warp.variant.scope == PRIMITIVES ? 0 : (uint32_t)held_in(&warp.args, warp.env);
}

/* A held sphere is the one sphere of a group of its own, and the same as that group's ball. */
LW_INLINE bool is_held(const RobotWarp &warp, const SphereGroup &group)
{
    return warp.variant.scope != PRIMITIVES && group.first >= (uint32_t)warp.args.robot.sphere_count;
}

LW_INLINE Float4 sphere_of(const RobotWarp &warp, const SphereGroup &group, uint32_t place)
{
    return is_held(warp, group) ? group.bound : lw_ldg(warp.args.robot.spheres + (group.first + place));
}

LW_INLINE uint32_t group_count_of(const RobotWarp &warp)
{
    return (uint32_t)warp.args.robot.group_count + held_count_of(warp);
}

/* NULL if there are none to obey. The environment must exist. They are looked up anew each time, to spare registers. */
LW_INLINE const RulesParams *rules_of(const RobotWarp &warp)
{
    return warp.variant.ruled ? env_rules(world_env(lw_ldg(warp.args.query.world), warp.env)) : nullptr;
}

/* The row's environment; NULL if the row must read as bad input. A replayed graph may meet a world that the host would
 * have refused, or given to another kernel. */
LW_INLINE const EnvParams *env_of(const RobotWarp &warp)
{
    const WorldParams world = lw_ldg(warp.args.query.world);
    const EnvParams *env = query_env(&warp.args.query, world, warp.env);
    if (!warp.variant.ruled)
        return world.extras ? nullptr : env;
    const RulesParams *rules = env ? env_rules(env) : nullptr;
    bool usable = robot_has_named_links(rules, &warp.args.robot, warp_lane(), WARP_SIZE);
    if (!warp.variant.solids)
        return warp_any(!usable || held_object_count(rules)) ? nullptr : env;
    EACH_IN_LANES(index, 0, held_object_count(rules)) {
        HeldObject held = held_object(&warp.args, env, warp.env, index);
        usable &= held.link >= 0 || !held.enabled;
    }
    return warp_any(!usable) ? nullptr : env;
}

LW_INLINE int32_t name_of(const RobotWarp &warp, const SphereGroup &group)
{
    return warp.variant.ruled ? group_name(&warp.args, &group) : group.link;
}

/* ---- The workspace. A lane sees what another wrote after a __syncwarp. ---- */

LW_INLINE bool workspace_is_shared(const RobotWarp &warp)
{
    return warp.variant.scope != EVERYTHING || !warp.args.scratch;
}

/* T is float or float4, and `index` counts those. The compiler keeps __ldca in order with __stwb. */
template <typename T>
LW_INLINE T workspace_get(const RobotWarp &warp, uint32_t index)
{
    LW_ASSERT(index * sizeof(T) < warp.launch.layout.size * sizeof(float4));
    if (workspace_is_shared(warp))
        return ((const T *)dynamic_shared_memory())[index];
    return __ldca((const T *)((const float4 *)warp.args.scratch + blockIdx.x * warp.launch.layout.size) + index);
}

template <typename T>
LW_INLINE void workspace_set(const RobotWarp &warp, uint32_t index, T value)
{
    LW_ASSERT(index * sizeof(T) < warp.launch.layout.size * sizeof(float4));
    if (workspace_is_shared(warp))
        ((T *)dynamic_shared_memory())[index] = value;
    else
        __stwb((T *)((float4 *)warp.args.scratch + blockIdx.x * warp.launch.layout.size) + index, value);
}

/* A record of whole Float4s. */
template <typename Record>
LW_INLINE Record workspace_load(const RobotWarp &warp, uint32_t first)
{
    float4 parts[sizeof(Record) / sizeof(float4)];
    LW_UNROLL
    for (uint32_t i = 0; i < sizeof(Record) / sizeof(float4); i++)
        parts[i] = workspace_get<float4>(warp, first + i);
    return same_bits_as<Record>(parts);
}

template <typename Record>
LW_INLINE void workspace_store(const RobotWarp &warp, uint32_t first, const Record &record)
{
    struct Parts {
        float4 items[sizeof(Record) / sizeof(float4)];
    } parts = same_bits_as<Parts>(record);
    LW_UNROLL
    for (uint32_t i = 0; i < sizeof(Record) / sizeof(float4); i++)
        workspace_set(warp, first + i, parts.items[i]);
}

/* A transform as the rows of its matrix, since each row of a product needs only one row of the first factor. */
struct TransformRows {
    Float4 x, y, z;
};

LW_INLINE uint32_t transform_at(const RobotWarp &warp, uint32_t body, uint32_t moment)
{
    return 3 * (body * moments_of(warp) + moment);
}

LW_INLINE Transform body_transform(const RobotWarp &warp, uint32_t body, uint32_t moment)
{
    auto [x, y, z] = workspace_load<TransformRows>(warp, transform_at(warp, body, moment));
    return {{vec3(x.x, y.x, z.x), vec3(x.y, y.y, z.y), vec3(x.z, y.z, z.z)}, vec3(x.w, y.w, z.w)};
}

LW_INLINE void set_body_transform(const RobotWarp &warp, uint32_t body, uint32_t moment, Transform transform)
{
    auto [x, y, z] = transform.axes;
    Vec3 origin = transform.origin;
    workspace_store(warp, transform_at(warp, body, moment),
                    TransformRows{{x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}});
}

/* On an edge, the radius includes the chord error. It is minus infinity for a held sphere that is off. */
LW_INLINE Float4 group_ball(const RobotWarp &warp, uint32_t group, uint32_t moment)
{
    return workspace_load<Float4>(warp, warp.launch.layout.balls + group * moments_of(warp) + moment);
}

LW_INLINE SphereGroup group_at(const RobotWarp &warp, uint32_t group)
{
    uint32_t own = (uint32_t)warp.args.robot.group_count;
    return warp.variant.scope == PRIMITIVES || group < own
               ? lw_ldg(warp.args.robot.groups + group)
               : workspace_load<SphereGroup>(warp, warp.launch.layout.held + 3 * (group - own));
}

LW_INLINE Chain chain_to(const RobotWarp &warp, uint32_t body)
{
    return workspace_load<Chain>(warp, warp.launch.layout.wrenches + 2 * body);
}
