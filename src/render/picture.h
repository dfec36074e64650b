/* A picture while it is drawn, and the steps of drawing it. */
#pragma once

#include "render/canvas.h"
#include "render/probe.h"

typedef struct DrawnSphere {
    Float3 centre;
    float radius, clearance;
} DrawnSphere;

typedef struct Picture {
    const LwRenderDef *def;
    LwWorld *world; /* a copy of the caller's environment, as environment 0, which drawing changes */
    Probe *probe;
    LIST(DrawnSphere) spheres; /* those that are on and finite */
    Canvas canvas;
    Camera camera;
    LwRenderReport report;
} Picture;

/* Takes the definition's spheres, places its robot, and measures each sphere's clearance. */
LwStatus picture_add_spheres(Picture *picture, LwError *error);
/* Sets the camera to take in the obstacles and the spheres. */
void picture_frame(Picture *picture, Basis axes);
/* Tells the caller's LwProgress, and fails if that cancels. */
LwStatus picture_progress(const Picture *picture, double fraction, LwError *error);

LwStatus draw_view(Picture *picture, LwError *error);
LwStatus draw_slice(Picture *picture, LwError *error);
