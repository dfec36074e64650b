/* Votes and shuffles across a whole warp. All 32 threads must reach each call together, which is what makes them
 * cheap: ptxas runs a vote whose mask differs between the lanes once for each mask.
 *
 * It also guards every vote that it cannot prove the warp to reach together, and then keeps nothing in uniform
 * registers. So a branch around a vote takes its condition from a vote, even where all lanes would agree, and a
 * __syncwarp follows a branch that the lanes take differently, so that the compiler cannot merge it into a loop's. */
#pragma once

#include "simd/vec3.h"

enum : uint32_t { WARP_SIZE = 32, WHOLE_WARP = 0xffffffffu };

// clang-format off
LW_INLINE uint32_t warp_lane() { return threadIdx.x % WARP_SIZE; }
LW_INLINE uint32_t warp_vote(bool yes) { return __ballot_sync(WHOLE_WARP, yes); }
LW_INLINE bool warp_any(bool yes) { return __any_sync(WHOLE_WARP, yes); }
/* How many of the lanes before this one have their bit set. */
LW_INLINE uint32_t warp_rank(uint32_t bits) { return (uint32_t)__popc(bits & ((1u << warp_lane()) - 1)); }
// clang-format on

/* Runs a statement with `index` at each number from `first` up to `end`, shared out over the lanes. */
#define EACH_IN_LANES(index, first, end) \
    LW_NO_UNROLL                         \
    for (uint32_t index = (first) + warp_lane(); (index) < (uint32_t)(end); (index) += WARP_SIZE)

/* The shared memory that the launch asked for. The simulator brings its own. */
#ifdef __CUDACC__
LW_INLINE void *dynamic_shared_memory()
{
    extern __shared__ Float4 dynamic_shared[];
    return dynamic_shared;
}
#endif

/* The same pointer, but the compiler loads from it again, where it would have kept the values in registers. */
template <typename T>
LW_INLINE const T *loaded_anew(const T *pointer)
{
#ifdef __CUDACC__
    asm volatile("" : "+l"(pointer));
#endif
    return pointer;
}

template <typename State>
LW_INLINE State &parking_place()
{
    __shared__ State places[WARP_SIZE];
    return places[warp_lane()];
}

/* Does the work; with `parks`, *state waits in shared memory meanwhile, and leaves its registers to the work. The work
 * must not touch it, nor park another of its type. For a kernel with one warp in a block. */
template <typename State, typename Work>
LW_INLINE void with_parked(bool parks, State *state, Work work)
{
    if (parks) {
        parking_place<State>() = *state;
        __syncwarp(); /* else the compiler sees through it, and keeps the registers */
    }
    work();
    if (parks)
        *state = parking_place<State>();
}

template <typename To, typename From>
LW_INLINE To same_bits_as(const From &from)
{
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

/* The value that another lane holds. */
template <typename T>
LW_INLINE T warp_pick(T value, uint32_t lane)
{
    return __shfl_sync(WHOLE_WARP, value, (int)lane);
}

template <typename T>
LW_INLINE const T *warp_pick(const T *pointer, uint32_t lane)
{
    uint2 halves = same_bits_as<uint2>(pointer);
    return same_bits_as<const T *>(uint2{warp_pick(halves.x, lane), warp_pick(halves.y, lane)});
}

LW_INLINE Vec3 warp_pick(Vec3 v, uint32_t lane)
{
    return vec3(warp_pick(v.x, lane), warp_pick(v.y, lane), warp_pick(v.z, lane));
}

/* The least value within each run of `width` lanes. */
LW_INLINE float warp_least(float value, int width = WARP_SIZE)
{
    LW_UNROLL
    for (int step = width / 2; step; step /= 2)
        value = fminf(value, __shfl_xor_sync(WHOLE_WARP, value, step));
    return value;
}

/* Every lane gets the same bits, since each step adds the same two numbers. */
LW_INLINE float warp_sum(float value)
{
    LW_UNROLL
    for (int step = WARP_SIZE / 2; step; step /= 2)
        value += __shfl_xor_sync(WHOLE_WARP, value, step);
    return value;
}
