#define LW_MOST_LANES 1

#include "robot/host_solids.h"

#include "broadphase/refit.h"
#include "geometry/envelope.h"
#include "robot/proxy_pose.h"
#include "robot/robot.h"
#include "robot/solid_bounds.h"
#include "world/kinds.h"

static const LwMesh *mesh_of(const RobotSolids *solids, size_t index)
{
    const Geometry *geometry = solids->shapes.obstacles.items[index].geometry;
    return geometry ? (const LwMesh *)geometry->bulk : NULL;
}

/* The solid without its bounding volumes. */
static RobotSolid describe_solid(const RobotSolids *solids, size_t index, int32_t link, const Parts *parts)
{
    const Obstacle *obstacle = solids->shapes.obstacles.items + index;
    const Kind *kind = kind_of(obstacle->kind);
    RobotSolid solid = {.detail = {.slot = obstacle->slot, .groups = UINT32_MAX},
                        .body = parts->links.items[link].body,
                        .link = link,
                        .checker = kind->checker};
    LocalPose local_pose = {.turn = {0.0f, 0.0f, 0.0f, 1.0f}};
    kind->describe(obstacle, &solid.proxy, &local_pose, &solid.detail);
    solid.detail.geometry = obstacle->geometry ? obstacle->geometry->bulk->params : NULL;
    solid.proxy.link |= offsetof(RobotSolid, detail);
    proxy_place(&solid.proxy, &local_pose, solids->shapes.poses.items[index].pose);
    Transform body_from_link = transform_of(parts->links.items[link].frame);
    solid.proxy = proxy_moved(&body_from_link, solid.proxy);
    return solid;
}

static Float4 ball_moved(const Transform *transform, Float4 ball, float growth)
{
    Vec3 centre = transform_point(transform, vec3_of(float4_xyz(ball)));
    return (Float4){centre.x, centre.y, centre.z, ball.w + growth};
}

/* Takes the bounding volumes from the proxy's frame to the body's, with room for the kinematics' rounding. */
static void place_bounds(const SolidBounds *bounds, RobotSolid *solid, SolidCover *cover)
{
    Transform frame = proxy_transform(solid->proxy);
    float rounding = 4e-6f * (1.0f + vec3_length(frame.origin) + bounds->bound.w);
    solid->bound = ball_moved(&frame, bounds->bound, rounding);
    solid->base = ball_moved(&frame, bounds->base, rounding);
    solid->tip = ball_moved(&frame, bounds->tip, -rounding);
    solid->lever = larger(float3_length(float4_xyz(solid->base)), float3_length(float4_xyz(solid->tip)));
    solid->lever = larger(solid->lever, float3_length(float4_xyz(solid->bound)) + solid->bound.w);
    const SolidCover *own = &bounds->cover;
    for (int i = 0; i < COVER_BALLS; i++) {
        Float4 ball = ball_moved(&frame, (Float4){own->x[i], own->y[i], own->z[i], own->outer[i]}, rounding);
        cover->x[i] = ball.x, cover->y[i] = ball.y, cover->z[i] = ball.z, cover->outer[i] = ball.w;
        cover->inner[i] = own->inner[i] - rounding;
        solid->lever = larger(solid->lever, float3_length(float4_xyz(ball)));
    }
}

static LwStatus add_envelope(Geometry *geometry, LwError *error)
{
    LwMesh *enveloped = NULL;
    TRY(mesh_with_envelope((LwMesh *)geometry->bulk, &enveloped, error));
    bulk_release(geometry->bulk);
    geometry->bulk = &enveloped->bulk;
    return LW_OK;
}

static LwStatus add_solid(const LwModel *model, const Parts *parts, RobotSolids *solids, size_t index, LwError *error)
{
    const ModelSolid *given = model->solids.items + index;
    LwObstacleDef def = given->def;
    def.name = NULL; /* names need not be unique among a robot's solids */
    TRY(env_define(&solids->shapes, &solids->geometries, (int32_t)index, &def, error));
    if (mesh_of(solids, index))
        TRY(add_envelope(solids->shapes.obstacles.items[index].geometry, error));
    RobotSolid *solid = solids->solids + index;
    *solid = describe_solid(solids, index, given->link, parts);
    solid->self_margin = larger(model->links.items[given->link].self_margin, 0.0f);
    SolidBounds bounds;
    TRY(solid_bounds_build(solid, mesh_of(solids, index), &bounds, error));
    place_bounds(&bounds, solid, solids->covers + index);
    return LW_OK;
}

LwStatus solids_build(const LwModel *model, const Layout *layout, const Parts *parts, RobotSolids *solids,
                      LwError *error)
{
    solids->count = model->solids.count;
    solids->spheres_for_world = model->spheres_for_world;
    if (!solids->count)
        return LW_OK;
    solids->solids = allocate_aligned(solids->count * sizeof(RobotSolid));
    solids->covers = allocate_aligned(solids->count * sizeof(SolidCover));
    if (!solids->solids || !solids->covers)
        return FAIL_MEMORY(error);
    for (size_t index = 0; index < solids->count; index++) {
        LwStatus status = add_solid(model, parts, solids, index, error);
        if (status != LW_OK) {
            error_add_place(error, "link \"%s\"", model->links.items[model->solids.items[index].link].name);
            return status;
        }
    }
    return solids_find_pairs(model, layout, parts, solids) ? LW_OK : FAIL_MEMORY(error);
}

LwStatus solids_upload(RobotSolids *solids, LwError *error)
{
    TRY(geometries_upload(&solids->geometries, error));
    for (size_t index = 0; index < solids->count; index++)
        if (mesh_of(solids, index))
            solids->solids[index].detail.geometry = solids->shapes.obstacles.items[index].geometry->address;
    return LW_OK;
}

void solids_free_arrays(RobotSolids *solids)
{
    free(solids->solids);
    free(solids->covers);
    free(solids->pairs.items);
    free(solids->runs.items);
    solids->solids = NULL, solids->covers = NULL, solids->pairs.items = NULL, solids->runs.items = NULL;
}

void solids_free(RobotSolids *solids)
{
    solids_free_arrays(solids);
    env_replace(&solids->shapes, NULL);
    geometries_sweep(&solids->geometries);
    free(solids->geometries.buckets);
}
