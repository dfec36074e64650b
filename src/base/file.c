#include "base/file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A pipe cannot say its size in advance, so its limit must be cheap to reach. */
#define PIPE_LIMIT MEBIBYTES(256)

LwStatus fail_to_read(LwError *error)
{
    return errno == ENOMEM ? FAIL_MEMORY(error) : FAIL_INPUT(error, "cannot be read: %s", strerror(errno));
}

static LwStatus read_pipe(int descriptor, size_t limit, File *file, LwError *error)
{
    LIST(char) bytes = {0};
    for (ssize_t got = -1; got != 0;) {
        bool roomy = bytes.count <= limit && (bytes.count < bytes.room || LIST_RESERVE(&bytes, bytes.count + 65536));
        size_t wanted = bytes.room - bytes.count < MEBIBYTES(1) ? bytes.room - bytes.count : MEBIBYTES(1);
        got = roomy ? read(descriptor, bytes.items + bytes.count, wanted) : -1;
        if (got < 0 && (!roomy || errno != EINTR)) {
            LwStatus status =
                bytes.count > limit
                    ? FAIL_INPUT(error, "is over the limit of %zu MiB for a pipe; use a file", limit >> 20)
                    : fail_to_read(error);
            free(bytes.items);
            return status;
        }
        bytes.count += got > 0 ? (size_t)got : 0;
    }
    *file = (File){bytes.items, bytes.count, FILE_ALLOCATED};
    return LW_OK;
}

LwStatus file_from_descriptor(int descriptor, size_t limit, File *file, LwError *error)
{
    struct stat about;
    *file = (File){"", 0, FILE_BORROWED};
    if (fstat(descriptor, &about) != 0)
        return fail_to_read(error);
    if (S_ISDIR(about.st_mode))
        return FAIL_INPUT(error, "is a folder, not a file");
    if (!S_ISREG(about.st_mode))
        return read_pipe(descriptor, limit < PIPE_LIMIT ? limit : PIPE_LIMIT, file, error);
    if ((size_t)about.st_size > limit)
        return FAIL_INPUT(error, "is %lld MiB, over the limit of %zu MiB for this kind of file",
                          (long long)about.st_size >> 20, limit >> 20);
    void *mapped = about.st_size ? mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    if (mapped == MAP_FAILED)
        return fail_to_read(error);
    if (mapped)
        *file = (File){mapped, (size_t)about.st_size, FILE_MAPPED};
    if (!file_starts_with(file, "version https://git-lfs"))
        return LW_OK;
    file_close(file);
    return FAIL_INPUT(error, "is a Git LFS pointer, not the data; run `git lfs pull`");
}

LwStatus file_open(const char *path, size_t limit, File *file, LwError *error)
{
    *file = (File){"", 0, FILE_BORROWED};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_to_read(error);
    LwStatus status = file_from_descriptor(descriptor, limit, file, error);
    close(descriptor);
    return status;
}

size_t file_peek(const char *path, char *head, size_t *head_size)
{
    struct stat about;
    int descriptor = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t got = descriptor < 0 ? 0 : read(descriptor, head, *head_size);
    if (descriptor >= 0)
        close(descriptor);
    *head_size = got > 0 ? (size_t)got : 0;
    return got > 0 ? (size_t)about.st_size : 0;
}

void file_close(File *file)
{
    if (file->storage == FILE_MAPPED)
        munmap((void *)file->data, file->size);
    if (file->storage == FILE_ALLOCATED)
        free((void *)file->data);
    *file = (File){"", 0, FILE_BORROWED};
}

bool file_starts_with(const File *file, const char *prefix)
{
    return file->size >= strlen(prefix) && memcmp(file->data, prefix, strlen(prefix)) == 0;
}

bool is_padding(const char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (bytes[i] && !strchr(" \r\n\x1a", bytes[i]))
            return false;
    return true;
}

size_t line_of(const char *text, const char *place)
{
    size_t line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

size_t path_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path + path_folder_length(path), '.');
    return dot ? dot + 1 : "";
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : malloc((size_t)length + 1);
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}
