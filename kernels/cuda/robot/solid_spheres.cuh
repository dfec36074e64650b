/* The robot's spheres, held ones too, against its solids and held objects, by the steps of pipeline.cuh. The solid is
 * an obstacle that stands still in its own frame. WorkItem.other holds the solid, and above it a PairKind. */
#pragma once

#include "cuda/robot/solid_bounds.cuh"
#include "cuda/robot/solid_search.cuh"

LW_INLINE bool list_groups_near_solids(const SolidCheck &check, SolidPairSearch *search, WarpQueue *queue)
{
    const RobotWarp &warp = check.warp;
    const RobotParams &robot = warp.args.robot;
    const SolidParams &solids = robot.solids;
    return list_solid_pairs(
        check, {solids.pair_count, solids.pair_count + solids.group_pair_count}, search, queue,
        [&](uint32_t solid) LW_INLINED {
            bool meets_all = !solids.spheres_for_world && (solid >= solids.count || forbidden_link_count(check.rules));
            return IndexRange{meets_all ? 0 : (uint32_t)robot.group_count, group_count_of(warp)};
        },
        [&](bool exists, uint32_t partner, uint32_t solid, uint32_t stretch, PairKind kind) LW_INLINED {
            const SphereGroup group = group_at(warp, partner);
            const SolidShape shape = solid_at(check, solid);
            Spheres ball = ball_on_body(warp, group.bound, group.body, group.lever, stretch, moves_against_self(warp));
            bool near = exists && shape.enabled && group.first < group.end &&
                        balls_are_near(check, ball, ball_against_self(warp, shape.solid, stretch));
            queue_push(queue, near, {item_of(partner, stretch), solid | kind << GROUP_BITS});
        });
}

/* A group's body over one stretch, in the frame that a solid's Params are posed in. */
struct SeenGroup {
    PlacedGroup placed;
    Transform viewer; /* that frame, at the start */
    SolidShape shape;
    float margin; /* negative if the pair is not checked */
};

LW_INLINE SeenGroup group_seen_from_solid(const SolidCheck &check, WorkItem item)
{
    const RobotWarp &warp = check.warp;
    const RobotParams *robot = &warp.args.robot;
    const SphereGroup group = group_at(warp, item_group(item.own));
    const SolidShape shape = solid_at(check, item_group(item.other));
    SeenGroup seen = {{group, {}, {}, chord_between(warp, group.body, group.lever, shape.solid.body)}, {}, shape, 0.0f};
    LW_NO_UNROLL
    for (int later = moves_against_self(warp); later >= 0; later--) {
        const uint32_t moment = item_stretch(warp, item.own) + later;
        seen.viewer = body_transform(warp, shape.solid.body, moment);
        if (shape.number == NO_SHAPE)
            seen.viewer = transform_compose(&seen.viewer, transform_of(lw_ldg(&robot->links[shape.holder].frame)));
        seen.placed.next = seen.placed.now;
        seen.placed.now = transform_relative(&seen.viewer, body_transform(warp, group.body, moment));
    }
    const bool held = is_held(warp, group);
    Ruling ruling = ruling_in_self(check.rules, group_party(check.rules, robot, &group), party_of_solid(check, shape));
    bool checked = is_checked_in_self(check, item.other >> GROUP_BITS, held || shape.number == NO_SHAPE,
                                      {group.link, shape.holder}, ruling) &&
                   !may_touch(&warp.args, warp.env, &group, shape.holder);
    seen.margin = checked ? ruling.length + group.self_margin + shape.solid.self_margin : -1.0f;
    return seen;
}

/* Its radius includes the margin. */
LW_INLINE Spheres sphere_seen_from_solid(const RobotWarp &warp, const SeenGroup &seen, uint32_t place)
{
    const Float4 local = sphere_of(warp, seen.placed.group, place);
    const Vec3 centre = vec3_of(float4_xyz(local)), start = transform_point(&seen.placed.now, centre);
    return {start, moves_against_self(warp) ? vec3_sub(transform_point(&seen.placed.next, centre), start) : vec3_zero(),
            local.w + seen.margin, vec3_zero(), seen.placed.chord.error};
}

LW_INLINE uint32_t spheres_near_solid(const SolidCheck &check, SharedItem shared)
{
    const SeenGroup seen = group_seen_from_solid(check, shared.item);
    const uint32_t count = seen.margin >= 0.0f ? seen.placed.group.end - seen.placed.group.first : 0;
    uint32_t near = 0;
    LW_NO_UNROLL
    for (uint32_t place = first_place(shared); place < count; place += shared.parts) {
        const Spheres sphere = sphere_seen_from_solid(check.warp, seen, place);
        const float reach = bound_of(check, true) + sphere.radius;
        near |= (uint32_t)(path_bound((Checker)seen.shape.solid.checker, seen.shape.proxy, &sphere,
                                      moves_against_self(check.warp), sphere.chord_error, reach) < reach)
                << place;
    }
    return near;
}

/* Eight lanes take each pair, since the solid may be a mesh. */
LW_INLINE void check_spheres_against_solids(SolidCheck &check, WarpQueue *queue)
{
    const RobotWarp &warp = check.warp;
    const bool edge = moves_against_self(warp);
    const SharedItem pair = queue_pop(queue, pair_spread(CHECKER_MESH));
    const SeenGroup seen = group_seen_from_solid(check, pair.item);
    const SphereGroup &group = seen.placed.group;
    const RobotSolid &solid = seen.shape.solid;
    const Spheres sphere = sphere_seen_from_solid(warp, seen, item_sphere(pair.item.own));
    const float limit = bound_of(check, true) + sphere.chord_error;
    Contact contact = {INFINITY, vec3_zero(), 0.0f};
    if (pair.present)
        contact = pair_narrow_phase((Checker)solid.checker, seen.shape.proxy, &sphere, edge, limit + sphere.radius,
                                    warp.variant.mode == MODE_COLLIDE && !edge);
    __syncwarp();
    contact.distance -= sphere.radius;
    contact.gradient = axes_combine(seen.viewer.axes, contact.gradient);
    const bool found = pair.part == 0 && contact.distance < limit;
    const RobotContact result = {name_of(warp, group), solid.link, (uint32_t)group.body,
                                 (uint32_t)solid.body, contact,    transform_point(&seen.viewer, sphere.start),
                                 vec3_zero()};
    if (edge)
        reduce_stretches(warp, &check.self, found, result, item_stretch(warp, pair.item.own), seen.placed.chord);
    else
        reduce_contacts(
            warp, &check.self, found, result,
            {sphere_shape(&warp.args, group.first + item_sphere(pair.item.own)), seen.shape.number, sphere.radius});
}

LW_INLINE void check_groups_against_solids(SolidCheck &check)
{
    SolidPairSearch search = {0, 0};
    run_pipeline(
        check.self, {PAIRS_AT_ONCE, false},
        [&](WarpQueue *queue) LW_INLINED { return list_groups_near_solids(check, &search, queue); },
        [&](SharedItem pair) LW_INLINED { return spheres_near_solid(check, pair); },
        [&](WarpQueue *queue) LW_INLINED { check_spheres_against_solids(check, queue); });
}
