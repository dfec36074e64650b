#include "fit/point_sets.h"

#include "base/select.h"

static float component(Float3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static Aabb box_of(const Ball *balls, const Ranked *order, size_t count)
{
    Aabb box = aabb_empty();
    for (size_t i = 0; i < count; i++)
        box = aabb_join(box, (Aabb){balls[order[i].index].centre, balls[order[i].index].centre});
    return box;
}

static void gather_neighbours(const Ball *balls, Ranked *order, size_t count)
{
    if (count <= CHUNK_POINTS)
        return;
    Float3 size = aabb_size(box_of(balls, order, count));
    int axis = size.x == float3_largest(size) ? 0 : size.y == float3_largest(size) ? 1 : 2;
    for (size_t i = 0; i < count; i++)
        order[i].key = component(balls[order[i].index].centre, axis);
    size_t half = round_up(count / 2, CHUNK_POINTS);
    select_rank(order, count, half);
    gather_neighbours(balls, order, half);
    gather_neighbours(balls, order + half, count - half);
}

static void put_lane(BallLanes *rows, size_t index, Ball ball)
{
    BallLanes *row = rows + index / LW_LANES;
    row->centre.x[index % LW_LANES] = ball.centre.x;
    row->centre.y[index % LW_LANES] = ball.centre.y;
    row->centre.z[index % LW_LANES] = ball.centre.z;
    row->radius[index % LW_LANES] = ball.radius;
}

static void pack_chunk(PointSet *points, size_t chunk, const Ranked *order, size_t count)
{
    Ball bound = {aabb_centre(box_of(points->all.items, order, count)), 0.0f};
    for (size_t i = 0; i < CHUNK_POINTS; i++) {
        Ball ball = points->all.items[order[i < count ? i : count - 1].index];
        put_lane(points->rows.items, chunk * CHUNK_POINTS + i, ball);
        bound.radius = larger(bound.radius, float3_length(float3_sub(ball.centre, bound.centre)) + ball.radius);
    }
    put_lane(points->bounds.items, chunk, bound);
}

bool point_set_pack(PointSet *points)
{
    size_t count = points->all.count, chunks = round_up(count, CHUNK_POINTS) / CHUNK_POINTS,
           bounds = round_up(chunks, LW_LANES) / LW_LANES;
    if (!LIST_RESERVE(&points->rows, chunks * CHUNK_ROWS) || !LIST_RESERVE(&points->bounds, bounds))
        return false;
    Ranked *order = NEW_ARRAY(Ranked, count);
    if (!order)
        return false;
    for (size_t i = 0; i < count; i++)
        order[i].index = (uint32_t)i;
    gather_neighbours(points->all.items, order, count);
    for (size_t chunk = 0, first = 0; chunk < bounds * LW_LANES; chunk++, first += CHUNK_POINTS) {
        if (chunk < chunks)
            pack_chunk(points, chunk, order + first, count - first < CHUNK_POINTS ? count - first : CHUNK_POINTS);
        else
            put_lane(points->bounds.items, chunk, (Ball){.radius = -INFINITY});
    }
    points->rows.count = chunks * CHUNK_ROWS;
    points->bounds.count = bounds;
    free(order);
    return true;
}

void point_set_free(PointSet *points)
{
    free(points->all.items);
    free(points->rows.items);
    free(points->bounds.items);
}

/* Finds the octree cells of side `finest` that lie where the signed distance is `level`. `inside`, if given, gets the
 * centres of the larger cells that were dropped for lying inside the shape. */
static bool find_layer(Shape *shape, View view, float level, float finest, Samples *cells, Balls *inside)
{
    float side = cells_start(shape, level, finest, cells);
    if (side == 0.0f)
        return false;
    do {
        side *= 0.5f;
        if (!cells_split(cells, side) || !shape_ask(shape, view, cells))
            return false;
        size_t kept = 0;
        float reach = (side > finest ? HALF_DIAGONAL : 0.72f) * side; /* 0.72 still finds any thin rod */
        for (size_t i = 0; i < cells->count; i++) {
            Sample cell = cells->items[i];
            if (fabsf(cell.distance - level) <= reach)
                cells->items[kept++] = cell;
            else if (inside && side > finest && cell.distance < 0.0f && !LIST_PUSH(inside, (Ball){cell.at}))
                return false;
        }
        cells->count = kept;
    } while (side > finest);
    return true;
}

/* As find_layer, with a side that gives about `wanted` cells, unless the shape is too small for so many. Returns that
 * side, or 0 on failure. */
static float sample_layer(Shape *shape, View view, float level, size_t wanted, Samples *cells, Balls *inside)
{
    size_t inside_before = inside ? inside->count : 0;
    float side = 0.3f * (shape->bound.radius + level);
    for (int tries = 0; tries < 6; tries++) {
        if (inside)
            inside->count = inside_before;
        if (!find_layer(shape, view, level, side, cells, inside))
            return 0.0f;
        float ratio = (float)cells->count / (float)wanted;
        if ((ratio > 0.75f || side < shape->rounding) && cells->count)
            break;
        side *= ratio < 0.01f ? 0.25f : sqrtf(ratio);
    }
    return side;
}

static bool add_projections(const Samples *samples, Balls *projections)
{
    for (size_t i = 0; i < samples->count; i++)
        if (!LIST_PUSH(projections, (Ball){sample_foot(samples->items[i])}))
            return false;
    return true;
}

bool sample_targets(Shape *shape, size_t spheres, float bulge, PointSet *targets)
{
    Samples cells = {0};
    Balls *all = &targets->all;
    all->count = 0;
    size_t wanted = 200 + 50 * spheres;
    targets->spacing = sample_layer(shape, VIEW_COVERED, 0.0f, wanted, &cells, all);
    /* Projections from a layer further out gather on the shape's edges and corners, which spheres reach last. */
    bool done = targets->spacing > 0.0f && add_projections(&cells, all) &&
                sample_layer(shape, VIEW_COVERED, 1.5f * bulge, wanted, &cells, NULL) > 0.0f &&
                add_projections(&cells, all) && point_set_pack(targets);
    free(cells.items);
    return done;
}

bool sample_probes(Shape *shape, size_t spheres, float bulge, const Balls *holes, PointSet *probes)
{
    Samples cells = {0};
    float level = PROBE_SHARE * bulge;
    probes->all.count = 0;
    probes->spacing = sample_layer(shape, VIEW_SOLID, level, 400 + 100 * spheres, &cells, NULL);
    bool done = probes->spacing > 0.0f;
    for (Sample *cell = cells.items; done && cell < cells.items + cells.count; cell++)
        cell->at = float3_step(sample_foot(*cell), cell->gradient, level);
    done = done && shape_ask(shape, VIEW_SOLID, &cells);
    for (const Sample *cell = cells.items; done && cell < cells.items + cells.count; cell++)
        if (cell->distance > 0.9f * level)
            done = LIST_PUSH(&probes->all, (Ball){cell->at, cell->distance});
    for (size_t i = 0; done && i < holes->count; i++)
        if (holes->items[i].radius > level)
            done =
                LIST_PUSH(&probes->all, (Ball){holes->items[i].centre, smaller(holes->items[i].radius, 1.2f * bulge)});
    free(cells.items);
    return done && point_set_pack(probes);
}

enum { HOLE_GRID = 32 };

/* Finds pairs of neighbouring grid points, inside then outside, whose distances differ too much for a triangle to lie
 * between them. Such a pair straddles a hole. */
static bool find_jumps(Shape *shape, Samples *grid, Samples *pairs)
{
    float step = 2.0f * shape->bound.radius / (HOLE_GRID - 1);
    Float3 low = aabb_grown((Aabb){shape->bound.centre}, shape->bound.radius).low;
    for (int x = 0; x < HOLE_GRID; x++)
        for (int y = 0; y < HOLE_GRID; y++)
            for (int z = 0; z < HOLE_GRID; z++)
                if (!LIST_PUSH(grid, (Sample){float3_step(low, float3_of((float)x, (float)y, (float)z), step)}))
                    return false;
    if (!shape_ask(shape, VIEW_SOLID, grid))
        return false;
    for (size_t i = 0; i < grid->count; i++) {
        for (size_t stride = 1; stride < grid->count && i + stride < grid->count; stride *= HOLE_GRID) {
            Sample a = grid->items[i], b = grid->items[i + stride];
            if (i / stride % HOLE_GRID < HOLE_GRID - 1 && fabsf(a.distance - b.distance) > 1.05f * step &&
                !(LIST_PUSH(pairs, a.distance < 0.0f ? a : b) && LIST_PUSH(pairs, a.distance < 0.0f ? b : a)))
                return false;
        }
    }
    return true;
}

static bool narrow_jumps(Shape *shape, Samples *pairs, Samples *middles)
{
    middles->count = 0;
    for (size_t i = 0; i < pairs->count; i += 2)
        if (!LIST_PUSH(middles, (Sample){aabb_centre((Aabb){pairs->items[i].at, pairs->items[i + 1].at})}))
            return false;
    if (!shape_ask(shape, VIEW_SOLID, middles))
        return false;
    for (size_t i = 0; i < middles->count; i++)
        pairs->items[2 * i + (middles->items[i].distance >= 0.0f)] = middles->items[i];
    return true;
}

bool sample_holes(Shape *shape, Balls *holes)
{
    Samples scratch = {0}, pairs = {0};
    bool done = !shape->open || find_jumps(shape, &scratch, &pairs);
    for (int halvings = 0; done && halvings < 5; halvings++)
        done = narrow_jumps(shape, &pairs, &scratch);
    for (size_t i = 0; done && i < pairs.count; i += 2)
        done = LIST_PUSH(holes, (Ball){pairs.items[i].at, pairs.items[i + 1].distance});
    free(scratch.items);
    free(pairs.items);
    return done;
}
