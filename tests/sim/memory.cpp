/* Device, pinned and managed memory. Each block ends at a guard page, and a GPU's blocks can be touched only while
 * one of its kernels or copies runs. Addresses are not used again until the whole arena has been. */
#include "runtime.h"

#include <sanitizer/asan_interface.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>

namespace sim
{

uintptr_t arena_start, arena_bytes;

namespace
{

enum : size_t { ALIGNMENT = 256, MOST_FILLED_BYTES = 16 << 20 };
constexpr uint32_t FILLING = 0x7fa5a5a5; /* new memory holds NaNs, which are also huge indices */

struct Block {
    char *pages;
    size_t page_bytes;
    char *start;
    size_t bytes;
    cudaMemoryType type;
    CUcontext context;
};
using Blocks = std::map<uintptr_t, Block>; /* by the address of their pages */

uintptr_t cursor;
size_t bytes_used[MOST_GPUS];
struct sigaction earlier_handler;

size_t round_up(size_t value, size_t unit)
{
    return (value + unit - 1) / unit * unit;
}

/* Returns to the faulting instruction, for the earlier handler to end the process. */
void explain_segfault(int, siginfo_t *info, void *)
{
    static const char message[] = "simulator: device memory was touched from the host, from another GPU, out of "
                                  "bounds or after it was freed\n";
    if (reinterpret_cast<uintptr_t>(info->si_addr) - arena_start < arena_bytes)
        std::ignore = write(STDERR_FILENO, message, sizeof message - 1);
    sigaction(SIGSEGV, &earlier_handler, nullptr);
}

void *reserve(void *address, size_t bytes)
{
    return mmap(address, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0), -1,
                0);
}

void make_arena()
{
    void *arena = MAP_FAILED;
    for (size_t bytes = size_t{128} << 30; arena == MAP_FAILED && bytes; bytes /= 4)
        arena = reserve(nullptr, arena_bytes = bytes);
    if (arena == MAP_FAILED)
        fault("no address space for device memory");
    cursor = arena_start = reinterpret_cast<uintptr_t>(arena);
    struct sigaction handler = {};
    handler.sa_sigaction = explain_segfault;
    handler.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &handler, &earlier_handler);
}

char *find_room(size_t bytes, size_t page)
{
    const Blocks &blocks = forever<Blocks>();
    for (int lap = 0; lap < 2; lap++, cursor = arena_start) {
        for (auto next = blocks.lower_bound(cursor); next != blocks.end() && next->first < cursor + bytes + page;
             ++next)
            cursor = next->first + next->second.page_bytes + page;
        if (cursor + bytes + page <= arena_start + arena_bytes) {
            cursor += bytes + page;
            return reinterpret_cast<char *>(cursor - bytes - page); // NOLINT(performance-no-int-to-ptr)
        }
    }
    return nullptr;
}

const Block *block_at(const void *pointer)
{
    const Blocks &blocks = forever<Blocks>();
    auto after = blocks.upper_bound(reinterpret_cast<uintptr_t>(pointer));
    if (after == blocks.begin())
        return nullptr;
    const Block &block = std::prev(after)->second;
    return pointer >= block.start && pointer < block.start + block.bytes ? &block : nullptr;
}

void expose(const Block *block, bool exposed)
{
    if (block && block->type == cudaMemoryTypeDevice &&
        mprotect(block->pages, block->page_bytes, exposed ? PROT_READ | PROT_WRITE : PROT_NONE) != 0)
        fault("cannot change the protection of device memory");
}

cudaError_t allocate(void **pointer, size_t bytes, cudaMemoryType type)
{
    SIM_TRY(check_unsafe_call());
    CUcontext context = current_context();
    if (!arena_start)
        make_arena();
    counts.allocations++;
    if (!bytes) {
        *pointer = nullptr;
        return cudaSuccess;
    }
    size_t page = static_cast<size_t>(getpagesize()), page_bytes = round_up(bytes, page);
    size_t charged = type == cudaMemoryTypeDevice ? bytes : 0;
    bool fits = bytes < arena_bytes && (!charged || bytes_used[context->gpu] + charged <= sim_settings()->memory_bytes);
    char *pages = fits ? find_room(page_bytes, page) : nullptr;
    if (!pages || mprotect(pages, page_bytes, PROT_READ | PROT_WRITE) != 0)
        return fail(cudaErrorMemoryAllocation);
    Block block = {pages, page_bytes, pages + page_bytes - round_up(bytes, ALIGNMENT), bytes, type, context};
    if (bytes <= MOST_FILLED_BYTES)
        std::fill_n(reinterpret_cast<uint32_t *>(pages), page_bytes / sizeof FILLING, FILLING);
    ASAN_POISON_MEMORY_REGION(pages, block.start - pages);
    ASAN_POISON_MEMORY_REGION(block.start + bytes, round_up(bytes, ALIGNMENT) - bytes);
    expose(&block, false);
    forever<Blocks>()[reinterpret_cast<uintptr_t>(pages)] = block;
    bytes_used[context->gpu] += charged;
    counts.blocks_held++;
    *pointer = block.start;
    return cudaSuccess;
}

/* CUDA says only that freeing may wait for running work, so this does not. */
cudaError_t release(void *pointer, bool pinned)
{
    current_context();
    if (!pointer)
        return cudaSuccess;
    SIM_TRY(check_unsafe_call());
    const Block *block = block_at(pointer);
    if (!block || block->start != pointer || (block->type == cudaMemoryTypeHost) != pinned)
        return forbid(cudaErrorInvalidValue, "the pointer did not come from the matching allocator");
    ASAN_UNPOISON_MEMORY_REGION(block->pages, block->start - block->pages);
    ASAN_UNPOISON_MEMORY_REGION(block->start + block->bytes, round_up(block->bytes, ALIGNMENT) - block->bytes);
    reserve(block->pages, block->page_bytes);
    bytes_used[block->context->gpu] -= block->type == cudaMemoryTypeDevice ? block->bytes : 0;
    forever<Blocks>().erase(reinterpret_cast<uintptr_t>(block->pages));
    counts.frees++;
    counts.blocks_held--;
    return cudaSuccess;
}

enum Side { HOST, DEVICE, EITHER };

cudaError_t check_range(const void *pointer, size_t bytes, Side side)
{
    const Block *block = block_at(pointer);
    bool in_arena = reinterpret_cast<uintptr_t>(pointer) - arena_start < arena_bytes;
    if (block ? bytes > static_cast<size_t>(block->start + block->bytes - static_cast<const char *>(pointer))
              : in_arena || !pointer)
        return forbid(cudaErrorInvalidValue, "the range is not inside one allocation");
    cudaMemoryType type = block ? block->type : cudaMemoryTypeHost;
    if (type == (side == HOST ? cudaMemoryTypeDevice : cudaMemoryTypeHost) && side != EITHER)
        return forbid(cudaErrorInvalidValue, "the pointer is on the other side than the call says");
    return cudaSuccess;
}

void move_bytes(void *to, const void *from, size_t bytes)
{
    expose(block_at(to), true);
    expose(block_at(from), true);
    memcpy(to, from, bytes);
    expose(block_at(to), false);
    expose(block_at(from), false);
}

cudaError_t copy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream)
{
    if (!bytes)
        return cudaSuccess;
    bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    SIM_TRY(check_range(to, bytes, kind == cudaMemcpyDefault ? EITHER : to_device ? DEVICE : HOST));
    SIM_TRY(check_range(from, bytes, kind == cudaMemcpyDefault ? EITHER : from_device ? DEVICE : HOST));
    counts.copies++;
    if (block_at(from))
        return enqueue(stream, {cudaGraphNodeTypeMemcpy, [=] { move_bytes(to, from, bytes); }});
    /* Pageable memory is read before the call returns. */
    const char *first = static_cast<const char *>(from);
    auto staged = std::make_shared<std::vector<char>>(first, first + bytes);
    return enqueue(stream, {cudaGraphNodeTypeMemcpy, [=] { move_bytes(to, staged->data(), bytes); }});
}

} // namespace

void expose_memory(int gpu, bool exposed)
{
    for (const auto &[pages, block] : forever<Blocks>())
        if (block.context->gpu == gpu)
            expose(&block, exposed);
}

} // namespace sim

using namespace sim;

cudaError_t cudaMalloc(void **pointer, size_t bytes)
{
    SIM_CALL();
    return allocate(pointer, bytes, cudaMemoryTypeDevice);
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes)
{
    SIM_CALL();
    return allocate(pointer, bytes, cudaMemoryTypeHost);
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned)
{
    SIM_CALL();
    return allocate(pointer, bytes, cudaMemoryTypeManaged);
}

cudaError_t cudaFree(void *pointer)
{
    SIM_RELEASE();
    return release(pointer, false);
}

cudaError_t cudaFreeHost(void *pointer)
{
    SIM_RELEASE();
    return release(pointer, true);
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    SIM_CALL();
    *total_bytes = sim_settings()->memory_bytes;
    *free_bytes = *total_bytes - std::min(*total_bytes, bytes_used[current_context()->gpu]);
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer)
{
    SIM_CALL();
    current_context();
    const Block *block = block_at(pointer);
    *attributes = {};
    attributes->type = block ? block->type : cudaMemoryTypeUnregistered;
    attributes->device = block ? block->context->gpu : cudaInvalidDeviceId;
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream)
{
    SIM_CALL();
    return copy(to, from, bytes, kind, stream);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind)
{
    SIM_CALL();
    SIM_TRY(copy(to, from, bytes, kind, nullptr));
    return wait_for_stream(nullptr);
}

cudaError_t cudaMemsetAsync(void *pointer, int value, size_t bytes, cudaStream_t stream)
{
    SIM_CALL();
    if (!bytes)
        return cudaSuccess;
    SIM_TRY(check_range(pointer, bytes, DEVICE));
    counts.clears++;
    auto run = [=] {
        expose(block_at(pointer), true);
        memset(pointer, value, bytes);
        expose(block_at(pointer), false);
    };
    return enqueue(stream, {cudaGraphNodeTypeMemset, run});
}

cudaError_t cudaMemset(void *pointer, int value, size_t bytes)
{
    return cudaMemsetAsync(pointer, value, bytes, nullptr);
}
