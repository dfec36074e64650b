/* Turns hits into pairs of a sphere and an obstacle. */
#include "cpu/hits.h"

#include "shapes/bounds.h"

LW_INLINE const Hull *hit_hull(Hit hit)
{
    return hit.hulls + lowest_bit(hit.near);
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

LW_INLINE void queue_lanes(Tile *tile, int first, uint32_t lanes, const Hull *hull)
{
    typedef uintptr_t Pointers __attribute__((vector_size(4 * LW_LANES)));
    Pointers same = (uintptr_t)hull + (Pointers){0};
    int count = tile->pair_count;
    memcpy((void *)(tile->pair_hulls + count), &same, sizeof same);
    memcpy((void *)(tile->pair_hulls + count + LW_LANES / 2), &same, sizeof same);
    tile->pair_count = append_lanes(tile->pair_spheres, count, first, lanes);
    drain_if_full(tile);
}

/* The lanes whose pair is worth a contact. Collisions with exact hulls need none, and are settled here. */
LW_INLINE uint32_t try_packet(Tile *tile, Culling *culling, Mode mode, bool exact, bool filters, Hit hit)
{
    const Hull *hull = hit_hull(hit);
    int first = hit.first;
    Vec3 centre = packet_centres(culling, first);
    Lanes radius = lanes_load(culling->radius + first), limit = lanes_load(tile->limits + first);
    Lanes bound =
        exact ? hull_distance(lw_ldg(hull), centre)
              : obstacle_bound(tile->checker, hull, centre, packet_spreads(tile, culling, first), limit + radius);
    bound -= radius;
    Lanes queued = exact && mode == MODE_DISTANCE ? lanes_load(culling->queued + first) : limit;
    uint32_t near = hit.lanes & bits_under(bound, mode == MODE_DISTANCE ? lanes_min(queued, limit) : limit);
    if (filters)
        near &= mask_bits(lanes_admitted(tile, tile->envs[first + lowest_bit(hit.lanes)], first, hull));
    if (mode == MODE_DISTANCE)
        near &= ~bits_equal((Ints)lanes_load(culling->seeds + first), hull_tag(hull));
    if (exact && mode == MODE_DISTANCE)
        lanes_store(culling->queued + first, lanes_select_bits(near, bound, queued));
    if (exact && mode == MODE_COLLIDE)
        lanes_store(tile->limits + first, lanes_select_bits(near, lanes_of(-INFINITY), limit));
    return near;
}

LW_INLINE void try_packets(Tile *tile, Culling *culling, Mode mode, bool exact)
{
    bool filters = query_filters(tile->args);
    Hits *hits = &culling->of_packets;
    for (int round = 0; hits_start_round(hits, round); round++) {
        uint16_t near[MOST_HITS];
        int count = hits->count;
        for (int i = 0; i < count; i++)
            near[i] = (uint16_t)try_packet(tile, culling, mode, exact, filters, hits->items[i]);
        for (int i = 0; !(exact && mode == MODE_COLLIDE) && i < count; i++)
            queue_lanes(tile, hits->items[i].first, near[i], hit_hull(hits->items[i]));
    }
}

void ISA_NAME(queue_packet_hits)(Tile *tile, Culling *culling)
{
    Mode mode = tile->args->mode;
    if (!hulls_are_exact(tile))
        try_packets(tile, culling, mode, false);
    else if (mode == MODE_COST)
        try_packets(tile, culling, MODE_COST, true);
    else if (mode == MODE_COLLIDE)
        try_packets(tile, culling, MODE_COLLIDE, true);
    else
        try_packets(tile, culling, MODE_DISTANCE, true);
}

void ISA_NAME(queue_sphere_hits)(Tile *tile, Culling *culling)
{
    const QueryArgs *args = tile->args;
    bool filters = query_filters(args), seeded = args->mode == MODE_DISTANCE;
    Hits *hits = &culling->of_spheres;
    for (int round = 0; hits_start_round(hits, round); round++) {
        for (int i = 0, count = hits->count; i < count; i++) {
            const Hull *hull = hit_hull(hits->items[i]);
            int sphere = hits->items[i].first;
            queue_pair_if(tile,
                          (!seeded || culling->seeds[sphere] != hull_tag(hull)) &&
                              (!filters || query_admits(args, tile->envs[sphere], tile->masks[sphere], hull)),
                          sphere, hull);
        }
    }
}
