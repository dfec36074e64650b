/* Culling by boxes, the same for every checker.
 *
 * Spheres that follow each other in one environment and lie close together go as a packet, whose box is tested
 * against the obstacles' boxes. Other spheres go to broad_phase_per_sphere.c. A distance query starts with a pass that
 * tries one likely obstacle for each sphere, to get a limit to cull with.
 */

#include "cpu/hits.h"
#include "shapes/primitive/primitive.h"

/* Queues each member's nearest proxy of a small table, or of the block nearest to the packet. */
LW_INLINE void seed_packet(Tile *tile, TileBroadPhase *broad_phase, const Scene *scene, int first, uint32_t members,
                           Aabb box)
{
    uint32_t begin = 0, end = scene->table.count;
    if (end > FLAT_BOXES) {
        Float3 middle = aabb_centre(box);
        begin = broad_phase_guess(scene->blocks, end, aabb_around(middle, middle)) / BLOCK_BOXES * BLOCK_BOXES;
        end = begin + BLOCK_BOXES < end ? begin + BLOCK_BOXES : end;
    }
    bool filters = query_filters(tile->args);
    Vec3 centre = packet_centres(broad_phase, first);
    Lanes least = lanes_of(INFINITY), spread = packet_spreads(tile, broad_phase, first);
    Ints nearest = ints_of(-1);
    /* Two short loops overlap their rounds far better than one long one. */
    Vec3 locals[FLAT_BOXES];
    for (uint32_t i = begin; i < end; i++) {
        Primitive frame = primitive_of(lw_ldg(scene->proxies + i));
        locals[i - begin] = primitive_local(&frame, centre);
    }
    for (uint32_t i = begin; i < end; i++) {
        Lanes distance = proxy_local_distance(lw_ldg(scene->proxies + i), locals[i - begin]);
        if (filters)
            distance =
                lanes_select(lanes_admitted(tile, scene->env, first, scene->proxies + i), distance, lanes_of(INFINITY));
        nearest = (Ints)lanes_if_under(distance, least, (Lanes)ints_of((int32_t)i), (Lanes)nearest);
        least = lanes_min(distance, least);
    }
    /* Inside a proxy that is not the obstacle itself, its distance says nothing. */
    if (tile->checker != CHECKER_PRIM)
        least = lanes_select(least > spread, least, lanes_of(-FLT_MAX));
    uint32_t chosen = members & bits_under(least - spread - lanes_load(broad_phase->radius + first),
                                           lanes_load(tile->limits + first));

    typedef uint32_t Tags __attribute__((vector_size(4 * LW_LANES)));
    Tags tags = (uint32_t)proxy_tag(scene->proxies) + (Tags)nearest * (uint32_t)sizeof(ObstacleProxy);
    int32_t *seeds = broad_phase->seeds + first, indices[LW_LANES];
    lanes_store(seeds, (Lanes)ints_select(mask_of_bits(chosen), (Ints)tags, (Ints)lanes_load(seeds)));
    lanes_store(indices, (Lanes)nearest);
    const ObstacleProxy **queued = tile->pair_proxies + tile->pair_count;
    if (chosen == ALL_LANES)
        for (int lane = 0; lane < LW_LANES; lane++)
            queued[lane] = scene->proxies + indices[lane];
    else
        EACH_BIT(lane, chosen)
            *queued++ = scene->proxies + indices[lane];
    tile->pair_count = append_lanes(tile->pair_spheres, tile->pair_count, first, chosen);
    drain_if_full(tile);
}

/* The greatest limit among the members that are on. */
LW_INLINE float packet_limit(const Tile *tile, const TileBroadPhase *broad_phase, int first, uint32_t members)
{
    Mask on = mask_of_bits(members) & (lanes_load(broad_phase->radius + first) >= 0.0f);
    return -lanes_least(lanes_select(on, -lanes_load(tile->limits + first), lanes_of(0.0f)));
}

LW_INLINE void add_packet_hit(Tile *tile, TileBroadPhase *broad_phase, const ObstacleProxy *proxies, uint32_t near,
                              int first, uint32_t lanes)
{
    if (hits_add(&broad_phase->of_packets, proxies, near, first, lanes))
        ISA_NAME(queue_packet_hits)(tile, broad_phase);
}

/* What a pass does. It is a constant wherever these functions are inlined, so the tests on it vanish. */
typedef enum Pass {
    SEED,
    CULL_SEEDED, /* with each sphere's own limit */
    CULL         /* with the query's */
} Pass;

/* The lanes in `members`, which share an environment. Returns those to be taken one by one instead. */
LW_INLINE uint32_t check_packet(Tile *tile, TileBroadPhase *broad_phase, const Scene *scene, int first,
                                uint32_t members, Pass pass)
{
    Quad low = broad_phase->lows[first / LW_LANES], high = broad_phase->highs[first / LW_LANES];
    Probe probe = {{{low[0], low[1], low[2]}, {high[0], high[1], high[2]}}, broad_phase->reach_squared};
    uint32_t count = scene->table.count;
    bool flat = count <= FLAT_BOXES;
    if (LW_UNLIKELY(!scene->usable) || (!flat && float3_largest(aabb_size(probe.box)) > scene->table.packet_extent))
        return members;
    if (!count || (!flat && !(low[0] <= high[0])) || (pass == CULL_SEEDED && flat && proxies_are_exact(tile)))
        return 0;
    if (pass == CULL_SEEDED)
        probe.reach_squared = probe_reach_squared(packet_limit(tile, broad_phase, first, members));
    if (pass == SEED) {
        seed_packet(tile, broad_phase, scene, first, members, probe.box);
    } else if (flat) {
        for (uint32_t index = 0; index < count; index += BLOCK_BOXES)
            add_packet_hit(tile, broad_phase, scene->proxies + index,
                           block_near(scene->blocks + index / BLOCK_BOXES, &probe), first, members);
    } else {
        BroadPhase cull = broad_phase_start(scene->blocks, count);
        for (uint32_t index = 0, near; (near = broad_phase_next(&cull, &probe, &index));)
            add_packet_hit(tile, broad_phase, scene->proxies + index, near, first, members);
    }
    return 0;
}

/* Returns whether another pass could still find something. */
LW_INLINE bool run_pass(Tile *tile, TileBroadPhase *broad_phase, Pass pass)
{
    bool more = !proxies_are_exact(tile);
    int32_t singles[TILE_ROOM];
    int single_count = 0;
    Scene scene = scene_of(tile, tile->envs[0]);
    for (int first = 0; first < tile->count; first += LW_LANES) {
        if (pass == SEED) {
            lanes_store(broad_phase->seeds + first, (Lanes)ints_of(NO_SEED));
            lanes_store(broad_phase->queued + first, lanes_of(INFINITY));
        }
        const int32_t *envs = tile->envs + first;
        uint32_t left = ALL_LANES, alone = 0, members = bits_equal((Ints)lanes_load(envs), envs[0]);
        /* A packet across the end of a batch entry goes twice. One with more environments falls apart. */
        if (members != ALL_LANES && (members | bits_equal((Ints)lanes_load(envs), envs[LW_LANES - 1])) != ALL_LANES)
            alone = ALL_LANES, left = 0;
        for (int32_t env = envs[0]; left; members = left &= ~members, env = envs[LW_LANES - 1]) {
            if (env != scene.env)
                scene = scene_of(tile, env);
            alone |= check_packet(tile, broad_phase, &scene, first, members, pass);
            more |= scene.table.count > FLAT_BOXES;
        }
        if (alone)
            single_count = append_lanes(singles, single_count, first, alone);
    }
    if (pass != SEED)
        ISA_NAME(queue_packet_hits)(tile, broad_phase);
    if (single_count)
        ISA_NAME(broad_phase_per_sphere)(tile, broad_phase, singles, single_count, pass == SEED);
    ISA_NAME(reduce_pairs)(tile);
    return more || single_count;
}

#define DEFINE_PASS(name, pass)                                                         \
    static __attribute__((noinline)) bool name(Tile *tile, TileBroadPhase *broad_phase) \
    {                                                                                   \
        return run_pass(tile, broad_phase, pass);                                       \
    }

DEFINE_PASS(seed, SEED)
DEFINE_PASS(cull_seeded, CULL_SEEDED)
DEFINE_PASS(cull, CULL)

void ISA_NAME(check_tile)(Tile *tile)
{
    TileBroadPhase broad_phase;
    ISA_NAME(load_packets)(tile, &broad_phase);
    broad_phase.reach_squared = probe_reach_squared(tile->args->limit);
    if (tile->args->mode != MODE_DISTANCE)
        cull(tile, &broad_phase);
    else if (seed(tile, &broad_phase))
        cull_seeded(tile, &broad_phase);
}
