#include "robot_scratch.h"

#include <stdlib.h>

enum { MOST_KEPT = 256 };
static LwModel *models[MOST_KEPT];
static LwRobot *robots[MOST_KEPT];
static size_t model_count, robot_count;
static LwWorld *empty_world;

void robot_scratch_leave(void)
{
    while (model_count)
        lw_model_release(models[--model_count]);
    while (robot_count)
        lw_robot_release(robots[--robot_count]);
    lw_world_release(empty_world);
    scratch_leave();
}

void note_warning(void *context, const char *message)
{
    (void)context;
    snprintf(warnings + strlen(warnings), sizeof warnings - strlen(warnings), "%s\n", message);
}

static LwModel *keep(LwModel *model)
{
    cr_assert_lt(model_count, MOST_KEPT);
    return models[model_count++] = model;
}

LwModel *try_model(LwModelDef def)
{
    last_error = (LwError){0};
    warnings[0] = 0;
    def.size = sizeof def;
    def.warn = note_warning;
    return keep(lw_model_create(&def, &last_error));
}

LwModel *load_model(LwModelDef def)
{
    LwModel *model = try_model(def);
    cr_assert(model, "%s", last_error.message);
    return model;
}

LwModel *model_from(const char *urdf, const char *srdf)
{
    put("robot.urdf", "<robot name='r'>%s</robot>", urdf);
    if (srdf)
        put("robot.srdf", "<robot name='r'>%s</robot>", srdf);
    return load_model((LwModelDef){.path = "robot.urdf", .srdf = srdf ? "robot.srdf" : NULL});
}

LwModel *reopened(const LwModel *model)
{
    static char bytes[1 << 16];
    int64_t size = lw_model_serialize(model, bytes, sizeof bytes, &last_error);
    LwModel *copy = keep(lw_model_deserialize(bytes, size, &last_error));
    cr_assert(copy, "%s", last_error.message);
    return copy;
}

static const LwWorld *the_empty_world(void)
{
    if (!empty_world) {
        LwDevice *device = lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu", .threads = 1), &last_error);
        empty_world = lw_world_create(device, NULL, &last_error);
        lw_device_release(device);
        cr_assert_eq(lw_world_commit(empty_world, &last_error), LW_OK);
    }
    return empty_world;
}

static LwRobot *robot_for(const LwModel *model, const LwWorld *world)
{
    LwRobot *robot = lw_robot_create(lw_world_device(world), model, NULL, &last_error);
    cr_assert(robot && robot_count < MOST_KEPT, "%s", last_error.message);
    return robots[robot_count++] = robot;
}

LwRobot *robot_from(const LwModel *model)
{
    return robot_for(model, the_empty_world());
}

Clearances clearances_of(const LwModel *model, const LwWorld *world, const float *config, const float *base_pose)
{
    Clearances found;
    world = world ? world : the_empty_world();
    LwRobotBuffer *buffer = lw_robot_buffer_create(
        robot_for(model, world),
        LW_DEF(LwRobotBufferDef, .configs = config, .batch = 1, .base_poses = base_pose,
               .base_count = base_pose != NULL,
               .out_buffer = LW_DEF(LwRobotOutput, .value_world = &found.world, .value_self = &found.self)),
        &last_error);
    cr_assert_eq(lw_robot_distance(world, buffer, NULL, &last_error), LW_OK, "%s", last_error.message);
    lw_robot_buffer_release(buffer);
    return found;
}

const char *checked_pairs(const LwModel *model)
{
    return checked_pairs_in(model, NULL);
}

const char *checked_pairs_in(const LwModel *model, const LwWorld *world)
{
    static char text[32];
    size_t length = 0;
    for (int first = 0; first < 4; first++) {
        for (int second = first + 1; second < 4; second++) {
            float x[4] = {0, 1, 2, 3};
            x[second] = x[first];
            if (clearances_of(model, world, (float[]){x[1] - x[0], x[2] - x[1], x[3] - x[2]}, NULL).self < 0.0f)
                length += (size_t)snprintf(text + length, sizeof text - length, " %c%c", 'a' + first, 'a' + second);
        }
    }
    return length ? text + 1 : "";
}
