/* Poses that come from a device's own memory, as a simulator keeps them. */
#include "support/query.h"

typedef struct Step {
    LwWorld *world;
    LwPosesDef poses;
    LwCollisionBuffer *buffer; /* optional */
} Step;

static Step step_for(LwDevice *device, const Room *room)
{
    const float *poses = device_array(device, ARRAY(float, 7 * room->count), sizeof(float[7]) * (size_t)room->count);
    return (Step){room_world(device, room),
                  {sizeof(LwPosesDef), poses, .env_count = room->env_count, .slot_count = room->count / room->env_count,
                   .memory = LW_MEMORY_DEVICE}};
}

static void upload_poses(const LwDevice *device, const Step *step, const Room *room)
{
    float *poses = ARRAY(float, 7 * room->count);
    for (int i = 0; i < room->count; i++)
        memcpy(poses + 7 * i, room->things[i].def.pose, sizeof(float[7]));
    device_transfer(device, (float *)step->poses.poses, poses, sizeof(float[7]) * (size_t)room->count);
}

static void run_step(void *context, void *stream)
{
    Step *step = context;
    step->poses.stream = stream;
    OK(lw_world_set_poses(step->world, &step->poses, &last_error));
    if (step->buffer)
        OK(lw_query_distance(step->world, step->buffer, LW_DEF(LwQueryDef, .stream = stream), &last_error));
}

static void apply(const LwDevice *device, Step *step, const Room *room)
{
    upload_poses(device, step, room);
    run_step(step, NULL);
    device_wait(device);
}

static void shuffle(Room *room)
{
    for (int i = 0; i < room->count; i++)
        if (room->things[i].def.kind != LW_PLANE)
            random_pose(room->things[i].def.pose, 1);
}

static Ask ask_everywhere(const Room *room)
{
    Ask ask = ask_about(random_spheres(48, 1), 48);
    ask.input.batch_env_idx = random_indices(48, room->env_count);
    return ask;
}

Test(device_poses, refit_the_bounds_and_replay_with_the_query)
{
    for (Devices on = {0}; next_device(&on);) {
        Room room = random_room(2, 150, LW_CLOUD, 1, 0.15);
        Ask ask = ask_everywhere(&room);
        Step step = step_for(on.device, &room);
        LwBufferDef input = resident_input(on.device, &ask);
        step.buffer = lw_buffer_create(step.world, &input, &last_error);
        Replay replay = replay_record(on.device, run_step, &step);
        for (int round = 0; round < 2; round++) {
            shuffle(&room);
            upload_poses(on.device, &step, &room);
            replay_run(&replay);
            float replayed[48];
            device_transfer(on.device, replayed, lw_buffer_output(step.buffer, LW_CHECKER_COMBINED)->value,
                            sizeof replayed);
            check_world(step.world, on.name, &room, ask);
            cr_assert(!memcmp(replayed, answers_to(step.world, &ask, ASK_DISTANCE).view[0].value, sizeof replayed));
        }
        replay_release(&replay);
        lw_buffer_release(step.buffer);
        lw_world_release(step.world);
    }
}

Test(device_poses, rule_when_the_world_grows_is_duplicated_or_is_saved)
{
    for (Devices on = {0}; next_back_end(&on);) {
        Room room = random_room(1, 8, LW_CLOUD, 1, 0.4);
        Step step = step_for(on.device, &room);
        shuffle(&room);
        apply(on.device, &step, &room);
        cr_assert_eq(lw_world_duplicate_env(step.world, 0, &last_error), 1);
        for (int i = 0; i < 8; i++) {
            Thing copy = room.things[i];
            copy.env = 1;
            room_add(&room, copy);
        }
        for (int i = 0; i < 300; i++)
            thing_set(on.device, step.world, room_add(&room, random_thing(LW_SPHERE, 2, 0.05)));
        OK(lw_world_commit(step.world, &last_error));
        check_world(step.world, on.name, &room, ask_everywhere(&room));

        Room first = {room.things, 8, 8, 1};
        shuffle(&first);
        apply(on.device, &step, &first);
        check_saved(step.world, &on, &room, ask_everywhere(&room));
        lw_world_release(step.world);
    }
}

Test(device_poses, reach_obstacles_that_are_switched_off)
{
    for (Devices on = {0}; next_back_end(&on);) {
        Room room = room_of((Thing){{.kind = LW_SPHERE, .flags = LW_OBSTACLE_DISABLED, .radius = 1}});
        Step step = step_for(on.device, &room);
        memcpy(room.things->def.pose, (float[]){3, 0, 0, 1, 0, 0, 0}, sizeof(float[7]));
        apply(on.device, &step, &room);
        OK(lw_obstacle_enable(step.world, 0, 0, 1, &last_error));
        OK(lw_world_commit(step.world, &last_error));
        NEAR(distance_at(step.world, 0, 0, 0), 2, ACCURACY);
        lw_world_release(step.world);
    }
}

static void check_only_env_0_is_poisoned(const LwWorld *world)
{
    const float spheres[] = {0, 0, 50, 0.1f, 0, 0, 50, 0.1f};
    Ask ask = ask_about(spheres, 2);
    ask.input.batch_env_idx = (int32_t[]){0, 1};
    const float *hit = answers_to(world, &ask, ASK_COLLIDE).view[0].value;
    cr_assert(hit[0] == 1 && hit[1] == 0);
    NEAR(answers_to(world, &ask, ASK_DISTANCE).view[0].value[0], -INFINITY, 0);
    NEAR(answers_to(world, &ask, ASK_COST).view[0].value[0], INFINITY, 0);
}

Test(device_poses, a_nan_makes_its_environment_collide_until_it_is_set_again)
{
    for (Devices on = {0}; next_device(&on);) {
        Room room = random_room(2, 8, LW_CLOUD, 1, 0.4);
        Step step = step_for(on.device, &room);
        for (int slot = 0; slot < 8; slot++) {
            float *number = room.things[slot].def.pose + slot % 7, before = *number;
            *number = NAN;
            apply(on.device, &step, &room);
            check_only_env_0_is_poisoned(step.world);
            thing_set(on.device, step.world, room.things + (slot + 1) % 8);
            OK(lw_world_commit(step.world, &last_error));
            check_only_env_0_is_poisoned(step.world);
            *number = before;
        }
        apply(on.device, &step, &room);
        check_world(step.world, on.name, &room, ask_everywhere(&room));
        lw_world_release(step.world);
    }
}
