/* Edges that get inside an open mesh without coming near a triangle. */
#include "test_robot.h"

/* A bead of 1 mm at (1, 0, 0), on one joint along or about the axis. */
static TestRobot *bead_on(LwJointType type, Point axis)
{
    TestRobot *test_robot = ARRAY(TestRobot, 1);
    const float bead[] = {1, 0, 0, 1e-3f};
    test_robot_add(test_robot, -1, (LwLinkDef){0});
    test_robot_add(test_robot, 0,
                   (LwLinkDef){.type = type,
                               .axis = {(float)axis.x, (float)axis.y, (float)axis.z},
                               .lower = -9,
                               .upper = 9,
                               .sphere_count = 1,
                               .spheres = test_copy(bead, sizeof bead)});
    return test_robot;
}

/* `first_contact` is the joint's value where the bead gets inside, or NAN if it never does. */
static void check_edge(const TestRobot *test_robot, Triangles mesh, const float ends[2], double first_contact)
{
    RobotCase robot_case = robot_case_of(test_robot, scene_of(mesh_obstacle(mesh)), 1, 1);
    robot_case.input.configs = ends;
    robot_case.input.flags = LW_ROBOT_EDGES;
    robot_case.query.activation = robot_case.query.self_activation = 0;
    for (Devices on = {0}; next_device(&on);) {
        for (int with_fraction = 0; with_fraction < 2; with_fraction++) {
            Run run = run_start(on.device, &robot_case, with_fraction ? LW_WANT_FRACTION : 0);
            OK(lw_robot_edges(run.world, run.buffer, &robot_case.query, &last_error));
            cr_assert_eq(run.out->value[0], !isnan(first_contact), "%s: from %g to %g", on.name, ends[0], ends[1]);
            if (with_fraction && !isnan(first_contact)) {
                double stop = ends[0] + run.out->fraction[0] * (ends[1] - ends[0]);
                Point bead = point_at((float[]){(float)cos(stop), (float)sin(stop), 0});
                cr_assert(stop <= first_contact + 1e-3, "%s: free up to %g, not %g", on.name, stop, first_contact);
                if (test_robot->parts[1].def.type == LW_JOINT_REVOLUTE)
                    cr_assert(bead.x > cos(first_contact) - 1e-3, "%s: blocked from %g", on.name, stop);
            }
            run_end(run);
        }
    }
}

Test(holes, an_edge_through_an_open_tube_is_blocked)
{
    Triangles tube = without(box_mesh((Point){0.9, -0.04, -0.04}, (Point){1.1, 0.04, 0.04}), 0, 4);
    check_edge(bead_on(LW_JOINT_PRISMATIC, (Point){1, 0, 0}), tube, (float[]){-1.875f, 2.125f}, -0.09);
}

/* The box's open side faces the joint, at x = `mouth`. The bead's arc reaches x = 1, and its chords fall short. */
Test(holes, an_arc_that_dips_into_a_hole_is_blocked_though_its_chords_are_outside)
{
    const double mouths[] = {0.99, 0.9995, 0.99995, 1.0011, 1.01};
    const float edges[][2] = {{-1.5f, 1.5f}, {-2.9f, 0.31f}, {-0.2f, 3}};
    for (int i = 0; i < LENGTH(mouths); i++) {
        Triangles box = without(box_mesh((Point){mouths[i], -0.9, -0.9}, (Point){2.5, 0.9, 0.9}), 0, 2);
        /* A speck far away takes the hole out of the side of the bounding box. */
        Triangles speck = box_mesh((Point){-3, 0, 0}, (Point){-2.99, 0.01, 0.01});
        for (int edge = 0; edge < LENGTH(edges); edge++) {
            double contact = mouths[i] < 1 ? -acos(mouths[i]) : NAN;
            check_edge(bead_on(LW_JOINT_REVOLUTE, (Point){0, 0, 1}), box, edges[edge], contact);
            check_edge(bead_on(LW_JOINT_REVOLUTE, (Point){0, 0, 1}), joined(box, speck), edges[edge], contact);
        }
    }
}
