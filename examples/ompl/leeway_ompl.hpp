// leeway as OMPL's state validity checker and motion validator. Copy this file into your project.
#pragma once

#include <leeway/leeway.h>

#include <ompl/base/MotionValidator.h>
#include <ompl/base/SpaceInformation.h>
#include <ompl/base/StateValidityChecker.h>
#include <ompl/base/spaces/RealVectorStateSpace.h>

#include <cmath>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

namespace leeway_ompl
{
namespace ob = ompl::base;

// The world and the robot must outlive the planner.
struct Setting {
    const LwWorld *world;
    LwRobot *robot;
    int32_t env = 0;
    float margin = 0.0f;      // metres to keep from the world
    float tolerance = 0.001f; // a motion that is refused comes at least this near to breaking the margin
};

// leeway's handles for one planner. Threads take turns.
class Queries
{
  public:
    explicit Queries(const Setting &setting)
        : setting_(setting), joints_(lw_robot_info(setting.robot)->joint_count), configs_(2 * joints_)
    {
        options_.size = sizeof options_;
        options_.activation = setting.margin;
        options_.tolerance = setting.tolerance;
        validator_.reset(lw_validator_create(setting.robot, &options_, nullptr, &error_));
        config_ = make_buffer(0, 0);
        edge_ = make_buffer(LW_ROBOT_EDGES, LW_WANT_FRACTION);
        throw_if_failed();
    }

    // A state, or the motion from it to a second one.
    bool is_free(const ob::State *first, const ob::State *second = nullptr)
    {
        std::lock_guard<std::mutex> turn(mutex_);
        const float *start = load(first, 0);
        bool free =
            second ? lw_edge_is_free(setting_.world, validator_.get(), setting_.env, start, load(second, 1), &error_)
                   : lw_config_is_free(setting_.world, validator_.get(), setting_.env, start, &error_);
        throw_if_failed();
        return free;
    }

    float clearance(const ob::State *state)
    {
        std::lock_guard<std::mutex> turn(mutex_);
        load(state, 0);
        lw_robot_distance(setting_.world, config_.get(), &options_, &error_);
        throw_if_failed();
        return lw_robot_buffer_output(config_.get())->value[0];
    }

    // The share of a motion at which it is blocked; nothing if it is free.
    std::optional<float> blocked_at(const ob::State *from, const ob::State *to)
    {
        std::lock_guard<std::mutex> turn(mutex_);
        load(from, 0);
        load(to, 1);
        lw_robot_edges(setting_.world, edge_.get(), &options_, &error_);
        throw_if_failed();
        const LwRobotOutput *out = lw_robot_buffer_output(edge_.get());
        return out->value[0] == 0.0f ? std::nullopt : std::optional(out->fraction[0]);
    }

  private:
    template <typename Handle>
    using Owned = std::unique_ptr<Handle, void (*)(Handle *)>;

    Owned<LwRobotBuffer> make_buffer(uint32_t flags, uint64_t want)
    {
        return {lw_robot_buffer_create(setting_.robot,
                                       LW_DEF(LwRobotBufferDef, .configs = configs_.data(), .batch = 1,
                                              .batch_env_idx = &setting_.env, .flags = flags,
                                              .out_buffer = LW_DEF(LwRobotOutput, .want = want)),
                                       &error_),
                lw_robot_buffer_release};
    }

    const float *load(const ob::State *state, size_t row)
    {
        std::copy_n(state->as<ob::RealVectorStateSpace::StateType>()->values, joints_, configs_.data() + row * joints_);
        return configs_.data() + row * joints_;
    }

    void throw_if_failed()
    {
        if (std::exchange(error_.status, LW_OK) != LW_OK)
            throw std::runtime_error(error_.message);
    }

    Setting setting_;
    size_t joints_;
    std::vector<float> configs_;
    LwRobotQueryDef options_{};
    LwError error_{};
    std::mutex mutex_;
    Owned<LwValidator> validator_{nullptr, lw_validator_release};
    Owned<LwRobotBuffer> config_{nullptr, lw_robot_buffer_release}, edge_{nullptr, lw_robot_buffer_release};
};

class StateChecker : public ob::StateValidityChecker
{
  public:
    StateChecker(const ob::SpaceInformationPtr &space, const Setting &setting)
        : ob::StateValidityChecker(space), queries_(setting)
    {
        specs_.clearanceComputationType = ob::StateValidityCheckerSpecs::EXACT;
    }

    bool isValid(const ob::State *state) const override
    {
        return queries_.is_free(state);
    }

    double clearance(const ob::State *state) const override
    {
        return queries_.clearance(state);
    }

  private:
    mutable Queries queries_;
};

// Certifies the whole motion, where OMPL's own validator samples it.
class MotionChecker : public ob::MotionValidator
{
  public:
    MotionChecker(const ob::SpaceInformationPtr &space, const Setting &setting)
        : ob::MotionValidator(space), queries_(setting)
    {
    }

    bool checkMotion(const ob::State *from, const ob::State *to) const override
    {
        return count(queries_.is_free(from, to));
    }

    bool checkMotion(const ob::State *from, const ob::State *to,
                     std::pair<ob::State *, double> &last_valid) const override
    {
        std::optional<float> blocked_at = queries_.blocked_at(from, to);
        if (blocked_at) {
            // At the fraction itself the robot all but touches, and every motion from there would be refused.
            last_valid.second = 0.9 * *blocked_at;
            if (last_valid.first)
                si_->getStateSpace()->interpolate(from, to, last_valid.second, last_valid.first);
        }
        return count(!blocked_at);
    }

  private:
    bool count(bool free) const
    {
        (free ? valid_ : invalid_)++;
        return free;
    }

    mutable Queries queries_;
};

// The robot's joint space with both checkers in place. A continuous joint gets a turn each way.
inline ob::SpaceInformationPtr make_space(const Setting &setting)
{
    const LwRobotInfo *robot = lw_robot_info(setting.robot);
    auto joints = std::make_shared<ob::RealVectorStateSpace>();
    for (int32_t i = 0; i < robot->joint_count; i++) {
        if (robot->joint_types[i] == LW_JOINT_BALL) // OMPL would move its numbers in a line, unlike leeway's edges
            throw std::invalid_argument("this adapter takes no ball or floating joints");
        float lower = robot->limits[2 * i], upper = robot->limits[2 * i + 1];
        joints->addDimension(robot->joint_names[i], std::isinf(lower) ? -2 * M_PI : lower,
                             std::isinf(upper) ? 2 * M_PI : upper);
    }
    auto space = std::make_shared<ob::SpaceInformation>(joints);
    space->setStateValidityChecker(std::make_shared<StateChecker>(space, setting));
    space->setMotionValidator(std::make_shared<MotionChecker>(space, setting));
    space->setup();
    return space;
}

} // namespace leeway_ompl
