/* A solid's bounding volumes: its ball, its capsule and its cover. */
#pragma once

#include "geometry/mesh.h"
#include "layout/robot_solids.h"

/* All in the frame of the solid's proxy; the fields are those of RobotSolid. */
typedef struct SolidBounds {
    SolidCover cover;
    Float4 bound, base, tip;
} SolidBounds;

/* `mesh` is what the solid's Detail points to, or NULL for a primitive. Only the solid's proxy and Detail are read. */
LwStatus solid_bounds_build(const RobotSolid *solid, const LwMesh *mesh, SolidBounds *bounds, LwError *error);
