/* The sample kernel answers only yes or no, which is all that a planner asks. Each lane holds a sample: one of a
 * batch's configurations, or one of evenly spaced configurations along an edge. It leaves a lane, or a whole edge, at
 * the first collision, and hands whatever it cannot settle to the general kernel of tasks.h.
 *
 * Samples can also prove an edge free. Let a point move along a chord of length c, and be d0 and d1 from some set at
 * its two ends. Its squared distance from the set is then nowhere under min(d0, d1)^2 - c^2 / 4. The true path is
 * within the chord error e of the chord. So a sphere of radius r is free between two samples if, at both,
 *
 *     d^2 >= (r + e)^2 + c^2 / 4.
 *
 * What this adds to r falls with the square of the samples' spacing. A ball around several spheres can pass in their
 * place, but only if it passes at every sample: a large ball that passes at one end of a chord says nothing about a
 * small sphere that passes at the other.
 *
 * Functions with a constant `proving` apply this test as well as looking for collisions.
 */
#pragma once

#include "robot/chord_error.h"
#include "robot/lane_batch.h"
#include "robot/rules.h"
#include "robot/spread.h"

/* A cluster's bound in the world, from the anchor. */
typedef struct ClusterBall {
    Vec3 centre;
    Lanes radius;        /* when proving, the least distance d that passes the test above */
    Lanes squared_chord; /* when proving, of the longer of its centre's chords from this sample */
} ClusterBall;

/* A cluster and an obstacle, or two clusters, that the samples could not prove apart. */
typedef struct Suspect {
    const ObstacleProxy *proxy; /* NULL for two clusters */
    uint32_t index;             /* of the cluster, or of the pair */
    float limit;                /* see Samples */
} Suspect;

enum { MOST_SUSPECTS = 63 };
/* Among the bits of suspects, this one stands for all that did not fit in the list. */
#define UNLISTED_SUSPECTS ((uint64_t)1 << MOST_SUSPECTS)

typedef struct Samples {
    const RobotArgs *args;
    /* In the scratch. */
    Transform *bodies;
    ClusterBall *balls;
    Chain *chains;

    const EnvParams *env;
    const RulesParams *rules; /* NULL if none bear on the robot's spheres */
    int32_t env_index;
    float limit;     /* against the obstacle at work: the activation distance, with what the rules add */
    Float3 anchor;   /* see robot/joints.h */
    uint32_t live;   /* the lanes that are not known to collide */
    bool one_answer; /* the samples are of one edge, so a collision in any of them drops them all */

    /* The rest is for edges. */
    float spacing;   /* of the samples, as a share of the edge */
    float slack;     /* metres; a sample that comes this near to a collision counts as one */
    bool gave_up;    /* only the general kernel can prove the edge free */
    uint32_t unsure; /* the lanes where the test above failed */
    uint32_t suspect_count;
    Suspect suspects[MOST_SUSPECTS];
    uint16_t unsure_lanes[MOST_SUSPECTS + 1]; /* for each suspect, then for all unlisted ones */
} Samples;

static_assert(sizeof(Transform) + sizeof(Chain) <= SAMPLE_BODY_FLOATS * sizeof(Lanes) &&
                  sizeof(ClusterBall) == SAMPLE_CLUSTER_FLOATS * sizeof(Lanes),
              "the scratch holds them");

LW_INLINE void samples_start(Samples *samples, const RobotArgs *args, void *scratch)
{
    samples->args = args;
    samples->bodies = scratch;
    samples->balls = (ClusterBall *)(samples->bodies + args->robot.body_count);
    samples->chains = (Chain *)(samples->balls + args->robot.cluster_count);
}

/* Returns false if the environment's spheres must read as colliding. */
LW_INLINE bool samples_enter(Samples *samples, int32_t env)
{
    const QueryArgs *query = &samples->args->query;
    samples->env_index = env;
    samples->env = query_env(query, lw_ldg(query->world), env);
    samples->rules = LW_UNLIKELY(query->extras & WORLD_RULED) && samples->env ? env_rules(samples->env) : NULL;
    samples->limit = query->limit;
    return samples->env != NULL;
}

/* Whether rules change which pairs of the robot's own links are checked, or how. */
LW_INLINE bool has_rules_in_self(const Samples *samples)
{
    return LW_UNLIKELY(self_rules_digest(samples->rules));
}

/* This kernel can leave out pairs of links. Further pairs, and margins, are left to the general kernel. */
LW_INLINE bool rules_tighten_self(const Samples *samples)
{
    return LW_UNLIKELY(samples->rules) && samples->rules->tightens_self;
}

/* Drops the lanes that collide. Returns whether any are still live. */
LW_INLINE bool drop_samples(Samples *samples, uint32_t colliding)
{
    samples->live &= samples->one_answer && colliding ? 0 : ~colliding;
    return samples->live != 0;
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

/* Places a body, whose parent is placed, from the configuration's value in its column. Returns the lanes where that
 * value cannot be used. */
LW_INLINE uint32_t place_body(Transform *bodies, int32_t index, const Body *body, Lanes configuration_value)
{
    Lanes value = joint_value(*body, configuration_value);
    uint32_t usable = bits_under(lanes_abs(value), lanes_of(LARGEST_JOINT_VALUE));
    if (LW_UNLIKELY(usable != WHOLE_LANE_GROUP)) /* a NaN in one lane would spoil the boxes around all lanes */
        value = lanes_select_bits(usable, value, lanes_of(0.0f));
    bodies[index] = joint_move(transform_compose(bodies + body->parent, transform_of(body->rest)), body->slides, value);
    return usable ^ WHOLE_LANE_GROUP;
}

/* As place_body, for a ball joint. */
LW_OUTLINE uint32_t place_ball_joint_body(const Samples *samples, int32_t index, const BallNumbers *numbers)
{
    const RobotParams *robot = &samples->args->robot;
    const Body *body = robot->bodies + index;
    BallRotation rotation = ball_rotation(robot, *numbers);
    samples->bodies[index] = ball_joint_move(
        transform_compose(samples->bodies + body->parent, transform_of(body->rest)), rotation.quaternion);
    return mask_bits(mask_not(rotation.usable));
}

LW_OUTLINE uint32_t spread_too_far(const Samples *samples)
{
    const RobotParams *robot = &samples->args->robot;
    Lanes spread = lanes_of(0.0f);
    for (int32_t body = 0; body < robot->body_count; body++)
        spread = lanes_max(spread, body_spread(robot, body, samples->bodies[body].origin));
    return bits_under(lanes_of(robot->joints.sample_reach), spread);
}

/* The lanes that need the general kernel, which can move the anchor. */
LW_INLINE uint32_t far_from_anchor(const Samples *samples)
{
    if (LW_UNLIKELY(robot_may_spread(&samples->args->robot)))
        return spread_too_far(samples);
    Vec3 last = samples->bodies[samples->args->robot.body_count - 1].origin;
    return bits_under(lanes_of(ANCHOR_REACH), vec3_largest(vec3_abs(last)));
}

/* Each lane gets the value of the lane `step` after it, or its own if there is none. */
LW_INLINE Lanes lanes_shifted(Lanes values, int step)
{
#define FROM(lane) values[(lane) + step >= 0 && (lane) + step < LW_LANES ? (lane) + step : (lane)]
#define FOUR_FROM(lane) FROM(lane), FROM((lane) + 1), FROM((lane) + 2), FROM((lane) + 3)
#if LW_LANES == 4
    return (Lanes){FOUR_FROM(0)};
#elif LW_LANES == 8
    return (Lanes){FOUR_FROM(0), FOUR_FROM(4)};
#else
    return (Lanes){FOUR_FROM(0), FOUR_FROM(4), FOUR_FROM(8), FOUR_FROM(12)};
#endif
#undef FOUR_FROM
#undef FROM
}

/* The squared length of the chord to the next lane's point; zero in the last lane. */
LW_INLINE Lanes squared_chord(Vec3 point)
{
    Vec3 chord = vec3_sub(vec3(lanes_shifted(point.x, 1), lanes_shifted(point.y, 1), lanes_shifted(point.z, 1)), point);
    return vec3_dot(chord, chord);
}

/* Of the chords before and after each sample. */
LW_INLINE Lanes longer_chord(Lanes squared_chords)
{
    return lanes_max(squared_chords, lanes_shifted(squared_chords, -1));
}

/* What the spheres of a test must keep clear by. */
typedef struct Clearance {
    Lanes contact; /* added to a radius: a centre that is nearer than the sum collides */
    Lanes proof;   /* proving: likewise, with the chord error */
    Lanes chords;  /* proving: c^2 / 4 */
} Clearance;

/* A centre's squared distance, less the square of what the sphere needs. */
LW_INLINE Lanes spare(Lanes squared_distance, Lanes radius, const Clearance *clearance, bool proving)
{
    Lanes reach = radius + (proving ? clearance->proof : clearance->contact);
    return squared_distance - reach * reach;
}

/* The lanes that collide, or when proving those that fail the test above. */
LW_INLINE uint32_t lanes_in_doubt(Lanes least_spare, const Clearance *clearance, bool proving)
{
    return bits_under(least_spare, proving ? clearance->chords : lanes_of(0.0f));
}

LW_INLINE void place_ball(const Samples *samples, uint32_t index, bool proving)
{
    const Cluster *cluster = samples->args->robot.clusters + index;
    ClusterBall *ball = samples->balls + index;
    Vec3 centre = transform_point(samples->bodies + cluster->body, vec3_of(float4_xyz(cluster->bound)));
    Lanes radius = lanes_of(cluster->bound.w);
    if (proving) {
        Lanes chords = longer_chord(squared_chord(centre));
        radius += chord_bound_in_world(samples->chains[cluster->body], cluster->lever, samples->spacing).error;
        radius = lanes_sqrt(radius * radius + 0.25f * chords);
        ball->squared_chord = chords;
    }
    ball->centre = centre;
    ball->radius = radius;
}

/* Lists a suspect that is new in this round of samples, if any lane is unsure of it. */
LW_INLINE void add_suspect(Samples *samples, Suspect suspect, uint32_t unsure)
{
    if (!unsure)
        return;
    samples->unsure |= unsure;
    LW_ASSERT(samples->suspect_count <= MOST_SUSPECTS && unsure <= UINT16_MAX);
    if (samples->suspect_count == MOST_SUSPECTS) {
        samples->unsure_lanes[MOST_SUSPECTS] |= (uint16_t)unsure;
        return;
    }
    samples->unsure_lanes[samples->suspect_count] = (uint16_t)unsure;
    samples->suspects[samples->suspect_count++] = suspect;
}

LW_INLINE Vec3 cluster_centre(const Cluster *cluster, uint32_t sphere)
{
    return vec3_of(float3_of(cluster->x[sphere], cluster->y[sphere], cluster->z[sphere]));
}

/* A sphere in each lane, from `first` on. */
LW_INLINE Vec3 cluster_centres(const Cluster *cluster, uint32_t first)
{
    return vec3(lanes_load(cluster->x + first), lanes_load(cluster->y + first), lanes_load(cluster->z + first));
}

/* One lane's transform, in every lane. */
LW_INLINE Transform transform_of_lane(const Transform *transform, uint32_t lane)
{
    const Axes *axes = &transform->axes;
    return (Transform){{vec3_of(lane_group_pick_vec3(axes->x, (int)lane)),
                        vec3_of(lane_group_pick_vec3(axes->y, (int)lane)),
                        vec3_of(lane_group_pick_vec3(axes->z, (int)lane))},
                       vec3_of(lane_group_pick_vec3(transform->origin, (int)lane))};
}

/* Whether it is less work to take these samples one by one, with the cluster's spheres in the lanes. */
LW_INLINE bool one_by_one_is_cheaper(uint32_t lanes, const Cluster *cluster)
{
    int vectors = (cluster->count + LW_LANES - 1) / LW_LANES;
    return __builtin_popcount(lanes) * (2 * vectors + 1) <= 6 * cluster->bunch_count;
}
