#include "cli/results.h"

#include "base/escape.h"
#include "base/text.h"

#include <math.h>
#include <signal.h>
#include <sys/stat.h>

static void place_of(int64_t row, const int64_t *shape, int axes, int64_t *place)
{
    for (int axis = axes - 1; axis >= 0; row /= shape[axis--])
        place[axis] = row % shape[axis];
}

ShapeText place_text(int64_t row, const int64_t *shape, int axes)
{
    int64_t place[MOST_AXES];
    place_of(row, shape, axes, place);
    return shape_text(place, axes);
}

FILE *summary_stream(const Options *options)
{
    return options->out || strcmp(options->format, "npy") == 0 ? stdout : stderr;
}

LwStatus open_in_folder(const char *folder, const char *name, const char *extension, AtomicFile *pending,
                        LwError *error)
{
    char *path = text_format("%s/%s.%s", folder, name, extension);
    if (!path)
        return FAIL_MEMORY(error);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, 0777); /* if this fails, opening the file reports the cause */
        *slash = '/';
    }
    LwStatus status = atomic_file_open(path, pending, error);
    free(path);
    return status;
}

static void write_csv_header(const Results *results)
{
    const char *comma = "";
    for (int axis = 0; axis < results->axes; axis++, comma = ",")
        fprintf(results->text, "%sindex_%d", comma, axis);
    for (const Result *result = results->list; result < results->list + results->count; result++) {
        for (int64_t i = 0; i < result_width(result); i++, comma = ",")
            fprintf(results->text, result->shape[0] ? "%s%s_%lld" : "%s%s", comma, result->name, (long long)i);
        for (int64_t i = 0; result->label && i < result_width(result); i++)
            fprintf(results->text, result->shape[0] ? ",%s_name_%lld" : ",%s_name", result->name, (long long)i);
    }
    fputc('\n', results->text);
}

LwStatus results_open(Results *results, const Options *options, const int64_t *shape, int axes, LwError *error)
{
    memcpy(results->shape, shape, (size_t)axes * sizeof *shape);
    results->axes = axes;
    results->format = strcmp(options->format, "csv") == 0    ? FORMAT_CSV
                      : strcmp(options->format, "json") == 0 ? FORMAT_JSON
                      : options->out                         ? FORMAT_NPY
                                                             : FORMAT_NONE;
    for (int i = 0; results->format == FORMAT_NPY && i < results->count; i++) {
        const Result *result = results->list + i;
        int64_t full[MOST_AXES + MOST_ROW_AXES];
        memcpy(full, shape, (size_t)axes * sizeof *shape);
        memcpy(full + axes, result->shape, sizeof result->shape);
        TRY(open_in_folder(options->out, result->name, "npy", results->pending_files + i, error));
        npy_write_header(results->pending_files[i].stream, result->whole ? "<i4" : "<f4", full,
                         axes + (result->shape[0] > 0) + (result->shape[1] > 0) + (result->shape[2] > 0));
    }
    if (results->format < FORMAT_CSV)
        return LW_OK;
    if (options->out)
        TRY(open_in_folder(options->out, "results", options->format, results->pending_files, error));
    results->text = options->out ? results->pending_files->stream : stdout;
    if (results->format == FORMAT_CSV)
        write_csv_header(results);
    else
        fputc('[', results->text);
    return LW_OK;
}

static void write_numbers(const Results *results, const Result *result, int64_t row)
{
    for (int64_t i = 0, first = row * result_width(result); i < result_width(result); i++) {
        char text[32];
        float value = result->whole ? 0.0f : ((const float *)result->data)[first + i] + 0.0f;
        if (result->whole)
            snprintf(text, sizeof text, "%d", ((const int32_t *)result->data)[first + i]);
        else if (results->format == FORMAT_JSON && !isfinite(value)) /* JSON parsers read 1e999 as infinity */
            snprintf(text, sizeof text, "%s", isnan(value) ? "null" : value < 0.0f ? "-1e999" : "1e999");
        else
            format_float(text, value);
        fprintf(results->text, i ? ",%s" : "%s", text);
    }
}

static void write_labels(const Results *results, const Result *result, int64_t row)
{
    bool json = results->format == FORMAT_JSON;
    const int32_t *numbers = (const int32_t *)result->data + row * result_width(result);
    if (json)
        fprintf(results->text, ", \"%s_name\": %s", result->name, result->shape[0] ? "[" : "");
    for (int64_t i = 0; i < result_width(result); i++) {
        fputs(i || !json ? "," : "", results->text);
        (json ? write_json_text : write_csv_text)(results->text, result->label(results->context, row, numbers[i]));
    }
    fputs(json && result->shape[0] ? "]" : "", results->text);
}

static void write_text_row(const Results *results, int64_t row)
{
    FILE *text = results->text;
    bool json = results->format == FORMAT_JSON;
    int64_t place[MOST_AXES];
    place_of(results->rows_done + row, results->shape, results->axes, place);
    if (json)
        fprintf(text, "%s\n{\"index\": %s", results->rows_done + row ? "," : "", shape_text(place, results->axes).text);
    for (int axis = 0; !json && axis < results->axes; axis++)
        fprintf(text, "%lld,", (long long)place[axis]);
    for (const Result *result = results->list; result < results->list + results->count; result++) {
        fprintf(text,
                json                     ? ", \"%s\": %s"
                : result > results->list ? ","
                                         : "",
                result->name, result->shape[0] ? "[" : "");
        write_numbers(results, result, row);
        fputs(json && result->shape[0] ? "]" : "", text);
        if (result->label)
            write_labels(results, result, row);
    }
    fputc(json ? '}' : '\n', text);
}

LwStatus results_write(Results *results, int64_t rows, LwError *error)
{
    for (int64_t row = 0; results->text && row < rows; row++)
        write_text_row(results, row);
    for (int i = 0; i < results->count; i++) {
        FILE *stream = results->pending_files[i].stream;
        if (results->format == FORMAT_NPY)
            fwrite(results->list[i].data, sizeof(float), (size_t)(rows * result_width(results->list + i)), stream);
        if (stream && ferror(stream))
            return atomic_file_finish(results->pending_files + i, error);
    }
    results->rows_done += rows;
    return results->text == stdout && ferror(stdout) ? FAIL(error, LW_ERROR_SYSTEM, "standard output cannot be written")
                                                     : LW_OK;
}

static LwStatus publish_files(Results *results, LwError *error)
{
    for (AtomicFile *pending = results->pending_files;
         pending < results->pending_files + results->count && pending->path; pending++)
        TRY(atomic_file_finish(pending, error));
    for (AtomicFile *pending = results->pending_files;
         pending < results->pending_files + results->count && pending->path; pending++)
        TRY(atomic_file_publish(pending, error));
    return LW_OK;
}

LwStatus results_publish(Results *results, LwError *error)
{
    if (results->format == FORMAT_JSON)
        fputs("\n]\n", results->text);
    /* An interrupt now would leave some results new and some old. Only renaming is left, so it is ignored. */
    void (*on_interrupt)(int) = signal(SIGINT, SIG_IGN), (*on_end)(int) = signal(SIGTERM, SIG_IGN);
    LwStatus status = publish_files(results, error);
    signal(SIGINT, on_interrupt);
    signal(SIGTERM, on_end);
    return status;
}

void results_close(Results *results)
{
    for (int i = 0; i < results->count; i++) {
        atomic_file_close(results->pending_files + i);
        free(results->list[i].data);
    }
}
