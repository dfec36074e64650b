/* The distance from a point or a move to the nearest point of a cloud. See distance_query.h. */
#pragma once

#include "layout/cloud_params.h"
#include "shapes/bvh/bvh.h"
#include "shapes/distance_query.h"

typedef struct CloudSearch {
    const CloudNode *nodes;
    const float *x, *y, *z;
    Float3 start, move;
    float per_move_squared;
    float bound; /* squared */
    bool any_will_do;
    uint32_t nearest; /* NO_LINK until one is found */
} CloudSearch;

LW_INLINE CloudSearch cloud_search(const DistanceQuery *query)
{
    const CloudParams *cloud = (const CloudParams *)query->geometry;
    bool worth_it = query->reach > 0.0f && lw_ldg(&cloud->point_count);
    CloudSearch search = {cloud_nodes(cloud),
                          AT_OFFSET(const float, cloud, lw_ldg(cloud->axes)),
                          AT_OFFSET(const float, cloud, lw_ldg(cloud->axes + 1)),
                          AT_OFFSET(const float, cloud, lw_ldg(cloud->axes + 2)),
                          float3_add(query->start, float4_xyz(lw_ldg(&cloud->centre))),
                          query->move,
                          1.0f / (float3_dot(query->move, query->move) + TINY),
                          worth_it ? smaller(query->reach * query->reach, 1e38f) : 0.0f,
                          query->boolean_only,
                          NO_LINK};
    return search;
}

LW_INLINE void cloud_search_node(const CloudSearch *search, bool swept, uint32_t link, BvhTraversal *traversal)
{
    const CloudNode *node = search->nodes + (link >> 1);
    Float8 keys;
    EACH_PART(part) {
        Vec3 start =
            vec3_sub(vec3_of(search->start), float8_vec3(node->centres[0], node->centres[1], node->centres[2], part));
        Vec3 size = float8_vec3(node->half_sizes[0], node->half_sizes[1], node->half_sizes[2], part);
        keys.parts[part] = swept ? box_move_key(start, vec3_of(search->move), lanes_of(search->per_move_squared), size)
                                 : lanes_min(box_point_key(start, size), lanes_of(FLT_MAX));
    }
    traversal_push(traversal, node->links, float8_keys(keys));
}

/* When the move is nearest to a point, given the way from that point to its start. */
LW_INLINE Lanes cloud_time(const CloudSearch *search, Vec3 offset)
{
    return lanes_unit_clamp(-vec3_dot(offset, vec3_of(search->move)) * search->per_move_squared);
}

LW_INLINE void cloud_search_leaf(CloudSearch *search, bool swept, uint32_t link)
{
    Float8 least;
    EACH_PART(part)
        least.parts[part] = lanes_of(FLT_MAX);
    LW_UNROLL
    for (uint32_t done = 0; done < LEAF_POINTS; done += BVH_WIDTH) {
        uint32_t first = (link >> 1) + done;
        EACH_PART(part) {
            Vec3 offset = vec3_sub(vec3_of(search->start),
                                   float8_vec3(search->x + first, search->y + first, search->z + first, part));
            if (swept)
                offset = vec3_step(offset, vec3_of(search->move), cloud_time(search, offset));
            /* The key's low bits name the point; they blur the distance by two parts in a million. */
            least.parts[part] = lanes_min(
                least.parts[part], lanes_from_bits((lanes_bits(key_squared(offset)) & -LEAF_POINTS) | (int32_t)done));
        }
    }
    float key = float8_least(float8_keys(least));
    uint32_t nearer = -(uint32_t)(key < search->bound);
    search->nearest = (((link >> 1) + (bits_of_float(key) & (LEAF_POINTS - 1))) & nearer) | (search->nearest & ~nearer);
    search->bound = search->any_will_do && nearer ? 0.0f : smaller(key, search->bound);
}

LW_INLINE DistanceResult cloud_result(const CloudSearch *search, bool swept)
{
    if (search->nearest == NO_LINK || search->any_will_do)
        return search->nearest == NO_LINK ? DISTANCE_FAR : DISTANCE_HIT;
    Float3 offset =
        float3_sub(search->start, float3_of(lw_ldg(search->x + search->nearest), lw_ldg(search->y + search->nearest),
                                            lw_ldg(search->z + search->nearest)));
    float time = swept ? lanes_first(cloud_time(search, vec3_of(offset))) : 0.0f;
    offset = float3_step(offset, search->move, time);
    float distance = float3_length(offset);
    DistanceResult result = {
        distance, time, distance > NO_LENGTH ? float3_scale(offset, 1.0f / distance) : float3_of(0.0f, 0.0f, 1.0f)};
    return result;
}

LW_INLINE DistanceResult cloud_distance(const DistanceQuery *query, bool swept, BvhTraversal *traversal)
{
    CloudSearch search = cloud_search(query);
    traversal_start(traversal);
    for (uint32_t link = 0; link != NO_LINK; link = traversal_next(traversal, search.bound)) {
        if (link_is_leaf(link))
            cloud_search_leaf(&search, swept, link);
        else
            cloud_search_node(&search, swept, link, traversal);
    }
    return cloud_result(&search, swept);
}
