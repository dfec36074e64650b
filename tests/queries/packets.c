/* Spheres that follow each other closely, as a trajectory's do. The CPU groups them into packets, and lets neighbouring
 * packets share one search of the broad phase. */
#include "support/query.h"

/* Longer than half of the CPU's tile, and no multiple of a vector's length. */
enum { CHAIN_SPHERES = 283, CHAINS = 2 };

/* Each batch entry is one sphere on a random walk with steps of up to `stride` along each axis. */
static SphereQuery chains(double stride, bool swept)
{
    const double reach = 0.5;
    SphereQuery query = query_swept(random_walks(CHAINS, CHAIN_SPHERES, 1, reach, stride), CHAINS, CHAIN_SPHERES, 1);
    query.input.flags = swept ? LW_BUFFER_SWEPT : 0;
    return query;
}

static TestScene scene_of_primitives(int env_count, int count, double size)
{
    const double reach = 0.8;
    return random_scene(env_count, count, LW_CYLINDER, reach, size);
}

/* From chains that stay within one block of the table, to those that cross it and have their search split. */
Test(packets, of_any_spread_find_every_obstacle_of_a_large_table)
{
    const double strides[] = {0.005, 0.04, 0.15};
    TestScene scene = scene_of_primitives(1, 150, 0.12);
    for (int i = 0; i < LENGTH(strides); i++)
        check_scene(&scene, chains(strides[i], false));
}

Test(packets, across_the_end_of_a_batch_entry_keep_their_environments_apart)
{
    const int32_t envs[CHAINS] = {1, 0};
    TestScene scene = scene_of_primitives(2, 20, 0.3);
    SphereQuery query = chains(0.03, true);
    query.input.batch_env_idx = envs;
    check_scene(&scene, query);
}

/* Every obstacle is a candidate of every packet, which fills the list of candidates and the queue many times. */
Test(packets, inside_many_obstacles_lose_no_cost)
{
    TestScene scene = {0};
    for (int i = 0; i < 40; i++)
        add_to_scene(&scene, (TestObstacle){{.kind = LW_SPHERE, .radius = 1.0f + 0.01f * (float)i}});
    SphereQuery query = chains(0.005, false);
    query.query.weight = 0.01f;
    check_scene(&scene, query);
}

/* The nearest AABBs are often those of obstacles that a sphere's mask leaves out, so its search has to go further. */
Test(packets, with_masks_find_the_nearest_obstacle_of_their_own_groups)
{
    uint32_t masks[CHAIN_SPHERES];
    for (int i = 0; i < CHAIN_SPHERES; i++)
        masks[i] = 1u << random_below(8);
    TestScene scene = scene_of_primitives(1, 80, 0.15);
    for (int i = 0; i < scene.count; i++)
        scene.obstacles[i].def.groups = 1u << random_below(7); /* the eighth group meets nothing */
    SphereQuery query = chains(0.02, false);
    query.input.sphere_mask = masks;
    query.input.mask_count = CHAIN_SPHERES;
    check_scene(&scene, query);
}
