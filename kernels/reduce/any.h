/* Collide queries: the first contact settles the answer. See reducer.h for what each function means. */
#pragma once

#include "shapes/contact.h"

// clang-format off
LW_INLINE bool any_adds(void) { return false; }
LW_INLINE Lanes any_bound_after(Lanes bound, Lanes distance) { return lanes_select(distance < bound, lanes_of(-INFINITY), bound); }
LW_INLINE Lanes any_bound_at(Lanes value, float limit) { return lanes_select(value != 0.0f, lanes_of(-INFINITY), lanes_of(limit)); }
LW_INLINE Lanes any_value(Lanes bound, Lanes sum) { (void)sum; return lanes_one_if(bound < 0.0f); }
LW_INLINE Lanes any_worst(void) { return lanes_of(1.0f); }
LW_INLINE Mask any_prefers(Lanes value, Lanes other) { return value > other; }
// clang-format on

LW_INLINE Term any_term(Contact contact, float limit, float weight)
{
    (void)contact, (void)limit, (void)weight;
    Term term = {lanes_of(1.0f), vec3_zero(), vec3_zero()};
    return term;
}
