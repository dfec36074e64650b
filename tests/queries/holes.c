/* Moves that get inside an open mesh without crossing a triangle. */
#include "support/query.h"

/* Along x, and open at both ends. */
static Triangles square_tube(double half_length, double half_width)
{
    return without(
        box_mesh((Point){-half_length, -half_width, -half_width}, (Point){half_length, half_width, half_width}), 0, 4);
}

/* Turns the corners themselves, so that no hole lies in a side of the mesh's bounding box. */
static Triangles tilted(Triangles mesh, Motion tilt)
{
    for (float *corner = mesh.corners; corner < mesh.corners + 9 * (ptrdiff_t)mesh.count; corner += 3) {
        Point point = moved(tilt, point_at(corner));
        memcpy(corner, (float[]){(float)point.x, (float)point.y, (float)point.z}, sizeof(float[3]));
    }
    return mesh;
}

static Motion some_tilt(void)
{
    return motion_at((float[]){0, 0, 0, 0.8f, 0.3f, -0.4f, 0.25f});
}

typedef struct Move {
    Point from, to;
} Move;

static SphereQuery query_of_moves(const Move *moves, int count, float radius)
{
    float(*ends)[2][4] = test_memory(sizeof(float[2][4]) * (size_t)count);
    for (int i = 0; i < count; i++) {
        for (int end = 0; end < 2; end++) {
            Point point = end ? moves[i].to : moves[i].from;
            memcpy(ends[i][end], (float[]){(float)point.x, (float)point.y, (float)point.z, radius}, sizeof(float[4]));
        }
    }
    SphereQuery query = query_swept(ends[0][0], count, 2, 1);
    query.query.activation = 0;
    return query;
}

/* Holds every mode on every device to whether the centre gets inside, and returns the last device's distance. */
static double check_move(Triangles mesh, Move move, bool enters)
{
    const float radius = 1e-5f;
    TestScene scene = scene_of(mesh_obstacle(mesh));
    SphereQuery query = query_of_moves(&move, 1, radius);
    double distance = NAN;
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        for (QueryMode mode = 0; mode < QUERY_MODES; mode++) {
            float value = query_results(world, &query, mode).view[0].value[0];
            cr_assert_eq(mode == QUERY_DISTANCE ? value < -radius : value > 0, enters, "%s: mode %d gives %g", on.name,
                         mode, value);
            distance = mode == QUERY_DISTANCE ? value + radius : distance;
        }
        lw_world_release(world);
    }
    return distance;
}

Test(holes, a_move_in_by_one_hole_and_out_by_another_collides)
{
    const double reaches[] = {0.2, 2, 50};
    for (int i = 0; i < LENGTH(reaches); i++) {
        Move move = {{-reaches[i], 0.01, 0}, {1.3 * reaches[i], 0.01, 0}};
        NEAR(check_move(square_tube(0.1, 0.04), move, true), -0.03, ACCURACY);
        move = (Move){moved(some_tilt(), move.from), moved(some_tilt(), move.to)};
        NEAR(check_move(tilted(square_tube(0.1, 0.04), some_tilt()), move, true), -0.03, ACCURACY);
    }
}

Test(holes, the_gradient_of_a_move_in_by_a_hole_and_out_through_a_wall_leads_out)
{
    TestScene scene = scene_of(mesh_obstacle(without(cube_mesh(0.5), 0, 2)));
    SphereQuery query = query_of_moves(&(Move){{-3, 0, 0.4}, {2, 0, 0.4}}, 1, 0.01f);
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        LwOutput out = query_results(world, &query, QUERY_DISTANCE).view[0];
        NEAR(out.value[0], -0.11, ACCURACY);
        NEAR(out.gradient[2] + out.gradient_next[2], 1, 1e-3);
        lw_world_release(world);
    }
}

/* At the centre of a square tube, the two mouths take 2 / pi * asin(w^2 / (w^2 + l^2)) off the winding number. That is
 * a half when l = w * sqrt(sqrt(2) - 1). A tube a little longer has a short stretch of its axis inside. */
Test(holes, the_shortest_stretch_inside_is_found_and_none_is_made_up)
{
    const double half_width = 0.2, critical = half_width * sqrt(sqrt(2) - 1);
    Move move = {moved(some_tilt(), (Point){-1.7, 0, 0}), moved(some_tilt(), (Point){0.06, 0, 0})};
    NEAR(check_move(tilted(square_tube(1.0002 * critical, half_width), some_tilt()), move, true), -half_width,
         ACCURACY);
    NEAR(check_move(tilted(square_tube(0.9998 * critical, half_width), some_tilt()), move, false), half_width,
         ACCURACY);
}

/* The winding number of a box without a lid is a half in the lid's plane. */
Test(holes, a_move_that_skims_a_hole_collides_only_on_its_inner_side)
{
    for (int side = -1; side <= 1; side += 2) {
        double height = 0.5 + side * 1e-4;
        Move move = {moved(some_tilt(), (Point){-0.4, -0.3, 0.5 + 1e-4}),
                     moved(some_tilt(), (Point){0.4, 0.2, height})};
        check_move(tilted(without(cube_mesh(0.5), 10, 2), some_tilt()), move, side < 0);
    }
}

Test(holes, a_long_move_just_over_a_rim_is_free)
{
    Move move = {moved(some_tilt(), (Point){-2, 0.5, 0.5002}), moved(some_tilt(), (Point){2, 0.5, 0.5002})};
    NEAR(check_move(tilted(without(cube_mesh(0.5), 10, 2), some_tilt()), move, false), 2e-4, ACCURACY);
}

/* The least signed distance of many points of the move. It is a range where a winding number is nearly a half. */
static Range sampled_distance(const TestObstacle *obstacle, Move move, int samples)
{
    Range least = {INFINITY, INFINITY};
    for (int i = 0; i <= samples; i++) {
        Point point = between(move.from, move.to, (double)i / samples);
        least = least_of(least, exact_distance(obstacle, point, point));
    }
    return least;
}

static void check_random_moves(Triangles mesh, double reach, int count, int samples)
{
    TestScene scene = scene_of(mesh_obstacle(mesh));
    TestObstacle surface = *scene.obstacles;
    surface.def.flags = LW_OBSTACLE_NOT_SOLID;
    Move *moves = ARRAY(Move, count);
    double *clearance = ARRAY(double, count), *sampled = ARRAY(double, count);
    int passing_through = 0;
    for (int i = 0; i < count; i++) {
        do {
            moves[i] = (Move){point_at(random_spheres(1, reach)), point_at(random_spheres(1, reach))};
            clearance[i] = exact_distance(&surface, moves[i].from, moves[i].to).low;
        } while (clearance[i] < 1e-3 || sampled_distance(scene.obstacles, moves[i], 1).low < 0);
        sampled[i] = sampled_distance(scene.obstacles, moves[i], samples).high;
        passing_through += sampled[i] < 0;
    }
    cr_assert(passing_through > 0 && passing_through < count, "%d moves pass through", passing_through);

    SphereQuery query = query_of_moves(moves, count, 0);
    for (Devices on = {0}; next_back_end(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        const float *distance = query_results(world, &query, QUERY_DISTANCE).view[0].value,
                    *hit = query_results(world, &query, QUERY_COLLIDE).view[0].value;
        for (int i = 0; i < count; i++) {
            bool enters = distance[2 * i] < 0;
            cr_assert_eq(hit[2 * i], enters, "%s: move %d", on.name, i);
            cr_assert(enters ? sampled[i] < 0 || sampled_distance(scene.obstacles, moves[i], 100 * samples).low < 0
                             : sampled[i] > 0 && fabs(distance[2 * i] - clearance[i]) < ACCURACY,
                      "%s: move %d gives %g; its clearance is %g and its samples give %g", on.name, i, distance[2 * i],
                      clearance[i], sampled[i]);
        }
        lw_world_release(world);
    }
}

Test(holes, random_moves_among_a_few_large_holes_agree_with_dense_sampling)
{
    check_random_moves(tilted(square_tube(0.3, 0.3), some_tilt()), 0.7, 400, 100);
    /* Each of its four triangles is there twice over, slightly apart, so its inside swells beyond them. */
    Triangles scraps = joined(without(cube_mesh(0.4), 2, 8), without(cube_mesh(0.38), 2, 8));
    check_random_moves(tilted(scraps, some_tilt()), 0.7, 400, 100);
}

/* Its 1,200 boundary edges are too many to be listed, so their BVH is traversed. */
Test(holes, random_moves_through_a_finely_cut_pipe_agree_with_dense_sampling)
{
    enum { SIDES = 600 };
    float(*quads)[6][3] = test_memory(sizeof(float[SIDES][6][3]));
    const int around[6] = {0, 1, 1, 0, 1, 0}, along[6] = {-1, -1, 1, -1, 1, 1};
    for (int side = 0; side < SIDES; side++) {
        for (int corner = 0; corner < 6; corner++) {
            double angle = 2 * M_PI * ((side + around[corner]) % SIDES) / SIDES;
            memcpy(quads[side][corner],
                   (float[]){0.4f * (float)cos(angle), 0.4f * (float)sin(angle), 0.28f * (float)along[corner]},
                   sizeof(float[3]));
        }
    }
    check_random_moves(tilted((Triangles){quads[0][0], 2 * SIDES}, some_tilt()), 0.6, 40, 20);
}
