/* Proves that the spheres cover the shape, with an octree over each of its pieces. A cell is settled when it is too far
 * from the piece to touch it, or when any part of the piece in it must lie within one sphere.
 * Spheres grow to hold the cells that are left at the end. */
#include "fit/proof.h"

typedef struct Covering {
    Shape *shape;
    const Ball *cores;
    Balls *spheres, *missed;
    View view;
    Samples cells;
    LIST(Ball *) near; /* the spheres that can be nearest to the run of cells at hand */
} Covering;

enum { RUN = 32 };

/* Cells are taken in runs of RUN. At the first cell of each, this lists the spheres that can be nearest to the run. */
static void find_near(Covering *covering, size_t first, float margin)
{
    if (first % RUN)
        return;
    Aabb box = aabb_empty();
    for (size_t i = first; i < first + RUN && i < covering->cells.count; i++)
        box = aabb_join(box, (Aabb){covering->cells.items[i].at, covering->cells.items[i].at});
    float least = INFINITY, across = float3_length(aabb_size(box)) + 2.0f * margin;
    covering->near.count = 0;
    for (Ball *sphere = covering->spheres->items; sphere < covering->spheres->items + covering->spheres->count;
         sphere++) {
        float gap = ball_gap(*sphere, aabb_centre(box));
        least = smaller(least, gap);
        if (gap <= least + across)
            covering->near.items[covering->near.count++] = sphere;
    }
}

static Ball *nearest(const Covering *covering, Float3 point, float *least)
{
    Ball *found = covering->spheres->items;
    *least = ball_gap(*found, point);
    for (size_t i = 0; i < covering->near.count; i++) {
        float gap = ball_gap(*covering->near.items[i], point);
        found = gap < *least ? covering->near.items[i] : found;
        *least = smaller(gap, *least);
    }
    return found;
}

static Ball *grow_to_hold(Covering *covering, Float3 point, float margin)
{
    size_t best = 0;
    float least = INFINITY;
    for (size_t i = 0; i < covering->spheres->count; i++) {
        float excess = ball_gap(covering->cores[i], point);
        best = excess < least ? i : best;
        least = smaller(excess, least);
    }
    Ball *sphere = covering->spheres->items + best;
    sphere->radius += larger(ball_gap(*sphere, point) + margin, 0.0f);
    return sphere;
}

static void drop_held(Covering *covering, float reach)
{
    size_t kept = 0;
    for (size_t i = 0; i < covering->cells.count; i++) {
        float gap;
        find_near(covering, i, 0.0f);
        nearest(covering, covering->cells.items[i].at, &gap);
        if (gap + reach > 0.0f)
            covering->cells.items[kept++] = covering->cells.items[i];
    }
    covering->cells.count = kept;
}

/* A convex piece lies behind the plane that touches it at the cell's nearest point. */
static bool held_behind_plane(Ball sphere, Sample cell, float reach, float rounding)
{
    Float3 away = float3_sub(cell.at, sphere.centre);
    float along = float3_dot(away, cell.gradient), across = float3_length(float3_cross(away, cell.gradient));
    float farthest_squared = float3_dot(away, away) + 2.0f * (across * reach - along * cell.distance) + reach * reach;
    return along > 0.0f && sqrtf(larger(farthest_squared, 0.0f)) + rounding <= sphere.radius;
}

/* Drops the cells that need no more proof. A sphere grows at once for a point that is known to be uncovered, which
 * saves refining all the cells around that point. */
static bool drop_empty(Covering *covering, float reach, float tolerance)
{
    size_t kept = 0;
    for (size_t i = 0; i < covering->cells.count; i++) {
        find_near(covering, i, reach);
        Sample cell = covering->cells.items[i];
        if (cell.distance > reach)
            continue;
        Float3 point = cell.distance < -reach ? cell.at : sample_foot(cell);
        float gap;
        Ball *sphere = nearest(covering, point, &gap);
        if (gap > 0.0f) {
            sphere = grow_to_hold(covering, point, 0.5f * tolerance);
            if (!LIST_PUSH(covering->missed, (Ball){point}))
                return false;
        }
        if (covering->view < FIRST_CONVEX_VIEW || !held_behind_plane(*sphere, cell, reach, covering->shape->rounding))
            covering->cells.items[kept++] = cell;
    }
    covering->cells.count = kept;
    return true;
}

static void hold_the_rest(Covering *covering, float reach)
{
    for (size_t i = 0; i < covering->cells.count; i++) {
        float gap;
        find_near(covering, i, 0.0f);
        nearest(covering, covering->cells.items[i].at, &gap);
        if (gap + reach > 0.0f)
            grow_to_hold(covering, covering->cells.items[i].at, reach);
    }
}

/* Where a sphere hugs the shape over an area, the cells would run into millions. */
static bool worth_splitting(const Covering *covering, float reach, float tolerance)
{
    size_t most = reach > 12.0f * tolerance ? 100000 : 10000;
    return covering->cells.count < most + 500 * covering->spheres->count;
}

static bool refine(Covering *covering, float tolerance)
{
    float finest = 0.6f * tolerance, side = cells_start(covering->shape, 0.0f, finest, &covering->cells), reach;
    if (side == 0.0f)
        return false;
    do {
        side *= 0.5f;
        reach = HALF_DIAGONAL * side + covering->shape->rounding;
        if (!cells_split(&covering->cells, side))
            return false;
        drop_held(covering, reach);
        if (!shape_ask(covering->shape, covering->view, &covering->cells) || !drop_empty(covering, reach, tolerance))
            return false;
    } while (side > finest && worth_splitting(covering, reach, tolerance));
    hold_the_rest(covering, reach);
    return true;
}

bool prove_cover(Shape *shape, float tolerance, const Ball *cores, Balls *spheres, Balls *missed)
{
    Covering covering = {shape, cores, spheres, missed};
    for (size_t i = 0; i < spheres->count; i++)
        spheres->items[i].radius += 0.5f * tolerance;
    bool done = LIST_RESERVE(&covering.near, spheres->count);
    for (covering.view = VIEW_MESHES; done && covering.view < shape->view_count; covering.view++)
        done = refine(&covering, tolerance);
    free(covering.cells.items);
    free(covering.near.items);
    return done;
}
