/* VAMP, through its C++ headers: its generated Panda, and its point-cloud structure (CAPT). */
#include "peers/peer.h"

#include <string_view>

#include <vamp/collision/factory.hh>
#include <vamp/planning/validate.hh>
#include <vamp/robots/panda.hh>

#include <memory>

namespace
{

namespace shapes = vamp::collision;
using Panda = vamp::robots::Panda;
constexpr size_t lanes = vamp::FloatVectorWidth;
using Lanes = vamp::FloatVector<lanes>;

struct Arm {
    const Workload *workload;
    std::vector<shapes::Environment<Lanes>> environments;
};

/* Upright shapes go in VAMP's faster lists, as its own bindings put them. */
bool add_obstacle(shapes::Environment<float> &environment, const LwObstacleDef &obstacle)
{
    Placement place = obstacle_placement(&obstacle);
    const float *c = place.centre, *x = place.axes[0], *y = place.axes[1], *z = place.axes[2], *half = place.half;
    bool upright = std::abs(z[0]) + std::abs(z[1]) < 1e-6f;
    if (obstacle.kind == LW_CUBOID) {
        (upright ? environment.z_aligned_cuboids : environment.cuboids)
            .emplace_back(c[0], c[1], c[2], x[0], x[1], x[2], y[0], y[1], y[2], z[0], z[1], z[2], half[0], half[1],
                          half[2]);
    } else if (obstacle.kind == LW_CAPSULE) {
        Eigen::Vector3f centre(c), reach = half[2] * Eigen::Vector3f(z);
        (upright ? environment.z_aligned_capsules : environment.capsules)
            .push_back(shapes::factory::capsule::endpoints::eigen(centre - reach, centre + reach, half[0]));
    } else if (obstacle.kind == LW_SPHERE) {
        environment.spheres.push_back(shapes::factory::sphere::flat(c[0], c[1], c[2], half[0]));
    } else {
        return false;
    }
    return true;
}

bool is_panda(const LwRobotInfo &robot)
{
    return robot.joint_count == Panda::dimension && robot.sphere_count == Panda::n_spheres &&
           std::equal(Panda::joint_names.begin(), Panda::joint_names.end(), robot.joint_names);
}

void *create_arm(const Workload *workload, Mode)
{
    if (!workload->robot || !is_panda(*lw_robot_info(workload->robot)))
        return nullptr;
    std::unique_ptr<Arm> arm(new Arm{workload});
    LwObstacleDef obstacle;
    for (int32_t env = 0; env < lw_world_env_count(workload->world); env++) {
        shapes::Environment<float> environment;
        for (int32_t slot = -1; next_obstacle(workload->world, env, &slot, &obstacle);) {
            if (!add_obstacle(environment, obstacle))
                return nullptr;
        }
        environment.sort();
        arm->environments.emplace_back(environment);
    }
    return arm.release();
}

/* VAMP gives one answer for all its lanes, so an answer of its own takes them all. */
bool config_is_free(const float *joints, const shapes::Environment<Lanes> &environment)
{
    Panda::ConfigurationBlock<lanes> block;
    for (size_t joint = 0; joint < Panda::dimension; joint++)
        block[joint] = Lanes::fill(joints[joint]);
    return Panda::fkcc<lanes>(environment, block);
}

bool edge_is_free(const float *joints, const shapes::Environment<Lanes> &environment)
{
    Panda::ConfigurationBuffer start = {}, end = {};
    std::copy_n(joints, Panda::dimension, start.begin());
    std::copy_n(joints + Panda::dimension, Panda::dimension, end.begin());
    return vamp::planning::validate_motion<Panda, lanes, Panda::resolution>(
        Panda::Configuration(start.data()), Panda::Configuration(end.data()), environment);
}

void run_arm(void *state, const Answers *answers)
{
    const auto &arm = *static_cast<Arm *>(state);
    const Workload &workload = *arm.workload;
    auto is_free = workload.input == INPUT_EDGES ? edge_is_free : config_is_free;
    for (int64_t entry = 0; entry < workload.batch; entry++) {
        const auto &environment = arm.environments[workload.env_idx[entry]];
        for (int64_t i = entry * workload.horizon; i < (entry + 1) * workload.horizon; i++)
            answers->value[i] = is_free(workload.values + i * workload.width, environment) ? 0.0f : 1.0f;
    }
}

struct Eight {
    std::array<Lanes, 3> centres;
    Lanes radii;
};

struct Cloud {
    const Workload *workload;
    shapes::CAPT tree;
    std::vector<Eight> packed; /* VAMP's kinematics leaves spheres in lanes, so packing them is not timed */
};

Lanes pack(const Workload &workload, int64_t first, int component)
{
    alignas(vamp::FloatVectorAlignment) float values[lanes];
    for (size_t lane = 0; lane < lanes; lane++)
        values[lane] = workload.values[4 * std::min<int64_t>(first + lane, workload_count(&workload) - 1) + component];
    return Lanes(values);
}

void *create_cloud(const Workload *workload, Mode)
{
    const LwCloudInfo *info = only_cloud(workload->world);
    if (!info)
        return nullptr;
    std::vector<shapes::Point> points(info->point_count);
    for (int64_t i = 0; i < info->point_count; i++)
        points[i] = {info->x[i], info->y[i], info->z[i]};
    float smallest = INFINITY, largest = 0.0f;
    for (int64_t i = 0; i < workload_count(workload); i++) {
        smallest = std::min(smallest, workload->values[4 * i + 3]);
        largest = std::max(largest, workload->values[4 * i + 3]);
    }
    auto *cloud = new Cloud{workload, shapes::CAPT(points, smallest, largest, 0.0f)};
    for (int64_t i = 0; i < workload_count(workload); i += lanes)
        cloud->packed.push_back(
            {{pack(*workload, i, 0), pack(*workload, i, 1), pack(*workload, i, 2)}, pack(*workload, i, 3)});
    return cloud;
}

void run_cloud(void *state, const Answers *answers)
{
    const auto &cloud = *static_cast<Cloud *>(state);
    for (int64_t i = 0, count = workload_count(cloud.workload); i < count; i++) {
        const float *sphere = cloud.workload->values + 4 * i;
        answers->value[i] = cloud.tree.collides({sphere[0], sphere[1], sphere[2]}, sphere[3]) ? 1.0f : 0.0f;
    }
}

void run_cloud_in_eights(void *state, const Answers *answers)
{
    const auto &cloud = *static_cast<Cloud *>(state);
    for (int64_t i = 0, count = workload_count(cloud.workload); i < count; i += lanes) {
        const Eight &eight = cloud.packed[i / lanes];
        float collides = cloud.tree.collides_simd(eight.centres, eight.radii) ? 1.0f : 0.0f;
        std::fill_n(answers->value + i, std::min<int64_t>(lanes, count - i), collides);
    }
}

constexpr unsigned cloud_limits = PEER_NO_GRADIENT | PEER_MISSES_POINTS;

template <typename State>
void release(void *state)
{
    delete static_cast<State *>(state);
}

} // namespace

static_assert(lanes == 8, "the check of shared answers expects AVX2's eight lanes");

const Peer vamp_robot_peer = {"vamp", PEER_NO_GRADIENT | PEER_NO_CYLINDERS, 1e-4f, create_arm, run_arm, release<Arm>};
const Peer vamp_cloud_peer = {"vamp-cloud", cloud_limits, 2e-5f, create_cloud, run_cloud, release<Cloud>};
const Peer vamp_cloud_eights_peer = {
    "vamp-eights", cloud_limits | PEER_ONE_FOR_EIGHT, 2e-5f, create_cloud, run_cloud_in_eights, release<Cloud>};
