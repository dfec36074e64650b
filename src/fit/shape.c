#include "fit/shape.h"

#include "base/pose.h"
#include "world/kinds.h"

/* In the obstacle's own frame. */
static Aabb own_box(LwObstacleDef solid)
{
    static const Float3 axes[3] = {{1.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}, {0.0f, 0.0f, 1.0f}};
    memset(solid.pose, 0, sizeof solid.pose);
    return obstacle_bounds(&solid, axes);
}

static LwStatus check_can_be_fitted(uint32_t kind, LwError *error)
{
    const LwKindInfo *info = lw_kind_info(kind); /* lw_obstacle_add refuses an unknown kind */
    if (info && !(info->traits & LW_TRAIT_BOUNDED))
        return FAIL_ARGUMENT(error, "an obstacle of kind %s has no bounds; only one that has can be fitted",
                             info->name);
    if (info && !(info->traits & LW_TRAIT_EXACT))
        return FAIL_ARGUMENT(error, "an obstacle of kind %s has no exact surface; only one that has can be fitted",
                             info->name);
    return LW_OK;
}

static LwStatus add_solid(Shape *shape, LwObstacleDef solid, Aabb *box, LwError *error)
{
    TRY(check_can_be_fitted(solid.kind, error));
    int32_t slot = lw_obstacle_add(shape->world, VIEW_SOLID, &solid, error);
    if (slot < 0)
        return error->status;
    TRY(lw_obstacle_get(shape->world, VIEW_SOLID, slot, &solid, error)); /* with its defaults filled in */
    bool convex = lw_kind_info(solid.kind)->traits & LW_TRAIT_CONVEX, hollow = solid.flags & LW_OBSTACLE_NOT_SOLID;
    if (solid.mesh && !convex && !hollow && lw_mesh_info(solid.mesh)->boundary_edge_count) {
        solid.flags |= LW_OBSTACLE_NOT_SOLID;
        shape->open = true;
    }
    Aabb own = own_box(solid);
    if (own.low.x > own.high.x)
        return FAIL_ARGUMENT(error, "the obstacle is empty, so there is nothing to fit");
    for (int i = 0; i < 8; i++) {
        Float3 corner = {i & 1 ? own.high.x : own.low.x, i & 2 ? own.high.y : own.low.y,
                         i & 4 ? own.high.z : own.low.z};
        Float3 at = pose_place(pose_from_floats(solid.pose), corner);
        *box = aabb_join(*box, (Aabb){at, at});
        shape->rounding = larger(shape->rounding, 1e-5f * (float3_length(corner) + float3_length(at)));
    }
    View piece = convex && !hollow ? lw_world_add_env(shape->world, error) : VIEW_MESHES;
    shape->view_count = lw_world_env_count(shape->world);
    TRY(lw_obstacle_set(shape->world, piece, slot, &solid, error));
    return lw_obstacle_set(shape->world, VIEW_COVERED, slot, &solid, error);
}

LwStatus shape_create(const LwObstacleDef *solids, size_t count, Shape *shape, LwError *error)
{
    LwError own = {0};
    error = error ? error : &own;
    /* INSTRUCTION_SET is the plainest in the build, so that the spheres do not depend on the machine's best. */
    LwDevice *device =
        lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu", .instruction_set = INSTRUCTION_SET, .threads = 1), error);
    *shape =
        (Shape){lw_world_create(device, LW_DEF(LwWorldDef, .env_count = FIRST_CONVEX_VIEW), error), .rounding = 1e-9f};
    lw_device_release(device);
    if (!shape->world)
        return error->status;
    Aabb box = aabb_empty();
    for (size_t i = 0; i < count; i++)
        TRY(add_solid(shape, solids[i], &box, error));
    shape->bound = (Ball){aabb_centre(box), 0.5f * float3_length(aabb_size(box)) + shape->rounding};
    return lw_world_commit(shape->world, error);
}

void shape_free(Shape *shape)
{
    lw_buffer_release(shape->buffer);
    lw_world_release(shape->world);
}

enum { BATCH = 512 };

static bool ask_batch(Shape *shape, View view, Sample *samples, size_t count)
{
    if (shape->cancelled && atomic_load_explicit(shape->cancelled, memory_order_relaxed))
        return false;
    Ball points[BATCH];
    for (size_t i = 0; i < count; i++)
        points[i] = (Ball){samples[i].at, 0.0f};
    LwBufferDef def = {sizeof def, (const float *)points, 1, 1, (int64_t)count, .batch_env_idx = &view};
    if (!shape->buffer)
        shape->buffer = lw_buffer_create(shape->world, &def, NULL);
    if (lw_buffer_bind(shape->buffer, &def, NULL) != LW_OK ||
        lw_query_distance(shape->world, shape->buffer, NULL, NULL) != LW_OK)
        return false;
    const LwOutput *output = lw_buffer_output(shape->buffer, LW_CHECKER_COMBINED);
    for (size_t i = 0; i < count; i++) {
        samples[i].distance = output->value[i];
        samples[i].gradient = float3_at(output->gradient + 3 * i);
    }
    return true;
}

bool shape_ask(Shape *shape, View view, Samples *samples)
{
    for (size_t done = 0; done < samples->count; done += BATCH)
        if (!ask_batch(shape, view, samples->items + done,
                       samples->count - done < BATCH ? samples->count - done : BATCH))
            return false;
    return true;
}

float cells_start(const Shape *shape, float margin, float finest, Samples *cells)
{
    float side = finest;
    while (side < 2.0f * (shape->bound.radius + margin))
        side *= 2.0f;
    cells->count = 0;
    return LIST_PUSH(cells, (Sample){shape->bound.centre}) ? side : 0.0f;
}

bool cells_split(Samples *cells, float side)
{
    /* Orthonormal, and askew, so that rows of cells do not line up with the faces of boxes. */
    static const Float3 axes[3] = {
        {6.0f / 7, 3.0f / 7, 2.0f / 7}, {-2.0f / 7, 6.0f / 7, -3.0f / 7}, {-3.0f / 7, 2.0f / 7, 6.0f / 7}};
    if (!LIST_RESERVE(cells, 8 * cells->count))
        return false;
    Float3 offsets[8] = {0};
    for (int child = 0; child < 8; child++)
        for (int axis = 0; axis < 3; axis++)
            offsets[child] = float3_step(offsets[child], axes[axis], (child >> axis & 1 ? 0.5f : -0.5f) * side);
    cells->count *= 8;
    for (size_t i = cells->count; i--;)
        cells->items[i].at = float3_add(cells->items[i / 8].at, offsets[i % 8]);
    return true;
}
