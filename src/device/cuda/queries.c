/* Queries and edits on a GPU, and the scratch memory that a buffer gets for them when it is bound. */
#include "cuda/launch.h"
#include "device/cuda/staging.h"

/* A chunk's rows: enough to hide the cost of starting a copy, and little enough to stay in the host's cache. */
enum { CHUNK_BYTES = 4 << 20, SMALLEST_CHUNK_BYTES = 16 << 10 };
/* The robot kernel loops over its rows, so it needs only the threads that fill a large GPU. */
enum { MOST_ROBOT_THREADS = 128 << 10, MOST_WORK_BYTES = 256 << 20, THREADS_PER_EDGE = 8 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t work_per_block(const RobotArgs *args)
{
    return ROBOT_BLOCK * robot_scratch_floats(&args->robot) * sizeof(float);
}

static size_t robot_blocks(const RobotArgs *args, int64_t rows, size_t work_bytes)
{
    size_t threads = least((size_t)rows * (args->task == TASK_EDGES ? THREADS_PER_EDGE : 1), MOST_ROBOT_THREADS);
    size_t blocks = least((threads + ROBOT_BLOCK - 1) / ROBOT_BLOCK, work_bytes / work_per_block(args));
    return blocks ? blocks : 1;
}

static int launch_for_spheres(RobotArgs *args, size_t work_bytes, void *stream)
{
    (void)work_bytes;
    return launch_query(&args->query, stream);
}

static int launch_for_robot(RobotArgs *args, size_t work_bytes, void *stream)
{
    return launch_robot(args, (int64_t)robot_blocks(args, args->query.count, work_bytes) * ROBOT_BLOCK, stream);
}

static void make_sphere_job(const QueryArgs *args, Job *job)
{
    job->args = (RobotArgs){.query = *args};
    job->launch = launch_for_spheres;
    columns_of_spheres(args, &job->columns);
}

static void make_robot_job(const RobotArgs *args, Job *job)
{
    job->args = *args;
    job->launch = launch_for_robot;
    columns_of_robot(args, &job->columns);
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
        size.work_bytes = work_per_block(&job->args) *
                          robot_blocks(&job->args, rows, least(budget, MOST_WORK_BYTES / (size_t)size.stages));
    return size;
}

static cudaError_t destroy_scratch(Scratch *scratch)
{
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
    cudaError_t ignored;
    if (scratch)
        ON_GPU(ignored, gpu_of(device), TO_MANAGE, destroy_scratch(scratch));
    free(scratch);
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
        }
    }
    return cudaSuccess;
}

static bool is_enough(const Scratch *scratch, ScratchSize size)
{
    return scratch && scratch->size.stages >= size.stages && scratch->size.chunk_bytes >= size.chunk_bytes &&
           scratch->size.work_bytes >= size.work_bytes;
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
    gpu_free_scratch(device, result == cudaSuccess ? *scratch : fresh);
    if (result == cudaSuccess)
        *scratch = fresh;
    return gpu_status(gpu_of(device), result, "allocating a buffer's working memory", error);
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

/* A query on host arrays comes after the work on the caller's stream, which may be moving the obstacles. */
static cudaError_t run_after(cudaStream_t stream, const Job *job, const Scratch *scratch)
{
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

static LwStatus query_host_arrays(Gpu *gpu, const Job *job, const Scratch *scratch, void *stream, LwError *error)
{
    cudaError_t result;
    ON_GPU(result, gpu, TO_MANAGE, run_after(stream, job, scratch));
    return gpu_status(gpu, result, "running a query on host arrays", error);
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
    ON_GPU(result, gpu_of(device), TO_LAUNCH, launch_query(args, stream));
    return gpu_status(gpu_of(device), result, "launching a query", error);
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
    RobotArgs with_work = *args;
    with_work.scratch = scratch->stages[0].work;
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_LAUNCH, launch_for_robot(&with_work, scratch->size.work_bytes, stream));
    return gpu_status(gpu_of(device), result, "launching a robot query", error);
}

LwStatus gpu_set_poses(LwDevice *device, const PosesArgs *args, void *stream, LwError *error)
{
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_LAUNCH, launch_poses(args, stream));
    return gpu_status(gpu_of(device), result, "setting poses", error);
}

LwStatus gpu_set_voxels(LwDevice *device, const VoxelsArgs *args, void *stream, LwError *error)
{
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_LAUNCH, launch_voxels(args, stream));
    return gpu_status(gpu_of(device), result, "setting a voxel field", error);
}
