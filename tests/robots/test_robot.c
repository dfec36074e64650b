#include "test_rules.h"

#include <stdio.h>

TestLink *test_robot_add(TestRobot *test_robot, int parent, LwLinkDef def)
{
    char *name = ARRAY(char, 16);
    snprintf(name, 16, "link%d", test_robot->link_count);
    def.size = sizeof def;
    def.name = name;
    def.parent = parent < 0 ? NULL : test_robot->parts[parent].def.name;
    int column = def.type == LW_JOINT_FIXED || def.mimic ? -1 : test_robot->joint_count++;
    for (int i = 0; def.mimic && i < test_robot->link_count; i++)
        if (strcmp(test_robot->parts[i].def.name, def.mimic) == 0)
            column = test_robot->parts[i].column;
    test_robot->sphere_count += def.sphere_count;
    test_robot->parts[test_robot->link_count] = (TestLink){def, parent, column};
    return test_robot->parts + test_robot->link_count++;
}

static LwLinkDef random_link(LwJointType type, int sphere_count)
{
    float *spheres = random_spheres(sphere_count, 0.06);
    for (int i = 0; i < sphere_count; i++)
        spheres[4 * i + 3] = (float)random_in(0.01, 0.04);
    LwLinkDef def = {.type = type, .sphere_count = sphere_count, .spheres = sphere_count ? spheres : NULL};
    random_pose(def.pose, 0.08);
    def.pose[2] += 0.16f;
    if (random_below(2))
        random_point(def.axis, 1);
    else
        def.axis[random_below(3)] = random_below(2) ? 1 : -1;
    def.upper = type == LW_JOINT_PRISMATIC ? 0.15f : type == LW_JOINT_REVOLUTE ? 2.5f : 0;
    def.lower = -0.8f * def.upper;
    return def;
}

/* A pair that overlaps in most stances would decide every answer. */
static void ignore_frequent_overlaps(TestRobot *test_robot)
{
    enum { STANCES = 8 };
    static Ball balls[MOST_BALLS];
    int(*overlaps)[MOST_LINKS] = test_memory(sizeof(int[MOST_LINKS][MOST_LINKS]));
    RobotCase robot_case = robot_case_of(test_robot, (TestScene){0}, STANCES, 1);
    for (int row = 0; row < STANCES; row++) {
        Configuration configuration = configuration_at(&robot_case, row);
        int count = exact_balls(&robot_case, 0, &configuration, balls);
        for (const Ball *a = balls; a < balls + count; a++)
            for (const Ball *b = balls; b < a; b++)
                if (norm(minus(a->centre, b->centre)) < a->radius + b->radius)
                    overlaps[a->link][b->link] |= 1 << row;
    }
    for (int a = 0; a < test_robot->link_count; a++)
        for (int b = 0; b < a; b++)
            test_robot->parts[a].ignores[b] = __builtin_popcount((unsigned)overlaps[a][b]) > STANCES / 2;
}

TestRobot *random_test_robot(int joint_count, int spheres_per_link)
{
    static const LwJointType types[] = {LW_JOINT_REVOLUTE, LW_JOINT_CONTINUOUS, LW_JOINT_REVOLUTE, LW_JOINT_PRISMATIC};
    TestRobot *test_robot = ARRAY(TestRobot, 1);
    LwLinkDef root = random_link(LW_JOINT_FIXED, spheres_per_link);
    memset(root.pose, 0, sizeof root.pose);
    test_robot_add(test_robot, -1, root);
    for (int joint = 0; joint < joint_count; joint++) {
        int parent = joint % 6 == 5 ? random_below(test_robot->link_count) : test_robot->link_count - 1;
        const TestLink *added = test_robot_add(test_robot, parent, random_link(types[joint % 4], spheres_per_link));
        if (joint % 10 == 1)
            test_robot_add(test_robot, test_robot->link_count - 1,
                           random_link(LW_JOINT_FIXED, joint == 1 ? spheres_per_link : 0));
        if (joint % 20 == 2) {
            LwLinkDef follower = random_link(LW_JOINT_REVOLUTE, spheres_per_link);
            follower.mimic = added->def.name;
            follower.multiplier = -1.7f;
            follower.offset = 0.3f;
            test_robot_add(test_robot, test_robot->link_count - 1, follower);
        }
    }
    ignore_frequent_overlaps(test_robot);
    return test_robot;
}

TestRobot *pointer_robot(float radius)
{
    TestRobot *test_robot = ARRAY(TestRobot, 1);
    const float bead[] = {1, 0, 0, radius};
    test_robot_add(test_robot, -1, (LwLinkDef){0});
    test_robot_add(test_robot, 0,
                   (LwLinkDef){.type = LW_JOINT_CONTINUOUS,
                               .axis = {0, 0, 1},
                               .sphere_count = 1,
                               .spheres = test_copy(bead, sizeof bead)});
    return test_robot;
}

LwModel *test_robot_model(const TestRobot *test_robot)
{
    LwModel *model = lw_model_create(NULL, &last_error);
    for (int a = 0; a < test_robot->link_count; a++) {
        const TestLink *part = test_robot->parts + a;
        OK(lw_model_add_link(model, &part->def, &last_error));
        for (int b = 0; b < a; b++)
            if (part->ignores[b])
                OK(lw_model_ignore_pair(model, part->def.name, test_robot->parts[b].def.name, &last_error));
    }
    const char *chosen[MOST_LINKS];
    bool in_order = true;
    for (int a = 0, next = 0; a < test_robot->link_count; a++) {
        const TestLink *part = test_robot->parts + a;
        if (part->def.type == LW_JOINT_FIXED || part->def.mimic)
            continue;
        if (part->column < 0) {
            OK(lw_model_lock_joint(model, part->def.name, (float)part->locked_at, &last_error));
        } else {
            chosen[part->column] = part->def.name;
            in_order &= part->column == next++;
        }
    }
    if (!in_order)
        OK(lw_model_choose_joints(model, chosen, test_robot->joint_count, &last_error));
    return model;
}

LwRobot *robot_from(LwDevice *device, LwModel *model)
{
    LwRobot *robot = lw_robot_create(device, model, NULL, &last_error);
    cr_assert(robot, "%s", last_error.message);
    lw_model_release(model);
    return robot;
}

float *random_configs(const TestRobot *test_robot, int batch, int horizon, double stride)
{
    float *configs = ARRAY(float, batch *horizon * test_robot->joint_count);
    for (int row = 0; row < batch * horizon; row++)
        for (const TestLink *part = test_robot->parts; part < test_robot->parts + test_robot->link_count; part++) {
            if (part->column < 0 || part->def.mimic)
                continue;
            float *q = configs + row * test_robot->joint_count + part->column;
            double reach = part->def.type == LW_JOINT_CONTINUOUS ? 7 : 0.82 * part->def.upper;
            *q = (float)(row % horizon ? q[-test_robot->joint_count] + random_in(-stride, stride) * fmin(1, reach)
                                       : random_in(-reach, reach));
        }
    return configs;
}

RobotCase robot_case_of(const TestRobot *test_robot, TestScene scene, int batch, int horizon)
{
    RobotCase robot_case = {test_robot, scene};
    robot_case.input =
        (LwRobotBufferDef){sizeof robot_case.input, random_configs(test_robot, batch, horizon, 0.25), batch, horizon};
    robot_case.query =
        (LwRobotQueryDef){sizeof robot_case.query, .activation = 0.06f, .weight = 1.5f, .self_activation = 0.03f};
    if (scene.env_count > 1)
        robot_case.input.batch_env_idx = random_indices(batch, scene.env_count);
    return robot_case;
}

Run run_start(LwDevice *device, const RobotCase *robot_case, uint64_t want)
{
    LwRobot *robot = robot_from(device, test_robot_model(robot_case->test_robot));
    LwRobotBufferDef input = robot_case->input;
    input.out_buffer = LW_DEF(LwRobotOutput, .want = want);
    Run run = {scene_world(device, &robot_case->scene), lw_robot_buffer_create(robot, &input, &last_error)};
    cr_assert(run.buffer, "%s", last_error.message);
    set_test_rules(run.world, robot_case);
    lw_robot_release(robot);
    run.out = lw_robot_buffer_output(run.buffer);
    return run;
}

void run_robot_query(const Run *run, const RobotCase *robot_case, QueryMode mode)
{
    OK((mode == QUERY_DISTANCE ? lw_robot_distance
        : mode == QUERY_COST   ? lw_robot_cost
                               : lw_robot_collide)(run->world, run->buffer, &robot_case->query, &last_error));
}

void run_end(Run run)
{
    lw_world_release(run.world);
    lw_robot_buffer_release(run.buffer);
}

void add_bases_and_attachments(RobotCase *robot_case)
{
    enum { HELD = 3 };
    int envs = robot_case->scene.env_count - 1, links = robot_case->test_robot->link_count;
    float *bases = ARRAY(float, 7 * envs), *spheres = random_spheres(HELD * envs, 0.2);
    uint8_t *may_touch = ARRAY(uint8_t, HELD * envs * links);
    for (int env = 0; env < envs; env++) {
        random_pose(bases + 7 * env, 0.2);
        spheres[4 * (HELD * env + env % HELD) + 3] = -1;
    }
    for (int i = 0; i < HELD * envs * links; i++)
        may_touch[i] = (uint8_t)random_below(2);
    LwAttachments held = {sizeof held, spheres, random_indices(HELD * envs, links), may_touch, envs, HELD};
    robot_case->input.attachments = test_copy(&held, sizeof held);
    robot_case->input.base_poses = bases;
    robot_case->input.base_count = envs;
}
