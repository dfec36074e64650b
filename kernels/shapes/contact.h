/* What a checker finds for one sphere and one obstacle. */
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
