/* The shapes that a picture shows, given or from a robot, with their clearances. */
#include "render/picture.h"
#include "world/kinds.h"

#define FARTHEST 1e6f      /* metres; a shape beyond this is a mistake, and would shrink the rest to nothing */
#define PLACE_RADIUS 0.02f /* metres: of the ring that shows a solid's hidden collision */

static LwStatus add_shape(Picture *picture, DrawnShape shape, LwError *error)
{
    const float numbers[] = {shape.centre.x, shape.centre.y, shape.centre.z, shape.radius};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!(fabsf(numbers[i]) < FARTHEST)) {
            picture->report.unusable_count++;
            return LW_OK;
        }
    return shape.radius < 0.0f || LIST_PUSH(&picture->shapes, shape) ? LW_OK : FAIL_MEMORY(error);
}

LwStatus picture_add_sphere(Picture *picture, const float sphere[4], float clearance, bool measured, LwError *error)
{
    return add_shape(picture, (DrawnShape){float3_at(sphere), sphere[3], clearance, measured, -1}, error);
}

LwStatus picture_add_solid(Picture *picture, const LwObstacleDef *solid, float clearance, Float3 place, LwError *error)
{
    LwObstacleDef loose = *solid; /* as an obstacle that belongs to nothing */
    loose.name = loose.link = NULL;
    loose.touch_links = NULL;
    loose.touch_link_count = 0;
    loose.padding = 0.0f;
    if (!LIST_PUSH(&picture->solids, loose))
        return FAIL_MEMORY(error);
    const Basis axes = WORLD_BASIS;
    if (isnan(place.x))
        place = aabb_centre(obstacle_bounds(&loose, (Float3[]){axes.right, axes.up, axes.back}));
    return add_shape(picture, (DrawnShape){place, PLACE_RADIUS, clearance, true, (int32_t)picture->solids.count - 1},
                     error);
}

static LwStatus measure_clearances(Picture *picture, LwError *error)
{
    LwRenderReport *report = &picture->report;
    report->sphere_count = (int64_t)picture->shapes.count;
    report->least_clearance = INFINITY;
    for (size_t first = 0; first < picture->shapes.count; first += PROBE_SIZE) {
        DrawnShape *shapes = picture->shapes.items + first;
        int count = picture->shapes.count - first < PROBE_SIZE ? (int)(picture->shapes.count - first) : PROBE_SIZE;
        for (int i = 0; i < count; i++)
            probe_put(picture->probe, i, shapes[i].centre, shapes[i].radius);
        TRY(probe_measure(picture->probe, count, INFINITY, error));
        for (int i = 0; i < count; i++) {
            if (!shapes[i].measured)
                shapes[i].clearance = fminf(shapes[i].clearance, picture->probe->distances[i]);
            report->colliding_count += shapes[i].clearance < 0.0f;
            report->least_clearance = fminf(report->least_clearance, shapes[i].clearance);
        }
    }
    return LW_OK;
}

LwStatus picture_add_shapes(Picture *picture, LwError *error)
{
    const LwRenderDef *def = picture->def;
    for (int64_t i = 0; i < def->sphere_count; i++)
        TRY(picture_add_sphere(picture, def->spheres + 4 * i, INFINITY, false, error));
    TRY(def->robot ? picture_add_robot(picture, error) : LW_OK);
    return measure_clearances(picture, error);
}

void picture_frame(Picture *picture, Basis axes)
{
    Aabb shapes = aabb_empty();
    for (size_t i = 0; i < picture->shapes.count; i++) {
        const DrawnShape *shape = picture->shapes.items + i;
        Float3 centre = basis_project(axes, shape->centre);
        shapes = aabb_join(shapes, shape->solid < 0 ? aabb_grown((Aabb){centre, centre}, shape->radius)
                                                    : obstacle_bounds(picture->solids.items + shape->solid,
                                                                      (Float3[]){axes.right, axes.up, axes.back}));
    }
    Aabb all = aabb_join(shapes, enabled_obstacle_bounds(picture->world, axes));
    if (aabb_is_empty(all))
        all = aabb_grown((Aabb){0}, 1.0f);
    /* From a zoom of 1 to one of 2, the middle of the picture moves to that of the shapes. */
    const float zoom = picture->def->zoom > 0.0f ? fmaxf(picture->def->zoom, 0.01f) : 1.0f;
    Float3 to_shapes = float3_sub(aabb_centre(aabb_is_empty(shapes) ? all : shapes), aabb_centre(all));
    Float3 centre = float3_step(aabb_centre(all), to_shapes, unit_clamp(2.0f - 2.0f / zoom));
    Float3 half = float3_scale(aabb_size(all), 0.5f / zoom);
    picture->camera = camera_fit(axes, (Aabb){float3_sub(centre, half), float3_add(centre, half)},
                                 picture->canvas.width, picture->canvas.height);
}
