#include "cli/robot_listing.h"

static LwStatus print_device(const Options *options, const char *name, const char *label, LwError *error)
{
    LwDevice *device = lw_device_create(
        LW_DEF(LwDeviceDef, .name = name, .instruction_set = options->instruction_set, .threads = options->threads),
        error);
    if (!device)
        return error->status;
    const LwDeviceInfo *info = lw_device_info(device);
    if (label)
        printf("%s: %s\n", label, info->name);
    else if (info->gpu < 0)
        printf("%s: %s, %d thread%s\n", info->name, info->instruction_set, info->threads,
               info->threads == 1 ? "" : "s");
    else
        printf("%s: %s, %s\n", info->name, info->model, info->instruction_set);
    lw_device_release(device);
    return LW_OK;
}

static LwStatus list_devices(const Options *options, LwError *error)
{
    printf("leeway %s\n", lw_version());
    TRY(print_device(options, "cpu", NULL, error));
    LwError why;
    int32_t gpus = lw_gpu_count(&why);
    if (!gpus)
        printf("cuda: %s\n", why.message);
    for (int32_t gpu = 0; gpu < gpus; gpu++) {
        char name[20];
        snprintf(name, sizeof name, "cuda:%d", gpu);
        if (print_device(options, name, NULL, &why) != LW_OK)
            printf("%s\n", why.message);
    }
    printf("GPU architectures built: %s\n", *lw_gpu_architectures() ? lw_gpu_architectures() : "none");
    return print_device(options, options->device, "in use", error);
}

static LwStatus run_info(const Options *options, LwError *error)
{
    const RobotOptions *robot = (const RobotOptions *)options;
    if (options->files.count)
        return list_robot(robot, error);
    if (has_model_options(robot))
        return FAIL_ARGUMENT(error, "those options are about a robot; give its file, as in leeway info arm.urdf");
    return list_devices(options, error);
}

static const Option info_options[] = {MODEL_OPTIONS, {0}};

const Command info_command = {
    .name = "info",
    .arguments = "[ROBOT]",
    .purpose = "A robot's joints in order, shapes and checked pairs; or with no robot, the devices",
    .examples = "leeway info\n"
                "leeway info data/arm.urdf --srdf data/arm.srdf\n",
    .letter = 'i',
    .most_files = 1,
    .run = run_info,
    .options = info_options,
    .options_size = sizeof(RobotOptions),
};
