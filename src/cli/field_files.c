#include "cli/field_files.h"

#include "base/text.h"
#include "cli/results.h"

#include <math.h>

LwStatus parse_numbers(const char *name, const char *text, double *numbers, int count, LwError *error)
{
    const char *at = text;
    for (int i = 0; i < count; i++) {
        at += strspn(at, " ");
        Word word = {at, (int)strcspn(at, ", ")};
        at += word.length;
        at += strspn(at, " ");
        if (!word_number(word, numbers + i) || !isfinite(numbers[i]) || *at++ != (i < count - 1 ? ',' : 0))
            return FAIL_ARGUMENT(error, "%s needs %s numbers with commas between them, not \"%s\"", name,
                                 count == 3 ? "three" : "four", text);
    }
    return LW_OK;
}

LwStatus field_from_options(const GridOptions *options, Field *field, LwError *error)
{
    double cells[3], centre[3];
    TRY(parse_numbers("--cells", options->cells, cells, 3, error));
    TRY(parse_numbers("--centre", options->centre ? options->centre : "0,0,0", centre, 3, error));
    *field = (Field){.voxel_size = options->voxel_size, .pose = {[3] = 1.0f}};
    for (int i = 0; i < 3; i++) {
        if (cells[i] < 1.0 || cells[i] != floor(cells[i]) || cells[0] * cells[1] * cells[2] > INT32_MAX)
            return FAIL_ARGUMENT(
                error, "--cells needs whole numbers from 1 up, with a product under the limit of 2^31, not \"%s\"",
                options->cells);
    }
    for (int i = 0; i < 3; i++) {
        field->cells[i] = (int32_t)cells[i];
        field->pose[i] = (float)centre[i];
    }
    return LW_OK;
}

size_t field_cell_count(const Field *field)
{
    return (size_t)field->cells[0] * (size_t)field->cells[1] * (size_t)field->cells[2];
}

LwStatus field_write(const char *folder, const Field *field, AtomicFile pending_files[2], LwError *error)
{
    TRY(open_in_folder(folder, "field", "npy", pending_files, error));
    npy_write_header(pending_files[0].stream, "<f4", (int64_t[]){field->cells[0], field->cells[1], field->cells[2]}, 3);
    fwrite(field->values, sizeof(float), field_cell_count(field), pending_files[0].stream);

    char number[32];
    TRY(open_in_folder(folder, "field", "json", pending_files + 1, error));
    FILE *json = pending_files[1].stream;
    format_float(number, field->voxel_size);
    fprintf(json, "{\"voxel\": {\"field\": {\"file_path\": \"field.npy\", \"voxel_size\": %s, \"pose\": [", number);
    for (int i = 0; i < 7; i++) {
        format_float(number, field->pose[i]);
        fprintf(json, "%s%s", number, i < 6 ? ", " : "]}}}\n");
    }
    TRY(atomic_file_finish(pending_files, error));
    return atomic_file_finish(pending_files + 1, error);
}

LwStatus field_publish(AtomicFile pending_files[2], LwError *error)
{
    TRY(atomic_file_publish(pending_files, error));
    return atomic_file_publish(pending_files + 1, error);
}
