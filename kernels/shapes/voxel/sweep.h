/* The least value of a voxel field along a move, cell by cell. See distance_query.h.
 *
 * Within a cell the value along the move is a cubic, whose least is found exactly. Beyond the grid, the least
 * value and the least distance to the grid together bound the field from below, and a stretch is halved
 * until that bound is close to something sampled.
 */
#pragma once

#include "shapes/bvh/bvh.h"
#include "shapes/distance_query.h"
#include "shapes/voxel/voxel.h"

/* How low the result may be beyond the grid: in voxels, and for an edge's chord also in metres. */
#define VOXEL_SWEEP_TOLERANCE (1.0f / 64)
#define VOXEL_CHORD_TOLERANCE 1e-5f

/* The first time after `time` at which start + move * time is a whole number from 0 to `last`, or else over 1. */
LW_INLINE float next_plane_time(float start, float move, float last, float time)
{
    if (move < 0.0f) {
        start = last - start;
        move = -move;
    }
    float plane = larger(floorf(start + move * time) + 1.0f, 0.0f);
    plane += (plane - start) <= move * time ? 1.0f : 0.0f;
    return plane > last || move < TINY ? 2.0f : (plane - start) / move;
}

/* Rounding may leave a place just outside its cell, where a huge neighbour would extrapolate to any value. */
LW_INLINE Field voxel_blend_clamped(const VoxelCell *cell, Vec3 place)
{
    Vec3 far_corner = vec3_add(cell->corner, vec3_of(float3_of(1.0f, 1.0f, 1.0f)));
    return voxel_blend(cell, vec3_min(vec3_max(place, cell->corner), far_corner));
}

typedef struct Stretch {
    float bound;       /* the field is never under this */
    float least, time; /* the least that was sampled, and where along the stretch, from 0 to 1 */
} Stretch;

/* The field between two places in the grid's coordinates that no plane of cell centres separates. */
LW_INLINE Stretch voxel_stretch(const VoxelGrid *grid, Vec3 from, Vec3 to)
{
    Vec3 first = voxel_clamp(grid, from), last = voxel_clamp(grid, to);
    Vec3 out = vec3_sub(from, first), drift = vec3_sub(vec3_sub(to, last), out);
    Lanes close = lanes_unit_clamp(-vec3_dot(out, drift) / (vec3_dot(drift, drift) + TINY));
    VoxelCell cell = voxel_cell(grid, vec3_scale(vec3_add(first, last), lanes_of(0.5f)));
    Vec3 across = vec3_sub(last, first);
    Field start = voxel_blend_clamped(&cell, first), end = voxel_blend_clamped(&cell, last);
    /* The value's slope is a * t * t + b * t + c. */
    Lanes a = 3.0f * voxel_twist(&cell) * across.x * across.y * across.z, c = vec3_dot(start.gradient, across);
    Lanes b = vec3_dot(end.gradient, across) - a - c, root = lanes_sqrt(lanes_positive(b * b - 4.0f * a * c));
    Lanes dip = lanes_select(b >= 0.0f, -2.0f * c / (b + root + TINY),
                             (root - b) / lanes_copysign(2.0f * lanes_abs(a) + TINY, a));
    dip = lanes_unit_clamp(dip);
    Lanes at_dip = voxel_blend_clamped(&cell, vec3_step(first, across, dip)).distance;
    Lanes value = lanes_min(lanes_min(start.distance, end.distance), at_dip);
    dip = lanes_select(value == start.distance, lanes_of(0.0f), lanes_select(value == at_dip, dip, lanes_of(1.0f)));

    if (lanes_first(vec3_dot(out, out) + vec3_dot(drift, drift)) == 0.0f) { /* within the grid */
        Stretch exact = {lanes_first(value), lanes_first(value), lanes_first(dip)};
        return exact;
    }
    Lanes beyond = vec3_length(vec3_step(out, drift, close)) * grid->size;
    float by_value = lanes_first(voxel_continued(value, vec3_length(vec3_step(out, drift, dip)) * grid->size));
    float by_place =
        lanes_first(voxel_continued(voxel_blend_clamped(&cell, vec3_step(first, across, close)).distance, beyond));
    Stretch stretch = {lanes_first(voxel_continued(value, beyond)), smaller(by_value, by_place),
                       lanes_first(by_place < by_value ? close : dip)};
    return stretch;
}

/* On a cell's wall the gradient is the mix of its two sides that has no slope along the move. */
LW_INLINE Float3 voxel_sweep_gradient(const VoxelGrid *grid, const DistanceQuery *query, float time)
{
    float nudge = smaller(2e-3f * grid->size / (float3_length(query->move) + TINY), 0.5f);
    Float3 sides[2];
    LW_UNROLL
    for (int side = 0; side < 2; side++) {
        float when = time <= 0.0f || time >= 1.0f ? time : time + (side ? nudge : -nudge);
        sides[side] = vec3_first(voxel_field(grid, vec3_of(float3_step(query->start, query->move, when))).gradient);
    }
    float falling = float3_dot(sides[0], query->move), rising = float3_dot(sides[1], query->move);
    float share = falling < 0.0f && rising >= 0.0f ? falling / (falling - rising) : 0.5f;
    return float3_step(sides[0], float3_sub(sides[1], sides[0]), share);
}

LW_INLINE DistanceResult voxel_sweep(const VoxelGrid *grid, const DistanceQuery *query)
{
    const float shortest = 2e-7f; /* of the move: a float can always add it to a time */
    Float3 start = vec3_first(voxel_index(grid, vec3_of(query->start))),
           move = float3_scale(query->move, grid->per_metre);
    DistanceResult result = DISTANCE_FAR;
    float sampled = INFINITY, width = 1.0f;
    float tolerance =
        smaller(VOXEL_SWEEP_TOLERANCE * grid->size, query->chord_error > 0.0f ? VOXEL_CHORD_TOLERANCE : INFINITY);
    for (float time = 0.0f; time < 1.0f;) {
        float end = smaller(next_plane_time(start.x, move.x, grid->last.x, time),
                            next_plane_time(start.y, move.y, grid->last.y, time));
        end = smaller(smaller(end, next_plane_time(start.z, move.z, grid->last.z, time)), time + width);
        end = smaller(larger(end, time + shortest), 1.0f);
        Stretch stretch =
            voxel_stretch(grid, vec3_of(float3_step(start, move, time)), vec3_of(float3_step(start, move, end)));
        if (stretch.least < sampled) {
            sampled = stretch.least;
            result.time = time + stretch.time * (end - time);
        }
        if (query->boolean_only && sampled < query->reach)
            return DISTANCE_HIT;
        if (stretch.bound < smaller(sampled - tolerance, query->reach) && end - time > 2.0f * shortest) {
            width = 0.5f * (end - time);
            continue;
        }
        result.distance = smaller(result.distance, stretch.bound);
        width = smaller(2.0f * width, 1.0f);
        time = end;
    }
    if (result.distance < query->reach)
        result.gradient = voxel_sweep_gradient(grid, query, result.time);
    return result;
}

LW_INLINE DistanceResult voxel_distance(const DistanceQuery *query, bool swept, BvhTraversal *traversal)
{
    (void)traversal;
    VoxelGrid grid = voxel_grid(query->geometry);
    if (swept)
        return voxel_sweep(&grid, query);
    Field field = voxel_field(&grid, vec3_of(query->start));
    DistanceResult result = {lanes_first(field.distance), 0.0f, vec3_first(field.gradient)};
    return result;
}
