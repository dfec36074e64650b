/* A fast wrong answer is worth nothing, so queries and peers are held against leeway's distances. */
#include "program/bench.h"

#include <stdlib.h>

/* Metres. Twice what the library promises, since two of its answers are compared. */
static const float own_tolerance = 4e-5f;

static _Noreturn void refuse(const Row *row, int64_t index, float found, float expected, const char *what)
{
    quit(1, "%s.%s: entry %lld is %.7g, but leeway's %s is %.7g", row->workload, row->name, (long long)index, found,
         what, expected);
}

static bool collide_fits(bool collides, float distance, float activation, float tolerance)
{
    return collides ? distance < activation + tolerance : distance > activation - tolerance;
}

/* The cost of the nearest obstacle alone, which the sum cannot be under. */
static float hinge(float distance, float activation)
{
    float depth = fmaxf(activation - distance, 0.0f);
    return depth < activation ? depth * depth / (2 * activation) : depth - activation / 2;
}

static bool value_fits(const Query *query, float value, float distance)
{
    float least_cost = hinge(distance + own_tolerance, query->activation);
    if (query->mode == MODE_DISTANCE)
        return isfinite(value);
    if (query->mode == MODE_CONTACTS)
        return fabsf(value - fminf(distance, WORKLOAD_MARGIN)) <= own_tolerance || (value < 0.0f && distance < 0.0f);
    if (query->mode == MODE_SWEPT_COST)
        return isfinite(value) && value >= least_cost;
    if (query->mode == MODE_COST && !(isfinite(value) && value >= least_cost))
        return false;
    return collide_fits(value > 0.0f, distance, query->activation, own_tolerance);
}

/* No configuration along a free edge may collide. */
static void check_edges(const Row *row, const Query *query)
{
    enum { SAMPLES = 16 };
    const Workload *edges = query->workload;
    Workload along = *edges;
    along.input = INPUT_CONFIGS;
    along.width = edges->width / 2;
    along.horizon *= SAMPLES;
    along.values = allocate(workload_count(&along) * along.width, sizeof(float));
    for (int64_t i = 0; i < workload_count(&along); i++) {
        const float *start = edges->values + i / SAMPLES * edges->width, *end = start + along.width;
        float share = (float)(i % SAMPLES) / (SAMPLES - 1);
        for (int64_t joint = 0; joint < along.width; joint++)
            along.values[i * along.width + joint] = start[joint] + share * (end[joint] - start[joint]);
    }
    float *distances = query_once(&along, MODE_DISTANCE);
    for (int64_t i = 0; i < workload_count(&along); i++) {
        if (query_values(query)[i / SAMPLES] == 0.0f && !(distances[i] > -own_tolerance))
            refuse(row, i / SAMPLES, 0.0f, distances[i], "distance along that edge");
    }
    free(distances);
    free(along.values);
}

void check_query(const Row *row, const Query *query)
{
    if (query->workload->input == INPUT_EDGES) {
        check_edges(row, query);
        return;
    }
    float *distances = query_once(query->workload, MODE_DISTANCE);
    const float *values = query_values(query);
    for (int64_t i = 0; i < workload_count(query->workload); i++) {
        if (!value_fits(query, values[i], distances[i]))
            refuse(row, i, values[i], distances[i], "distance");
    }
    free(distances);
}

/* A peer that samples may miss a few collisions, but must find none on an edge that is clear. */
static int64_t check_sampled_edges(const Row *row, const Peer *peer, const Query *query, const float *theirs)
{
    Query wider = query_create(query->workload, query->mode);
    wider.activation = peer->tolerance;
    query_run(&wider);
    int64_t count = workload_count(query->workload), only_ours = 0;
    for (int64_t i = 0; i < count; i++) {
        if (theirs[i] > query_values(&wider)[i])
            refuse(row, i, theirs[i], 0.0f, "answer");
        only_ours += query_values(query)[i] > theirs[i];
    }
    if (only_ours > count / 20)
        quit(1, "%s.%s: leeway blocks %lld edges of %lld that the peer calls free", row->workload, row->name,
             (long long)only_ours, (long long)count);
    query_release(&wider);
    return only_ours;
}

static bool distance_fits(const Peer *peer, float theirs, float distance, float radius, float bound)
{
    if ((peer->limits & PEER_NO_INSIDE) && distance < peer->tolerance - radius)
        return theirs <= -distance - 2 * radius + 3 * peer->tolerance;
    if ((peer->limits & PEER_NO_DEPTH) && theirs < 0.0f)
        return distance < peer->tolerance;
    return fabsf(theirs - fminf(distance, bound)) <= peer->tolerance;
}

static bool peer_fits(const Peer *peer, const Query *query, const float *distances, int64_t i, float theirs)
{
    const Workload *workload = query->workload;
    float radius = workload->input == INPUT_SPHERES ? workload->values[4 * i + 3] : 0.0f, distance = distances[i];
    if (query->mode == MODE_DISTANCE)
        return distance_fits(peer, theirs, distance, radius, INFINITY);
    if (query->mode == MODE_CONTACTS)
        return distance_fits(peer, theirs, distance, radius, WORKLOAD_MARGIN);
    if (query->mode == MODE_COST && (peer->limits & PEER_NO_COST))
        return distance_fits(peer, theirs, distance, radius, query->activation);
    if (query->mode == MODE_COST)
        return fabsf(theirs - query_values(query)[i]) <= peer->tolerance;
    if ((peer->limits & PEER_NO_INSIDE) && distance < -2 * radius - query->activation + peer->tolerance)
        return true;

    return collide_fits(theirs > 0.0f, distance, query->activation, peer->tolerance);
}

/* Of the spheres that share an answer with this one. */
static int64_t nearest_sharing(const Peer *peer, const float *distances, int64_t count, int64_t i)
{
    if (!(peer->limits & PEER_ONE_FOR_EIGHT))
        return i;
    int64_t first = i / 8 * 8, nearest = first;
    for (int64_t other = first; other < first + 8 && other < count; other++)
        nearest = distances[other] < distances[nearest] ? other : nearest;
    return nearest;
}

static bool holds_a_point(const LwCloudInfo *cloud, const float *sphere)
{
    for (int64_t i = 0; i < cloud->point_count; i++) {
        double x = cloud->x[i] - sphere[0], y = cloud->y[i] - sphere[1], z = cloud->z[i] - sphere[2];
        if (x * x + y * y + z * z < sphere[3] * sphere[3])
            return true;
    }
    return false;
}

/* Where two faces or obstacles are equally near, either gradient is right, so a few may differ. */
static void check_gradients(const Row *row, const Query *query, const float *theirs)
{
    const float *ours = lw_buffer_output(query->buffer, LW_CHECKER_COMBINED)->gradient;
    int64_t count = 3 * workload_count(query->workload), different = 0;
    for (int64_t i = 0; i < count; i++)
        different += !(fabsf(ours[i] - theirs[i]) < 0.01f);
    if (different > count / 1000)
        quit(1, "%s.%s: %lld of %lld gradient components differ from leeway's", row->workload, row->name,
             (long long)different, (long long)count);
}

int64_t check_peer(const Row *row, const Peer *peer, const Query *query, const Answers *answers)
{
    if (query->workload->input == INPUT_EDGES)
        return check_sampled_edges(row, peer, query, answers->value);
    check_query(row, query);
    const Workload *workload = query->workload;
    float *distances = query_once(workload, MODE_DISTANCE);
    int64_t count = workload_count(workload), missed = 0, hits = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t nearest = nearest_sharing(peer, distances, count, i);
        hits += distances[nearest] < 0.0f;
        if (peer_fits(peer, query, distances, nearest, answers->value[i]))
            continue;
        if (!(peer->limits & PEER_MISSES_POINTS) || answers->value[i] != 0.0f ||
            !holds_a_point(only_cloud(workload->world), workload->values + 4 * nearest))
            refuse(row, i, answers->value[i], distances[nearest], "distance");
        missed += i == nearest;
    }
    if (missed > hits / 5)
        quit(1, "%s.%s: the peer misses %lld collisions of %lld, so it is not set up right", row->workload, row->name,
             (long long)missed, (long long)hits);
    free(distances);
    if (!(peer->limits & PEER_NO_GRADIENT))
        check_gradients(row, query, answers->gradient);
    return missed;
}
