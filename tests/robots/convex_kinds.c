/* Robots among ellipsoids and convex hulls. Their edges are in edges.c. */
#include "test_robot.h"

Test(robots, match_brute_force_among_ellipsoids_and_hulls_standing_and_swept)
{
    enum { JOINTS = 4, SPHERES_PER_LINK = 2, TRAJECTORIES = 5, STEPS = 2 };
    for (LwKind kind = LW_ELLIPSOID; kind <= LW_CONVEX_HULL; kind++) {
        TestScene scene = scene_of(random_obstacle(kind, 0.2, 0.9));
        add_to_scene(&scene, random_obstacle(LW_CUBOID, 0.5, 0.3));
        RobotCase robot_case = robot_case_of(random_test_robot(JOINTS, SPHERES_PER_LINK), scene, TRAJECTORIES, STEPS);
        check_robot_case(&robot_case);
        robot_case.input.flags = LW_ROBOT_SWEPT;
        check_robot_case(&robot_case);
    }
}
