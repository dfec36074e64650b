/* The narrow phase for primitives: one pair in each lane. */
#include "cpu/tile.h"
#include "shapes/primitive/sweep.h"

LW_INLINE Primitive gather_primitives(const Tile *tile, int first)
{
    const float *rows[LW_LANES];
    LW_UNROLL
    for (int lane = 0; lane < LW_LANES; lane++)
        rows[lane] = &lw_ldg(&pair_proxy(tile, first + lane)->x_axis.x);
    Columns x = lanes_gather(rows, 0), y = lanes_gather(rows, 4), z = lanes_gather(rows, 8);
    Columns size = lanes_gather(rows, 12);
    return (Primitive){{columns_xyz(x), columns_xyz(y), columns_xyz(z)},
                       vec3(x.w, y.w, z.w),
                       columns_xyz(size),
                       (Ints)size.w & PROXY_SHAPE_BITS};
}

LW_INLINE void find_contacts(Tile *tile, bool swept)
{
    for (int first = 0; first < tile->pair_count; first += LW_LANES) {
        prefetch_some_output(tile);
        Primitive primitive = gather_primitives(tile, first);
        Columns sphere = pairs_gather(tile, first, tile->spheres);
        Contact contact;
        if (swept) {
            Vec3 move = columns_xyz(pairs_gather(tile, first, tile->moves[0]));
            contact = primitive_sweep(&primitive, columns_xyz(sphere), move,
                                      pairs_pick(tile, first, tile->limits) + sphere.w);
            lanes_store(tile->times + first, contact.time);
        } else {
            contact = primitive_contact(&primitive, columns_xyz(sphere));
        }
        pairs_store(tile, first, contact.distance - sphere.w, contact.gradient);
    }
}

void ISA_NAME(prim_contacts)(Tile *tile)
{
    tile->swept ? find_contacts(tile, true) : find_contacts(tile, false);
}
