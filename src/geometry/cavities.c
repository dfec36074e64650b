/* A closed piece that points inward is a cavity if it lies wholly inside another that was given pointing outward. Any
 * other is turned. */
#include "geometry/boxes.h"
#include "geometry/double3.h"
#include "geometry/pieces.h"
#include "shapes/mesh/sweep.h"

typedef struct Piece {
    Aabb box;
    double volume;         /* six times the signed one, about the centre of all open pieces if this one is open */
    uint32_t first, count; /* its faces, in Pieces.faces */
    PieceKind kind;
    bool turn;
    MeshParams *bvh; /* built when first needed */
    LwMeshInfo info;
} Piece;

typedef struct Pieces {
    Surface *surface;
    LIST(Piece) list;
    uint32_t *faces; /* indices, piece by piece */
    bool out_of_memory;
} Pieces;

static bool group_faces(Pieces *pieces, const PieceMap *map)
{
    const Surface *surface = pieces->surface;
    pieces->faces = NEW_ARRAY(uint32_t, surface->face_count);
    if (!pieces->faces || !LIST_RESERVE(&pieces->list, map->kinds.count))
        return false;
    Piece *all = pieces->list.items;
    for (size_t i = 0; i < map->kinds.count; i++)
        all[pieces->list.count++] = (Piece){aabb_empty(), .kind = map->kinds.items[i]};
    for (size_t face = 0; face < surface->face_count; face++)
        all[map->piece_of_face[face]].count++;
    for (size_t i = 0, end = 0; i < pieces->list.count; i++)
        all[i].first = (uint32_t)(end += all[i].count);
    for (size_t face = surface->face_count; face-- > 0;)
        pieces->faces[--all[map->piece_of_face[face]].first] = (uint32_t)face;
    return true;
}

static Float3 piece_corner(const Pieces *pieces, const Piece *piece, uint32_t corner)
{
    const Surface *surface = pieces->surface;
    return surface->vertices[face_corner(surface->faces[pieces->faces[piece->first + corner / 3]], corner)];
}

static double piece_volume(const Pieces *pieces, const Piece *piece, Float3 origin)
{
    double volume = 0.0;
    for (uint32_t corner = 0; corner < 3 * piece->count; corner += 3) {
        Double3 v[3];
        for (uint32_t i = 0; i < 3; i++)
            v[i] = double3_between(origin, piece_corner(pieces, piece, corner + i));
        volume += double3_dot(v[0], double3_cross(v[1], v[2]));
    }
    return volume;
}

static void measure(Pieces *pieces)
{
    Piece *begin = pieces->list.items, *end = begin + pieces->list.count;
    Aabb open_box = aabb_empty();
    for (Piece *piece = begin; piece < end; piece++) {
        for (uint32_t corner = 0; corner < 3 * piece->count; corner++) {
            Float3 point = piece_corner(pieces, piece, corner);
            piece->box = aabb_join(piece->box, (Aabb){point, point});
        }
        open_box = piece->kind.open ? aabb_join(open_box, piece->box) : open_box;
    }
    for (Piece *piece = begin; piece < end; piece++)
        piece->volume = piece_volume(pieces, piece, aabb_centre(piece->kind.open ? open_box : piece->box));
}

static const MeshParams *piece_bvh(Pieces *pieces, Piece *piece)
{
    if (piece->bvh)
        return piece->bvh;
    Float3 *corners = NEW_ARRAY(Float3, 3 * (size_t)piece->count);
    for (uint32_t corner = 0; corners && corner < 3 * piece->count; corner++)
        corners[corner] = piece_corner(pieces, piece, corner);
    LwMeshDef def = {sizeof def, (const float *)corners, NULL, 3 * (int64_t)piece->count, piece->count};
    Surface own = {0};
    if (corners && surface_weld(&def, &own))
        piece->bvh = surface_pack(&own, 1, &piece->info);
    surface_free(&own);
    free(corners);
    pieces->out_of_memory |= !piece->bvh;
    return piece->bvh;
}

static bool edges_touch(Pieces *pieces, const Piece *piece, Piece *other)
{
    BvhTraversal traversal;
    for (uint32_t corner = 0; corner < 3 * piece->count; corner++) {
        Float3 from = piece_corner(pieces, piece, corner);
        Float3 to = piece_corner(pieces, piece, corner % 3 == 2 ? corner - 2 : corner + 1);
        if (!aabb_overlap(aabb_around(from, to), other->box))
            continue;
        const MeshParams *mesh = piece_bvh(pieces, other);
        if (!mesh)
            return true;
        Float3 start = float3_sub(from, mesh->centre), move = float3_sub(to, from);
        float touch = touch_distance(mesh, start, move);
        Search search = search_within(mesh, start, move, touch, touch);
        search_run(&search, true, &traversal);
        if (search.leaf != NO_LINK)
            return true;
    }
    return false;
}

static bool lies_inside(Pieces *pieces, Piece *inner, Piece *outer)
{
    Float3 sticks_out =
        float3_max(float3_sub(outer->box.low, inner->box.low), float3_sub(inner->box.high, outer->box.high));
    if (float3_largest(sticks_out) >= 0.0f || !piece_bvh(pieces, outer))
        return false;
    BvhTraversal traversal;
    Float3 point = float3_sub(piece_corner(pieces, inner, 0), outer->bvh->centre);
    return mesh_winding(outer->bvh, point, &traversal).value > 0.5f && !edges_touch(pieces, inner, outer) &&
           !edges_touch(pieces, outer, inner);
}

static int by_low_x(const void *first, const void *second)
{
    const Piece *a = first, *b = second;
    return a->box.low.x != b->box.low.x ? (a->box.low.x < b->box.low.x ? -1 : 1)
                                        : (a->first > b->first) - (a->first < b->first);
}

/* Sweeps along x, so that a piece is only tried against those that span its start. */
static void find_mistakes(Pieces *pieces)
{
    Piece *all = pieces->list.items;
    qsort(all, pieces->list.count, sizeof *all, by_low_x);
    uint32_t *spanning = NEW_ARRAY(uint32_t, pieces->list.count), count = 0;
    pieces->out_of_memory |= !spanning;
    for (uint32_t i = 0; spanning && i < pieces->list.count; i++) {
        Piece *piece = all + i;
        bool inward = piece->volume < 0.0;
        int solids_around = 0; /* less the cavities around: within a cavity there is nothing to take away */
        for (uint32_t j = 0; inward && !piece->kind.open && !piece->kind.undecided && j < count;) {
            Piece *outer = all + spanning[j];
            if (outer->box.high.x < piece->box.low.x) {
                spanning[j] = spanning[--count];
                continue;
            }
            if (lies_inside(pieces, piece, outer))
                solids_around += outer->volume < 0.0 ? -1 : 1;
            j++;
        }
        piece->turn = inward && !piece->kind.open && solids_around <= 0;
        if (!piece->kind.undecided && (!inward || solids_around > 0))
            spanning[count++] = i;
    }
    free(spanning);
}

/* Open pieces have no inside to judge by. But in a mesh that is inside out as a whole they must turn along
 * with the closed ones, or the two would cancel where they overlap. */
static void turn_open_pieces_along(Pieces *pieces)
{
    Piece *begin = pieces->list.items, *end = begin + pieces->list.count;
    double open_volume = 0.0;
    bool any_turned = false, all_open = true;
    for (Piece *piece = begin; piece < end; piece++) {
        open_volume += piece->kind.open && !piece->kind.undecided ? piece->volume : 0.0;
        any_turned |= piece->turn && !piece->kind.undecided;
        all_open &= piece->kind.open;
    }
    for (Piece *piece = begin; (any_turned || all_open) && open_volume < 0.0 && piece < end; piece++)
        piece->turn |= piece->kind.open && !piece->kind.undecided;
}

bool pieces_turn_outward(Surface *surface, const PieceMap *map)
{
    Pieces pieces = {.surface = surface};
    bool ready = group_faces(&pieces, map);
    if (ready) {
        measure(&pieces);
        find_mistakes(&pieces);
        turn_open_pieces_along(&pieces);
    }
    for (size_t i = 0; ready && i < pieces.list.count; i++) {
        const Piece *piece = pieces.list.items + i;
        for (uint32_t face = piece->first; piece->turn && face < piece->first + piece->count; face++)
            surface->faces[pieces.faces[face]] = face_turned(surface->faces[pieces.faces[face]]);
        free(piece->bvh);
    }
    free(pieces.list.items);
    free(pieces.faces);
    return ready && !pieces.out_of_memory;
}
