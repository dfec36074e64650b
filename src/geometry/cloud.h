/* Point clouds on the host: cloud.c gathers the points, and cloud_bvh.c and cloud_grid.c index them. */
#pragma once

#include "geometry/bulk.h"
#include "layout/cloud_params.h"
#include "simd/lanes.h"

struct LwCloud {
    Bulk bulk;
    LwCloudInfo info;
};

typedef LIST(CloudNode) CloudNodes;

/* Reorders the points. `spare` is room for as many. False if memory ran out. */
bool cloud_bvh_build(Quad *points, Quad *spare, uint32_t count, CloudNodes *nodes);

/* `spare` is room for as many bytes as there are cells. */
void cloud_grid_fill(CloudParams *cloud, const Quad *points, uint8_t *spare);

static inline Aabb points_box(const Quad *points, size_t count)
{
    Quad low = points[0], high = low;
    for (size_t i = 1; i < count; i++) {
        low = lanes_min(low, points[i]);
        high = lanes_max(high, points[i]);
    }
    return (Aabb){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}
