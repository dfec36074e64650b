/* The sample kernel for edges; see robot/samples.h. The first round of samples covers the whole edge. Each later round
 * covers a stretch that an earlier one left unsure, and tests only the pairs that were in doubt there. */

/* Eight samples find nearly every collision that sixteen do, and AVX-512 takes longer over sixteen. */
#define LW_MOST_LANES 8

#include "cpu/robot/samples_entry.h"
#include "cpu/robot/samples_self.h"
#include "cpu/robot/samples_world.h"

/* A stretch of the edge that is not yet proved free. */
typedef struct Stretch {
    float from, to;
    uint64_t suspects; /* a bit for each that it must be tested for; with UNLISTED_SUSPECTS, everything is tested */
} Stretch;

enum {
    GAPS = LW_LANES - 1,       /* between the samples of a round */
    MOST_GAPS_KEPT = GAPS / 2, /* in one stretch for the next round, so that the spacing at least halves */
    MOST_STRETCHES = 64,
    MOST_ROUNDS = 512 /* beyond this, the general kernel's sweeps are the better tool */
};

/* In a stretch narrower than this share of the edge, an unsure sample within half of the tolerance of a collision
 * blocks the edge, which ends the rounds. Wider stretches are sampled again first, since that mostly proves them free.
 */
#define NARROW_STRETCH 0.02f

LW_INLINE Lanes sample_times(Stretch stretch)
{
    Lanes share = lanes_from_ints(lane_numbers()) / (float)GAPS;
    return stretch.from * (1.0f - share) + stretch.to * share;
}

LW_OUTLINE uint32_t place_ball_joint_samples(Samples *samples, int32_t index, const float *ends, Lanes times)
{
    const RobotParams *robot = &samples->args->robot;
    const float *start = ends + robot->bodies[index].column;
    Arc arc = arc_between(start, start + robot->joint_count);
    BallNumbers numbers = arc_at(&arc, times);
    return place_ball_joint_body(samples, index, &numbers);
}

/* Returns false if a joint's value cannot be used. */
LW_INLINE bool place_each_body(Samples *samples, const float *ends, Lanes times, bool ball_joints)
{
    const RobotParams *robot = &samples->args->robot;
    uint32_t bad = 0;
    for (int32_t index = 1; index < robot->body_count; index++) {
        const Body *body = robot->bodies + index;
        float from = ends[body->column], to = ends[robot->joint_count + body->column];
        bad |= ball_joints && body->ball ? place_ball_joint_samples(samples, index, ends, times)
                                         : place_body(samples->bodies, index, body, from + times * (to - from));
    }
    return !bad;
}

/* Apart, since a call in the common loop would make it load its constants again for each body. */
LW_OUTLINE bool place_with_ball_joints(Samples *samples, const float *ends, Lanes times)
{
    return place_each_body(samples, ends, times, true);
}

LW_INLINE bool place_samples(Samples *samples, const float *ends, Lanes times)
{
    return LW_UNLIKELY(samples->args->robot.joints.ball_count) ? place_with_ball_joints(samples, ends, times)
                                                               : place_each_body(samples, ends, times, false);
}

LW_INLINE void measure_each_chain(Samples *samples, const float *ends, bool ball_joints)
{
    const RobotParams *robot = &samples->args->robot;
    samples->chains[0] = (Chain){0};
    for (int32_t index = 1; index < robot->body_count; index++) {
        const Body *body = robot->bodies + index;
        const float *end = ends + robot->joint_count;
        JointTravel travel =
            ball_joints ? body_travel(*body, ends, end) : joint_travel(*body, ends[body->column], end[body->column]);
        samples->chains[index] = chain_extend(samples->chains[body->parent], *body, travel);
    }
}

LW_INLINE void measure_chains(Samples *samples, const float *ends)
{
    LW_UNLIKELY(samples->args->robot.joints.ball_count) ? measure_each_chain(samples, ends, true)
                                                        : measure_each_chain(samples, ends, false);
}

/* Most blocked edges are blocked at the robot's tips, and a collision needs no chords. So this looks for one among the
 * outermost third of the spheres first. */
LW_INLINE bool tips_collide(Samples *samples)
{
    const RobotParams *robot = &samples->args->robot;
    for (int32_t index = 0, spheres = 0;
         index < robot->cluster_count && 3 * spheres < robot->sphere_count && samples->live; index++) {
        place_ball(samples, (uint32_t)index, false);
        test_cluster_on_few_primitives(samples, (uint32_t)index, false);
        spheres += robot->clusters[index].count;
    }
    return !samples->live;
}

/* Returns the bits of the suspects that it has listed. */
LW_OUTLINE uint64_t test_everything(Samples *samples)
{
    uint32_t listed_before = samples->suspect_count;
    samples->unsure_lanes[MOST_SUSPECTS] = 0;
    test_against_world(samples, true);
    if (rules_tighten_self(samples))
        samples->gave_up = true;
    else
        test_against_itself(samples, true);
    return (((uint64_t)1 << samples->suspect_count) - ((uint64_t)1 << listed_before)) | UNLISTED_SUSPECTS;
}

LW_OUTLINE void test_suspects(Samples *samples, uint64_t suspects)
{
    for (uint32_t placed = UINT32_MAX; suspects && samples->live; suspects &= suspects - 1) {
        int number = __builtin_ctzll(suspects);
        Suspect suspect = samples->suspects[number];
        samples->limit = suspect.proxy ? suspect.limit : samples->limit;
        if (suspect.proxy && suspect.index != placed)
            place_ball(samples, placed = suspect.index, true);
        uint32_t unsure = suspect.proxy ? test_cluster_on_primitive(samples, suspect.proxy, suspect.index, true)
                                        : prove_pair_apart(samples, samples->args->robot.cluster_pairs + suspect.index);
        samples->unsure_lanes[number] = (uint16_t)unsure;
        samples->unsure |= unsure;
    }
}

/* Pushes the stretches beside the unsure samples, and returns the new top of the stack. Pushes at most GAPS. */
LW_OUTLINE Stretch *push_unsure_stretches(const Samples *samples, Lanes times, uint64_t tested, Stretch *top)
{
    for (uint32_t gaps = (samples->unsure | samples->unsure >> 1) & ((1u << GAPS) - 1); gaps;) {
        int first = lowest_bit(gaps), run = lowest_bit(~(gaps >> first));
        int count = run <= MOST_GAPS_KEPT ? run : run / 2 < MOST_GAPS_KEPT ? run / 2 : MOST_GAPS_KEPT;
        uint32_t lanes = ((2u << count) - 1) << first;
        Stretch stretch = {times[first], times[first + count], 0};
        for (uint64_t left = tested; left; left &= left - 1) {
            int number = __builtin_ctzll(left);
            stretch.suspects |= (uint64_t)((samples->unsure_lanes[number] & lanes) != 0) << number;
        }
        *top++ = stretch;
        gaps &= ~(lanes >> 1 & lanes);
    }
    return top;
}

/* After the first round has found no collision. */
LW_OUTLINE SampleAnswers refine(Samples *samples, const float *ends, Lanes times, uint64_t tested)
{
    Stretch stack[MOST_STRETCHES], *top = push_unsure_stretches(samples, times, tested, stack);
    for (int round = 0; top > stack; round++) {
        Stretch stretch = *--top;
        if (round == MOST_ROUNDS || top + GAPS > stack + MOST_STRETCHES ||
            stretch.to - stretch.from < GAPS * NARROWEST_STRETCH)
            return (SampleAnswers){.unknown = 1};
        times = sample_times(stretch);
        samples->spacing = (stretch.to - stretch.from) / GAPS + FLT_EPSILON;
        samples->slack = stretch.to - stretch.from < NARROW_STRETCH ? 0.5f * samples->args->tolerance : 0.0f;
        samples->unsure = 0;
        place_samples(samples, ends, times);
        tested = stretch.suspects;
        if (tested & UNLISTED_SUSPECTS)
            tested = test_everything(samples);
        else
            test_suspects(samples, tested);
        if (!samples->live || samples->gave_up)
            return (SampleAnswers){.unknown = samples->live != 0};
        top = push_unsure_stretches(samples, times, tested, top);
        LW_ASSERT(top <= stack + MOST_STRETCHES);
    }
    return (SampleAnswers){.free = 1};
}

SampleAnswers ISA_NAME(sample_edge)(const RobotArgs *args, int64_t row, void *scratch)
{
    int32_t env = env_of_row(&args->query, row);
    const float *ends = args->query.rows + row * 2 * args->robot.joint_count;
    Samples samples;
    samples_start(&samples, args, scratch);
    uint32_t bad = 0;
    samples.anchor = vec3_first(place_base(&samples, ints_of(env), &bad));
    Lanes times = sample_times((Stretch){0.0f, 1.0f});
    if (bad || !samples_enter(&samples, env) || !place_samples(&samples, ends, times) || far_from_anchor(&samples))
        return (SampleAnswers){.unknown = 1};
    samples.live = WHOLE_LANE_GROUP;
    samples.one_answer = true;
    if (has_only_few_primitives(&samples) && tips_collide(&samples))
        return (SampleAnswers){0};
    measure_chains(&samples, ends);
    samples.spacing = 1.0f / GAPS + FLT_EPSILON;
    samples.slack = 0.0f;
    samples.gave_up = false;
    samples.unsure = samples.suspect_count = 0;
    uint64_t tested = test_everything(&samples);
    if (!samples.live || samples.gave_up)
        return (SampleAnswers){.unknown = samples.live != 0};
    return samples.unsure ? refine(&samples, ends, times, tested) : (SampleAnswers){.free = 1};
}
