/* Other ways to a cost and its gradient among primitives, written for this benchmark. */
#pragma once

#include "query.h"

/* Rows a second; NaN where a baseline does not apply. */
typedef struct BaselineRates {
    double by_pair;   /* cuRobo's layout: a thread for each sphere and obstacle, with atomic adds */
    double by_sphere; /* a thread for each sphere, which goes through its environment's obstacles */
    double copy;      /* a copy within the device that moves as many bytes as the cost of spheres does */
} BaselineRates;

/* On the start of `batch`, which is whole copies of the batch of `expected`. Clears `passed` if their answers differ.
 */
BaselineRates baseline_rates(const Timer *timer, const Batch *batch, const Query *expected, bool *passed);
