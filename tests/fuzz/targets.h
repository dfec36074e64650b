/* One target for each parser. Its seeds, and the inputs that once broke it, are in inputs/NAME. */
#pragma once

#include "base/file.h"

typedef struct Target {
    const char *name;
    LwStatus (*parse)(File *file, LwError *error);
} Target;

/* The list ends with a target without a name. */
extern const Target targets[];

LwStatus parse_table(File *file, LwError *error);
LwStatus parse_octomap(File *file, LwError *error);
LwStatus parse_saved_map(File *file, LwError *error);
/* An LwWarn that aborts if the message is not one plain line. */
void check_warning(void *context, const char *message);

/* Aborts unless the input is read, or refused as bad input with a message. Returns whether it was read. */
bool target_reads(const Target *target, const void *data, size_t size, LwError *error);
