/* The sample kernel for configurations. See robot/samples.h. */
#include "cpu/robot/samples_entry.h"
#include "cpu/robot/samples_self.h"
#include "cpu/robot/samples_world.h"

/* A loop of its own, since a call in the common one would make it load its constants again for each body. */
LW_OUTLINE uint32_t place_with_ball_joints(const Samples *samples, const Lanes *columns)
{
    const RobotParams *robot = &samples->args->robot;
    uint32_t bad = 0;
    for (int32_t index = 1; index < robot->body_count; index++) {
        const Body *body = robot->bodies + index;
        bad |= body->ball ? place_ball_joint_body(samples, index, (const BallNumbers *)(columns + body->column))
                          : place_body(samples->bodies, index, body, columns[body->column]);
    }
    return bad;
}

/* Lanes beyond `count` repeat the last row. */
LW_INLINE uint32_t place_configs(const Samples *samples, const float *configs, int count)
{
    const RobotParams *robot = &samples->args->robot;
    int32_t joints = robot->joint_count;
    Lanes *columns = (Lanes *)samples->chains /* which only edges have */;
    if (count == 1) {
        for (int32_t column = 0; column < joints; column++)
            columns[column] = lanes_of(configs[column]);
    } else {
        const float *rows[LW_LANES];
        for (int lane = 0; lane < LW_LANES; lane++)
            rows[lane] = configs + (ptrdiff_t)(lane < count ? lane : count - 1) * joints;
        for (int32_t column = 0; joints < 4 && column < joints; column++)
            EACH_OWN_LANE(lane)
                columns[column][lane] = rows[lane][column];
        /* Four columns at a time; the last four may overlap those before. */
        for (int32_t column = 0; joints >= 4 && column < joints; column += 4) {
            int32_t first = column + 4 < joints ? column : joints - 4;
            *(Columns *)(columns + first) = lanes_gather(rows, first);
        }
    }
    if (LW_UNLIKELY(robot->joints.ball_count))
        return place_with_ball_joints(samples, columns);
    uint32_t bad = 0;
    for (int32_t index = 1; index < robot->body_count; index++)
        bad |= place_body(samples->bodies, index, robot->bodies + index, columns[robot->bodies[index].column]);
    return bad;
}

LW_OUTLINE uint32_t free_of_itself(Samples *samples)
{
    test_against_itself(samples, false);
    return samples->live;
}

SampleAnswers ISA_NAME(sample_configs)(const RobotArgs *args, int64_t first, int count, void *scratch)
{
    Ints envs = count == 1 ? ints_of(env_of_row(&args->query, first))
                           : load_by_entry(&(RobotBatch){args, .first = first, .last = first + count - 1},
                                           args->query.batch_env_idx);
    Samples samples;
    samples_start(&samples, args, scratch);
    samples.one_answer = false;
    uint32_t rows = (1u << count) - 1, bad = 0, live = 0, free = 0;
    Vec3 anchors = place_base(&samples, envs, &bad);
    bad |= place_configs(&samples, args->query.rows + first * args->robot.joint_count, count);
    uint32_t unknown = (bad | far_from_anchor(&samples)) & rows;
    for (uint32_t waiting = rows & ~unknown; waiting;) {
        int32_t env;
        samples.anchor = lane_group_pick_vec3(anchors, lowest_bit(waiting));
        samples.live = lane_group_next_env(envs, &waiting, &env);
        if (!samples_enter(&samples, env))
            continue;
        test_against_world(&samples, false);
        if (rules_tighten_self(&samples))
            unknown |= samples.live;
        else if (has_rules_in_self(&samples))
            free |= free_of_itself(&samples);
        else
            live |= samples.live;
    }
    /* The other environments say the same of the robot's own pairs, so their lanes are tested together. */
    samples.live = live;
    samples.rules = NULL;
    test_against_itself(&samples, false);
    return (SampleAnswers){samples.live | free, unknown};
}
