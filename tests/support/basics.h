/* Memory, paths, seeded numbers and assertions for every suite. */
#pragma once

#include <criterion/criterion.h>
#include <leeway/leeway.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

/* Zeroed, aligned to 16, and there until the test ends. */
void *test_memory(size_t bytes);
void *test_copy(const void *from, size_t bytes);
#define ARRAY(Type, count) ((Type *)test_memory(sizeof(Type) * (size_t)(count)))

/* A file of the repository, which LEEWAY_SOURCE_DIR may say has moved. */
const char *source_path(const char *relative);
/* A fresh folder, and its removal with the files in it. */
const char *folder_create(void);
void folder_remove(const char *folder);
const char *path_in(const char *folder, const char *name);

/* For calls made in these macros, and calls that return a handle. */
extern _Thread_local LwError last_error;

#define OK(call) cr_assert((call) == LW_OK, "%s: %s", #call, last_error.message)
/* The call must give `failure`, and a message with these words. */
#define REFUSED(call, failure, words)                                                              \
    do {                                                                                           \
        last_error = (LwError){0};                                                                 \
        cr_assert((call) == (failure), "%s gave \"%s\"", #call, last_error.message);               \
        cr_assert(strstr(last_error.message, words), "%s gave \"%s\"", #call, last_error.message); \
    } while (0)
#define NEAR(actual, expected, tolerance) assert_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
void assert_near(double actual, double expected, double tolerance, const char *what, const char *file, int line);

/* Every test is a process of its own, and starts from the same seed. */
double random_in(double low, double high);
int random_below(int count);
void random_point(float point[3], double reach);
void random_pose(float pose[7], double reach);
/* [count, 4], in the cube of this half size. */
float *random_spheres(int64_t count, double reach);
/* [batch, horizon, per_step, 4]: each sphere wanders by up to `stride` along each axis at each step. */
float *random_walks(int batch, int horizon, int per_step, double reach, double stride);
int32_t *random_indices(int count, int below);
