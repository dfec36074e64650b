/* Loads, stores and atomics, with their checks and counts. */
#include "warp.h"

#include "sim/fibers.h"

#include <inttypes.h>

#include <algorithm>

namespace sass
{
namespace
{

enum class Space { GLOBAL, SHARED, LOCAL, CONSTANT, GENERIC };
enum class Use { LOAD, STORE };
enum : unsigned { SECTOR_BYTES = 32, BANKS = 32 };

/* One instruction's access. Each lane's address is first the kernel's, and then the host's. */
struct Access {
    Warp &warp;
    Instruction &op;
    unsigned bytes;
    uint64_t addresses[WARP];

    template <typename T>
    T &at(unsigned lane, unsigned index = 0) const
    {
        return reinterpret_cast<T *>(addresses[lane])[index]; // NOLINT(performance-no-int-to-ptr)
    }

    /* Stops unless all of `lanes` are aligned and within [start, end). */
    void check(Mask lanes, uint64_t start, uint64_t end, const char *space) const
    {
        uint64_t room = end >= start + bytes ? end - start - bytes + 1 : 0;
        Mask stray = lanes & lanes_where([&](unsigned i) {
                         return (addresses[i] - start >= room) | ((addresses[i] & (bytes - 1)) != 0);
                     });
        if (stray)
            stop(op, "thread %u of block %u used 0x%" PRIx64 ", which is misaligned or not %s memory",
                 warp.rows[THREAD][first_lane(stray)], warp.rows[BLOCK][0], addresses[first_lane(stray)], space);
    }

    void rebase(Mask lanes, const void *host, uint64_t lane_stride = 0)
    {
        for (unsigned i = 0; i < WARP; i++)
            addresses[i] += (reinterpret_cast<uintptr_t>(host) + i * lane_stride) & -uint64_t{holds(lanes, i)};
    }

    /* Visits each distinct value of address / unit. */
    template <typename Function>
    void each_distinct(Mask lanes, unsigned unit, Function visit) const
    {
        Row keys = row_of([&](unsigned i) { return addresses[i] >> __builtin_ctz(unit); });
        while (lanes) {
            uint32_t key = keys[first_lane(lanes)];
            lanes &= lanes_where([&](unsigned i) { return keys[i] != key; });
            visit(key);
        }
    }

    void in_global(Mask lanes, Use use)
    {
        check(lanes, sim::arena_start, sim::arena_start + sim::arena_bytes, "device");
        uint64_t sectors = 0;
        each_distinct(lanes, SECTOR_BYTES, [&](uint32_t) { sectors++; });
        (use == Use::LOAD ? op.counts.load_sectors : op.counts.store_sectors) += sectors;
    }

    /* Each bank serves one word in a pass. Replays are the passes beyond the fewest that the bytes could take. */
    void count_replays(Mask lanes)
    {
        unsigned unit = std::max(bytes, 4u), columns = 4 * BANKS / unit, passes[BANKS] = {}, distinct = 0;
        each_distinct(lanes, unit, [&](uint32_t key) { passes[key % columns]++, distinct++; });
        op.counts.replays += *std::max_element(passes, passes + BANKS) - (distinct + columns - 1) / columns;
    }

    void in_shared(Mask lanes)
    {
        check(lanes, SYSTEM_SHARED_BYTES, warp.block->shared_end, "the block's shared");
        if (warp.block->counts_replays)
            count_replays(lanes);
        rebase(lanes, warp.block->shared.data());
    }

    void in_local(Mask lanes)
    {
        check(lanes, 0, warp.local.size() / WARP, "the thread's local");
        rebase(lanes, warp.local.data(), warp.local.size() / WARP);
    }

    void in_constant(Mask lanes)
    {
        const std::vector<uint8_t> &bank =
            op.address.bank ? warp.block->kernel->constants[op.address.bank] : warp.block->launch_constants;
        check(lanes, 0, bank.size(), "the kernel's constant");
        uint64_t offset = addresses[first_lane(lanes)];
        if (!op.address.bank && offset >= LAUNCH_CONSTANTS_END && offset < DESCRIPTOR_OFFSET &&
            offset / 8 != ARGUMENT_ADDRESS_OFFSET / 8)
            stop(op, "unknown constant of the driver's");
        rebase(lanes, bank.data());
    }

    /* The lanes whose generic address is in this window, which is taken off it. */
    Mask take_window(Mask lanes, uint32_t high)
    {
        Mask inside = lanes & lanes_where([&](unsigned i) { return addresses[i] >> 32 == high; });
        each_lane(inside, [&](unsigned i) { addresses[i] &= UINT32_MAX; });
        return inside;
    }

    void in_any(Mask lanes, Use use)
    {
        Mask shared = take_window(lanes, SHARED_WINDOW_HIGH), local = take_window(lanes, LOCAL_WINDOW_HIGH);
        Mask argument = use == Use::LOAD ? take_window(lanes, ARGUMENT_WINDOW_HIGH) : 0;
        in_global(lanes & ~shared & ~local & ~argument, use);
        if (argument) {
            check(argument, ARGUMENT_OFFSET, warp.block->launch_constants.size(), "the argument's");
            rebase(argument, warp.block->launch_constants.data());
        }
        if (shared)
            in_shared(shared);
        if (local)
            in_local(local);
    }
};

unsigned access_bytes(const Instruction &op)
{
    switch (op.types[0]) {
    case U8:
    case S8:
        return 1;
    case U16:
    case S16:
        return 2;
    case B64:
    case S64:
        return 8;
    case B128:
        return 16;
    default:
        return 4;
    }
}

template <Space space>
SASS_INLINE void locate(Access &access, Mask lanes, Use use)
{
    const Address &address = access.op.address;
    const Row *base = access.warp.rows + address.base, *uniform = access.warp.rows + address.uniform;
    if (space == Space::GLOBAL || space == Space::GENERIC) {
        uint64_t offset = (uint64_t{uniform[1][0]} << 32 | uniform[0][0]) + address.offset;
        const Row &high = address.narrow_base ? access.warp.rows[ZERO] : base[1];
        for (unsigned i = 0; i < WARP; i++)
            access.addresses[i] = (uint64_t{high[i]} << 32 | base[0][i]) + offset;
    } else {
        uint32_t offset = uniform[0][0] + address.offset;
        for (unsigned i = 0; i < WARP; i++)
            access.addresses[i] = base[0][i] + offset;
    }
    switch (space) {
    case Space::GLOBAL:
        return access.in_global(lanes, use);
    case Space::SHARED:
        return access.in_shared(lanes);
    case Space::LOCAL:
        return access.in_local(lanes);
    case Space::CONSTANT:
        return access.in_constant(lanes);
    case Space::GENERIC:
        return access.in_any(lanes, use);
    }
}

uint32_t load_word(const Access &access, unsigned lane, unsigned word)
{
    switch (access.op.types[0]) {
    case U8:
        return access.at<uint8_t>(lane);
    case S8:
        return static_cast<uint32_t>(access.at<int8_t>(lane));
    case U16:
        return access.at<uint16_t>(lane);
    case S16:
        return static_cast<uint32_t>(access.at<int16_t>(lane));
    default:
        return access.at<uint32_t>(lane, word);
    }
}

template <Space space>
void load(Warp &warp, Instruction &op, Mask lanes)
{
    Access access = {warp, op, access_bytes(op), {}};
    locate<space>(access, lanes, Use::LOAD);
    unsigned first = first_lane(lanes);
    bool broadcast = !(lanes & lanes_where([&](unsigned i) { return access.addresses[i] != access.addresses[first]; }));
    for (unsigned word = 0; 4 * word < access.bytes; word++) {
        Row &to = warp.rows[op.result + word];
        if (broadcast)
            assign(to, row_of([value = load_word(access, first, word)](unsigned) { return value; }), lanes);
        else if (access.bytes < 4)
            each_lane(lanes, [&](unsigned i) { to[i] = load_word(access, i, word); });
        else
            each_lane(lanes, [&](unsigned i) { to[i] = access.at<uint32_t>(i, word); });
    }
}

template <Space space>
void store(Warp &warp, Instruction &op, Mask lanes)
{
    Access access = {warp, op, access_bytes(op), {}};
    locate<space>(access, lanes, Use::STORE);
    const Row *from = warp.rows + op.sources[0].row;
    if (access.bytes == 1)
        each_lane(lanes, [&](unsigned i) { access.at<uint8_t>(i) = static_cast<uint8_t>(from[0][i]); });
    if (access.bytes == 2)
        each_lane(lanes, [&](unsigned i) { access.at<uint16_t>(i) = static_cast<uint16_t>(from[0][i]); });
    for (unsigned word = 0; word < access.bytes / 4; word++)
        each_lane(lanes, [&](unsigned i) { access.at<uint32_t>(i, word) = from[word][i]; });
}

/* What an atomic leaves in memory. */
template <typename T>
T updated(const Instruction &op, T old, T a, T b)
{
    T order = op.has(S32) || op.has(S64) ? T{1} << (8 * sizeof(T) - 1) : 0;
    return op.has(POPC)                  ? old + 1
           : op.has(CAS) || op.has(CAST) ? (old == a ? b : old)
           : op.has(EXCH)                ? a
           : op.has(MIN)                 ? std::min<T>(old ^ order, a ^ order) ^ order
           : op.has(MAX)                 ? std::max<T>(old ^ order, a ^ order) ^ order
           : op.has(AND)                 ? old & a
           : op.has(OR)                  ? old | a
           : op.has(XOR)                 ? old ^ a
           : op.has(INC)                 ? (old >= a ? 0 : old + 1)
           : op.has(DEC)                 ? (old == 0 || old > a ? a : old - 1)
                                         : old + a;
}

/* The result is the old value, or for .CAST whether the new one was stored. */
template <Space space>
void atomic(Warp &warp, Instruction &op, Mask lanes)
{
    Access access = {warp, op, access_bytes(op), {}};
    locate<space>(access, lanes, Use::STORE);
    Source a = warp.source(op, 0), b = warp.source(op, 1);
    uint64_t results[WARP] = {};
    auto update = [&](auto &word, auto first, auto second) -> uint64_t {
        auto old = word;
        word = updated(op, old, first, second);
        return op.has(CAST) ? old == first : old;
    };
    each_lane(lanes, [&](unsigned i) {
        results[i] = access.bytes == 8 ? update(access.at<uint64_t>(i), a.pair(i), b.pair(i))
                                       : update(access.at<uint32_t>(i), a[i], b[i]);
    });
    auto result = [&](unsigned i) { return results[i]; };
    access.bytes == 8 ? warp.write_pair(op, lanes, result) : warp.write(op, lanes, result);
    warp.set_flag(op, 0, lanes, ALL_LANES);
}

} // namespace

Opcodes memory_opcodes()
{
#define SASS_WIDTHS "U8 S8 U16 S16 32 64 128 "
#define SASS_CACHING "E EF EL LU EU NA CONSTANT STRONG SM GPU SYS LTC64B LTC128B LTC256B "
    constexpr std::string_view PLAIN = SASS_WIDTHS SASS_CACHING;
    constexpr std::string_view ATOMIC =
        SASS_CACHING "32 64 S32 S64 ADD MIN MAX INC DEC AND OR XOR EXCH CAS CAST SPIN POPC";
    return {
        {"LDG", load<Space::GLOBAL>, RESULT, PLAIN},
        {"LDS", load<Space::SHARED>, RESULT, PLAIN},
        {"LDL", load<Space::LOCAL>, RESULT, PLAIN},
        {"LDC", load<Space::CONSTANT>, RESULT | HAS_UNIFORM_TWIN, PLAIN},
        {"LD", load<Space::GENERIC>, RESULT, PLAIN},
        {"STG", store<Space::GLOBAL>, 0, PLAIN},
        {"STS", store<Space::SHARED>, 0, PLAIN},
        {"STL", store<Space::LOCAL>, 0, PLAIN},
        {"ST", store<Space::GENERIC>, 0, PLAIN},
        {"ATOMG", atomic<Space::GLOBAL>, RESULT | ONE_FLAG, ATOMIC},
        {"ATOMS", atomic<Space::SHARED>, RESULT, ATOMIC},
        {"ATOM", atomic<Space::GENERIC>, RESULT | ONE_FLAG, ATOMIC},
        {"REDG", atomic<Space::GLOBAL>, 0, ATOMIC},
        {"RED", atomic<Space::GENERIC>, 0, ATOMIC},
    };
}

} // namespace sass
