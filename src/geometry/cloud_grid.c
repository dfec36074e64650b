/* The gaps between a grid's cells and the nearest that holds a point, one axis after another. */
#include "geometry/cloud.h"

/* In cells. A longer gap counts as this long. */
enum { LONGEST_GAP = 11, FAR = LONGEST_GAP * LONGEST_GAP };
static_assert(2 * FAR <= UINT8_MAX, "the sum of two squared gaps must fit a byte");

static void lower(uint8_t *restrict to, const uint8_t *restrict from, size_t count, uint8_t added)
{
    for (size_t i = 0; i < count; i++) {
        uint8_t through = (uint8_t)(from[i] + added);
        to[i] = through < to[i] ? through : to[i];
    }
}

/* Extends the squared gaps by one more axis: within each slab of `slab` cells, along the axis whose neighbours are
 * `stride` apart. */
static void spread(uint8_t *to, const uint8_t *from, size_t cells, size_t slab, size_t stride)
{
    memcpy(to, from, cells);
    for (size_t first = 0; first < cells; first += slab) {
        for (size_t gap = 0, shift = stride; gap < LONGEST_GAP && shift < slab; gap++, shift += stride) {
            lower(to + first, from + first + shift, slab - shift, (uint8_t)(gap * gap));
            lower(to + first + shift, from + first, slab - shift, (uint8_t)(gap * gap));
        }
    }
}

static void spread_along_row(uint8_t *row, int count)
{
    for (int i = 0, gap = LONGEST_GAP; i < count; i++) {
        bool empty = row[i];
        row[i] = (uint8_t)(empty ? gap * gap : 0);
        gap = empty ? gap + (gap < LONGEST_GAP) : 0;
    }
    /* A zero is now a point's cell or the one after it; going back, both give a gap that is not too long. */
    for (int i = count - 1, gap = LONGEST_GAP; i >= 0; i--) {
        bool empty = row[i];
        row[i] = (uint8_t)(gap * gap < row[i] ? gap * gap : row[i]);
        gap = empty ? gap + (gap < LONGEST_GAP) : 0;
    }
}

void cloud_grid_fill(CloudParams *cloud, const Quad *points, uint8_t *spare)
{
    MeshGrid grid = cloud->grid;
    size_t nz = (size_t)grid.nz, slab = (size_t)grid.ny * nz, cells = (size_t)grid.nx * slab;
    uint8_t *gaps = memset(AT_OFFSET(uint8_t, cloud, cloud->gaps), FAR, cells);
    Quad centre = {cloud->centre.x, cloud->centre.y, cloud->centre.z},
         counts = {(float)grid.nx, (float)grid.ny, (float)grid.nz};
    for (uint32_t i = 0; i < cloud->point_count; i++) {
        Quad point = (Quad)((Ints)points[i] & (Ints){-1, -1, -1, 0});
        Ints cell = ints_from_lanes(
            lanes_clamp((point - centre) * grid.cells_per_unit + 0.5f * counts, lanes_of(0.0f), counts - 1.0f));
        gaps[(cell[0] * grid.ny + cell[1]) * grid.nz + cell[2]] = 0;
    }
    for (uint8_t *row = gaps; row < gaps + cells; row += nz)
        if (memchr(row, 0, nz))
            spread_along_row(row, grid.nz);
    spread(spare, gaps, cells, slab, nz);
    spread(gaps, spare, cells, cells, slab);
}
