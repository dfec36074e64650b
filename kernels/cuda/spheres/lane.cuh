/* A lane's sphere, from its input to its output. Each output is written once, by one warp, and the later kernels of the
 * chain reduce into what the first wrote. */
#pragma once

#include "cuda/launch.cuh"
#include "reduce/reducer.h"
#include "robot/rules.h"
#include "shapes/narrow_phase.h"
#include "simd/warp.cuh"

struct SphereLaunch {
    QueryArgs query; /* its arrays start at the slice */
    Slice slice;
    Cycle masks;
    bool first_checker;
};

/* What a kernel is compiled for, with the query's own values where it is compiled for any. */
struct SphereVariant {
    Checker checker;
    bool swept;
    Reducer reducer;
    bool padded; /* it obeys the obstacles' padding */
    bool radii;  /* it can work out gradient_radius */
};

struct LaneSphere {
    Spheres sphere;
    uint32_t index; /* in the slice; a lane past its end has a sphere that is off */
    int32_t env;
    float dt;
    bool bad;
};

/* What has been found for a sphere so far. Its gradients are in shared memory, laid out as in the output, so that they
 * take no registers, and the warp's stores fill whole sectors. */
struct SphereResult {
    float bound; /* the reducer's */
    float value;
    int32_t obstacle;
    float *gradient, *gradient_next; /* this lane's three of each; the second only if swept */
};

LW_INLINE void set_vector(float *three, Vec3 v)
{
    three[0] = v.x, three[1] = v.y, three[2] = v.z;
}

/* For a result that has no contact yet. */
LW_INLINE void clear_gradients(SphereVariant variant, SphereResult *result)
{
    if (variant.reducer.mode == MODE_COLLIDE || variant.reducer.mode == MODE_CONTACTS)
        return;
    set_vector(result->gradient, vec3_zero());
    if (variant.swept)
        set_vector(result->gradient_next, vec3_zero());
}

LW_INLINE bool is_usable(float4 sphere)
{
    return fabsf(sphere.x) + fabsf(sphere.y) + fabsf(sphere.z) + fabsf(sphere.w) < LARGEST_LENGTH;
}

LW_INLINE LaneSphere load_sphere(const SphereLaunch &launch, uint32_t thread, bool swept)
{
    const QueryArgs &args = launch.query;
    uint32_t index = thread < launch.slice.count ? thread : launch.slice.count - 1;
    float4 row = __ldcs((const float4 *)args.rows + index);
    LaneSphere own = {
        {vec3(row.x, row.y, row.z), vec3_zero(), row.w, vec3_zero(), 0.0f}, thread, 0, 1.0f, !is_usable(row)};
    uint32_t entry = cycle_turn(launch.slice.entries, index);
    if (args.batch_env_idx)
        own.env = lw_ldg(args.batch_env_idx + entry);
    if (swept && cycle_place(launch.slice.entries, index) < launch.slice.moving) {
        float4 next = __ldcs((const float4 *)args.next_rows + index);
        own.bad |= !is_usable(next);
        if (next.w >= 0.0f)
            own.sphere.move = vec3_sub(vec3(next.x, next.y, next.z), own.sphere.start);
    }
    if (swept && args.dt)
        own.bad |= !dt_is_usable(own.dt = lw_ldg(args.dt + entry));
    if (own.bad || thread >= launch.slice.count)
        own.sphere.radius = -1.0f; /* off */
    return own;
}

/* Whether the buffer's switches and masks let the sphere meet the obstacle. */
LW_INLINE bool sphere_meets(const SphereLaunch &launch, const LaneSphere &own, const ObstacleProxy *proxy)
{
    const QueryArgs &args = launch.query;
    if (!query_filters(&args))
        return true;
    uint32_t mask = args.masks.items ? lw_ldg_at(args.masks, cycle_place(launch.masks, own.index)) : UINT32_MAX;
    return query_admits(&args, own.env, mask, proxy);
}

/* One checker's obstacles in the lane's environment. */
struct TableVisit {
    const EnvParams *env;
    Table table;
    bool shared;              /* by the whole warp */
    const RulesParams *rules; /* NULL if there is no padding to obey */
};

/* If the environment is unusable, the sphere becomes bad and there are no obstacles. So it does if a replayed graph
 * meets padding that its kernel knows nothing of. */
LW_INLINE TableVisit visit_table(const SphereLaunch &launch, SphereVariant variant, LaneSphere *own)
{
    const WorldParams world = lw_ldg(launch.query.world);
    TableVisit visit = {world_env(world, own->env), {0, 0, 0, 0.0f}, !warp_any(own->env != warp_pick(own->env, 0))};
    /* The table is loaded before it is known to be usable, since every warp waits for these loads. */
    if (visit.env)
        visit.table = lw_ldg(visit.env->tables + variant.checker);
    bool usable =
        visit.env && query_can_check(&launch.query, visit.env) && (variant.padded || !(world.extras & WORLD_PADDED));
    visit.rules = variant.padded && usable ? env_rules(visit.env) : nullptr;
    visit.table.count = usable ? visit.table.count : 0;
    own->bad |= !usable;
    return visit;
}

/* Nothing is under it for a sphere that is off. */
LW_INLINE float lane_bound(const LaneSphere &own, const SphereResult &result)
{
    return own.sphere.radius >= 0.0f ? result.bound : -INFINITY;
}

/* Few queries want gradient_radius, so it has no register: the sum grows in the outputs, where it starts as zero. */
LW_INLINE void clear_by_radius(const Output &out, uint32_t index)
{
    if (out.gradient_radius)
        out.gradient_radius[index] = 0.0f;
}

LW_INLINE void add_by_radius(const Output &out, uint32_t index, Term term)
{
    if (out.gradient_radius)
        out.gradient_radius[index] = __ldcg(out.gradient_radius + index) + term.by_radius;
}

/* For a contact whose distance, less the radius, is under the bound. */
LW_INLINE void reduce_contact(const QueryArgs &args, SphereVariant variant, const LaneSphere &own, Contact contact,
                              int32_t slot, SphereResult *result)
{
    Mode mode = variant.reducer.mode;
    if (mode == MODE_CONTACTS) {
        Float4 sphere = {own.sphere.start.x, own.sphere.start.y, own.sphere.start.z, own.sphere.radius};
        return insert_sphere_contact(&args.contacts, own.index, sphere, contact.distance, vec3_first(contact.gradient),
                                     slot);
    }
    Term term = reducer_term(variant.reducer, contact);
    if (reducer_adds(mode) && variant.swept && args.dt)
        term = term_times_speed(term, own.sphere.move, own.dt);
    auto reduce = [&](float *three, Vec3 v) LW_INLINED {
        set_vector(three, reducer_adds(mode) ? vec3_add(vec3_of(float3_at(three)), v) : v);
    };
    if (mode != MODE_COLLIDE)
        reduce(result->gradient, term.gradient);
    if (mode != MODE_COLLIDE && variant.swept)
        reduce(result->gradient_next, term.gradient_next);
    if (reducer_adds(mode))
        result->value += term.value;
    if (variant.radii && reducer_adds(mode)) {
        add_by_radius(args.combined, own.index, term);
        add_by_radius(args.alone[variant.checker], own.index, term);
    }
    result->bound = reducer_bound_after(mode, result->bound, contact.distance);
    result->obstacle = slot;
}

/* `first` is the warp's first sphere, and `own` this lane's vector among the warp's. */
LW_INLINE void store_vectors(float *array, uint32_t first, uint32_t count, const float *own)
{
    if (!array)
        return;
    const float *staged = own - 3 * warp_lane();
    array += 3 * (size_t)first;
    if (count - first >= WARP_SIZE && (uintptr_t)array % sizeof(float4) == 0) {
        if (warp_lane() < 3 * WARP_SIZE / 4)
            ((float4 *)array)[warp_lane()] = ((const float4 *)staged)[warp_lane()];
        return;
    }
    EACH_IN_LANES(i, 0, 3 * (count - first < WARP_SIZE ? count - first : WARP_SIZE))
        array[i] = staged[i];
}

/* The whole warp's results. */
LW_INLINE void store_results(const Output &out, uint32_t index, uint32_t count, SphereVariant variant,
                             const SphereResult &result)
{
    if (index < count)
        out.value[index] = result.value;
    if (variant.reducer.mode == MODE_COLLIDE)
        return;
    store_vectors(out.gradient, index - warp_lane(), count, result.gradient);
    if (variant.swept)
        store_vectors(out.gradient_next, index - warp_lane(), count, result.gradient_next);
    if (variant.reducer.mode == MODE_DISTANCE && out.obstacle && index < count)
        out.obstacle[index] = result.obstacle;
}

LW_INLINE void merge_vector(float *array, uint32_t index, const float *own, bool adds)
{
    if (!array)
        return;
    float *at = array + 3 * (size_t)index;
    Vec3 v = vec3_of(float3_at(own));
    set_vector(at, adds ? vec3_add(v, vec3(__ldcg(at), __ldcg(at + 1), __ldcg(at + 2))) : v);
}

/* Into what the earlier checkers left. Most spheres have nothing to add, and touch nothing. */
LW_INLINE void merge_result(const Output &out, uint32_t index, SphereVariant variant, const SphereResult &result)
{
    Mode mode = variant.reducer.mode;
    if (result.obstacle == OBSTACLE_NONE)
        return;
    float before = __ldcg(out.value + index);
    if (!reducer_adds(mode) && !reducer_prefers(mode, result.value, before))
        return;
    out.value[index] = reducer_merge(mode, before, result.value);
    merge_vector(out.gradient, index, result.gradient, reducer_adds(mode));
    if (variant.swept)
        merge_vector(out.gradient_next, index, result.gradient_next, reducer_adds(mode));
    if (out.obstacle)
        out.obstacle[index] = result.obstacle;
}

/* ---- Lists of contacts, which each checker's kernel adds to in the output itself ---- */

/* Empties the lists of the warp's spheres. */
LW_INLINE void start_contact_lists(const QueryArgs &args, uint32_t index, uint32_t count)
{
    const ContactOutput &out = args.contacts;
    uint32_t lists = (uint32_t)__popc(warp_vote(index < count));
    store_blank_rows(&out, unused_rows((int64_t)(index - warp_lane()) * out.capacity, lists * out.capacity, args.limit),
                     0, warp_lane(), WARP_SIZE);
    if (index < count)
        out.count[index] = 0;
    __syncwarp();
}

LW_INLINE void finish_contact_list(const QueryArgs &args, const LaneSphere &own)
{
    const ContactOutput &out = args.contacts;
    if (own.bad) {
        store_blank_rows(&out, bad_input_rows(&out, own.index), 0, 0, 1);
        out.count[own.index] = contact_count_of(&out, 0, true);
    }
    args.combined.value[own.index] = __ldcg(out.distance + (int64_t)own.index * out.capacity);
}
