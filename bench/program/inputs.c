/* Where a row's workload comes from: a folder, or the built-in makers. */
#include "base/file.h"
#include "program/bench.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool holds(const char *folder, const char *name)
{
    char *path = must_have(text_format("%s/%s", folder, name));
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

/* Takes the path over. */
static void add_workload_folder(Bench *bench, char *path)
{
    Folder folder = {.path = path, .name = strrchr(path, '/') + 1, .has_configs = holds(path, "configs.npy")};
    /* MotionBenchMaker's scenes are what `shelves` imitates. */
    folder.stands_for = strcmp(folder.name, "mbm") == 0 ? "shelves" : folder.name;
    if (folder.has_configs && !bench->urdf) {
        fprintf(stderr, "leeway-bench: %s is left out: it needs --robot URDF\n", path);
        free(path);
        return;
    }
    for (int i = 0; i < bench->folder_count; i++) {
        if (strcmp(bench->folders[i].stands_for, folder.stands_for) == 0)
            quit(2, "%s and %s stand for the same workload; give one of them", bench->folders[i].path, path);
    }
    bench->folders = must_have(realloc(bench->folders, (bench->folder_count + 1) * sizeof folder));
    bench->folders[bench->folder_count++] = folder;
}

bool bench_add_folder(Bench *bench, const char *path)
{
    char *whole = realpath(path, NULL);
    if (whole && holds(whole, "scene.json")) {
        if (holds(whole, "configs.npy") && !bench->urdf)
            quit(2, "%s holds configurations; name their robot with --robot URDF and --srdf FILE", path);
        add_workload_folder(bench, whole);
        return false;
    }
    struct dirent **entries;
    int count = whole ? scandir(whole, &entries, NULL, alphasort) : -1, found = 0;
    if (count < 0)
        quit(2, "%s: %s", path, strerror(errno));
    for (int i = 0; i < count; i++) {
        char *inner = must_have(text_format("%s/%s", whole, entries[i]->d_name));
        if (entries[i]->d_name[0] != '.' && holds(inner, "scene.json")) {
            add_workload_folder(bench, inner);
            found++;
        } else {
            free(inner);
        }
        free(entries[i]);
    }
    free(entries);
    free(whole);
    if (!found)
        quit(2, "%s: there is no scene.json in it, or in a folder within it", path);
    return true;
}

static const Folder *folder_for(const Bench *bench, const char *workload)
{
    for (int i = 0; i < bench->folder_count; i++) {
        if (strcmp(bench->folders[i].stands_for, workload) == 0)
            return &bench->folders[i];
    }
    return NULL;
}

/* The sensor workloads are made from the spheres and first scene of `shelves`. */
static bool is_made_from_shelves(const Bench *bench, const Row *row)
{
    bool sensed = strcmp(row->workload, "voxels") == 0 || strcmp(row->workload, "cloud") == 0;
    return sensed && row->measure != measure_cloud_swap && !folder_for(bench, row->workload);
}

/* These put a robot of solids in the scenes of `shelves`. */
static bool has_solids_in_shelves(const Bench *bench, const Row *row)
{
    return (strcmp(row->workload, "links") == 0 || strcmp(row->workload, "link_edges") == 0) &&
           !folder_for(bench, row->workload);
}

const Folder *row_folder(const Bench *bench, const Row *row)
{
    if (is_made_from_shelves(bench, row) || has_solids_in_shelves(bench, row))
        return folder_for(bench, "shelves");
    bool sized = row->size.batch || row->size.envs || row->size.obstacles || row->size.detail;
    return sized || row->measure == measure_sign_price ? NULL : folder_for(bench, row->workload);
}

/* Takes the world of `base`, and releases the rest. */
static Workload solids_in_world_of(const Bench *bench, const Row *row, LwDevice *device, Workload *base)
{
    Workload shape = {.world = base->world,
                      .input = strcmp(row->workload, "link_edges") == 0 ? INPUT_EDGES : INPUT_CONFIGS,
                      .batch = base->batch,
                      .urdf = bench->urdf,
                      .srdf = bench->srdf};
    base->world = NULL;
    workload_release(base);
    return workload_of_solids(device, shape);
}

static Workload made_or_read(const Bench *bench, const Row *row, LwDevice *device)
{
    const Folder *folder = row_folder(bench, row);
    WorkloadSize size = row->size;
    size.quick = bench->quick;
    size.urdf = bench->urdf;
    size.srdf = bench->srdf;
    if (!folder)
        return workload_make(device, row->workload, size);
    Workload read = workload_read(device, folder->path, bench->urdf, bench->srdf);
    if (bench->quick)
        workload_thin(&read, 16);
    if (has_solids_in_shelves(bench, row))
        return solids_in_world_of(bench, row, device, &read);
    if (!is_made_from_shelves(bench, row))
        return read;
    Workload sensed = strcmp(row->workload, "voxels") == 0 ? workload_in_voxels(device, &read, size.detail)
                                                           : workload_in_cloud(device, &read, size.detail);
    workload_release(&read);
    return sensed;
}

Workload row_workload(const Bench *bench, const Row *row, LwDevice *device)
{
    Workload workload = made_or_read(bench, row, device);
    if (row->no_cylinders)
        replace_cylinders(&workload, row->recorded || row->measure == measure_solves);
    if (row->recorded)
        workload_record_edges(&workload);
    workload.one_a_call = row->one_a_call;
    return workload;
}
