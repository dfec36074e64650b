/* Plain spheres against padded obstacles. */
#include "support/query.h"

static TestScene padded_scene(int env_count, int count, LwKind last_kind, double size)
{
    TestScene scene = random_scene(env_count, count, last_kind, 0.6, size);
    for (TestObstacle *obstacle = scene.obstacles; obstacle < scene.obstacles + scene.count; obstacle++)
        obstacle->def.padding = obstacle->env == 1 || random_below(3) == 0 ? 0 : (float)random_in(0, 0.1);
    return scene;
}

Test(padding, is_taken_off_the_distance_to_every_kind)
{
    TestScene scene = padded_scene(3, 8, LW_CLOUD, 0.3);
    SphereQuery query = query_of_spheres(random_spheres(70, 0.7), 70);
    query.input.batch_env_idx = random_indices(70, 3);
    check_scene(&scene, query);
}

Test(padding, holds_in_a_large_table_and_along_sweeps)
{
    TestScene scene = padded_scene(1, 90, LW_CYLINDER, 0.08);
    check_scene(&scene, query_of_spheres(random_walks(2, 20, 1, 0.6, 0.03), 40));
    scene = padded_scene(1, 4, LW_CYLINDER, 0.3);
    check_scene(&scene, query_swept(random_walks(6, 3, 1, 0.6, 0.2), 6, 3, 1));
}
