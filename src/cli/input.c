#include "cli/input.h"

#include "base/decode.h"

#include <errno.h>
#include <linux/memfd.h>
#include <math.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TABLE_LIMIT MEBIBYTES(256)
/* Larger arrays of rows are read a stretch at a time. */
#define STREAMED_FROM MEBIBYTES(64)
enum { CHUNK_BYTES = 1 << 16 };

static LwStatus fail_table_limit(LwError *error)
{
    return FAIL_INPUT(error, "is over the limit of %zu MiB for a table of text; save it as .npy", TABLE_LIMIT >> 20);
}

/* A file without a name: on disk for an array that may be long, else in memory. */
static FILE *open_spool(bool on_disk)
{
    if (!on_disk) {
        int descriptor = (int)syscall(SYS_memfd_create, "leeway", MFD_CLOEXEC); /* glibc 2.17 has no wrapper */
        return descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
    }
    char *path = text_format("%s/leeway-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/var/tmp");
    int descriptor = path ? mkstemp(path) : -1;
    if (descriptor >= 0)
        unlink(path);
    free(path);
    return descriptor < 0 ? tmpfile() : fdopen(descriptor, "w+b");
}

/* Replaces a pipe by a temporary copy, so that the input's length is known and can be checked before anything is run.
 */
static LwStatus spool(Input *input, LwError *error)
{
    char chunk[CHUNK_BYTES];
    size_t got = fread(chunk, 1, sizeof chunk, input->stream), total = 0;
    bool long_array = got == sizeof chunk && file_is_npy(&(File){chunk, got, FILE_BORROWED});
    FILE *copy = open_spool(long_array);
    while (copy && got && fwrite(chunk, 1, got, copy) == got && (long_array || (total += got) <= TABLE_LIMIT))
        got = fread(chunk, 1, sizeof chunk, input->stream);
    LwStatus status = ferror(input->stream) ? fail_to_read(error)
                      : total > TABLE_LIMIT ? fail_table_limit(error)
                                            : LW_OK;
    if (status == LW_OK && (!copy || fflush(copy) != 0 || ferror(copy)))
        status = FAIL(error, LW_ERROR_SYSTEM, "cannot be copied to a temporary file: %s; set TMPDIR", strerror(errno));
    fclose(input->stream);
    input->stream = copy;
    return status;
}

static LwStatus open_stream(const char *path, Input *input, size_t *size, LwError *error)
{
    struct stat about;
    input->stream = strcmp(path, "-") == 0 ? fdopen(dup(STDIN_FILENO), "rb") : fopen(path, "rbe");
    if (!input->stream || fstat(fileno(input->stream), &about) != 0)
        return fail_to_read(error);
    if (!S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode))
        TRY(spool(input, error));
    if (fstat(fileno(input->stream), &about) != 0)
        return fail_to_read(error);
    *size = (size_t)about.st_size;
    return LW_OK;
}

static LwStatus parse(const char *path, Columns columns, Input *input, LwError *error)
{
    size_t size = 0;
    TRY(open_stream(path, input, &size, error));
    char chunk[CHUNK_BYTES];
    ssize_t got = pread(fileno(input->stream), chunk, sizeof chunk, 0);
    File head = {chunk, got > 0 ? (size_t)got : 0, FILE_BORROWED};
    if (file_is_npy(&head) && columns.streams && size > STREAMED_FROM) {
        TRY(npy_parse_head(&head, size, &input->array, error));
        input->data_offset = input->array.data - chunk;
        input->array.data = NULL;
        if (!input->array.fortran_order) /* Fortran order scatters each row through the file, so it is mapped */
            return LW_OK;
    }
    if (!file_is_npy(&head) && size > TABLE_LIMIT)
        return fail_table_limit(error);
    TRY(file_from_descriptor(fileno(input->stream), SIZE_MAX, &input->file, error));
    if (file_is_npy(&head) || strncasecmp(path_extension(path), "np", 2) == 0)
        return npy_parse(&input->file, &input->array, error);
    if (file_starts_with(&head, "PK\3\4"))
        return FAIL_INPUT(error, "is a spreadsheet or an archive; save it as CSV or .npy");
    TRY(file_decode(&input->file, (Decoding){.warn = print_warning, .name = input->name}, error));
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
    if (input->stream)
        fclose(input->stream);
    *input = (Input){0};
}

/* Lets the kernel drop mapped pages that have been read, so that a long file does not fill memory. */
static void forget_pages(const Input *input)
{
    if (input->file.storage == FILE_MAPPED)
        madvise((void *)input->file.data, input->file.size, MADV_DONTNEED);
}

LwStatus input_floats(const Input *input, int64_t first, int64_t count, float *into, LwError *error)
{
    if (input->array.data) {
        array_to_floats(&input->array, first, count, into);
        forget_pages(input);
        return LW_OK;
    }
    char chunk[CHUNK_BYTES];
    Array part = {.data = chunk, .type = input->array.type, .axes = 1};
    for (int64_t done = 0, bytes = part.type.bytes; done < count; done += part.count) {
        part.count = count - done < CHUNK_BYTES / bytes ? count - done : CHUNK_BYTES / bytes;
        if (pread(fileno(input->stream), chunk, (size_t)(part.count * bytes),
                  input->data_offset + (first + done) * bytes) != part.count * bytes)
            return FAIL(error, LW_ERROR_SYSTEM, "%s: cannot be read to its end; did it change?", input->name);
        array_to_floats(&part, 0, part.count, into + done);
    }
    return LW_OK;
}

LwStatus indices_open(const char *path, int64_t count, int64_t limit, const char *what, Input *input, LwError *error)
{
    if (!path)
        return LW_OK;
    static const char *const names[] = {"env|env_idx|batch_env_idx|environment|goal|goal_idx"};
    TRY(input_open(path, (Columns){names, 1}, input, error));
    const Array *array = &input->array;
    if (array->count != count)
        return FAIL_INPUT(error, "%s: has shape %s, but the batch has %lld entries, and each needs one %s index%s",
                          input->name, shape_text(array->shape, array->axes).text, (long long)count, what,
                          input->table && array->count == count + 1
                              ? "; if its first line is pandas' header, save it with header=False"
                              : "");
    for (int64_t i = 0; i < count; i++) {
        double index = array_at(array, i);
        if (!(index >= 0.0 && index < (double)limit && index == floor(index)))
            return FAIL_INPUT(error, "%s: entry %lld picks %s %.10g, but they are numbered 0 to %lld", input->name,
                              (long long)i, what, index, (long long)limit - 1);
        if (i % (1 << 22) == 0)
            forget_pages(input);
    }
    return LW_OK;
}

void indices_read(const Input *input, int64_t first, int64_t count, int32_t *into)
{
    for (int64_t i = 0; i < count; i++)
        into[i] = input->name ? (int32_t)array_at(&input->array, first + i) : 0;
    forget_pages(input);
}

static LwStatus read_switches(const Input *input, int32_t env_count, Switches *switches, LwError *error)
{
    const Array *array = &input->array;
    if (array->axes < 1 || array->axes > 2 || array->shape[0] > INT32_MAX || array->shape[array->axes - 1] > INT32_MAX)
        return FAIL_INPUT(error, "%s: has shape %s; it must be [environments, slots]", input->name,
                          shape_text(array->shape, array->axes).text);
    if (!array->count)
        return LW_OK;
    for (int64_t i = 0; input->table && i < array->count; i++)
        if (input->table[i] != 0.0 && input->table[i] != 1.0)
            return FAIL_INPUT(error, "%s: row %lld has %g; switches are 0 or 1, and the table needs no header or index",
                              input->name, (long long)(i / array->shape[1] + 1), input->table[i]);
    /* numpy.savetxt writes a single environment's switches as a column. */
    bool one_env = array->axes == 1 || (input->table && array->shape[1] == 1 && env_count == 1);
    *switches = (Switches){NEW_ARRAY(uint8_t, array->count), one_env ? 1 : (int32_t)array->shape[0],
                           one_env ? (int32_t)array->count : (int32_t)array->shape[1]};
    for (int64_t i = 0; switches->on && i < array->count; i++)
        switches->on[i] = array_at(array, i) != 0.0;
    return switches->on ? LW_OK : FAIL_MEMORY(error);
}

LwStatus switches_load(const char *path, int32_t env_count, Switches *switches, LwError *error)
{
    if (!path)
        return LW_OK;
    Input input;
    LwStatus status = input_open(path, (Columns){0}, &input, error);
    if (status == LW_OK)
        status = read_switches(&input, env_count, switches, error);
    input_close(&input);
    return status;
}

LwStatus configs_open(const char *path, const LwRobotInfo *robot, bool streams, Input *input, LwError *error)
{
    Columns columns = {robot->joint_names, robot->joint_count, streams, .joint_types = robot->joint_types};
    return input_open(path, columns, input, error);
}

LwStatus poses_open(const char *path, Input *input, LwError *error)
{
    static const char *const names[] = {"x", "y", "z", "qw", "qx", "qy", "qz"};
    return input_open(path, (Columns){names, COUNT_OF(names), .lengths = 3}, input, error);
}

LwStatus spheres_open(const char *path, Input *input, LwError *error)
{
    static const char *const names[] = {"x", "y", "z", "r|radius"};
    TRY(input_open(path, (Columns){names, COUNT_OF(names), .streams = true, .lengths = 4}, input, error));
    input->has_spheres = true;
    const Array *array = &input->array;
    if (array->axes < 1 || array->axes > 4 || array->shape[array->axes - 1] != 4)
        return FAIL_INPUT(
            error, "%s: has shape %s; spheres are [B, 4], [B, N, 4] or [B, H, N, 4], the 4 being x, y, z and radius",
            input->name, shape_text(array->shape, array->axes).text);
    return LW_OK;
}
