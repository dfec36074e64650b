#include "base/def.h"

#include <string.h>

/* Far above any real struct; a larger size is uninitialised memory. */
enum { LARGEST_DEF = 4096 };

LwStatus def_read_bytes(void *copy, size_t size, const void *def, const char *type, LwError *error)
{
    size_t given = def ? *(const size_t *)def : 0;
    if (def && (given < sizeof given || given > LARGEST_DEF))
        return FAIL_ARGUMENT(error, "%s.size is %zu; set it to sizeof(%s), or use LW_DEF", type, given, type);
    for (size_t i = size; i < given; i++)
        if (((const char *)def)[i])
            return FAIL_ARGUMENT(error, "%s sets a field that leeway %s does not have; update the library", type,
                                 lw_version());
    memset(copy, 0, size);
    if (def)
        memcpy(copy, def, given < size ? given : size);
    memcpy(copy, &size, sizeof size);
    return LW_OK;
}
