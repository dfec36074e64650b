/* The table of primitive shapes: X(ENUM_SUFFIX, name), where name.h provides what field.h describes. */
#pragma once

#define EACH_SHAPE(X) X(CUBOID, cuboid) X(CYLINDER, cylinder) X(CAPSULE, capsule) X(PLANE, plane)

#include "shapes/primitive/capsule.h"
#include "shapes/primitive/cuboid.h"
#include "shapes/primitive/cylinder.h"
#include "shapes/primitive/plane.h"

#define SHAPE_ENUM(NAME, name) SHAPE_##NAME,
typedef enum Shape { EACH_SHAPE(SHAPE_ENUM) SHAPE_COUNT } Shape;
