/* Fitted spheres against the brute force: they hold the shape, and stand off it no more than they say. */
#include "support/exact.h"

static double distance_to(const TestObstacle *obstacle, Point point)
{
    return exact_distance(obstacle, point, point).low;
}

static double distance_to_spheres(const LwFitInfo *info, Point point)
{
    double least = INFINITY;
    for (const float *sphere = info->spheres; sphere < info->spheres + 4 * (ptrdiff_t)info->sphere_count; sphere += 4)
        least = fmin(least, norm(minus(point, point_at(sphere))) - sphere[3]);
    return least;
}

static Point random_offset(double reach)
{
    float offset[3];
    random_point(offset, reach);
    return point_at(offset);
}

static void check_holds_its_triangles(const TestObstacle *obstacle, const LwFitInfo *info)
{
    for (int face = 0; face < obstacle->mesh.count; face++) {
        const float *corners = obstacle->mesh.corners + 9 * (ptrdiff_t)face;
        for (int step = 0; step < 36; step++) {
            int along = step / 6;
            Point edge = between(point_at(corners), point_at(corners + 3), along / 5.0);
            Point point = moved(motion_at(obstacle->def.pose), between(edge, point_at(corners + 6), step % 6 / 5.0));
            cr_assert_leq(distance_to_spheres(info, point), 0, "face %d sticks out", face);
        }
    }
}

/* No point of the solid is outside the spheres, and no point of their skin is further off than the bulge. */
static void check_fit(const TestObstacle *obstacle, const LwFitInfo *info)
{
    check_holds_its_triangles(obstacle, info);
    double farthest = 0;
    for (int i = 0; i < 6000; i++) {
        const float *sphere = info->spheres + 4 * (ptrdiff_t)random_below(info->sphere_count);
        Point way = random_offset(1), point = plus(point_at(sphere), times(way, (sphere[3] + 1e-6) / norm(way)));
        if (distance_to_spheres(info, point) < 0)
            continue;
        double distance = distance_to(obstacle, point);
        cr_assert_geq(distance, 0, "a point of the solid is outside every sphere");
        farthest = fmax(farthest, distance);
    }
    cr_assert(farthest <= info->bulge + ACCURACY && farthest > 0.8 * info->bulge - 1e-3, "it bulges by %g, not %g",
              farthest, info->bulge);
}

static LwFit *fit_of(const TestObstacle *obstacle, const LwFitDef *def)
{
    LwObstacleDef given = obstacle->def;
    given.size = sizeof given;
    given.mesh = obstacle_mesh(obstacle);
    if (given.kind == LW_CLOUD)
        given.cloud = lw_cloud_create(
            LW_DEF(LwCloudDef, .points = obstacle->points, .point_count = obstacle->point_count), &last_error);
    LwFit *fit = lw_obstacle_fit(&given, def, &last_error);
    lw_mesh_release(given.mesh);
    lw_cloud_release(given.cloud);
    return fit;
}

static void check_budget(TestObstacle obstacle, int32_t count)
{
    random_pose(obstacle.def.pose, 0.5);
    LwFit *fit = fit_of(&obstacle, LW_DEF(LwFitDef, .sphere_count = count));
    cr_assert(fit, "%s", last_error.message);
    cr_assert_leq(lw_fit_info(fit)->sphere_count, count);
    check_fit(&obstacle, lw_fit_info(fit));
    lw_fit_release(fit);
}

Test(fit, spheres_hold_each_primitive)
{
    check_budget((TestObstacle){{.kind = LW_CUBOID, .dims = {0.4f, 0.2f, 0.05f}}}, 7);
    check_budget((TestObstacle){{.kind = LW_CYLINDER, .radius = 0.05f, .height = 0.3f}}, 5);
    check_budget((TestObstacle){{.kind = LW_CAPSULE, .radius = 0.04f, .base = {0.1f, 0, 0}, .tip = {0, 0.3f, 0.1f}}},
                 4);
}

Test(fit, spheres_hold_an_ellipsoid_and_the_hull_of_a_tangle)
{
    check_budget((TestObstacle){{.kind = LW_ELLIPSOID, .radii = {0.3f, 0.1f, 0.04f}}}, 6);
    const float points[][3] = {{0, 0, 0},    {0.4f, 0, 0},      {0, 0.2f, 0}, {0.1f, 0.05f, 0.02f},
                               {0, 0, 0.1f}, {0.4f, 0.2f, 0.1f}};
    check_budget(hull_obstacle(points[0], LENGTH(points)), 6);
}

Test(fit, spheres_hold_every_ball_of_a_cloud)
{
    enum { COUNT = 40 };
    float *points = ARRAY(float, 3 * COUNT);
    for (ptrdiff_t i = 0; i < COUNT; i++)
        random_point(points + 3 * i, 0.1);
    for (int millimetres = 0; millimetres <= 20; millimetres += 20) {
        TestObstacle cloud = cloud_obstacle(points, COUNT, 0.001f * (float)millimetres);
        LwFit *fit = fit_of(&cloud, LW_DEF(LwFitDef, .sphere_count = 5));
        cr_assert(fit, "%s", last_error.message);
        for (ptrdiff_t i = 0; i < COUNT; i++)
            cr_assert_leq(distance_to_spheres(lw_fit_info(fit), point_at(points + 3 * i)), 0);
        check_fit(&cloud, lw_fit_info(fit));
        lw_fit_release(fit);
    }
}

Test(fit, spheres_hold_a_ring_and_a_box_with_a_hole)
{
    check_budget(mesh_obstacle(torus_mesh(6)), 8);
    check_budget(mesh_obstacle(without(box_mesh((Point){0, 0, 0}, (Point){0.5, 0.1, 0.1}), 0, 1)), 5);
}

Test(fit, a_ball_needs_one_sphere)
{
    LwFit *fit = fit_of(&(TestObstacle){{.kind = LW_SPHERE, .radius = 0.1f}}, LW_DEF(LwFitDef, .sphere_count = 9));
    cr_assert_eq(lw_fit_info(fit)->sphere_count, 1);
    NEAR(lw_fit_info(fit)->spheres[3], 0.1, 2e-4);
    lw_fit_release(fit);
}

/* Spheres of radius 0.03 on the axis of a rod of radius 0.02 may be 2 * sqrt(0.03^2 - 0.02^2) apart: nine will do. */
Test(fit, a_bulge_is_kept_with_about_the_fewest_spheres)
{
    TestObstacle rod = {{.kind = LW_CYLINDER, .radius = 0.02f, .height = 0.38f}};
    LwFit *fit = fit_of(&rod, LW_DEF(LwFitDef, .bulge = 0.01f));
    cr_assert(fit, "%s", last_error.message);
    cr_assert_leq(lw_fit_info(fit)->bulge, 0.01f);
    cr_assert_leq(lw_fit_info(fit)->sphere_count, 11);
    check_fit(&rod, lw_fit_info(fit));
    lw_fit_release(fit);
}

Test(fit, what_cannot_be_covered_is_refused)
{
    REFUSED(fit_of(&(TestObstacle){{.kind = LW_PLANE}}, LW_DEF(LwFitDef, .sphere_count = 9)), NULL, "can be");
    TestObstacle empty = cloud_obstacle(NULL, 0, 0);
    REFUSED(fit_of(&empty, LW_DEF(LwFitDef, .sphere_count = 9)), NULL, "empty");
    REFUSED(fit_of(&(TestObstacle){{.kind = LW_SPHERE, .radius = 1}}, NULL), NULL, "sphere_count");
}
