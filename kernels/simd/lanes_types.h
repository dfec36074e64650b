/* The CPU's vector types. See lanes.h. */
#pragma once

#include "simd/lanes_width.h"

typedef float Lanes __attribute__((vector_size(4 * LW_LANES)));
typedef int32_t Ints __attribute__((vector_size(4 * LW_LANES)));
typedef Ints Mask;
typedef float Quad __attribute__((vector_size(16)));

#define ALL_LANES ((1u << LW_LANES) - 1)
