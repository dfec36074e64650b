/* Mends which way faces point.
 *
 * Faces with the same corners are copies of one. A patch is the faces joined by edges that exactly two of
 * them share; within it they are made to agree. A piece is a closed patch, or open patches that touch.
 */
#include "geometry/edges.h"
#include "geometry/pieces.h"

/* Sets of faces, each knowing whether it must be turned to agree with its set's root. */
typedef struct Link {
    uint32_t parent : 31;
    uint32_t turned : 1;
} Link;

typedef struct FaceState {
    uint32_t original; /* the first face with the same corners */
    uint32_t copies;   /* of an original, itself included */
    bool two_sided;    /* of an original: a copy points the other way */
    /* Of a patch's root. */
    bool open, wall;
    int32_t votes; /* faces that agree with the root, less those that do not */
    uint32_t fewest_copies;
    uint32_t piece_fewest_copies; /* of a piece's root */
} FaceState;

typedef struct Mender {
    Surface *surface;
    EdgeUses uses;
    FaceState *states;
    Link *patches, *pieces;
    Membership *members;
} Mender;

static Link find_root(Link *links, uint32_t face)
{
    uint32_t turned = 0;
    while (links[face].parent != face) {
        Link up = links[links[face].parent];
        links[face] = (Link){up.parent, links[face].turned ^ up.turned};
        turned ^= links[face].turned;
        face = links[face].parent;
    }
    return (Link){face, turned};
}

static void join(Link *links, uint32_t a, uint32_t b, bool disagree)
{
    Link first = find_root(links, a), second = find_root(links, b);
    uint32_t turned = first.turned ^ second.turned ^ disagree;
    if (first.parent < second.parent)
        links[second.parent] = (Link){first.parent, turned};
    else if (second.parent < first.parent)
        links[first.parent] = (Link){second.parent, turned};
}

static void find_copies(Mender *mender)
{
    for (uint32_t face = 0; face < mender->surface->face_count; face++) {
        mender->states[face] =
            (FaceState){.original = face, .copies = 1, .fewest_copies = UINT32_MAX, .piece_fewest_copies = UINT32_MAX};
        mender->patches[face] = mender->pieces[face] = (Link){face, 0};
    }
    const EdgeUse *uses = mender->uses.items;
    for (size_t i = 1, first = 0; i < mender->uses.count; i++) {
        if (uses[i].low != uses[first].low || uses[i].high != uses[first].high ||
            uses[i].opposite != uses[first].opposite) {
            first = i;
        } else if (uses[i].opposite > uses[i].high) { /* at one of the three edges */
            mender->states[uses[i].face].original = uses[first].face;
            mender->states[uses[first].face].copies++;
            mender->states[uses[first].face].two_sided |= uses[i].rising != uses[first].rising;
        }
    }
}

static bool is_original(const Mender *mender, uint32_t face)
{
    return mender->states[face].original == face;
}

static void find_patches(Mender *mender)
{
    for (size_t first = 0, end; first < mender->uses.count; first = end) {
        end = edge_uses_end(&mender->uses, first);
        EdgeUse pair[2];
        size_t count = 0;
        for (size_t i = first; i < end; i++)
            if (is_original(mender, mender->uses.items[i].face))
                pair[count++ % 2] = mender->uses.items[i];
        if (count == 2)
            join(mender->patches, pair[0].face, pair[1].face, pair[0].rising == pair[1].rising);
    }
    /* From here on, every face links straight to its root. */
    for (uint32_t face = 0; face < mender->surface->face_count; face++) {
        const FaceState *state = mender->states + face;
        Link root = mender->patches[face] = find_root(mender->patches, face);
        FaceState *patch = mender->states + root.parent;
        patch->votes += root.turned ? -1 : 1;
        patch->fewest_copies = state->copies < patch->fewest_copies ? state->copies : patch->fewest_copies;
    }
}

static uint32_t patch_of(const Mender *mender, uint32_t face)
{
    return mender->patches[mender->states[face].original].parent;
}

static bool must_turn(const Mender *mender, uint32_t face)
{
    const FaceState *patch = mender->states + patch_of(mender, face);
    return !patch->wall && mender->patches[face].turned != (patch->votes < 0);
}

static bool is_kept(const Mender *mender, uint32_t face)
{
    return is_original(mender, face) || mender->states[patch_of(mender, face)].wall;
}

/* Marks the patches, or the pieces, whose faces do not cancel along every edge. */
static void find_open(Mender *mender, bool pieces, int32_t *flow)
{
    for (size_t first = 0, end; first < mender->uses.count; first = end) {
        end = edge_uses_end(&mender->uses, first);
        for (int settling = 0; settling < 2; settling++) {
            for (size_t i = first; i < end; i++) {
                EdgeUse use = mender->uses.items[i];
                uint32_t set = patch_of(mender, use.face);
                set = pieces ? find_root(mender->pieces, set).parent : set;
                if (settling) {
                    *(pieces ? &mender->members[set].open : &mender->states[set].open) |= flow[set] != 0;
                    flow[set] = 0;
                } else if (is_kept(mender, use.face)) {
                    flow[set] += use.rising != must_turn(mender, use.face) ? 1 : -1;
                }
            }
        }
    }
}

static bool join_open_patches(Mender *mender)
{
    bool any_open = false;
    for (size_t first = 0, end; first < mender->uses.count; first = end) {
        end = edge_uses_end(&mender->uses, first);
        uint32_t previous = NO_LINK;
        for (size_t i = first; i < end; i++) {
            uint32_t patch = patch_of(mender, mender->uses.items[i].face);
            if (!mender->states[patch].open)
                continue;
            if (previous != NO_LINK)
                join(mender->pieces, previous, patch, false);
            previous = patch;
            any_open = true;
        }
    }
    return any_open;
}

/* A patch with more copies than the rest of its piece is where two solids touch. Each needs its own copy. */
static void find_walls(Mender *mender)
{
    for (int marking = 0; marking < 2; marking++) {
        for (uint32_t face = 0; face < mender->surface->face_count; face++) {
            if (patch_of(mender, face) != face)
                continue;
            FaceState *patch = mender->states + face;
            uint32_t *fewest = &mender->states[find_root(mender->pieces, face).parent].piece_fewest_copies;
            if (marking)
                patch->wall = patch->fewest_copies > *fewest;
            else if (patch->fewest_copies < *fewest)
                *fewest = patch->fewest_copies;
        }
    }
}

static void rewrite_faces(Mender *mender)
{
    Surface *surface = mender->surface;
    size_t kept = 0;
    for (uint32_t face = 0; face < surface->face_count; face++)
        mender->members[face].two_sided = true;
    for (uint32_t face = 0; face < surface->face_count; face++) {
        if (!is_kept(mender, face))
            continue;
        uint32_t piece = find_root(mender->pieces, patch_of(mender, face)).parent;
        mender->members[piece].two_sided &= mender->states[mender->states[face].original].two_sided;
        mender->members[kept].piece = piece;
        surface->faces[kept++] = must_turn(mender, face) ? face_turned(surface->faces[face]) : surface->faces[face];
    }
    surface->face_count = kept;
}

bool surface_orient(Surface *surface)
{
    size_t count = surface->face_count;
    Mender mender = {surface,
                     {0},
                     NEW_ARRAY(FaceState, count),
                     NEW_ARRAY(Link, count),
                     NEW_ARRAY(Link, count),
                     NEW_ARRAY(Membership, count)};
    int32_t *flow = NEW_ARRAY(int32_t, count);
    bool ready = mender.states && mender.patches && mender.pieces && mender.members && flow &&
                 edge_uses_find(surface, &mender.uses);
    if (ready) {
        find_copies(&mender);
        find_patches(&mender);
        find_open(&mender, false, flow);
        if (join_open_patches(&mender)) {
            find_walls(&mender);
            find_open(&mender, true, flow);
        }
        rewrite_faces(&mender);
    }
    free(flow);
    free(mender.uses.items);
    free(mender.states);
    free(mender.patches);
    free(mender.pieces);
    ready = ready && pieces_turn_outward(surface, mender.members, count);
    free(mender.members);
    return ready;
}
