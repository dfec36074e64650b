/* VAMP's generated Panda and its RRT-Connect, through its C++ headers. */
#include "peers/peer.h"

#include <string_view>

#include <vamp/collision/factory.hh>
#include <vamp/planning/rrtc.hh>
#include <vamp/planning/simplify.hh>
#include <vamp/planning/validate.hh>
#include <vamp/random/halton.hh>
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
    std::vector<float> path;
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

Panda::Configuration configuration_of(const float *joints)
{
    alignas(vamp::FloatVectorAlignment) Panda::ConfigurationBuffer padded = {};
    std::copy_n(joints, Panda::dimension, padded.begin());
    return Panda::Configuration(padded.data());
}

bool edge_is_free(const float *joints, const shapes::Environment<Lanes> &environment)
{
    return vamp::planning::validate_motion<Panda, lanes, Panda::resolution>(
        configuration_of(joints), configuration_of(joints + Panda::dimension), environment);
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

/* With the settings that VAMP's Python module gives a Panda, and its default sampler and simplification. The times are
 * the ones that VAMP reports, which leave out the allocation of its trees. */
Solution solve(void *state, int64_t problem)
{
    namespace planning = vamp::planning;
    auto &arm = *static_cast<Arm *>(state);
    const float *ends = arm.workload->values + problem * arm.workload->width;
    const auto &environment = arm.environments[arm.workload->env_idx[problem]];
    planning::RRTCSettings settings;
    settings.range = 1.0f;
    settings.max_iterations = SOLVE_ROUNDS;
    auto sampler = std::make_shared<vamp::rng::Halton<Panda>>();
    auto found = planning::RRTC<Panda, lanes, Panda::resolution>::solve(
        configuration_of(ends), configuration_of(ends + Panda::dimension), environment, settings, sampler);
    if (found.path.empty())
        return {};
    auto shortened = planning::simplify<Panda, lanes, Panda::resolution>(found.path, environment, {}, sampler);
    arm.path.clear();
    for (const auto &waypoint : shortened.path) {
        auto joints = waypoint.to_array();
        arm.path.insert(arm.path.end(), joints.begin(), joints.begin() + Panda::dimension);
    }
    return {arm.path.data(), Panda::dimension, int64_t(shortened.path.size()), 1e-9 * double(found.nanoseconds),
            1e-9 * double(shortened.nanoseconds)};
}

void release_arm(void *state)
{
    delete static_cast<Arm *>(state);
}

} // namespace

const Peer vamp_robot_peer = {"vamp", PEER_NO_GRADIENT, 1e-4f, create_arm, run_arm, release_arm, solve};
