/* A world made ready to be looked at, and the colour of what each ray meets there. */
#pragma once

#include "render/picture.h"

typedef struct Plane {
    Float3 origin, normal, across, along;
} Plane;

typedef struct Stage {
    Picture *picture;
    float scale;         /* the clearance that is drawn blue */
    Aabb box;            /* along the world's axes, of everything but the planes */
    int32_t first_shape; /* the slot from which the shapes follow in order */
    LIST(Plane) planes;  /* rays meet these by formula, since they have no bounds to march within */

    Float3 places[PROBE_SIZE]; /* the caller's: a column and a row each */
    Colour colours[PROBE_SIZE];

    Ray sight[PROBE_SIZE], sun[PROBE_SIZE];
    float skylight[PROBE_SIZE];
} Stage;

/* Colours the first `count` places. */
LwStatus stage_shade(Stage *stage, int count, LwError *error);
