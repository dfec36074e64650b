/* The sphere query: one kernel for each checker, one sphere for each thread. */
#include "cuda/spheres/check.cuh"

/* The direct kernels have even work. The others' is very uneven, so a warp is a block, and leaves when it is done. */
LW_ANYWHERE constexpr bool is_direct(Checker checker, Motion motion)
{
    return motion == STILL && (checker == CHECKER_PRIM || checker == CHECKER_VOXEL);
}

LW_ANYWHERE constexpr int threads_for(Checker checker, Motion motion)
{
    return is_direct(checker, motion) ? 4 * WARP_SIZE : WARP_SIZE;
}

LW_ANYWHERE constexpr int blocks_to_fit(Checker checker, Motion motion, Modes modes)
{
    int registers = modes == ONLY_COST                                       ? 48
                    : modes == ONLY_COLLIDE || modes == ONLY_COST_WITH_RADII ? 56
                    : modes == ONLY_DISTANCE                                 ? 72
                    : checker != CHECKER_PRIM && motion == SWEPT             ? 168
                                                                             : 128;
    return blocks_with_registers(threads_for(checker, motion), registers);
}

template <Checker checker, Motion motion, Modes modes>
static __global__ void __launch_bounds__(threads_for(checker, motion), blocks_to_fit(checker, motion, modes))
    query_kernel(const __grid_constant__ SphereLaunch launch)
{
    constexpr int threads = threads_for(checker, motion);
    __shared__ float4 gradients[motion == SWEPT ? 2 : 1][3 * threads / 4];
    const QueryArgs &args = launch.query;
    const SphereVariant variant = {checker,
                                   motion == SWEPT,
                                   {mode_among(modes, args.mode), args.limit, args.weight},
                                   false,
                                   modes == ANY_MODE || modes == ONLY_COST_WITH_RADII};
    check_sphere<is_direct(checker, motion)>(launch, variant, blockIdx.x * threads + threadIdx.x, gradients[0],
                                             gradients[motion == SWEPT]);
}

template <Checker checker, Motion motion, Modes modes>
static int launch_variant(const SphereLaunch &args, void *stream)
{
    constexpr int threads = threads_for(checker, motion);
    return launch(query_kernel<checker, motion, modes>, (args.slice.count + threads - 1) / threads, threads, args,
                  stream);
}

/* Still spheres among primitives should be limited by memory alone, so each mode has a kernel of its own. */
template <Checker checker>
static int launch_checker(const SphereLaunch &args, void *stream)
{
    if (args.query.extras & WORLD_PADDED)
        return launch_padded_query(args, checker, stream);
    if (args.query.next_rows)
        return launch_variant<checker, SWEPT, ANY_MODE>(args, stream);
    if (args.query.mode == MODE_CONTACTS)
        return launch_variant<checker, STILL, ONLY_CONTACTS>(args, stream);
    const bool radii = args.query.combined.gradient_radius || args.query.alone[checker].gradient_radius;
    if constexpr (checker == CHECKER_PRIM)
        return radii                             ? launch_variant<checker, STILL, ONLY_COST_WITH_RADII>(args, stream)
               : args.query.mode == MODE_COST    ? launch_variant<checker, STILL, ONLY_COST>(args, stream)
               : args.query.mode == MODE_COLLIDE ? launch_variant<checker, STILL, ONLY_COLLIDE>(args, stream)
                                                 : launch_variant<checker, STILL, ONLY_DISTANCE>(args, stream);
    else
        return launch_variant<checker, STILL, ANY_MODE>(args, stream);
}

static ContactOutput sphere_contacts_from(ContactOutput lists, int64_t first)
{
    int64_t place = first * lists.capacity;
    lists.count = ARRAY_FROM(lists.count, first);
    lists.distance = ARRAY_FROM(lists.distance, place);
    lists.points = ARRAY_FROM(lists.points, 6 * place);
    lists.normal = ARRAY_FROM(lists.normal, 3 * place);
    lists.slope = ARRAY_FROM(lists.slope, place);
    lists.obstacle = ARRAY_FROM(lists.obstacle, place);
    return lists;
}

/* The slice from `first` on. If the masks are too many for a Cycle, it ends with them at the latest. */
static SphereLaunch slice_of(const QueryArgs *whole, int64_t first)
{
    int64_t mask_count = whole->masks.items ? whole->masks.count : 1, mask = (whole->mask_phase + first) % mask_count;
    bool many_masks = mask_count > MOST_SLICE_ROWS;
    SphereLaunch part = {*whole, slice_at(whole, first, many_masks ? mask_count - mask : whole->count),
                         many_masks ? cycle_of(MOST_SLICE_ROWS) : cycle_of((uint32_t)mask_count, (uint32_t)mask), true};
    QueryArgs &args = part.query = inputs_from(*whole, part.slice, 4);
    args.masks.items = ARRAY_FROM(args.masks.items, many_masks ? mask : 0);
    args.combined = output_from(args.combined, first);
    for (Output &alone : args.alone)
        alone = output_from(alone, first);
    args.contacts = sphere_contacts_from(args.contacts, first);
    return part;
}

int launch_query(const QueryArgs *args, void *stream)
{
    int status = cudaSuccess;
    for (int64_t first = 0; status == cudaSuccess && first < args->count;) {
        SphereLaunch part = slice_of(args, first);
#define LAUNCH(NAME, name)                                               \
    if (status == cudaSuccess && args->checkers >> CHECKER_##NAME & 1) { \
        status = launch_checker<CHECKER_##NAME>(part, stream);           \
        part.first_checker = false;                                      \
    }
        EACH_CHECKER(LAUNCH)
#undef LAUNCH
        first += part.slice.count;
    }
    return status;
}

int probe_kernels(void)
{
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, (const void *)query_kernel<CHECKER_PRIM, STILL, ONLY_COST>);
}
