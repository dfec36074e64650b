/* The entry points of the sample kernel, which robot/samples.h describes. It leaves out held spheres. */
#pragma once

#include "layout/robot_params.h"

/* A bit for each row that was asked about. A row with neither bit collides. */
typedef struct SampleAnswers {
    uint32_t free;
    uint32_t unknown; /* the general kernel must answer */
} SampleAnswers;

/* Up to LW_LANES configurations from row `first` on. These take no vectors: GCC would then return without clearing the
 * upper halves of the registers, and the caller's SSE code would stall for as long as a query takes. */
SampleAnswers ISA_NAME(sample_configs)(const RobotArgs *args, int64_t first, int count, void *scratch);
SampleAnswers ISA_NAME(sample_edge)(const RobotArgs *args, int64_t row, void *scratch);
