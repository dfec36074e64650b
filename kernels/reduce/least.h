/* Distance queries: keeps the nearest contact. See reducer.h for what each function means. */
#pragma once

#include "shapes/contact.h"

// clang-format off
LW_INLINE bool least_adds(void) { return false; }
LW_INLINE Lanes least_bound_after(Lanes bound, Lanes distance) { return lanes_min(distance, bound); }
LW_INLINE Lanes least_bound_at(Lanes value, float limit) { (void)limit; return value; }
LW_INLINE Lanes least_value(Lanes bound, Lanes sum) { (void)sum; return bound; }
LW_INLINE Lanes least_worst(void) { return lanes_of(-INFINITY); }
LW_INLINE Mask least_prefers(Lanes value, Lanes other) { return value < other; }
// clang-format on

LW_INLINE Term least_term(Contact contact, float limit, float weight)
{
    (void)limit, (void)weight;
    return distance_term(contact);
}
