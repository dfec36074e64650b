/* The spheres that a picture shows, from a file or from a robot, with their clearances. */
#include "cli/input.h"
#include "cli/render/picture.h"

enum { MOST_BALLS = 100000 };
#define FARTHEST 1e6f /* metres; beyond it a sphere is a mistake, and would shrink the rest to nothing */

static LwStatus add_ball(Picture *picture, const float sphere[4], float clearance, LwError *error)
{
    for (int i = 0; i < 4; i++)
        if (!(fabsf(sphere[i]) < FARTHEST)) {
            picture->unusable++;
            return LW_OK;
        }
    if (sphere[3] < 0.0f || LIST_PUSH(&picture->balls, (Ball){point_at(sphere), sphere[3], clearance}))
        return LW_OK;
    return FAIL_MEMORY(error);
}

static LwStatus check_count(const Input *rows, int64_t spheres, LwError *error)
{
    if (spheres <= MOST_BALLS)
        return LW_OK;
    return FAIL_INPUT(error, "%s: makes %lld spheres, and a picture holds %d; draw a part of it",
                      rows->name ? rows->name : "the robot", (long long)spheres, MOST_BALLS);
}

static LwStatus read_spheres(Picture *picture, const char *path, Input *rows, LwError *error)
{
    TRY(spheres_open(path, rows, error));
    TRY(check_count(rows, rows->array.count / 4, error));
    for (int64_t first = 0; first < rows->array.count; first += 4) {
        float sphere[4];
        array_to_floats(&rows->array, first, 4, sphere);
        TRY(add_ball(picture, sphere, INFINITY, error));
    }
    return LW_OK;
}

/* The two links of the deepest self-collision count as colliding all over. */
static LwStatus add_posed_robot(Picture *picture, const LwRobotInfo *robot, const LwRobotOutput *out, LwError *error)
{
    for (int32_t i = 0; i < robot->sphere_count; i++) {
        int32_t link = robot->sphere_links[i];
        bool touches = out->value_self[0] < 0.0f && (link == out->self_contact[0] || link == out->self_contact[1]);
        if (out->self_contact[0] == LW_BAD_INPUT || out->world_contact[0] == LW_BAD_INPUT)
            picture->unusable++;
        else
            TRY(add_ball(picture, out->spheres + 4 * i, touches ? out->value_self[0] : INFINITY, error));
    }
    return LW_OK;
}

/* Without rows, one configuration: each joint as near zero as its limits allow. */
static LwStatus pose_robot(Picture *picture, LwRobot *robot, const Input *rows, float *config, LwError *error)
{
    const LwRobotInfo *info = lw_robot_info(robot);
    const int64_t count = rows->name && info->joint_count ? rows->array.count / info->joint_count : 1;
    TRY(check_count(rows, count * info->sphere_count, error));
    for (int32_t joint = 0; joint < info->joint_count; joint++)
        config[joint] = fminf(fmaxf(0.0f, info->limits[2 * joint]), info->limits[2 * joint + 1]);
    LwRobotOutput wanted = {.size = sizeof wanted, .want = LW_WANT_SPHERES | LW_WANT_PARTS | LW_WANT_CONTACTS};
    LwRobotBuffer *buffer = lw_robot_buffer_create(
        robot,
        LW_DEF(LwRobotBufferDef, .configs = config, .batch = 1, .batch_env_idx = &picture->env, .out_buffer = &wanted),
        error);
    LwStatus status = buffer ? LW_OK : error->status;
    for (int64_t row = 0; status == LW_OK && row < count; row++) {
        if (rows->name)
            array_to_floats(&rows->array, row * info->joint_count, info->joint_count, config);
        if ((status = lw_robot_distance(picture->world, buffer, NULL, error)) == LW_OK)
            status = add_posed_robot(picture, info, lw_robot_buffer_output(buffer), error);
    }
    lw_robot_buffer_release(buffer);
    return status;
}

static LwStatus open_configs(const char *path, const LwRobotInfo *robot, Input *rows, LwError *error)
{
    TRY(input_open(path, (Columns){robot->joint_names, robot->joint_count}, rows, error));
    const Array *array = &rows->array;
    if (array->axes > 0 && array->shape[array->axes - 1] == robot->joint_count)
        return LW_OK;
    return FAIL_INPUT(error, "%s: has shape %s; it must be [..., %d], for the robot's joints", rows->name,
                      shape_text(array->shape, array->axes).text, robot->joint_count);
}

static LwStatus read_robot(Picture *picture, const char *path, Input *rows, LwError *error)
{
    LwRobot *robot = NULL;
    const char *robot_file = picture->options->robot;
    RobotOptions options = picture->options->base;
    options.common.files = (Texts){&robot_file, 1, 1};
    LwStatus status = load_robot(&options, lw_world_device(picture->world), &robot, error);
    if (status == LW_OK && path)
        status = open_configs(path, lw_robot_info(robot), rows, error);
    if (status == LW_OK) {
        float *config = NEW_ARRAY(float, lw_robot_info(robot)->joint_count);
        status = config ? pose_robot(picture, robot, rows, config, error) : FAIL_MEMORY(error);
        free(config);
    }
    lw_robot_release(robot);
    return status;
}

static LwStatus measure_balls(Picture *picture, LwError *error)
{
    for (size_t first = 0; first < picture->balls.count; first += PROBE_SIZE) {
        Ball *balls = picture->balls.items + first;
        int count = picture->balls.count - first < PROBE_SIZE ? (int)(picture->balls.count - first) : PROBE_SIZE;
        for (int i = 0; i < count; i++)
            probe_put(picture->probe, i, balls[i].centre, balls[i].radius);
        TRY(probe_measure(picture->probe, count, INFINITY, error));
        for (int i = 0; i < count; i++)
            balls[i].clearance = fminf(balls[i].clearance, picture->probe->distances[i]);
    }
    return LW_OK;
}

static void summarise(const Picture *picture)
{
    size_t colliding = 0;
    float least = INFINITY;
    for (const Ball *ball = picture->balls.items; ball < picture->balls.items + picture->balls.count; ball++) {
        colliding += ball->clearance < 0.0f;
        least = fminf(least, ball->clearance);
    }
    if (picture->balls.count)
        printf("spheres: %zu, colliding: %zu, least clearance: %.4g m\n", picture->balls.count, colliding, least);
    if (picture->unusable)
        fprintf(stderr, "leeway: warning: spheres that are not finite count as colliding, but cannot be drawn: %lld\n",
                (long long)picture->unusable);
}

LwStatus picture_read_balls(Picture *picture, LwError *error)
{
    const Texts *files = &picture->options->base.common.files;
    const char *path = files->count > 1 ? files->items[1] : NULL;
    Input rows = {0};
    LwStatus status = picture->options->robot ? read_robot(picture, path, &rows, error)
                      : path                  ? read_spheres(picture, path, &rows, error)
                                              : LW_OK;
    input_close(&rows);
    TRY(status);
    TRY(measure_balls(picture, error));
    summarise(picture);
    return LW_OK;
}

void picture_frame(Picture *picture, Axes axes)
{
    Box balls = EMPTY_BOX;
    for (const Ball *ball = picture->balls.items; ball < picture->balls.items + picture->balls.count; ball++)
        box_add_ball(&balls, axes, ball->centre, ball->radius);
    Box all = balls;
    box_add_obstacles(&all, axes, picture->world, picture->env);
    if (box_is_empty(&all))
        box_add_ball(&all, axes, (Point){0}, 1.0f);
    const Box *focus = box_is_empty(&balls) ? &all : &balls;
    const float zoom = picture->options->zoom > 0.0f ? fmaxf(picture->options->zoom, 0.01f) : 1.0f;
    for (int i = 0; i < 3; i++) {
        float centre = 0.5f * (all.low[i] + all.high[i]), half = 0.5f * (all.high[i] - all.low[i]) / zoom;
        centre += unit_clamp(2.0f - 2.0f / zoom) * (0.5f * (focus->low[i] + focus->high[i]) - centre);
        all.low[i] = centre - half;
        all.high[i] = centre + half;
    }
    picture->camera = camera_fit(axes, all, picture->canvas.width, picture->canvas.height);
}
