/* Runs the kept inputs. One whose name starts with "bad-" must be refused, and any other must be read. */
#include "targets.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <stdio.h>

/* In an allocation of its own size, so that a sanitizer sees a read past its end. */
static bool reads_start(const Target *target, const char *data, size_t size, LwError *error)
{
    char *copy = malloc(size + !size);
    cr_assert(copy);
    bool read = target_reads(target, memcpy(copy, data, size), size, error);
    free(copy);
    return read;
}

static void replay(const Target *target, const char *path)
{
    static char data[1 << 16];
    FILE *stream = fopen(path, "rb");
    cr_assert(stream, "%s", path);
    size_t size = fread(data, 1, sizeof data, stream);
    fclose(stream);
    LwError error;
    bool bad = strncmp(path + path_folder_length(path), "bad-", 4) == 0;
    cr_expect_eq(reads_start(target, data, size, &error), !bad, "%s: %s", path, bad ? "was read" : error.message);
    for (size_t cut = 0; cut < size; cut++)
        reads_start(target, data, cut, &error);
}

Test(fuzz, kept_inputs_are_read_or_refused_and_survive_being_cut_anywhere)
{
    for (const Target *target = targets; target->name; target++) {
        char pattern[sizeof INPUTS + 40];
        snprintf(pattern, sizeof pattern, INPUTS "/%s/*", target->name);
        glob_t found;
        cr_assert_eq(glob(pattern, 0, NULL, &found), 0, "%s has no inputs", target->name);
        for (size_t i = 0; i < found.gl_pathc; i++)
            replay(target, found.gl_pathv[i]);
        globfree(&found);
    }
}
