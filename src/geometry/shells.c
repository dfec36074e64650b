/* Chooses the sides to grow shells from, and the shells to keep. One that is grown from the outside of a part closes
 * with a negative volume, and is dropped. */
#include "geometry/shell_growth.h"

/* Bounds on the work for each fin and on the shells' faces for each face, which only a tangle reaches. The patches that
 * have no shell by then stay as they were given. */
enum { STEPS_PER_FIN = 1024, GROWTH_IN_FACES = 8 };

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
    ROUND_SPARE_COPIES, /* a patch has more copies than shells */
    ROUND_UNUSED,       /* a patch still has no shell, though its sides may have been in shells that were dropped */
    ROUND_EMPTY_CELLS,  /* the room behind a side has no shell, as where a wall between two parts is stored once */
    ROUND_COUNT
} Round;

static bool is_seed(const Grower *grower, Round round, uint32_t side)
{
    if (grower->dangling[side / 2] || grower->shells->uses[side].count || grower->steps_left < 0)
        return false;
    if (round == ROUND_UNUSED)
        return !patch_uses(grower->shells, side / 2);
    return !grower->states[side].dropped && (round == ROUND_EMPTY_CELLS || has_spare_copy(grower, side / 2));
}

/* Returns false if memory ran out. */
static bool try_seed(Grower *grower, Round round, uint32_t seed)
{
    Shells *shells = grower->shells;
    bool closed = shell_grow(grower, seed);
    Shell shell = {.first = (uint32_t)shells->sides.count, .count = (uint32_t)grower->sides.count};
    const Shell *repeated = NULL; /* one that has a side of this one already */
    for (uint32_t i = 0; i < shell.count; i++) {
        uint32_t side = grower->sides.items[i];
        shell.volume += side_sign(side) * grower->patches->list.items[side / 2].volume;
        shell.face_count += grower->patches->list.items[side / 2].face_count;
        repeated = shells->uses[side].count ? shells->list.items + shells->uses[side].shell : repeated;
    }
    /* The same part again, with its neighbour's triangulation of a face that they share. */
    bool needless = repeated && round != ROUND_UNUSED &&
                    (round == ROUND_EMPTY_CELLS || fabs(shell.volume - repeated->volume) < 1e-4 * shell.volume);
    if (!closed || shell.volume <= 0.0 || needless || shell.face_count > grower->faces_left) {
        for (uint32_t i = 0; i < shell.count; i++)
            grower->states[grower->sides.items[i]].dropped = true;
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
    grower->steps_left = STEPS_PER_FIN * (int64_t)patches->fins.count;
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

bool shells_find(const Patches *patches, Shells *shells)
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
                 LIST_RESERVE(&grower.sides, 2 * count) && grow_all(&grower);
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
