/* What the launchers share: kernel variants, and slices of a batch that 32-bit indices can count. */
#pragma once

#include "cuda/launch.h"

#include <cuda_runtime.h>

enum Motion { STILL, SWEPT, EDGES };

/* The modes that a kernel is compiled for. ANY_MODE leaves out contacts, whose code would take its registers. */
enum Modes { ONLY_DISTANCE, ONLY_COST, ONLY_COLLIDE, ONLY_CONTACTS, ANY_MODE, ONLY_COST_WITH_RADII };

/* `mode`, in a form that tells the compiler what it cannot be. */
LW_INLINE Mode mode_among(Modes modes, Mode mode)
{
    return modes == ANY_MODE ? (Mode)((uint32_t)mode < MODE_COLLIDE ? mode : MODE_COLLIDE)
           : modes == ONLY_COST || modes == ONLY_COST_WITH_RADII ? MODE_COST
           : modes == ONLY_COLLIDE                               ? MODE_COLLIDE
           : modes == ONLY_CONTACTS                              ? MODE_CONTACTS
                                                                 : MODE_DISTANCE;
}

enum : uint32_t { MOST_SLICE_ROWS = 1u << 30 };

/* Counts from `phase` in turns of `length`, and divides by a multiplication, which is exact for sums under 2^31. */
struct Cycle {
    uint32_t phase, length, multiplier, shift;
};

LW_ANYWHERE constexpr Cycle cycle_of(uint32_t length, uint32_t phase = 0)
{
    uint32_t shift = 0;
    while (1u << shift < length)
        shift++;
    return {phase, length, (uint32_t)((((uint64_t)1 << (31 + shift)) + length - 1) / length), shift};
}

LW_INLINE uint32_t cycle_turn(Cycle cycle, uint32_t index)
{
    return __umulhi(2 * (cycle.phase + index), cycle.multiplier) >> cycle.shift;
}

LW_INLINE uint32_t cycle_place(Cycle cycle, uint32_t index)
{
    return cycle.phase + index - cycle_turn(cycle, index) * cycle.length;
}

/* The rows of one launch, which counts them from 0. */
struct Slice {
    int64_t first, first_entry; /* in the whole batch */
    uint32_t count;
    Cycle entries;   /* a turn for each batch entry */
    uint32_t moving; /* the rows before this place in an entry have a next step */
};

static inline int64_t fewer(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Up to `most` rows from `first` on. If a batch entry is too long for a Cycle, the slice stays within one. */
static inline Slice slice_at(const QueryArgs *args, int64_t first, int64_t most)
{
    int64_t entry = (args->phase + first) / args->per_batch, place = (args->phase + first) % args->per_batch;
    int64_t count = fewer(fewer(most, MOST_SLICE_ROWS), args->count - first), moving = args->per_batch - args->per_step;
    if (args->per_batch <= MOST_SLICE_ROWS)
        return {first, entry, (uint32_t)count, cycle_of((uint32_t)args->per_batch, (uint32_t)place), (uint32_t)moving};
    return {first, entry, (uint32_t)fewer(count, args->per_batch - place), cycle_of(MOST_SLICE_ROWS),
            (uint32_t)fewer(moving > place ? moving - place : 0, MOST_SLICE_ROWS)};
}

/* The query with its rows, and what it has for each batch entry, starting at the slice. */
static inline QueryArgs inputs_from(QueryArgs args, const Slice &slice, int64_t row_floats)
{
    args.rows = ARRAY_FROM(args.rows, slice.first * row_floats);
    args.next_rows = ARRAY_FROM(args.next_rows, slice.first * row_floats);
    args.batch_env_idx = ARRAY_FROM(args.batch_env_idx, slice.first_entry);
    args.dt = ARRAY_FROM(args.dt, slice.first_entry);
    return args;
}

/* For __launch_bounds__: the number of blocks on a multiprocessor that leaves each thread this many registers, or
 * as many blocks as the oldest GPUs can hold, if that is fewer. */
LW_ANYWHERE constexpr int blocks_with_registers(int threads, int registers)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 800 && __CUDA_ARCH__ != 900 && __CUDA_ARCH__ != 1000
    int most = 1024 / threads < 16 ? 1024 / threads : 16;
#else
    int most = 2048 / threads < 32 ? 2048 / threads : 32;
#endif
    int blocks = 16384 / (32 * registers) * 4 * 32 / threads; /* each quarter has its own registers */
    return blocks < most ? blocks : most;
}

template <typename Args>
static int launch(void (*kernel)(Args), int64_t blocks, int threads, const Args &args, void *stream,
                  size_t shared_bytes = 0)
{
    void *arguments[] = {const_cast<Args *>(&args)};
    return cudaLaunchKernel(kernel, dim3((unsigned)blocks), dim3((unsigned)threads), arguments, shared_bytes,
                            (cudaStream_t)stream);
}

/* The launchers that launch_robot picks from. */
int launch_robot_edges(const RobotArgs *args, size_t work_bytes, void *stream);
int launch_robot_goals(const RobotArgs *args, size_t work_bytes, void *stream);
/* The goal kernel's scratch for each block, and the most blocks that it has use for. */
size_t goal_block_bytes(const RobotArgs *args);
int64_t goal_blocks(int64_t rows);
