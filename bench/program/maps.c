/* Rows about fusing depth frames into a map. */
#include "peers/octomap.h"
#include "program/bench.h"
#include "workloads/arm.h"

#include <stdlib.h>

typedef struct Fusion {
    Footage footage;
    LwFrameDef frames[FOOTAGE_FRAMES]; /* as they are fused */
    LwMap *map;
    LwMapShapes arm;
} Fusion;

static void fuse_all(void *context)
{
    const Fusion *fusion = context;
    for (int i = 0; i < FOOTAGE_FRAMES; i++)
        must(lw_map_add_frame(fusion->map, fusion->frames + i, &last_error));
}

/* All but the map. */
static void fusion_prepare(const Bench *bench, const Row *row, Fusion *fusion)
{
    *fusion = (Fusion){footage_make(bench->quick ? row->size.detail / 4 : row->size.detail)};
    fusion->footage.grid.flags = row->mapping & MAPPING_FREE ? LW_MAP_UNOBSERVED_FREE : 0;
    if (row->mapping & MAPPING_ROBOT) {
        LwModel *model = arm_model();
        fusion->arm =
            (LwMapShapes){sizeof(LwMapShapes), must_have(lw_robot_create(bench->device, model, NULL, &last_error)),
                          fusion->footage.config};
        lw_model_release(model);
    }
    for (int i = 0; i < FOOTAGE_FRAMES; i++) {
        LwFrameDef *frame = fusion->frames + i;
        *frame = fusion->footage.frames[i];
        frame->exclude = fusion->arm.robot ? &fusion->arm : NULL;
        if (row->mapping & MAPPING_SCANS) {
            frame->points = frame_points(frame);
            frame->point_count = (int64_t)frame->width * frame->height;
            frame->depth = NULL;
            frame->width = frame->height = 0;
        }
    }
}

static void fusion_start(const Bench *bench, Fusion *fusion)
{
    fusion->map = must_have(lw_map_create(bench->device, &fusion->footage.grid, &last_error));
    fuse_all(fusion);
}

static void fusion_finish(const Bench *bench, Fusion *fusion)
{
    LwMapCounts counts = {sizeof counts};
    must(lw_map_get_counts(fusion->map, &counts, &last_error));
    if (!fusion->arm.robot)
        footage_check_seen(bench->device, fusion->map, fusion->footage.frames + FOOTAGE_FRAMES - 1);
    else if (!counts.points_excluded || counts.points_excluded > counts.points_fused / 10)
        quit(1, "%lld points were taken for the arm, and %lld fused", (long long)counts.points_excluded,
             (long long)counts.points_fused);
    for (int i = 0; i < FOOTAGE_FRAMES; i++)
        free((void *)fusion->frames[i].points);
    lw_map_release(fusion->map);
    lw_robot_release(fusion->arm.robot);
    footage_release(&fusion->footage);
}

static Figure figure_for(const Fusion *fusion, double value, const char *unit)
{
    const Footage *footage = &fusion->footage;
    return figure_of(value, unit, "%d x %d into %d^3 cells", footage->frames->width, footage->frames->height,
                     footage->grid.nx);
}

Figure measure_fusion(const Bench *bench, const Row *row)
{
    Fusion fusion;
    fusion_prepare(bench, row, &fusion);
    fusion_start(bench, &fusion);
    Figure figure = figure_for(&fusion, 1e3 * time_alone(bench, fuse_all, &fusion) / FOOTAGE_FRAMES, "ms");
    fusion_finish(bench, &fusion);
    return figure;
}

static void fuse_last(void *context)
{
    const Fusion *fusion = context;
    must(lw_map_add_frame(fusion->map, fusion->frames + FOOTAGE_FRAMES - 1, &last_error));
}

Figure measure_first_frame(const Bench *bench, const Row *row)
{
    Fusion fusion;
    fusion_prepare(bench, row, &fusion);
    fusion_start(bench, &fusion);
    double best = INFINITY;
    for (int round = 0; round < bench->rounds; round++) {
        must(lw_map_reset(fusion.map, &last_error));
        best = fmin(best, time_once(bench, fuse_last, &fusion));
    }
    Figure figure = figure_for(&fusion, 1e3 * best, "ms");
    fusion_finish(bench, &fusion);
    return figure;
}

Figure measure_map_bytes(const Bench *bench, const Row *row)
{
    Fusion fusion;
    fusion_prepare(bench, row, &fusion);
    double before = heap_bytes();
    fusion_start(bench, &fusion);
    Figure figure = figure_for(&fusion, (heap_bytes() - before) / pow(fusion.footage.grid.nx, 3), "bytes");
    fusion_finish(bench, &fusion);
    return figure;
}

Figure measure_map_growth(const Bench *bench, const Row *row)
{
    Fusion fusion;
    fusion_prepare(bench, row, &fusion);
    double before = heap_bytes();
    fusion_start(bench, &fusion);
    double at_first = heap_bytes() - before;
    for (int frames = FOOTAGE_FRAMES; frames < (bench->quick ? 100 : 10000); frames += FOOTAGE_FRAMES)
        fuse_all(&fusion);
    Figure figure = figure_for(&fusion, (heap_bytes() - before) / at_first, "x the memory");
    fusion_finish(bench, &fusion);
    return figure;
}

#ifdef BENCH_OCTOMAP
Figure measure_map_race(const Bench *bench, const Row *row)
{
    Fusion fusion;
    fusion_prepare(bench, row, &fusion);
    fusion_start(bench, &fusion);
    void *peer = octomap_peer_create(&fusion.footage);
    octomap_peer_run(peer);
    Task tasks[] = {{fuse_all, &fusion}, {octomap_peer_run, peer}};
    time_in_turns(bench, tasks, 2);
    if (!(octomap_peer_share_seen(peer) > 0.9))
        quit(1, "OctoMap has only %.0f%% of the points of the last frame", 100 * octomap_peer_share_seen(peer));
    double ours = tasks[0].seconds / FOOTAGE_FRAMES, theirs = tasks[1].seconds / FOOTAGE_FRAMES;
    double megapixels = 1e-6 * fusion.frames->width * fusion.frames->height;
    Figure figure = figure_of(theirs / ours, "x as fast", "%.3g / %.3g ms a frame", 1e3 * ours, 1e3 * theirs);
    figure.ours = megapixels / ours;
    figure.theirs = megapixels / theirs;
    octomap_peer_release(peer);
    fusion_finish(bench, &fusion);
    return figure;
}
#else
Figure measure_map_race(const Bench *bench, const Row *row)
{
    (void)bench, (void)row;
    return (Figure){.skipped = "this peer is not built in"};
}
#endif
