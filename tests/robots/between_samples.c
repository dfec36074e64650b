/* Edges that graze a small post at one place, and are far from it at most others. Wherever that place lies between the
 * kernel's samples, the edge must be blocked. */
#include "test_robot.h"

#define BEAD 0.02f /* the radii, in metres */
#define POST 0.005f
enum { PLACES = 61 };

typedef struct Pass {
    LwJointType joint; /* the beads slide along x, or turn about z */
    bool post_is_own;  /* a sphere of the robot's root link, and not an obstacle */
    int bystanders;    /* obstacles that are out of reach */
    float gap;         /* where the joint is at zero, and a bead is right under the post */
} Pass;

/* Two beads at y = 0.5 and -0.5, so that a turn moves them but not their bounding ball. */
static RobotCase case_of(Pass pass)
{
    const float beads[] = {0, 0.5f, 0, BEAD, 0, -0.5f, 0, BEAD}, post[] = {0, 0.5f, BEAD + POST + pass.gap, POST};
    TestRobot *test_robot = ARRAY(TestRobot, 1);
    LwLinkDef root = {.sphere_count = 1, .spheres = test_copy(post, sizeof post)};
    test_robot_add(test_robot, -1, pass.post_is_own ? root : (LwLinkDef){0});
    /* Links that one joint parts are not checked against each other, so a joint that stays at zero comes first. */
    test_robot_add(test_robot, 0, (LwLinkDef){.type = LW_JOINT_CONTINUOUS, .axis = {0, 0, 1}});
    LwLinkDef carrier = {.type = pass.joint, .lower = -2, .upper = 2, .sphere_count = 2};
    carrier.spheres = test_copy(beads, sizeof beads);
    carrier.axis[pass.joint == LW_JOINT_PRISMATIC ? 0 : 2] = 1;
    test_robot_add(test_robot, 1, carrier);

    TestScene scene = {0};
    if (!pass.post_is_own)
        add_to_scene(&scene, (TestObstacle){{.kind = LW_SPHERE, .pose = {post[0], post[1], post[2]}, .radius = POST}});
    for (int i = 0; i < pass.bystanders; i++)
        add_to_scene(&scene, (TestObstacle){{.kind = LW_SPHERE, .pose = {0.01f * (float)i, 0, 3}, .radius = POST}});

    RobotCase robot_case = robot_case_of(test_robot, scene, PLACES, 1);
    float(*edges)[2][2] = test_memory(sizeof(float[PLACES][2][2]));
    for (int place = 0; place < PLACES; place++) {
        edges[place][0][1] = -(float)place / (PLACES - 1);
        edges[place][1][1] = edges[place][0][1] + 1;
    }
    robot_case.input.configs = edges[0][0];
    robot_case.input.flags = LW_ROBOT_EDGES;
    robot_case.query.activation = robot_case.query.self_activation = 0;
    return robot_case;
}

static void check_pass(Pass pass)
{
    const float gaps[] = {-1e-4f, 1.1e-3f}; /* an overlap, and just over the tolerance */
    for (int i = 0; i < LENGTH(gaps); i++) {
        pass.gap = gaps[i];
        RobotCase robot_case = case_of(pass);
        for (Devices on = {0}; next_device(&on);) {
            Run run = run_start(on.device, &robot_case, 0);
            OK(lw_robot_edges(run.world, run.buffer, &robot_case.query, &last_error));
            for (int place = 0; place < PLACES; place++)
                cr_assert(run.out->value[place] == (pass.gap < 0), "%s: place %d, gap %g", on.name, place, pass.gap);
            run_end(run);
        }
    }
}

Test(between_samples, a_graze_of_an_obstacle_blocks_a_slide_and_a_turn)
{
    check_pass((Pass){.joint = LW_JOINT_PRISMATIC});
    check_pass((Pass){.joint = LW_JOINT_REVOLUTE});
}

Test(between_samples, a_graze_of_one_among_many_obstacles_blocks_a_slide_and_a_turn)
{
    check_pass((Pass){.joint = LW_JOINT_PRISMATIC, .bystanders = 200});
    check_pass((Pass){.joint = LW_JOINT_REVOLUTE, .bystanders = 200});
}

Test(between_samples, a_graze_of_the_robot_itself_blocks_a_slide_and_a_turn)
{
    check_pass((Pass){.joint = LW_JOINT_PRISMATIC, .post_is_own = true});
    check_pass((Pass){.joint = LW_JOINT_REVOLUTE, .post_is_own = true});
}
