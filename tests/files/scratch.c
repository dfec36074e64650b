#include "scratch.h"

#include <ftw.h>
#include <glob.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

LwError last_error;
char warnings[4096];

static char folder[] = "/tmp/leeway-files-XXXXXX";
static LwWorld *worlds[64];
static size_t world_count;

void scratch_enter(void)
{
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    setenv("LEEWAY", BUILD_DIR "/leeway", 1);
    unsetenv("ROS_PACKAGE_PATH");
    unsetenv("AMENT_PREFIX_PATH");
}

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *place)
{
    (void)about, (void)type, (void)place;
    return remove(path);
}

void scratch_leave(void)
{
    while (world_count)
        lw_world_release(worlds[--world_count]);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static FILE *create(const char *path)
{
    char parent[200];
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0777);
    }
    FILE *stream = fopen(path, "wb");
    cr_assert(stream, "%s", path);
    return stream;
}

void put_bytes(const char *path, const void *bytes, size_t count)
{
    FILE *stream = create(path);
    fwrite(bytes, 1, count, stream);
    fclose(stream);
}

void put(const char *path, const char *format, ...)
{
    FILE *stream = create(path);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stream, format, arguments);
    va_end(arguments);
    fclose(stream);
}

void put_npy(const char *path, const char *type, const char *shape, const void *data, size_t bytes)
{
    char header[118];
    snprintf(header, sizeof header, "{'descr': '%s', 'fortran_order': False, 'shape': %s, }", type, shape);
    FILE *stream = create(path);
    fprintf(stream, "\x93NUMPY\x01%c\x76%c%-117s\n", 0, 0, header);
    fwrite(data, 1, bytes, stream);
    fclose(stream);
}

void put_repeated(const char *path, const char *before, const char *text, int count, const char *after)
{
    FILE *stream = create(path);
    fputs(before, stream);
    for (int i = 0; i < count; i++)
        fprintf(stream, text, i);
    fputs(after, stream);
    fclose(stream);
}

const char *contents(const char *path)
{
    static char text[1 << 16];
    FILE *stream = fopen(path, "rb");
    cr_assert(stream, "%s is missing", path);
    text[fread(text, 1, sizeof text - 1, stream)] = 0;
    fclose(stream);
    return text;
}

int count_files(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    int count = (int)found.gl_pathc;
    globfree(&found);
    return count;
}

static void keep_warning(void *context, const char *message)
{
    (void)context;
    snprintf(warnings + strlen(warnings), sizeof warnings - strlen(warnings), "%s\n", message);
}

LwWorld *try_read(const char *path)
{
    last_error = (LwError){0};
    warnings[0] = 0;
    LwDevice *device = lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu", .threads = 1), &last_error);
    LwWorld *world = lw_world_create(device, NULL, &last_error);
    lw_device_release(device);
    if (lw_world_read(world, LW_DEF(LwSceneDef, .path = path, .warn = keep_warning), &last_error) != LW_OK ||
        lw_world_commit(world, &last_error) != LW_OK) {
        lw_world_release(world);
        return NULL;
    }
    cr_assert_lt(world_count, sizeof worlds / sizeof(LwWorld *));
    return worlds[world_count++] = world;
}

LwWorld *read_scene(const char *path)
{
    LwWorld *world = try_read(path);
    cr_assert(world, "%s", last_error.message);
    return world;
}

LwWorld *read_inline(const char *text)
{
    put("scene.yml", "%s", text);
    return read_scene("scene.yml");
}

float distance_in(const LwWorld *world, int32_t env, float x, float y, float z, int32_t *slot)
{
    LwError error;
    const float sphere[] = {x, y, z, 0.0f};
    LwCollisionBuffer *buffer =
        lw_buffer_create(world, LW_DEF(LwBufferDef, .spheres = sphere, .batch = 1, .batch_env_idx = &env), &error);
    cr_assert_eq(lw_query_distance(world, buffer, NULL, &error), LW_OK, "%s", error.message);
    const LwOutput *output = lw_buffer_output(buffer, LW_CHECKER_COMBINED);
    float distance = output->value[0];
    if (slot)
        *slot = output->obstacle[0];
    lw_buffer_release(buffer);
    return distance;
}

void expect_file_refused(const char *path, const char *cause)
{
    cr_expect_null(try_read(path), "it was read, in spite of: %s", cause);
    cr_expect_eq(last_error.status, LW_ERROR_INPUT, "%s", cause);
    EXPECT_SAYS(last_error.message, path);
    EXPECT_SAYS(last_error.message, cause);
}

void expect_refused(const char *text, const char *cause)
{
    const char *path = text[0] == '{' && text[1] == '"' ? "scene.json" : "scene.yml";
    put(path, "%s", text);
    expect_file_refused(path, cause);
}

int shell(const char *format, ...)
{
    char given[1000], line[1100];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(given, sizeof given, format, arguments);
    va_end(arguments);
    snprintf(line, sizeof line, "(%s) >out 2>err </dev/null", given);
    pid_t child;
    int status = 0;
    cr_assert_eq(posix_spawn(&child, "/bin/sh", NULL, NULL, (char *[]){"sh", "-c", line, NULL}, environ), 0);
    cr_assert_eq(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
