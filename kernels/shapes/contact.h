/* What a checker finds for one sphere and one obstacle, and the cost that follows from it. */
#pragma once

#include "simd/vec3.h"

typedef struct Contact {
    Lanes distance; /* signed, metres */
    Vec3 gradient;
    Lanes time; /* where along a move it is, from 0 to 1 */
} Contact;

/* A value and its derivatives by the start and the end of the move. */
typedef struct Term {
    Lanes value;
    Vec3 gradient, gradient_next;
} Term;

LW_INLINE Term distance_term(Contact contact)
{
    Term term = {contact.distance, vec3_scale(contact.gradient, 1.0f - contact.time),
                 vec3_scale(contact.gradient, contact.time)};
    return term;
}

LW_INLINE Term term_add(Term a, Term b)
{
    Term sum = {a.value + b.value, vec3_add(a.gradient, b.gradient), vec3_add(a.gradient_next, b.gradient_next)};
    return sum;
}

/* The hinge: zero beyond the activation distance, a parabola within it, and linear in overlap. */
LW_INLINE Term cost_term(Contact contact, float activation, float weight)
{
    Lanes depth = lanes_positive(activation - contact.distance);
    Lanes slope = lanes_min(depth * (1.0f / larger(activation, TINY)), lanes_of(1.0f));
    contact.distance = weight * slope * (depth - 0.5f * activation * slope);
    contact.gradient = vec3_scale(contact.gradient, -weight * slope);
    return distance_term(contact);
}

/* The cost times the speed |move| / dt, by the product rule. */
LW_INLINE Term term_times_speed(Term cost, Vec3 move, Lanes dt)
{
    Lanes length = vec3_length(move), speed = length / dt;
    Vec3 by_speed = vec3_scale(vec3_direction(move, length, vec3_zero()), cost.value / dt);
    Term term = {cost.value * speed, vec3_sub(vec3_scale(cost.gradient, speed), by_speed),
                 vec3_add(vec3_scale(cost.gradient_next, speed), by_speed)};
    return term;
}
