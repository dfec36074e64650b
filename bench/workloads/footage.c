#include "workloads/footage.h"

#include "workloads/arm.h"
#include "workloads/scenes.h"

#include <stdlib.h>
#include <string.h>

typedef struct Block {
    Float3 low, high;
} Block;

/* The floor, three walls, the table with two legs, and the shelves with two boxes. */
static const Block furniture[] = {
    {{-4, -4, -0.9f}, {4, 4, -0.75f}},
    {{1.2f, -4, -1}, {1.3f, 4, 3}},
    {{-4, 2, -1}, {4, 2.1f, 3}},
    {{-4, -2.1f, -1}, {4, -2, 3}},
    {{-0.4f, -0.7f, -0.04f}, {0.7f, 0.7f, 0}},
    {{-0.38f, -0.68f, -0.75f}, {-0.33f, -0.63f, 0}},
    {{-0.38f, 0.63f, -0.75f}, {-0.33f, 0.68f, 0}},
    {{0.8f, -0.5f, -0.75f}, {1.2f, -0.48f, 1.1f}},
    {{0.8f, 0.48f, -0.75f}, {1.2f, 0.5f, 1.1f}},
    {{0.8f, -0.5f, 0.2f}, {1.2f, 0.5f, 0.22f}},
    {{0.8f, -0.5f, 0.65f}, {1.2f, 0.5f, 0.67f}},
    {{0.85f, -0.3f, 0.22f}, {1.05f, -0.1f, 0.45f}},
    {{0.9f, 0.1f, 0.67f}, {1.1f, 0.35f, 0.85f}},
};

/* Both give the multiple of `ray` at which it enters the shape, or infinity. `inverse` is 1 / ray. */
static float block_depth(Block block, Float3 eye, Float3 inverse)
{
    Float3 low = float3_sub(block.low, eye), high = float3_sub(block.high, eye);
    const float a[] = {low.x * inverse.x, low.y * inverse.y, low.z * inverse.z},
                b[] = {high.x * inverse.x, high.y * inverse.y, high.z * inverse.z};
    float enters = 0.0f, leaves = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        enters = larger(enters, smaller(a[axis], b[axis]));
        leaves = smaller(leaves, larger(a[axis], b[axis]));
    }
    return enters < leaves ? enters : INFINITY;
}

static float sphere_depth(const float *sphere, Float3 eye, Float3 ray)
{
    Float3 to = float3_sub(float3_at(sphere), eye);
    float along = float3_dot(to, ray), square = float3_dot(ray, ray);
    float discriminant = along * along - square * (float3_dot(to, to) - sphere[3] * sphere[3]);
    return discriminant > 0.0f ? (along - sqrtf(discriminant)) / square : INFINITY;
}

static Float3 ray_of(const LwFrameDef *frame, int32_t pixel)
{
    int32_t row = pixel / frame->width, column = pixel % frame->width;
    return float3_of(((float)column - frame->cx) / frame->fx, ((float)row - frame->cy) / frame->fy, 1.0f);
}

static LwFrameDef film(int32_t side, int index, const float *arm, Random *random)
{
    const float focal = 525.0f / 128.0f * (float)side, slide = 0.1f * (float)index;
    LwFrameDef frame = {sizeof frame, .width = 5 * side, .height = 15 * side / 4, .fx = focal, .fy = focal};
    frame.cx = 0.5f * (float)(frame.width - 1);
    frame.cy = 0.5f * (float)(frame.height - 1);
    /* It starts out looking along x, with its own y down, and is then tilted down and swung about the arm. */
    Pose level = {.x = -1.7, .qw = 0.5, .qx = -0.5, .qy = 0.5, .qz = -0.5},
         tilt = {.z = 0.2, .qw = cos(0.25), .qy = sin(0.25)};
    Pose camera = pose_times(pose_about_z(0.1 * index - 0.35), pose_times(tilt, level));
    pose_to_floats(camera, frame.pose);

    const Block crate = {{-0.3f, -0.6f + slide, 0}, {-0.12f, -0.35f + slide, 0.25f}};
    const Block around_arm = {{-0.15f, -0.25f, 0}, {0.8f, 0.25f, 1}};
    Float3 eye = float3_at(frame.pose);
    float *depth = allocate((int64_t)frame.width * frame.height, sizeof *depth);
    camera.x = camera.y = camera.z = 0.0;
    for (int32_t pixel = 0; pixel < frame.width * frame.height; pixel++) {
        float turned[3];
        Float3 ray = ray_of(&frame, pixel);
        place_point(camera, ray.x, ray.y, ray.z, turned);
        ray = float3_at(turned);
        Float3 inverse = float3_of(1.0f / ray.x, 1.0f / ray.y, 1.0f / ray.z);
        float first = block_depth(crate, eye, inverse);
        for (int i = 0; i < COUNT_OF(furniture); i++)
            first = smaller(first, block_depth(furniture[i], eye, inverse));
        for (int i = 0, count = block_depth(around_arm, eye, inverse) < first ? ARM_SPHERES : 0; i < count; i++)
            first = smaller(first, sphere_depth(arm + (ptrdiff_t)4 * i, eye, ray));
        bool missing = isinf(first) || random_below(random, 200) == 0;
        depth[pixel] = missing ? 0.0f : first + (float)random_between(random, -0.002, 0.002);
    }
    frame.depth = depth;
    return frame;
}

Footage footage_make(int32_t side)
{
    const ArmConfig config = {{0.0f, 0.1f, 0.0f, 1.5f, 0.0f, 0.1f, 0.0f}};
    float spheres[ARM_STEPS * ARM_SPHERES * 4];
    arm_trajectory(&config, &config, spheres);
    Footage footage = {{sizeof(LwMapDef), side, side, side, 2.56f / (float)side, {0.0f, 0.0f, 0.44f, 1.0f}}};
    memcpy(footage.config, config.joints, sizeof footage.config);
    Random random = {1};
    for (int i = 0; i < FOOTAGE_FRAMES; i++)
        footage.frames[i] = film(side, i, spheres, &random);
    return footage;
}

void footage_release(Footage *footage)
{
    for (int i = 0; i < FOOTAGE_FRAMES; i++)
        free((void *)footage->frames[i].depth);
}

float *frame_points(const LwFrameDef *frame)
{
    const float *depth = frame->depth;
    Float3 *points = allocate((int64_t)frame->width * frame->height, sizeof *points);
    for (int32_t pixel = 0; pixel < frame->width * frame->height; pixel++)
        points[pixel] = float3_scale(ray_of(frame, pixel), depth[pixel] > 0.0f ? depth[pixel] : NAN);
    return (float *)points;
}

void footage_check_seen(LwDevice *device, const LwMap *map, const LwFrameDef *frame)
{
    const LwMapDef *grid = lw_map_info(map);
    const int32_t stride = 7, pixels = frame->width * frame->height;
    float *points = frame_points(frame), *spheres = allocate(pixels / stride + 1, sizeof(float[4]));
    int64_t count = 0;
    for (const float *point = points; point < points + (ptrdiff_t)3 * pixels; point += (ptrdiff_t)3 * stride) {
        place_point(pose_from_floats(frame->pose), point[0], point[1], point[2], spheres + 4 * count);
        Float3 offset = float3_sub(float3_at(spheres + 4 * count), float3_at(grid->pose));
        float half = 0.5f * (float)grid->nx * grid->voxel_size;
        count += fabsf(offset.x) < half && fabsf(offset.y) < half && fabsf(offset.z) < half;
    }
    LwObstacleDef field = {sizeof field, .kind = LW_VOXELS, .voxels = lw_map_field(map)};
    memcpy(field.pose, grid->pose, sizeof field.pose);
    LwWorld *world = world_of(device, 1, &field);
    LwCollisionBuffer *buffer =
        must_have(lw_buffer_create(world, LW_DEF(LwBufferDef, .spheres = spheres, .batch = count), &last_error));
    must(lw_query_collide(world, buffer, NULL, &last_error));
    int64_t colliding = 0;
    for (int64_t i = 0; i < count; i++)
        colliding += lw_buffer_output(buffer, LW_CHECKER_COMBINED)->value[i] > 0.0f;
    if (!count || colliding < count)
        quit(1, "the map has %lld of the %lld points that a frame measured", (long long)colliding, (long long)count);
    lw_buffer_release(buffer);
    lw_world_release(world);
    free(spheres);
    free(points);
}
