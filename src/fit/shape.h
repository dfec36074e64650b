/* The geometry that is to be covered, seen only through its exact signed distance.
 * Here and in the rest of this folder, a function that returns bool returns false when memory runs out. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "simd/float3.h"

typedef struct Ball {
    Float3 centre;
    float radius;
} Ball;
typedef LIST(Ball) Balls;

/* Negative inside. */
static inline float ball_gap(Ball ball, Float3 point)
{
    return float3_length(float3_sub(point, ball.centre)) - ball.radius;
}

typedef struct Sample {
    Float3 at;
    float distance;
    Float3 gradient;
} Sample;
typedef LIST(Sample) Samples;

/* The nearest point of the surface. */
static inline Float3 sample_foot(Sample sample)
{
    return float3_step(sample.at, sample.gradient, -sample.distance);
}

/* A view is one way to see the solids, and an environment of the shape's world.
 *   VIEW_SOLID     all of them, as queries see them; the bulge is measured from this
 *   VIEW_COVERED   what the spheres must hold: the same without the inside of open meshes, which has no clear end
 *   VIEW_MESHES    the part of VIEW_COVERED that is not convex
 *   later views    each convex solid alone */
typedef int32_t View;
enum { VIEW_SOLID, VIEW_COVERED, VIEW_MESHES, FIRST_CONVEX_VIEW };

typedef struct Shape {
    LwWorld *world; /* an environment for each view */
    LwCollisionBuffer *buffer;
    Ball bound;
    float rounding; /* more than the error of a distance or a coordinate */
    bool open;
    View view_count;
    const atomic_bool *cancelled; /* may be NULL; once it is set, shape_ask returns false */
} Shape;

/* The union of the solids. Free it even if this fails. */
LwStatus shape_create(const LwObstacleDef *solids, size_t count, Shape *shape, LwError *error);
void shape_free(Shape *shape);
/* Fills in each sample's distance and gradient. */
bool shape_ask(Shape *shape, View view, Samples *samples);

/* From the centre of a cube to a corner, for each unit of its side; rounded up. */
#define HALF_DIAGONAL 0.8661f

/* Starts an octree whose root holds the shape and `margin` around it, and whose sides halve to `finest`.
 * Returns the root's side, or 0 if memory ran out. */
float cells_start(const Shape *shape, float margin, float finest, Samples *cells);
/* Replaces each cell by its eight children, whose side is `side`. */
bool cells_split(Samples *cells, float side);
