/* The room that parts enclose between them, such as the inside of a crate of boards, is a closed shell too. It is told
 * from a part by counting: each of its faces has just the copies that the part behind that face accounts for. */
#include "geometry/shells.h"

int shell_majority(const Patches *patches, const Shells *shells, const Shell *shell)
{
    uint32_t outward = 0, inward = 0, faces = 0;
    for (uint32_t i = 0; i < shell->count; i++) {
        uint32_t side = shells->sides.items[shell->first + i];
        const Patch *patch = patches->list.items + side / 2;
        if (patch_uses(shells, side / 2) > 1)
            continue;
        outward += side_sign(side) > 0 ? patch->agreeing : patch->opposing;
        inward += side_sign(side) > 0 ? patch->opposing : patch->agreeing;
        faces += patch->face_count;
    }
    return majority_of(outward, inward, faces);
}

typedef struct ShellCount {
    bool queued;
    int majority;
} ShellCount;

typedef struct Census {
    const Patches *patches;
    Shells *shells;
    ShellCount *counts;
    uint32_t *unclaimed; /* copies, for each patch */
    uint32_t *queue, queued;
} Census;

static void enqueue(Census *census, uint32_t shell)
{
    if (!census->counts[shell].queued)
        census->queue[census->queued++] = shell;
    census->counts[shell].queued = true;
}

/* From the outside in, each shell claims as many copies as all of its patches have left. */
static void claim_copies(Census *census)
{
    const Shells *shells = census->shells;
    for (uint32_t patch = 0; patch < census->patches->list.count; patch++)
        census->unclaimed[patch] = census->patches->list.items[patch].copies;
    for (size_t i = 0; i < shells->sides.count; i++)
        if (patch_uses(shells, shells->sides.items[i] / 2) == 1)
            enqueue(census, shells->uses[shells->sides.items[i]].shell);
    for (uint32_t next = 0; next < census->queued; next++) {
        Shell *shell = shells->list.items + census->queue[next];
        const uint32_t *sides = shells->sides.items + shell->first;
        uint32_t copies = UINT32_MAX;
        for (uint32_t i = 0; i < shell->count; i++)
            copies = census->unclaimed[sides[i] / 2] < copies ? census->unclaimed[sides[i] / 2] : copies;
        for (uint32_t i = 0; i < shell->count; i++) {
            census->unclaimed[sides[i] / 2] -= copies;
            if (shells->uses[sides[i] ^ 1].count)
                enqueue(census, shells->uses[sides[i] ^ 1].shell);
        }
        shell->copies = copies;
        census->counts[census->queue[next]].majority = shell_majority(census->patches, shells, shell);
    }
}

/* It takes four flat boards to enclose a room. Two or three neighbours may instead be what is left of parts that
 * overlap here, unless all were given the same way. A closed piece within just one other is for cavities.c to judge. */
static bool neighbours_enclose_a_room(const Census *census, const Shell *shell)
{
    enum { FEWEST_BOARDS = 4 };
    const Shells *shells = census->shells;
    uint32_t neighbours[FEWEST_BOARDS], count = 0;
    bool all_outward = true, all_inward = true;
    for (uint32_t i = 0; i < shell->count && count < FEWEST_BOARDS; i++) {
        uint32_t neighbour = shells->uses[shells->sides.items[shell->first + i] ^ 1].shell, place = 0;
        while (place < count && neighbours[place] != neighbour)
            place++;
        neighbours[place] = neighbour;
        count += place == count;
        all_outward &= census->counts[neighbour].majority > 0;
        all_inward &= census->counts[neighbour].majority < 0;
    }
    return count >= (all_outward || all_inward ? 2 : FEWEST_BOARDS);
}

/* Any doubt leaves the shell solid. */
static bool is_void(const Census *census, uint32_t number)
{
    /* The two triangulations of a bent quadrilateral, as in a two-sided part, enclose a sliver that is no part. */
    const uint32_t faces_of_a_sliver = 4;
    const Shells *shells = census->shells;
    const Shell *shell = shells->list.items + number;
    const uint32_t *sides = shells->sides.items + shell->first;
    uint64_t faces_of_its_own = 0; /* they point against the neighbour that would account for them */
    for (uint32_t i = 0; i < shell->count; i++) {
        SideUse behind = shells->uses[sides[i] ^ 1];
        if (shell->copies || census->unclaimed[sides[i] / 2] || behind.count != 1 ||
            !shells->list.items[behind.shell].copies ||
            shells->list.items[behind.shell].face_count <= faces_of_a_sliver)
            return false;
        const Patch *patch = census->patches->list.items + sides[i] / 2;
        if (side_sign(sides[i]) * patch_majority(patch) * census->counts[behind.shell].majority > 0)
            faces_of_its_own += patch->face_count;
    }
    return 2 * faces_of_its_own < shell->face_count && neighbours_enclose_a_room(census, shell);
}

bool shells_mark_voids(const Patches *patches, Shells *shells)
{
    size_t count = shells->list.count;
    if (!count)
        return true;
    Census census = {patches, shells, NEW_ARRAY(ShellCount, count), NEW_ARRAY(uint32_t, patches->list.count),
                     .queue = NEW_ARRAY(uint32_t, count)};
    bool ready = census.counts && census.unclaimed && census.queue;
    if (ready)
        claim_copies(&census);
    for (uint32_t number = 0; ready && number < count; number++) {
        Shell *shell = shells->list.items + number;
        shell->is_void = is_void(&census, number);
        for (uint32_t i = 0; shell->is_void && i < shell->count; i++)
            shells->uses[shells->sides.items[shell->first + i]].count--;
    }
    free(census.counts);
    free(census.unclaimed);
    free(census.queue);
    return ready;
}
