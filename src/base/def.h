/* Definition structs from programs built against older or newer headers. */
#pragma once

#include "base/error.h"

LwStatus def_read_bytes(void *copy, size_t size, const void *def, const char *type, LwError *error);

/* Copies the caller's struct, or NULL, into one of today's size. What it lacks is zero: the default. */
#define DEF_READ(Type, copy, def, error) def_read_bytes(copy, sizeof(Type), def, #Type, error)
