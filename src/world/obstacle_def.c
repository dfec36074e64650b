/* From an LwObstacleDef to an obstacle in an environment, and back. */
#define LW_MOST_LANES 1

#include "base/def.h"
#include "broadphase/refit.h"
#include "world/shape_fields.h"

/* Version 0.1 ignored the fields that a kind does not use, so a program may fill every size and let `kind` choose. One
 * that was compiled against 0.1 may fill any. A scale is refused all the same: ignoring it is never what was meant. */
static bool may_fill_unused_sizes(const LwObstacleDef *def, size_t given_size)
{
    bool fills_every_size = def->dims[0] != 0.0f && def->radius != 0.0f && def->height != 0.0f;
    return fills_every_size || given_size <= offsetof(LwObstacleDef, radii);
}

static void clear_unused_sizes(const Kind *kind, LwObstacleDef *def)
{
    for (int index = 0; index < SHAPE_FIELD_COUNT; index++) {
        const ShapeField *field = shape_fields + index;
        if (!(kind->info.fields >> index & 1) && field->type != FIELD_SCALE)
            memset(def_numbers(def, field), 0, field->count ? field->count * sizeof(float) : sizeof(void *));
    }
}

LwStatus obstacle_def_read(const LwObstacleDef *given, LwObstacleDef *def, LwError *error)
{
    TRY(DEF_READ(LwObstacleDef, def, given, error));
    const Kind *kind = kind_of(def->kind);
    if (kind && may_fill_unused_sizes(def, given->size))
        clear_unused_sizes(kind, def);
    EACH_BIT(index, kind ? kind->info.fields : 0)
        if (shape_fields[index].type == FIELD_HANDLE && !def_sets(def, shape_fields + index))
            return fail_missing(error, "the obstacle's mesh, voxels or cloud");
    return LW_OK;
}

LwStatus check_pose(const float pose[7], LwError *error)
{
    if (pose_is_usable(pose))
        return LW_OK;
    TRY(check_point(pose, "the pose's position", error));
    return FAIL_ARGUMENT(error,
                         "the pose's quaternion (%g, %g, %g, %g) is no rotation; a pose is [x y z qw qx qy qz], and 1 "
                         "0 0 0 turns nothing",
                         pose[3], pose[4], pose[5], pose[6]);
}

static LwStatus check_def(const LwObstacleDef *def, LwError *error)
{
    const Kind *kind = kind_of(def->kind);
    if (!kind)
        return FAIL_ARGUMENT(error, "kind is %u; set it to an LwKind, such as LW_CUBOID", def->kind);
    if (def->flags & ~(uint32_t)(LW_OBSTACLE_DISABLED | LW_OBSTACLE_NOT_SOLID))
        return FAIL_ARGUMENT(error, "flags has unknown bits: 0x%x", def->flags);
    if (def->reserved)
        return FAIL_ARGUMENT(error, "reserved is %u; it must be 0", def->reserved);
    if (!(def->padding >= 0.0f && def->padding < LARGEST_LENGTH))
        return FAIL_ARGUMENT(error, "padding is %g; it must be finite and not negative", def->padding);
    return shape_fields_check(kind, def, error);
}

/* The uniform part of a mesh's scale is applied by the kernels, so that meshes of many sizes share one geometry. */
static LwStatus acquire_geometry(Geometries *geometries, Obstacle *obstacle, LwError *error)
{
    const LwKindInfo *kind = &kind_of(obstacle->kind)->info;
    GeometryKey key = {obstacle->bulk, {1.0f, 1.0f, 1.0f}, .convex_hull = kind->traits & LW_TRAIT_CONVEX};
    key.enveloped = obstacle->hold && !key.convex_hull;
    if (kind->fields & LW_FIELD_SCALE) {
        const float *scale = obstacle_numbers(obstacle, LW_FIELD_SCALE), uniform = obstacle_uniform_scale(obstacle);
        key.stretch = float3_of(scale[0] / uniform, scale[1] / uniform, scale[2] / uniform);
    }
    return geometry_acquire(geometries, key, &obstacle->geometry, error);
}

LwStatus env_define(Env *env, Geometries *geometries, int32_t slot, const LwObstacleDef *def, LwError *error)
{
    TRY(check_def(def, error));
    Obstacle obstacle = {.slot = slot, .flags = def->flags, .groups = def->groups ? def->groups : UINT32_MAX};
    shape_fields_pack(def, &obstacle);

    float pose[7];
    memcpy(pose, def->pose, sizeof pose);
    if (pose[3] == 0.0f && pose[4] == 0.0f && pose[5] == 0.0f && pose[6] == 0.0f)
        pose[3] = 1.0f;
    TRY(check_pose(pose, error));

    ptrdiff_t namesake = def->name ? env_find_name(env, def->name) : -1;
    if (namesake >= 0 && env->obstacles.items[namesake].slot != slot)
        return FAIL_ARGUMENT(error, "the name is repeated: the obstacle in slot %d has it too",
                             env->obstacles.items[namesake].slot);
    /* Like its other rules, an obstacle's padding outlasts a new shape. */
    obstacle.padding = def->padding == 0.0f && namesake >= 0 ? env->obstacles.items[namesake].padding : def->padding;
    obstacle.identity = namesake >= 0 ? env->obstacles.items[namesake].identity : env->next_identity++;
    if (!env_reserve(env, 1) || (def->name && !(obstacle.name = text_copy(def->name))))
        return FAIL_MEMORY(error);
    LwStatus status = hold_create(def, &obstacle.hold, error);
    if (status == LW_OK && obstacle.bulk)
        status = acquire_geometry(geometries, &obstacle, error);
    if (status == LW_OK)
        env_put(env, obstacle, pose);
    else
        obstacle_release(&obstacle);
    return status;
}

void obstacle_def(const Env *env, size_t index, LwObstacleDef *def)
{
    const Obstacle *obstacle = env->obstacles.items + index;
    LwObstacleDef full = {def->size, obstacle->name, .flags = obstacle->flags, .groups = obstacle->groups};
    shape_fields_unpack(obstacle, &full);
    full.padding = obstacle->padding;
    if (obstacle->hold) {
        full.link = obstacle->hold->links[0];
        full.touch_links = obstacle->hold->links + 1;
        full.touch_link_count = (int32_t)obstacle->hold->touch_count;
    }
    memcpy(full.pose, env->poses.items[index].pose, sizeof full.pose);
    memset(def, 0, full.size);
    memcpy(def, &full, full.size < sizeof full ? full.size : sizeof full);
}
