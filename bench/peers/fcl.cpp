/* FCL: one sphere at a time against a dynamic AABB tree for each environment, with FCL's default callbacks. */
#include "peers/peer.h"

#include <fcl/broadphase/broadphase_dynamic_AABB_tree.h>
#include <fcl/broadphase/default_broadphase_callbacks.h>
#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/narrowphase/collision.h>
#include <fcl/narrowphase/distance.h>

#include <deque>
#include <map>
#include <memory>

namespace
{

using Geometry = std::shared_ptr<fcl::CollisionGeometryd>;

struct Fcl {
    const Workload *workload;
    Mode mode;
    std::deque<fcl::CollisionObjectd> obstacles;
    std::map<int32_t, fcl::DynamicAABBTreeCollisionManagerd> environments; /* those that the batch uses */
    std::map<float, fcl::CollisionObjectd> balls;                          /* one for each radius */
    std::vector<fcl::CollisionObjectd *> ball_of_sphere;
};

/* FCL has no scale, so each instance gets its own tree. */
Geometry mesh_geometry(const LwObstacleDef &obstacle)
{
    const LwMeshInfo &info = *lw_mesh_info(obstacle.mesh);
    std::vector<fcl::Vector3d> vertices(info.vertex_count);
    std::vector<fcl::Triangle> faces(info.face_count);
    for (int64_t i = 0; i < info.vertex_count; i++)
        vertices[i] = fcl::Vector3f(info.vertices + 3 * i).cwiseProduct(fcl::Vector3f(obstacle.scale)).cast<double>();
    for (int64_t i = 0; i < info.face_count; i++)
        faces[i].set(info.faces[3 * i], info.faces[3 * i + 1], info.faces[3 * i + 2]);
    auto model = std::make_shared<fcl::BVHModel<fcl::OBBRSSd>>();
    model->beginModel();
    model->addSubModel(vertices, faces);
    model->endModel();
    return model;
}

Geometry geometry_of(const LwObstacleDef &obstacle, const float half[3])
{
    switch (obstacle.kind) {
    case LW_CUBOID:
        return std::make_shared<fcl::Boxd>(2 * half[0], 2 * half[1], 2 * half[2]);
    case LW_SPHERE:
        return std::make_shared<fcl::Sphered>(half[0]);
    case LW_CAPSULE:
        return std::make_shared<fcl::Capsuled>(half[0], 2 * half[2]);
    case LW_CYLINDER:
        return std::make_shared<fcl::Cylinderd>(half[0], 2 * half[2]);
    case LW_MESH:
        return mesh_geometry(obstacle);
    default:
        return nullptr;
    }
}

bool add_environment(Fcl &peer, int32_t env)
{
    std::vector<fcl::CollisionObjectd *> objects;
    LwObstacleDef obstacle;
    for (int32_t slot = -1; next_obstacle(peer.workload->world, env, &slot, &obstacle);) {
        Placement place = obstacle_placement(&obstacle);
        Geometry geometry = geometry_of(obstacle, place.half);
        if (!geometry)
            return false;
        fcl::Matrix3d rotation = fcl::Matrix3f(place.axes[0]).cast<double>();
        fcl::Vector3d centre = fcl::Vector3f(place.centre).cast<double>();
        objects.push_back(&peer.obstacles.emplace_back(geometry, rotation, centre));
    }
    peer.environments[env].registerObjects(objects);
    peer.environments[env].setup();
    return true;
}

void *create(const Workload *workload, Mode mode)
{
    std::unique_ptr<Fcl> peer(new Fcl{workload, mode});
    for (int64_t entry = 0; entry < workload->batch; entry++) {
        int32_t env = workload->env_idx[entry];
        if (!peer->environments.count(env) && !add_environment(*peer, env))
            return nullptr;
    }
    for (int64_t i = 0; i < workload_count(workload); i++) {
        float radius = workload->values[4 * i + 3] + mode_activation(mode);
        if (!peer->balls.count(radius))
            peer->balls.emplace(radius, std::make_shared<fcl::Sphered>(radius));
        peer->ball_of_sphere.push_back(&peer->balls.at(radius));
    }
    return peer.release();
}

float answer(const fcl::DynamicAABBTreeCollisionManagerd &environment, fcl::CollisionObjectd *ball, Mode mode)
{
    if (mode == MODE_DISTANCE) {
        fcl::DefaultDistanceData<double> data;
        environment.distance(ball, &data, fcl::DefaultDistanceFunction<double>);
        return static_cast<float>(data.result.min_distance);
    }
    fcl::DefaultCollisionData<double> data;
    environment.collide(ball, &data, fcl::DefaultCollisionFunction<double>);
    return data.result.isCollision() ? 1.0f : 0.0f;
}

void run(void *state, const Answers *answers)
{
    const auto &peer = *static_cast<Fcl *>(state);
    const Workload &workload = *peer.workload;
    int64_t each = workload.horizon * workload.sphere_count;
    for (int64_t entry = 0; entry < workload.batch; entry++) {
        const auto &environment = peer.environments.at(workload.env_idx[entry]);
        for (int64_t i = entry * each; i < (entry + 1) * each; i++) {
            fcl::CollisionObjectd *ball = peer.ball_of_sphere[i];
            ball->setTranslation(fcl::Vector3f(workload.values + 4 * i).cast<double>());
            ball->computeAABB();
            answers->value[i] = answer(environment, ball, peer.mode);
        }
    }
}

void release(void *state)
{
    delete static_cast<Fcl *>(state);
}

} // namespace

const Peer fcl_peer = {"fcl", PEER_NO_INSIDE | PEER_NO_DEPTH | PEER_NO_GRADIENT, 5e-5f, create, run, release};
