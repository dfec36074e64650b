/* Prepares a tile and runs the chain of checkers over it. */
#include "cpu/lists.h"
#include "cpu/packets.h"

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Of the `count` spheres from `first` on, the leading `moving` have a next step and the rest stand still. */
static void prepare_moves(Tile *tile, const float *next, int first, int count, int moving)
{
    for (int i = first; i < first + moving; i++) {
        Quad end = quad_load(next + 4 * (ptrdiff_t)i), move = end - quad_load(tile->spheres + 4 * (ptrdiff_t)i);
        move = end[3] < 0.0f ? (Quad){0} : move;
        /* packets.c checks this, so that a NaN or an infinity at the end spoils the move even if the end is off. */
        move[3] = fabsf(end[0]) + fabsf(end[1]) + fabsf(end[2]) + fabsf(end[3]);
        memcpy(tile->moves[i], &move, sizeof move);
    }
    memset(tile->moves[first + moving], 0, (size_t)(count - moving) * sizeof tile->moves[0]);
}

/* Gives each sphere its batch entry's environment and time step, and its move. */
static void prepare_batch_entries(Tile *tile, int64_t first)
{
    const QueryArgs *args = tile->args;
    if (args->per_batch == 1 && !tile->swept) {
        if (args->batch_env_idx) {
            memcpy(tile->envs, args->batch_env_idx + first, (size_t)tile->count * sizeof(int32_t));
            prefetch_next_tile(args->batch_env_idx + first, 1, 0, tile->count);
        } else {
            fill_words(tile->envs, 0, tile->count);
        }
        return;
    }
    int64_t entry = (args->phase + first) / args->per_batch, place = (args->phase + first) % args->per_batch;
    for (int done = 0; done < tile->count; entry++, place = 0) {
        int count = (int)least(args->per_batch - place, tile->count - done);
        int32_t env = args->batch_env_idx ? args->batch_env_idx[entry] : 0;
        if (args->dt) {
            fill_words(tile->dts + done, bits_of_float(args->dt[entry]), count);
            env = dt_is_usable(args->dt[entry]) ? env : -1;
        }
        fill_words(tile->envs + done, (uint32_t)env, count);
        if (tile->swept) {
            int64_t moving = least(args->per_batch - args->per_step - place, count);
            prepare_moves(tile, args->next_rows + 4 * first, done, count, moving > 0 ? (int)moving : 0);
        }
        done += count;
    }
}

static void prepare_masks(Tile *tile, int64_t first)
{
    MaskSpan masks = tile->args->masks;
    fill_words(tile->masks, UINT32_MAX, tile->count);
    if (!masks.items)
        return;
    int64_t place = (tile->args->mask_phase + first) % masks.count;
    for (int i = 0; i < tile->count; i++, place = place + 1 < masks.count ? place + 1 : 0)
        tile->masks[i] = lw_ldg_at(masks, place);
}

/* Fills the last vector with spheres that are off, so that nothing is read past the caller's array. */
static void prepare_padding(Tile *tile)
{
    int last = tile->count % LW_LANES;
    if (!last)
        return;
    fill_words(tile->envs + tile->count, (uint32_t)tile->envs[tile->count - 1], LW_LANES);
    const float *spheres = tile->spheres + 4 * (ptrdiff_t)(tile->count - last);
    for (int lane = 0; lane < LW_LANES; lane++) {
        Quad sphere = lane < last ? quad_load(spheres + 4 * (ptrdiff_t)lane) : (Quad){0.0f, 0.0f, 0.0f, -1.0f};
        memcpy(tile->last_spheres[lane], &sphere, sizeof sphere);
    }
    if (tile->swept)
        memset(tile->moves[tile->count], 0, LW_LANES * sizeof tile->moves[0]);
}

static bool wants_outputs_alone(const QueryArgs *args)
{
    bool wanted = false;
    for (int checker = 0; checker < CHECKER_COUNT; checker++)
        wanted |= args->alone[checker].value != NULL;
    return wanted;
}

/* Each checker works into its own output, with no bound from the others, which is then merged into the
 * combined one. Arrays that only the combined output has are worked out on the stack. */
static __attribute__((noinline)) void check_each_alone(Tile *tile, const Packets *packets)
{
    const QueryArgs *args = tile->args;
    Output combined = tile->out;
    float value[TILE_SPHERES], gradient[3 * TILE_SPHERES], gradient_next[3 * TILE_SPHERES];
    float gradient_radius[TILE_SPHERES];
    int32_t obstacle[TILE_SPHERES];
    EACH_BIT(checker, args->checkers) {
        Output own = output_from(args->alone[checker], tile->first);
        own.value = own.value ? own.value : value;
        own.gradient = own.gradient || !combined.gradient ? own.gradient : gradient;
        own.gradient_next = own.gradient_next || !combined.gradient_next ? own.gradient_next : gradient_next;
        own.gradient_radius = own.gradient_radius || !combined.gradient_radius ? own.gradient_radius : gradient_radius;
        own.obstacle = own.obstacle || !combined.obstacle ? own.obstacle : obstacle;
        tile->checker = (Checker)checker;
        ISA_NAME(reduce_start)(tile, own);
        ISA_NAME(check_tile)(tile, packets);
        ISA_NAME(reduce_finish)(tile);
        ISA_NAME(reduce_output)(tile, own, combined, (int)checker == lowest_bit(args->checkers));
    }
}

void ISA_NAME(query_tile)(const QueryArgs *args, int64_t tile_index)
{
    int64_t first = tile_index * TILE_SPHERES;
    Tile tile;
    tile.args = args;
    tile.world = lw_ldg(args->world);
    tile.first = first;
    tile.count = (int)least(args->count - first, TILE_SPHERES);
    tile.swept = args->next_rows != NULL;
    tile.padded = tile.world.extras & WORLD_PADDED;
    tile.spheres = args->rows + 4 * first;
    tile.out = output_from(args->combined, first);
    tile.pair_count = 0;
    tile.prefetched = first + TILE_SPHERES < args->count ? 0 : TILE_SPHERES;
    prepare_batch_entries(&tile, first);
    if (LW_UNLIKELY(tile.padded))
        ISA_NAME(grow_spheres)(&tile);
    if (query_filters(args))
        prepare_masks(&tile, first);
    prepare_padding(&tile);
    Packets packets;
    ISA_NAME(load_packets)(&tile, &packets);

    if (wants_outputs_alone(args)) {
        check_each_alone(&tile, &packets);
        return;
    }
    ISA_NAME(reduce_start)(&tile, tile.out);
    EACH_BIT(checker, args->checkers) {
        tile.checker = (Checker)checker;
        ISA_NAME(check_tile)(&tile, &packets);
    }
    ISA_NAME(reduce_finish)(&tile);
    while (tile.prefetched < TILE_SPHERES)
        prefetch_some_output(&tile);
}
