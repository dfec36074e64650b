/* A warp at work on a robot's solids and held objects. Pairs with an obstacle and pairs within the robot take the same
 * three steps, with a queue before each of the last two:
 *
 *     solid_search.cuh   the balls around whole solids, with a pair in each lane
 *     solid_bounds.cuh   capsules, and the balls of a solid's cover
 *     solid_doubts.cuh   the narrow phase, with eight lanes for each pair that is still in doubt
 *
 * A sphere against a solid is as against an obstacle; see solid_spheres.cuh. */
#pragma once

#include "cuda/robot/world_check.cuh"
#include "robot/rules.h"
#include "robot/solids.h"

/* The same in every lane, but for the accumulators' sums. */
struct SolidCheck {
    RobotWarp &warp;
    const EnvParams *env;
    const RulesParams *rules;
    ContactAccumulator world, self;
    float world_ceiling, self_ceiling; /* distance mode: some pair is known to be nearer than this */
    uint32_t doubt_count;
};

/* The solids are numbered as in the robot, and the held objects come after them. */
LW_INLINE uint32_t solid_count_of(const SolidCheck &check)
{
    return check.warp.args.robot.solids.count + held_object_count(check.rules);
}

struct SolidShape {
    RobotSolid solid;           /* its `link` is as results name it */
    const ObstacleProxy *proxy; /* Params; a held object's is in the frame of its holder */
    int32_t holder;             /* the link that it moves with */
    int32_t number;             /* among the robot's shapes; NO_SHAPE for a held object */
    bool enabled;
};

LW_OUTLINE SolidShape held_shape(const RobotArgs *args, const EnvParams *env, int32_t env_index, uint32_t index)
{
    HeldObject object = held_object(args, env, env_index, index);
    int32_t holder = object.link < 0 ? 0 : object.link;
    RobotSolid solid = held_solid(object.proxy, object.checker, lw_ldg(args->robot.links + holder));
    solid.link = args->robot.link_count + object.slot;
    return {solid, object.proxy, holder, NO_SHAPE, object.enabled && object.link >= 0};
}

LW_INLINE SolidShape solid_at(const SolidCheck &check, uint32_t index)
{
    const RobotParams &robot = check.warp.args.robot;
    if (index >= robot.solids.count)
        return held_shape(&check.warp.args, check.env, check.warp.env, index - robot.solids.count);
    const RobotSolid *own = robot.solids.solids + index;
    return {lw_ldg(own), &own->proxy, lw_ldg(&own->link), robot.sphere_count + (int32_t)index, true};
}

LW_INLINE Party party_of_solid(const SolidCheck &check, const SolidShape &shape)
{
    const RobotParams *robot = &check.warp.args.robot;
    return shape.number == NO_SHAPE ? slot_party(check.rules, shape.solid.link - robot->link_count)
                                    : link_party(check.rules, robot, shape.holder);
}

LW_INLINE CoverBalls cover_ball(const SolidCheck &check, const SolidShape &shape, uint32_t ball)
{
    const RobotParams &robot = check.warp.args.robot;
    return shape.number == NO_SHAPE ? held_cover_balls(&shape.solid, (int)ball)
                                    : cover_balls(robot.solids.covers + (shape.number - robot.sphere_count), (int)ball);
}

/* A ball in a body's frame, over one stretch. On an edge its radius includes the chord error, for points within
 * `lever` of the body's origin. */
LW_INLINE Spheres ball_on_body(const RobotWarp &warp, Float4 ball, uint32_t body, float lever, uint32_t stretch,
                               bool moves)
{
    Transform now = body_transform(warp, body, stretch), next = body_transform(warp, body, stretch + moves);
    Vec3 centre = vec3_of(float4_xyz(ball)), start = transform_point(&now, centre);
    float error =
        warp.variant.motion == EDGES ? chord_bound_in_world(chain_to(warp, body), lever, warp.width).error : 0.0f;
    return {start, moves ? vec3_sub(transform_point(&next, centre), start) : vec3_zero(), ball.w + error, warp.anchor,
            error};
}

/* Of the points within `lever` of a body's origin, as another body sees them. */
LW_INLINE ChordBound chord_between(const RobotWarp &warp, int32_t body, float lever, int32_t viewer)
{
    if (warp.variant.motion != EDGES)
        return {0.0f, 0.0f};
    return chord_bound_seen_from(chain_to(warp, body), chain_to(warp, viewer),
                                 chain_to(warp, common_body_of(&warp.args.robot, body, viewer)), lever, warp.width);
}

/* ---- Limits ---- */

/* Whether the world's answer, or the robot's own, matters only as a part of `value`. */
LW_INLINE bool is_only_merged(const RobotWarp &warp, bool self)
{
    const RobotOutput &out = warp.args.out;
    return warp.variant.motion == EDGES ||
           (self ? !out.value_self && !out.self_contact : !out.value_world && !out.world_contact);
}

/* The early-out bound for a pair within the robot, or with an obstacle. */
LW_INLINE float bound_of(const SolidCheck &check, bool self)
{
    const Mode mode = check.warp.variant.mode;
    float own = self ? check.self.bound : check.world.bound, other = self ? check.world.bound : check.self.bound;
    bool shares = is_only_merged(check.warp, self) && (mode == MODE_DISTANCE || other == -INFINITY);
    return shares ? smaller(own, other) : own;
}

LW_INLINE float ceiling_of(const SolidCheck &check, bool self)
{
    return is_only_merged(check.warp, self) ? smaller(check.world_ceiling, check.self_ceiling)
           : self                           ? check.self_ceiling
                                            : check.world_ceiling;
}

/* A pair matters only if a lower bound on its distance is under this. */
LW_INLINE float reach_of(const SolidCheck &check, bool self, float margin)
{
    return solid_reach(smaller(bound_of(check, self), ceiling_of(check, self)), margin);
}

LW_INLINE bool is_settled(const SolidCheck &check)
{
    return warp_any(larger(bound_of(check, false), bound_of(check, true)) == -INFINITY);
}

/* Calls reduce(accumulator, whether this lane has something for it) for the world, and then for the robot itself. */
template <typename Reduce>
LW_INLINE void reduce_both(SolidCheck &check, bool found, bool self, Reduce reduce)
{
    LW_NO_UNROLL
    for (uint32_t side = 0; side < 2; side++) {
        ContactAccumulator accumulator = check.world;
        if (side)
            accumulator = check.self;
        reduce(&accumulator, found && self == side);
        if (side)
            check.self = accumulator;
        else
            check.world = accumulator;
    }
}

/* ---- Pairs ---- */

/* WorkItem.own holds a solid, a PairKind in place of a sphere, and a stretch. WorkItem.other is an obstacle's index in
 * the table of the checker that is the kind, or else another solid. */
enum PairKind : uint32_t { LISTED_PAIR = CHECKER_COUNT, UNLISTED_PAIR };

LW_INLINE WorkItem pair_item(uint32_t solid, uint32_t stretch, uint32_t kind, uint32_t other)
{
    return {item_of(solid, stretch) | kind << GROUP_BITS, other};
}

LW_INLINE bool is_within_robot(WorkItem item)
{
    return item_sphere(item.own) >= LISTED_PAIR;
}

/* What a solid is paired with. */
struct PairOther {
    const ObstacleProxy *params;
    ObstacleProxy proxy; /* posed in its body's frame, or for an obstacle from the anchor */
    Checker checker;
    int32_t name; /* a slot, or a link as results name it */
    int32_t body, number;
};

LW_INLINE PairOther other_of(const SolidCheck &check, WorkItem item)
{
    if (is_within_robot(item)) {
        SolidShape shape = solid_at(check, item.other);
        const RobotSolid &solid = shape.solid;
        return {shape.proxy, solid.proxy, (Checker)solid.checker, solid.link, solid.body, shape.number};
    }
    Checker checker = (Checker)item_sphere(item.own);
    const ObstacleProxy *params = table_proxies(check.env, lw_ldg(check.env->tables + checker)) + item.other;
    ObstacleProxy proxy = lw_ldg(params);
    Vec3 anchor = check.warp.anchor;
    proxy.x_axis.w -= anchor.x, proxy.y_axis.w -= anchor.y, proxy.z_axis.w -= anchor.z;
    return {params, proxy, checker, lw_ldg(&proxy_detail(params)->slot), 0, NO_SHAPE};
}

/* The frame that the other's proxy is posed in. */
LW_INLINE Transform other_frame(const RobotWarp &warp, WorkItem item, const PairOther &other, uint32_t moment)
{
    Transform still = {{vec3(1.0f, 0.0f, 0.0f), vec3(0.0f, 1.0f, 0.0f), vec3(0.0f, 0.0f, 1.0f)}, vec3_zero()};
    return is_within_robot(item) ? body_transform(warp, other.body, moment) : still;
}

/* With no contact yet. */
LW_INLINE RobotContact contact_between(const SolidShape &own, const PairOther &other)
{
    return {own.solid.link, other.name, (uint32_t)own.solid.body, (uint32_t)other.body, {INFINITY, vec3_zero(), 0.0f},
            vec3_zero(),    vec3_zero()};
}

/* For an edge, or for a collide query that needs to hear only of STRETCH_BLOCKED. */
LW_INLINE void reduce_verdicts(SolidCheck &check, bool found, WorkItem item, RobotContact pair, StretchVerdict verdict)
{
    const RobotWarp &warp = check.warp;
    if (!warp_any(found))
        return;
    ChordBound chord;
    pair.contact = verdict_contact(verdict, &chord);
    reduce_both(check, found, is_within_robot(item), [&](ContactAccumulator *accumulator, bool own) LW_INLINED {
        if (warp.variant.motion == EDGES)
            reduce_stretches(warp, accumulator, own, pair, item_stretch(warp, item.own), chord);
        else
            accumulator->bound = any_bound_after(
                accumulator->bound, offer_witness(accumulator, own ? pair.contact.distance : INFINITY, pair));
    });
}
