/* Saves a model as a URDF and an SRDF. Neither file appears until both are whole. */
#include "base/atomic_file.h"
#include "base/def.h"
#include "io/robot/writers.h"
#include "robot/pair_rules.h"

#include <limits.h>
#include <sys/stat.h>

static bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool same_folder(const char *a, const char *b)
{
    char first[PATH_MAX], second[PATH_MAX];
    snprintf(first, sizeof first, "%.*s.", (int)path_folder_length(a), a);
    snprintf(second, sizeof second, "%.*s.", (int)path_folder_length(b), b);
    return same_file(first, second);
}

static LwStatus check_request(const LwModel *model, const LwModelSaveDef *def, LwError *error)
{
    if (!def->urdf && !def->srdf)
        return FAIL_ARGUMENT(error, "give the path of the URDF to write, of the SRDF, or both");
    if (def->urdf && def->srdf && strcmp(def->urdf, def->srdf) == 0)
        return FAIL_ARGUMENT(error, "the URDF and the SRDF cannot both be written to %s", def->urdf);
    TRY(model_need_meshes(model, error));
    if (model->solid_pairs.count)
        return FAIL_ARGUMENT(error, "the model checks pairs of single shapes, as an MJCF <pair> does, which URDF and "
                                    "SRDF cannot hold; keep its bytes or a pickle instead");
    if (same_file(def->urdf, model->urdf_path) || same_file(def->srdf, model->urdf_path))
        return FAIL_ARGUMENT(error,
                             "%s is the URDF that was read, and would lose its collision geometry; write elsewhere",
                             model->urdf_path);
    return def->urdf ? urdf_check_extra_names(model, error) : LW_OK;
}

/* Whether it has limits that a URDF's planar, floating or spherical joint has no place for. */
static bool loses_limits(const ModelJoint *joint)
{
    return (joint->whole || joint->type == LW_JOINT_BALL) &&
           (isfinite(joint->lower) || isfinite(joint->upper) ||
            joint->max_velocity != (joint - joint->piece)->max_velocity);
}

static void warn_of_joints(const LoadContext *load, const LwModel *model, bool has_srdf)
{
    const ModelJoint *limited = NULL;
    bool has_conventions = false, has_parts = false;
    for (const ModelJoint *joint = model->joints.items; joint < model->joints.items + model->joints.count; joint++) {
        limited = !limited && loses_limits(joint) ? joint : limited;
        has_conventions |=
            (joint->whole || joint->type == LW_JOINT_BALL) && (model->quaternion_order || model->derivatives);
        has_parts |= model->links.items[joint->child].part != 0;
    }
    if (limited)
        warn(load, "URDF cannot hold the limits of a ball, planar or floating joint, such as \"%s\"; they are left out",
             limited->name);
    if (has_conventions)
        warn(load,
             "URDF cannot hold the order of quaternions or the kind of derivatives; set them again after reading");
    if (model->configuration_names.count)
        warn(load, "URDF cannot hold named configurations, such as \"%s\"; they are left out",
             model->configuration_names.items[0]);
    if (has_parts && !has_srdf)
        warn(load, "without an SRDF, mounted parts are not checked against each other next to a joint; save one too");
}

static void warn_of_losses(const LwModel *model, const LwModelSaveDef *def, const char *relative)
{
    LoadContext load = {def->urdf, NULL, def->warn, def->warn_context};
    if (relative && !same_folder(def->urdf, model->urdf_path))
        warn(&load,
             "relative paths of visuals, such as %.200s, are kept as they were; to view the robot, move this "
             "file beside %s",
             relative, model->urdf_path);
    warn_of_joints(&load, model, def->srdf != NULL);
    if (model->spheres_for_world)
        warn(&load, "URDF holds one set of shapes, so only the spheres are written, not the shapes for self checks");
    for (size_t i = 0; i < model->solids.count; i++) {
        const ModelSolid *solid = model->solids.items + i;
        const ModelLink *link = model->links.items + solid->link;
        if (solid->not_type != model->solids.items->not_type ||
            solid->not_affinity != model->solids.items->not_affinity || !(~solid->not_type & ~solid->not_affinity)) {
            warn(&load,
                 "URDF cannot hold the contype or conaffinity of solids, such as those of link \"%s\"; "
                 "they are left out",
                 link->name);
            break;
        }
    }
    for (size_t i = 0; i < model->links.count; i++) {
        if (model->links.items[i].self_margin != 0.0f) {
            warn(&load, "URDF cannot hold self-collision buffers, such as that of link \"%s\"; they are left out",
                 model->links.items[i].name);
            break;
        }
    }
}

static LwStatus save(const UrdfSource *source, const LwModelSaveDef *def, AtomicFile pending_files[2], char **relative,
                     LwError *error)
{
    const LwModel *model = source->model;
    TRY(check_request(model, def, error));
    if (def->urdf) {
        TRY(atomic_file_open(def->urdf, pending_files, error));
        TRY(urdf_save_meshes(model, def->urdf, source->mesh_paths, error));
        TRY(urdf_write(source, pending_files[0].stream, relative, error));
    }
    if (def->srdf) {
        TRY(atomic_file_open(def->srdf, pending_files + 1, error));
        TRY(srdf_write(model, pending_files[1].stream, error));
        TRY(model_warn_of_overlaps(model, def->warn, def->warn_context, error));
    }
    for (int i = 0; i < 2; i++)
        TRY(pending_files[i].path ? atomic_file_finish(pending_files + i, error) : LW_OK);
    for (int i = 0; i < 2; i++)
        TRY(pending_files[i].path ? atomic_file_publish(pending_files + i, error) : LW_OK);
    if (def->urdf)
        warn_of_losses(model, def, *relative);
    return LW_OK;
}

LwStatus lw_model_save(const LwModel *model, const LwModelSaveDef *given, LwError *error)
{
    LwModelSaveDef def;
    if (!model)
        return fail_missing(error, "the model");
    TRY(DEF_READ(LwModelSaveDef, &def, given, error));
    AtomicFile pending_files[2] = {0};
    char *relative = NULL;
    locale_t locale = plain_numbers_begin();
    UrdfSource source = {model, NEW_ARRAY(char *, model->solids.count)};
    LwStatus status = source.mesh_paths ? save(&source, &def, pending_files, &relative, error) : FAIL_MEMORY(error);
    plain_numbers_end(locale);
    atomic_file_close(pending_files);
    atomic_file_close(pending_files + 1);
    for (size_t i = 0; source.mesh_paths && i < model->solids.count; i++)
        free(source.mesh_paths[i]);
    free((void *)source.mesh_paths);
    free(relative);
    return status;
}
