#include "scratch.h"

SUITE(sensors);

static LwWorld *read_cloud(const char *path)
{
    put("scene.yml", "point_cloud: {scan: {file_path: '%s', radius: 0.25}}", path);
    return read_scene("scene.yml");
}

static LwObstacleDef obstacle(LwWorld *world, int32_t env, int32_t slot)
{
    LwObstacleDef def = {.size = sizeof def};
    cr_assert_eq(lw_obstacle_get(world, env, slot, &def, NULL), LW_OK);
    return def;
}

Test(sensors, every_encoding_gives_the_corners_of_a_cube)
{
    const char *const paths[] = {"pcd/corners-ascii.pcd",
                                 "pcd/corners-binary.pcd",
                                 "pcd/corners-compressed.pcd",
                                 "ply/cube-ascii.ply",
                                 "ply/cube-big-endian.ply",
                                 "npy/corners-float32.npy",
                                 "npy/corners-float16-fortran.npy",
                                 "npy/corners-big-endian-version-2.npy",
                                 "npy/corners-int16-version-3.npy",
                                 "npy/corners-bool.npy",
                                 "npy/corners-wide.npy"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        char path[sizeof INPUTS + 60];
        snprintf(path, sizeof path, INPUTS "%s", paths[i]);
        LwCloud *cloud = lw_cloud_load(path, &last_error);
        cr_assert(cloud, "%s", last_error.message);
        const LwCloudInfo *info = lw_cloud_info(cloud);
        unsigned corners = 0;
        for (int64_t p = 0; p < info->point_count; p++) {
            int x = info->x[p] == 1, y = info->y[p] == 1, z = info->z[p] == 1;
            cr_assert(info->x[p] == x && info->y[p] == y && info->z[p] == z, "%s", path);
            corners |= 1u << (x + 2 * y + 4 * z);
        }
        cr_expect_eq(corners, 255, "%s", path);
        lw_cloud_release(cloud);
    }
}

Test(sensors, axes_keep_their_names_whatever_the_order_of_the_fields)
{
    put("a.pcd", "FIELDS z rgb x y\r\nPOINTS 1\r\nDATA ascii\r\n3 4.2e6 1 2\r\n");
    EXPECT_DISTANCE(read_cloud("a.pcd"), 1, 2, 4, 0.75);
    put("a.ply", "ply\nformat ascii 1.0\nelement vertex 1\nproperty float z\nproperty float x\nproperty float "
                 "y\nend_header\n3 1 2\n");
    EXPECT_DISTANCE(read_cloud("a.ply"), 1, 2, 4, 0.75);
}

Test(sensors, clouds_may_be_inline_empty_or_have_holes)
{
    put("a.json", "{\"point_cloud\": {\"a\": {\"points\": [[NaN, 0, 0], [1, 2, 3]]}}}");
    EXPECT_DISTANCE(read_scene("a.json"), 1, 2, 5, 2.0);
    cr_expect(isinf(distance_in(read_inline("point_cloud: {a: {points: []}}"), 0, 0, 0, 0, NULL)));
    put_npy("a.npy", "<f4", "(0, 3)", "", 0);
    cr_expect(isinf(distance_in(read_cloud("a.npy"), 0, 0, 0, 0, NULL)));
    read_inline("point_cloud: {a: {points: [[0, 0, 0], [300, 200, 900]]}}");
    EXPECT_SAYS(warnings, "millimetres");
}

/* A voxel field whose values are z, but for one unobserved corner. */
#define FIELD "file_path: '" INPUTS "named/field.npy', voxel_size: 0.5"
/* A heightfield that rises by 1 along x. */
#define HEIGHTS "file_path: '" INPUTS "named/heights.npy'"

Test(sensors, unobserved_voxels_are_occupied_unless_the_scene_says_otherwise)
{
    LwWorld *world = read_inline("environments:\n- voxel: {a: {" FIELD "}}\n- voxel: {a: {" FIELD ", unobserved: 0}}\n"
                                 "- voxel: {a: {" FIELD ", unobserved: 2}}");
    EXPECT_DISTANCE(world, 0.1f, 0, 0.6f, 0.6);
    EXPECT_NEAR(distance_in(world, 0, -0.5f, -0.25f, -0.75f, NULL), -0.5);
    EXPECT_NEAR(distance_in(world, 1, -0.5f, -0.25f, -0.75f, NULL), 0.0);
    EXPECT_NEAR(distance_in(world, 2, -0.5f, -0.25f, -0.75f, NULL), 2.0);
}

Test(sensors, a_heightfield_is_a_solid_centred_on_its_pose)
{
    read_inline("heightfield: {a: {" HEIGHTS ", cell_size: 100}}");
    cr_expect_str_empty(warnings);
    LwWorld *world = read_inline("heightfield: {a: {" HEIGHTS ", cell_size: 1, pose: [0, 0, 1, 1, 0, 0, 0]}}");
    EXPECT_DISTANCE(world, 0, 0, 2, 0.5 * M_SQRT1_2);
    EXPECT_DISTANCE(world, 0, 0, 0.1f, -0.1);
    EXPECT_DISTANCE(world, 0, 3, 1, 2.0);
}

Test(sensors, a_file_is_loaded_once_for_all_environments)
{
    LwWorld *world =
        read_inline("environments:\n- &all {voxel: {a: {" FIELD "}}, heightfield: {b: {" HEIGHTS ", cell_size: 1}}, "
                    "point_cloud: {c: {" HEIGHTS "}}}\n- *all\n- {heightfield: {b: {" HEIGHTS ", cell_size: 2}}}");
    cr_expect(obstacle(world, 0, 0).voxels && obstacle(world, 0, 0).voxels == obstacle(world, 1, 0).voxels);
    cr_expect(obstacle(world, 0, 1).mesh && obstacle(world, 0, 1).mesh == obstacle(world, 1, 1).mesh);
    cr_expect(obstacle(world, 0, 2).cloud && obstacle(world, 0, 2).cloud == obstacle(world, 1, 2).cloud);
    cr_expect_neq(obstacle(world, 0, 1).mesh, obstacle(world, 2, 0).mesh);
}

Test(sensors, arrays_that_would_be_misread_are_refused)
{
    const float zeros[120] = {0};
    put_npy("a.npy", "|b1", "(2, 2, 2)", zeros, 8);
    expect_refused("voxel: {a: {file_path: a.npy, voxel_size: 1}}", "not occupancy");
    put_npy("a.npy", "<f4", "(3, 40)", zeros, sizeof zeros);
    expect_refused("voxel: {a: {file_path: a.npy, voxel_size: 1}}", "[nx, ny, nz]");
    expect_refused("point_cloud: {a: {file_path: a.npy}}", "has shape [3, 40]");
    expect_refused("heightfield: {a: {file_path: a.npy, cell_size: 0}}", "cell_size");
    expect_refused("voxel: {a: {file_path: '" INPUTS "named/field.npy'}}", "voxel_size is missing");
    put_npy("a.npy", "<f4", "(100000, 100000, 3)", zeros, sizeof zeros);
    expect_refused("point_cloud: {a: {file_path: a.npy}}", "cut off");
    put_npy("a.npy", "|O", "(1, 3)", zeros, 24);
    expect_refused("point_cloud: {a: {file_path: a.npy}}", "not a plain number");
    put("a.pcd", "FIELDS x y z\nPOINTS 2\nDATA ascii\n1 2 3\n");
    expect_refused("point_cloud: {a: {file_path: a.pcd}}", "promises 2 points, and it holds 1");
    expect_refused("point_cloud: {a: {file_path: '" INPUTS "pcd/bad-count-without-data.pcd'}}", "does not hold");
}
