#include "sensors.h"

#include "support/query.h"

const Box floor_box = {{0, 0, -0.6f}, {3, 3, 0.1}}, crate_box = {{0.01f, 0.01f, -0.35f}, {0.12, 0.12, 0.16}};
const Point crate_top = {0.01, 0.01, -0.19}, overhead = {0.03, -0.1, 1.1};

static double first_hit(Boxes scene, Point eye, Point ray)
{
    double first = INFINITY;
    for (const Box *box = scene.items; box < scene.items + scene.count; box++) {
        Motion into = inverse(motion_at(box->pose));
        Point from = moved(into, eye), along = turned(into, ray);
        const double start[] = {from.x, from.y, from.z}, step[] = {along.x, along.y, along.z},
                     half[] = {box->half_size.x, box->half_size.y, box->half_size.z};
        double enters = 0, leaves = INFINITY;
        for (int axis = 0; axis < 3; axis++) {
            double a = (-half[axis] - start[axis]) / step[axis], b = (half[axis] - start[axis]) / step[axis];
            enters = fmax(enters, fmin(a, b));
            leaves = fmin(leaves, fmax(a, b));
        }
        first = enters > 0 && enters < leaves ? fmin(first, enters) : first;
    }
    return first;
}

double distance_to_box(const Box *box, Point point)
{
    Point local = moved(inverse(motion_at(box->pose)), point);
    return norm((Point){fmax(fabs(local.x) - box->half_size.x, 0), fmax(fabs(local.y) - box->half_size.y, 0),
                        fmax(fabs(local.z) - box->half_size.z, 0)});
}

Shot photograph(Boxes scene, Point eye, Point target)
{
    const float focal = 90, cx = 0.5f * (WIDTH - 1), cy = 0.5f * (HEIGHT - 1);
    Point ahead = minus(target, eye);
    Shot shot = {.numbers = ARRAY(float, PIXELS), .points = ARRAY(Point, PIXELS)};
    /* The shortest turn from z to the line of sight. */
    shot.frame = (LwFrameDef){sizeof(LwFrameDef),
                              shot.numbers,
                              .width = WIDTH,
                              .height = HEIGHT,
                              focal,
                              focal,
                              cx,
                              cy,
                              .pose = {eye.x, eye.y, eye.z, norm(ahead) + ahead.z, -ahead.y, ahead.x, 0}};
    Motion camera = motion_at(shot.frame.pose);
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < WIDTH; column++) {
            Point ray = turned(camera, (Point){((float)column - cx) / focal, ((float)row - cy) / focal, 1});
            double depth = first_hit(scene, eye, ray);
            shot.numbers[row * WIDTH + column] = (float)depth;
            if (isfinite(depth))
                shot.points[shot.count++] = plus(eye, times(ray, depth));
        }
    }
    return shot;
}

Shot scan(Boxes scene, Point eye, int count)
{
    Shot shot = {.numbers = ARRAY(float, 3 * count), .points = ARRAY(Point, count)};
    shot.frame =
        (LwFrameDef){sizeof(LwFrameDef), .points = shot.numbers, .point_count = count, .origin = {eye.x, eye.y, eye.z}};
    for (int i = 0; i < count; i++) {
        double z = 1 - (2 * i + 1.0) / count, around = i * M_PI * (3 - sqrt(5));
        Point ray = {sqrt(1 - z * z) * cos(around), sqrt(1 - z * z) * sin(around), z};
        double range = first_hit(scene, eye, ray);
        Point hit = plus(eye, times(ray, range));
        memcpy(shot.numbers + 3 * i, (float[3]){hit.x, hit.y, hit.z}, 3 * sizeof(float));
        if (isfinite(range))
            shot.points[shot.count++] = hit;
    }
    return shot;
}

Mapped mapped_open(LwDevice *device, const LwMapDef *def)
{
    Mapped mapped = {lw_map_create(device, def, &last_error), lw_world_create(device, NULL, &last_error)};
    cr_assert(lw_obstacle_add_map(mapped.world, 0, mapped.map, "map", &last_error) == 0, "%s", last_error.message);
    OK(lw_world_commit(mapped.world, &last_error));
    return mapped;
}

Mapped mapped_cube(LwDevice *device, uint32_t flags)
{
    return mapped_open(device,
                       LW_DEF(LwMapDef, .nx = 30, .ny = 30, .nz = 30, .voxel_size = TEST_VOXEL, .flags = flags));
}

void mapped_close(Mapped *mapped)
{
    lw_map_release(mapped->map);
    lw_world_release(mapped->world);
}

void add_shot(const Mapped *mapped, const Shot *shot)
{
    OK(lw_map_add_frame(mapped->map, &shot->frame, &last_error));
}

double field_at(const Mapped *mapped, Point point)
{
    return distance_at(mapped->world, (float)point.x, (float)point.y, (float)point.z);
}

double highest_field_at(const Mapped *mapped, const Point *points, int count)
{
    cr_assert(count > 0);
    float *spheres = ARRAY(float, 4 * count);
    for (int i = 0; i < count; i++)
        memcpy(spheres + 4 * i, (float[3]){points[i].x, points[i].y, points[i].z}, 3 * sizeof(float));
    SphereQuery query = query_of_spheres(spheres, count);
    const float *values = query_results(mapped->world, &query, QUERY_DISTANCE).view[0].value;
    double highest = -INFINITY;
    for (int i = 0; i < count; i++)
        highest = fmax(highest, values[i]);
    return highest;
}

size_t cell_count(const LwMap *map)
{
    const LwMapDef *grid = lw_map_info(map);
    return (size_t)grid->nx * (size_t)grid->ny * (size_t)grid->nz;
}

uint8_t *cells_of(LwMap *map)
{
    uint8_t *cells = ARRAY(uint8_t, cell_count(map));
    OK(lw_map_get_cells(map, cells, &last_error));
    return cells;
}

LwCell cell_at(LwMap *map, Point point)
{
    const LwMapDef *grid = lw_map_info(map);
    Point at = times(moved(inverse(motion_at(grid->pose)), point), 1.0 / grid->voxel_size);
    int i = (int)(at.x + 0.5 * grid->nx), j = (int)(at.y + 0.5 * grid->ny), k = (int)(at.z + 0.5 * grid->nz);
    return (LwCell)cells_of(map)[(i * grid->ny + j) * grid->nz + k];
}

size_t value_count(const LwMap *map)
{
    const LwVoxelsDef *field = lw_voxels_info(lw_map_field(map));
    return (size_t)field->nx * (size_t)field->ny * (size_t)field->nz;
}

float *values_of(const LwMap *map)
{
    float *values = ARRAY(float, value_count(map));
    OK(lw_voxels_get(lw_map_field(map), values, &last_error));
    return values;
}

bool same_values(const LwMap *map, const float *values)
{
    return memcmp(values_of(map), values, value_count(map) * sizeof(float)) == 0;
}

LwMapCounts counts_of(LwMap *map)
{
    LwMapCounts counts = {.size = sizeof counts};
    OK(lw_map_get_counts(map, &counts, &last_error));
    return counts;
}
