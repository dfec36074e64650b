/* An open patch has no inside to judge by, so it starts as most of its faces were given. It changes only where that
 * leaves fewer boundary edges. */
#include "geometry/open_patches.h"

#include "geometry/sets.h"

typedef struct Settler {
    const Patches *patches;
    const Shells *shells;
    OpenPatch *open;
    SetLink *groups;
    int32_t *flows; /* for each junction, of all that appears there */
} Settler;

static bool is_left_over(const Settler *settler, uint32_t patch)
{
    return !patch_is_closed(settler->patches->list.items + patch) && !patch_uses(settler->shells, patch);
}

static void set_times(Settler *settler, uint32_t number, int32_t times)
{
    const Patch *patch = settler->patches->list.items + number;
    for (uint32_t i = 0; i < patch->fin_count; i++) {
        const Fin *fin = patch_fin(settler->patches, patch, i);
        settler->flows[fin->junction] += (times - settler->open[number].times) * fin->flow;
    }
    settler->open[number].times = times;
}

/* How many boundary edges would lie along a patch's rim if it appeared this often. */
static int64_t rim_left_open(const Settler *settler, uint32_t number, int32_t times)
{
    const Patch *patch = settler->patches->list.items + number;
    int64_t edges = 0;
    for (uint32_t i = 0; i < patch->fin_count; i++) {
        const Fin *fin = patch_fin(settler->patches, patch, i);
        edges += abs(settler->flows[fin->junction] + (times - settler->open[number].times) * fin->flow);
    }
    return edges;
}

/* Six times the volume that a patch encloses about a point on the way from the mesh's centre, 0, to its own, 1. */
static double volume_about(const Patches *patches, const Patch *patch, double share)
{
    return patch->volume - share * double3_dot(patch->area, double3_between(patches->centre, aabb_centre(patch->box)));
}

/* For a patch that was given neither way: a curved one faces away from its own middle, and a flat one from the mesh's.
 */
static int outward_sign(const Patches *patches, const Patch *patch)
{
    return volume_about(patches, patch, 0.999) < 0.0 ? -1 : 1;
}

/* Joins the groups of the patches that appear in open pieces, at every junction. */
static void join_groups(Settler *settler)
{
    const Patches *patches = settler->patches;
    uint32_t junction = NO_INDEX, previous = 0;
    for (size_t i = 0; i < patches->fins.count; i++) {
        const Fin *fin = patches->fins.items + i;
        if (!is_left_over(settler, fin->patch) && !settler->open[fin->patch].times)
            continue;
        if (fin->junction == junction)
            sets_join(settler->groups, previous, fin->patch, false);
        junction = fin->junction;
        previous = fin->patch;
    }
}

static OpenPatch *group_of(Settler *settler, uint32_t patch)
{
    return settler->open + set_root(settler->groups, patch).parent;
}

/* A wall is where two parts touch: it has more copies than the rest of its group, and other patches all around it. */
static bool is_wall(Settler *settler, uint32_t number)
{
    const Patch *patch = settler->patches->list.items + number;
    return !patch->free_edges && patch->copies > group_of(settler, number)->fewest_copies;
}

static void start_as_given(Settler *settler)
{
    const Patches *patches = settler->patches;
    join_groups(settler);
    for (uint32_t i = 0; i < patches->list.count; i++) {
        uint32_t *fewest = &group_of(settler, i)->fewest_copies, copies = patches->list.items[i].copies;
        *fewest = *fewest && *fewest < copies ? *fewest : copies;
    }
    for (uint32_t i = 0; i < patches->list.count; i++) {
        if (!is_left_over(settler, i))
            continue;
        const Patch *patch = patches->list.items + i;
        int majority = patch_majority(patch);
        set_times(settler, i,
                  is_wall(settler, i) ? majority * (patch->copies % 2 ? 1 : 2)
                  : majority          ? majority
                                      : outward_sign(patches, patch));
    }
}

/* Whether a patch of a shell can also be a wall of an open part. One that holds much of the shell would cancel it. */
static bool can_be_lent(const Settler *settler, uint32_t number)
{
    const Shells *shells = settler->shells;
    const Patch *patch = settler->patches->list.items + number;
    SideUse use = shells->uses[side_of(number, shells->uses[side_of(number, 1)].count ? 1 : -1)];
    bool on_both_sides = use.count < patch_uses(shells, number);
    return (1u + on_both_sides < patch->copies || shells->repeats[number]) &&
           fabs(volume_about(settler->patches, patch, 1.0)) < 0.25 * shells->list.items[use.shell].volume;
}

/* Lets a patch close the rims beside it: a wall by any use of its copies, a patch that a shell has by being lent,
 * and any other by turning over. A patch with a free edge stays as it was given. */
static void settle(Settler *settler, uint32_t number)
{
    const Patch *patch = settler->patches->list.items + number;
    uint32_t uses = patch_uses(settler->shells, number);
    if (settler->open[number].settled || patch->free_edges || (uses && !can_be_lent(settler, number)))
        return;
    settler->open[number].settled = true;
    bool only_turns = !uses && !is_wall(settler, number);
    int32_t most = uses || only_turns ? 1 : (int32_t)patch->copies, best = settler->open[number].times;
    int64_t fewest = rim_left_open(settler, number, best);
    for (int32_t times = -most; times <= most; times += only_turns ? 2 : 1) {
        int64_t edges = rim_left_open(settler, number, times);
        if (edges < fewest) {
            fewest = edges;
            best = times;
        }
    }
    set_times(settler, number, best);
}

OpenPatch *open_patches_settle(const Patches *patches, const Shells *shells)
{
    Settler settler = {patches, shells, NEW_ARRAY(OpenPatch, patches->list.count), sets_create(patches->list.count),
                       NEW_ARRAY(int32_t, patches->junctions.count)};
    bool ready = settler.open && settler.groups && settler.flows;
    if (ready) {
        start_as_given(&settler);
        for (size_t i = 0; i < patches->fins.count; i++)
            settle(&settler, patches->fins.items[i].patch);
        join_groups(&settler);
    }
    for (uint32_t i = 0; ready && i < patches->list.count; i++) {
        settler.open[i].appears = is_left_over(&settler, i) || settler.open[i].times;
        settler.open[i].group = set_root(settler.groups, i).parent;
    }
    free(settler.groups);
    free(settler.flows);
    if (ready)
        return settler.open;
    free(settler.open);
    return NULL;
}
