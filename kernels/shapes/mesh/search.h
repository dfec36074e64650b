/* The search for the triangle nearest to a point or a move, one block at a time, so that a back end can
 * interleave many. Everything is in the mesh's own frame and units. */
#pragma once

#include "shapes/bvh/bvh.h"

typedef struct Search {
    const BvhBlock *blocks;
    Float3 start, move;
    float per_move_squared;
    float bound;   /* squared; nothing at or beyond it is wanted. Zero ends the search. */
    float enough;  /* squared; a triangle nearer than this ends the search */
    float key;     /* of the nearest triangle so far: its squared distance, and its place in `leaf` */
    uint32_t leaf; /* a link; NO_LINK until one is found */
} Search;

LW_INLINE Search search_within(const MeshParams *mesh, Float3 start, Float3 move, float reach, float enough)
{
    /* Below FLT_MAX, which marks the children that do not exist. */
    float bound = smaller(reach * reach, 1e38f);
    Search search = {mesh_blocks(mesh), start, move,   1.0f / (float3_dot(move, move) + TINY), bound,
                     enough * enough,   bound, NO_LINK};
    return search;
}

LW_INLINE void search_node(const Search *search, bool swept, uint32_t link, BvhTraversal *traversal)
{
    const BvhBlock *node = link_block(search->blocks, link);
    Float8 keys;
    EACH_PART(part) {
        Child boxes = block_children(node, part);
        Vec3 start = child_point(&boxes, search->start);
        keys.parts[part] = swept ? box_move_key(start, child_move(&boxes, search->move),
                                                lanes_of(search->per_move_squared), boxes.size)
                                 : lanes_min(box_point_key(start, boxes.size), lanes_of(FLT_MAX));
    }
    traversal_push(traversal, node->links, float8_keys(keys));
}

LW_INLINE Approach search_approach(const Search *search, const Child *faces)
{
    return triangle_approach(child_point(faces, search->start), child_move(faces, search->move),
                             lanes_of(search->per_move_squared), faces->size);
}

/* The squared distance to each triangle of a leaf, with its place in the low bits. */
LW_INLINE Float8 search_leaf_keys(const Search *search, bool swept, uint32_t link)
{
    const BvhBlock *leaf = link_block(search->blocks, link);
    Float8 keys;
    EACH_PART(part) {
        Child faces = block_children(leaf, part);
        keys.parts[part] = swept ? search_approach(search, &faces).squared + TINY
                                 : key_squared(triangle_offset(child_point(&faces, search->start), faces.size));
    }
    return float8_keys(keys);
}

/* Keeps the nearest triangle of a leaf, if it is nearer than any before. */
LW_INLINE void search_keep_nearest(Search *search, uint32_t link, Float8 keys)
{
    float key = float8_least(keys);
    /* Written as masks: a branch here would be a coin toss. */
    uint32_t nearer = -(uint32_t)(key < search->key);
    search->leaf = (link & nearer) | (search->leaf & ~nearer);
    search->key = smaller(key, search->key);
    search->bound = key < search->enough ? 0.0f : search->key;
}

LW_INLINE void search_leaf(Search *search, bool swept, uint32_t link)
{
    search_keep_nearest(search, link, search_leaf_keys(search, swept, link));
}

LW_INLINE void search_run(Search *search, bool swept, BvhTraversal *traversal)
{
    traversal_start(traversal);
    for (uint32_t link = 0; link != NO_LINK; link = traversal_next(traversal, search->bound)) {
        if (link_is_leaf(link))
            search_leaf(search, swept, link);
        else
            search_node(search, swept, link, traversal);
    }
}

/* The triangle that a search found, as seen from the point or the move. */
typedef struct Nearest {
    Float3 offset; /* from the surface to the point of the move that is nearest to it */
    Float3 normal; /* of that triangle */
    float distance, time;
} Nearest;

LW_INLINE Nearest search_result(const Search *search, bool swept)
{
    Child face = block_child(link_block(search->blocks, search->leaf), key_child(search->key));
    float time = swept ? lanes_first(search_approach(search, &face).time) : 0.0f;
    Float3 point = swept ? float3_step(search->start, search->move, time) : search->start;
    Vec3 offset = triangle_offset(child_point(&face, point), face.size);
    Nearest nearest = {vec3_first(axes_combine(face.axes, offset)), vec3_first(face.axes.z),
                       lanes_first(vec3_length(offset)), time};
    return nearest;
}
