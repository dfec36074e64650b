/* What several commands do alike. */
#include "cli/cli.h"
#include "cli/progress.h"

#include <time.h>
#include <unistd.h>

void print_warning(void *context, const char *message)
{
    (void)context;
    fprintf(stderr, "leeway: warning: %s\n", message);
}

LwStatus load_world(const Options *options, const char *const *paths, size_t count, LwWorld **world, LwDeviceInfo *info,
                    LwError *error)
{
    LwDevice *device =
        lw_device_create(LW_DEF(LwDeviceDef, .name = options->device, .instruction_set = options->instruction_set,
                                .threads = options->threads),
                         error);
    *world = lw_world_create(device, NULL, error);
    if (*world)
        *info = *lw_device_info(device);
    lw_device_release(device);
    for (size_t i = 0; i < count; i++)
        TRY(lw_world_read(*world,
                          LW_DEF(LwSceneDef, .path = paths[i], .first_env = i ? lw_world_env_count(*world) : 0,
                                 .package_path = options->package_path, .warn = print_warning),
                          error));
    return lw_world_commit(*world, error);
}

const char *obstacle_name(LwWorld *world, int32_t env, int32_t slot)
{
    LwObstacleDef def = {.size = sizeof def};
    return slot >= 0 && lw_obstacle_get(world, env, slot, &def, NULL) == LW_OK && def.name ? def.name : "";
}

Mode mode_of(const Options *options)
{
    return strcmp(options->mode, "cost") == 0 ? COST : strcmp(options->mode, "collide") == 0 ? COLLIDE : DISTANCE;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void show_progress(double started, double fraction)
{
    double spent = seconds_now() - started;
    if (spent < 1.0 || fraction <= 0.0 || !isatty(STDERR_FILENO))
        return;
    static const char full_bar[] = "##############################";
    const int width = sizeof full_bar - 1;
    if (fraction < 1.0)
        fprintf(stderr, "\r[%-*.*s] %3.0f%% done, about %.0f s to go   ", width, (int)(width * fraction), full_bar,
                100.0 * fraction, spent / fraction - spent);
    else
        fprintf(stderr, "\r%72s\r", "");
}

int print_progress(void *started, double fraction)
{
    show_progress(*(const double *)started, fraction);
    return 0;
}
