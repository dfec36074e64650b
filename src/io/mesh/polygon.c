/* Cuts polygons into triangles by clipping ears, in the plane that they mostly face. */
#include "io/mesh/soup.h"

/* A second or two, for all of a file's polygons together. */
#define MOST_POLYGON_WORK 500000000u

typedef struct Corner {
    double x, y;
    size_t before, after;
} Corner;

static double turn(const Corner *a, const Corner *b, const Corner *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

/* So that the polygon runs anticlockwise. */
static void flatten(const Float3 *vertices, const int32_t *indices, size_t count, Corner *corners)
{
    Float3 origin = vertices[indices[0]], normal = {0.0f, 0.0f, 0.0f};
    for (size_t i = 1; i + 1 < count; i++)
        normal = float3_add(normal, float3_cross(float3_sub(vertices[indices[i]], origin),
                                                 float3_sub(vertices[indices[i + 1]], origin)));
    float facing[3] = {normal.x, normal.y, normal.z};
    int up = fabsf(facing[0]) > fabsf(facing[1]) ? 0 : 1;
    up = fabsf(facing[2]) > fabsf(facing[up]) ? 2 : up;
    for (size_t i = 0; i < count; i++) {
        float v[3] = {vertices[indices[i]].x, vertices[indices[i]].y, vertices[indices[i]].z};
        corners[i] = (Corner){v[(up + 1) % 3], facing[up] < 0.0f ? -v[(up + 2) % 3] : v[(up + 2) % 3],
                              (i + count - 1) % count, (i + 1) % count};
    }
}

static bool same_place(const Corner *a, const Corner *b)
{
    return a->x == b->x && a->y == b->y;
}

static double turn_at(const Corner *corners, size_t index)
{
    return turn(corners + corners[index].before, corners + index, corners + corners[index].after);
}

static bool is_ear(const Corner *corners, size_t tip, uint64_t *work)
{
    const Corner *b = corners + tip, *a = corners + b->before, *c = corners + b->after;
    for (size_t other = c->after; other != b->before; other = corners[other].after, ++*work) {
        const Corner *p = corners + other;
        if (turn(c, a, p) >= 0.0 && turn(a, b, p) >= 0.0 && turn(b, c, p) >= 0.0 && !same_place(p, a) &&
            !same_place(p, b) && !same_place(p, c))
            return false;
    }
    return true;
}

static void clip_ears(Soup *soup, const int32_t *indices, size_t count, Corner *corners)
{
    bool convex = true;
    for (size_t i = 0; i < count; i++)
        convex &= turn_at(corners, i) > 0.0;
    for (size_t tip = 1, refused = 0; count >= 3 && soup->polygon_work < MOST_POLYGON_WORK; soup->polygon_work++) {
        Corner corner = corners[tip];
        /* A corner with no turn goes once no true ear is left, and any corner if the outline crosses itself. */
        double bend = turn_at(corners, tip);
        if (convex || count == 3 || refused > 2 * count ||
            (refused > count ? bend == 0.0 : bend > 0.0 && is_ear(corners, tip, &soup->polygon_work))) {
            soup->faces.items[soup->faces.count++] =
                (Face){indices[corner.before], indices[tip], indices[corner.after]};
            corners[corner.before].after = corner.after;
            corners[corner.after].before = corner.before;
            count--;
            refused = 0;
        } else {
            refused++;
        }
        tip = corner.after;
    }
}

LwStatus check_triangle_count(size_t count, LwError *error)
{
    if (count > MOST_FILE_FACES)
        return FAIL_INPUT(error, "it has more than the limit of %d triangles; simplify or split it", MOST_FILE_FACES);
    return LW_OK;
}

LwStatus soup_reserve_faces(Soup *soup, size_t more, LwError *error)
{
    TRY(check_triangle_count(soup->faces.count + more, error));
    return LIST_RESERVE(&soup->faces, soup->faces.count + more) ? LW_OK : FAIL_MEMORY(error);
}

LwStatus soup_add_polygon(Soup *soup, const int32_t *indices, size_t count, LwError *error)
{
    if (count < 3)
        return FAIL_INPUT(error, "a face has %zu corners; it needs at least 3", count);
    TRY(soup_reserve_faces(soup, count - 2, error));
    if (count == 3) {
        soup->faces.items[soup->faces.count++] = (Face){indices[0], indices[1], indices[2]};
        return LW_OK;
    }
    Corner few[8], *corners = count <= COUNT_OF(few) ? few : NEW_ARRAY(Corner, count);
    if (!corners)
        return FAIL_MEMORY(error);
    flatten(soup->vertices.items, indices, count, corners);
    clip_ears(soup, indices, count, corners);
    if (corners != few)
        free(corners);
    if (soup->polygon_work >= MOST_POLYGON_WORK)
        return FAIL_INPUT(
            error, "its concave polygons have too many corners (this one has %zu); export it as triangles", count);
    return LW_OK;
}
