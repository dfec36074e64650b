/* leeway fuse. A camera at the origin looks along z at a wall 1.02 m away. */
#include "scratch.h"

enum { WIDTH = 16, HEIGHT = 12, PIXELS = WIDTH * HEIGHT };

#define WALL_PNG \
    SOURCE_DIR "/tests/maps/stored/wall.png" /* 16-bit millimetres, with a gamma that must not be applied */
#define GRID "--cells 20,20,20 --voxel-size 0.1 --centre 0,0,0.5 --unobserved free "
#define FUSE "$LEEWAY fuse --device cpu --out fused "
#define FUSE_IMAGES FUSE "--intrinsics 16,16,7.5,5.5 "

static void enter_with_frames(void)
{
    scratch_enter();
    float metres[2 * PIXELS];
    uint16_t millimetres[PIXELS];
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        metres[pixel] = 1.02f;
        metres[PIXELS + pixel] = 1.42f;
        millimetres[pixel] = 1020;
    }
    put_npy("wall.npy", "<f4", "(12, 16)", metres, sizeof metres / 2);
    put_npy("recedes.npy", "<f4", "(2, 12, 16)", metres, sizeof metres);
    put_npy("millimetres.npy", "<u2", "(1, 12, 16)", millimetres, sizeof millimetres);
    put("pose.csv", "0,0,0,1,0,0,0\n");
    put("poses.csv", "0,0,0,1,0,0,0\n0,0,0,1,0,0,0\n");
}

TestSuite(fuse, .init = enter_with_frames, .fini = scratch_leave);

static float field_on_axis(float z)
{
    return distance_in(read_scene("fused/field.json"), 0, 0.03f, 0.03f, z, NULL);
}

Test(fuse, metres_millimetres_and_png_give_one_field)
{
    cr_assert_eq(shell(FUSE_IMAGES GRID "wall.npy pose.csv"), 0, "%s", contents("err"));
    EXPECT_SAYS(contents("out"), "192 points fused");
    cr_expect_lt(field_on_axis(1.02f), 0);
    EXPECT_NEAR(field_on_axis(0.8f), 0.2 - 0.1 * sqrt(3) / 4); /* the wall's cells start at z = 1 */
    cr_assert_eq(shell("mv fused first"), 0);
    cr_expect_eq(shell(FUSE_IMAGES GRID "millimetres.npy pose.csv && cmp first/field.npy fused/field.npy"), 0);
    if (shell(FUSE_IMAGES GRID WALL_PNG " pose.csv && cmp first/field.npy fused/field.npy") != 0)
        EXPECT_SAYS(contents("err"), "built without libpng");
}

Test(fuse, goes_on_from_a_saved_map)
{
    cr_assert_eq(shell(FUSE_IMAGES GRID "--frames-to-clear 2 recedes.npy poses.csv"), 0, "%s", contents("err"));
    cr_expect_lt(field_on_axis(1.02f), 0);
    cr_assert_eq(shell(FUSE_IMAGES "--from fused/map.lwmap --depth-scale 1.392 wall.npy pose.csv"), 0, "%s",
                 contents("err"));
    cr_expect_gt(field_on_axis(1.02f), 0.2);
}

Test(fuse, takes_scans_and_takes_a_robot_out)
{
    put_npy("scan.npy", "<f4", "(2, 4)", (float[]){0.03f, 0.03f, 0.62f, 77, 0.03f, 0.03f, 1.42f, 77},
            8 * sizeof(float));
    put("lift.urdf", "<robot name='lift'><link name='base'/>"
                     "<link name='ball'><collision><geometry><sphere radius='0.1'/></geometry></collision></link>"
                     "<joint name='up' type='prismatic'><parent link='base'/><child link='ball'/>"
                     "<axis xyz='0 0 1'/><limit lower='0' upper='4'/></joint></robot>");
    put("q.csv", "0.7\n");
    cr_assert_eq(shell(FUSE GRID "--points --robot lift.urdf --configs q.csv scan.npy pose.csv"), 0, "%s",
                 contents("err"));
    EXPECT_SAYS(contents("out"), "1 on the robot");
    EXPECT_NEAR(field_on_axis(0.62f), 0.3);
    cr_expect_lt(field_on_axis(1.42f), 0);
}

static void expect_fuse_refused(const char *arguments, const char *words)
{
    cr_expect_eq(shell(FUSE "%s", arguments), 2, "%s", arguments);
    EXPECT_SAYS(contents("err"), words);
    cr_expect_eq(count_files("fused/*"), 0);
}

Test(fuse, bad_input_is_refused_by_name_and_writes_nothing)
{
    put_npy("nan.npy", "<f4", "(1, 7)", (float[7]){0, NAN, 0, 1}, 7 * sizeof(float));
    put_npy("small.npy", "<f4", "(2, 2)", (float[]){1, 1, 1, 1}, 4 * sizeof(float));
    cr_assert_eq(shell("head -c 70 " WALL_PNG " > cut.png"), 0);
#define LENS "--intrinsics 16,16,7.5,5.5 "
    expect_fuse_refused(GRID LENS "wall.npy nan.npy", "nan.npy: pose 0 has a NaN");
    expect_fuse_refused(GRID LENS "wall.npy poses.csv", "has 2 poses, but there are 1 frames");
    expect_fuse_refused(GRID LENS "recedes.npy pose.csv", "there are more frames");
    expect_fuse_refused(GRID LENS "wall.npy small.npy poses.csv", "small.npy: its image size is 2 x 2");
    expect_fuse_refused(GRID "--intrinsics 32,32,15.5,11.5 wall.npy pose.csv", "whose size is 16 x 12");
    expect_fuse_refused(GRID "--intrinsics 0,16,7.5,5.5 wall.npy pose.csv", "intrinsics");
    expect_fuse_refused(GRID LENS "cut.png pose.csv", "cut.png: is ");
    expect_fuse_refused(GRID "wall.npy pose.csv", "give --intrinsics");
    expect_fuse_refused(LENS "--cells 3000,2,2 --voxel-size 0.1 wall.npy pose.csv", "limit of 2048");
}
