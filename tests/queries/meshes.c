#include "support/query.h"

/* The library gets `given`, and must answer for `meant`: as it stands, on a lattice whose upward rays run
 * through vertices and along edges, and turned. */
static void check_mended(Triangles given, Triangles meant)
{
    TestScene scene = scene_of(mesh_obstacle(meant));
    scene.obstacles->given = given;
    check_scene(&scene, query_lattice(3, 0.1875f));
    check_scene(&scene, query_lattice(2, 0.25f));
    random_pose(scene.obstacles->def.pose, 0.05);
    check_scene(&scene, query_of_spheres(random_spheres(200, 0.6), 200));
}

static void check_mesh(Triangles mesh)
{
    check_mended(mesh, mesh);
}

static Triangles inward(Triangles mesh)
{
    return flipped(mesh, 0, mesh.count);
}

static void check_distance(Triangles mesh, Point at, double expected)
{
    TestScene scene = scene_of(mesh_obstacle(mesh));
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        NEAR(distance_at(world, (float)at.x, (float)at.y, (float)at.z), expected, ACCURACY);
        lw_world_release(world);
    }
}

Test(meshes, a_cube_is_the_cuboid)
{
    TestObstacle cube = mesh_obstacle(cube_mesh(0.5)), cuboid = {{.kind = LW_CUBOID, .dims = {1, 1, 1}}};
    for (int i = 0; i < 200; i++) {
        Point at = point_at(random_spheres(1, 0.8));
        NEAR(exact_distance(&cube, at, at).low, exact_distance(&cuboid, at, at).low, 1e-9);
    }
    check_mesh(cube.mesh);
}

Test(meshes, a_torus_matches_brute_force)
{
    check_mesh(torus_mesh(8));
}

Test(meshes, a_deep_bvh_matches_brute_force)
{
    TestScene scene = scene_of(mesh_obstacle(torus_mesh(40)));
    random_pose(scene.obstacles->def.pose, 0.05);
    check_scene(&scene, query_of_spheres(random_spheres(100, 0.5), 100));
}

Test(meshes, rays_through_vertices_and_edges_count_once)
{
    check_mesh(octahedron_mesh(0.5));
    check_mesh(octahedron_mesh(0.5625));
    check_mesh(without(octahedron_mesh(0.5625), 0, 1));
}

Test(meshes, centres_on_faces_edges_and_vertices_get_unit_gradients)
{
    const Triangles meshes[] = {cube_mesh(0.5), octahedron_mesh(0.5), without(cube_mesh(0.5), 1, 11)};
    for (int i = 0; i < LENGTH(meshes); i++) {
        TestScene scene = scene_of(mesh_obstacle(meshes[i]));
        check_unit_gradients(&scene, query_lattice(3, 0.25f));
    }
}

Test(meshes, a_sphere_deep_inside_collides)
{
    check_distance(cube_mesh(3), (Point){0.1, 0.2, 0.5}, -2.5);
}

Test(meshes, a_cube_missing_any_face_is_still_solid)
{
    for (int face = 0; face < 6; face++) {
        check_mesh(without(cube_mesh(0.5), 2 * face, 2));
        check_distance(without(cube_mesh(0.5), 2 * face, 2), (Point){0, 0, 0}, -0.5);
    }
}

Test(meshes, a_torus_full_of_holes_follows_the_winding_number)
{
    Triangles torus = torus_mesh(8);
    for (int i = 0; i < 14; i++)
        torus = without(torus, 8 * i, 1);
    check_mesh(torus);
}

/* Its 1,500 boundary edges are too many to be listed, so their BVH is traversed. */
Test(meshes, a_sieve_follows_the_winding_number)
{
    Triangles torus = torus_mesh(40);
    for (int i = 0; i < 500; i++)
        torus = without(torus, 5 * i, 1);
    TestScene scene = scene_of(mesh_obstacle(torus));
    random_pose(scene.obstacles->def.pose, 0.05);
    check_scene(&scene, query_of_spheres(random_spheres(100, 0.4), 100));
}

Test(meshes, one_triangle_has_no_inside)
{
    check_mesh(without(octahedron_mesh(0.5), 1, 7));
    check_mesh(without(cube_mesh(0.5), 0, 10));
}

Test(meshes, an_inside_out_mesh_is_solid)
{
    check_mended(inward(torus_mesh(6)), torus_mesh(6));
    check_mesh(inward(without(cube_mesh(0.5), 10, 2)));
}

Test(meshes, faces_that_point_against_their_neighbours_are_turned)
{
    check_mended(flipped(cube_mesh(0.5), 7, 5), cube_mesh(0.5));
    check_mended(flipped(flipped(torus_mesh(6), 3, 11), 40, 9), torus_mesh(6));
}

Test(meshes, a_cavity_is_free)
{
    Triangles hollow = joined(cube_mesh(0.5), inward(cube_mesh(0.3)));
    check_mesh(hollow);
    check_distance(hollow, (Point){0.1, 0, 0}, 0.2);
    check_mesh(joined(hollow, cube_mesh(0.1)));
}

Test(meshes, overlapping_pieces_are_solid_where_they_overlap)
{
    Triangles a = box_mesh((Point){-0.5, -0.4, -0.3}, (Point){0.2, 0.3, 0.4});
    Triangles b = box_mesh((Point){-0.2, -0.3, -0.45}, (Point){0.5, 0.45, 0.3});
    check_mesh(joined(a, b));
    check_mended(joined(a, inward(b)), joined(a, b));
    check_mesh(joined(cube_mesh(0.5), cube_mesh(0.3)));
}

/* All of its vertices are inside the cupboard's walls, but it is no cavity. */
Test(meshes, an_inward_shelf_that_pokes_into_a_cupboards_walls_is_solid)
{
    Triangles cupboard = joined(box_mesh((Point){-0.5, -0.5, -0.5}, (Point){-0.3, 0.5, 0.5}),
                                box_mesh((Point){0.3, -0.5, -0.5}, (Point){0.5, 0.5, 0.5}));
    Triangles shelf = box_mesh((Point){-0.45, -0.2, -0.1}, (Point){0.45, 0.2, 0.1});
    check_mended(joined(cupboard, inward(shelf)), joined(cupboard, shelf));
    check_distance(joined(cupboard, inward(shelf)), (Point){0.38, 0, 0}, -0.07);
    check_distance(joined(cupboard, inward(shelf)), (Point){0, 0, 0}, -0.1);
}

Test(meshes, a_piece_in_both_orientations_counts_once)
{
    check_mended(joined(torus_mesh(5), inward(torus_mesh(5))), torus_mesh(5));
}

Test(meshes, a_piece_that_is_there_twice_is_solid)
{
    check_mended(joined(cube_mesh(0.5), cube_mesh(0.5)), cube_mesh(0.5));
}

Test(meshes, boxes_that_share_a_face_or_an_edge_are_solid)
{
    Triangles a = box_mesh((Point){-0.5, -0.4, -0.4}, (Point){0.05, 0.1, 0.4});
    check_mesh(joined(a, box_mesh((Point){0.05, -0.4, -0.4}, (Point){0.5, 0.1, 0.4})));
    check_mesh(joined(a, box_mesh((Point){0.05, 0.1, -0.4}, (Point){0.5, 0.4, 0.4})));
}

Test(meshes, triangles_without_area_do_no_harm)
{
    float flat[][9] = {{0.5f, 0.5f, 0.5f, 0.5f, 0.5f, 0.5f, 0.5f, 0.5f, 0.5f},
                       {0.5f, 0.5f, 0.5f, 0.5f, 0.5f, 0.5f, 0.5f, -0.5f, 0.5f},
                       {-0.5f, 0.5f, 0.5f, 0.1f, 0.5f, 0.5f, 0.5f, 0.5f, 0.5f}};
    check_mended(joined((Triangles){flat[0], LENGTH(flat)}, cube_mesh(0.5)), cube_mesh(0.5));
}

Test(meshes, slivers_are_exact)
{
    TestScene scene = scene_of(mesh_obstacle(box_mesh((Point){-2, -1e-4, -1e-4}, (Point){2, 1e-4, 1e-4})));
    random_pose(scene.obstacles->def.pose, 0.05);
    check_scene(&scene, query_of_spheres(random_spheres(200, 1), 200));
}

Test(meshes, one_that_is_not_solid_is_never_negative)
{
    TestScene scene = scene_of(mesh_obstacle(cube_mesh(0.5)));
    scene.obstacles->def.flags = LW_OBSTACLE_NOT_SOLID;
    check_scene(&scene, query_of_spheres(random_spheres(150, 0.7), 150));
    check_scene(&scene, query_swept(random_walks(20, 3, 1, 0.5, 0.3), 20, 3, 1));
}

Test(meshes, scales_may_differ_by_axis_and_mirror)
{
    const float scales[][3] = {{2, 2, 2}, {-1, -1, -1}, {-1, 1, 1}, {0.5f, 1.5f, -3}};
    Triangles lopsided = joined(torus_mesh(4), box_mesh((Point){0.1, 0, 0}, (Point){0.4, 0.2, 0.3}));
    for (int i = 0; i < LENGTH(scales); i++) {
        TestScene scene = scene_of(mesh_obstacle(lopsided));
        memcpy(scene.obstacles->def.scale, scales[i], sizeof scales[i]);
        random_pose(scene.obstacles->def.pose, 0.1);
        check_scene(&scene, query_of_spheres(random_spheres(100, 0.7), 100));
    }
}

Test(meshes, one_drawn_in_millimetres_far_from_its_origin_is_exact)
{
    TestScene scene = scene_of(mesh_obstacle(box_mesh((Point){2000, -300, -200}, (Point){2600, 300, 200})));
    scene.obstacles->def = (LwObstacleDef){.kind = LW_MESH, .pose = {-2.3f}, .scale = {0.001f, 0.001f, 0.001f}};
    check_scene(&scene, query_of_spheres(random_spheres(150, 0.5), 150));
}

Test(meshes, info_describes_the_mended_mesh)
{
    Triangles open = without(cube_mesh(0.5), 0, 2);
    LwMesh *mesh =
        lw_mesh_create(LW_DEF(LwMeshDef, .vertices = open.corners, .vertex_count = 30, .face_count = 10), &last_error);
    const LwMeshInfo *info = lw_mesh_info(mesh);
    cr_assert(info->vertex_count == 8 && info->face_count == 10 && info->boundary_edge_count == 4);
    cr_assert(info->low[0] == -0.5f && info->high[2] == 0.5f);
    lw_mesh_release(mesh);
}
