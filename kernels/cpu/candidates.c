/* Tests each sphere of a packet against the packet's candidates, with a sphere in each lane. */
#include "cpu/candidates.h"

#include "cpu/squared_distance.h"
#include "reduce/reducer.h"
#include "shapes/bounds.h"

/* The members of the packet that the buffer's switches and masks let meet this obstacle. */
LW_INLINE uint32_t lanes_admitted(const Tile *tile, Packet packet, const ObstacleProxy *proxy, bool filters)
{
    if (!filters)
        return packet.lanes;
    const Detail *detail = proxy_detail(proxy);
    int32_t env = tile->envs[packet.first + lowest_bit(packet.lanes)];
    uint32_t groups = query_enables(tile->args, env, lw_ldg(&detail->slot)) ? lw_ldg(&detail->groups) : 0;
    return packet.lanes & ~bits_equal((Ints)lanes_load(tile->masks + packet.first) & (int32_t)groups, 0);
}

/* Spreads the prefetches over the candidates, at about the rate at which memory answers them. */
LW_INLINE void prefetch_beside(Tile *tile, int candidate)
{
    if (candidate % (32 / LW_LANES) == 0)
        prefetch_some_output(tile);
}

LW_INLINE void keep_nearest_as_seeds(TileCheck *check, int count, bool filters)
{
    Tile *tile = check->tile;
    const Packets *packets = check->packets;
    for (int i = 0; i < count; i++) {
        prefetch_beside(tile, i);
        Packet packet = packets->items[check->candidate_packets[i]];
        ProxyId id = check->candidate_proxies[i];
        const ObstacleProxy *proxy = tile_proxy(tile, id);
        Lanes square = proxy_signed_square(proxy, packet_centres(packets, packet));
        uint32_t admitted = lanes_admitted(tile, packet, proxy, filters);
        if (LW_UNLIKELY(admitted != ALL_LANES))
            square = lanes_select_bits(admitted, square, lanes_of(INFINITY));
        Lanes least = lanes_load(check->seed_squares + packet.first), seeds = lanes_load(check->seeds + packet.first);
        lanes_store(check->seeds + packet.first, lanes_if_under(square, least, (Lanes)ints_of((int32_t)id), seeds));
        lanes_store(check->seed_squares + packet.first, lanes_min(square, least));
    }
}

/* The members of a candidate's packet whose distance to its obstacle may be under their limits. */
LW_INLINE uint32_t lanes_near(const TileCheck *check, int candidate, bool exact, bool filters)
{
    const Tile *tile = check->tile;
    const Packets *packets = check->packets;
    Packet packet = packets->items[check->candidate_packets[candidate]];
    ProxyId id = check->candidate_proxies[candidate];
    const ObstacleProxy *proxy = tile_proxy(tile, id);
    Vec3 centre = packet_centres(packets, packet);
    Lanes reach = lanes_load(tile->limits + packet.first) + packet_radii(packets, packet);
    uint32_t near = lanes_admitted(tile, packet, proxy, filters);
    if (exact)
        return near & bits_under(proxy_signed_square(proxy, centre), signed_square(reach));
    if (check->seeded)
        near &= ~bits_equal((Ints)lanes_load(check->seeds + packet.first), (int32_t)id);
    Lanes spread = packet_spreads(tile, packets, packet);
    return near & bits_under(obstacle_bound(tile->checker, proxy, centre, spread, reach), reach);
}

LW_INLINE void find_near_lanes(const TileCheck *check, int count, bool exact, bool filters, int32_t *near)
{
    for (int i = 0; i < count; i++) {
        prefetch_beside(check->tile, i);
        near[i] = (int32_t)lanes_near(check, i, exact, filters);
    }
}

static void queue_near_lanes(TileCheck *check, int count, int32_t *near)
{
    Tile *tile = check->tile;
    int32_t hits[CANDIDATE_ROOM + LW_LANES];
    for (int i = 0, hit_count = list_those_over(0, near, count, hits); i < hit_count; i++) {
        int hit = hits[i], queued = tile->pair_count,
            first = check->packets->items[check->candidate_packets[hit]].first;
        fill_words(tile->pair_proxies + queued, check->candidate_proxies[hit], LW_LANES);
        queue_grew(tile, queued + append_bits(tile->pair_spheres + queued, first, near[hit], LW_LANES));
    }
}

/* A collide query needs nothing more from the narrow phase once an exact distance is under the limit. */
static void settle_near_lanes(TileCheck *check, int count, const int32_t *near)
{
    for (int i = 0; i < count; i++) {
        float *limits = check->tile->limits + check->packets->items[check->candidate_packets[i]].first;
        Lanes settled = reducer_bound_after(MODE_COLLIDE, lanes_of(0.0f), lanes_of(-1.0f));
        lanes_store(limits, lanes_select_bits(near[i], settled, lanes_load(limits)));
    }
}

void ISA_NAME(try_candidates)(TileCheck *check)
{
    int count = check->candidate_count;
    check->candidate_count = 0;
    bool exact = proxies_are_exact(check->tile), filters = query_filters(check->tile->args);
    if (check->pass == PASS_SEED) {
        filters ? keep_nearest_as_seeds(check, count, true) : keep_nearest_as_seeds(check, count, false);
        return;
    }
    int32_t near[CANDIDATE_ROOM + LW_LANES];
    if (!exact)
        find_near_lanes(check, count, false, filters, near);
    else
        filters ? find_near_lanes(check, count, true, true, near) : find_near_lanes(check, count, true, false, near);
    if (exact && check->tile->args->mode == MODE_COLLIDE)
        settle_near_lanes(check, count, near);
    else
        queue_near_lanes(check, count, near);
}
