/* Fuses a depth image or a scan: finds how far it saw, frees the cells that it saw past, and marks those that it hit.
 */
#include "base/def.h"
#include "base/pose.h"
#include "geometry/depth.h"
#include "map/shapes.h"

#include <stdio.h>

enum { MOST_PIXELS_ALONG = 16384, MOST_SCAN_POINTS = 1 << 28 };

/* ---- Checks ---- */

static LwStatus read_image(const LwFrameDef *def, MapFrame *frame, LwError *error)
{
    if (def->points || def->point_count)
        return FAIL_ARGUMENT(error, "give a depth image or points, not both");
    if (def->origin[0] != 0.0f || def->origin[1] != 0.0f || def->origin[2] != 0.0f || def->ray_gap != 0.0f)
        return FAIL_ARGUMENT(error, "origin and ray_gap are for points; a camera's place is its pose");
    TRY(depth_image_prepare(&frame->image, error));
    if (def->width > MOST_PIXELS_ALONG || def->height > MOST_PIXELS_ALONG)
        return FAIL_ARGUMENT(error, "the depth image is %d x %d; the limit of its width and height is %d", def->width,
                             def->height, MOST_PIXELS_ALONG);
    /* Intrinsics for another size of image, or a width and a height that were swapped, misplace every point. */
    float steepest = larger(larger(def->cx, (float)def->width - def->cx) / def->fx,
                            larger(def->cy, (float)def->height - def->cy) / def->fy);
    if (steepest > 20.0f)
        return FAIL_ARGUMENT(
            error,
            "the intrinsics fx %g, fy %g, cx %g, cy %g put the edge of a %d x %d image over 87 degrees "
            "from the camera's axis; give them in pixels",
            def->fx, def->fy, def->cx, def->cy, def->width, def->height);
    if (def->cx < -0.5f || def->cx >= (float)def->width - 0.5f || def->cy < -0.5f ||
        def->cy >= (float)def->height - 0.5f)
        return FAIL_ARGUMENT(error,
                             "the intrinsics' cx %g, cy %g lie outside the image, whose size is %d x %d; they must be "
                             "those of this size of image",
                             def->cx, def->cy, def->width, def->height);
    return LW_OK;
}

static LwStatus read_scan(const LwFrameDef *def, MapFrame *frame, LwError *error)
{
    TRY(check_counted("points", def->points, "point_count", def->point_count, error));
    if (def->point_count > MOST_SCAN_POINTS)
        return FAIL_ARGUMENT(error, "point_count is %lld, over the limit of 2^28", (long long)def->point_count);
    if (def->depth_scale != 0.0f || def->depth_type)
        return FAIL_ARGUMENT(error, "depth_scale and depth_type are for a depth image; points are floats, in metres");
    frame->origin = float3_at(def->origin);
    if (!(float3_length(frame->origin) < LARGEST_LENGTH))
        return FAIL_ARGUMENT(error, "origin is %g, %g, %g; it must be finite", def->origin[0], def->origin[1],
                             def->origin[2]);
    /* A bin that is to hold a ray wherever it lies must be as wide as the diagonal between rays. */
    float gap = def->ray_gap != 0.0f ? def->ray_gap : 0.035f, bins = 1.5f * gap * CUBE_FOCAL_LENGTH;
    if (!(gap > 0.0f && gap <= 0.15f))
        return FAIL_ARGUMENT(error, "ray_gap is %g; it must be positive, and at most 0.15 radians", gap);
    while ((float)(1 << frame->top_level) < bins)
        frame->top_level++;
    LW_ASSERT(frame->top_level < CUBE_LEVELS);
    return depth_range_prepare(&frame->image, error);
}

static LwStatus read_pose(LwDevice *device, const LwFrameDef *def, MapFrame *frame, LwError *error)
{
    TRY(map_check_pose("pose", def->pose, error));
    pose_to_floats(pose_from_floats(def->pose), frame->pose);
    if (!def->device_pose)
        return LW_OK;
    if (memcmp(def->pose, (float[7]){0}, sizeof def->pose) != 0)
        return FAIL_ARGUMENT(error, "give pose or device_pose, not both");
    TRY(device_check_array(device, def->device_pose, sizeof(float), LW_MEMORY_DEVICE, "device_pose", error));
    return device_has_own_memory(device) ? LW_OK : map_check_pose("device_pose", def->device_pose, error);
}

static bool is_image(const LwFrameDef *def)
{
    return def->depth || def->width || def->height;
}

static size_t point_count(const LwFrameDef *def)
{
    return is_image(def) ? (size_t)def->width * (size_t)def->height : (size_t)def->point_count;
}

static size_t number_bytes(const LwFrameDef *def)
{
    return def->depth_type == LW_UINT16 ? sizeof(uint16_t) : sizeof(float);
}

static LwStatus read_frame(LwDevice *device, const LwFrameDef *def, MapFrame *frame, LwError *error)
{
    *frame = (MapFrame){{def->depth, def->depth_type, def->depth_scale, def->width, def->height, def->fx, def->fy,
                         def->cx, def->cy, def->max_depth, def->min_depth},
                        def->points,
                        .device_pose = def->device_pose};
    TRY((is_image(def) ? read_image : read_scan)(def, frame, error));
    TRY(device_check_array(device, is_image(def) ? def->depth : def->points, number_bytes(def), (LwMemory)def->memory,
                           is_image(def) ? "depth" : "points", error));
    return read_pose(device, def, frame, error);
}

/* ---- Memory ---- */

static size_t tile_count(const DepthImage *image)
{
    return (size_t)tiles_along(image->width) * (size_t)tiles_along(image->height);
}

static LwStatus reserve_sight(LwMap *map, MapFrame *frame, LwError *error)
{
    if (!frame->image.pixels) {
        TRY(map_reserve(map, AREA_BINS, bins_before(CUBE_LEVELS) * sizeof(uint32_t) + MAP_PADDING_BYTES, error));
        frame->bins = map->areas[AREA_BINS].memory;
        return LW_OK;
    }
    size_t pixels = (size_t)frame->image.width * (size_t)frame->image.height;
    TRY(map_reserve(map, AREA_SEEN, (pixels + tile_count(&frame->image)) * sizeof(float) + MAP_PADDING_BYTES, error));
    frame->seen = map->areas[AREA_SEEN].memory;
    frame->tiles = frame->seen + pixels;
    return LW_OK;
}

/* Copies a frame from host memory to the GPU, after the work on the caller's stream, which may be writing it. */
static LwStatus stage(Change *change, const LwFrameDef *def, LwError *error)
{
    LwMap *map = change->map;
    MapFrame *frame = &change->args.frame;
    size_t bytes = point_count(def) * number_bytes(def) * (is_image(def) ? 1 : 3);
    TRY(map_reserve(map, AREA_STAGED_FRAME, bytes, error));
    TRY(map->device->backend->wait_for(map->device, (Readers){true, change->stream}, error));
    void *staged = map->areas[AREA_STAGED_FRAME].memory;
    if (is_image(def))
        frame->image.pixels = staged;
    else
        frame->points = staged;
    return device_copy(map->device, staged, is_image(def) ? def->depth : def->points, bytes, error);
}

/* ---- Steps ---- */

static LwStatus find_sight(Change *change, size_t count, LwError *error)
{
    MapArgs *args = &change->args;
    if (!args->frame.points) {
        TRY(change_step(change, MAP_SEE_PIXEL, count, error));
        return change_step(change, MAP_SEE_TILE, tile_count(&args->frame.image), error);
    }
    TRY(change_step(change, MAP_EMPTY_BIN, bins_before(1), error));
    TRY(change_step(change, MAP_BIN_POINT, count, error));
    for (args->level = 1; args->level <= args->frame.top_level; args->level++)
        TRY(change_step(change, MAP_JOIN_BINS, bins_before(args->level + 1) - bins_before(args->level), error));
    return LW_OK;
}

/* A point on an excluded shape still ends its ray, so nothing behind the shape is freed. */
static LwStatus fuse(Change *change, const ShapeSets *excluded, size_t count, LwError *error)
{
    TRY(find_sight(change, count, error));
    TRY(change_step(change, MAP_CARVE, (size_t)change->args.grid.nx, error));
    return excluded->count ? shapes_sieve(change, excluded, (Sieve){MAP_PROBE_POINT, MAP_MARK, count}, error)
                           : change_step(change, MAP_MARK, count, error);
}

/* ---- Warnings ---- */

/* A map gives each kind once. They are passed on after its lock is released, since the callback may use the map. */
typedef struct Warnings {
    char lens[200], outside[200];
} Warnings;

static bool is_off_centre(float centre, int32_t pixels)
{
    return fabsf(centre - 0.5f * (float)pixels) > 1.0f + 0.125f * (float)pixels;
}

static LwStatus find_warnings(const Change *change, const LwFrameDef *def, Warnings *warnings, LwError *error)
{
    LwMap *map = change->map;
    if (is_image(def) && !map->warned_of_lens &&
        (is_off_centre(def->cx, def->width) || is_off_centre(def->cy, def->height))) {
        map->warned_of_lens = true;
        snprintf(warnings->lens, sizeof warnings->lens,
                 "the intrinsics' cx %g, cy %g are far from the middle of the %d x %d image; unless it was cropped, "
                 "they are those of another size",
                 def->cx, def->cy, def->width, def->height);
    }
    if (map->warned_of_outside || (device_has_own_memory(map->device) && !change->waits))
        return LW_OK;
    uint32_t outside = 0;
    TRY(device_copy(map->device, &outside, map->grid.state->points + POINT_OUTSIDE, sizeof outside, error));
    map->warned_of_outside = outside > 0;
    if (outside)
        snprintf(warnings->outside, sizeof warnings->outside,
                 "a frame measured %u points outside the map's grid; the map knows nothing of them, so keep the robot "
                 "within the grid",
                 outside);
    return LW_OK;
}

/* ---- The call ---- */

static LwStatus add_frame(LwMap *map, const LwFrameDef *def, Warnings *warnings, LwError *error)
{
    Change change;
    ShapeSets excluded;
    TRY(change_begin(map, def->memory, def->stream, &change, error));
    TRY(read_frame(map->device, def, &change.args.frame, error));
    size_t count = point_count(def);
    TRY(reserve_sight(map, &change.args.frame, error));
    if (change.waits && count)
        TRY(stage(&change, def, error));
    TRY(shapes_prepare(&change, def->exclude, &excluded, error));
    TRY(shapes_reserve(map, &excluded, count, error));
    change.args.probes.padding = def->padding != 0.0f || def->flags & LW_MAP_PADDING_GIVEN ? def->padding : 0.02f;

    TRY(change_step(&change, MAP_BEGIN_FRAME, 1, error));
    if (count)
        TRY(fuse(&change, &excluded, count, error));
    TRY(change_finish(&change, def->flags, error));
    return def->warn ? find_warnings(&change, def, warnings, error) : LW_OK;
}

LwStatus lw_map_add_frame(LwMap *map, const LwFrameDef *given, LwError *error)
{
    LwFrameDef def;
    if (!map || !given)
        return fail_missing(error, map ? "the frame" : "the map");
    TRY(DEF_READ(LwFrameDef, &def, given, error));
    TRY(change_check_options(def.flags, LW_MAP_DEFER_FIELD | LW_MAP_PADDING_GIVEN, def.padding, error));
    Warnings warnings = {"", ""};
    lock_take(&map->lock);
    LwStatus status = add_frame(map, &def, &warnings, error);
    lock_release(&map->lock);
    if (*warnings.lens)
        def.warn(def.warn_context, warnings.lens);
    if (*warnings.outside)
        def.warn(def.warn_context, warnings.outside);
    return status;
}
