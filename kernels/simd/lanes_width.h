/* LW_LANES, the number of floats in Lanes. The build sets LW_ISA_LANES for each instruction set, and LW_MOST_LANES
 * for the files that traverse a BVH. Other host code gets 4, unless it defines LW_MOST_LANES as 1 first. */
#pragma once

#include "simd/compiler.h"

#ifndef LW_ISA_LANES
#define LW_ISA_LANES 4
#endif

#if LW_CUDA
#define LW_LANES 1
#elif defined(LW_MOST_LANES) && LW_MOST_LANES < LW_ISA_LANES
#define LW_LANES LW_MOST_LANES
#else
#define LW_LANES LW_ISA_LANES
#endif
