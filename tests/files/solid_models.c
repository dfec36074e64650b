/* Models whose links have solids: their bytes, their saved files, and meshes that cannot be read. */
#include "robot_scratch.h"

#include <unistd.h>

ROBOT_SUITE(solid_models);

#define SHAPE(geometry) "<collision><origin xyz='0 0 1'/><geometry>" geometry "</geometry></collision>"
#define TETRAHEDRON "v 0 0 0\nv 0.2 0 0\nv 0 0.2 0\nv 0 0 -0.3\nf 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n"

/* Above a floor, the model's clearance is the height of its lowest point. */
static float lowest_point(const LwModel *model)
{
    LwWorld *floor = read_inline("plane: {floor: {}}");
    return clearances_of(model, floor, (float[]){0.5f}, NULL).world;
}

static LwModel *slider_with(LwObstacleDef shape)
{
    LwModel *model = model_from(URDF_LINK("a", "") URDF_LINK("b", BALL_OF(0.01)) SLIDER("a", "b"), NULL);
    cr_assert_eq(lw_model_add_shape(model, "b", &shape, &last_error), LW_OK, "%s", last_error.message);
    return model;
}

static LwModel *saved_and_read(const LwModel *model)
{
    cr_assert_eq(lw_model_save(model, LW_DEF(LwModelSaveDef, .urdf = "saved.urdf"), &last_error), LW_OK, "%s",
                 last_error.message);
    return load_model((LwModelDef){.path = "saved.urdf"});
}

Test(solid_models, every_kind_survives_bytes_and_urdf)
{
    put("part.obj", TETRAHEDRON);
    LwMesh *mesh = lw_mesh_load("part.obj", &last_error);
    const struct {
        LwObstacleDef shape;
        float depth; /* below its own origin */
    } cases[] = {
        {{.kind = LW_SPHERE, .radius = 0.2f}, 0.2f},
        {{.kind = LW_CUBOID, .dims = {0.1f, 0.2f, 0.6f}}, 0.3f},
        {{.kind = LW_CYLINDER, .radius = 0.1f, .height = 0.8f}, 0.4f},
        {{.kind = LW_CAPSULE, .radius = 0.1f, .base = {0.3f, 0, -0.2f}, .tip = {0, 0.1f, 0.4f}}, 0.3f},
        {{.kind = LW_ELLIPSOID, .radii = {0.1f, 0.2f, 0.25f}}, 0.25f},
        {{.kind = LW_MESH, .mesh = mesh, .scale = {1, -1, 2}}, 0.6f},
        {{.kind = LW_CONVEX_HULL, .mesh = mesh}, 0.3f},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        LwObstacleDef shape = cases[i].shape;
        shape.size = sizeof shape;
        shape.pose[2] = 0.05f;
        LwModel *model = slider_with(shape);
        const LwModel *versions[] = {model, reopened(model), saved_and_read(model)};
        for (int version = 0; version < 3; version++)
            cr_expect_float_eq(lowest_point(versions[version]), 0.05f - cases[i].depth, 1e-4, "case %zu, version %d", i,
                               version);
    }
    lw_mesh_release(mesh);
}

Test(solid_models, bytes_need_none_of_the_files)
{
    put("part.obj", TETRAHEDRON);
    LwModel *model = model_from(
        URDF_LINK("a", "") URDF_LINK("b", SHAPE("<mesh filename='part.obj' scale='1 1 2'/>")) SLIDER("a", "b"), NULL);
    cr_assert(unlink("part.obj") == 0 && unlink("robot.urdf") == 0);
    cr_expect_float_eq(lowest_point(reopened(model)), 0.4, 1e-4);
}

Test(solid_models, a_mesh_that_cannot_be_read_is_an_error_that_names_the_link)
{
    put("broken.obj", "v 0 0 0\nf 1 2 3\n");
    const char *names[] = {"missing.obj", "broken.obj"};
    put("scene.json", "{}");
    put("configs.csv", "0\n");
    for (int i = 0; i < 2; i++) {
        put("robot.urdf",
            "<robot name='r'>" URDF_LINK("a", "") URDF_LINK("wrist", SHAPE("<mesh filename='%s'/>"))
                SLIDER("a", "wrist") "</robot>",
            names[i]);
        cr_expect_eq(shell("$LEEWAY robot robot.urdf scene.json configs.csv"), 2);
        EXPECT_SAYS(contents("err"), "\"wrist\"");
        EXPECT_SAYS(contents("err"), names[i]);
    }
}
