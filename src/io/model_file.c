/* Makes a model from whichever files describe it. */
#include "base/def.h"
#include "io/robot_files.h"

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

static LwStatus read_files(const LwModelDef *def, LwModel *model, LwError *error)
{
    Reading reading = {def->path ? def->path : "robot", def->package_path, def->warn, def->warn_context};
    if (def->path || def->text)
        TRY(model_read_file(&reading, def->text, urdf_read, model, error));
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
