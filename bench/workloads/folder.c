/* A workload from the files in a folder. */
#include "base/array.h"
#include "workloads.h"
#include "workloads/support.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct ArrayFile {
    char *path;
    File file;
    Array array;
} ArrayFile;

/* Takes the path over. */
static ArrayFile array_open(char *path)
{
    ArrayFile opened = {.path = path};
    if (file_open(path, SIZE_MAX, &opened.file, &last_error) != LW_OK ||
        npy_parse(&opened.file, &opened.array, &last_error) != LW_OK)
        quit(2, "%s: %s", path, last_error.message);
    return opened;
}

static void array_close(ArrayFile *opened)
{
    file_close(&opened->file);
    free(opened->path);
}

static _Noreturn void refuse_shape(const ArrayFile *opened, const char *expected)
{
    quit(2, "%s: its shape is %s; expected %s", opened->path, shape_text(opened->array.shape, opened->array.axes).text,
         expected);
}

static void shape_spheres(Workload *workload, const ArrayFile *opened)
{
    const Array *array = &opened->array;
    if (array->axes < 2 || array->axes > 4 || array->shape[array->axes - 1] != 4 || array->count == 0)
        refuse_shape(opened, "[B, H, N, 4], [B, N, 4] or [B, 4], and not empty");
    workload->width = 4;
    workload->horizon = array->axes == 4 ? array->shape[1] : 1;
    workload->sphere_count = array->axes > 2 ? array->shape[array->axes - 2] : 1;
}

static void shape_configs(Workload *workload, const ArrayFile *opened)
{
    const Array *array = &opened->array;
    int64_t joints = lw_robot_info(workload->robot)->joint_count;
    if (array->axes < 2 || array->axes > 4 || array->shape[array->axes - 1] != joints || array->count == 0)
        refuse_shape(opened, "[B, joints], [B, H, joints] or edges [B, 2, joints], for the joints of --robot");
    workload->input = array->axes > 2 && array->shape[array->axes - 2] == 2 ? INPUT_EDGES : INPUT_CONFIGS;
    workload->width = workload->input == INPUT_EDGES ? 2 * joints : joints;
    workload->horizon = array->count / array->shape[0] / workload->width;
    workload->sphere_count = 1;
}

static LwRobot *read_robot(LwDevice *device, const char *folder, const char *urdf, const char *srdf)
{
    if (!urdf)
        quit(2, "%s holds configurations; name their robot with --robot URDF and --srdf FILE", folder);
    LwModel *model = lw_model_create(LW_DEF(LwModelDef, .path = urdf, .srdf = srdf), &last_error);
    LwRobot *robot = must_have(lw_robot_create(device, model, NULL, &last_error));
    lw_model_release(model);
    return robot;
}

static void read_env_idx(Workload *workload, char *path)
{
    ArrayFile opened = array_open(path);
    if (opened.array.axes != 1 || opened.array.count != workload->batch)
        refuse_shape(&opened, "one index for each batch entry");
    workload->env_idx = allocate(workload->batch, sizeof(int32_t));
    for (int64_t entry = 0; entry < workload->batch; entry++) {
        double env = array_at(&opened.array, entry);
        if (!(env >= 0 && env < lw_world_env_count(workload->world)))
            quit(2, "%s: entry %lld is %g; the scene has no such environment", path, (long long)entry, env);
        workload->env_idx[entry] = (int32_t)env;
    }
    array_close(&opened);
}

static char *path_in(const char *folder, const char *name)
{
    return must_have(text_format("%s/%s", folder, name));
}

Workload workload_read(LwDevice *device, const char *folder, const char *urdf, const char *srdf)
{
    char *scene = path_in(folder, "scene.json"), *configs = path_in(folder, "configs.npy");
    Workload workload = {.world = must_have(lw_world_load(device, scene, &last_error))};
    if (access(configs, F_OK) == 0)
        workload.robot = read_robot(device, folder, urdf, srdf);
    free(scene);
    free(configs);

    ArrayFile opened = array_open(path_in(folder, workload.robot ? "configs.npy" : "spheres.npy"));
    if (workload.robot)
        shape_configs(&workload, &opened);
    else
        shape_spheres(&workload, &opened);
    workload.batch = opened.array.shape[0];
    workload.values = allocate(opened.array.count, sizeof(float));
    array_to_floats(&opened.array, 0, opened.array.count, workload.values);
    array_close(&opened);
    read_env_idx(&workload, path_in(folder, "env_idx.npy"));
    return workload;
}
