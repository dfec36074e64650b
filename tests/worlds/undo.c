/* Edits that are undone as one, and poses for slots that do not exist. */
#include "support/query.h"

#include <stdio.h>

enum { MOST_TEXT = 1 << 16 };

/* Everything that the API tells of a world's environments and spheres. */
static const char *describe(LwWorld *world)
{
    char *text = ARRAY(char, MOST_TEXT), *end = text;
    for (int32_t env = 0; env < lw_world_env_count(world); env++) {
        end += snprintf(end, 64, "environment of %lld slots\n", (long long)lw_world_slot_count(world, env));
        for (int32_t slot = -1; (slot = lw_obstacle_next(world, env, slot)) >= 0;) {
            LwObstacleDef def = {sizeof def};
            OK(lw_obstacle_get(world, env, slot, &def, &last_error));
            cr_assert(!def.name || lw_obstacle_find(world, env, def.name, NULL) == slot);
            cr_assert(end + 128 < text + MOST_TEXT);
            end += snprintf(end, 128, "%d %s %u %a %a %a\n", slot, def.name ? def.name : "", def.flags, def.radius,
                            def.pose[0], def.pose[4]);
        }
    }
    return text;
}

static void edit_environments(LwWorld *world, int32_t env)
{
    int choice = random_below(lw_world_env_count(world) < 5 ? 4 : 2);
    const char *scene = "{\"sphere\": {\"loaded\": {\"radius\": 0.1, \"position\": [0, 0.5, 0]}}}";
    if (choice == 0)
        OK(lw_world_clear_env(world, env, &last_error));
    else if (choice == 1)
        OK(lw_world_read(world, LW_DEF(LwSceneDef, .text = scene, .first_env = env), &last_error));
    else
        cr_assert((choice == 2 ? lw_world_add_env(world, NULL) : lw_world_duplicate_env(world, env, NULL)) > 0);
}

static void set_one_pose(LwWorld *world, const int32_t place[2], const float pose[7], LwMemory memory)
{
    const LwDevice *device = lw_world_device(world);
    if (memory == LW_MEMORY_DEVICE) {
        OK(lw_world_commit(world, &last_error));
        place = device_array(device, place, sizeof(int32_t[2]));
        pose = device_array(device, pose, sizeof(float[7]));
    }
    OK(lw_world_set_poses(world, LW_DEF(LwPosesDef, pose, place, place + 1, 1, 1, memory), &last_error));
}

static void edit(LwWorld *world)
{
    int32_t env = random_below(lw_world_env_count(world)), slot = lw_obstacle_next(world, env, random_below(40) - 1);
    char name[16];
    snprintf(name, sizeof name, "%d", random_below(200));
    LwObstacleDef def = {sizeof def, name, LW_SPHERE, .radius = (float)random_in(0.01, 0.1)};
    random_pose(def.pose, 1);
    int choice = random_below(20);
    if (choice == 0)
        edit_environments(world, env);
    else if (slot < 0 || choice < 5) /* a repeated name is refused, which must do no harm either */
        lw_obstacle_add(world, env, &def, NULL);
    else if (choice < 8)
        lw_obstacle_set(world, env, random_below(50), &def, NULL);
    else if (choice < 11)
        OK(lw_obstacle_remove(world, env, slot, &last_error));
    else if (choice < 13)
        OK(lw_obstacle_enable(world, env, slot, random_below(2), &last_error));
    else if (choice < 15)
        OK(lw_obstacle_move(world, env, slot, def.pose, &last_error));
    else if (choice < 18)
        set_one_pose(world, (int32_t[]){env, slot}, def.pose, (LwMemory)random_below(2));
    else
        OK(lw_world_commit(world, &last_error));
}

/* Makes random edits with blocks nested among them, and checks each block that it undoes. */
static void check_block(LwWorld *world, const SphereQuery *query, int depth)
{
    OK(lw_world_commit(world, &last_error));
    const char *before = describe(world);
    QueryResults answers = query_results(world, query, QUERY_DISTANCE);
    OK(lw_world_begin_edits(world, &last_error));
    for (int left = random_below(25); left > 0; left--) {
        edit(world);
        if (depth < 2 && random_below(15) == 0)
            check_block(world, query, depth + 1);
    }
    if (random_below(2)) {
        const char *after = describe(world);
        OK(lw_world_keep_edits(world, &last_error));
        cr_assert_str_eq(describe(world), after);
        return;
    }
    OK(lw_world_undo_edits(world, &last_error));
    cr_assert_str_eq(describe(world), before);
    OK(lw_world_commit(world, &last_error));
    QueryResults again = query_results(world, query, QUERY_DISTANCE);
    cr_assert(!memcmp(again.view[0].value, answers.view[0].value, sizeof(float) * (size_t)again.count));
}

Test(undo, puts_back_every_kind_of_edit)
{
    for (Devices on = {0}; next_back_end(&on);) {
        for (int round = 0; round < 8; round++) {
            LwWorld *world = lw_world_create(on.device, NULL, &last_error);
            SphereQuery query = query_of_spheres(random_spheres(12, 1), 12);
            query.input.batch_env_idx = random_indices(12, 5);
            for (int block = 0; block < 10; block++)
                check_block(world, &query, 0);
            OK(lw_world_begin_edits(world, &last_error)); /* releasing a world drops its log */
            edit_environments(world, 0);
            lw_world_release(world);
        }
    }
}

Test(undo, brings_back_bulk_data_that_a_commit_had_dropped)
{
    for (Devices on = {0}; next_back_end(&on);) {
        TestScene scene = random_scene(1, 8, LW_CLOUD, 1, 0.4);
        LwWorld *world = scene_world(on.device, &scene);
        OK(lw_world_begin_edits(world, &last_error));
        OK(lw_obstacle_remove(world, 0, LW_MESH - 1, &last_error));
        OK(lw_world_clear_env(world, 0, &last_error));
        OK(lw_world_commit(world, &last_error));
        NEAR(distance_at(world, 0, 0, 0), INFINITY, 0);
        OK(lw_world_undo_edits(world, &last_error));
        OK(lw_world_commit(world, &last_error));
        check_world(world, on.name, &scene, query_of_spheres(random_spheres(24, 1), 24));
        REFUSED(lw_world_undo_edits(world, &last_error), LW_ERROR_ARGUMENT, "lw_world_begin_edits");
        lw_world_release(world);
    }
}

/* Environment 0 has slot 0. Environment 1 has slot 1, and had slots 0 and 2. */
static LwWorld *ragged_world(LwDevice *device)
{
    LwWorld *world = lw_world_create(device, LW_DEF(LwWorldDef, .env_count = 2), &last_error);
    for (int i = 0; i < 4; i++)
        lw_obstacle_add(world, i > 0, LW_DEF(LwObstacleDef, .kind = LW_SPHERE, .radius = 1), &last_error);
    OK(lw_obstacle_remove(world, 1, 0, &last_error));
    OK(lw_obstacle_remove(world, 1, 2, &last_error));
    OK(lw_world_commit(world, &last_error));
    return world;
}

Test(set_poses, passes_over_empty_slots_and_padding_but_not_slots_that_never_were)
{
    for (Devices on = {0}; next_back_end(&on);) {
        for (LwMemory memory = LW_MEMORY_HOST; memory <= LW_MEMORY_DEVICE; memory++) {
            LwWorld *world = ragged_world(on.device);
            float poses[5][7] = {{3, 0, 0, 1}, {0, 0, 0, 1}, {0, 0, 0, 1}, {0}, {NAN, 0, 0, 1}};
            LwPosesDef def = {sizeof def, poses[0], .env_count = 1, .slot_count = 5, .memory = memory};
            def.poses = memory == LW_MEMORY_HOST ? poses[0] : device_array(on.device, poses, sizeof poses);
            OK(lw_world_set_poses(world, &def, &last_error));
            OK(lw_world_commit(world, &last_error));
            NEAR(distance_at(world, 0, 0, 0), 2, ACCURACY);

            const int32_t missing[] = {3, 99, -1};
            for (int i = 0; i < LENGTH(missing); i++) {
                def.slot_count = 1;
                def.slots =
                    memory == LW_MEMORY_HOST ? missing + i : device_array(on.device, missing + i, sizeof *missing);
                if (memory == LW_MEMORY_HOST || lw_device_info(on.device)->gpu < 0) {
                    REFUSED(lw_world_set_poses(world, &def, &last_error), LW_ERROR_ARGUMENT, "no such slot");
                } else {
                    OK(lw_world_set_poses(world, &def, &last_error));
                    NEAR(distance_at(world, 0, 0, 0), -INFINITY, 0);
                }
                def.slots = NULL;
                OK(lw_world_set_poses(world, &def, &last_error));
                NEAR(distance_at(world, 0, 0, 0), 2, ACCURACY);
            }
            lw_world_release(world);
        }
    }
}
