/* The lists of contacts of plain spheres. */
#include "support/query.h"

#include <stdlib.h>

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double clearance(const TestObstacle *obstacle, const float *sphere)
{
    return exact_distance(obstacle, point_at(sphere), point_at(sphere)).low - sphere[3];
}

static void check_contact(const TestObstacle *obstacle, const float *sphere, const LwOutput *out, int64_t place)
{
    Point first = point_at(out->contact_points + 6 * place), second = point_at(out->contact_points + 6 * place + 3);
    Point normal = point_at(out->contact_normal + 3 * place);
    double distance = clearance(obstacle, sphere);
    NEAR(out->contact_distance[place], distance, ACCURACY);
    NEAR(norm(normal), 1, 1e-5);
    double beside[2], nudge = 1e-4;
    for (int side = 0; side < 2; side++) {
        Point moved = plus(point_at(sphere), times(normal, side ? nudge : -nudge));
        beside[side] = exact_distance(obstacle, moved, moved).low - sphere[3];
    }
    cr_assert(in_range(out->contact_slope[place], slopes_around(beside[0], distance, beside[1], nudge), 4e-3));
    NEAR(norm(minus(plus(first, times(normal, sphere[3])), point_at(sphere))), 0, ACCURACY);
    NEAR(norm(minus(minus(first, second), times(normal, distance))), 0, ACCURACY);
    if (obstacle->def.kind != LW_VOXELS && distance + sphere[3] > 0) /* a field has no surface */
        NEAR(exact_distance(obstacle, second, second).low, 0, 3 * ACCURACY);
}

/* `obstacles` are those of the sphere's environment, in the order of their slots. */
static void check_list(const TestScene *obstacles, const float *sphere, double margin, const LwOutput *out, int64_t row)
{
    double near[200];
    int possible = 0, certain = 0, count = out->contact_count[row];
    for (int slot = 0; sphere[3] >= 0 && slot < obstacles->count; slot++) {
        near[possible] = clearance(obstacles->obstacles + slot, sphere);
        certain += near[possible] < margin - ACCURACY;
        possible += near[possible] < margin + ACCURACY;
    }
    qsort(near, (size_t)possible, sizeof *near, ascending);
    cr_assert(count >= certain && count <= possible, "sphere %lld counts %d, not %d", (long long)row, count, certain);
    NEAR(out->value[row], out->contact_distance[row * out->contact_capacity], 0);
    for (int rank = 0; rank < out->contact_capacity; rank++) {
        int64_t place = row * out->contact_capacity + rank;
        NEAR(out->contact_distance[place], rank < count ? near[rank] : margin, ACCURACY);
        if (rank < count)
            check_contact(obstacles->obstacles + out->contact_obstacle[place], sphere, out, place);
        else
            cr_assert(out->contact_obstacle[place] == LW_NO_OBSTACLE && out->contact_normal[3 * place + 2] == 0 &&
                      out->contact_points[6 * place + 5] == 0);
    }
}

static LwCollisionBuffer *listed(const LwWorld *world, LwBufferDef input, int capacity, double margin)
{
    input.size = sizeof input;
    input.out_buffer = LW_DEF(LwOutput, .contact_capacity = capacity);
    LwCollisionBuffer *buffer = lw_buffer_create(world, &input, &last_error);
    OK(lw_query_contacts(world, buffer, LW_DEF(LwQueryDef, .margin = margin), &last_error));
    return buffer;
}

static void check_lists(int env_count, int per_env, LwKind last_kind, int count, double margin)
{
    enum { CAPACITY = 3 };
    TestScene scene = random_scene(env_count, per_env, last_kind, 0.7, 0.3);
    float *spheres = random_spheres(count, 1.0);
    spheres[4 * 5 + 3] = -1;
    const int32_t *envs = random_indices(count, env_count);
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        LwCollisionBuffer *buffer =
            listed(world, (LwBufferDef){.spheres = spheres, .batch = count, .batch_env_idx = envs}, CAPACITY, margin);
        const LwOutput *out = lw_buffer_output(buffer, LW_CHECKER_COMBINED);
        int overflows = 0;
        for (int row = 0; row < count; row++) {
            check_list(&(TestScene){scene.obstacles + envs[row] * per_env, per_env}, spheres + 4 * row, margin, out,
                       row);
            overflows += out->contact_count[row] > CAPACITY;
        }
        cr_assert(overflows > 0 && overflows < count);
        lw_buffer_release(buffer);
        lw_world_release(world);
    }
}

Test(sphere_contacts, match_brute_force_with_every_checker)
{
    check_lists(2, 12, LW_CONVEX_HULL, 150, 0.4);
}

Test(sphere_contacts, match_brute_force_over_several_tiles_and_a_large_table)
{
    check_lists(1, 150, LW_CYLINDER, 1100, 0.05);
}

Test(sphere_contacts, ties_go_by_slot_and_bad_input_collides)
{
    TestScene scene = {0};
    add_to_scene(&scene, cloud_obstacle((const float[]){0, 0, 0.5f}, 1, 0.25f)); /* its checker comes last */
    for (int i = 0; i < 3; i++)
        add_to_scene(&scene, (TestObstacle){{.kind = LW_SPHERE, .radius = 0.25f, .pose = {0, 0, 0.5f}}});
    const float spheres[] = {0, 0, 0, 0.125f, 0, NAN, 0, 0.1f, 0, 0, 0, 0.1f};
    LwBufferDef input = {.spheres = spheres, .batch = 3, .batch_env_idx = (const int32_t[]){0, 0, 1}};
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        LwCollisionBuffer *buffer = listed(world, input, 2, 0.2);
        const LwOutput *out = lw_buffer_output(buffer, LW_CHECKER_COMBINED);
        cr_assert(out->contact_count[0] == 4 && out->contact_obstacle[0] < out->contact_obstacle[1]);
        cr_assert(out->contact_obstacle[1] == (out->contact_obstacle[0] ? 2 : 1));
        for (int place = 2; place < 6; place++)
            cr_assert(out->contact_count[place / 2] == 3 && out->value[place / 2] == -INFINITY &&
                      out->contact_distance[place] == -INFINITY && out->contact_obstacle[place] == LW_BAD_INPUT);
        REFUSED(lw_buffer_bind(buffer, LW_DEF(LwBufferDef, .out_buffer_mesh = LW_DEF(LwOutput, .contact_capacity = 2)),
                               &last_error),
                LW_ERROR_ARGUMENT, "only out_buffer");
        lw_buffer_release(buffer);
        lw_world_release(world);
    }
}
