#include "geometry/edges.h"

static bool has_repeated_vertex(Face face)
{
    return face.a == face.b || face.b == face.c || face.c == face.a;
}

static EdgeUse use_of(Face face, size_t index, uint32_t corner)
{
    int32_t from = face_corner(face, corner), to = face_corner(face, corner + 1);
    return (EdgeUse){from < to ? from : to, from < to ? to : from, face_corner(face, corner + 2), (uint32_t)index,
                     from < to};
}

static inline int compare_uses(const void *first, const void *second)
{
    const EdgeUse *a = first, *b = second;
    if (a->high != b->high)
        return a->high - b->high;
    return a->opposite != b->opposite ? a->opposite - b->opposite : (int)a->face - (int)b->face;
}

/* Most vertices have about six uses, where qsort's overhead would be most of the time. */
static void sort_uses(EdgeUse *uses, size_t count)
{
    if (count > 32) {
        qsort(uses, count, sizeof *uses, compare_uses);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        EdgeUse moving = uses[i];
        size_t place = i;
        for (; place > 0 && compare_uses(&moving, uses + place - 1) < 0; place--)
            uses[place] = uses[place - 1];
        uses[place] = moving;
    }
}

bool edge_uses_find(const Surface *surface, EdgeUses *uses)
{
    LW_ASSERT(surface->face_count <= MOST_FACES); /* uses are counted in 31 bits */
    uint32_t *ends = NEW_ARRAY(uint32_t, surface->vertex_count + 1);
    *uses = (EdgeUses){ends ? allocate_aligned(3 * surface->face_count * sizeof(EdgeUse)) : NULL, 0};
    if (!uses->items) {
        free(ends);
        return false;
    }
    for (size_t face = 0; face < surface->face_count; face++)
        for (uint32_t corner = 0; corner < 3 && !has_repeated_vertex(surface->faces[face]); corner++)
            ends[use_of(surface->faces[face], face, corner).low + 1]++;
    for (size_t vertex = 0; vertex < surface->vertex_count; vertex++)
        ends[vertex + 1] += ends[vertex];
    for (size_t face = 0; face < surface->face_count; face++) {
        for (uint32_t corner = 0; corner < 3 && !has_repeated_vertex(surface->faces[face]); corner++) {
            EdgeUse use = use_of(surface->faces[face], face, corner);
            uses->items[ends[use.low]++] = use;
        }
    }
    for (size_t vertex = 0; vertex < surface->vertex_count; uses->count = ends[vertex++])
        sort_uses(uses->items + uses->count, ends[vertex] - uses->count);
    free(ends);
    return true;
}
