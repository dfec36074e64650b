/* Wherever the shell's rim is still open, it takes the patch that comes next around that junction on the solid's side,
 * until it closes. So the way that faces were given, which may be wrong, only ever settles a tie. */
#include "geometry/shell_growth.h"

#define FULL_TURN 6.2831853f

static void add_flows(Grower *grower, uint32_t side, int sign)
{
    const Patch *patch = grower->patches->list.items + side / 2;
    for (uint32_t i = 0; i < patch->fin_count; i++) {
        const Fin *fin = patch_fin(grower->patches, patch, i);
        grower->flows[fin->junction] += sign * side_sign(side) * fin->flow;
        grower->reached[fin->junction] = grower->attempt;
    }
    grower->steps_left -= patch->fin_count;
}

static void take_side(Grower *grower, uint32_t side)
{
    LW_ASSERT(grower->sides.count < grower->sides.room);
    grower->sides.items[grower->sides.count++] = side;
    grower->states[side].attempt = grower->attempt;
    add_flows(grower, side, 1);
}

/* The angle of the solid between a fin that runs in `direction` and another. */
static float turn_between(const Fin *fin, int direction, const Fin *other)
{
    float turn = direction > 0 ? fin->angle - other->angle : other->angle - fin->angle;
    return turn < 0.0f ? turn + FULL_TURN : turn;
}

static int side_majority(const Grower *grower, uint32_t side)
{
    return side_sign(side) * patch_majority(grower->patches->list.items + side / 2);
}

/* How many open junctions a candidate would close, less those where the shell needs no such fin. A long rim is judged
 * by its start. */
static int fit_of(Grower *grower, uint32_t candidate)
{
    const uint32_t most_fins = 64;
    const Patch *patch = grower->patches->list.items + candidate / 2;
    int fit = 0;
    for (uint32_t i = 0; i < patch->fin_count && i < most_fins; i++, grower->steps_left--) {
        const Fin *fin = patch_fin(grower->patches, patch, i);
        if (grower->reached[fin->junction] == grower->attempt)
            fit += grower->flows[fin->junction] * side_sign(candidate) * fin->flow < 0 ? 1 : -(int)most_fins;
    }
    return fit;
}

/* Whether candidate `a` closes the rim of `side` better than `b` does. */
static bool closes_better(Grower *grower, uint32_t side, uint32_t a, uint32_t b)
{
    const SideState *first = grower->states + a, *second = grower->states + b;
    if (fabsf(first->widest_turn - second->widest_turn) > grower->slack)
        return first->widest_turn < second->widest_turn;
    int better_fit = fit_of(grower, a) - fit_of(grower, b);
    if (better_fit)
        return better_fit > 0;
    if (has_spare_copy(grower, a / 2) != has_spare_copy(grower, b / 2))
        return has_spare_copy(grower, a / 2);
    if (patch_uses(grower->shells, a / 2) != patch_uses(grower->shells, b / 2))
        return patch_uses(grower->shells, a / 2) < patch_uses(grower->shells, b / 2);
    return side_majority(grower, side) * (side_majority(grower, a) - side_majority(grower, b)) > 0;
}

/* Scores the candidates at a fin of `side`. Returns the best if it is to `choose`, else any; NO_INDEX if there is none.
 */
static uint32_t best_candidate(Grower *grower, uint32_t side, const Fin *fin, bool choose)
{
    Junction junction = grower->patches->junctions.items[fin->junction];
    const Fin *fins = grower->patches->fins.items + junction.first_fin;
    int direction = side_sign(side) * fin->flow;
    uint32_t best = NO_INDEX;
    for (const Fin *other = fins; other < fins + junction.fin_count; other++) {
        uint32_t candidate = side_of(other->patch, -direction * other->flow);
        SideState *state = grower->states + candidate;
        if (other == fin || grower->dangling[other->patch] || state->attempt == grower->attempt)
            continue;
        if (state->scored != grower->scored)
            *state = (SideState){state->attempt, state->dropped, grower->scored, 0.0f};
        /* No part is folded flat onto itself. So a fin in the same plane, as of a flush part or of the other
         * triangulation of a shared face, comes last. */
        float turn = turn_between(fin, direction, other);
        state->widest_turn = larger(state->widest_turn, turn < grower->slack ? FULL_TURN : turn);
        if (best == NO_INDEX || (choose && closes_better(grower, side, candidate, best)))
            best = candidate;
    }
    grower->steps_left -= junction.fin_count;
    return best;
}

/* All junctions are scored before any is closed. A part that crosses this one is the next around some of the junctions
 * that the two share, but the last around the others. */
static bool close_rim(Grower *grower, uint32_t side)
{
    const Patch *patch = grower->patches->list.items + side / 2;
    grower->scored++;
    for (int scoring = 1; scoring >= 0; scoring--) {
        for (uint32_t i = 0; i < patch->fin_count; i++) {
            const Fin *fin = patch_fin(grower->patches, patch, i);
            while (grower->flows[fin->junction] * side_sign(side) * fin->flow > 0) {
                uint32_t best = best_candidate(grower, side, fin, !scoring);
                if (best == NO_INDEX || grower->steps_left < 0)
                    return false;
                if (scoring)
                    break;
                take_side(grower, best);
            }
        }
    }
    return true;
}

/* Around a junction of a true part, solid and air take turns. A shell that has strayed from one part into another is
 * folded flat there, or has two fins in a row that face the same way. */
static bool is_sound_at(Grower *grower, uint32_t side, const Fin *fin)
{
    Junction junction = grower->patches->junctions.items[fin->junction];
    const Fin *fins = grower->patches->fins.items + junction.first_fin;
    int direction = side_sign(side) * fin->flow;
    if (junction.fin_count == 2) /* there is no other part here */
        return true;
    float to_opposite = FULL_TURN, to_alike = FULL_TURN;
    grower->steps_left -= junction.fin_count;
    for (const Fin *other = fins; other < fins + junction.fin_count; other++) {
        uint32_t alike = side_of(other->patch, direction * other->flow);
        bool has_alike = grower->states[alike].attempt == grower->attempt,
             has_opposite = grower->states[alike ^ 1].attempt == grower->attempt;
        if (other == fin || has_alike == has_opposite)
            continue;
        float turn = turn_between(fin, direction, other), *nearest = has_alike ? &to_alike : &to_opposite;
        if (turn < SAME_ANGLE || turn > FULL_TURN - SAME_ANGLE)
            return false;
        *nearest = smaller(*nearest, turn);
    }
    return to_opposite <= to_alike && grower->steps_left >= 0;
}

static bool is_sound(Grower *grower)
{
    for (size_t i = 0; i < grower->sides.count; i++) {
        uint32_t side = grower->sides.items[i];
        const Patch *patch = grower->patches->list.items + side / 2;
        for (uint32_t fin = 0; fin < patch->fin_count; fin++)
            if (!is_sound_at(grower, side, patch_fin(grower->patches, patch, fin)))
                return false;
    }
    return true;
}

/* Both sides of one patch cancel: it is a wall within the shell, or belongs to another part. What is left may fall
 * apart, and some of it point inward, so only the sides that still join the seed are kept. Returns false if the seed
 * itself cancels. */
static bool keep_what_joins(Grower *grower, uint32_t seed)
{
    const Patches *patches = grower->patches;
    const SideState *states = grower->states;
    uint32_t grown = grower->attempt++;
    if (states[seed ^ 1].attempt == grown)
        return false;
    grower->sides.count = 0;
    take_side(grower, seed);
    for (size_t i = 0; i < grower->sides.count; i++) {
        const Patch *patch = patches->list.items + grower->sides.items[i] / 2;
        for (uint32_t index = 0; index < patch->fin_count; index++) {
            Junction junction = patches->junctions.items[patch_fin(patches, patch, index)->junction];
            grower->steps_left -= junction.fin_count;
            for (uint32_t fin = junction.first_fin; fin < junction.first_fin + junction.fin_count; fin++) {
                uint32_t side = side_of(patches->fins.items[fin].patch, 1);
                if ((states[side].attempt == grown) != (states[side ^ 1].attempt == grown))
                    take_side(grower, states[side].attempt == grown ? side : side ^ 1);
            }
        }
    }
    return true;
}

bool shell_grow(Grower *grower, uint32_t seed)
{
    grower->attempt++;
    grower->sides.count = 0;
    take_side(grower, seed);
    bool closed = true;
    for (size_t i = 0; closed && i < grower->sides.count; i++)
        closed = close_rim(grower, grower->sides.items[i]);
    for (size_t i = 0; !closed && i < grower->sides.count; i++)
        add_flows(grower, grower->sides.items[i], -1);
    if (!closed)
        return false;
    bool cancels = false;
    for (size_t i = 0; i < grower->sides.count; i++)
        cancels |= grower->states[grower->sides.items[i] ^ 1].attempt == grower->attempt;
    return (!cancels || keep_what_joins(grower, seed)) && is_sound(grower);
}
