/* Other programs that answer a workload, for leeway to be timed against. */
#pragma once

#include "workloads.h"

LW_BEGIN_C

/* Cost and collide use WORKLOAD_ACTIVATION; touch is collide with none; contacts are of robots alone. Edges ignore the
 * mode. */
typedef enum Mode { MODE_COST, MODE_DISTANCE, MODE_COLLIDE, MODE_TOUCH, MODE_SWEPT_COST, MODE_CONTACTS } Mode;

static inline float mode_activation(Mode mode)
{
    return mode == MODE_TOUCH || mode == MODE_DISTANCE || mode == MODE_CONTACTS ? 0.0f : WORKLOAD_ACTIVATION;
}

/* How a peer's values differ from leeway's. */
typedef enum PeerLimit {
    PEER_NO_INSIDE = 1, /* it measures to surfaces, so a centre inside a mesh may read as free */
    PEER_NO_DEPTH = 2,  /* any negative distance stands for an overlap */
    PEER_NO_COST = 4,   /* for a cost it gives the distance, up to the activation distance */
    PEER_NO_GRADIENT = 8,
    PEER_MISSES_POINTS = 16, /* it overlooks some collisions with a cloud; brute force must confirm each */
    PEER_ONE_FOR_EIGHT = 32  /* eight spheres in a row share one answer: whether any collides */
} PeerLimit;

typedef struct Answers {
    float *value;    /* [count] */
    float *gradient; /* [count, 3] */
} Answers;

typedef struct Peer {
    const char *name;
    unsigned limits; /* PeerLimit bits */
    float tolerance; /* of its distances, in metres */
    /* Builds its structures, which is not timed. Returns NULL if it cannot take this workload. */
    void *(*create)(const Workload *workload, Mode mode);
    void (*run)(void *state, const Answers *answers);
    void (*release)(void *state);
    /* NULL if the peer has no planner. The workload's edges are the problems: each is a start and a goal. */
    Solution (*solve)(void *state, int64_t problem);
} Peer;

extern const Peer plain_peer, embree_peer, fcl_peer, nanoflann_peer, pinocchio_peer;
extern const Peer vamp_robot_peer, vamp_cloud_peer, vamp_cloud_eights_peer;

/* Steps through an environment: start with `*slot` at -1. The scale is never left at its default of zero. */
bool next_obstacle(LwWorld *world, int32_t env, int32_t *slot, LwObstacleDef *obstacle);
/* An obstacle's frame: `axes` are its x, y and z in the world. A capsule is centred, and lies along z. */
typedef struct Placement {
    float axes[3][3], centre[3];
    float half[3]; /* cuboid: half extents; else the radius twice, and half the length of the straight part */
} Placement;
Placement obstacle_placement(const LwObstacleDef *obstacle);
/* For a peer without cylinders: puts the capsule around each cylinder in its place. With `keep_ends_free`, an
 * environment gets boxes instead if capsules would touch the start or the end of one of its edges. */
void replace_cylinders(const Workload *workload, bool keep_ends_free);
/* The cloud of a world that holds nothing else, at the origin; or NULL. */
const LwCloudInfo *only_cloud(LwWorld *world);

LW_END_C
