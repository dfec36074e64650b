/* The robot's solids and held objects against each other and against its spheres: the balls and capsules around them,
 * with a configuration in each lane. */
#include "cpu/robot/solid_check.h"

typedef struct BodyPair {
    RelativeMotion motion; /* of one body, as the viewer sees it */
    int32_t viewer;
} BodyPair;

LW_INLINE void see_bodies(const SolidCheck *check, int32_t body, int32_t viewer, BodyPair *bodies)
{
    bodies->viewer = viewer;
    bodies->motion.moves = check->variant.edge;
    bodies->motion.start = body_seen_from(check->batch, 0, viewer, body);
    if (bodies->motion.moves)
        bodies->motion.end = body_seen_from(check->batch, 1, viewer, body);
}

static float chord_error_between(const SolidCheck *check, const RobotSolid *solid, int32_t viewer)
{
    const RobotBatch *batch = check->batch;
    return chord_bound_seen_from(chain_to(batch, solid->body), chain_to(batch, viewer),
                                 chain_to(batch, common_body_of(&batch->args->robot, solid->body, viewer)),
                                 solid->lever, check->visit.width)
        .error;
}

/* `a` is on the body that moves, and `b` on the viewer. `margin` does not include their self margins. */
LW_INLINE void check_two_solids(SolidCheck *check, BodyPair *bodies, SolidShape a, SolidShape b, float margin)
{
    margin += a.solid->self_margin + b.solid->self_margin;
    float chord_error = check->variant.edge ? chord_error_between(check, a.solid, bodies->viewer) : 0.0f;
    CoarseBounds coarse;
    bodies->motion.chord_error = chord_error;
    coarse.distance = capsule_bounds(a.solid, b.solid, &bodies->motion, &coarse.direction);
    coarse.lanes = open_lanes(check) & bits_under(coarse.distance.lower, solid_reach(check_limit(check), margin));
    if (!coarse.lanes)
        return;
    coarse.direction = axes_combine(body_transform(check->batch, 0, bodies->viewer).axes, coarse.direction);
    /* The balls of a cover have exact distances only to a primitive. */
    if (a.solid->checker == CHECKER_PRIM && b.solid->checker != CHECKER_PRIM) {
        SolidShape first = a;
        a = b, b = first;
        coarse.direction = vec3_negate(coarse.direction);
        chord_error = check->variant.edge ? chord_error_between(check, a.solid, b.solid->body) : 0.0f;
    }
    NearSolids near = {a,        &b.solid->proxy, b.solid->checker, b.solid->link, b.solid->body,
                       b.number, margin,          chord_error};
    ISA_NAME(check_near_solids)(check, &near, &coarse);
}

static void check_any_two_solids(SolidCheck *check, SolidShape a, SolidShape b, float margin)
{
    BodyPair bodies;
    see_bodies(check, a.solid->body, b.solid->body, &bodies);
    check_two_solids(check, &bodies, a, b, margin);
}

/* ---- The robot's own pairs ---- */

static Ruling ruling_for_links(const SolidCheck *check, int32_t a, int32_t b)
{
    const RobotParams *robot = &check->batch->args->robot;
    return ruling_in_self(check->rules, link_party(check->rules, robot, a), link_party(check->rules, robot, b));
}

LW_INLINE bool run_is_near(const SolidCheck *check, const SolidPairRun *run, bool edge)
{
    const RobotBatch *batch = check->batch;
    Spheres a = sphere_in_world(batch, edge, run->a_body, run->a_bound),
            b = sphere_in_world(batch, edge, run->b_body, run->b_bound);
    float radii = run->a_bound.w + run->b_bound.w;
    if (edge)
        radii += chord_bound_in_world(chain_to(batch, run->a_body), run->lever, check->visit.width).error +
                 chord_bound_in_world(chain_to(batch, run->b_body), run->lever, check->visit.width).error;
    Path relative = {a.start, vec3_sub(a.move, b.move)};
    Lanes reach = solid_reach(check_limit(check), most_length_in_self(check->rules)) + radii;
    return check->visit.members & lane_group_vote(gap_is_under(path_gap(&relative, edge, b.start), reach));
}

/* Whether a ball, with its self margin, is near a solid's capsule. Both are in the viewer's frame. */
LW_INLINE bool ball_is_near(const SolidCheck *check, const RobotSolid *solid, const Path *axis, Float4 ball)
{
    Lanes reach = solid_reach(check_limit(check), most_length_in_self(check->rules));
    float radii = solid->base.w + solid->self_margin + ball.w;
    return check->visit.members &
           lane_group_vote(gap_is_under(path_gap(axis, true, vec3_of(float4_xyz(ball))), reach + radii));
}

static void check_run(SolidCheck *check, const SolidPairRun *run)
{
    const RobotParams *robot = &check->batch->args->robot;
    BodyPair bodies;
    see_bodies(check, run->a_body, run->b_body, &bodies);
    const SolidPair *first = robot->solids.pairs + run->first;
    Path axis = {0};
    bool is_near = true;
    for (const SolidPair *pair = first; pair < robot->solids.pairs + run->end; pair++) {
        SolidShape a = robot_solid(robot, pair->a), b = robot_solid(robot, pair->b);
        /* Within a fixed reach, most pairs end at a ball, which is cheaper than a second capsule. */
        if (!check->variant.edge && check->variant.mode != MODE_DISTANCE) {
            if (pair == first || pair->a != pair[-1].a) {
                Segment ends = capsule_axis(a.solid, &bodies.motion.start);
                axis = (Path){ends.base, vec3_sub(ends.tip, ends.base)};
                is_near = ball_is_near(check, a.solid, &axis, run->b_bound);
            }
            Float4 ball = b.solid->bound;
            ball.w += b.solid->self_margin;
            if (!is_near || !ball_is_near(check, a.solid, &axis, ball))
                continue;
        }
        Ruling ruling = check->rules ? ruling_for_links(check, a.solid->link, b.solid->link) : (Ruling){0};
        if (ruling.verdict == RULE_DEFAULT)
            check_two_solids(check, &bodies, a, b, ruling.length);
    }
}

static void check_listed_pairs(SolidCheck *check)
{
    const RobotParams *robot = &check->batch->args->robot;
    const SolidParams *solids = &robot->solids;
    for (const SolidPairRun *run = solids->runs; run < solids->runs + solids->run_count; run++) {
        if (!(check->variant.edge ? run_is_near(check, run, true) : run_is_near(check, run, false)))
            continue;
        check_run(check, run);
        if (!open_lanes(check))
            return;
    }
    for (uint32_t index = 0; index < solids->group_pair_count; index++) {
        SolidPair pair = solids->pairs[solids->pair_count + index];
        const SphereGroup *group = robot->groups + pair.a;
        Ruling ruling = ruling_for_links(check, group->link, solids->solids[pair.b].link);
        if (ruling.verdict == RULE_DEFAULT)
            ISA_NAME(check_group_against_solid)(check, group, robot_solid(robot, pair.b), ruling.length);
    }
}

/* Of the robot's own, those that are checked against its other shapes. */
LW_INLINE int32_t self_group_count(const RobotParams *robot)
{
    return robot->solids.spheres_for_world ? 0 : robot->group_count;
}

static void check_forbidden_links(SolidCheck *check, TwoLinks links)
{
    const RobotParams *robot = &check->batch->args->robot;
    float margin = ruling_for_links(check, links.a, links.b).length;
    for (uint32_t index = 0; index < robot->solids.count; index++) {
        SolidShape shape = robot_solid(robot, index);
        if (shape.solid->link != links.a && shape.solid->link != links.b)
            continue;
        int32_t other_link = links.a + links.b - shape.solid->link;
        for (uint32_t earlier = 0; earlier < index; earlier++)
            if (robot->solids.solids[earlier].link == other_link)
                check_any_two_solids(check, shape, robot_solid(robot, earlier), margin);
        for (int32_t group = 0; group < self_group_count(robot); group++)
            if (robot->groups[group].link == other_link)
                ISA_NAME(check_group_against_solid)(check, robot->groups + group, shape, margin);
    }
}

/* ---- What the robot holds ---- */

/* A sphere of LwAttachments against the solids. */
static void check_held_sphere(SolidCheck *check, const SphereGroup *held)
{
    const RobotArgs *args = check->batch->args;
    const RobotParams *robot = &args->robot;
    for (uint32_t index = 0; index < robot->solids.count; index++) {
        int32_t link = robot->solids.solids[index].link;
        Ruling ruling = ruling_in_self(check->rules, attachment_party(check->rules, robot, held->link),
                                       link_party(check->rules, robot, link));
        if (held_object_is_checked(robot, held->link, link, ruling) && !may_touch(args, check->visit.env, held, link))
            ISA_NAME(check_group_against_solid)(check, held, robot_solid(robot, index), ruling.length);
    }
}

/* Held object number `index` against the robot, the spheres that it holds, and the earlier objects. */
static void check_held_object(SolidCheck *check, uint32_t index, const HeldSolid *held)
{
    const RobotArgs *args = check->batch->args;
    const RobotParams *robot = &args->robot;
    const RulesParams *rules = check->rules;
    Party party = slot_party(rules, held->object.slot);
    for (uint32_t other = 0; other < robot->solids.count; other++) {
        int32_t link = robot->solids.solids[other].link;
        Ruling ruling = ruling_in_self(rules, party, link_party(rules, robot, link));
        if (held_object_is_checked(robot, held->object.link, link, ruling))
            check_any_two_solids(check, held_shape(held), robot_solid(robot, other), ruling.length);
    }
    int32_t end = robot->group_count + held_in(args, check->visit.env);
    for (int32_t other = robot->group_count - self_group_count(robot); other < end; other++) {
        SphereGroup group = group_in(args, check->visit.env, other);
        if (group.first == group.end)
            continue;
        Ruling ruling = ruling_in_self(rules, party,
                                       other < robot->group_count ? link_party(rules, robot, group.link)
                                                                  : attachment_party(rules, robot, group.link));
        if (held_object_is_checked(robot, held->object.link, group.link, ruling) &&
            !may_touch(args, check->visit.env, &group, held->object.link))
            ISA_NAME(check_group_against_solid)(check, &group, held_shape(held), ruling.length);
    }
    ISA_NAME(settle_doubts)(check);
    for (uint32_t earlier = 0; earlier < index; earlier++) {
        HeldSolid other;
        if (!ISA_NAME(load_held_solid)(check, earlier, &other))
            continue;
        Ruling ruling = ruling_in_self(rules, party, slot_party(rules, other.object.slot));
        if (held_object_is_checked(robot, held->object.link, other.object.link, ruling))
            check_any_two_solids(check, held_shape(held), held_shape(&other), ruling.length);
        ISA_NAME(settle_doubts)(check);
    }
}

static void check_env_pairs(SolidCheck *check)
{
    const RobotArgs *args = check->batch->args;
    for (uint32_t index = 0; index < forbidden_link_count(check->rules); index++) {
        TwoLinks links = forbidden_links(check->rules, &args->robot, index);
        if (links.a >= 0 && links.b >= 0) /* else the row is bad input */
            check_forbidden_links(check, links);
    }
    for (int32_t index = 0; index < held_in(args, check->visit.env); index++) {
        SphereGroup held = held_group(args, check->visit.env, index);
        if (held.first < held.end)
            check_held_sphere(check, &held);
    }
    for (uint32_t index = 0; index < held_object_count(check->rules); index++) {
        HeldSolid held;
        if (ISA_NAME(load_held_solid)(check, index, &held))
            check_held_object(check, index, &held);
    }
}

void ISA_NAME(check_solids_in_self)(const RobotBatch *batch, KernelVariant variant, float width,
                                    ContactAccumulator *accumulator)
{
    variant.swept = variant.edge;
    SolidCheck check;
    uint32_t waiting = check.visit.members = solid_check_start(&check, batch, variant, width, accumulator);
    if (!batch->args->query.extras && !batch->args->held_count) { /* the pairs are the same in every environment */
        check_listed_pairs(&check);
        ISA_NAME(settle_doubts)(&check);
        return;
    }
    while (waiting) {
        if (!solid_check_enter(&check, &waiting))
            continue;
        check_listed_pairs(&check);
        check_env_pairs(&check);
        ISA_NAME(settle_doubts)(&check);
    }
}
