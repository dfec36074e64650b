/* The connected pieces of a surface whose faces agree with their neighbours. */
#pragma once

#include "geometry/mesh.h"

/* For each face. */
typedef struct Membership {
    uint32_t piece; /* the index of a face that stands for the piece */
    bool open;      /* these two are of the piece, and only set for that face */
    bool two_sided;
} Membership;

/* Turns the pieces that point inward, unless they are cavities. */
bool pieces_turn_outward(Surface *surface, const Membership *members, size_t piece_limit);
