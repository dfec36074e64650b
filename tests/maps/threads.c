/* Queries and updates at the same time. ThreadSanitizer runs these too. */
#include "support/devices.h"

#include <pthread.h>
#include <stdatomic.h>

enum { SIDE = 24, ROUNDS = 10 };

typedef struct Sensor {
    LwMap *map;
    atomic_int *running;
    bool failed;
} Sensor;

/* Sees a wall across the whole grid with one frame, and takes it away with one reset. */
static void *flicker(void *context)
{
    Sensor *sensor = context;
    float depth[SIDE * SIDE];
    for (int pixel = 0; pixel < LENGTH(depth); pixel++)
        depth[pixel] = 1;
    const LwFrameDef frame = {sizeof frame, depth, .width = SIDE, .height = SIDE,        25,
                              25,           11.5f, 11.5f,         .pose = {0, 0, -0.98f}};
    for (int round = 0; round < ROUNDS; round++)
        sensor->failed |=
            lw_map_add_frame(sensor->map, &frame, NULL) != LW_OK || lw_map_reset(sensor->map, NULL) != LW_OK;
    --*sensor->running;
    return NULL;
}

static void query_beside_two_sensors(LwDevice *device)
{
    /* On the wall, in the first plane of the field that is written and in the last. */
    static const float ends[2][4] = {{-0.46f, 0, 0.02f}, {0.46f, 0, 0.02f}};
    LwMap *map = lw_map_create(
        device, LW_DEF(LwMapDef, .nx = SIDE, .ny = SIDE, .nz = 4, .voxel_size = 0.04f, .flags = LW_MAP_UNOBSERVED_FREE),
        &last_error);
    LwWorld *world = lw_world_create(device, NULL, &last_error);
    cr_assert(lw_obstacle_add_map(world, 0, map, NULL, &last_error) == 0, "%s", last_error.message);
    OK(lw_world_commit(world, &last_error));
    LwCollisionBuffer *buffer =
        lw_buffer_create(world, LW_DEF(LwBufferDef, .spheres = ends[0], .batch = 2), &last_error);

    atomic_int running = 2;
    Sensor sensors[] = {{map, &running}, {map, &running}};
    pthread_t threads[LENGTH(sensors)];
    for (int i = 0; i < LENGTH(sensors); i++)
        cr_assert(pthread_create(threads + i, NULL, flicker, sensors + i) == 0, "no thread");
    do {
        OK(lw_query_distance(world, buffer, NULL, &last_error));
        const float *value = lw_buffer_output(buffer, LW_CHECKER_COMBINED)->value;
        bool wall = value[0] < 0 && value[1]<0, empty = value[0]> 0.299f && value[1] > 0.299f;
        cr_assert(wall || empty, "a query gave %g and %g", value[0], value[1]);
    } while (running);
    for (int i = 0; i < LENGTH(sensors); i++) {
        pthread_join(threads[i], NULL);
        cr_assert(!sensors[i].failed, "an update failed");
    }
    lw_buffer_release(buffer);
    lw_world_release(world);
    lw_map_release(map);
}

Test(threads, query_beside_an_update_sees_the_old_map_or_the_new)
{
    for (Devices on = {0}; next_back_end(&on);)
        query_beside_two_sensors(on.device);
    LwDevice *shared_out = cpu_with_threads(3);
    query_beside_two_sensors(shared_out);
    lw_device_release(shared_out);
}
