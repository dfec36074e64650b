/* Masks that differ between the rows of a batch. */
#include "test_robot.h"

enum { BATCH = 11, HORIZON = 3, ROWS = BATCH * HORIZON };

/* The bead is at (1, 0, 0), inside a ball of group 1 and inside one of group 2. */
static RobotCase bead_in_two_balls(int batch)
{
    TestScene scene = random_scene(1, 2, LW_SPHERE, 0, 1);
    for (int i = 0; i < 2; i++)
        scene.obstacles[i].def = (LwObstacleDef){sizeof(LwObstacleDef), .kind = LW_SPHERE, .pose = {1, 0, 0, 1},
                                                 .radius = 0.1f * (float)(i + 1), .groups = 1u << i};
    RobotCase robot_case = robot_case_of(pointer_robot(0.1f), scene, batch, HORIZON);
    robot_case.input.configs = ARRAY(float, 2 * batch * HORIZON);
    robot_case.input.batch_env_idx = NULL;
    robot_case.query.max_distance = 1;
    return robot_case;
}

static void check_rows(RobotCase robot_case, int mask_count)
{
    const uint32_t *masks = robot_case.input.sphere_mask = (const uint32_t *)random_indices(mask_count, 4);
    robot_case.input.mask_count = mask_count;
    RobotCase edges = robot_case;
    edges.input.flags = LW_ROBOT_EDGES;
    for (Devices on = {0}; next_device(&on);) {
        Run run = run_start(on.device, &robot_case, 0), edge_run = run_start(on.device, &edges, 0);
        run_robot_query(&run, &robot_case, QUERY_DISTANCE);
        OK(lw_robot_edges(edge_run.world, edge_run.buffer, NULL, &last_error));
        for (int row = 0; row < robot_case.input.batch * HORIZON; row++) {
            uint32_t mask = masks[row % mask_count];
            NEAR(run.out->value[row], mask & 2 ? -0.3 : mask ? -0.2 : 1, 1e-5);
            cr_assert(edge_run.out->value[row] == (mask ? 1 : 0), "edge %d", row);
        }
        run_end(run);
        run_end(edge_run);
    }
}

Test(robot_masks, each_step_or_each_row_may_have_its_own)
{
    check_rows(bead_in_two_balls(BATCH), HORIZON);
    check_rows(bead_in_two_balls(BATCH), ROWS);
    check_rows(bead_in_two_balls(90), 90 * HORIZON); /* several tiles */
}
