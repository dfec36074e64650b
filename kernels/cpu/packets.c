/* Reads a tile's spheres into packets of one vector each, and turns bad ones away. */
#include "cpu/hits.h"

static __attribute__((noinline)) void refuse_lanes(Tile *tile, int first, uint32_t lanes)
{
    EACH_BIT(lane, lanes)
        ISA_NAME(reduce_bad_input)(tile, first + (int)lane);
}

/* The next tile's part of an array with `width` floats for each sphere. The steps of a tile would each wait for
 * memory in turn, and the hardware does not look so far ahead. */
LW_INLINE void prefetch_next_tile(const void *array, int first, int width)
{
    /* A number, since it may be past the end. */
    uintptr_t start = (uintptr_t)array + sizeof(float) * (size_t)(width * (TILE_SPHERES + first));
    if (!array)
        return;
    LW_UNROLL
    for (size_t offset = 0; offset < sizeof(Lanes) * (size_t)width; offset += 64)
        __builtin_prefetch((const void *)(start + offset), 0, 2); // NOLINT(performance-no-int-to-ptr)
}

LW_INLINE void load_packet(Tile *tile, TileBroadPhase *broad_phase, int first, bool swept)
{
    bool whole = first + LW_LANES <= tile->count;
    Columns spheres = lanes_load_rows(whole ? tile->spheres + 4 * (ptrdiff_t)first : tile->last_spheres[0]);
    Columns moves = swept ? lanes_load_rows(tile->moves[first]) : (Columns){0};
    Vec3 start = columns_xyz(spheres), move = columns_xyz(moves);
    Lanes size = (lanes_abs(spheres.x) + lanes_abs(spheres.y)) + (lanes_abs(spheres.z) + lanes_abs(spheres.w));
    uint32_t good = bits_under(size, lanes_of(LARGEST_LENGTH));
    if (swept)
        good &= bits_under(moves.w, lanes_of(LARGEST_LENGTH));
    Lanes radius = lanes_select(spheres.w >= 0.0f, spheres.w, lanes_of(-INFINITY));
    if (LW_UNLIKELY(good != ALL_LANES)) {
        refuse_lanes(tile, first, ~good & ALL_LANES);
        start = vec3_select(mask_of_bits(good), start, vec3_zero());
        move = swept ? vec3_select(mask_of_bits(good), move, vec3_zero()) : move;
        radius = lanes_select(mask_of_bits(good), radius, lanes_of(-INFINITY));
    }
    Vec3 centre = swept ? vec3_step(start, move, lanes_of(0.5f)) : start, end = swept ? vec3_add(start, move) : start;
    lanes_store(broad_phase->x + first, centre.x);
    lanes_store(broad_phase->y + first, centre.y);
    lanes_store(broad_phase->z + first, centre.z);
    lanes_store(broad_phase->radius + first, radius);
    if (swept) /* a little over half, so that rounding cannot hide a touch */
        lanes_store(broad_phase->spread + first, 0.50001f * vec3_length(move));

    Vec3 low = swept ? vec3_min(start, end) : start, high = swept ? vec3_max(start, end) : start;
    Lanes inward = -radius;
    broad_phase->lows[first / LW_LANES] = lanes_least_of_each(low.x + inward, low.y + inward, low.z + inward, inward);
    broad_phase->highs[first / LW_LANES] =
        -lanes_least_of_each(inward - high.x, inward - high.y, inward - high.z, inward);
}

LW_INLINE void load_all(Tile *tile, TileBroadPhase *broad_phase, bool swept)
{
    const Output out = tile->out;
    for (int first = 0, count = tile->count; first < count; first += LW_LANES) {
        if (count == TILE_SPHERES) {
            prefetch_next_tile(tile->spheres, first, 4);
            prefetch_next_tile(out.value, first, 1);
            prefetch_next_tile(out.gradient, first, 3);
            prefetch_next_tile(swept ? out.gradient_next : NULL, first, 3);
            prefetch_next_tile(out.obstacle, first, 1);
        }
        load_packet(tile, broad_phase, first, swept);
    }
}

void ISA_NAME(load_packets)(Tile *tile, TileBroadPhase *broad_phase)
{
    broad_phase->of_packets.count = broad_phase->of_spheres.count = 0;
    tile->swept ? load_all(tile, broad_phase, true) : load_all(tile, broad_phase, false);
}
