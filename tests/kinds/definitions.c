/* What the table of kinds promises for every kind at once. */
#include "support/query.h"

static LwDevice *device;
static LwWorld *world;

static void create_world(void)
{
    world = lw_world_create(device = cpu_with_threads(1), NULL, &last_error);
}

static void release_world(void)
{
    lw_world_release(world);
    lw_device_release(device);
}

TestSuite(kinds, .init = create_world, .fini = release_world);

/* Puts a random obstacle of the kind in the slot of that number, and gets it back. */
static LwObstacleDef example_of(uint32_t kind)
{
    TestObstacle obstacle = random_obstacle(kind, 1, 0.5);
    obstacle.slot = (int32_t)kind;
    obstacle_set(device, world, &obstacle);
    LwObstacleDef def = {.size = sizeof def};
    OK(lw_obstacle_get(world, 0, obstacle.slot, &def, &last_error));
    return def;
}

static LwStatus set(const LwObstacleDef *def)
{
    return lw_obstacle_set(world, 0, 0, def, &last_error);
}

static LwStatus read_scene(const char *text)
{
    LwStatus status = lw_world_read(world, LW_DEF(LwSceneDef, .text = text), &last_error);
    return status == LW_OK ? lw_world_commit(world, &last_error) : status;
}

Test(kinds, every_field_that_a_kind_would_ignore_is_refused_by_name)
{
#define FIELD(name, users)                                                                      \
    {                                                                                           \
        "has no " #name ";", offsetof(LwObstacleDef, name), sizeof(__typeof__(all.name)), users \
    }
#define OF(kind) (1u << LW_##kind)
    const LwObstacleDef all = {.dims = {0, 0, 1},
                               .radius = 1,
                               .height = NAN,
                               .base = {0, 1},
                               .tip = {1},
                               .scale = {1, 1, 2},
                               .mesh = example_of(LW_MESH).mesh,
                               .voxels = example_of(LW_VOXELS).voxels,
                               .cloud = example_of(LW_CLOUD).cloud,
                               .radii = {1, 1, 1}};
    const struct {
        const char *words;
        size_t offset, bytes;
        uint32_t users;
    } fields[] = {
        FIELD(dims, OF(CUBOID)),
        FIELD(radius, OF(SPHERE) | OF(CAPSULE) | OF(CYLINDER) | OF(CLOUD)),
        FIELD(height, OF(CYLINDER)),
        FIELD(base, OF(CAPSULE)),
        FIELD(tip, OF(CAPSULE)),
        FIELD(scale, OF(MESH) | OF(CONVEX_HULL)),
        FIELD(mesh, OF(MESH) | OF(CONVEX_HULL)),
        FIELD(voxels, OF(VOXELS)),
        FIELD(cloud, OF(CLOUD)),
        FIELD(radii, OF(ELLIPSOID)),
    };
    lw_mesh_retain(all.mesh), lw_voxels_retain(all.voxels), lw_cloud_retain(all.cloud);
    for (uint32_t kind = 1; lw_kind_info(kind); kind++)
        for (int i = 0; i < LENGTH(fields); i++) {
            bool used = fields[i].users >> kind & 1;
            cr_assert_eq(lw_kind_info(kind)->fields >> i & 1, used);
            LwObstacleDef def = example_of(kind);
            memcpy((char *)&def + fields[i].offset, (const char *)&all + fields[i].offset, fields[i].bytes);
            if (!used)
                REFUSED(set(&def), LW_ERROR_ARGUMENT, fields[i].words);
        }
    cr_assert_eq(lw_obstacle_next(world, 0, -1), LW_CUBOID, "slot 0 stays empty");
    lw_mesh_release(all.mesh), lw_voxels_release(all.voxels), lw_cloud_release(all.cloud);
}

Test(kinds, what_get_gives_can_be_set_again_also_with_a_scale_of_one)
{
    for (uint32_t kind = 1; lw_kind_info(kind); kind++) {
        LwObstacleDef def = example_of(kind), again = {.size = sizeof again};
        OK(set(&def));
        OK(lw_obstacle_get(world, 0, 0, &again, &last_error));
        cr_assert_arr_eq(&again, &def, sizeof def);
        def.scale[0] = def.scale[1] = def.scale[2] = 1;
        OK(set(&def));
    }
}

Test(kinds, what_has_no_mesh_stays_solid)
{
    LwObstacleDef ball = {sizeof ball, .kind = LW_SPHERE, .flags = LW_OBSTACLE_NOT_SOLID, .radius = 1};
    OK(set(&ball));
    OK(lw_world_commit(world, &last_error));
    NEAR(distance_at(world, 0, 0, 0), -1, ACCURACY);
}

Test(kinds, fitting_refuses_ignored_fields_too)
{
    REFUSED(lw_obstacle_fit(LW_DEF(LwObstacleDef, .kind = LW_CUBOID, .dims = {1, 1, 1}, .scale = {2, 2, 2}),
                            LW_DEF(LwFitDef, .sphere_count = 2), &last_error),
            NULL, "has no scale");
}

Test(kinds, a_program_may_fill_every_size_and_let_the_kind_choose)
{
    LwObstacleDef all = {sizeof all, .kind = LW_SPHERE, .dims = {9, 9, 9}, .radius = 1, .height = 9, .tip = {9, 0, 0}};
    OK(set(&all));
    OK(lw_world_commit(world, &last_error));
    NEAR(distance_at(world, 3, 0, 0), 2, ACCURACY);
}

Test(kinds, a_program_built_for_the_first_release_may_fill_every_size_but_not_the_scale)
{
    LwObstacleDef old = {offsetof(LwObstacleDef, radii), .kind = LW_SPHERE, .dims = {9, 9, 9}, .radius = 1,
                         .height = 9};
    OK(set(&old));
    OK(lw_world_commit(world, &last_error));
    NEAR(distance_at(world, 3, 0, 0), 2, ACCURACY);
    old.scale[0] = old.scale[1] = old.scale[2] = 2;
    REFUSED(set(&old), LW_ERROR_ARGUMENT, "has no scale");
}

Test(kinds, scenes_give_ellipsoids_and_hulls_in_json_and_yaml)
{
    OK(read_scene("{\"ellipsoid\": {\"egg\": {\"radii\": [1, 2, 3], \"pose\": [0, 0, 1, 1, 0, 0, 0]}}}"));
    NEAR(distance_at(world, 0, 0, 5), 1, ACCURACY);
    NEAR(distance_at(world, 0, 0, 1), -1, ACCURACY);
    OK(read_scene("convex_hull:\n  spike:\n    scale: [1, 1, -2]\n"
                  "    vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]\n"));
    NEAR(distance_at(world, 0, 0, -5), 3, ACCURACY);
    /* A vertex counts though no face uses it, and y up is turned to z up. */
    OK(read_scene("convex_hull: {a: {up_axis: y, vertices: [[0, 0, 0], [1, 0, 0], [0, 0, 1], [0, 3, 0]],"
                  " faces: [[0, 1, 2]]}}"));
    NEAR(distance_at(world, 0, 0, 5), 2, ACCURACY);
}

Test(kinds, scenes_refuse_bad_sizes_and_keys_by_name)
{
    OK(read_scene("cuboid: {a: {dims: [1, 1, 1], scale: [1, 1, 1]}}"));
    REFUSED(read_scene("cuboid: {a: {dims: [1, 1, 1], scale: 2}}"), LW_ERROR_INPUT, "has no scale");
    REFUSED(read_scene("cuboid: {a: {dims: [1, 1, 1], radius: 2}}"), LW_ERROR_INPUT, "radius");
    REFUSED(read_scene("ellipsoid: {a: {radius: 2}}"), LW_ERROR_INPUT, "\"radii\"");
    REFUSED(read_scene("ellipsoid: {a: {radii: [1, -2, 1]}}"), LW_ERROR_INPUT, "ellipsoid \"a\": radii[1] is -2");
    REFUSED(read_scene("convex_hull: {a: {vertices: [[1, 2, 3]]}}"), LW_ERROR_INPUT, "two different points");
    REFUSED(read_scene("convexhull: {a: {}}"), LW_ERROR_INPUT, "\"convex_hull\"");
}

Test(kinds, a_scene_of_every_kind_matches_brute_force_and_so_does_its_saved_copy)
{
    enum { POINTS = 100, ENVS = 1 };
    TestScene scene = random_scene(ENVS, 2 * LW_CONVEX_HULL, LW_CONVEX_HULL, 1, 0.5);
    SphereQuery query = query_of_spheres(random_spheres(POINTS, 1), POINTS);
    check_scene(&scene, query);
    LwWorld *made = scene_world(device, &scene);
    check_saved(made, &(Devices){device, "cpu"}, &scene, query);
    lw_world_release(made);
}
