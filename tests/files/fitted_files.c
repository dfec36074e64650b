/* What fitting reads and writes: no pair of links and no geometry is lost without a word. */
#include "robot_scratch.h"

ROBOT_SUITE(fitted_files);

static void fit(LwModel *model, int32_t spheres)
{
    warnings[0] = 0;
    LwFit *result =
        lw_model_fit(model, LW_DEF(LwFitDef, .sphere_count = spheres, .threads = 1, .warn = note_warning), &last_error);
    cr_assert(result, "%s", last_error.message);
    lw_fit_release(result);
}

static LwModel *saved_and_read(const LwModel *model)
{
    cr_assert_eq(lw_model_save(model, LW_DEF(LwModelSaveDef, .urdf = "saved.urdf", .srdf = "saved.srdf"), &last_error),
                 LW_OK);
    return load_model((LwModelDef){.path = "saved.urdf", .srdf = "saved.srdf"});
}

#define PLATE(z) "<collision><origin xyz='0 0 " #z "'/><geometry><box size='1 1 0.01'/></geometry></collision>"

/* One sphere around each plate is far larger than the gap, which the lift can close. */
Test(fitted_files, a_pair_whose_spheres_always_overlap_stays_checked_and_is_named)
{
    LwModel *model = model_from(
        URDF_LINK("floor", PLATE(0)) URDF_LINK("turn", "") URDF_LINK("lid", PLATE(0.1))
            URDF_JOINT("turn", "continuous", "floor", "turn", "<axis xyz='0 0 1'/>")
                URDF_JOINT("lift", "prismatic", "turn", "lid", "<axis xyz='0 0 1'/><limit lower='-0.1' upper='0'/>"),
        NULL);
    fit(model, 2);
    EXPECT_SAYS(warnings, "\"floor\" and \"lid\" overlap");
    cr_expect_lt(clearances_of(saved_and_read(model), NULL, (float[]){0, -0.1f}, NULL).self, 0.0f);
    cr_assert_eq(shell("$LEEWAY fit robot.urdf --spheres 2 --out fitted 2>&1 | grep -c '\"floor\" and \"lid\"'"), 0);
    cr_expect_str_eq(contents("out"), "1\n");
}

Test(fitted_files, the_saved_robot_checks_the_pairs_that_the_model_does)
{
    const char *const srdfs[] = {NULL, "<disable_collisions link1='a' link2='b'/>",
                                 "<disable_default_collisions link='c'/><enable_collisions link1='c' link2='d'/>"};
    const char *const checked[] = {"ac ad", "ac ad bc cd", "ab ad cd"};
    for (size_t i = 0; i < sizeof srdfs / sizeof *srdfs; i++) {
        LwModel *model = model_from(FOUR_BALLS, srdfs[i]);
        cr_assert_eq(lw_model_ignore_pair(model, "d", "b", NULL), LW_OK);
        cr_expect_str_eq(checked_pairs(saved_and_read(model)), checked[i]);
    }
}

#define STL_MESH "<collision><geometry><mesh filename='a.stl'/></geometry></collision>"

Test(fitted_files, an_empty_mesh_is_skipped_with_a_warning)
{
    const char no_triangles[84] = {0};
    for (size_t bytes = 0; bytes <= sizeof no_triangles; bytes += sizeof no_triangles) {
        put_bytes("a.stl", no_triangles, bytes);
        LwModel *model = model_from(URDF_LINK("a", STL_MESH PLATE(0)) URDF_LINK("b", STL_MESH) SLIDER("a", "b"), NULL);
        EXPECT_SAYS(warnings, "link \"b\" has an empty mesh");
        fit(model, 1);
        cr_expect_eq(lw_robot_info(robot_from(model))->sphere_count, 1);
    }
}

static bool covers_origin(const LwModel *model)
{
    const LwRobotInfo *info = lw_robot_info(robot_from(model));
    for (const float *s = info->spheres; s < info->spheres + 4 * (ptrdiff_t)info->sphere_count; s += 4)
        if (s[0] * s[0] + s[1] * s[1] + s[2] * s[2] <= s[3] * s[3])
            return true;
    return false;
}

/* The mesh is two small tetrahedra, 1 m either side of the origin, which lies inside their convex hull. */
Test(fitted_files, a_mesh_that_is_declared_convex_is_covered_as_its_hull)
{
    put("a.obj", "v 1 .1 0\nv 1 -.1 .1\nv 1 -.1 -.1\nv 1.1 0 0\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"
                 "v -1 .1 0\nv -1 -.1 .1\nv -1 -.1 -.1\nv -1.1 0 0\nf 5 6 7\nf 5 8 6\nf 6 8 7\nf 7 8 5\n");
    for (int convex = 0; convex < 2; convex++) {
        put("a.urdf",
            "<robot>" URDF_LINK(
                "a", "<collision><geometry><mesh filename='a.obj'>%s</mesh></geometry></collision>") "</robot>",
            convex ? "<drake:declare_convex/>" : "");
        LwModel *model = reopened(load_model((LwModelDef){.path = "a.urdf"}));
        fit(model, 2);
        cr_expect_eq(covers_origin(model), convex);
    }
}

Test(fitted_files, up_axis_turns_the_meshes_also_of_a_model_that_was_stored)
{
    put("a.obj", "v 0 5 0\nv .01 5 0\nv 0 5 .01\nf 1 2 3\n");
    put("a.urdf",
        "<robot>" URDF_LINK("a", "<collision><geometry><mesh filename='a.obj'/></geometry></collision>") "</robot>");
    LwModel *model = reopened(load_model((LwModelDef){.path = "a.urdf", .up_axis = "y"}));
    fit(model, 1);
    cr_expect_float_eq(lw_robot_info(robot_from(model))->spheres[2], 5.0, 0.02);
}

typedef struct Reports {
    int count, cancel_at;
    double last;
} Reports;

static int record(void *context, double fraction)
{
    Reports *reports = context;
    cr_expect(fraction >= reports->last && fraction <= 1.0, "%g after %g", fraction, reports->last);
    reports->last = fraction;
    return ++reports->count == reports->cancel_at || (reports->cancel_at < 0 && fraction == 1.0);
}

static LwStatus fit_with(LwModel *model, int32_t spheres, Reports *reports)
{
    LwError error = {0};
    lw_fit_release(lw_model_fit(
        model, LW_DEF(LwFitDef, .sphere_count = spheres, .progress = record, .progress_context = reports), &error));
    return error.status;
}

Test(fitted_files, a_fit_that_is_cancelled_at_any_point_leaves_the_model_as_it_was)
{
    enum { WOULD_TAKE_MINUTES = 4000, AT_THE_END = -1 };
    char before[2000], after[2000];
    LwModel *model = model_from(URDF_LINK("a", PLATE(0)) URDF_LINK("b", PLATE(1)) SLIDER("a", "b"), NULL);
    int64_t size = lw_model_serialize(model, before, sizeof before, NULL);
    cr_expect_eq(fit_with(model, WOULD_TAKE_MINUTES, &(Reports){.cancel_at = 1}), LW_ERROR_CANCELLED);
    cr_expect_eq(fit_with(model, WOULD_TAKE_MINUTES, &(Reports){.cancel_at = 3}), LW_ERROR_CANCELLED);
    cr_expect_eq(fit_with(model, 2, &(Reports){.cancel_at = AT_THE_END}), LW_ERROR_CANCELLED);
    cr_assert_eq(lw_model_serialize(model, after, sizeof after, NULL), size);
    cr_expect_arr_eq(before, after, (size_t)size);

    Reports reports = {0};
    LwModel *unwatched = reopened(model);
    cr_expect(fit_with(model, 3, &reports) == LW_OK && reports.last == 1.0);
    fit(unwatched, 3);
    cr_expect_arr_eq(lw_robot_info(robot_from(model))->spheres, lw_robot_info(robot_from(unwatched))->spheres,
                     sizeof(float[3][4]));
}

/* The plates are 0.05 apart, which is far less than the bulge of one sphere around each. */
Test(fitted_files, the_command_reports_a_tight_pair_and_takes_real_shapes_for_it)
{
    model_from(URDF_LINK("floor", PLATE(0)) URDF_LINK("turn", "") URDF_LINK("lid", PLATE(0.1))
                   URDF_JOINT("turn", "continuous", "floor", "turn", "<axis xyz='0 0 1'/>") URDF_JOINT(
                       "lift", "prismatic", "turn", "lid", "<axis xyz='0 0 1'/><limit lower='-0.1' upper='0'/>"),
               NULL);
    cr_assert_eq(shell("$LEEWAY fit robot.urdf --spheres 2 --aim loss --out fitted"), 0);
    EXPECT_SAYS(contents("out"), "100.00  floor and lid");
    cr_assert_eq(shell("echo {} > empty.json; echo 0 -0.04 | $LEEWAY robot fitted/robot.urdf empty.json - "
                       "--self-shapes robot.urdf --mode distance"),
                 0);
    EXPECT_SAYS(contents("out"), "0.0499");
}
