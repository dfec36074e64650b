/* Taking a robot out of frames, and clearing regions. */
#include "sensors.h"

/* A paddle that turns about z, half a metre long, on a base that is raised by 0.1 m. */
static const float base_pose[7] = {0, 0, 0.1f, 1, 0, 0, 0};
static const Box paddle_in_link = {{0.25f, 0, 0, 1, 0.2f, 0, 0}, {0.25, 0.06, 0.02}},
                 part_in_link = {{0.4f, 0.2f, 0}, {0.05, 0.1, 0.03}};

static LwObstacleDef cuboid_of(Box box)
{
    LwObstacleDef def = {sizeof def, .kind = LW_CUBOID,
                         .dims = {2 * box.half_size.x, 2 * box.half_size.y, 2 * box.half_size.z}};
    memcpy(def.pose, box.pose, sizeof def.pose);
    return def;
}

static Box placed(Box box, double angle)
{
    Motion link = chained(motion_at(base_pose), (Motion){{0, 0, 0}, cos(angle / 2), {0, 0, sin(angle / 2)}});
    Motion at = chained(link, motion_at(box.pose));
    return (Box){{at.shift.x, at.shift.y, at.shift.z, at.w, at.v.x, at.v.y, at.v.z}, box.half_size};
}

/* The paddle is a mesh, or else a ball stands at its middle. */
static LwRobot *paddle_robot(LwDevice *device, bool of_spheres)
{
    LwModel *model = lw_model_create(NULL, &last_error);
    OK(lw_model_add_link(model, LW_DEF(LwLinkDef, .name = "base"), &last_error));
    OK(lw_model_add_link(model,
                         LW_DEF(LwLinkDef, .name = "paddle", .parent = "base", .joint = "turn",
                                .type = LW_JOINT_CONTINUOUS, .axis = {0, 0, 1}, .sphere_count = of_spheres,
                                .spheres = of_spheres ? (float[4]){0.25f, 0, 0, 0.1f} : NULL),
                         &last_error));
    float corners[8][3];
    for (int corner = 0; corner < 8; corner++) {
        Point half = paddle_in_link.half_size;
        memcpy(corners[corner],
               (float[3]){corner & 1 ? half.x : -half.x, corner & 2 ? half.y : -half.y, corner & 4 ? half.z : -half.z},
               sizeof corners[0]);
    }
    LwObstacleDef shape = {sizeof shape, .kind = LW_MESH, .mesh = lw_mesh_convex_hull(corners[0], 8, &last_error)};
    memcpy(shape.pose, paddle_in_link.pose, sizeof shape.pose);
    if (!of_spheres)
        OK(lw_model_add_shape(model, "paddle", &shape, &last_error));
    LwRobot *robot = lw_robot_create(device, model, NULL, &last_error);
    cr_assert(robot, "%s", last_error.message);
    lw_mesh_release(shape.mesh);
    lw_model_release(model);
    return robot;
}

static int points_near(const Shot *shot, Boxes boxes, double padding)
{
    int near = 0;
    for (int i = 0; i < shot->count; i++) {
        double least = INFINITY;
        for (int box = 0; box < boxes.count; box++)
            least = fmin(least, distance_to_box(boxes.items + box, shot->points[i]));
        near += least < padding;
    }
    return near;
}

Test(shapes, robot_and_what_it_holds_are_taken_out_and_hide_what_is_behind_them)
{
    const float angle = 0.7f;
    Box robot_boxes[] = {placed(paddle_in_link, angle), placed(part_in_link, angle)};
    /* It is 3 cm from the paddle's side, well within any ball around the paddle. */
    Box beside = placed((Box){{0.2f, -0.11f, 0}, {0.04, 0.02, 0.02}}, angle);
    Shot before = photograph((Boxes){(Box[]){floor_box, crate_box}, 2}, overhead, crate_top);
    Shot shot = photograph((Boxes){(Box[]){robot_boxes[0], robot_boxes[1], beside, floor_box, crate_box}, 5}, overhead,
                           crate_top);
    for (Devices on = {0}; next_device(&on);) {
        Mapped mapped = mapped_cube(on.device, LW_MAP_UNOBSERVED_FREE);
        LwRobot *robot = paddle_robot(on.device, false);
        LwObstacleDef held = cuboid_of(part_in_link);
        held.link = "paddle";
        cr_assert(lw_obstacle_add(mapped.world, 0, &held, &last_error) >= 0, "%s", last_error.message);
        add_shot(&mapped, &before);
        const uint8_t *cells = cells_of(mapped.map);
        shot.frame.exclude =
            LW_DEF(LwMapShapes, .robot = robot, .config = &angle, .base_pose = base_pose, .world = mapped.world);
        enum { FRAMES = 7 };
        for (int frame = 0; frame < FRAMES; frame++) {
            shot.frame.flags = frame + 1 < FRAMES ? LW_MAP_DEFER_FIELD : 0;
            add_shot(&mapped, &shot);
        }
        cr_expect_eq(counts_of(mapped.map).points_excluded, FRAMES * points_near(&shot, (Boxes){robot_boxes, 2}, 0.02));
        cr_expect_gt(field_at(&mapped, point_at(robot_boxes[1].pose)), 0.1);
        cr_expect_lt(field_at(&mapped, plus(point_at(beside.pose), (Point){0, 0, 0.02})), 0);
        const uint8_t *after = cells_of(mapped.map);
        for (size_t cell = 0; cell < cell_count(mapped.map); cell++)
            if (cells[cell] == LW_CELL_OCCUPIED)
                cr_assert_eq(after[cell], LW_CELL_OCCUPIED);
        lw_robot_release(robot);
        mapped_close(&mapped);
    }
}

Test(shapes, chain_takes_out_one_robot_in_two_places_and_an_obstacle_with_the_padding_given)
{
    const float angles[] = {0, (float)M_PI};
    const float points[][3] = {{0.25f, 0, 0.14f}, {-0.25f, 0, 0.14f}, {0, 0.4f, 0.09f},
                               {0.25f, 0, 0.16f}, {-0.25f, 0, 0.16f}, {0, 0.4f, 0.11f}};
    for (Devices on = {0}; next_back_end(&on);) {
        Mapped mapped = mapped_cube(on.device, LW_MAP_UNOBSERVED_FREE);
        LwRobot *robot = paddle_robot(on.device, true);
        const LwObstacleDef *ball = LW_DEF(LwObstacleDef, .kind = LW_SPHERE, .radius = 0.05f, .pose = {0, 0.4f, 0});
        const LwMapShapes *second = LW_DEF(LwMapShapes, .robot = robot, .config = angles + 1, .obstacle = ball);
        OK(lw_map_add_frame(mapped.map,
                            LW_DEF(LwFrameDef, .points = points[0], .point_count = LENGTH(points), .origin = {0, 0, 1},
                                   .padding = 0.05f,
                                   .exclude = LW_DEF(LwMapShapes, .robot = robot, .config = angles, .next = second)),
                            &last_error));
        LwMapCounts counts = counts_of(mapped.map);
        cr_expect(counts.points_excluded == 3 && counts.points_fused == 3);
        lw_robot_release(robot);
        mapped_close(&mapped);
    }
}

typedef struct Watch {
    LwMap *map;
    LwFrameDef frame;
} Watch;

static void watch(void *context, void *stream)
{
    Watch *watching = context;
    watching->frame.stream = stream;
    OK(lw_map_add_frame(watching->map, &watching->frame, &last_error));
}

Test(shapes, replayed_graph_follows_the_image_the_camera_and_the_robot)
{
    for (Devices on = {0}; next_back_end(&on);) {
        Mapped mapped = mapped_cube(on.device, 0), plain = mapped_cube(on.device, 0);
        LwRobot *robot = paddle_robot(on.device, false);
        Shot shot = photograph((Boxes){NULL, 0}, overhead, crate_top);
        float *depth = device_array(on.device, shot.numbers, PIXELS * sizeof(float)),
              *pose = device_array(on.device, shot.frame.pose, sizeof shot.frame.pose),
              *config = device_array(on.device, &(float){0}, sizeof(float));
        Watch watching = {mapped.map, shot.frame};
        memset(watching.frame.pose, 0, sizeof shot.frame.pose);
        watching.frame.depth = depth;
        watching.frame.device_pose = pose;
        watching.frame.memory = LW_MEMORY_DEVICE;
        watching.frame.exclude = LW_DEF(LwMapShapes, .robot = robot, .config = config, .memory = LW_MEMORY_DEVICE,
                                        .base_pose = device_array(on.device, base_pose, sizeof base_pose));
        Replay replay = replay_record(on.device, watch, &watching);
        for (int frame = 1; frame <= 3; frame++) {
            float angle = (float)frame;
            shot = photograph((Boxes){(Box[]){placed(paddle_in_link, angle), floor_box}, 2},
                              (Point){0.2 * frame, 0, 1.1}, crate_top);
            device_transfer(on.device, depth, shot.numbers, PIXELS * sizeof(float));
            device_transfer(on.device, pose, shot.frame.pose, sizeof shot.frame.pose);
            device_transfer(on.device, config, &angle, sizeof angle);
            replay_run(&replay);
            shot.frame.exclude = LW_DEF(LwMapShapes, .robot = robot, .config = &angle, .base_pose = base_pose);
            add_shot(&plain, &shot);
        }
        cr_expect_gt(counts_of(mapped.map).points_excluded, 300);
        cr_expect_eq(counts_of(mapped.map).points_excluded, counts_of(plain.map).points_excluded);
        cr_expect(same_values(mapped.map, values_of(plain.map)));

        if (lw_device_info(on.device)->gpu >= 0) { /* the CPU refuses these */
            const Point in_view = {0.1, 0, 0.3};
            const uint8_t *before = cells_of(mapped.map);
            device_transfer(on.device, pose, &(float){NAN}, sizeof(float));
            replay_run(&replay);
            cr_expect(counts_of(mapped.map).frames_skipped == 1 && field_at(&mapped, in_view) < 0);
            cr_expect_arr_eq(cells_of(mapped.map), before, cell_count(mapped.map));

            device_transfer(on.device, pose, shot.frame.pose, sizeof shot.frame.pose);
            device_transfer(on.device, config, &(float){NAN}, sizeof(float));
            replay_run(&replay);
            cr_expect_eq(counts_of(mapped.map).points_excluded, counts_of(plain.map).points_excluded);
            cr_expect_gt(field_at(&mapped, in_view), 0);
        }
        replay_release(&replay);
        lw_robot_release(robot);
        mapped_close(&mapped);
        mapped_close(&plain);
    }
}

Test(shapes, clearing_frees_the_cells_that_a_shape_touches_and_no_far_ones)
{
    Shot shot = photograph((Boxes){(Box[]){floor_box, crate_box}, 2}, overhead, crate_top);
    const Box region = {{0.05f, 0, -0.2f, 1, 0.3f, 0.1f, 0.2f}, {0.2, 0.1, 0.1}};
    const LwObstacleDef cuboid = cuboid_of(region);
    const double padding = 0.03, reach = padding + sqrt(3) / 2 * TEST_VOXEL;
    for (Devices on = {0}; next_device(&on);) {
        Mapped mapped = mapped_cube(on.device, 0);
        add_shot(&mapped, &shot);
        const uint8_t *before = cells_of(mapped.map);
        for (int keep = 1; keep >= 0; keep--) {
            OK(lw_map_clear(mapped.map,
                            LW_DEF(LwClearDef, .shapes = LW_DEF(LwMapShapes, .obstacle = &cuboid), .padding = padding,
                                   .flags = keep ? LW_MAP_KEEP_OCCUPIED : 0),
                            &last_error));
            const uint8_t *after = cells_of(mapped.map);
            for (int cell = 0; cell < 30 * 30 * 30; cell++) {
                int i = cell / 900, j = cell / 30 % 30, k = cell % 30;
                double distance = distance_to_box(&region, times((Point){i - 14.5, j - 14.5, k - 14.5}, TEST_VOXEL));
                bool freed = distance < reach && !(keep && before[cell] == LW_CELL_OCCUPIED);
                if (fabs(distance - reach) > 1e-5 && after[cell] != (freed ? LW_CELL_FREE : before[cell]))
                    cr_assert_fail("cell %d, %g from the region, is %d", cell, distance, after[cell]);
            }
            cr_expect_eq(field_at(&mapped, crate_top) < 0, keep);
        }
        mapped_close(&mapped);
    }
}

Test(shapes, bad_shapes_are_refused_and_change_nothing)
{
    Shot shot = photograph((Boxes){&floor_box, 1}, overhead, crate_top);
    for (Devices on = {0}; next_back_end(&on);) {
        Mapped mapped = mapped_cube(on.device, 0);
        LwRobot *robot = paddle_robot(on.device, true);
        const float *before = values_of(mapped.map), zero = 0;
#define SHAPES_REFUSED(words, ...)                         \
    shot.frame.exclude = LW_DEF(LwMapShapes, __VA_ARGS__); \
    REFUSED(lw_map_add_frame(mapped.map, &shot.frame, &last_error), LW_ERROR_ARGUMENT, words)
        SHAPES_REFUSED("\"turn\", is nan", .robot = robot, .config = &(float){NAN});
        SHAPES_REFUSED("config", .robot = robot);
        SHAPES_REFUSED("robot or the obstacle", .config = &zero);
        SHAPES_REFUSED("base_pose[1]", .robot = robot, .config = &zero, .base_pose = (float[7]){0, INFINITY});
        SHAPES_REFUSED("environment", .robot = robot, .config = &zero, .world = mapped.world, .env = 1);
        SHAPES_REFUSED("dims", .obstacle = LW_DEF(LwObstacleDef, .kind = LW_CUBOID, .dims = {1, -1, 1}));
        lw_obstacle_add(mapped.world, 0, LW_DEF(LwObstacleDef, .kind = LW_SPHERE, .radius = 1, .link = "padle"), NULL);
        SHAPES_REFUSED("padle", .robot = robot, .config = &zero, .world = mapped.world);
        cr_expect(same_values(mapped.map, before) && counts_of(mapped.map).frames == 0);
        lw_robot_release(robot);
        mapped_close(&mapped);
    }
}
