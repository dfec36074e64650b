/* Embree's point query over instanced meshes. Embree finds the triangles within a radius; the caller measures each
 * and shrinks the radius. */
#include "peers/peer.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <Eigen/Geometry>

#include <cstring>
#include <map>
#include <memory>
#include <vector>

namespace
{

using Point = Eigen::Vector3f;

struct Triangle {
    Point corner, edge_u, edge_v;
};

struct Mesh {
    RTCScene scene;
    std::vector<Triangle> triangles;
};

struct Instance {
    const Triangle *triangles;
    float scale;
};

struct Environment {
    RTCScene scene;
    std::vector<Instance> instances;
};

struct Embree {
    const Workload *workload;
    float margin;
    RTCDevice device = rtcNewDevice("threads=1");
    std::map<const LwMesh *, Mesh> meshes;
    std::vector<Environment> environments;

    ~Embree()
    {
        for (const Environment &environment : environments)
            rtcReleaseScene(environment.scene);
        for (const auto &mesh : meshes)
            rtcReleaseScene(mesh.second.scene);
        rtcReleaseDevice(device);
    }
};

/* The test by Voronoi regions of Ericson's Real-Time Collision Detection, 5.1.5, which Embree's tutorial uses. */
float squared_distance(const Triangle &triangle, const Point &point)
{
    const Point &u = triangle.edge_u, &v = triangle.edge_v, p = point - triangle.corner;
    float pu = p.dot(u), pv = p.dot(v);
    if (pu <= 0 && pv <= 0)
        return p.squaredNorm();
    float uu = u.squaredNorm(), uv = u.dot(v), vv = v.squaredNorm();
    float past_u = uu - uv - pu + pv, past_v = vv - uv - pv + pu; /* along the far edge, from each of its ends */
    if (pu >= uu && past_u <= 0)
        return (p - u).squaredNorm();
    if (pv >= vv && past_v <= 0)
        return (p - v).squaredNorm();
    /* Cross products, since differences of dot products lose their digits on slivers. */
    Point normal = u.cross(v), across = normal.cross(p);
    float s = across.dot(v), t = -across.dot(u), whole = normal.squaredNorm();
    if (t <= 0 && pu >= 0 && pu <= uu)
        return (p - pu / uu * u).squaredNorm();
    if (s <= 0 && pv >= 0 && pv <= vv)
        return (p - pv / vv * v).squaredNorm();
    if (s + t >= whole && past_u >= 0 && past_v >= 0)
        return (p - u - past_u / (past_u + past_v) * (v - u)).squaredNorm();
    /* Rounding can bring a point here from beside a sliver, so the foot is kept on the triangle. */
    s = std::max(s, 0.0f);
    t = std::max(t, 0.0f);
    float share = 1 / std::max(whole, s + t);
    return (p - s * share * u - t * share * v).squaredNorm();
}

bool measure_triangle(RTCPointQueryFunctionArguments *found)
{
    RTCPointQuery &query = *found->query;
    Eigen::Map<const Eigen::Matrix4f> to_mesh(found->context->world2inst[0]);
    Point point = (to_mesh * Eigen::Vector4f(query.x, query.y, query.z, 1.0f)).head<3>();
    const Instance &instance = static_cast<const Environment *>(found->userPtr)->instances[found->context->instID[0]];
    float squared = squared_distance(instance.triangles[found->primID], point) * instance.scale * instance.scale;
    if (!(squared < query.radius * query.radius))
        return false;
    query.radius = std::sqrt(squared);
    return true;
}

RTCScene new_scene(RTCDevice device)
{
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    return scene;
}

void attach(RTCScene scene, RTCGeometry geometry)
{
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
}

Mesh build_mesh(RTCDevice device, const LwMeshInfo &info)
{
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    std::memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, info.vertex_count),
                info.vertices, 12 * info.vertex_count);
    std::memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, info.face_count),
                info.faces, 12 * info.face_count);
    Mesh mesh = {new_scene(device)};
    attach(mesh.scene, geometry);
    rtcCommitScene(mesh.scene);
    for (const int32_t *face = info.faces; face < info.faces + 3 * info.face_count; face += 3) {
        Point a(info.vertices + 3 * face[0]), b(info.vertices + 3 * face[1]), c(info.vertices + 3 * face[2]);
        mesh.triangles.push_back({a, b - a, c - a});
    }
    return mesh;
}

void add_instance(Embree &embree, Environment &environment, const LwObstacleDef &obstacle)
{
    if (!embree.meshes.count(obstacle.mesh))
        embree.meshes[obstacle.mesh] = build_mesh(embree.device, *lw_mesh_info(obstacle.mesh));
    const Mesh &mesh = embree.meshes[obstacle.mesh];
    Placement place = obstacle_placement(&obstacle);
    Eigen::Matrix<float, 3, 4> transform;
    transform << Eigen::Matrix3f(place.axes[0]) * obstacle.scale[0], Point(place.centre);
    RTCGeometry instance = rtcNewGeometry(embree.device, RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(instance, mesh.scene);
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, transform.data());
    attach(environment.scene, instance);
    environment.instances.push_back({mesh.triangles.data(), obstacle.scale[0]});
}

void *create(const Workload *workload, Mode mode)
{
    std::unique_ptr<Embree> embree(new Embree{workload, mode == MODE_DISTANCE ? INFINITY : WORKLOAD_ACTIVATION});
    LwObstacleDef obstacle;
    for (int32_t env = 0; env < lw_world_env_count(workload->world); env++) {
        embree->environments.push_back({new_scene(embree->device)});
        for (int32_t slot = -1; next_obstacle(workload->world, env, &slot, &obstacle);) {
            const float *scale = obstacle.scale;
            if (obstacle.kind != LW_MESH || scale[0] != scale[1] || scale[0] != scale[2])
                return nullptr;
            add_instance(*embree, embree->environments.back(), obstacle);
        }
        rtcCommitScene(embree->environments.back().scene);
    }
    return embree.release();
}

void run(void *state, const Answers *answers)
{
    auto &embree = *static_cast<Embree *>(state);
    const Workload &workload = *embree.workload;
    int64_t each = workload.horizon * workload.sphere_count;
    for (int64_t entry = 0; entry < workload.batch; entry++) {
        Environment &environment = embree.environments[workload.env_idx[entry]];
        for (int64_t i = entry * each; i < (entry + 1) * each; i++) {
            const float *sphere = workload.values + 4 * i;
            RTCPointQuery query = {sphere[0], sphere[1], sphere[2], 0.0f, sphere[3] + embree.margin};
            RTCPointQueryContext context;
            rtcInitPointQueryContext(&context);
            rtcPointQuery(environment.scene, &query, &context, measure_triangle, &environment);
            answers->value[i] = query.radius - sphere[3];
        }
    }
}

void release(void *state)
{
    delete static_cast<Embree *>(state);
}

} // namespace

const Peer embree_peer = {"embree", PEER_NO_INSIDE | PEER_NO_COST | PEER_NO_GRADIENT, 5e-5f, create, run, release};
