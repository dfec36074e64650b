/* Writes a world as a JSON scene. Side files are named by their content and written first, so that a scene
 * saved earlier stays whole until the new one replaces it. */
#include "base/array.h"
#include "base/escape.h"
#include "base/hash.h"
#include "io/scene/scene_rules.h"
#include "io/scene/shapes.h"
#include "world/shape_fields.h"

typedef struct Saved {
    const void *source;
    char *path;
} Saved;

typedef struct Saver {
    const char *path;
    FILE *stream;
    Saved *saved; /* a hash table with room for all the world's bulk data */
    size_t places;
} Saver;

/* A mesh that was made from heights is saved as those, unless it needs a key that heightfields lack. */
static bool is_heightfield(const LwObstacleDef *def)
{
    bool plain = def->scale[0] == 1.0f && def->scale[1] == 1.0f && def->scale[2] == 1.0f &&
                 !(def->flags & LW_OBSTACLE_NOT_SOLID);
    return def->kind == LW_MESH && def->mesh->heights.heights && plain;
}

static void write_numbers(FILE *stream, const char *key, const float *numbers, int count)
{
    fprintf(stream, count > 1 ? ", \"%s\": [" : ", \"%s\": ", key);
    for (int i = 0; i < count; i++) {
        char text[32];
        format_float(text, numbers[i]);
        if (isinf(numbers[i])) /* JSON has no word for it */
            snprintf(text, sizeof text, "%s1e999", numbers[i] < 0.0f ? "-" : "");
        fprintf(stream, i ? ", %s" : "%s", text);
    }
    fputs(count > 1 ? "]" : "", stream);
}

static LwStatus save_array(const Saver *saver, Saved *saved, const char *kind, const float *values,
                           const int64_t *shape, int axes, LwError *error)
{
    size_t bytes = sizeof(float);
    for (int axis = 0; axis < axes; axis++)
        bytes *= (size_t)shape[axis];
    uint64_t hash = hash_bytes(hash_bytes(0, shape, (size_t)axes * sizeof *shape), values, bytes);
    AtomicFile pending;
    TRY(side_file_open(&(SideFile){saver->path, kind, hash, "npy"}, &saved->path, &pending, error));
    npy_write_header(pending.stream, "<f4", shape, axes);
    fwrite(values, 1, bytes, pending.stream);
    return atomic_file_complete(&pending, error);
}

static LwStatus save_cloud(const Saver *saver, Saved *saved, const LwCloudInfo *info, LwError *error)
{
    Float3 *points = NEW_ARRAY(Float3, info->point_count);
    if (!points)
        return FAIL_MEMORY(error);
    for (int64_t i = 0; i < info->point_count; i++)
        points[i] = float3_of(info->x[i], info->y[i], info->z[i]);
    LwStatus status =
        save_array(saver, saved, "cloud", (const float *)points, (int64_t[]){info->point_count, 3}, 2, error);
    free(points);
    return status;
}

static LwStatus save_voxels(const Saver *saver, Saved *saved, const LwVoxels *voxels, LwError *error)
{
    const LwVoxelsDef *info = lw_voxels_info(voxels);
    float *values = NEW_ARRAY(float, (int64_t)info->nx * info->ny * info->nz);
    LwStatus status = values ? lw_voxels_get(voxels, values, error) : FAIL_MEMORY(error);
    if (status == LW_OK)
        status = save_array(saver, saved, "voxels", values, (int64_t[]){info->nx, info->ny, info->nz}, 3, error);
    free(values);
    return status;
}

static LwStatus write_side_file(Saver *saver, const LwObstacleDef *def, LwError *error)
{
    const LwHeightsDef *heights = is_heightfield(def) ? &def->mesh->heights : NULL;
    const void *source = heights      ? (const void *)heights
                         : def->mesh  ? (const void *)def->mesh
                         : def->cloud ? (const void *)def->cloud
                                      : def->voxels;
    size_t place = hash_add(0, (uintptr_t)source) & (saver->places - 1);
    while (saver->saved[place].source && saver->saved[place].source != source)
        place = (place + 1) & (saver->places - 1);
    Saved *saved = saver->saved + place;
    saved->source = source;
    if (!saved->path)
        TRY(heights
                ? save_array(saver, saved, "heights", heights->heights, (int64_t[]){heights->nx, heights->ny}, 2, error)
            : def->mesh  ? stl_save_beside(&def->mesh->info, saver->path, &saved->path, error)
            : def->cloud ? save_cloud(saver, saved, lw_cloud_info(def->cloud), error)
                         : save_voxels(saver, saved, def->voxels, error));
    fprintf(saver->stream, ", \"file_path\": \"%s\"", saved->path + path_folder_length(saved->path));
    return LW_OK;
}

static void write_bulk_keys(FILE *stream, const LwObstacleDef *def)
{
    if (is_heightfield(def)) {
        fprintf(stream, ", \"cell_size\": %.17g", def->mesh->heights.cell_size);
    } else if (def->mesh) {
        fputs(def->flags & LW_OBSTACLE_NOT_SOLID ? ", \"solid\": false" : "", stream);
    } else if (def->voxels) {
        write_numbers(stream, "voxel_size", &lw_voxels_info(def->voxels)->voxel_size, 1);
        write_numbers(stream, "unobserved", &lw_voxels_info(def->voxels)->unobserved, 1);
    }
}

static void write_name(FILE *stream, const Env *env, const LwObstacleDef *def, int32_t slot)
{
    char made[64];
    for (int tried = 0; !def->name && (!tried || env_find_name(env, made) >= 0); tried++)
        snprintf(made, sizeof made, tried ? "%s_%d_%d" : "%s_%d", kind_of(def->kind)->name, slot, tried);
    write_json_text(stream, def->name ? def->name : made);
}

static LwObstacleDef def_at(const Env *env, size_t index)
{
    LwObstacleDef def = {.size = sizeof def};
    obstacle_def(env, index, &def);
    return def;
}

static LwStatus write_obstacle(Saver *saver, const Env *env, size_t index, LwError *error)
{
    FILE *stream = saver->stream;
    LwObstacleDef def = def_at(env, index);
    int32_t slot = env->obstacles.items[index].slot;
    if (check_pose(def.pose, error) != LW_OK) {
        error_add_place(error, "slot %d", slot);
        return LW_ERROR_ARGUMENT;
    }
    write_name(stream, env, &def, slot);
    fprintf(stream, ": {\"slot\": %d", slot);
    write_numbers(stream, "pose", def.pose, 7);
    EACH_BIT(bit, is_heightfield(&def) ? 0 : lw_kind_info(def.kind)->fields) {
        const ShapeField *field = shape_fields + bit;
        if (field->count && (def_sets(&def, field) || !(kind_of(def.kind)->optional >> bit & 1)))
            write_numbers(stream, field->name, def_numbers(&def, field), field->count);
    }
    if (def.mesh || def.cloud || def.voxels)
        TRY(write_side_file(saver, &def, error));
    write_bulk_keys(stream, &def);
    write_hold(stream, &def);
    if (def.groups != UINT32_MAX)
        fprintf(stream, ", \"groups\": %u", def.groups);
    fputs(def.flags & LW_OBSTACLE_DISABLED ? ", \"enable\": false}" : "}", stream);
    return LW_OK;
}

/* The environment's obstacles of one kind, if it has any. A NULL kind stands for heightfields. */
static LwStatus write_kind(Saver *saver, const Env *env, const Kind *kind, bool *wrote_any, LwError *error)
{
    bool opened = false;
    for (size_t index = 0; index < env->obstacles.count; index++) {
        if (kind_of(env->obstacles.items[index].kind) != (kind ? kind : kind_of(LW_MESH)))
            continue;
        LwObstacleDef def = def_at(env, index);
        if (is_heightfield(&def) != !kind)
            continue;
        if (!opened)
            fprintf(saver->stream, "%s\n    \"%s\": {", *wrote_any ? "," : "", kind ? kind->name : HEIGHTFIELD);
        fputs(opened ? ",\n      " : "\n      ", saver->stream);
        TRY(write_obstacle(saver, env, index, error));
        opened = *wrote_any = true;
    }
    fputs(opened ? "\n    }" : "", saver->stream);
    return LW_OK;
}

static LwStatus write_env(Saver *saver, const Env *env, LwError *error)
{
    bool wrote_any = false;
    fputs("  {", saver->stream);
    for (uint32_t kind = 1; kind_of(kind); kind++)
        TRY(write_kind(saver, env, kind_of(kind), &wrote_any, error));
    TRY(write_kind(saver, env, NULL, &wrote_any, error));
    wrote_any |= write_rules(saver->stream, env, !wrote_any);
    fputs(wrote_any ? "\n  }" : "}", saver->stream);
    return LW_OK;
}

static LwStatus write_world(Saver *saver, const LwWorld *world, LwError *error)
{
    fputs("{\"environments\": [\n", saver->stream);
    for (size_t env = 0; env < world->envs.count; env++) {
        LwStatus status = write_env(saver, world->envs.items + env, error);
        if (status != LW_OK) {
            error_add_place(error, "%s: environment %zu", saver->path, env);
            return status;
        }
        fputs(env + 1 < world->envs.count ? ",\n" : "\n]}\n", saver->stream);
    }
    return LW_OK;
}

static size_t count_bulk_obstacles(const LwWorld *world)
{
    size_t count = 0;
    for (const Env *env = world->envs.items; env < world->envs.items + world->envs.count; env++)
        for (size_t index = 0; index < env->obstacles.count; index++)
            count += kind_of(env->obstacles.items[index].kind)->checker != CHECKER_PRIM;
    return count;
}

LwStatus lw_world_save(LwWorld *world, const char *path, LwError *error)
{
    if (!world)
        return fail_missing(error, "the world");
    if (!path)
        return FAIL_ARGUMENT(error, "the path is NULL");
    TRY(world_pull_poses(world, ALL_ENVS, error));
    AtomicFile pending;
    TRY(atomic_file_open(path, &pending, error));
    size_t places = hash_table_size(count_bulk_obstacles(world));
    Saver saver = {path, pending.stream, NEW_ARRAY(Saved, places), places};
    locale_t locale = plain_numbers_begin();
    LwStatus status = saver.saved ? write_world(&saver, world, error) : FAIL_MEMORY(error);
    plain_numbers_end(locale);
    if (status == LW_OK)
        status = atomic_file_complete(&pending, error);
    atomic_file_close(&pending);
    for (size_t i = 0; saver.saved && i < places; i++)
        free(saver.saved[i].path);
    free(saver.saved);
    return status;
}
