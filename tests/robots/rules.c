/* Pair rules, padding and margins in a robot's queries. Edges are in edges.c. */
#include "contact_lists.h"
#include "test_rules.h"

static RobotCase ruled_case(int joints, TestScene scene, int batch, int horizon, RuleSorts sorts)
{
    RobotCase robot_case = robot_case_of(random_test_robot(joints, 2), scene, batch, horizon);
    add_random_rules(&robot_case, sorts);
    return robot_case;
}

Test(rules, match_brute_force_with_every_checker)
{
    RobotCase robot_case = ruled_case(5, random_scene(1, 8, LW_CLOUD, 0.7, 0.4), 20, 1, RULES_ANYWHERE);
    check_robot_case(&robot_case);
}

Test(rules, differ_between_environments_and_add_to_masks_and_held_spheres)
{
    for (RuleSorts sorts = RULES_IN_WORLD; sorts <= RULES_ANYWHERE; sorts++) {
        RobotCase robot_case = ruled_case(6, random_scene(4, 4, LW_CYLINDER, 0.7, 0.3), 24, 1, sorts);
        add_bases_and_attachments(&robot_case);
        for (int i = 0; sorts == RULES_ANYWHERE && i < robot_case.scene.count; i++) {
            robot_case.scene.obstacles[i].def.groups = (uint32_t)random_below(4);
            robot_case.input.sphere_mask = (const uint32_t *)random_indices(robot_case.test_robot->sphere_count + 3, 4);
        }
        check_robot_case(&robot_case);
    }
}

/* With no obstacles, and a wide activation distance, the pairs of links decide every answer. */
Test(rules, between_links_decide_which_rows_collide)
{
    for (RuleSorts sorts = RULES_ALLOWING_SELF; sorts <= RULES_ANYWHERE; sorts++) {
        RobotCase robot_case = ruled_case(6, (TestScene){.env_count = 8}, 64, 1, sorts), plain = robot_case;
        plain.rules = NULL;
        robot_case.query.self_activation = 0.1f;
        int changed = 0;
        for (int row = 0; row < robot_case.input.batch; row++) {
            Configuration at = configuration_at(&robot_case, row);
            changed += (exact_values(&robot_case, row, &at, NULL, NULL).distance[1].low < 0.1) !=
                       (exact_values(&plain, row, &at, NULL, NULL).distance[1].low < 0.1);
        }
        cr_assert(changed > 2, "the rules change only %d answers", changed);
        check_robot_case(&robot_case);
    }
}

Test(rules, hold_in_sweeps)
{
    RobotCase robot_case = ruled_case(4, random_scene(2, 4, LW_CYLINDER, 0.5, 0.4), 4, 3, RULES_ANYWHERE);
    robot_case.input.flags = LW_ROBOT_SWEPT;
    check_robot_case(&robot_case);
}

Test(rules, hold_in_lists_of_contacts)
{
    RobotCase robot_case = ruled_case(5, random_scene(3, 6, LW_MESH, 0.6, 0.4), 18, 1, RULES_ANYWHERE);
    add_bases_and_attachments(&robot_case);
    robot_case.query.margin = 0.1;
    cr_assert(check_contact_lists(&robot_case, 64).most > 8);
}

/* ---- A bead of radius 0.1 at (1, 0, 0), and a ball of radius 0.2 whose surface is 0.7 from the bead's ---- */

typedef struct Bench {
    LwDevice *device;
    LwRobot *robot;
    LwWorld *world;
    LwRobotBuffer *buffer;
    const LwRobotOutput *out;
} Bench;

static const LwObstacleDef ball = {sizeof ball, "ball", LW_SPHERE, .pose = {2, 0, 0}, .radius = 0.2f};

static Bench bench_open(LwDevice *device, LwRobotBufferDef input)
{
    Bench bench = {device, robot_from(device, test_robot_model(pointer_robot(0.1f))),
                   lw_world_create(device, NULL, &last_error)};
    cr_assert(lw_obstacle_add(bench.world, 0, &ball, &last_error) == 0);
    OK(lw_world_commit(bench.world, &last_error));
    input.size = sizeof input;
    input.configs = input.configs ? input.configs : ARRAY(float, 1);
    input.batch = 1;
    bench.buffer = lw_robot_buffer_create(bench.robot, &input, &last_error);
    cr_assert(bench.out = lw_robot_buffer_output(bench.buffer), "%s", last_error.message);
    return bench;
}

static void bench_close(Bench bench)
{
    lw_robot_buffer_release(bench.buffer);
    lw_world_release(bench.world);
    lw_robot_release(bench.robot);
}

#define SET_RULE(bench, ...) lw_world_set_rule((bench).world, LW_DEF(LwRuleDef, __VA_ARGS__), &last_error)

static float clearance(Bench bench)
{
    OK(lw_world_commit(bench.world, &last_error));
    OK(lw_robot_distance(bench.world, bench.buffer, NULL, &last_error));
    return bench.out->value[0];
}

Test(rules, change_between_queries_and_the_validator_sees_them)
{
    for (Devices on = {0}; next_back_end(&on);) {
        Bench bench = bench_open(on.device, (LwRobotBufferDef){0});
        LwValidator *validator = lw_validator_create(bench.robot, NULL, NULL, &last_error);
        const float here[] = {0}, before[] = {-1}, after[] = {1};
        OK(SET_RULE(bench, .a = "link1", .padding = 0.25f));
        OK(SET_RULE(bench, .a = "ball", .padding = 0.125f));
        NEAR(clearance(bench), 0.325, ACCURACY);
        cr_assert(lw_edge_is_free(bench.world, validator, 0, before, after, &last_error));
        OK(SET_RULE(bench, .a = "ball", .b = "link1", .margin = 0.35f));
        NEAR(clearance(bench), -0.025, ACCURACY);
        cr_assert(lw_config_is_free(bench.world, validator, 0, before, &last_error));
        cr_assert(!lw_config_is_free(bench.world, validator, 0, here, &last_error));
        cr_assert(!lw_edge_is_free(bench.world, validator, 0, before, after, &last_error));
        OK(SET_RULE(bench, .a = "link1", .b = "ball", .verdict = LW_RULE_ALLOW));
        NEAR(clearance(bench), INFINITY, 0);
        cr_assert(lw_edge_is_free(bench.world, validator, 0, before, after, &last_error));
        OK(SET_RULE(bench, .a = "link1", .b = "ball", .verdict = LW_RULE_DEFAULT));
        NEAR(clearance(bench), -0.025, ACCURACY);
        lw_validator_release(validator);
        bench_close(bench);
    }
}

Test(rules, never_pass_to_an_obstacle_that_takes_the_slot_and_come_back_with_an_undo)
{
    for (Devices on = {0}; next_back_end(&on);) {
        Bench bench = bench_open(on.device, (LwRobotBufferDef){0});
        OK(SET_RULE(bench, .a = "link1", .b = "ball", .verdict = LW_RULE_ALLOW));
        LwObstacleDef other = ball;
        other.radius = 0.3f;
        OK(lw_obstacle_set(bench.world, 0, 0, &other, &last_error)); /* the same obstacle, resized */
        NEAR(clearance(bench), INFINITY, 0);
        other.name = "other";
        for (int way = 0; way < 3; way++) {
            OK(lw_world_begin_edits(bench.world, &last_error));
            if (way)
                OK(way == 1 ? lw_obstacle_remove(bench.world, 0, 0, &last_error)
                            : lw_world_clear_env(bench.world, 0, &last_error));
            OK(lw_obstacle_set(bench.world, 0, 0, way ? &ball : &other, &last_error));
            NEAR(clearance(bench), way ? 0.7 : 0.6, ACCURACY);
            OK(lw_world_undo_edits(bench.world, &last_error));
            NEAR(clearance(bench), INFINITY, 0);
        }
        bench_close(bench);
    }
}

Test(rules, unknown_names_are_refused_with_the_nearest)
{
    Bench bench = bench_open(cpu_with_threads(1), (LwRobotBufferDef){0});
    REFUSED(SET_RULE(bench, .a = "link1", .b = "bal", .verdict = LW_RULE_ALLOW, .robot = bench.robot),
            LW_ERROR_ARGUMENT, "\"bal\"; did you mean \"ball\"?");
    REFUSED(SET_RULE(bench, .a = "lnk1", .padding = 0.1f, .robot = bench.robot), LW_ERROR_ARGUMENT, "mean \"link1\"");
    REFUSED(SET_RULE(bench, .a = "ball", .b = "ball", .margin = 0.1f), LW_ERROR_ARGUMENT, "twice");
    REFUSED(SET_RULE(bench, .a = "ball", .padding = NAN), LW_ERROR_ARGUMENT, "padding");
    REFUSED(SET_RULE(bench, .a = "ball", .margin = 0.1f), LW_ERROR_ARGUMENT, "pair");
    NEAR(clearance(bench), 0.7, ACCURACY);
    OK(SET_RULE(bench, .a = "lnk1", .padding = 0.1f)); /* without a robot, the query finds it out */
    OK(lw_world_commit(bench.world, &last_error));
    REFUSED(lw_robot_distance(bench.world, bench.buffer, NULL, &last_error), LW_ERROR_ARGUMENT, "mean \"link1\"");
    OK(SET_RULE(bench, .a = "lnk1", .flags = LW_RULE_PADDING_GIVEN));
    NEAR(clearance(bench), 0.7, ACCURACY);
    lw_device_release(bench.device);
    bench_close(bench);
}

static void ask_distance(void *context, void *stream)
{
    const Bench *bench = context;
    OK(lw_robot_distance(bench->world, bench->buffer, LW_DEF(LwRobotQueryDef, .stream = stream), &last_error));
}

static float replayed(const Bench *bench, const Replay *replay)
{
    float value;
    OK(lw_world_commit(bench->world, &last_error));
    replay_run(replay);
    device_transfer(bench->device, &value, bench->out->value, sizeof value);
    return value;
}

Test(rules, a_replayed_graph_obeys_them_or_reads_as_colliding)
{
    for (Devices on = {0}; next_back_end(&on);)
        for (int ready = 0; ready < 2; ready++) {
            const bool is_graph = lw_device_info(on.device)->gpu >= 0;
            Bench bench = bench_open(on.device, (LwRobotBufferDef){.configs = device_array(on.device, (float[]){0}, 4),
                                                                   .memory = LW_MEMORY_DEVICE,
                                                                   .checkers = ready ? LW_CHECKER_RULES : 0});
            Replay replay = replay_record(on.device, ask_distance, &bench);
            NEAR(replayed(&bench, &replay), 0.7, ACCURACY);
            OK(SET_RULE(bench, .a = "link1", .b = "ball", .margin = 0.5f));
            NEAR(replayed(&bench, &replay), ready || !is_graph ? 0.2 : -INFINITY, ACCURACY);
            if (is_graph) {
                OK(SET_RULE(bench, .a = "no such link", .padding = 0.1f));
                NEAR(replayed(&bench, &replay), -INFINITY, 0);
            }
            replay_release(&replay);
            bench_close(bench);
        }
}

/* ---- Pick and place ---- */

#define GRASP(function, bench, angle, ...)                                                                         \
    function(                                                                                                      \
        (bench).world,                                                                                             \
        LW_DEF(LwGraspDef, .robot = (bench).robot, .name = "can", .configs = (const float[]){angle}, __VA_ARGS__), \
        &last_error)

Test(rules, a_replayed_graph_sees_an_object_picked_moved_in_the_hand_and_placed)
{
    const float quarter = (float)M_PI / 2;
    for (Devices on = {0}; next_back_end(&on);) {
        Bench bench = bench_open(on.device, (LwRobotBufferDef){.configs = device_array(on.device, (float[]){0}, 4),
                                                               .memory = LW_MEMORY_DEVICE,
                                                               .checkers = LW_CHECKER_RULES});
        Replay replay = replay_record(on.device, ask_distance, &bench);
        const LwObstacleDef can = {sizeof can, "can", LW_CYLINDER, .pose = {0, 1.5f, 0}, .radius = 0.1f, .height = 1};
        const int32_t slot = lw_obstacle_add(bench.world, 0, &can, &last_error);
        NEAR(replayed(&bench, &replay), 0.7, ACCURACY);
        OK(GRASP(lw_world_attach, bench, quarter, .link = "link1"));
        NEAR(replayed(&bench, &replay), 0.2, 1e-4);

        const float *in_hand = device_array(on.device, (float[]){1.625f, 0, 0, 1, 0, 0, 0}, 7 * sizeof(float));
        OK(lw_world_set_poses(bench.world,
                              LW_DEF(LwPosesDef, .poses = in_hand, .slots = device_array(on.device, &slot, sizeof slot),
                                     .env_count = 1, .slot_count = 1, .memory = LW_MEMORY_DEVICE),
                              &last_error));
        device_wait(on.device);
        NEAR(replayed(&bench, &replay), 0.075, 1e-4);

        OK(GRASP(lw_world_detach, bench, 0, .config_count = 1));
        NEAR(replayed(&bench, &replay), 0.425, ACCURACY);
        REFUSED(GRASP(lw_world_detach, bench, 0, .config_count = 1), LW_ERROR_ARGUMENT, "not held");
        REFUSED(GRASP(lw_world_attach, bench, 0, .link = "link2"), LW_ERROR_ARGUMENT, "did you mean \"link");
        replay_release(&replay);
        bench_close(bench);
    }
}

/* ---- Spheres of LwAttachments ---- */

Test(rules, held_spheres_are_placed_and_named_and_need_no_masks)
{
    const float spheres[] = {0, 0, 0, -1, 1.5f, 0, 0, 0.1f};
    const LwAttachments held = {sizeof held, spheres, (const int32_t[]){1, 1}, NULL, 1, 2};
    const LwRobotOutput wanted = {sizeof wanted, LW_WANT_SPHERES | LW_WANT_CONTACTS};
    for (Devices on = {0}; next_device(&on);)
        for (int named = 0; named < 2; named++) {
            LwAttachments flagged = held;
            flagged.flags = LW_ATTACHMENTS_UNMASKED | (named ? LW_ATTACHMENTS_NAMED : 0);
            const uint32_t masks[] = {0, 0, 0}; /* only the first is the buffer's */
            Bench bench = bench_open(on.device, (LwRobotBufferDef){.configs = (const float[]){0.1f},
                                                                   .sphere_mask = masks,
                                                                   .attachments = &flagged,
                                                                   .out_buffer = &wanted});
            Point centre = {1.5 * cos(0.1), 1.5 * sin(0.1), 0};
            NEAR(clearance(bench), norm(minus(centre, (Point){2, 0, 0})) - 0.3, ACCURACY);
            cr_assert(bench.out->world_contact[0] == (named ? LW_HELD_SPHERE - 1 : 1), "%s", on.name);
            for (int alone = 0; alone < 2; alone++) {
                NEAR(norm(minus(point_at(bench.out->held_spheres + 4), centre)), 0, ACCURACY);
                cr_assert(bench.out->held_spheres[3] == -1 && bench.out->held_spheres[7] == 0.1f);
                memset(bench.out->held_spheres, 0, sizeof spheres);
                OK(lw_robot_kinematics(bench.buffer, NULL, &last_error));
            }
            bench_close(bench);
        }
}
