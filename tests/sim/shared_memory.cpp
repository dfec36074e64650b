/* Dynamic shared memory, and how much of it each kernel may ask for. */
#include "runtime.h"

#include <sys/mman.h>

#include <algorithm>
#include <map>

namespace sim
{

void *dynamic_shared;

namespace
{

using Allowances = std::map<std::pair<CUcontext, const void *>, size_t>;

char *guarded_end()
{
    constexpr size_t ROOM = 256 << 10, GUARD = 64 << 10;
    static_assert(ROOM >= MOST_SHARED_BYTES);
    auto *pages = static_cast<char *>(mmap(nullptr, ROOM + GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (pages == MAP_FAILED || mprotect(pages, ROOM, PROT_READ | PROT_WRITE) != 0)
        fault("no room for shared memory");
    return pages + ROOM;
}

} // namespace

void renew_dynamic_shared(size_t bytes)
{
    constexpr size_t ALIGNMENT = 16;
    constexpr uint32_t NOT_A_NUMBER = 0x7fa5a5a5; /* and a huge index */
    static char *end = guarded_end();
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    dynamic_shared = end - bytes;
    std::fill_n(static_cast<uint32_t *>(dynamic_shared), bytes / sizeof NOT_A_NUMBER, NOT_A_NUMBER);
}

size_t allowed_dynamic_shared(const void *function, size_t otherwise)
{
    auto found = forever<Allowances>().find({current_context(), function});
    return found == forever<Allowances>().end() ? otherwise : found->second;
}

} // namespace sim

using namespace sim;

cudaError_t cudaFuncSetAttribute(const void *function, cudaFuncAttribute attribute, int value)
{
    SIM_CALL();
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
        return cudaSuccess; /* the others are hints */
    if (value < 0 || static_cast<size_t>(value) > MOST_SHARED_BYTES)
        return forbid(cudaErrorInvalidValue, "a block cannot have so much shared memory");
    forever<Allowances>()[{current_context(), function}] = static_cast<size_t>(value);
    return cudaSuccess;
}
