/* A solid against a voxel field: the field's least value in the solid, by branch and bound over cubes that are aligned
 * with the grid. Nothing is assumed of the values; they need not be distances. */
#pragma once

#include "shapes/solid/gjk.h"
#include "shapes/solid/octree.h"
#include "shapes/solid/probe.h"
#include "shapes/solid/support.h"
#include "shapes/voxel/local_bounds.h"

/* Voxels. The answer is the least value found, less this; the search proves that no value is under the answer. */
#define VOXEL_SLACK 0.2f
/* Voxels: the half size of the smallest cube. */
#define VOXEL_FINEST (1.0f / 8192)
/* After this many cubes, the answer is the least bound of those that are left. */
enum { VOXEL_MOST_CUBES = 1 << 16 };

typedef struct VoxelSearch {
    const PairSolid *solid;
    const VoxelParams *field;
    Float3 origin; /* the grid's centre in the pair's frame */
    float growth;  /* the solid is its core, grown by this */
    float bound;   /* values at or over this do not matter */
    float least;   /* the least value found */
    Float3 point, gradient;
} VoxelSearch;

LW_INLINE Field voxel_field_in_pair(const VoxelSearch *search, Vec3 point)
{
    VoxelGrid grid = voxel_grid(search->field);
    return voxel_field(&grid, vec3_sub(point, vec3_of(search->origin)));
}

/* Takes in a point of the solid. */
LW_INLINE void voxel_search_try(VoxelSearch *search, Float3 point)
{
    Field field = voxel_field_in_pair(search, vec3_of(point));
    if (lanes_first(field.distance) >= search->least)
        return;
    search->least = lanes_first(field.distance);
    search->point = point;
    search->gradient = vec3_first(field.gradient);
    search->bound = smaller(search->bound, search->least - VOXEL_SLACK * lw_ldg(&search->field->voxel_size));
}

/* A plane that the solid lies over: dot(slope, point - through) >= 0. */
typedef struct SlopePlane {
    Float3 slope, through;
} SlopePlane;

/* A bound on the field in the solid's part of a cube that lies between eight cell centres.
 *
 * There the field is trilinear, so it is least at a corner. So is the field less the height over the plane, which in
 * the solid is no more than the field. If the plane has the field's slope, that second bound is tight to the second
 * order. Beyond the grid, the field is bounded by its tangent at the cube's centre, as a function of value and
 * distance. */
LW_INLINE Lanes least_in_small_cube(const VoxelSearch *search, Vec3 centre, float half_size, SlopePlane plane)
{
    VoxelGrid grid = voxel_grid(search->field);
    Vec3 index = voxel_index(&grid, vec3_sub(centre, vec3_of(search->origin))), within = voxel_clamp(&grid, index);
    VoxelCell cell = voxel_cell(&grid, within);
    Vec3 out = vec3_scale(vec3_sub(index, within), lanes_of(grid.size));
    Lanes value = lanes_positive(voxel_blend(&cell, within).distance), beyond = vec3_dot(out, out);
    Lanes per_length = 1.0f / (lanes_sqrt(beyond + value * value) + TINY);
    Lanes by_value = lanes_select(beyond > 0.0f, value * per_length, lanes_of(1.0f));
    Vec3 by_out = vec3_scale(out, per_length);
    Lanes height = vec3_dot(vec3_of(plane.slope), vec3_sub(centre, vec3_of(plane.through)));

    Lanes plain = lanes_of(INFINITY), tilted = plain;
    LW_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        Float3 step = {corner & 4 ? half_size : -half_size, corner & 2 ? half_size : -half_size,
                       corner & 1 ? half_size : -half_size};
        Vec3 at = voxel_clamp(&grid, vec3_step(index, vec3_of(step), lanes_of(grid.per_metre)));
        at = vec3_min(vec3_max(at, cell.corner), vec3_add(cell.corner, vec3_of(float3_of(1.0f, 1.0f, 1.0f))));
        Lanes blend = voxel_blend(&cell, at).distance;
        Lanes field = lanes_min(by_value * blend, blend) + vec3_dot(by_out, vec3_add(out, vec3_of(step)));
        plain = lanes_min(plain, field);
        tilted = lanes_min(tilted, field - (height + float3_dot(plane.slope, step)));
    }
    return lanes_max(plain, tilted);
}

LW_INLINE Lanes least_in_large_cube(const VoxelSearch *search, Vec3 centre, float half_size)
{
    LocalBounds bounds = {lanes_of(-INFINITY), lanes_of(voxel_lipschitz(search->field))};
    bounds = bounds_in_box(search->field, vec3_sub(centre, vec3_of(search->origin)),
                           vec3_of(float3_of(half_size, half_size, half_size)), bounds);
    return lanes_max(bounds.least,
                     voxel_field_in_pair(search, centre).distance - cube_radius(half_size) * bounds.lipschitz);
}

/* The bounds of a cube's children. The solid's lowest point along the field's slope is tried on the way. */
LW_INLINE Float8 voxel_cube_keys(VoxelSearch *search, Cube cube)
{
    const PairSolid *solid = search->solid;
    SlopePlane plane = {vec3_first(voxel_field_in_pair(search, vec3_of(cube.centre)).gradient)};
    Float3 down = float3_unit(float3_negate(plane.slope));
    plane.through = float3_step(posed_support_point(solid, down), down, search->growth);
    if (solid->envelope || !solid->mesh)
        voxel_search_try(search, plane.through);

    float half_size = 0.5f * cube.half_size, radius = cube_radius(half_size);
    bool small = half_size < 0.75f * lw_ldg(&search->field->voxel_size);
    Float8 keys;
    EACH_PART(part) {
        Vec3 centres = cube_child_centres(cube, float8_children(part));
        Lanes beyond_plane = vec3_dot(vec3_of(down), vec3_sub(centres, vec3_of(plane.through))) -
                             half_size * (fabsf(down.x) + fabsf(down.y) + fabsf(down.z));
        Lanes away = lanes_max(beyond_plane, solid_bound(solid, centres, lanes_of(radius + search->growth)));
        Lanes least = small ? least_in_small_cube(search, centres, half_size, plane)
                            : least_in_large_cube(search, centres, half_size);
        keys.parts[part] = lanes_select(away > 1e-3f * half_size, lanes_of(INFINITY), least);
    }
    return keys;
}

/* Whether the cube may hold some of the solid. The solid's point nearest to its centre is tried on the way. */
LW_INLINE bool voxel_cube_meets_solid(VoxelSearch *search, Cube cube, BvhTraversal *traversal)
{
    float reach = cube_radius(cube.half_size) + search->growth;
    DistanceResult probe = solid_probe(search->solid, cube.centre, PROBE_SIGNED, reach, traversal);
    if (probe.distance >= reach)
        return solid_has_holes(search->solid) &&
               hole_in_ball(search->solid, cube.centre, reach, traversal) != HOLE_NONE;
    voxel_search_try(search, float3_step(cube.centre, probe.gradient, -larger(probe.distance - search->growth, 0.0f)));
    return true;
}

/* A cube around the solid, with its corners on cell centres, and a power of two voxels wide. */
LW_INLINE Cube voxel_root_cube(const VoxelSearch *search)
{
    VoxelGrid grid = voxel_grid(search->field);
    Axes axes = pose_axes(&search->solid->pose);
    Axes spread = {vec3_abs(axes.x), vec3_abs(axes.y), vec3_abs(axes.z)};
    Float3 extent = vec3_first(axes_combine(spread, vec3_of(search->solid->half_size)));
    float half_width = float3_largest(extent) + search->growth;
    Float3 index = vec3_first(voxel_index(&grid, vec3_of(float3_negate(search->origin))));
    Float3 to_node = {floorf(index.x + 0.5f) - index.x, floorf(index.y + 0.5f) - index.y,
                      floorf(index.z + 0.5f) - index.z};
    Cube cube = {float3_scale(to_node, grid.size), grid.size};
    while (cube.half_size < half_width + 0.51f * grid.size)
        cube.half_size *= 2.0f;
    return cube;
}

/* The normal is the field's gradient, of any length. If no value is within reach, the distance is the reach. For a
 * sweep, the solid is grown by its travel. */
LW_OUTLINE Separation voxel_separation(const PosedPair *pair, const VoxelParams *field, GjkGoal goal, KeyStack *stack,
                                       BvhTraversal *traversal)
{
    const PairSolid *solid = pair->sides + SIDE_A;
    float growth = solid->radius + pair->travel + pair->chord_error;
    VoxelSearch search = {solid, field, pair->sides[SIDE_B].pose.origin, growth, goal.reach, INFINITY};
    stack->depth = 0;
    Cube cube = voxel_root_cube(&search);
    int cubes = 0;
    do {
        Float8 keys = voxel_cube_keys(&search, cube);
        if (!(float8_least(keys) < search.bound) || !voxel_cube_meets_solid(&search, cube, traversal))
            continue;
        bool gives_up = ++cubes > VOXEL_MOST_CUBES;
        if (gives_up)
            search.bound = smaller(search.bound, key_stack_least(stack));
        if (gives_up || octree_is_full(stack) || cube.half_size < VOXEL_FINEST * lw_ldg(&field->voxel_size))
            search.bound = smaller(search.bound, float8_least(keys));
        else
            key_stack_push(stack, keys)->cube = cube;
    } while (search.bound >= goal.enough && octree_next(stack, search.bound, &cube));
    Separation least = {search.bound, search.gradient, search.point};
    return least;
}
