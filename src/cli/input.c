#include "cli/input.h"

#include <math.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#define TABLE_LIMIT MEBIBYTES(256)

static LwStatus parse(const char *path, Columns columns, Input *input, LwError *error)
{
    TRY(strcmp(path, "-") == 0 ? file_from_descriptor(STDIN_FILENO, SIZE_MAX, &input->file, error)
                               : file_open(path, SIZE_MAX, &input->file, error));
    if (file_is_npy(&input->file) || strncasecmp(path_extension(path), "np", 2) == 0)
        return npy_parse(&input->file, &input->array, error);
    if (file_starts_with(&input->file, "PK\3\4"))
        return FAIL_INPUT(error, "is a spreadsheet or an archive; save it as CSV or .npy");
    if (input->file.size > TABLE_LIMIT)
        return FAIL_INPUT(error, "is over the limit of %zu MiB for a table of text; save it as .npy",
                          TABLE_LIMIT >> 20);
    TRY(file_to_text(&input->file, error));
    return table_parse(input, columns, error);
}

LwStatus input_open(const char *path, Columns columns, Input *input, LwError *error)
{
    *input = (Input){.name = strcmp(path, "-") == 0 ? "standard input" : path};
    LwStatus status = parse(path, columns, input, error);
    if (status != LW_OK)
        error_add_place(error, "%s", input->name);
    return status;
}

void input_close(Input *input)
{
    file_close(&input->file);
    free(input->table);
    input->table = NULL;
}

void input_forget(const Input *input)
{
    if (input->file.storage == FILE_MAPPED)
        madvise((void *)input->file.data, input->file.size, MADV_DONTNEED);
}

LwStatus indices_open(const char *path, int64_t count, int64_t limit, const char *what, Input *input, LwError *error)
{
    if (!path)
        return LW_OK;
    TRY(input_open(path, (Columns){0}, input, error));
    const Array *array = &input->array;
    if (array->count != count)
        return FAIL_INPUT(error, "%s: has shape %s, but the batch has %lld entries, and each needs one %s index",
                          input->name, shape_text(array->shape, array->axes).text, (long long)count, what);
    for (int64_t i = 0; i < count; i++) {
        double index = array_at(array, i);
        if (!(index >= 0.0 && index < (double)limit && index == floor(index)))
            return FAIL_INPUT(error, "%s: entry %lld picks %s %.10g, but they are numbered 0 to %lld", input->name,
                              (long long)i, what, index, (long long)limit - 1);
    }
    return LW_OK;
}

void indices_read(const Input *input, int64_t first, int64_t count, int32_t *into)
{
    for (int64_t i = 0; i < count; i++)
        into[i] = input->name ? (int32_t)array_at(&input->array, first + i) : 0;
}

static LwStatus read_switches(const Input *input, Switches *switches, LwError *error)
{
    const Array *array = &input->array;
    if (array->axes < 1 || array->axes > 2 || array->shape[0] > INT32_MAX || array->shape[array->axes - 1] > INT32_MAX)
        return FAIL_INPUT(error, "%s: has shape %s; it must be [environments, slots]", input->name,
                          shape_text(array->shape, array->axes).text);
    if (!array->count)
        return LW_OK;
    *switches = (Switches){NEW_ARRAY(uint8_t, array->count), array->axes == 2 ? (int32_t)array->shape[0] : 1,
                           (int32_t)array->shape[array->axes - 1]};
    for (int64_t i = 0; switches->on && i < array->count; i++)
        switches->on[i] = array_at(array, i) != 0.0;
    return switches->on ? LW_OK : FAIL_MEMORY(error);
}

LwStatus switches_load(const char *path, Switches *switches, LwError *error)
{
    if (!path)
        return LW_OK;
    Input input;
    LwStatus status = input_open(path, (Columns){0}, &input, error);
    if (status == LW_OK)
        status = read_switches(&input, switches, error);
    input_close(&input);
    return status;
}

LwStatus spheres_open(const char *path, Input *input, LwError *error)
{
    static const char *const names[] = {"x", "y", "z", "r|radius"};
    TRY(input_open(path, (Columns){names, COUNT_OF(names)}, input, error));
    const Array *array = &input->array;
    if (array->axes < 1 || array->axes > 4 || array->shape[array->axes - 1] != 4)
        return FAIL_INPUT(
            error, "%s: has shape %s; spheres are [B, 4], [B, N, 4] or [B, H, N, 4], the 4 being x, y, z and radius",
            input->name, shape_text(array->shape, array->axes).text);
    return LW_OK;
}
