/* The bulk data that a world uses, each held once however many obstacles share it. One that loses its last
 * obstacle stays until the next commit, because queries may still reach it. */
#pragma once

#include "base/gate.h"
#include "device/device.h"
#include "geometry/mesh.h"

typedef struct Geometries Geometries;

/* What a geometry is made from. */
typedef struct GeometryKey {
    Bulk *source;
    Float3 stretch;   /* the part of a mesh's scale that is not uniform */
    bool convex_hull; /* of the mesh, in its place */
    bool enveloped;   /* a mesh that a robot holds; see geometry/envelope.h */
} GeometryKey;

typedef struct Geometry {
    GeometryKey key;
    Bulk *bulk;    /* the source, as the key changes it */
    void *address; /* of its Params on the device; NULL before it is committed */
    size_t users;
    Geometries *owner;
    struct Geometry *next_in_bucket, *next_pending, *next_field;
    bool listed;  /* among its owner's `fields` */
    bool pending; /* it is new, or has lost its users */
} Geometry;

struct Geometries {
    LwDevice *device;
    Gate *gate; /* the world's, which its voxel fields close while they change */
    Geometry **buckets;
    size_t bucket_count, count;
    Geometry *pending;
    Geometry *fields; /* the committed voxel fields; queries read this list */
};

LwStatus geometry_acquire(Geometries *all, GeometryKey key, Geometry **geometry, LwError *error);
/* These two take NULL. */
void geometry_retain(Geometry *geometry);
void geometry_release(Geometry *geometry);

/* Gives every geometry in use an address. */
LwStatus geometries_upload(Geometries *all, LwError *error);
/* Brings the list of fields up to date. The gate must be closed. */
void geometries_list_fields(Geometries *all);
/* Frees those that nothing uses. No query may be able to reach them. */
void geometries_sweep(Geometries *all);
