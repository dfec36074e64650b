/* Joints of every type through a model's bytes, and through URDF. */
#include "tree.h"

#include <stdio.h>

static void keep_warning(void *text, const char *message)
{
    snprintf((char *)text + strlen(text), 2000 - strlen(text), "%s\n", message);
}

/* `copy` must have the numbers of `model`, and put each of its links where the brute force does. Releases both. */
static void check_copy(const Tree *tree, LwModel *model, LwModel *copy)
{
    cr_assert(copy, "%s", last_error.message);
    LwDevice *device = cpu_with_threads(1);
    LwRobot *original = robot_of(device, model), *robot = robot_of(device, copy);
    const LwRobotInfo *info = lw_robot_info(original);
    cr_assert(lw_robot_info(robot)->joint_count == info->joint_count);
    for (int i = 0; i < info->joint_count; i++)
        cr_assert_str_eq(lw_robot_info(robot)->joint_names[i], info->joint_names[i]);
    cr_expect(lw_robot_info(robot)->checked_link_pairs == info->checked_link_pairs);
    cr_expect_arr_eq(lw_robot_joints(robot)->velocity_limits, lw_robot_joints(original)->velocity_limits,
                     sizeof(float) * (size_t)tree->velocity_count);
    const float *numbers = random_tree_configs(tree, 1);
    Config config = config_at(tree, numbers);
    LwRobotBuffer *buffer = buffer_of(robot, (LwRobotBufferDef){.configs = numbers, .batch = 1}, LW_WANT_LINK_POSES);
    OK(lw_robot_kinematics(buffer, NULL, &last_error));
    for (int link = 0; link < tree->link_count; link++) {
        const float *pose =
            lw_robot_buffer_output(buffer)->link_poses + 7 * lw_robot_find_link(robot, info->link_names[link], NULL);
        Motion error = chained(inverse(exact_link(tree, &config, link)), motion_at(pose));
        NEAR(norm(error.shift) + norm(error.v), 0, ACCURACY);
    }
    lw_robot_buffer_release(buffer);
    lw_robot_release(robot);
    lw_robot_release(original);
    lw_device_release(device);
}

Test(saving, bytes_keep_every_joint_and_the_conventions)
{
    const Tree *tree = random_tree(LW_QUATERNION_XYZW, LW_BY_PINOCCHIO_VELOCITIES);
    LwModel *model = tree_model(tree);
    char bytes[1 << 14];
    check_copy(tree, model, lw_model_deserialize(bytes, lw_model_serialize(model, bytes, sizeof bytes, NULL), NULL));
}

Test(saving, urdf_keeps_anchors_references_and_several_joints_on_a_link_and_names_what_it_cannot)
{
    const Tree *tree = random_tree(LW_QUATERNION_XYZW, LW_BY_NUMBERS);
    const char *folder = folder_create(), *urdf = path_in(folder, "robot.urdf"), *srdf = path_in(folder, "robot.srdf");
    LwModel *model = tree_model(tree);
    char warnings[2000] = "";
    OK(lw_model_add_configuration(model, "home", random_tree_configs(tree, 1), tree->number_count, &last_error));
    OK(lw_model_save(model,
                     LW_DEF(LwModelSaveDef, .urdf = urdf, .srdf = srdf, .warn = keep_warning, .warn_context = warnings),
                     &last_error));
    cr_expect(strstr(warnings, "order of quaternions") && strstr(warnings, "such as \"home\""), "%s", warnings);
    LwModel *copy = lw_model_create(LW_DEF(LwModelDef, .path = urdf, .srdf = srdf), &last_error);
    OK(lw_model_set_conventions(copy, LW_QUATERNION_XYZW, LW_BY_NUMBERS, &last_error));
    check_copy(tree, model, copy);
    folder_remove(folder);
}
