/* Culling for spheres that make no packet: each has an environment of its own, or they lie far apart. */
#include "cpu/hits.h"

/* A sphere, and what is left of a small table. */
typedef struct Errand {
    const AabbBlock *block;
    const ObstacleProxy *proxies;
    int32_t sphere, left;
} Errand;

enum { AHEAD = 6 }; /* errands whose blocks are on their way into the cache */

LW_INLINE Probe sphere_probe(const Tile *tile, int index, bool swept)
{
    const float *sphere = tile->spheres + 4 * (ptrdiff_t)index;
    Float3 start = float3_at(sphere);
    return (Probe){swept ? aabb_around(start, float3_add(start, float3_at(tile->moves[index]))) : (Aabb){start, start},
                   probe_reach_squared(tile->limits[index] + sphere[3])};
}

LW_INLINE void seed_sphere(Tile *tile, TileBroadPhase *broad_phase, const Scene *scene, int index, Aabb box)
{
    const ObstacleProxy *seed = scene->proxies + broad_phase_guess(scene->blocks, scene->table.count, box);
    broad_phase->seeds[index] = proxy_tag(seed);
    queue_pair_if(tile, !query_filters(tile->args) || query_admits(tile->args, scene->env, tile->masks[index], seed),
                  index, seed);
}

LW_INLINE void add_sphere_hit(Tile *tile, TileBroadPhase *broad_phase, const ObstacleProxy *proxies, uint32_t near,
                              int index)
{
    if (hits_add(&broad_phase->of_spheres, proxies, near, index, 1))
        ISA_NAME(queue_sphere_hits)(tile, broad_phase);
}

/* A block in each round, so that no branch depends on the tables' sizes. */
LW_INLINE void run_errands(Tile *tile, TileBroadPhase *broad_phase, Errand *errands, int count, bool swept)
{
    for (int kept = 0; count; count = kept, kept = 0) {
        for (int i = 0; i < count; i++) {
            Errand errand = errands[i];
            LW_UNROLL
            for (size_t line = 0; line < sizeof(AabbBlock); line += 64)
                __builtin_prefetch((const char *)errands[i + AHEAD < count ? i + AHEAD : i].block + line);
            Probe probe = sphere_probe(tile, errand.sphere, swept);
            add_sphere_hit(tile, broad_phase, errand.proxies, block_near(errand.block, &probe), errand.sphere);
            errands[kept] =
                (Errand){errand.block + 1, errand.proxies + BLOCK_BOXES, errand.sphere, errand.left - BLOCK_BOXES};
            kept += errand.left > BLOCK_BOXES;
        }
    }
}

LW_INLINE void cull_all(Tile *tile, TileBroadPhase *broad_phase, const int32_t *spheres, int count, bool swept,
                        bool seeding)
{
    Errand errands[TILE_ROOM];
    int errand_count = 0;
    for (int i = 0; i < count; i++) {
        int index = spheres[i];
        Scene scene = scene_of(tile, tile->envs[index]);
        if (LW_UNLIKELY(!scene.usable))
            ISA_NAME(reduce_bad_input)(tile, index);
        if (!scene.table.count || !(broad_phase->radius[index] + tile->limits[index] > -INFINITY))
            continue; /* off, bad or settled */
        if (seeding) {
            seed_sphere(tile, broad_phase, &scene, index, sphere_probe(tile, index, swept).box);
        } else if (scene.table.count <= FLAT_BOXES) {
            errands[errand_count++] = (Errand){scene.blocks, scene.proxies, index, (int32_t)scene.table.count};
        } else {
            Probe probe = sphere_probe(tile, index, swept);
            BroadPhase cull = broad_phase_start(scene.blocks, scene.table.count);
            for (uint32_t first = 0, near; (near = broad_phase_next(&cull, &probe, &first));)
                add_sphere_hit(tile, broad_phase, scene.proxies + first, near, index);
        }
    }
    run_errands(tile, broad_phase, errands, errand_count, swept);
}

void ISA_NAME(broad_phase_per_sphere)(Tile *tile, TileBroadPhase *broad_phase, const int32_t *spheres, int count,
                                      bool seeding)
{
    if (seeding)
        cull_all(tile, broad_phase, spheres, count, tile->swept, true);
    else if (tile->swept)
        cull_all(tile, broad_phase, spheres, count, true, false);
    else
        cull_all(tile, broad_phase, spheres, count, false, false);
    ISA_NAME(queue_sphere_hits)(tile, broad_phase);
}
