/* Writes a world as a JSON scene. Side files are named by their content and written first, so that a scene
 * saved earlier stays whole until the new one replaces it. */
#include "base/escape.h"
#include "base/hash.h"
#include "io/soup.h"
#include "world/kinds.h"
#include "world/world.h"

typedef struct Saved {
    const LwMesh *mesh;
    char *path;
} Saved;

typedef struct Saver {
    const char *path;
    FILE *stream;
    Saved *saved; /* a hash table with room for every geometry of the world */
    size_t places;
} Saver;

static void write_numbers(FILE *stream, const char *key, const float *numbers, int count)
{
    fprintf(stream, count > 1 ? ", \"%s\": [" : ", \"%s\": ", key);
    for (int i = 0; i < count; i++) {
        char text[32];
        format_float(text, numbers[i]);
        fprintf(stream, i ? ", %s" : "%s", text);
    }
    fputs(count > 1 ? "]" : "", stream);
}

static LwStatus write_side_file(Saver *saver, const LwMesh *mesh, LwError *error)
{
    size_t place = hash_add(0, (uintptr_t)mesh) & (saver->places - 1);
    while (saver->saved[place].mesh && saver->saved[place].mesh != mesh)
        place = (place + 1) & (saver->places - 1);
    Saved *saved = saver->saved + place;
    if (!saved->mesh) {
        const LwMeshInfo *info = &mesh->info;
        uint64_t hash = hash_bytes(hash_bytes(0, info->vertices, (size_t)info->vertex_count * sizeof(Float3)),
                                   info->faces, (size_t)info->face_count * sizeof(Face));
        *saved = (Saved){mesh, text_format("%.*smesh-%016llx.stl", (int)path_folder_length(saver->path), saver->path,
                                           (unsigned long long)hash)};
        if (!saved->path)
            return FAIL_MEMORY(error);
        Draft draft;
        TRY(draft_open(saved->path, &draft, error));
        stl_write(info, draft.stream);
        TRY(draft_complete(&draft, error));
    }
    fprintf(saver->stream, ", \"file_path\": \"%s\"", saved->path + path_folder_length(saved->path));
    return LW_OK;
}

static void write_name(FILE *stream, const Env *env, const LwObstacleDef *def, int32_t slot)
{
    char made[64];
    for (int tried = 0; !def->name && (!tried || env_find_name(env, made) >= 0); tried++)
        snprintf(made, sizeof made, tried ? "%s_%d_%d" : "%s_%d", kind_of(def->kind)->name, slot, tried);
    write_json_text(stream, def->name ? def->name : made);
}

static LwStatus write_obstacle(Saver *saver, const Env *env, size_t index, LwError *error)
{
    FILE *stream = saver->stream;
    LwObstacleDef def = {.size = sizeof def};
    obstacle_def(env, index, &def);
    int32_t slot = env->obstacles.items[index].slot;
    if (check_pose(def.pose, error) != LW_OK) {
        error_add_place(error, "slot %d", slot);
        return LW_ERROR_ARGUMENT;
    }
    write_name(stream, env, &def, slot);
    fprintf(stream, ": {\"slot\": %d", slot);
    write_numbers(stream, "pose", def.pose, 7);
    /* An obstacle keeps zeros in the fields that its kind does not use. */
    if (def.dims[0] != 0.0f)
        write_numbers(stream, "dims", def.dims, 3);
    if (def.radius != 0.0f)
        write_numbers(stream, "radius", &def.radius, 1);
    if (def.height != 0.0f)
        write_numbers(stream, "height", &def.height, 1);
    if (def.kind == LW_CAPSULE) {
        write_numbers(stream, "base", def.base, 3);
        write_numbers(stream, "tip", def.tip, 3);
    }
    if (def.kind == LW_MESH) {
        TRY(write_side_file(saver, def.mesh, error));
        write_numbers(stream, "scale", def.scale, 3);
        fputs(def.flags & LW_OBSTACLE_NOT_SOLID ? ", \"solid\": false" : "", stream);
    }
    if (def.groups != UINT32_MAX)
        fprintf(stream, ", \"groups\": %u", def.groups);
    fputs(def.flags & LW_OBSTACLE_DISABLED ? ", \"enable\": false}" : "}", stream);
    return LW_OK;
}

static LwStatus write_env(Saver *saver, const Env *env, LwError *error)
{
    bool any_kind = false;
    fputs("  {", saver->stream);
    for (uint32_t kind = 1; kind_of(kind); kind++) {
        bool any = false;
        for (size_t index = 0; index < env->obstacles.count; index++) {
            if (env->obstacles.items[index].kind != kind)
                continue;
            if (!any)
                fprintf(saver->stream, "%s\n    \"%s\": {", any_kind ? "," : "", kind_of(kind)->name);
            fputs(any ? ",\n      " : "\n      ", saver->stream);
            TRY(write_obstacle(saver, env, index, error));
            any = any_kind = true;
        }
        fputs(any ? "\n    }" : "", saver->stream);
    }
    fputs(any_kind ? "\n  }" : "}", saver->stream);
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

LwStatus lw_world_save(LwWorld *world, const char *path, LwError *error)
{
    if (!world)
        return fail_missing(error, "the world");
    if (!path)
        return FAIL_ARGUMENT(error, "the path is NULL");
    TRY(world_pull_poses(world, ALL_ENVS, error));
    Draft draft;
    TRY(draft_open(path, &draft, error));
    size_t places = hash_table_size(world->geometries.count);
    Saver saver = {path, draft.stream, NEW_ARRAY(Saved, places), places};
    locale_t locale = plain_numbers_begin();
    LwStatus status = saver.saved ? write_world(&saver, world, error) : FAIL_MEMORY(error);
    plain_numbers_end(locale);
    if (status == LW_OK)
        status = draft_complete(&draft, error);
    draft_close(&draft);
    for (size_t i = 0; saver.saved && i < places; i++)
        free(saver.saved[i].path);
    free(saver.saved);
    return status;
}
