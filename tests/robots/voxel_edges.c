/* Edges against voxel fields that hold a few huge values, as a map's unobserved cells do. */
#include "test_robot.h"

enum { CELLS = 40 };
#define VOXEL_SIZE 0.02
#define BEAD_RADIUS 0.01f

/* The height above a floor at z = `floor`, with about one in `rarity` of the cells set to `huge`. */
static TestObstacle floor_field(double floor, float huge, int rarity)
{
    float *values = ARRAY(float, CELLS *CELLS *CELLS);
    for (int cell = 0; cell < CELLS * CELLS * CELLS; cell++) {
        double height = (cell % CELLS - 0.5 * (CELLS - 1)) * VOXEL_SIZE - floor;
        values[cell] = cell == CELLS - 1 || random_below(rarity) == 0 ? huge : (float)height;
    }
    TestObstacle field = voxel_obstacle(CELLS, CELLS, CELLS, (float)VOXEL_SIZE, values);
    field.def.pose[0] = 1; /* where the pointer's bead is */
    return field;
}

/* The bead swings through the field at z = 0. */
static void check_swings(TestObstacle field, float blocked)
{
    static const float swings[][2] = {{-0.3f, 0.3f}, {0.35f, -0.1f}, {0.01f, 0.11f}};
    RobotCase robot_case = robot_case_of(pointer_robot(BEAD_RADIUS), scene_of(field), LENGTH(swings), 1);
    robot_case.input.configs = swings[0];
    robot_case.input.flags = LW_ROBOT_EDGES;
    robot_case.query.activation = 0;
    for (Devices on = {0}; next_device(&on);) {
        for (int with_fraction = 0; with_fraction < 2; with_fraction++) {
            Run run = run_start(on.device, &robot_case, with_fraction ? LW_WANT_FRACTION : 0);
            OK(lw_robot_edges(run.world, run.buffer, &robot_case.query, &last_error));
            for (int edge = 0; edge < LENGTH(swings); edge++)
                cr_assert_eq(run.out->value[edge], blocked, "%s: edge %d", on.name, edge);
            run_end(run);
        }
    }
}

/* Raising cells only raises the field, so the clearance stays at least that over the floor. */
Test(voxel_edges, are_free_over_a_floor_however_steep_the_field_is_elsewhere)
{
    check_swings(floor_field(-BEAD_RADIUS - 0.02, 1000, INT32_MAX), 0);
    check_swings(floor_field(-BEAD_RADIUS - 0.002, 1000, 20), 0);
    check_swings(floor_field(-BEAD_RADIUS - 0.002, 1e9f, 20), 0);
}

Test(voxel_edges, are_blocked_by_a_floor_that_shows_between_huge_cells)
{
    check_swings(floor_field(-BEAD_RADIUS + 0.0005, 1000, INT32_MAX), 1);
    check_swings(floor_field(-BEAD_RADIUS + 0.0005, 1e9f, 20), 1);
}

Test(voxel_edges, are_blocked_by_one_layer_of_cells_among_huge_ones)
{
    const float huge_values[] = {1000, 1e9f};
    for (int i = 0; i < LENGTH(huge_values); i++) {
        float *values = ARRAY(float, CELLS *CELLS *CELLS);
        for (int cell = 0; cell < CELLS * CELLS * CELLS; cell++)
            values[cell] = cell / CELLS % CELLS == CELLS / 2 + 2 ? 0 : huge_values[i]; /* a wall at y = 0.05 */
        TestObstacle field = voxel_obstacle(CELLS, CELLS, CELLS, (float)VOXEL_SIZE, values);
        field.def.pose[0] = 1;
        check_swings(field, 1);
    }
}
