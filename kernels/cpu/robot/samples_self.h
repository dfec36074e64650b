/* The sample kernel against the robot itself. Two clusters are tested in the frame of the larger one. */
#pragma once

#include "cpu/robot/samples.h"

LW_INLINE Lanes squared_gap(Vec3 a, Vec3 b)
{
    Vec3 gap = vec3_sub(a, b);
    return vec3_dot(gap, gap);
}

/* Up to this many samples are taken one by one. */
enum { SELF_ONE_BY_ONE = LW_LANES / 4 };

typedef struct PairTest {
    const ClusterPair *pair;
    const Cluster *small, *large;
    Transform body; /* the small cluster's, in the frame of the large one's */
    Clearance clearance;
} PairTest;

/* One sample, with spheres in the lanes. */
LW_INLINE bool sample_hits_itself(const PairTest *test, uint32_t lane)
{
    const Cluster *small = test->small, *large = test->large;
    Transform body = transform_of_lane(&test->body, lane);
    for (uint32_t first = 0; first < small->count; first += LW_LANES) {
        Vec3 centres = transform_point(&body, cluster_centres(small, first));
        Lanes reaches = lanes_load(small->self_radius + first) + test->clearance.contact;
        Lanes to_ball = reaches + large->bound.w;
        uint32_t near = bits_under(squared_gap(centres, vec3_of(float4_xyz(large->bound))), to_ball * to_ball);
        uint32_t colliding = 0;
        EACH_BIT(own, near & UINT32_MAX >> (CLUSTER_SPHERES - (small->count - first))) {
            Vec3 centre = vec3_of(lane_group_pick_vec3(centres, (int)own));
            uint32_t touched = 0;
            for (uint32_t other = 0; other < large->count; other += LW_LANES) {
                Lanes reach = lanes_load(large->self_radius + other) + reaches[own];
                touched |= bits_under(squared_gap(cluster_centres(large, other), centre), reach * reach) << other;
            }
            colliding |= touched & test->pair->spheres[first + own];
        }
        if (colliding)
            return true;
    }
    return false;
}

/* Those of these bunches of the large cluster that are near a ball in some live sample. */
LW_INLINE uint32_t bunches_near(const PairTest *test, uint32_t bunches, Vec3 centre, const Clearance *clearance,
                                uint32_t live, bool proving)
{
    uint32_t near = 0;
    EACH_BIT(bunch, bunches) {
        Float4 bound = test->large->bunch_bounds[bunch];
        Lanes spared = spare(squared_gap(centre, vec3_of(float4_xyz(bound))), lanes_of(bound.w), clearance, proving);
        near |= (uint32_t)((lanes_in_doubt(spared, clearance, proving) & live) != 0) << bunch;
    }
    return near;
}

LW_INLINE Clearance clearance_for_radius(const Clearance *clearance, float radius)
{
    return (Clearance){clearance->contact + radius, clearance->proof + radius, clearance->chords};
}

/* From a bit for each bunch to a bit for each sphere. */
LW_INLINE uint32_t spheres_of_bunches(uint32_t bunches)
{
    static_assert(BUNCH_SPHERES == 4 && CLUSTER_BUNCHES == 8, "this spreads eight bits, four apart");
    bunches = (bunches | bunches << 12) & 0x000F000Fu;
    bunches = (bunches | bunches << 6) & 0x03030303u;
    return ((bunches | bunches << 3) & 0x11111111u) * 0xFu;
}

/* All samples at once. Drops those that collide, and returns the unsure ones of an edge. */
LW_INLINE uint32_t test_bunches_of_pair(Samples *samples, const PairTest *test, bool proving)
{
    const Cluster *small = test->small, *large = test->large;
    Lanes least = lanes_of(INFINITY), least_to_contact = least;
    for (uint32_t bunch = 0; bunch < small->bunch_count; bunch++) {
        Float4 bound = small->bunch_bounds[bunch];
        Clearance clearance = clearance_for_radius(&test->clearance, bound.w);
        Vec3 centre = transform_point(&test->body, vec3_of(float4_xyz(bound)));
        uint32_t near = bunches_near(test, test->pair->bunches[bunch], centre, &clearance, samples->live, proving);
        for (uint32_t own = bunch * BUNCH_SPHERES; near && own < (bunch + 1) * BUNCH_SPHERES && own < small->count;
             own++) {
            centre = transform_point(&test->body, cluster_centre(small, own));
            clearance = clearance_for_radius(&test->clearance, small->self_radius[own]);
            uint32_t nearer = bunches_near(test, near, centre, &clearance, samples->live, proving);
            EACH_BIT(other, spheres_of_bunches(nearer) & test->pair->spheres[own]) {
                Lanes squared = squared_gap(centre, cluster_centre(large, other));
                Lanes radius = lanes_of(large->self_radius[other]);
                least = lanes_min(least, spare(squared, radius, &clearance, proving));
                least_to_contact = lanes_min(least_to_contact, spare(squared, radius, &clearance, false));
            }
        }
    }
    drop_samples(samples, lanes_in_doubt(least_to_contact, &test->clearance, false));
    return proving ? lanes_in_doubt(least, &test->clearance, true) : 0;
}

/* The live samples in which the two clusters' balls are near. */
LW_INLINE uint32_t balls_near(const Samples *samples, const ClusterPair *pair)
{
    const ClusterBall *small = samples->balls + pair->small, *large = samples->balls + pair->large;
    Lanes reach = small->radius + large->radius + samples->args->self_limit;
    return bits_under(squared_gap(small->centre, large->centre), reach * reach) & samples->live;
}

/* Makes *copy the pair without the spheres whose links the rules allow to touch. Returns whether any are left. */
LW_OUTLINE bool leave_out_allowed(const Samples *samples, const ClusterPair *pair, ClusterPair *copy)
{
    const RobotParams *robot = &samples->args->robot;
    const Cluster *small = robot->clusters + pair->small, *large = robot->clusters + pair->large;
    *copy = *pair;
    EACH_BIT(own, small->first_of_links) {
        Party party = link_party(samples->rules, robot, small->link[own]);
        uint32_t allowed = 0;
        EACH_BIT(other, large->first_of_links)
            if (ruling_in_self(samples->rules, party, link_party(samples->rules, robot, large->link[other])).verdict ==
                RULE_ALLOW)
                for (uint32_t sphere = 0; sphere < CLUSTER_SPHERES; sphere++)
                    allowed |= (uint32_t)(large->link[sphere] == large->link[other]) << sphere;
        for (uint32_t sphere = 0; allowed && sphere < small->count; sphere++)
            copy->spheres[sphere] &= small->link[sphere] == small->link[own] ? ~allowed : UINT32_MAX;
    }
    uint32_t left = 0;
    for (uint32_t sphere = 0; sphere < small->count; sphere++)
        left |= copy->spheres[sphere];
    return left;
}

/* Drops the samples that collide, and returns the unsure ones of an edge. */
LW_INLINE uint32_t test_pair(Samples *samples, const ClusterPair *pair, uint32_t near, bool proving)
{
    ClusterPair ruled;
    if (has_rules_in_self(samples)) {
        if (!leave_out_allowed(samples, pair, &ruled))
            return 0;
        pair = &ruled;
    }
    const RobotArgs *args = samples->args;
    const Cluster *small = args->robot.clusters + pair->small, *large = args->robot.clusters + pair->large;
    PairTest test = {pair,
                     small,
                     large,
                     transform_relative(samples->bodies + large->body, samples->bodies[small->body]),
                     {lanes_of(proving ? args->self_limit + samples->slack : args->self_limit)}};
    if (proving) {
        const Chain *chains = samples->chains;
        ChordBound chord = chord_bound_seen_from(chains[small->body], chains[large->body], chains[pair->common_body],
                                                 small->lever, samples->spacing);
        test.clearance.proof = lanes_of(args->self_limit + chord.error);
        test.clearance.chords = lanes_of(0.25f * chord.travel * chord.travel);
    }
    if (proving || __builtin_popcount(near) > SELF_ONE_BY_ONE)
        return test_bunches_of_pair(samples, &test, proving);
    EACH_BIT(lane, near)
        drop_samples(samples, (uint32_t)sample_hits_itself(&test, lane) << lane);
    return 0;
}

LW_OUTLINE uint32_t prove_pair_apart(Samples *samples, const ClusterPair *pair)
{
    return test_pair(samples, pair, samples->live, true);
}

LW_OUTLINE void find_hits_in_pair(Samples *samples, const ClusterPair *pair, uint32_t near)
{
    test_pair(samples, pair, near, false);
}

LW_INLINE void test_against_itself(Samples *samples, bool proving)
{
    const RobotParams *robot = &samples->args->robot;
    int32_t count = samples->args->self_limit < DISTANT_PAIR_GAP ? robot->near_pair_count : robot->cluster_pair_count;
    for (uint32_t index = 0; index < (uint32_t)count && samples->live; index++) {
        const ClusterPair *pair = robot->cluster_pairs + index;
        uint32_t near = balls_near(samples, pair);
        if (near && proving)
            add_suspect(samples, (Suspect){NULL, index}, prove_pair_apart(samples, pair));
        else if (near)
            find_hits_in_pair(samples, pair, near);
    }
}
