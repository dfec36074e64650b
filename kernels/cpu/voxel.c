/* The narrow phase for voxel fields. */
#include "cpu/narrow_phase.h"
#include "shapes/voxel/sweep.h"

DEFINE_DISTANCE(voxel)

static void find_swept_contacts(Tile *tile)
{
    for (int pair = 0; pair < tile->pair_count; pair++) {
        DistanceQuery query = pair_query(tile, pair, true);
        pair_store_result(tile, pair, ISA_NAME(voxel_distance_one)(&query, true));
    }
}

/* How many pairs from `first` on have the same obstacle, up to a vector of them. */
LW_INLINE int pairs_with_one_obstacle(const Tile *tile, int first)
{
    uint32_t same = bits_equal((Ints)lanes_load(tile->pair_proxies + first), (int32_t)tile->pair_proxies[first]);
    return lowest_bit(~same);
}

/* One pair in each lane. The lanes of pairs with another field get a wrong contact, which a later round overwrites. */
static void find_contacts(Tile *tile)
{
    for (int first = 0; first < tile->pair_count; first += pairs_with_one_obstacle(tile, first)) {
        const ObstacleProxy *proxy = pair_proxy(tile, first);
        Primitive frame = primitive_of(lw_ldg(proxy));
        VoxelGrid grid = voxel_grid(lw_ldg(proxy_detail(proxy)).geometry);
        Columns spheres = pairs_gather(tile, first, tile->spheres);
        Field field = voxel_field(&grid, primitive_local(&frame, columns_xyz(spheres)));
        pairs_store(tile, first, field.distance - spheres.w, axes_combine(frame.axes, field.gradient));
    }
}

void ISA_NAME(voxel_contacts)(Tile *tile)
{
    tile->swept ? find_swept_contacts(tile) : find_contacts(tile);
}
