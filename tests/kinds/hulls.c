#include "support/query.h"

#include <criterion/redirect.h>
#include <stdio.h>

static void check_hull(TestObstacle hull, double reach)
{
    enum { POINTS = 60, WALKS = 5, STEPS = 4 };
    TestScene scene = scene_of(hull);
    SphereQuery points = query_of_spheres(random_spheres(POINTS, reach), POINTS);
    check_scene(&scene, points);
    check_unit_gradients(&scene, points);
    check_scene(&scene, query_swept(random_walks(WALKS, STEPS, 1, reach, reach), WALKS, STEPS, 1));
}

Test(hulls, points_and_moves_match_brute_force_inside_too)
{
    for (int round = 0; round < 6; round++)
        check_hull(random_obstacle(LW_CONVEX_HULL, 0.05, 1.5), 0.45);
}

Test(hulls, a_hull_that_is_not_solid_is_only_its_surface)
{
    TestObstacle room = random_obstacle(LW_CONVEX_HULL, 0.05, 2);
    room.def.flags = LW_OBSTACLE_NOT_SOLID;
    check_hull(room, 0.4);
}

/* The deepest point is not the middle between the crossings. */
Test(hulls, a_move_through_a_hull_gets_its_deepest_point)
{
    const float wedge[][3] = {{0, -5, 0}, {0, 5, 0}, {4, -5, 0}, {4, 5, 0}, {0, -5, 3}, {0, 5, 3}, {1, 0, 1}};
    const float move[][4] = {{-1, 0, 1, 0}, {9, 0, 1, 0}}; /* through the centre of the 3-4-5 triangle's incircle */
    TestScene scene = scene_of(hull_obstacle(wedge[0], LENGTH(wedge)));
    SphereQuery query = query_swept(move[0], 1, 2, 1);
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        NEAR(query_results(world, &query, QUERY_DISTANCE).view->value[0], -1, ACCURACY);
        lw_world_release(world);
    }
}

Test(hulls, a_lattice_of_points_with_many_in_each_face_is_a_box)
{
    SphereQuery lattice = query_lattice(2, 0.25f);
    int64_t count = query_count(&lattice);
    float *points = ARRAY(float, 3 * count);
    for (int64_t i = 0; i < count; i++)
        memcpy(points + 3 * i, lattice.input.spheres + 4 * i, 3 * sizeof(float));
    LwMesh *hull = lw_mesh_convex_hull(points, count, &last_error);
    cr_assert(hull, "%s", last_error.message);
    const LwMeshInfo *info = lw_mesh_info(hull);
    cr_assert(info->vertex_count == 8 && info->face_count == 12 && info->boundary_edge_count == 0);
    double volume = 0;
    for (const int32_t *face = info->faces; face < info->faces + 3 * info->face_count; face += 3) {
        Point at[3];
        for (int i = 0; i < 3; i++)
            at[i] = point_at(info->vertices + 3 * (ptrdiff_t)face[i]);
        volume += dot(at[0], cross(at[1], at[2])) / 6;
    }
    NEAR(volume, 1, 1e-9); /* so its faces point outward */

    TestScene box = scene_of((TestObstacle){.def.kind = LW_CONVEX_HULL, .mesh = cube_mesh(0.5)});
    SphereQuery query = query_lattice(3, 0.25f);
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = lw_world_create(on.device, NULL, &last_error);
        OK(lw_obstacle_set(world, 0, 0, LW_DEF(LwObstacleDef, .kind = LW_CONVEX_HULL, .mesh = hull), &last_error));
        OK(lw_world_commit(world, &last_error));
        check_world(world, on.name, &box, query);
        lw_world_release(world);
    }
    lw_mesh_release(hull);
}

static const float thin_points[][5][3] = {
    {{0, 0, 0}, {0.5f, 0, 0}, {0.1f, 0.1f, 0}, {0.5f, 0.5f, 0}, {-0.25f, 0.5f, 0}},                    /* flat */
    {{0.5f, 0, 0}, {0, 0.5f, 0}, {0, 0, 0.5f}, {0.25f, 0.25f, 0}, {0.5f, 0.5f, -0.5f}},                /* and tilted */
    {{0.3f, 0, 0}, {0, 0.3f, 0}, {0, 0, 0.3f}, {0.1f, 0.1f, 0.1f}, {0.4f, 0.2f, -0.3f}},               /* and rounded */
    {{0, 0, 0}, {0.5f, 0, 0}, {0, 0.5f, 0}, {0.1f, 0.1f, 1e-6f}, {0, 0, 0}},                           /* nearly flat */
    {{0, 0, 0}, {0.5f, 0, 0}, {0, 0.5f, 0}, {0, 0, 0}, {0.5f, 0, 0}},                                  /* a triangle */
    {{0, 0, 0.1f}, {0, 0, -0.5f}, {0, 0, 0}, {0, 0, 0.5f}, {0, 0, 0.2f}},                              /* a line */
    {{0.1f, 0.2f, 0.3f}, {-0.1f, -0.2f, -0.3f}, {0, 0, 0}, {0.03f, 0.06f, 0.09f}, {0.2f, 0.4f, 0.6f}}, /* and rounded */
    {{0, 0, 0}, {1e-7f, 0, 0}, {0, 1e-7f, 0}, {0, 0, 1e-7f}, {1e-8f, 1e-8f, 1e-8f}},                   /* tiny */
};

Test(hulls, flat_collinear_and_tiny_hulls_are_exact_and_qhull_prints_nothing, .init = cr_redirect_stderr)
{
    for (int i = 0; i < LENGTH(thin_points); i++)
        check_hull(hull_obstacle(thin_points[i][0], LENGTH(thin_points[i])), 0.4);
    fflush(stderr);
    cr_assert_stderr_eq_str("");
}

Test(hulls, thin_hulls_load_as_they_were_saved)
{
    enum { POINTS = 30 };
    SphereQuery query = query_of_spheres(random_spheres(POINTS, 0.5), POINTS);
    Devices on = {cpu_with_threads(1), "cpu"};
    for (int i = 0; i < LENGTH(thin_points); i++) {
        TestScene scene = scene_of(hull_obstacle(thin_points[i][0], LENGTH(thin_points[i])));
        LwMesh *mesh = lw_mesh_convex_hull(thin_points[i][0], LENGTH(thin_points[i]), &last_error);
        LwWorld *world = lw_world_create(on.device, NULL, &last_error);
        OK(lw_obstacle_set(world, 0, 0, LW_DEF(LwObstacleDef, .kind = LW_CONVEX_HULL, .mesh = mesh), &last_error));
        check_saved(world, &on, &scene, query);
        lw_world_release(world);
        lw_mesh_release(mesh);
    }
    lw_device_release(on.device);
}

Test(hulls, one_mesh_serves_as_itself_and_as_its_hull)
{
    TestObstacle ring = mesh_obstacle(torus_mesh(8));
    LwMesh *mesh = obstacle_mesh(&ring);
    LwDevice *device = cpu_with_threads(1);
    LwWorld *world = lw_world_create(device, NULL, &last_error);
    OK(lw_obstacle_set(world, 0, 0, LW_DEF(LwObstacleDef, .kind = LW_MESH, .mesh = mesh), &last_error));
    OK(lw_obstacle_set(world, 0, 1, LW_DEF(LwObstacleDef, .kind = LW_CONVEX_HULL, .mesh = mesh, .pose = {5}),
                       &last_error));
    OK(lw_world_commit(world, &last_error));
    cr_assert(distance_at(world, 0, 0, 0) > 0.05 && distance_at(world, 5, 0, 0) < -0.05, "the hull fills the hole");
    LwObstacleDef def = {.size = sizeof def};
    OK(lw_obstacle_get(world, 0, 1, &def, &last_error));
    cr_assert_eq(def.mesh, mesh);
    lw_world_release(world);
    lw_device_release(device);
    lw_mesh_release(mesh);
}

Test(hulls, points_that_make_no_hull_are_refused)
{
    REFUSED(lw_mesh_convex_hull(NULL, 0, &last_error), NULL, "no points");
    REFUSED(lw_mesh_convex_hull((float[]){1, 2, 3, 1, 2, 3}, 2, &last_error), NULL, "two different points");
    REFUSED(lw_mesh_convex_hull((float[]){0, 0, 0, 1, NAN, 3}, 2, &last_error), NULL, "point 1 is (1, nan, 3)");
}
