/* lw_world_render itself. What its pictures show is tested through the command, in pictures.c. */
#include "support/query.h"

enum { WIDTH = 48, HEIGHT = 32, UNTOUCHED = 7 };

typedef uint8_t Pixels[HEIGHT][WIDTH][3];

static const float spheres[][4] = {{0, 0, 1.2f, 0.3f}, {2, 0, 1, 0.25f}, {NAN, 0, 0, 1}, {0, 0, 0, -1}};

static LwWorld *world_on(LwDevice *device)
{
    const char *text = "environments: [{}, {plane: {floor: {}}, ellipsoid: {egg: {radii: [0.5, 0.5, 1]}},"
                       " point_cloud: {dust: {points: [[0, 2, 1]]}}}]";
    LwWorld *world = lw_world_create(device, NULL, &last_error);
    OK(lw_world_read(world, LW_DEF(LwSceneDef, .text = text), &last_error));
    return world;
}

static LwRenderDef def_for(Pixels pixels)
{
    memset(pixels, UNTOUCHED, sizeof(Pixels));
    return (LwRenderDef){sizeof(LwRenderDef), pixels[0][0], WIDTH, HEIGHT, spheres[0], LENGTH(spheres), .env = 1};
}

Test(render_library, reports_clearances_and_leaves_the_world_as_it_was_on_every_back_end)
{
    for (Devices on = {0}; next_back_end(&on);) {
        Pixels pixels;
        LwWorld *world = world_on(on.device);
        LwRenderReport report = {.size = sizeof report};
        LwRenderDef def = def_for(pixels);
        def.report = &report;
        def.hidden = (const char *[]){"egg"};
        def.hidden_count = 1;
        OK(lw_world_render(world, &def, &last_error));
        cr_assert(report.sphere_count == 2 && report.colliding_count == 1 && report.unusable_count == 1);
        NEAR(report.least_clearance, -0.1, ACCURACY);

        int count = 0;
        for (int32_t slot = -1; (slot = lw_obstacle_next(world, 1, slot)) >= 0; count++) {
            LwObstacleDef obstacle = {.size = sizeof obstacle};
            OK(lw_obstacle_get(world, 1, slot, &obstacle, &last_error));
            cr_assert(!obstacle.flags && obstacle.radius == 0, "%s has changed", obstacle.name);
        }
        cr_assert_eq(count, 3);
        lw_world_release(world);
    }
}

static int cancel_past_half(void *last, double fraction)
{
    cr_assert(fraction >= *(double *)last && fraction <= 1);
    *(double *)last = fraction;
    return fraction > 0.5;
}

static void check_refused(LwWorld *world, const LwRenderDef *def, LwStatus status, const char *words)
{
    REFUSED(lw_world_render(world, def, &last_error), status, words);
    cr_assert_eq(lw_world_render(world, LW_DEF(LwRenderDef, .width = 0), NULL), LW_ERROR_ARGUMENT);
    for (size_t i = 0; def->pixels && i < sizeof(Pixels); i++)
        cr_assert_eq(def->pixels[i], UNTOUCHED);
}

Test(render_library, a_cancelled_or_refused_picture_leaves_the_pixels_alone)
{
    Pixels pixels;
    LwDevice *device = cpu_with_threads(1);
    LwWorld *world = world_on(device);
    LwRenderDef def;
#define CHECK(change, status, words) (def = def_for(pixels), (change), check_refused(world, &def, status, words))
    for (uint32_t view = LW_VIEW_AUTO; view <= LW_VIEW_SLICE_Z; view++)
        CHECK((def.view = view, def.progress = cancel_past_half, def.progress_context = &(double){0}),
              LW_ERROR_CANCELLED, "cancelled");
    CHECK(def.pixels = NULL, LW_ERROR_ARGUMENT, "pixels is NULL");
    CHECK(def.width = 8, LW_ERROR_ARGUMENT, "8 x 32");
    CHECK(def.env = 2, LW_ERROR_ARGUMENT, "no environment 2");
    CHECK(def.sphere_count = 0, LW_ERROR_ARGUMENT, "sphere_count is 0");
    CHECK(def.sphere_count = LW_RENDER_MAX_SPHERES + 1, LW_ERROR_ARGUMENT, "a picture holds");
    CHECK((def.configs = spheres[0], def.config_count = 1), LW_ERROR_ARGUMENT, "the robot");
    CHECK((def.hidden = (const char *[]){"hen"}, def.hidden_count = 1), LW_ERROR_ARGUMENT, "environment 1 has no");
    CHECK(def.view = 9, LW_ERROR_ARGUMENT, "LwView");
    CHECK(def.azimuth = 30, LW_ERROR_ARGUMENT, "LW_VIEW_ANGLES");
    CHECK(def.slice_position = 1, LW_ERROR_ARGUMENT, "LW_VIEW_SLICE_Z");
    CHECK((def.view = LW_VIEW_ANGLES, def.elevation = 91), LW_ERROR_ARGUMENT, "from -90 to 90");
    CHECK(def.zoom = NAN, LW_ERROR_ARGUMENT, "zoom is nan");
    CHECK(def.report = &(LwRenderReport){0}, LW_ERROR_ARGUMENT, "report's size");
    lw_world_release(world);
    lw_device_release(device);
}
