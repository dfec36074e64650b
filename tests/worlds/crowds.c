/* Large environments that keep changing: the answers stay right, the broad phase stays sorted, and an edit costs
 * little. */
#define LW_MOST_LANES 1

#include "support/query.h"
#include "world/sections.h"
#include "world/world.h"

#include <stdio.h>

#define RADIUS 0.01f

/* Spheres, and the positions that the world should have for them. */
typedef struct Crowd {
    const LwDevice *device;
    LwWorld *world;
    float (*poses)[7];
    bool *present, *enabled;
    int slots;
} Crowd;

static void put(Crowd *crowd, int slot, double reach)
{
    char name[16];
    snprintf(name, sizeof name, "ball %d", slot);
    random_pose(crowd->poses[slot], reach);
    LwObstacleDef def = {sizeof def, name, LW_SPHERE, .radius = RADIUS};
    memcpy(def.pose, crowd->poses[slot], sizeof def.pose);
    OK(lw_obstacle_set(crowd->world, 0, slot, &def, &last_error));
    crowd->present[slot] = crowd->enabled[slot] = true;
    crowd->slots += slot == crowd->slots;
}

static void commit(const Crowd *crowd)
{
    OK(lw_world_commit(crowd->world, &last_error));
}

static Crowd crowd_of(LwDevice *device, int count, int most_slots, double reach)
{
    Crowd crowd = {device, lw_world_create(device, NULL, &last_error),
                   test_memory(sizeof(float[7]) * (size_t)most_slots), ARRAY(bool, most_slots),
                   ARRAY(bool, most_slots)};
    for (int slot = 0; slot < count; slot++)
        put(&crowd, slot, reach);
    commit(&crowd);
    return crowd;
}

static void set_poses(const Crowd *crowd, int count, LwMemory memory)
{
    const float *poses = crowd->poses[0];
    if (memory == LW_MEMORY_DEVICE)
        poses = device_array(crowd->device, poses, sizeof(float[7]) * (size_t)count);
    OK(lw_world_set_poses(crowd->world,
                          LW_DEF(LwPosesDef, .poses = poses, .env_count = 1, .slot_count = count, .memory = memory),
                          &last_error));
}

static void scatter(Crowd *crowd, int count, double reach, LwMemory memory)
{
    for (int slot = 0; slot < count; slot++)
        random_pose(crowd->poses[slot], reach);
    set_poses(crowd, count, memory);
    commit(crowd);
}

/* Holds the nearest obstacle of some points, one of them at `slot`, against a search through all. */
static void check_answers(const Crowd *crowd, int slot)
{
    enum { POINTS = 8 };
    float *spheres = random_spheres(POINTS, 1);
    memcpy(spheres, crowd->poses[slot], sizeof(float[3]));
    SphereQuery query = query_of_spheres(spheres, POINTS);
    LwOutput out = query_results(crowd->world, &query, QUERY_DISTANCE).view[0];
    for (int i = 0; i < POINTS; i++) {
        const float *at = spheres + 4 * i;
        double least = INFINITY, of_named = INFINITY;
        for (int other = 0; other < crowd->slots; other++) {
            const float *pose = crowd->poses[other];
            double x = pose[0] - at[0], y = pose[1] - at[1], z = pose[2] - at[2];
            double distance = crowd->present[other] && crowd->enabled[other]
                                  ? sqrt(x * x + y * y + z * z) - RADIUS - at[3]
                                  : INFINITY;
            least = distance < least ? distance : least;
            of_named = other == out.obstacle[i] ? distance : of_named;
        }
        NEAR(out.value[i], least, ACCURACY);
        NEAR(of_named, least, ACCURACY);
    }
}

/* How many AABBs over leaves and groups come within 5 cm of a point, on average: each costs a query one block. */
static double blocks_visited(const Crowd *crowd)
{
    enum { POINTS = 200 };
    const EnvParams *params = env_params(crowd->world, crowd->world->envs.items);
    Levels levels = levels_for(params->tables[CHECKER_PRIM].count);
    const AabbBlock *above = section_blocks(params, CHECKER_PRIM) + levels.low;
    int visits = 0;
    for (int i = 0; i < POINTS; i++) {
        float at[3];
        random_point(at, 1);
        for (uint32_t place = 0; place < (levels.middle + levels.top) * BLOCK_BOXES; place++) {
            Aabb box = aabb_grown(blocks_get(above, place), 0.05f);
            visits += box.low.x < at[0] && at[0] < box.high.x && box.low.y < at[1] && at[1] < box.high.y &&
                      box.low.z < at[2] && at[2] < box.high.z;
        }
    }
    return levels.top + (double)visits / POINTS;
}

static void check_as_sorted_as_if_built_in_place(const Crowd *crowd)
{
    LwDevice *cpu = cpu_with_threads(1);
    Crowd afresh = {cpu, lw_world_create(cpu, NULL, &last_error)};
    for (int slot = 0; slot < crowd->slots; slot++) {
        LwObstacleDef def = {sizeof def, .kind = LW_SPHERE, .radius = RADIUS};
        memcpy(def.pose, crowd->poses[slot], sizeof def.pose);
        if (crowd->present[slot] && crowd->enabled[slot])
            OK(lw_obstacle_set(afresh.world, 0, slot, &def, &last_error));
    }
    commit(&afresh);
    double visited = blocks_visited(crowd), at_best = blocks_visited(&afresh);
    cr_assert(visited < 1.6 * at_best, "a query visits %.1f blocks, not about %.1f", visited, at_best);
    lw_world_release(afresh.world);
    lw_device_release(cpu);
}

Test(crowds, are_sorted_again_once_they_are_placed)
{
    enum { COUNT = 5000 };
    const double first_reaches[] = {0, 1, 7, 1000}; /* at the origin, shuffled, and parked far apart */
    for (Devices on = {0}; next_back_end(&on);) {
        for (int i = 0; i < 2 * LENGTH(first_reaches); i++) {
            Crowd crowd = crowd_of(on.device, COUNT, COUNT, first_reaches[i / 2]);
            scatter(&crowd, COUNT, 1, i % 2 ? LW_MEMORY_DEVICE : LW_MEMORY_HOST);
            check_as_sorted_as_if_built_in_place(&crowd);
            check_answers(&crowd, 0);
            lw_world_release(crowd.world);
        }
    }
}

Test(crowds, are_sorted_again_when_only_a_few_are_placed)
{
    enum { COUNT = 5000, PLACED = 100 };
    for (Devices on = {0}; next_back_end(&on);) {
        for (int memory = LW_MEMORY_HOST; memory <= LW_MEMORY_DEVICE; memory++) {
            Crowd crowd = crowd_of(on.device, COUNT, COUNT, 1);
            scatter(&crowd, PLACED, 1, (LwMemory)memory);
            check_as_sorted_as_if_built_in_place(&crowd);
            lw_world_release(crowd.world);
        }
    }
}

static uint32_t *records_of(const Crowd *crowd)
{
    uint32_t *records = ARRAY(uint32_t, crowd->slots);
    const Env *env = crowd->world->envs.items;
    for (size_t index = 0; index < env->obstacles.count; index++)
        records[env->obstacles.items[index].slot] = env->poses.items[index].record;
    return records;
}

Test(crowds, keep_their_order_while_they_move_together)
{
    enum { COUNT = 5000 };
    for (Devices on = {0}; next_back_end(&on);) {
        Crowd crowd = crowd_of(on.device, COUNT, COUNT, 1);
        const uint32_t *before = records_of(&crowd);
        for (int step = 0; step < 4; step++) {
            for (int slot = 0; slot < COUNT; slot++)
                crowd.poses[slot][0] += 0.3f + (float)random_in(0, 0.004);
            set_poses(&crowd, COUNT, step % 2 ? LW_MEMORY_DEVICE : LW_MEMORY_HOST);
            commit(&crowd);
        }
        cr_assert(!memcmp(before, records_of(&crowd), COUNT * sizeof *before));
        lw_world_release(crowd.world);
    }
}

/* `reach` is that of new positions: a small one piles them up in one place. */
static int edit_one(Crowd *crowd, int most_slots, double reach)
{
    int slot = random_below(crowd->slots), choice = random_below(10);
    if (choice < 3 && crowd->slots < most_slots) {
        put(crowd, slot = crowd->slots, reach);
    } else if (!crowd->present[slot] || choice == 3) {
        put(crowd, slot, reach);
    } else if (choice < 6) {
        crowd->present[slot] = false;
        OK(lw_obstacle_remove(crowd->world, 0, slot, &last_error));
    } else if (choice == 6) {
        OK(lw_obstacle_enable(crowd->world, 0, slot, crowd->enabled[slot] = !crowd->enabled[slot], &last_error));
    } else {
        if (choice == 7)
            crowd->poses[slot][1] += 0.01f;
        else
            random_pose(crowd->poses[slot], reach);
        OK(lw_obstacle_move(crowd->world, 0, slot, crowd->poses[slot], &last_error));
    }
    return slot;
}

Test(crowds, stay_right_and_sorted_through_single_edits)
{
    enum { COUNT = 1500, MOST_SLOTS = 3000, EDITS = 4000 };
    for (Devices on = {0}; next_back_end(&on);) {
        Crowd crowd = crowd_of(on.device, COUNT, MOST_SLOTS, 1);
        for (int edit = 1; edit <= EDITS; edit++) {
            int slot = edit_one(&crowd, MOST_SLOTS, edit > EDITS / 2 ? 0.05 : 1);
            if (random_below(4) == 0)
                continue;
            commit(&crowd);
            if (edit % 40 == 0)
                check_answers(&crowd, slot);
            if (edit % 300 == 0) { /* finds each record by its slot, on the device */
                for (int i = 0; i < crowd.slots; i++)
                    crowd.poses[i][2] += 0.001f;
                set_poses(&crowd, crowd.slots, LW_MEMORY_DEVICE);
                check_answers(&crowd, slot);
            }
        }
        commit(&crowd);
        check_as_sorted_as_if_built_in_place(&crowd);
        lw_world_release(crowd.world);
    }
}

Test(crowds, an_edit_moves_few_records)
{
    enum { COUNT = 8000, EDITS = 600 };
    LwDevice *cpu = cpu_with_threads(1);
    Crowd crowd = crowd_of(cpu, COUNT, COUNT + EDITS, 1);
    uint32_t *records = ARRAY(uint32_t, COUNT + EDITS);
    int64_t moved = 0;
    for (int edit = 0; edit < EDITS; edit++) {
        edit_one(&crowd, COUNT + EDITS, 1);
        commit(&crowd);
        const Env *env = crowd.world->envs.items;
        for (size_t index = 0; index < env->obstacles.count; index++) {
            moved += edit > 10 && records[index] != env->poses.items[index].record;
            records[index] = env->poses.items[index].record;
        }
    }
    cr_assert(moved < 10 * EDITS, "%lld records moved in %d edits", (long long)moved, EDITS);
    lw_world_release(crowd.world);
    lw_device_release(cpu);
}

Test(crowds, keep_names_and_slots_while_they_are_emptied)
{
    enum { COUNT = 1200, STRIDE = 7 }; /* the stride visits every slot */
    for (Devices on = {0}; next_back_end(&on);) {
        Crowd crowd = crowd_of(on.device, COUNT, COUNT + 1, 1);
        for (int i = 0, slot = 0; i < COUNT; i++, slot = (slot + STRIDE) % COUNT) {
            char name[16];
            snprintf(name, sizeof name, "ball %d", slot);
            cr_assert_eq(lw_obstacle_find(crowd.world, 0, name, &last_error), slot);
            OK(lw_obstacle_remove(crowd.world, 0, slot, &last_error));
            cr_assert_eq(lw_obstacle_find(crowd.world, 0, name, NULL), -1);
            crowd.present[slot] = false;
            commit(&crowd);
            int next = slot;
            while (next < COUNT && !crowd.present[next])
                next++;
            cr_assert_eq(lw_obstacle_next(crowd.world, 0, slot - 1), next < COUNT ? next : -1);
            if (i % 100 == 0)
                check_answers(&crowd, slot);
        }
        NEAR(distance_at(crowd.world, 0, 0, 0), INFINITY, 0);
        cr_assert_eq(lw_obstacle_add(crowd.world, 0, LW_DEF(LwObstacleDef, .kind = LW_PLANE), &last_error), COUNT);
        lw_world_release(crowd.world);
    }
}

Test(crowds, hold_a_few_obstacles_of_other_kinds_that_come_and_go)
{
    enum { SPHERES = 600, OTHERS = 12 };
    for (Devices on = {0}; next_back_end(&on);) {
        TestScene scene = {.env_count = 1};
        for (int i = 0; i < SPHERES; i++)
            add_to_scene(&scene, random_obstacle(LW_SPHERE, 1, 0.02));
        LwWorld *world = scene_world(on.device, &scene);
        for (int i = 0; i < OTHERS; i++) {
            obstacle_set(on.device, world, add_to_scene(&scene, random_obstacle(i % 3 ? LW_CLOUD : LW_MESH, 1, 0.3)));
            OK(lw_world_commit(world, &last_error));
        }
        for (int slot = SPHERES; slot < scene.count; slot++) {
            if (slot % 5 == 1)
                continue;
            scene.obstacles[slot].def.flags = LW_OBSTACLE_DISABLED;
            OK(slot % 2 ? lw_obstacle_remove(world, 0, slot, &last_error)
                        : lw_obstacle_enable(world, 0, slot, 0, &last_error));
            OK(lw_world_commit(world, &last_error));
        }
        check_world(world, on.name, &scene, query_of_spheres(random_spheres(16, 1), 16));
        lw_world_release(world);
    }
}

Test(crowds, one_obstacle_past_the_limit_is_refused_by_name)
{
    LwDevice *cpu = cpu_with_threads(1);
    Crowd crowd = crowd_of(cpu, 1, 1, 1);
    const LwObstacleDef plane = {sizeof plane, .kind = LW_PLANE};
    crowd.world->envs.items->obstacles.count = MOST_OBSTACLES; /* really adding them takes gigabytes */
    REFUSED(lw_obstacle_add(crowd.world, 0, &plane, &last_error), -1, "has 16777216 obstacles, which is the most");
    crowd.world->envs.items->obstacles.count = 1;
    lw_world_release(crowd.world);
    lw_device_release(cpu);
}

Test(crowds, come_back_when_single_edits_are_undone)
{
    enum { COUNT = 1500, MOST_SLOTS = 2000 };
    for (Devices on = {0}; next_back_end(&on);) {
        Crowd crowd = crowd_of(on.device, COUNT, MOST_SLOTS, 1);
        for (int edits = 3; edits < 1000; edits *= 4) {
            Crowd before = {crowd.device,
                            crowd.world,
                            test_copy(crowd.poses, sizeof(float[MOST_SLOTS][7])),
                            test_copy(crowd.present, MOST_SLOTS),
                            test_copy(crowd.enabled, MOST_SLOTS),
                            crowd.slots};
            int slot = 0;
            OK(lw_world_begin_edits(crowd.world, &last_error));
            for (int edit = 0; edit < edits; edit++) {
                slot = edit_one(&crowd, MOST_SLOTS, 1);
                if (edit % 2)
                    commit(&crowd);
            }
            OK(lw_world_undo_edits(crowd.world, &last_error));
            crowd = before;
            commit(&crowd);
            cr_assert_eq(lw_world_slot_count(crowd.world, 0), COUNT);
            check_answers(&crowd, slot);
        }
        lw_world_release(crowd.world);
    }
}
