#include "base/hash.h"
#include "geometry/mesh.h"

typedef struct Welder {
    Surface *surface;
    int32_t *table; /* vertex + 1, or 0 */
    size_t mask;
} Welder;

static int32_t weld_vertex(Welder *welder, const float *given)
{
    Float3 v = {given[0] + 0.0f, given[1] + 0.0f, given[2] + 0.0f}; /* turns -0 into 0 */
    Surface *surface = welder->surface;
    size_t place = hash_add(hash_add(hash_add(0, bits_of_float(v.x)), bits_of_float(v.y)), bits_of_float(v.z));
    for (;; place++) {
        int32_t *entry = welder->table + (place & welder->mask);
        if (!*entry) {
            surface->vertices[surface->vertex_count++] = v;
            *entry = (int32_t)surface->vertex_count;
        }
        Float3 known = surface->vertices[*entry - 1];
        if (known.x == v.x && known.y == v.y && known.z == v.z)
            return *entry - 1;
    }
}

bool surface_weld(const LwMeshDef *def, Surface *surface)
{
    size_t corners = 3 * (size_t)def->face_count;
    size_t most = (size_t)def->vertex_count < corners ? (size_t)def->vertex_count : corners,
           size = hash_table_size(most);
    *surface = (Surface){NEW_ARRAY(Float3, most), NEW_ARRAY(Face, def->face_count), 0, (size_t)def->face_count};
    Welder welder = {surface, NEW_ARRAY(int32_t, size), size - 1};
    int32_t *welded = NEW_ARRAY(int32_t, def->vertex_count); /* likewise vertex + 1 */
    bool ready = surface->vertices && surface->faces && welder.table && welded;
    for (size_t face = 0; ready && face < surface->face_count; face++) {
        int32_t corner[3];
        for (size_t i = 0; i < 3; i++) {
            size_t given = def->faces ? (size_t)def->faces[3 * face + i] : 3 * face + i;
            if (!welded[given])
                welded[given] = weld_vertex(&welder, def->vertices + 3 * given) + 1;
            corner[i] = welded[given] - 1;
        }
        surface->faces[face] = (Face){corner[0], corner[1], corner[2]};
    }
    free(welder.table);
    free(welded);
    return ready;
}
