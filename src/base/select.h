/* Splitting things at a rank, as the builders of trees do. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Ranked {
    float key; /* never NaN */
    uint32_t index;
} Ranked;

/* Reorders so that no key before place `rank` is larger than one from there on. Linear time on average. */
void select_rank(Ranked *items, size_t count, size_t rank);
