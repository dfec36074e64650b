/* What stays in a map, and what goes. */
#include "sensors.h"

static Shot look_down(const Box *boxes, int count)
{
    return photograph((Boxes){boxes, count}, overhead, crate_top);
}

static Mapped map_with_crate(LwDevice *device)
{
    Mapped mapped = mapped_cube(device, LW_MAP_UNOBSERVED_FREE);
    Shot shot = look_down((Box[]){floor_box, crate_box}, 2);
    add_shot(&mapped, &shot);
    cr_assert_eq(cell_at(mapped.map, crate_top), LW_CELL_OCCUPIED);
    return mapped;
}

/* Only the last frame brings the field up to date, which saves the simulator time. */
static void add_frames(const Mapped *mapped, Shot shot, int count)
{
    for (int i = 0; i < count; i++) {
        shot.frame.flags = i + 1 < count ? LW_MAP_DEFER_FIELD : 0;
        add_shot(mapped, &shot);
    }
}

Test(remembering, crate_that_has_gone_goes_in_seven_frames_and_the_floor_stays)
{
    Shot empty = look_down(&floor_box, 1);
    for (Devices on = {0}; next_device(&on);) {
        Mapped mapped = map_with_crate(on.device);
        add_frames(&mapped, empty, 6);
        cr_expect_lt(field_at(&mapped, crate_top), 0);
        add_frames(&mapped, empty, 1);
        cr_expect_gt(field_at(&mapped, crate_top), 0.3 - 3.5 * TEST_VOXEL);
        cr_expect_lt(field_at(&mapped, (Point){0, 0, -0.5}), 0);
        mapped_close(&mapped);
    }
}

Test(remembering, crate_stays_while_it_is_hidden_or_out_of_view)
{
    Shot hidden = look_down((Box[]){floor_box, {{0, 0, 0.3f}, {0.3, 0.3, 0.01}}}, 2);
    Shot away = photograph((Boxes){&floor_box, 1}, overhead, (Point){2.5, 0, -0.5});
    for (Devices on = {0}; next_back_end(&on);) {
        Mapped mapped = map_with_crate(on.device);
        add_frames(&mapped, hidden, 12);
        add_frames(&mapped, away, 12);
        cr_expect_lt(field_at(&mapped, crate_top), 0);
        mapped_close(&mapped);
    }
}

Test(remembering, depths_that_are_zero_nan_or_out_of_range_change_nothing)
{
    const float nothing[] = {0, NAN, INFINITY, -1, 5, 0.7f};
    for (Devices on = {0}; next_device(&on);) {
        Mapped mapped = map_with_crate(on.device);
        const uint8_t *before = cells_of(mapped.map);
        Shot shot = look_down(&floor_box, 1);
        shot.frame.min_depth = 0.8f;
        shot.frame.max_depth = 4;
        for (int kind = 0; kind < LENGTH(nothing); kind++) {
            for (int pixel = 0; pixel < PIXELS; pixel++)
                shot.numbers[pixel] = nothing[kind];
            add_frames(&mapped, shot, 7);
        }
        cr_expect_arr_eq(cells_of(mapped.map), before, cell_count(mapped.map));
        mapped_close(&mapped);
    }
}

Test(remembering, crate_goes_although_the_camera_drops_pixels_at_random)
{
    for (Devices on = {0}; next_back_end(&on);) {
        Mapped mapped = map_with_crate(on.device);
        for (int frame = 0; frame < 10; frame++) {
            Shot shot = look_down(&floor_box, 1);
            for (int pixel = 0; pixel < PIXELS; pixel++)
                shot.numbers[pixel] *= (float)(random_below(50) != 0);
            add_shot(&mapped, &shot);
        }
        cr_expect_gt(field_at(&mapped, crate_top), 0.3 - 3.5 * TEST_VOXEL);
        mapped_close(&mapped);
    }
}

/* Under half a cell thick, slanted, and a little wider than the rays are apart. */
static const Box post = {{0.013f, 0.02f, -0.1f, 1, 0.1f, 0.2f, 0}, {0.009, 0.009, 0.3}};

static Point random_eye(void)
{
    double around = random_in(0, 2 * M_PI), height = random_in(-0.2, 0.7);
    return (Point){0.6 * cos(around), 0.6 * sin(around), height};
}

/* Keeps the points that are on the post. */
static void keep_post(const Shot *shot, Point *kept, int *count)
{
    for (int i = 0; i < shot->count; i++)
        if (distance_to_box(&post, shot->points[i]) < 1e-6)
            kept[(*count)++] = shot->points[i];
}

static const Box post_in_a_room[] = {{{0.013f, 0.02f, -0.1f, 1, 0.1f, 0.2f, 0}, {0.009, 0.009, 0.3}},
                                     {{0, 0, -0.6f}, {3, 3, 0.1}},
                                     {{0, 0, 2}, {3, 3, 0.1}},
                                     {{2, 0, 0}, {0.1, 3, 3}},
                                     {{-2, 0, 0}, {0.1, 3, 3}},
                                     {{0, 2, 0}, {3, 0.1, 3}},
                                     {{0, -2, 0}, {3, 0.1, 3}}};
static const Boxes room = {post_in_a_room + 1, LENGTH(post_in_a_room) - 1},
                   room_with_post = {post_in_a_room, LENGTH(post_in_a_room)};

/* One frame that saw past a cell would free it here. */
static Mapped forgetful_map(LwDevice *device)
{
    return mapped_open(device, LW_DEF(LwMapDef, .nx = 20, .ny = 20, .nz = 30, .voxel_size = TEST_VOXEL,
                                      .frames_to_clear = 1, .flags = LW_MAP_UNOBSERVED_FREE));
}

Test(remembering, post_thinner_than_a_cell_is_not_erased_from_any_side)
{
    enum { VIEWS = 12 };
    Shot shots[VIEWS];
    for (int view = 0; view < VIEWS; view++)
        shots[view] = view % 4 == 3 ? scan(room_with_post, random_eye(), 20000)
                                    : photograph(room_with_post, random_eye(), (Point){0, 0, -0.1});
    for (Devices on = {0}; next_device(&on);) {
        Mapped mapped = forgetful_map(on.device);
        Point *seen = ARRAY(Point, VIEWS * 1000);
        int count = 0;
        for (int view = 0; view < VIEWS; view++) {
            add_shot(&mapped, shots + view);
            keep_post(shots + view, seen, &count);
            cr_assert_lt(highest_field_at(&mapped, seen, count), 0, "%s, view %d", on.name, view);
        }
        mapped_close(&mapped);
    }
}

Test(remembering, post_that_stops_returning_depths_stays)
{
    const Point eye = {1.2, 0.1, 0}, target = {0, 0, -0.1};
    Shot seen = photograph(room_with_post, eye, target), dark = photograph(room, eye, target);
    for (int pixel = 0; pixel < PIXELS; pixel++)
        dark.numbers[pixel] = dark.numbers[pixel] == seen.numbers[pixel] ? dark.numbers[pixel] : 0;
    Point *on_post = ARRAY(Point, PIXELS);
    int count = 0;
    keep_post(&seen, on_post, &count);
    for (Devices on = {0}; next_back_end(&on);) {
        Mapped mapped = forgetful_map(on.device);
        add_shot(&mapped, &seen);
        add_shot(&mapped, &dark);
        cr_expect_lt(highest_field_at(&mapped, on_post, count), 0);
        mapped_close(&mapped);
    }
}

Test(remembering, post_stays_behind_returns_that_are_too_near)
{
    const Point eye = {1.2, 0.02, -0.1};
    Shot seen = scan(room_with_post, eye, 20000), hidden = scan(room, eye, 20000);
    for (int i = 0; i < 3 * seen.count; i += 3)
        if (hidden.numbers[i] != seen.numbers[i])
            for (int axis = 0; axis < 3; axis++)
                hidden.numbers[i + axis] = 0.95f * seen.frame.origin[axis] + 0.05f * seen.numbers[i + axis];
    hidden.frame.min_depth = 0.1f;
    Point *on_post = ARRAY(Point, 1000);
    int count = 0;
    keep_post(&seen, on_post, &count);
    for (Devices on = {0}; next_back_end(&on);) {
        Mapped mapped = forgetful_map(on.device);
        add_shot(&mapped, &seen);
        add_shot(&mapped, &hidden);
        cr_expect_lt(highest_field_at(&mapped, on_post, count), 0);
        mapped_close(&mapped);
    }
}

Test(remembering, scans_clear_what_a_camera_saw_but_not_a_table_that_they_graze)
{
    Box boxes[LENGTH(post_in_a_room)];
    memcpy(boxes, post_in_a_room, sizeof boxes);
    boxes[0] = (Box){{0, 0, -0.475f}, {0.4, 0.4, 0.001}};
    const Boxes with_table = {boxes, LENGTH(boxes)};
    Shot camera = look_down((Box[]){boxes[0], crate_box}, 2),
         sparse = scan(with_table, (Point){0.55, 0.3, -0.3}, 12000);
    Point *on_table = ARRAY(Point, PIXELS);
    int count = 0;
    for (int i = 0; i < camera.count; i++)
        if (distance_to_box(boxes, camera.points[i]) < 1e-6)
            on_table[count++] = camera.points[i];
    for (Devices on = {0}; next_device(&on);) {
        Mapped mapped = mapped_cube(on.device, LW_MAP_UNOBSERVED_FREE);
        add_shot(&mapped, &camera);
        add_frames(&mapped, sparse, 7);
        cr_expect_gt(field_at(&mapped, crate_top), 0.28 - 3.5 * TEST_VOXEL);
        cr_expect_lt(highest_field_at(&mapped, on_table, count), 0);
        mapped_close(&mapped);
    }
}

Test(remembering, scan_in_its_sensors_frame_frees_space_on_all_six_sides)
{
    Shot shot = scan(room, (Point){0, 0, 0}, 15000);
    random_pose(shot.frame.pose, 0);
    Motion into = inverse(motion_at(shot.frame.pose));
    for (int i = 0; i < shot.count; i++) {
        Point local = moved(into, shot.points[i]);
        memcpy(shot.numbers + 3 * i, (float[3]){local.x, local.y, local.z}, 3 * sizeof(float));
    }
    for (Devices on = {0}; next_device(&on);) {
        Mapped mapped = mapped_cube(on.device, 0);
        add_shot(&mapped, &shot);
        /* A cell that is near both the sensor and the floor may stay, since rays beside it end early. */
        for (int i = 0; i < shot.count; i += 47)
            if (norm(shot.points[i]) > 1.5)
                cr_assert_eq(cell_at(mapped.map, times(shot.points[i], 0.35 / norm(shot.points[i]))), LW_CELL_FREE);
        cr_expect_eq(cell_at(mapped.map, (Point){0.02, 0.02, -0.22}), LW_CELL_FREE);
        cr_expect_eq(cell_at(mapped.map, (Point){0.1, 0.1, -0.5}), LW_CELL_OCCUPIED);
        cr_expect_eq(cell_at(mapped.map, (Point){0.1, 0.1, -0.58}), LW_CELL_UNOBSERVED);
        mapped_close(&mapped);
    }
}

Test(remembering, millimetres_give_the_same_cells_as_metres)
{
    Shot shot = look_down((Box[]){floor_box, crate_box}, 2), whole = shot;
    uint16_t *millimetres = ARRAY(uint16_t, PIXELS);
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        millimetres[pixel] = (uint16_t)(1000 * shot.numbers[pixel]);
        shot.numbers[pixel] = 1e-3f * (float)millimetres[pixel];
    }
    whole.frame.depth = millimetres;
    whole.frame.depth_type = LW_UINT16;
    for (Devices on = {0}; next_back_end(&on);) {
        Mapped a = mapped_cube(on.device, 0), b = mapped_cube(on.device, 0);
        add_shot(&a, &shot);
        add_shot(&b, &whole);
        cr_expect_arr_eq(cells_of(a.map), cells_of(b.map), cell_count(a.map));
        cr_expect_eq(cell_at(b.map, crate_top), LW_CELL_OCCUPIED);
        OK(lw_map_reset(b.map, &last_error));
        cr_expect(cell_at(b.map, crate_top) == LW_CELL_UNOBSERVED && counts_of(b.map).frames == 0);
        mapped_close(&a);
        mapped_close(&b);
    }
}
