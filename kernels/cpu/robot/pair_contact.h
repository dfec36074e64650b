/* What the checks of a robot hand to the accumulators. */
#pragma once

#include "reduce/nearest.h"
#include "robot/chord_error.h"

/* The contact of one of the robot's shapes with an obstacle or another shape. */
typedef struct PairContact {
    Contact contact;                       /* between the surfaces, with the gradient along the world's axes */
    Vec3 start, move;                      /* of a sphere's centre, or of a solid's witness point */
    int32_t link, other, body, other_body; /* for an obstacle, `other` is its slot and other_body is -1 */
    ChordBound chord;
    PairShapes shapes; /* needed only in contacts mode */
} PairContact;
