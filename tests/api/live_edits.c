/* Changing a world while other threads query it, and cancelling a long call. ThreadSanitizer runs the suite `threads`.
 */
#include "support/query.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CELLS = 32, MOVES = 64, QUERIES = 60 };

/* A wall across x that is in one of two places, and moves along x that meet it in either. */
typedef struct Wall {
    LwWorld *world;
    LwVoxels *voxels;
    float *values[2];
    LwCollisionBuffer *moves[2]; /* for the test's thread, and for another */
    atomic_bool stop;
    LwStatus (*put)(struct Wall *wall, int place);
} Wall;

static float wall_x(int place)
{
    return place ? 0.55f : -0.55f;
}

static LwStatus set_voxels(Wall *wall, int place)
{
    return lw_voxels_set(wall->voxels, LW_DEF(LwVoxelValues, .values = wall->values[place]), NULL);
}

static LwStatus set_poses(Wall *wall, int place)
{
    const float pose[7] = {wall_x(place), 0, 0, 1};
    LwMemory memory = lw_device_info(lw_world_device(wall->world))->gpu < 0 ? LW_MEMORY_DEVICE : LW_MEMORY_HOST;
    LwStatus status = lw_world_set_poses(
        wall->world, LW_DEF(LwPosesDef, .poses = pose, .env_count = 1, .slot_count = 1, .memory = memory), NULL);
    return status == LW_OK ? lw_world_commit(wall->world, NULL) : status;
}

static LwStatus set_cloud(Wall *wall, int place)
{
    const float point[3] = {wall_x(place)};
    LwCloud *cloud = lw_cloud_create(LW_DEF(LwCloudDef, .points = point, .point_count = 1), NULL);
    LwStatus status = lw_obstacle_set(wall->world, 0, 0,
                                      LW_DEF(LwObstacleDef, .kind = LW_CLOUD, .radius = 0.1f, .cloud = cloud), NULL);
    lw_cloud_release(cloud);
    return status == LW_OK ? lw_world_commit(wall->world, NULL) : status;
}

/* Returns other than NULL if a call failed, since Criterion's assertions are for the test's own thread. */
static void *keep_moving(void *argument)
{
    Wall *wall = argument;
    for (int place = 0; !wall->stop; place ^= 1)
        if (wall->put(wall, place) != LW_OK)
            return wall;
    return NULL;
}

static LwCollisionBuffer *moves_across(const LwWorld *world)
{
    float *spheres = ARRAY(float, MOVES * 2 * 4);
    for (int i = 0; i < MOVES * 2; i++)
        spheres[4 * i] = i % 2 ? -1.5f : 1.5f;
    return lw_buffer_create(
        world, LW_DEF(LwBufferDef, .spheres = spheres, .batch = MOVES, .horizon = 2, .flags = LW_BUFFER_SWEPT), NULL);
}

/* Every move must meet the wall, and all in the same place, which the distance at their end tells. */
static bool sees_one_wall(const Wall *wall, int thread)
{
    bool one = lw_query_distance(wall->world, wall->moves[thread], NULL, NULL) == LW_OK;
    const float *value = lw_buffer_output(wall->moves[thread], LW_CHECKER_COMBINED)->value;
    for (int i = 0; i < MOVES; i++)
        one &= value[2 * i] < -0.05f && value[2 * i + 1] == value[1];
    return one;
}

static void join(pthread_t thread)
{
    void *failed = NULL;
    cr_assert(pthread_join(thread, &failed) == 0 && !failed);
}

static void wall_create(Wall *wall, LwDevice *device, LwStatus (*put)(Wall *, int))
{
    *wall = (Wall){lw_world_create(device, NULL, &last_error), .put = put};
    for (int place = 0; place < 2; place++) {
        wall->values[place] = ARRAY(float, CELLS *CELLS *CELLS);
        for (int cell = 0; cell < CELLS * CELLS * CELLS; cell++) {
            int layer = cell / (CELLS * CELLS);
            wall->values[place][cell] = fabsf(0.1f * ((float)layer - 0.5f * (CELLS - 1)) - wall_x(place)) - 0.1f;
        }
    }
    wall->voxels = lw_voxels_create(device, LW_DEF(LwVoxelsDef, CELLS, CELLS, CELLS, 0.1f), &last_error);
    lw_obstacle_add(wall->world, 0,
                    put == set_voxels ? LW_DEF(LwObstacleDef, .kind = LW_VOXELS, .voxels = wall->voxels)
                                      : LW_DEF(LwObstacleDef, .kind = LW_CUBOID, .dims = {0.2f, 1, 1}),
                    &last_error);
    OK(lw_world_commit(wall->world, &last_error));
    OK(put(wall, 0));
    wall->moves[0] = moves_across(wall->world);
    wall->moves[1] = moves_across(wall->world);
}

static void wall_release(Wall *wall)
{
    lw_buffer_release(wall->moves[0]);
    lw_buffer_release(wall->moves[1]);
    lw_world_release(wall->world);
    lw_voxels_release(wall->voxels);
}

Test(threads, a_query_sees_the_old_field_poses_or_cloud_or_the_new)
{
    LwStatus (*const ways[])(Wall *, int) = {set_voxels, set_poses, set_cloud};
    for (Devices on = {0}; next_back_end(&on);) {
        for (int way = 0; way < LENGTH(ways); way++) {
            Wall wall;
            wall_create(&wall, on.device, ways[way]);
            pthread_t mover;
            cr_assert(pthread_create(&mover, NULL, keep_moving, &wall) == 0);
            for (int i = 0; i < (lw_device_info(on.device)->gpu < 0 ? QUERIES : QUERIES / 10); i++)
                cr_assert(sees_one_wall(&wall, 0), "%s, way %d, query %d", on.name, way, i);
            wall.stop = true;
            join(mover);
            wall_release(&wall);
        }
    }
}

static void *keep_querying(void *argument)
{
    for (Wall *wall = argument; !wall->stop;)
        if (!sees_one_wall(wall, 1))
            return wall;
    return NULL;
}

Test(forks, a_child_does_not_wait_for_its_parents_queries_or_voxel_updates)
{
    LwDevice *cpu = cpu_with_threads(1);
    Wall wall;
    wall_create(&wall, cpu, set_voxels);
    OK(set_voxels(&wall, 1)); /* now nothing allocates, so a sanitizer's allocator is not locked at a fork */
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        cr_assert(pthread_create(threads + i, NULL, i ? keep_moving : keep_querying, &wall) == 0);
    for (int round = 0; round < 10; round++) {
        cr_assert(sees_one_wall(&wall, 0));
        pid_t child = fork();
        if (child == 0) {
            alarm(60); /* a hang fails the test */
            _exit(!sees_one_wall(&wall, 0) ||
                  lw_voxels_set(wall.voxels, LW_DEF(LwVoxelValues, .values = wall.values[0]), NULL) != LW_OK ||
                  !sees_one_wall(&wall, 0));
        }
        int status = -1;
        cr_assert(waitpid(child, &status, 0) == child && status == 0, "the child ended with %#x", status);
    }
    wall.stop = true;
    for (int i = 0; i < 2; i++)
        join(threads[i]);
    wall_release(&wall);
    lw_device_release(cpu);
}

typedef struct Listener {
    int calls;
    double last;
    bool cancels;
} Listener;

static int listen_to(void *context, double fraction)
{
    Listener *listener = context;
    cr_assert(fraction >= listener->last && fraction <= 1);
    listener->last = fraction;
    listener->calls++;
    return listener->cancels;
}

Test(progress, a_bake_reports_up_to_one_and_stops_when_it_is_cancelled)
{
    enum { COUNT = CELLS * CELLS * CELLS };
    for (Devices on = {0}; next_back_end(&on);) {
        LwWorld *world = scene_world(on.device, &(TestScene){0});
        Listener listener = {.cancels = true};
        LwBakeDef def = {sizeof def,
                         ARRAY(float, COUNT),
                         CELLS,
                         CELLS,
                         CELLS,
                         .voxel_size = 0.1f,
                         .max_distance = 2,
                         .progress = listen_to,
                         .progress_context = &listener};
        REFUSED(lw_world_bake(world, &def, &last_error), LW_ERROR_CANCELLED, "cancelled");
        cr_assert(listener.calls == 1 && def.values[COUNT - 1] == 0);
        listener = (Listener){0};
        OK(lw_world_bake(world, &def, &last_error));
        cr_assert(listener.calls >= 2 && listener.last == 1 && def.values[COUNT - 1] == 2);
        lw_world_release(world);
    }
}
