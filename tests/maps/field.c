/* The field's promises, against brute force. */
#include "sensors.h"
#include "support/query.h"

enum { PROBES = 1500 };

/* A map of any shape and pose, and a frame of points that were put in it. */
typedef struct Trial {
    LwMapDef def;
    Shot shot;
    int inside; /* the first points are in the grid, and the rest outside it */
} Trial;

/* Along one axis of a grid. Many lie just inside a cell's wall or the grid's, where the field has least to spare. */
static double random_place(int cells)
{
    int kind = random_below(4), wall = kind == 0 ? cells * random_below(2) : random_below(cells + 1);
    double place = kind == 3 ? random_in(0, cells) : wall + random_in(-0.01, 0.01);
    return fmin(fmax(place, 0.002), cells - 0.002) - 0.5 * cells;
}

static Trial random_trial(uint32_t flags)
{
    Trial trial = {{sizeof(LwMapDef), .flags = flags}};
    LwMapDef *def = &trial.def;
    def->nx = 1 + random_below(12);
    def->ny = 1 + random_below(12);
    def->nz = 1 + random_below(random_below(2) ? 6 : 70);
    def->voxel_size = (float)random_in(0.01, 0.1);
    def->max_distance = def->voxel_size * (float)random_in(0.3, 20);
    random_pose(def->pose, 1);
    trial.inside = 1 + random_below(12);
    int count = trial.inside + 3;
    Shot *shot = &trial.shot;
    *shot = (Shot){.numbers = ARRAY(float, 3 * count), .points = ARRAY(Point, count), .count = count};
    shot->frame = (LwFrameDef){sizeof(LwFrameDef), .points = shot->numbers, .point_count = count, .origin = {9, 9, 9}};
    for (int i = 0; i < count; i++) {
        Point place;
        place.x = random_place(def->nx);
        place.y = i < trial.inside ? random_place(def->ny) : 0.5 * def->ny + random_in(0.01, 2);
        place.z = random_place(def->nz);
        Point at = moved(motion_at(def->pose), times(place, def->voxel_size));
        memcpy(shot->numbers + 3 * i, (float[3]){at.x, at.y, at.z}, 3 * sizeof(float));
        shot->points[i] = point_at(shot->numbers + 3 * i);
    }
    return trial;
}

static double distance_to_points(const Point *points, int count, Point from)
{
    double least = INFINITY;
    for (int i = 0; i < count; i++)
        least = fmin(least, norm(minus(points[i], from)));
    return least;
}

static Box box_of(const LwMapDef *def)
{
    Box box = {.half_size = times((Point){def->nx, def->ny, def->nz}, 0.5 * def->voxel_size)};
    memcpy(box.pose, def->pose, sizeof box.pose);
    return box;
}

/* With unobserved space solid, all of it is cleared first, which leaves the promise the least room. */
static void check_trial(LwDevice *device, const Trial *trial)
{
    const LwMapDef *def = &trial->def;
    bool solid = !def->flags;
    Mapped mapped = mapped_open(device, def);
    const LwObstacleDef *all = LW_DEF(LwObstacleDef, .kind = LW_SPHERE, .radius = 50);
    OK(lw_map_clear(mapped.map, LW_DEF(LwClearDef, .shapes = LW_DEF(LwMapShapes, .obstacle = all)), &last_error));
    add_shot(&mapped, &trial->shot);
    cr_assert_eq(counts_of(mapped.map).points_fused, trial->inside);
    cr_assert_eq(counts_of(mapped.map).points_outside, 3);

    float *spheres = ARRAY(float, 4 * PROBES);
    for (int i = 0; i < PROBES; i++) {
        float *centre = spheres + 4 * i;
        random_point(centre, def->voxel_size * pow(10, random_in(-2, 2)));
        Point at = plus(point_at(centre), trial->shot.points[i % trial->shot.count]);
        memcpy(centre, (float[3]){at.x, at.y, at.z}, 3 * sizeof(float));
    }
    SphereQuery query = query_of_spheres(spheres, PROBES);
    const float *values = query_results(mapped.world, &query, QUERY_DISTANCE).view[0].value;
    Box grid = box_of(def);
    for (int i = 0; i < PROBES; i++) {
        Point probe = point_at(spheres + 4 * i);
        bool in_grid = distance_to_box(&grid, probe) == 0;
        double wanted =
            distance_to_points(trial->shot.points, solid && in_grid ? trial->shot.count : trial->inside, probe);
        if (values[i] > wanted + 2e-5)
            cr_assert_fail("the field is %g where a point is %g away", values[i], wanted);
        if (!solid && in_grid && values[i] < fmin(wanted, def->max_distance) - 3.5 * def->voxel_size)
            cr_assert_fail("the field is only %g where the nearest point is %g away", values[i], wanted);
    }
    cr_assert_lt(highest_field_at(&mapped, trial->shot.points, trial->inside), 0, "a measured point must collide");
    mapped_close(&mapped);
}

Test(field, is_never_above_the_distance_to_a_point_in_the_grid_or_beyond_it)
{
    for (Devices on = {0}; next_device(&on);) {
        for (int round = 0; round < 16; round++) {
            Trial trial = random_trial(round % 2 ? LW_MAP_UNOBSERVED_FREE : 0);
            check_trial(on.device, &trial);
        }
    }
}

static double gap_along(int corner, int cell)
{
    return corner <= cell ? cell - corner : corner - 1 - cell;
}

static double distance_to_solid_cells(const LwMapDef *def, const uint8_t *cells, int i, int j, int k)
{
    bool solid = !def->flags;
    double least = solid ? fmin(fmin(fmin(i, def->nx - i), fmin(j, def->ny - j)), fmin(k, def->nz - k)) : INFINITY;
    for (int cell = 0; cell < def->nx * def->ny * def->nz; cell++) {
        int row = cell / def->nz;
        if (cells[cell] == LW_CELL_OCCUPIED || (solid && cells[cell] == LW_CELL_UNOBSERVED))
            least = fmin(least, norm((Point){gap_along(i, row / def->ny), gap_along(j, row % def->ny),
                                             gap_along(k, cell % def->nz)}));
    }
    return least;
}

Test(field, is_the_exact_distance_to_the_solid_cells_less_a_constant)
{
    for (Devices on = {0}; next_device(&on);) {
        for (int round = 0; round < 6; round++) {
            Trial trial = random_trial(round % 2 ? LW_MAP_UNOBSERVED_FREE : 0);
            const LwMapDef *def = &trial.def;
            Mapped mapped = mapped_open(on.device, def);
            LwObstacleDef ball = {sizeof ball, .kind = LW_SPHERE, .radius = 6 * def->voxel_size};
            memcpy(ball.pose, def->pose, sizeof ball.pose);
            OK(lw_map_clear(mapped.map, LW_DEF(LwClearDef, .shapes = LW_DEF(LwMapShapes, .obstacle = &ball)),
                            &last_error));
            add_shot(&mapped, &trial.shot);
            const uint8_t *cells = cells_of(mapped.map);
            const float *value = values_of(mapped.map);
            for (int i = 0; i <= def->nx; i++)
                for (int j = 0; j <= def->ny; j++)
                    for (int k = 0; k <= def->nz; k++)
                        NEAR(*value++,
                             fmin((distance_to_solid_cells(def, cells, i, j, k) - sqrt(3) / 4) * def->voxel_size,
                                  def->max_distance),
                             2e-5);
            mapped_close(&mapped);
        }
    }
}

Test(field, unobserved_space_is_solid_by_default_and_seen_space_is_not)
{
    const Box scene[] = {floor_box, {{0, 0, 0}, {0.2, 0.2, 0.01}}};
    const Point in_view = {0, 0, 0.3}, under_the_shelf = {0, 0, -0.25}, out_of_view = {0.5, 0.5, 0.5};
    Shot shot = photograph((Boxes){scene, 2}, overhead, crate_top);
    for (Devices on = {0}; next_device(&on);) {
        Mapped solid = mapped_cube(on.device, 0), open = mapped_cube(on.device, LW_MAP_UNOBSERVED_FREE);
        cr_expect_lt(field_at(&solid, in_view), 0);
        NEAR(field_at(&open, in_view), 0.3, 1e-6);
        add_shot(&solid, &shot);
        add_shot(&open, &shot);
        cr_expect_gt(field_at(&solid, in_view), 0.1);
        cr_expect_lt(field_at(&solid, under_the_shelf), 0);
        cr_expect_lt(field_at(&solid, out_of_view), 0);
        cr_expect_gt(field_at(&open, under_the_shelf), 0.15);
        cr_expect_gt(field_at(&open, out_of_view), 0.15);
        mapped_close(&solid);
        mapped_close(&open);
    }
}

static void count_warning(void *count, const char *message)
{
    cr_expect(strstr(message, "outside the map's grid"), "%s", message);
    ++*(int *)count;
}

Test(field, points_outside_the_grid_are_counted_and_warned_of_once)
{
    const float points[] = {0.1f, 0, 0, 0.7f, 0, 0, NAN, 0, 0};
    for (Devices on = {0}; next_back_end(&on);) {
        Mapped mapped = mapped_cube(on.device, LW_MAP_UNOBSERVED_FREE);
        int warnings = 0;
        for (int count = 1; count <= 3; count++) {
            OK(lw_map_add_frame(mapped.map,
                                LW_DEF(LwFrameDef, .points = points, .point_count = count, .warn = count_warning,
                                       .warn_context = &warnings),
                                &last_error));
            cr_expect_eq(warnings, count > 1);
        }
        LwMapCounts counts = counts_of(mapped.map);
        cr_expect(counts.frames == 3 && counts.points_fused == 3 && counts.points_outside == 2);
        mapped_close(&mapped);
    }
}
