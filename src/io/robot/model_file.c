/* Makes a model from whichever files describe it. */
#include "base/def.h"
#include "io/robot/config.h"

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

static LwStatus read_by_content(const LoadContext *load, const File *file, const char *urdf, LwModel *model,
                                LwError *error)
{
    if (file->data[strspn(file->data, " \t\r\n")] == '<')
        return urdf ? FAIL_ARGUMENT(error, "is a URDF itself; a second one goes only with a robot YAML or an XRDF")
                    : urdf_read(load, file->data, model, error);
    cJSON *root = NULL;
    TRY(document_parse(file, load->path, &root, error));
    const char *format = text_of(setting(root, "format"));
    LwStatus status =
        (format && strcasecmp(format, "xrdf") == 0 ? xrdf_read : curobo_read)(load, root, urdf, model, error);
    cJSON_Delete(root);
    return status;
}

static LwStatus read_robot(const LoadContext *load, const LwModelDef *def, LwModel *model, LwError *error)
{
    File file = {0};
    LwStatus status = load_open(load, def->text, &file, error);
    if (status == LW_OK)
        status = read_by_content(load, &file, def->urdf, model, error);
    file_close(&file);
    if (status != LW_OK)
        error_add_place(error, "%s", load->path);
    return status;
}

static LwStatus read_files(const LwModelDef *def, LwModel *model, LwError *error)
{
    LoadContext load = {def->path ? def->path : "robot", def->package_path, def->warn, def->warn_context};
    if (def->path || def->text)
        TRY(read_robot(&load, def, model, error));
    else if (def->urdf)
        return FAIL_ARGUMENT(error, "urdf goes with a robot YAML or an XRDF; give a URDF alone as path");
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
        status = read_files(&def, model, error);
    plain_numbers_end(locale);
    if (status != LW_OK)
        lw_model_release(model);
    return handle_or_null(status, model, error);
}
