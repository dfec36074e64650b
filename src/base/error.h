/* Filling the caller's LwError, which may always be NULL. */
#pragma once

#include <leeway/leeway.h>

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

PRINTF_LIKE(3) void error_write(LwError *error, LwStatus status, const char *format, ...);

/* Fills the error and yields `status`. A macro, so that static analysis sees which. */
#define FAIL(error, status, ...) (error_write(error, status, __VA_ARGS__), (status))
#define FAIL_ARGUMENT(error, ...) FAIL(error, LW_ERROR_ARGUMENT, __VA_ARGS__)
#define FAIL_INPUT(error, ...) FAIL(error, LW_ERROR_INPUT, __VA_ARGS__)
#define FAIL_MEMORY(error) FAIL(error, LW_ERROR_MEMORY, "out of memory")

/* Returns from the caller if the expression is not LW_OK. */
#define TRY(expression)                \
    do {                               \
        LwStatus tried = (expression); \
        if (tried != LW_OK)            \
            return tried;              \
    } while (0)

/* Puts a place, then ": ", before the message. */
PRINTF_LIKE(2) void error_add_place(LwError *error, const char *format, ...);

/* For the failure of a call that returns NULL or -1: passing that on must keep this message. */
void error_mark_first(LwError *error);
bool error_is_first(const LwError *error);

/* For an argument that is NULL or -1, perhaps from a failed call. */
static inline LwStatus fail_missing(LwError *error, const char *what)
{
    if (error_is_first(error) && error->status != LW_OK)
        return error->status;
    return FAIL_ARGUMENT(error, "%s is missing: NULL or -1 was passed for it", what);
}

static inline void *handle_or_null(LwStatus status, void *handle, LwError *error)
{
    if (status == LW_OK)
        return handle;
    error_mark_first(error);
    return NULL;
}

static inline int32_t index_or_none(LwStatus status, int32_t index, LwError *error)
{
    if (status == LW_OK)
        return index;
    error_mark_first(error);
    return -1;
}
