#define LW_MOST_LANES 1

#include "world/kinds.h"

#include "broadphase/refit.h"
#include "geometry/voxels.h"

static LwStatus check_size(float value, const char *name, LwError *error)
{
    if (!(value < LARGEST_LENGTH))
        return FAIL_ARGUMENT(error, "%s is %g; sizes must be finite and under 1e12", name, value);
    return value > 0.0f ? LW_OK : FAIL_ARGUMENT(error, "%s is %g; sizes must be positive", name, value);
}

static LwStatus check_point(const float *point, const char *name, LwError *error)
{
    if (fabsf(point[0]) + fabsf(point[1]) + fabsf(point[2]) < LARGEST_LENGTH)
        return LW_OK;
    return FAIL_ARGUMENT(error, "%s is (%g, %g, %g); coordinates must be finite and under 1e12", name, point[0],
                         point[1], point[2]);
}

LwStatus check_pose(const float pose[7], LwError *error)
{
    if (pose_is_usable(pose))
        return LW_OK;
    TRY(check_point(pose, "the pose's position", error));
    return FAIL_ARGUMENT(error,
                         "the pose's quaternion (%g, %g, %g, %g) is no rotation; a pose is [x y z qw qx qy qz], and 1 "
                         "0 0 0 turns nothing",
                         pose[3], pose[4], pose[5], pose[6]);
}

static LwStatus take_cuboid(const LwObstacleDef *def, Obstacle *obstacle, LwError *error)
{
    static const char *const names[] = {"dims[0]", "dims[1]", "dims[2]"};
    for (int i = 0; i < 3; i++)
        TRY(check_size(obstacle->dims[i] = def->dims[i], names[i], error));
    return LW_OK;
}

static void describe_cuboid(const Obstacle *obstacle, ObstacleProxy *proxy, LocalPose *local_pose, Detail *detail)
{
    (void)local_pose, (void)detail;
    proxy->size = float3_scale(float3_at(obstacle->dims), 0.5f);
    proxy->link = SHAPE_CUBOID;
}

static LwStatus take_sphere(const LwObstacleDef *def, Obstacle *obstacle, LwError *error)
{
    return check_size(obstacle->radius = def->radius, "radius", error);
}

static LwStatus take_capsule(const LwObstacleDef *def, Obstacle *obstacle, LwError *error)
{
    memcpy(obstacle->base, def->base, sizeof def->base);
    memcpy(obstacle->tip, def->tip, sizeof def->tip);
    TRY(check_point(def->base, "base", error));
    TRY(check_point(def->tip, "tip", error));
    return take_sphere(def, obstacle, error);
}

static void describe_capsule(const Obstacle *obstacle, ObstacleProxy *proxy, LocalPose *local_pose, Detail *detail)
{
    (void)detail;
    Float3 base = float3_at(obstacle->base), tip = float3_at(obstacle->tip);
    Float3 axis = tip.z < base.z ? float3_sub(base, tip) : float3_sub(tip, base);
    float length = float3_length(axis);
    proxy->size = float3_of(obstacle->radius, 0.0f, 0.5f * length);
    proxy->link = SHAPE_CAPSULE;
    local_pose->offset = aabb_centre((Aabb){base, tip});
    if (length > 1e-12f && (axis.x != 0.0f || axis.y != 0.0f)) /* the shortest turn from z to the axis */
        local_pose->turn = (Float4){-axis.y / length, axis.x / length, 0.0f, 1.0f + axis.z / length};
}

static LwStatus take_cylinder(const LwObstacleDef *def, Obstacle *obstacle, LwError *error)
{
    TRY(take_sphere(def, obstacle, error));
    return check_size(obstacle->height = def->height, "height", error);
}

static void describe_cylinder(const Obstacle *obstacle, ObstacleProxy *proxy, LocalPose *local_pose, Detail *detail)
{
    (void)local_pose, (void)detail;
    proxy->size = float3_of(obstacle->radius, 0.0f, 0.5f * obstacle->height);
    proxy->link = SHAPE_CYLINDER;
}

static LwStatus take_plane(const LwObstacleDef *def, Obstacle *obstacle, LwError *error)
{
    (void)def, (void)obstacle, (void)error;
    return LW_OK;
}

static void describe_plane(const Obstacle *obstacle, ObstacleProxy *proxy, LocalPose *local_pose, Detail *detail)
{
    (void)obstacle, (void)local_pose, (void)detail;
    proxy->link = SHAPE_PLANE;
}

static float uniform_scale(const Obstacle *obstacle)
{
    return obstacle->kind == LW_MESH ? float3_largest(vec3_first(vec3_abs(vec3_of(float3_at(obstacle->scale))))) : 1.0f;
}

static LwStatus take_mesh(const LwObstacleDef *def, Obstacle *obstacle, LwError *error)
{
    if (!def->mesh)
        return fail_missing(error, "the mesh");
    obstacle->bulk = &def->mesh->bulk;
    bool given = def->scale[0] != 0.0f || def->scale[1] != 0.0f || def->scale[2] != 0.0f;
    for (int i = 0; i < 3; i++) {
        float scale = obstacle->scale[i] = given ? def->scale[i] : 1.0f;
        if (!(fabsf(scale) >= 1e-9f &&
              fabsf(scale) * larger(-def->mesh->info.low[i], def->mesh->info.high[i]) < 0.1f * LARGEST_LENGTH &&
              fabsf(scale) <= 1e9f))
            return FAIL_ARGUMENT(
                error, "scale[%d] is %g; its magnitude must be from 1e-9 to 1e9, and leave the mesh under 1e11 across",
                i, scale);
    }
    return LW_OK;
}

static LwStatus take_voxels(const LwObstacleDef *def, Obstacle *obstacle, LwError *error)
{
    if (!def->voxels)
        return fail_missing(error, "the voxel field");
    obstacle->bulk = &def->voxels->bulk;
    return LW_OK;
}

static LwStatus take_cloud(const LwObstacleDef *def, Obstacle *obstacle, LwError *error)
{
    if (!def->cloud)
        return fail_missing(error, "the cloud");
    obstacle->bulk = (Bulk *)def->cloud;
    return def->radius == 0.0f ? LW_OK : take_sphere(def, obstacle, error);
}

static void describe_bulk(const Obstacle *obstacle, ObstacleProxy *proxy, LocalPose *local_pose, Detail *detail)
{
    const Bulk *bulk = obstacle->geometry->bulk;
    detail->geometry = obstacle->geometry->address;
    detail->scale = uniform_scale(obstacle);
    detail->per_metre = 1.0f / detail->scale;
    detail->margin = obstacle->radius;
    detail->solid = !(obstacle->flags & LW_OBSTACLE_NOT_SOLID);
    /* Padded, so that rounding cannot cull a centre that touches it. */
    Aabb box = aabb_grown((Aabb){.high = bulk->half_size}, obstacle->radius + 4e-6f * float3_largest(bulk->half_size));
    proxy->size = float3_scale(box.high, detail->scale);
    proxy->link = SHAPE_CUBOID;
    local_pose->offset = float3_scale(bulk->centre, detail->scale);
}

const Kind *kind_of(uint32_t kind)
{
    static const Kind kinds[] = {
        [LW_CUBOID] = {"cuboid", CHECKER_PRIM, take_cuboid, describe_cuboid},
        [LW_SPHERE] = {"sphere", CHECKER_PRIM, take_sphere, describe_capsule},
        [LW_CAPSULE] = {"capsule", CHECKER_PRIM, take_capsule, describe_capsule},
        [LW_CYLINDER] = {"cylinder", CHECKER_PRIM, take_cylinder, describe_cylinder},
        [LW_PLANE] = {"plane", CHECKER_PRIM, take_plane, describe_plane},
        [LW_MESH] = {"mesh", CHECKER_MESH, take_mesh, describe_bulk},
        [LW_VOXELS] = {"voxel", CHECKER_VOXEL, take_voxels, describe_bulk},
        [LW_CLOUD] = {"point_cloud", CHECKER_CLOUD, take_cloud, describe_bulk},
    };
    return kind > 0 && kind < COUNT_OF(kinds) ? kinds + kind : NULL;
}

LwStatus env_define(Env *env, Geometries *geometries, int32_t slot, const LwObstacleDef *def, LwError *error)
{
    const Kind *kind = kind_of(def->kind);
    if (!kind)
        return FAIL_ARGUMENT(error, "kind is %u; set it to an LwKind, such as LW_CUBOID", def->kind);
    if (def->flags & ~(uint32_t)(LW_OBSTACLE_DISABLED | LW_OBSTACLE_NOT_SOLID))
        return FAIL_ARGUMENT(error, "flags has unknown bits: 0x%x", def->flags);
    Obstacle obstacle = {
        .slot = slot, .kind = def->kind, .flags = def->flags, .groups = def->groups ? def->groups : UINT32_MAX};
    TRY(kind->take(def, &obstacle, error));

    float pose[7];
    memcpy(pose, def->pose, sizeof pose);
    if (pose[3] == 0.0f && pose[4] == 0.0f && pose[5] == 0.0f && pose[6] == 0.0f)
        pose[3] = 1.0f;
    TRY(check_pose(pose, error));

    ptrdiff_t namesake = def->name ? env_find_name(env, def->name) : -1;
    if (namesake >= 0 && env->obstacles.items[namesake].slot != slot)
        return FAIL_ARGUMENT(error, "the name is repeated: the obstacle in slot %d has it too",
                             env->obstacles.items[namesake].slot);
    if (!env_reserve(env, 1) || (def->name && !(obstacle.name = text_copy(def->name))))
        return FAIL_MEMORY(error);
    if (obstacle.bulk) {
        float scale = uniform_scale(&obstacle);
        Float3 stretch = {obstacle.scale[0] / scale, obstacle.scale[1] / scale, obstacle.scale[2] / scale};
        LwStatus status =
            geometry_acquire(geometries, obstacle.bulk, def->kind == LW_MESH ? stretch : float3_of(1.0f, 1.0f, 1.0f),
                             &obstacle.geometry, error);
        if (status != LW_OK) {
            free(obstacle.name);
            return status;
        }
    }
    env_put(env, obstacle, pose);
    return LW_OK;
}

void obstacle_def(const Env *env, size_t index, LwObstacleDef *def)
{
    const Obstacle *obstacle = env->obstacles.items + index;
    LwObstacleDef full = {def->size,
                          obstacle->name,
                          obstacle->kind,
                          obstacle->flags,
                          obstacle->groups,
                          .radius = obstacle->radius,
                          .height = obstacle->height,
                          .mesh = obstacle->kind == LW_MESH ? (LwMesh *)obstacle->bulk : NULL,
                          .voxels = obstacle->kind == LW_VOXELS ? (LwVoxels *)obstacle->bulk : NULL,
                          .cloud = obstacle->kind == LW_CLOUD ? (LwCloud *)obstacle->bulk : NULL};
    memcpy(full.pose, env->poses.items[index].pose, sizeof full.pose);
    memcpy(full.dims, obstacle->dims, sizeof full.dims);
    memcpy(full.base, obstacle->base, sizeof full.base);
    memcpy(full.tip, obstacle->tip, sizeof full.tip);
    memcpy(full.scale, obstacle->scale, sizeof full.scale);
    memset(def, 0, full.size);
    memcpy(def, &full, full.size < sizeof full ? full.size : sizeof full);
}
