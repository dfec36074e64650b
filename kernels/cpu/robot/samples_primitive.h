/* The sample kernel against one primitive: a cluster's ball first, then the balls of its bunches, then their spheres.
 */
#pragma once

#include "cpu/robot/samples.h"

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
    return lanes_sqrt(samples->balls[index].squared_chord) + lanes_sqrt(0.5f * turn) * cluster->spread;
}

LW_INLINE float cluster_chord_error(const Samples *samples, const Cluster *cluster)
{
    return chord_bound_in_world(samples->chains[cluster->body], cluster->lever, samples->spacing).error;
}

/* One sample, with the cluster's spheres in the lanes. `body` is in the primitive's frame. */
LW_INLINE bool sample_hits_primitive(uint32_t shape, const ObstacleProxy *proxy, const Cluster *cluster, Transform body,
                                     const Clearance *clearance)
{
    Lanes least = lanes_of(INFINITY);
    for (uint32_t first = 0; first < cluster->count; first += LW_LANES) {
        Lanes squared = squared_distance_to_core(shape, proxy, transform_point(&body, cluster_centres(cluster, first)));
        least = lanes_min(least, spare(squared, lanes_load(cluster->radius + first), clearance, false));
    }
    return lanes_in_doubt(least, clearance, false);
}

/* All samples at once. Drops those that collide, and returns the unsure ones of an edge. */
LW_INLINE uint32_t test_bunches_on_primitive(Samples *samples, uint32_t shape, const ObstacleProxy *proxy,
                                             const Cluster *cluster, const Transform *body, const Clearance *clearance,
                                             bool proving)
{
    uint32_t near = cluster->bunch_count == 1, unsure = 0;
    for (uint32_t bunch = near; bunch < cluster->bunch_count; bunch++) {
        Float4 bound = cluster->bunch_bounds[bunch];
        Lanes squared = squared_distance_to_core(shape, proxy, transform_point(body, vec3_of(float4_xyz(bound))));
        uint32_t lanes = lanes_in_doubt(spare(squared, lanes_of(bound.w), clearance, proving), clearance, proving);
        near |= (uint32_t)((lanes & samples->live) != 0) << bunch;
    }
    EACH_BIT(bunch, near) {
        Lanes least = lanes_of(INFINITY), least_to_contact = least;
        LW_UNROLL
        for (uint32_t i = 0; i < BUNCH_SPHERES; i++) {
            uint32_t sphere = bunch * BUNCH_SPHERES + i;
            Lanes squared =
                squared_distance_to_core(shape, proxy, transform_point(body, cluster_centre(cluster, sphere)));
            least = lanes_min(least, spare(squared, lanes_of(cluster->radius[sphere]), clearance, proving));
            least_to_contact =
                lanes_min(least_to_contact, spare(squared, lanes_of(cluster->radius[sphere]), clearance, false));
        }
        uint32_t colliding = lanes_in_doubt(least_to_contact, clearance, false);
        if (!drop_samples(samples, colliding))
            return 0;
        unsure |= proving ? lanes_in_doubt(least, clearance, true) : 0;
    }
    return unsure;
}

/* Calls a function that takes a constant shape first. */
#define WITH_SHAPE_OF(proxy, function, ...)                                                         \
    (((proxy)->link & PROXY_SHAPE_BITS) == SHAPE_CUBOID     ? function(SHAPE_CUBOID, __VA_ARGS__)   \
     : ((proxy)->link & PROXY_SHAPE_BITS) == SHAPE_CAPSULE  ? function(SHAPE_CAPSULE, __VA_ARGS__)  \
     : ((proxy)->link & PROXY_SHAPE_BITS) == SHAPE_CYLINDER ? function(SHAPE_CYLINDER, __VA_ARGS__) \
                                                            : function(SHAPE_COUNT, __VA_ARGS__))

/* How far a sphere must stay from a primitive's core. */
LW_INLINE float core_margin(uint32_t shape, const Samples *samples, const ObstacleProxy *proxy)
{
    return samples->limit + (shape == SHAPE_CAPSULE ? proxy->size.x : 0.0f);
}

/* The live samples in which the cluster's ball is near the primitive. */
LW_INLINE uint32_t ball_near_primitive(uint32_t shape, const Samples *samples, const ObstacleProxy *proxy,
                                       uint32_t index)
{
    const ClusterBall *ball = samples->balls + index;
    Transform frame = proxy_transform(samples, proxy);
    Lanes reach = ball->radius + core_margin(shape, samples, proxy);
    Vec3 centre = axes_project(frame.axes, vec3_sub(ball->centre, frame.origin));
    return bits_under(squared_distance_to_core(shape, proxy, centre), reach * reach) & samples->live;
}

LW_INLINE uint32_t test_spheres_on_primitive(uint32_t shape, Samples *samples, const ObstacleProxy *proxy,
                                             uint32_t index, uint32_t near, bool proving)
{
    const Cluster *cluster = samples->args->robot.clusters + index;
    Transform frame = proxy_transform(samples, proxy),
              body = transform_relative(&frame, samples->bodies[cluster->body]);
    float margin = core_margin(shape, samples, proxy);
    Clearance clearance = {lanes_of(proving ? margin + samples->slack : margin)};
    if (proving) {
        Lanes chords = cluster_chords(samples, index);
        clearance.proof = lanes_of(margin + cluster_chord_error(samples, cluster));
        clearance.chords = 0.25f * chords * chords;
    }
    if (proving || !one_by_one_is_cheaper(near, cluster))
        return test_bunches_on_primitive(samples, shape, proxy, cluster, &body, &clearance, proving);
    EACH_BIT(lane, near)
        if (sample_hits_primitive(shape, proxy, cluster, transform_of_lane(&body, lane), &clearance) &&
            !drop_samples(samples, 1u << lane))
            break;
    return 0;
}

/* Not inlined, so that the loops over obstacles keep their registers. */
LW_OUTLINE uint32_t prove_clear_of_primitive(Samples *samples, const ObstacleProxy *proxy, uint32_t index)
{
    return WITH_SHAPE_OF(proxy, test_spheres_on_primitive, samples, proxy, index, samples->live, true);
}

LW_OUTLINE void find_hits_on_primitive(Samples *samples, const ObstacleProxy *proxy, uint32_t index, uint32_t near)
{
    WITH_SHAPE_OF(proxy, test_spheres_on_primitive, samples, proxy, index, near, false);
}

/* Drops the samples that collide, and returns the unsure ones of an edge. */
LW_INLINE uint32_t test_cluster_on_primitive(Samples *samples, const ObstacleProxy *proxy, uint32_t index, bool proving)
{
    uint32_t near = WITH_SHAPE_OF(proxy, ball_near_primitive, samples, proxy, index);
    if (near && proving)
        return prove_clear_of_primitive(samples, proxy, index);
    if (near)
        find_hits_on_primitive(samples, proxy, index, near);
    return 0;
}
