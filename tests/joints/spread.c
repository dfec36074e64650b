/* Two arms kilometres apart, where no one anchor is near both. An arm's places are floats, and so are the walls'. */
#include "tree.h"

enum { SEGMENTS = 6, POSES = 40 };
#define RADIUS 0.05f

/* A chain of hinges with a bead at its end, which is a sphere or a solid. */
static LwModel *chain(bool solid)
{
    LwModel *model = lw_model_create(NULL, &last_error);
    const char *names[] = {"0", "1", "2", "3", "4", "5", "6"};
    OK(lw_model_add_link(model, LW_DEF(LwLinkDef, .name = names[0]), &last_error));
    for (int i = 1; i <= SEGMENTS; i++) {
        bool bead = i == SEGMENTS && !solid;
        OK(lw_model_add_link(model,
                             LW_DEF(LwLinkDef, .name = names[i], .parent = names[i - 1], .type = LW_JOINT_CONTINUOUS,
                                    .pose = {i > 1 ? 0.25f : 0}, .axis = {0, 0, 1}, .sphere_count = bead,
                                    .spheres = bead ? (float[]){0.25f, 0, 0, RADIUS} : NULL),
                             &last_error));
    }
    if (solid)
        OK(lw_model_add_shape(model, names[SEGMENTS],
                              LW_DEF(LwObstacleDef, .kind = LW_SPHERE, .pose = {0.25f}, .radius = RADIUS),
                              &last_error));
    return model;
}

/* The first arm stands at the origin. The second is `apart` along x, by its mount or by a planar joint. */
static LwModel *two_chains(bool solid, bool slides, float apart)
{
    LwModel *model = lw_model_create(NULL, &last_error), *part = chain(solid);
    OK(lw_model_mount(model, LW_DEF(LwMountDef, .part = part, .prefix = "near/"), &last_error));
    OK(lw_model_mount(model,
                      LW_DEF(LwMountDef, .part = part, .prefix = "far/", .pose = {slides ? 0 : apart},
                             .type = slides ? LW_JOINT_PLANAR : LW_JOINT_FIXED),
                      &last_error));
    lw_model_release(part);
    return model;
}

static double bead_x(const float *angles)
{
    double x = 0, heading = 0;
    for (int i = 0; i < SEGMENTS; i++)
        x += 0.25 * cos(heading += angles[i]);
    return x;
}

/* Each row has an environment with a wall that one of the beads overlaps by 0.03 mm, or clears by `gap`. */
static void check_grazes(LwDevice *device, bool solid, bool slides, float apart, double gap)
{
    LwRobot *robot = robot_of(device, two_chains(solid, slides, apart));
    const int width = lw_robot_info(robot)->joint_count;
    float *configs = ARRAY(float, POSES *width), *edges = ARRAY(float, 2 * POSES * width);
    int32_t envs[POSES];
    double exact[POSES];
    LwWorld *world = lw_world_create(device, LW_DEF(LwWorldDef, .env_count = POSES), &last_error);
    for (int row = 0; row < POSES; row++) {
        float *config = configs + row * width, *far = config + width - SEGMENTS;
        for (int i = 0; i < SEGMENTS; i++)
            config[i] = (float)random_in(-0.5, 0.5), far[i] = (float)random_in(-0.5, 0.5);
        if (slides)
            config[SEGMENTS] = apart;
        bool at_far = row / 2 % 2;
        double front = bead_x(at_far ? far : config) + RADIUS, base = at_far ? apart : 0;
        exact[row] = row % 2 ? gap : -3e-5;
        float thickness = (float)(2 * (2 - front - exact[row]));
        cr_assert(lw_obstacle_add(
                      world, envs[row] = row,
                      LW_DEF(LwObstacleDef, .kind = LW_CUBOID, .pose = {(float)base + 2}, .dims = {thickness, 4, 1}),
                      &last_error) >= 0);
        for (int end = 0; end < 2; end++)
            memcpy(edges + (2 * row + end) * width, config, sizeof(float) * (size_t)width);
    }
    OK(lw_world_commit(world, &last_error));

    LwRobotBufferDef rows = {.configs = configs, .batch = POSES, .batch_env_idx = envs};
    LwRobotBuffer *still = buffer_of(robot, rows, 0);
    rows.size = sizeof rows;
    rows.out_buffer = LW_DEF(LwRobotOutput, .contact_capacity = 2);
    LwRobotBuffer *listed = lw_robot_buffer_create(robot, &rows, &last_error);
    LwRobotBuffer *moving = buffer_of(
        robot, (LwRobotBufferDef){.configs = edges, .batch = POSES, .batch_env_idx = envs, .flags = LW_ROBOT_EDGES}, 0);
    const float *values = lw_robot_buffer_output(still)->value;
    OK(lw_robot_distance(world, still, NULL, &last_error));
    OK(lw_robot_contacts(world, listed, LW_DEF(LwRobotQueryDef, .margin = 0.1f), &last_error));
    for (int row = 0; row < POSES; row++) {
        NEAR(values[row], exact[row] - gap / 2, gap / 2 + ACCURACY);
        NEAR(lw_robot_buffer_output(listed)->contact_distance[2 * row], exact[row] - gap / 2, gap / 2 + ACCURACY);
    }
    OK(lw_robot_edges(world, moving, LW_DEF(LwRobotQueryDef, .tolerance = 2e-4f), &last_error));
    for (int mode = 0; mode < 2; mode++) {
        OK((mode ? lw_robot_cost : lw_robot_collide)(world, still, NULL, &last_error));
        for (int row = 0; row < POSES; row++)
            cr_assert((values[row] > 0) == (exact[row] < 0) &&
                          lw_robot_buffer_output(moving)->value[row] == (exact[row] < 0),
                      "%g m apart, mode %d, row %d", apart, mode, row);
    }
    lw_robot_buffer_release(still);
    lw_robot_buffer_release(listed);
    lw_robot_buffer_release(moving);
    lw_robot_release(robot);
    lw_world_release(world);
}

Test(spread, an_overlap_never_reads_as_free_however_far_apart_two_arms_are)
{
    for (Devices on = {0}; next_back_end(&on);)
        for (int i = 0; i < 4; i++) {
            check_grazes(on.device, i / 2, i % 2, 200, 0.6e-3);
            check_grazes(on.device, i / 2, i % 2, 5000, 15e-3);
        }
}
