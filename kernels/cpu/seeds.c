/* The first part of a distance query. Each sphere's seed, an obstacle that is probably its nearest, goes through the
 * narrow phase before any other, and its distance is the limit with which the others are culled.
 *
 * In a packet, a sphere's seed is the obstacle with the nearest proxy. For primitives that stand still that is the
 * answer, and nothing is left to cull.
 */
#include "cpu/candidates.h"
#include "cpu/squared_distance.h"

/* The least squared gap between `box` and the AABBs of a small table, or those of a large one's nearest block. */
LW_INLINE float likely_least_gap(const ObstacleTable *table, Aabb box)
{
    uint32_t first = 0, end = table->count;
    if (table->count > FLAT_BOXES) {
        Float3 middle = aabb_centre(box);
        first = broad_phase_guess(table->blocks, table->count, aabb_around(middle, middle)) / BLOCK_BOXES * BLOCK_BOXES;
        end = first + BLOCK_BOXES;
    }
    Lanes least = lanes_of(INFINITY);
    for (; first < end; first += LW_LANES)
        least = lanes_min(least, block_gaps(table->blocks + first / BLOCK_BOXES, (int)(first % BLOCK_BOXES), box));
    return lanes_least(least);
}

/* Makes each packet reach just as far as an AABB that is probably its nearest, with a margin for rounding. */
static void reach_to_nearest_aabbs(TileCheck *check)
{
    for (const TableRun *run = check->runs; run < check->runs + check->run_count; run++) {
        for (int index = run->packets.first; index < run->packets.end; index++) {
            float *reach_squared = check->reach_squared + index;
            if (*reach_squared == NO_GAP)
                continue;
            float gap_squared = likely_least_gap(&run->table, packet_aabb(check->packets, index));
            *reach_squared = smaller(*reach_squared, 1.001f * gap_squared + TINY);
        }
    }
}

/* Makes a packet reach as far as the greatest of `limits` among its spheres that are on. */
LW_INLINE void reach_to(TileCheck *check, int index, Lanes limits)
{
    Packet packet = check->packets->items[index];
    uint32_t on = packet.lanes & bits_at_most(lanes_of(0.0f), packet_radii(check->packets, packet));
    float limit = -lanes_least(lanes_select_bits(on, -limits, lanes_of(0.0f)));
    check->reach_squared[index] = check->reach_squared[index] == NO_GAP ? NO_GAP : probe_reach_squared(limit);
}

/* Two passes of the broad phase. The first tries only the nearest AABBs, whose obstacles show how far the second has to
 * reach. */
static void find_nearest_proxies(TileCheck *check)
{
    const Tile *tile = check->tile;
    const Packets *packets = check->packets;
    for (Packet vector = {0, ALL_LANES}; vector.first < tile->count; vector.first += LW_LANES) {
        Lanes radius = packet_radii(packets, vector);
        Lanes reach = lanes_load(tile->limits + vector.first) + radius + packet_spreads(tile, packets, vector);
        lanes_store(check->seed_squares + vector.first,
                    lanes_if_under(radius, lanes_of(0.0f), lanes_of(-INFINITY), signed_square(reach)));
        fill_words(check->seeds + vector.first, NO_PROXY, LW_LANES);
    }
    check->pass = PASS_SEED;
    reach_to_nearest_aabbs(check);
    ISA_NAME(broad_phase_packets)(check);

    for (int index = 0; index < packets->count; index++) {
        Packet packet = packets->items[index];
        /* The passes overlap a little, so that no AABB falls between them by rounding. */
        check->searched_squared[index] = 0.9995f * check->reach_squared[index];
        reach_to(check, index,
                 signed_root(lanes_load(check->seed_squares + packet.first)) - packet_radii(packets, packet));
    }
    ISA_NAME(broad_phase_packets)(check);
}

LW_INLINE uint32_t lanes_with_seeds(const TileCheck *check, int first)
{
    return ALL_LANES & ~bits_equal((Ints)lanes_load(check->seeds + first), NO_PROXY);
}

static void queue_seeds(TileCheck *check)
{
    Tile *tile = check->tile;
    for (int first = 0; first < tile->count; first += LW_LANES) {
        uint32_t lanes = lanes_with_seeds(check, first);
        int count = tile->pair_count;
        ProxyId *queued = tile->pair_proxies + count;
        if (lanes == ALL_LANES)
            lanes_store(queued, lanes_load(check->seeds + first));
        else
            EACH_BIT(lane, lanes)
                *queued++ = check->seeds[first + lane];
        queue_grew(tile, count + append_bits(tile->pair_spheres + count, first, lanes, LW_LANES));
    }
}

/* The spheres of one vector that have the same seed. */
typedef struct SharedSeed {
    const ObstacleProxy *proxy;
    Packet spheres;
} SharedSeed;

LW_INLINE Field proxy_field(const ObstacleProxy *proxy, Vec3 local)
{
    uint32_t shape = lw_ldg(&proxy->link) & PROXY_SHAPE_BITS;
#define FIELD(NAME, name)      \
    if (shape == SHAPE_##NAME) \
        return name##_field(local, vec3_of(lw_ldg(&proxy->size)));
    EACH_SHAPE(FIELD)
#undef FIELD
    __builtin_unreachable();
}

LW_INLINE void store_members(Packet packet, void *array, Lanes values)
{
    float *first = (float *)array + packet.first;
    lanes_store(first, lanes_select_bits(packet.lanes, values, lanes_load(first)));
}

/* Writes each sphere's contact as that of the pair with the sphere's own index. The CPU overlaps the rounds of three
 * short loops far better than those of one long one. */
LW_INLINE void find_shared_contacts(TileCheck *check, const SharedSeed *seeds, int count)
{
    Tile *tile = check->tile;
    Vec3 locals[TILE_VECTORS];
    Field fields[TILE_VECTORS];
    for (int i = 0; i < count; i++) {
        Primitive primitive = primitive_of(lw_ldg(seeds[i].proxy));
        locals[i] = primitive_local(&primitive, packet_centres(check->packets, seeds[i].spheres));
    }
    for (int i = 0; i < count; i++) {
        if (i % 2 == 0)
            prefetch_some_output(tile);
        fields[i] = proxy_field(seeds[i].proxy, locals[i]);
    }
    for (int i = 0; i < count; i++) {
        Packet spheres = seeds[i].spheres;
        Vec3 gradient = axes_combine(primitive_of(lw_ldg(seeds[i].proxy)).axes, fields[i].gradient);
        store_members(spheres, tile->distances, fields[i].distance - packet_radii(check->packets, spheres));
        store_members(spheres, tile->gradients[0], gradient.x);
        store_members(spheres, tile->gradients[1], gradient.y);
        store_members(spheres, tile->gradients[2], gradient.z);
        store_members(spheres, tile->slots, (Lanes)ints_of(lw_ldg(&proxy_detail(seeds[i].proxy)->slot)));
    }
}

/* The narrow phase for seeds that are exact. Neighbouring spheres mostly have the same seed, so taking a vector's seeds
 * one at a time is faster than gathering a proxy for each lane. A round takes one from each vector that has any left.
 */
static void reduce_exact_seeds(TileCheck *check)
{
    Tile *tile = check->tile;
    static_assert((int)TILE_ROOM <= (int)QUEUE_ROOM, "the queue holds a pair for each sphere");
    LW_ASSERT(!tile->pair_count);
    Packet waiting[TILE_VECTORS];
    int count = 0;
    for (int first = 0; first < tile->count; first += LW_LANES) {
        lanes_store(tile->pair_spheres + first, (Lanes)(lane_numbers() + first));
        lanes_store(tile->distances + first, lanes_of(INFINITY));
        uint32_t lanes = lanes_with_seeds(check, first);
        waiting[count] = (Packet){first, lanes};
        count += lanes != 0;
    }
    tile->pair_count = count ? tile->count : 0;
    for (int left = 0; count; count = left, left = 0) {
        SharedSeed seeds[TILE_VECTORS];
        for (int i = 0; i < count; i++) {
            Packet vector = waiting[i];
            ProxyId id = check->seeds[vector.first + lowest_bit(vector.lanes)];
            uint32_t same = bits_equal((Ints)lanes_load(check->seeds + vector.first), (int32_t)id);
            seeds[i] = (SharedSeed){tile_proxy(tile, id), {vector.first, same}};
            waiting[left] = (Packet){vector.first, vector.lanes & ~same};
            left += (vector.lanes & ~same) != 0;
        }
        find_shared_contacts(check, seeds, count);
    }
    ISA_NAME(reduce_contacts)(tile);
}

void ISA_NAME(reduce_seeds)(TileCheck *check)
{
    Tile *tile = check->tile;
    const Packets *packets = check->packets;
    find_nearest_proxies(check);
    proxies_are_exact(tile) ? reduce_exact_seeds(check) : queue_seeds(check);
    ISA_NAME(seed_loose_spheres)(check);
    ISA_NAME(reduce_pairs)(tile);
    if (proxies_are_exact(tile)) {
        check->run_count = 0;
        return;
    }
    for (int index = 0; index < packets->count; index++) {
        check->searched_squared[index] = NO_GAP;
        reach_to(check, index, lanes_load(tile->limits + packets->items[index].first));
    }
}
