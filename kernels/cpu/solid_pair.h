/* The narrow phase between two solids, for the host to call; see solid_pair.c. */
#pragma once

#include "shapes/solid/query.h"

typedef SolidContact CpuSolidKernel(const SolidQuery *query);

CpuSolidKernel solid_distance_one_sse2, solid_distance_one_avx2, solid_distance_one_avx512, solid_distance_one_neon;

/* That of the best instruction set that this processor has; NULL if the library was built with none. */
CpuSolidKernel *cpu_solid_kernel(void);
