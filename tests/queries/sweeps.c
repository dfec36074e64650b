#include "support/query.h"

static const float *random_dts(int count)
{
    float *dts = ARRAY(float, count);
    for (int i = 0; i < count; i++)
        dts[i] = (float)random_in(0.2, 1);
    return dts;
}

/* Short and long moves, plain and weighted by speed. */
static void check_sweeps(TestObstacle obstacle, int batch)
{
    TestScene scene = scene_of(obstacle);
    const double strides[] = {0.02, 0.3, 0.3, 1};
    for (int i = 0; i < LENGTH(strides); i++) {
        SphereQuery query = query_swept(random_walks(batch, 3, 2, 0.45, strides[i]), batch, 3, 2);
        query.input.dt = i % 2 ? NULL : random_dts(batch);
        check_scene(&scene, query);
    }
}

Test(sweeps, of_cuboids_match_brute_force)
{
    for (int i = 0; i < 3; i++)
        check_sweeps(random_obstacle(LW_CUBOID, 0.1, 0.8), 16);
}

Test(sweeps, of_cylinders_match_brute_force)
{
    for (int i = 0; i < 3; i++)
        check_sweeps(random_obstacle(LW_CYLINDER, 0.1, 0.8), 16);
}

Test(sweeps, of_spheres_capsules_and_planes_match_brute_force)
{
    check_sweeps(random_obstacle(LW_SPHERE, 0.1, 0.8), 16);
    check_sweeps(random_obstacle(LW_CAPSULE, 0.1, 0.8), 16);
    check_sweeps(random_obstacle(LW_PLANE, 0.1, 0.8), 16);
}

Test(sweeps, of_meshes_match_brute_force)
{
    check_sweeps(mesh_obstacle(torus_mesh(5)), 6);
    check_sweeps(mesh_obstacle(octahedron_mesh(0.4)), 12);
    check_sweeps(random_obstacle(LW_MESH, 0.1, 0.6), 6);
}

Test(sweeps, through_several_environments_of_every_kind_match_brute_force)
{
    TestScene scene = random_scene(3, 8, LW_CLOUD, 0.5, 0.4);
    SphereQuery query = query_swept(random_walks(7, 3, 5, 0.5, 0.15), 7, 3, 5);
    query.input.batch_env_idx = random_indices(7, 3);
    query.input.dt = random_dts(7);
    check_scene(&scene, query);
}

/* Parallel to faces and axes, through corners and centres, and of no length. */
Test(sweeps, between_lattice_points_match_brute_force)
{
    const TestObstacle obstacles[] = {
        {{.kind = LW_CUBOID, .dims = {1, 1, 0.5f}}},
        {{.kind = LW_SPHERE, .radius = 0.5f}},
        {{.kind = LW_CAPSULE, .radius = 0.25f, .base = {0, 0, -0.25f}, .tip = {0, 0, 0.25f}}},
        {{.kind = LW_CYLINDER, .radius = 0.5f, .height = 1}},
        {{.kind = LW_PLANE}},
        mesh_obstacle(cube_mesh(0.5)),
    };
    enum { MOVES = 200 };
    float(*ends)[2][4] = test_memory(sizeof(float[MOVES][2][4]));
    for (int i = 0; i < MOVES; i++)
        for (int axis = 0; axis < 3; axis++) {
            ends[i][0][axis] = 0.25f * (float)(random_below(7) - 3);
            ends[i][1][axis] = random_below(2) ? ends[i][0][axis] : 0.25f * (float)(random_below(7) - 3);
            ends[i][0][3] = ends[i][1][3] = 0.03125f;
        }
    SphereQuery query = query_swept(ends[0][0], MOVES, 2, 1);
    query.sum_gradients = true;
    for (int i = 0; i < LENGTH(obstacles); i++) {
        TestScene scene = scene_of(obstacles[i]);
        check_scene(&scene, query);
    }
}

Test(sweeps, a_point_never_tunnels_through_a_thin_wall)
{
    TestObstacle sheet = mesh_obstacle(without(box_mesh((Point){-1, -1, -1}, (Point){1, 1, 0}), 0, 10)), scan = sheet;
    scan.def.flags = LW_OBSTACLE_NOT_SOLID;
    const TestObstacle walls[] = {{{.kind = LW_CUBOID, .dims = {2, 2, 1e-4f}}},
                                  {{.kind = LW_CYLINDER, .radius = 1, .height = 1e-4f}},
                                  mesh_obstacle(box_mesh((Point){-1, -1, -5e-5}, (Point){1, 1, 5e-5})),
                                  sheet,
                                  scan};
    enum { MOVES = 100 };
    float *spheres = random_spheres(2 * MOVES, 0.6);
    for (int i = 0; i < 2 * MOVES; i++) {
        spheres[4 * i + 1] = i < MOVES ? spheres[4 * i] : spheres[4 * i + 1]; /* over the triangles' shared edge */
        spheres[4 * i + 2] = (float)random_in(0.01, 3) * (i % 2 ? -1.0f : 1.0f);
        spheres[4 * i + 3] = 0;
    }
    SphereQuery query = query_swept(spheres, MOVES, 2, 1);
    query.query.activation = 0;
    for (int wall = 0; wall < LENGTH(walls); wall++)
        for (Devices on = {0}; next_device(&on);) {
            TestScene scene = scene_of(walls[wall]);
            LwWorld *world = scene_world(on.device, &scene);
            const float *hit = query_results(world, &query, QUERY_COLLIDE).view[0].value;
            for (int i = 0; i < MOVES; i++)
                cr_assert(hit[2 * i] == 1 && hit[2 * i + 1] == 0, "%s: wall %d, move %d", on.name, wall, i);
            lw_world_release(world);
        }
}

Test(sweeps, the_gradient_is_at_the_earliest_of_equally_near_points)
{
    const TestObstacle slabs[] = {{{.kind = LW_CUBOID, .dims = {1, 1, 1}}}, mesh_obstacle(cube_mesh(0.5))};
    const float spheres[] = {-1, 0.125f, 1, 0.25f, 1, 0.125f, 1, 0.25f};
    SphereQuery query = query_swept(spheres, 1, 2, 1);
    for (int i = 0; i < LENGTH(slabs); i++)
        for (Devices on = {0}; next_device(&on);) {
            TestScene scene = scene_of(slabs[i]);
            LwWorld *world = scene_world(on.device, &scene);
            LwOutput out = query_results(world, &query, QUERY_DISTANCE).view[0];
            NEAR(out.value[0], 0.25, ACCURACY);
            NEAR(out.gradient[2], 0.75, 1e-3);
            NEAR(out.gradient_next[2], 0.25, 1e-3);
            lw_world_release(world);
        }
}

Test(sweeps, the_gradient_of_a_move_through_a_mesh_leads_out)
{
    TestScene scene = scene_of(mesh_obstacle(cube_mesh(0.5)));
    const float spheres[] = {-2, 0.05f, 0.4f, 0.01f, 1.5f, -0.05f, 0.4f, 0.01f};
    SphereQuery query = query_swept(spheres, 1, 2, 1);
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        LwOutput out = query_results(world, &query, QUERY_DISTANCE).view[0];
        NEAR(out.value[0], -0.11, ACCURACY);
        NEAR(out.gradient[2] + out.gradient_next[2], 1, 1e-3);
        lw_world_release(world);
    }
}
