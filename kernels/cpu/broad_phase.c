/* The broad phase for packets: lists the obstacles whose AABBs are near each packet's. It is the same for every
 * checker.
 *
 * Packets that lie together, as those of a trajectory do, search the table once, with an AABB around them all. Each
 * obstacle found is then tested against a packet in each lane. Its candidates so follow one another, which keeps its
 * geometry in the cache and makes the branch on its shape predictable. Other packets search the table one by one.
 */
#include "cpu/candidates.h"
#include "simd/lane_group.h"

/* Up to this many packets search one by one, which then takes fewer tests. */
enum { FEW_PACKETS = 4 };

/* Packets search a large table together if their AABB is at most this many times Table.packet_extent across. */
#define JOINT_EXTENT 2.0f

/* To be called after each append to the candidates. */
LW_INLINE void candidates_grew(TileCheck *check, int count)
{
    LW_ASSERT(count + BLOCK_BOXES <= CANDIDATE_ROOM);
    check->candidate_count = count;
    if (LW_UNLIKELY(count >= MOST_CANDIDATES))
        ISA_NAME(try_candidates)(check);
}

/* `near` has a bit for each obstacle of the block that starts at the index `first`. */
LW_INLINE void add_block_candidates(TileCheck *check, const ObstacleTable *table, int packet, uint32_t first,
                                    uint32_t near)
{
    if (!near)
        return;
    if (check->searched_squared[packet] >= 0.0f)
        near &= ~block_near(table->blocks + first / BLOCK_BOXES,
                            &(Probe){packet_aabb(check->packets, packet), check->searched_squared[packet]});
    int count = check->candidate_count;
    fill_words(check->candidate_packets + count, (uint32_t)packet, BLOCK_BOXES);
    count += append_bits(check->candidate_proxies + count, table->first_proxy + first, near, BLOCK_BOXES);
    candidates_grew(check, count);
}

static void search_one_by_one(TileCheck *check, const ObstacleTable *table, PacketRange range)
{
    for (int packet = range.first; packet < range.end; packet++) {
        Probe probe = {packet_aabb(check->packets, packet), check->reach_squared[packet]};
        if (table->count <= FLAT_BOXES) {
            for (uint32_t first = 0; first < table->count; first += BLOCK_BOXES)
                add_block_candidates(check, table, packet, first,
                                     block_near(table->blocks + first / BLOCK_BOXES, &probe));
        } else if (probe.reach_squared > check->searched_squared[packet]) {
            BroadPhase search = broad_phase_start(table->blocks, table->count);
            for (uint32_t first = 0, near; (near = broad_phase_next(&search, &probe, &first));)
                add_block_candidates(check, table, packet, first, near);
        }
    }
}

/* A packet in each lane. */
typedef struct PacketLanes {
    Vec3 low, high;
    Lanes searched_squared, reach_squared;
} PacketLanes;

/* The lanes from `end` on may read AABBs that were never written, and are made near nothing. */
LW_INLINE PacketLanes packet_lanes(const TileCheck *check, int first, int end)
{
    Vec3 low = columns_xyz(lanes_load_rows((const float *)(check->packets->lows + first)));
    Vec3 high = columns_xyz(lanes_load_rows((const float *)(check->packets->highs + first)));
    Mask used = lane_numbers() < end - first;
    Aabb empty = aabb_empty();
    return (PacketLanes){vec3_select(used, low, vec3_of(empty.low)), vec3_select(used, high, vec3_of(empty.high)),
                         lanes_load(check->searched_squared + first),
                         lanes_select(used, lanes_load(check->reach_squared + first), lanes_of(NO_GAP))};
}

LW_INLINE Probe probe_around(const PacketLanes *vectors, int count)
{
    Vec3 low = vec3_of(aabb_empty().low), high = vec3_of(aabb_empty().high);
    Lanes reach_squared = lanes_of(NO_GAP);
    for (int vector = 0; vector < count; vector++) {
        low = vec3_min(low, vectors[vector].low);
        high = vec3_max(high, vectors[vector].high);
        reach_squared = lanes_max(reach_squared, vectors[vector].reach_squared);
    }
    return (Probe){lane_group_aabb(low, high), -lanes_least(-reach_squared)};
}

LW_INLINE uint32_t packets_near(const PacketLanes *packets, Aabb obstacle)
{
    Vec3 below = vec3_sub(vec3_of(obstacle.low), packets->high), above = vec3_sub(packets->low, vec3_of(obstacle.high));
    Vec3 gap = vec3_max(vec3_max(below, above), vec3_zero());
    Lanes squared = vec3_dot(gap, gap);
    return bits_at_most(squared, packets->reach_squared) & bits_under(packets->searched_squared, squared);
}

/* `near` has a word for each vector of the range's packets, with a bit for each packet that is near the obstacle. */
LW_INLINE void add_obstacle_candidates(TileCheck *check, ProxyId proxy, PacketRange range, const uint32_t *near)
{
    int count = check->candidate_count;
    for (int first = range.first; first < range.end; first += LW_LANES) {
        fill_words(check->candidate_proxies + count, proxy, LW_LANES);
        count += append_bits(check->candidate_packets + count, first, *near++, LW_LANES);
    }
    candidates_grew(check, count);
}

/* Returns false, and does nothing, if the packets are spread too widely for the table. */
static bool search_together(TileCheck *check, const ObstacleTable *table, PacketRange range)
{
    PacketLanes vectors[MOST_PACKETS / LW_LANES];
    int vector_count = 0;
    for (int first = range.first; first < range.end; first += LW_LANES)
        vectors[vector_count++] = packet_lanes(check, first, range.end);
    Probe around_all = probe_around(vectors, vector_count);
    float extent = float3_largest(aabb_size(around_all.box)) + 2.0f * sqrtf(larger(around_all.reach_squared, 0.0f));
    if (table->count > FLAT_BOXES && extent > JOINT_EXTENT * table->packet_extent)
        return false;

    BroadPhase search = broad_phase_start(table->blocks, table->count);
    for (uint32_t first = 0, near; (near = broad_phase_next(&search, &around_all, &first));) {
        EACH_BIT(place, near) {
            Aabb obstacle = table_aabb(table, first + place);
            uint32_t near_packets[MOST_PACKETS / LW_LANES];
            for (int vector = 0; vector < vector_count; vector++)
                near_packets[vector] = packets_near(vectors + vector, obstacle);
            add_obstacle_candidates(check, table->first_proxy + first + place, range, near_packets);
        }
    }
    return true;
}

static void search_table(TileCheck *check, const ObstacleTable *table, PacketRange range)
{
    if (range.end - range.first <= FEW_PACKETS) {
        search_one_by_one(check, table, range);
    } else if (!search_together(check, table, range)) {
        int middle = (range.first + range.end) / 2;
        search_table(check, table, (PacketRange){range.first, middle});
        search_table(check, table, (PacketRange){middle, range.end});
    }
}

void ISA_NAME(broad_phase_packets)(TileCheck *check)
{
    for (const TableRun *run = check->runs; run < check->runs + check->run_count; run++)
        search_table(check, &run->table, run->packets);
    if (check->candidate_count)
        ISA_NAME(try_candidates)(check);
}
