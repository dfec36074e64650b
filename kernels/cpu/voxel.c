/* The voxel checker: one pair in each lane, for as long as they share a field; moves one at a time. */
#include "cpu/narrow_phase.h"

#include "shapes/voxel/sweep.h"

DEFINE_DISTANCE(voxel)

void ISA_NAME(voxel_contacts)(Tile *tile)
{
    for (int pair = 0; tile->swept && pair < tile->pair_count; pair++) {
        DistanceQuery query = pair_query(tile, pair, true);
        pair_store_result(tile, pair, ISA_NAME(voxel_distance_one)(&query, true));
    }
    /* What is written for the lanes of another field is overwritten in the next round. */
    for (int first = 0, count; !tile->swept && first < tile->pair_count; first += count) {
        ProxyId id = tile->pair_proxies[first];
        const ObstacleProxy *proxy = tile_proxy(tile, id);
        for (count = 1;
             count < LW_LANES && first + count < tile->pair_count && tile->pair_proxies[first + count] == id;)
            count++;
        Primitive frame = primitive_of(lw_ldg(proxy));
        VoxelGrid grid = voxel_grid(lw_ldg(proxy_detail(proxy)).geometry);
        Columns spheres = pairs_gather(tile, first, tile->spheres);
        Field field = voxel_field(&grid, primitive_local(&frame, columns_xyz(spheres)));
        pairs_store(tile, first, field.distance - spheres.w, axes_combine(frame.axes, field.gradient));
    }
}
