#include "render/stage.h"

enum { NOTHING = -1, A_PLANE = -3 };

/* In pixels: how near a ray comes to count as touching, and how far off a surface the sun's ray starts. */
#define TOUCH 0.25f
#define LIFT 1.5f

/* Only the faces that look towards the camera, so that a wall never hides the room. */
static void meet_planes(const Stage *stage, Ray *ray, Colour *colour)
{
    const Camera *camera = &stage->picture->camera;
    const float grid = round_length(40.0f * camera->pixel);
    for (const Plane *plane = stage->planes.items; plane < stage->planes.items + stage->planes.count; plane++) {
        float facing = float3_dot(plane->normal, camera->axes.back);
        Float3 offset = float3_step(ray->origin, plane->origin, -1.0f);
        float at = float3_dot(offset, plane->normal) / facing;
        if (facing < 1e-3f || (ray->slot != NOTHING && at >= ray->at))
            continue;
        *ray = (Ray){.origin = ray->origin, .at = at, .slot = A_PLANE, .normal = plane->normal};
        offset = float3_step(offset, camera->axes.back, -at);
        float to_line = fminf(fabsf(remainderf(float3_dot(offset, plane->across), grid)),
                              fabsf(remainderf(float3_dot(offset, plane->along), grid)));
        *colour = colour_mix(PAPER, INK, 0.1f * unit_clamp(1.2f - 0.7f * to_line / camera->pixel));
    }
}

static Colour paint_of(const Stage *stage, int32_t slot)
{
    static const Colour greys[] = {{0.8f, 0.81f, 0.84f}, {0.86f, 0.83f, 0.78f}, {0.72f, 0.76f, 0.81f}};
    if (slot >= stage->first_shape)
        return clearance_colour(stage->picture->shapes.items[slot - stage->first_shape].clearance, stage->scale);
    return slot >= 0 ? greys[(size_t)slot % COUNT_OF(greys)] : PAPER;
}

static Float3 surface_of(const Stage *stage, int index, float lift)
{
    const Ray *ray = stage->sight + index;
    return float3_step(float3_step(ray->origin, stage->picture->camera.axes.back, -ray->at), ray->normal, lift);
}

static LwStatus look(Stage *stage, int count, LwError *error)
{
    const Camera *camera = &stage->picture->camera;
    const Float3 forward = float3_scale(camera->axes.back, -1.0f);
    for (int i = 0; i < count; i++)
        stage->sight[i] =
            ray_through(stage->box, camera_point(camera, stage->places[i].x, stage->places[i].y), forward, -INFINITY);
    TRY(probe_march(stage->picture->probe, stage->sight, count, forward, TOUCH * camera->pixel, error));
    for (int i = 0; i < count; i++) {
        Ray *ray = stage->sight + i;
        if (ray->slot < 0)
            ray->slot = NOTHING;
        else if (float3_dot(ray->normal, ray->normal) < 0.5f) /* a voxel field may be level */
            ray->normal = camera->axes.back;
        stage->colours[i] = paint_of(stage, ray->slot);
        meet_planes(stage, ray, stage->colours + i);
    }
    return LW_OK;
}

/* A surface is darker where a point above it has less clearance than its height. */
static LwStatus measure_skylight(Stage *stage, int count, LwError *error)
{
    static const float heights[] = {0.012f, 0.03f, 0.07f}; /* of the picture's */
    Picture *picture = stage->picture;
    for (int i = 0; i < count; i++)
        stage->skylight[i] = 1.0f;
    for (size_t level = 0; level < COUNT_OF(heights); level++) {
        float height = heights[level] * (float)picture->canvas.height * picture->camera.pixel;
        for (int i = 0; i < count; i++) {
            bool met = stage->sight[i].slot != NOTHING;
            probe_put(picture->probe, i, met ? surface_of(stage, i, height) : (Float3){0}, met ? 0.0f : -1.0f);
        }
        TRY(probe_measure(picture->probe, count, height, error));
        for (int i = 0; i < count; i++)
            stage->skylight[i] -= 0.17f * unit_clamp(1.0f - picture->probe->distances[i] / height);
    }
    return LW_OK;
}

static LwStatus cast_shadows(Stage *stage, int count, Float3 sun, LwError *error)
{
    const float pixel = stage->picture->camera.pixel;
    for (int i = 0; i < count; i++) {
        stage->sun[i] = (Ray){.slot = NOTHING, .opening = 1.0f};
        if (stage->sight[i].slot != NOTHING && float3_dot(stage->sight[i].normal, sun) > 0.0f)
            stage->sun[i] = ray_through(stage->box, surface_of(stage, i, LIFT * pixel), sun, pixel);
    }
    return probe_march(stage->picture->probe, stage->sun, count, sun, TOUCH * pixel, error);
}

static Colour lit(const Stage *stage, int index, Float3 sun)
{
    const Ray *sight = stage->sight + index;
    const Float3 back = stage->picture->camera.axes.back;
    float sunlight = stage->sun[index].slot >= 0 ? 0.0f : unit_clamp(14.0f * stage->sun[index].opening);
    float direct = sunlight * fmaxf(float3_dot(sight->normal, sun), 0.0f);
    float ambient = 0.6f + 0.08f * sight->normal.z + 0.12f * float3_dot(sight->normal, back);
    if (sight->slot == A_PLANE) /* in full light it is as the paper, whichever way it faces */
        return colour_mix(INK, stage->colours[index], 0.75f * stage->skylight[index] + 0.25f * sunlight);
    Colour colour = colour_mix((Colour){0.02f, 0.03f, 0.07f}, stage->colours[index],
                               ambient * stage->skylight[index] + 0.38f * direct);
    if (sight->slot < stage->first_shape)
        return colour;
    float gloss = powf(fmaxf(float3_dot(sight->normal, unit_vector(float3_step(sun, back, 1.0f))), 0.0f), 48.0f);
    return colour_mix(colour, (Colour){1.0f, 1.0f, 1.0f}, 0.4f * sunlight * gloss);
}

LwStatus stage_shade(Stage *stage, int count, LwError *error)
{
    const Basis axes = stage->picture->camera.axes;
    const Float3 sun = unit_vector(float3_step(float3_step(axes.up, axes.right, -0.45f), axes.back, 1.05f));
    TRY(look(stage, count, error));
    TRY(measure_skylight(stage, count, error));
    TRY(cast_shadows(stage, count, sun, error));
    for (int i = 0; i < count; i++)
        if (stage->sight[i].slot != NOTHING)
            stage->colours[i] = lit(stage, i, sun);
    return LW_OK;
}
