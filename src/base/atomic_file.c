#include "base/atomic_file.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static LwStatus fail_to_write(const Draft *draft, LwError *error)
{
    return FAIL(error, LW_ERROR_SYSTEM, "%s: cannot be written: %s", draft->path, strerror(errno ? errno : EIO));
}

static int open_unnamed(Draft *draft)
{
    size_t length = path_folder_length(draft->temporary);
    char first = draft->temporary[length];
    draft->temporary[length] = 0;
    int descriptor = access("/proc/self/fd", F_OK) == 0
                         ? open(length ? draft->temporary : ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)
                         : -1;
    draft->temporary[length] = first;
    return descriptor;
}

LwStatus draft_open(const char *path, Draft *draft, LwError *error)
{
    *draft = (Draft){.path = text_copy(path),
                     .temporary = text_format("%.*s.leeway-%ld-%p", (int)path_folder_length(path), path, (long)getpid(),
                                              (void *)draft)};
    if (!draft->path || !draft->temporary) {
        draft_close(draft);
        return FAIL_MEMORY(error);
    }
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode)) { /* renaming would put a file in a device's place */
        draft_close(draft);
        return FAIL(error, LW_ERROR_SYSTEM, "%s: cannot be written: it is a folder or a device, not a file", path);
    }
    int descriptor = open_unnamed(draft);
    if (descriptor < 0) { /* not every file system has them */
        descriptor = open(draft->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
        draft->named = descriptor >= 0;
    }
    draft->stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (draft->stream)
        return LW_OK;
    LwStatus status = fail_to_write(draft, error);
    if (descriptor >= 0)
        close(descriptor);
    draft_close(draft);
    return status;
}

LwStatus draft_finish(Draft *draft, LwError *error)
{
    if (fflush(draft->stream) != 0 || ferror(draft->stream))
        return fail_to_write(draft, error);
    char source[40];
    snprintf(source, sizeof source, "/proc/self/fd/%d", fileno(draft->stream));
    if (!draft->named && linkat(AT_FDCWD, source, AT_FDCWD, draft->temporary, AT_SYMLINK_FOLLOW) != 0)
        return fail_to_write(draft, error);
    draft->named = true;
    int closed = fclose(draft->stream);
    draft->stream = NULL;
    return closed == 0 ? LW_OK : fail_to_write(draft, error);
}

LwStatus draft_publish(Draft *draft, LwError *error)
{
    if (rename(draft->temporary, draft->path) != 0)
        return fail_to_write(draft, error);
    draft->named = false;
    return LW_OK;
}

void draft_close(Draft *draft)
{
    if (draft->stream)
        fclose(draft->stream);
    if (draft->named && draft->temporary)
        unlink(draft->temporary);
    free(draft->path);
    free(draft->temporary);
    *draft = (Draft){0};
}

LwStatus draft_complete(Draft *draft, LwError *error)
{
    LwStatus status = draft_finish(draft, error);
    if (status == LW_OK)
        status = draft_publish(draft, error);
    draft_close(draft);
    return status;
}
