/* Proves that a piece of a move stays outside an open mesh, whose inside can be reached through a hole with no triangle
 * in the way.
 *
 * Between triangles the winding number is smooth, and its gradient is the magnetic field of a current along the mesh's
 * boundary (the Biot-Savart law). So the boundary alone bounds how far the winding number can change along a move.
 */
#pragma once

#include "shapes/mesh/grid.h"

/* Turns: a winding number this near to a half cannot be told from a half. */
#define WINDING_ROUNDING 5e-6f

/* The points within `radius` of the segment from middle - half_move to middle + half_move. */
typedef struct MovePiece {
    Float3 middle, half_move;
    float radius;
} MovePiece;

/* The distance between the segment from -half_move to half_move and the one from `start` to start + edge. */
LW_INLINE Lanes segment_gap(Vec3 half_move, Vec3 start, Vec3 edge)
{
    Lanes one = lanes_of(1.0f);
    Vec3 across = vec3_cross(half_move, edge);
    Lanes time = lanes_clamp(vec3_dot(vec3_cross(start, edge), across) / key_squared(across), -one, one);
    Lanes along = lanes_unit_clamp(vec3_dot(vec3_sub(vec3_scale(half_move, time), start), edge) / key_squared(edge));
    Vec3 on_edge = vec3_step(start, edge, along);
    time = lanes_clamp(vec3_dot(on_edge, half_move) / key_squared(half_move), -one, one);
    return vec3_length(vec3_step(on_edge, half_move, -time));
}

/* Whether the winding number within the piece differs by less than `margin` turns from its value at the middle.
 * No triangle may cross the piece.
 *
 * At a distance g, an edge of length L changes the solid angle by at most min(L / g, 2) / g for each unit moved, and a
 * patch of area A by 2 A / g^3. An edge changes nothing along a move in its own plane, so a move that skims a flat hole
 * is proved in one step, however near it is. */
LW_INLINE bool winding_stays_within(const MeshParams *mesh, MovePiece piece, float margin, BvhTraversal *traversal)
{
    const BvhBlock *blocks = AT_OFFSET(const BvhBlock, mesh, lw_ldg(&mesh->boundary));
    Vec3 middle = vec3_of(piece.middle), half_move = vec3_of(piece.half_move);
    float half_length = float3_length(piece.half_move), steradians_left = margin * (1.0f / TURNS_PER_STERADIAN);
    traversal_start(traversal);
    for (uint32_t link = 0; link != NO_LINK && steradians_left > 0.0f; link = traversal_next(traversal, 2.0f)) {
        const BvhBlock *block = link_block(blocks, link);
        Float8 changes, keys;
        EACH_PART(part) {
            Vec3 start = vec3_sub(block_vec3(block, ROW_START, part), middle);
            Vec3 chord = vec3_sub(block_vec3(block, ROW_END, part), block_vec3(block, ROW_START, part));
            Lanes length = vec3_length(chord), volume = lanes_abs(vec3_dot(start, vec3_cross(half_move, chord)));

            /* A run of edges is as near as its ball, and a single edge has no ball. */
            Lanes ball = float8_ldg(block->rows[ROW_RADIUS], part);
            Mask run = ball > 0.0f;
            Lanes gap =
                segment_gap(half_move, vec3_select(run, vec3_sub(block_vec3(block, ROW_CENTRE, part), middle), start),
                            vec3_select(run, vec3_zero(), chord));
            gap = gap - ball - piece.radius;
            Lanes per_gap = 1.0f / lanes_max(gap, lanes_of(1e-12f));

            Lanes travel = lanes_min(lanes_of(half_length), volume * per_gap / (length + TINY)) + piece.radius;
            Lanes by_chord = lanes_min(length * per_gap, lanes_of(2.0f)) * per_gap * travel;
            Lanes by_area = float8_ldg(block->rows[ROW_UNSIGNED_AREA], part) * per_gap * per_gap * per_gap *
                            (2.0f * (half_length + piece.radius));
            /* A whole loop has no chord, and from afar its area bounds it better than its edges do. */
            Mask open = run & ((gap < 2.0f * ball) | ((length > 0.0f) & (32.0f * by_area > steradians_left)));
            changes.parts[part] = lanes_select(open, lanes_of(0.0f), by_chord + by_area);
            keys.parts[part] = lanes_select(open, lanes_of(1.0f), lanes_of(FLT_MAX));
        }
        steradians_left -= float8_sum(changes);
        traversal_push(traversal, block->links, float8_keys(keys));
    }
    return steradians_left > 0.0f;
}

/* Whether the grid already knows that the piece is outside. No triangle may cross the piece, or be within
 * `clearance` of its middle. */
LW_INLINE bool grid_says_outside(const MeshParams *mesh, MovePiece piece, float clearance)
{
    MeshGrid grid = lw_ldg(&mesh->grid);
    PlacedCell placed = cell_nearest_to(mesh, grid, piece.middle);
    float free_ball = float3_length(float3_sub(placed.cell.nearest, placed.centre)) - 8.0f * mesh_rounding(mesh);
    float apart = float3_length(float3_sub(piece.middle, placed.centre));
    return placed.cell.side == ((uint32_t)SIDE_OUTSIDE | (uint32_t)SIDE_REACHES) && apart < free_ball + clearance &&
           apart + float3_length(piece.half_move) + piece.radius < SIDE_REACH * grid.cell_size;
}
