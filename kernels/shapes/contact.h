/* What a checker finds for one sphere and one obstacle. */
#pragma once

#include "simd/vec3.h"

typedef struct Contact {
    Lanes distance; /* signed, metres */
    Vec3 gradient;
    Lanes time; /* where along a move it is, from 0 to 1 */
} Contact;

/* A value and its derivatives by the start and the end of the move, and by the radius. */
typedef struct Term {
    Lanes value;
    Vec3 gradient, gradient_next;
    Lanes by_radius;
} Term;

LW_INLINE Term distance_term(Contact contact)
{
    Term term = {contact.distance, vec3_scale(contact.gradient, 1.0f - contact.time),
                 vec3_scale(contact.gradient, contact.time), lanes_of(-1.0f)};
    return term;
}
