/* The pieces of a surface: its closed parts, and its groups of open patches that touch. */
#pragma once

#include "geometry/mesh.h"

typedef struct PieceKind {
    bool open;
    bool undecided; /* no way is that of most of its faces as they were given, as in a two-sided piece */
} PieceKind;

typedef struct PieceMap {
    LIST(PieceKind) kinds;
    uint32_t *piece_of_face;
} PieceMap;

/* Turns the closed pieces that point inward, unless they are cavities. Each piece's faces agree with each other, and
 * point as most of them were given. */
bool pieces_turn_outward(Surface *surface, const PieceMap *map);
