#include "device/cuda/staging.h"

#include "layout/robot_masks.h"

/* Each column starts on a cache line of the GPU, and each full chunk has whole warps. */
enum { COLUMN_ALIGNMENT = 128, ROW_MULTIPLE = 32 };

/* A longer array of masks may be as long as the batch, so it is sent piece by piece. */
enum { MOST_WHOLE_MASKS = 4096 };

void job_split_columns(Job *job)
{
    const QueryArgs *args = &job->args.query;
    Columns *columns = &job->columns;
    job->masks_by_row = !job->args.robot.bodies && args->masks.count > MOST_WHOLE_MASKS;
    for (Column *column = columns->items; job->masks_by_row && column < columns->items + columns->count; column++)
        if (column->field == offsetof(QueryArgs, masks.items))
            column->role = ROW_INPUT;
    if (args->next_rows) { /* a second copy of the rows, which items_for starts one step later */
        LW_ASSERT(columns->count < MOST_COLUMNS && columns->items[0].field == offsetof(QueryArgs, rows));
        columns->items[columns->count] = columns->items[0];
        columns->items[columns->count++].field = offsetof(QueryArgs, next_rows);
    }
}

size_t chunk_bytes(const Columns *columns, int64_t rows)
{
    size_t bytes = 0;
    for (const Column *column = columns->items; column < columns->items + columns->count; column++)
        bytes += COLUMN_ALIGNMENT + column->item_bytes * (size_t)(column->role == WHOLE_INPUT ? column->length : rows);
    return bytes;
}

int64_t chunk_rows(const Columns *columns, size_t bytes)
{
    size_t fixed = chunk_bytes(columns, 0), each = chunk_bytes(columns, 1) - fixed;
    return bytes < fixed ? 0 : (int64_t)((bytes - fixed) / (each ? each : 1));
}

typedef struct Range {
    int64_t first, count;
} Range;

/* Some rows, and where their columns lie in a stage. */
typedef struct Chunk {
    Range rows;
    size_t columns[MOST_COLUMNS]; /* the byte offset of each column */
    size_t roles[ROLE_COUNT + 1]; /* the byte offset of the first column of each role, then the end */
} Chunk;

static Range items_for(const Job *job, const Column *column, Range rows)
{
    int64_t per_batch = job->args.query.per_batch, entry = rows.first / per_batch;
    if (column->role == WHOLE_INPUT)
        return (Range){0, column->length};
    if (column->role == ENTRY_INPUT)
        return (Range){entry, (rows.first + rows.count - 1) / per_batch - entry + 1};
    bool next_step = column->field == offsetof(QueryArgs, next_rows);
    return (Range){rows.first + (next_step ? job->args.query.per_step : 0), rows.count};
}

static void lay_out(const Job *job, Range rows, Chunk *chunk)
{
    size_t used = 0;
    chunk->rows = rows;
    for (Role role = WHOLE_INPUT; role < ROLE_COUNT; role++) {
        chunk->roles[role] = used;
        for (int i = 0; i < job->columns.count; i++) {
            const Column *column = job->columns.items + i;
            if (column->role != role)
                continue;
            chunk->columns[i] = used;
            used += round_up(column->item_bytes * (size_t)items_for(job, column, rows).count, COLUMN_ALIGNMENT);
        }
    }
    chunk->roles[ROLE_COUNT] = used;
}

/* Items past the end of the array are taken from its start again. */
static void pack(const Column *column, Range items, char *to)
{
    while (items.count > 0) {
        int64_t first = items.first % column->length, left = column->length - first;
        size_t bytes = column->item_bytes * (size_t)(items.count < left ? items.count : left);
        memcpy(to, column->start + column->item_bytes * (size_t)first, bytes);
        to += bytes;
        items = (Range){0, items.count - left};
    }
}

static RobotArgs args_for(const Job *job, const Chunk *chunk, const Stage *stage)
{
    RobotArgs args = job->args;
    for (int i = 0; i < job->columns.count; i++)
        set_pointer_at(&args, job->columns.items[i].field, stage->device + chunk->columns[i]);
    QueryArgs *query = &args.query;
    query->count = chunk->rows.count;
    query->phase = chunk->rows.first % query->per_batch;
    if (job->masks_by_row)
        query->masks.count = chunk->rows.count;
    else if (args.robot.bodies)
        query->mask_phase = first_mask_of(&job->args, chunk->rows.first);
    else if (query->masks.items)
        query->mask_phase = chunk->rows.first % query->masks.count;
    args.scratch = stage->work;
    return args;
}

/* Uploads a chunk, launches its kernel and starts the download. Columns of a role before `from` are still in the stage
 * from an earlier chunk. */
static cudaError_t send(const Job *job, const Chunk *chunk, Role from, const Stage *stage, size_t work_bytes)
{
    for (int i = 0; i < job->columns.count; i++) {
        const Column *column = job->columns.items + i;
        if (column->role >= from && column->role != ROW_OUTPUT)
            pack(column, items_for(job, column, chunk->rows), stage->pinned + chunk->columns[i]);
    }
    size_t inputs = chunk->roles[from], outputs = chunk->roles[ROW_OUTPUT], end = chunk->roles[ROLE_COUNT];
    RobotArgs args = args_for(job, chunk, stage);
    CUDA_TRY(cudaMemcpyAsync(stage->device + inputs, stage->pinned + inputs, outputs - inputs, cudaMemcpyHostToDevice,
                             stage->stream));
    CUDA_TRY(job->launch(&args, work_bytes, stage->stream));
    return cudaMemcpyAsync(stage->pinned + outputs, stage->device + outputs, end - outputs, cudaMemcpyDeviceToHost,
                           stage->stream);
}

static cudaError_t receive(const Job *job, const Chunk *chunk, const Stage *stage)
{
    CUDA_TRY(cudaStreamSynchronize(stage->stream));
    for (int i = 0; i < job->columns.count; i++) {
        const Column *column = job->columns.items + i;
        if (column->role == ROW_OUTPUT)
            memcpy(column->start + column->item_bytes * (size_t)chunk->rows.first, stage->pinned + chunk->columns[i],
                   column->item_bytes * (size_t)chunk->rows.count);
    }
    return cudaSuccess;
}

static cudaError_t run_chunks(const Job *job, const Scratch *scratch)
{
    int64_t count = job->args.query.count, rows = chunk_rows(&job->columns, scratch->size.chunk_bytes);
    if (rows < count && rows > ROW_MULTIPLE)
        rows -= rows % ROW_MULTIPLE;
    if (!rows)
        return cudaErrorInvalidValue;
    int64_t chunk_count = (count + rows - 1) / rows, stages = scratch->size.stages;
    Chunk chunks[MOST_STAGES] = {0};
    for (int64_t turn = 0; turn < chunk_count + stages; turn++) {
        const Stage *stage = scratch->stages + turn % stages;
        Chunk *chunk = chunks + turn % stages;
        if (turn >= stages)
            CUDA_TRY(receive(job, chunk, stage));
        if (turn < chunk_count) {
            int64_t first = turn * rows;
            lay_out(job, (Range){first, count - first < rows ? count - first : rows}, chunk);
            LW_ASSERT(chunk->roles[ROLE_COUNT] <= scratch->size.chunk_bytes);
            CUDA_TRY(send(job, chunk, turn < stages ? WHOLE_INPUT : ENTRY_INPUT, stage, scratch->size.work_bytes));
        }
    }
    return cudaSuccess;
}

cudaError_t run_staged(const Job *job, const Scratch *scratch)
{
    cudaError_t result = run_chunks(job, scratch);
    for (int i = 0; result != cudaSuccess && i < scratch->size.stages; i++)
        cudaStreamSynchronize(scratch->stages[i].stream);
    return result;
}
