/* The sample kernel against the robot itself. Two clusters meet in the frame of the larger, whose spheres stand still.
 */
#pragma once

#include "cpu/robot/samples.h"

LW_INLINE Lanes squared_gap(Vec3 a, Vec3 b)
{
    Vec3 gap = vec3_sub(a, b);
    return vec3_dot(gap, gap);
}

/* Up to this many samples are taken one by one. */
enum { SELF_ONE_BY_ONE = LW_LANES / 4 };

typedef struct ClusterMeeting {
    const ClusterPair *pair;
    const Cluster *small, *large;
    Transform body; /* the small cluster's, in the frame of the large one's */
    Clearance clearance;
} ClusterMeeting;

/* One sample, with spheres in the lanes. */
LW_INLINE bool sample_meets_itself(const ClusterMeeting *meeting, uint32_t lane)
{
    const Cluster *small = meeting->small, *large = meeting->large;
    Transform body = transform_of_lane(&meeting->body, lane);
    for (uint32_t first = 0; first < small->count; first += LW_LANES) {
        Vec3 centres = transform_point(&body, cluster_centres(small, first));
        Lanes reaches = lanes_load(small->self_radius + first) + meeting->clearance.contact;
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
            colliding |= touched & meeting->pair->spheres[first + own];
        }
        if (colliding)
            return true;
    }
    return false;
}

/* The spheres of the large cluster whose bunches are near this bunch of the small one, in some live sample. */
LW_INLINE uint32_t spheres_near_bunch(const ClusterMeeting *meeting, uint32_t bunch, uint32_t live, bool edge)
{
    Float4 own = meeting->small->bunch_bounds[bunch];
    Vec3 centre = transform_point(&meeting->body, vec3_of(float4_xyz(own)));
    uint32_t near = 0;
    EACH_BIT(other_bunch, meeting->pair->bunches[bunch]) {
        Float4 other = meeting->large->bunch_bounds[other_bunch];
        Lanes spared = spare(squared_gap(centre, vec3_of(float4_xyz(other))), lanes_of(own.w) + other.w,
                             &meeting->clearance, edge);
        uint32_t all_of_bunch = ((1u << BUNCH_SPHERES) - 1) << other_bunch * BUNCH_SPHERES;
        near |= all_of_bunch & -(uint32_t)((lanes_in_doubt(spared, &meeting->clearance, edge) & live) != 0);
    }
    return near;
}

/* All samples at once. Takes those that collide out of samples->live, and returns the unsure ones of an edge. */
LW_INLINE uint32_t bunches_meet(Samples *samples, const ClusterMeeting *meeting, bool edge)
{
    const Cluster *small = meeting->small, *large = meeting->large;
    Lanes least = lanes_of(INFINITY), least_to_contact = least;
    for (uint32_t bunch = 0; bunch < small->bunch_count; bunch++) {
        uint32_t near = meeting->pair->bunches[bunch] ? spheres_near_bunch(meeting, bunch, samples->live, edge) : 0;
        for (uint32_t own = bunch * BUNCH_SPHERES; near && own < (bunch + 1) * BUNCH_SPHERES; own++) {
            Vec3 centre = transform_point(&meeting->body, cluster_centre(small, own));
            Clearance clearance = {meeting->clearance.contact + small->self_radius[own],
                                   meeting->clearance.proof + small->self_radius[own]};
            EACH_BIT(other, near & meeting->pair->spheres[own]) {
                Lanes squared = squared_gap(centre, cluster_centre(large, other));
                Lanes radius = lanes_of(large->self_radius[other]);
                least = lanes_min(least, spare(squared, radius, &clearance, edge));
                least_to_contact = lanes_min(least_to_contact, spare(squared, radius, &clearance, false));
            }
        }
    }
    uint32_t colliding = lanes_in_doubt(least_to_contact, &meeting->clearance, false);
    samples->live = edge && colliding ? 0 : samples->live & ~colliding;
    return edge ? lanes_in_doubt(least, &meeting->clearance, true) : 0;
}

/* The live samples in which the two clusters' balls are near. */
LW_INLINE uint32_t balls_near(const Samples *samples, const ClusterPair *pair)
{
    const ClusterBall *small = samples->balls + pair->small, *large = samples->balls + pair->large;
    Lanes reach = small->radius + large->radius + samples->args->self_limit;
    return bits_under(squared_gap(small->centre, large->centre), reach * reach) & samples->live;
}

/* Takes the samples that collide out of samples->live, and returns the unsure ones of an edge. */
LW_INLINE uint32_t clusters_meet(Samples *samples, const ClusterPair *pair, uint32_t near, bool edge)
{
    const RobotArgs *args = samples->args;
    const Cluster *small = args->robot.clusters + pair->small, *large = args->robot.clusters + pair->large;
    ClusterMeeting meeting = {pair,
                              small,
                              large,
                              transform_relative(samples->bodies + large->body, samples->bodies[small->body]),
                              {lanes_of(edge ? args->self_limit + samples->slack : args->self_limit)}};
    if (edge) {
        const Chain *chains = samples->chains;
        ChordBound chord = chord_bound_seen_from(chains[small->body], chains[large->body], chains[pair->common_body],
                                                 small->lever, samples->spacing);
        meeting.clearance.proof = lanes_of(args->self_limit + chord.error);
        meeting.clearance.chords = lanes_of(0.25f * chord.travel * chord.travel);
    }
    if (edge || __builtin_popcount(near) > SELF_ONE_BY_ONE)
        return bunches_meet(samples, &meeting, edge);
    EACH_BIT(lane, near)
        samples->live &= ~((uint32_t)sample_meets_itself(&meeting, lane) << lane);
    return 0;
}
