/* A solid against an obstacle or another solid that is near it: its cover first, then the narrow phase. */
#include "cpu/robot/samples.h"
#include "cpu/robot/solid_check.h"

void ISA_NAME(reduce_solid_pair)(SolidCheck *check, uint32_t lanes, const PairContact *pair)
{
    reduce_pair(check->batch, check->variant, check->accumulator, lane_group_mask(lanes), pair);
}

static void reduce_verdict(SolidCheck *check, const NearSolids *near, uint32_t lanes, StretchVerdict verdict)
{
    ChordBound chord;
    PairContact pair = solid_pair_contact(near, verdict_contact(verdict, &chord));
    pair.chord = chord;
    ISA_NAME(reduce_solid_pair)(check, lanes, &pair);
}

/* ---- Poses, from the anchor and along the world's axes ---- */

LW_INLINE Transform other_pose(const RobotBatch *batch, const NearSolids *near, int moment)
{
    Transform pose = proxy_transform(*near->proxy);
    if (near->other_body < 0)
        return (Transform){pose.axes, vec3_sub(pose.origin, batch->anchor)};
    Transform body = body_transform(batch, moment, near->other_body);
    return transform_compose(&body, pose);
}

LW_INLINE ObstacleProxy proxy_in_lane(const ObstacleProxy *proxy, const Transform *pose, int lane)
{
    return proxy_at(*proxy, lane_group_pick_vec3(pose->axes.x, lane), lane_group_pick_vec3(pose->axes.y, lane),
                    lane_group_pick_vec3(pose->axes.z, lane), lane_group_pick_vec3(pose->origin, lane));
}

static void pose_query(const RobotBatch *batch, const Doubt *doubt, int lane, SolidQuery *query)
{
    const NearSolids *near = &doubt->near;
    const RobotSolid *own = near->own.solid;
    Transform body = body_transform(batch, 0, own->body), other = other_pose(batch, near, 0);
    Transform pose = transform_compose(&body, proxy_transform(own->proxy));
    query->a = (PosedSolid){proxy_in_lane(&own->proxy, &pose, lane), &own->detail, (Checker)own->checker};
    query->b = (PosedSolid){proxy_in_lane(near->proxy, &other, lane), proxy_detail(near->proxy), near->checker};
    query->direction = lane_group_pick_vec3(doubt->direction, lane);
}

/* The solid's motion as if the other's body stayed where it is at moment 0. */
static SolidMotion motion_of(const RobotBatch *batch, const NearSolids *near, int lane)
{
    const RobotSolid *own = near->own.solid;
    Transform body = body_transform(batch, 1, own->body);
    if (near->other_body >= 0) {
        Transform viewer = body_transform(batch, 0, near->other_body);
        body = transform_compose(&viewer, body_seen_from(batch, 1, near->other_body, own->body));
    }
    Transform pose = transform_compose(&body, proxy_transform(own->proxy));
    return (SolidMotion){proxy_in_lane(&own->proxy, &pose, lane), near->chord_error};
}

/* ---- The narrow phase ---- */

static bool stands_still(const RobotBatch *batch, int32_t body, int lane)
{
    const Lanes *now = batch->scratch + body_at(batch, 0, body), *next = batch->scratch + body_at(batch, 1, body);
    bool same = true;
    for (size_t i = 0; i < sizeof(Transform) / sizeof(Lanes); i++)
        same = same && now[i][lane] == next[i][lane];
    return same;
}

static bool sweep_is_free(const SolidCheck *check, const NearSolids *near, int lane, SolidQuery *query)
{
    SolidMotion motion = motion_of(check->batch, near, lane);
    query->reach = solid_reach(check->accumulator->limit, near->margin)[lane];
    query->boolean_only = true;
    return ISA_NAME(solid_sweep_bound_one)(query, &motion) >= query->reach;
}

static void settle_stretch(SolidCheck *check, const Doubt *doubt, int lane)
{
    const NearSolids *near = &doubt->near;
    /* The search for the first collision comes back to all that lies after an unsure stretch. */
    if (check->batch->args->out.fraction && lane_group_vote(check->accumulator->unsure) & ((1u << lane) - 1)) {
        reduce_verdict(check, near, 1u << lane, STRETCH_UNSURE);
        return;
    }
    SolidQuery query;
    pose_query(check->batch, doubt, lane, &query);
    if (sweep_is_free(check, near, lane, &query))
        return;
    query.reach += solid_blocking_gap(check->batch->args->tolerance);
    bool blocked = !(ISA_NAME(solid_distance_one)(&query).distance >= query.reach);
    reduce_verdict(check, near, 1u << lane, blocked ? STRETCH_BLOCKED_AT_START : STRETCH_UNSURE);
}

static void settle_pair(SolidCheck *check, const Doubt *doubt, int lane)
{
    const NearSolids *near = &doubt->near;
    bool boolean_only = check->variant.mode == MODE_COLLIDE;
    SolidQuery query;
    pose_query(check->batch, doubt, lane, &query);
    if (check->variant.swept && !stands_still(check->batch, near->own.solid->body, lane)) {
        if (!boolean_only || !sweep_is_free(check, near, lane, &query))
            ISA_NAME(sweep_cover)(check, near, lane);
        return;
    }
    /* The pair that set the ceiling must give a contact, even if the narrow phase finds it a little farther. */
    Lanes limit = doubt->ceiling[lane] > check->ceiling[lane] ? check_limit(check) : check->accumulator->limit;
    query.reach = limit[lane] + near->margin;
    query.boolean_only = boolean_only;
    SolidContact found = ISA_NAME(solid_distance_one)(&query);
    float distance = found.distance - near->margin;
    if (found.distance >= query.reach || distance >= check->accumulator->limit[lane])
        return;
    Contact contact = {lanes_of(distance), vec3_of(float3_scale(found.normal, found.slope)), lanes_of(0.0f)};
    PairContact pair = solid_pair_contact(near, contact);
    pair.start = vec3_of(float3_step(found.point_a, found.normal, -near->margin));
    ISA_NAME(reduce_solid_pair)(check, 1u << lane, &pair);
}

LW_INLINE uint32_t lanes_in_reach(const SolidCheck *check, const Doubt *doubt)
{
    float margin = doubt->near.margin;
    return open_lanes(check) & bits_under(doubt->lower + margin, solid_reach(check_limit(check), margin));
}

static void settle_in_order(SolidCheck *check)
{
    for (const Doubt *doubt = check->doubts; doubt < check->doubts + check->doubt_count; doubt++) {
        EACH_BIT(lane, lanes_in_reach(check, doubt)) {
            if (!check->variant.edge)
                settle_pair(check, doubt, (int)lane);
            else if (open_lanes(check))
                settle_stretch(check, doubt, (int)lane);
        }
    }
}

/* In each lane, the pair that may be nearest goes first: its distance will probably rule out the rest. */
static void settle_nearest_first(SolidCheck *check)
{
    for (;;) {
        Lanes least = lanes_of(INFINITY);
        Ints nearest = ints_of(0);
        for (int index = 0; index < check->doubt_count; index++) {
            const Doubt *doubt = check->doubts + index;
            uint32_t nearer = lanes_in_reach(check, doubt) & bits_under(doubt->lower, least);
            least = lanes_select_bits(nearer, doubt->lower, least);
            nearest = (Ints)lanes_select_bits(nearer, (Lanes)ints_of(index), (Lanes)nearest);
        }
        uint32_t lanes = bits_under(least, lanes_of(INFINITY));
        if (!lanes)
            return;
        EACH_BIT(lane, lanes) {
            Doubt *doubt = check->doubts + nearest[lane];
            doubt->lower[lane] = INFINITY;
            settle_pair(check, doubt, (int)lane);
        }
    }
}

/* Whether a contact can change the early-out bound, or settle an edge. */
LW_INLINE bool order_matters(const SolidCheck *check)
{
    return check->variant.mode == MODE_DISTANCE || check->variant.mode == MODE_COLLIDE;
}

void ISA_NAME(settle_doubts)(SolidCheck *check)
{
    if (order_matters(check) && !check->variant.edge)
        settle_nearest_first(check);
    else
        settle_in_order(check);
    check->doubt_count = 0;
}

/* ---- The cover ---- */

LW_INLINE void tighten_by_cover(const SolidCheck *check, const NearSolids *near, bool moves, uint32_t lanes,
                                DistanceBounds *bounds)
{
    Transform seen[2];
    for (int moment = 0; moment <= (int)moves; moment++) {
        Transform other = other_pose(check->batch, near, moment);
        seen[moment] = transform_relative(&other, body_transform(check->batch, moment, near->own.solid->body));
    }
    Lanes reach = solid_reach(check_limit(check), near->margin);
    EACH_BIT(lane, lanes) {
        RelativeMotion motion = {transform_of_lane(seen, lane), transform_of_lane(seen + moves, lane), moves,
                                 near->chord_error};
        DistanceBounds least = {lanes_of(INFINITY), lanes_of(INFINITY)};
        for (int first = 0; first < COVER_BALLS; first += LW_LANES) {
            DistanceBounds some = cover_bounds(cover_balls(near->own.cover, first), &motion, near->checker, near->proxy,
                                               lanes_of(reach[lane]));
            least = (DistanceBounds){lanes_min(least.lower, some.lower), lanes_min(least.upper, some.upper)};
        }
        Quad both = lanes_least_of_each(least.lower, least.upper, least.lower, least.upper);
        bounds->lower = lanes_select_bits(1u << lane, lanes_max(bounds->lower, lanes_of(both[0])), bounds->lower);
        bounds->upper = lanes_select_bits(1u << lane, lanes_min(bounds->upper, lanes_of(both[1])), bounds->upper);
    }
}

/* Reduces the collisions that an upper bound proves. Returns their lanes. */
LW_INLINE uint32_t prove_collisions(SolidCheck *check, const NearSolids *near, Lanes upper, uint32_t lanes)
{
    if (check->variant.mode != MODE_COLLIDE)
        return 0;
    float gap = check->variant.edge ? solid_blocking_gap(check->batch->args->tolerance) : 0.0f;
    lanes &= bits_under(upper, check->accumulator->limit + (near->margin + gap));
    if (lanes)
        reduce_verdict(check, near, lanes, STRETCH_BLOCKED);
    return lanes;
}

void ISA_NAME(check_near_solids)(SolidCheck *check, const NearSolids *near, const CoarseBounds *coarse)
{
    DistanceBounds bounds = coarse->distance;
    uint32_t lanes = coarse->lanes & ~prove_collisions(check, near, bounds.upper, coarse->lanes);
    if (lanes && (near->checker == CHECKER_PRIM || near->other_body < 0)) {
        if (check->variant.swept)
            tighten_by_cover(check, near, true, lanes, &bounds);
        else
            tighten_by_cover(check, near, false, lanes, &bounds);
        lanes &= ~prove_collisions(check, near, bounds.upper, lanes);
    }
    lanes &= bits_under(bounds.lower, solid_reach(check_limit(check), near->margin));
    if (!lanes)
        return;
    LW_ASSERT(check->doubt_count < MOST_DOUBTS);
    Doubt *doubt = check->doubts + check->doubt_count++;
    *doubt = (Doubt){lanes_select_bits(lanes, bounds.lower - near->margin, lanes_of(INFINITY)), lanes_of(INFINITY),
                     coarse->direction, *near};
    if (check->variant.mode == MODE_DISTANCE && !check->variant.swept) {
        /* However the bounds round, the pair that sets the ceiling is under it. */
        Lanes ceiling = solid_ceiling(lanes_max(bounds.lower, bounds.upper), near->margin) + check->batch->allowance;
        doubt->ceiling = lanes_select_bits(lanes, ceiling, lanes_of(INFINITY));
        check->ceiling = lanes_min(check->ceiling, doubt->ceiling);
    }
    if (check->doubt_count == MOST_DOUBTS || !order_matters(check))
        ISA_NAME(settle_doubts)(check);
}
