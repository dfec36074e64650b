/* Files of several robots, and joints of several numbers in URDF, SRDF, MoveIt scenes and the command. */
#include "robot_scratch.h"

ROBOT_SUITE(assemblies);

#define TWO_BALLS URDF_LINK("a", BALL_OF(0.1)) URDF_LINK("b", BALL_OF(0.1)) SLIDER("a", "b")
#define VIRTUAL_JOINT "<virtual_joint name='drive' type='planar' parent_frame='odom' child_link='a'/>"

static const char *numbers_of(const LwModel *model)
{
    static char names[400];
    const LwRobotInfo *info = lw_robot_info(robot_from(model));
    for (int i = 0, used = 0; i < info->joint_count; i++)
        used += snprintf(names + used, sizeof names - (size_t)used, i ? " %s" : "%s", info->joint_names[i]);
    return names;
}

static LwModel *saved_and_read(const LwModel *model)
{
    cr_assert(lw_model_save(model, LW_DEF(LwModelSaveDef, .urdf = "saved.urdf", .srdf = "saved.srdf"), &last_error) ==
                  LW_OK,
              "%s", last_error.message);
    return load_model((LwModelDef){.path = "saved.urdf", .srdf = "saved.srdf"});
}

Test(assemblies, robots_are_placed_locked_and_checked_against_each_other)
{
    put("parts/balls.urdf", "<robot>" TWO_BALLS "</robot>");
    put("parts/cell.yml", "robots:\n"
                          "  - {name: left, file_path: balls.urdf}\n"
                          "  - {name: right, file_path: balls.urdf, pose: [3, 0, 0, 0, 0, 0, 1], lock: {b: 1}}\n"
                          "  - {name: hand, file_path: balls.urdf, link: left/b, pose: [0, 0, 0.1, 1, 0, 0, 0]}\n"
                          "ignore: [[left/a, hand/a], [left/b, hand/b], [left/a, hand/b]]\n");
    LwModel *model = load_model((LwModelDef){.path = "parts/cell.yml"});
    cr_expect_str_eq(numbers_of(model), "left/b hand/b");
    /* right/b is at x = 2. At zero, each part's own balls overlap, and so do the ignored ones. */
    EXPECT_NEAR(clearances_of(model, NULL, (float[]){0, 0}, NULL).self, 1.8);
    EXPECT_NEAR(clearances_of(reopened(model), NULL, (float[]){1.5f, -1}, NULL).self, 0.3);
    EXPECT_NEAR(clearances_of(saved_and_read(model), NULL, (float[]){1.5f, 1, -1}, NULL).self, 0.3);
}

Test(assemblies, a_part_with_an_srdf_checks_its_neighbours_and_one_without_does_not)
{
    model_from(TWO_BALLS, "");
    put("cell.json", "{\"robots\": [{\"name\": \"plain\", \"file_path\": \"robot.urdf\"}, {\"name\": \"strict\", "
                     "\"file_path\": \"robot.urdf\", \"srdf\": \"robot.srdf\", \"pose\": [0, 5, 0, 1, 0, 0, 0]}]}");
    LwModel *model = load_model((LwModelDef){.path = "cell.json"});
    EXPECT_NEAR(clearances_of(model, NULL, (float[]){0, 1}, NULL).self, 0.8);
    EXPECT_NEAR(clearances_of(saved_and_read(model), NULL, (float[]){0, 1}, NULL).self, 0.8);
}

Test(assemblies, a_bad_entry_is_refused_with_its_place_and_cause)
{
    model_from(TWO_BALLS, NULL);
#define ONE(keys) "robots: [{name: x, file_path: robot.urdf, " keys "}]"
    const char *const cases[][2] = {
        {"robots: []", "robots is empty"},
        {"robots: {x: {file_path: robot.urdf}}", "robots must be a list"},
        {"robots: [{file_path: robot.urdf}]", "robots[0]: name"},
        {"robots: [{name: x}]", "robot \"x\": file_path"},
        {"robots: [{name: x, file_path: gone.urdf}]", "gone.urdf"},
        {"robots: [{name: x, file_path: cell.yml}]", "cannot be part of another"},
        {"robots: [{name: x, file_path: robot.urdf}, {name: x, file_path: robot.urdf}]", "\"x/a\" already"},
        {ONE("poze: [0, 0, 0, 1, 0, 0, 0]"), "did you mean \"pose\""},
        {ONE("pose: [0, 0, 1]"), "pose"},
        {ONE("pose: [0, 0, 1, 0, 0, 0, 0]"), "pose"},
        {ONE("pose: null"), "pose has no value"},
        {ONE("link: table"), "no link \"table\""},
        {ONE("joint: flaoting"), "did you mean \"floating\""},
        {ONE("joint: ball"), "fixed, planar or floating"},
        {ONE("lock: {b: [1, 2]}"), "lock: joint \"b\" is prismatic"},
        {ONE("joints: []"), "\"b\" is not among the chosen"},
        {ONE("srdf: robot.urdf"), "not an SRDF"},
        {ONE("") "\nignore: [[x/a, b]]", "ignore: there is no link \"b\""},
        {ONE("") "\nignore: [x/a, x/b]", "two links"},
        {ONE("") "\ncuboid: {}", "unknown key \"cuboid\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put("cell.yml", "%s\n", cases[i][0]);
        cr_expect(!try_model((LwModelDef){.path = "cell.yml"}) && last_error.status == LW_ERROR_INPUT, "%s",
                  cases[i][0]);
        EXPECT_SAYS(last_error.message, "cell.yml");
        EXPECT_SAYS(last_error.message, cases[i][1]);
    }
    put_repeated("cell.yml", "robots:\n", "  - {name: r%d, file_path: robot.urdf}\n", 257, "");
    cr_expect(!try_model((LwModelDef){.path = "cell.yml"}));
    EXPECT_SAYS(last_error.message, "limit of 256");
}

Test(assemblies, a_virtual_joint_and_changed_limits_are_saved_in_their_places)
{
    LwModel *model = model_from(TWO_BALLS, VIRTUAL_JOINT);
    cr_expect_str_eq(numbers_of(model), "b");
    cr_assert(lw_model_add_virtual_joint(model, 0, &last_error) == LW_OK, "%s", last_error.message);
    cr_expect_str_eq(numbers_of(saved_and_read(model)), "drive/x drive/y drive/theta b");
    cr_assert(lw_model_set_limits(model, "b", NAN, 2, 0.5f, &last_error) == LW_OK);
    LwRobot *robot = robot_from(saved_and_read(model));
    cr_expect_arr_eq(lw_robot_info(robot)->limits + 6, ((float[]){-5, 2}), sizeof(float[2]));
    cr_expect(lw_robot_joints(robot)->velocity_limits[3] == 0.5f);
}

Test(assemblies, a_moveit_scene_places_link_frames_by_the_models_own_multi_dof_joint)
{
    /* The base is at (1, 2), turned to face +y, so link b is at (1, 2.5). */
    put("scene.yaml", "robot_state: {joint_state: {name: [b], position: [0.5]}, multi_dof_joint_state: {joint_names: "
                      "[drive], transforms: [{translation: [1, 2, 0], rotation: [0, 0, 1, 1]}]}}\n"
                      "world: {collision_objects: [{id: x, header: {frame_id: b}, primitives: [{type: 2, dimensions: "
                      "[0.1]}], primitive_poses: [{position: [0, 0, 1]}]}]}\n");
    LwDevice *device = lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu", .threads = 1), NULL);
    for (uint32_t type = LW_JOINT_PLANAR; type <= LW_JOINT_FLOATING; type++) {
        LwModel *model = model_from(TWO_BALLS, VIRTUAL_JOINT);
        cr_assert(lw_model_add_virtual_joint(model, type, &last_error) == LW_OK, "%s", last_error.message);
        LwWorld *world = lw_world_create(device, NULL, NULL);
        cr_assert(lw_world_read(world, LW_DEF(LwSceneDef, .path = "scene.yaml", .model = model), &last_error) == LW_OK,
                  "%s", last_error.message);
        lw_world_commit(world, NULL);
        EXPECT_DISTANCE(world, 1, 2.5f, 0, 0.9);
        lw_world_release(world);
    }
    lw_device_release(device);
}

Test(assemblies, the_command_takes_a_virtual_joint_in_either_order_and_convention)
{
    model_from(
        URDF_LINK("a", "<collision><origin xyz='1 0 0'/><geometry><sphere radius='0.1'/></geometry></collision>"),
        VIRTUAL_JOINT);
    put("scene.json", "{\"sphere\": {\"ball\": {\"radius\": 0.4, \"position\": [0, 3, 0]}}}");
    /* Each row turns the sphere to (0, 1, 0), where it can only approach the ball along y. */
    const char *const cases[][3] = {
        {"--virtual-joint srdf", "0,0,1.5707963", "0 -1 0"},
        {"--virtual-joint floating", "0,0,0,1,0,0,1", "0 -1 0 0 0 0 0"},
        {"--virtual-joint floating --quaternion-order xyzw --derivatives mujoco", "0,0,0,0,0,1,1", "0 -1 0 0 0 0"},
        {"--virtual-joint floating --derivatives pinocchio", "0,0,0,1,0,0,1", "-1 0 0 0 0 0"},
        {"--virtual-joint floating --lock 'drive/rotation=1 0 0 1'", "0,0,0", "0 -1 0"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put("q.csv", "%s\n", cases[i][1]);
        cr_assert(shell("$LEEWAY robot robot.urdf scene.json q.csv --srdf robot.srdf --device cpu --format csv "
                        "--only value,gradient %s",
                        cases[i][0]) == 0,
                  "%s", contents("err"));
        char *row = strchr(contents("out"), '\n'), *wanted = (char *)cases[i][2];
        double value = strtod(strchr(row, ',') + 1, &row);
        EXPECT_NEAR(value, 1.5);
        while (*wanted) {
            double error = strtod(row + 1, &row) - strtod(wanted, &wanted);
            EXPECT_NEAR(error, 0);
        }
        cr_expect(*row == '\n' || *row == '\r', "%s", contents("out"));
    }
}
