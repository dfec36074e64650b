/* Takes a tile's contacts through the query's reducer; see reduce/reducer.h. Sums grow in the output itself. The other
 * reducers keep their values in the early-out bounds, tile->limits, until reduce_finish. */
#include "cpu/lists.h"
#include "cpu/tile.h"
#include "reduce/reducer.h"

void ISA_NAME(reduce_start)(Tile *tile, Output out)
{
    size_t bytes = (size_t)tile->count * sizeof(float);
    tile->out = out;
    fill_words(tile->limits, bits_of_float(tile->args->limit), tile->count);
    if (reducer_adds(tile->args->mode))
        memset(out.value, 0, bytes);
    if (out.gradient)
        memset(out.gradient, 0, 3 * bytes);
    if (out.gradient_next)
        memset(out.gradient_next, 0, 3 * bytes);
    if (out.gradient_radius)
        memset(out.gradient_radius, 0, bytes);
    if (out.obstacle)
        memset(out.obstacle, OBSTACLE_NONE, bytes);
    if (tile->args->mode == MODE_CONTACTS)
        ISA_NAME(contacts_start)(tile);
}

void ISA_NAME(reduce_bad_input)(Tile *tile, int sphere)
{
    if (sphere >= tile->count) /* padding */
        return;
    tile->limits[sphere] = -INFINITY;
    tile->out.value[sphere] = lanes_first(reducer_worst(tile->args->mode));
    if (tile->out.obstacle)
        tile->out.obstacle[sphere] = OBSTACLE_BAD_INPUT;
}

/* The terms of the pairs from `first` on. */
LW_INLINE Term pairs_terms(const Tile *tile, Mode mode, int first, bool swept)
{
    Contact contact = {lanes_load(tile->distances + first),
                       vec3(lanes_load(tile->gradients[0] + first), lanes_load(tile->gradients[1] + first),
                            lanes_load(tile->gradients[2] + first)),
                       swept ? lanes_load(tile->times + first) : lanes_of(0.0f)};
    return reducer_term((Reducer){mode, tile->args->limit, tile->args->weight}, contact);
}

/* A bit for each lane from `first` on that holds a pair. */
LW_INLINE uint32_t pairs_lanes(const Tile *tile, int first)
{
    return tile->pair_count - first < LW_LANES ? (1u << (tile->pair_count - first)) - 1 : ALL_LANES;
}

/* Adds one lane of `terms` to a sphere's gradient, or puts it in its place. `gradients` may be NULL. */
LW_INLINE void take_gradient(float *gradients, int sphere, const Vec3 *terms, uint32_t lane, bool add)
{
    if (!gradients)
        return;
    float *gradient = gradients + 3 * (ptrdiff_t)sphere;
    gradient[0] = add ? gradient[0] + terms->x[lane] : terms->x[lane];
    gradient[1] = add ? gradient[1] + terms->y[lane] : terms->y[lane];
    gradient[2] = add ? gradient[2] + terms->z[lane] : terms->z[lane];
}

LW_INLINE void add_terms(Tile *tile, Mode mode, bool swept)
{
    Output out = tile->out;
    for (int first = 0; first < tile->pair_count; first += LW_LANES) {
        Term term = pairs_terms(tile, mode, first, swept);
        if (swept && tile->args->dt)
            term = term_times_speed(term, columns_xyz(pairs_gather(tile, first, tile->moves[0])),
                                    pairs_pick(tile, first, tile->dts));
        EACH_BIT(lane, pairs_lanes(tile, first)) {
            int sphere = tile->pair_spheres[first + lane];
            out.value[sphere] += term.value[lane];
            take_gradient(out.gradient, sphere, &term.gradient, lane, true);
            take_gradient(swept ? out.gradient_next : NULL, sphere, &term.gradient_next, lane, true);
        }
        EACH_BIT(lane, out.gradient_radius ? pairs_lanes(tile, first) : 0)
            out.gradient_radius[tile->pair_spheres[first + lane]] += term.by_radius[lane];
    }
}

/* Lane i goes to the three floats at first + 3 * i. */
LW_INLINE void store_gradients(float *first, Vec3 gradients)
{
#if LW_LANES == 16
    LW_UNROLL
    for (int part = 0; part < 3; part++) {
        Ints place = lane_numbers() + part * LW_LANES, lane = place / 3, axis = place % 3;
        Lanes xy = _mm512_permutex2var_ps(gradients.x, (__m512i)(lane + axis * LW_LANES), gradients.y);
        lanes_store(first + part * LW_LANES,
                    _mm512_mask_permutexvar_ps(xy, bits_equal(axis, 2), (__m512i)lane, gradients.z));
    }
#else
    /* Each row's fourth float is overwritten by the next row. */
    Columns turned = lanes_transpose(gradients.x, gradients.y, gradients.z, gradients.z);
    const Lanes rows[4] = {turned.x, turned.y, turned.z, turned.w};
    LW_UNROLL
    for (int lane = 0; lane < LW_LANES - 1; lane++)
        memcpy(first + 3 * lane, (const float *)&rows[lane % 4] + lane / 4 * 4, sizeof(Quad));
    take_gradient(first, LW_LANES - 1, &gradients, LW_LANES - 1, false);
#endif
}

/* The early-out bounds that the contacts from `first` on would each leave, if they were their spheres' only ones. */
LW_INLINE Lanes pairs_bounds(const Tile *tile, Mode mode, int first)
{
    return reducer_bound_after(mode, lanes_of(tile->args->limit), lanes_load(tile->distances + first));
}

/* Seeds mostly come as a whole vector of spheres in order, and each lowers its sphere's bound. Returns whether the
 * pairs from `first` on do, and so have been kept. */
LW_INLINE bool keep_whole_vector(Tile *tile, int first, Lanes bounds, const Term *term, bool swept)
{
    Output out = tile->out;
    ptrdiff_t sphere = tile->pair_spheres[first];
    uint32_t in_order = bits_equal((Ints)lanes_load(tile->pair_spheres + first) - lane_numbers(), (int32_t)sphere);
    if ((in_order & pairs_lanes(tile, first) & bits_under(bounds, lanes_load(tile->limits + sphere))) != ALL_LANES)
        return false;
    lanes_store(tile->limits + sphere, bounds);
    if (out.obstacle)
        lanes_store(out.obstacle + sphere, lanes_load(tile->slots + first));
    if (out.gradient)
        store_gradients(out.gradient + 3 * sphere, term->gradient);
    if (swept && out.gradient_next)
        store_gradients(out.gradient_next + 3 * sphere, term->gradient_next);
    return true;
}

/* Each sphere keeps the term of the last contact that lowers its bound. */
LW_INLINE void keep_terms(Tile *tile, Mode mode, bool swept)
{
    Output out = tile->out;
    for (int first = 0; first < tile->pair_count; first += LW_LANES) {
        Lanes bounds = pairs_bounds(tile, mode, first);
        Term term = pairs_terms(tile, mode, first, swept);
        if (keep_whole_vector(tile, first, bounds, &term, swept))
            continue;
        EACH_BIT(lane, pairs_lanes(tile, first) & bits_under(bounds, pairs_pick(tile, first, tile->limits))) {
            int sphere = tile->pair_spheres[first + lane];
            if (!(bounds[lane] < tile->limits[sphere])) /* an earlier lane had the same sphere */
                continue;
            tile->limits[sphere] = bounds[lane];
            if (out.obstacle)
                out.obstacle[sphere] = tile->slots[first + lane];
            take_gradient(out.gradient, sphere, &term.gradient, lane, false);
            take_gradient(swept ? out.gradient_next : NULL, sphere, &term.gradient_next, lane, false);
        }
    }
}

LW_INLINE void reduce_by(Tile *tile, Mode mode)
{
    if (reducer_adds(mode))
        tile->swept ? add_terms(tile, mode, true) : add_terms(tile, mode, false);
    else
        tile->swept ? keep_terms(tile, mode, true) : keep_terms(tile, mode, false);
}

/* Calls function(tile, mode) with the query's mode as a constant. */
#define CALL_IF_MODE(NAME, name, function, tile) \
    if ((tile)->args->mode == MODE_##NAME)       \
        function(tile, MODE_##NAME);

void ISA_NAME(reduce_contacts)(Tile *tile)
{
    EACH_FOLDING_REDUCER(CALL_IF_MODE, reduce_by, tile)
    if (tile->args->mode == MODE_CONTACTS)
        ISA_NAME(contacts_insert)(tile);
    tile->pair_count = 0;
}

void ISA_NAME(reduce_pairs)(Tile *tile)
{
#define CHECKER_ROW(NAME, name) ISA_NAME(name##_contacts),
    static void (*const narrow_phases[])(Tile *) = {EACH_CHECKER(CHECKER_ROW)};
    int count = tile->pair_count;
    if (!count)
        return;
    /* Whole vectors are read and computed, so the last pair is repeated. What the copies give is never used. */
    LW_ASSERT(count + LW_LANES <= QUEUE_ROOM);
    fill_words(tile->pair_proxies + count, tile->pair_proxies[count - 1], LW_LANES);
    fill_words(tile->pair_spheres + count, (uint32_t)tile->pair_spheres[count - 1], LW_LANES);
    pairs_store(tile, count, lanes_of(INFINITY), vec3_zero());
    lanes_store(tile->times + count, lanes_of(0.0f));
    narrow_phases[tile->checker](tile);
    if (LW_UNLIKELY(tile->padded))
        ISA_NAME(take_back_growth)(tile);
    for (int pair = 0; tile->out.obstacle && pair < count; pair++)
        tile->slots[pair] = lw_ldg(&proxy_detail(pair_proxy(tile, pair))->slot);
    ISA_NAME(reduce_contacts)(tile);
}

LW_INLINE void store_values(Tile *tile, Mode mode)
{
    if (reducer_adds(mode))
        return;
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
    EACH_FOLDING_REDUCER(CALL_IF_MODE, store_values, tile)
    if (tile->args->mode == MODE_CONTACTS)
        ISA_NAME(contacts_finish)(tile);
}

static void merge_gradient(float *into, const float *from, int sphere, bool add)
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
        merge_gradient(into.gradient, from.gradient, i, add);
        merge_gradient(into.gradient_next, from.gradient_next, i, add);
        if (into.gradient_radius)
            into.gradient_radius[i] = from.gradient_radius[i] + (add ? into.gradient_radius[i] : 0.0f);
        if (into.obstacle)
            into.obstacle[i] = from.obstacle[i];
    }
}
