/* Refusals, memory, and maps in worlds. */
#include "sensors.h"

Test(calls, bad_grids_are_refused_by_name)
{
    LwDevice *cpu = cpu_with_threads(1);
#define GRID_REFUSED(words, ...) REFUSED(lw_map_create(cpu, LW_DEF(LwMapDef, __VA_ARGS__), &last_error), NULL, words)
#define SMALL .nx = 2, .ny = 2, .nz = 2
    GRID_REFUSED("limit of 2048", .nx = 2049, .ny = 1, .nz = 1, .voxel_size = 1);
    GRID_REFUSED("2^29", .nx = 1024, .ny = 1024, .nz = 513, .voxel_size = 1);
    GRID_REFUSED("grid is 2 x 0 x 2", .nx = 2, .nz = 2, .voxel_size = 1);
    GRID_REFUSED("voxel_size", SMALL, .voxel_size = NAN);
    GRID_REFUSED("pose[2]", SMALL, .voxel_size = 1, .pose = {0, 0, NAN});
    GRID_REFUSED("at most 250 voxels", SMALL, .voxel_size = 1, .max_distance = 251);
    GRID_REFUSED("frames_to_clear", SMALL, .voxel_size = 1, .frames_to_clear = 251);
    GRID_REFUSED("flags", SMALL, .voxel_size = 1, .flags = 2);
    lw_device_release(cpu);
}

Test(calls, bad_frames_are_refused_by_name_and_leave_the_map_as_it_was)
{
    const Shot seen = photograph((Boxes){(Box[]){floor_box, crate_box}, 2}, overhead, crate_top),
               image = photograph((Boxes){&floor_box, 1}, (Point){0.5, 0, 1}, crate_top),
               points = scan((Boxes){&floor_box, 1}, overhead, 100);
    for (Devices on = {0}; next_back_end(&on);) {
        Mapped mapped = mapped_cube(on.device, 0);
        add_shot(&mapped, &seen);
        const float *before = values_of(mapped.map);
        LwFrameDef frame;
#define FRAME_REFUSED(shot, change, words) \
    frame = (shot).frame;                  \
    frame.change;                          \
    REFUSED(lw_map_add_frame(mapped.map, &frame, &last_error), LW_ERROR_ARGUMENT, words)
        FRAME_REFUSED(image, width = 0, "positive width");
        FRAME_REFUSED(image, height = 20000, "limit");
        FRAME_REFUSED(image, width = WIDTH / 2, "size is 48 x 72");
        FRAME_REFUSED(image, depth = NULL, "depth is NULL");
        FRAME_REFUSED(image, fx = 0, "intrinsics");
        FRAME_REFUSED(image, fy = -90, "intrinsics");
        FRAME_REFUSED(image, cx = NAN, "intrinsics");
        FRAME_REFUSED(image, fx = 0.9f, "in pixels");
        FRAME_REFUSED(image, pose[4] = NAN, "pose[4]");
        FRAME_REFUSED(image, depth_type = LW_FLOAT16, "depth_type");
        FRAME_REFUSED(image, depth_scale = -1, "depth_scale");
        FRAME_REFUSED(image, min_depth = NAN, "min_depth");
        FRAME_REFUSED(image, padding = -1, "padding");
        FRAME_REFUSED(image, points = points.numbers, "not both");
        FRAME_REFUSED(image, origin[0] = 1, "are for points");
        FRAME_REFUSED(image, flags = LW_MAP_KEEP_OCCUPIED, "flags");
        FRAME_REFUSED(image, memory = 2, "memory");
        FRAME_REFUSED(points, point_count = 0, "point_count is 0");
        FRAME_REFUSED(points, origin[1] = INFINITY, "origin");
        FRAME_REFUSED(points, ray_gap = 2, "ray_gap");
        OK(lw_map_clear(mapped.map, NULL, &last_error));
        cr_expect(same_values(mapped.map, before) && counts_of(mapped.map).frames == 1);
        mapped_close(&mapped);
    }
}

Test(calls, memory_does_not_grow_over_ten_thousand_frames)
{
    LwDevice *cpu = cpu_with_threads(1);
    LwMap *map = lw_map_create(cpu, LW_DEF(LwMapDef, .nx = 4, .ny = 4, .nz = 4, .voxel_size = 0.1f), &last_error);
    float depth[8 * 8];
    LwFrameDef frame = {sizeof frame, depth, .width = 8, .height = 8, 8, 8, 3.5f, 3.5f};
    int64_t bytes = 0;
    for (int i = 0; i < 10000; i++) {
        for (int pixel = 0; pixel < LENGTH(depth); pixel++)
            depth[pixel] = (float)random_in(0.1, 0.5);
        random_pose(frame.pose, 0.3);
        OK(lw_map_add_frame(map, &frame, &last_error));
        bytes = i ? bytes : counts_of(map).bytes;
    }
    cr_expect(counts_of(map).bytes == bytes && counts_of(map).frames == 10000);
    lw_map_release(map);
    lw_device_release(cpu);
}

Test(calls, result_does_not_depend_on_the_number_of_threads)
{
    const Boxes scene = {(Box[]){floor_box, crate_box}, 2};
    const Shot shots[] = {photograph(scene, overhead, crate_top), scan(scene, (Point){0.3, 0.3, 0}, 70000)};
    const float *first = NULL;
    for (int threads = 1; threads <= 4; threads += 3) {
        LwDevice *cpu = cpu_with_threads(threads);
        Mapped mapped = mapped_cube(cpu, 0);
        add_shot(&mapped, shots);
        add_shot(&mapped, shots + 1);
        first = first ? first : values_of(mapped.map);
        cr_expect(same_values(mapped.map, first));
        mapped_close(&mapped);
        lw_device_release(cpu);
    }
}

Test(calls, each_environment_can_have_its_own_map_which_outlives_its_handle)
{
    const float spheres[2][4] = {{0.1f, 0, 0}, {0.1f, 0, 0}};
    for (Devices on = {0}; next_back_end(&on);) {
        LwWorld *world = lw_world_create(on.device, LW_DEF(LwWorldDef, .env_count = 2), &last_error);
        for (int env = 0; env < 2; env++) {
            Mapped mapped = mapped_cube(on.device, LW_MAP_UNOBSERVED_FREE);
            lw_obstacle_add_map(world, env, mapped.map, NULL, &last_error);
            OK(lw_world_commit(world, &last_error));
            OK(lw_map_add_frame(mapped.map, LW_DEF(LwFrameDef, .points = env ? spheres[0] : NULL, .point_count = env),
                                &last_error));
            mapped_close(&mapped);
        }
        LwCollisionBuffer *buffer = lw_buffer_create(
            world, LW_DEF(LwBufferDef, .spheres = spheres[0], .batch = 2, .batch_env_idx = (int32_t[]){0, 1}), NULL);
        OK(lw_query_collide(world, buffer, NULL, &last_error));
        cr_expect_arr_eq(lw_buffer_output(buffer, LW_CHECKER_COMBINED)->value, ((float[]){0, 1}), 2 * sizeof(float));
        lw_buffer_release(buffer);
        lw_world_release(world);
    }
}
