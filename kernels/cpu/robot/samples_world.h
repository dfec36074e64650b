/* The sample kernel against the world: the broad phase, and obstacles that are not primitives. */
#pragma once

#include "broadphase/candidates.h"
#include "cpu/robot/samples_primitive.h"
#include "robot/groups.h"

LW_INLINE Ruling ruling_for_sphere(const Samples *samples, const Cluster *cluster, uint32_t sphere,
                                   const ObstacleProxy *proxy)
{
    return ruling_in_world(samples->rules, link_party(samples->rules, &samples->args->robot, cluster->link[sphere]),
                           proxy_detail(proxy)->slot);
}

/* Returns whether the rules say the same of all of the cluster's links, which is then in *ruling. */
LW_OUTLINE bool ruling_for_cluster(const Samples *samples, const Cluster *cluster, const ObstacleProxy *proxy,
                                   Ruling *ruling)
{
    *ruling = ruling_for_sphere(samples, cluster, 0, proxy);
    EACH_BIT(sphere, cluster->first_of_links & ~1u) {
        Ruling other = ruling_for_sphere(samples, cluster, sphere, proxy);
        if ((other.verdict == RULE_ALLOW) != (ruling->verdict == RULE_ALLOW) || other.length != ruling->length)
            return false;
    }
    return true;
}

/* For culling: the greatest limit of any sphere against any obstacle. */
LW_INLINE Lanes greatest_limit(const Samples *samples)
{
    Party widest = {0, samples->rules ? samples->rules->most_link_padding : 0.0f, RULE_DEFAULT};
    return lanes_of(samples->args->query.limit + most_length_in_world(samples->rules, widest));
}

/* For an obstacle of any kind, and for one that only some of the spheres meet. A voxel field is no distance, and the
 * distance to an open mesh jumps at a hole, so the test of samples.h does not hold. An edge is left to the general
 * kernel unless the obstacle's own bound clears all that is within half a chord of each sample. */
LW_OUTLINE void test_cluster_on_any(Samples *samples, Checker checker, const ObstacleProxy *proxy, uint32_t index,
                                    uint32_t lanes, bool proving)
{
    const RobotArgs *args = samples->args;
    const Cluster *cluster = args->robot.clusters + index;
    Lanes limit = greatest_limit(samples), spread = lanes_of(0.0f);
    if (proving)
        spread = 0.5f * cluster_chords(samples, index) + cluster_chord_error(samples, cluster);
    Spheres spheres = {.start = samples->balls[index].centre, .anchor = vec3_of(samples->anchor)};
    lanes &= bits_under(path_bound(checker, proxy, &spheres, false, spread + cluster->bound.w, limit), limit);
    for (uint32_t sphere = 0; sphere < cluster->count && lanes & samples->live; sphere++) {
        Ruling ruling = samples->rules ? ruling_for_sphere(samples, cluster, sphere, proxy) : (Ruling){RULE_DEFAULT};
        if (ruling.verdict == RULE_ALLOW || !(sphere_mask(args, cluster->index[sphere]) & proxy_detail(proxy)->groups))
            continue;
        spheres.start = transform_point(samples->bodies + cluster->body, cluster_centre(cluster, sphere));
        Lanes reach = lanes_of(args->query.limit + ruling.length + cluster->radius[sphere]);
        uint32_t near = lanes & samples->live;
        if (proving && !samples->gave_up)
            samples->gave_up = near & bits_under(path_bound(checker, proxy, &spheres, false, spread, reach), reach);
        near &= bits_under(path_bound(checker, proxy, &spheres, false, lanes_of(0.0f), reach), reach);
        if (near && checker != CHECKER_PRIM) /* a primitive's bound is exact */
            near &= bits_under(obstacle_contact(checker, proxy, &spheres, false, near, reach, true).distance, reach);
        drop_samples(samples, near);
    }
}

/* How many of the cluster's spheres have a mask that lets them meet the obstacle. */
LW_INLINE uint32_t spheres_admitted(const RobotArgs *args, const Cluster *cluster, const ObstacleProxy *proxy)
{
    uint32_t admitted = cluster->count;
    for (uint32_t sphere = 0; args->query.masks.items && sphere < cluster->count; sphere++)
        admitted -= !(sphere_mask(args, cluster->index[sphere]) & proxy_detail(proxy)->groups);
    return admitted;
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

/* For a lone configuration, this saves comparing the lanes. */
LW_INLINE Aabb first_ball_box(const Spheres *balls)
{
    Vec3 centre = vec3_add(balls->start, balls->anchor), extent = vec3(balls->radius, balls->radius, balls->radius);
    return (Aabb){vec3_first(vec3_sub(centre, extent)), vec3_first(vec3_add(centre, extent))};
}

/* The common case: a flat table of primitives. */
LW_INLINE void test_cluster_on_few_primitives(Samples *samples, uint32_t index, bool proving)
{
    Table table = samples->env->tables[CHECKER_PRIM];
    Spheres balls = ball_spheres(samples, index);
    uint32_t lanes = proving ? WHOLE_LANE_GROUP : samples->live;
    Probe probe = {lanes == 1 ? first_ball_box(&balls) : spheres_box(&balls, false, lanes),
                   probe_reach_squared(samples->args->query.limit)};
    const AabbBlock *block = table_blocks(samples->env, table);
    for (uint32_t first = 0; first < table.count; first += BLOCK_BOXES, block++) {
        EACH_BIT(box, block_near(block, &probe)) {
            const ObstacleProxy *proxy = table_proxies(samples->env, table) + first + box;
            uint32_t unsure = test_cluster_on_primitive(samples, proxy, index, proving);
            if (!samples->live)
                return;
            add_suspect(samples, (Suspect){proxy, index, samples->limit}, unsure);
        }
    }
}

LW_INLINE void test_cluster_on_table(Samples *samples, Checker checker, uint32_t index, bool proving)
{
    const QueryArgs *query = &samples->args->query;
    const Cluster *cluster = samples->args->robot.clusters + index;
    Spheres balls = ball_spheres(samples, index);
    const Lanes limit = greatest_limit(samples);
    Candidates candidates = candidates_start(samples->env, checker, samples->live);
    if (proving) /* the proof needs every sample's answer for an obstacle that is near any of them */
        candidates.table.packet_extent = INFINITY;
    for (const ObstacleProxy *proxy;
         samples->live && (proxy = candidates_next(&candidates, &balls, false, limit, false));) {
        Ruling ruling = {RULE_DEFAULT, 0.0f};
        bool alike = !samples->rules || ruling_for_cluster(samples, cluster, proxy, &ruling);
        if (is_switched_off(samples, proxy) || (alike && ruling.verdict == RULE_ALLOW))
            continue;
        samples->limit = query->limit + ruling.length;
        if (!alike || checker != CHECKER_PRIM || spheres_admitted(samples->args, cluster, proxy) < cluster->count)
            test_cluster_on_any(samples, checker, proxy, index, candidates.members, proving);
        else
            add_suspect(samples, (Suspect){proxy, index, samples->limit},
                        test_cluster_on_primitive(samples, proxy, index, proving));
    }
}

LW_INLINE bool has_only_few_primitives(const Samples *samples)
{
    return !(samples->env->needs & ~(1u << CHECKER_PRIM)) && samples->env->tables[CHECKER_PRIM].count <= FLAT_BOXES &&
           !query_filters(&samples->args->query) && !samples->rules;
}

/* The rarer paths are kept out of the loops of the common one. */
LW_OUTLINE void test_cluster_on_all_tables(Samples *samples, uint32_t index, bool proving)
{
    EACH_BIT(checker, samples->env->needs)
        proving ? test_cluster_on_table(samples, (Checker)checker, index, true)
                : test_cluster_on_table(samples, (Checker)checker, index, false);
}

/* Places the clusters' balls too, unless no sample stays live. */
LW_INLINE void test_against_world(Samples *samples, bool proving)
{
    bool common = has_only_few_primitives(samples);
    for (uint32_t index = 0; index < (uint32_t)samples->args->robot.cluster_count && samples->live; index++) {
        place_ball(samples, index, proving);
        if (common)
            test_cluster_on_few_primitives(samples, index, proving);
        else
            test_cluster_on_all_tables(samples, index, proving);
    }
}
