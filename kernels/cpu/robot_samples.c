/* The sample kernel's rounds, for configurations and for edges. See robot/samples.h. */
#include "cpu/robot/samples_entry.h"

#include "cpu/robot/samples_self.h"
#include "cpu/robot/samples_world.h"

/* The rarer paths are kept out of the loops of the common one. */
LW_OUTLINE void cluster_meets_world(Samples *samples, uint32_t index, bool edge)
{
    EACH_BIT(checker, samples->env->needs)
        edge ? cluster_meets_table(samples, (Checker)checker, index, true)
             : cluster_meets_table(samples, (Checker)checker, index, false);
}

LW_OUTLINE uint32_t clusters_meet_on_edge(Samples *samples, const ClusterPair *pair)
{
    return clusters_meet(samples, pair, samples->live, true);
}

LW_OUTLINE void clusters_meet_in_configs(Samples *samples, const ClusterPair *pair, uint32_t near)
{
    clusters_meet(samples, pair, near, false);
}

/* Places the clusters' balls too, unless no sample stays live. */
LW_INLINE void test_against_world(Samples *samples, bool edge)
{
    bool common = has_only_few_primitives(samples);
    for (uint32_t index = 0; index < (uint32_t)samples->args->robot.cluster_count && samples->live; index++) {
        place_ball(samples, index, edge);
        if (common)
            cluster_meets_few_primitives(samples, index, edge);
        else
            cluster_meets_world(samples, index, edge);
    }
}

LW_INLINE void test_against_itself(Samples *samples, bool edge)
{
    const RobotParams *robot = &samples->args->robot;
    for (uint32_t index = 0; index < (uint32_t)robot->cluster_pair_count && samples->live; index++) {
        const ClusterPair *pair = robot->cluster_pairs + index;
        uint32_t near = balls_near(samples, pair);
        if (near && edge)
            add_suspect(samples, (Suspect){NULL, index}, clusters_meet_on_edge(samples, pair));
        else if (near)
            clusters_meet_in_configs(samples, pair, near);
    }
}

LW_INLINE int32_t env_of_row(const QueryArgs *query, int64_t row)
{
    int64_t place = query->phase + row;
    return query->batch_env_idx ? query->batch_env_idx[query->per_batch == 1 ? place : place / query->per_batch] : 0;
}

/* Returns each lane's anchor. Sets *bad to the lanes whose base has no usable pose. */
LW_INLINE Vec3 place_base(const Samples *samples, Ints envs, uint32_t *bad)
{
    const RobotArgs *args = samples->args;
    Transform base = transform_of(args->robot.bodies->rest);
    if (args->base_poses) {
        RobotBatch batch = {.args = args};
        base = load_poses(&batch, args->base_poses, 7, envs, (envs >= 0) & (envs < (int32_t)args->base_count));
        *bad = mask_bits(batch.bad);
    }
    samples->bodies[0] = (Transform){base.axes, vec3_zero()};
    return base.origin;
}

/* ---- Configurations ---- */

/* Lanes beyond `count` repeat the last row. */
LW_INLINE uint32_t place_configs(const Samples *samples, const float *configs, int count)
{
    const RobotParams *robot = &samples->args->robot;
    int32_t joints = robot->joint_count;
    Lanes *columns = (Lanes *)samples->chains /* which only edges have */;
    if (count == 1) {
        for (int32_t column = 0; column < joints; column++)
            columns[column] = lanes_of(configs[column]);
    } else {
        const float *rows[LW_LANES];
        for (int lane = 0; lane < LW_LANES; lane++)
            rows[lane] = configs + (ptrdiff_t)(lane < count ? lane : count - 1) * joints;
        for (int32_t column = 0; joints < 4 && column < joints; column++)
            EACH_OWN_LANE(lane)
                columns[column][lane] = rows[lane][column];
        /* Four columns at a time; the last four may overlap those before. */
        for (int32_t column = 0; joints >= 4 && column < joints; column += 4) {
            int32_t first = column + 4 < joints ? column : joints - 4;
            *(Columns *)(columns + first) = lanes_gather(rows, first);
        }
    }
    uint32_t bad = 0;
    for (int32_t index = 1; index < robot->body_count; index++)
        bad |= place_body(samples->bodies, index, robot->bodies + index, columns[robot->bodies[index].column]);
    return bad;
}

SampleAnswers ISA_NAME(sample_configs)(const RobotArgs *args, int64_t first, int count, void *scratch)
{
    Ints envs = count == 1 ? ints_of(env_of_row(&args->query, first))
                           : load_by_entry(&(RobotBatch){args, .first = first, .last = first + count - 1},
                                           args->query.batch_env_idx);
    Samples samples;
    samples_start(&samples, args, scratch);
    uint32_t rows = (1u << count) - 1, bad = 0, live = 0;
    Vec3 anchors = place_base(&samples, envs, &bad);
    bad |= place_configs(&samples, args->query.rows + first * args->robot.joint_count, count);
    uint32_t unknown = (bad | far_from_anchor(&samples)) & rows;
    for (uint32_t waiting = rows & ~unknown; waiting;) {
        int32_t env;
        samples.anchor = lane_group_pick_vec3(anchors, lowest_bit(waiting));
        samples.live = lane_group_next_env(envs, &waiting, &env);
        if (!samples_enter(&samples, env))
            continue;
        test_against_world(&samples, false);
        live |= samples.live;
    }
    samples.live = live;
    test_against_itself(&samples, false);
    return (SampleAnswers){samples.live, unknown};
}

/* ---- Edges ---- */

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

/* Stretches narrower than this share of the edge are blocked by a sample within half of the tolerance of a collision.
 * Wider ones are not, so that an edge can still be proved free if it only starts that near. */
#define NARROW_STRETCH 0.02f

LW_INLINE Lanes sample_times(Stretch stretch)
{
    Lanes share = lanes_from_ints(lane_numbers()) / (float)GAPS;
    return stretch.from * (1.0f - share) + stretch.to * share;
}

/* Returns false if a joint's value cannot be used. */
LW_INLINE bool place_samples(Samples *samples, const float *ends, Lanes times, bool measure_chains)
{
    const RobotParams *robot = &samples->args->robot;
    uint32_t bad = 0;
    if (measure_chains)
        samples->chains[0] = (Chain){0};
    for (int32_t index = 1; index < robot->body_count; index++) {
        const Body *body = robot->bodies + index;
        float from = ends[body->column], to = ends[robot->joint_count + body->column];
        bad |= place_body(samples->bodies, index, body, from + times * (to - from));
        if (measure_chains)
            samples->chains[index] = chain_extend(samples->chains[body->parent], *body, from, to);
    }
    return !bad;
}

/* Returns the bits of the suspects that it has listed. */
LW_OUTLINE uint64_t test_everything(Samples *samples)
{
    uint32_t listed_before = samples->suspect_count;
    samples->unsure_lanes[MOST_SUSPECTS] = 0;
    test_against_world(samples, true);
    test_against_itself(samples, true);
    return (((uint64_t)1 << samples->suspect_count) - ((uint64_t)1 << listed_before)) | UNLISTED_SUSPECTS;
}

LW_OUTLINE void test_suspects(Samples *samples, uint64_t suspects)
{
    for (uint32_t placed = UINT32_MAX; suspects && samples->live; suspects &= suspects - 1) {
        int number = __builtin_ctzll(suspects);
        Suspect suspect = samples->suspects[number];
        if (suspect.proxy && suspect.index != placed)
            place_ball(samples, placed = suspect.index, true);
        uint32_t unsure = suspect.proxy
                              ? cluster_meets_primitive(samples, suspect.proxy, suspect.index, true)
                              : clusters_meet_on_edge(samples, samples->args->robot.cluster_pairs + suspect.index);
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
        place_samples(samples, ends, times, false);
        tested = stretch.suspects;
        if (tested & UNLISTED_SUSPECTS)
            tested = test_everything(samples);
        else
            test_suspects(samples, tested);
        if (!samples->live || samples->gave_up)
            return (SampleAnswers){.unknown = samples->live != 0};
        top = push_unsure_stretches(samples, times, tested, top);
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
    if (bad || !samples_enter(&samples, env) || !place_samples(&samples, ends, times, true) ||
        far_from_anchor(&samples))
        return (SampleAnswers){.unknown = 1};
    samples.live = WHOLE_LANE_GROUP;
    samples.spacing = 1.0f / GAPS + FLT_EPSILON;
    samples.slack = 0.0f;
    samples.gave_up = false;
    samples.unsure = samples.suspect_count = 0;
    uint64_t tested = test_everything(&samples);
    if (!samples.live || samples.gave_up)
        return (SampleAnswers){.unknown = samples.live != 0};
    return samples.unsure ? refine(&samples, ends, times, tested) : (SampleAnswers){.free = 1};
}
