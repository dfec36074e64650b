#include "geometry/bulk.h"

void bulk_release(Bulk *bulk)
{
    if (!bulk || !reference_drop(&bulk->references))
        return;
    if (bulk->device && device_has_own_memory(bulk->device))
        bulk->device->backend->free(bulk->device, bulk->params);
    else
        free(bulk->params);
    lw_device_release(bulk->device);
    free(bulk);
}

static int32_t cells_along(float half_size, float cell_size)
{
    return (int32_t)(2.0f * half_size / cell_size) + 1;
}

MeshGrid grid_for(Float3 half_size, size_t cells)
{
    MeshGrid best = {0};
    for (float size = 2.01f * larger(float3_largest(half_size), 1e-9f);; size *= 0.95f) {
        MeshGrid grid = {half_size,
                         size,
                         1.0f / size,
                         cells_along(half_size.x, size),
                         cells_along(half_size.y, size),
                         cells_along(half_size.z, size)};
        if ((size_t)grid.nx * grid.ny * grid.nz > cells || size < 1e-10f)
            return best;
        best = grid;
    }
}
