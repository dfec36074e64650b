#include "device/device.h"

#include "base/def.h"

static bool parse_gpu_name(const char *name, int *gpu)
{
    *gpu = CURRENT_GPU;
    if (strncmp(name, "cuda:", 5) != 0)
        return strcmp(name, "cuda") == 0;
    size_t digits = strspn(name + 5, "0123456789");
    *gpu = (int)strtol(name + 5, NULL, 10);
    return digits > 0 && digits < 6 && !name[5 + digits];
}

static LwStatus open_device(const LwDeviceDef *given, LwDevice **device, LwError *error)
{
    LwDeviceDef def;
    TRY(DEF_READ(LwDeviceDef, &def, given, error));
    if (def.threads < 0)
        return FAIL_ARGUMENT(error, "threads is %lld; give a positive number, or 0 for every core",
                             (long long)def.threads);
    if (!def.name || strcmp(def.name, "auto") == 0)
        return cuda_open(CURRENT_GPU, device, NULL) == LW_OK ? LW_OK : cpu_open(&def, device, error);
    if (strcmp(def.name, "cpu") == 0)
        return cpu_open(&def, device, error);
    int gpu;
    if (parse_gpu_name(def.name, &gpu))
        return cuda_open(gpu, device, error);
    return FAIL_ARGUMENT(error, "unknown device \"%.60s\"; use auto, cpu, cuda or cuda:N", def.name);
}

LwDevice *lw_device_create(const LwDeviceDef *def, LwError *error)
{
    LwDevice *device = NULL;
    LwStatus status = open_device(def, &device, error);
    return handle_or_null(status, device, error);
}

void lw_device_release(LwDevice *device)
{
    if (device && reference_drop(&device->references))
        device->backend->close(device);
}

const LwDeviceInfo *lw_device_info(const LwDevice *device)
{
    return device ? &device->info : NULL;
}

int32_t lw_stream_is_capturing(LwDevice *device, void *stream, LwError *error)
{
    bool capturing = false;
    LwStatus status =
        device ? device_is_capturing(device, stream, &capturing, error) : fail_missing(error, "the device");
    return index_or_none(status, capturing, error);
}

void device_wait_for_replays(LwDevice *device)
{
    device->backend->wait_for(device, (Readers){0}, NULL);
}

LwStatus device_wait_for_edits(LwDevice *device, bool in_graphs, LwError *error)
{
    return in_graphs ? device->backend->wait_for(device, (Readers){0}, error)
                     : device->backend->wait_for_edits(device, error);
}
