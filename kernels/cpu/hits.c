/* Turns hits into pairs of a sphere and an obstacle. */
#include "cpu/hits.h"

#include "shapes/bounds.h"

LW_INLINE const ObstacleProxy *hit_proxy(Hit hit)
{
    return hit.proxies + lowest_bit(hit.near);
}

/* Drops the obstacles that the last round took, and the hits that have no more. Returns whether any is left.
 * A round takes one obstacle from each hit, because a loop over a hit's own bits would end unpredictably. */
LW_INLINE bool hits_start_round(Hits *hits, int round)
{
    int kept = 0;
    for (int i = 0, count = hits->count; i < count; i++) {
        uint16_t near = hits->items[i].near & (round ? hits->items[i].near - 1 : UINT16_MAX);
        hits->items[kept] = hits->items[i];
        hits->items[kept].near = near;
        kept += near != 0;
    }
    hits->count = kept;
    return kept;
}

LW_INLINE void queue_lanes(Tile *tile, int first, uint32_t lanes, const ObstacleProxy *proxy)
{
    typedef uintptr_t Pointers __attribute__((vector_size(4 * LW_LANES)));
    Pointers same = (uintptr_t)proxy + (Pointers){0};
    int count = tile->pair_count;
    memcpy((void *)(tile->pair_proxies + count), &same, sizeof same);
    memcpy((void *)(tile->pair_proxies + count + LW_LANES / 2), &same, sizeof same);
    tile->pair_count = append_lanes(tile->pair_spheres, count, first, lanes);
    drain_if_full(tile);
}

/* The lanes whose pair is worth a contact. Collisions with exact proxies need none, and are settled here. */
LW_INLINE uint32_t try_packet(Tile *tile, TileBroadPhase *broad_phase, Mode mode, bool exact, bool filters, Hit hit)
{
    const ObstacleProxy *proxy = hit_proxy(hit);
    int first = hit.first;
    Vec3 centre = packet_centres(broad_phase, first);
    Lanes radius = lanes_load(broad_phase->radius + first), limit = lanes_load(tile->limits + first);
    Lanes bound =
        exact ? proxy_distance(lw_ldg(proxy), centre)
              : obstacle_bound(tile->checker, proxy, centre, packet_spreads(tile, broad_phase, first), limit + radius);
    bound -= radius;
    Lanes queued = exact && mode == MODE_DISTANCE ? lanes_load(broad_phase->queued + first) : limit;
    uint32_t near = hit.lanes & bits_under(bound, mode == MODE_DISTANCE ? lanes_min(queued, limit) : limit);
    if (filters)
        near &= mask_bits(lanes_admitted(tile, tile->envs[first + lowest_bit(hit.lanes)], first, proxy));
    if (mode == MODE_DISTANCE)
        near &= ~bits_equal((Ints)lanes_load(broad_phase->seeds + first), proxy_tag(proxy));
    if (exact && mode == MODE_DISTANCE)
        lanes_store(broad_phase->queued + first, lanes_select_bits(near, bound, queued));
    if (exact && mode == MODE_COLLIDE)
        lanes_store(tile->limits + first, lanes_select_bits(near, lanes_of(-INFINITY), limit));
    return near;
}

LW_INLINE void try_packets(Tile *tile, TileBroadPhase *broad_phase, Mode mode, bool exact)
{
    bool filters = query_filters(tile->args);
    Hits *hits = &broad_phase->of_packets;
    for (int round = 0; hits_start_round(hits, round); round++) {
        uint16_t near[MOST_HITS];
        int count = hits->count;
        for (int i = 0; i < count; i++)
            near[i] = (uint16_t)try_packet(tile, broad_phase, mode, exact, filters, hits->items[i]);
        for (int i = 0; !(exact && mode == MODE_COLLIDE) && i < count; i++)
            queue_lanes(tile, hits->items[i].first, near[i], hit_proxy(hits->items[i]));
    }
}

void ISA_NAME(queue_packet_hits)(Tile *tile, TileBroadPhase *broad_phase)
{
    Mode mode = tile->args->mode;
    if (!proxies_are_exact(tile))
        try_packets(tile, broad_phase, mode, false);
    else if (mode == MODE_COST)
        try_packets(tile, broad_phase, MODE_COST, true);
    else if (mode == MODE_COLLIDE)
        try_packets(tile, broad_phase, MODE_COLLIDE, true);
    else
        try_packets(tile, broad_phase, MODE_DISTANCE, true);
}

void ISA_NAME(queue_sphere_hits)(Tile *tile, TileBroadPhase *broad_phase)
{
    const QueryArgs *args = tile->args;
    bool filters = query_filters(args), seeded = args->mode == MODE_DISTANCE;
    Hits *hits = &broad_phase->of_spheres;
    for (int round = 0; hits_start_round(hits, round); round++) {
        for (int i = 0, count = hits->count; i < count; i++) {
            const ObstacleProxy *proxy = hit_proxy(hits->items[i]);
            int sphere = hits->items[i].first;
            queue_pair_if(tile,
                          (!seeded || broad_phase->seeds[sphere] != proxy_tag(proxy)) &&
                              (!filters || query_admits(args, tile->envs[sphere], tile->masks[sphere], proxy)),
                          sphere, proxy);
        }
    }
}
