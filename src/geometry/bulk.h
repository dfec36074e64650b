/* What meshes, clouds and voxel fields have in common: the first member of each. */
#pragma once

#include "device/device.h"
#include "layout/mesh_params.h"

typedef struct Bulk {
    References references;
    void *params; /* what kernels read */
    size_t bytes;
    /* The device whose memory holds `params`. NULL if they are on the host, from where they can be copied to any GPU.
     */
    LwDevice *device;
    Float3 centre, half_size; /* of a box outside which the signed distance is no less than to the box */
} Bulk;

static inline Bulk *bulk_retain(Bulk *bulk)
{
    reference_add(&bulk->references);
    return bulk;
}

/* Drops a reference. The last one frees the mesh, cloud or field that `bulk` is the start of. Takes NULL. */
void bulk_release(Bulk *bulk);

/* An array and its count come together or not at all: either one alone would be dropped without a word. */
static inline LwStatus check_counted(const char *name, const void *array, const char *count_name, int64_t count,
                                     LwError *error)
{
    if (count < 0 || (count && !array))
        return FAIL_ARGUMENT(error, "%s is %lld, but %s", count_name, (long long)count,
                             count < 0 ? "a count cannot be negative" : "its array is NULL");
    if (array && !count)
        return FAIL_ARGUMENT(error, "%s is given, but %s is 0; set the count, or pass NULL for no %s", name, count_name,
                             name);
    return LW_OK;
}

/* The finest grid of cubes over a box that has no more than `cells`. */
MeshGrid grid_for(Float3 half_size, size_t cells);

/* Adds a part to an allocation of *used bytes, and returns its offset. */
static inline uint64_t take_room(size_t *used, size_t bytes)
{
    size_t offset = round_up(*used, CACHE_LINE);
    *used = offset + round_up(bytes, CACHE_LINE);
    return offset;
}
