/* lw_world_render: checks its definition, and draws on a copy of the environment and of the pixels. */
#include "base/def.h"
#include "base/text.h"
#include "render/picture.h"
#include "world/world.h"

static bool is_side(int32_t pixels)
{
    return pixels >= LW_RENDER_MIN_SIDE && pixels <= LW_RENDER_MAX_SIDE;
}

static LwStatus check_list(const void *items, int64_t count, const char *name, const char *count_name, LwError *error)
{
    if (count >= 0 && !items == !count)
        return LW_OK;
    return FAIL_ARGUMENT(error, "%s is %s and %s is %lld; give both, or neither", name, items ? "given" : "NULL",
                         count_name, (long long)count);
}

static LwStatus check_contents(const LwRenderDef *def, LwError *error)
{
    TRY(check_list(def->spheres, def->sphere_count, "spheres", "sphere_count", error));
    TRY(check_list(def->configs, def->config_count, "configs", "config_count", error));
    TRY(check_list((const void *)def->hidden, def->hidden_count, "hidden", "hidden_count", error));
    if (def->configs && !def->robot)
        return fail_missing(error, "the robot that the configurations are for");
    double poses = def->configs ? (double)def->config_count : 1.0;
    const LwRobotInfo *robot = lw_robot_info(def->robot);
    double spheres =
        (double)def->sphere_count + (robot ? poses * (double)(robot->sphere_count + robot->solid_count) : 0.0);
    if (spheres > LW_RENDER_MAX_SPHERES)
        return FAIL_ARGUMENT(error, "there are %.0f spheres and solids, and a picture holds %d; draw a part of them",
                             spheres, LW_RENDER_MAX_SPHERES);
    return LW_OK;
}

static LwStatus check_view(const LwRenderDef *def, LwError *error)
{
    if (def->view > LW_VIEW_SLICE_Z)
        return FAIL_ARGUMENT(error, "view is %u; set it to an LwView", def->view);
    if (def->view != LW_VIEW_ANGLES && (def->azimuth != 0.0f || def->elevation != 0.0f))
        return FAIL_ARGUMENT(error, "azimuth and elevation need the view LW_VIEW_ANGLES");
    if (def->view < LW_VIEW_SLICE_X && def->slice_position != 0.0f)
        return FAIL_ARGUMENT(error, "slice_position needs a view such as LW_VIEW_SLICE_Z");
    if (!isfinite(def->azimuth) || !(fabsf(def->elevation) <= 90.0f))
        return FAIL_ARGUMENT(error, "azimuth and elevation are %g and %g; they are degrees, the second from -90 to 90",
                             def->azimuth, def->elevation);
    if (!isfinite(def->slice_position))
        return FAIL_ARGUMENT(error, "the slice's position is %g; it must be finite", def->slice_position);
    if (!(def->zoom >= 0.0f && def->zoom < INFINITY && def->clearance_scale >= 0.0f && def->clearance_scale < INFINITY))
        return FAIL_ARGUMENT(error, "zoom is %g and clearance_scale is %g; both must be finite, and not negative",
                             def->zoom, def->clearance_scale);
    return LW_OK;
}

static LwStatus check_def(const LwWorld *world, const LwRenderDef *def, LwError *error)
{
    TRY(world_check_env(world, def->env, error));
    if (!is_side(def->width) || !is_side(def->height))
        return FAIL_ARGUMENT(error, "the picture is %d x %d; each side must be from %d to %d pixels", def->width,
                             def->height, LW_RENDER_MIN_SIDE, LW_RENDER_MAX_SIDE);
    if (!def->pixels)
        return FAIL_ARGUMENT(error, "pixels is NULL; give room for height * width * 3 bytes");
    if (def->report && def->report->size < sizeof(LwRenderReport))
        return FAIL_ARGUMENT(error, "set the report's size to sizeof(LwRenderReport)");
    TRY(check_contents(def, error));
    for (int32_t i = 0; i < def->hidden_count; i++)
        if (lw_obstacle_find(world, def->env, def->hidden[i], error) < 0)
            return error->status;
    return check_view(def, error);
}

static LwStatus copy_env(LwWorld *world, Picture *picture, LwError *error)
{
    const int32_t env = picture->def->env;
    if (!(picture->world = lw_world_create(lw_world_device(world), NULL, error)))
        return error->status;
    for (int32_t slot = -1; (slot = lw_obstacle_next(world, env, slot)) >= 0;) {
        LwObstacleDef obstacle = {.size = sizeof obstacle};
        TRY(lw_obstacle_get(world, env, slot, &obstacle, error));
        TRY(lw_obstacle_set(picture->world, 0, slot, &obstacle, error));
        picture->has_rules |= obstacle.padding > 0.0f;
    }
    LwRuleDef rule = {.size = sizeof rule};
    for (int64_t place = 0; (place = lw_world_next_rule(world, env, place, &rule)) >= 0;) {
        rule.envs = &(int32_t){0};
        rule.env_count = 1;
        TRY(lw_world_set_rule(picture->world, &rule, error));
        picture->has_rules = true;
    }
    return lw_world_commit(picture->world, error);
}

/* Held objects go too, since they are drawn with the robot. */
static LwStatus hide_obstacles(Picture *picture, LwError *error)
{
    for (int32_t i = 0; i < picture->def->hidden_count; i++) {
        int32_t slot = lw_obstacle_find(picture->world, 0, picture->def->hidden[i], error);
        TRY(lw_obstacle_enable(picture->world, 0, slot, false, error));
    }
    for (int32_t slot = -1; (slot = lw_obstacle_next(picture->world, 0, slot)) >= 0;) {
        LwObstacleDef obstacle = {.size = sizeof obstacle};
        TRY(lw_obstacle_get(picture->world, 0, slot, &obstacle, error));
        TRY(obstacle.link ? lw_obstacle_enable(picture->world, 0, slot, false, error) : LW_OK);
    }
    return lw_world_commit(picture->world, error);
}

static LwStatus draw(LwWorld *world, Picture *picture, LwError *error)
{
    const LwRenderDef *def = picture->def;
    size_t bytes = 3 * (size_t)def->width * (size_t)def->height;
    picture->canvas = (Canvas){def->width, def->height, NEW_ARRAY(uint8_t, bytes)};
    if (!picture->canvas.pixels)
        return FAIL_MEMORY(error);
    TRY(copy_env(world, picture, error));
    TRY(probe_create(picture->world, &picture->probe, error));
    TRY(picture_add_shapes(picture, error));
    TRY(hide_obstacles(picture, error)); /* only now, since hidden obstacles count for the clearances */
    TRY(def->view >= LW_VIEW_SLICE_X ? draw_slice(picture, error) : draw_view(picture, error));
    TRY(picture_progress(picture, 1.0, error));

    memcpy(def->pixels, picture->canvas.pixels, bytes);
    if (def->report) {
        picture->report.size = def->report->size;
        picture->report.pixel_size = picture->camera.pixel;
        *def->report = picture->report;
    }
    return LW_OK;
}

LwStatus picture_progress(const Picture *picture, double fraction, LwError *error)
{
    const LwRenderDef *def = picture->def;
    if (def->progress && def->progress(def->progress_context, fraction))
        return FAIL(error, LW_ERROR_CANCELLED, "the picture was cancelled");
    return LW_OK;
}

LwStatus lw_world_render(LwWorld *world, const LwRenderDef *given, LwError *error)
{
    LwError own = {0};
    error = error ? error : &own; /* calls that return a handle or a slot give their status only here */
    LwRenderDef def;
    if (!world)
        return fail_missing(error, "the world");
    TRY(DEF_READ(LwRenderDef, &def, given, error));
    TRY(check_def(world, &def, error));

    Picture picture = {.def = &def, .source = world};
    locale_t locale = plain_numbers_begin(); /* for the labels */
    LwStatus status = draw(world, &picture, error);
    plain_numbers_end(locale);
    probe_release(picture.probe);
    lw_world_release(picture.world);
    free(picture.shapes.items);
    free(picture.solids.items);
    free(picture.canvas.pixels);
    return status;
}
