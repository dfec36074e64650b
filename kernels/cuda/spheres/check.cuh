/* A sphere kernel's whole work. Each file that includes this compiles some of its variants. */
#pragma once

#include "cuda/spheres/direct.cuh"
#include "cuda/spheres/queued.cuh"

/* `index` is the thread's sphere. The two arrays of shared memory have three floats for each thread of the block. */
template <bool direct>
LW_INLINE void check_sphere(const SphereLaunch &launch, SphereVariant variant, uint32_t index, float4 *gradients,
                            float4 *gradients_next)
{
    const QueryArgs &args = launch.query;
    const Checker checker = variant.checker;
    const Mode mode = variant.reducer.mode;
    const uint32_t count = launch.slice.count;
    LaneSphere own = load_sphere(launch, index, variant.swept);

    /* What the earlier checkers found is a bound, unless this one's own answer is wanted. */
    const bool first = checker == CHECKER_PRIM || launch.first_checker, alone = args.alone[checker].value != nullptr;
    SphereResult result = {args.limit, 0.0f, OBSTACLE_NONE, (float *)gradients + 3 * threadIdx.x,
                           (float *)gradients_next + 3 * threadIdx.x};
    clear_gradients(variant, &result);
    if (variant.radii && reducer_adds(mode) && index < count) {
        clear_by_radius(args.alone[checker], index);
        if (first)
            clear_by_radius(args.combined, index);
    }
    if (mode == MODE_CONTACTS && first)
        start_contact_lists(args, index, count);
    if (!first && !alone && !reducer_adds(mode) && index < count)
        result.bound = reducer_bound_at(variant.reducer, __ldcg(args.combined.value + index));
    TableVisit visit = visit_table(launch, variant, &own);
    if constexpr (direct)
        check_directly(launch, variant, own, visit, &result);
    else
        check_queued(launch, variant, own, visit, &result);

    if (mode == MODE_CONTACTS) {
        if (index < count)
            finish_contact_list(args, own);
        return;
    }
    result.value = reducer_value(mode, result.bound, result.value);
    if (own.bad)
        result.value = reducer_worst(mode), result.obstacle = OBSTACLE_BAD_INPUT;
    __syncwarp();
    if (!warp_any(index < count))
        return;
    if (alone)
        store_results(args.alone[checker], index, count, variant, result);
    if (first)
        store_results(args.combined, index, count, variant, result);
    else if (index < count)
        merge_result(args.combined, index, variant, result);
}

/* In query_padded.cu. */
int launch_padded_query(const SphereLaunch &args, Checker checker, void *stream);
