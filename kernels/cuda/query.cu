/* The sphere query: one kernel for each checker, one sphere for each thread. Each output is written once, by
 * its own thread, and the later kernels of the chain fold into what the first wrote. */
#include "broadphase/candidates.h"
#include "cuda/launch.cuh"
#include "reduce/reducer.h"

struct ChainArgs {
    QueryArgs query;
    bool first;
};

struct Own {
    Spheres sphere;
    int32_t env;
    uint32_t mask;
    float dt;
    bool bad;
};

struct Result {
    Term term; /* in distance and collide mode, its value is the limit that a contact must be under */
    int32_t obstacle;
    bool found;
};

LW_INLINE bool is_usable(float4 sphere)
{
    return fabsf(sphere.x) + fabsf(sphere.y) + fabsf(sphere.z) + fabsf(sphere.w) < LARGEST_LENGTH;
}

LW_INLINE Own load_own(const QueryArgs &args, int64_t index, bool swept)
{
    float4 sphere = __ldcs((const float4 *)args.rows + index);
    Own own = {{vec3(sphere.x, sphere.y, sphere.z), vec3_zero(), sphere.w}, 0, UINT32_MAX, 1.0f, !is_usable(sphere)};
    int64_t entry = (int64_t)((uint64_t)(args.phase + index) / (uint64_t)args.per_batch);
    if (swept && args.phase + index - entry * args.per_batch < args.per_batch - args.per_step) {
        float4 next = __ldcs((const float4 *)args.next_rows + index);
        own.bad |= !is_usable(next);
        if (next.w >= 0.0f)
            own.sphere.move = vec3_sub(vec3(next.x, next.y, next.z), own.sphere.start);
    }
    if (args.batch_env_idx)
        own.env = lw_ldg(args.batch_env_idx + entry);
    if (swept && args.dt)
        own.bad |= !dt_is_usable(own.dt = lw_ldg(args.dt + entry));
    if (args.masks.items)
        own.mask = lw_ldg_at(args.masks, (uint64_t)(args.mask_phase + index) % (uint64_t)args.masks.count);
    if (own.bad)
        own.sphere = {vec3_zero(), vec3_zero(), -1.0f};
    return own;
}

LW_INLINE void reduce_contact(const QueryArgs &args, Mode mode, bool swept, const Own &own, const ObstacleProxy *proxy,
                              Contact contact, Result *result)
{
    result->found = true;
    if (mode == MODE_COLLIDE) {
        result->term.value = -INFINITY;
    } else if (mode == MODE_DISTANCE) {
        result->term = distance_term(contact);
        result->obstacle = lw_ldg(&proxy_detail(proxy)->slot);
    } else {
        Term term = sum_term(contact, args.limit, args.weight);
        result->term =
            term_add(result->term, swept && args.dt ? term_times_speed(term, own.sphere.move, own.dt) : term);
    }
}

LW_INLINE void check_env(const QueryArgs &args, Checker checker, Mode mode, bool swept, const Own &own,
                         const EnvParams *env, uint32_t lanes, Result *result, BvhTraversal *traversal)
{
    Candidates candidates = candidates_start(env, checker, lanes);
    for (;;) {
        float limit = mode == MODE_COST ? args.limit : result->term.value, reach = limit + own.sphere.radius;
        const ObstacleProxy *proxy = candidates_next(&candidates, &own.sphere, swept, limit, mode == MODE_DISTANCE);
        if (!proxy)
            return;
        bool wanted = lane_group_mask(candidates.members) &&
                      (!query_filters(&args) || query_admits(&args, own.env, own.mask, proxy));
        uint32_t close = lane_group_vote(wanted && path_bound(checker, proxy, &own.sphere, swept, 0.0f, reach) < reach);
        if (!close)
            continue;
        Contact contact =
            obstacle_contact(checker, proxy, &own.sphere, swept, close, reach, mode == MODE_COLLIDE, traversal);
        contact.distance -= own.sphere.radius;
        if (lane_group_mask(close) && contact.distance < limit)
            reduce_contact(args, mode, swept, own, proxy, contact, result);
    }
}

LW_INLINE void store_vector(float *array, int64_t index, Vec3 v, bool add)
{
    if (!array)
        return;
    float *at = array + 3 * index;
    if (add)
        v = vec3_add(v, vec3(__ldcg(at), __ldcg(at + 1), __ldcg(at + 2)));
    at[0] = v.x;
    at[1] = v.y;
    at[2] = v.z;
}

LW_INLINE void store_result(const Output &out, int64_t index, bool swept, const Result &result, bool add)
{
    out.value[index] = result.term.value + (add ? __ldcg(out.value + index) : 0.0f);
    store_vector(out.gradient, index, result.term.gradient, add);
    if (swept)
        store_vector(out.gradient_next, index, result.term.gradient_next, add);
    if (out.obstacle)
        out.obstacle[index] = result.obstacle;
}

template <Checker checker, Motion motion, Modes modes>
static __global__ void __launch_bounds__(BVH_THREADS, 1) query_kernel(const __grid_constant__ ChainArgs chain)
{
    __shared__ BvhStack stack;
    BvhTraversal traversal = {&stack, 0.0f, 0, 0};
    const QueryArgs &args = chain.query;
    const bool swept = motion == SWEPT;
    Mode mode = mode_among(modes, args.mode);
    int64_t index = (int64_t)blockIdx.x * BVH_THREADS + threadIdx.x;
    if (index - eight_lane() >= args.count)
        return;
    bool present = index < args.count, alone = args.alone[checker].value != nullptr;
    index = present ? index : args.count - 1;
    Own own = load_own(args, index, swept);

    /* What the earlier checkers found is a bound, unless this one's own answer is wanted. */
    bool folds = !chain.first && mode != MODE_COST;
    float before = folds && present ? __ldcg(args.combined.value + index) : 0.0f;
    Result result = {{mode == MODE_COST ? 0.0f : args.limit, vec3_zero(), vec3_zero()}, OBSTACLE_NONE, false};
    if (folds && !alone)
        result.term.value = mode == MODE_DISTANCE ? before : before != 0.0f ? -INFINITY : args.limit;

    WorldParams world = lw_ldg(args.world);
    uint32_t on = lane_group_vote(present && own.sphere.radius >= 0.0f && result.term.value > -INFINITY);
    for (uint32_t waiting = WHOLE_LANE_GROUP; waiting;) {
        int32_t env_index;
        uint32_t members = lane_group_next_env(own.env, &waiting, &env_index);
        const EnvParams *env = query_env(&args, world, env_index);
        if (env)
            check_env(args, checker, mode, swept, own, env, members & on, &result, &traversal);
        else
            own.bad |= lane_group_mask(members);
    }
    if (!present)
        return;
    if (own.bad)
        result = {{mode == MODE_COST ? INFINITY : -INFINITY, vec3_zero(), vec3_zero()}, OBSTACLE_BAD_INPUT, false};
    bool improves = result.found && (mode != MODE_DISTANCE || result.term.value < before);
    if (mode == MODE_COLLIDE)
        result.term.value = result.term.value < 0.0f ? 1.0f : 0.0f;
    if (alone)
        store_result(args.alone[checker], index, swept, result, false);
    if (chain.first || improves)
        store_result(args.combined, index, swept, result, !chain.first && mode == MODE_COST);
}

/* Still spheres among primitives should be limited by memory alone, so each mode has a kernel of its own. */
template <Checker checker>
static auto kernel_for(const QueryArgs *args)
{
    if (args->next_rows)
        return query_kernel<checker, SWEPT, ANY_MODE>;
    if constexpr (checker == CHECKER_PRIM)
        return args->mode == MODE_COST      ? query_kernel<checker, STILL, ONLY_COST>
               : args->mode == MODE_COLLIDE ? query_kernel<checker, STILL, ONLY_COLLIDE>
                                            : query_kernel<checker, STILL, ONLY_DISTANCE>;
    else
        return query_kernel<checker, STILL, ANY_MODE>;
}

int launch_query(const QueryArgs *args, void *stream)
{
    ChainArgs chain = {*args, true};
    int64_t blocks = (args->count + BVH_THREADS - 1) / BVH_THREADS;
    int status = cudaSuccess;
#define LAUNCH(NAME, name)                                                                     \
    if (status == cudaSuccess && args->checkers >> CHECKER_##NAME & 1) {                       \
        status = launch(kernel_for<CHECKER_##NAME>(args), blocks, BVH_THREADS, chain, stream); \
        chain.first = false;                                                                   \
    }
    EACH_CHECKER(LAUNCH)
#undef LAUNCH
    return status;
}

int probe_kernels(void)
{
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, (const void *)query_kernel<CHECKER_PRIM, STILL, ONLY_COST>);
}
