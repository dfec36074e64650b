/* Makes a model from whichever files describe it. */
#include "base/def.h"
#include "io/mesh/soup.h"
#include "io/robot/config.h"
#include "io/text/xml.h"

#include <stdio.h>
#include <strings.h>

LwStatus model_read_file(const LoadContext *load, const char *text, ModelReader *read, LwModel *model, LwError *error)
{
    File file;
    LwStatus status = load_open(load, text, &file, error);
    if (status == LW_OK)
        status = read(load, file.data, model, error);
    file_close(&file);
    if (status != LW_OK)
        error_add_place(error, "%s", load->path);
    return status;
}

static LwStatus read_by_content(const LoadContext *load, const File *file, const LwModelDef *def, bool is_part,
                                LwModel *model, LwError *error)
{
    if (is_xml(file->data)) {
        bool is_mjcf = xml_root_is(file->data, "mujoco");
        const char *format = is_mjcf ? "an MJCF model" : "a URDF";
        if (def->urdf)
            return FAIL_ARGUMENT(error, "is %s itself; a second one goes only with a robot YAML or an XRDF", format);
        if (def->joint_order == LW_JOINT_ORDER_CUROBO)
            return FAIL_ARGUMENT(error, "is %s; cuRobo's order of joints needs a robot YAML or an XRDF", format);
        if (is_mjcf && def->up_axis)
            return FAIL_ARGUMENT(error, "is %s, which turns its meshes with refquat, so it takes no up_axis", format);
        return explain_xacro((is_mjcf ? mjcf_read : urdf_read)(load, file->data, model, error), load, file->data,
                             error);
    }
    cJSON *root = NULL;
    TRY(document_parse(file, load->path, &root, error));
    const char *format = text_of(setting(root, "format"));
    LwStatus status = format && strcasecmp(format, "xrdf") == 0 ? xrdf_read(load, root, def, model, error)
                      : !member(root, "robots")                 ? curobo_read(load, root, def, model, error)
                      : is_part
                          ? FAIL_INPUT(error, "is an assembly, which cannot be part of another; list its robots there")
                          : assembly_read(load, root, def, model, error);
    cJSON_Delete(root);
    return status;
}

static LwStatus read_robot(const LoadContext *load, const LwModelDef *def, bool is_part, LwModel *model, LwError *error)
{
    File file = {0};
    LwStatus status = load_open(load, def->text, &file, error);
    if (status == LW_OK)
        status = read_by_content(load, &file, def, is_part, model, error);
    file_close(&file);
    if (status != LW_OK)
        error_add_place(error, "%s", load->path);
    return status;
}

void warn_of_visual_links(const LoadContext *load, LwModel *model)
{
    char names[500] = "";
    size_t count = 0, used = 0, shown = 0;
    for (size_t i = 0; i < model->spheres.count; i++)
        model->links.items[model->spheres.items[i].link].only_visual &= model->spheres.items[i].radius < 0.0f;
    for (const ModelLink *link = model->links.items; link < model->links.items + model->links.count; link++) {
        count += link->only_visual;
        if (link->only_visual && used < sizeof names - 110)
            used +=
                (size_t)snprintf(names + used, sizeof names - used, "%s\"%.100s\"", shown++ ? ", " : "", link->name);
    }
    if (count == 1)
        warn(load, "link %s has a <visual> but no collision geometry, so it is never checked", names);
    else if (count)
        warn(load, "%zu links have a <visual> but no collision geometry, so they are never checked: %s%s", count, names,
             shown < count ? " and more" : "");
}

LwStatus model_read_files(const LwModelDef *def, bool is_part, LwModel *model, LwError *error)
{
    LoadContext load = {def->path ? def->path : "robot", def->package_path, def->warn, def->warn_context};
    if (def->joint_order > LW_JOINT_ORDER_CUROBO)
        return FAIL_ARGUMENT(error, "joint_order must be an LwJointOrder");
    TRY(check_up_axis(def->up_axis, error));
    if (def->up_axis && !(model->up_axis = text_copy(def->up_axis)))
        return FAIL_MEMORY(error);
    if (def->path || def->text)
        TRY(read_robot(&load, def, is_part, model, error));
    else if (def->urdf)
        return FAIL_ARGUMENT(error, "urdf goes with a robot YAML or an XRDF; give a URDF alone as path");
    warn_of_visual_links(&load, model);
    TRY(model_load_meshes(model, def->warn, def->warn_context, error));
    load.path = def->srdf;
    return def->srdf ? model_read_file(&load, NULL, srdf_read, model, error) : LW_OK;
}

LwModel *lw_model_create(const LwModelDef *given, LwError *error)
{
    LwModelDef def;
    LwModel *model = NEW(LwModel);
    LwStatus status = model ? DEF_READ(LwModelDef, &def, given, error) : FAIL_MEMORY(error);
    locale_t locale = plain_numbers_begin();
    if (status == LW_OK)
        status = model_read_files(&def, false, model, error);
    plain_numbers_end(locale);
    if (status != LW_OK)
        lw_model_release(model);
    return handle_or_null(status, model, error);
}
