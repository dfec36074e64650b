/* Takes a tile's contacts through the query's reducer. Sums grow in the output itself. The other reducers keep their
 * state in the early-out bounds, tile->limits, until reduce_finish. */
#include "cpu/tile.h"
#include "reduce/reducer.h"

void ISA_NAME(reduce_start)(Tile *tile, Output out)
{
    size_t bytes = (size_t)tile->count * sizeof(float);
    tile->out = out;
    Lanes limit = lanes_of(tile->args->limit);
    for (int i = 0, count = tile->count; i < count; i += LW_LANES)
        lanes_store(tile->limits + i, limit);
    if (reducer_adds(tile->args->mode))
        memset(out.value, 0, bytes);
    if (out.gradient)
        memset(out.gradient, 0, 3 * bytes);
    if (out.gradient_next)
        memset(out.gradient_next, 0, 3 * bytes);
    if (out.obstacle)
        memset(out.obstacle, OBSTACLE_NONE, bytes);
}

void ISA_NAME(reduce_bad_input)(Tile *tile, int sphere)
{
    if (sphere >= tile->count)
        return;
    tile->limits[sphere] = -INFINITY;
    tile->out.value[sphere] = lanes_first(reducer_worst(tile->args->mode));
    if (tile->out.obstacle)
        tile->out.obstacle[sphere] = OBSTACLE_BAD_INPUT;
}

LW_INLINE Contact contacts_from(const Tile *tile, int first, bool swept)
{
    return (Contact){lanes_load(tile->distances + first),
                     vec3(lanes_load(tile->gradients[0] + first), lanes_load(tile->gradients[1] + first),
                          lanes_load(tile->gradients[2] + first)),
                     swept ? lanes_load(tile->times + first) : lanes_of(0.0f)};
}

LW_INLINE void add_lane(float *gradients, int sphere, const Vec3 *term, int lane)
{
    float *gradient = gradients + 3 * (ptrdiff_t)sphere;
    gradient[0] += term->x[lane];
    gradient[1] += term->y[lane];
    gradient[2] += term->z[lane];
}

LW_INLINE void reduce_costs(Tile *tile, bool swept)
{
    const QueryArgs *args = tile->args;
    Output out = tile->out;
    for (int first = 0; first < tile->pair_count; first += LW_LANES) {
        Term term = reducer_term((Reducer){MODE_COST, args->limit, args->weight}, contacts_from(tile, first, swept));
        if (swept && args->dt)
            term = term_times_speed(term, columns_xyz(pairs_gather(tile, first, tile->moves[0])),
                                    pairs_pick(tile, first, tile->dts));
        int lanes = tile->pair_count - first < LW_LANES ? tile->pair_count - first : LW_LANES;
        for (int lane = 0; lane < lanes; lane++) {
            int sphere = tile->pair_spheres[first + lane];
            out.value[sphere] += term.value[lane];
            if (out.gradient)
                add_lane(out.gradient, sphere, &term.gradient, lane);
            if (swept && out.gradient_next)
                add_lane(out.gradient_next, sphere, &term.gradient_next, lane);
        }
    }
}

LW_INLINE void set_gradient(float *gradients, int sphere, const Tile *tile, int pair, float share)
{
    float *gradient = gradients + 3 * (ptrdiff_t)sphere;
    for (int axis = 0; axis < 3; axis++)
        gradient[axis] = share * tile->gradients[axis][pair];
}

/* Seeds mostly come as a whole packet in order, each nearer than its limit. Returns whether these pairs do. */
LW_INLINE bool reduce_whole_packet(Tile *tile, int first)
{
    int sphere = tile->pair_spheres[first];
    Lanes distances = lanes_load(tile->distances + first);
    if ((bits_equal((Ints)lanes_load(tile->pair_spheres + first) - lane_numbers(), sphere) &
         bits_under(distances, lanes_load(tile->limits + sphere))) != ALL_LANES)
        return false;
    lanes_store(tile->limits + sphere, distances);
    if (tile->out.gradient)
        lanes_store_triples(tile->out.gradient + 3 * (ptrdiff_t)sphere, lanes_load(tile->gradients[0] + first),
                            lanes_load(tile->gradients[1] + first), lanes_load(tile->gradients[2] + first));
    int32_t *obstacles = tile->out.obstacle;
    for (int lane = 0; obstacles && lane < LW_LANES; lane++)
        obstacles[sphere + lane] = lw_ldg(&proxy_detail(tile->pair_proxies[first + lane])->slot);
    return true;
}

LW_INLINE void reduce_distances(Tile *tile, bool swept)
{
    Output out = tile->out;
    int pair = 0, count = tile->pair_count;
    while (!swept && pair < count && reduce_whole_packet(tile, pair))
        pair += LW_LANES;
    for (; pair < count; pair++) {
        int sphere = tile->pair_spheres[pair];
        if (!(tile->distances[pair] < tile->limits[sphere]))
            continue;
        tile->limits[sphere] = tile->distances[pair];
        if (out.obstacle)
            out.obstacle[sphere] = lw_ldg(&proxy_detail(tile->pair_proxies[pair])->slot);
        if (out.gradient)
            set_gradient(out.gradient, sphere, tile, pair, swept ? 1.0f - tile->times[pair] : 1.0f);
        if (swept && out.gradient_next)
            set_gradient(out.gradient_next, sphere, tile, pair, tile->times[pair]);
    }
}

static void reduce_collisions(Tile *tile)
{
    int count = tile->pair_count;
    for (int first = 0; first < count; first += LW_LANES)
        lanes_store(tile->distances + first, reducer_bound_after(MODE_COLLIDE, lanes_of(tile->args->limit),
                                                                 lanes_load(tile->distances + first)));
    for (int pair = 0; pair < count; pair++) {
        float *limit = tile->limits + tile->pair_spheres[pair];
        *limit = smaller(*limit, tile->distances[pair]);
    }
}

void ISA_NAME(reduce_pairs)(Tile *tile)
{
#define CHECKER_ROW(NAME, name) ISA_NAME(name##_contacts),
    static void (*const find_contacts[])(Tile *) = {EACH_CHECKER(CHECKER_ROW)};
    int count = tile->pair_count;
    if (!count)
        return;
    /* Whole vectors can be read and computed past the end; what they give is never folded. */
    for (int pair = count; pair < count + LW_LANES; pair++) {
        tile->pair_proxies[pair] = tile->pair_proxies[count - 1];
        tile->pair_spheres[pair] = tile->pair_spheres[count - 1];
    }
    lanes_store(tile->distances + count, lanes_of(INFINITY));
    lanes_store(tile->times + count, lanes_of(0.0f));
    for (int axis = 0; axis < 3; axis++)
        lanes_store(tile->gradients[axis] + count, lanes_of(0.0f));
    find_contacts[tile->checker](tile);

    if (tile->args->mode == MODE_COLLIDE)
        reduce_collisions(tile);
    else if (tile->args->mode == MODE_COST)
        tile->swept ? reduce_costs(tile, true) : reduce_costs(tile, false);
    else
        tile->swept ? reduce_distances(tile, true) : reduce_distances(tile, false);
    tile->pair_count = 0;
}

LW_INLINE void store_values(Tile *tile, Mode mode)
{
    float *value = tile->out.value;
    int count = tile->count, done = 0;
    for (; done + LW_LANES <= count; done += LW_LANES)
        lanes_store(value + done, reducer_value(mode, lanes_load(tile->limits + done), lanes_of(0.0f)));
    if (done < count) {
        Lanes last = reducer_value(mode, lanes_load(tile->limits + done), lanes_of(0.0f));
        memcpy(value + done, &last, (size_t)(count - done) * sizeof(float));
    }
}

void ISA_NAME(reduce_finish)(Tile *tile)
{
    if (!reducer_adds(tile->args->mode))
        store_values(tile, tile->args->mode);
}

static void reduce_gradient(float *into, const float *from, int sphere, bool add)
{
    for (int i = 3 * sphere; into && i < 3 * sphere + 3; i++)
        into[i] = add ? into[i] + from[i] : from[i];
}

void ISA_NAME(reduce_output)(const Tile *tile, Output from, Output into, bool first)
{
    Mode mode = tile->args->mode;
    bool add = reducer_adds(mode) && !first;
    for (int i = 0; i < tile->count; i++) {
        Lanes value = lanes_of(from.value[i]), before = first ? value : lanes_of(into.value[i]);
        if (!first && !add && !mask_any(reducer_prefers(mode, value, before)))
            continue;
        into.value[i] = lanes_first(first ? value : reducer_merge(mode, before, value));
        reduce_gradient(into.gradient, from.gradient, i, add);
        reduce_gradient(into.gradient_next, from.gradient_next, i, add);
        if (into.obstacle)
            into.obstacle[i] = from.obstacle[i];
    }
}
