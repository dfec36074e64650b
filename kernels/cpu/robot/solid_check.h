/* Solids and held objects in the general kernel. Three steps lead to the narrow phase, and few pairs pass each:
 *
 *     robot_solid_world.c, robot_solid_self.c   a configuration in each lane: balls and capsules around whole solids
 *     robot_solid_pairs.c   one configuration, with a ball of the solid's cover in each lane; then the narrow phase
 *
 * Pairs wait before the narrow phase, since a later pair's bounds often settle the answer or lower the limit.
 * A sphere against a solid is as against an obstacle; see robot_solid_spheres.c. */
#pragma once

#include "cpu/robot/check.h"
#include "robot/rules.h"
#include "robot/solids.h"

/* One of the robot's solids, or a held object. */
typedef struct SolidShape {
    const RobotSolid *solid; /* its `link` is as results name it */
    const SolidCover *cover;
    int32_t number; /* among the robot's shapes; NO_SHAPE for a held object */
} SolidShape;

/* A solid, and an obstacle or another solid whose bounds are near it. */
typedef struct NearSolids {
    SolidShape own;
    const ObstacleProxy *proxy; /* in the world for an obstacle, else in the frame of other_body */
    Checker checker;
    int32_t other, other_body, other_shape; /* as in PairContact */
    float margin;                           /* metres to take off the distance */
    float chord_error;                      /* edges: of the solid's points, as the other sees them */
} NearSolids;

/* A pair that waits for the narrow phase. */
typedef struct Doubt {
    Lanes lower;    /* bounds its distance, less the margin; infinity in the lanes that are not in doubt */
    Lanes ceiling;  /* distance mode: what it offered as the check's ceiling */
    Vec3 direction; /* see SolidQuery; along the world's axes */
    NearSolids near;
} Doubt;

enum { MOST_DOUBTS = 48 };

typedef struct SolidCheck {
    const RobotBatch *batch;
    KernelVariant variant;
    ContactAccumulator *accumulator;
    Visit visit; /* the lanes at work */
    const RulesParams *rules;
    Lanes ceiling; /* distance mode: some pair is known to be nearer than this */
    int doubt_count;
    Doubt doubts[MOST_DOUBTS];
} SolidCheck;

/* Returns the lanes that have a usable row of their own. */
LW_INLINE uint32_t solid_check_start(SolidCheck *check, const RobotBatch *batch, KernelVariant variant, float width,
                                     ContactAccumulator *accumulator)
{
    check->batch = batch;
    check->variant = variant;
    check->accumulator = accumulator;
    check->visit = (Visit){.width = width};
    check->rules = NULL;
    check->ceiling = lanes_of(INFINITY);
    check->doubt_count = 0;
    int64_t rows = variant.edge ? LW_LANES : batch->last - batch->first + 1;
    return (rows < LW_LANES ? (1u << rows) - 1 : WHOLE_LANE_GROUP) & ~lane_group_vote(batch->bad);
}

/* Takes the next environment's lanes out of *waiting. Returns false if that environment cannot be checked. */
LW_INLINE bool solid_check_enter(SolidCheck *check, uint32_t *waiting)
{
    const QueryArgs *query = &check->batch->args->query;
    Visit *visit = &check->visit;
    visit->members = lane_group_next_env(check->batch->envs, waiting, &visit->env);
    visit->params = query_env(query, lw_ldg(query->world), visit->env);
    check->rules = visit->params && query->extras ? env_rules(visit->params) : NULL;
    return visit->params != NULL;
}

/* Only a distance under this matters, once the pair's margin is taken off. */
LW_INLINE Lanes check_limit(const SolidCheck *check)
{
    return lanes_min(check->accumulator->limit, check->ceiling);
}

/* The lanes at work whose answer a further pair could change. */
LW_INLINE uint32_t open_lanes(const SolidCheck *check)
{
    if (check->variant.edge)
        return is_settled(check->batch, check->variant, check->accumulator) ? 0 : check->visit.members;
    return check->visit.members & bits_under(lanes_of(-INFINITY), check->accumulator->limit);
}

LW_INLINE SolidShape robot_solid(const RobotParams *robot, uint32_t index)
{
    return (SolidShape){robot->solids.solids + index, robot->solids.covers + index,
                        robot->sphere_count + (int32_t)index};
}

/* A held object as a solid. No doubt that names it may outlive it. */
typedef struct HeldSolid {
    RobotSolid solid;
    SolidCover cover;
    HeldObject object;
} HeldSolid;

/* Returns false if the object is switched off or unusable. */
bool ISA_NAME(load_held_solid)(const SolidCheck *check, uint32_t index, HeldSolid *held);

LW_INLINE SolidShape held_shape(const HeldSolid *held)
{
    return (SolidShape){&held->solid, &held->cover, NO_SHAPE};
}

/* What the first step knows of a pair, in the `lanes` where it may matter. */
typedef struct CoarseBounds {
    DistanceBounds distance;
    Vec3 direction;
    uint32_t lanes;
} CoarseBounds;

void ISA_NAME(check_near_solids)(SolidCheck *check, const NearSolids *near, const CoarseBounds *coarse);
/* Takes the waiting pairs through the narrow phase. */
void ISA_NAME(settle_doubts)(SolidCheck *check);
/* Swept: reduces the least contact of a ball of the cover with the obstacle, in one lane. */
void ISA_NAME(sweep_cover)(SolidCheck *check, const NearSolids *near, int lane);
/* `margin` does not include the self margins of the two. */
void ISA_NAME(check_group_against_solid)(SolidCheck *check, const SphereGroup *group, SolidShape shape, float margin);

LW_INLINE PairContact solid_pair_contact(const NearSolids *near, Contact contact)
{
    return (PairContact){.contact = contact,
                         .link = near->own.solid->link,
                         .other = near->other,
                         .body = near->own.solid->body,
                         .other_body = near->other_body,
                         .shapes = {near->own.number, near->other_shape, 0.0f}};
}

/* reduce_pair, compiled once for all of these steps. */
void ISA_NAME(reduce_solid_pair)(SolidCheck *check, uint32_t lanes, const PairContact *pair);
