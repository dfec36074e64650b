#include "contact_lists.h"

#include "test_rules.h"

#include <stdlib.h>

/* Radians or metres. */
#define NUDGE 1e-5

typedef struct Pair {
    double distance;
    int link, other_link, shape, other_shape;
    const TestObstacle *obstacle; /* NULL between two shapes */
    double length;                /* what rules take off the distance */
} Pair;

typedef struct Pairs {
    Pair *items; /* nearest first */
    int count;
} Pairs;

static double pair_distance(const Pair *pair, const Ball *balls)
{
    const Ball *own = balls + pair->shape;
    if (pair->obstacle)
        return exact_distance(pair->obstacle, own->centre, own->centre).low - own->radius - pair->length;
    return norm(minus(own->centre, balls[pair->other_shape].centre)) - own->radius - balls[pair->other_shape].radius -
           pair->length;
}

static int by_distance(const void *a, const void *b)
{
    return (((const Pair *)a)->distance > ((const Pair *)b)->distance) -
           (((const Pair *)a)->distance < ((const Pair *)b)->distance);
}

static bool share_links(const Pair *a, const Pair *b)
{
    return a->link == b->link && a->other_link == b->other_link && a->obstacle == b->obstacle;
}

/* All that are within the margin, or nearly. */
static Pairs near_pairs(const RobotCase *robot_case, int64_t row)
{
    static Ball balls[MOST_BALLS];
    static Pair found[1 << 15];
    const LwRobotBufferDef *input = &robot_case->input;
    const TestScene *scene = &robot_case->scene;
    Configuration configuration = configuration_at(robot_case, row);
    int32_t env = env_of(robot_case, row);
    int ball_count = exact_balls(robot_case, env, &configuration, balls), count = 0;
    for (int i = 0; i < ball_count; i++)
        for (int j = -scene->count; j < i; j++) { /* the obstacles, then the earlier balls */
            Pair pair = {0, balls[i].link, -1, i, -1, j < 0 ? scene->obstacles + scene->count + j : NULL};
            if (j >= 0)
                pair = balls[i].link < balls[j].link ? (Pair){0, balls[i].link, balls[j].link, i, j}
                                                     : (Pair){0, balls[j].link, balls[i].link, j, i};
            pair.length = j >= 0 ? exact_length_in_self(robot_case, env, balls + i, balls + j)
                                 : exact_length_in_world(robot_case, balls + i, pair.obstacle);
            bool checked =
                j >= 0 ? pair.length < INFINITY
                       : pair.length < INFINITY && balls[i].radius >= 0 &&
                             exact_meets(pair.obstacle, env, input->sphere_mask ? input->sphere_mask[i] : ~0u,
                                         input->enable_obs_env, input->enable_env_count, input->enable_slot_count);
            if (checked && (pair.distance = pair_distance(&pair, balls)) < robot_case->query.margin + ACCURACY)
                found[count++] = pair;
            cr_assert(count < LENGTH(found));
        }
    qsort(found, (size_t)count, sizeof *found, by_distance);
    return (Pairs){test_copy(found, sizeof *found * (size_t)count), count};
}

static Pairs nearest_of_each_link_pair(Pairs all)
{
    Pairs kept = {ARRAY(Pair, all.count), 0};
    for (int i = 0; i < all.count; i++) {
        bool seen = false;
        for (int j = 0; j < kept.count; j++)
            seen |= share_links(all.items + i, kept.items + j);
        if (!seen)
            kept.items[kept.count++] = all.items[i];
    }
    return kept;
}

static const Pair *named_pair(const Pairs *pairs, const LwRobotOutput *out, int64_t place)
{
    const int32_t *links = out->contact_links + 2 * place, *shapes = out->contact_shapes + 2 * place;
    for (const Pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++)
        if (pair->link == links[0] && pair->other_link == links[1] && pair->shape == shapes[0] &&
            pair->other_shape == shapes[1] &&
            out->contact_obstacle[place] == (pair->obstacle ? pair->obstacle->slot : -1))
            return pair;
    cr_assert_fail("row %lld names links %d, %d, shapes %d, %d and obstacle %d, which are no near pair",
                   (long long)place, links[0], links[1], shapes[0], shapes[1], out->contact_obstacle[place]);
    return NULL;
}

static void check_geometry(const Pair *pair, const Ball *balls, const LwRobotOutput *out, int64_t place)
{
    Point first = point_at(out->contact_points + 6 * place), second = point_at(out->contact_points + 6 * place + 3);
    Point normal = point_at(out->contact_normal + 3 * place);
    const Ball *own = balls + pair->shape;
    NEAR(out->contact_distance[place], pair->distance, ACCURACY);
    NEAR(norm(normal), 1, 1e-5);
    NEAR(norm(minus(minus(first, second), times(normal, pair->distance))), 0, ACCURACY);
    /* One of the two points stands off its shape by the pair's padding and margin. */
    if (pair->obstacle || norm(minus(first, own->centre)) > own->radius + pair->length / 2)
        first = plus(first, times(normal, pair->length));
    else
        second = minus(second, times(normal, pair->length));
    NEAR(norm(minus(plus(first, times(normal, own->radius)), own->centre)), 0, ACCURACY);
    if (!pair->obstacle)
        NEAR(norm(minus(second, balls[pair->other_shape].centre)), balls[pair->other_shape].radius, ACCURACY);
    else if (pair->obstacle->def.kind != LW_VOXELS &&
             pair->distance + pair->length + own->radius > 0) /* a field has no surface */
        NEAR(exact_distance(pair->obstacle, second, second).low, 0, 3 * ACCURACY);
}

static void check_jacobian(const RobotCase *robot_case, int64_t row, const Pair *pair, const float *jacobian)
{
    static Ball balls[MOST_BALLS];
    for (int joint = 0; joint < robot_case->test_robot->joint_count; joint++) {
        double beside[2];
        for (int side = 0; side < 2; side++) {
            Configuration configuration = configuration_at(robot_case, row);
            configuration.q[joint] += side ? NUDGE : -NUDGE;
            exact_balls(robot_case, env_of(robot_case, row), &configuration, balls);
            beside[side] = pair_distance(pair, balls);
        }
        Range slopes = slopes_around(beside[0], pair->distance, beside[1], NUDGE);
        cr_assert(in_range(jacobian[joint], slopes, 4e-3), "row %lld, joint %d: %g, not from %g to %g", (long long)row,
                  joint, jacobian[joint], slopes.low, slopes.high);
    }
}

static void check_unused(const RobotCase *robot_case, const LwRobotOutput *out, int64_t place)
{
    int joints = robot_case->test_robot->joint_count;
    NEAR(out->contact_distance[place], (float)robot_case->query.margin, 0);
    for (int i = 0; i < 6; i++)
        cr_assert(out->contact_points[6 * place + i] == 0 && out->contact_normal[3 * place + i / 2] == 0 &&
                  out->contact_links[2 * place + i / 3] == -1 && out->contact_shapes[2 * place + i / 3] == -1);
    for (int joint = 0; joint < joints; joint++)
        NEAR(out->contact_jacobian[place * joints + joint], 0, 0);
    cr_assert(out->contact_obstacle[place] == LW_NO_OBSTACLE);
}

static void check_list(const RobotCase *robot_case, const LwRobotOutput *out, int64_t row, const Pairs *all)
{
    static Ball balls[MOST_BALLS];
    static const Pair *listed[LW_MOST_CONTACTS];
    const bool merged = robot_case->query.flags & LW_QUERY_PER_LINK_PAIR;
    const Pairs wanted = merged ? nearest_of_each_link_pair(*all) : *all;
    const int capacity = (int)out->contact_capacity, count = out->contact_count[row];
    int certain = 0;
    while (certain < wanted.count && wanted.items[certain].distance < robot_case->query.margin - ACCURACY)
        certain++;
    double highest = merged ? capacity + 1 : INFINITY;
    cr_assert(count >= fmin(certain, highest) && count <= fmin(wanted.count, highest), "row %lld counts %d, not %d",
              (long long)row, count, certain);
    NEAR(out->value[row], out->contact_distance[row * capacity], 0);

    Configuration configuration = configuration_at(robot_case, row);
    exact_balls(robot_case, env_of(robot_case, row), &configuration, balls);
    for (int rank = 0; rank < capacity; rank++) {
        int64_t place = row * capacity + rank;
        if (rank >= count) {
            check_unused(robot_case, out, place);
            continue;
        }
        const Pair *pair = listed[rank] = named_pair(all, out, place);
        for (int earlier = 0; earlier < rank; earlier++)
            if (listed[earlier] == pair || (merged && share_links(listed[earlier], pair)))
                cr_assert_fail("row %lld lists a pair twice", (long long)row);
        cr_assert(!rank || out->contact_distance[place - 1] <= out->contact_distance[place]);
        NEAR(out->contact_distance[place], wanted.items[rank].distance, ACCURACY);
        check_geometry(pair, balls, out, place);
        if (rank < 6 || rank == capacity - 1)
            check_jacobian(robot_case, row, pair, out->contact_jacobian + place * robot_case->test_robot->joint_count);
    }
}

Run contacts_run_start(LwDevice *device, const RobotCase *robot_case, int capacity)
{
    Run run = run_start(device, robot_case, 0);
    LwRobotBufferDef input = robot_case->input;
    input.out_buffer = LW_DEF(LwRobotOutput, .want = LW_WANT_CONTACT_JACOBIAN, .contact_capacity = capacity);
    OK(lw_robot_buffer_bind(run.buffer, &input, &last_error));
    return run;
}

bool same_contact_lists(const LwRobotOutput *a, const LwRobotOutput *b, int64_t rows, int joints)
{
    size_t bytes = sizeof(float) * (size_t)(rows * a->contact_capacity);
#define SAME(array, width) !memcmp(a->contact_##array, b->contact_##array, bytes *(width))
    return SAME(distance, 1) && SAME(points, 6) && SAME(normal, 3) && SAME(slope, 1) &&
           SAME(jacobian, (size_t)joints) && SAME(obstacle, 1) && SAME(links, 2) && SAME(shapes, 2) &&
           !memcmp(a->contact_count, b->contact_count, sizeof(int32_t) * (size_t)rows);
#undef SAME
}

ListSizes check_contact_lists(const RobotCase *robot_case, int capacity)
{
    int64_t rows = robot_case->input.batch * robot_case->input.horizon;
    Pairs *pairs = ARRAY(Pairs, rows);
    for (int64_t row = 0; row < rows; row++)
        pairs[row] = near_pairs(robot_case, row);
    ListSizes sizes = {INT64_MAX, 0};
    for (Devices on = {0}; next_device(&on);) {
        Run run = contacts_run_start(on.device, robot_case, capacity);
        OK(lw_robot_contacts(run.world, run.buffer, &robot_case->query, &last_error));
        for (int64_t row = 0; row < rows; row++) {
            check_list(robot_case, run.out, row, pairs + row);
            int32_t count = run.out->contact_count[row];
            sizes = (ListSizes){count < sizes.fewest ? count : sizes.fewest, count > sizes.most ? count : sizes.most};
        }
        run_end(run);
    }
    return sizes;
}
