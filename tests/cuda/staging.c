/* Host arrays that go through the GPU in chunks answer as the same arrays do in device memory. */
#include "fixture.h"

/* The simulator is given so little memory that small batches take many chunks. */
#ifdef LEEWAY_SIM
enum { SCALE = 1 };
#else
enum { SCALE = 40 };
#endif

/* Shrinks the simulated GPU until only this much of its memory is free. */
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

/* The array itself, or a copy of it on the GPU. */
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

/* 0, 1, ... period - 1, 0, 1, ... */
static int32_t *counting(int64_t count, int32_t period)
{
    int32_t *values = present(calloc((size_t)count, sizeof(int32_t)));
    for (int64_t i = 0; i < count; i++)
        values[i] = (int32_t)(i % period);
    return values;
}

static LwWorld *load_stations(void)
{
    LwDevice *device = open_gpu();
    LwWorld *world = present(lw_world_load(device, SOURCE_DIR "/data/stations.json", &failure));
    lw_device_release(device);
    cr_assert(lw_world_env_count(world) > 1);
    return world;
}

static const uint8_t switches[2][3] = {{1, 0, 1}, {0, 1, 1}};

typedef enum MaskShape { MASK_FOR_EACH_SPHERE, MASK_FOR_EACH_SPHERE_AND_STEP, MASK_FOR_EVERY_ROW } MaskShape;

typedef struct Trajectories {
    int64_t count, steps, spheres_per_step;
    MaskShape masks;
} Trajectories;

/* Runs swept queries on random spheres, with every optional input, from host memory and from device memory. */
static void expect_same_from_either_memory(Trajectories shape)
{
    int64_t batch = shape.count, horizon = shape.steps, per_step = shape.spheres_per_step;
    int64_t mask_count = per_step * (shape.masks == MASK_FOR_EACH_SPHERE ? 1 : horizon) *
                         (shape.masks == MASK_FOR_EVERY_ROW ? batch : 1);
    LwWorld *world = load_stations();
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
                           .spheres = lend(spheres, (size_t)count * sizeof(float[4]), memory),
                           .batch = batch,
                           .horizon = horizon,
                           .sphere_count = per_step,
                           .batch_env_idx = lend(envs, (size_t)batch * sizeof *envs, memory),
                           .enable_obs_env = lend(switches, sizeof switches, memory),
                           .enable_env_count = 2,
                           .enable_slot_count = 3,
                           .sphere_mask = lend(masks, (size_t)mask_count * sizeof *masks, memory),
                           .mask_count = mask_count,
                           .dt = lend(dt, (size_t)batch * sizeof *dt, memory),
                           .flags = LW_BUFFER_SWEPT,
                           .memory = (uint32_t)memory,
                           .out_buffer_prim = LW_DEF(LwOutput)};
        buffers[memory] = present(lw_buffer_create(world, &def, &failure));
        OK(lw_query_distance(world, buffers[memory], LW_DEF(LwQueryDef, .max_distance = 0.05f), &failure));
        OK(lw_query_cost(world, buffers[memory], LW_DEF(LwQueryDef, .activation = 0.05f), &failure));
    }
    for (LwChecker checker = LW_CHECKER_COMBINED; checker <= LW_CHECKER_PRIM; checker++) {
        const LwOutput *staged = lw_buffer_output(buffers[LW_MEMORY_HOST], checker),
                       *direct = lw_buffer_output(buffers[LW_MEMORY_DEVICE], checker);
        expect_same("value", staged->value, direct->value, count);
        expect_same("gradient", staged->gradient, direct->gradient, 3 * count);
        expect_same("gradient_next", staged->gradient_next, direct->gradient_next, 3 * count);
        expect_same("obstacle", staged->obstacle, direct->obstacle, count);
        int64_t touching = 0;
        for (int64_t i = 0; i < count; i++)
            touching += staged->value[i] > 0;
        cr_expect(touching > count / 20, "too few spheres have a cost for the comparison to mean much");
    }
    lw_buffer_release(buffers[0]);
    lw_buffer_release(buffers[1]);
    lw_world_release(world);
    free(spheres), free(dt), free(envs), free(masks);
}

Test(staging, batch_larger_than_device_memory_runs_in_overlapping_chunks)
{
    expect_same_from_either_memory(
        (Trajectories){.count = 31 * SCALE, .steps = 5, .spheres_per_step = 29, .masks = MASK_FOR_EACH_SPHERE});
#ifdef LEEWAY_SIM
    cr_expect(sim_counts().most_streams_busy >= 2 && sim_counts().launches > 20);
#endif
}

Test(staging, chunks_split_one_long_trajectory_and_its_masks)
{
    expect_same_from_either_memory((Trajectories){
        .count = 2, .steps = 150 * SCALE, .spheres_per_step = 29, .masks = MASK_FOR_EACH_SPHERE_AND_STEP});
}

Test(staging, every_sphere_has_its_own_environment)
{
    expect_same_from_either_memory(
        (Trajectories){.count = 2500 * SCALE, .steps = 2, .spheres_per_step = 1, .masks = MASK_FOR_EVERY_ROW});
}

enum { TRAJECTORIES = 43 * SCALE, STEPS = 7, ROWS = TRAJECTORIES * STEPS, GOALS = 3, CHOICES = 2, NO_FLAGS = 0 };

typedef LwStatus RobotQuery(const LwWorld *world, LwRobotBuffer *buffer, const LwRobotQueryDef *def, LwError *error);

/* One batch of a robot, bound twice. `buffers` is indexed by LwMemory. */
typedef struct TwinBuffers {
    LwWorld *world;
    LwRobot *robot;
    LwRobotBuffer *buffers[2];
    const LwRobotOutput *staged, *direct;
    float *configs, *goals;
    int32_t *indices;
} TwinBuffers;

static LwRobotBuffer *robot_buffer(const TwinBuffers *twins, uint32_t flags, uint64_t want, LwMemory memory)
{
    static const float bases[2][7] = {{0.1f, 0, 0, 1}, {0, 0.2f, 0, 1}},
                       held[2][4] = {{0, 0, 0.2f, 0.05f}, {0, 0, 0.3f, 0.1f}};
    static const float weights[6] = {1, 2, 3, 4, 5, 6};
    const LwRobotInfo *info = lw_robot_info(twins->robot);
    int32_t tool = lw_robot_find_link(twins->robot, "tool", &failure);
    static int32_t links[2];
    static uint8_t may_touch[2 * 32];
    links[0] = links[1] = tool;
    may_touch[tool - 1] = 1;
    LwRobotBufferDef def = {
        sizeof def,
        .configs = lend(twins->configs, sizeof(float) * 2 * ROWS * (size_t)info->joint_count, memory),
        .batch = TRAJECTORIES,
        .horizon = STEPS,
        .batch_env_idx = lend(twins->indices, TRAJECTORIES * sizeof(int32_t), memory),
        .base_poses = lend(bases, sizeof bases, memory),
        .base_count = 2,
        .attachments = LW_DEF(LwAttachments, .spheres = lend(held, sizeof held, memory),
                              .links = lend(links, sizeof links, memory),
                              .may_touch = lend(may_touch, sizeof may_touch, memory), .env_count = 2, .count = 1),
        .goals = LW_DEF(LwGoals, .poses = lend(twins->goals, sizeof(float) * GOALS * CHOICES * 7, memory),
                        .goal_idx = lend(twins->indices, TRAJECTORIES * sizeof(int32_t), memory),
                        .links = lend(links, sizeof links, memory), .weights = lend(weights, sizeof weights, memory),
                        .goal_count = GOALS, .choice_count = CHOICES),
        .flags = flags,
        .memory = memory,
        .out_buffer = LW_DEF(LwRobotOutput, .want = want)};
    if (memory == LW_MEMORY_HOST)
        leave_device_memory(1 << 20);
    return present(lw_robot_buffer_create(twins->robot, &def, &failure));
}

static TwinBuffers twin_buffers(uint32_t flags, uint64_t want)
{
    TwinBuffers twins = {load_stations()};
    LwDevice *device = open_gpu();
    twins.robot = example_arm(device);
    lw_device_release(device);
    twins.configs = random_floats(2 * ROWS * (size_t)lw_robot_info(twins.robot)->joint_count, 0.0f, 0.7f);
    twins.goals = random_floats(GOALS * CHOICES * 7, 0.1f, 1.0f);
    twins.indices = counting(TRAJECTORIES, 2);
    for (int memory = LW_MEMORY_DEVICE; memory >= LW_MEMORY_HOST; memory--)
        twins.buffers[memory] = robot_buffer(&twins, flags, want, memory);
    twins.staged = lw_robot_buffer_output(twins.buffers[LW_MEMORY_HOST]);
    twins.direct = lw_robot_buffer_output(twins.buffers[LW_MEMORY_DEVICE]);
    return twins;
}

static void query_both(const TwinBuffers *twins, RobotQuery *query)
{
    for (int i = 0; i < 2; i++)
        OK(query(twins->world, twins->buffers[i], LW_DEF(LwRobotQueryDef, .activation = 0.02f), &failure));
}

static void release_twins(TwinBuffers *twins)
{
    lw_robot_buffer_release(twins->buffers[0]);
    lw_robot_buffer_release(twins->buffers[1]);
    lw_robot_release(twins->robot);
    lw_world_release(twins->world);
    free(twins->configs), free(twins->goals), free(twins->indices);
}

#define EXPECT_SAME(field, words) expect_same(#field, twins.staged->field, twins.direct->field, (int64_t)ROWS *(words))

Test(staging, every_robot_array_survives_chunking)
{
    TwinBuffers twins = twin_buffers(LW_ROBOT_SWEPT, LW_WANT_PARTS | LW_WANT_GRADIENT | LW_WANT_CONTACTS |
                                                         LW_WANT_LIMITS | LW_WANT_LINK_POSES | LW_WANT_SPHERES);
    const LwRobotInfo *info = lw_robot_info(twins.robot);
    query_both(&twins, lw_robot_distance);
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
    cr_expect(isfinite(twins.staged->value[ROWS - 1]));
    release_twins(&twins);
}

static LwStatus goal_cost(const LwWorld *world, LwRobotBuffer *buffer, const LwRobotQueryDef *def, LwError *error)
{
    (void)world;
    return lw_robot_goal_cost(buffer, def, error);
}

Test(staging, goals_survive_chunking)
{
    TwinBuffers twins = twin_buffers(NO_FLAGS, LW_WANT_GRADIENT | LW_WANT_GOAL_CHOICE | LW_WANT_SPHERES);
    query_both(&twins, goal_cost);
    EXPECT_SAME(value, 1);
    EXPECT_SAME(gradient, lw_robot_info(twins.robot)->joint_count);
    EXPECT_SAME(goal_choice, 1);
    cr_expect(isfinite(twins.staged->value[ROWS - 1]));
    release_twins(&twins);
}

Test(staging, edges_answer_alike_from_either_memory)
{
    TwinBuffers twins = twin_buffers(LW_ROBOT_EDGES, LW_WANT_FRACTION);
    query_both(&twins, lw_robot_edges);
    EXPECT_SAME(value, 1);
    EXPECT_SAME(fraction, 1);
    release_twins(&twins);
}
