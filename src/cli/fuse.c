/* leeway fuse */
#include "cli/field_files.h"
#include "cli/frame_files.h"
#include "cli/map_files.h"
#include "cli/robot_model.h"

#include <math.h>

typedef struct FuseOptions {
    RobotOptions base;
    GridOptions grid;
    const char *intrinsics, *unobserved, *from, *robot, *configs;
    float depth_scale, min_depth, max_depth, ray_gap, padding;
    int64_t frames_to_clear;
    bool points;
} FuseOptions;

typedef struct Fusion {
    const FuseOptions *options;
    LwMap *map;
    LwRobot *robot;
    Input poses, configs;
    LwFrameDef frame; /* what all frames share */
    int64_t frames;   /* so far */
    LIST(float) numbers, config;
} Fusion;

/* ---- Setting up ---- */

static LwStatus check_options(const FuseOptions *options, LwError *error)
{
    const GridOptions *grid = &options->grid;
    if (options->from && (grid->cells || grid->centre || grid->voxel_size != 0.0f || grid->max_distance != 0.0f ||
                          options->unobserved || options->frames_to_clear))
        return FAIL_ARGUMENT(error, "--from brings its own grid and settings; leave out the options that give them");
    if ((!options->from && (!grid->cells || grid->voxel_size == 0.0f)) || !options->base.common.out)
        return FAIL_ARGUMENT(error, "give --cells, --voxel-size and --out; see leeway fuse --help");
    if (!options->intrinsics == !options->points)
        return FAIL_ARGUMENT(error, "give --intrinsics for depth images, or --points for scans");
    if (!options->robot != !options->configs ||
        ((options->padding != 0.0f || has_model_options(&options->base)) && !options->robot))
        return FAIL_ARGUMENT(error, "to take a robot out of the frames, give both --robot and --configs");
    return LW_OK;
}

static LwStatus open_map(Fusion *fusion, LwDevice *device, LwError *error)
{
    const FuseOptions *options = fusion->options;
    if (options->from) {
        fusion->map = lw_map_load(device, options->from, error);
        return fusion->map ? LW_OK : error->status;
    }
    Field grid;
    TRY(field_from_options(&options->grid, &grid, error));
    bool is_free = options->unobserved && strcmp(options->unobserved, "free") == 0;
    LwMapDef def = {sizeof def,
                    grid.cells[0],
                    grid.cells[1],
                    grid.cells[2],
                    grid.voxel_size,
                    .max_distance = options->grid.max_distance,
                    .frames_to_clear = (int32_t)options->frames_to_clear,
                    .flags = is_free ? LW_MAP_UNOBSERVED_FREE : 0};
    memcpy(def.pose, grid.pose, sizeof def.pose);
    fusion->map = lw_map_create(device, &def, error);
    return fusion->map ? LW_OK : error->status;
}

/* An array with a row of `width` numbers for each frame. */
static LwStatus check_rows(const Input *input, int64_t width, LwError *error)
{
    const Array *array = &input->array;
    if (array->axes < 1 || array->axes > 2 || array->shape[array->axes - 1] != width)
        return FAIL_INPUT(error, "%s: has shape %s; it must be [frames, %lld]", input->name,
                          shape_text(array->shape, array->axes).text, (long long)width);
    return LW_OK;
}

static int64_t row_count(const Input *input)
{
    return input->array.axes == 2 ? input->array.shape[0] : 1;
}

static LwStatus open_robot(Fusion *fusion, LwDevice *device, LwError *error)
{
    const FuseOptions *options = fusion->options;
    LwModel *model = NULL;
    if (load_model(&options->base, options->robot, &model, error) == LW_OK)
        fusion->robot = lw_robot_create(device, model, NULL, error);
    lw_model_release(model);
    if (!fusion->robot)
        return error->status;
    const LwRobotInfo *robot = lw_robot_info(fusion->robot);
    TRY(configs_open(options->configs, robot, false, &fusion->configs, error));
    TRY(check_rows(&fusion->configs, robot->joint_count, error));
    if (row_count(&fusion->configs) != row_count(&fusion->poses))
        return FAIL_INPUT(error, "%s: has %lld configurations, but there are %lld poses", fusion->configs.name,
                          (long long)row_count(&fusion->configs), (long long)row_count(&fusion->poses));
    fusion->config.count = (size_t)robot->joint_count;
    return LIST_RESERVE(&fusion->config, fusion->config.count) ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus set_up(Fusion *fusion, LwDevice *device, LwError *error)
{
    const FuseOptions *options = fusion->options;
    double lens[4] = {0.0};
    if (options->intrinsics)
        TRY(parse_numbers("--intrinsics", options->intrinsics, lens, 4, error));
    fusion->frame = (LwFrameDef){sizeof(LwFrameDef),
                                 .fx = (float)lens[0],
                                 .fy = (float)lens[1],
                                 .cx = (float)lens[2],
                                 .cy = (float)lens[3],
                                 .ray_gap = options->ray_gap,
                                 .min_depth = options->min_depth,
                                 .max_depth = options->max_depth,
                                 .padding = options->padding,
                                 .flags = LW_MAP_DEFER_FIELD,
                                 .warn = print_warning};
    TRY(poses_open(options->base.common.files.items[options->base.common.files.count - 1], &fusion->poses, error));
    TRY(check_rows(&fusion->poses, 7, error));
    TRY(open_map(fusion, device, error));
    return options->robot ? open_robot(fusion, device, error) : LW_OK;
}

/* ---- Frames ---- */

/* Reads a frame into fusion->numbers, and describes it. */
static LwStatus read_frame(Fusion *fusion, const FrameFile *file, int64_t index, LwFrameDef *frame, LwError *error)
{
    int64_t count = file->rows * file->columns;
    if (!LIST_RESERVE(&fusion->numbers, (size_t)count))
        return FAIL_MEMORY(error);
    float *numbers = fusion->numbers.items, given = fusion->options->depth_scale;
    float scale = given != 0.0f ? given : file->input.array.type.kind == 'f' ? 1.0f : 1e-3f;
    TRY(input_floats(&file->input, index * count, count, numbers, error));
    if (!fusion->options->points) {
        frame->depth = numbers;
        frame->depth_scale = scale;
        return LW_OK;
    }
    for (int64_t i = 0; i < 3 * file->rows; i++)
        numbers[i] = scale * numbers[i / 3 * file->columns + i % 3];
    frame->points = numbers;
    frame->point_count = file->rows;
    return LW_OK;
}

static LwStatus read_pose(const Fusion *fusion, float pose[7], LwError *error)
{
    const Input *poses = &fusion->poses;
    if (fusion->frames == row_count(poses))
        return FAIL_INPUT(error, "%s: has %lld poses, but there are more frames", poses->name,
                          (long long)fusion->frames);
    array_to_floats(&poses->array, 7 * fusion->frames, 7, pose);
    float turn = fabsf(pose[3]) + fabsf(pose[4]) + fabsf(pose[5]) + fabsf(pose[6]);
    if (!isfinite(pose[0] + pose[1] + pose[2] + turn) || turn == 0.0f)
        return FAIL_INPUT(error, "%s: pose %lld has %s", poses->name, (long long)fusion->frames,
                          turn == 0.0f ? "a quaternion of zeros" : "a NaN or an infinity; it must be finite");
    return LW_OK;
}

static LwStatus fuse_frame(Fusion *fusion, const FrameFile *file, int64_t index, LwError *error)
{
    LwFrameDef frame = fusion->frame;
    LwMapShapes robot = {sizeof robot, fusion->robot, fusion->config.items};
    TRY(read_pose(fusion, frame.pose, error));
    TRY(read_frame(fusion, file, index, &frame, error));
    if (fusion->robot) {
        int64_t joints = (int64_t)fusion->config.count;
        array_to_floats(&fusion->configs.array, joints * fusion->frames, joints, fusion->config.items);
        frame.exclude = &robot;
    }
    LwStatus status = lw_map_add_frame(fusion->map, &frame, error);
    if (status != LW_OK)
        error_add_place(error, "%s: frame %lld", file->input.name, (long long)index);
    fusion->frames++;
    return status;
}

static LwStatus fuse_file(Fusion *fusion, const FrameFile *file, LwError *error)
{
    LwFrameDef *frame = &fusion->frame;
    if (frame->width && (frame->width != file->columns || frame->height != file->rows))
        return FAIL_INPUT(error, "%s: its image size is %lld x %lld, but that of the frames before it is %d x %d",
                          file->input.name, (long long)file->columns, (long long)file->rows, frame->width,
                          frame->height);
    if (!fusion->options->points) {
        frame->width = (int32_t)file->columns;
        frame->height = (int32_t)file->rows;
    }
    for (int64_t index = 0; index < file->frames; index++)
        TRY(fuse_frame(fusion, file, index, error));
    return LW_OK;
}

static LwStatus fuse_files(Fusion *fusion, LwError *error)
{
    const Texts *paths = &fusion->options->base.common.files;
    double started = seconds_now();
    LwStatus status = LW_OK;
    for (size_t i = 0; status == LW_OK && i + 1 < paths->count; i++) {
        FrameFile file;
        status = frame_file_open(paths->items[i], fusion->options->points, &file, error);
        if (status == LW_OK)
            status = fuse_file(fusion, &file, error);
        frame_file_close(&file);
        show_progress(started, (double)(i + 1) / (double)paths->count);
    }
    show_progress(started, 1.0);
    TRY(status);
    if (fusion->frames != row_count(&fusion->poses))
        return FAIL_INPUT(error, "%s: has %lld poses, but there are %lld frames", fusion->poses.name,
                          (long long)row_count(&fusion->poses), (long long)fusion->frames);
    return lw_map_clear(fusion->map, NULL, error);
}

static LwStatus fuse(Fusion *fusion, LwDevice *device, LwError *error)
{
    TRY(set_up(fusion, device, error));
    TRY(fuse_files(fusion, error));
    return map_write_and_describe(fusion->map, fusion->options->base.common.out, error);
}

static LwStatus run_fuse(const Options *common, LwError *error)
{
    Fusion fusion = {(const FuseOptions *)common};
    TRY(check_options(fusion.options, error));
    LwWorld *empty = NULL;
    LwDeviceInfo device;
    LwStatus status = load_world(common, NULL, 0, &empty, &device, error);
    if (status == LW_OK)
        status = fuse(&fusion, lw_world_device(empty), error);
    lw_world_release(empty);
    lw_map_release(fusion.map);
    lw_robot_release(fusion.robot);
    input_close(&fusion.poses);
    input_close(&fusion.configs);
    free(fusion.numbers.items);
    free(fusion.config.items);
    return status;
}

#define AT(field) offsetof(FuseOptions, field)

// clang-format off
static const Option fuse_options[] = {
    {"--intrinsics", "FX,FY,CX,CY", TEXT, AT(intrinsics), "the camera's, in pixels"},
    GRID_OPTIONS(FuseOptions),
    {"--unobserved", "solid|free", CHOICE, AT(unobserved), "space that no frame has seen (default solid)"},
    {"--max-distance", "M", POSITIVE, AT(grid.max_distance), "the field's greatest value (default 0.3)"},
    {"--frames-to-clear", "N", COUNT, AT(frames_to_clear), "an occupied cell is free once N frames see past it (default 7)"},
    {"--from", "MAP", TEXT, AT(from), "go on from a saved map, in place of the six options above"},
    {"--depth-scale", "M", POSITIVE, AT(depth_scale), "metres for each unit (default 1 for floats, 0.001 for integers)"},
    {"--min-depth", "M", NOT_NEGATIVE, AT(min_depth), "a smaller depth measures nothing"},
    {"--max-depth", "M", POSITIVE, AT(max_depth), "a greater depth measures nothing"},
    {"--points", "", FLAG, AT(points), "DEPTH is scans, [frames, points, 3], in the sensor's frame"},
    {"--ray-gap", "RAD", POSITIVE, AT(ray_gap), "scans: the angle between neighbouring rays (default 0.035)"},
    {"--robot", "FILE", TEXT, AT(robot), "take this robot out of the frames"},
    MODEL_OPTIONS,
    {"--configs", "FILE", TEXT, AT(configs), "[frames, joints]: where the robot is in each"},
    {"--padding", "M", POSITIVE, AT(padding), "take out the points this near to the robot (default 0.02)"},
    {0},
};
// clang-format on

const Command fuse_command = {
    .name = "fuse",
    .arguments = "DEPTH... POSES",
    .purpose = "Fuse depth frames into a voxel field",
    .examples =
        "leeway fuse depth.npy poses.npy --intrinsics 525,525,319.5,239.5 --cells 128,128,128 --voxel-size 0.02 "
        "--out fused\n"
        "leeway fuse frames/*.png poses.csv --intrinsics 525,525,319.5,239.5 --from fused/map.lwmap --out later\n",
    .letter = 'b', /* it takes the same common options as bake */
    .fewest_files = 2,
    .most_files = SIZE_MAX,
    .run = run_fuse,
    .options = fuse_options,
    .options_size = sizeof(FuseOptions),
};
