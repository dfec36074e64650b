#include "robot/clusters.h"

#include "robot/balls.h"

/* The pairs' memory grows with the square of this. */
enum { MOST_CLUSTERS = 256 };
/* Metres. The sample kernel compares squared distances, which cannot tell whether a point is inside an obstacle. */
#define SMALLEST_RADIUS 1e-6f

typedef struct Builder {
    const LwModel *model;
    const Layout *layout;
    Parts *parts;
} Builder;

/* Spheres are numbered as in Parts. */
static int32_t link_of(const Builder *builder, uint32_t sphere)
{
    return builder->model->spheres.items[builder->parts->names.items[sphere].index].link;
}

static float self_radius_of(const Builder *builder, uint32_t sphere)
{
    return builder->parts->spheres.items[sphere].w + builder->model->links.items[link_of(builder, sphere)].self_margin;
}

/* Splits near the middle, but at a multiple of `size`, so that only the last part is short. */
static size_t split_at_multiple(const Builder *builder, Ranked *members, size_t count, size_t size)
{
    size_t rank = (count + size - 1) / size / 2 * size;
    split_spheres(builder->parts->spheres.items, members, count, rank);
    return rank;
}

static void order_in_bunches(const Builder *builder, Ranked *members, size_t count)
{
    if (count <= BUNCH_SPHERES)
        return;
    size_t rank = split_at_multiple(builder, members, count, BUNCH_SPHERES);
    order_in_bunches(builder, members, rank);
    order_in_bunches(builder, members + rank, count - rank);
}

/* The squared width of the bunch that holds this place. */
static float bunch_cost(const Builder *builder, const Ranked *members, size_t count, size_t place)
{
    const Float4 *spheres = builder->parts->spheres.items;
    size_t first = place / BUNCH_SPHERES * BUNCH_SPHERES,
           end = first + BUNCH_SPHERES < count ? first + BUNCH_SPHERES : count;
    float width = 0.0f;
    for (size_t i = first; i < end; i++) {
        for (size_t j = i; j < end; j++) {
            Float4 a = spheres[members[i].index], b = spheres[members[j].index];
            width = larger(width, float3_length(float3_sub(float4_xyz(a), float4_xyz(b))) + a.w + b.w);
        }
    }
    return width * width;
}

static void swap(Ranked *a, Ranked *b)
{
    Ranked first = *a;
    *a = *b;
    *b = first;
}

/* The splits looked only at centres. This swaps spheres between bunches wherever that makes the two narrower. */
static void tighten_bunches(const Builder *builder, Ranked *members, size_t count)
{
    enum { PASSES = 3 };
    for (int pass = 0; pass < PASSES; pass++) {
        for (size_t i = 0; i < count; i++) {
            for (size_t j = (i / BUNCH_SPHERES + 1) * BUNCH_SPHERES; j < count; j++) {
                float before = bunch_cost(builder, members, count, i) + bunch_cost(builder, members, count, j);
                swap(members + i, members + j);
                if (bunch_cost(builder, members, count, i) + bunch_cost(builder, members, count, j) >= before)
                    swap(members + i, members + j);
            }
        }
    }
}

/* A little larger than ball_around's, for the rounding of the kinematics. */
static Float4 padded_ball(const Float4 *spheres, size_t count)
{
    Float4 ball = ball_around(spheres, count);
    ball.w += 1e-5f * (1.0f + float3_length(float4_xyz(ball)));
    return ball;
}

static void measure_centre(Cluster *cluster, Float4 ball)
{
    cluster->lever = larger(cluster->lever, float3_length(float4_xyz(ball)));
    cluster->spread = larger(cluster->spread, float3_length(float3_sub(float4_xyz(ball), float4_xyz(cluster->bound))));
}

static Cluster cluster_of(const Builder *builder, const Ranked *members, size_t count)
{
    Cluster cluster = {.body = builder->parts->names.items[members[0].index].body,
                       .count = (uint16_t)count,
                       .bunch_count = (uint16_t)((count + BUNCH_SPHERES - 1) / BUNCH_SPHERES)};
    Float4 widest[CLUSTER_SPHERES];
    for (size_t i = 0; i < CLUSTER_SPHERES; i++) {
        uint32_t index = cluster.index[i] = members[i < count ? i : count - 1].index;
        widest[i] = builder->parts->spheres.items[index];
        cluster.x[i] = widest[i].x;
        cluster.y[i] = widest[i].y;
        cluster.z[i] = widest[i].z;
        cluster.radius[i] = widest[i].w;
        cluster.self_radius[i] = self_radius_of(builder, index);
        widest[i].w = larger(cluster.radius[i], cluster.self_radius[i]);
        cluster.link[i] = (uint16_t)link_of(builder, index);
        size_t first = 0;
        while (cluster.link[first] != cluster.link[i])
            first++;
        cluster.first_of_links |= 1u << first;
    }
    cluster.bound = padded_ball(widest, count);
    measure_centre(&cluster, cluster.bound);
    for (size_t bunch = 0; bunch < cluster.bunch_count; bunch++) {
        cluster.bunch_bounds[bunch] = padded_ball(widest + bunch * BUNCH_SPHERES, BUNCH_SPHERES);
        measure_centre(&cluster, cluster.bunch_bounds[bunch]);
    }
    for (size_t i = 0; i < count; i++)
        measure_centre(&cluster, widest[i]);
    return cluster;
}

static bool add_clusters(const Builder *builder, Ranked *members, size_t count)
{
    if (count > CLUSTER_SPHERES) {
        size_t rank = split_at_multiple(builder, members, count, BUNCH_SPHERES);
        return add_clusters(builder, members, rank) && add_clusters(builder, members + rank, count - rank);
    }
    order_in_bunches(builder, members, count);
    tighten_bunches(builder, members, count);
    return LIST_PUSH(&builder->parts->clusters, cluster_of(builder, members, count));
}

static bool add_pair(const Builder *builder, uint16_t first, uint16_t second)
{
    const Cluster *clusters = builder->parts->clusters.items;
    bool swapped = clusters[first].count > clusters[second].count, any = false;
    ClusterPair pair = {swapped ? second : first, swapped ? first : second};
    const Cluster *small = clusters + pair.small, *large = clusters + pair.large;
    for (uint32_t i = 0; i < small->count; i++) {
        const bool *checked =
            builder->layout->checked + (size_t)link_of(builder, small->index[i]) * builder->model->links.count;
        /* Locked joints put links that are checked against each other on one body, and so in one cluster. */
        for (uint32_t j = small == large ? i + 1 : 0; j < large->count; j++) {
            if (!checked[link_of(builder, large->index[j])])
                continue;
            pair.spheres[i] |= 1u << j;
            pair.bunches[i / BUNCH_SPHERES] |= 1u << j / BUNCH_SPHERES;
            any = true;
        }
    }
    pair.common_body = parts_common_body(builder->parts, small->body, large->body);
    return !any || LIST_PUSH(&builder->parts->cluster_pairs, pair);
}

/* A ball in the root's frame that the cluster never leaves, whatever the joints do. */
static Float4 envelope_of(const Parts *parts, const Cluster *cluster)
{
    Float4 ball = cluster->bound;
    for (const Body *body = parts->bodies.items + cluster->body; body->parent >= 0;
         body = parts->bodies.items + body->parent) {
        float slide = !body->slides ? 0.0f : body->multiplier != 0.0f ? INFINITY : fabsf(body->offset);
        ball = (Float4){body->rest.x_axis.w, body->rest.y_axis.w, body->rest.z_axis.w,
                        ball.w + float3_length(float4_xyz(ball)) + slide};
    }
    return ball;
}

/* Adds the pairs that can come near each other, or else the rest. */
static bool add_pairs(const Builder *builder, bool near)
{
    const Parts *parts = builder->parts;
    Float4 envelopes[MOST_CLUSTERS];
    for (size_t i = 0; i < parts->clusters.count; i++)
        envelopes[i] = envelope_of(parts, parts->clusters.items + i);
    for (size_t first = 0; first < parts->clusters.count; first++) {
        for (size_t second = first; second < parts->clusters.count; second++) {
            Float4 a = envelopes[first], b = envelopes[second];
            float apart = 0.999f * float3_length(float3_sub(float4_xyz(a), float4_xyz(b)));
            if (near == (apart < a.w + b.w + DISTANT_PAIR_GAP) && !add_pair(builder, (uint16_t)first, (uint16_t)second))
                return false;
        }
    }
    return true;
}

bool clusters_build(const LwModel *model, const Layout *layout, Parts *parts)
{
    Builder builder = {model, layout, parts};
    Ranked *members = NEW_ARRAY(Ranked, parts->spheres.count);
    bool ready = members, suits = true;
    /* From the tips inward: those collide most often, which ends a query soonest. */
    for (int32_t body = (int32_t)parts->bodies.count; ready && suits && body-- > 0;) {
        size_t count = 0;
        for (uint32_t sphere = 0; sphere < parts->spheres.count; sphere++) {
            float radius = parts->spheres.items[sphere].w;
            if (parts->names.items[sphere].body != body || radius < 0.0f)
                continue;
            members[count++].index = sphere;
            suits = suits && smaller(radius, self_radius_of(&builder, sphere)) >= SMALLEST_RADIUS;
        }
        ready = !count || add_clusters(&builder, members, count);
        suits = suits && parts->clusters.count <= MOST_CLUSTERS;
    }
    free(members);
    if (!suits)
        parts->clusters.count = 0;
    ready = ready && add_pairs(&builder, true);
    parts->near_pair_count = parts->cluster_pairs.count;
    return ready && add_pairs(&builder, false);
}
