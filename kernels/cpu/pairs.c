/* Culling, the same for every checker: queues the pairs of a sphere and an obstacle that may matter.
 *
 * Spheres that follow each other in one environment and lie close together go as a packet, one in each lane.
 * The packet's box is tested against the obstacles' boxes, and each survivor's hull against every lane.
 * Other spheres are culled one by one. A distance query starts with a pass that tries one likely obstacle
 * for each sphere, to get a limit to cull with.
 */
#include "cpu/blocks.h"
#include "cpu/tile.h"
#include "shapes/bounds.h"

/* What a pass does. It is a constant wherever these functions are inlined, so the tests on it vanish. */
typedef struct Pass {
    Mode mode;
    bool swept;
    bool seeding;
} Pass;

typedef struct Packet {
    int first;
    Vec3 start, move;
    Lanes radius; /* minus infinity in a lane that is off, bad or settled: it is then near nothing */
    Lanes limit;
} Packet;

/* One checker's obstacles in one environment. */
typedef struct Scene {
    int32_t env;
    bool usable;
    Table table;
    const BoxBlock *blocks;
    const Hull *hulls;
} Scene;

LW_INLINE Scene scene_of(const Tile *tile, int32_t env)
{
    const EnvParams *params = query_env(tile->args, tile->world, env);
    if (LW_UNLIKELY(!params))
        return (Scene){.env = env};
    Table table = lw_ldg(params->tables + tile->checker);
    return (Scene){env, true, table, table_blocks(params, table), table_hulls(params, table)};
}

LW_INLINE void queue_pair(Tile *tile, int sphere, const Hull *hull)
{
    tile->pair_hulls[tile->pair_count] = hull;
    tile->pair_spheres[tile->pair_count++] = sphere;
}

LW_INLINE void drain_if_full(Tile *tile)
{
    if (LW_UNLIKELY(tile->pair_count >= QUEUE_PAIRS))
        ISA_NAME(fold_pairs)(tile);
}

static __attribute__((noinline)) void refuse_lanes(Tile *tile, int first, uint32_t lanes)
{
    EACH_BIT(lane, lanes)
        ISA_NAME(fold_bad_input)(tile, first + (int)lane);
}

LW_INLINE Packet load_packet(Tile *tile, int first, Pass pass)
{
    bool whole = first + LW_LANES <= tile->count;
    Columns spheres = lanes_load_rows(whole ? tile->spheres + 4 * (ptrdiff_t)first : tile->last_spheres[0]);
    Packet packet = {first, columns_xyz(spheres), vec3_zero(), spheres.w, lanes_load(tile->limits + first)};
    Mask good =
        (lanes_abs(spheres.x) + lanes_abs(spheres.y)) + (lanes_abs(spheres.z) + lanes_abs(spheres.w)) < LARGEST_LENGTH;
    if (pass.swept) {
        Columns moves = lanes_load_rows(tile->moves[first]);
        packet.move = columns_xyz(moves);
        good &= moves.w < LARGEST_LENGTH;
    }
    Mask on = spheres.w >= 0.0f;
    if (LW_UNLIKELY(mask_bits(good) != ALL_LANES)) {
        refuse_lanes(tile, first, mask_bits(mask_not(good)));
        packet.start = vec3_select(good, packet.start, vec3_zero());
        packet.move = vec3_select(good, packet.move, vec3_zero());
        on &= good;
    }
    if (pass.mode == MODE_COLLIDE)
        on &= packet.limit >= 0.0f;
    packet.radius = lanes_select(on, spheres.w, lanes_of(-INFINITY));
    return packet;
}

LW_INLINE Probe packet_probe(const Tile *tile, const Packet *packet, Pass pass)
{
    Vec3 low = packet->start, high = packet->start;
    if (pass.swept) {
        Vec3 end = vec3_add(packet->start, packet->move);
        low = vec3_min(low, end);
        high = vec3_max(high, end);
    }
    Lanes radius = packet->radius, minus_radius = -radius;
    Lanes minus_limit = lanes_select(radius >= 0.0f, -packet->limit, lanes_of(0.0f));
    Quad least = lanes_least_of_each(low.x - radius, low.y - radius, low.z - radius,
                                     pass.mode == MODE_DISTANCE ? minus_limit : radius);
    Quad most = -lanes_least_of_each(minus_radius - high.x, minus_radius - high.y, minus_radius - high.z, radius);
    return (Probe){{{least[0], least[1], least[2]}, {most[0], most[1], most[2]}},
                   probe_reach_squared(pass.mode == MODE_DISTANCE ? -least[3] : tile->args->limit)};
}

/* A ball around each lane's whole move. */
typedef struct Balls {
    Vec3 centre;
    Lanes spread;
} Balls;

LW_INLINE Balls packet_balls(const Packet *packet, Pass pass)
{
    if (!pass.swept)
        return (Balls){packet->start, lanes_of(0.0f)};
    /* A little over half, so that rounding cannot hide a touch. */
    return (Balls){vec3_step(packet->start, packet->move, lanes_of(0.5f)), 0.50001f * vec3_length(packet->move)};
}

/* The lanes that the buffer's switches and masks let meet this obstacle. */
LW_INLINE Mask lanes_admitted(const Tile *tile, const Scene *scene, int first, const Hull *hull)
{
    const Detail *detail = hull_detail(hull);
    uint32_t groups = query_enables(tile->args, scene->env, lw_ldg(&detail->slot)) ? lw_ldg(&detail->groups) : 0;
    return ((Ints)lanes_load(tile->masks + first) & (int32_t)groups) != 0;
}

/* Whether a hull's distance is the very distance asked for, and not just a bound on it. */
LW_INLINE bool hulls_are_exact(const Tile *tile, Pass pass)
{
    return !pass.swept && tile->checker == CHECKER_PRIM;
}

/* Queues each lane's nearest hull of a small table, or of the block nearest to the packet. */
LW_INLINE void seed_packet(Tile *tile, const Scene *scene, const Packet *packet, Box box, Pass pass)
{
    uint32_t first = 0, end = scene->table.count;
    if (end > FLAT_BOXES) {
        Float3 middle = box_centre(box);
        first = cull_guess(scene->blocks, end, box_around(middle, middle)) / BLOCK_BOXES * BLOCK_BOXES;
        end = first + BLOCK_BOXES < end ? first + BLOCK_BOXES : end;
    }
    bool filters = query_filters(tile->args);
    Balls balls = packet_balls(packet, pass);
    Lanes least = lanes_of(INFINITY);
    Ints nearest = ints_of(-1);
    for (uint32_t i = first; i < end; i++) {
        Lanes distance = hull_distance(lw_ldg(scene->hulls + i), balls.centre);
        if (filters)
            distance = lanes_select(lanes_admitted(tile, scene, packet->first, scene->hulls + i), distance,
                                    lanes_of(INFINITY));
        nearest = ints_select(distance < least, ints_of((int32_t)i), nearest);
        least = lanes_min(distance, least);
    }
    /* Inside a hull that is not the obstacle itself, its distance says nothing. */
    if (tile->checker != CHECKER_PRIM)
        least = lanes_select(least > balls.spread, least, lanes_of(-FLT_MAX));
    Mask chosen = (least - balls.spread - packet->radius < packet->limit) & (nearest >= 0);
    int32_t *seeds = tile->seeds + packet->first;
    lanes_store(seeds, (Lanes)ints_select(chosen, nearest, (Ints)lanes_load(seeds)));
    EACH_BIT(lane, mask_bits(chosen))
        queue_pair(tile, packet->first + (int)lane, scene->hulls + seeds[lane]);
    drain_if_full(tile);
}

LW_INLINE void cull_packet(Tile *tile, const Scene *scene, Packet packet, Probe probe, Pass pass)
{
    bool filters = query_filters(tile->args);
    Balls balls = packet_balls(&packet, pass);
    Cull cull = cull_start(scene->blocks, scene->table.count);
    for (uint32_t first = 0, bits; (bits = cull_next(&cull, &probe, &first));) {
        EACH_BIT(bit, bits) {
            const Hull *hull = scene->hulls + first + bit;
            Lanes bound =
                obstacle_bound(tile->checker, hull, balls.centre, balls.spread, packet.limit + packet.radius) -
                packet.radius;
            Mask near = bound < packet.limit;
            if (filters)
                near &= lanes_admitted(tile, scene, packet.first, hull);
            if (pass.mode == MODE_DISTANCE)
                near &= (Ints)lanes_load(tile->seeds + packet.first) != (int32_t)(first + bit);
            if (pass.mode != MODE_COST && hulls_are_exact(tile, pass)) {
                packet.limit =
                    lanes_select(near, pass.mode == MODE_DISTANCE ? bound : lanes_of(-INFINITY), packet.limit);
                if (pass.mode == MODE_COLLIDE) {
                    lanes_store(tile->limits + packet.first,
                                lanes_min(packet.limit, lanes_load(tile->limits + packet.first)));
                    continue;
                }
            }
            EACH_BIT(lane, mask_bits(near))
                queue_pair(tile, packet.first + (int)lane, hull);
            drain_if_full(tile);
        }
    }
}

LW_INLINE void check_sphere(Tile *tile, int index, bool on, Pass pass)
{
    Scene scene = scene_of(tile, tile->envs[index]);
    if (LW_UNLIKELY(!scene.usable))
        refuse_lanes(tile, index, 1);
    if (!on || !scene.table.count)
        return;
    const float *sphere = tile->spheres + 4 * (ptrdiff_t)index, *move = tile->moves[index];
    Float3 start = {sphere[0], sphere[1], sphere[2]};
    Box path =
        pass.swept ? box_around(start, float3_add(start, float3_of(move[0], move[1], move[2]))) : (Box){start, start};
    bool filters = query_filters(tile->args);
    if (pass.seeding) {
        uint32_t seed = cull_guess(scene.blocks, scene.table.count, path);
        tile->seeds[index] = (int32_t)seed;
        if (!filters || query_admits(tile->args, scene.env, tile->masks[index], scene.hulls + seed))
            queue_pair(tile, index, scene.hulls + seed);
        drain_if_full(tile);
        return;
    }
    Probe probe = {path, probe_reach_squared(tile->limits[index] + sphere[3])};
    Cull cull = cull_start(scene.blocks, scene.table.count);
    for (uint32_t first = 0, bits; (bits = cull_next(&cull, &probe, &first));) {
        EACH_BIT(bit, bits) {
            const Hull *hull = scene.hulls + first + bit;
            if ((pass.mode != MODE_DISTANCE || (int32_t)(first + bit) != tile->seeds[index]) &&
                (!filters || query_admits(tile->args, scene.env, tile->masks[index], hull)))
                queue_pair(tile, index, hull);
        }
        drain_if_full(tile);
    }
}

/* The lanes in `members`, which share an environment. Returns those to be taken one by one instead. */
LW_INLINE uint32_t check_packet(Tile *tile, const Scene *scene, const Packet *packet, uint32_t members, Pass pass)
{
    if (LW_UNLIKELY(!scene->usable))
        refuse_lanes(tile, packet->first, members);
    bool flat = scene->table.count <= FLAT_BOXES;
    if (!scene->table.count || (pass.mode == MODE_DISTANCE && !pass.seeding && flat && hulls_are_exact(tile, pass)))
        return 0;
    Probe probe = {0};
    if (!pass.seeding || !flat) {
        probe = packet_probe(tile, packet, pass);
        if (!flat && !(probe.box.low.x <= probe.box.high.x))
            return 0;
        if (!flat && float3_largest(box_size(probe.box)) > scene->table.packet_extent)
            return members;
    }
    if (pass.seeding)
        seed_packet(tile, scene, packet, probe.box, pass);
    else
        cull_packet(tile, scene, *packet, probe, pass);
    return 0;
}

/* Returns whether another pass could still find something. */
LW_INLINE bool run_pass(Tile *tile, Pass pass)
{
    bool more = !hulls_are_exact(tile, pass);
    Scene scene = scene_of(tile, tile->envs[0]);
    for (int first = 0; first < tile->count; first += LW_LANES) {
        Packet packet = load_packet(tile, first, pass);
        if (pass.seeding)
            lanes_store(tile->seeds + first, (Lanes)ints_of(-1));
        const int32_t *envs = tile->envs + first;
        Mask like_first = (Ints)lanes_load(envs) == envs[0], like_last = (Ints)lanes_load(envs) == envs[LW_LANES - 1];
        uint32_t alone = 0;
        /* A packet across the end of a batch entry goes twice. One with more environments falls apart. */
        if (mask_bits(like_first | like_last) != ALL_LANES)
            alone = ALL_LANES;
        for (uint32_t left = ~alone & ALL_LANES; left;) {
            Mask members = left == ALL_LANES ? like_first : like_last;
            int32_t env = envs[lowest_bit(left)];
            if (env != scene.env)
                scene = scene_of(tile, env);
            Packet part = packet;
            part.radius = lanes_select(members, packet.radius, lanes_of(-INFINITY));
            alone |= check_packet(tile, &scene, &part, mask_bits(members), pass);
            more |= scene.table.count > FLAT_BOXES;
            left &= ~mask_bits(members);
        }
        uint32_t on = mask_bits(packet.radius >= 0.0f);
        more |= alone != 0;
        EACH_BIT(lane, alone)
            check_sphere(tile, first + (int)lane, on >> lane & 1, pass);
    }
    ISA_NAME(fold_pairs)(tile);
    return more;
}

#define DEFINE_PASS(name, ...)                             \
    static __attribute__((noinline)) bool name(Tile *tile) \
    {                                                      \
        return run_pass(tile, (Pass){__VA_ARGS__});        \
    }

DEFINE_PASS(seed_distance, MODE_DISTANCE, false, true)
DEFINE_PASS(seed_swept_distance, MODE_DISTANCE, true, true)
DEFINE_PASS(cull_distance, MODE_DISTANCE, false, false)
DEFINE_PASS(cull_swept_distance, MODE_DISTANCE, true, false)
DEFINE_PASS(cull_cost, MODE_COST, false, false)
DEFINE_PASS(cull_swept_cost, MODE_COST, true, false)
DEFINE_PASS(cull_collide, MODE_COLLIDE, false, false)
DEFINE_PASS(cull_swept_collide, MODE_COLLIDE, true, false)

void ISA_NAME(check_tile)(Tile *tile)
{
    static bool (*const cull[][2])(Tile *) = {[MODE_DISTANCE] = {cull_distance, cull_swept_distance},
                                              [MODE_COST] = {cull_cost, cull_swept_cost},
                                              [MODE_COLLIDE] = {cull_collide, cull_swept_collide}};
    if (tile->args->mode != MODE_DISTANCE || (tile->swept ? seed_swept_distance(tile) : seed_distance(tile)))
        cull[tile->args->mode][tile->swept](tile);
}
