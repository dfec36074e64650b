/* A map: its cells and its field on a device, and the memory that changing them needs. */
#pragma once

#include "geometry/voxels.h"
#include "layout/map_args.h"

/* Device memory that grows to the largest size that has been needed. */
typedef struct Area {
    void *memory;
    size_t bytes;
} Area;

/* The areas of a map. The last three are used only by frames in host memory on a GPU, by shapes, and by scans. */
enum { AREA_CELLS, AREA_STATE, AREA_TRANSFORM, AREA_SEEN, AREA_STAGED_FRAME, AREA_PROBES, AREA_BINS, AREA_COUNT };

typedef struct ShapeSet ShapeSet;

struct LwMap {
    LwDevice *device;
    LwMapDef info;
    MapGrid grid;
    LwVoxels *field;
    int32_t workers; /* CPU threads */

    Lock lock; /* over the cells and all that follows */
    Area areas[AREA_COUNT];
    bool in_graphs;       /* a change was captured, so a replay may be running at any time */
    LIST(void *) retired; /* areas that were outgrown, but that such a replay may still use */
    LIST(ShapeSet *) shape_sets;
    uint64_t changes; /* counts the calls that change the map */
    bool warned_of_lens, warned_of_outside;
};

static inline size_t map_cell_count(const LwMap *map)
{
    return (size_t)map->info.nx * (size_t)map->info.ny * (size_t)map->info.nz;
}

/* ---- map.c ---- */

/* Checks a definition, and fills in its defaults. */
LwStatus map_check_def(LwMapDef *def, LwError *error);
/* Makes a map with these cells, which are in host memory, or all unobserved if they are NULL. */
LwStatus map_create(LwDevice *device, const LwMapDef *def, const uint8_t *cells, LwMap **map, LwError *error);
/* Copies the cells, as the kernels keep them, into host memory. */
LwStatus map_copy_cells(LwMap *map, uint8_t *cells, LwError *error);
/* Refuses a pose that is not finite. `name` is for the message. */
LwStatus map_check_pose(const char *name, const float pose[7], LwError *error);

/* ---- change.c ---- */

/* One call that changes a map. It first gets all that can be refused, and only then runs steps. */
typedef struct Change {
    LwMap *map;
    void *stream;
    bool waits;     /* on a GPU: the change has finished when the call returns */
    bool capturing; /* into a CUDA graph */
    MapArgs args;
} Change;

/* Memory where the device's kernels work. A failure leaves the area as it was. */
LwStatus area_allocate(LwDevice *device, Area *area, size_t bytes, LwError *error);
void area_free(LwDevice *device, void *memory);
/* Makes one of the map's areas large enough. What it held may be lost. */
LwStatus map_reserve(LwMap *map, int area, size_t bytes, LwError *error);
/* On a GPU, waits for the changes so far. */
LwStatus map_wait(const LwMap *map, LwError *error);

/* Call it under the map's lock. `memory` is LW_MEMORY_DEVICE for a change that only launches kernels. */
LwStatus change_begin(LwMap *map, uint32_t memory, void *stream, Change *change, LwError *error);
/* Runs a step, or launches it, with the rest of change->args as they stand. */
LwStatus change_step(Change *change, MapStep step, size_t count, LwError *error);
/* Brings the field up to date, unless the LwMapChangeFlag bits say not to, and waits if the change is to. */
LwStatus change_finish(Change *change, uint32_t flags, LwError *error);
/* Refuses LwMapChangeFlag bits that are not among `allowed`, and a padding that is no length. */
LwStatus change_check_options(uint32_t flags, uint32_t allowed, double padding, LwError *error);
