/* Reads the meshes that a model's solids name. */
#include "io/mesh/soup.h"
#include "io/robot/readers.h"
#include "world/shape_fields.h"

static LwStatus read_mesh(const LoadContext *load, const LwModel *model, const ModelSolid *solid, LwMesh **mesh,
                          LwError *error)
{
    for (const ModelSolid *before = model->solids.items; before < solid; before++) {
        if (before->file && before->def.mesh && strcmp(before->file, solid->file) == 0) {
            *mesh = lw_mesh_retain(before->def.mesh);
            return LW_OK;
        }
    }
    char *path = NULL;
    TRY(find_file(load, solid->file, &path, error));
    LwStatus status = mesh_read(
        &(MeshFile){.path = path, .up_axis = model->up_axis, .named_by = load, .may_be_empty = true}, mesh, error);
    free(path);
    return status;
}

/* An empty mesh leaves def.mesh NULL. */
static LwStatus load_solid(const LoadContext *load, const LwModel *model, ModelSolid *solid, LwError *error)
{
    LwObstacleDef def = solid->def;
    if (def.scale[0] == 0.0f || def.scale[1] == 0.0f || def.scale[2] == 0.0f)
        return FAIL_INPUT(error, "the scale of %.300s has a zero in it", solid->file);
    TRY(read_mesh(load, model, solid, &def.mesh, error));
    if (!def.mesh)
        return LW_OK;
    LwStatus status = check_pose(def.pose, error);
    if (status == LW_OK)
        status = shape_fields_check(kind_of(def.kind), &def, error);
    if (status == LW_OK)
        solid->def = def;
    else
        lw_mesh_release(def.mesh);
    return status;
}

static LwStatus load_all(const LoadContext *load, LwModel *model, LwError *error)
{
    for (size_t i = 0; i < model->solids.count;) {
        ModelSolid *solid = model->solids.items + i++;
        if (!solid->file || solid->def.mesh)
            continue;
        LwError problem;
        LwStatus status = load_solid(load, model, solid, &problem);
        free(solid->problem);
        solid->problem = status == LW_OK ? NULL : text_copy(problem.message);
        if (status == LW_ERROR_MEMORY || (status != LW_OK && !solid->problem))
            return FAIL_MEMORY(error);
        if (status == LW_OK && !solid->def.mesh) {
            warn(load, "link \"%s\" has an empty mesh, which is left out", model->links.items[solid->link].name);
            model_remove_solid(model, --i);
        }
    }
    return LW_OK;
}

LwStatus model_load_meshes(LwModel *model, LwWarn *warn_of, void *warn_context, LwError *error)
{
    LoadContext load = {model->urdf_path ? model->urdf_path : "robot", model->package_path, warn_of, warn_context};
    locale_t locale = plain_numbers_begin();
    LwStatus status = load_all(&load, model, error);
    plain_numbers_end(locale);
    return status;
}
