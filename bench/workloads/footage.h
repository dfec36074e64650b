/* What a depth camera sees as it circles a work cell: the arm on a table, shelves, walls, and a crate that moves. */
#pragma once

#include <leeway/leeway.h>

#include <stdbool.h>

LW_BEGIN_C

enum { FOOTAGE_FRAMES = 8 };

typedef struct Footage {
    LwMapDef grid;                     /* 2.56 m a side, around the table */
    LwFrameDef frames[FOOTAGE_FRAMES]; /* in host memory, with 2 mm of noise and one pixel in 200 missing */
    float config[7];                   /* of arm_model(), which stands at the origin */
} Footage;

/* The grid has `side` cells along each axis, and an image is 5 * side wide: 128 gives 640 x 480. */
Footage footage_make(int32_t side);
void footage_release(Footage *footage);

/* [height * width, 3] points in the camera's frame, with NaN where a pixel is missing. The caller frees them. */
float *frame_points(const LwFrameDef *frame);
/* Ends the program unless the map's field is negative at every point in the grid that the frame measures. */
void footage_check_seen(LwDevice *device, const LwMap *map, const LwFrameDef *frame);

LW_END_C
