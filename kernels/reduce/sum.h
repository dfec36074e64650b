/* Cost queries: adds up the hinge of every contact. See reducer.h for what each function means. */
#pragma once

#include "shapes/contact.h"

// clang-format off
LW_INLINE bool sum_adds(void) { return true; }
LW_INLINE Lanes sum_bound_after(Lanes bound, Lanes distance) { (void)distance; return bound; }
LW_INLINE Lanes sum_bound_at(Lanes value, float limit) { (void)value; return lanes_of(limit); }
LW_INLINE Lanes sum_value(Lanes bound, Lanes sum) { (void)bound; return sum; }
LW_INLINE Lanes sum_worst(void) { return lanes_of(INFINITY); }
LW_INLINE Mask sum_prefers(Lanes value, Lanes other) { return value > other; }
// clang-format on

/* The hinge: zero beyond the activation distance, a parabola within it, and linear in overlap. */
LW_INLINE Term sum_term(Contact contact, float activation, float weight)
{
    Lanes depth = lanes_positive(activation - contact.distance);
    Lanes slope = lanes_min(depth * (1.0f / larger(activation, TINY)), lanes_of(1.0f));
    contact.distance = weight * slope * (depth - 0.5f * activation * slope);
    contact.gradient = vec3_scale(contact.gradient, -weight * slope);
    Term term = distance_term(contact);
    term.by_radius = weight * slope;
    return term;
}

/* A cost times the speed |move| / dt, by the product rule. */
LW_INLINE Term term_times_speed(Term cost, Vec3 move, Lanes dt)
{
    Lanes length = vec3_length(move), speed = length / dt;
    Vec3 by_speed = vec3_scale(vec3_direction(move, length, vec3_zero()), cost.value / dt);
    Term term = {cost.value * speed, vec3_sub(vec3_scale(cost.gradient, speed), by_speed),
                 vec3_add(vec3_scale(cost.gradient_next, speed), by_speed), cost.by_radius * speed};
    return term;
}
