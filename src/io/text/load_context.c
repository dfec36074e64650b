#include "io/text/load_context.h"

#include "base/decode.h"
#include "base/memory.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void warn(const LoadContext *load, const char *format, ...)
{
    if (!load->warn)
        return;
    char text[sizeof(LwError)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    LwError warning;
    error_write(&warning, LW_OK, "%s: %s", load->path, text);
    load->warn(load->warn_context, warning.message);
}

LwStatus load_decode(const LoadContext *load, File *file, LwError *error)
{
    return file_decode(file, (Decoding){false, load->warn, load->warn_context, load->path}, error);
}

LwStatus load_open(const LoadContext *load, const char *text, File *file, LwError *error)
{
    if (text) {
        *file = (File){text, strlen(text), FILE_BORROWED};
        return file_decode(file, (Decoding){.is_utf8 = true, load->warn, load->warn_context, load->path}, error);
    }
    TRY(file_open(load->path, DOCUMENT_LIMIT, file, error));
    return load_decode(load, file, error);
}

typedef struct Candidate {
    char path[PATH_MAX];
} Candidate;

static bool try_path(Candidate *candidate, const char *folder, size_t folder_length, const char *joint,
                     const char *rest)
{
    int length = snprintf(candidate->path, sizeof candidate->path, "%.*s%s%s", (int)folder_length, folder, joint, rest);
    return length > 0 && (size_t)length < sizeof candidate->path && access(candidate->path, F_OK) == 0;
}

/* `name` is "package/rest". The folder may contain the package, or be the package itself. */
static bool try_package_in(Candidate *candidate, const char *folder, size_t length, const char *name)
{
    while (length > 1 && folder[length - 1] == '/')
        length--;
    size_t package = strcspn(name, "/");
    bool is_package = length > package && folder[length - package - 1] == '/' &&
                      strncmp(folder + length - package, name, package) == 0;
    return (is_package && try_path(candidate, folder, length, "", name + package)) ||
           try_path(candidate, folder, length, "/", name) || try_path(candidate, folder, length, "/share/", name) ||
           try_path(candidate, folder, length, "/src/", name);
}

static bool try_package_list(Candidate *candidate, const char *folders, const char *name)
{
    while (folders && *folders) {
        size_t length = strcspn(folders, ":");
        if (length && try_package_in(candidate, folders, length, name))
            return true;
        folders += length + (folders[length] == ':');
    }
    return false;
}

static bool try_upward(Candidate *candidate, const char *file, const char *name, bool any_folder_name)
{
    char folder[PATH_MAX];
    if (!realpath(file, folder))
        return false;
    for (char *slash; (slash = strrchr(folder, '/')) && slash != folder;) {
        *slash = 0;
        size_t length = (size_t)(slash - folder);
        if (any_folder_name ? try_path(candidate, folder, length, "", name + strcspn(name, "/"))
                            : try_package_in(candidate, folder, length, name))
            return true;
    }
    return false;
}

static LwStatus find_in_package(const LoadContext *load, const char *name, Candidate *candidate, LwError *error)
{
    if (try_package_list(candidate, load->package_path, name) || try_upward(candidate, load->path, name, false) ||
        try_package_list(candidate, getenv("ROS_PACKAGE_PATH"), name) ||
        try_package_list(candidate, getenv("AMENT_PREFIX_PATH"), name))
        return LW_OK;
    /* Last of all, a package that was unpacked under another name, such as "robot-main". */
    if (strchr(name, '/') && try_upward(candidate, load->path, name, true)) {
        warn(load, "no folder has the name of package://%s; reading %s for it", name, candidate->path);
        return LW_OK;
    }
    return FAIL_INPUT(error,
                      "package://%.300s is not above this file, in ROS_PACKAGE_PATH or in AMENT_PREFIX_PATH; give the "
                      "folder that holds the package as --package-path, or package_path in C",
                      name);
}

static void undo_percent_escapes(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        bool escaped = from[0] == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2]);
        *to++ = escaped ? (char)strtol((char[]){from[1], from[2], 0}, NULL, 16) : *from;
        from += escaped ? 2 : 0;
    }
    *to = 0;
}

static LwStatus find_plain(const LoadContext *load, const char *name, Candidate *candidate, LwError *error)
{
    const char *drive = name + (name[0] == '/');
    size_t folder = path_folder_length(load->path);
    if (!isalpha((unsigned char)drive[0]) || drive[1] != ':' || drive[2] != '/') {
        try_path(candidate, load->path, name[0] == '/' ? 0 : folder, "", name);
        return LW_OK; /* if the file is missing, opening it reports that */
    }
    /* A path from a Windows machine: the longest tail of it that lies beside this file. */
    for (const char *tail = drive + 2; tail; tail = strchr(tail + 1, '/')) {
        if (try_path(candidate, load->path, folder, "", tail + 1)) {
            warn(load, "%s is a Windows path; reading %s for it", name, candidate->path);
            return LW_OK;
        }
    }
    return FAIL_INPUT(error, "%.300s is a Windows path, and no such file lies beside this one; make it relative", name);
}

LwStatus find_file(const LoadContext *load, const char *given, char **found, LwError *error)
{
    Candidate name, candidate;
    if (!*given || snprintf(name.path, sizeof name.path, "%s", given) >= (int)sizeof name.path)
        return FAIL_INPUT(error, "the path is empty or too long");
    for (char *c = strchr(name.path, '\\'); c; c = strchr(c, '\\'))
        *c = '/';
    if (strstr(given, "$(find ") || strstr(given, "$(arg ") || strstr(given, "${"))
        return FAIL_INPUT(error, "%.300s has a xacro substitution; " EXPAND_XACRO, given);
    bool package = strncmp(given, "package://", 10) == 0, model = strncmp(given, "model://", 8) == 0,
         url = strncmp(given, "file://", 7) == 0;
    if (url)
        undo_percent_escapes(name.path);
    if (package || model)
        TRY(find_in_package(load, name.path + (package ? 10 : 8), &candidate, error));
    else if (!url && strstr(given, "://"))
        return FAIL_INPUT(error, "%.300s is not on this machine; download it and give its path", given);
    else
        TRY(find_plain(load,
                       name.path + (!url                                           ? 0
                                    : strncmp(given, "file://localhost/", 17) == 0 ? 16
                                                                                   : 7),
                       &candidate, error));
    *found = text_copy(candidate.path);
    return *found ? LW_OK : FAIL_MEMORY(error);
}
