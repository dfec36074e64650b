#include "world/geometry.h"

#include "base/hash.h"

static Geometry **bucket_of(const Geometries *all, const LwMesh *source, Float3 stretch)
{
    uint64_t hash = hash_add(hash_add(0, (uintptr_t)source), bits_of_float(stretch.x));
    hash = hash_add(hash_add(hash, bits_of_float(stretch.y)), bits_of_float(stretch.z));
    return all->buckets + (hash & (all->bucket_count - 1));
}

static void add_to_bucket(Geometries *all, Geometry *geometry)
{
    Geometry **bucket = bucket_of(all, geometry->source, geometry->stretch);
    geometry->next_in_bucket = *bucket;
    *bucket = geometry;
}

static bool make_room(Geometries *all)
{
    if (all->count < all->bucket_count)
        return true;
    Geometries grown = {NEW_ARRAY(Geometry *, hash_table_size(all->count)), hash_table_size(all->count), all->count,
                        all->pending};
    if (!grown.buckets)
        return false;
    for (size_t i = 0; i < all->bucket_count; i++) {
        for (Geometry *geometry = all->buckets[i], *next; geometry; geometry = next) {
            next = geometry->next_in_bucket;
            add_to_bucket(&grown, geometry);
        }
    }
    free(all->buckets);
    *all = grown;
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

LwStatus geometry_acquire(Geometries *all, LwMesh *source, Float3 stretch, Geometry **geometry, LwError *error)
{
    if (!make_room(all))
        return FAIL_MEMORY(error);
    Geometry *found = *bucket_of(all, source, stretch);
    while (found && !(found->source == source && same_stretch(found->stretch, stretch)))
        found = found->next_in_bucket;
    if (!found) {
        LwMesh *mesh = source;
        if (same_stretch(stretch, float3_of(1.0f, 1.0f, 1.0f)))
            mesh_retain(source);
        else
            TRY(mesh_stretch(source, stretch, &mesh, error));
        found = NEW(Geometry);
        if (!found) {
            lw_mesh_release(mesh);
            return FAIL_MEMORY(error);
        }
        *found = (Geometry){.source = mesh_retain(source), .stretch = stretch, .mesh = mesh, .owner = all};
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

static LwStatus upload(Geometry *geometry, LwDevice *device, LwError *error)
{
    const Backend *backend = device->backend;
    size_t bytes = (size_t)geometry->mesh->info.bytes;
    void *address = NULL;
    TRY(backend->allocate(device, bytes, &address, error));
    LwStatus status = backend->start_copy(device, address, geometry->mesh->params, bytes, error);
    if (status == LW_OK)
        status = backend->finish_copies(device, error);
    if (status == LW_OK)
        geometry->address = address;
    else
        backend->free(device, address);
    return status;
}

LwStatus geometries_upload(Geometries *all, LwDevice *device, LwError *error)
{
    for (Geometry *geometry = all->pending; geometry; geometry = geometry->next_pending) {
        if (!device_has_own_memory(device))
            geometry->address = geometry->mesh->params;
        else if (geometry->users && !geometry->address)
            TRY(upload(geometry, device, error));
    }
    return LW_OK;
}

void geometries_sweep(Geometries *all, LwDevice *device)
{
    while (all->pending) {
        Geometry *geometry = all->pending;
        all->pending = geometry->next_pending;
        geometry->pending = false;
        if (geometry->users)
            continue;
        Geometry **link = bucket_of(all, geometry->source, geometry->stretch);
        while (*link != geometry)
            link = &(*link)->next_in_bucket;
        *link = geometry->next_in_bucket;
        all->count--;
        if (device_has_own_memory(device))
            device->backend->free(device, geometry->address);
        lw_mesh_release(geometry->mesh);
        lw_mesh_release(geometry->source);
        free(geometry);
    }
}
