/* The broad phase for loose spheres: each has an environment of its own, or they lie too far apart for a packet. Their
 * candidates go straight into the queue of pairs. */
#include "cpu/candidates.h"

/* Tests of a sphere against one block of a small table. They are listed first and run later: with every address known,
 * the CPU loads the blocks of many tests at once. */
typedef struct BlockTests {
    int count;
    const AabbBlock *blocks[TILE_ROOM];
    ProxyId first_proxies[TILE_ROOM];
    int32_t spheres[TILE_ROOM];
    int32_t boxes_left[TILE_ROOM]; /* in the table, from this block on */
} BlockTests;

/* Around the centre's move. */
LW_INLINE Aabb centre_aabb(const Tile *tile, int sphere, bool swept)
{
    Float3 start = float3_at(tile->spheres + 4 * (ptrdiff_t)sphere);
    return swept ? aabb_around(start, float3_add(start, float3_at(tile->moves[sphere]))) : (Aabb){start, start};
}

LW_INLINE bool sphere_admits(const Tile *tile, int sphere, ProxyId proxy)
{
    return query_admits(tile->args, tile->envs[sphere], tile->masks[sphere], tile_proxy(tile, proxy));
}

void ISA_NAME(seed_loose_spheres)(TileCheck *check)
{
    Tile *tile = check->tile;
    for (int i = 0; i < check->loose_count; i++) {
        int sphere = check->loose[i];
        const EnvParams *env = query_env(tile->args, tile->world, tile->envs[sphere]);
        if (!env || check->packets->radius[sphere] < 0.0f)
            continue;
        ObstacleTable table = obstacle_table(tile->world, env, tile->checker);
        if (!table.count)
            continue;
        uint32_t index = broad_phase_guess(table.blocks, table.count, centre_aabb(tile, sphere, tile->swept));
        Aabb box = table_aabb(&table, index);
        if (!(box.low.x <= box.high.x)) /* no obstacle is there */
            continue;
        ProxyId seed = check->seeds[sphere] = table.first_proxy + index;
        int count = tile->pair_count;
        tile->pair_proxies[count] = seed;
        tile->pair_spheres[count] = sphere;
        queue_grew(tile, count + (!query_filters(tile->args) || sphere_admits(tile, sphere, seed)));
    }
}

/* Queues a sphere with the obstacles of one block that have a bit in `near`. */
LW_INLINE void queue_block(TileCheck *check, int sphere, ProxyId first_proxy, uint32_t near)
{
    Tile *tile = check->tile;
    if (check->seeded) {
        uint32_t seed = check->seeds[sphere] - first_proxy;
        near &= ~((uint32_t)(seed < BLOCK_BOXES) << seed % BLOCK_BOXES);
    }
    if (query_filters(tile->args))
        EACH_BIT(place, near)
            near ^= (uint32_t)!sphere_admits(tile, sphere, first_proxy + place) << place;
    int count = tile->pair_count;
    fill_words(tile->pair_spheres + count, (uint32_t)sphere, BLOCK_BOXES);
    queue_grew(tile, count + append_bits(tile->pair_proxies + count, first_proxy, near, BLOCK_BOXES));
}

/* As probe_reach_squared, from each sphere's centre. It is NO_GAP for a sphere that is off, bad or settled. */
static void find_reaches(const TileCheck *check, float *reach_squared)
{
    const Tile *tile = check->tile;
    for (int first = 0; first < tile->count; first += LW_LANES) {
        Lanes reach = lanes_load(tile->limits + first) + lanes_load(check->packets->radius + first);
        Lanes squared = lanes_min(lanes_positive(reach) * lanes_positive(reach), lanes_of(FLT_MAX));
        lanes_store(reach_squared + first, lanes_if_under(lanes_of(-INFINITY), reach, squared, lanes_of(NO_GAP)));
    }
}

LW_INLINE uint32_t test_block(const TileCheck *check, const AabbBlock *block, int sphere, float reach_squared,
                              bool swept)
{
    const Packets *packets = check->packets;
    if (swept)
        return block_near(block, &(Probe){centre_aabb(check->tile, sphere, true), reach_squared});
    return block_near_point(block, float3_of(packets->x[sphere], packets->y[sphere], packets->z[sphere]),
                            reach_squared);
}

/* Each round tests one block for each sphere, so that no branch depends on the sizes of the tables. */
LW_INLINE void run_block_tests(TileCheck *check, BlockTests *tests, const float *reach_squared, bool swept)
{
    int32_t near[TILE_ROOM], chosen[TILE_ROOM];
    for (int count = tests->count; count;) {
        for (int i = 0; i < count; i++) {
            int sphere = tests->spheres[i];
            near[i] = (int32_t)test_block(check, tests->blocks[i], sphere, reach_squared[sphere], swept);
        }
        for (int i = 0, hits = list_those_over(0, near, count, chosen); i < hits; i++)
            queue_block(check, tests->spheres[chosen[i]], tests->first_proxies[chosen[i]], (uint32_t)near[chosen[i]]);

        count = list_those_over(BLOCK_BOXES, tests->boxes_left, count, chosen);
        for (int i = 0; i < count; i++) {
            int test = chosen[i];
            tests->blocks[i] = tests->blocks[test] + 1;
            tests->first_proxies[i] = tests->first_proxies[test] + BLOCK_BOXES;
            tests->spheres[i] = tests->spheres[test];
            tests->boxes_left[i] = tests->boxes_left[test] - BLOCK_BOXES;
        }
    }
}

/* It also refuses a sphere whose environment is unusable. */
static void search_large_table(TileCheck *check, int sphere, float reach_squared)
{
    Tile *tile = check->tile;
    const EnvParams *env = query_env(tile->args, tile->world, tile->envs[sphere]);
    if (!env)
        ISA_NAME(reduce_bad_input)(tile, sphere);
    if (!env || reach_squared == NO_GAP)
        return;
    ObstacleTable table = obstacle_table(tile->world, env, tile->checker);
    Probe probe = {centre_aabb(tile, sphere, tile->swept), reach_squared};
    BroadPhase search = broad_phase_start(table.blocks, table.count);
    for (uint32_t first = 0, near; (near = broad_phase_next(&search, &probe, &first));)
        queue_block(check, sphere, table.first_proxy + first, near);
}

/* Lists the first test of each loose sphere whose table is small, and returns how many `others` have a large table or
 * an unusable environment. */
static __attribute__((noinline)) int list_block_tests(const TileCheck *check, const float *reach_squared,
                                                      BlockTests *restrict tests, int32_t *restrict others)
{
    const Tile *tile = check->tile;
    int count = 0, other_count = 0;
    for (int i = 0; i < check->loose_count; i++) {
        int sphere = check->loose[i];
        const EnvParams *env = query_env(tile->args, tile->world, tile->envs[sphere]);
        ObstacleTable table = env ? obstacle_table(tile->world, env, tile->checker) : (ObstacleTable){0};
        if (LW_UNLIKELY(!env || table.count > FLAT_BOXES)) {
            others[other_count++] = sphere;
        } else if (table.count && reach_squared[sphere] != NO_GAP) {
            tests->blocks[count] = table.blocks;
            tests->first_proxies[count] = table.first_proxy;
            tests->spheres[count] = sphere;
            tests->boxes_left[count++] = (int32_t)table.count;
        }
    }
    tests->count = count;
    return other_count;
}

void ISA_NAME(cull_loose_spheres)(TileCheck *check)
{
    float reach_squared[TILE_ROOM];
    find_reaches(check, reach_squared);
    BlockTests tests;
    int32_t others[TILE_SPHERES];
    for (int i = 0, count = list_block_tests(check, reach_squared, &tests, others); i < count; i++)
        search_large_table(check, others[i], reach_squared[others[i]]);
    if (check->tile->swept)
        run_block_tests(check, &tests, reach_squared, true);
    else
        run_block_tests(check, &tests, reach_squared, false);
}
