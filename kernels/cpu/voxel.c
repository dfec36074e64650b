/* The voxel checker: one pair in each lane, for as long as they share a field; moves one at a time. */
#include "cpu/narrow_phase.h"

#include "shapes/voxel/sweep.h"

DEFINE_ASK(voxel)

void ISA_NAME(voxel_contacts)(Tile *tile)
{
    for (int pair = 0; tile->swept && pair < tile->pair_count; pair++) {
        Question question = pair_question(tile, pair, true);
        pair_answer(tile, pair, ISA_NAME(voxel_ask_one)(&question, true));
    }
    /* What is written for the lanes of another field is overwritten in the next round. */
    for (int first = 0, count; !tile->swept && first < tile->pair_count; first += count) {
        const Hull *hull = tile->pair_hulls[first];
        for (count = 1;
             count < LW_LANES && first + count < tile->pair_count && tile->pair_hulls[first + count] == hull;)
            count++;
        Primitive frame = primitive_of(lw_ldg(hull));
        VoxelGrid grid = voxel_grid(lw_ldg(hull_detail(hull)).geometry);
        Columns spheres = pairs_gather(tile, first, tile->spheres);
        Field field = voxel_field(&grid, primitive_local(&frame, columns_xyz(spheres)));
        pairs_store(tile, first, field.distance - spheres.w, axes_combine(frame.axes, field.gradient));
    }
}
