/* lw_ldg(pointer): the one way to read Params, the data that no running kernel writes.
 *
 * On the GPU it loads through the read-only cache; on the CPU it dereferences. It takes only pointers to
 * const, so that State cannot pass through it by mistake. Any plain type works as it stands:
 *
 *     lw_ldg(&table->count)    a scalar, an enum, a typed id or one member of a record
 *     lw_ldg(proxy)             a whole record; 16 bytes a load if it is aligned to 16
 *     lw_ldg_at(span, i)       an element of an LW_SPAN
 */
#pragma once

#include "simd/compiler.h"

#if LW_CUDA

template <size_t alignment>
struct LdgWord;
// clang-format off
template <> struct LdgWord<1> { using Type = unsigned char; };
template <> struct LdgWord<2> { using Type = unsigned short; };
template <> struct LdgWord<4> { using Type = unsigned; };
template <> struct LdgWord<8> { using Type = uint2; };
template <> struct LdgWord<16> { using Type = uint4; };
// clang-format on

template <typename T>
LW_INLINE T lw_ldg(const T *pointer)
{
#ifdef LW_LDG_OFF /* for the benchmark that shows what the cache is worth */
    return *pointer;
#else
    using Word = typename LdgWord<(alignof(T) < 16 ? alignof(T) : 16)>::Type;
    constexpr size_t count = sizeof(T) / sizeof(Word);
    T value;
#pragma unroll
    for (size_t i = 0; i < count; i++)
        reinterpret_cast<Word *>(&value)[i] = __ldg(reinterpret_cast<const Word *>(pointer) + i);
    return value;
#endif
}

template <typename T>
__device__ void lw_ldg(T *pointer_to_state) = delete;

#define lw_ldg_lanes lw_ldg /* a thread is one lane */
#define lw_load_state __ldcg

#else

#define lw_ldg(pointer) _Generic((pointer), const __typeof__(*(pointer)) * : *(pointer))
/* For a number of State that code for both back ends reads back. */
#define lw_load_state(pointer) (*(pointer))

#endif

/* A read-only array with its length: typedef LW_SPAN(float) FloatSpan; */
#define LW_SPAN(Element)      \
    struct {                  \
        const Element *items; \
        int64_t count;        \
    }

#define lw_ldg_at(span, index) lw_ldg((span).items + (index))
