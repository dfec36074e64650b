/* Poses that come from a device's own memory, as a simulator keeps them. */
#include "support/query.h"

typedef struct Step {
    LwWorld *world;
    LwPosesDef poses;
    LwCollisionBuffer *buffer; /* optional */
} Step;

static Step step_for(LwDevice *device, const TestScene *scene)
{
    const float *poses = device_array(device, ARRAY(float, 7 * scene->count), sizeof(float[7]) * (size_t)scene->count);
    return (Step){scene_world(device, scene),
                  {sizeof(LwPosesDef), poses, .env_count = scene->env_count,
                   .slot_count = scene->count / scene->env_count, .memory = LW_MEMORY_DEVICE}};
}

static void upload_poses(const LwDevice *device, const Step *step, const TestScene *scene)
{
    float *poses = ARRAY(float, 7 * scene->count);
    for (int i = 0; i < scene->count; i++)
        memcpy(poses + 7 * i, scene->obstacles[i].def.pose, sizeof(float[7]));
    device_transfer(device, (float *)step->poses.poses, poses, sizeof(float[7]) * (size_t)scene->count);
}

static void run_step(void *context, void *stream)
{
    Step *step = context;
    step->poses.stream = stream;
    OK(lw_world_set_poses(step->world, &step->poses, &last_error));
    if (step->buffer)
        OK(lw_query_distance(step->world, step->buffer, LW_DEF(LwQueryDef, .stream = stream), &last_error));
}

static void apply(const LwDevice *device, Step *step, const TestScene *scene)
{
    upload_poses(device, step, scene);
    run_step(step, NULL);
    device_wait(device);
}

static void shuffle(TestScene *scene)
{
    for (int i = 0; i < scene->count; i++)
        if (scene->obstacles[i].def.kind != LW_PLANE)
            random_pose(scene->obstacles[i].def.pose, 1);
}

static SphereQuery query_everywhere(const TestScene *scene)
{
    SphereQuery query = query_of_spheres(random_spheres(48, 1), 48);
    query.input.batch_env_idx = random_indices(48, scene->env_count);
    return query;
}

Test(device_poses, refit_the_bounds_and_replay_with_the_query)
{
    for (Devices on = {0}; next_device(&on);) {
        TestScene scene = random_scene(2, 150, LW_CLOUD, 1, 0.15);
        SphereQuery query = query_everywhere(&scene);
        Step step = step_for(on.device, &scene);
        LwBufferDef input = resident_input(on.device, &query);
        step.buffer = lw_buffer_create(step.world, &input, &last_error);
        Replay replay = replay_record(on.device, run_step, &step);
        for (int round = 0; round < 2; round++) {
            shuffle(&scene);
            upload_poses(on.device, &step, &scene);
            replay_run(&replay);
            float replayed[48];
            device_transfer(on.device, replayed, lw_buffer_output(step.buffer, LW_CHECKER_COMBINED)->value,
                            sizeof replayed);
            check_world(step.world, on.name, &scene, query);
            cr_assert(
                !memcmp(replayed, query_results(step.world, &query, QUERY_DISTANCE).view[0].value, sizeof replayed));
        }
        replay_release(&replay);
        lw_buffer_release(step.buffer);
        lw_world_release(step.world);
    }
}

Test(device_poses, rule_when_the_world_grows_is_duplicated_or_is_saved)
{
    for (Devices on = {0}; next_back_end(&on);) {
        TestScene scene = random_scene(1, 8, LW_CLOUD, 1, 0.4);
        Step step = step_for(on.device, &scene);
        shuffle(&scene);
        apply(on.device, &step, &scene);
        cr_assert_eq(lw_world_duplicate_env(step.world, 0, &last_error), 1);
        for (int i = 0; i < 8; i++) {
            TestObstacle copy = scene.obstacles[i];
            copy.env = 1;
            add_to_scene(&scene, copy);
        }
        for (int i = 0; i < 300; i++)
            obstacle_set(on.device, step.world, add_to_scene(&scene, random_obstacle(LW_SPHERE, 2, 0.05)));
        OK(lw_world_commit(step.world, &last_error));
        check_world(step.world, on.name, &scene, query_everywhere(&scene));

        TestScene first = {scene.obstacles, 8, 8, 1};
        shuffle(&first);
        apply(on.device, &step, &first);
        check_saved(step.world, &on, &scene, query_everywhere(&scene));
        lw_world_release(step.world);
    }
}

Test(device_poses, reach_obstacles_that_are_switched_off)
{
    for (Devices on = {0}; next_back_end(&on);) {
        TestScene scene = scene_of((TestObstacle){{.kind = LW_SPHERE, .flags = LW_OBSTACLE_DISABLED, .radius = 1}});
        Step step = step_for(on.device, &scene);
        memcpy(scene.obstacles->def.pose, (float[]){3, 0, 0, 1, 0, 0, 0}, sizeof(float[7]));
        apply(on.device, &step, &scene);
        OK(lw_obstacle_enable(step.world, 0, 0, 1, &last_error));
        OK(lw_world_commit(step.world, &last_error));
        NEAR(distance_at(step.world, 0, 0, 0), 2, ACCURACY);
        lw_world_release(step.world);
    }
}

static void check_only_env_0_is_poisoned(const LwWorld *world)
{
    const float spheres[] = {0, 0, 50, 0.1f, 0, 0, 50, 0.1f};
    SphereQuery query = query_of_spheres(spheres, 2);
    query.input.batch_env_idx = (int32_t[]){0, 1};
    const float *hit = query_results(world, &query, QUERY_COLLIDE).view[0].value;
    cr_assert(hit[0] == 1 && hit[1] == 0);
    NEAR(query_results(world, &query, QUERY_DISTANCE).view[0].value[0], -INFINITY, 0);
    NEAR(query_results(world, &query, QUERY_COST).view[0].value[0], INFINITY, 0);
}

Test(device_poses, a_nan_makes_its_environment_collide_until_it_is_set_again)
{
    for (Devices on = {0}; next_device(&on);) {
        TestScene scene = random_scene(2, 8, LW_CLOUD, 1, 0.4);
        Step step = step_for(on.device, &scene);
        for (int slot = 0; slot < 8; slot++) {
            float *number = scene.obstacles[slot].def.pose + slot % 7, before = *number;
            *number = NAN;
            apply(on.device, &step, &scene);
            check_only_env_0_is_poisoned(step.world);
            obstacle_set(on.device, step.world, scene.obstacles + (slot + 1) % 8);
            OK(lw_world_commit(step.world, &last_error));
            check_only_env_0_is_poisoned(step.world);
            *number = before;
        }
        apply(on.device, &step, &scene);
        check_world(step.world, on.name, &scene, query_everywhere(&scene));
        lw_world_release(step.world);
    }
}
