/* Mends which way faces point, so that each part of an assembly is as it would be alone.
 *
 * patches.c makes neighbouring faces agree. shells.c puts together the closed parts that share edges or faces,
 * crossings.c keeps it from mixing up parts that pass through each other, and voids.c leaves out the rooms between
 * them. as_given.c spares the assemblies that are right already, and open_patches.c settles the patches that are left.
 * This file writes each face once for every piece that has it, and cavities.c then turns whole pieces.
 */
#include "geometry/as_given.h"
#include "geometry/open_patches.h"
#include "geometry/pieces.h"

/* One appearance of a patch in the mended surface. */
typedef struct Appearance {
    uint32_t piece, next; /* the patch's next appearance + 1, or 0 */
    bool turned;
} Appearance;

typedef struct Mender {
    Patches patches;
    Shells shells;
    uint32_t *as_given; /* for each patch: 0, or 1 + its piece if all its faces stay as they were given */
    PieceMap map;
    LIST(Appearance) appearances;
    uint32_t *first_appearance; /* for each patch, + 1 */
    size_t face_count;          /* of the mended surface */
} Mender;

static bool add_appearance(Mender *mender, uint32_t side, uint32_t piece)
{
    if (!LIST_PUSH(&mender->appearances, (Appearance){piece, mender->first_appearance[side / 2], side_sign(side) < 0}))
        return false;
    mender->first_appearance[side / 2] = (uint32_t)mender->appearances.count;
    mender->face_count += mender->patches.list.items[side / 2].face_count;
    return true;
}

/* Numbers the assemblies that stay as they were given as pieces. */
static bool add_given_pieces(Mender *mender, const Surface *surface)
{
    uint32_t *as_given = mender->as_given = find_sound_assemblies(surface, &mender->patches, &mender->shells);
    for (uint32_t i = 0; as_given && i < mender->patches.list.count; i++) {
        if (as_given[i] == i + 1 && !LIST_PUSH(&mender->map.kinds, (PieceKind){0}))
            return false;
        if (as_given[i])
            as_given[i] = as_given[i] == i + 1 ? (uint32_t)mender->map.kinds.count : as_given[as_given[i] - 1];
    }
    for (size_t face = 0; as_given && face < surface->face_count; face++)
        mender->face_count += as_given[mender->patches.places[face].patch] != 0;
    return as_given != NULL;
}

static bool add_closed_piece(Mender *mender, const uint32_t *sides, uint32_t count, int majority)
{
    bool ready = LIST_PUSH(&mender->map.kinds, (PieceKind){.undecided = !majority});
    for (uint32_t i = 0; ready && i < count; i++)
        ready = add_appearance(mender, sides[i] ^ (majority < 0), (uint32_t)mender->map.kinds.count - 1);
    return ready;
}

static bool add_closed_pieces(Mender *mender)
{
    const Shells *shells = &mender->shells;
    bool ready = true;
    for (uint32_t i = 0; ready && i < mender->patches.list.count; i++)
        if (patch_is_closed(mender->patches.list.items + i))
            ready =
                add_closed_piece(mender, &(uint32_t){side_of(i, 1)}, 1, patch_majority(mender->patches.list.items + i));
    for (size_t i = 0; ready && i < shells->list.count; i++) {
        const Shell *shell = shells->list.items + i;
        if (!shell->is_void && !mender->as_given[shells->sides.items[shell->first] / 2])
            ready = add_closed_piece(mender, shells->sides.items + shell->first, shell->count,
                                     shell_majority(&mender->patches, shells, shell));
    }
    return ready;
}

/* `piece` is that of the patch's group, plus 1, or 0 if the group has none yet. */
static bool add_open_patch(Mender *mender, uint32_t number, int32_t times, uint32_t *piece)
{
    if (!*piece && !LIST_PUSH(&mender->map.kinds, (PieceKind){.open = true, .undecided = true}))
        return false;
    *piece = *piece ? *piece : (uint32_t)mender->map.kinds.count;
    mender->map.kinds.items[*piece - 1].undecided &= !patch_majority(mender->patches.list.items + number);
    /* A wall that cancels is still a surface to keep away from, so it appears once each way. */
    if (!times)
        return add_appearance(mender, side_of(number, 1), *piece - 1) &&
               add_appearance(mender, side_of(number, -1), *piece - 1);
    bool ready = true;
    for (int32_t i = 0; ready && i < abs(times); i++)
        ready = add_appearance(mender, side_of(number, times), *piece - 1);
    return ready;
}

static bool add_open_pieces(Mender *mender)
{
    OpenPatch *open = open_patches_settle(&mender->patches, &mender->shells);
    uint32_t *pieces = NEW_ARRAY(uint32_t, mender->patches.list.count); /* for each group */
    bool ready = open && pieces;
    for (uint32_t i = 0; ready && i < mender->patches.list.count; i++)
        if (open[i].appears && !mender->as_given[i])
            ready = add_open_patch(mender, i, open[i].times, pieces + open[i].group);
    free(open);
    free(pieces);
    return ready;
}

/* The faces keep their order. */
static bool rewrite_faces(Mender *mender, Surface *surface)
{
    Face *faces = NEW_ARRAY(Face, mender->face_count);
    mender->map.piece_of_face = NEW_ARRAY(uint32_t, mender->face_count);
    if (!faces || !mender->map.piece_of_face) {
        free(faces);
        return false;
    }
    size_t count = 0;
    for (size_t index = 0; index < surface->face_count; index++) {
        FacePlace place = mender->patches.places[index];
        if (mender->as_given[place.patch]) {
            mender->map.piece_of_face[count] = mender->as_given[place.patch] - 1;
            faces[count++] = surface->faces[index];
        }
        for (uint32_t next = mender->patches.is_copy[index] ? 0 : mender->first_appearance[place.patch]; next;) {
            Appearance appearance = mender->appearances.items[next - 1];
            mender->map.piece_of_face[count] = appearance.piece;
            faces[count++] =
                appearance.turned != place.turned ? face_turned(surface->faces[index]) : surface->faces[index];
            next = appearance.next;
        }
    }
    LW_ASSERT(count == mender->face_count);
    free(surface->faces);
    surface->faces = faces;
    surface->face_count = count;
    return true;
}

bool surface_orient(Surface *surface)
{
    Mender mender = {0};
    bool ready = patches_find(surface, &mender.patches) && shells_find(surface, &mender.patches, &mender.shells) &&
                 shells_mark_voids(&mender.patches, &mender.shells);
    mender.first_appearance = ready ? NEW_ARRAY(uint32_t, mender.patches.list.count) : NULL;
    ready = mender.first_appearance && add_given_pieces(&mender, surface) && add_closed_pieces(&mender) &&
            add_open_pieces(&mender) && rewrite_faces(&mender, surface);
    patches_free(&mender.patches);
    shells_free(&mender.shells);
    free(mender.appearances.items);
    free(mender.first_appearance);
    free(mender.as_given);
    ready = ready && pieces_turn_outward(surface, &mender.map);
    free(mender.map.kinds.items);
    free(mender.map.piece_of_face);
    return ready;
}
