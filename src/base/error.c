#include "base/error.h"

#include "base/escape.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Unlikely in an LwError that the caller never initialised. */
enum { FIRST_FAILURE = 0x4c774531 };

void error_write(LwError *error, LwStatus status, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    make_plain_text(error->message); /* messages quote files, and reach terminals and logs */
    error->status = status;
    error->internal = 0;
}

void error_add_place(LwError *error, const char *format, ...)
{
    if (!error)
        return;
    /* A long place is cut, so that the cause always fits. */
    char place[400], cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    memcpy(cause, error->message, sizeof cause);
    error_write(error, error->status, "%s: %s", place, cause);
}

void error_mark_first(LwError *error)
{
    if (error)
        error->internal = FIRST_FAILURE;
}

bool error_is_first(const LwError *error)
{
    return error && error->internal == FIRST_FAILURE;
}
