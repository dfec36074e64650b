/* Small kernels for the interpreter's own tests. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define ON_BOTH __host__ __device__ inline
#else
#define ON_BOTH inline
#endif

enum : unsigned { PROBE_THREADS = 96, PROBE_DYNAMIC_WORDS = 50 << 10 };

/* Each thread reads its own a, b and c, and writes its own result. */
struct ProbeArgs {
    const uint32_t *a, *b, *c;
    uint32_t *result;
};

/* Launches one block of the kernel with this name. Returns a cudaError_t. */
int launch_probe(const char *name, ProbeArgs args);

ON_BOTH float real(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A GPU and the host give NaNs different bits. */
ON_BOTH uint32_t bits(float value)
{
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    return value != value ? 1 : word;
}

ON_BOTH uint64_t wide(uint32_t high, uint32_t low)
{
    return uint64_t{high} << 32 | low;
}

ON_BOTH uint32_t folded(uint64_t value)
{
    return static_cast<uint32_t>(value ^ value >> 29);
}

/* Loops of different lengths, with an early way out of both, and a jump table. */
ON_BOTH uint32_t wander(uint32_t a, uint32_t b, uint32_t c)
{
    for (uint32_t outer = a % 7; outer--;)
        for (uint32_t inner = b % 5; inner--;) {
            switch (c % 6) {
            case 0:
                c = c * 5 + 1;
                break;
            case 1:
                c = c / (outer + 1) + b;
                break;
            case 2:
                c ^= a >> inner;
                break;
            case 3:
                c = ~c + outer;
                continue;
            case 4:
                c %= a | 1;
                break;
            default:
                c += 77;
            }
            if (c % 11 == 0)
                return c + outer;
        }
    return c;
}

/* An array that is indexed by data, which puts it in local memory. */
ON_BOTH uint32_t scramble(uint32_t a, uint32_t b, uint32_t c)
{
    uint8_t table[64];
    for (unsigned i = 0; i < 64; i++)
        table[i] = static_cast<uint8_t>(i * a);
    table[b % 64] = 200;
    return static_cast<uint32_t>(static_cast<int8_t>(table[c % 64])) + table[(b + c % 2) % 64];
}

/* Plain C++ on the words a, b and c, so that the host's compiler says what is right. */
// clang-format off
#define FORMULAS(F)                                                                                                       \
    F(logic, (a & b) ^ (~c | a))                                                                                          \
    F(shifts, (a << b % 32) ^ (a >> c % 32) ^ uint32_t(int32_t(b) >> c % 32) ^ (a << 7 | b >> 25))                        \
    F(wide_shifts, folded(wide(a, b) << c % 64 ^ wide(b, a) >> c % 64 ^ uint64_t(int64_t(wide(c, a)) >> b % 64)))         \
    F(fields, (a & ((1u << b % 32) - 1)) + uint32_t(int32_t(c << 9) >> 14) + uint32_t(int16_t(b)) + (a >> 8 & 0xff))      \
    F(sums, a * 8 + b - c * 3 - (a >> 5))                                                                                 \
    F(wide_sums, folded(wide(a, b) + wide(b, c) + wide(c, a)) ^ folded(wide(b, a) - wide(c, b) * 16 - uint64_t(int32_t(a)) * 4)) \
    F(products, folded(wide(a, b) * wide(c, a)) ^ folded(uint64_t(int64_t(int32_t(a)) * int32_t(c))) ^ uint32_t(uint64_t(a) * b >> 32)) \
    F(quotients, a / (b | 1) + uint32_t(int32_t(a) % int32_t(c >> 1 | 1)) + a / 7 + uint32_t(int32_t(b) / 10))            \
    F(wide_quotients, folded(wide(a, b) / (wide(c % 9, a) | 1)) + folded(uint64_t(int64_t(wide(b, c)) % int64_t(a | 1)))) \
    F(extremes, (a < b ? a : b) ^ uint32_t(int32_t(b) > int32_t(c) ? b : c) ^ (int32_t(a) < 0 ? -a : a))                  \
    F(comparisons, (wide(a, b) < wide(c, a)) + 2 * (int64_t(wide(b, a)) >= int64_t(wide(c, b))) + 4 * (a == b || c > a))  \
    F(float_sums, bits(real(a) - fabsf(real(b))) ^ bits(fmaf(-real(a), real(b), real(c))))                                \
    F(float_quotients, bits(real(a) / real(b)) ^ bits(1 / real(c)) * 3 ^ bits(sqrtf(real(a))) * 5)                        \
    F(float_comparisons, (real(a) < real(b)) + 2 * !(real(a) >= real(c)) + 4 * (real(b) != real(c)) + 8 * (real(a) == real(c))) \
    F(float_extremes, bits(fminf(real(a) + 0, real(b) + 0) + 0) ^ bits(fmaxf(real(b) + 0, real(c) + 0) + 0) * 3)          \
    F(roundings, bits(floorf(real(a))) ^ bits(ceilf(real(b))) * 3 ^ bits(rintf(real(c))) * 5 ^ bits(truncf(real(a))) * 7) \
    F(conversions, bits(float(a)) ^ bits(float(int32_t(b))) * 3 ^ bits(float(int64_t(wide(a, c)))) * 5 ^ uint32_t(int32_t(float(int32_t(c) >> 2) / 3))) \
    F(doubles, bits(float(fma(double(real(a)), double(real(b)), 1.5) / (double(c) + 0.5))))                                       \
    F(branches, wander(a, b, c))                                                                                          \
    F(local_memory, scramble(a, b, c))
// clang-format on
