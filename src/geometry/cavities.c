/* A closed piece that points inward is a cavity if it lies wholly inside another, and a mistake if not. */
#include "geometry/pieces.h"
#include "shapes/mesh/sweep.h"

typedef struct Piece {
    Aabb box;
    double volume;         /* six times the signed one, about the centre of the mesh's box if the piece is open */
    uint32_t first, count; /* its faces, in Pieces.faces */
    bool open, two_sided, turn;
    MeshParams *bvh; /* built when first needed */
    LwMeshInfo info;
} Piece;

typedef struct Pieces {
    Surface *surface;
    LIST(Piece) list;
    uint32_t *faces; /* indices, piece by piece */
    bool out_of_memory;
} Pieces;

static bool group_faces(Pieces *pieces, const Membership *members, size_t piece_limit)
{
    const Surface *surface = pieces->surface;
    uint32_t *numbers = NEW_ARRAY(uint32_t, piece_limit); /* place in the list + 1 */
    pieces->faces = NEW_ARRAY(uint32_t, surface->face_count);
    bool ready = numbers && pieces->faces && LIST_RESERVE(&pieces->list, 1);
    for (size_t face = 0; ready && face < surface->face_count; face++) {
        uint32_t id = members[face].piece;
        if (!numbers[id]) {
            ready = LIST_PUSH(&pieces->list,
                              (Piece){aabb_empty(), .open = members[id].open, .two_sided = members[id].two_sided});
            numbers[id] = (uint32_t)pieces->list.count;
        }
        if (ready)
            pieces->list.items[numbers[id] - 1].count++;
    }
    for (size_t i = 0, end = 0; ready && i < pieces->list.count; i++)
        pieces->list.items[i].first = (uint32_t)(end += pieces->list.items[i].count);
    for (size_t face = surface->face_count; ready && face-- > 0;)
        pieces->faces[--pieces->list.items[numbers[members[face].piece] - 1].first] = (uint32_t)face;
    free(numbers);
    return ready;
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
        double v[3][3];
        for (uint32_t i = 0; i < 3; i++) {
            Float3 point = piece_corner(pieces, piece, corner + i);
            v[i][0] = (double)point.x - origin.x;
            v[i][1] = (double)point.y - origin.y;
            v[i][2] = (double)point.z - origin.z;
        }
        for (int i = 0; i < 3; i++)
            volume += v[0][i] * (v[1][(i + 1) % 3] * v[2][(i + 2) % 3] - v[1][(i + 2) % 3] * v[2][(i + 1) % 3]);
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
        open_box = piece->open ? aabb_join(open_box, piece->box) : open_box;
    }
    for (Piece *piece = begin; piece < end; piece++)
        piece->volume = piece_volume(pieces, piece, aabb_centre(piece->open ? open_box : piece->box));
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

static bool boxes_overlap(Aabb a, Aabb b)
{
    return float3_largest(float3_max(float3_sub(a.low, b.high), float3_sub(b.low, a.high))) <= 0.0f;
}

static bool edges_touch(Pieces *pieces, const Piece *piece, Piece *other)
{
    BvhTraversal traversal;
    for (uint32_t corner = 0; corner < 3 * piece->count; corner++) {
        Float3 from = piece_corner(pieces, piece, corner);
        Float3 to = piece_corner(pieces, piece, corner % 3 == 2 ? corner - 2 : corner + 1);
        if (!boxes_overlap(aabb_around(from, to), other->box))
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
        piece->turn = piece->volume < 0.0 && (!piece->open || piece->two_sided);
        for (uint32_t j = 0; piece->turn && !piece->two_sided && j < count;) {
            if (all[spanning[j]].box.high.x < piece->box.low.x)
                spanning[j] = spanning[--count];
            else
                piece->turn = !lies_inside(pieces, piece, all + spanning[j++]);
        }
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
        open_volume += piece->open && !piece->two_sided ? piece->volume : 0.0;
        any_turned |= !piece->open && piece->turn;
        all_open &= piece->open;
    }
    for (Piece *piece = begin; (any_turned || all_open) && open_volume < 0.0 && piece < end; piece++)
        piece->turn |= piece->open && !piece->two_sided;
}

bool pieces_turn_outward(Surface *surface, const Membership *members, size_t piece_limit)
{
    Pieces pieces = {.surface = surface};
    bool ready = group_faces(&pieces, members, piece_limit);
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
