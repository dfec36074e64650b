/* Reads a tile's spheres into vectors, lists the bad ones, and groups the rest into packets. */
#include "cpu/packets.h"

#include "cpu/lists.h"

/* One vector of spheres: the AABB of each centre's move, and the radius as Packets holds it. */
typedef struct SphereLanes {
    Vec3 low, high;
    Lanes radius;
} SphereLanes;

LW_INLINE SphereLanes load_spheres(const Tile *tile, Packets *packets, int first, bool swept)
{
    bool whole = first + LW_LANES <= tile->count;
    Columns spheres = lanes_load_rows(whole ? tile->spheres + 4 * (ptrdiff_t)first : tile->last_spheres[0]);
    Columns moves = swept ? lanes_load_rows(tile->moves[first]) : (Columns){0};
    Vec3 start = columns_xyz(spheres), move = columns_xyz(moves);
    Lanes size = (lanes_abs(spheres.x) + lanes_abs(spheres.y)) + (lanes_abs(spheres.z) + lanes_abs(spheres.w));
    uint32_t good = bits_under(size, lanes_of(LARGEST_LENGTH));
    if (swept)
        good &= bits_under(moves.w, lanes_of(LARGEST_LENGTH));
    Lanes radius = lanes_if_under(spheres.w, lanes_of(0.0f), lanes_of(-INFINITY), spheres.w);
    if (LW_UNLIKELY(good != ALL_LANES)) {
        packets->bad_count += append_bits(packets->bad + packets->bad_count, first, ~good & ALL_LANES, LW_LANES);
        start = vec3_select(mask_of_bits(good), start, vec3_zero());
        move = swept ? vec3_select(mask_of_bits(good), move, vec3_zero()) : move;
        radius = lanes_select(mask_of_bits(good), radius, lanes_of(-INFINITY));
    }
    Vec3 centre = swept ? vec3_step(start, move, lanes_of(0.5f)) : start, end = vec3_add(start, move);
    lanes_store(packets->x + first, centre.x);
    lanes_store(packets->y + first, centre.y);
    lanes_store(packets->z + first, centre.z);
    lanes_store(packets->radius + first, radius);
    if (!swept)
        return (SphereLanes){start, start, radius};
    /* A little over half, so that rounding cannot hide a touch. */
    lanes_store(packets->spread + first, 0.50001f * vec3_length(move));
    return (SphereLanes){vec3_min(start, end), vec3_max(start, end), radius};
}

LW_INLINE void add_packet(Packets *packets, Packet packet, const SphereLanes *spheres)
{
    LW_ASSERT(packets->count < MOST_PACKETS);
    Lanes inward = -spheres->radius;
    if (packet.lanes != ALL_LANES)
        inward = lanes_select_bits(packet.lanes, inward, lanes_of(INFINITY));
    Vec3 low = spheres->low, high = spheres->high;
    int index = packets->count++;
    packets->items[index] = packet;
    packets->lows[index] = lanes_least_of_each(low.x + inward, low.y + inward, low.z + inward, inward);
    packets->highs[index] = -lanes_least_of_each(inward - high.x, inward - high.y, inward - high.z, inward);
}

LW_INLINE void add_to_run(Packets *packets, int32_t env, Packet packet, const SphereLanes *spheres)
{
    if (!packets->run_count || packets->runs[packets->run_count - 1].env != env)
        packets->runs[packets->run_count++] = (PacketRun){env, {packets->count, packets->count}};
    add_packet(packets, packet, spheres);
    packets->runs[packets->run_count - 1].packets.end = packets->count;
}

LW_INLINE void group_spheres(const Tile *tile, Packets *packets, int first, const SphereLanes *spheres)
{
    const int32_t *envs = tile->envs + first;
    uint32_t as_first = bits_equal((Ints)lanes_load(envs), envs[0]), others = ALL_LANES & ~as_first;
    if (!others) {
        add_to_run(packets, envs[0], (Packet){first, ALL_LANES}, spheres);
    } else if (bits_equal((Ints)lanes_load(envs), envs[LW_LANES - 1]) == others) {
        add_to_run(packets, envs[0], (Packet){first, as_first}, spheres);
        add_to_run(packets, envs[LW_LANES - 1], (Packet){first, others}, spheres);
    } else {
        packets->loose_count += append_bits(packets->loose + packets->loose_count, first, ALL_LANES, LW_LANES);
    }
}

LW_INLINE void load_all(const Tile *tile, Packets *packets, bool swept)
{
    for (int first = 0, count = tile->count; first < count; first += LW_LANES) {
        if (count == TILE_SPHERES)
            prefetch_next_tile(tile->spheres, 4, first, LW_LANES);
        SphereLanes spheres = load_spheres(tile, packets, first, swept);
        group_spheres(tile, packets, first, &spheres);
    }
}

void ISA_NAME(load_packets)(const Tile *tile, Packets *packets)
{
    packets->count = packets->run_count = packets->loose_count = packets->bad_count = 0;
    tile->swept ? load_all(tile, packets, true) : load_all(tile, packets, false);
}
