#include "base/def.h"

/* Far above any real struct; a larger size is uninitialised memory. */
enum { LARGEST_DEF = 4096 };

LwStatus def_check_size(DefType type, size_t given, LwError *error)
{
    if (given < type.first_released_size || given > LARGEST_DEF || given % sizeof(size_t))
        return FAIL_ARGUMENT(error, "%s.size is %zu; set it to sizeof(%s), or use LW_DEF", type.name, given, type.name);
    return LW_OK;
}

LwStatus def_read_other_size(DefType type, void *copy, const void *def, LwError *error)
{
    size_t given = *(const size_t *)def;
    TRY(def_check_size(type, given, error));
    for (size_t i = type.size; i < given; i++)
        if (((const char *)def)[i])
            return FAIL_ARGUMENT(error, "%s sets a field that leeway %s does not have; update the library", type.name,
                                 lw_version());
    memset(copy, 0, type.size);
    memcpy(copy, def, given < type.size ? given : type.size);
    memcpy(copy, &type.size, sizeof type.size);
    return LW_OK;
}
