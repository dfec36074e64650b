/* The spheres that a picture shows, given or from a robot, with their clearances. */
#include "render/picture.h"

#define FARTHEST 1e6f /* metres; a sphere beyond this is a mistake, and would shrink the rest to nothing */

static LwStatus add_sphere(Picture *picture, const float sphere[4], float clearance, LwError *error)
{
    for (int i = 0; i < 4; i++)
        if (!(fabsf(sphere[i]) < FARTHEST)) {
            picture->report.unusable_count++;
            return LW_OK;
        }
    if (sphere[3] < 0.0f || LIST_PUSH(&picture->spheres, (DrawnSphere){float3_at(sphere), sphere[3], clearance}))
        return LW_OK;
    return FAIL_MEMORY(error);
}

/* The two links of the deepest self-collision count as colliding all over. */
static LwStatus add_posed_robot(Picture *picture, const LwRobotInfo *robot, const LwRobotOutput *out, LwError *error)
{
    for (ptrdiff_t i = 0; i < robot->sphere_count; i++) {
        int32_t link = robot->sphere_links[i];
        bool touches = out->value_self[0] < 0.0f && (link == out->self_contact[0] || link == out->self_contact[1]);
        if (out->self_contact[0] == LW_BAD_INPUT || out->world_contact[0] == LW_BAD_INPUT)
            picture->report.unusable_count++;
        else
            TRY(add_sphere(picture, out->spheres + 4 * i, touches ? out->value_self[0] : INFINITY, error));
    }
    return LW_OK;
}

/* `config` is room for one configuration. */
static LwStatus add_robot(Picture *picture, float *config, LwError *error)
{
    const LwRenderDef *def = picture->def;
    const LwRobotInfo *info = lw_robot_info(def->robot);
    for (ptrdiff_t joint = 0; joint < info->joint_count; joint++)
        config[joint] = fminf(fmaxf(lw_robot_joints(def->robot)->neutral[joint], info->limits[2 * joint]),
                              info->limits[2 * joint + 1]);
    LwRobotOutput wanted = {.size = sizeof wanted, .want = LW_WANT_SPHERES | LW_WANT_PARTS | LW_WANT_CONTACTS};
    LwRobotBuffer *buffer = lw_robot_buffer_create(
        def->robot, LW_DEF(LwRobotBufferDef, .configs = config, .batch = 1, .out_buffer = &wanted), error);
    LwStatus status = buffer ? LW_OK : error->status;
    for (int64_t row = 0; status == LW_OK && row < (def->configs ? def->config_count : 1); row++) {
        if (def->configs)
            memcpy(config, def->configs + row * info->joint_count, (size_t)info->joint_count * sizeof(float));
        if ((status = lw_robot_distance(picture->world, buffer, NULL, error)) == LW_OK)
            status = add_posed_robot(picture, info, lw_robot_buffer_output(buffer), error);
    }
    lw_robot_buffer_release(buffer);
    return status;
}

static LwStatus measure_clearances(Picture *picture, LwError *error)
{
    LwRenderReport *report = &picture->report;
    report->sphere_count = (int64_t)picture->spheres.count;
    report->least_clearance = INFINITY;
    for (size_t first = 0; first < picture->spheres.count; first += PROBE_SIZE) {
        DrawnSphere *spheres = picture->spheres.items + first;
        int count = picture->spheres.count - first < PROBE_SIZE ? (int)(picture->spheres.count - first) : PROBE_SIZE;
        for (int i = 0; i < count; i++)
            probe_put(picture->probe, i, spheres[i].centre, spheres[i].radius);
        TRY(probe_measure(picture->probe, count, INFINITY, error));
        for (int i = 0; i < count; i++) {
            spheres[i].clearance = fminf(spheres[i].clearance, picture->probe->distances[i]);
            report->colliding_count += spheres[i].clearance < 0.0f;
            report->least_clearance = fminf(report->least_clearance, spheres[i].clearance);
        }
    }
    return LW_OK;
}

LwStatus picture_add_spheres(Picture *picture, LwError *error)
{
    const LwRenderDef *def = picture->def;
    for (int64_t i = 0; i < def->sphere_count; i++)
        TRY(add_sphere(picture, def->spheres + 4 * i, INFINITY, error));
    if (def->robot) {
        float *config = NEW_ARRAY(float, lw_robot_info(def->robot)->joint_count);
        LwStatus status = config ? add_robot(picture, config, error) : FAIL_MEMORY(error);
        free(config);
        TRY(status);
    }
    return measure_clearances(picture, error);
}

void picture_frame(Picture *picture, Basis axes)
{
    Aabb spheres = aabb_empty();
    for (size_t i = 0; i < picture->spheres.count; i++) {
        Float3 centre = basis_project(axes, picture->spheres.items[i].centre);
        spheres = aabb_join(spheres, aabb_grown((Aabb){centre, centre}, picture->spheres.items[i].radius));
    }
    Aabb all = aabb_join(spheres, enabled_obstacle_bounds(picture->world, axes));
    if (aabb_is_empty(all))
        all = aabb_grown((Aabb){0}, 1.0f);
    /* From a zoom of 1 to one of 2, the middle of the picture moves to that of the spheres. */
    const float zoom = picture->def->zoom > 0.0f ? fmaxf(picture->def->zoom, 0.01f) : 1.0f;
    Float3 to_spheres = float3_sub(aabb_centre(aabb_is_empty(spheres) ? all : spheres), aabb_centre(all));
    Float3 centre = float3_step(aabb_centre(all), to_spheres, unit_clamp(2.0f - 2.0f / zoom));
    Float3 half = float3_scale(aabb_size(all), 0.5f / zoom);
    picture->camera = camera_fit(axes, (Aabb){float3_sub(centre, half), float3_add(centre, half)},
                                 picture->canvas.width, picture->canvas.height);
}
