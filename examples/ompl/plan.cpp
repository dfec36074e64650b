// Solves a file of planning problems with RRT-Connect, and checks each path again by sampling it.
#include "leeway_ompl.hpp"

#include <cjson/cJSON.h>
#include <ompl/base/ScopedState.h>
#include <ompl/geometric/PathGeometric.h>
#include <ompl/geometric/planners/rrt/RRTConnect.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <numeric>

namespace ob = ompl::base;
namespace og = ompl::geometric;

constexpr double TIME_LIMIT = 60.0;  // seconds for each problem
constexpr double RANGE = 0.5;        // radians that a tree grows in one step
constexpr float TOLERANCE = 0.0001f; // metres; under the clearance of every start and goal
constexpr unsigned SAMPLES = 2000;   // along each path

template <typename Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle *)>;

struct Tally {
    int invalid = 0, unsolved = 0, colliding = 0;
    double motions = 0;
    std::vector<double> milliseconds; // of CPU time, for each that was solved
};

static Owned<cJSON> read_problems(const std::string &path)
{
    std::ifstream file(path);
    std::string text(std::istreambuf_iterator<char>(file), {});
    Owned<cJSON> json(cJSON_Parse(text.c_str()), cJSON_Delete);
    if (cJSON_GetArraySize(cJSON_GetObjectItem(json.get(), "problems")) == 0)
        throw std::runtime_error(path + ": cannot be read as JSON with a list of \"problems\"");
    return json;
}

static Owned<LwRobot> load_robot(LwDevice *device, const char *urdf, const char *srdf, const cJSON *joints)
{
    LwError error{};
    Owned<LwModel> model(lw_model_create(LW_DEF(LwModelDef, .path = urdf, .srdf = srdf), &error), lw_model_release);
    std::vector<const char *> names;
    for (const cJSON *joint = joints ? joints->child : nullptr; joint; joint = joint->next)
        names.push_back(joint->valuestring);
    if (joints && lw_model_choose_joints(model.get(), names.data(), int32_t(names.size()), &error) != LW_OK)
        throw std::runtime_error(error.message);
    Owned<LwRobot> robot(lw_robot_create(device, model.get(), nullptr, &error), lw_robot_release);
    if (!robot)
        throw std::runtime_error(error.message);
    return robot;
}

static ob::ScopedState<> read_state(const ob::SpaceInformationPtr &space, const cJSON *problem, const std::string &key)
{
    const cJSON *values = cJSON_GetObjectItem(problem, key.c_str());
    if (cJSON_GetArraySize(values) != int(space->getStateDimension()))
        throw std::runtime_error("each problem's \"" + key + "\" needs a number for each of the robot's joints");
    ob::ScopedState<> state(space);
    for (unsigned i = 0; i < space->getStateDimension(); i++)
        state[i] = cJSON_GetNumberValue(cJSON_GetArrayItem(values, int(i)));
    // Limits are floats, so a value at one may round to just beyond it.
    ob::ScopedState<> within = state;
    within.enforceBounds();
    return within.distance(state) < 1e-4 ? within : state;
}

static bool samples_are_free(og::PathGeometric path)
{
    path.interpolate(SAMPLES);
    return std::all_of(path.getStates().begin(), path.getStates().end(),
                       [&](const ob::State *state) { return path.getSpaceInformation()->isValid(state); });
}

static void solve(const leeway_ompl::Setting &setting, const cJSON *problem, int index, Tally &tally)
{
    ob::SpaceInformationPtr space = leeway_ompl::make_space(setting);
    ob::ScopedState<> start = read_state(space, problem, "start"), goal = read_state(space, problem, "goal");
    if (!start.satisfiesBounds() || !goal.satisfiesBounds() || !space->isValid(start.get()) ||
        !space->isValid(goal.get())) {
        std::printf("problem %d: an end collides or is outside the limits\n", index);
        tally.invalid++;
        return;
    }
    auto definition = std::make_shared<ob::ProblemDefinition>(space);
    definition->setStartAndGoalStates(start, goal);
    og::RRTConnect planner(space);
    planner.setRange(RANGE);
    planner.setProblemDefinition(definition);
    planner.setup();

    std::clock_t began = std::clock();
    if (planner.solve(ob::timedPlannerTerminationCondition(TIME_LIMIT)) != ob::PlannerStatus::EXACT_SOLUTION) {
        std::printf("problem %d: not solved in %g s\n", index, TIME_LIMIT);
        tally.unsolved++;
        return;
    }
    tally.milliseconds.push_back(1e3 * double(std::clock() - began) / CLOCKS_PER_SEC);
    tally.motions += space->getMotionValidator()->getCheckedMotionCount();
    tally.colliding += !samples_are_free(*definition->getSolutionPath()->as<og::PathGeometric>());
}

static void report(Tally tally)
{
    std::vector<double> &times = tally.milliseconds;
    std::printf("solved %zu of %zu valid problems; %d paths collide when sampled\n", times.size(),
                times.size() + tally.unsolved, tally.colliding);
    if (times.empty())
        return;
    std::sort(times.begin(), times.end());
    double count = double(times.size()), mean = std::accumulate(times.begin(), times.end(), 0.0) / count;
    std::printf("CPU ms for each: median %.2f, mean %.2f, 95%% %.2f, most %.2f; motions checked: mean %.0f\n",
                times[times.size() / 2], mean, times[times.size() * 95 / 100], times.back(), tally.motions / count);
}

static bool run(char **files)
{
    Owned<cJSON> json = read_problems(files[3]);
    LwError error{};
    // A planner asks one question at a time, which is the CPU's strength.
    Owned<LwDevice> device(lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu", .threads = 1), &error),
                           lw_device_release);
    Owned<LwWorld> world(lw_world_load(device.get(), files[2], &error), lw_world_release);
    if (!world)
        throw std::runtime_error(error.message);
    Owned<LwRobot> robot = load_robot(device.get(), files[0], files[1], cJSON_GetObjectItem(json.get(), "joints"));

    const cJSON *problems = cJSON_GetObjectItem(json.get(), "problems");
    int envs = lw_world_env_count(world.get()), count = cJSON_GetArraySize(problems);
    if (envs != 1 && envs != count)
        throw std::runtime_error(std::string(files[2]) + ": needs one environment, or one for each problem");
    Tally tally;
    for (int i = 0; i < count; i++)
        solve({world.get(), robot.get(), i % envs, 0.0f, TOLERANCE}, cJSON_GetArrayItem(problems, i), i, tally);
    report(tally);
    return !tally.milliseconds.empty() && tally.unsolved == 0 && tally.colliding == 0;
}

int main(int count, char **arguments)
try {
    if (count != 5)
        throw std::runtime_error("usage: plan ROBOT.urdf ROBOT.srdf SCENE PROBLEMS.json");
    ompl::msg::setLogLevel(ompl::msg::LOG_WARN);
    ompl::RNG::setSeed(1);
    return run(arguments + 1) ? 0 : 1;
} catch (const std::exception &failure) {
    std::fprintf(stderr, "plan: %s\n", failure.what());
    return 2;
}
