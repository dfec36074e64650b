/* A camera and a scanner that look at boxes, in double precision, and what the tests ask of a map. */
#pragma once

#include "support/devices.h"
#include "support/space.h"

typedef struct Box {
    float pose[7];
    Point half_size;
} Box;

typedef struct Boxes {
    const Box *items;
    int count;
} Boxes;

enum { WIDTH = 96, HEIGHT = 72, PIXELS = WIDTH * HEIGHT };

/* A frame, and the points in the world that it measures. */
typedef struct Shot {
    LwFrameDef frame;
    float *numbers; /* frame.depth or frame.points */
    Point *points;
    int count;
} Shot;

/* From `eye` towards `target`. A ray that hits nothing gives an infinity. */
Shot photograph(Boxes scene, Point eye, Point target);
/* `count` rays, spread evenly over all directions, with the points in the world's frame. */
Shot scan(Boxes scene, Point eye, int count);
double distance_to_box(const Box *box, Point point);

/* A map, in a committed world of its own. */
typedef struct Mapped {
    LwMap *map;
    LwWorld *world;
} Mapped;

Mapped mapped_open(LwDevice *device, const LwMapDef *def);
/* A cube of 1.2 m around the origin, in cells of TEST_VOXEL. */
Mapped mapped_cube(LwDevice *device, uint32_t flags);
void mapped_close(Mapped *mapped);
#define TEST_VOXEL 0.04

void add_shot(const Mapped *mapped, const Shot *shot);
double field_at(const Mapped *mapped, Point point);
/* The field's greatest value at any of the points. */
double highest_field_at(const Mapped *mapped, const Point *points, int count);
size_t cell_count(const LwMap *map);
uint8_t *cells_of(LwMap *map);
LwCell cell_at(LwMap *map, Point point);
size_t value_count(const LwMap *map);
float *values_of(const LwMap *map);
bool same_values(const LwMap *map, const float *values);
LwMapCounts counts_of(LwMap *map);

/* The top of the floor is at z = -0.5, and the crate stands on it. */
extern const Box floor_box, crate_box;
extern const Point crate_top, overhead;
