#include "faults.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define URDF INPUTS "named/robot.urdf"

static void read_configs(Story *story)
{
    const char *const paths[] = {INPUTS "config/robot.yml", INPUTS "config/robot.xrdf"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        LwModel *model;
        CALL(story, model = lw_model_create(LW_DEF(LwModelDef, .path = paths[i], .urdf = URDF), &story->error));
        lw_model_release(model);
    }
}

Test(faults, reading_robot_yaml_and_xrdf)
{
    fail_each_allocation_in(read_configs);
}

static void note_and_remove(Story *story, const char *path)
{
    char text[1 << 14];
    FILE *stream = fopen(path, "rb");
    cr_assert(stream, "%s", path);
    note(story, text, fread(text, 1, sizeof text, stream));
    fclose(stream);
    remove(path);
}

static void fit_and_save(Story *story)
{
    LwError *error = &story->error;
    LwModel *model;
    CALL(story, model = lw_model_create(LW_DEF(LwModelDef, .path = URDF, .srdf = INPUTS "srdf/robot.srdf"), error));
    LwFit *fit;
    CALL(story, fit = lw_model_fit(model, LW_DEF(LwFitDef, .sphere_count = 5, .threads = 1), error));
    lw_fit_release(fit);
    STATUS(story, lw_model_save(model, LW_DEF(LwModelSaveDef, .urdf = "robot.urdf", .srdf = "robot.srdf"), error));
    lw_model_release(model);
    note_and_remove(story, "robot.urdf");
    note_and_remove(story, "robot.srdf");
}

Test(faults, fitting_and_saving_a_robot)
{
    char folder[] = "/tmp/leeway-faults-XXXXXX";
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    fail_each_place_in(fit_and_save);
    cr_expect_eq(rmdir(folder), 0);
}
