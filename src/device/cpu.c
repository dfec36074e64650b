/* The CPU back end: picks an instruction set, and shares a query's tiles among threads. */
#include "base/pool.h"
#include "cpu/kernels.h"
#include "cpu/map.h"
#include "cpu/solid_pair.h"
#include "device/cpu_masks.h"
#include "device/device.h"

enum { MOST_THREADS = 1024 };

/* This many spheres take about 100 microseconds. Fewer are not worth waking a thread for. */
enum { PRIM_SPHERES_PER_THREAD = 8192, OTHER_SPHERES_PER_THREAD = 1024 };

typedef struct CpuDevice {
    LwDevice base;
    CpuKernel *kernel;
    CpuRobotKernel *robot_kernel;
    CpuMapKernel *map_kernel;
    Pool *pool;
} CpuDevice;

typedef struct InstructionSet {
    const char *name;
    CpuKernel *kernel;
    CpuRobotKernel *robot_kernel;
    CpuMapKernel *map_kernel;
    CpuSolidKernel *solid_kernel;
    bool present;
} InstructionSet;

static LwStatus choose_instruction_set(const char *name, InstructionSet *chosen, LwError *error)
{
#if defined(__x86_64__)
    __builtin_cpu_init();
#endif
#define HAS(feature) (__builtin_cpu_supports(feature) != 0)
#define HAS_AVX2 (HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2"))
    // clang-format off
#define SET(name, present) {#name, query_tile_##name, robot_tile_##name, map_task_##name, solid_distance_one_##name, present}
    const InstructionSet best_first[] = {
#ifdef WITH_avx512
        SET(avx512, HAS_AVX2 && HAS("avx512f") && HAS("avx512dq") && HAS("avx512vl") && HAS("avx512bw")),
#endif
#ifdef WITH_avx2
        SET(avx2, HAS_AVX2),
#endif
#ifdef WITH_sse2
        SET(sse2, true),
#endif
#ifdef WITH_neon
        SET(neon, true),
#endif
    };
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(best_first); i++) {
        *chosen = best_first[i];
        if (chosen->present && (!name || strcmp(name, chosen->name) == 0))
            return LW_OK;
    }
    return FAIL(error, LW_ERROR_NO_DEVICE,
                "this CPU has no instruction set \"%.60s\"; leave it unset to get the best there is",
                name ? name : chosen->name);
}

CpuSolidKernel *cpu_solid_kernel(void)
{
    InstructionSet best;
    return choose_instruction_set(NULL, &best, NULL) == LW_OK ? best.solid_kernel : NULL;
}

static int64_t threads_worth_waking(const QueryArgs *args)
{
    return args->count / (args->checkers == 1u << CHECKER_PRIM ? PRIM_SPHERES_PER_THREAD : OTHER_SPHERES_PER_THREAD);
}

static LwStatus cpu_prepare(LwDevice *device, const QueryArgs *args, LwMemory memory, Scratch **scratch, LwError *error)
{
    (void)memory, (void)scratch, (void)error;
    pool_prepare(((CpuDevice *)device)->pool, args->count / OTHER_SPHERES_PER_THREAD);
    return LW_OK;
}

typedef struct CpuQuery {
    CpuKernel *kernel;
    const QueryArgs *args;
} CpuQuery;

static void run_tile(const void *context, int64_t tile, int worker)
{
    (void)worker;
    const CpuQuery *query = context;
    query->kernel(query->args, tile);
}

static LwStatus cpu_query(LwDevice *device, const QueryArgs *args, LwMemory memory, Scratch *scratch, void *stream,
                          LwError *error)
{
    (void)memory, (void)scratch, (void)stream, (void)error;
    CpuDevice *cpu = (CpuDevice *)device;
    CpuQuery query = {cpu->kernel, args};
    pool_run(cpu->pool, threads_worth_waking(args), run_tile, &query, (args->count + TILE_SPHERES - 1) / TILE_SPHERES);
    return LW_OK;
}

struct Scratch {
    size_t bytes;
    _Alignas(CACHE_LINE) char memory[];
};

static size_t scratch_for_each_thread(const RobotArgs *args)
{
    const RobotParams *robot = &args->robot;
    size_t general = robot_scratch_floats(robot) + (size_t)contact_room(&args->query.contacts) * CONTACT_SCRATCH_FLOATS;
    size_t samples =
        (size_t)robot->body_count * SAMPLE_BODY_FLOATS + (size_t)robot->cluster_count * SAMPLE_CLUSTER_FLOATS;
    return round_up((general > samples ? general : samples) * CACHE_LINE, 2 * (size_t)CACHE_LINE);
}

static int64_t robot_threads(const LwDevice *device, const RobotArgs *args)
{
    bool slow_rows = args->task == TASK_EDGES || (args->task == TASK_CHECK && args->robot.solids.count);
    int64_t worth_waking = args->query.count / (slow_rows ? TILE_ROWS : 4 * TILE_ROWS);
    return worth_waking < 1 ? 1 : worth_waking < device->info.threads ? worth_waking : device->info.threads;
}

static LwStatus cpu_prepare_robot(LwDevice *device, const RobotArgs *args, LwMemory memory, Scratch **scratch,
                                  LwError *error)
{
    (void)memory;
    size_t bytes = (size_t)robot_threads(device, args) * scratch_for_each_thread(args);
    if (!*scratch || (*scratch)->bytes < bytes) {
        Scratch *grown = allocate_aligned(sizeof *grown + bytes);
        if (!grown)
            return FAIL_MEMORY(error);
        grown->bytes = bytes;
        free(*scratch);
        *scratch = grown;
    }
    pool_prepare(((CpuDevice *)device)->pool, robot_threads(device, args));
    return LW_OK;
}

typedef struct CpuRobotQuery {
    CpuRobotKernel *kernel;
    const RobotArgs *args;
    Scratch *scratch;
} CpuRobotQuery;

static void run_robot_tile(const void *context, int64_t tile, int worker)
{
    const CpuRobotQuery *query = context;
    void *scratch = query->scratch->memory + (size_t)worker * scratch_for_each_thread(query->args);
    if (masks_differ_by_row(query->args))
        run_tile_by_masks(query->kernel, query->args, tile, scratch);
    else
        query->kernel(query->args, tile, scratch);
}

static LwStatus cpu_query_robot(LwDevice *device, const RobotArgs *args, LwMemory memory, Scratch *scratch,
                                void *stream, LwError *error)
{
    (void)memory, (void)stream, (void)error;
    CpuDevice *cpu = (CpuDevice *)device;
    if (args->query.count <= TILE_ROWS && !masks_differ_by_row(args)) { /* a planner should not pay for the pool */
        cpu->robot_kernel(args, 0, scratch->memory);
        return LW_OK;
    }
    CpuRobotQuery query = {cpu->robot_kernel, args, scratch};
    pool_run(cpu->pool, robot_threads(device, args), run_robot_tile, &query,
             (args->query.count + TILE_ROWS - 1) / TILE_ROWS);
    return LW_OK;
}

static void cpu_free_scratch(LwDevice *device, Scratch *scratch)
{
    (void)device;
    free(scratch);
}

static LwStatus cpu_set_all_poses(LwDevice *device, const PosesArgs *args, void *stream, LwError *error)
{
    (void)device, (void)stream, (void)error;
    for (int64_t row = 0; row < args->env_count; row++)
        cpu_set_poses(args, row);
    return LW_OK;
}

static LwStatus cpu_set_all_voxels(LwDevice *device, const VoxelsArgs *args, void *stream, LwError *error)
{
    (void)device, (void)stream, (void)error;
    cpu_set_voxels(args);
    return LW_OK;
}

static LwStatus cpu_run_map_step(LwDevice *device, const MapArgs *args, void *stream, LwError *error)
{
    (void)stream, (void)error;
    CpuDevice *cpu = (CpuDevice *)device;
    int64_t tasks = map_task_count(args), threads = tasks / 8 < args->workers ? tasks / 8 : args->workers;
    pool_prepare(cpu->pool, threads);
    pool_run(cpu->pool, threads, cpu->map_kernel, args, tasks);
    return LW_OK;
}

static void cpu_close(LwDevice *device)
{
    pool_destroy(((CpuDevice *)device)->pool);
    free(device);
}

static const Backend cpu_backend = {.close = cpu_close,
                                    .prepare = cpu_prepare,
                                    .query = cpu_query,
                                    .prepare_robot = cpu_prepare_robot,
                                    .query_robot = cpu_query_robot,
                                    .free_scratch = cpu_free_scratch,
                                    .set_poses = cpu_set_all_poses,
                                    .set_voxels = cpu_set_all_voxels,
                                    .run_map_step = cpu_run_map_step};

LwStatus cpu_open(const LwDeviceDef *def, LwDevice **device, LwError *error)
{
    InstructionSet set;
    TRY(choose_instruction_set(def->instruction_set, &set, error));
    int64_t wanted = def->threads ? def->threads : usable_cores();
    int threads = wanted < MOST_THREADS ? (int)wanted : MOST_THREADS;
    CpuDevice *cpu = NEW(CpuDevice);
    Pool *pool = cpu ? pool_create(threads) : NULL;
    if (!pool) {
        free(cpu);
        return FAIL_MEMORY(error);
    }
    *cpu = (CpuDevice){{1, &cpu_backend, {sizeof(LwDeviceInfo), "cpu", "", set.name, threads, -1}},
                       set.kernel,
                       set.robot_kernel,
                       set.map_kernel,
                       pool};
    *device = &cpu->base;
    return LW_OK;
}
