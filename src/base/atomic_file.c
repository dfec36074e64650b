#include "base/atomic_file.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static LwStatus fail_to_write(const AtomicFile *pending, LwError *error)
{
    return FAIL(error, LW_ERROR_SYSTEM, "%s: cannot be written: %s", pending->path, strerror(errno ? errno : EIO));
}

static int open_unnamed(AtomicFile *pending)
{
    size_t length = path_folder_length(pending->temporary);
    char first = pending->temporary[length];
    pending->temporary[length] = 0;
    int descriptor = access("/proc/self/fd", F_OK) == 0
                         ? open(length ? pending->temporary : ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)
                         : -1;
    pending->temporary[length] = first;
    return descriptor;
}

LwStatus atomic_file_open(const char *path, AtomicFile *pending, LwError *error)
{
    *pending = (AtomicFile){.path = text_copy(path),
                            .temporary = text_format("%.*s.leeway-%ld-%p", (int)path_folder_length(path), path,
                                                     (long)getpid(), (void *)pending)};
    if (!pending->path || !pending->temporary) {
        atomic_file_close(pending);
        return FAIL_MEMORY(error);
    }
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode)) { /* renaming would put a file in a device's place */
        atomic_file_close(pending);
        return FAIL(error, LW_ERROR_SYSTEM, "%s: cannot be written: it is a folder or a device, not a file", path);
    }
    int descriptor = open_unnamed(pending);
    if (descriptor < 0) { /* not every file system has them */
        descriptor = open(pending->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
        pending->named = descriptor >= 0;
    }
    pending->stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (pending->stream)
        return LW_OK;
    LwStatus status = fail_to_write(pending, error);
    if (descriptor >= 0)
        close(descriptor);
    atomic_file_close(pending);
    return status;
}

LwStatus atomic_file_finish(AtomicFile *pending, LwError *error)
{
    if (fflush(pending->stream) != 0 || ferror(pending->stream))
        return fail_to_write(pending, error);
    char source[40];
    snprintf(source, sizeof source, "/proc/self/fd/%d", fileno(pending->stream));
    if (!pending->named && linkat(AT_FDCWD, source, AT_FDCWD, pending->temporary, AT_SYMLINK_FOLLOW) != 0)
        return fail_to_write(pending, error);
    pending->named = true;
    int closed = fclose(pending->stream);
    pending->stream = NULL;
    return closed == 0 ? LW_OK : fail_to_write(pending, error);
}

LwStatus atomic_file_publish(AtomicFile *pending, LwError *error)
{
    if (rename(pending->temporary, pending->path) != 0)
        return fail_to_write(pending, error);
    pending->named = false;
    return LW_OK;
}

void atomic_file_close(AtomicFile *pending)
{
    if (pending->stream)
        fclose(pending->stream);
    if (pending->named && pending->temporary)
        unlink(pending->temporary);
    free(pending->path);
    free(pending->temporary);
    *pending = (AtomicFile){0};
}

LwStatus atomic_file_complete(AtomicFile *pending, LwError *error)
{
    LwStatus status = atomic_file_finish(pending, error);
    if (status == LW_OK)
        status = atomic_file_publish(pending, error);
    atomic_file_close(pending);
    return status;
}

LwStatus side_file_open(const SideFile *side, char **path, AtomicFile *pending, LwError *error)
{
    *path = text_format("%.*s%s-%016llx.%s", (int)path_folder_length(side->document), side->document, side->kind,
                        (unsigned long long)side->hash, side->extension);
    return *path ? atomic_file_open(*path, pending, error) : FAIL_MEMORY(error);
}
