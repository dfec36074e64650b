#include "support/query.h"

static void check_kind(LwKind kind)
{
    for (int round = 0; round < 4; round++) {
        TestScene scene = scene_of(random_obstacle(kind, 0.1, 0.8));
        SphereQuery query = query_of_spheres(random_spheres(150, 0.6), 150);
        query.query.activation = round ? query.query.activation : 0;
        check_scene(&scene, query);
    }
}

Test(primitives, cuboids_match_brute_force)
{
    check_kind(LW_CUBOID);
}

Test(primitives, spheres_match_brute_force)
{
    check_kind(LW_SPHERE);
}

Test(primitives, capsules_match_brute_force)
{
    check_kind(LW_CAPSULE);
}

Test(primitives, cylinders_match_brute_force)
{
    check_kind(LW_CYLINDER);
}

Test(primitives, planes_match_brute_force)
{
    check_kind(LW_PLANE);
}

/* These hold the brute force itself to geometry. */
Test(primitives, distances_are_those_worked_out_by_hand)
{
    const struct {
        LwObstacleDef def;
        float point[3], distance;
    } cases[] = {
        {{.kind = LW_CUBOID, .dims = {2, 4, 6}}, {4, 6, 0}, 5},
        {{.kind = LW_CUBOID, .dims = {2, 4, 6}}, {0, 1.5f, 0}, -0.5f},
        {{.kind = LW_CUBOID, .dims = {2, 4, 6}, .pose = {1, 0, 0, 1, 0, 0, 1}}, {4, 0, 0}, 1},
        {{.kind = LW_SPHERE, .radius = 1, .pose = {0, 0, 1}}, {0, 3, 5}, 4},
        {{.kind = LW_CAPSULE, .radius = 1, .base = {-1, 0, 0}, .tip = {1, 0, 0}}, {4, 4, 0}, 4},
        {{.kind = LW_CYLINDER, .radius = 1, .height = 2}, {0, 4, 5}, 5},
        {{.kind = LW_PLANE, .pose = {0, 0, 0, 1, 1, 0, 0}}, {7, 2, 9}, -2},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        TestScene scene = scene_of((TestObstacle){cases[i].def});
        const float *at = cases[i].point;
        NEAR(exact_distance(scene.obstacles, point_at(at), point_at(at)).low, cases[i].distance, 1e-9);
        for (Devices on = {0}; next_device(&on);) {
            LwWorld *world = scene_world(on.device, &scene);
            NEAR(distance_at(world, at[0], at[1], at[2]), cases[i].distance, ACCURACY);
            lw_world_release(world);
        }
    }
}

Test(primitives, centres_on_faces_edges_axes_and_corners_get_unit_gradients)
{
    const TestObstacle obstacles[] = {
        {{.kind = LW_CUBOID, .dims = {1, 1, 1}}},
        {{.kind = LW_CUBOID, .dims = {1, 0.5f, 1.5f}}},
        {{.kind = LW_SPHERE, .radius = 0.5f}},
        {{.kind = LW_CAPSULE, .radius = 0.25f, .base = {0, 0, -0.5f}, .tip = {0, 0, 0.5f}}},
        {{.kind = LW_CAPSULE, .radius = 0.25f, .base = {0, 0, 0.5f}, .tip = {0, 0, -0.5f}}},
        {{.kind = LW_CAPSULE, .radius = 0.25f, .base = {-0.5f, 0, 0}, .tip = {0.5f, 0, 0}}},
        {{.kind = LW_CAPSULE, .radius = 0.25f, .base = {0.25f, 0, 0}, .tip = {0.25f, 0, 0}}},
        {{.kind = LW_CYLINDER, .radius = 0.5f, .height = 1}},
        {{.kind = LW_CYLINDER, .radius = 0.25f, .height = 1.5f}},
        {{.kind = LW_PLANE}},
    };
    SphereQuery query = query_lattice(3, 0.25f);
    for (int i = 0; i < LENGTH(obstacles); i++) {
        TestScene scene = scene_of(obstacles[i]);
        check_scene(&scene, query);
        check_unit_gradients(&scene, query);
    }
}

Test(primitives, thin_long_and_tiny_shapes_are_exact)
{
    const LwObstacleDef defs[] = {
        {.kind = LW_CUBOID, .dims = {4, 4, 1e-4f}},
        {.kind = LW_CUBOID, .dims = {1e-4f, 5, 1e-4f}},
        {.kind = LW_CYLINDER, .radius = 1e-4f, .height = 5},
        {.kind = LW_CYLINDER, .radius = 2, .height = 1e-4f},
        {.kind = LW_CAPSULE, .radius = 1e-4f, .base = {0, 1e-6f, 2}, .tip = {0, 0, -2}},
        {.kind = LW_SPHERE, .radius = 1e-6f},
    };
    for (int i = 0; i < LENGTH(defs); i++) {
        TestScene scene = scene_of((TestObstacle){defs[i]});
        random_pose(scene.obstacles->def.pose, 0.2);
        check_scene(&scene, query_of_spheres(random_spheres(64, 1), 64));
        check_scene(&scene, query_swept(random_walks(16, 4, 1, 0.5, 0.5), 16, 4, 1));
    }
}
