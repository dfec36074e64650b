#include "cli/render/space.h"

#include "base/pose.h"

Axes axes_from(float azimuth, float elevation)
{
    float turn = azimuth * (float)(M_PI / 180.0), rise = elevation * (float)(M_PI / 180.0);
    return (Axes){{-sinf(turn), cosf(turn), 0.0f},
                  {-sinf(rise) * cosf(turn), -sinf(rise) * sinf(turn), cosf(rise)},
                  {cosf(rise) * cosf(turn), cosf(rise) * sinf(turn), sinf(rise)}};
}

Point pose_apply(const float pose[7], Point point)
{
    Pose moved = pose_times(pose_from_floats(pose), pose_at(point.x, point.y, point.z));
    return (Point){(float)moved.x, (float)moved.y, (float)moved.z};
}

void box_add_ball(Box *box, Axes axes, Point centre, float radius)
{
    const float along[3] = {point_dot(centre, axes.right), point_dot(centre, axes.up), point_dot(centre, axes.back)};
    for (int i = 0; i < 3; i++) {
        box->low[i] = fminf(box->low[i], along[i] - radius);
        box->high[i] = fmaxf(box->high[i], along[i] + radius);
    }
}

static void add_cuboid(Box *box, Axes axes, const float pose[7], Point size)
{
    for (int corner = 0; corner < 8; corner++) {
        Point local = {size.x * (corner & 1 ? 0.5f : -0.5f), size.y * (corner & 2 ? 0.5f : -0.5f),
                       size.z * (corner & 4 ? 0.5f : -0.5f)};
        box_add_ball(box, axes, pose_apply(pose, local), 0.0f);
    }
}

static void add_mesh(Box *box, Axes axes, const LwObstacleDef *def)
{
    const LwMeshInfo *mesh = lw_mesh_info(def->mesh);
    for (const float *vertex = mesh->vertices; vertex < mesh->vertices + 3 * mesh->vertex_count; vertex += 3) {
        Point local = {vertex[0] * def->scale[0], vertex[1] * def->scale[1], vertex[2] * def->scale[2]};
        box_add_ball(box, axes, pose_apply(def->pose, local), 0.0f);
    }
}

static void add_cloud(Box *box, Axes axes, const LwObstacleDef *def)
{
    const LwCloudInfo *cloud = lw_cloud_info(def->cloud);
    for (int64_t i = 0; i < cloud->point_count; i++)
        box_add_ball(box, axes, pose_apply(def->pose, (Point){cloud->x[i], cloud->y[i], cloud->z[i]}), def->radius);
}

static void add_voxels(Box *box, Axes axes, const LwObstacleDef *def)
{
    const LwVoxelsDef *grid = lw_voxels_info(def->voxels);
    Point cells = {(float)grid->nx, (float)grid->ny, (float)grid->nz};
    add_cuboid(box, axes, def->pose, point_along((Point){0}, cells, grid->voxel_size));
}

static void add_obstacle(Box *box, Axes axes, const LwObstacleDef *def)
{
    switch (def->kind) {
    case LW_CUBOID:
        add_cuboid(box, axes, def->pose, point_at(def->dims));
        break;
    case LW_SPHERE:
        box_add_ball(box, axes, point_at(def->pose), def->radius);
        break;
    case LW_CAPSULE:
        box_add_ball(box, axes, pose_apply(def->pose, point_at(def->base)), def->radius);
        box_add_ball(box, axes, pose_apply(def->pose, point_at(def->tip)), def->radius);
        break;
    case LW_CYLINDER:
        add_cuboid(box, axes, def->pose, (Point){2.0f * def->radius, 2.0f * def->radius, def->height});
        break;
    case LW_MESH:
        add_mesh(box, axes, def);
        break;
    case LW_VOXELS:
        add_voxels(box, axes, def);
        break;
    case LW_CLOUD:
        add_cloud(box, axes, def);
        break;
    case LW_PLANE:
        break;
    }
}

void box_add_obstacles(Box *box, Axes axes, LwWorld *world, int32_t env)
{
    for (int32_t slot = -1; (slot = lw_obstacle_next(world, env, slot)) >= 0;) {
        LwObstacleDef def = {.size = sizeof def};
        if (lw_obstacle_get(world, env, slot, &def, NULL) == LW_OK && !(def.flags & LW_OBSTACLE_DISABLED))
            add_obstacle(box, axes, &def);
    }
}

Camera camera_fit(Axes axes, Box box, int width, int height)
{
    const float margin = 1.16f, finest_pixel = 1e-5f;
    float pixel = margin * fmaxf((box.high[0] - box.low[0]) / (float)width, (box.high[1] - box.low[1]) / (float)height);
    Point centre = point_along((Point){0}, axes.right, 0.5f * (box.low[0] + box.high[0]));
    centre = point_along(centre, axes.up, 0.5f * (box.low[1] + box.high[1]));
    centre = point_along(centre, axes.back, 0.5f * (box.low[2] + box.high[2]));
    Camera camera = {axes, centre, fmaxf(pixel, finest_pixel)};
    camera.corner = camera_point(&camera, -0.5f * (float)width, -0.5f * (float)height);
    return camera;
}

float round_length(float length)
{
    float power = powf(10.0f, floorf(log10f(length)));
    return power * (length <= power ? 1.0f : length <= 2.0f * power ? 2.0f : length <= 5.0f * power ? 5.0f : 10.0f);
}
