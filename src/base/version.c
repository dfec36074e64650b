#include <leeway/leeway.h>

#define TEXT_OF(token) #token
#define DOTTED(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

const char *lw_version(void)
{
    return DOTTED(LW_VERSION_MAJOR, LW_VERSION_MINOR, LW_VERSION_PATCH);
}
