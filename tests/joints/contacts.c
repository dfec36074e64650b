/* The Jacobians of the contacts of a robot with floating, planar and ball joints, against finite differences. */
#include "tree.h"

enum { ROWS = 5, OBSTACLES = 4, CAPACITY = 24 };
#define STEP 1e-5

static double pair_distance(const Tree *tree, Config config, const float *obstacles, const LwRobotOutput *out,
                            int place)
{
    const int32_t *links = out->contact_links + 2 * place;
    const float *other = links[1] < 0 ? obstacles + 4 * out->contact_obstacle[place] : tree->links[links[1]].sphere;
    Point other_centre = links[1] < 0 ? point_at(other) : exact_centre(tree, &config, links[1]);
    return norm(minus(exact_centre(tree, &config, links[0]), other_centre)) - tree->links[links[0]].sphere[3] -
           other[3];
}

static void check_rows(const Tree *tree, const float *configs, const float *obstacles, const LwRobotOutput *out)
{
    int columns = tree_derivative_count(tree), with_itself = 0;
    for (int place = 0; place < ROWS * CAPACITY; place++) {
        cr_assert(out->contact_count[place / CAPACITY] > CAPACITY);
        with_itself += out->contact_links[2 * place + 1] >= 0;
        Config config = config_at(tree, configs + place / CAPACITY * tree->number_count);
        NEAR(out->contact_distance[place], pair_distance(tree, config, obstacles, out, place), ACCURACY);
        for (int column = 0; column < columns; column++) {
            double ahead = pair_distance(tree, config_stepped(tree, config, column, STEP), obstacles, out, place);
            double behind = pair_distance(tree, config_stepped(tree, config, column, -STEP), obstacles, out, place);
            NEAR(out->contact_jacobian[place * columns + column], (ahead - behind) / (2 * STEP), 1e-3);
        }
    }
    cr_assert(with_itself > 0 && with_itself < ROWS * CAPACITY);
}

Test(joints, contact_jacobians_match_finite_differences_in_every_convention)
{
    for (int convention = 0; convention < 3; convention++) {
        const Tree *tree = random_tree((LwQuaternionOrder)(convention % 2), (LwDerivatives)convention);
        const float *configs = random_tree_configs(tree, ROWS);
        float *obstacles = random_spheres(OBSTACLES, 0.8);
        for (int i = 0; i < OBSTACLES; i++)
            obstacles[4 * i + 3] = 0.25f;
        for (Devices on = {0}; next_device(&on);) {
            LwRobot *robot = robot_of(on.device, tree_model(tree));
            LwWorld *world = world_of_spheres(on.device, obstacles, OBSTACLES);
            const LwRobotOutput *lists =
                LW_DEF(LwRobotOutput, .want = LW_WANT_CONTACT_JACOBIAN, .contact_capacity = CAPACITY);
            LwRobotBuffer *buffer = lw_robot_buffer_create(
                robot, LW_DEF(LwRobotBufferDef, .configs = configs, .batch = ROWS, .out_buffer = lists), &last_error);
            OK(lw_robot_contacts(world, buffer, LW_DEF(LwRobotQueryDef, .margin = 10), &last_error));
            check_rows(tree, configs, obstacles, lw_robot_buffer_output(buffer));
            lw_robot_buffer_release(buffer);
            lw_robot_release(robot);
            lw_world_release(world);
        }
    }
}
