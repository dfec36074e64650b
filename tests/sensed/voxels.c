#include "support/query.h"

/* No distance field at all: neighbours differ by up to `roughness`. */
static float *noise(int count, double middle, double roughness)
{
    float *values = ARRAY(float, count);
    for (int i = 0; i < count; i++)
        values[i] = (float)(middle + random_in(-roughness, roughness) / 2);
    return values;
}

static void check_field(TestObstacle obstacle)
{
    random_pose(obstacle.def.pose, 0.1);
    TestScene scene = scene_of(obstacle);
    check_scene(&scene, query_of_spheres(random_spheres(200, 0.5), 200));
    check_scene(&scene, query_of_spheres(random_spheres(30, 2), 30));
    check_scene(&scene, query_swept(random_walks(10, 3, 2, 0.3, 0.04), 10, 3, 2));
    check_scene(&scene, query_swept(random_walks(10, 3, 2, 0.5, 0.6), 10, 3, 2));
}

Test(voxels, values_are_those_worked_out_by_hand)
{
    const float values[] = {-0.25f, 0.75f};
    TestScene scene = scene_of(voxel_obstacle(2, 1, 1, 1, values));
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        NEAR(distance_at(world, 0, 0, 0), 0.25, ACCURACY);
        NEAR(distance_at(world, 1.5f, 0, 0), 1.25, ACCURACY);
        NEAR(distance_at(world, -0.5f, 0, 2), 1.75, ACCURACY);
        lw_world_release(world);
    }
}

Test(voxels, a_distance_field_matches_brute_force)
{
    check_field(random_obstacle(LW_VOXELS, 0, 0.7));
}

Test(voxels, values_that_are_no_distances_match_brute_force)
{
    check_field(voxel_obstacle(7, 9, 6, 0.1f, noise(7 * 9 * 6, 0.05, 0.3)));
    check_field(voxel_obstacle(3, 4, 5, 0.15f, noise(3 * 4 * 5, -0.6, 0.3)));
}

Test(voxels, grids_one_cell_thick_match_brute_force)
{
    const int shapes[][3] = {{1, 1, 1}, {1, 1, 6}, {5, 1, 1}, {4, 1, 3}, {2, 2, 2}};
    for (int i = 0; i < LENGTH(shapes); i++)
        check_field(voxel_obstacle(shapes[i][0], shapes[i][1], shapes[i][2], 0.15f, noise(12, i % 2 ? 0 : -0.05, 0.2)));
}

Test(voxels, a_field_far_below_zero_is_not_culled_from_afar)
{
    const float deep = -0.9f;
    TestScene scene = random_scene(1, 70, LW_CYLINDER, 1.5, 0.1);
    for (int i = 0; i < 70; i++) {
        TestObstacle *obstacle =
            add_to_scene(&scene, i ? random_obstacle(LW_VOXELS, 1.5, 0.1) : voxel_obstacle(1, 1, 1, 0.01f, &deep));
        obstacle->def.pose[0] += 0.1f;
    }
    check_scene(&scene, query_of_spheres(random_spheres(100, 1), 100));
}

Test(voxels, centres_on_cells_and_faces_match_brute_force)
{
    TestScene scene = scene_of(voxel_obstacle(3, 4, 5, 0.25f, noise(60, 0.2, 0.1)));
    check_scene(&scene, query_lattice(5, 0.125f));
}

Test(voxels, unobserved_cells_are_occupied_unless_the_field_says_otherwise)
{
    float *values = noise(5 * 5 * 5, 0.2, 0.1);
    for (int i = 0; i < 125; i += 6)
        values[i] = NAN;
    TestObstacle obstacle = voxel_obstacle(5, 5, 5, 0.15f, values);
    check_field(obstacle);
    obstacle.grid.unobserved = 0.3f;
    check_field(obstacle);
    obstacle.grid.unobserved = 0;
    obstacle.grid.flags = LW_VOXELS_UNOBSERVED_GIVEN;
    check_field(obstacle);
}

Test(voxels, a_sweep_finds_one_occupied_cell)
{
    enum { SIDE = 21 };
    float *values = noise(SIDE * SIDE * SIDE, 5, 0);
    values[(7 * SIDE + 10) * SIDE + 10] = -0.01f;
    TestScene scene = scene_of(voxel_obstacle(SIDE, SIDE, SIDE, 0.03125f, values));
    const float spheres[] = {-3.1f, 0, 0, 0, 2.3f, 0, 0, 0};
    check_scene(&scene, query_swept(spheres, 1, 2, 1));
}

static LwWorld *world_with(LwDevice *device, LwVoxels *voxels)
{
    LwWorld *world = lw_world_create(device, NULL, &last_error);
    lw_obstacle_add(world, 0, LW_DEF(LwObstacleDef, .kind = LW_VOXELS, .voxels = voxels), &last_error);
    OK(lw_world_commit(world, &last_error));
    return world;
}

Test(voxels, float16_is_read_from_either_memory)
{
    const uint16_t halves[] = {0x3c00, 0xb800, 0x0001, 0x7e00, 0x3555, 0x7bff};
    const float floats[] = {1, -0.5f, 0x1p-24f, -0.25f, 0x1.554p-2f, 65504};
    for (uint32_t memory = LW_MEMORY_HOST; memory <= LW_MEMORY_DEVICE; memory++)
        for (Devices on = {0}; next_device(&on);) {
            const void *values = memory ? device_array(on.device, halves, sizeof halves) : halves;
            LwVoxels *voxels = lw_voxels_create(
                on.device,
                LW_DEF(LwVoxelsDef, .nx = 1, .ny = 2, .nz = 3, .voxel_size = 0.25f,
                       .values = LW_DEF(LwVoxelValues, .values = values, .type = LW_FLOAT16, .memory = memory)),
                &last_error);
            float read[6];
            OK(lw_voxels_get(voxels, read, &last_error));
            cr_assert(memcmp(read, floats, sizeof read) == 0, "%s", on.name);
            lw_voxels_release(voxels);
        }
}

Test(voxels, new_values_from_the_host_need_no_commit)
{
    for (Devices on = {0}; next_device(&on);) {
        LwVoxels *voxels = lw_voxels_create(
            on.device, LW_DEF(LwVoxelsDef, .nx = 4, .ny = 3, .nz = 5, .voxel_size = 0.1f), &last_error);
        LwWorld *world = world_with(on.device, voxels);
        NEAR(distance_at(world, 0, 0, 0), -0.1, ACCURACY);
        const double middles[] = {0.4, -0.7, 0};
        for (int i = 0; i < LENGTH(middles); i++) {
            TestScene scene = scene_of(voxel_obstacle(4, 3, 5, 0.1f, noise(60, middles[i], 0.1)));
            OK(lw_voxels_set(voxels, scene.obstacles->grid.values, &last_error));
            check_world(world, on.name, &scene, query_of_spheres(random_spheres(60, 0.7), 60));
        }
        lw_voxels_release(voxels);
        lw_world_release(world);
    }
}

typedef struct Update {
    LwVoxels *voxels;
    float *values;
} Update;

static void update_field(void *context, void *stream)
{
    const Update *update = context;
    OK(lw_voxels_set(update->voxels,
                     LW_DEF(LwVoxelValues, .values = update->values, .memory = LW_MEMORY_DEVICE, .stream = stream),
                     &last_error));
}

Test(voxels, new_values_from_device_memory_can_be_replayed)
{
    enum { CELLS = 9 * 8 * 7 };
    for (Devices on = {0}; next_back_end(&on);) {
        Update update = {
            lw_voxels_create(on.device, LW_DEF(LwVoxelsDef, .nx = 9, .ny = 8, .nz = 7, .voxel_size = 0.05f), NULL),
            device_array(on.device, noise(CELLS, 0, 0), sizeof(float[CELLS]))};
        LwWorld *world = world_with(on.device, update.voxels);
        Replay replay = replay_record(on.device, update_field, &update);
        for (int i = 0; i < 3; i++) {
            float *values = noise(CELLS, i == 1 ? -0.6 : 0.3, 0.1);
            values[random_below(CELLS)] = NAN;
            device_transfer(on.device, update.values, values, sizeof(float[CELLS]));
            replay_run(&replay);
            device_wait(on.device);
            TestScene scene = scene_of(voxel_obstacle(9, 8, 7, 0.05f, values));
            check_world(world, on.name, &scene, query_of_spheres(random_spheres(60, 0.5), 60));
        }
        replay_release(&replay);
        lw_voxels_release(update.voxels);
        lw_world_release(world);
    }
}

Test(baking, cells_hold_the_environments_distance_at_their_centres)
{
    enum { NX = 7, NY = 5, NZ = 9, CELLS = NX * NY * NZ };
    TestScene scene = random_scene(2, 8, LW_CLOUD, 0.4, 0.4);
    LwBakeDef def = {sizeof def, ARRAY(float, CELLS), NX, NY, NZ, .env = 1, .voxel_size = 0.12f, .max_distance = 0.15};
    random_pose(def.pose, 0.1);
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        memset(def.values, 0xff, sizeof(float[CELLS]));
        OK(lw_world_bake(world, &def, &last_error));
        for (int i = 0; i < CELLS; i++) {
            int x = i / (NY * NZ) - NX / 2, y = i / NZ % NY - NY / 2, z = i % NZ - NZ / 2;
            Point centre = moved(motion_at(def.pose), times((Point){x, y, z}, def.voxel_size));
            double expected = def.max_distance;
            for (int k = 8; k < 16; k++)
                expected = fmin(expected, exact_distance(scene.obstacles + k, centre, centre).low);
            NEAR(def.values[i], expected, ACCURACY);
        }
        lw_world_release(world);
    }
}

Test(baking, an_empty_environment_gives_the_grids_diagonal)
{
    for (Devices on = {0}; next_back_end(&on);) {
        LwWorld *world = scene_world(on.device, &(TestScene){0});
        float values[2 * 3 * 6];
        LwBakeDef def = {sizeof def, values, 2, 3, 6, .voxel_size = 0.5f};
        OK(lw_world_bake(world, &def, &last_error));
        NEAR(values[17], 3.5, ACCURACY);
        def.env = 1;
        REFUSED(lw_world_bake(world, &def, &last_error), LW_ERROR_ARGUMENT, "environment");
        lw_world_release(world);
    }
}
