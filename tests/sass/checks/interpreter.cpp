/* The interpreter computes what the host does, counts what it executes, and stops where it should. */
#include "probes.h"
#include "sass/interpreter/kernel.h"
#include "sim/sim.h"

#include <criterion/criterion.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <random>

namespace
{

using Words = std::array<uint32_t, PROBE_THREADS>;

struct Inputs {
    Words a, b, c;
};

/* A third are words at which integer or float arithmetic has an edge, and a third are floats of ordinary size. */
Inputs inputs(unsigned seed)
{
    static const uint32_t edges[] = {0,          1,          2,          31,         32,         0x7fffffff,
                                     0x80000000, 0xffffffff, 0x007fffff, 0x00800000, 0x3f800000, 0x3fc00000,
                                     0xc0200000, 0x4f000000, 0x7f7fffff, 0x7f800000, 0xff800000};
    std::mt19937 random(seed);
    Inputs made;
    for (Words *words : {&made.a, &made.b, &made.c})
        for (uint32_t &word : *words) {
            auto any = static_cast<uint32_t>(random());
            const uint32_t kinds[] = {any, edges[any % std::size(edges)], (any & 0x83ffffff) + 0x3e000000};
            word = kinds[random() % 3];
        }
    return made;
}

uint32_t *on_device(const Words &words)
{
    void *copy = nullptr;
    cudaMalloc(&copy, sizeof words);
    cudaMemcpy(copy, words.data(), sizeof words, cudaMemcpyDefault);
    return static_cast<uint32_t *>(copy);
}

Words run(const char *probe, const Inputs &in)
{
    Words results = {};
    ProbeArgs args = {on_device(in.a), on_device(in.b), on_device(in.c), on_device(results)};
    launch_probe(probe, args);
    cudaMemcpy(results.data(), args.result, sizeof results, cudaMemcpyDefault);
    for (const uint32_t *array : {args.a, args.b, args.c, static_cast<const uint32_t *>(args.result)})
        cudaFree(const_cast<uint32_t *>(array));
    return results;
}

void expect_results(const char *probe, const std::function<uint32_t(const Inputs &, unsigned thread)> &right)
{
    constexpr unsigned SEEDS = 40;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        sim_settings()->reverse = seed % 2;
        Inputs in = inputs(seed);
        Words got = run(probe, in);
        for (unsigned t = 0; t < PROBE_THREADS; t++)
            if (got[t] != right(in, t)) {
                cr_expect_fail("%s of %08x, %08x and %08x in thread %u is %08x, not %08x", probe, in.a[t], in.b[t],
                               in.c[t], t, got[t], right(in, t));
                return;
            }
    }
}

/* The sum of `term` over `count` threads, starting from the multiple of `count` at or before this one. */
uint32_t sum_around(unsigned thread, unsigned count, const std::function<uint32_t(unsigned)> &term)
{
    uint32_t sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += term(thread / count * count + i);
    return sum;
}

/* Runs it in a child, which must die and say why. */
void expect_stop(const char *probe, std::initializer_list<const char *> phrases)
{
    FILE *said = tmpfile();
    if (fork() == 0) {
        rlimit none = {0, 0};
        setrlimit(RLIMIT_CORE, &none);
        dup2(fileno(said), STDERR_FILENO);
        run(probe, inputs(0));
        _exit(0);
    }
    int status = 0;
    wait(&status);
    char text[2048] = "";
    cr_expect(status != 0 && pread(fileno(said), text, sizeof text - 1, 0) > 0, "%s was not stopped", probe);
    fclose(said);
    for (const char *phrase : phrases)
        cr_expect(strstr(text, phrase), "%s: expected \"%s\" in \"%s\"", probe, phrase, text);
}

} // namespace

Test(interpreter, arithmetic_and_branches_give_the_hosts_results)
{
#define EXPECT_FORMULA(name, formula)                                    \
    expect_results(#name, [](const Inputs &in, unsigned t) -> uint32_t { \
        uint32_t a = in.a[t], b = in.b[t], c = in.c[t];                  \
        return (formula);                                                \
    });
    FORMULAS(EXPECT_FORMULA)
}

Test(interpreter, intrinsics_do_what_cuda_defines)
{
    expect_results("bit_counts", [](const Inputs &in, unsigned t) {
        uint32_t reversed = 0;
        for (unsigned bit = 0; bit < 12; bit++)
            reversed |= (in.a[t] >> bit & 1) << (31 - bit);
        return __builtin_popcount(in.a[t]) + ((in.b[t] ? __builtin_clz(in.b[t]) : 32) << 6) +
               (__builtin_ffs(static_cast<int>(in.c[t])) << 12) + reversed;
    });
    expect_results("byte_permutation", [](const Inputs &in, unsigned t) {
        return sum_around(0, 4, [&](unsigned byte) {
            return (wide(in.b[t], in.a[t]) >> 8 * (in.c[t] >> 4 * byte & 7) & 0xff) << 8 * byte;
        });
    });
    expect_results("halves", [](const Inputs &in, unsigned t) { return in.a[t] & 0xbfff; });
    expect_results("saturated_conversion", [](const Inputs &in, unsigned t) {
        double value = real(in.a[t]);
        return value != value ? 0 : static_cast<int32_t>(std::clamp<double>(value, INT32_MIN, INT32_MAX));
    });
}

Test(interpreter, lanes_of_a_warp_exchange_values)
{
    expect_results("shuffles", [](const Inputs &in, unsigned t) {
        return in.a[t / 8 * 8 + in.b[t] % 8] + in.a[t % 32 < 3 ? t : t - 3] + in.b[t % 16 < 14 ? t + 2 : t] +
               in.c[t ^ 5];
    });
    expect_results("votes_in_groups", [](const Inputs &in, unsigned t) {
        uint32_t votes = sum_around(t, 8, [&](unsigned i) { return (in.b[i] & 1) << i % 32; });
        return in.a[t] & 1 ? votes : ~votes;
    });
    expect_results("matches", [](const Inputs &in, unsigned t) {
        return sum_around(t, 32, [&](unsigned i) { return uint32_t{in.a[i] % 5 == in.a[t] % 5} << i % 32; });
    });
    expect_results("reductions", [](const Inputs &in, unsigned t) {
        uint32_t sum = 0, greatest = 0, any = 0;
        int32_t least = INT32_MAX;
        for (unsigned i = t / 32 * 32; i <= (t | 31); i++) {
            sum += in.a[i];
            least = std::min(least, static_cast<int32_t>(in.b[i]));
            greatest = std::max(greatest, in.c[i]);
            any |= 1u << in.a[i] % 32;
        }
        return sum ^ static_cast<uint32_t>(least) ^ greatest ^ any;
    });
}

Test(interpreter, threads_of_a_block_share_memory_and_barriers)
{
    expect_results("block_votes", [](const Inputs &in, unsigned) {
        return sum_around(0, PROBE_THREADS, [&](unsigned i) { return in.a[i] & 1; }) + 256;
    });
    expect_results("shared_atomics", [](const Inputs &in, unsigned t) {
        uint64_t sum = 0;
        int32_t greatest = INT32_MIN;
        for (unsigned i = 0; i < PROBE_THREADS; i++)
            if (in.a[i] % 4 == t % 4) {
                sum += in.b[i];
                greatest = std::max(greatest, static_cast<int32_t>(in.b[i]));
            }
        return folded(sum) + static_cast<uint32_t>(greatest);
    });
    expect_results("dynamic_shared", [](const Inputs &in, unsigned t) { return in.a[PROBE_THREADS - 1 - t]; });
    expect_results("generic_loads", [](const Inputs &in, unsigned t) { return t % 3 ? in.a[t] + t % 3 : in.b[t]; });
}

Test(interpreter, stray_accesses_stop_it_and_name_the_line)
{
    expect_stop("load_past_the_end", {"a stray access", "LDG", "probe_load_past_the_end"});
    expect_stop("load_from_the_host", {"not device memory", "probe_load_from_the_host"});
    expect_stop("misaligned_load", {"misaligned"});
    expect_stop("shared_overrun",
                {"thread 95", "not the block's shared memory", "in load_shared, tests/sass/checks/probes.cu:"});
    expect_stop("misaligned_shared_load", {"thread 1 ", "misaligned"});
}

Test(interpreter, missing_lanes_stop_it)
{
    expect_stop("shuffle_from_outside", {"reads lane 20, which is missing"});
    expect_stop("vote_without_a_lane", {"lanes 00002000 are missing"});
    expect_stop("barrier_for_some", {"only 40 of 96 threads"});
}

Test(interpreter, what_it_does_not_know_stops_it_by_name)
{
    expect_stop("unknown_opcode", {"unknown opcode IDP"});
    expect_stop("unknown_modifier", {"unknown modifier F32"});
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): the name is CUDA's
extern "C" void __cudaRegisterFunction(void **, const char *, char *, const char *, int, uint3 *, uint3 *, dim3 *,
                                       dim3 *, int *);

Test(interpreter, a_divided_warp_pays_for_both_sides_and_then_joins)
{
    static const sass::Listing listing = {"by_hand",
                                          "",
                                          8,
                                          0,
                                          sizeof(void *),
                                          0,
                                          32,
                                          "",
                                          "",
                                          "0 0 S2R R0, SR_TID.X\n"
                                          "0 0 LDC.64 R2, c[0x0][0x210]\n"
                                          "0 0 ISETP.LT.AND P0, PT, R0, 0x8, PT\n"
                                          "0 0 BSSY B0, 0xa0\n"
                                          "0 0 @P0 BRA 0x70\n"
                                          "0 0 IMAD.WIDE R2, R0, 0x4, R2\n" /* 24 lanes, whose words fill 3 sectors */
                                          "0 0 BRA 0x90\n"
                                          "0 0 NOP\n" /* 8 lanes, which all store to one more */
                                          "0 0 NOP\n"
                                          "0 0 BSYNC B0\n" /* once for each side */
                                          "0 0 STG.E desc[UR4][R2.64], R0\n"
                                          "0 0 EXIT\n"};
    sass::add_listing(listing);
    __cudaRegisterFunction(nullptr, listing.name, nullptr, listing.name, 0, nullptr, nullptr, nullptr, nullptr,
                           nullptr);
    uint32_t *words = on_device({});
    void *list[] = {static_cast<void *>(&words)};
    cudaLaunchKernel(listing.name, 1, 32, list, 0, nullptr);
    cudaDeviceSynchronize();
    sass::Counts counts = sass::kernel_named("by_hand").counts();
    cr_expect_eq(counts.instructions, 5 + 3 + 3 + 2);
    cr_expect_eq(counts.lanes, 5 * 32 + 3 * 24 + 3 * 8 + 2 * 32);
    cr_expect_eq(counts.store_sectors, 4);
}
