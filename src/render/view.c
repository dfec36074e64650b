/* A shaded view. The shapes join the world as obstacles, so that they cast and catch shadows like the rest. */
#include "base/pose.h"
#include "render/stage.h"

#define DEFAULT_ELEVATION 26.0f /* degrees */
#define SMALLEST_RADIUS 1.5f    /* pixels: of a sphere, or of a cloud's point */

enum { TILE = 4 }; /* pixels each way; neighbours in a batch then cull together */

/* Moves the planes from the world to the stage's own list. */
static LwStatus lift_out_planes(Stage *stage, LwError *error)
{
    Picture *picture = stage->picture;
    for (int32_t slot = -1; (slot = lw_obstacle_next(picture->world, 0, slot)) >= 0;) {
        LwObstacleDef def = {.size = sizeof def};
        TRY(lw_obstacle_get(picture->world, 0, slot, &def, error));
        if (def.kind != LW_PLANE || (def.flags & LW_OBSTACLE_DISABLED))
            continue;
        Pose turn = pose_from_floats(def.pose);
        turn.x = turn.y = turn.z = 0.0;
        const Basis axes = WORLD_BASIS;
        Plane plane = {float3_at(def.pose), pose_place(turn, axes.back), pose_place(turn, axes.right),
                       pose_place(turn, axes.up)};
        if (!LIST_PUSH(&stage->planes, plane))
            return FAIL_MEMORY(error);
        TRY(lw_obstacle_enable(picture->world, 0, slot, false, error));
    }
    return lw_world_commit(picture->world, error);
}

/* The share of a sample of the spheres whose centres can be seen from this way. */
static LwStatus share_in_sight(Stage *stage, Aabb box, Float3 back, float *share, LwError *error)
{
    enum { SAMPLE = 256 };
    const Picture *picture = stage->picture;
    int count = picture->shapes.count < SAMPLE ? (int)picture->shapes.count : SAMPLE;
    for (int i = 0; i < count; i++) {
        const DrawnShape *sphere = picture->shapes.items + (size_t)i * picture->shapes.count / (size_t)count;
        stage->sight[i] = ray_through(box, sphere->centre, back, sphere->radius);
    }
    TRY(probe_march(picture->probe, stage->sight, count, back, 1e-4f, error));
    *share = 0.0f;
    for (int i = 0; i < count; i++)
        *share += stage->sight[i].slot < 0 ? 1.0f / (float)count : 0.0f;
    return LW_OK;
}

/* A robot stands at the origin and its work faces it, so the first choice looks past the origin from one side. */
static LwStatus choose_azimuth(Stage *stage, float elevation, float *azimuth, LwError *error)
{
    static const float turns[] = {55.0f, -55.0f, 30.0f, -30.0f, 80.0f, -80.0f, 125.0f, -125.0f, 160.0f, -160.0f};
    Aabb box = enabled_obstacle_bounds(stage->picture->world, WORLD_BASIS);
    float x = aabb_centre(box).x, y = aabb_centre(box).y, best = -1.0f;
    float behind = fabsf(y) > fabsf(x) ? copysignf(90.0f, -y) : x < 0.0f ? 0.0f : 180.0f;
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        float share;
        TRY(share_in_sight(stage, box, basis_from(behind + turns[i], elevation).back, &share, error));
        if (share > best + 0.05f) {
            best = share;
            *azimuth = remainderf(behind + turns[i], 360.0f);
        }
    }
    return LW_OK;
}

static LwStatus thicken_clouds(Picture *picture, float radius, LwError *error)
{
    for (int32_t slot = -1; (slot = lw_obstacle_next(picture->world, 0, slot)) >= 0;) {
        LwObstacleDef def = {.size = sizeof def};
        TRY(lw_obstacle_get(picture->world, 0, slot, &def, error));
        if (def.cloud && def.radius < radius) {
            def.radius = radius;
            TRY(lw_obstacle_set(picture->world, 0, slot, &def, error));
        }
    }
    return LW_OK;
}

static LwStatus set_stage(Stage *stage, LwError *error)
{
    Picture *picture = stage->picture;
    const float smallest = SMALLEST_RADIUS * picture->camera.pixel;
    TRY(thicken_clouds(picture, smallest, error));
    stage->first_shape = INT32_MAX;
    for (size_t i = 0; i < picture->shapes.count; i++) {
        const DrawnShape *shape = picture->shapes.items + i;
        LwObstacleDef sphere = {sizeof sphere, .kind = LW_SPHERE, .radius = fmaxf(shape->radius, smallest),
                                .pose = {shape->centre.x, shape->centre.y, shape->centre.z}};
        int32_t slot = lw_obstacle_add(picture->world, 0,
                                       shape->solid < 0 ? &sphere : picture->solids.items + shape->solid, error);
        if (slot < 0)
            return error->status;
        stage->first_shape = i ? stage->first_shape : slot;
    }
    const float room = 0.08f * (float)picture->canvas.height * picture->camera.pixel; /* for soft shadows */
    stage->box = aabb_grown(enabled_obstacle_bounds(picture->world, WORLD_BASIS), room);
    return lw_world_commit(picture->world, error);
}

/* Gives each pixel the mean colour of its `samples` places, which are next to each other in the batch. */
static LwStatus paint(Stage *stage, int count, int samples, LwError *error)
{
    TRY(stage_shade(stage, count, error));
    for (int first = 0; first < count; first += samples) {
        Colour mean = {0};
        for (int i = 0; i < samples; i++)
            mean = colour_mix(mean, stage->colours[first + i], 1.0f / (float)(i + 1));
        canvas_blend(&stage->picture->canvas, (int)stage->places[first].x, (int)stage->places[first].y, mean, 1.0f);
    }
    return LW_OK;
}

/* One sample for each pixel, or with `edges`, four for each one marked there. */
static LwStatus paint_pixels(Stage *stage, const bool *edges, LwError *error)
{
    static const float centre[][2] = {{0.5f, 0.5f}};
    static const float spread[][2] = {{0.375f, 0.125f}, {0.875f, 0.375f}, {0.625f, 0.875f}, {0.125f, 0.625f}};
    const float(*offsets)[2] = edges ? spread : centre;
    const Canvas *canvas = &stage->picture->canvas;
    const int samples = edges ? (int)COUNT_OF(spread) : 1;
    int count = 0;
    for (int top = 0; top < canvas->height; top += TILE) {
        TRY(picture_progress(stage->picture, (edges ? 0.8 : 0.0) + (edges ? 0.2 : 0.8) * top / canvas->height, error));
        for (int i = 0; i < TILE * canvas->width; i++) {
            int column = i / TILE, row = top + i % TILE;
            if (row >= canvas->height || (edges && !edges[row * canvas->width + column]))
                continue;
            for (int sample = 0; sample < samples; sample++)
                stage->places[count++] =
                    (Float3){(float)column + offsets[sample][0], (float)row + offsets[sample][1], 0.0f};
            if (count == PROBE_SIZE) {
                TRY(paint(stage, count, samples, error));
                count = 0;
            }
        }
    }
    return paint(stage, count, samples, error);
}

static void mark_if_unlike(const Canvas *canvas, int a, int b, bool *edges)
{
    for (int channel = 0; channel < 3; channel++)
        if (abs(canvas->pixels[3 * a + channel] - canvas->pixels[3 * b + channel]) > 10)
            edges[a] = edges[b] = true;
}

static LwStatus paint_all(Stage *stage, LwError *error)
{
    const Canvas *canvas = &stage->picture->canvas;
    const int pixels = canvas->width * canvas->height;
    TRY(paint_pixels(stage, NULL, error));
    bool *edges = NEW_ARRAY(bool, pixels);
    if (!edges)
        return FAIL_MEMORY(error);
    for (int i = 0; i < pixels; i++) {
        mark_if_unlike(canvas, i, i % canvas->width ? i - 1 : i, edges);
        mark_if_unlike(canvas, i, i >= canvas->width ? i - canvas->width : i, edges);
    }
    LwStatus status = paint_pixels(stage, edges, error);
    free(edges);
    return status;
}

/* A collision must not go unseen, so a colliding shape that is out of sight shows through as a ring. */
static LwStatus ring_hidden_collisions(Stage *stage, LwError *error)
{
    Picture *picture = stage->picture;
    const Camera *camera = &picture->camera;
    for (size_t first = 0; first < picture->shapes.count; first += PROBE_SIZE) {
        const DrawnShape *spheres = picture->shapes.items + first;
        int count = picture->shapes.count - first < PROBE_SIZE ? (int)(picture->shapes.count - first) : PROBE_SIZE;
        for (int i = 0; i < count; i++)
            stage->places[i] = camera_project(camera, spheres[i].centre);
        TRY(stage_shade(stage, count, error));
        for (int i = 0; i < count; i++) {
            int32_t seen = stage->sight[i].slot;
            if (spheres[i].clearance < 0.0f &&
                (seen < stage->first_shape || picture->shapes.items[seen - stage->first_shape].clearance >= 0.0f))
                canvas_circle(&picture->canvas, stage->places[i],
                              fmaxf(spheres[i].radius / camera->pixel, SMALLEST_RADIUS), COLLIDING, COLLIDING, 0.12f);
        }
    }
    return LW_OK;
}

static LwStatus draw(Stage *stage, LwError *error)
{
    Picture *picture = stage->picture;
    bool automatic = picture->def->view == LW_VIEW_AUTO;
    float azimuth = picture->def->azimuth, elevation = automatic ? DEFAULT_ELEVATION : picture->def->elevation;
    TRY(lift_out_planes(stage, error));
    if (automatic)
        TRY(choose_azimuth(stage, elevation, &azimuth, error));
    picture_frame(picture, basis_from(azimuth, elevation));
    TRY(set_stage(stage, error));
    TRY(paint_all(stage, error));
    TRY(ring_hidden_collisions(stage, error));
    canvas_legend(&picture->canvas, picture->shapes.count ? stage->scale : 0.0f, picture->camera.pixel);
    picture->report.azimuth = azimuth;
    picture->report.elevation = elevation;
    picture->report.clearance_scale = stage->scale;
    return LW_OK;
}

LwStatus draw_view(Picture *picture, LwError *error)
{
    Stage *stage = NEW(Stage);
    if (!stage)
        return FAIL_MEMORY(error);
    stage->picture = picture;
    stage->scale = picture->def->clearance_scale > 0.0f ? picture->def->clearance_scale : DEFAULT_CLEARANCE_SCALE;
    LwStatus status = draw(stage, error);
    free(stage->planes.items);
    free(stage);
    return status;
}
