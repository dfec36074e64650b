/* A map keeps the worlds that it has made for shapes, so that the same robot costs nothing more in the next frame. */
#include "map/shapes.h"

/* Beyond this many, the set that was used longest ago makes way for a new one. */
enum { KEPT_SETS = 2 * MOST_CHAINED_SHAPES };

void shape_set_free(LwDevice *device, ShapeSet *set)
{
    lw_buffer_release(set->buffer);
    lw_robot_buffer_release(set->kinematics);
    lw_world_release(set->world);
    area_free(device, set->area.memory);
    free(set->shapes.items);
    free(set);
}

static LwStatus upload_mounts(LwDevice *device, ShapeSet *set, LwError *error)
{
    const LwRobotInfo *robot = lw_robot_info(set->robot);
    size_t count = set->shapes.count, used = 0, pose_bytes = 7 * sizeof(float);
    uint64_t mounts_at = take_room(&used, count * sizeof(MapMount)), poses_at = take_room(&used, count * pose_bytes),
             links_at = take_room(&used, (size_t)robot->link_count * pose_bytes),
             config_at = take_room(&used, (size_t)robot->joint_count * sizeof(float)),
             base_at = take_room(&used, pose_bytes);
    TRY(area_allocate(device, &set->area, used, error));
    char *memory = set->area.memory;
    set->link_poses = (float *)(memory + links_at);
    set->staged_config = (float *)(memory + config_at);
    set->staged_base_pose = (float *)(memory + base_at);
    set->mounts = (MapMounts){(MapMount *)(memory + mounts_at), set->link_poses, (float *)(memory + poses_at)};

    MapMount *mounts = NEW_ARRAY(MapMount, count);
    if (!mounts)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        mounts[i].link = (int32_t)set->shapes.items[i].link;
        memcpy(mounts[i].pose, set->shapes.items[i].def.pose, pose_bytes);
    }
    LwStatus status = device_copy(device, memory + mounts_at, mounts, count * sizeof *mounts, error);
    free(mounts);
    return status;
}

/* `error` is not NULL. */
static LwStatus fill(LwDevice *device, const Shapes *shapes, ShapeSet *set, LwError *error)
{
    if (!LIST_RESERVE(&set->shapes, shapes->count))
        return FAIL_MEMORY(error);
    memcpy(set->shapes.items, shapes->items, shapes->count * sizeof(Shape));
    set->shapes.count = shapes->count;
    set->world = lw_world_create(device, NULL, error);
    for (size_t i = 0; i < shapes->count; i++)
        if (lw_obstacle_add(set->world, 0, &shapes->items[i].def, error) < 0)
            return error->status;
    TRY(lw_world_commit(set->world, error));
    if (!(set->buffer = lw_buffer_create(set->world, NULL, error)))
        return error->status;
    if (!set->robot)
        return LW_OK;
    if (!(set->kinematics = lw_robot_buffer_create(set->robot, NULL, error)))
        return error->status;
    return upload_mounts(device, set, error);
}

/* Frees the set that was used longest ago, of those that nothing can be using. */
static void make_way(LwMap *map)
{
    ShapeSet **sets = map->shape_sets.items, **oldest = NULL;
    for (ShapeSet **set = sets; set < sets + map->shape_sets.count; set++)
        if (!(*set)->in_graphs && (*set)->last_change < (oldest ? (*oldest)->last_change : map->changes))
            oldest = set;
    if (!oldest)
        return;
    shape_set_free(map->device, *oldest);
    *oldest = sets[--map->shape_sets.count];
}

static LwStatus add_set(Change *change, LwRobot *robot, const Shapes *shapes, ShapeSet **result, LwError *error)
{
    LwMap *map = change->map;
    if (map->shape_sets.count >= KEPT_SETS && !change->capturing)
        make_way(map);
    ShapeSet *set = LIST_RESERVE(&map->shape_sets, map->shape_sets.count + 1) ? NEW(ShapeSet) : NULL;
    if (!set)
        return FAIL_MEMORY(error);
    set->robot = robot;
    LwError cause = {0};
    LwStatus status = fill(map->device, shapes, set, &cause);
    if (status != LW_OK) {
        shape_set_free(map->device, set);
        return FAIL(error, status, "%s", cause.message);
    }
    *result = map->shape_sets.items[map->shape_sets.count++] = set;
    return LW_OK;
}

/* A set keeps its robot and its meshes alive, so the same address is the same handle. */
static bool has_shapes(const ShapeSet *set, const LwRobot *robot, const Shapes *shapes)
{
    return set->robot == robot && set->shapes.count == shapes->count &&
           memcmp(set->shapes.items, shapes->items, shapes->count * sizeof(Shape)) == 0;
}

LwStatus shape_set_get(Change *change, LwRobot *robot, const Shapes *shapes, ShapeSet **result, LwError *error)
{
    LwMap *map = change->map;
    ShapeSet *found = NULL;
    for (size_t i = 0; !found && i < map->shape_sets.count; i++)
        if (map->shape_sets.items[i]->last_change != map->changes &&
            has_shapes(map->shape_sets.items[i], robot, shapes))
            found = map->shape_sets.items[i];
    if (!found)
        TRY(add_set(change, robot, shapes, &found, error));
    found->last_change = map->changes;
    found->in_graphs |= change->capturing;
    *result = found;
    return LW_OK;
}
