/* A voxel field: the one kind of bulk data that changes while worlds hold it. */
#pragma once

#include "base/gate.h"
#include "geometry/bulk.h"

/* Release it with lw_voxels_release, never with bulk_release. */
struct LwVoxels {
    Bulk bulk;
    LwVoxelsDef info;
    atomic_bool set_in_graphs; /* so a graph may be setting it at any time */
    Lock lock;                 /* over what follows, and over setting and getting the values; take it before any gate */
    /* The gates of the worlds that have the field. They are sorted by address, so that two threads that set two fields
     * close them in the same order. */
    LIST(Gate *) gates;
    char *second_arrays; /* CPU: made when the field is first set while a world has it */
};

/* Setting the field closes each gate that was added. Adding returns false if memory ran out. */
bool voxels_add_gate(LwVoxels *voxels, Gate *gate);
void voxels_remove_gate(LwVoxels *voxels, const Gate *gate);

/* Gets the memory that voxels_rewrite needs. Call it before any other thread knows of the field, or under its lock. */
LwStatus voxels_reserve(LwVoxels *voxels, LwError *error);
/* The memory that the field holds. */
size_t voxels_bytes(const LwVoxels *voxels);

/* Fills the cells, the bricks and the largest step that `field` points at, or launches the kernels that do. */
typedef LwStatus VoxelsWriter(void *context, const VoxelsArgs *field, LwError *error);
/* Replaces the values with those that `write` makes in place. On a GPU, no query starts while `write` runs. */
LwStatus voxels_rewrite(LwVoxels *voxels, VoxelsWriter *write, void *context, LwError *error);
