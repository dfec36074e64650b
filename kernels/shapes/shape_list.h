/* The table of primitive shapes: X(ENUM_SUFFIX, name), where name.h provides what field.h describes. */
#pragma once

#define EACH_SHAPE(X) X(CUBOID, cuboid) X(CYLINDER, cylinder) X(CAPSULE, capsule) X(PLANE, plane)

#include "shapes/capsule.h"
#include "shapes/cuboid.h"
#include "shapes/cylinder.h"
#include "shapes/plane.h"

#define SHAPE_ENUM(NAME, name) SHAPE_##NAME,
typedef enum Shape { EACH_SHAPE(SHAPE_ENUM) SHAPE_COUNT } Shape;
