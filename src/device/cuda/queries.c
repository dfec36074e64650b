/* Queries and edits on a GPU, and the scratch memory that a buffer gets for them when it is bound. */
#include "cuda/launch.h"
#include "cuda/map.h"
#include "device/cuda/staging.h"

/* A chunk's rows: enough to hide the cost of starting a copy, and little enough to stay in the host's cache. */
enum { CHUNK_BYTES = 4 << 20, SMALLEST_CHUNK_BYTES = 16 << 10 };
enum { MOST_WORK_BYTES = 256 << 20 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static int launch_for_spheres(RobotArgs *args, size_t work_bytes, void *stream)
{
    (void)work_bytes;
    return launch_query(&args->query, stream);
}

static int launch_for_robot(RobotArgs *args, size_t work_bytes, void *stream)
{
    return launch_robot(args, work_bytes, stream);
}

static void make_sphere_job(const QueryArgs *args, Job *job)
{
    job->args = (RobotArgs){.query = *args};
    job->launch = launch_for_spheres;
    columns_of_spheres(args, &job->columns);
    job_split_columns(job);
}

static void make_robot_job(const RobotArgs *args, Job *job)
{
    job->args = *args;
    job->launch = launch_for_robot;
    columns_of_robot(args, &job->columns);
    job_split_columns(job);
}

/* ---- Scratch ---- */

/* `budget` is the device memory that each of the two chunks, and each work area, may take. */
static ScratchSize size_for(const Job *job, LwMemory memory, size_t budget)
{
    ScratchSize size = {.stages = 1};
    int64_t rows = job->args.query.count;
    if (memory == LW_MEMORY_HOST) {
        size_t row_bytes = budget < SMALLEST_CHUNK_BYTES ? SMALLEST_CHUNK_BYTES : least(budget, CHUNK_BYTES);
        int64_t fitting = chunk_rows(&job->columns, chunk_bytes(&job->columns, 1) + row_bytes);
        size.stages = fitting < rows ? MOST_STAGES : 1;
        rows = fitting < rows ? fitting : rows;
        size.chunk_bytes = chunk_bytes(&job->columns, rows);
    }
    if (job->launch == launch_for_robot)
        size.work_bytes = robot_work_bytes(&job->args, rows, least(budget, MOST_WORK_BYTES / (size_t)size.stages));
    return size;
}

static cudaError_t destroy_scratch(Gpu *gpu, Scratch *scratch)
{
    if (scratch->launched)
        fence_wait(&gpu->queries);
    for (Stage *stage = scratch->stages; stage < scratch->stages + MOST_STAGES; stage++) {
        if (stage->stream)
            cudaStreamDestroy(stage->stream);
        if (stage->pinned)
            cudaFreeHost(stage->pinned);
        if (stage->device)
            cudaFree(stage->device);
        if (stage->work)
            cudaFree(stage->work);
    }
    return cudaSuccess;
}

void gpu_free_scratch(LwDevice *device, Scratch *scratch)
{
    for (Scratch *retired; scratch; scratch = retired) {
        cudaError_t ignored;
        ON_GPU(ignored, gpu_of(device), TO_MANAGE, destroy_scratch(gpu_of(device), scratch));
        retired = scratch->retired;
        free(scratch);
    }
}

static cudaError_t fill_scratch(const Job *job, LwMemory memory, Scratch *scratch)
{
    size_t free_bytes = 0, total_bytes = 0;
    CUDA_TRY(cudaMemGetInfo(&free_bytes, &total_bytes));
    ScratchSize size = scratch->size = size_for(job, memory, free_bytes / 8);
    for (Stage *stage = scratch->stages; stage < scratch->stages + size.stages; stage++) {
        if (size.work_bytes)
            CUDA_TRY(cudaMalloc((void **)&stage->work, size.work_bytes));
        if (size.chunk_bytes) {
            CUDA_TRY(cudaMalloc((void **)&stage->device, size.chunk_bytes));
            CUDA_TRY(cudaMallocHost((void **)&stage->pinned, size.chunk_bytes));
            CUDA_TRY(cudaStreamCreateWithFlags(&stage->stream, cudaStreamNonBlocking));
            /* The gaps between columns are copied too, and compute-sanitizer would report them as unwritten. */
            CUDA_TRY(cudaMemsetAsync(stage->device, 0xff, size.chunk_bytes, stage->stream));
            CUDA_TRY(cudaStreamSynchronize(stage->stream));
        }
    }
    return cudaSuccess;
}

static bool is_enough(const Scratch *scratch, ScratchSize size)
{
    return scratch && !scratch->captured && scratch->size.stages >= size.stages &&
           scratch->size.chunk_bytes >= size.chunk_bytes && scratch->size.work_bytes >= size.work_bytes;
}

static LwStatus prepare(LwDevice *device, const Job *job, LwMemory memory, Scratch **scratch, LwError *error)
{
    if (!job->args.query.count || is_enough(*scratch, size_for(job, memory, SIZE_MAX)))
        return LW_OK;
    Scratch *fresh = NEW(Scratch);
    if (!fresh)
        return FAIL_MEMORY(error);
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_MANAGE, fill_scratch(job, memory, fresh));
    if (result != cudaSuccess) {
        gpu_free_scratch(device, fresh);
        return gpu_status(gpu_of(device), result, "allocating a buffer's working memory", error);
    }
    Scratch *old = *scratch;
    *scratch = fresh;
    fresh->retired = old && !old->captured ? old->retired : old;
    if (fresh->retired != old) {
        old->retired = NULL;
        gpu_free_scratch(device, old);
    }
    return LW_OK;
}

LwStatus gpu_prepare(LwDevice *device, const QueryArgs *args, LwMemory memory, Scratch **scratch, LwError *error)
{
    if (memory == LW_MEMORY_DEVICE)
        return LW_OK;
    Job job;
    make_sphere_job(args, &job);
    return prepare(device, &job, memory, scratch, error);
}

LwStatus gpu_prepare_robot(LwDevice *device, const RobotArgs *args, LwMemory memory, Scratch **scratch, LwError *error)
{
    Job job;
    make_robot_job(args, &job);
    return prepare(device, &job, memory, scratch, error);
}

/* ---- Queries and edits ---- */

/* A query on host arrays comes after the work on the caller's stream, which may be writing those arrays. */
static cudaError_t run_after(Gpu *gpu, cudaStream_t stream, const Job *job, Scratch *scratch)
{
    if (scratch->launched)
        CUDA_TRY(fence_wait(&gpu->queries));
    scratch->launched = false;
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaError_t result = cudaStreamIsCapturing(stream, &capture);
    if (result == cudaErrorStreamCaptureImplicit) { /* the default stream, which someone's capture has closed */
        cudaGetLastError();
        return run_staged(job, scratch);
    }
    CUDA_TRY(result);
    if (capture != cudaStreamCaptureStatusNone)
        return cudaErrorStreamCaptureUnsupported;
    CUDA_TRY(cudaStreamSynchronize(stream));
    return run_staged(job, scratch);
}

static LwStatus query_host_arrays(Gpu *gpu, const Job *job, Scratch *scratch, void *stream, LwError *error)
{
    cudaError_t result;
    ON_GPU(result, gpu, TO_MANAGE, run_after(gpu, stream, job, scratch));
    return gpu_status(gpu, result, "running a query on host arrays", error);
}

static cudaError_t launch_after_maps(Gpu *gpu, const QueryArgs *args, cudaStream_t stream)
{
    CUDA_TRY(gpu_follow_maps(gpu, stream));
    return (cudaError_t)launch_query(args, stream);
}

LwStatus gpu_query(LwDevice *device, const QueryArgs *args, LwMemory memory, Scratch *scratch, void *stream,
                   LwError *error)
{
    if (memory == LW_MEMORY_HOST) {
        Job job;
        make_sphere_job(args, &job);
        return query_host_arrays(gpu_of(device), &job, scratch, stream, error);
    }
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_LAUNCH, launch_after_maps(gpu_of(device), args, stream));
    return gpu_status(gpu_of(device), result, "launching a query", error);
}

/* Call before each launch that uses the work area: the launch before may still be running on another stream. */
static cudaError_t claim_work_area(Gpu *gpu, Scratch *scratch, cudaStream_t stream)
{
    if (!scratch->size.work_bytes)
        return cudaSuccess;
    StreamState state;
    CUDA_TRY(stream_state(stream, &state));
    scratch->captured |= state.capturing;
    if (state.capturing)
        return cudaSuccess;
    if (scratch->launched && scratch->stream_id != state.id)
        CUDA_TRY(fence_hold_back(&gpu->queries, stream));
    scratch->launched = true;
    scratch->stream_id = state.id;
    return cudaSuccess;
}

static cudaError_t launch_on_work_area(Gpu *gpu, const RobotArgs *args, Scratch *scratch, cudaStream_t stream)
{
    CUDA_TRY(gpu_follow_maps(gpu, stream));
    CUDA_TRY(claim_work_area(gpu, scratch, stream));
    RobotArgs with_work = *args;
    with_work.scratch = scratch->stages[0].work;
    return (cudaError_t)launch_for_robot(&with_work, scratch->size.work_bytes, stream);
}

LwStatus gpu_query_robot(LwDevice *device, const RobotArgs *args, LwMemory memory, Scratch *scratch, void *stream,
                         LwError *error)
{
    if (!args->query.count)
        return LW_OK;
    if (memory == LW_MEMORY_HOST) {
        Job job;
        make_robot_job(args, &job);
        return query_host_arrays(gpu_of(device), &job, scratch, stream, error);
    }
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_LAUNCH, launch_on_work_area(gpu_of(device), args, scratch, stream));
    return gpu_status(gpu_of(device), result, "launching a robot query", error);
}

/* `launched` is what the edit's launcher returned. */
static cudaError_t note_edit(Gpu *gpu, int launched, cudaStream_t stream)
{
    bool captured;
    CUDA_TRY(launched);
    return fence_record(&gpu->edits, stream, &captured);
}

LwStatus gpu_set_poses(LwDevice *device, const PosesArgs *args, void *stream, LwError *error)
{
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_LAUNCH, note_edit(gpu_of(device), launch_poses(args, stream), stream));
    return gpu_status(gpu_of(device), result, "setting poses", error);
}

LwStatus gpu_set_voxels(LwDevice *device, const VoxelsArgs *args, void *stream, LwError *error)
{
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_LAUNCH, note_edit(gpu_of(device), launch_voxels(args, stream), stream));
    return gpu_status(gpu_of(device), result, "setting a voxel field", error);
}

LwStatus gpu_run_map_step(LwDevice *device, const MapArgs *args, void *stream, LwError *error)
{
    gpu_of(device)->changes_maps = true;
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_LAUNCH, note_edit(gpu_of(device), launch_map(args, stream), stream));
    return gpu_status(gpu_of(device), result, "changing a map", error);
}
