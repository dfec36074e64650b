/* Each test runs in an empty folder of its own, writes its files there, and asks for distances. */
#pragma once

#include <criterion/criterion.h>
#include <leeway/leeway.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define INPUTS SOURCE_DIR "/tests/fuzz/inputs/"
#define SUITE(name) TestSuite(name, .init = scratch_enter, .fini = scratch_leave)

void scratch_enter(void);
void scratch_leave(void);

/* These make any folders that the path needs. */
void put_bytes(const char *path, const void *bytes, size_t count);
__attribute__((format(printf, 2, 3))) void put(const char *path, const char *format, ...);
/* `shape` is a Python tuple. */
void put_npy(const char *path, const char *type, const char *shape, const void *data, size_t bytes);
/* Writes `text` `count` times, with its number in place of any %d. */
void put_repeated(const char *path, const char *before, const char *text, int count, const char *after);
/* Lasts until the next call. */
const char *contents(const char *path);
int count_files(const char *pattern);

/* Of the last read: its error, and its warnings, one on each line. */
extern LwError last_error;
extern char warnings[4096];

/* NULL if it is refused. */
LwWorld *try_read(const char *path);
LwWorld *read_scene(const char *path);
LwWorld *read_inline(const char *text);
float distance_in(const LwWorld *world, int32_t env, float x, float y, float z, int32_t *slot);

#define EXPECT_NEAR(got, wanted) \
    cr_expect(fabs((got) - (wanted)) < 2e-5, "%s is %.7g, not %.7g", #got, (double)(got), (double)(wanted))
#define EXPECT_DISTANCE(world, x, y, z, wanted) EXPECT_NEAR(distance_in(world, 0, x, y, z, NULL), wanted)
#define EXPECT_SAYS(text, part) cr_expect(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)

/* The message must name the file and hold `cause`. */
void expect_file_refused(const char *path, const char *cause);
void expect_refused(const char *text, const char *cause);

/* Runs a shell line, in which $LEEWAY is the command. Its output is left in the files "out" and "err". */
__attribute__((format(printf, 1, 2))) int shell(const char *format, ...);
