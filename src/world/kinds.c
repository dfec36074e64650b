#define LW_MOST_LANES 1

#include "world/kinds.h"

#include "shapes/hull/support.h"
#include "shapes/primitive/support.h"
#include "world/shape_fields.h"

static float number(const Obstacle *obstacle, LwShapeField field)
{
    return *obstacle_numbers(obstacle, field);
}

static Float3 vector(const Obstacle *obstacle, LwShapeField field)
{
    return float3_at(obstacle_numbers(obstacle, field));
}

static bool uses(const Obstacle *obstacle, LwShapeField field)
{
    return kind_of(obstacle->kind)->info.fields & field;
}

float obstacle_uniform_scale(const Obstacle *obstacle)
{
    return uses(obstacle, LW_FIELD_SCALE) ? vec3_largest(vec3_abs(vec3_of(vector(obstacle, LW_FIELD_SCALE)))) : 1.0f;
}

/* ---- Proxies ---- */

static void describe_cuboid(const Obstacle *obstacle, ObstacleProxy *proxy, LocalPose *local_pose, Detail *detail)
{
    (void)local_pose, (void)detail;
    proxy->size = float3_scale(vector(obstacle, LW_FIELD_DIMS), 0.5f);
    proxy->link = SHAPE_CUBOID;
}

static void describe_sphere(const Obstacle *obstacle, ObstacleProxy *proxy, LocalPose *local_pose, Detail *detail)
{
    (void)local_pose, (void)detail;
    proxy->size = float3_of(number(obstacle, LW_FIELD_RADIUS), 0.0f, 0.0f);
    proxy->link = SHAPE_CAPSULE;
}

static void describe_capsule(const Obstacle *obstacle, ObstacleProxy *proxy, LocalPose *local_pose, Detail *detail)
{
    (void)detail;
    Float3 base = vector(obstacle, LW_FIELD_BASE), tip = vector(obstacle, LW_FIELD_TIP);
    Float3 axis = tip.z < base.z ? float3_sub(base, tip) : float3_sub(tip, base);
    float length = float3_length(axis);
    proxy->size = float3_of(number(obstacle, LW_FIELD_RADIUS), 0.0f, 0.5f * length);
    proxy->link = SHAPE_CAPSULE;
    local_pose->offset = aabb_centre((Aabb){base, tip});
    if (length > 1e-12f && (axis.x != 0.0f || axis.y != 0.0f)) /* the shortest turn from z to the axis */
        local_pose->turn = (Float4){-axis.y / length, axis.x / length, 0.0f, 1.0f + axis.z / length};
}

static void describe_cylinder(const Obstacle *obstacle, ObstacleProxy *proxy, LocalPose *local_pose, Detail *detail)
{
    (void)local_pose, (void)detail;
    proxy->size = float3_of(number(obstacle, LW_FIELD_RADIUS), 0.0f, 0.5f * number(obstacle, LW_FIELD_HEIGHT));
    proxy->link = SHAPE_CYLINDER;
}

static void describe_plane(const Obstacle *obstacle, ObstacleProxy *proxy, LocalPose *local_pose, Detail *detail)
{
    (void)obstacle, (void)local_pose, (void)detail;
    proxy->link = SHAPE_PLANE;
}

static void describe_ellipsoid(const Obstacle *obstacle, ObstacleProxy *proxy, LocalPose *local_pose, Detail *detail)
{
    (void)local_pose, (void)detail;
    const float least = ELLIPSOID_LEAST_RADIUS;
    proxy->size = float3_max(vector(obstacle, LW_FIELD_RADII), float3_of(least, least, least));
    proxy->link = SHAPE_ELLIPSOID;
}

static void describe_bulk(const Obstacle *obstacle, ObstacleProxy *proxy, LocalPose *local_pose, Detail *detail)
{
    const Bulk *bulk = obstacle->geometry->bulk;
    detail->geometry = obstacle->geometry->address;
    detail->scale = obstacle_uniform_scale(obstacle);
    detail->per_metre = 1.0f / detail->scale;
    detail->margin = uses(obstacle, LW_FIELD_RADIUS) ? number(obstacle, LW_FIELD_RADIUS) : 0.0f;
    detail->solid = !(obstacle->flags & LW_OBSTACLE_NOT_SOLID);
    /* Padded, so that rounding cannot cull a centre that touches it. */
    Aabb box = aabb_grown((Aabb){.high = bulk->half_size}, detail->margin + 4e-6f * float3_largest(bulk->half_size));
    proxy->size = float3_scale(box.high, detail->scale);
    proxy->link = SHAPE_CUBOID;
    local_pose->offset = float3_scale(bulk->centre, detail->scale);
}

/* ---- Support mappings ---- */

static Float4 ball(Float3 centre, float radius)
{
    return (Float4){centre.x, centre.y, centre.z, radius};
}

/* For any primitive whose proxy has the obstacle's own frame: a corner of its box in that frame. */
static Float4 own_box_support(const Obstacle *obstacle, Float3 direction)
{
    ObstacleProxy proxy = {0};
    kind_of(obstacle->kind)->describe(obstacle, &proxy, NULL, NULL);
    Primitive primitive = primitive_of(proxy);
    Vec3 way = vec3_copysign(vec3(1.0f, 1.0f, 1.0f), vec3_of(direction));
    Vec3 reach = primitive_reach(&primitive, vec3(way.x, 0.0f, 0.0f), vec3(0.0f, way.y, 0.0f), vec3(0.0f, 0.0f, way.z));
    return ball(vec3_first(vec3_times(reach, way)), 0.0f);
}

static Float4 sphere_support(const Obstacle *obstacle, Float3 direction)
{
    (void)direction;
    return ball(float3_of(0.0f, 0.0f, 0.0f), number(obstacle, LW_FIELD_RADIUS));
}

static Float4 ends_support(const Obstacle *obstacle, Float3 direction)
{
    Float3 base = vector(obstacle, LW_FIELD_BASE), tip = vector(obstacle, LW_FIELD_TIP);
    return ball(float3_dot(float3_sub(tip, base), direction) > 0.0f ? tip : base, number(obstacle, LW_FIELD_RADIUS));
}

static Float4 mesh_support(const Obstacle *obstacle, Float3 direction)
{
    const LwMeshInfo *mesh = &((const LwMesh *)obstacle->bulk)->info;
    Vec3 scale = vec3_of(vector(obstacle, LW_FIELD_SCALE));
    Float3 vertex = hull_support_point((const Float3 *)mesh->vertices, (uint32_t)mesh->vertex_count,
                                       vec3_first(vec3_times(vec3_of(direction), scale)));
    return ball(vec3_first(vec3_times(vec3_of(vertex), scale)), 0.0f);
}

static Float4 voxels_support(const Obstacle *obstacle, Float3 direction)
{
    const LwVoxelsDef *grid = lw_voxels_info((const LwVoxels *)obstacle->bulk);
    Vec3 half_size = vec3_scale(vec3((float)grid->nx, (float)grid->ny, (float)grid->nz), 0.5f * grid->voxel_size);
    return ball(vec3_first(cuboid_support_point(vec3_of(direction), half_size)), 0.0f);
}

static Float4 cloud_support(const Obstacle *obstacle, Float3 direction)
{
    const LwCloudInfo *cloud = lw_cloud_info((const LwCloud *)obstacle->bulk);
    Float4 best = {0.0f, 0.0f, 0.0f, -INFINITY}; /* which leaves an empty cloud's bounds empty */
    for (int64_t i = 0; i < cloud->point_count; i++) {
        Float3 point = {cloud->x[i], cloud->y[i], cloud->z[i]};
        if (i == 0 || float3_dot(float3_sub(point, float4_xyz(best)), direction) > 0.0f)
            best = ball(point, number(obstacle, LW_FIELD_RADIUS));
    }
    return best;
}

/* ---- The table ---- */

enum {
    CONVEX_SOLID = LW_TRAIT_CONVEX | LW_TRAIT_BOUNDED | LW_TRAIT_EXACT,
    ANY_SOLID = LW_TRAIT_BOUNDED | LW_TRAIT_EXACT,
    MESH_FIELDS = LW_FIELD_MESH | LW_FIELD_SCALE
};

#define INFO(name, fields, traits)               \
    {                                            \
        sizeof(LwKindInfo), name, fields, traits \
    }

// clang-format off
static const Kind kinds[] = {
    [LW_CUBOID] = {INFO("cuboid", LW_FIELD_DIMS, CONVEX_SOLID),
                   "cuboid", CHECKER_PRIM, describe_cuboid, own_box_support},
    [LW_SPHERE] = {INFO("sphere", LW_FIELD_RADIUS, CONVEX_SOLID),
                   "sphere", CHECKER_PRIM, describe_sphere, sphere_support},
    [LW_CAPSULE] = {INFO("capsule", LW_FIELD_RADIUS | LW_FIELD_BASE | LW_FIELD_TIP, CONVEX_SOLID),
                    "capsule", CHECKER_PRIM, describe_capsule, ends_support},
    [LW_CYLINDER] = {INFO("cylinder", LW_FIELD_RADIUS | LW_FIELD_HEIGHT, CONVEX_SOLID),
                     "cylinder", CHECKER_PRIM, describe_cylinder, own_box_support},
    [LW_PLANE] = {INFO("plane", 0, LW_TRAIT_CONVEX | LW_TRAIT_EXACT),
                  "plane", CHECKER_PRIM, describe_plane, NULL},
    [LW_MESH] = {INFO("mesh", MESH_FIELDS, ANY_SOLID),
                 "mesh", CHECKER_MESH, describe_bulk, mesh_support, .optional = LW_FIELD_SCALE},
    [LW_VOXELS] = {INFO("voxels", LW_FIELD_VOXELS, LW_TRAIT_BOUNDED),
                   "voxel", CHECKER_VOXEL, describe_bulk, voxels_support},
    [LW_CLOUD] = {INFO("cloud", LW_FIELD_CLOUD | LW_FIELD_RADIUS, ANY_SOLID),
                  "point_cloud", CHECKER_CLOUD, describe_bulk, cloud_support, .optional = LW_FIELD_RADIUS},
    [LW_ELLIPSOID] = {INFO("ellipsoid", LW_FIELD_RADII, CONVEX_SOLID),
                      "ellipsoid", CHECKER_PRIM, describe_ellipsoid, own_box_support},
    [LW_CONVEX_HULL] = {INFO("convex_hull", MESH_FIELDS, CONVEX_SOLID),
                        "convex_hull", CHECKER_MESH, describe_bulk, mesh_support, .optional = LW_FIELD_SCALE},
};
// clang-format on

const Kind *kind_of(uint32_t kind)
{
    return kind > 0 && kind < COUNT_OF(kinds) ? kinds + kind : NULL;
}

const LwKindInfo *lw_kind_info(uint32_t kind)
{
    return kind_of(kind) ? &kind_of(kind)->info : NULL;
}
