#include "support/query.h"

static TestObstacle terrain(int nx, int ny, double cell_size, double roughness)
{
    float *heights = ARRAY(float, nx *ny);
    for (int i = 0; i < nx * ny; i++)
        heights[i] = (float)random_in(-roughness, roughness);
    const LwHeightsDef *def = test_copy(
        LW_DEF(LwHeightsDef, .heights = heights, .nx = nx, .ny = ny, .cell_size = cell_size), sizeof(LwHeightsDef));
    TestObstacle obstacle = mesh_obstacle(terrain_mesh(def));
    obstacle.heights = def;
    return obstacle;
}

Test(heightfields, match_brute_force_above_beside_and_below)
{
    const TestObstacle obstacles[] = {terrain(2, 2, 1, 0.3), terrain(2, 7, 0.2, 0.2), terrain(9, 6, 0.15, 0.15),
                                      terrain(4, 4, 0.25, 0)};
    for (int i = 0; i < LENGTH(obstacles); i++) {
        TestScene scene = scene_of(obstacles[i]);
        check_scene(&scene, query_lattice(2, 0.25f));
        random_pose(scene.obstacles->def.pose, 0.1);
        check_scene(&scene, query_of_spheres(random_spheres(100, 0.5), 100));
        check_scene(&scene, query_of_spheres(random_spheres(100, 1.4), 100));
    }
}

Test(heightfields, sweeps_match_brute_force)
{
    TestScene scene = scene_of(terrain(4, 5, 0.25, 0.15));
    check_scene(&scene, query_swept(random_walks(16, 3, 1, 0.5, 0.3), 16, 3, 1));
}

Test(heightfields, cells_are_split_along_the_rising_diagonal_and_the_floor_is_1_m_down)
{
    const float ridge[] = {1, 0, 0, 1};
    TestObstacle obstacle = {.def.kind = LW_MESH,
                             .heights = LW_DEF(LwHeightsDef, .heights = ridge, .nx = 2, .ny = 2, .cell_size = 4)};
    TestScene scene = scene_of(obstacle);
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        NEAR(distance_at(world, 0, 0, 1.5f), 0.5, ACCURACY);
        NEAR(distance_at(world, 0, 0, -0.75f), -0.25, ACCURACY);
        lw_world_release(world);
    }
}

Test(heightfields, a_large_slope_is_its_plane)
{
    enum { SIDE = 200 };
    float *heights = ARRAY(float, SIDE *SIDE);
    for (int x = 0; x < SIDE; x++)
        for (int y = 0; y < SIDE; y++)
            heights[x * SIDE + y] = 0.75f * 0.02f * ((float)x - 0.5f * (SIDE - 1));
    TestScene slope = scene_of(
        (TestObstacle){.def.kind = LW_MESH,
                       .heights = LW_DEF(LwHeightsDef, .heights = heights, .nx = SIDE, .ny = SIDE, .cell_size = 0.02)});
    TestScene plane = scene_of((TestObstacle){{.kind = LW_PLANE, .pose = {0, 0, 0, 3, 0, -1, 0}}});
    for (Devices on = {0}; next_back_end(&on);) {
        LwWorld *world = scene_world(on.device, &slope);
        for (int i = 0; i < 50; i++) {
            const float *at = random_spheres(1, 0.5);
            NEAR(distance_at(world, at[0], at[1], at[2]),
                 exact_distance(plane.obstacles, point_at(at), point_at(at)).low, ACCURACY);
        }
        lw_world_release(world);
    }
}

Test(heightfields, a_height_that_is_not_finite_is_refused)
{
    const float heights[] = {0, 0, NAN, 0};
    LwHeightsDef def = {sizeof def, heights, 2, 2, 1};
    REFUSED(lw_mesh_from_heights(&def, &last_error), NULL, "nan");
    def.nx = 1;
    REFUSED(lw_mesh_from_heights(&def, &last_error), NULL, "2");
}
