/* Robots kilometres from the origin, where floats are half a millimetre apart. Every place in these scenes is a float,
 * so the brute force sees the same scene as the library. */
#include "test_robot.h"

#define FAR 5000.0f
/* Metres; how deep the grazing edges go, and how far the clear ones stay. */
#define OVERLAP 1e-4
#define CLEARANCE 1.5e-3

static void check_distances(const RobotCase *robot_case)
{
    for (Devices on = {0}; next_device(&on);) {
        Run run = run_start(on.device, robot_case, LW_WANT_PARTS);
        run_robot_query(&run, robot_case, QUERY_DISTANCE);
        for (int row = 0; row < robot_case->input.batch; row++) {
            Configuration configuration = configuration_at(robot_case, row);
            ExpectedValues exact = exact_values(robot_case, row, &configuration, NULL, NULL);
            NEAR(run.out->value_world[row], exact.distance[0].low, ACCURACY);
            NEAR(run.out->value_self[row], exact.distance[1].low, ACCURACY);
        }
        run_end(run);
    }
}

/* Only shapes that are centred on their pose, so that their centres are floats too. */
static TestScene far_scene(void)
{
    const LwKind kinds[] = {LW_CUBOID, LW_SPHERE, LW_CYLINDER};
    TestScene scene = {0};
    for (int i = 0; i < 2 * LENGTH(kinds); i++)
        add_to_scene(&scene, random_obstacle(kinds[i / 2], 0.7, 0.3))->def.pose[0] += FAR;
    TestObstacle box = mesh_obstacle(box_mesh((Point){-0.1, -0.2, -0.1}, (Point){0.1, 0.2, 0.1}));
    random_pose(box.def.pose, 0.7);
    add_to_scene(&scene, box)->def.pose[0] += FAR;
    return scene;
}

Test(far, a_far_base_keeps_the_distances_of_a_chain)
{
    RobotCase robot_case = robot_case_of(random_test_robot(6, 2), far_scene(), 40, 1);
    robot_case.input.base_poses = (const float[]){FAR, 0, 0, 1, 0, 0, 0};
    robot_case.input.base_count = 1;
    check_distances(&robot_case);
}

/* A rail along x carries an arm 1 m long, which turns about z and ends in a bead. The joints are the rail and the turn.
 */
static TestRobot *arm_on_rail(float radius)
{
    TestRobot *test_robot = ARRAY(TestRobot, 1);
    const float bead[] = {1, 0, 0, radius};
    test_robot_add(test_robot, -1, (LwLinkDef){0});
    test_robot_add(test_robot, 0, (LwLinkDef){.type = LW_JOINT_PRISMATIC, .axis = {1, 0, 0}, .upper = 2 * FAR});
    test_robot_add(test_robot, 1,
                   (LwLinkDef){.type = LW_JOINT_CONTINUOUS,
                               .axis = {0, 0, 1},
                               .sphere_count = 1,
                               .spheres = test_copy(bead, sizeof bead)});
    return test_robot;
}

/* The bead swings past a wall, which is nearest at an angle of zero, where the bead has `gap` to spare. Either the base
 * or the rail takes the arm to the wall. */
static void check_swing(bool by_rail, double gap)
{
    const float wall_from_pivot = 1.0625f, rail = by_rail ? FAR : 0;
    TestScene wall =
        scene_of((TestObstacle){{.kind = LW_CUBOID, .pose = {FAR + wall_from_pivot + 0.5f}, .dims = {1, 4, 1}}});
    RobotCase robot_case = robot_case_of(arm_on_rail((float)(wall_from_pivot - 1 - gap)), wall, 1, 1);
    robot_case.query.activation = 0;
    robot_case.input.base_poses = (const float[]){FAR - rail, 0, 0, 1, 0, 0, 0};
    robot_case.input.base_count = 1;
    RobotCase swing = robot_case;
    robot_case.input.configs = (const float[]){rail, 0};
    swing.input.configs = (const float[]){rail, -0.4f, rail, 0.7f};
    swing.input.flags = LW_ROBOT_EDGES;
    for (Devices on = {0}; next_device(&on);) {
        Run run = run_start(on.device, &robot_case, 0);
        run_robot_query(&run, &robot_case, QUERY_DISTANCE);
        NEAR(run.out->value[0], gap, ACCURACY);
        run_robot_query(&run, &robot_case, QUERY_COLLIDE);
        cr_assert(run.out->value[0] == (gap < 0), "%s: a gap of %g", on.name, gap);
        run_end(run);
        for (uint64_t want = 0; want <= LW_WANT_FRACTION; want += LW_WANT_FRACTION) {
            run = run_start(on.device, &swing, want);
            OK(lw_robot_edges(run.world, run.buffer, &swing.query, &last_error));
            cr_assert(run.out->value[0] == (gap < 0), "%s: an edge with a gap of %g", on.name, gap);
            run_end(run);
        }
    }
}

Test(far, an_edge_at_a_far_base_is_blocked_by_a_graze_and_free_beyond_the_tolerance)
{
    check_swing(false, -OVERLAP);
    check_swing(false, CLEARANCE);
}

Test(far, an_edge_at_the_end_of_a_long_rail_is_blocked_by_a_graze_and_free_beyond_the_tolerance)
{
    check_swing(true, -OVERLAP);
    check_swing(true, CLEARANCE);
}

Test(far, a_slide_of_kilometres_is_blocked_by_a_graze_near_its_end)
{
    const float radius = 0.05f, post_radius = 0.0125f;
    TestScene post = scene_of((TestObstacle){
        {.kind = LW_SPHERE, .pose = {FAR, (float)(radius + post_radius - OVERLAP)}, .radius = post_radius}});
    RobotCase robot_case = robot_case_of(arm_on_rail(radius), post, 1, 1);
    robot_case.query.activation = 0;
    robot_case.input.configs = (const float[]){0, 0, FAR + 7, 0};
    robot_case.input.flags = LW_ROBOT_EDGES;
    for (Devices on = {0}; next_device(&on);)
        for (uint64_t want = 0; want <= LW_WANT_FRACTION; want += LW_WANT_FRACTION) {
            Run run = run_start(on.device, &robot_case, want);
            OK(lw_robot_edges(run.world, run.buffer, &robot_case.query, &last_error));
            NEAR(run.out->value[0], 1, 0);
            run_end(run);
        }
}
