/* Host arrays that go through the GPU in chunks answer as the same arrays do in device memory. */
#include "fixture.h"

#include <sys/mman.h>

/* The simulator is given so little memory that small batches take many chunks. */
#ifdef LEEWAY_SIM
enum { SCALE = 1 };
#else
enum { SCALE = 40 };
#endif

static void leave_device_memory(size_t bytes)
{
#ifdef LEEWAY_SIM
    size_t free_bytes = 0, total_bytes = 0;
    CUDA(cudaMemGetInfo(&free_bytes, &total_bytes));
    sim_settings()->memory_bytes = total_bytes - free_bytes + bytes;
#else
    (void)bytes;
#endif
}

static void *lend(const void *array, size_t bytes, LwMemory memory)
{
    return memory == LW_MEMORY_HOST ? (void *)array : on_gpu(array, bytes);
}

/* Words that differ must be floats within rounding: which spheres share a warp may change the order of a sum. */
static void expect_same(const char *name, const void *on_host, const void *on_device, int64_t words)
{
    const float *staged = on_host;
    float *direct = present(calloc((size_t)words, sizeof(float)));
    transfer(direct, on_device, (size_t)words * sizeof(float));
    int64_t wrong = 0;
    for (int64_t i = 0; i < words; i++)
        wrong += memcmp(staged + i, direct + i, sizeof(float)) != 0 &&
                 !(isnormal(direct[i]) && fabsf(staged[i] - direct[i]) <= 1e-5f * (1 + fabsf(direct[i])));
    cr_expect(wrong == 0, "%s: %lld of %lld differ", name, (long long)wrong, (long long)words);
    free(direct);
}

static int32_t *counting(int64_t count, int32_t period)
{
    int32_t *values = present(calloc((size_t)count, sizeof(int32_t)));
    for (int64_t i = 0; i < count; i++)
        values[i] = (int32_t)(i % period);
    return values;
}

static LwWorld *stations(void)
{
    LwDevice *device = lw_device_create(LW_DEF(LwDeviceDef, .name = "cuda"), &failure);
    LwWorld *world = present(lw_world_load(device, SOURCE_DIR "/data/stations.json", &failure));
    lw_device_release(device);
    cr_assert(lw_world_env_count(world) > 1);
    return world;
}

static const uint8_t switches[2][3] = {{1, 0, 1}, {0, 1, 1}};

static void compare_spheres(int64_t batch, int64_t horizon, int64_t per_step, int64_t mask_count)
{
    LwWorld *world = stations();
    int64_t count = batch * horizon * per_step;
    float *spheres = random_floats((size_t)count * 4, 0.0f, 0.8f), *dt = random_floats((size_t)batch, 0.1f, 1.0f);
    for (int64_t i = 0; i < count; i++)
        spheres[4 * i + 3] *= 0.1f;
    int32_t *envs = counting(batch, lw_world_env_count(world)), *masks = counting(mask_count, 3);
    LwCollisionBuffer *buffers[2];
    for (int memory = LW_MEMORY_DEVICE; memory >= LW_MEMORY_HOST; memory--) {
        if (memory == LW_MEMORY_HOST)
            leave_device_memory(100 << 10);
        LwBufferDef def = {sizeof def,
                           lend(spheres, (size_t)count * 16, memory),
                           batch,
                           horizon,
                           per_step,
                           .batch_env_idx = lend(envs, (size_t)batch * 4, memory),
                           .enable_obs_env = lend(switches, sizeof switches, memory),
                           .enable_env_count = 2,
                           .enable_slot_count = 3,
                           .sphere_mask = lend(masks, (size_t)mask_count * 4, memory),
                           .mask_count = mask_count,
                           .dt = lend(dt, (size_t)batch * 4, memory),
                           .flags = LW_BUFFER_SWEPT,
                           .memory = (uint32_t)memory,
                           .out_buffer_prim = LW_DEF(LwOutput)};
        buffers[memory] = present(lw_buffer_create(world, &def, &failure));
        OK(lw_query_distance(world, buffers[memory], LW_DEF(LwQueryDef, .max_distance = 0.05f), &failure));
        OK(lw_query_cost(world, buffers[memory], LW_DEF(LwQueryDef, .activation = 0.05f), &failure));
    }
    for (LwChecker checker = LW_CHECKER_COMBINED; checker <= LW_CHECKER_PRIM; checker++) {
        const LwOutput *staged = lw_buffer_output(buffers[0], checker), *direct = lw_buffer_output(buffers[1], checker);
        expect_same("value", staged->value, direct->value, count);
        expect_same("gradient", staged->gradient, direct->gradient, 3 * count);
        expect_same("gradient_next", staged->gradient_next, direct->gradient_next, 3 * count);
        expect_same("obstacle", staged->obstacle, direct->obstacle, count);
        int64_t touching = 0;
        for (int64_t i = 0; i < count; i++)
            touching += staged->value[i] > 0;
        cr_expect(touching > count / 20);
    }
    lw_buffer_release(buffers[0]);
    lw_buffer_release(buffers[1]);
    lw_world_release(world);
    free(spheres), free(dt), free(envs), free(masks);
}

Test(staging, batch_larger_than_device_memory_runs_in_overlapping_chunks)
{
    compare_spheres(31 * SCALE, 5, 29, 29);
#ifdef LEEWAY_SIM
    cr_expect(sim_counts().most_streams_busy >= 2 && sim_counts().launches > 20);
#endif
}

Test(staging, chunks_split_one_long_trajectory_and_its_masks)
{
    compare_spheres(2, 150 * SCALE, 29, 150 * SCALE * 29);
}

Test(staging, every_sphere_has_its_own_environment)
{
    compare_spheres(2500 * SCALE, 2, 1, 2500 * SCALE * 2);
}

enum { CONFIGS = 43 * SCALE, STEPS = 7, ROWS = CONFIGS * STEPS, GOALS = 3 };

typedef LwStatus RobotQuery(const LwWorld *world, LwRobotBuffer *buffer, const LwRobotQueryDef *def, LwError *error);

typedef struct RobotPair {
    LwWorld *world;
    LwRobot *robot;
    LwRobotBuffer *buffers[2];
    const LwRobotOutput *staged, *direct;
    float *configs, *goals;
    int32_t *indices;
} RobotPair;

static LwRobotBuffer *robot_buffer(const RobotPair *pair, uint32_t flags, uint64_t want, LwMemory memory)
{
    static const float bases[2][7] = {{0.1f, 0, 0, 1}, {0, 0.2f, 0, 1}},
                       held[2][4] = {{0, 0, 0.2f, 0.05f}, {0, 0, 0.3f, 0.1f}};
    static const float weights[6] = {1, 2, 3, 4, 5, 6};
    const LwRobotInfo *info = lw_robot_info(pair->robot);
    int32_t tool = lw_robot_find_link(pair->robot, "tool", &failure);
    static int32_t links[2];
    static uint8_t may_touch[2 * 32];
    links[0] = links[1] = tool;
    may_touch[tool - 1] = 1;
    LwRobotBufferDef def = {
        sizeof def,
        lend(pair->configs, sizeof(float) * 2 * ROWS * (size_t)info->joint_count, memory),
        CONFIGS,
        STEPS,
        .batch_env_idx = lend(pair->indices, CONFIGS * sizeof(int32_t), memory),
        .base_poses = lend(bases, sizeof bases, memory),
        .base_count = 2,
        .attachments = LW_DEF(LwAttachments, .spheres = lend(held, sizeof held, memory),
                              .links = lend(links, sizeof links, memory),
                              .may_touch = lend(may_touch, sizeof may_touch, memory), .env_count = 2, .count = 1),
        .goals = LW_DEF(LwGoals, .poses = lend(pair->goals, sizeof(float) * GOALS * 2 * 7, memory),
                        .goal_idx = lend(pair->indices, CONFIGS * sizeof(int32_t), memory),
                        .links = lend(links, sizeof links, memory), .weights = lend(weights, sizeof weights, memory),
                        .goal_count = GOALS, .choice_count = 2),
        .flags = flags,
        .memory = memory,
        .out_buffer = LW_DEF(LwRobotOutput, .want = want)};
    if (memory == LW_MEMORY_HOST)
        leave_device_memory(1 << 20);
    return present(lw_robot_buffer_create(pair->robot, &def, &failure));
}

static RobotPair robot_pair(uint32_t flags, uint64_t want)
{
    RobotPair pair = {stations()};
    LwDevice *device = lw_device_create(LW_DEF(LwDeviceDef, .name = "cuda"), &failure);
    pair.robot = example_arm(device);
    lw_device_release(device);
    pair.configs = random_floats(2 * ROWS * (size_t)lw_robot_info(pair.robot)->joint_count, 0.0f, 0.7f);
    pair.goals = random_floats(GOALS * 2 * 7, 0.1f, 1.0f);
    pair.indices = counting(CONFIGS, 2);
    for (int memory = LW_MEMORY_DEVICE; memory >= LW_MEMORY_HOST; memory--)
        pair.buffers[memory] = robot_buffer(&pair, flags, want, memory);
    pair.staged = lw_robot_buffer_output(pair.buffers[LW_MEMORY_HOST]);
    pair.direct = lw_robot_buffer_output(pair.buffers[LW_MEMORY_DEVICE]);
    return pair;
}

static void query_both(const RobotPair *pair, RobotQuery *query)
{
    for (int i = 0; i < 2; i++)
        OK(query(pair->world, pair->buffers[i], LW_DEF(LwRobotQueryDef, .activation = 0.02f), &failure));
}

static void release_pair(RobotPair *pair)
{
    lw_robot_buffer_release(pair->buffers[0]);
    lw_robot_buffer_release(pair->buffers[1]);
    lw_robot_release(pair->robot);
    lw_world_release(pair->world);
    free(pair->configs), free(pair->goals), free(pair->indices);
}

#define EXPECT_SAME(field, words) expect_same(#field, pair.staged->field, pair.direct->field, (int64_t)ROWS *(words))

Test(staging, every_robot_array_survives_chunking)
{
    RobotPair pair = robot_pair(LW_ROBOT_SWEPT, LW_WANT_PARTS | LW_WANT_GRADIENT | LW_WANT_CONTACTS | LW_WANT_LIMITS |
                                                    LW_WANT_LINK_POSES | LW_WANT_SPHERES);
    const LwRobotInfo *info = lw_robot_info(pair.robot);
    query_both(&pair, lw_robot_distance);
    EXPECT_SAME(value, 1);
    EXPECT_SAME(value_world, 1);
    EXPECT_SAME(value_self, 1);
    EXPECT_SAME(gradient, info->joint_count);
    EXPECT_SAME(gradient_next, info->joint_count);
    EXPECT_SAME(world_contact, 2);
    EXPECT_SAME(self_contact, 2);
    EXPECT_SAME(outside_limits, 1);
    EXPECT_SAME(link_poses, 7 * info->link_count);
    EXPECT_SAME(spheres, 4 * info->sphere_count);
    cr_expect(isfinite(pair.staged->value[ROWS - 1]));
    release_pair(&pair);
}

static LwStatus goal_cost(const LwWorld *world, LwRobotBuffer *buffer, const LwRobotQueryDef *def, LwError *error)
{
    (void)world;
    return lw_robot_goal_cost(buffer, def, error);
}

Test(staging, goals_survive_chunking)
{
    RobotPair pair = robot_pair(0, LW_WANT_GRADIENT | LW_WANT_GOAL_CHOICE | LW_WANT_SPHERES);
    query_both(&pair, goal_cost);
    EXPECT_SAME(value, 1);
    EXPECT_SAME(gradient, lw_robot_info(pair.robot)->joint_count);
    EXPECT_SAME(goal_choice, 1);
    cr_expect(isfinite(pair.staged->value[ROWS - 1]));
    release_pair(&pair);
}

Test(staging, edges_answer_alike_from_either_memory)
{
    RobotPair pair = robot_pair(LW_ROBOT_EDGES, LW_WANT_FRACTION);
    query_both(&pair, lw_robot_edges);
    EXPECT_SAME(value, 1);
    EXPECT_SAME(fraction, 1);
    release_pair(&pair);
}

/* The simulator runs only each grid's last blocks here, and pages that are never touched cost nothing. */
static void run_only_last_blocks(void)
{
#ifdef LEEWAY_SIM
    sim_settings()->last_blocks = 2;
    sim_settings()->memory_bytes = (size_t)80 << 30;
#endif
}

Test(huge, more_than_two_to_the_31_spheres_index_correctly)
{
    const int64_t per_batch = 1 << 20, batch = 2049, last = batch * per_batch - 1;
    run_only_last_blocks();
    float *spheres = NULL, *values = NULL;
    if (cudaMalloc((void **)&spheres, (size_t)(last + 1) * 16) || cudaMalloc((void **)&values, (size_t)(last + 1) * 4))
        cr_skip_test("needs 41 GB of device memory");
    Scene scene = scene_open("cuda", 0);
    cr_assert_eq(lw_world_duplicate_env(scene.world, 0, &failure), 1);
    OK(lw_obstacle_move(scene.world, 1, 0, (float[7]){1, 0, 0, 1}, &failure));
    OK(lw_world_commit(scene.world, &failure));
    static const int32_t envs[2049] = {[2048] = 1};
    transfer(spheres + 4 * last, probe_sphere, sizeof probe_sphere);
    OK(lw_buffer_bind(
        scene.buffer,
        LW_DEF(LwBufferDef, .spheres = spheres, .batch = batch, .sphere_count = per_batch,
               .batch_env_idx = on_gpu(envs, sizeof envs), .memory = LW_MEMORY_DEVICE,
               .out_buffer = LW_DEF(LwOutput, .value = values, .omit = LW_OMIT_GRADIENT | LW_OMIT_OBSTACLE)),
        &failure));
    OK(scene_launch(&scene));
    EXPECT_NEAR(first_float(values + last), BALL_DISTANCE - 1);
    scene_close(&scene);
}

Test(huge, host_array_of_more_than_two_to_the_31_bytes_indexes_correctly)
{
    const int64_t count = ((int64_t)1 << 27) + 5;
    size_t bytes = (size_t)count * 16;
    run_only_last_blocks();
    float *spheres = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    cr_assert(spheres != MAP_FAILED);
    madvise(spheres, bytes, MADV_HUGEPAGE);
    memcpy(spheres + 4 * (count - 1), probe_sphere, sizeof probe_sphere);
    Scene scene = scene_open("cuda", 0);
    OK(lw_buffer_bind(scene.buffer,
                      LW_DEF(LwBufferDef, .spheres = spheres, .batch = count,
                             .out_buffer = LW_DEF(LwOutput, .omit = LW_OMIT_GRADIENT | LW_OMIT_OBSTACLE)),
                      &failure));
    OK(scene_launch(&scene));
    const float *values = lw_buffer_output(scene.buffer, LW_CHECKER_COMBINED)->value;
    EXPECT_NEAR(values[count - 1], BALL_DISTANCE);
    EXPECT_NEAR(values[count - 2], -0.5f);
    scene_close(&scene);
    munmap(spheres, bytes);
}
