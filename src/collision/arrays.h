/* What sphere and robot buffers do alike with their arrays and their questions. */
#pragma once

#include "device/device.h"

/* An array that a buffer allocated, kept across binds. */
typedef struct Owned {
    void *memory;
    size_t bytes;
    bool on_device;
} Owned;

typedef struct ArrayNeed {
    const char *name;
    bool wanted;
    size_t words; /* in all */
    void *given;
} ArrayNeed;

/* The caller's array, checked; else one of the buffer's own; NULL if it is not wanted. A new allocation
 * replaces *owned without freeing it, so that a bind that fails can go back. */
LwStatus bind_array(LwDevice *device, LwMemory memory, ArrayNeed need, Owned *owned, void **array, LwError *error);
/* Frees those that `kept`, which may be NULL, does not have too. */
void free_owned(LwDevice *device, const Owned *owned, const Owned *kept, size_t count);

/* Checks all of the definition but the outputs, and fills in its defaults. */
LwStatus read_rows(LwDevice *device, LwBufferDef *def, const char *rows_name, size_t row_alignment, QueryArgs *args,
                   LwError *error);

/* Fills in what a query and its world bring. `world` may be NULL for a robot query that needs none. */
LwStatus read_question(const LwWorld *world, const LwDevice *device, LwMemory memory, const LwQueryDef *def, Mode mode,
                       QueryArgs *args, LwError *error);
