/* The plain calls for one configuration or edge. */
#include "test_robot.h"

/* The pointer's bead, of this radius, is in a ball of the same radius at an angle of zero. Environment 1 is empty. */
#define RADIUS 0.05f

typedef struct Fixture {
    LwWorld *world;
    LwRobot *robot;
} Fixture;

static Fixture fixture_on(LwDevice *device)
{
    TestScene scene = scene_of((TestObstacle){{.kind = LW_SPHERE, .pose = {1}, .radius = RADIUS}});
    scene.env_count = 2;
    return (Fixture){scene_world(device, &scene), robot_from(device, test_robot_model(pointer_robot(RADIUS)))};
}

static void fixture_release(Fixture fixture)
{
    lw_world_release(fixture.world);
    lw_robot_release(fixture.robot);
}

/* The angle at which the bead is this far from the ball. */
static float angle_with_gap(double gap)
{
    return (float)(2 * asin((2 * RADIUS + gap) / 2));
}

Test(validator, answers_for_configurations_and_edges_in_the_environment_given)
{
    const float left = -1, right = 1, inside = angle_with_gap(0.019), outside = angle_with_gap(0.022), bad = NAN;
    for (Devices on = {0}; next_device(&on);) {
        Fixture fixture = fixture_on(on.device);
        LwWorld *world = fixture.world;
        LwError error = {LW_OK};
        LwValidator *validator =
            lw_validator_create(fixture.robot, LW_DEF(LwRobotQueryDef, .activation = 0.02f), NULL, &error);
        cr_assert(lw_config_is_free(world, validator, 0, &outside, &error) == 1, "%s", on.name);
        cr_assert(lw_config_is_free(world, validator, 0, &inside, &error) == 0);
        cr_assert(lw_config_is_free(world, validator, 1, &inside, &error) == 1);
        cr_assert(lw_edge_is_free(world, validator, 0, &outside, &right, &error) == 1);
        cr_assert(lw_edge_is_free(world, validator, 0, &right, &inside, &error) == 0);
        cr_assert(lw_edge_is_free(world, validator, 0, &left, &right, &error) == 0);
        cr_assert(lw_edge_is_free(world, validator, 1, &left, &right, &error) == 1);
        cr_assert(lw_edge_is_free(world, validator, 1, &left, &bad, &error) == 0);
        cr_assert(lw_config_is_free(world, validator, 2, &right, &error) == 0, "there is no such environment");
        cr_assert(error.status == LW_OK, "%s", error.message);
        lw_validator_release(validator);
        fixture_release(fixture);
    }
}

Test(validator, reads_its_inputs_and_the_world_anew_at_every_call)
{
    const float left = -1, right = 1, point[] = {1, 0, 0};
    for (Devices on = {0}; next_back_end(&on);) {
        Fixture fixture = fixture_on(on.device);
        uint8_t enabled = 0;
        const LwRobotBufferDef *inputs =
            LW_DEF(LwRobotBufferDef, .enable_obs_env = &enabled, .enable_env_count = 1, .enable_slot_count = 1);
        LwValidator *validator = lw_validator_create(fixture.robot, NULL, inputs, &last_error);
        cr_assert(lw_edge_is_free(fixture.world, validator, 0, &left, &right, NULL) == 1, "%s", on.name);
        enabled = 1;
        cr_assert(lw_edge_is_free(fixture.world, validator, 0, &left, &right, NULL) == 0);

        TestObstacle cloud = cloud_obstacle(point, 1, 0);
        cloud.env = 1;
        obstacle_set(on.device, fixture.world, &cloud);
        OK(lw_world_commit(fixture.world, &last_error));
        cr_assert(lw_edge_is_free(fixture.world, validator, 1, &left, &right, NULL) == 0);
        cr_assert(lw_config_is_free(fixture.world, validator, 1, &left, NULL) == 1);
        lw_validator_release(validator);
        fixture_release(fixture);
    }
}

Test(validator, a_call_that_fails_is_not_free_and_says_why)
{
    const float clear = 1;
    LwDevice *device = cpu_with_threads(1);
    Fixture fixture = fixture_on(device);
    REFUSED(!lw_validator_create(fixture.robot, NULL, LW_DEF(LwRobotBufferDef, .batch = 1), &last_error), true,
            "may only set");
    REFUSED(!lw_validator_create(fixture.robot, LW_DEF(LwRobotQueryDef, .tolerance = -1), NULL, &last_error), true,
            "tolerance is -1");
    cr_assert(!lw_validator_create(fixture.robot, NULL, LW_DEF(LwRobotBufferDef, .base_count = -1), NULL));

    LwValidator *validator = lw_validator_create(fixture.robot, NULL, NULL, &last_error);
    LwWorld *uncommitted = lw_world_create(device, NULL, &last_error);
    REFUSED(lw_config_is_free(uncommitted, validator, 0, &clear, &last_error), 0, "has not been committed");
    REFUSED(lw_config_is_free(NULL, validator, 0, &clear, &last_error), 0, "the world is missing");
    REFUSED(lw_config_is_free(fixture.world, NULL, 0, &clear, &last_error), 0, "the validator is missing");
    REFUSED(lw_edge_is_free(fixture.world, validator, 0, &clear, NULL, &last_error), 0, "a configuration is missing");
    cr_assert(lw_config_is_free(fixture.world, validator, 0, &clear, NULL) == 1);
    lw_validator_release(validator);
    lw_world_release(uncommitted);
    fixture_release(fixture);
    lw_device_release(device);
}
