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

LwStatus device_check_array(LwDevice *device, const void *array, size_t alignment, LwMemory memory, const char *name,
                            LwError *error)
{
    if ((uintptr_t)array % alignment)
        return FAIL_ARGUMENT(error, "%s is misaligned: its address must be a multiple of %zu bytes", name, alignment);
    return array && device_has_own_memory(device) ? device->backend->check_array(device, array, memory, name, error)
                                                  : LW_OK;
}
