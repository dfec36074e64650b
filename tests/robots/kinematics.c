/* Link poses, limits, and what a robot says about itself. */
#include "test_robot.h"

#include <stdio.h>

static void check_placed(const RobotCase *robot_case, const LwRobotOutput *out, int row)
{
    static Ball balls[MOST_BALLS];
    const TestRobot *test_robot = robot_case->test_robot;
    Configuration configuration = configuration_at(robot_case, row);
    Motion links[MOST_LINKS];
    exact_links(robot_case, env_of(robot_case, row), &configuration, links);
    exact_balls(robot_case, env_of(robot_case, row), &configuration, balls);
    bool outside = false;
    for (int link = 0; link < test_robot->link_count; link++) {
        const float *pose = out->link_poses + 7 * (row * test_robot->link_count + link);
        Motion error = chained(inverse(links[link]), motion_at(pose));
        NEAR(norm(error.shift) + norm(error.v), 0, ACCURACY);
        NEAR(hypot(pose[3], norm(point_at(pose + 4))), 1, ACCURACY);
        const TestLink *part = test_robot->parts + link;
        if (part->column >= 0 && !part->def.mimic && part->def.type != LW_JOINT_CONTINUOUS)
            outside |=
                configuration.q[part->column] < part->def.lower || configuration.q[part->column] > part->def.upper;
    }
    NEAR(out->outside_limits[row], outside, 0);
    for (int i = 0; i < test_robot->sphere_count; i++) {
        const float *sphere = out->spheres + 4 * (row * test_robot->sphere_count + i);
        NEAR(norm(minus(point_at(sphere), balls[i].centre)), 0, ACCURACY);
        NEAR(sphere[3], balls[i].radius, 0);
    }
}

Test(kinematics, links_spheres_and_limits_match_brute_force_alone_and_with_a_check)
{
    const int joint_counts[] = {1, 8, 60};
    for (int i = 0; i < 2 * LENGTH(joint_counts); i++) {
        RobotCase robot_case =
            robot_case_of(random_test_robot(joint_counts[i / 2], 3), random_scene(3, 2, LW_SPHERE, 0.5, 1), 19, 2);
        add_bases_and_attachments(&robot_case);
        robot_case.input.attachments = NULL;
        for (Devices on = {0}; next_device(&on);) {
            Run run = run_start(on.device, &robot_case, LW_WANT_LINK_POSES | LW_WANT_SPHERES | LW_WANT_LIMITS);
            OK(i % 2 ? lw_robot_collide(run.world, run.buffer, NULL, &last_error)
                     : lw_robot_kinematics(run.buffer, NULL, &last_error));
            for (int row = 0; row < 19 * 2; row++)
                check_placed(&robot_case, run.out, row);
            run_end(run);
        }
    }
}

static void keep_warning(void *context, const char *message)
{
    snprintf(context, sizeof last_error.message, "%s", message);
}

static LwModel *load_arm(const char *srdf)
{
    return lw_model_create(LW_DEF(LwModelDef, .path = source_path("data/arm.urdf"), .srdf = srdf), &last_error);
}

Test(arm, stands_where_its_urdf_says_and_its_fingers_mirror_each_other)
{
    const float configs[] = {(float)M_PI_2, 0, 0, (float)M_PI_2, 0, 0, 0, 0.04f};
    for (Devices on = {0}; next_device(&on);) {
        LwRobot *robot = robot_from(on.device, load_arm(source_path("data/arm.srdf")));
        const LwRobotInfo *info = lw_robot_info(robot);
        cr_assert(info->joint_count == 8 && info->link_count == 12 && info->sphere_count == 57);
        cr_assert(strcmp(info->joint_names[3], "elbow") == 0 && info->limits[2 * 3 + 1] == 2.6f);
        LwRobotBuffer *buffer =
            lw_robot_buffer_create(robot,
                                   LW_DEF(LwRobotBufferDef, .configs = configs, .batch = 1,
                                          .out_buffer = LW_DEF(LwRobotOutput, .want = LW_WANT_LINK_POSES)),
                                   &last_error);
        OK(lw_robot_kinematics(buffer, NULL, &last_error));
        const struct {
            const char *link;
            Point at;
        } places[] = {
            {"tool", {0, 0.62, 0.74}}, {"left_finger", {-0.04, 0.57, 0.74}}, {"right_finger", {0.04, 0.57, 0.74}}};
        for (int i = 0; i < LENGTH(places); i++) {
            int link = lw_robot_find_link(robot, places[i].link, &last_error);
            NEAR(norm(minus(point_at(lw_robot_buffer_output(buffer)->link_poses + 7 * link), places[i].at)), 0,
                 ACCURACY);
        }
        REFUSED(lw_robot_find_link(robot, "tail", &last_error), -1, "tail");
        lw_robot_release(robot);
        lw_robot_buffer_release(buffer);
    }
}

Test(arm, loads_without_a_warning)
{
    char warning[sizeof last_error.message] = "";
    LwDevice *device = cpu_with_threads(1);
    LwModel *model = load_arm(source_path("data/arm.srdf"));
    LwRobot *robot =
        lw_robot_create(device, model, LW_DEF(LwRobotDef, .warn = keep_warning, .warn_context = warning), NULL);
    cr_assert(robot && !warning[0], "%s", warning);
    lw_robot_release(robot);
    lw_model_release(model);
    lw_device_release(device);
}

Test(models, links_that_always_overlap_are_named_in_a_warning)
{
    TestRobot *test_robot = ARRAY(TestRobot, 1);
    const float hub[] = {0, 0, 0.01f, 0.1f};
    for (int i = 0; i < 3; i++)
        test_robot_add(test_robot, i - 1,
                       (LwLinkDef){.type = i ? LW_JOINT_CONTINUOUS : LW_JOINT_FIXED,
                                   .axis = {1, 0, 0},
                                   .sphere_count = 1,
                                   .spheres = hub});
    char warning[sizeof last_error.message] = "";
    LwDevice *device = cpu_with_threads(1);
    LwModel *model = test_robot_model(test_robot);
    LwRobot *robot =
        lw_robot_create(device, model, LW_DEF(LwRobotDef, .warn = keep_warning, .warn_context = warning), NULL);
    cr_assert(robot && strstr(warning, "\"link0\" and \"link2\""), "%s", warning);
    cr_assert_eq(lw_robot_info(robot)->checked_link_pairs, 1);
    lw_robot_release(robot);
    lw_model_release(model);
    lw_device_release(device);
}

Test(models, a_joint_left_out_must_be_locked)
{
    LwDevice *device = cpu_with_threads(1);
    LwModel *partial = test_robot_model(random_test_robot(2, 1));
    OK(lw_model_choose_joints(partial, (const char *[]){"link2"}, 1, &last_error));
    REFUSED(lw_robot_create(device, partial, NULL, &last_error), NULL, "\"link1\"");
    OK(lw_model_lock_joint(partial, "link1", 0.5f, &last_error));
    lw_robot_release(robot_from(device, partial));
    lw_device_release(device);
}
