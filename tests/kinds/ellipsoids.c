#include "support/query.h"

static const float hard_radii[][3] = {
    {0.5f, 0.5f, 0.5f},                                                                         /* a ball */
    {0.5f, 0.50001f, 0.4999f},                                                                  /* nearly one */
    {0.75f, 0.5f, 0.25f},      {0.25f, 0.25f, 0.75f}, {0.75f, 0.25f, 0.75f}, {1e-4f, 2, 1e-4f}, /* needles */
    {2, 1e-3f, 1e-6f},         {2, 2, 1e-4f},                                                   /* pancakes */
    {1e-6f, 0.5f, 2},          {1e-6f, 2e-6f, 3e-6f}, {1e-20f, 1, 1e-30f},
};

static TestScene ellipsoid_scene(const float radii[3])
{
    return scene_of((TestObstacle){{.kind = LW_ELLIPSOID, .radii = {radii[0], radii[1], radii[2]}}});
}

Test(ellipsoids, points_and_moves_match_brute_force)
{
    enum { POINTS = 100, WALKS = 6, STEPS = 4 };
    for (int round = 0; round < 4; round++) {
        TestScene scene = scene_of(random_obstacle(LW_ELLIPSOID, 0.1, 0.9));
        check_scene(&scene, query_of_spheres(random_spheres(POINTS, 0.5), POINTS));
        check_scene(&scene, query_swept(random_walks(WALKS, STEPS, 1, 0.4, 0.5), WALKS, STEPS, 1));
    }
}

Test(ellipsoids, needles_and_pancakes_are_exact)
{
    enum { POINTS = 48, WALKS = 4, STEPS = 3 };
    for (int i = 0; i < LENGTH(hard_radii); i++) {
        TestScene scene = ellipsoid_scene(hard_radii[i]);
        random_pose(scene.obstacles->def.pose, 0.2);
        check_scene(&scene, query_of_spheres(random_spheres(POINTS, 1.5), POINTS));
        check_scene(&scene, query_swept(random_walks(WALKS, STEPS, 1, 0.5, 0.5), WALKS, STEPS, 1));
    }
}

Test(ellipsoids, the_centre_the_axes_and_the_planes_between_them_get_exact_distances_and_unit_gradients)
{
    SphereQuery query = query_lattice(2, 0.25f);
    for (int i = 0; i < LENGTH(hard_radii); i++) {
        TestScene scene = ellipsoid_scene(hard_radii[i]);
        check_unit_gradients(&scene, query);
        if (hard_radii[i][0] > 0.1f && hard_radii[i][2] > 0.1f) /* thinner ones are below the brute force's nudge */
            check_scene(&scene, query);
    }
}

/* Crowds the axes and the planes between them. */
static double skewed_coordinate(void)
{
    return random_below(4) ? random_in(-1, 1) * pow(10, -random_below(3) * random_in(0, 4)) : 0;
}

/* A point on the surface's normal has that foot as its nearest point, outside at any distance, and inside as far as the
 * plane across the shortest axis. That plane, with the centres of curvature at its rim, is the solver's hardest case.
 */
Test(ellipsoids, points_along_a_normal_are_as_far_as_they_were_put)
{
    enum { POINTS = 2000 };
    for (int shape = 0; shape < LENGTH(hard_radii); shape++) {
        TestScene scene = ellipsoid_scene(hard_radii[shape]);
        Point radii = point_at(hard_radii[shape]);
        double least = fmin(radii.x, fmin(radii.y, radii.z)), *expected = ARRAY(double, POINTS);
        float(*spheres)[4] = test_memory(POINTS * sizeof *spheres);
        for (int i = 0; i < POINTS; i++) {
            Point way = {skewed_coordinate(), skewed_coordinate(), skewed_coordinate()};
            way = norm(way) > 0 ? times(way, 1 / norm(way)) : (Point){1, 0, 0};
            Point foot = {way.x * radii.x, way.y * radii.y, way.z * radii.z};
            Point normal = {way.x / radii.x, way.y / radii.y, way.z / radii.z};
            double deepest = -least * least * norm(normal);
            expected[i] = i % 2 ? 3 * fabs(skewed_coordinate()) : deepest * (1 - fabs(skewed_coordinate()));
            Point at = plus(foot, times(normal, expected[i] / norm(normal)));
            memcpy(spheres[i], (float[]){(float)at.x, (float)at.y, (float)at.z}, 3 * sizeof(float));
            NEAR(exact_distance(scene.obstacles, at, at).low, expected[i], 1e-7);
        }
        SphereQuery query = query_of_spheres(spheres[0], POINTS);
        for (Devices on = {0}; next_device(&on);) {
            LwWorld *world = scene_world(on.device, &scene);
            QueryResults results = query_results(world, &query, QUERY_DISTANCE);
            for (ptrdiff_t i = 0; i < POINTS; i++) {
                NEAR(results.view->value[i], expected[i], ACCURACY / 10);
                NEAR(norm(point_at(results.view->gradient + 3 * i)), 1, 1e-5);
            }
            lw_world_release(world);
        }
    }
}

Test(ellipsoids, a_result_has_the_same_bits_whatever_shares_its_batch)
{
    enum { POINTS = 64 };
    TestScene scene = ellipsoid_scene((float[]){0.75f, 0.5f, 0.05f});
    float *spheres = random_spheres(POINTS, 0.7);
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        SphereQuery all = query_of_spheres(spheres, POINTS);
        QueryResults together = query_results(world, &all, QUERY_DISTANCE);
        for (ptrdiff_t i = 0; i < POINTS; i++) {
            SphereQuery one = query_of_spheres(spheres + 4 * i, 1);
            QueryResults alone = query_results(world, &one, QUERY_DISTANCE);
            cr_assert_eq(alone.view->value[0], together.view->value[i], "%s", on.name);
            cr_assert_arr_eq(alone.view->gradient, together.view->gradient + 3 * i, 3 * sizeof(float));
        }
        lw_world_release(world);
    }
}
