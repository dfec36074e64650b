/* Fitting a whole robot, and the files of cuRobo and Isaac. */
#include "support/devices.h"

#include <stdio.h>

#define URDF source_path("data/mesh_arm/mesh_arm.urdf")

static LwModel *model_of(const LwModelDef *def)
{
    LwModel *model = lw_model_create(def, &last_error);
    cr_assert(model, "%s", last_error.message);
    return model;
}

static LwRobot *robot_of(LwModel *model)
{
    LwDevice *device = cpu_with_threads(1);
    LwRobot *robot = lw_robot_create(device, model, NULL, &last_error);
    lw_device_release(device);
    lw_model_release(model);
    return robot;
}

static const char *text_of(const char *path)
{
    enum { ROOM = 1 << 16 };
    char *text = ARRAY(char, ROOM);
    FILE *stream = fopen(path, "rb");
    cr_assert(stream && fread(text, 1, ROOM - 1, stream), "%s", path);
    fclose(stream);
    return text;
}

Test(fitted_robot, is_the_same_on_any_number_of_threads_and_after_saving)
{
    const char *folder = folder_create(), *urdf = path_in(folder, "robot.urdf"), *srdf = path_in(folder, "robot.srdf");
    for (int threads = 1; threads <= 2; threads++) {
        LwModel *model = model_of(LW_DEF(LwModelDef, .path = URDF));
        LwFit *fit = lw_model_fit(model, LW_DEF(LwFitDef, .sphere_count = 10, .threads = threads), &last_error);
        cr_assert(fit, "%s", last_error.message);
        if (threads == 1)
            OK(lw_model_save(model, LW_DEF(LwModelSaveDef, .urdf = urdf, .srdf = srdf), &last_error));
        LwRobot *saved = robot_of(model_of(LW_DEF(LwModelDef, .path = urdf, .srdf = srdf)));
        cr_assert(lw_robot_info(saved)->sphere_count == 10 && lw_fit_info(fit)->sphere_count == 10);
        cr_assert_arr_eq(lw_robot_info(saved)->spheres, lw_fit_info(fit)->spheres, sizeof(float[10][4]));
        lw_robot_release(saved);
        lw_fit_release(fit);
        lw_model_release(model);
    }
    cr_expect(strstr(text_of(urdf), "<visual><geometry><mesh filename=\"package://mesh_arm/hand.obj\"/>"));
    cr_expect(strstr(text_of(srdf), "link1=\"upper_arm\" link2=\"forearm\" reason=\"Adjacent\""));
    /* They can never touch, but no sampling proves that. */
    cr_expect_not(strstr(text_of(srdf), "link1=\"upper_arm\" link2=\"finger\""));
    folder_remove(folder);
}

Test(fitted_robot, links_are_left_out_or_given_their_own_bulge)
{
    const char *const left_out[] = {"base", "hand", "turret"}, *const own[] = {"upper_arm"};
    LwModel *model = model_of(LW_DEF(LwModelDef, .path = URDF));
    REFUSED(lw_model_fit(model, LW_DEF(LwFitDef, .sphere_count = 5), &last_error), NULL, "6 links");
    LwFit *fit = lw_model_fit(model,
                              LW_DEF(LwFitDef, .bulge = 0.05f, .left_out = left_out, .left_out_count = 3, .links = own,
                                     .link_bulges = (float[]){0.005f}, .link_count = 1),
                              &last_error);
    const LwFitInfo *info = lw_fit_info(fit);
    cr_assert(info && info->link_count == 3, "%s", last_error.message);
    cr_assert_str_eq(info->link_names[0], "upper_arm");
    cr_assert(info->link_bulges[0] <= 0.005f && info->link_bulges[1] > 0.005f && info->bulge <= 0.05f);
    lw_fit_release(fit);
    lw_model_release(model);
}

static const float *spheres_at(LwRobot *robot, const float *config)
{
    float *spheres = ARRAY(float, 4 * lw_robot_info(robot)->sphere_count);
    LwRobotBuffer *buffer = lw_robot_buffer_create(robot,
                                                   LW_DEF(LwRobotBufferDef, .configs = config, .batch = 1,
                                                          .out_buffer = LW_DEF(LwRobotOutput, .spheres = spheres)),
                                                   &last_error);
    OK(lw_robot_kinematics(buffer, NULL, &last_error));
    lw_robot_buffer_release(buffer);
    return spheres;
}

/* With the shoulder at a right angle, the arm lies along x at a height of 0.18 over the base. */
static void check_config_file(const char *file, const char *urdf)
{
    LwRobot *robot = robot_of(model_of(LW_DEF(LwModelDef, .path = source_path(file), .urdf = urdf)));
    const LwRobotInfo *info = lw_robot_info(robot);
    cr_assert(info && info->joint_count == 4 && info->sphere_count == 9, "%s", last_error.message);
    cr_assert_str_eq(info->joint_names[0], "wrist");
    const float *placed = spheres_at(robot, (float[]){0, 0, (float)(M_PI / 2), 0});
    /* The base; the finger, whose joint is locked; and the camera, which the URDF lacks. */
    const int spheres[] = {0, 7, 8};
    const double expected[][4] = {{0, 0, 0.02, 0.125}, {0.63, 0, 0.16, 0.02}, {0.55, 0.05, 0.17, 0.025}};
    for (int i = 0; i < 12; i++)
        NEAR(placed[4 * spheres[i / 4] + i % 4], expected[i / 4][i % 4], 1e-6);

    lw_robot_release(robot);
}

Test(config_files, robot_yaml_puts_the_spheres_where_geometry_says)
{
    check_config_file("data/mesh_arm/mesh_arm.yml", NULL);
}

Test(config_files, xrdf_gives_the_same)
{
    check_config_file("data/mesh_arm/mesh_arm.xrdf", URDF);
}

Test(config_files, xrdf_without_a_urdf_and_xacro_are_told_what_to_do)
{
    REFUSED(lw_model_create(LW_DEF(LwModelDef, .path = source_path("data/mesh_arm/mesh_arm.xrdf")), &last_error), NULL,
            "--urdf");
    const char *xacro = "<robot name='a' xmlns:xacro='http://www.ros.org/wiki/xacro'><xacro:arm/></robot>";
    REFUSED(lw_model_create(LW_DEF(LwModelDef, .path = "a.xacro", .text = xacro), &last_error), NULL, "xacro ");
}

/* Stored bytes must go on opening. A table turns a mast 1 m out, whose hand is locked 0.5 m further. */
Test(stored_model, of_version_1_is_read)
{
    char bytes[2000];
    FILE *stream = fopen(source_path("tests/fuzz/inputs/model/version-1.bin"), "rb");
    cr_assert(stream);
    int64_t size = (int64_t)fread(bytes, 1, sizeof bytes, stream);
    fclose(stream);
    LwRobot *robot = robot_of(lw_model_deserialize(bytes, size, &last_error));
    cr_assert(robot, "%s", last_error.message);
    cr_expect_eq(lw_robot_info(robot)->checked_link_pairs, 0);
    const float *spheres = spheres_at(robot, (float[]){0.75f, (float)(M_PI / 2)}), hand[] = {0, 1.5f, 0.75f, 0.25f};
    for (int i = 0; i < 4; i++)
        NEAR(spheres[4 + i], hand[i], 1e-6);
    lw_robot_release(robot);
    bytes[size - 9] ^= 1;
    REFUSED(lw_model_deserialize(bytes, size, &last_error), NULL, "damaged");
}
