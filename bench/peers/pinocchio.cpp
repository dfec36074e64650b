/* Pinocchio with coal: the robot from its URDF, the obstacles added to its geometry model, and its broad phase, a
 * dynamic AABB tree. Pinocchio's own distance query has no broad phase and visits every pair; here the tree culls them
 * too, which is faster. */
#include <pinocchio/fwd.hpp>

#include "peers/peer.h"

#include <coal/BVH/BVH_model.h>
#include <coal/broadphase/broadphase_dynamic_AABB_tree.h>
#include <pinocchio/algorithm/geometry.hpp>
#include <pinocchio/algorithm/jacobian.hpp>
#include <pinocchio/collision/broadphase-manager.hpp>
#include <pinocchio/collision/broadphase.hpp>
#include <pinocchio/collision/distance.hpp>
#include <pinocchio/parsers/srdf.hpp>
#include <pinocchio/parsers/urdf.hpp>

#include <filesystem>
#include <map>
#include <memory>

namespace
{

namespace pin = pinocchio;

/* Radians between the samples of an edge. */
constexpr double edge_step = 0.01;

struct Environment {
    pin::GeometryModel model;
    pin::GeometryData data;
    pin::BroadPhaseManagerTpl<coal::DynamicAABBTreeCollisionManager> tree;

    Environment(const pin::Model &robot, pin::GeometryModel shapes)
        : model(std::move(shapes)), data(model), tree(&robot, &model, &data)
    {
    }
};

struct Pinocchio {
    const Workload *workload;
    Mode mode;
    pin::Model model;
    pin::Data data;
    std::vector<pin::JointIndex> joints;         /* for each number of a configuration */
    std::map<int32_t, Environment> environments; /* those that the batch uses */
    Eigen::VectorXd q;
    Eigen::MatrixXd rows; /* of the contacts' Jacobian */
};

std::shared_ptr<coal::CollisionGeometry> mesh_geometry(const LwObstacleDef &obstacle)
{
    const LwMeshInfo &info = *lw_mesh_info(obstacle.mesh);
    std::vector<coal::Vec3s> vertices(info.vertex_count);
    std::vector<coal::Triangle> faces(info.face_count);
    for (int64_t i = 0; i < info.vertex_count; i++)
        vertices[i] =
            Eigen::Vector3f(info.vertices + 3 * i).cwiseProduct(Eigen::Vector3f(obstacle.scale)).cast<double>();
    for (int64_t i = 0; i < info.face_count; i++)
        faces[i].set(info.faces[3 * i], info.faces[3 * i + 1], info.faces[3 * i + 2]);
    auto model = std::make_shared<coal::BVHModel<coal::OBBRSS>>();
    model->beginModel();
    model->addSubModel(vertices, faces);
    model->endModel();
    return model;
}

/* Empty for a kind that this peer is not given. */
std::shared_ptr<coal::CollisionGeometry> geometry_of(const LwObstacleDef &obstacle, const float half[3])
{
    switch (obstacle.kind) {
    case LW_CUBOID:
        return std::make_shared<coal::Box>(2.0 * half[0], 2.0 * half[1], 2.0 * half[2]);
    case LW_CYLINDER:
        return std::make_shared<coal::Cylinder>(half[0], 2.0 * half[2]);
    case LW_SPHERE:
    case LW_CAPSULE:
        return std::make_shared<coal::Capsule>(half[0], 2.0 * half[2]);
    case LW_MESH:
        return mesh_geometry(obstacle);
    default:
        return nullptr;
    }
}

/* The robot's shapes, with the pairs that leeway checks. */
pin::GeometryModel read_shapes(const pin::Model &model, const Workload &workload)
{
    pin::GeometryModel shapes;
    std::string folder = std::filesystem::absolute(workload.urdf).parent_path();
    pin::urdf::buildGeom(model, workload.urdf, pin::COLLISION, shapes, folder);
    for (pin::GeomIndex b = 0; b < shapes.ngeoms; b++) {
        for (pin::GeomIndex a = 0; a < b; a++) {
            pin::JointIndex first = shapes.geometryObjects[a].parentJoint,
                            second = shapes.geometryObjects[b].parentJoint;
            bool neighbours = model.parents[first] == second || model.parents[second] == first;
            if (first != second && (workload.srdf || !neighbours))
                shapes.addCollisionPair({a, b});
        }
    }
    if (workload.srdf)
        pin::srdf::removeCollisionPairs(model, shapes, workload.srdf);
    return shapes;
}

bool add_environment(Pinocchio &peer, pin::GeometryModel shapes, int32_t env)
{
    pin::GeomIndex robot_shapes = shapes.ngeoms;
    LwObstacleDef obstacle;
    for (int32_t slot = -1; next_obstacle(peer.workload->world, env, &slot, &obstacle);) {
        Placement placed = obstacle_placement(&obstacle);
        auto geometry = geometry_of(obstacle, placed.half);
        if (!geometry)
            return false;
        pin::SE3 pose(Eigen::Matrix3f(placed.axes[0]).cast<double>(), Eigen::Vector3f(placed.centre).cast<double>());
        pin::GeomIndex index = shapes.addGeometryObject({"slot " + std::to_string(slot), 0, pose, geometry});
        for (pin::GeomIndex own = 0; own < robot_shapes; own++)
            shapes.addCollisionPair({own, index});
    }
    Environment &added = peer.environments.try_emplace(env, peer.model, std::move(shapes)).first->second;
    for (coal::CollisionRequest &request : added.data.collisionRequests) {
        request.enable_contact = false;
        request.security_margin = peer.mode == MODE_CONTACTS ? WORKLOAD_MARGIN : mode_activation(peer.mode);
    }
    return true;
}

void *create(const Workload *workload, Mode mode)
{
    if (!workload->urdf)
        return nullptr;
    auto peer = std::make_unique<Pinocchio>(Pinocchio{workload, mode});
    pin::urdf::buildModel(workload->urdf, peer->model);
    const LwRobotInfo &info = *lw_robot_info(workload->robot);
    if (info.joint_count != peer->model.nv)
        return nullptr;
    for (int32_t joint = 0; joint < info.joint_count; joint++)
        peer->joints.push_back(peer->model.getJointId(info.joint_names[joint]));
    peer->data = pin::Data(peer->model);
    peer->q.resize(peer->model.nq);
    peer->rows.resize(WORKLOAD_CONTACTS, peer->model.nv);
    pin::GeometryModel shapes = read_shapes(peer->model, *workload);
    for (int64_t entry = 0; entry < workload->batch; entry++)
        if (!peer->environments.count(workload->env_idx[entry]) &&
            !add_environment(*peer, shapes, workload->env_idx[entry]))
            return nullptr;
    return peer.release();
}

/* A continuous joint is a cosine and a sine. */
void set_configuration(Pinocchio &peer, const float *start, const float *end, double share)
{
    for (size_t i = 0; i < peer.joints.size(); i++) {
        double value = start[i] + share * (end[i] - start[i]);
        int at = peer.model.idx_qs[peer.joints[i]];
        if (peer.model.nqs[peer.joints[i]] == 2)
            peer.q.segment<2>(at) << std::cos(value), std::sin(value);
        else
            peer.q[at] = value;
    }
}

bool collides(Pinocchio &peer, Environment &env)
{
    return pin::computeCollisions(peer.model, peer.data, env.tree, peer.q, true);
}

/* The end first, then ever finer samples, as OMPL takes them. */
bool edge_collides(Pinocchio &peer, Environment &env, const float *start, const float *end)
{
    using Row = Eigen::Map<const Eigen::VectorXf>;
    auto joints = Eigen::Index(peer.joints.size());
    int steps = std::max(1, int(std::ceil((Row(end, joints) - Row(start, joints)).norm() / edge_step)));
    auto collides_at = [&](int step) {
        set_configuration(peer, start, end, double(step) / steps);
        return collides(peer, env);
    };
    if (collides_at(steps) || collides_at(0))
        return true;
    for (int stride = 1 << int(std::log2(steps)); stride > 0; stride /= 2)
        for (int step = stride; step < steps; step += 2 * stride)
            if (collides_at(step))
                return true;
    return false;
}

struct Nearest : coal::DistanceCallBackBase {
    Environment &env;
    double least = INFINITY;

    explicit Nearest(Environment &searched) : env(searched)
    {
    }

    bool distance(coal::CollisionObject *a, coal::CollisionObject *b, double &bound) override
    {
        int pair = env.model.collisionPairMapping(static_cast<pin::CollisionObject *>(a)->geometryObjectIndex,
                                                  static_cast<pin::CollisionObject *>(b)->geometryObjectIndex);
        if (pair >= 0)
            least = std::min(least, pin::computeDistance(env.model, env.data, pair).min_distance);
        bound = least;
        return least <= 0.0;
    }
};

double least_distance(Pinocchio &peer, Environment &env)
{
    pin::updateGeometryPlacements(peer.model, peer.data, env.model, env.data, peer.q);
    env.tree.update(false);
    Nearest nearest(env);
    env.tree.getManager().distance(&nearest);
    return nearest.least;
}

/* The derivative of a point's place along `normal`, for a point that this joint carries. */
Eigen::RowVectorXd row_for(const Pinocchio &peer, pin::JointIndex joint, const coal::Vec3s &point,
                           const coal::Vec3s &normal)
{
    pin::Data::Matrix6x jacobian = pin::Data::Matrix6x::Zero(6, peer.model.nv);
    if (joint)
        pin::getJointJacobian(peer.model, peer.data, joint, pin::WORLD, jacobian);
    return normal.transpose() * jacobian.topRows<3>() + point.cross(normal).transpose() * jacobian.bottomRows<3>();
}

/* Returns the least distance, at most the margin. */
double list_contacts(Pinocchio &peer, Environment &env)
{
    pin::computeJointJacobians(peer.model, peer.data, peer.q);
    pin::updateGeometryPlacements(peer.model, peer.data, env.model, env.data);
    env.tree.update(false);
    pin::CollisionCallBackCollect candidates(env.model, env.data);
    env.tree.collide(&candidates);
    std::vector<std::pair<double, pin::PairIndex>> near;
    for (pin::PairIndex pair : candidates.pair_indexes)
        if (double distance = pin::computeDistance(env.model, env.data, pair).min_distance; distance < WORKLOAD_MARGIN)
            near.emplace_back(distance, pair);
    std::sort(near.begin(), near.end());
    for (size_t row = 0; row < near.size() && row < WORKLOAD_CONTACTS; row++) {
        const pin::CollisionPair &pair = env.model.collisionPairs[near[row].second];
        const coal::DistanceResult &found = env.data.distanceResults[near[row].second];
        peer.rows.row(Eigen::Index(row)) =
            row_for(peer, env.model.geometryObjects[pair.second].parentJoint, found.nearest_points[1], found.normal) -
            row_for(peer, env.model.geometryObjects[pair.first].parentJoint, found.nearest_points[0], found.normal);
    }
    return near.empty() ? WORKLOAD_MARGIN : near[0].first;
}

double answer(Pinocchio &peer, Environment &env, const float *row)
{
    if (peer.workload->input == INPUT_EDGES)
        return edge_collides(peer, env, row, row + peer.joints.size());
    set_configuration(peer, row, row, 0.0);
    if (peer.mode == MODE_CONTACTS)
        return list_contacts(peer, env);
    return peer.mode == MODE_DISTANCE ? least_distance(peer, env) : collides(peer, env);
}

void run(void *state, const Answers *answers)
{
    Pinocchio &peer = *static_cast<Pinocchio *>(state);
    const Workload &workload = *peer.workload;
    for (int64_t entry = 0; entry < workload.batch; entry++) {
        Environment &env = peer.environments.at(workload.env_idx[entry]);
        for (int64_t i = entry * workload.horizon; i < (entry + 1) * workload.horizon; i++)
            answers->value[i] = float(answer(peer, env, workload.values + i * workload.width));
    }
}

void release(void *state)
{
    delete static_cast<Pinocchio *>(state);
}

} // namespace

const Peer pinocchio_peer = {"pinocchio", PEER_NO_INSIDE | PEER_NO_DEPTH | PEER_NO_GRADIENT, 1.5e-4f, create, run,
                             release};
