/* The sample kernel against the world: a cluster's ball first, then the balls of its bunches, then their spheres. */
#pragma once

#include "broadphase/candidates.h"
#include "cpu/robot/samples.h"
#include "robot/groups.h"

/* The squared distance from a point to the core of a primitive, or zero inside. A capsule's core is its segment, and
 * any other shape is its own. `shape` is a constant, and SHAPE_COUNT stands for those without a formula here. */
LW_INLINE Lanes squared_distance_to_core(uint32_t shape, const ObstacleProxy *proxy, Vec3 point)
{
    Vec3 size = vec3_of(proxy->size), beyond = point;
    beyond.z = lanes_positive(lanes_abs(point.z) - size.z);
    if (shape == SHAPE_CUBOID) {
        beyond = vec3_max(vec3_sub(vec3_abs(point), size), vec3_zero());
    } else if (shape == SHAPE_CYLINDER) {
        Lanes side = lanes_positive(lanes_sqrt(point.x * point.x + point.y * point.y) - size.x);
        return side * side + beyond.z * beyond.z;
    } else if (shape != SHAPE_CAPSULE) {
        Lanes distance = lanes_positive(proxy_local_distance(*proxy, point));
        return distance * distance;
    }
    return vec3_dot(beyond, beyond);
}

LW_INLINE Transform proxy_transform(const Samples *samples, const ObstacleProxy *proxy)
{
    Primitive frame = primitive_of(*proxy);
    return (Transform){frame.axes, vec3_sub(frame.centre, vec3_of(samples->anchor))};
}

/* The longer chord at each sample, for any centre within the cluster. */
LW_INLINE Lanes cluster_chords(const Samples *samples, uint32_t index)
{
    const Cluster *cluster = samples->args->robot.clusters + index;
    const Axes *axes = &samples->bodies[cluster->body].axes;
    /* Half of this sum is the squared chord of the unit vector that turns the most. */
    Lanes turn = longer_chord(squared_chord(axes->x) + squared_chord(axes->y) + squared_chord(axes->z));
    return lanes_sqrt(samples->balls[index].chord) + lanes_sqrt(0.5f * turn) * cluster->spread;
}

LW_INLINE float cluster_chord_error(const Samples *samples, const Cluster *cluster)
{
    return chord_bound_in_world(samples->chains[cluster->body], cluster->lever, samples->spacing).error;
}

/* One sample, with the cluster's spheres in the lanes. `body` is in the primitive's frame. */
LW_INLINE bool sample_meets_primitive(uint32_t shape, const ObstacleProxy *proxy, const Cluster *cluster,
                                      Transform body, const Clearance *clearance)
{
    Lanes least = lanes_of(INFINITY);
    for (uint32_t first = 0; first < cluster->count; first += LW_LANES) {
        Lanes squared = squared_distance_to_core(shape, proxy, transform_point(&body, cluster_centres(cluster, first)));
        least = lanes_min(least, spare(squared, lanes_load(cluster->radius + first), clearance, false));
    }
    return lanes_in_doubt(least, clearance, false);
}

/* All samples at once. Takes those that collide out of samples->live, and returns the unsure ones of an edge. */
LW_INLINE uint32_t bunches_meet_primitive(Samples *samples, uint32_t shape, const ObstacleProxy *proxy,
                                          const Cluster *cluster, const Transform *body, const Clearance *clearance,
                                          bool edge)
{
    uint32_t near = cluster->bunch_count == 1, unsure = 0;
    for (uint32_t bunch = near; bunch < cluster->bunch_count; bunch++) {
        Float4 bound = cluster->bunch_bounds[bunch];
        Lanes squared = squared_distance_to_core(shape, proxy, transform_point(body, vec3_of(float4_xyz(bound))));
        uint32_t lanes = lanes_in_doubt(spare(squared, lanes_of(bound.w), clearance, edge), clearance, edge);
        near |= (uint32_t)((lanes & samples->live) != 0) << bunch;
    }
    EACH_BIT(bunch, near) {
        Lanes least = lanes_of(INFINITY), least_to_contact = least;
        LW_UNROLL
        for (uint32_t i = 0; i < BUNCH_SPHERES; i++) {
            uint32_t sphere = bunch * BUNCH_SPHERES + i;
            Lanes squared =
                squared_distance_to_core(shape, proxy, transform_point(body, cluster_centre(cluster, sphere)));
            least = lanes_min(least, spare(squared, lanes_of(cluster->radius[sphere]), clearance, edge));
            least_to_contact =
                lanes_min(least_to_contact, spare(squared, lanes_of(cluster->radius[sphere]), clearance, false));
        }
        uint32_t colliding = lanes_in_doubt(least_to_contact, clearance, false);
        if (edge && colliding)
            return samples->live = 0;
        samples->live &= ~colliding;
        unsure |= edge ? lanes_in_doubt(least, clearance, true) : 0;
    }
    return unsure;
}

LW_INLINE uint32_t cluster_meets_shape(Samples *samples, uint32_t shape, const ObstacleProxy *proxy, uint32_t index,
                                       bool edge)
{
    const ClusterBall *ball = samples->balls + index;
    Transform frame = proxy_transform(samples, proxy);
    float margin = samples->args->query.limit + (shape == SHAPE_CAPSULE ? proxy->size.x : 0.0f);
    Lanes reach = ball->radius + margin;
    Vec3 centre = axes_project(frame.axes, vec3_sub(ball->centre, frame.origin));
    uint32_t near = bits_under(squared_distance_to_core(shape, proxy, centre), reach * reach) & samples->live;
    if (!near)
        return 0;

    const Cluster *cluster = samples->args->robot.clusters + index;
    Transform body = transform_relative(&frame, samples->bodies[cluster->body]);
    Clearance clearance = {lanes_of(edge ? margin + samples->slack : margin)};
    if (edge) {
        Lanes chords = cluster_chords(samples, index);
        clearance.proof = lanes_of(margin + cluster_chord_error(samples, cluster));
        clearance.chords = 0.25f * chords * chords;
    }
    if (edge || !one_by_one_is_cheaper(near, cluster))
        return bunches_meet_primitive(samples, shape, proxy, cluster, &body, &clearance, edge);
    EACH_BIT(lane, near)
        samples->live &=
            ~((uint32_t)sample_meets_primitive(shape, proxy, cluster, transform_of_lane(&body, lane), &clearance)
              << lane);
    return 0;
}

/* Takes the samples that collide out of samples->live, and returns the unsure ones of an edge. */
LW_INLINE uint32_t cluster_meets_primitive(Samples *samples, const ObstacleProxy *proxy, uint32_t index, bool edge)
{
    uint32_t shape = proxy->link & PROXY_SHAPE_BITS;
    return shape == SHAPE_CUBOID     ? cluster_meets_shape(samples, SHAPE_CUBOID, proxy, index, edge)
           : shape == SHAPE_CAPSULE  ? cluster_meets_shape(samples, SHAPE_CAPSULE, proxy, index, edge)
           : shape == SHAPE_CYLINDER ? cluster_meets_shape(samples, SHAPE_CYLINDER, proxy, index, edge)
                                     : cluster_meets_shape(samples, SHAPE_COUNT, proxy, index, edge);
}

/* For an obstacle of any kind, and for spheres with masks. A voxel field is no distance, and the distance to an open
 * mesh jumps at a hole, so the test of samples.h does not hold. An edge is left to the general kernel unless the
 * obstacle's own bound clears all that is within half a chord of each sample. */
LW_OUTLINE void cluster_meets_any(Samples *samples, Checker checker, const ObstacleProxy *proxy, uint32_t index,
                                  uint32_t lanes, bool edge)
{
    const RobotArgs *args = samples->args;
    const Cluster *cluster = args->robot.clusters + index;
    Lanes limit = lanes_of(args->query.limit), spread = lanes_of(0.0f);
    if (edge)
        spread = 0.5f * cluster_chords(samples, index) + cluster_chord_error(samples, cluster);
    Spheres spheres = {.start = samples->balls[index].centre, .anchor = vec3_of(samples->anchor)};
    lanes &= bits_under(path_bound(checker, proxy, &spheres, false, spread + cluster->bound.w, limit), limit);
    for (uint32_t sphere = 0; sphere < cluster->count && lanes & samples->live; sphere++) {
        if (!(sphere_mask(args, cluster->index[sphere]) & proxy_detail(proxy)->groups))
            continue;
        spheres.start = transform_point(samples->bodies + cluster->body, cluster_centre(cluster, sphere));
        Lanes reach = limit + cluster->radius[sphere];
        uint32_t near = lanes & samples->live;
        if (edge && !samples->gave_up)
            samples->gave_up = near & bits_under(path_bound(checker, proxy, &spheres, false, spread, reach), reach);
        near &= bits_under(path_bound(checker, proxy, &spheres, false, lanes_of(0.0f), reach), reach);
        if (near && checker != CHECKER_PRIM) /* a primitive's bound is exact */
            near &=
                bits_under(obstacle_contact(checker, proxy, &spheres, false, near, reach, true, NULL).distance, reach);
        samples->live = edge && near ? 0 : samples->live & ~near;
    }
}

LW_INLINE bool is_switched_off(const Samples *samples, const ObstacleProxy *proxy)
{
    const QueryArgs *query = &samples->args->query;
    return query->enable_obs_env && !query_enables(query, samples->env_index, proxy_detail(proxy)->slot);
}

/* The lanes' balls of one cluster, as the broad phase takes them. */
LW_INLINE Spheres ball_spheres(const Samples *samples, uint32_t index)
{
    const ClusterBall *ball = samples->balls + index;
    return (Spheres){.start = ball->centre, .radius = ball->radius, .anchor = vec3_of(samples->anchor)};
}

/* The common case: a flat table of primitives. */
LW_INLINE void cluster_meets_few_primitives(Samples *samples, uint32_t index, bool edge)
{
    Table table = samples->env->tables[CHECKER_PRIM];
    Spheres balls = ball_spheres(samples, index);
    Probe probe = {spheres_box(&balls, false, edge ? WHOLE_LANE_GROUP : samples->live),
                   probe_reach_squared(samples->args->query.limit)};
    const AabbBlock *block = table_blocks(samples->env, table);
    for (uint32_t first = 0; first < table.count; first += BLOCK_BOXES, block++) {
        EACH_BIT(box, block_near(block, &probe)) {
            const ObstacleProxy *proxy = table_proxies(samples->env, table) + first + box;
            uint32_t unsure = cluster_meets_primitive(samples, proxy, index, edge);
            if (!samples->live)
                return;
            add_suspect(samples, (Suspect){proxy, index}, unsure);
        }
    }
}

LW_INLINE void cluster_meets_table(Samples *samples, Checker checker, uint32_t index, bool edge)
{
    const QueryArgs *query = &samples->args->query;
    Spheres balls = ball_spheres(samples, index);
    Candidates candidates = candidates_start(samples->env, checker, samples->live);
    for (const ObstacleProxy *proxy;
         samples->live && (proxy = candidates_next(&candidates, &balls, false, lanes_of(query->limit), false));) {
        if (is_switched_off(samples, proxy))
            continue;
        if (checker != CHECKER_PRIM || query->masks.items)
            cluster_meets_any(samples, checker, proxy, index, candidates.members, edge);
        else
            add_suspect(samples, (Suspect){proxy, index},
                        cluster_meets_primitive(samples, proxy, index, edge) & candidates.members);
    }
}

LW_INLINE bool has_only_few_primitives(const Samples *samples)
{
    return !(samples->env->needs & ~(1u << CHECKER_PRIM)) && samples->env->tables[CHECKER_PRIM].count <= FLAT_BOXES &&
           !query_filters(&samples->args->query);
}
