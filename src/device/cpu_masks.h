/* Masks that differ between a robot's rows, on the CPU. Its kernels hold a row in each lane and read one set of masks
 * for them all, so they are given one run of rows with equal masks at a time. */
#pragma once

#include "cpu/kernels.h"
#include "device/columns.h"
#include "layout/robot_masks.h"

/* The arguments for some of a query's rows, with the masks of the first. */
static inline RobotArgs rows_of(const RobotArgs *args, const Columns *columns, int64_t first, int64_t count)
{
    RobotArgs part = *args;
    for (const Column *column = columns->items; column < columns->items + columns->count; column++) {
        int64_t item = column->role == ENTRY_INPUT ? first / args->query.per_batch : first;
        if (column->role != WHOLE_INPUT)
            set_pointer_at(&part, column->field, column->start + column->item_bytes * (size_t)item);
    }
    if (args->query.next_rows)
        part.query.next_rows += part.query.rows - args->query.rows;
    part.query.count = count;
    part.query.phase = first % args->query.per_batch;
    part.query.masks = (MaskSpan){args->query.masks.items + first_mask_of(args, first), masks_in_set(args)};
    return part;
}

static inline bool have_equal_masks(const RobotArgs *args, int64_t row, int64_t other)
{
    const uint32_t *masks = args->query.masks.items;
    return !memcmp(masks + first_mask_of(args, row), masks + first_mask_of(args, other),
                   masks_in_set(args) * sizeof *masks);
}

static inline void run_tile_by_masks(CpuRobotKernel *kernel, const RobotArgs *args, int64_t tile, void *scratch)
{
    Columns columns;
    columns_of_robot(args, &columns);
    int64_t first = tile * TILE_ROWS,
            end = first + TILE_ROWS < args->query.count ? first + TILE_ROWS : args->query.count;
    for (int64_t row = first + 1; row <= end; row++) {
        if (row < end && have_equal_masks(args, first, row))
            continue;
        RobotArgs part = rows_of(args, &columns, first, row - first);
        kernel(&part, 0, scratch);
        first = row;
    }
}
