#include "support/query.h"

static float *scatter(int count, Point reach)
{
    float *points = ARRAY(float, 3 * count);
    for (int i = 0; i < count; i++) {
        points[3 * i] = (float)random_in(-reach.x, reach.x);
        points[3 * i + 1] = (float)random_in(-reach.y, reach.y);
        points[3 * i + 2] = (float)random_in(-reach.z, reach.z);
    }
    return points;
}

static void check_cloud(const float *points, int count)
{
    TestScene scene = scene_of(cloud_obstacle(points, count, count % 2 ? 0.01f : 0));
    random_pose(scene.obstacles->def.pose, 0.1);
    float *spheres = random_spheres(80, 0.7);
    spheres[3] = 4;
    spheres[4] = 3;
    check_scene(&scene, query_of_spheres(spheres, 80));
    check_scene(&scene, query_swept(random_walks(8, 3, 1, 0.6, 0.4), 8, 3, 1));
}

Test(clouds, of_every_small_size_match_brute_force)
{
    const int counts[] = {0, 1, 2, 7, 8, 9, 16, 17, 33, 64, 65, 257, 1025};
    for (int i = 0; i < LENGTH(counts); i++)
        check_cloud(scatter(counts[i], (Point){0.5, 0.5, 0.5}), counts[i]);
}

Test(clouds, of_many_points_match_brute_force)
{
    check_cloud(scatter(10000, (Point){0.6, 0.4, 0.05}), 10000);
}

Test(clouds, that_are_flat_straight_or_all_one_point_match_brute_force)
{
    check_cloud(scatter(700, (Point){0.5, 0.5, 0}), 700);
    check_cloud(scatter(700, (Point){0, 0.5, 0}), 700);
    check_cloud(scatter(701, (Point){0, 0, 0}), 701);
}

Test(clouds, far_outliers_cost_no_accuracy)
{
    float *points = scatter(1500, (Point){0.4, 0.4, 0.4});
    points[30] = 5e4f;
    points[901] = -1e6f;
    check_cloud(points, 1500);
}

Test(clouds, rows_with_a_nan_or_infinity_are_dropped)
{
    float *points = scatter(100, (Point){0.4, 0.4, 0.4});
    for (int i = 0; i < 30; i++)
        points[10 * i] = i % 3 ? NAN : INFINITY;
    check_cloud(points, 100);
    check_cloud(points, 1);
    LwCloud *cloud = lw_cloud_create(LW_DEF(LwCloudDef, .points = points, .point_count = 100), &last_error);
    cr_assert_eq(lw_cloud_info(cloud)->point_count, 70);
    lw_cloud_release(cloud);
}

Test(clouds, a_centre_on_a_point_gets_a_unit_gradient)
{
    const float points[] = {0, 0, 0, 0.25f, 0.25f, 0};
    TestScene scene = scene_of(cloud_obstacle(points, 2, 0.1f));
    check_scene(&scene, query_lattice(1, 0.25f));
    check_unit_gradients(&scene, query_lattice(1, 0.25f));
}

/* In any order. */
static void check_points(const LwCloudDef *def, const Point *expected, int count)
{
    LwCloud *cloud = lw_cloud_create(def, &last_error);
    cr_assert(cloud, "%s", last_error.message);
    const LwCloudInfo *info = lw_cloud_info(cloud);
    cr_assert_eq(info->point_count, count, "%lld points", (long long)info->point_count);
    for (int i = 0; i < count; i++) {
        double nearest = INFINITY;
        for (int k = 0; k < count; k++)
            nearest = fmin(nearest, norm(minus(expected[i], (Point){info->x[k], info->y[k], info->z[k]})));
        NEAR(nearest, 0, 1e-6);
    }
    lw_cloud_release(cloud);
}

Test(depth, pixels_are_projected_through_the_camera)
{
    const float metres[2][3] = {{2, 0, NAN}, {-1, 4, 1}};
    const uint16_t millimetres[2][3] = {{2000, 0, 0}, {0, 4000, 1000}};
    LwCloudDef def = {sizeof def, .depth = metres, .width = 3, .height = 2, .fx = 2, .fy = 4, .cx = 1, .cy = 0.5f};
    const Point points[] = {{-1, -0.25, 2}, {0.5, 0.125, 1}, {0, 0.5, 4}};
    check_points(&def, points, 3);
    def.depth = millimetres;
    def.depth_type = LW_UINT16;
    check_points(&def, points, 3);
    def.max_depth = 3;
    check_points(&def, points, 2);
    def.depth_scale = 0.002f;
    memcpy(def.sensor_pose, (float[]){10, 0, 0, 1, 0, 0, 1}, sizeof def.sensor_pose);
    check_points(&def, &(Point){9.75, 1, 2}, 1);
}

Test(depth, points_on_the_robot_are_dropped)
{
    enum { COUNT = 600, SPHERES = 21 };
    LwCloudDef def = {sizeof def, scatter(COUNT, (Point){0.4, 0.4, 0.4}), COUNT, .exclude_margin = 0.05f,
                      .exclude_count = SPHERES};
    float *spheres = random_spheres(SPHERES, 0.4);
    spheres[7] = -0.01f;
    def.exclude_spheres = spheres;
    random_pose(def.sensor_pose, 0.1);
    Point kept[COUNT];
    int count = 0;
    for (int i = 0; i < COUNT; i++) {
        Point point = kept[count] = moved(motion_at(def.sensor_pose), point_at(def.points + 3 * i));
        bool clear = true;
        for (const float *sphere = spheres; sphere < spheres + 4 * SPHERES; sphere += 4)
            clear &= sphere[3] < 0 || norm(minus(point, point_at(sphere))) > sphere[3] + def.exclude_margin;
        count += clear;
    }
    cr_assert(count < COUNT - 20);
    check_points(&def, kept, count);
}
