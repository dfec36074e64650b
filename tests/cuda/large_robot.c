/* A robot of the most spheres that there may be. Its workspace does not fit shared memory, so its rows go in several
 * launches, as many at a time as there is working memory for. */
#include "fixture.h"

/* A level plate of beads on two slides along z, with a bead on its axis; and one more bead on the base, under that. */
enum { PLATE_X = 255, PLATE_Y = 257, PLATE_BEADS = PLATE_X * PLATE_Y, JOINTS = 2, ENTRIES = 3, STEPS = 3 };
enum { ROWS = ENTRIES * STEPS };
static const float pitch = 0.004f, bead_radius = 0.001f, ball_radius = 0.05f;
/* Each environment has a ball on the axis, at this height. */
static const float ball_heights[] = {1.0f, 0.7f};
static const int32_t envs[ENTRIES] = {1, 0, 1};

static LwRobot *plate_robot(LwDevice *device)
{
    float(*beads)[4] = present(calloc(PLATE_BEADS, sizeof *beads));
    for (int i = 0; i < PLATE_BEADS; i++) {
        int x = i / PLATE_Y - PLATE_X / 2, y = i % PLATE_Y - PLATE_Y / 2;
        memcpy(beads[i], (float[4]){(float)x * pitch, (float)y * pitch, 0, bead_radius}, sizeof beads[i]);
    }
    LwModel *model = present(lw_model_create(NULL, &failure));
    OK(lw_model_add_link(
        model, LW_DEF(LwLinkDef, .name = "base", .sphere_count = 1, .spheres = (float[4]){0, 0, 0, bead_radius}),
        &failure));
    LwLinkDef slide = {sizeof slide,      .name = "lift", .parent = "base", .type = LW_JOINT_PRISMATIC,
                       .axis = {0, 0, 1}, .upper = 2};
    OK(lw_model_add_link(model, &slide, &failure));
    slide.name = "plate", slide.parent = "lift", slide.sphere_count = PLATE_BEADS, slide.spheres = beads[0];
    OK(lw_model_add_link(model, &slide, &failure));
    LwRobot *robot = present(lw_robot_create(device, model, NULL, &failure));
    lw_model_release(model);
    free(beads);
    return robot;
}

static LwWorld *world_of_balls(LwDevice *device)
{
    LwWorld *world = present(lw_world_create(device, LW_DEF(LwWorldDef, .env_count = 2), &failure));
    for (int env = 0; env < 2; env++) {
        LwObstacleDef ball = {sizeof ball, .kind = LW_SPHERE, .pose = {0, 0, ball_heights[env], 1},
                              .radius = ball_radius};
        cr_assert_eq(lw_obstacle_add(world, env, &ball, &failure), 0);
    }
    OK(lw_world_commit(world, &failure));
    return world;
}

/* The library takes an eighth of what is free, so this leaves it room for two or three rows. */
static void leave_little_memory(void)
{
#ifdef LEEWAY_SIM
    size_t free_bytes = 0, total_bytes = 0;
    CUDA(cudaMemGetInfo(&free_bytes, &total_bytes));
    sim_settings()->memory_bytes = total_bytes - free_bytes + ((size_t)4 << 20);
#endif
}

Test(large_robot, distances_and_gradients_are_right_in_every_launch)
{
    LwDevice *device = open_gpu();
    LwRobot *robot = plate_robot(device);
    LwWorld *world = world_of_balls(device);
    float configs[ROWS][JOINTS];
    for (int row = 0; row < ROWS; row++)
        configs[row][0] = 0.02f, configs[row][1] = 0.07f * (float)row;
    LwRobotBufferDef def = {sizeof def,
                            on_gpu(configs, sizeof configs),
                            ENTRIES,
                            STEPS,
                            on_gpu(envs, sizeof envs),
                            .memory = LW_MEMORY_DEVICE,
                            .out_buffer = LW_DEF(LwRobotOutput, .want = LW_WANT_PARTS | LW_WANT_GRADIENT)};
    leave_little_memory();
    LwRobotBuffer *buffer = present(lw_robot_buffer_create(robot, &def, &failure));
#ifdef LEEWAY_SIM
    int64_t launches = sim_counts().launches;
#endif
    OK(lw_robot_distance(world, buffer, NULL, &failure));
#ifdef LEEWAY_SIM
    cr_expect_geq(sim_counts().launches - launches, 3);
#endif

    const LwRobotOutput *out = lw_robot_buffer_output(buffer);
    for (int row = 0; row < ROWS; row++) {
        float height = configs[row][0] + configs[row][1], to_base = height - 2 * bead_radius;
        float to_ball = ball_heights[envs[row / STEPS]] - height - ball_radius - bead_radius;
        EXPECT_NEAR(first_float(out->value_world + row), to_ball);
        EXPECT_NEAR(first_float(out->value_self + row), to_base);
        EXPECT_NEAR(first_float(out->gradient + (ptrdiff_t)row * JOINTS), to_ball < to_base ? -1 : 1);
    }
    lw_robot_buffer_release(buffer);
    lw_world_release(world);
    lw_robot_release(robot);
    lw_device_release(device);
}

Test(large_robot, an_edge_is_blocked_where_the_plate_meets_the_ball)
{
    LwDevice *device = open_gpu();
    LwRobot *robot = plate_robot(device);
    LwWorld *world = world_of_balls(device);
    /* Each lifts the plate from 0.1 to 0.8, which is into the lower ball only. */
    const float edges[ENTRIES][2][JOINTS] = {{{0.1f, 0}, {0.8f, 0}}, {{0.1f, 0}, {0.8f, 0}}, {{0, 0.1f}, {0.4f, 0.4f}}};
    LwRobotBufferDef def = {sizeof def,
                            edges[0][0],
                            ENTRIES,
                            .batch_env_idx = envs,
                            .flags = LW_ROBOT_EDGES,
                            .out_buffer = LW_DEF(LwRobotOutput, .want = LW_WANT_FRACTION)};
    leave_little_memory();
    LwRobotBuffer *buffer = present(lw_robot_buffer_create(robot, &def, &failure));
    OK(lw_robot_edges(world, buffer, NULL, &failure));

    const LwRobotOutput *out = lw_robot_buffer_output(buffer);
    const float touch = (ball_heights[1] - ball_radius - bead_radius - 0.1f) / 0.7f, tolerance = 0.001f / 0.7f;
    for (int edge = 0; edge < ENTRIES; edge++) {
        cr_expect_eq(out->value[edge], envs[edge] == 1);
        if (envs[edge] == 1)
            cr_expect(out->fraction[edge] <= touch && out->fraction[edge] > touch - tolerance, "%g",
                      out->fraction[edge]);
    }
    lw_robot_buffer_release(buffer);
    lw_world_release(world);
    lw_robot_release(robot);
    lw_device_release(device);
}
