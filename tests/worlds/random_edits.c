/* A world and a plain list of what it should hold take the same random edits. */
#include "support/query.h"

enum { MOST_ENVS = 6, MOST_SLOTS = 90, SPHERES = 32 };

typedef struct Mirror {
    LwDevice *device;
    LwWorld *world;
    TestObstacle obstacles[MOST_ENVS][MOST_SLOTS]; /* kind 0 in an empty slot */
    int32_t next_slot[MOST_ENVS];
    int32_t env_count;
} Mirror;

static TestScene scene_in(const Mirror *mirror)
{
    TestScene scene = {.env_count = mirror->env_count};
    for (int env = 0; env < mirror->env_count; env++)
        for (int slot = 0; slot < MOST_SLOTS; slot++)
            if (mirror->obstacles[env][slot].def.kind) {
                TestObstacle obstacle = mirror->obstacles[env][slot];
                obstacle.env = env;
                add_to_scene(&scene, obstacle)->slot = slot;
            }
    return scene;
}

static void put_random(Mirror *mirror, int32_t env, int32_t slot)
{
    int kind = 1 + random_below(LW_CLOUD);
    TestObstacle *obstacle = &mirror->obstacles[env][slot];
    *obstacle = random_obstacle(kind == LW_PLANE && random_below(8) ? LW_SPHERE : (LwKind)kind, 0.8, 0.3);
    obstacle->env = env;
    obstacle->slot = slot;
    obstacle->def.groups = (uint32_t)random_below(4);
    obstacle_set(mirror->device, mirror->world, obstacle);
    if (slot >= mirror->next_slot[env])
        mirror->next_slot[env] = slot + 1;
}

static void add_several(Mirror *mirror, int32_t env)
{
    for (int left = random_below(10) ? 1 : 50; left > 0 && mirror->next_slot[env] < MOST_SLOTS; left--) {
        TestObstacle obstacle = random_obstacle((LwKind)(1 + random_below(LW_CYLINDER)), 0.8, 0.2);
        obstacle.def.size = sizeof obstacle.def;
        cr_assert_eq(lw_obstacle_add(mirror->world, env, &obstacle.def, &last_error), mirror->next_slot[env]);
        mirror->obstacles[env][mirror->next_slot[env]++] = obstacle;
    }
}

static void resize(Mirror *mirror, int32_t env, int32_t slot)
{
    LwObstacleDef def = {sizeof def}, *own = &mirror->obstacles[env][slot].def;
    OK(lw_obstacle_get(mirror->world, env, slot, &def, &last_error));
    float factor = (float)random_in(0.7, 1.4);
    def.radius = own->radius *= factor;
    def.dims[1] = own->dims[1] *= factor;
    def.scale[2] = own->scale[2] *= factor;
    OK(lw_obstacle_set(mirror->world, env, slot, &def, &last_error));
}

static void edit_obstacle(Mirror *mirror, int32_t env, int32_t slot)
{
    LwObstacleDef *def = &mirror->obstacles[env][slot].def;
    switch (random_below(5)) {
    case 0:
        def->kind = 0;
        OK(lw_obstacle_remove(mirror->world, env, slot, &last_error));
        break;
    case 1:
        def->flags ^= LW_OBSTACLE_DISABLED;
        OK(lw_obstacle_enable(mirror->world, env, slot, !def->flags, &last_error));
        break;
    case 2:
        resize(mirror, env, slot);
        break;
    default:
        random_pose(def->pose, 0.8);
        OK(lw_obstacle_move(mirror->world, env, slot, def->pose, &last_error));
    }
}

static void set_poses(Mirror *mirror, int32_t env, LwMemory memory)
{
    enum { SLOTS = 9 };
    float poses[SLOTS][7];
    int32_t slots[SLOTS], first = random_below(4), stride = 1 + random_below(6);
    for (int i = 0; i < SLOTS; i++) {
        slots[i] = first + stride * (SLOTS - 1 - i);
        random_pose(poses[i], 0.8);
        memcpy(mirror->obstacles[env][slots[i]].def.pose, poses[i], sizeof poses[i]);
    }
    for (int i = 0; i < SLOTS; i++)
        if (slots[i] >= mirror->next_slot[env])
            poses[i][0] = NAN; /* padding */
    LwPosesDef def = {sizeof def, poses[0], &env, slots, 1, SLOTS, memory};
    if (memory == LW_MEMORY_DEVICE) {
        OK(lw_world_commit(mirror->world, &last_error));
        def.poses = device_array(mirror->device, poses, sizeof poses);
        def.envs = device_array(mirror->device, &env, sizeof env);
        def.slots = device_array(mirror->device, slots, sizeof slots);
    }
    OK(lw_world_set_poses(mirror->world, &def, &last_error));
    device_wait(mirror->device); /* the replay is on another stream */
}

static void edit_environment(Mirror *mirror, int32_t env)
{
    int32_t added = mirror->env_count;
    if (added == MOST_ENVS || random_below(2)) {
        OK(lw_world_clear_env(mirror->world, env, &last_error));
        memset(mirror->obstacles[env], 0, sizeof mirror->obstacles[env]);
        mirror->next_slot[env] = 0;
    } else if (random_below(3) == 0) {
        cr_assert_eq(lw_world_add_env(mirror->world, &last_error), mirror->env_count++);
    } else {
        cr_assert_eq(lw_world_duplicate_env(mirror->world, env, &last_error), mirror->env_count++);
        memcpy(mirror->obstacles[added], mirror->obstacles[env], sizeof mirror->obstacles[env]);
        mirror->next_slot[added] = mirror->next_slot[env];
    }
}

static void edit(Mirror *mirror)
{
    int32_t env = random_below(mirror->env_count), slot = random_below(mirror->next_slot[env] + 3) % MOST_SLOTS;
    int choice = random_below(100);
    if (choice < 4)
        edit_environment(mirror, env);
    else if (choice < 18)
        set_poses(mirror, env, choice % 2 ? LW_MEMORY_HOST : LW_MEMORY_DEVICE);
    else if (choice < 30)
        add_several(mirror, env);
    else if (choice < 40 || !mirror->obstacles[env][slot].def.kind)
        put_random(mirror, env, slot);
    else
        edit_obstacle(mirror, env, slot);
}

static void check_same_values(const char *device, const float *actual, const LwWorld *world, const SphereQuery *query,
                              QueryMode mode, int round)
{
    const float *expected = query_results(world, query, mode).view[0].value;
    for (int i = 0; i < SPHERES; i++)
        cr_assert(actual[i] == expected[i] || fabsf(actual[i] - expected[i]) < 1e-5f,
                  "%s, mode %d, after commit %d: sphere %d has %.9g, not %.9g", device, mode, round, i, actual[i],
                  expected[i]);
}

/* A query in device memory that was recorded when the world was empty. */
typedef struct Watch {
    const LwWorld *world;
    LwCollisionBuffer *buffer;
} Watch;

static void query_distance(void *context, void *stream)
{
    const Watch *watch = context;
    OK(lw_query_distance(watch->world, watch->buffer, LW_DEF(LwQueryDef, .stream = stream), &last_error));
}

static void check_edits(const Devices *on, int commits)
{
    Mirror *mirror = ARRAY(Mirror, 1);
    mirror->device = on->device;
    mirror->world = scene_world(on->device, &(TestScene){0});
    mirror->env_count = 1;
    const uint32_t masks[] = {3, 1};
    SphereQuery query = query_of_spheres(random_spheres(SPHERES, 0.8), SPHERES / 2);
    query.input.sphere_count = 2;
    query.input.sphere_mask = masks;
    query.input.batch_env_idx = random_indices(SPHERES / 2, MOST_ENVS);
    LwBufferDef resident = resident_input(on->device, &query);
    resident.checkers = LW_CHECKER_PRIM | LW_CHECKER_MESH | LW_CHECKER_VOXEL | LW_CHECKER_CLOUD;
    Watch watch = {mirror->world, lw_buffer_create(mirror->world, &resident, &last_error)};
    Replay replay = replay_record(on->device, query_distance, &watch);
    LwDevice *cpu = cpu_with_threads(1);

    for (int round = 1; round <= commits; round++) {
        for (int left = 1 + random_below(12); left > 0; left--)
            edit(mirror);
        OK(lw_world_commit(mirror->world, &last_error));
        TestScene scene = scene_in(mirror);
        LwWorld *afresh = scene_world(cpu, &scene);
        float replayed[SPHERES];
        replay_run(&replay);
        device_transfer(on->device, replayed, lw_buffer_output(watch.buffer, LW_CHECKER_COMBINED)->value,
                        sizeof replayed);
        check_same_values(on->name, replayed, afresh, &query, QUERY_DISTANCE, round);
        check_same_values(on->name, query_results(mirror->world, &query, QUERY_COST).view[0].value, afresh, &query,
                          QUERY_COST, round);
        lw_world_release(afresh);
        if (round % 100 == 0) {
            check_world(mirror->world, on->name, &scene, query);
            check_saved(mirror->world, on, &scene, query);
        }
    }
    replay_release(&replay);
    lw_buffer_release(watch.buffer);
    lw_world_release(mirror->world);
    lw_device_release(cpu);
}

Test(random_edits, answer_as_a_world_built_afresh_also_when_replayed_or_saved)
{
    for (Devices on = {0}; next_back_end(&on);)
        check_edits(&on, 400);
}
