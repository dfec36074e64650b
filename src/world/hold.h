/* How a robot holds an obstacle. A Hold never changes, so copies of the obstacle share it. */
#pragma once

#include "base/error.h"

typedef struct Hold {
    size_t references, touch_count;
    const char *links[]; /* the link that holds the obstacle, then its touch links; their text follows */
} Hold;

/* Checks the definition's link and touch links. *hold is NULL for an obstacle that is not held. */
LwStatus hold_create(const LwObstacleDef *def, Hold **hold, LwError *error);
void hold_retain(Hold *hold);
void hold_release(Hold *hold);
