/* Finds points of a move that are inside a mesh, and how deep they are.
 *
 * The move is cut into stretches where it crosses triangles. In a closed mesh a stretch is wholly inside or wholly
 * outside, so its middle tells. In an open mesh any part of it may be inside, so it is halved until each piece either
 * has its middle inside or is proved outside by holes.h.
 */
#pragma once

#include "shapes/mesh/holes.h"
#include "shapes/mesh/mesh.h"

/* How far a touching centre counts as inside, in the mesh's units: it must collide at any radius. */
#define TOUCH_DEPTH 1e-9f
/* The distance reported with TIME_IN_DOUBT, as a share of the query's reach. */
#define REACH_IN_DOUBT 0.9999f

enum {
    MOST_STRETCHES = 18,    /* later ones go unmeasured; a move that crosses a triangle collides all the same */
    MOST_PIECES = 1 << 14,  /* of one stretch; what is not proved outside by then counts as inside */
    PIECES_IF_TOUCHING = 16 /* nothing needs proof then, and a stretch is cut no finer than this */
};

/* A move within this of a triangle touches it. Less would let rounding open cracks between triangles. */
LW_INLINE float touch_distance(const MeshParams *mesh, Float3 start, Float3 move)
{
    return mesh_rounding(mesh) + 4e-7f * (float3_length(start) + float3_length(move));
}

/* The first time after `after` at which the move goes through a triangle; 1 if there is none. */
LW_OUTLINE float mesh_next_crossing(const MeshParams *mesh, Float3 start, Float3 move, float after,
                                    BvhTraversal *traversal)
{
    float touch = touch_distance(mesh, start, move), first = 1.0f;
    traversal_start(traversal);
    for (uint32_t link = 0; link != NO_LINK; link = traversal_next(traversal, first + 1.0f)) {
        const BvhBlock *block = link_block(mesh_blocks(mesh), link);
        if (!link_is_leaf(link)) {
            traversal_push(traversal, block->links, node_entry_keys(block, start, move, touch, after, first));
            continue;
        }
        Float8 times;
        EACH_PART(part) {
            Child faces = block_children(block, part);
            Approach approach = face_approach(child_point(&faces, start), child_move(&faces, move), faces.size);
            Mask crosses = (approach.squared <= touch * touch) & (approach.time > after);
            times.parts[part] = lanes_select(crosses, approach.time, lanes_of(1.0f));
        }
        first = smaller(first, float8_least(times));
    }
    return first;
}

/* A part of a move, by times from 0 to 1. */
typedef struct TimeSpan {
    float from, to;
} TimeSpan;

/* Nothing outside the bounding box is inside the mesh. The result is empty, with from > to, if the path misses it. */
LW_INLINE TimeSpan stretch_in_box(const DistanceQuery *query, TimeSpan stretch)
{
    const MeshParams *mesh = query_mesh(query);
    float margin = query->chord_error + touch_distance(mesh, query->start, query->move);
    Interval times = box_times(vec3_of(query->start), vec3_of(query->move), vec3_of(lw_ldg(&mesh->grid).half_size),
                               margin, larger(stretch.from, 0.0f), stretch.to);
    TimeSpan within = {lanes_first(times.from), lanes_first(times.to)};
    return within;
}

LW_INLINE bool found_inside(const DistanceResult *deepest)
{
    return deepest->distance < -TOUCH_DEPTH;
}

/* Improves on `deepest` with a point of the move that is inside. */
LW_INLINE void measure_depth(const DistanceQuery *query, float time, float at_most, DistanceResult *deepest,
                             BvhTraversal *traversal)
{
    const MeshParams *mesh = query_mesh(query);
    Search search = search_within(mesh, float3_step(query->start, query->move, time), float3_of(0.0f, 0.0f, 0.0f),
                                  at_most * 1.00001f, 0.0f);
    search_run(&search, false, traversal);
    if (search.leaf == NO_LINK)
        return;
    Nearest nearest = search_result(&search, false);
    if (-nearest.distance < deepest->distance && nearest.distance > mesh_rounding(mesh)) {
        deepest->distance = -nearest.distance;
        deepest->gradient = float3_scale(nearest.offset, -1.0f / nearest.distance);
        deepest->time = time;
    }
}

typedef enum PieceVerdict { PIECE_OUTSIDE, PIECE_INSIDE, PIECE_UNPROVED, PIECE_ON_THE_BORDER } PieceVerdict;

/* Inside and on the border are said of the piece's middle. With `prove`, outside is said of the whole piece. */
LW_INLINE PieceVerdict judge_piece(const MeshParams *mesh, MovePiece piece, Side side, bool prove, float clearance,
                                   BvhTraversal *traversal)
{
    if (side == SIDE_INSIDE)
        return PIECE_INSIDE;
    if (prove ? grid_says_outside(mesh, piece, clearance) : side == SIDE_OUTSIDE)
        return PIECE_OUTSIDE;
    Estimate winding = mesh_winding_within(mesh, piece.middle, prove ? 0.5f : 1.0f, traversal);
    if (side == SIDE_UNKNOWN && winding.value > 0.5f)
        return PIECE_INSIDE;
    if (!prove)
        return PIECE_OUTSIDE;
    float margin = 0.5f - WINDING_ROUNDING - winding.value - winding.error;
    if (!(margin > 0.0f))
        return PIECE_ON_THE_BORDER;
    return winding_stays_within(mesh, piece, margin, traversal) ? PIECE_OUTSIDE : PIECE_UNPROVED;
}

/* Improves on `deepest` with the stretch's middle or, if `in_pieces`, with the middles of its pieces. These go on past
 * the first one that is inside, which may be barely so, until one is outside again. No triangle is within `clearance`
 * of the move; 0 means that the move touches one. */
LW_INLINE void probe_stretch(const DistanceQuery *query, TimeSpan stretch, bool in_pieces, float clearance,
                             DistanceResult *deepest, BvhTraversal *traversal)
{
    const MeshParams *mesh = query_mesh(query);
    float width = stretch.to - stretch.from, radius = query->chord_error;
    float narrowest = clearance == 0.0f ? width * (1.0f / PIECES_IF_TOUCHING)
                                        : (radius + touch_distance(mesh, query->start, query->move)) /
                                              (float3_length(query->move) + TINY);
    for (int count = 0;; count++) {
        float time = stretch.from + 0.5f * width;
        MovePiece piece = {float3_step(query->start, query->move, time), float3_scale(query->move, 0.5f * width),
                           radius};
        Hint hint = mesh_hint(mesh, piece.middle);
        if (-hint.at_most >= deepest->distance)
            return;
        bool prove = in_pieces && !found_inside(deepest);
        PieceVerdict verdict = judge_piece(mesh, piece, hint_side(hint, clearance), prove, clearance, traversal);
        if (verdict == PIECE_UNPROVED && width > narrowest && count < MOST_PIECES) {
            width *= 0.5f;
            continue;
        }
        if (verdict >= PIECE_UNPROVED && radius > 0.0f) {
            deepest->distance = REACH_IN_DOUBT * query->reach;
            deepest->time = TIME_IN_DOUBT;
            return;
        }
        if (verdict == PIECE_INSIDE || (verdict != PIECE_OUTSIDE && clearance > 0.0f)) {
            if (query->boolean_only) {
                *deepest = DISTANCE_HIT;
                return;
            }
            measure_depth(query, time, hint.at_most, deepest, traversal);
        } else if (!prove) {
            return;
        }
        if (width >= stretch.to - stretch.from)
            return;
        stretch.from += width;
        width = smaller(2.0f * width, stretch.to - stretch.from);
    }
}

/* Improves on `deepest` with the move's two ends and its stretches. */
LW_OUTLINE DistanceResult mesh_sweep_depth(const DistanceQuery *query, DistanceResult deepest, float clearance,
                                           BvhTraversal *traversal)
{
    const MeshParams *mesh = query_mesh(query);
    float crossing = -1.0f; /* the last one so far */
    int count = clearance > 0.0f && !mesh_is_open(mesh) ? 2 : 2 + MOST_STRETCHES;
    for (int index = 0; index < count && crossing < 1.0f && deepest.distance > -INFINITY; index++) {
        TimeSpan stretch = {(float)index, (float)index}; /* the ends come first, as stretches of no length */
        bool in_pieces = index >= 2 && mesh_is_open(mesh);
        if (index >= 2) {
            /* Triangles that share the place of a crossing all report it. */
            float same_place = 4.0f * touch_distance(mesh, query->start, query->move) /
                               sqrtf(float3_dot(query->move, query->move) + TINY);
            stretch.from = crossing;
            stretch.to = crossing = clearance > 0.0f ? 1.0f
                                                     : mesh_next_crossing(mesh, query->start, query->move,
                                                                          crossing + same_place, traversal);
            bool at_an_end = stretch.from < 0.0f || stretch.to >= 1.0f;
            if (at_an_end && (!in_pieces || found_inside(&deepest)))
                continue;
            if (in_pieces)
                stretch = stretch_in_box(query, stretch);
        }
        if (stretch.from <= stretch.to)
            probe_stretch(query, stretch, in_pieces, clearance, &deepest, traversal);
    }
    return deepest;
}
