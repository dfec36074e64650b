#include "test_robot.h"

static double choice_cost(const LwGoals *goals, const Motion *links, int goal, int choice)
{
    static const float ones[] = {1, 1, 1, 1, 1, 1};
    double cost = 0;
    for (int i = 0; i < goals->link_count; i++) {
        Motion target = motion_at(goals->poses + 7 * ((goal * goals->choice_count + choice) * goals->link_count + i));
        Motion error = chained(inverse(target), links[goals->links[i]]);
        Point turn = times(error.v, 2 * atan2(norm(error.v), fabs(error.w)) / norm(error.v));
        const double errors[] = {error.shift.x, error.shift.y, error.shift.z, turn.x, turn.y, turn.z};
        for (int k = 0; k < 6; k++)
            cost += (goals->weights ? goals->weights + 6 * i : ones)[k] * errors[k] * errors[k];
    }
    return cost;
}

/* Of one choice, or with -1 the least of all. */
static double goal_cost(const RobotCase *robot_case, int row, const Configuration *configuration, int only)
{
    const LwGoals *goals = robot_case->input.goals;
    Motion links[MOST_LINKS];
    exact_links(robot_case, env_of(robot_case, row), configuration, links);
    int goal = goals->goal_idx ? goals->goal_idx[row / robot_case->input.horizon] : 0;
    double least = INFINITY;
    for (int choice = 0; choice < goals->choice_count; choice++)
        if (only == -1 || only == choice)
            least = fmin(least, choice_cost(goals, links, goal, choice));
    return least;
}

static void check_goal_row(const RobotCase *robot_case, const LwRobotOutput *out, int row)
{
    const double nudge = 1e-5;
    Configuration configuration = configuration_at(robot_case, row);
    double cost = goal_cost(robot_case, row, &configuration, -1);
    NEAR(out->value[row], cost, 2e-5 * (1 + cost));
    NEAR(goal_cost(robot_case, row, &configuration, out->goal_choice[row]), cost, 2e-5 * (1 + cost));
    for (int joint = 0; joint < robot_case->test_robot->joint_count; joint++) {
        Configuration before = configuration, after = configuration;
        before.q[joint] -= nudge;
        after.q[joint] += nudge;
        double slope = (goal_cost(robot_case, row, &after, -1) - goal_cost(robot_case, row, &before, -1)) / (2 * nudge);
        NEAR(out->gradient[row * robot_case->test_robot->joint_count + joint], slope, 1e-3 * (1 + fabs(slope)));
    }
}

static void check_goals(RobotCase robot_case, LwGoals goals)
{
    int count = goals.goal_count * goals.choice_count * (int)goals.link_count;
    float *poses = ARRAY(float, 7 * count);
    for (int i = 0; i < count; i++)
        random_pose(poses + 7 * i, 0.6);
    goals.size = sizeof goals;
    goals.poses = poses;
    robot_case.input.goals = &goals;
    for (Devices on = {0}; next_device(&on);) {
        Run run = run_start(on.device, &robot_case, LW_WANT_GRADIENT | LW_WANT_GOAL_CHOICE);
        OK(lw_robot_goal_cost(run.buffer, NULL, &last_error));
        for (int row = 0; row < robot_case.input.batch * robot_case.input.horizon; row++)
            check_goal_row(&robot_case, run.out, row);
        run_end(run);
    }
}

Test(goals, one_pose_for_one_link_matches_brute_force)
{
    check_goals(robot_case_of(random_test_robot(7, 1), (TestScene){0}, 41, 1),
                (LwGoals){.links = (int32_t[]){7}, .goal_count = 1, .choice_count = 1, .link_count = 1});
}

Test(goals, sets_for_several_links_with_weights_and_bases_match_brute_force)
{
    RobotCase robot_case = robot_case_of(random_test_robot(8, 1), (TestScene){.env_count = 3}, 19, 2);
    add_bases_and_attachments(&robot_case);
    float weights[3 * 6];
    for (int i = 0; i < LENGTH(weights); i++)
        weights[i] = i % 5 ? (float)random_in(0.1, 3) : 0;
    check_goals(robot_case, (LwGoals){.goal_idx = random_indices(19, 4),
                                      .links = (int32_t[]){10, 3, 7},
                                      .weights = weights,
                                      .goal_count = 4,
                                      .choice_count = 5,
                                      .link_count = 3});
}

Test(goals, one_that_is_reached_costs_nothing_and_a_bad_one_everything)
{
    RobotCase robot_case = robot_case_of(random_test_robot(5, 1), (TestScene){0}, 4, 1);
    Configuration configuration = configuration_at(&robot_case, 0);
    Motion links[MOST_LINKS];
    exact_links(&robot_case, 0, &configuration, links);
    Motion at = links[6];
    const float poses[2][7] = {{at.shift.x, at.shift.y, at.shift.z, -at.w, -at.v.x, -at.v.y, -at.v.z}, {NAN, 0, 0, 1}};
    robot_case.input.goals = LW_DEF(LwGoals, .poses = poses[0], .goal_idx = (int32_t[]){0, 1, 2, -1},
                                    .links = (int32_t[]){6}, .goal_count = 2);
    for (Devices on = {0}; next_device(&on);) {
        Run run = run_start(on.device, &robot_case, LW_WANT_GRADIENT);
        OK(lw_robot_goal_cost(run.buffer, NULL, &last_error));
        for (int row = 0; row < 4; row++)
            NEAR(run.out->value[row], row ? INFINITY : 0, 1e-9);
        for (int i = 0; i < 4 * robot_case.test_robot->joint_count; i++)
            NEAR(run.out->gradient[i], 0, 1e-4);
        run_end(run);
    }
}
