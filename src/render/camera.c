#include "render/camera.h"

#include "world/kinds.h"

Basis basis_from(float azimuth, float elevation)
{
    float turn = azimuth * (float)(M_PI / 180.0), rise = elevation * (float)(M_PI / 180.0);
    return (Basis){{-sinf(turn), cosf(turn), 0.0f},
                   {-sinf(rise) * cosf(turn), -sinf(rise) * sinf(turn), cosf(rise)},
                   {cosf(rise) * cosf(turn), cosf(rise) * sinf(turn), sinf(rise)}};
}

Aabb enabled_obstacle_bounds(LwWorld *world, Basis axes)
{
    Aabb box = aabb_empty();
    for (int32_t slot = -1; (slot = lw_obstacle_next(world, 0, slot)) >= 0;) {
        LwObstacleDef def = {.size = sizeof def};
        if (lw_obstacle_get(world, 0, slot, &def, NULL) == LW_OK && !(def.flags & LW_OBSTACLE_DISABLED))
            box = aabb_join(box, obstacle_bounds(&def, (Float3[]){axes.right, axes.up, axes.back}));
    }
    return box;
}

Camera camera_fit(Basis axes, Aabb box, int width, int height)
{
    const float margin = 1.16f, finest_pixel = 1e-5f;
    Float3 size = aabb_size(box), middle = aabb_centre(box);
    float pixel = margin * fmaxf(size.x / (float)width, size.y / (float)height);
    Float3 centre =
        float3_step(float3_step(float3_scale(axes.right, middle.x), axes.up, middle.y), axes.back, middle.z);
    Camera camera = {axes, centre, fmaxf(pixel, finest_pixel)};
    camera.corner = camera_point(&camera, -0.5f * (float)width, -0.5f * (float)height);
    return camera;
}

float round_length(float length)
{
    float power = powf(10.0f, floorf(log10f(length)));
    return power * (length <= power ? 1.0f : length <= 2.0f * power ? 2.0f : length <= 5.0f * power ? 5.0f : 10.0f);
}
