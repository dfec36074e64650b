/* The table of primitive shapes: X(ENUM_SUFFIX, name), where name.h provides what shapes/field.h describes. */
#pragma once

#include "shapes/primitive/capsule.h"
#include "shapes/primitive/cuboid.h"
#include "shapes/primitive/cylinder.h"
#include "shapes/primitive/ellipsoid.h"
#include "shapes/primitive/plane.h"

#define EACH_SHAPE(X) EACH_COMMON_SHAPE(X) EACH_RARE_SHAPE(X)
#define EACH_COMMON_SHAPE(X) X(CUBOID, cuboid) X(CYLINDER, cylinder) X(CAPSULE, capsule)
/* One test passes over all of these, so a new shape here does not slow the scenes that lack it. */
#define EACH_RARE_SHAPE(X) X(PLANE, plane) X(ELLIPSOID, ellipsoid)

#define SHAPE_ENUM(NAME, name) SHAPE_##NAME,
typedef enum PrimitiveShape { EACH_SHAPE(SHAPE_ENUM) SHAPE_COUNT } PrimitiveShape;
#undef SHAPE_ENUM

#define FIRST_RARE_SHAPE SHAPE_PLANE

/* Whether the shape is its own reflection through its centre. Its AABB then takes half the work. */
LW_INLINE bool shape_is_symmetric(uint32_t shape)
{
    return shape == SHAPE_CUBOID || shape == SHAPE_CYLINDER || shape == SHAPE_CAPSULE;
}
