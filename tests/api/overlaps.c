/* Arrays that would be overwritten or dropped without a word are refused when they are bound. */
#include "support/query.h"

/* Each array has a room of its own, and is placed in the middle of it. */
enum {
    BATCH = 3,
    STEPS = 2,
    ROWS = BATCH * STEPS,
    JOINTS = 2,
    LINKS = 3,
    SPHERES = 1,
    ROOM_WORDS = 512,
    MOST_ARRAYS = 32
};

typedef struct Array {
    const char *name;
    void *field; /* the address of its pointer in the definition */
    int words;   /* of four bytes, rounded up */
    bool is_result;
} Array;

typedef struct Bound {
    LwCollisionBuffer *spheres;
    LwRobotBuffer *robot;
    const void *def;
} Bound;

static LwStatus bind(Bound bound)
{
    return bound.spheres ? lw_buffer_bind(bound.spheres, bound.def, &last_error)
                         : lw_robot_buffer_bind(bound.robot, bound.def, &last_error);
}

static float rooms[MOST_ARRAYS][ROOM_WORDS];

static float *home_of(int index)
{
    return rooms[index] + ROOM_WORDS / 2;
}

static void place(Array array, float *start)
{
    memcpy(array.field, &start, sizeof start);
}

/* Moves each result up against either end of each other array, and then one word into it. */
static void expect_every_overlap_refused(Bound bound, const Array *arrays, int count)
{
    for (int i = 0; i < count; i++)
        place(arrays[i], home_of(i));
    for (int moved = 0; moved < count; moved++) {
        for (int other = 0; arrays[moved].is_result && other < count; other++) {
            for (int shared = 0; other != moved && shared < 2; shared++) {
                float *starts[] = {home_of(other) - arrays[moved].words + shared,
                                   home_of(other) + arrays[other].words - shared};
                for (int side = 0; side < 2; side++) {
                    place(arrays[moved], starts[side]);
                    if (!shared) {
                        OK(bind(bound));
                        continue;
                    }
                    REFUSED(bind(bound), LW_ERROR_ARGUMENT, "overlaps");
                    cr_assert(strstr(last_error.message, arrays[moved].name) &&
                                  strstr(last_error.message, arrays[other].name),
                              "%s", last_error.message);
                }
            }
        }
        place(arrays[moved], home_of(moved));
    }
}

#define INPUT(owner, name, words)          \
    {                                      \
#name, &(owner).name, words, false \
    }
#define RESULT(owner, name, words)        \
    {                                     \
#name, &(owner).name, words, true \
    }

typedef struct Handles {
    LwDevice *device;
    LwWorld *world;
    LwRobot *robot;
    LwCollisionBuffer *buffer;
    LwRobotBuffer *robot_buffer;
} Handles;

static Handles handles;

static void open_handles(void)
{
    LwModel *model = lw_model_create(NULL, &last_error);
    OK(lw_model_add_link(model, LW_DEF(LwLinkDef, .name = "base"), &last_error));
    OK(lw_model_add_link(model, LW_DEF(LwLinkDef, .name = "arm", .parent = "base", .type = LW_JOINT_CONTINUOUS),
                         &last_error));
    OK(lw_model_add_link(model,
                         LW_DEF(LwLinkDef, .name = "hand", .parent = "arm", .type = LW_JOINT_CONTINUOUS,
                                .spheres = (float[4]){1, 0, 0, 0.1f}, .sphere_count = SPHERES),
                         &last_error));
    handles.device = cpu_with_threads(1);
    handles.world = lw_world_create(handles.device, NULL, &last_error);
    handles.robot = lw_robot_create(handles.device, model, NULL, &last_error);
    handles.buffer = lw_buffer_create(handles.world, NULL, &last_error);
    handles.robot_buffer = lw_robot_buffer_create(handles.robot, NULL, &last_error);
    cr_assert(handles.buffer && handles.robot_buffer, "%s", last_error.message);
    lw_model_release(model);
}

static void close_handles(void)
{
    lw_robot_buffer_release(handles.robot_buffer);
    lw_buffer_release(handles.buffer);
    lw_robot_release(handles.robot);
    lw_world_release(handles.world);
    lw_device_release(handles.device);
}

TestSuite(overlaps, .init = open_handles, .fini = close_handles);

Test(overlaps, no_result_of_spheres_may_overlap_another_array)
{
    LwOutput all = {sizeof all}, mesh = {sizeof mesh};
    LwBufferDef def = {sizeof def,
                       .batch = BATCH,
                       .horizon = STEPS,
                       .enable_env_count = 2,
                       .enable_slot_count = 4,
                       .mask_count = ROWS,
                       .flags = LW_BUFFER_SWEPT,
                       .out_buffer = &all,
                       .out_buffer_mesh = &mesh};
    const Array arrays[] = {INPUT(def, spheres, 4 * ROWS),
                            INPUT(def, batch_env_idx, BATCH),
                            INPUT(def, enable_obs_env, 2),
                            INPUT(def, sphere_mask, ROWS),
                            INPUT(def, dt, BATCH),
                            RESULT(all, value, ROWS),
                            RESULT(all, gradient, 3 * ROWS),
                            RESULT(all, gradient_next, 3 * ROWS),
                            RESULT(all, obstacle, ROWS),
                            RESULT(mesh, value, ROWS),
                            RESULT(mesh, gradient, 3 * ROWS),
                            RESULT(mesh, gradient_next, 3 * ROWS),
                            RESULT(mesh, obstacle, ROWS)};
    expect_every_overlap_refused((Bound){.spheres = handles.buffer, .def = &def}, arrays, LENGTH(arrays));
    def.out_buffer_mesh = &all;
    REFUSED(lw_buffer_bind(handles.buffer, &def, &last_error), LW_ERROR_ARGUMENT,
            "out_buffer_mesh.value overlaps value");
}

Test(overlaps, no_result_of_a_robot_may_overlap_another_array)
{
    enum { HELD = 4, GOALS = 2 };
    LwRobotOutput out = {sizeof out};
    LwAttachments held = {sizeof held, .env_count = 1, .count = HELD};
    LwGoals goals = {sizeof goals, .goal_count = GOALS};
    LwRobotBufferDef def = {
        sizeof def,      .batch = BATCH,       .horizon = STEPS, .enable_env_count = 1,   .enable_slot_count = 4,
        .base_count = 2, .attachments = &held, .goals = &goals,  .flags = LW_ROBOT_SWEPT, .out_buffer = &out};
    const Array arrays[] = {INPUT(def, configs, JOINTS * ROWS),
                            INPUT(def, batch_env_idx, BATCH),
                            INPUT(def, enable_obs_env, 1),
                            INPUT(def, sphere_mask, SPHERES + HELD),
                            INPUT(def, dt, BATCH),
                            INPUT(def, base_poses, 2 * 7),
                            INPUT(held, spheres, HELD * 4),
                            INPUT(held, links, HELD),
                            INPUT(held, may_touch, HELD * LINKS / 4),
                            INPUT(goals, poses, GOALS * 7),
                            INPUT(goals, goal_idx, BATCH),
                            INPUT(goals, links, 1),
                            INPUT(goals, weights, 6),
                            RESULT(out, value, ROWS),
                            RESULT(out, value_world, ROWS),
                            RESULT(out, value_self, ROWS),
                            RESULT(out, gradient, JOINTS * ROWS),
                            RESULT(out, gradient_next, JOINTS * ROWS),
                            RESULT(out, world_contact, 2 * ROWS),
                            RESULT(out, self_contact, 2 * ROWS),
                            RESULT(out, outside_limits, ROWS),
                            RESULT(out, link_poses, 7 * LINKS * ROWS),
                            RESULT(out, spheres, 4 * SPHERES * ROWS),
                            RESULT(out, goal_choice, ROWS)};
    expect_every_overlap_refused((Bound){.robot = handles.robot_buffer, .def = &def}, arrays, LENGTH(arrays));

    out = (LwRobotOutput){sizeof out};
    def = (LwRobotBufferDef){sizeof def, .batch = BATCH, .flags = LW_ROBOT_EDGES, .out_buffer = &out};
    const Array of_edges[] = {INPUT(def, configs, 2 * JOINTS * BATCH), RESULT(out, value, BATCH),
                              RESULT(out, fraction, BATCH)};
    expect_every_overlap_refused((Bound){.robot = handles.robot_buffer, .def = &def}, of_edges, LENGTH(of_edges));
}

Test(overlaps, inputs_may_overlap_and_so_may_arrays_that_are_omitted_or_empty)
{
    float *shared = rooms[0], *value = rooms[1];
    LwOutput out = {sizeof out, .value = value, .gradient = value, .omit = LW_OMIT_GRADIENT};
    LwBufferDef def = {sizeof def, .spheres = shared, .batch = 1, .batch_env_idx = (int32_t *)shared,
                       .out_buffer = &out};
    OK(lw_buffer_bind(handles.buffer, &def, &last_error));
    def.batch = out.omit = 0;
    OK(lw_buffer_bind(handles.buffer, &def, &last_error));
}

Test(overlaps, a_buffers_own_results_are_not_reused_as_its_input_or_for_more_rows)
{
    LwBufferDef def = {sizeof def, .spheres = rooms[0], .batch = 4};
    OK(lw_buffer_bind(handles.buffer, &def, &last_error));
    const LwOutput own = *lw_buffer_output(handles.buffer, LW_CHECKER_COMBINED);
    REFUSED(lw_buffer_bind(handles.buffer, LW_DEF(LwBufferDef, .spheres = own.gradient, .batch = 1), &last_error),
            LW_ERROR_ARGUMENT, "gradient overlaps the input spheres");
    def.batch = 5;
    def.batch_env_idx = own.obstacle;
    REFUSED(lw_buffer_bind(handles.buffer, &def, &last_error), LW_ERROR_ARGUMENT, "that this bind would free");
    def.batch_env_idx = NULL;
    def.out_buffer = &own;
    REFUSED(lw_buffer_bind(handles.buffer, &def, &last_error), LW_ERROR_ARGUMENT, "for a smaller batch");
}

Test(overlaps, a_robots_array_and_its_count_come_together)
{
    const float *floats = rooms[0];
    const int32_t links[] = {0};
    const uint8_t may_touch[LINKS] = {0};
    const struct {
        LwRobotBufferDef def;
        const char *words;
    } binds[] = {
        {{.base_poses = floats}, "base_count"},
        {{.attachments = LW_DEF(LwAttachments, .env_count = 1, .count = 1)}, "attachments need"},
        {{.attachments = LW_DEF(LwAttachments, .spheres = floats, .env_count = 1, .count = 1)}, "attachments need"},
        {{.attachments = LW_DEF(LwAttachments, .spheres = floats, .links = links, .count = 1)}, "attachments need"},
        {{.attachments = LW_DEF(LwAttachments, .links = links, .count = 1)}, "attachments need"},
        {{.attachments = LW_DEF(LwAttachments, .may_touch = may_touch)}, "attachments need"},
        {{.goals = LW_DEF(LwGoals, .poses = floats, .links = links)}, "goals need"},
        {{.goals = LW_DEF(LwGoals, .links = links, .goal_count = 1)}, "goals need"},
    };
    for (int i = 0; i < LENGTH(binds); i++) {
        LwRobotBufferDef def = binds[i].def;
        def.size = sizeof def;
        def.configs = floats;
        def.batch = 1;
        REFUSED(lw_robot_buffer_bind(handles.robot_buffer, &def, &last_error), LW_ERROR_ARGUMENT, binds[i].words);
    }
}
