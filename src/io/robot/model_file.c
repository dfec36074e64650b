/* Makes a model from whichever files describe it. */
#include "base/def.h"
#include "io/robot/config.h"

#include <strings.h>

LwStatus model_read_file(const Reading *reading, const char *text, ModelReader *read, LwModel *model, LwError *error)
{
    File file;
    LwStatus status = reading_open(reading, text, &file, error);
    if (status == LW_OK)
        status = read(reading, file.data, model, error);
    file_close(&file);
    if (status != LW_OK)
        error_add_place(error, "%s", reading->path);
    return status;
}

static LwStatus read_by_content(const Reading *reading, const File *file, const char *urdf, LwModel *model,
                                LwError *error)
{
    if (file->data[strspn(file->data, " \t\r\n")] == '<')
        return urdf ? FAIL_ARGUMENT(error, "is a URDF itself; a second one goes only with a robot YAML or an XRDF")
                    : urdf_read(reading, file->data, model, error);
    cJSON *root = NULL;
    TRY(document_parse(file, reading->path, &root, error));
    const char *format = text_of(setting(root, "format"));
    LwStatus status =
        (format && strcasecmp(format, "xrdf") == 0 ? xrdf_read : curobo_read)(reading, root, urdf, model, error);
    cJSON_Delete(root);
    return status;
}

static LwStatus read_robot(const Reading *reading, const LwModelDef *def, LwModel *model, LwError *error)
{
    File file = {0};
    LwStatus status = reading_open(reading, def->text, &file, error);
    if (status == LW_OK)
        status = read_by_content(reading, &file, def->urdf, model, error);
    file_close(&file);
    if (status != LW_OK)
        error_add_place(error, "%s", reading->path);
    return status;
}

static LwStatus read_files(const LwModelDef *def, LwModel *model, LwError *error)
{
    Reading reading = {def->path ? def->path : "robot", def->package_path, def->warn, def->warn_context};
    if (def->path || def->text)
        TRY(read_robot(&reading, def, model, error));
    else if (def->urdf)
        return FAIL_ARGUMENT(error, "urdf goes with a robot YAML or an XRDF; give a URDF alone as path");
    reading.path = def->srdf;
    return def->srdf ? model_read_file(&reading, NULL, srdf_read, model, error) : LW_OK;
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
