/* Runs leeway render, and measures the PNG that it wrote. */
#include "support/basics.h"

#include <fcntl.h>
#include <png.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Too small for a legend, so every coloured pixel is the scene's. */
#define SIZE "--size", "160x120"
enum { WIDTH = 160, HEIGHT = 120 };

static const char *folder;
static uint8_t pixels[HEIGHT][WIDTH][3];
static char said[4096];

static void enter(void)
{
    cr_assert(chdir(folder = folder_create()) == 0);
}

static void leave(void)
{
    folder_remove(folder);
}

TestSuite(render, .init = enter, .fini = leave);

static void write_file(const char *name, const char *text)
{
    FILE *file = fopen(name, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

#define RUN(...) run((const char *[]){"leeway", "render", "--device", "cpu", __VA_ARGS__, NULL})
static int run(const char **arguments)
{
    int output = open("said", O_RDWR | O_CREAT | O_TRUNC, 0600), status = -1;
    pid_t child = fork();
    if (child == 0) {
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
        execv(BUILD_DIR "/leeway", (char **)arguments);
        _exit(127);
    }
    cr_assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
    memset(said, 0, sizeof said);
    cr_assert(pread(output, said, sizeof said - 1, 0) >= 0);
    close(output);
    return WEXITSTATUS(status);
}

#define DRAW(scene, ...) (write_file("scene.yml", scene), read_picture(RUN("scene.yml", SIZE, __VA_ARGS__)))
static void read_picture(int status)
{
    cr_assert(status == 0, "%s", said);
    png_image image = {.version = PNG_IMAGE_VERSION};
    cr_assert(png_image_begin_read_from_file(&image, "render.png") && image.width == WIDTH && image.height == HEIGHT);
    image.format = PNG_FORMAT_RGB;
    cr_assert(png_image_finish_read(&image, NULL, pixels, 0, NULL));
}

typedef enum Hue { RED, BLUE, NOT_PAPER } Hue;

typedef struct Patch {
    double area, column, row, width, height; /* column and row are its centre's */
} Patch;

static bool has_hue(const uint8_t *pixel, Hue hue)
{
    if (hue == NOT_PAPER)
        return pixel[2] < 240;
    return hue == RED ? pixel[0] > pixel[1] + 50 && pixel[2] >= pixel[1] : pixel[2] > pixel[0] + 50;
}

static Patch patch_of(Hue hue)
{
    Patch sum = {0};
    double left = WIDTH, right = -1, top = HEIGHT, bottom = -1;
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++)
            if (has_hue(pixels[row][column], hue)) {
                sum = (Patch){sum.area + 1, sum.column + column, sum.row + row};
                left = fmin(left, column), right = fmax(right, column);
                top = fmin(top, row), bottom = fmax(bottom, row);
            }
    return (Patch){sum.area, sum.column / sum.area, sum.row / sum.area, right - left + 1, bottom - top + 1};
}

Test(render, slice_of_a_ball_is_the_disc_that_pythagoras_gives)
{
    const char *ball = "sphere: {ball: {radius: 0.5, position: [3, 4, 1]}}";
    DRAW(ball, "--slice", "z=1");
    Patch equator = patch_of(RED);
    cr_assert(equator.height > 0.7 * HEIGHT && equator.height < HEIGHT, "it is framed");
    cr_assert_float_eq(equator.width / equator.height, 1.0, 0.02);
    DRAW(ball, "--slice", "z=1.4");
    cr_assert_float_eq(patch_of(RED).width / equator.width, 0.3 / 0.5, 0.03);
    DRAW(ball, "--slice", "z=1.6");
    cr_assert(patch_of(RED).area == 0);
}

Test(render, colliding_sphere_is_red_and_clear_one_is_blue_each_in_its_place)
{
    write_file("spheres.csv", "0,0,0.05,0.1\n0,1,0.5,0.2\n0,0,9,-1\n");
    DRAW("plane: {floor: {}}", "spheres.csv", "--view", "0,0"); /* from +x, so y is to the right */
    Patch red = patch_of(RED), blue = patch_of(BLUE);
    double metre = blue.column - red.column;
    cr_assert(metre > 0.5 * WIDTH);
    cr_assert_float_eq((red.row - blue.row) / metre, 0.45, 0.03);
    cr_assert_float_eq(red.width / metre, 0.2, 0.03);
    cr_assert_float_eq(blue.width / metre, 0.4, 0.03);
    cr_assert(strstr(said, "spheres: 2, colliding: 1, least clearance: -0.05 m"), "%s", said);
}

Test(render, buried_sphere_still_shows_and_hiding_an_obstacle_keeps_its_colour)
{
    const char *block = "cuboid: {block: {dims: [1, 1, 1]}}";
    write_file("spheres.csv", "0,0,0,0.2\n");
    DRAW(block, "spheres.csv");
    cr_assert(patch_of(RED).width > 0.15 * HEIGHT);
    DRAW(block, "spheres.csv", "--hide", "block");
    cr_assert_float_eq(patch_of(RED).area / patch_of(NOT_PAPER).area, 1.0, 0.1);
}

Test(render, every_kind_has_its_outline)
{
    static const struct {
        const char *scene;
        double aspect, fill; /* seen from +x: width over height, and its share of that rectangle */
    } kinds[] = {
        {"cuboid: {a: {dims: [1, 2, 1]}}", 2, 1},
        {"cylinder: {a: {radius: 1, height: 4}}", 0.5, 1},
        {"capsule: {a: {radius: 1, base: [0, -1, 0], tip: [0, 1, 0]}}", 2, (4 + M_PI) / 8},
        {"ellipsoid: {a: {radii: [3, 2, 1]}}", 2, M_PI / 4},
        {"convex_hull: {a: {vertices: [[0, -2, 0], [0, 2, 0], [0, 0, 1], [0, 0, -1], [1, 0, 0]]}}", 2, 0.5},
        {"point_cloud: {a: {radius: 1, points: [[0, 0, 0], [0, 2, 0]]}}", 2, M_PI / 4},
        {"mesh: {a: {scale: [1, 2, 1], vertices: [[0, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0]],"
         " faces: [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]}}",
         2, 0.5},
    };
    for (int i = 0; i < LENGTH(kinds); i++) {
        DRAW(kinds[i].scene, "--view", "0,0");
        Patch shape = patch_of(NOT_PAPER);
        cr_expect_float_eq(shape.width / shape.height, kinds[i].aspect, 0.1, "%s", kinds[i].scene);
        cr_expect_float_eq(shape.area / shape.width / shape.height, kinds[i].fill, 0.05, "%s", kinds[i].scene);
    }
}

Test(render, robot_is_drawn_where_its_joint_puts_it)
{
    write_file("robot.urdf",
               "<robot name='r'><link name='a'/><link name='b'><collision><geometry><sphere radius='0.1'/>"
               "</geometry></collision></link><joint name='lift' type='prismatic'><parent link='a'/>"
               "<child link='b'/><axis xyz='0 0 1'/><limit lower='0' upper='2'/></joint></robot>");
    write_file("configs.csv", "0.05\n1.05\n");
    DRAW("plane: {floor: {}}", "configs.csv", "--robot", "robot.urdf", "--view", "0,0");
    Patch low = patch_of(RED), high = patch_of(BLUE);
    cr_assert_float_eq(high.width / (low.row - high.row), 0.2, 0.03);
}

Test(render, solid_links_and_held_objects_have_their_own_outlines)
{
    write_file("robot.urdf", "<robot name='r'><link name='a'/><link name='b'><collision><geometry>"
                             "<box size='0.2 0.4 0.2'/></geometry></collision></link>"
                             "<joint name='lift' type='prismatic'><parent link='a'/><child link='b'/>"
                             "<axis xyz='0 0 1'/><limit lower='0' upper='2'/></joint></robot>");
    write_file("configs.csv", "0.05\n");
    const char *scene = "{plane: {floor: {}}, cuboid: {pole: {dims: [0.1, 0.1, 0.6], pose: [0, 0, 1, 1, 0, 0, 0], "
                        "link: b}}}";
    for (int sliced = 0; sliced < 2; sliced++) {
        DRAW(scene, "configs.csv", "--robot", "robot.urdf", sliced ? "--slice" : "--view", sliced ? "x=0" : "0,0",
             "--scale", "0.2");
        cr_assert(strstr(said, "shapes: 2, colliding: 1, least clearance: -0.05 m"), "%s", said);
        if (sliced)
            continue;
        Patch link = patch_of(RED), pole = patch_of(BLUE);
        cr_assert_float_eq(pole.height / link.width, 0.6 / 0.4, 0.1);
        cr_assert_float_eq(pole.area / (pole.width * pole.height), 1, 0.1, "a rectangle, not a ball");
    }
    DRAW(scene, "--view", "0,0");
    cr_assert(strstr(said, "drawn only with --robot"), "%s", said);
}

Test(render, empty_scene_is_blank)
{
    DRAW("{}", "--env", "0");
    cr_assert(patch_of(NOT_PAPER).area == 0);
}

Test(render, bad_input_is_named_and_writes_nothing)
{
    static const char *const cases[][3] = {
        {"--size", "10x10", "--size needs"},   {"--view", "30", "--view needs"},  {"--view", "0,91", "--view needs"},
        {"--slice", "w=1", "--slice needs"},   {"--slice", "z", "--slice needs"}, {"--slice", "z=inf", "--slice needs"},
        {"--env", "1", "numbered 0 to 0"},     {"--hide", "nothing", "nothing"},  {"--srdf", "a.srdf", "add --robot"},
        {"--robot", "none.urdf", "none.urdf"},
    };
    write_file("scene.yml", "sphere: {ball: {radius: 1}}");
    for (int i = 0; i < LENGTH(cases); i++) {
        cr_expect(RUN("scene.yml", cases[i][0], cases[i][1]) == 2 && strstr(said, cases[i][2]), "%s", said);
        cr_expect(access("render.png", F_OK) != 0);
    }
}
