/* Certifies edges, each by one warp. A round checks up to eight stretches in a row: the chords of the spheres' paths,
 * exactly, with room for the chord error. That error falls with the square of a stretch's width, so the stretches that
 * stay unsure are soon settled by narrower ones. */
#pragma once

#include "cuda/robot/kinematics.cuh"
#include "cuda/robot/launch.cuh"
#include "cuda/robot/outputs.cuh"
#include "cuda/robot/self_check.cuh"
#include "cuda/robot/world_check.cuh"

/* Metres. Stretches with a larger chord error than this are seldom certified, and cost the most to try. */
#define FIRST_CHORD_ERROR 0.04f

LW_INLINE Configurations edge_from(const RobotWarp &warp, float from)
{
    uint32_t joints = (uint32_t)warp.args.robot.joint_count, floats = 2 * joints;
    const float *start = warp.args.query.rows + (size_t)blockIdx.x * floats;
    return {start, start + joints, from};
}

/* Each body's Chain. Returns the width to start with, or NaN if an end of the edge is unusable. */
LW_INLINE float measure_chains(const RobotWarp &warp, Configurations edge)
{
    const RobotParams &robot = warp.args.robot;
    /* Each lane takes a body, and extends its parent's chain as soon as that is ready. */
    float acceleration = 0.0f;
    bool usable = true;
    for (uint32_t first = 0; first < (uint32_t)robot.body_count; first += WARP_SIZE) {
        uint32_t index = first + warp_lane();
        bool exists = index < (uint32_t)robot.body_count, moves = exists && index > 0;
        Body body = lw_ldg(robot.bodies + (exists ? index : 0));
        JointTravel travel = {0.0f, 0.0f};
        if (moves && body.ball) {
            Arc arc = arc_between(edge.first + body.column, edge.second + body.column);
            travel = ball_joint_travel(&arc);
            usable &= arc.usable;
        } else if (moves) {
            float from = lw_ldg(edge.first + body.column), to = lw_ldg(edge.second + body.column);
            travel = joint_travel(body, from, to);
            usable &= joint_value_is_usable(joint_value(body, from)) & joint_value_is_usable(joint_value(body, to));
        }
        if (index == 0)
            workspace_store(warp, warp.launch.layout.wrenches, Chain{});
        for (uint32_t waiting = warp_vote(moves); waiting;) {
            bool ready = waiting >> warp_lane() & 1 &&
                         ((uint32_t)body.parent < first || !(waiting >> (body.parent - first) & 1));
            __syncwarp();
            if (ready) {
                Chain chain = chain_extend(chain_to(warp, body.parent), body, travel);
                workspace_store(warp, warp.launch.layout.wrenches + 2 * index, chain);
                acceleration = larger(acceleration, chain.acceleration);
            }
            waiting &= ~warp_vote(ready);
        }
    }
    float width = sqrtf(8.0f * FIRST_CHORD_ERROR / (TINY - warp_least(-acceleration)));
    return warp_any(!usable) ? NAN : larger(width, NARROWEST_STRETCH);
}

/* What one round found. */
struct Round {
    bool unsure, by_self;
    uint32_t stretch, last_unsure; /* the first is that of the witness */
    Evidence evidence;
};

template <typename CheckMore>
LW_INLINE Round check_round(RobotWarp &warp, const EnvParams *env, CheckMore check_more)
{
    place_balls(warp);
    ContactAccumulator world = accumulator_start(false, first_bound(warp, false));
    check_in_world(warp, env, &world);
    ContactAccumulator self = {true, first_bound(warp, true), world.sum, world.witness_key};
    if (!is_settled(world))
        check_self(warp, &self);
    check_more(warp, env, &world, &self);

    const bool by_self = self.witness_key < world.witness_key, first_wanted = warp.args.out.fraction != nullptr;
    const float least = by_self ? self.witness_key : world.witness_key;
    const bool unsure = warp_any(least < INFINITY);
    uint32_t key = unsure ? (uint32_t)least : 0, major = key / KEY_STEP, minor = key % KEY_STEP;
    return {unsure, by_self, first_wanted ? major : minor,
            unsure ? (uint32_t)-warp_least(-larger(world.sum, self.sum)) : 0, (Evidence)(first_wanted ? minor : major)};
}

struct Verdict {
    bool usable, blocked, by_self, named;
    float fraction;
};

/* The edge is known to be free before `from`, and after `to`. */
struct Progress {
    float from, to;
    uint32_t rounds;
};

template <typename CheckMore>
LW_INLINE Verdict certify_edge(RobotWarp *warp, const EnvParams *env, CheckMore check_more)
{
    const float stretches = (float)(1u << warp->launch.stretch_bits);
    Progress open = {0.0f, 1.0f, 0};
    for (; warp_any(open.rounds < MOST_EDGE_ROUNDS); open.rounds++) {
        bool reaches_end = warp->width * stretches >= open.to - open.from;
        warp->width = reaches_end ? (open.to - open.from) / stretches : warp->width;
        place_bodies(warp, edge_from(*warp, open.from));
        Round round;
        with_parked(is_short_of_registers(*warp), &open,
                    [&]() LW_INLINED { round = check_round(*warp, env, check_more); });
        const float width = warp->width;
        if (!round.unsure) {
            open.from += stretches * width;
            if (warp_any(reaches_end || open.from >= open.to))
                return {true, false, false, false, 1.0f};
            warp->width = 2.0f * width;
            continue;
        }
        if (reaches_end)
            open.to = smaller(open.to, open.from + (float)(round.last_unsure + 1) * width);
        open.from += (float)round.stretch * width;
        Evidence enough = warp->args.out.fraction ? BLOCKED_FROM_START : BLOCKED;
        if (warp_any(round.evidence <= enough || width <= NARROWEST_STRETCH))
            return {true, true, round.by_self, true, open.from};
        warp->width = larger(width * (round.evidence == BLOCKED ? 0.125f : 0.25f), NARROWEST_STRETCH);
    }
    return {true, true, false, false, open.from};
}

/* A kernel's whole work. `check_more` is as for check_row. */
template <typename CheckMore>
LW_INLINE void certify_row(const RobotLaunch &launch, RobotVariant variant, CheckMore check_more)
{
    const RobotArgs &args = launch.args;
    RobotWarp warp = robot_warp_of(launch, variant);
    const EnvParams *env = env_of(warp);
    Configurations edge = edge_from(warp, 0.0f);
    store_outside_limits(warp, edge.first, 2);

    Verdict verdict = {false, true, false, false, 0.0f};
    warp.width = measure_chains(warp, edge);
    if (warp_any(place_root(&warp) && env && warp.width > 0.0f) && gather_held(warp))
        verdict = certify_edge(&warp, env, check_more);

    __syncwarp();
    if (warp_lane() != 0)
        return;
    args.out.value[row_of(warp)] = verdict.blocked ? 1.0f : 0.0f;
    if (args.out.fraction)
        args.out.fraction[row_of(warp)] = verdict.fraction;
    const RobotContact *witness = verdict.named ? witness_of(accumulator_start(verdict.by_self, 0.0f)) : nullptr;
    store_contact(warp, args.out.world_contact, verdict.by_self ? nullptr : witness, verdict.usable);
    store_contact(warp, args.out.self_contact, verdict.by_self ? witness : nullptr, verdict.usable);
}
