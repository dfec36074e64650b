#include "support/basics.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

_Thread_local LwError last_error;

/* Blocks stay on a list, so that only the library's memory counts as leaked. */
typedef struct Block {
    struct Block *next;
    _Alignas(16) char bytes[];
} Block;

void *test_memory(size_t bytes)
{
    static Block *volatile blocks;
    Block *block = calloc(1, sizeof(Block) + bytes);
    if (!block)
        abort();
    block->next = blocks;
    blocks = block;
    return block->bytes;
}

void *test_copy(const void *from, size_t bytes)
{
    return memcpy(test_memory(bytes), from, bytes);
}

const char *path_in(const char *folder, const char *name)
{
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = test_memory(size);
    snprintf(path, size, "%s/%s", folder, name);
    return path;
}

const char *source_path(const char *relative)
{
    const char *moved = getenv("LEEWAY_SOURCE_DIR");
    return path_in(moved ? moved : SOURCE_DIR, relative);
}

const char *folder_create(void)
{
    const char *parent = getenv("TMPDIR");
    const char *folder = mkdtemp((char *)path_in(parent ? parent : "/tmp", "leeway-test-XXXXXX"));
    cr_assert(folder);
    return folder;
}

void folder_remove(const char *folder)
{
    DIR *listing = opendir(folder);
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        unlink(path_in(folder, entry->d_name));
    if (listing)
        closedir(listing);
    cr_assert(rmdir(folder) == 0);
}

void assert_near(double actual, double expected, double tolerance, const char *what, const char *file, int line)
{
    cr_assert(actual == expected || fabs(actual - expected) <= tolerance, "%s:%d: %s is %.9g, not %.9g", file, line,
              what, actual, expected);
}

/* A 64-bit linear congruential generator; its top bits are good. */
double random_in(double low, double high)
{
    static uint64_t state = 2024;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return low + (high - low) * (double)(state >> 16) * 0x1p-48;
}

int random_below(int count)
{
    return (int)random_in(0, count);
}

void random_point(float point[3], double reach)
{
    for (int axis = 0; axis < 3; axis++)
        point[axis] = (float)random_in(-reach, reach);
}

/* The quaternion is left for the library to normalise. */
void random_pose(float pose[7], double reach)
{
    random_point(pose, reach);
    pose[3] = (float)random_in(0.05, 1) * (random_below(2) ? 1.0f : -1.0f);
    random_point(pose + 4, 1);
}

float *random_spheres(int64_t count, double reach)
{
    float *spheres = ARRAY(float, 4 * count);
    for (int64_t i = 0; i < count; i++) {
        random_point(spheres + 4 * i, reach);
        spheres[4 * i + 3] = random_below(8) ? (float)random_in(0.005, 0.1) : 0.0f;
    }
    return spheres;
}

float *random_walks(int batch, int horizon, int per_step, double reach, double stride)
{
    int count = batch * horizon * per_step;
    float *spheres = random_spheres(count, reach);
    for (int i = 0; i < count; i++)
        for (int axis = 0; axis < 3 && i / per_step % horizon > 0; axis++)
            spheres[4 * i + axis] = spheres[4 * (i - per_step) + axis] + (float)random_in(-stride, stride);
    return spheres;
}

int32_t *random_indices(int count, int below)
{
    int32_t *indices = ARRAY(int32_t, count);
    for (int i = 0; i < count; i++)
        indices[i] = random_below(below);
    return indices;
}
