/* The gradient of a cost by each sphere's radius. */
#include "support/query.h"

enum { SPHERES = 96 };

/* Of the spheres with `growth` added to their radii. */
static LwOutput costs(const LwWorld *world, const float *spheres, float growth, bool with_gradient)
{
    float *grown = test_copy(spheres, sizeof(float[SPHERES][4]));
    for (int i = 0; i < SPHERES; i++)
        grown[4 * i + 3] += growth;
    LwOutput out = {sizeof out, .value = ARRAY(float, SPHERES),
                    .gradient_radius = with_gradient ? ARRAY(float, SPHERES) : NULL};
    LwCollisionBuffer *buffer = lw_buffer_create(
        world, LW_DEF(LwBufferDef, .spheres = grown, .batch = SPHERES, .out_buffer = &out), &last_error);
    OK(lw_query_cost(world, buffer, LW_DEF(LwQueryDef, .activation = 0.2f, .weight = 3), &last_error));
    lw_buffer_release(buffer);
    return out;
}

static void check_radii(LwKind last_kind)
{
    const float nudge = 1e-3f;
    TestScene scene = random_scene(1, 20, last_kind, 0.7, 0.3);
    float *spheres = random_spheres(SPHERES, 0.7);
    for (int i = 0; i < SPHERES; i++)
        spheres[4 * i + 3] += 2 * nudge;
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        LwOutput out = costs(world, spheres, 0, true);
        LwOutput less = costs(world, spheres, -nudge, false), more = costs(world, spheres, nudge, false);
        int rising = 0;
        for (int i = 0; i < SPHERES; i++) {
            NEAR(out.gradient_radius[i], (more.value[i] - less.value[i]) / (2 * nudge), 0.02);
            rising += out.gradient_radius[i] > 0.5f;
        }
        cr_assert(rising > SPHERES / 4);
        lw_world_release(world);
    }
}

Test(radii, have_the_gradient_of_finite_differences_among_primitives)
{
    check_radii(LW_CYLINDER);
}

Test(radii, have_the_gradient_of_finite_differences_with_every_checker)
{
    check_radii(LW_CLOUD);
}
