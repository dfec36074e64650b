#include "scenario.h"

#include "base/file.h"
#include "humanoid.h"
#include "workloads/arm.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Trajectories, or rows of configurations or edges. */
static int64_t entries_at(Scale scale)
{
    return scale == TINY ? 1 : 8;
}

static Scenario built_in(LwDevice *device, const char *name, Scale scale)
{
    const int quick_divisor = 16;
    WorkloadSize size = {
        .batch = quick_divisor * entries_at(scale), .envs = quick_divisor * (int32_t)entries_at(scale), .quick = true};
    Workload workload = workload_make(device, name, scale == FULL ? (WorkloadSize){0} : size);
    if (!workload.robot)
        return (Scenario){.workload = workload};
    return (Scenario){.workload = workload,
                      .model = lw_robot_info(workload.robot)->solid_count ? solid_arm_model() : arm_model()};
}

static Scenario humanoid(LwDevice *device, WorkloadInput input, Scale scale)
{
    Scenario made = built_in(device, "configs", scale);
    Workload *workload = &made.workload;
    lw_model_release(made.model);
    lw_robot_release(workload->robot);
    free(workload->values);
    made.model = humanoid_model();
    workload->robot = must_have(lw_robot_create(device, made.model, NULL, &last_error));
    workload->input = input;
    workload->width = input == INPUT_EDGES ? 2 * HUMANOID_JOINTS : HUMANOID_JOINTS;
    workload->batch = scale == FULL ? 100 : workload->batch;
    workload->horizon = scale == FULL ? 64 : 12;
    workload->values = allocate(workload_count(workload) * workload->width, sizeof(float));
    Random random = {9};
    for (int64_t i = 0; i < workload_count(workload) * workload->width; i++)
        workload->values[i] = (float)random_between(&random, -0.25, 0.25);
    return made;
}

static void copy_obstacles(LwWorld *to, int32_t env, LwWorld *from)
{
    for (int32_t slot = -1; (slot = lw_obstacle_next(from, 0, slot)) >= 0;) {
        LwObstacleDef def = {sizeof def};
        must(lw_obstacle_get(from, 0, slot, &def, &last_error));
        if (lw_obstacle_add(to, env, &def, &last_error) < 0)
            must(last_error.status);
    }
}

static Scenario mixed(LwDevice *device, Scale scale)
{
    static const char *const others[] = {"meshes", "voxels", "cloud"};
    Scenario made = built_in(device, "shelves", scale);
    for (int i = 0; i < COUNT_OF(others); i++) {
        Scenario other = built_in(device, others[i], scale == FULL ? SMALL : scale);
        for (int32_t env = 0; env < lw_world_env_count(made.workload.world); env++)
            copy_obstacles(made.workload.world, env, other.workload.world);
        scenario_release(&other);
    }
    must(lw_world_commit(made.workload.world, &last_error));
    return made;
}

static Scenario from_folder(LwDevice *device, const char *folder, Scale scale)
{
    char *urdf = must_have(text_format("%s/robot.urdf", folder)),
         *path = must_have(text_format("%s/robot.srdf", folder));
    const char *srdf = access(path, F_OK) == 0 ? path : NULL;
    Scenario made = {.workload = workload_read(device, folder, urdf, srdf)};
    if (made.workload.robot)
        made.model = must_have(lw_model_create(LW_DEF(LwModelDef, .path = urdf, .srdf = srdf), &last_error));
    if (scale != FULL)
        workload_thin(&made.workload,
                      1 + workload_count(&made.workload) / (entries_at(scale) * (made.model ? 256 : 2048)));
    free(urdf);
    free(path);
    return made;
}

static Scenario load_plain(LwDevice *device, const char *name, Scale scale)
{
    return strchr(name, '/')                     ? from_folder(device, name, scale)
           : strcmp(name, "humanoid") == 0       ? humanoid(device, INPUT_CONFIGS, scale)
           : strcmp(name, "humanoid-edges") == 0 ? humanoid(device, INPUT_EDGES, scale)
           : strcmp(name, "mixed") == 0          ? mixed(device, scale)
                                                 : built_in(device, name, scale);
}

static Scenario transplanted(LwDevice *device, const char *name, const char *at, Scale scale)
{
    char *first = must_have(strndup(name, (size_t)(at - name)));
    Scenario made = load_plain(device, first, scale), place = load_plain(device, at + 1, scale);
    LwWorld *own = made.workload.world;
    made.workload.world = place.workload.world;
    place.workload.world = own;
    for (int64_t entry = 0; entry < made.workload.batch; entry++)
        made.workload.env_idx[entry] %= lw_world_env_count(made.workload.world);
    scenario_release(&place);
    free(first);
    return made;
}

static float largest_voxel(LwWorld *world)
{
    float largest = 0;
    for (int32_t env = 0; env < lw_world_env_count(world); env++)
        for (int32_t slot = -1; (slot = lw_obstacle_next(world, env, slot)) >= 0;) {
            LwObstacleDef def = {sizeof def};
            must(lw_obstacle_get(world, env, slot, &def, &last_error));
            if (def.kind == LW_VOXELS)
                largest = fmaxf(largest, lw_voxels_info(def.voxels)->voxel_size);
        }
    return largest;
}

Scenario scenario_load(LwDevice *device, const char *name, Scale scale)
{
    const char *at = strchr(name, '/') ? NULL : strchr(name, '@');
    Scenario made = at ? transplanted(device, name, at, scale) : load_plain(device, name, scale);
    made.name = name;
    made.caution = largest_voxel(made.workload.world) / 4;
    return made;
}

void scenario_release(Scenario *scenario)
{
    workload_release(&scenario->workload);
    lw_model_release(scenario->model);
}
