/* Several robots as one model. */
#include "tree.h"

#include <stdio.h>

/* Three beads of radius 0.1, "a", "b" and "c", each of which slides along x on the one before. */
static LwModel *three_beads(void)
{
    LwModel *model = lw_model_create(NULL, &last_error);
    const char *names[] = {"a", "b", "c"};
    for (int i = 0; i < 3; i++)
        OK(lw_model_add_link(model,
                             LW_DEF(LwLinkDef, .name = names[i], .parent = i ? names[i - 1] : NULL,
                                    .type = i ? LW_JOINT_PRISMATIC : LW_JOINT_FIXED, .lower = -5, .upper = 5,
                                    .sphere_count = 1, .spheres = (float[]){0, 0, 0, 0.1f}),
                             &last_error));
    return model;
}

static void mount(LwModel *model, LwModel *part, LwMountDef def)
{
    def.size = sizeof def;
    def.part = part;
    OK(lw_model_mount(model, &def, &last_error));
    lw_model_release(part);
}

static const char *numbers_of(const LwModel *model)
{
    LwDevice *device = cpu_with_threads(1);
    LwRobot *robot = lw_robot_create(device, model, NULL, &last_error);
    cr_assert(robot, "%s", last_error.message);
    char *names = ARRAY(char, 400);
    for (int i = 0; i < lw_robot_info(robot)->joint_count; i++)
        snprintf(names + strlen(names), 400 - strlen(names), i ? " %s" : "%s", lw_robot_info(robot)->joint_names[i]);
    lw_robot_release(robot);
    lw_device_release(device);
    return names;
}

/* The checked pairs of shapes, such as "02 13". */
static const char *pairs_of(const LwModel *model)
{
    int32_t pairs[45][2];
    char *text = ARRAY(char, 3 * LENGTH(pairs));
    int64_t count = lw_model_checked_pairs(model, *pairs, LENGTH(pairs), &last_error);
    for (int64_t i = 0; i < count; i++)
        memcpy(text + 3 * i, (char[]){(char)('0' + pairs[i][0]), (char)('0' + pairs[i][1]), i + 1 < count ? ' ' : 0},
               3);
    return text;
}

static LwModel *copy_of(const LwModel *model)
{
    char bytes[8000];
    LwModel *copy = lw_model_deserialize(bytes, lw_model_serialize(model, bytes, sizeof bytes, NULL), &last_error);
    cr_assert(copy, "%s", last_error.message);
    return copy;
}

Test(mount, neighbours_are_checked_across_parts_and_skipped_within_them)
{
    LwModel *cell = lw_model_create(NULL, &last_error), *second = three_beads();
    OK(lw_model_ignore_pair(second, "a", "c", &last_error));
    mount(cell, three_beads(), (LwMountDef){.prefix = "l/"});
    mount(cell, second, (LwMountDef){.prefix = "r/"});
    LwModel *copy = copy_of(cell);
    /* Only the two bases, 0 and 3, are rigidly connected. */
    cr_expect_str_eq(pairs_of(cell), "02 04 05 13 14 15 23 24 25");
    cr_expect_str_eq(pairs_of(copy), pairs_of(cell));
    OK(lw_model_add_joint(copy, LW_DEF(LwJointDef, .name = "swing", .link = "r/a", .type = LW_JOINT_CONTINUOUS),
                          &last_error));
    cr_expect_str_eq(pairs_of(copy), "02 03 04 05 13 14 15 23 24 25");
    lw_model_release(cell);
    lw_model_release(copy);
}

Test(mount, a_part_of_parts_keeps_them_apart)
{
    LwModel *arm = three_beads(), *cell = lw_model_create(NULL, &last_error);
    mount(arm, three_beads(), (LwMountDef){.prefix = "hand/", .link = "c"});
    const char *alone = pairs_of(arm);
    cr_expect_str_eq(alone, "02 03 04 05 13 14 15 24 25 35");
    mount(cell, arm, (LwMountDef){.prefix = "left/"});
    cr_expect_str_eq(pairs_of(cell), alone);
    cr_expect_str_eq(numbers_of(cell), "left/b left/c left/hand/b left/hand/c");
    lw_model_release(cell);
}

Test(mount, an_mjcf_part_keeps_its_geom_filters_to_itself)
{
    /* Geoms 0 and 2 meet only by the <pair>, and geom 1 meets nothing of its own model. */
    const char *text =
        "<mujoco><worldbody>"
        "<body name='p'><joint name='p'/><geom name='first' size='1' contype='0' conaffinity='0'/></body>"
        "<body name='q'><joint name='q'/><geom size='1' contype='2' conaffinity='2'/></body>"
        "<body name='r'><joint name='r'/><geom name='last' size='1'/></body>"
        "</worldbody><contact><pair geom1='first' geom2='last'/></contact></mujoco>";
    LwModel *cell = lw_model_create(NULL, &last_error);
    for (int i = 0; i < 2; i++)
        mount(cell, lw_model_create(LW_DEF(LwModelDef, .text = text), &last_error),
              (LwMountDef){.prefix = i ? "r/" : "l/"});
    LwModel *copy = copy_of(cell);
    cr_expect_str_eq(pairs_of(copy), "02 03 04 05 13 14 15 23 24 25 35");
    lw_model_release(cell);
    lw_model_release(copy);
}

Test(mount, numbers_are_joined_in_order_with_each_parts_choice_and_named_configurations)
{
    LwModel *cell = three_beads(), *reversed = three_beads(), *locked = three_beads();
    OK(lw_model_add_configuration(cell, "home", (float[]){1, 2}, 2, &last_error));
    OK(lw_model_choose_joints(reversed, (const char *[]){"c", "b"}, 2, &last_error));
    OK(lw_model_add_configuration(reversed, "home", (float[]){3, 4}, 2, &last_error));
    OK(lw_model_lock_joint(locked, "b", 1, &last_error));
    mount(cell, reversed, (LwMountDef){.prefix = "r/"});
    mount(cell, locked, (LwMountDef){.prefix = "s/", .type = LW_JOINT_PLANAR});
    cr_expect_str_eq(numbers_of(cell), "b c r/c r/b s/a_mount/x s/a_mount/y s/a_mount/theta s/c");
    LwDevice *device = cpu_with_threads(1);
    LwRobot *robot = robot_of(device, cell);
    const LwJointInfo *joints = lw_robot_joints(robot);
    cr_expect(joints->count == 6 && joints->configuration_count == 1);
    cr_expect_arr_eq(joints->configurations, ((float[]){1, 2, 3, 4, 0, 0, 0, 0}), sizeof(float[8]));
    lw_robot_release(robot);
    lw_device_release(device);
}

Test(mount, a_mounted_tree_moves_as_it_does_alone_from_its_place)
{
    const Tree *tree = random_tree(LW_QUATERNION_WXYZ, LW_BY_NUMBERS);
    LwMountDef def = {.prefix = "tree/", .link = "c"};
    random_pose(def.pose, 0.5);
    float config[2 + MOST_NUMBERS] = {0.25f, 0.5f};
    memcpy(config + 2, random_tree_configs(tree, 1), sizeof(float) * (size_t)tree->number_count);
    Config own = config_at(tree, config + 2);
    Motion place = motion_at(def.pose);
    place.shift.x += 0.75;
    for (Devices on = {0}; next_back_end(&on);) {
        LwModel *model = three_beads();
        mount(model, tree_model(tree), def);
        LwRobot *robot = robot_of(on.device, model);
        LwRobotBuffer *buffer = buffer_of(robot, (LwRobotBufferDef){.configs = config, .batch = 1}, LW_WANT_LINK_POSES);
        OK(lw_robot_kinematics(buffer, NULL, &last_error));
        for (int link = 0; link < tree->link_count; link++) {
            Motion error = chained(inverse(chained(place, exact_link(tree, &own, link))),
                                   motion_at(lw_robot_buffer_output(buffer)->link_poses + 7 * (3 + link)));
            NEAR(norm(error.shift) + norm(error.v), 0, ACCURACY);
        }
        lw_robot_buffer_release(buffer);
        lw_robot_release(robot);
    }
}

Test(mount, an_edge_on_which_two_parts_cross_is_blocked_and_names_both)
{
    /* The right part lies along y. Its bead c crosses the left one's at (1, 0) halfway, or else passes behind it. */
    const float edges[2][2][4] = {{{-1, 1, -1, 1.5f}, {-1, 3, -1, 2.5f}}, {{-1, 2.5f, -1, 1.5f}, {-1, 3, -1, 2.5f}}};
    for (Devices on = {0}; next_device(&on);) {
        LwModel *cell = lw_model_create(NULL, &last_error);
        for (int i = 0; i < 2; i++) {
            LwModel *part = three_beads();
            OK(lw_model_ignore_pair(part, "a", "c", &last_error));
            mount(cell, part,
                  i ? (LwMountDef){.prefix = "right/", .pose = {1, -1, 0, 1, 0, 0, 1}}
                    : (LwMountDef){.prefix = "left/"});
        }
        LwRobot *robot = robot_of(on.device, cell);
        LwWorld *world = world_of_spheres(on.device, (float[]){0, 0, 9, 1}, 1);
        for (uint64_t want = 0; want <= LW_WANT_CONTACTS; want += LW_WANT_CONTACTS) {
            LwRobotBuffer *buffer =
                buffer_of(robot, (LwRobotBufferDef){.configs = **edges, .batch = 2, .flags = LW_ROBOT_EDGES}, want);
            OK(lw_robot_edges(world, buffer, NULL, &last_error));
            const LwRobotOutput *out = lw_robot_buffer_output(buffer);
            cr_expect(out->value[0] == 1 && out->value[1] == 0, "%s", on.name);
            const char *const *names = lw_robot_info(robot)->link_names;
            for (int i = 0; want && i < 2; i++)
                cr_expect_str_eq(names[out->self_contact[i]],
                                 out->self_contact[i] < out->self_contact[!i] ? "left/c" : "right/c");
            lw_robot_buffer_release(buffer);
        }
        lw_robot_release(robot);
        lw_world_release(world);
    }
}

Test(mount, two_distant_parts_collide_once_the_self_activation_spans_their_gap)
{
    /* Each bead swings 1 m from its base. They point at each other, 2.8 m apart, and then the second points away. */
    const float configs[2][2] = {{0, (float)M_PI}, {0, 0}};
    for (Devices on = {0}; next_device(&on);) {
        LwModel *cell = lw_model_create(NULL, &last_error);
        for (int i = 0; i < 2; i++) {
            LwModel *part = lw_model_create(NULL, &last_error);
            OK(lw_model_add_link(part, LW_DEF(LwLinkDef, .name = "base"), &last_error));
            OK(lw_model_add_link(part,
                                 LW_DEF(LwLinkDef, .name = "bead", .parent = "base", .type = LW_JOINT_CONTINUOUS,
                                        .axis = {0, 0, 1}, .sphere_count = 1, .spheres = (float[]){1, 0, 0, 0.1f}),
                                 &last_error));
            mount(cell, part, (LwMountDef){.prefix = i ? "r/" : "l/", .pose = {5.0f * (float)i}});
        }
        LwRobot *robot = robot_of(on.device, cell);
        LwWorld *world = world_of_spheres(on.device, (float[]){0, 0, 9, 1}, 1);
        LwRobotBuffer *buffer = buffer_of(robot, (LwRobotBufferDef){.configs = *configs, .batch = 2}, 0);
        for (int spans = 0; spans < 2; spans++) {
            OK(lw_robot_collide(world, buffer, LW_DEF(LwRobotQueryDef, .self_activation = spans ? 2.81f : 2.79f),
                                &last_error));
            const float *values = lw_robot_buffer_output(buffer)->value;
            cr_expect(values[0] == spans && values[1] == 0, "%s", on.name);
        }
        lw_robot_buffer_release(buffer);
        lw_robot_release(robot);
        lw_world_release(world);
    }
}

Test(mount, a_refused_mount_changes_nothing)
{
    LwModel *model = three_beads(), *part = three_beads();
    OK(lw_model_add_joint(model, LW_DEF(LwJointDef, .name = "x/c", .link = "c", .type = LW_JOINT_CONTINUOUS),
                          &last_error));
    char before[4000], after[sizeof before];
    int64_t size = lw_model_serialize(model, before, sizeof before, NULL);
#define REFUSED_MOUNT(words, ...) \
    REFUSED(lw_model_mount(model, LW_DEF(LwMountDef, __VA_ARGS__), &last_error), LW_ERROR_ARGUMENT, words)
    REFUSED_MOUNT("a prefix of its own", .part = part);
    REFUSED_MOUNT("joint \"x/c\": the name is repeated", .part = part, .prefix = "x/");
    REFUSED_MOUNT("no link \"cc\"; did you mean \"c\"?", .part = part, .prefix = "y/", .link = "cc");
    REFUSED_MOUNT("pose", .part = part, .prefix = "y/", .pose = {NAN, 0, 0, 1});
    REFUSED_MOUNT("not finite", .part = part, .prefix = "y/", .pose = {NAN});
    REFUSED_MOUNT("fixed, planar or floating", .part = part, .prefix = "y/", .type = LW_JOINT_BALL);
    REFUSED_MOUNT("on itself", .part = model, .prefix = "y/");
    REFUSED_MOUNT("the part", .prefix = "y/");
    OK(lw_model_set_conventions(part, LW_QUATERNION_XYZW, LW_BY_NUMBERS, &last_error));
    REFUSED_MOUNT("one convention", .part = part, .prefix = "y/");
    cr_expect(lw_model_serialize(model, after, sizeof after, NULL) == size && memcmp(before, after, (size_t)size) == 0);
    lw_model_release(model);
    lw_model_release(part);
}

Test(mount, fitting_keeps_the_pairs_across_parts)
{
    LwModel *model = three_beads();
    mount(model, three_beads(), (LwMountDef){.prefix = "hand/", .link = "c"});
    const char *before = pairs_of(model);
    const char *links[] = {"a", "b", "c", "hand/a", "hand/b", "hand/c"};
    for (int i = 0; i < LENGTH(links); i++)
        OK(lw_model_add_shape(model, links[i], LW_DEF(LwObstacleDef, .kind = LW_CUBOID, .dims = {0.1f, 0.1f, 0.1f}),
                              &last_error));
    LwFit *fit = lw_model_fit(model, LW_DEF(LwFitDef, .sphere_count = LENGTH(links), .threads = 1), &last_error);
    cr_assert(fit, "%s", last_error.message);
    cr_expect_str_eq(pairs_of(model), before);
    lw_fit_release(fit);
    lw_model_release(model);
}
