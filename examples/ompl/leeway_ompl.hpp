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
#include <stdexcept>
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

// One configuration or one edge at a time. Threads take turns.
class Query
{
  public:
    struct Answer {
        float value, fraction;
    };

    Query(const Setting &setting, uint32_t flags, uint64_t want)
        : setting_(setting), joints_(lw_robot_info(setting.robot)->joint_count), configs_(2 * joints_)
    {
        LwError error{};
        buffer_.reset(lw_robot_buffer_create(setting.robot,
                                             LW_DEF(LwRobotBufferDef, .configs = configs_.data(), .batch = 1,
                                                    .batch_env_idx = &setting_.env, .flags = flags,
                                                    .out_buffer = LW_DEF(LwRobotOutput, .want = want)),
                                             &error));
        if (!buffer_)
            throw std::runtime_error(error.message);
    }

    Answer ask(decltype(lw_robot_collide) *query, const ob::State *first, const ob::State *second = nullptr) const
    {
        std::lock_guard<std::mutex> turn(mutex_);
        std::copy_n(first->as<ob::RealVectorStateSpace::StateType>()->values, joints_, configs_.data());
        if (second)
            std::copy_n(second->as<ob::RealVectorStateSpace::StateType>()->values, joints_, configs_.data() + joints_);
        LwError error{};
        if (query(setting_.world, buffer_.get(),
                  LW_DEF(LwRobotQueryDef, .activation = setting_.margin, .tolerance = setting_.tolerance),
                  &error) != LW_OK)
            throw std::runtime_error(error.message);
        const LwRobotOutput *out = lw_robot_buffer_output(buffer_.get());
        return {out->value[0], out->fraction ? out->fraction[0] : 0.0f};
    }

  private:
    Setting setting_;
    size_t joints_;
    mutable std::vector<float> configs_;
    mutable std::mutex mutex_;
    std::unique_ptr<LwRobotBuffer, void (*)(LwRobotBuffer *)> buffer_{nullptr, lw_robot_buffer_release};
};

class StateChecker : public ob::StateValidityChecker
{
  public:
    StateChecker(const ob::SpaceInformationPtr &space, const Setting &setting)
        : ob::StateValidityChecker(space), query_(setting, 0, 0)
    {
        specs_.clearanceComputationType = ob::StateValidityCheckerSpecs::EXACT;
    }

    bool isValid(const ob::State *state) const override
    {
        return query_.ask(lw_robot_collide, state).value == 0.0f;
    }

    double clearance(const ob::State *state) const override
    {
        return query_.ask(lw_robot_distance, state).value;
    }

  private:
    Query query_;
};

// Certifies the whole motion, where OMPL's own validator samples it.
class MotionChecker : public ob::MotionValidator
{
  public:
    MotionChecker(const ob::SpaceInformationPtr &space, const Setting &setting)
        : ob::MotionValidator(space), whole_(setting, LW_ROBOT_EDGES, 0),
          part_(setting, LW_ROBOT_EDGES, LW_WANT_FRACTION)
    {
    }

    bool checkMotion(const ob::State *from, const ob::State *to) const override
    {
        return count(whole_.ask(lw_robot_edges, from, to).value == 0.0f);
    }

    bool checkMotion(const ob::State *from, const ob::State *to,
                     std::pair<ob::State *, double> &last_valid) const override
    {
        Query::Answer answer = part_.ask(lw_robot_edges, from, to);
        if (answer.value != 0.0f) {
            // At the fraction itself the robot all but touches, and every motion from there would be refused.
            last_valid.second = 0.9 * answer.fraction;
            if (last_valid.first)
                si_->getStateSpace()->interpolate(from, to, last_valid.second, last_valid.first);
        }
        return count(answer.value == 0.0f);
    }

  private:
    bool count(bool free) const
    {
        (free ? valid_ : invalid_)++;
        return free;
    }

    Query whole_, part_;
};

// The robot's joint space with both checkers in place. A continuous joint gets a turn each way.
inline ob::SpaceInformationPtr make_space(const Setting &setting)
{
    const LwRobotInfo *robot = lw_robot_info(setting.robot);
    auto joints = std::make_shared<ob::RealVectorStateSpace>();
    for (int32_t i = 0; i < robot->joint_count; i++) {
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
