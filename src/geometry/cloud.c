#include "geometry/cloud.h"

#include "base/def.h"
#include "base/pose.h"
#include "base/select.h"
#include "geometry/depth.h"

enum { MOST_POINTS = 1 << 30 };

typedef struct Gatherer {
    const LwCloudDef *def;
    bool posed;
    Quad axes[3], origin; /* of the sensor */
    Aabb excluded;        /* around all the spheres */
    Quad *points;
    uint32_t count;
} Gatherer;

static bool is_excluded(const Gatherer *gatherer, Float3 point)
{
    const LwCloudDef *def = gatherer->def;
    if (float3_largest(
            float3_max(float3_sub(gatherer->excluded.low, point), float3_sub(point, gatherer->excluded.high))) > 0.0f)
        return false;
    for (const float *sphere = def->exclude_spheres; sphere < def->exclude_spheres + 4 * (ptrdiff_t)def->exclude_count;
         sphere += 4) {
        Float3 offset = float3_sub(point, float3_at(sphere));
        float reach = sphere[3] + def->exclude_margin;
        if (sphere[3] >= 0.0f && float3_dot(offset, offset) <= reach * reach)
            return true;
    }
    return false;
}

static inline void gather(Gatherer *gatherer, Float3 given)
{
    Quad point = {given.x, given.y, given.z, 0.0f};
    if (gatherer->posed)
        point =
            gatherer->origin + gatherer->axes[0] * given.x + gatherer->axes[1] * given.y + gatherer->axes[2] * given.z;
    gatherer->points[gatherer->count] = point;
    gatherer->count +=
        fabsf(point[0]) + fabsf(point[1]) + fabsf(point[2]) < LARGEST_LENGTH &&
        !(gatherer->def->exclude_count && is_excluded(gatherer, float3_of(point[0], point[1], point[2])));
}

static void gather_depths(Gatherer *gatherer, const DepthImage *image)
{
    for (int32_t row = 0; row < image->height; row++) {
        for (int32_t column = 0; column < image->width; column++) {
            float depth = depth_at(image, row, column);
            if (depth > 0.0f)
                gather(gatherer, depth_unproject(image, row, column, depth));
        }
    }
}

static Gatherer gatherer_for(const LwCloudDef *def, Quad *points)
{
    Pose pose = pose_from_floats(def->sensor_pose), turn = {0.0, 0.0, 0.0, pose.qw, pose.qx, pose.qy, pose.qz};
    Gatherer gatherer = {def, pose.qw != 1.0 || pose.x != 0.0 || pose.y != 0.0 || pose.z != 0.0,
                         .origin = {(float)pose.x, (float)pose.y, (float)pose.z}, .excluded = aabb_empty(),
                         .points = points};
    for (int i = 0; i < 3; i++) {
        Pose axis = pose_times(turn, pose_at(i == 0, i == 1, i == 2));
        gatherer.axes[i] = (Quad){(float)axis.x, (float)axis.y, (float)axis.z};
    }
    for (ptrdiff_t i = 0; i < def->exclude_count; i++) {
        const float *sphere = def->exclude_spheres + 4 * i;
        if (sphere[3] >= 0.0f)
            gatherer.excluded = aabb_join(gatherer.excluded, aabb_grown((Aabb){float3_at(sphere), float3_at(sphere)},
                                                                        sphere[3] + def->exclude_margin));
    }
    return gatherer;
}

/* Checks the points or the depth image, and counts the points that they can give. */
static LwStatus check_source(const LwCloudDef *def, DepthImage *image, int64_t *count, LwError *error)
{
    *image = (DepthImage){def->depth, def->depth_type, def->depth_scale, def->width, def->height,
                          def->fx,    def->fy,         def->cx,          def->cy,    def->max_depth};
    *count = def->depth ? (int64_t)def->width * def->height : def->point_count;
    if (def->points && def->depth)
        return FAIL_ARGUMENT(error, "give points or depth, not both");
    if (def->depth || (!def->points && (def->width || def->height)))
        TRY(depth_image_prepare(image, error));
    else
        TRY(check_counted("points", def->points, "point_count", def->point_count, error));
    if (*count > MOST_POINTS)
        return FAIL_ARGUMENT(error, "there are %lld points, over the limit of %d", (long long)*count, MOST_POINTS);
    return LW_OK;
}

static LwStatus check_pose_and_exclusions(const LwCloudDef *def, LwError *error)
{
    float sum = def->exclude_margin;
    for (int i = 0; i < 7; i++)
        sum += fabsf(def->sensor_pose[i]);
    TRY(check_counted("exclude_spheres", def->exclude_spheres, "exclude_count", def->exclude_count, error));
    if (def->exclude_margin < 0.0f)
        return FAIL_ARGUMENT(error, "exclude_margin must not be negative");
    for (ptrdiff_t i = 0; i < 4 * (ptrdiff_t)def->exclude_count; i++)
        sum += fabsf(def->exclude_spheres[i]);
    return sum < LARGEST_LENGTH
               ? LW_OK
               : FAIL_ARGUMENT(error, "sensor_pose, exclude_spheres and exclude_margin must be finite");
}

/* Filling a cell costs a twentieth of sorting a point. */
static size_t cells_for(size_t points)
{
    const size_t most = 1 << 17;
    return 32 * points < most ? 32 * points + 1 : most;
}

/* Queries are rounded relative to the centre. The box's own is the best, unless strays have pulled it far
 * from the rest; the median of a sample is then used. */
static Float3 choose_centre(const Quad *points, uint32_t count, Aabb box)
{
    enum { SAMPLE = 31 };
    const float far = 8.0f; /* metres */
    float median[3];
    for (int axis = 0; axis < 3; axis++) {
        Ranked sample[SAMPLE];
        for (size_t i = 0; i < SAMPLE; i++)
            sample[i] = (Ranked){points[i * count / SAMPLE][axis], 0};
        select_rank(sample, SAMPLE, SAMPLE / 2);
        median[axis] = sample[SAMPLE / 2].key;
    }
    return float3_length(float3_sub(aabb_centre(box), float3_at(median))) > far ? float3_at(median) : aabb_centre(box);
}

static bool pack(LwCloud *cloud, Quad *points, Quad *spare, uint32_t count, CloudNodes *nodes)
{
    if (!count)
        points[0] = (Quad){0.0f};
    if (!cloud_bvh_build(points, spare, count ? count : 1, nodes))
        return false;
    Aabb box = points_box(points, count);
    Float3 centre = choose_centre(points, count, box),
           half_size = float3_max(float3_sub(box.high, centre), float3_sub(centre, box.low));
    CloudParams head = {
        grid_for(half_size, cells_for(count)), {centre.x, centre.y, centre.z, 0.0f}, .point_count = count};
    size_t bytes = sizeof head + nodes->count * sizeof(CloudNode);
    head.gaps = take_room(&bytes, (size_t)head.grid.nx * head.grid.ny * head.grid.nz);
    for (int axis = 0; axis < 3; axis++)
        head.axes[axis] = take_room(&bytes, ((size_t)count + LEAF_POINTS) * sizeof(float));
    CloudParams *params = allocate_aligned(bytes);
    if (!params)
        return false;
    *params = head;
    memcpy(params + 1, nodes->items, nodes->count * sizeof(CloudNode));
    float *x = AT_OFFSET(float, params, head.axes[0]), *y = AT_OFFSET(float, params, head.axes[1]),
          *z = AT_OFFSET(float, params, head.axes[2]);
    for (uint32_t i = 0; i < count + LEAF_POINTS; i++) {
        Quad point = points[i < count ? i : 0];
        x[i] = point[0];
        y[i] = point[1];
        z[i] = point[2];
    }
    cloud_grid_fill(params, points, (uint8_t *)spare);
    cloud->bulk = (Bulk){1, params, bytes, NULL, centre, half_size};
    cloud->info = (LwCloudInfo){sizeof cloud->info, x, y, z, count, (int64_t)bytes};
    return true;
}

static LwStatus create(const LwCloudDef *given, LwCloud **result, LwError *error)
{
    LwCloudDef def;
    DepthImage image;
    int64_t most = 0;
    TRY(DEF_READ(LwCloudDef, &def, given, error));
    TRY(check_source(&def, &image, &most, error));
    TRY(check_pose_and_exclusions(&def, error));
    size_t room = (size_t)most + 1;
    Quad *points = malloc(2 * room * sizeof(Quad) + cells_for(room));
    LwCloud *cloud = NEW(LwCloud);
    CloudNodes nodes = {0};
    bool ready = points && cloud;
    if (ready) {
        Gatherer gatherer = gatherer_for(&def, points);
        for (int64_t i = 0; def.points && i < most; i++)
            gather(&gatherer, float3_at(def.points + 3 * i));
        if (def.depth)
            gather_depths(&gatherer, &image);
        ready = pack(cloud, points, points + room, gatherer.count, &nodes);
    }
    free(points);
    free(nodes.items);
    if (!ready) {
        free(cloud);
        return FAIL_MEMORY(error);
    }
    *result = cloud;
    return LW_OK;
}

LwCloud *lw_cloud_create(const LwCloudDef *def, LwError *error)
{
    LwCloud *cloud = NULL;
    LwStatus status = create(def, &cloud, error);
    return handle_or_null(status, cloud, error);
}

LwCloud *lw_cloud_retain(LwCloud *cloud)
{
    return cloud ? (LwCloud *)bulk_retain(&cloud->bulk) : NULL;
}

void lw_cloud_release(LwCloud *cloud)
{
    bulk_release((Bulk *)cloud);
}

const LwCloudInfo *lw_cloud_info(const LwCloud *cloud)
{
    return cloud ? &cloud->info : NULL;
}
