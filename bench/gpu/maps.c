/* The same frames are fused on the GPU and on the CPU, and the two maps are compared. */
#include "bench.h"
#include "workloads/arm.h"
#include "workloads/footage.h"

#include <cuda_profiler_api.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Variant {
    const char *name;
    uint32_t flags;
    bool scans, without_arm;
} Variant;

static const Variant variants[] = {
    {"frame"},
    {"frame, unobserved free", LW_MAP_UNOBSERVED_FREE},
    {"scan", .scans = true},
    {"frame, less the arm", .without_arm = true},
};

/* A map, and the frame that goes into it next, in its device's memory. */
typedef struct Fusion {
    LwDevice *device;
    LwMap *map;
    LwMapShapes arm;
    LwFrameDef frame;
} Fusion;

static const void *on_device(const LwDevice *device, const void *from, size_t bytes)
{
    return lw_device_info(device)->gpu < 0 ? duplicate(from, 1, bytes) : copy_to_gpu(from, bytes);
}

static void release_on_device(const LwDevice *device, const void *array)
{
    if (lw_device_info(device)->gpu < 0)
        free((void *)array);
    else if (array)
        release_on_gpu(array);
}

static void drop_frame(const Fusion *fusion)
{
    release_on_device(fusion->device, fusion->frame.depth ? fusion->frame.depth : fusion->frame.points);
}

static void load_frame(Fusion *fusion, const LwFrameDef *given, Variant variant)
{
    size_t pixels = (size_t)given->width * (size_t)given->height;
    drop_frame(fusion);
    LwFrameDef *frame = &fusion->frame;
    *frame = *given;
    frame->memory = LW_MEMORY_DEVICE;
    frame->exclude = variant.without_arm ? &fusion->arm : NULL;
    if (!variant.scans) {
        frame->depth = on_device(fusion->device, given->depth, pixels * sizeof(float));
        return;
    }
    float *points = frame_points(given);
    frame->depth = NULL;
    frame->width = frame->height = 0;
    frame->points = on_device(fusion->device, points, pixels * sizeof(float[3]));
    frame->point_count = (int64_t)pixels;
    free(points);
}

static void fuse(const void *context, cudaStream_t stream)
{
    const Fusion *fusion = context;
    LwFrameDef frame = fusion->frame;
    frame.stream = stream;
    must(lw_map_add_frame(fusion->map, &frame, &last_error));
}

/* The map has seen one frame, and had the arm cleared from it if that is to be taken out. The next frame is loaded. */
static void fusion_open(Fusion *fusion, LwDevice *device, const Footage *footage, Variant variant)
{
    LwMapDef grid = footage->grid;
    grid.flags = variant.flags;
    LwModel *model = arm_model();
    *fusion = (Fusion){device,
                       must_have(lw_map_create(device, &grid, &last_error)),
                       {sizeof(LwMapShapes), must_have(lw_robot_create(device, model, NULL, &last_error)),
                        on_device(device, footage->config, sizeof footage->config), .memory = LW_MEMORY_DEVICE}};
    lw_model_release(model);
    if (variant.without_arm)
        must(lw_map_clear(fusion->map, LW_DEF(LwClearDef, &fusion->arm, .flags = LW_MAP_DEFER_FIELD), &last_error));
    load_frame(fusion, footage->frames, variant);
    fusion->frame.flags = LW_MAP_DEFER_FIELD;
    fuse(fusion, NULL);
    must_cuda(cudaDeviceSynchronize());
    load_frame(fusion, footage->frames + 1, variant);
}

static void fusion_close(const Fusion *fusion)
{
    lw_map_release(fusion->map);
    lw_robot_release(fusion->arm.robot);
    release_on_device(fusion->device, fusion->arm.config);
    drop_frame(fusion);
}

/* Rounding may put a point on the other side of a cell's wall, so a few cells and the values near them may differ. */
static bool fields_agree(const char *title, const LwMap *cpu, const LwMap *gpu)
{
    const LwVoxelsDef *grid = lw_voxels_info(lw_map_field(cpu));
    int64_t count = (int64_t)grid->nx * grid->ny * grid->nz, differing = 0;
    float *expected = allocate(count, sizeof(float)), *values = allocate(count, sizeof(float));
    must(lw_voxels_get(lw_map_field(cpu), expected, &last_error));
    must(lw_voxels_get(lw_map_field(gpu), values, &last_error));
    for (int64_t i = 0; i < count; i++)
        differing += !(fabsf(values[i] - expected[i]) <= 1e-4f);
    free(expected);
    free(values);
    if (differing > count / 200)
        printf("MISMATCH: map %s: %lld of %lld values\n", title, (long long)differing, (long long)count);
    return differing <= count / 200;
}

static Footage footage_at(Scale scale)
{
    return footage_make(scale == FULL ? 128 : scale == SMALL ? 64 : 24);
}

void measure_maps(Bench *bench, bool timed)
{
    Footage footage = footage_at(timed ? bench->scale : TINY);
    if (timed)
        printf("\nA frame of %d x %d in device memory into %d^3 cells, with the field, until it is done:\n\n"
               "| Map | Called, microseconds | From a graph |\n|---|--:|--:|\n",
               footage.frames->width, footage.frames->height, footage.grid.nx);
    for (const Variant *variant = variants; variant < variants + COUNT_OF(variants); variant++) {
        Fusion cpu, gpu;
        fusion_open(&cpu, bench->cpu, &footage, *variant);
        fusion_open(&gpu, bench->gpu, &footage, *variant);
        fuse(&cpu, NULL);
        fuse(&gpu, bench->timer.stream);
        bench->passed &= fields_agree(variant->name, cpu.map, gpu.map);
        if (!variant->without_arm)
            footage_check_seen(bench->gpu, gpu.map, footage.frames + 1);
        if (timed) {
            double called = seconds_until_done(&bench->timer, fuse, &gpu);
            cudaGraphExec_t graph = graph_capture(&bench->timer, fuse, &gpu);
            printf("| %s | %.1f | %.1f |\n", variant->name, 1e6 * called,
                   1e6 * seconds_until_done(&bench->timer, graph_replay, graph));
            must_cuda(cudaGraphExecDestroy(graph));
        }
        fusion_close(&gpu);
        fusion_close(&cpu);
    }
    footage_release(&footage);
}

void run_maps_once(Bench *bench)
{
    Footage footage = footage_at(bench->scale);
    for (const Variant *variant = variants; variant < variants + COUNT_OF(variants); variant++) {
        Fusion gpu;
        fusion_open(&gpu, bench->gpu, &footage, *variant);
        printf("\nquery: map %s\nrows: %d\n", variant->name, footage.grid.nx * footage.grid.ny * footage.grid.nz);
        must_cuda(cudaProfilerStart());
        fuse(&gpu, bench->timer.stream);
        must_cuda(cudaDeviceSynchronize());
        must_cuda(cudaProfilerStop());
        fusion_close(&gpu);
    }
    footage_release(&footage);
}
