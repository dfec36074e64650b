#include "robot/surface_piece.h"

#include "shapes/primitive/shape_list.h"

static bool add_triangle(SurfacePiece *piece, Float3 a, Float3 b, Float3 c)
{
    return LIST_PUSH(&piece->corners, a) && LIST_PUSH(&piece->corners, b) && LIST_PUSH(&piece->corners, c);
}

static void fit_box(SurfacePiece *piece)
{
    piece->box = aabb_empty();
    for (const Float3 *corner = piece->corners.items; corner < piece->corners.items + piece->corners.count; corner++)
        piece->box = aabb_join(piece->box, (Aabb){*corner, *corner});
}

bool piece_of_mesh(const LwMeshInfo *mesh, Float3 centre, float scale, SurfacePiece *piece)
{
    size_t count = 3 * (size_t)mesh->face_count;
    if (!LIST_RESERVE(&piece->corners, count))
        return false;
    for (size_t i = 0; i < count; i++)
        piece->corners.items[i] =
            float3_scale(float3_sub(float3_at(mesh->vertices + 3 * (ptrdiff_t)mesh->faces[i]), centre), scale);
    piece->corners.count = count;
    fit_box(piece);
    return true;
}

/* Each primitive is a profile that is turned about z in even steps, and then stretched along the axes. */
typedef struct Lathe {
    int steps, rings;
    Float3 stretch;
} Lathe;

enum { ROUND_STEPS = 32, FLAT_ENDED_RINGS = 4 };

static Float3 lathe_point(Lathe lathe, int ring, int step)
{
    float latitude = (float)M_PI * (float)ring / (float)(lathe.rings - 1);
    float radius = sinf(latitude), height = cosf(latitude);
    if (lathe.rings == FLAT_ENDED_RINGS) {
        radius = ring == 1 || ring == 2 ? 1.0f : 0.0f;
        height = ring < 2 ? 1.0f : -1.0f;
    }
    float longitude = (float)M_PI * (float)(2 * step + 1) / (float)lathe.steps;
    return float3_of(lathe.stretch.x * radius * cosf(longitude), lathe.stretch.y * radius * sinf(longitude),
                     lathe.stretch.z * height);
}

bool piece_of_primitive(const ObstacleProxy *proxy, SurfacePiece *piece, float *sag)
{
    Float3 size = proxy->size;
    float cosine = cosf((float)M_PI / ROUND_STEPS);
    Lathe lathe = {ROUND_STEPS, ROUND_STEPS / 2 + 1, size};
    *sag = float3_largest(size) * (1.0f - cosine * cosine);
    if ((proxy->link & PROXY_SHAPE_BITS) == SHAPE_CUBOID) {
        lathe = (Lathe){4, FLAT_ENDED_RINGS, {size.x * (float)M_SQRT2, size.y * (float)M_SQRT2, size.z}};
        *sag = 0.0f;
    } else if ((proxy->link & PROXY_SHAPE_BITS) == SHAPE_CYLINDER) {
        lathe = (Lathe){ROUND_STEPS, FLAT_ENDED_RINGS, {size.x, size.x, size.z}};
        *sag = size.x * (1.0f - cosine);
    }
    for (int ring = 0; ring + 1 < lathe.rings; ring++) {
        for (int step = 0; step < lathe.steps; step++) {
            Float3 first = lathe_point(lathe, ring, step), opposite = lathe_point(lathe, ring + 1, step + 1);
            if (!add_triangle(piece, first, lathe_point(lathe, ring + 1, step), opposite) ||
                !add_triangle(piece, first, opposite, lathe_point(lathe, ring, step + 1)))
                return false;
        }
    }
    fit_box(piece);
    return true;
}

/* Adds the part of a triangle where dot(normal, point) is at most `offset`. */
static bool add_clipped(SurfacePiece *piece, const Float3 triangle[3], Float3 normal, float offset)
{
    Float3 kept[4];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        Float3 from = triangle[i], to = triangle[(i + 1) % 3];
        float from_height = float3_dot(normal, from) - offset, to_height = float3_dot(normal, to) - offset;
        if (from_height <= 0.0f)
            kept[count++] = from;
        if ((from_height <= 0.0f) != (to_height <= 0.0f))
            kept[count++] = float3_step(from, float3_sub(to, from), from_height / (from_height - to_height));
    }
    for (int last = 2; last < count; last++)
        if (!add_triangle(piece, kept[0], kept[last - 1], kept[last]))
            return false;
    return true;
}

bool piece_split(const SurfacePiece *piece, SurfacePiece halves[2])
{
    Float3 size = aabb_size(piece->box), middle = aabb_centre(piece->box);
    float longest = float3_largest(size);
    Float3 axis = size.x == longest   ? float3_of(1.0f, 0.0f, 0.0f)
                  : size.y == longest ? float3_of(0.0f, 1.0f, 0.0f)
                                      : float3_of(0.0f, 0.0f, 1.0f);
    halves[0].box = (Aabb){piece->box.low, float3_step(piece->box.high, axis, -0.5f * longest)};
    halves[1].box = (Aabb){float3_step(piece->box.low, axis, 0.5f * longest), piece->box.high};
    for (int half = 0; half < 2; half++) {
        Float3 normal = float3_scale(axis, half ? -1.0f : 1.0f);
        for (size_t first = 0; first < piece->corners.count; first += 3)
            if (!add_clipped(halves + half, piece->corners.items + first, normal, float3_dot(normal, middle)))
                return false;
    }
    return true;
}
