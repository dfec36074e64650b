#include "map/shapes.h"

#include "base/def.h"
#include "base/pose.h"
#include "robot/robot.h"
#include "world/world.h"

/* ---- Listing shapes ---- */

/* What only says how queries treat an obstacle is left out. An obstacle that is switched off still has a shape. */
static LwStatus add_shape(Shapes *shapes, LwObstacleDef def, int32_t link, LwError *error)
{
    def.name = def.link = NULL;
    def.touch_links = NULL;
    def.touch_link_count = 0;
    def.groups = 0;
    def.padding = 0.0f;
    def.flags &= ~(uint32_t)LW_OBSTACLE_DISABLED;
    pose_to_floats(pose_from_floats(def.pose), def.pose);
    return LIST_PUSH(shapes, (Shape){def, link}) ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus list_held_objects(const LwMapShapes *given, Shapes *shapes, LwError *error)
{
    TRY(world_check_env(given->world, given->env, error));
    for (int32_t slot = -1; (slot = lw_obstacle_next(given->world, given->env, slot)) >= 0;) {
        LwObstacleDef def = {.size = sizeof def};
        TRY(lw_obstacle_get(given->world, given->env, slot, &def, error));
        if (!def.link || def.flags & LW_OBSTACLE_DISABLED)
            continue;
        int32_t link = lw_robot_find_link(given->robot, def.link, error);
        if (link < 0) {
            error_add_place(error, "the held object in slot %d", slot);
            return LW_ERROR_ARGUMENT;
        }
        TRY(add_shape(shapes, def, link, error));
    }
    return LW_OK;
}

static LwStatus list_robot(const LwMapShapes *given, Shapes *shapes, LwError *error)
{
    const LwRobotInfo *robot = lw_robot_info(given->robot);
    for (int32_t i = 0; i < robot->sphere_count; i++) {
        const float *sphere = robot->spheres + 4 * i;
        LwObstacleDef def = {sizeof def, .kind = LW_SPHERE, .pose = {sphere[0], sphere[1], sphere[2]},
                             .radius = sphere[3]};
        if (def.radius > 0.0f)
            TRY(add_shape(shapes, def, robot->sphere_links[i], error));
    }
    for (int64_t i = 0; i < robot->solid_count; i++)
        TRY(add_shape(shapes, *robot->solids[i], robot->solid_links[i], error));
    return given->world ? list_held_objects(given, shapes, error) : LW_OK;
}

/* ---- Placing a robot ---- */

static LwStatus check_numbers(const LwMapShapes *given, LwError *error)
{
    const LwRobotInfo *robot = lw_robot_info(given->robot);
    for (int32_t joint = 0; joint < robot->joint_count; joint++)
        if (!isfinite(given->config[joint]))
            return FAIL_ARGUMENT(error, "config[%d], for \"%.100s\", is %g; it must be finite", joint,
                                 robot->joint_names[joint], given->config[joint]);
    return given->base_pose ? map_check_pose("base_pose", given->base_pose, error) : LW_OK;
}

static LwStatus check_robot(const Change *change, const LwMapShapes *given, LwError *error)
{
    LwDevice *device = change->map->device;
    if (given->robot->device->info.gpu != device->info.gpu)
        return FAIL_ARGUMENT(error, "the robot is on %s, but the map is on %s", given->robot->device->info.name,
                             device->info.name);
    if (!given->config && lw_robot_info(given->robot)->joint_count)
        return fail_missing(error, "the robot's config");
    if (given->memory > LW_MEMORY_DEVICE)
        return FAIL_ARGUMENT(error, "memory must be an LwMemory");
    if (given->memory == LW_MEMORY_HOST && change->capturing)
        return FAIL_ARGUMENT(error, "the stream is capturing a graph, which needs the config in device memory");
    TRY(device_check_array(device, given->config, sizeof(float), (LwMemory)given->memory, "config", error));
    TRY(device_check_array(device, given->base_pose, sizeof(float), (LwMemory)given->memory, "base_pose", error));
    return given->memory == LW_MEMORY_HOST || !device_has_own_memory(device) ? check_numbers(given, error) : LW_OK;
}

/* Points `given` at copies of its arrays in the GPU's memory. */
static LwStatus stage_config(const LwMap *map, const ShapeSet *set, LwMapShapes *given, LwError *error)
{
    TRY(map_wait(map, error)); /* an earlier change may still be reading the copies */
    size_t bytes = (size_t)lw_robot_info(set->robot)->joint_count * sizeof(float);
    if (bytes)
        TRY(device_copy(map->device, set->staged_config, given->config, bytes, error));
    if (given->base_pose)
        TRY(device_copy(map->device, set->staged_base_pose, given->base_pose, 7 * sizeof(float), error));
    given->config = set->staged_config;
    given->base_pose = given->base_pose ? set->staged_base_pose : NULL;
    return LW_OK;
}

static LwStatus place_robot(Change *change, ShapeSet *set, LwMapShapes given, LwError *error)
{
    if (given.memory == LW_MEMORY_HOST && device_has_own_memory(change->map->device))
        TRY(stage_config(change->map, set, &given, error));
    TRY(lw_robot_buffer_bind(set->kinematics,
                             LW_DEF(LwRobotBufferDef, .configs = given.config ? given.config : set->staged_config,
                                    .batch = 1, .base_poses = given.base_pose, .base_count = given.base_pose != NULL,
                                    .memory = LW_MEMORY_DEVICE,
                                    .out_buffer = LW_DEF(LwRobotOutput, .link_poses = set->link_poses)),
                             error));
    TRY(lw_robot_kinematics(set->kinematics, LW_DEF(LwRobotQueryDef, .stream = change->stream), error));
    change->args.mounts = set->mounts;
    TRY(change_step(change, MAP_POSE_MOUNT, set->shapes.count, error));
    return lw_world_set_poses(set->world,
                              LW_DEF(LwPosesDef, .poses = set->mounts.poses, .env_count = 1,
                                     .slot_count = (int32_t)set->shapes.count, .memory = LW_MEMORY_DEVICE,
                                     .stream = change->stream),
                              error);
}

/* `list` is scratch. */
static LwStatus prepare_robot(Change *change, const LwMapShapes *given, Shapes *list, ShapeSets *sets, LwError *error)
{
    TRY(check_robot(change, given, error));
    list->count = 0;
    TRY(list_robot(given, list, error));
    if (!list->count)
        return FAIL_ARGUMENT(error, "the robot has no shapes");
    TRY(shape_set_get(change, given->robot, list, sets->sets + sets->count, error));
    return place_robot(change, sets->sets[sets->count++], *given, error);
}

static LwStatus prepare_obstacle(Change *change, const LwObstacleDef *given, Shapes *list, ShapeSets *sets,
                                 LwError *error)
{
    LwObstacleDef def;
    TRY(DEF_READ(LwObstacleDef, &def, given, error));
    if (def.link)
        return FAIL_ARGUMENT(error, "the obstacle is a held object, which has no place of its own; give robot, config "
                                    "and world");
    TRY(map_check_pose("the obstacle's pose", def.pose, error));
    list->count = 0;
    TRY(add_shape(list, def, 0, error));
    return shape_set_get(change, NULL, list, sets->sets + sets->count++, error);
}

static LwStatus prepare_chain(Change *change, const LwMapShapes *chain, Shapes *list, ShapeSets *sets, LwError *error)
{
    LwMapShapes given;
    for (int length = 1; chain; chain = given.next, length++) {
        if (length > MOST_CHAINED_SHAPES)
            return FAIL_ARGUMENT(error, "a chain of shapes has a limit of %d", MOST_CHAINED_SHAPES);
        TRY(DEF_READ(LwMapShapes, &given, chain, error));
        if (!given.robot && (!given.obstacle || given.config || given.base_pose || given.world))
            return fail_missing(error, given.obstacle ? "the robot" : "the robot or the obstacle");
        if (given.robot)
            TRY(prepare_robot(change, &given, list, sets, error));
        if (given.obstacle)
            TRY(prepare_obstacle(change, given.obstacle, list, sets, error));
    }
    return LW_OK;
}

LwStatus shapes_prepare(Change *change, const LwMapShapes *chain, ShapeSets *sets, LwError *error)
{
    Shapes list = {0};
    sets->count = 0;
    LwStatus status = prepare_chain(change, chain, &list, sets, error);
    free(list.items);
    return status;
}

/* ---- Testing against shapes ---- */

/* Enough spheres to fill a GPU, or to stay in a CPU's cache. */
static size_t run_length(const LwMap *map, size_t count)
{
    size_t most = device_has_own_memory(map->device) ? 1 << 16 : 1 << 14;
    return count < most ? count : most;
}

LwStatus shapes_reserve(LwMap *map, const ShapeSets *sets, size_t count, LwError *error)
{
    size_t probes = sets->count ? run_length(map, count) : 0;
    return map_reserve(map, AREA_PROBES, probes * (sizeof(Float4) + sizeof(float)), error);
}

static LwStatus query_probes(Change *change, const ShapeSet *set, size_t count, LwError *error)
{
    const MapProbes *probes = &change->args.probes;
    LwOutput out = {sizeof out, (float *)probes->distances, .omit = LW_OMIT_GRADIENT | LW_OMIT_OBSTACLE};
    TRY(lw_buffer_bind(set->buffer,
                       LW_DEF(LwBufferDef, .spheres = (const float *)probes->spheres, .batch = 1,
                              .sphere_count = (int64_t)count, .memory = LW_MEMORY_DEVICE, .out_buffer = &out),
                       error));
    TRY(lw_query_distance(set->world, set->buffer,
                          LW_DEF(LwQueryDef, .max_distance = probes->padding, .flags = LW_QUERY_MAX_DISTANCE_GIVEN,
                                 .stream = change->stream),
                          error));
    return change_step(change, MAP_READ_PROBE, count, error);
}

LwStatus shapes_sieve(Change *change, const ShapeSets *sets, Sieve sieve, LwError *error)
{
    MapArgs *args = &change->args;
    args->probes.spheres = change->map->areas[AREA_PROBES].memory;
    for (size_t first = 0, count; first < sieve.count; first += count) {
        count = run_length(change->map, sieve.count - first);
        args->first = (uint32_t)first;
        args->probes.distances = (const float *)(args->probes.spheres + count);
        TRY(change_step(change, sieve.probe, count, error));
        for (int i = 0; i < sets->count; i++)
            TRY(query_probes(change, sets->sets[i], count, error));
        TRY(change_step(change, sieve.finish, count, error));
    }
    return LW_OK;
}
