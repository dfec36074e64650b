/* Padded obstacles in a sphere query. The pipeline is given spheres that have grown by their environment's greatest
 * padding, so it culls nothing that matters. Each pair then gets back what its own obstacle's padding lacks of that. */
#include "cpu/tile.h"
#include "robot/rules.h"

static const RulesParams *rules_for_sphere(const Tile *tile, int sphere)
{
    const EnvParams *env = world_env(tile->world, tile->envs[sphere]);
    return env ? env_rules(env) : NULL;
}

void ISA_NAME(grow_spheres)(Tile *tile)
{
    memcpy(tile->grown_spheres, tile->spheres, (size_t)tile->count * sizeof tile->grown_spheres[0]);
    for (int sphere = 0; sphere < tile->count; sphere++)
        if (tile->grown_spheres[sphere][3] >= 0.0f)
            tile->grown_spheres[sphere][3] += most_obstacle_padding(rules_for_sphere(tile, sphere));
    tile->spheres = tile->grown_spheres[0];
}

void ISA_NAME(take_back_growth)(Tile *tile)
{
    for (int pair = 0; pair < tile->pair_count; pair++) {
        const RulesParams *rules = rules_for_sphere(tile, tile->pair_spheres[pair]);
        tile->distances[pair] +=
            most_obstacle_padding(rules) - slot_party(rules, proxy_detail(pair_proxy(tile, pair))->slot).padding;
    }
}
