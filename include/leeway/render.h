/* Pictures of an environment, with spheres or a robot coloured by clearance. Part of <leeway/leeway.h>. */
#ifndef LEEWAY_RENDER_H
#define LEEWAY_RENDER_H

#include <leeway/robot.h>

LW_BEGIN_C

#define LW_RENDER_MIN_SIDE 16        /* The least width and height of a picture, in pixels. */
#define LW_RENDER_MAX_SIDE 8192      /* The greatest width and height of a picture. */
#define LW_RENDER_MAX_SPHERES 100000 /* The most shapes in a picture, with the robot's in every configuration. */

/* What lw_world_render draws. */
typedef enum LwView {
    LW_VIEW_AUTO = 0,    /* shaded, from where most spheres can be seen */
    LW_VIEW_ANGLES = 1,  /* shaded, from `azimuth` and `elevation` */
    LW_VIEW_SLICE_X = 2, /* a map of the signed distance on the plane x = slice_position */
    LW_VIEW_SLICE_Y = 3,
    LW_VIEW_SLICE_Z = 4
} LwView;

/* What a picture shows, filled by lw_world_render. The caller sets `size`. */
typedef struct LwRenderReport {
    size_t size;
    int64_t sphere_count;     /* shapes that were drawn: spheres, the robot's solids and held objects */
    int64_t colliding_count;  /* drawn shapes that collide */
    int64_t unusable_count;   /* shapes that count as colliding but cannot be drawn: not finite, or 1e6 m away */
    float least_clearance;    /* of the drawn shapes; infinity if there is none */
    float azimuth, elevation; /* of a shaded view */
    float pixel_size;         /* metres; the projection is parallel */
    float clearance_scale;    /* the clearance at which the colours end in blue */
    float contour_step;       /* metres between a slice's contours */
} LwRenderReport;

/* A picture for lw_world_render to draw. All arrays are in host memory. */
typedef struct LwRenderDef {
    size_t size;
    uint8_t *pixels; /* gets [height, width, 3]: sRGB, from the top left */
    int32_t width, height;

    const float *spheres; /* [sphere_count, 4]; optional */
    int64_t sphere_count;
    LwRobot *robot;       /* optional; on the world's device. Held objects are drawn only with it. */
    const float *configs; /* [config_count, joint_count]; default one, with each joint as near 0 as its limits allow */
    int64_t config_count;

    const char *const *hidden; /* [hidden_count]: obstacles that are not drawn, but still count for clearances */
    int32_t hidden_count;
    int32_t env;

    uint32_t view;            /* LwView */
    float azimuth, elevation; /* degrees: about z from x, and from -90 to 90 above the horizon */
    float slice_position;
    float zoom;            /* over 1 moves in on the spheres; default 1, where everything fits */
    float clearance_scale; /* default 0.2 m for a shaded view, and to suit the scene for a slice */

    LwProgress *progress;
    void *progress_context;
    LwRenderReport *report; /* optional */
} LwRenderDef;

/* Draws an environment as its edits leave it, committed or not. Like lw_world_save, it reads the obstacles and does not
 * change them. Shapes that collide are red, and the others go from amber to blue with their clearance. A solid has
 * the clearance of its whole link. */
LW_API LwStatus lw_world_render(LwWorld *world, const LwRenderDef *def, LwError *error);

LW_END_C

#endif
