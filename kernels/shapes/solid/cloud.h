/* A solid against a point cloud: the least signed distance of a point from the solid's core. */
#pragma once

#include "layout/cloud_params.h"
#include "shapes/solid/boxes.h"
#include "shapes/solid/gjk.h"

typedef struct SolidCloudSearch {
    const PairSolid *solid;
    const CloudParams *cloud;
    Float3 centre, origin; /* of the cloud, in its own coordinates and in the pair's frame */
    float stray;           /* the solid may be this far from its pose */
    Separation nearest;
    /* The solid lies under this plane: dot(plane_normal, point) <= plane_height. It faces the nearest point so far. */
    Float3 plane_normal;
    float plane_height;
} SolidCloudSearch;

LW_INLINE Vec3 cloud_in_pair(const SolidCloudSearch *search, Vec3 point)
{
    return vec3_add(vec3_sub(point, vec3_of(search->centre)), vec3_of(search->origin));
}

LW_INLINE Lanes over_plane(const SolidCloudSearch *search, Vec3 centre, Vec3 half_size)
{
    Vec3 normal = vec3_of(search->plane_normal);
    return vec3_dot(normal, centre) - vec3_dot(vec3_abs(normal), half_size) - search->plane_height;
}

LW_INLINE Float8 cloud_node_keys(const SolidCloudSearch *search, const CloudNode *node)
{
    const PairSolid *solid = search->solid;
    Float8 keys;
    EACH_PART(part) {
        OrientedBox boxes = whole_box(solid);
        Vec3 size = float8_vec3(node->half_sizes[0], node->half_sizes[1], node->half_sizes[2], part);
        boxes.centre = cloud_in_pair(search, float8_vec3(node->centres[0], node->centres[1], node->centres[2], part));
        boxes.half_size = vec3_max(size, vec3_zero());
        Lanes gap = boxes_gap(box_posed(whole_box(solid), &solid->pose), NULL, 0.0f, &boxes).gap;
        gap = lanes_max(gap, over_plane(search, boxes.centre, boxes.half_size));
        gap = lanes_max(gap, solid_bound(solid, boxes.centre, vec3_length(boxes.half_size) + search->stray));
        keys.parts[part] = lanes_select(size.x < 0.0f, lanes_of(INFINITY), gap);
    }
    return keys;
}

/* Eight points of the cloud, from `first` on. Each probe gives a plane and a ball that bound the other points. */
LW_INLINE void cloud_search_points(SolidCloudSearch *search, uint32_t first, float enough, BvhTraversal *traversal)
{
    const PairSolid *solid = search->solid;
    const CloudParams *cloud = search->cloud;
    const float *x = AT_OFFSET(const float, cloud, lw_ldg(cloud->axes)) + first;
    const float *y = AT_OFFSET(const float, cloud, lw_ldg(cloud->axes + 1)) + first;
    const float *z = AT_OFFSET(const float, cloud, lw_ldg(cloud->axes + 2)) + first;
    Float8 keys;
    EACH_PART(part) {
        Vec3 points = cloud_in_pair(search, float8_vec3(x, y, z, part));
        keys.parts[part] = lanes_max(solid_bound(solid, points, lanes_of(solid->mesh ? search->stray : 0.0f)),
                                     over_plane(search, points, vec3_zero()));
    }
    bool holes = solid_has_holes(solid);
    for (float key; (key = float8_least(keys)) < search->nearest.distance && search->nearest.distance >= enough;) {
        int place = float8_find(keys, key);
        Float3 given = {lw_ldg(x + place), lw_ldg(y + place), lw_ldg(z + place)};
        Float3 point = vec3_first(cloud_in_pair(search, vec3_of(given)));
        keys = float8_without(keys, place);
        DistanceResult probe = solid_probe(solid, point, PROBE_SIGNED, INFINITY, traversal);
        if (holes && search->stray > 0.0f && hole_in_ball(solid, point, search->stray, traversal) != HOLE_NONE)
            probe.distance = smaller(probe.distance, 0.0f);

        SolidCloudSearch facing = *search;
        facing.plane_normal = probe.gradient;
        facing.plane_height = float3_dot(probe.gradient, posed_support_point(solid, probe.gradient));
        if (probe.distance < search->nearest.distance) {
            Separation nearest = {probe.distance, float3_negate(probe.gradient),
                                  float3_step(point, probe.gradient, -probe.distance)};
            facing.nearest = nearest;
            *search = facing;
        }
        EACH_PART(part) {
            Vec3 points = cloud_in_pair(search, float8_vec3(x, y, z, part));
            Lanes by_ball = probe.distance - vec3_length(vec3_sub(points, vec3_of(point)));
            keys.parts[part] = lanes_max(keys.parts[part], over_plane(&facing, points, vec3_zero()));
            keys.parts[part] = holes ? keys.parts[part] : lanes_max(keys.parts[part], by_ball);
        }
    }
}

/* If no point is within reach, the distance is the reach. For a sweep it is the distance at the start, or zero for a
 * point that may come in by a hole. */
LW_OUTLINE Separation cloud_separation(const PosedPair *pair, const CloudParams *cloud, GjkGoal goal, KeyStack *stack,
                                       BvhTraversal *traversal)
{
    const PairSolid *solid = pair->sides + SIDE_A;
    SolidCloudSearch search = {solid,
                               cloud,
                               float4_xyz(lw_ldg(&cloud->centre)),
                               pair->sides[SIDE_B].pose.origin,
                               solid_has_holes(solid) ? pair->travel + pair->chord_error : 0.0f,
                               {goal.reach},
                               {0.0f, 0.0f, 0.0f},
                               INFINITY};
    stack->depth = 0;
    for (uint32_t link = lw_ldg(&cloud->point_count) ? 0 : NO_LINK; link != NO_LINK;) {
        if (link_is_leaf(link)) {
            LW_NO_UNROLL
            for (uint32_t done = 0; done < LEAF_POINTS; done += BVH_WIDTH)
                cloud_search_points(&search, (link >> 1) + done, goal.enough, traversal);
        } else {
            key_stack_push(stack, cloud_node_keys(&search, cloud_nodes(cloud) + (link >> 1)))->cloud_node = link >> 1;
        }
        if (search.nearest.distance < goal.enough)
            break;
        StackEntry next = key_stack_next(stack, search.nearest.distance);
        link = next.level ? lw_ldg(cloud_nodes(cloud)[next.level->cloud_node].links + next.child) : NO_LINK;
    }
    return search.nearest;
}
