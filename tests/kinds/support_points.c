/* A support point lies on its shape, and a point far along its direction has it as the nearest. */
#define LW_MOST_LANES 1

#include "shapes/hull/support.h"
#include "shapes/primitive/support.h"
#include "support/query.h"
#include "world/kinds.h"

static Point point_of(Float3 v)
{
    return (Point){v.x, v.y, v.z};
}

/* The axes come first, since they are where a support point is one of many. */
static Float3 direction_for(int turn)
{
    float way[3] = {0};
    if (turn < 6)
        way[turn / 2] = turn % 2 ? -1 : 1;
    else
        random_point(way, 1);
    return float3_scale(float3_at(way), 1 / float3_length(float3_at(way)));
}

/* If any point of a convex shape were farther along the direction, a step that way would gain less than its length. */
static void check_support(const TestObstacle *obstacle, Float3 direction, Float3 support)
{
    Point on = point_of(support), beyond = plus(on, point_of(direction));
    NEAR(exact_distance(obstacle, on, on).low, 0, 1e-6);
    NEAR(exact_distance(obstacle, beyond, beyond).low, 1, 1e-6);
}

Test(support_points, of_each_bounded_primitive)
{
    const struct {
        LwObstacleDef def;
        PrimitiveShape shape;
        Float3 size;
    } cases[] = {
        {{.kind = LW_CUBOID, .dims = {1, 2, 3}}, SHAPE_CUBOID, {0.5f, 1, 1.5f}},
        {{.kind = LW_SPHERE, .radius = 2}, SHAPE_CAPSULE, {2, 0, 0}},
        {{.kind = LW_CAPSULE, .radius = 0.5f, .base = {0, 0, -1}, .tip = {0, 0, 1}}, SHAPE_CAPSULE, {0.5f, 0, 1}},
        {{.kind = LW_CYLINDER, .radius = 0.5f, .height = 3}, SHAPE_CYLINDER, {0.5f, 0, 1.5f}},
        {{.kind = LW_ELLIPSOID, .radii = {0.1f, 2, 1}}, SHAPE_ELLIPSOID, {0.1f, 2, 1}},
    };
    for (int i = 0; i < LENGTH(cases); i++)
        for (int turn = 0; turn < 50; turn++) {
            Primitive primitive = {.size = vec3_of(cases[i].size), .shape = cases[i].shape};
            Float3 direction = direction_for(turn);
            check_support(&(TestObstacle){cases[i].def}, direction,
                          vec3_first(primitive_support_point(&primitive, vec3_of(direction))));
        }
}

Test(support_points, of_a_hull)
{
    Float3 points[12];
    for (int i = 0; i < LENGTH(points); i++)
        points[i] = float3_scale(direction_for(6 + i), (float)random_in(0.2, 1));
    TestObstacle hull = hull_obstacle((const float *)points, LENGTH(points));
    for (int turn = 0; turn < 50; turn++) {
        Float3 direction = direction_for(turn);
        check_support(&hull, direction, hull_support_point(points, LENGTH(points), direction));
    }
}

Test(support_points, a_plane_s_aabb_ends_only_along_its_normal)
{
    ObstacleProxy floor = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 2}, .link = SHAPE_PLANE};
    Aabb box = proxy_aabb(floor);
    NEAR(box.high.z, 2, 1e-5);
    cr_assert(float3_largest(box.low) < -LARGEST_LENGTH && smaller(box.high.x, box.high.y) > LARGEST_LENGTH);
}

Test(support_points, a_turned_ellipsoid_s_aabb_is_tight)
{
    /* Turned about z by the angle whose cosine is 0.6. */
    ObstacleProxy proxy = {{0.6f, 0.8f, 0, 1}, {-0.8f, 0.6f, 0, 0}, {0, 0, 1, 0}, {5, 10, 2}, SHAPE_ELLIPSOID};
    Aabb box = proxy_aabb(proxy);
    NEAR(box.high.x, 1 + hypot(3, 8), 1e-4);
    NEAR(box.low.y, -hypot(4, 6), 1e-4);
    NEAR(box.high.z, 2, 1e-4);
}

Test(support_points, the_bounds_of_every_bounded_kind_hold_it)
{
    const Float3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    LwDevice *device = cpu_with_threads(1);
    for (uint32_t kind = 1; lw_kind_info(kind); kind++) {
        TestScene scene = scene_of(random_obstacle(kind, 0.3, 0.8));
        LwWorld *world = scene_world(device, &scene);
        LwObstacleDef def = {.size = sizeof def};
        OK(lw_obstacle_get(world, 0, 0, &def, &last_error));
        Aabb box = obstacle_bounds(&def, axes);
        bool bounded = lw_kind_info(kind)->traits & LW_TRAIT_BOUNDED;
        cr_assert_eq(box.low.x <= box.high.x, bounded);
        cr_assert_lt(float3_largest(aabb_size(box)), 2.5, "%s", lw_kind_info(kind)->name);
        /* The distance to a box around an obstacle is never more than that to the obstacle. */
        for (int turn = 0; turn < 200 && bounded && lw_kind_info(kind)->traits & LW_TRAIT_EXACT; turn++) {
            Float3 at = float3_scale(direction_for(turn), 4), in_box = float3_min(float3_max(at, box.low), box.high);
            cr_assert_leq(float3_length(float3_sub(at, in_box)),
                          exact_distance(scene.obstacles, point_of(at), point_of(at)).low + 1e-5, "%s",
                          lw_kind_info(kind)->name);
        }
        lw_world_release(world);
    }
    lw_device_release(device);
}
