/* The cases in which GJK goes wrong in float32. */
#include "solids/pairs.h"

enum { POSES = 25 };

static const LwKind convex_kinds[] = {LW_CUBOID, LW_SPHERE, LW_CAPSULE, LW_CYLINDER, LW_ELLIPSOID, LW_CONVEX_HULL};

static TestSolid random_convex(double size)
{
    return solid_create(random_obstacle(convex_kinds[random_below(LENGTH(convex_kinds))], 0.5, size), true);
}

/* A solid of these full sizes, as one of the kinds that have a flat top and bottom. */
static TestSolid random_slab(Point size, bool may_be_round)
{
    Point half = times(size, 0.5);
    TestObstacle slab = mesh_obstacle(box_mesh(times(half, -1), half));
    int form = random_below(may_be_round ? 4 : 3);
    if (form == 1)
        slab.def.kind = LW_CONVEX_HULL;
    if (form == 2)
        slab = (TestObstacle){{.kind = LW_CUBOID, .dims = {(float)size.x, (float)size.y, (float)size.z}}};
    if (form == 3)
        slab = (TestObstacle){{.kind = LW_CYLINDER, .radius = (float)half.x, .height = (float)size.z}};
    random_pose(slab.def.pose, 0.5);
    return solid_create(slab, random_below(2));
}

static Point random_sizes(double least, double most)
{
    return (Point){random_size(least, most), random_size(least, most), random_size(least, most)};
}

static Motion turn_about(Point axis, double angle)
{
    return (Motion){{0, 0, 0}, cos(angle / 2), times(axis, sin(angle / 2))};
}

/* The hull of points in a box, some of whose sizes may be zero, and which is turned within the hull's frame. */
static TestSolid random_hull(Point size)
{
    int count = 3 + random_below(6);
    float *points = ARRAY(float, 3 * count);
    Motion turn = size.y > 0 && random_below(2) ? random_turn() : (Motion){.w = 1};
    for (int i = 0; i < count; i++) {
        Point at =
            turned(turn, (Point){random_in(-1, 1) * size.x, random_in(-1, 1) * size.y, random_in(-1, 1) * size.z});
        memcpy(points + 3 * i, (float[]){(float)at.x, (float)at.y, (float)at.z}, sizeof(float[3]));
    }
    TestObstacle hull = hull_obstacle(points, count);
    random_pose(hull.def.pose, 0.5);
    return solid_create(hull, true);
}

/* Both ways round, where their highest and lowest points face each other. */
static void check_facing(TestSolid a, TestSolid b)
{
    for (int pose = 0; pose < POSES; pose++) {
        double gap = random_gap();
        solid_turn_to(&a, random_turn());
        place_over(&a, &b, random_direction(), gap);
        check_pair(&a, &b, gap);
        check_pair(&b, &a, gap);
    }
    solid_release(&a);
    solid_release(&b);
}

/* Likewise where a corner faces a face, or edges cross, or they just overlap. */
static void check_beside(TestSolid a, TestSolid b, double spread)
{
    for (int pose = 0; pose < POSES; pose++) {
        solid_turn_to(&a, random_turn());
        solid_move(&a, plus(minus(point_at(b.is.def.pose), point_at(a.is.def.pose)),
                            times(random_direction(), random_in(0, spread))));
        place_near(&a, &b, random_gap() * (random_below(4) ? 1 : -0.01));
        double truth = exact_gap(&a.is, &b.is);
        check_pair(&a, &b, truth);
        check_pair(&b, &a, truth);
    }
    solid_release(&a);
    solid_release(&b);
}

Test(convex, every_two_kinds_near_a_touch)
{
    for (int i = 0; i < cases(60); i++)
        check_facing(random_convex(random_size(0.02, 1)), random_convex(random_size(0.02, 1)));
}

Test(convex, corners_on_faces_and_crossed_edges)
{
    for (int i = 0; i < cases(20); i++)
        check_beside(random_hull(random_sizes(0.02, 0.5)), random_slab(random_sizes(0.02, 1), false), 0.5);
}

Test(convex, parallel_and_nearly_parallel_faces)
{
    for (int i = 0; i < cases(60); i++) {
        Point a_size = random_sizes(0.01, 1), b_size = times(random_sizes(1.1, 3), hypot(a_size.x, a_size.y));
        TestSolid a = random_slab(a_size, true), b = random_slab(b_size, true);
        if (random_below(2))
            solid_turn_to(&b, (Motion){.w = 1});
        Motion frame = motion_at(b.is.def.pose);
        Point up = turned(frame, (Point){0, 0, 1}), top = moved(frame, (Point){0, 0, b_size.z / 2});
        for (int pose = 0; pose < POSES; pose++) {
            /* The lowest point of `a` is put over the top face of `b`, and the rest of `a` may overhang. */
            Motion spin = turn_about((Point){0, 0, 1}, random_below(2) ? M_PI_2 * random_below(4) : random_in(0, 7));
            Motion tilt = turn_about(random_direction(), random_below(2) ? 0 : random_size(1e-8, 1e-2));
            solid_turn_to(&a, chained(frame, chained(tilt, spin)));
            Point spot = turned(frame, (Point){random_in(-0.35, 0.35) * b_size.x,
                                               random_in(-0.35, 0.35) * fmin(b_size.x, b_size.y), 0});
            double gap = random_gap() * (random_below(4) ? 1 : -0.01);
            solid_move(&a, minus(plus(plus(top, spot), times(up, gap)), exact_support(&a.is, times(up, -1))));
            double truth = gap < -1e-6 ? 0 : fmax(gap, 1e-9);
            check_pair(&a, &b, truth);
            check_pair(&b, &a, truth);
        }
        solid_release(&a);
        solid_release(&b);
    }
}

Test(convex, parallel_edges_and_sides)
{
    for (int i = 0; i < cases(30); i++) {
        TestSolid a = random_slab(random_sizes(0.01, 1), true), b = random_slab(random_sizes(0.01, 1), true);
        Motion frame = motion_at(b.is.def.pose);
        for (int pose = 0; pose < POSES; pose++) {
            Motion tilt = turn_about(random_direction(), random_below(2) ? 0 : random_size(1e-8, 1e-2));
            solid_turn_to(&a, chained(frame, chained(tilt, turn_about((Point){0, 0, 1}, random_in(0, 7)))));
            double gap = random_gap(), angle = random_in(0, 7);
            place_over(&a, &b, turned(frame, (Point){cos(angle), sin(angle), 0}), gap);
            check_pair(&a, &b, gap);
        }
        solid_release(&a);
        solid_release(&b);
    }
}

Test(convex, slivers)
{
    for (int i = 0; i < cases(15); i++) {
        Point needle = {random_size(0.1, 1), random_size(1e-7, 1e-3), random_size(1e-7, 1e-2)};
        check_facing(random_slab(needle, true), random_convex(0.3));
        check_beside(random_hull(needle), random_below(2) ? random_hull(needle) : random_slab(needle, false), 0.1);
    }
}

Test(convex, flat_hulls)
{
    for (int i = 0; i < cases(15); i++) {
        Point flat = {random_size(0.02, 1), random_below(4) ? random_size(0.02, 1) : 0, 0};
        check_facing(random_hull(flat), random_convex(0.3));
        check_beside(random_hull(flat), random_hull(random_below(2) ? flat : random_sizes(0.02, 0.5)), 0.1);
    }
}

Test(convex, flat_hulls_in_one_plane)
{
    const float square[] = {-0.25f, -0.25f, 0, 0.25f, -0.25f, 0, 0.25f, 0.25f, 0, -0.25f, 0.25f, 0};
    TestSolid a = solid_create(hull_obstacle(square, 4), true), b = solid_create(hull_obstacle(square, 4), true);
    for (int i = 0; i < cases(200); i++) {
        Motion frame = random_below(2) ? random_turn() : (Motion){.w = 1};
        solid_turn_to(&b, frame);
        solid_turn_to(&a, chained(frame, turn_about((Point){0, 0, 1}, random_below(2) ? 0 : random_in(0, 7))));
        Point place = turned(frame, (Point){random_in(-0.7, 0.7), random_in(-0.7, 0.7), 0});
        solid_move(&a, minus(place, point_at(a.is.def.pose)));
        check_pair(&a, &b, exact_gap(&a.is, &b.is));
    }
    solid_release(&a);
    solid_release(&b);
}

Test(convex, large_against_tiny)
{
    for (int i = 0; i < cases(15); i++) {
        check_facing(random_convex(random_size(1e-4, 1e-2)), random_convex(random_size(3, 20)));
        check_beside(random_hull(random_sizes(1e-4, 1e-2)), random_slab(random_sizes(3, 20), false), 10);
    }
}

Test(convex, on_a_plane_or_a_floor_a_kilometre_wide)
{
    TestSolid floors[] = {
        solid_create((TestObstacle){{.kind = LW_PLANE}}, false),
        solid_create((TestObstacle){{.kind = LW_CUBOID, .dims = {1000, 1000, 2}, .pose = {0, 0, -1}}}, false)};
    for (int i = 0; i < cases(200); i++) {
        TestSolid a = random_convex(random_size(0.01, 1));
        double gap = random_gap() * (i % 3 ? 1 : -1);
        solid_move(&a, (Point){0, 0, gap - exact_support(&a.is, (Point){0, 0, -1}).z});
        check_pair(&a, floors + i % 2, gap < -1e-6 ? 0 : fmax(gap, 1e-9));
        NEAR(distance_of(&a, floors + i % 2).distance, gap, SOLID_SLACK);
        solid_release(&a);
    }
    solid_release(floors);
    solid_release(floors + 1);
}

Test(convex, an_overlap_is_shallow_near_the_touch_and_its_normal_leads_apart)
{
    for (int i = 0; i < cases(40); i++) {
        TestSolid a = random_convex(random_size(0.05, 1)), b = random_convex(random_size(0.05, 1));
        for (int pose = 0; pose < POSES; pose++) {
            double push = random_size(1e-6, 0.05);
            solid_turn_to(&a, random_turn());
            place_over(&a, &b, random_direction(), -push);
            SolidContact contact = distance_of(&a, &b);
            if (push < 1e-4)
                cr_assert(contact.distance > -10 * push - SOLID_SLACK, "%g after a push of %g", contact.distance, push);
            /* Along the normal, the solids' extents overlap by no more than the depth. */
            Point normal = unit(point_of(contact.normal));
            NEAR(dot(normal, minus(exact_support(&a.is, times(normal, -1)), exact_support(&b.is, normal))),
                 contact.distance, ACCURACY);
        }
        solid_release(&a);
        solid_release(&b);
    }
}

Test(convex, a_pose_that_is_not_finite_is_never_free)
{
    TestSolid a = random_convex(0.1), b = random_convex(0.1);
    solid_move(&a, (Point){5, 0, 0});
    for (int number = 0; number < 14; number++) {
        TestSolid pair[] = {a, b};
        pair[number / 7].is.def.pose[number % 7] = number % 2 ? NAN : INFINITY;
        cr_assert(distance_of(pair, pair + 1).distance < 0);
        cr_assert_not(sweep_proofs(&a, pair, pair + 1, 0, 1e-6).any);
    }
    solid_release(&a);
    solid_release(&b);
}
