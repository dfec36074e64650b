/* What kernels need of a robot's joints beyond its bodies: the columns of its gradients and Jacobians. */
#pragma once

#include "simd/float3.h"

typedef enum FreedomKind {
    FREEDOM_TURN,      /* about `axis`, through the body's origin */
    FREEDOM_SLIDE,     /* along `axis` */
    FREEDOM_QUATERNION /* one number of a ball's quaternion: x, y or z as `axis` says, or w if that is zero */
} FreedomKind;

/* How one column of a gradient or a Jacobian moves a body, and with it all the bodies that it carries. */
typedef struct LW_ALIGN(16) Freedom {
    Float3 axis;           /* in the body's frame, times the multiplier of a joint that mimics */
    uint32_t kind;         /* FreedomKind */
    int32_t body, carried; /* it moves `carried` bodies, from `body` on */
    int32_t column;        /* the joint's first in a configuration */
    uint32_t next;         /* the next freedom of the same derivative, which a mimic adds; or 0 */
} Freedom;

static_assert(sizeof(Freedom) == 32, "kernels load this record whole");

/* Metres. If the last body is further than this from the anchor of robot/joints.h, as after a long slide, the anchor
 * moves there. */
#define ANCHOR_REACH 16.0f

/* An edge's two quaternions count as half a turn apart if their dot product is within this share of the sum of its
 * terms' magnitudes. */
#define HALF_TURN_ROUNDING 1e-6f

typedef struct JointParams {
    const Freedom *freedoms;  /* the first of each derivative, and then those that `next` leads to */
    int32_t derivative_count; /* the columns of a gradient or a Jacobian */
    int32_t ball_count;
    uint32_t w_last; /* a configuration's quaternions are x, y, z, w */
    /* How much a distance can be out for each metre that a body is from the anchor; see robot/spread.h. It is 0 for a
     * robot whose shapes always stay near each other. */
    float spread_rounding;
    float sample_reach; /* the CPU's sample kernel takes the rows whose shapes are this near the base */
} JointParams;
