/* ThreadSanitizer runs the suite `threads`. */
#include "support/query.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

/* Large enough to be shared out. */
static SphereQuery large_query(uint32_t flags, int batch)
{
    SphereQuery query = query_swept(random_walks(batch, 9, 23, 0.6, 0.03), batch, 9, 23);
    query.input.flags = flags;
    query.input.batch_env_idx = random_indices(batch, 2);
    return query;
}

Test(threads, results_have_the_same_bits_for_any_count)
{
    TestScene scene = random_scene(2, 16, LW_CLOUD, 0.8, 0.3);
    const SphereQuery queries[] = {large_query(0, 101), large_query(LW_BUFFER_SWEPT, 47)};
    const int counts[] = {1, 2, 3, 7};
    QueryResults first[2 * QUERY_MODES];
    for (int i = 0; i < LENGTH(counts); i++) {
        LwDevice *device = cpu_with_threads(counts[i]);
        LwWorld *world = scene_world(device, &scene);
        for (int k = 0; k < LENGTH(first); k++) {
            QueryResults results = query_results(world, queries + k / QUERY_MODES, (QueryMode)(k % QUERY_MODES));
            first[k] = i ? first[k] : results;
            cr_assert(same_bits(first + k, &results), "%d threads, query %d", counts[i], k);
        }
        lw_world_release(world);
        lw_device_release(device);
    }
}

/* Criterion's assertions are for the test's own thread. */
typedef struct Caller {
    pthread_t thread;
    const LwWorld *world;
    LwBufferDef input;
    const float *expected;
    int64_t count;
    bool agrees;
} Caller;

static void *call_repeatedly(void *argument)
{
    Caller *caller = argument;
    LwCollisionBuffer *buffer = lw_buffer_create(caller->world, &caller->input, NULL);
    caller->agrees = true;
    for (int i = 0; i < 4; i++)
        caller->agrees &= lw_query_distance(caller->world, buffer, NULL, NULL) == LW_OK &&
                          !memcmp(lw_buffer_output(buffer, LW_CHECKER_COMBINED)->value, caller->expected,
                                  sizeof(float) * (size_t)caller->count);
    lw_buffer_release(buffer);
    return NULL;
}

static Caller caller_of(const LwWorld *world, SphereQuery query)
{
    query.input.size = sizeof query.input;
    return (Caller){.world = world,
                    .input = query.input,
                    .expected = query_results(world, &query, QUERY_DISTANCE).view[0].value,
                    .count = query_count(&query)};
}

Test(threads, many_query_one_world_at_once)
{
    TestScene scene = random_scene(2, 8, LW_CLOUD, 0.8, 0.3);
    LwDevice *device = cpu_with_threads(3);
    LwWorld *world = scene_world(device, &scene);
    Caller callers[8];
    for (int i = 0; i < LENGTH(callers); i++) {
        callers[i] = caller_of(world, large_query(i % 3 ? 0 : LW_BUFFER_SWEPT, i % 4 == 1 ? 80 : 2));
        callers[i].input.memory = i % 2 ? LW_MEMORY_HOST : LW_MEMORY_DEVICE;
    }
    for (int i = 0; i < LENGTH(callers); i++)
        cr_assert(pthread_create(&callers[i].thread, NULL, call_repeatedly, callers + i) == 0);
    for (int i = 0; i < LENGTH(callers); i++)
        cr_assert(pthread_join(callers[i].thread, NULL) == 0 && callers[i].agrees, "caller %d", i);
    lw_world_release(world);
    lw_device_release(device);
}

typedef struct Builder {
    pthread_t thread;
    LwDevice *device;
    LwMesh *mesh;
    bool built;
} Builder;

static void *build_worlds(void *argument)
{
    Builder *builder = argument;
    builder->built = true;
    for (int i = 0; i < 50; i++) {
        LwWorld *world = lw_world_create(builder->device, NULL, NULL);
        builder->built &=
            lw_obstacle_add(world, 0, LW_DEF(LwObstacleDef, .kind = LW_MESH, .mesh = builder->mesh), NULL) == 0 &&
            lw_world_commit(world, NULL) == LW_OK;
        lw_world_release(world);
    }
    return NULL;
}

Test(threads, many_build_worlds_from_one_mesh_and_device)
{
    Builder shared = {.device = cpu_with_threads(2)}, builders[4];
    shared.mesh =
        lw_mesh_create(LW_DEF(LwMeshDef, .vertices = cube_mesh(1).corners, .vertex_count = 36, .face_count = 12), NULL);
    for (int i = 0; i < LENGTH(builders); i++) {
        builders[i] = shared;
        cr_assert(pthread_create(&builders[i].thread, NULL, build_worlds, builders + i) == 0);
    }
    for (int i = 0; i < LENGTH(builders); i++)
        cr_assert(pthread_join(builders[i].thread, NULL) == 0 && builders[i].built);
    lw_mesh_release(shared.mesh);
    lw_device_release(shared.device);
}

#ifndef EMULATED /* qemu-user cannot start threads in a forked child */
Test(forks, a_child_can_query_and_release_after_its_parent_used_threads)
{
    TestScene scene = random_scene(2, 4, LW_CYLINDER, 0.8, 0.3);
    LwDevice *device = cpu_with_threads(3);
    LwWorld *world = scene_world(device, &scene);
    Caller caller = caller_of(world, large_query(0, 400));
    pid_t child = fork();
    alarm(child == 0 ? 60 : 0); /* a child that hangs is ended, and fails the test */
    call_repeatedly(&caller);
    lw_world_release(world);
    lw_device_release(device);
    if (child == 0)
        _exit(!caller.agrees);
    int status = -1;
    cr_assert(waitpid(child, &status, 0) == child && status == 0 && caller.agrees, "status %d", status);
}
#endif
