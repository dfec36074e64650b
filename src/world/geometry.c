#include "world/geometry.h"

#include "base/hash.h"
#include "geometry/envelope.h"
#include "geometry/hull.h"
#include "geometry/voxels.h"

/* NULL for other bulk data. Only a voxel field lives on a device. */
static LwVoxels *as_voxels(Bulk *bulk)
{
    return bulk->device ? (LwVoxels *)bulk : NULL;
}

static Geometry **bucket_of(const Geometries *all, GeometryKey key)
{
    uint64_t hash = hash_add(hash_add(0, (uintptr_t)key.source), bits_of_float(key.stretch.x));
    hash = hash_add(hash_add(hash, bits_of_float(key.stretch.y)), bits_of_float(key.stretch.z));
    return all->buckets + (hash & (all->bucket_count - 1));
}

static void add_to_bucket(Geometries *all, Geometry *geometry)
{
    Geometry **bucket = bucket_of(all, geometry->key);
    geometry->next_in_bucket = *bucket;
    *bucket = geometry;
}

static bool make_room(Geometries *all)
{
    if (all->count < all->bucket_count)
        return true;
    Geometries grown = {.buckets = NEW_ARRAY(Geometry *, hash_table_size(all->count)),
                        .bucket_count = hash_table_size(all->count)};
    if (!grown.buckets)
        return false;
    for (size_t i = 0; i < all->bucket_count; i++) {
        for (Geometry *geometry = all->buckets[i], *next; geometry; geometry = next) {
            next = geometry->next_in_bucket;
            add_to_bucket(&grown, geometry);
        }
    }
    free(all->buckets);
    all->buckets = grown.buckets;
    all->bucket_count = grown.bucket_count;
    return true;
}

static void mark_pending(Geometry *geometry)
{
    if (geometry->pending)
        return;
    geometry->pending = true;
    geometry->next_pending = geometry->owner->pending;
    geometry->owner->pending = geometry;
}

static bool same_stretch(Float3 a, Float3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static bool same_key(GeometryKey a, GeometryKey b)
{
    return a.source == b.source && same_stretch(a.stretch, b.stretch) && a.convex_hull == b.convex_hull &&
           a.enveloped == b.enveloped;
}

/* Leaves *made at NULL if the source serves as it is. */
static LwStatus derive_mesh(GeometryKey key, LwMesh **made, LwError *error)
{
    LwMesh *source = (LwMesh *)key.source, *stretched = NULL;
    if (key.convex_hull)
        return hull_of_mesh(source, key.stretch, made, error);
    if (!same_stretch(key.stretch, float3_of(1.0f, 1.0f, 1.0f)))
        TRY(mesh_stretch(source, key.stretch, key.enveloped ? &stretched : made, error));
    LwStatus status = key.enveloped ? mesh_with_envelope(stretched ? stretched : source, made, error) : LW_OK;
    lw_mesh_release(stretched);
    return status;
}

LwStatus geometry_acquire(Geometries *all, GeometryKey key, Geometry **geometry, LwError *error)
{
    Bulk *source = key.source;
    if (source->device && source->device->info.gpu != all->device->info.gpu)
        return FAIL_ARGUMENT(error, "it is on %s, but the world is on %s", source->device->info.name,
                             all->device->info.name);
    if (!make_room(all))
        return FAIL_MEMORY(error);
    Geometry *found = *bucket_of(all, key);
    while (found && !same_key(found->key, key))
        found = found->next_in_bucket;
    if (!found) {
        LwMesh *made = NULL;
        TRY(derive_mesh(key, &made, error));
        found = NEW(Geometry);
        if (!found || (as_voxels(source) && !voxels_add_gate(as_voxels(source), all->gate))) {
            free(found);
            lw_mesh_release(made);
            return FAIL_MEMORY(error);
        }
        bulk_retain(source);
        *found = (Geometry){key, made ? &made->bulk : bulk_retain(source), .owner = all};
        add_to_bucket(all, found);
        all->count++;
        mark_pending(found);
    }
    found->users++;
    *geometry = found;
    return LW_OK;
}

void geometry_retain(Geometry *geometry)
{
    if (geometry)
        geometry->users++;
}

void geometry_release(Geometry *geometry)
{
    if (geometry && --geometry->users == 0)
        mark_pending(geometry);
}

static bool needs_copy(const Geometry *geometry)
{
    return device_has_own_memory(geometry->owner->device) && !geometry->bulk->device;
}

static LwStatus upload(Geometry *geometry, LwDevice *device, LwError *error)
{
    const Backend *backend = device->backend;
    size_t bytes = geometry->bulk->bytes;
    void *address = NULL;
    TRY(backend->allocate(device, bytes, &address, error));
    LwStatus status = backend->start_copy(device, address, geometry->bulk->params, bytes, error);
    if (status == LW_OK)
        status = backend->finish_copies(device, error);
    if (status == LW_OK)
        geometry->address = address;
    else
        backend->free(device, address);
    return status;
}

LwStatus geometries_upload(Geometries *all, LwError *error)
{
    for (Geometry *geometry = all->pending; geometry; geometry = geometry->next_pending) {
        if (!needs_copy(geometry))
            geometry->address = geometry->bulk->params;
        else if (geometry->users && !geometry->address)
            TRY(upload(geometry, all->device, error));
    }
    return LW_OK;
}

void geometries_list_fields(Geometries *all)
{
    bool any_unused = false;
    for (Geometry *geometry = all->pending; geometry; geometry = geometry->next_pending) {
        any_unused |= geometry->listed && !geometry->users;
        if (geometry->listed || !geometry->users || !as_voxels(geometry->bulk))
            continue;
        geometry->listed = true;
        geometry->next_field = all->fields;
        all->fields = geometry;
    }
    for (Geometry **link = &all->fields; any_unused && *link;) {
        if (((*link)->listed = (*link)->users > 0))
            link = &(*link)->next_field;
        else
            *link = (*link)->next_field;
    }
}

void geometries_sweep(Geometries *all)
{
    while (all->pending) {
        Geometry *geometry = all->pending;
        all->pending = geometry->next_pending;
        geometry->pending = false;
        if (geometry->users)
            continue;
        Geometry **link = bucket_of(all, geometry->key);
        while (*link != geometry)
            link = &(*link)->next_in_bucket;
        *link = geometry->next_in_bucket;
        all->count--;
        if (needs_copy(geometry))
            all->device->backend->free(all->device, geometry->address);
        bulk_release(geometry->bulk);
        LwVoxels *voxels = as_voxels(geometry->key.source);
        if (voxels) {
            voxels_remove_gate(voxels, all->gate);
            lw_voxels_release(voxels);
        } else {
            bulk_release(geometry->key.source);
        }
        free(geometry);
    }
}
