/* What fitting finds out about a robot's pairs of links, and what it does about them. */
#include "support/devices.h"

#define BOX(x, y, z, at) LW_DEF(LwObstacleDef, .kind = LW_CUBOID, .dims = {x, y, z}, .pose = {at})

/* A slider moves along x from `lower` to `upper`. It hangs from the post by two joints, so the two are no neighbours.
 */
static LwModel *post_and_slider(float lower, float upper)
{
    LwModel *model = lw_model_create(NULL, &last_error);
    OK(lw_model_add_link(model, LW_DEF(LwLinkDef, .name = "post"), &last_error));
    OK(lw_model_add_link(model,
                         LW_DEF(LwLinkDef, .name = "swivel", .parent = "post", .joint = "turn",
                                .type = LW_JOINT_REVOLUTE, .axis = {1, 0, 0}, .lower = -1e-4f, .upper = 1e-4f),
                         &last_error));
    OK(lw_model_add_link(model,
                         LW_DEF(LwLinkDef, .name = "slider", .parent = "swivel", .joint = "slide",
                                .type = LW_JOINT_PRISMATIC, .axis = {1, 0, 0}, .lower = lower, .upper = upper),
                         &last_error));
    return model;
}

/* Cubes 0.2 wide, which touch at a slide of 0.2. */
static LwModel *two_cubes(float lower, float upper)
{
    LwModel *model = post_and_slider(lower, upper);
    OK(lw_model_add_shape(model, "post", BOX(0.2f, 0.2f, 0.2f, 0), &last_error));
    OK(lw_model_add_shape(model, "slider", BOX(0.2f, 0.2f, 0.2f, 0), &last_error));
    return model;
}

static LwFit *fitted(LwModel *model, const LwFitDef *def)
{
    LwFit *fit = lw_model_fit(model, def, &last_error);
    cr_assert(fit, "%s", last_error.message);
    return fit;
}

/* The share of even steps of the slide in which the robot collides with itself. It releases the model. */
static double colliding_share(LwModel *model, float lower, float upper)
{
    enum { STEPS = 1000 };
    LwDevice *device = cpu_with_threads(1);
    LwWorld *world = lw_world_create(device, NULL, &last_error);
    OK(lw_world_commit(world, &last_error));
    LwRobot *robot = lw_robot_create(device, model, NULL, &last_error);
    LwValidator *validator = lw_validator_create(robot, NULL, NULL, &last_error);
    cr_assert(validator, "%s", last_error.message);
    int colliding = 0;
    for (int step = 0; step < STEPS; step++) {
        const float config[] = {0, lower + (upper - lower) * ((float)step + 0.5f) / STEPS};
        colliding += !lw_config_is_free(world, validator, 0, config, &last_error);
    }
    lw_validator_release(validator);
    lw_robot_release(robot);
    lw_world_release(world);
    lw_device_release(device);
    lw_model_release(model);
    return (double)colliding / STEPS;
}

/* One sphere around a cube has a radius of 0.1 sqrt 3. */
Test(losses, are_the_share_of_free_configurations_in_which_spheres_overlap)
{
    LwModel *model = two_cubes(0, 0.5f);
    LwFit *fit = fitted(model, LW_DEF(LwFitDef, .sphere_count = 2));
    const LwFitInfo *info = lw_fit_info(fit);
    NEAR(info->free_share, 0.3 / 0.5, 0.02);
    NEAR(info->loss, (0.2 * sqrt(3) - 0.2) / 0.3, 0.03);
    cr_assert(info->tight_pair_count == 1 && info->disabled_pair_count == 0);
    cr_assert_str_eq(info->link_names[info->tight_pairs[0]], "post");
    cr_assert_str_eq(info->link_names[info->tight_pairs[1]], "slider");
    NEAR(info->tight_pair_losses[0], info->loss, 1e-6);
    lw_fit_release(fit);
    lw_model_release(model);
}

Test(losses, fall_when_spheres_are_spent_on_them)
{
    double shares[2], bulges[2];
    for (uint32_t aim = LW_FIT_LEAST_BULGE; aim <= LW_FIT_LEAST_LOSS; aim++) {
        /* Two bars, whose ends face each other. */
        LwModel *model = post_and_slider(0.6f, 0.7f);
        OK(lw_model_add_shape(model, "post", BOX(0.6f, 0.1f, 0.05f, 0), &last_error));
        OK(lw_model_add_shape(model, "slider", BOX(0.6f, 0.1f, 0.05f, 0), &last_error));
        LwFit *fit = fitted(model, LW_DEF(LwFitDef, .sphere_count = 14, .aim = aim, .bulge = aim ? 0.07f : 0));
        bulges[aim] = lw_fit_info(fit)->bulge;
        shares[aim] = colliding_share(model, 0.6f, 0.7f);
        NEAR(lw_fit_info(fit)->loss, shares[aim], 0.03);
        lw_fit_release(fit);
    }
    cr_assert(shares[1] < 0.8 * shares[0], "%g against %g", shares[1], shares[0]);
    cr_assert(bulges[1] <= 0.07f);
}

Test(losses, are_none_with_real_shapes_against_itself_even_after_a_second_fit)
{
    LwModel *model = two_cubes(0, 0.5f);
    for (int32_t spheres = 2; spheres <= 3; spheres++) {
        LwFit *fit = fitted(model, LW_DEF(LwFitDef, .sphere_count = spheres, .flags = LW_FIT_SELF_SHAPES));
        cr_assert(lw_fit_info(fit)->loss == 0 && lw_fit_info(fit)->tight_pair_count == 0);
        cr_assert_gt(lw_fit_info(fit)->bulge, 0.06);
        lw_fit_release(fit);
    }
    NEAR(colliding_share(model, 0, 0.5f), 0.2 / 0.5, 0.002);
}

Test(losses, a_link_that_is_left_out_keeps_no_real_shape)
{
    LwModel *model = two_cubes(0, 0.5f);
    lw_fit_release(fitted(model, LW_DEF(LwFitDef, .sphere_count = 2, .flags = LW_FIT_SELF_SHAPES,
                                        .left_out = (const char *[]){"post"}, .left_out_count = 1)));
    cr_assert_eq(colliding_share(model, 0, 0.5f), 0);
}

Test(losses, a_pair_is_disabled_only_if_its_real_shapes_always_overlap)
{
    const struct {
        float upper;
        bool locked, disabled;
    } cases[] = {{0.19f, false, true}, {0.205f, false, false}, {0.5f, true, false}};
    for (int i = 0; i < LENGTH(cases); i++) {
        LwModel *model = two_cubes(0, cases[i].upper);
        if (cases[i].locked)
            OK(lw_model_lock_joint(model, "slide", 0, &last_error));
        LwFit *fit = fitted(model, LW_DEF(LwFitDef, .sphere_count = 2));
        cr_assert_eq(lw_fit_info(fit)->disabled_pair_count, cases[i].disabled, "case %d", i);
        cr_assert_eq(lw_model_checked_pairs(model, NULL, 0, &last_error), !cases[i].disabled, "case %d", i);
        lw_fit_release(fit);
        lw_model_release(model);
    }
}

Test(losses, aims_that_make_no_sense_are_refused)
{
    LwModel *model = two_cubes(0, 0.5f);
    REFUSED(lw_model_fit(model, LW_DEF(LwFitDef, .bulge = 0.1f, .aim = LW_FIT_LEAST_LOSS), &last_error), NULL,
            "number of spheres");
    REFUSED(lw_model_fit(model,
                         LW_DEF(LwFitDef, .sphere_count = 4, .aim = LW_FIT_LEAST_LOSS, .flags = LW_FIT_SELF_SHAPES),
                         &last_error),
            NULL, "no loss");
    REFUSED(lw_model_fit(model, LW_DEF(LwFitDef, .sphere_count = 4, .aim = 2), &last_error), NULL, "LwFitAim");
    REFUSED(
        lw_obstacle_fit(BOX(1, 1, 1, 0), LW_DEF(LwFitDef, .sphere_count = 4, .aim = LW_FIT_LEAST_LOSS), &last_error),
        NULL, "lw_model_fit");
    lw_model_release(model);
}
