/* Chooses the sides to grow shells from, and the shells to keep. One that is grown from the outside of a part closes
 * with a negative volume, and is dropped. One that passes through itself is grown again by another way. */
#include "geometry/shell_growth.h"

/* Bounds on the work for each fin and on the shells' faces for each face, which only a tangle reaches. The patches that
 * have no shell by then stay as they were given. */
enum { STEPS_PER_FIN = 1024, STEPS_FOR_ANY_MESH = 1 << 22, GROWTH_IN_FACES = 8, DETOUR_SIDES_FOR_ANY_MESH = 1 << 17 };
/* A detour avoids up to MOST_AVOIDED patches at once, each one of the first MOST_SUSPECTS of a shell that failed. */
enum { MOST_AVOIDED = 3, MOST_SUSPECTS = 8 };

/* A patch dangles if it has a free edge, or is left alone at a junction by patches that dangle. */
static void find_dangling(Grower *grower)
{
    const Patches *patches = grower->patches;
    uint32_t *queue = grower->sides.items, count = 0;
    int32_t *gone = grower->flows;
    for (uint32_t patch = 0; patch < patches->list.count; patch++)
        if ((grower->dangling[patch] = patches->list.items[patch].free_edges))
            queue[count++] = patch;
    for (uint32_t next = 0; next < count; next++) {
        const Patch *patch = patches->list.items + queue[next];
        for (uint32_t i = 0; i < patch->fin_count; i++) {
            uint32_t number = patch_fin(patches, patch, i)->junction;
            Junction junction = patches->junctions.items[number];
            if ((uint32_t)++gone[number] != junction.fin_count - 1)
                continue;
            for (uint32_t fin = junction.first_fin; fin < junction.first_fin + junction.fin_count; fin++) {
                uint32_t other = patches->fins.items[fin].patch;
                if (!grower->dangling[other])
                    queue[count++] = other;
                grower->dangling[other] = true;
            }
        }
    }
    memset(gone, 0, patches->junctions.count * sizeof *gone);
}

/* Shells are grown in rounds, each from the sides that this describes. */
typedef enum Round {
    ROUND_SPARE_COPIES,  /* a patch has more copies than shells */
    ROUND_UNUSED,        /* a patch still has no shell, though its sides may have been in shells that were dropped */
    ROUND_SELF_CROSSING, /* nor has it now, so its part may truly pass through itself */
    ROUND_EMPTY_CELLS,   /* the room behind a side has no shell, as where a wall between two parts is stored once */
    ROUND_COUNT
} Round;

static bool is_for_unused_patches(Round round)
{
    return round == ROUND_UNUSED || round == ROUND_SELF_CROSSING;
}

static bool is_seed(const Grower *grower, Round round, uint32_t side)
{
    if (grower->dangling[side / 2] || grower->shells->uses[side].count || grower->steps_left < 0)
        return false;
    if (is_for_unused_patches(round))
        return !patch_uses(grower->shells, side / 2);
    return !grower->states[side].dropped && (round == ROUND_EMPTY_CELLS || has_spare_copy(grower, side / 2));
}

/* Six times, of the shell that was just grown. */
static double grown_volume(const Grower *grower)
{
    double volume = 0.0;
    for (const uint32_t *side = grower->sides.items; side < grower->sides.items + grower->sides.count; side++)
        volume += side_sign(*side) * grower->patches->list.items[*side / 2].volume;
    return volume;
}

/* Returns whether it grew a closed shell that points outward and does not pass through itself. A shell that fails is
 * grown again without each of its crossing patches in turn or, for a seed that needs a shell, without any of its own.
 */
static bool grow_part(Grower *grower, Round round, uint32_t seed, int avoided)
{
    bool closed = shell_grow(grower, seed);
    bool crosses = closed && round != ROUND_SELF_CROSSING &&
                   crossings_find(&grower->crossings, grower->sides.items, grower->sides.count);
    if (closed && !crosses && grown_volume(grower) > 0.0)
        return true;
    uint32_t suspects[MOST_SUSPECTS], count = 0;
    for (size_t i = 0; avoided < MOST_AVOIDED && i < grower->sides.count && count < MOST_SUSPECTS; i++) {
        uint32_t patch = grower->sides.items[i] / 2;
        if (patch != seed / 2 && (crosses ? grower->crossings.crosses[patch] : round == ROUND_UNUSED))
            suspects[count++] = patch;
    }
    bool found = false;
    for (uint32_t i = 0; i < count && !found && grower->detour_sides_left > 0; i++) {
        grower->detour_sides_left -= (int64_t)grower->sides.count;
        grower->dangling[suspects[i]] = true;
        found = grow_part(grower, round, seed, avoided + 1);
        grower->dangling[suspects[i]] = false;
    }
    return found;
}

/* A large shell is not worth growing again from each of its sides. From a small one's, another may grow. */
static void drop_grown(Grower *grower, uint32_t seed)
{
    const size_t few_sides = 16;
    grower->states[seed].dropped = true;
    for (size_t i = 0; grower->sides.count > few_sides && i < grower->sides.count; i++)
        grower->states[grower->sides.items[i]].dropped = true;
}

/* Returns false if memory ran out. */
static bool try_seed(Grower *grower, Round round, uint32_t seed)
{
    Shells *shells = grower->shells;
    bool found = grow_part(grower, round, seed, 0);
    Shell shell = {.volume = grown_volume(grower),
                   .may_cross = round == ROUND_SELF_CROSSING || grower->crossings.steps_left < 0,
                   .first = (uint32_t)shells->sides.count,
                   .count = (uint32_t)grower->sides.count};
    const Shell *repeated = NULL; /* one that has a side of this one already */
    for (uint32_t i = 0; i < shell.count; i++) {
        uint32_t side = grower->sides.items[i];
        shell.face_count += grower->patches->list.items[side / 2].face_count;
        repeated = shells->uses[side].count ? shells->list.items + shells->uses[side].shell : repeated;
    }
    /* The same part again, with its neighbour's triangulation of a face that they share. */
    bool needless = repeated && !is_for_unused_patches(round) &&
                    (round == ROUND_EMPTY_CELLS || fabs(shell.volume - repeated->volume) < 1e-4 * shell.volume);
    if (!found || needless || shell.face_count > grower->faces_left) {
        drop_grown(grower, seed);
        return true;
    }
    if (!LIST_RESERVE(&shells->sides, shells->sides.count + shell.count) || !LIST_PUSH(&shells->list, shell))
        return false;
    for (uint32_t i = 0; i < shell.count; i++) {
        uint32_t side = shells->sides.items[shells->sides.count++] = grower->sides.items[i];
        shells->repeats[side / 2] |= repeated && !patch_uses(shells, side / 2);
        if (!shells->uses[side].count++)
            shells->uses[side].shell = (uint32_t)shells->list.count - 1;
    }
    grower->faces_left -= shell.face_count;
    return true;
}

/* Faces that are meant to be flush are often a little bent, which a wide slack forgives. A thin wedge needs a narrow
 * one. */
static bool try_slacks(Grower *grower, Round round, uint32_t seed)
{
    const float slacks[] = {0.3f, SAME_ANGLE};
    bool wanted = is_seed(grower, round, seed);
    for (size_t i = 0; wanted && i < COUNT_OF(slacks) && !grower->shells->uses[seed].count; i++) {
        grower->slack = slacks[i];
        if (!try_seed(grower, round, seed))
            return false;
    }
    return true;
}

static bool grow_all(Grower *grower)
{
    const Patches *patches = grower->patches;
    int64_t faces = 0;
    for (size_t patch = 0; patch < patches->list.count; patch++)
        faces += patches->list.items[patch].face_count;
    grower->faces_left = GROWTH_IN_FACES * faces < MOST_FACES / 2 ? GROWTH_IN_FACES * faces : MOST_FACES / 2;
    grower->steps_left = STEPS_FOR_ANY_MESH + STEPS_PER_FIN * (int64_t)patches->fins.count;
    grower->detour_sides_left = DETOUR_SIDES_FOR_ANY_MESH + (int64_t)patches->fins.count;
    find_dangling(grower);
    for (Round round = 0; round < ROUND_COUNT; round++) {
        for (size_t i = 0; i < 2 * patches->fins.count; i++) {
            const Fin *fin = patches->fins.items + i / 2;
            uint32_t seed = side_of(fin->patch, i % 2 ? fin->flow : -fin->flow);
            if (!try_slacks(grower, round, seed))
                return false;
        }
    }
    return true;
}

bool shells_find(const Surface *surface, const Patches *patches, Shells *shells)
{
    size_t count = patches->list.count;
    *shells = (Shells){.uses = NEW_ARRAY(SideUse, 2 * count), .repeats = NEW_ARRAY(bool, count)};
    if (!shells->uses || !shells->repeats || !patches->junctions.count)
        return shells->uses && shells->repeats;
    Grower grower = {patches,
                     shells,
                     NEW_ARRAY(bool, count),
                     NEW_ARRAY(int32_t, patches->junctions.count),
                     NEW_ARRAY(uint32_t, patches->junctions.count),
                     .states = NEW_ARRAY(SideState, 2 * count)};
    bool ready = grower.dangling && grower.flows && grower.reached && grower.states &&
                 LIST_RESERVE(&grower.sides, 2 * count) && crossing_finder_init(&grower.crossings, surface, patches) &&
                 grow_all(&grower);
    crossing_finder_free(&grower.crossings);
    free(grower.dangling);
    free(grower.flows);
    free(grower.reached);
    free(grower.states);
    free(grower.sides.items);
    return ready;
}

void shells_free(Shells *shells)
{
    free(shells->list.items);
    free(shells->sides.items);
    free(shells->uses);
    free(shells->repeats);
}
