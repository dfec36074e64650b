/* Concave and open meshes, and solids wholly inside others. */
#include "solids/pairs.h"

enum { POSES = 12 };

static TestSolid mesh_solid(Triangles mesh, double size, bool with_envelope)
{
    TestObstacle obstacle = mesh_obstacle(mesh);
    obstacle.def.scale[0] = obstacle.def.scale[1] = obstacle.def.scale[2] = (float)size;
    random_pose(obstacle.def.pose, 0.5);
    return solid_create(obstacle, with_envelope);
}

/* A ring, or two boxes with a slot between them. Both are within 0.5 of the origin along each axis. */
static Triangles random_concave(void)
{
    if (random_below(3))
        return torus_mesh(3 + random_below(5));
    return joined(box_mesh((Point){-0.5, -0.4, -0.3}, (Point){-0.2, 0.4, 0.3}),
                  box_mesh((Point){0.2, -0.3, -0.4}, (Point){0.5, 0.3, 0.4}));
}

static TestSolid random_solid(double size, bool may_be_round)
{
    static const LwKind kinds[] = {LW_MESH,        LW_CUBOID,   LW_SPHERE,   LW_CAPSULE,
                                   LW_CONVEX_HULL, LW_CYLINDER, LW_ELLIPSOID};
    LwKind kind = kinds[random_below(LENGTH(kinds) - (may_be_round ? 0 : 2))];
    return solid_create(random_obstacle(kind, 0.5, size), random_below(2));
}

/* At any turn, and at a point of the other's frame. */
static void place_at(TestSolid *a, const TestSolid *b, Point point)
{
    solid_turn_to(a, random_turn());
    solid_move(a, minus(moved(motion_at(b->is.def.pose), point), point_at(a->is.def.pose)));
}

static void check_among(TestSolid a, TestSolid b, double spread, int poses)
{
    for (int pose = 0; pose < poses; pose++) {
        place_at(&a, &b, times(random_direction(), random_in(0, spread)));
        if (pose % 3)
            place_near(&a, &b, random_gap() * (random_below(4) ? 0.1 : -0.01));
        double truth = exact_gap(&a.is, &b.is);
        check_pair(&a, &b, truth);
        check_pair(&b, &a, truth);
    }
    solid_release(&a);
    solid_release(&b);
}

Test(meshes, concave_against_concave)
{
    for (int i = 0; i < cases(20); i++)
        check_among(mesh_solid(random_concave(), random_size(0.05, 1), true),
                    mesh_solid(random_concave(), 1, random_below(2)), 0.7, POSES);
}

Test(meshes, concave_against_flat_solids_spheres_and_capsules)
{
    for (int i = 0; i < cases(30); i++)
        check_among(random_solid(random_size(0.01, 1), false), mesh_solid(random_concave(), 1, random_below(2)), 0.7,
                    POSES);
}

Test(meshes, concave_against_cylinders_and_ellipsoids)
{
    for (int i = 0; i < cases(4); i++)
        check_among(
            solid_create(random_obstacle(i % 4 ? LW_CYLINDER : LW_ELLIPSOID, 0.5, random_size(0.02, 0.5)), false),
            mesh_solid(torus_mesh(4), 1, random_below(2)), 0.7, i % 4 ? POSES : 3);
}

Test(meshes, a_large_one_against_a_tiny_solid)
{
    for (int i = 0; i < cases(10); i++)
        check_among(random_solid(random_size(1e-3, 1e-2), false), mesh_solid(random_concave(), 20, random_below(2)), 12,
                    POSES);
}

Test(meshes, on_a_heightfield_or_buried_in_it)
{
    enum { NX = 6, NY = 5 };
    for (int i = 0; i < cases(10); i++) {
        float *heights = ARRAY(float, NX *NY);
        for (int at = 0; at < NX * NY; at++)
            heights[at] = (float)random_in(0, i % 2 ? 0.2 : 1e-4);
        const LwHeightsDef *def =
            test_copy(LW_DEF(LwHeightsDef, .heights = heights, .nx = NX, .ny = NY, .cell_size = 0.3f), sizeof *def);
        TestObstacle terrain = mesh_obstacle(terrain_mesh(def));
        terrain.heights = def;
        check_among(random_solid(0.2, false), solid_create(terrain, false), 0.5, POSES);
    }
}

Test(meshes, a_solid_wholly_inside_another_collides_both_ways)
{
    for (int i = 0; i < cases(100); i++) {
        TestSolid outer = random_solid(1, true), inner = random_solid(random_size(1e-4, 0.01), true);
        for (int tries = 0; tries < 30; tries++) {
            place_at(&inner, &outer, times(random_direction(), random_in(0, 0.5)));
            Point centre = point_at(inner.is.def.pose);
            if (exact_distance(&outer.is, centre, centre).high < -0.015) {
                check_pair(&inner, &outer, 0);
                check_pair(&outer, &inner, 0);
            }
        }
        solid_release(&inner);
        solid_release(&outer);
    }
}

Test(meshes, any_one_of_many_pieces_inside_another_collides)
{
    Triangles row = {0};
    for (int piece = 0; piece < 19; piece++)
        row = joined(row, box_mesh((Point){piece - 0.05, -0.05, -0.05}, (Point){piece + 0.05, 0.05, 0.05}));
    TestSolid pieces = mesh_solid(row, 1, true), ball = mesh_solid(octahedron_mesh(0.4), 1, false);
    for (int piece = 0; piece < 19; piece++) {
        place_at(&ball, &pieces, (Point){piece, 0, 0});
        check_pair(&pieces, &ball, 0);
        check_pair(&ball, &pieces, 0);
    }
    solid_release(&pieces);
    solid_release(&ball);
}

Test(meshes, a_cavity_or_a_mesh_that_is_not_solid_holds_a_free_solid)
{
    TestObstacle hollow = mesh_obstacle(cube_mesh(0.4));
    hollow.def.flags = LW_OBSTACLE_NOT_SOLID;
    for (int i = 0; i < cases(10); i++) {
        TestObstacle shell = i % 2 ? hollow : mesh_obstacle(joined(cube_mesh(0.5), flipped(cube_mesh(0.4), 0, 12)));
        check_among(random_solid(0.1, false), solid_create(shell, random_below(2)), 0.5, POSES);
    }
}

/* The winding number of a cube without one face is a half on that face, so the inside is the whole cube. */
Test(meshes, an_open_one_is_entered_through_its_hole)
{
    int entered = 0;
    for (int i = 0; i < cases(20); i++) {
        TestSolid open = mesh_solid(without(cube_mesh(0.5), 10, 2), 0.5, random_below(2));
        TestSolid a = random_solid(random_size(0.01, 0.2), false);
        TestObstacle closed = open.is;
        closed.mesh = cube_mesh(0.5);
        for (int pose = 0; pose < POSES; pose++) {
            place_at(&a, &open, (Point){random_in(-0.2, 0.2), random_in(-0.2, 0.2), 0.25});
            Point up = turned(motion_at(closed.def.pose), (Point){0, 0, 1});
            double height = dot(up, minus(exact_support(&a.is, times(up, -1)), exact_support(&closed, up)));
            solid_move(&a, times(up, random_size(2e-4, 0.1) * (pose % 2 ? 1 : -1) - height));
            TestObstacle surface = open.is;
            surface.def.flags = LW_OBSTACLE_NOT_SOLID;
            double from_closed = exact_gap(&a.is, &closed), from_surface = exact_gap(&a.is, &surface);
            if (from_closed > 0 && from_closed < SOLID_SLACK)
                continue;
            entered += from_closed == 0 && from_surface > 0;
            check_pair(&a, &open, from_closed > 0 ? from_surface : 0);
            check_pair(&open, &a, from_closed > 0 ? from_surface : 0);
        }
        solid_release(&a);
        solid_release(&open);
    }
    cr_assert_gt(entered, 20);
}

Test(meshes, an_overlap_is_shallow_near_the_touch_and_its_normal_leads_apart)
{
    int overlaps = 0, shallow = 0, parted = 0;
    for (int i = 0; i < cases(20); i++) {
        TestSolid a = random_solid(random_size(0.05, 0.5), false), b = mesh_solid(random_concave(), 1, random_below(2));
        for (int pose = 0; pose < POSES; pose++) {
            place_at(&a, &b, times(random_direction(), random_in(0, 0.7)));
            place_near(&a, &b, 1e-5);
            SolidContact touch = distance_of(&a, &b);
            double push = random_size(3e-5, 3e-3);
            solid_move(&a, times(point_of(touch.normal), -push));
            if (fabs(touch.distance - 1e-5) > 5e-6 || exact_gap(&a.is, &b.is) > 0)
                continue;
            SolidContact overlap = distance_of(&a, &b);
            solid_move(&a, times(point_of(overlap.normal), SOLID_SLACK - overlap.distance));
            overlaps++;
            shallow += overlap.distance > -3 * push - SOLID_SLACK;
            parted += exact_gap(&a.is, &b.is) > 0;
        }
        solid_release(&a);
        solid_release(&b);
    }
    /* A solid that is wedged between two faces has no short way out along one normal. */
    cr_assert(overlaps > 100 && shallow > 0.98 * overlaps && parted > 0.98 * overlaps, "%d, %d shallow, %d parted",
              overlaps, shallow, parted);
}

Test(meshes, a_cloud_s_nearest_point_may_be_inside)
{
    for (int i = 0; i < cases(40); i++) {
        TestSolid a = random_solid(random_size(0.05, 1), true);
        TestSolid cloud = solid_create(random_obstacle(LW_CLOUD, 0.5, 1), false);
        for (int pose = 0; pose < 5; pose++) {
            place_at(&a, &cloud, times(random_direction(), random_in(0, 1)));
            double truth = INFINITY;
            for (int point = 0; point < cloud.is.point_count; point++) {
                Point at = moved(motion_at(cloud.is.def.pose), point_at(cloud.is.points + 3 * point));
                truth = fmin(truth, exact_distance(&a.is, at, at).low - cloud.is.def.radius);
            }
            check_pair(&a, &cloud, fmax(truth, 0));
        }
        solid_release(&a);
        solid_release(&cloud);
    }
}

/* The field is the height over a tilted plane, which trilinear interpolation gives exactly. */
Test(meshes, a_sloping_field_is_least_at_the_lowest_point)
{
    enum { N = 24 };
    const double voxel = 0.05;
    for (int i = 0; i < cases(20); i++) {
        Point slope = random_direction();
        float *values = ARRAY(float, N *N *N);
        for (int at = 0; at < N * N * N; at++) {
            int x = at / (N * N), y = at / N % N, z = at % N;
            values[at] = (float)(voxel * dot(slope, (Point){x - 11.5, y - 11.5, z - 11.5}) + 0.1);
        }
        TestSolid field = solid_create(voxel_obstacle(N, N, N, (float)voxel, values), false),
                  a = random_solid(0.2, true);
        for (int pose = 0; pose < 5; pose++) {
            place_at(&a, &field, times(random_direction(), random_in(0, 0.2)));
            double truth = dot(slope, exact_support(&a.is, times(slope, -1))) + 0.1;
            check_pair_within(&a, &field, (Range){truth, truth}, voxel / 4);
            NEAR(dot(point_of(distance_of(&a, &field).normal), slope), 1, 1e-3);
        }
        solid_release(&a);
        solid_release(&field);
    }
}

/* One cell is low and the rest are high, so the field is least at that cell's centre, if the solid holds it. */
Test(meshes, a_field_s_one_low_cell_is_found_anywhere_inside)
{
    enum { N = 16 };
    float *values = ARRAY(float, N *N *N);
    for (int at = 0; at < N * N * N; at++)
        values[at] = at == (8 * N + 8) * N + 8 ? -0.01f : (float)random_in(0.2, 0.5);
    TestSolid field = solid_create(voxel_obstacle(N, N, N, 0.05f, values), false);
    const Point low_cell = {0.025, 0.025, 0.025};
    for (int i = 0; i < cases(40); i++) {
        TestSolid a = random_solid(0.4, true);
        place_at(&a, &field, times(random_direction(), random_in(0, 0.15)));
        double from_cell = exact_distance(&a.is, low_cell, low_cell).low;
        if (from_cell < 0)
            check_pair_within(&a, &field, (Range){-0.01, -0.01}, 0.05 / 4);
        else if (from_cell > sqrt(3) * 0.05)
            check_pair_within(&a, &field, (Range){0.2, 0.6}, 0.05 / 4);
        solid_release(&a);
    }
    solid_release(&field);
}

/* `a` turns at a steady rate about an axis through its origin, while that origin goes straight. */
Test(meshes, a_sweep_is_proved_free_only_if_it_is_and_always_if_it_is_short)
{
    enum { SAMPLES = 8 };
    int proved = 0, blocked = 0;
    for (int i = 0; i < cases(30); i++) {
        TestSolid a = random_solid(0.3, false);
        TestSolid b = i % 5 ? random_solid(1, false) : solid_create(random_obstacle(LW_CLOUD, 0.5, 1), false);
        for (int pose = 0; pose < 6; pose++) {
            place_at(&a, &b, times(random_direction(), random_in(0, 0.7)));
            double travel = random_size(1e-3, 0.5), angle = random_below(2) ? 0 : random_in(0, 2 * travel);
            place_near(&a, &b, travel * random_size(0.05, 4));
            Point move = times(random_direction(), travel), axis = random_direction();
            TestSolid now = a;
            double least = INFINITY;
            for (int sample = 0; sample <= SAMPLES; sample++) {
                double time = (double)sample / SAMPLES, half = time * angle / 2;
                now = a;
                solid_turn_to(&now,
                              chained((Motion){.w = cos(half), times(axis, sin(half))}, motion_at(a.is.def.pose)));
                solid_move(&now, times(move, time));
                least = fmin(least, exact_gap(&now.is, &b.is));
            }
            const double lever = 0.5;
            double chord_error = lever * angle * angle / 8, clear = least - 1.5 * (travel + 2 * lever * angle);
            cr_assert_not(sweep_proofs(&a, &now, &b, chord_error, least + ACCURACY).any, "case %d, pose %d", i, pose);
            cr_assert(clear <= 0 || sweep_proofs(&a, &now, &b, chord_error, clear).all, "case %d, pose %d", i, pose);
            proved += clear > 0;
            blocked += least == 0;
        }
        solid_release(&a);
        solid_release(&b);
    }
    cr_assert(proved > 5 && blocked > 5, "%d proved, %d blocked", proved, blocked);
}

Test(meshes, sliding_past_at_a_small_gap_takes_one_sweep)
{
    TestSolid slot = solid_create(mesh_obstacle(joined(box_mesh((Point){-1, -1, -0.2}, (Point){1, 1, -0.1001}),
                                                       box_mesh((Point){-1, -1, 0.1001}, (Point){1, 1, 0.2}))),
                                  false);
    TestSolid a = solid_create(mesh_obstacle(cube_mesh(0.1)), true), end = a;
    solid_move(&end, (Point){2, 0.3, 0});
    cr_assert(sweep_proofs(&a, &end, &slot, 0, 5e-5).all);
    solid_move(&end, (Point){-1.5, 0, 1.2e-4});
    cr_assert_not(sweep_proofs(&a, &end, &slot, 0, 1e-6).any);
    solid_release(&a);
    solid_release(&slot);
}
