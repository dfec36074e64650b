#include "geometry/crossings.h"

#include "geometry/boxes.h"

enum { STEPS_PER_FACE = 64, STEPS_FOR_ANY_MESH = 1 << 25, FEW_FACES = 32, DEEPEST = 48 };

/* Six times the volume of the tetrahedron. */
static double volume_of(Float3 a, Float3 b, Float3 c, Float3 d)
{
    return double3_dot(double3_cross(double3_between(a, b), double3_between(a, c)), double3_between(a, d));
}

/* Bit masks of a face's corners. One that is within rounding of the plane is in neither. */
typedef struct Parting {
    uint32_t below, above;
} Parting;

static Parting part_by_plane(const Float3 *vertices, Face face, Face plane, double rounding)
{
    Float3 origin = vertices[plane.a];
    Double3 normal =
        double3_cross(double3_between(origin, vertices[plane.b]), double3_between(origin, vertices[plane.c]));
    double least_squared = rounding * rounding * double3_dot(normal, normal);
    Parting parting = {0, 0};
    for (uint32_t corner = 0; corner < 3; corner++) {
        double height = double3_dot(normal, double3_between(origin, vertices[face_corner(face, corner)]));
        parting.below |= (uint32_t)(height * fabs(height) < -least_squared) << corner;
        parting.above |= (uint32_t)(height * fabs(height) > least_squared) << corner;
    }
    return parting;
}

/* Whether an edge of `face`, which the plane of `other` parts so, goes through `other`. */
static bool pierces(const Float3 *vertices, Face face, Face other, Parting parting)
{
    Float3 a = vertices[other.a], b = vertices[other.b], c = vertices[other.c];
    for (uint32_t pair = 0; pair < 9; pair++) {
        Float3 below = vertices[face_corner(face, pair / 3)], above = vertices[face_corner(face, pair % 3)];
        if (parting.below >> pair / 3 & parting.above >> pair % 3 & 1 && volume_of(below, above, a, b) > 0.0 &&
            volume_of(below, above, b, c) > 0.0 && volume_of(below, above, c, a) > 0.0)
            return true;
    }
    return false;
}

static bool faces_cross(const Float3 *vertices, Face a, Face b, double rounding)
{
    Parting parting = part_by_plane(vertices, a, b, rounding);
    if (!parting.below || !parting.above)
        return false;
    Parting back = part_by_plane(vertices, b, a, rounding);
    return back.below && back.above && (pierces(vertices, a, b, parting) || pierces(vertices, b, a, back));
}

/* Boxes that only touch do not. */
static bool boxes_cut(Aabb a, Aabb b)
{
    return a.low.x < b.high.x && b.low.x < a.high.x && a.low.y < b.high.y && b.low.y < a.high.y && a.low.z < b.high.z &&
           b.low.z < a.high.z;
}

static void try_all_pairs(CrossingFinder *finder, size_t count, double rounding)
{
    const Surface *surface = finder->surface;
    finder->steps_left -= (int64_t)(count * count / 2);
    for (const BoxedFace *a = finder->boxed; a < finder->boxed + count && finder->steps_left >= 0; a++)
        for (const BoxedFace *b = finder->boxed; b < a; b++)
            if (a->patch != b->patch && boxes_cut(a->box, b->box) &&
                faces_cross(surface->vertices, surface->faces[a->face], surface->faces[b->face], rounding))
                finder->crosses[a->patch] = finder->crosses[b->patch] = true;
}

/* Moves those of the first `count` faces that reach into `region` to the front, and searches them by halving the
 * region. It stops halving where that no longer parts the faces, as around a corner that many share. */
static void search_region(CrossingFinder *finder, size_t count, Aabb region, int depth, size_t count_before)
{
    BoxedFace *boxed = finder->boxed;
    size_t within = 0;
    bool one_patch = true;
    for (size_t i = 0; i < count; i++) {
        BoxedFace face = boxed[i];
        if (!aabb_overlap(face.box, region))
            continue;
        boxed[i] = boxed[within];
        boxed[within++] = face;
        one_patch &= face.patch == boxed[0].patch;
    }
    finder->steps_left -= (int64_t)count;
    if (one_patch || finder->steps_left < 0)
        return;
    bool has_halved_every_axis = depth && depth % 3 == 0;
    if (within <= FEW_FACES || depth == DEEPEST || (has_halved_every_axis && 4 * within > 3 * count_before)) {
        try_all_pairs(finder, within, aabb_rounding(region));
        return;
    }
    Aabb halves[2];
    aabb_halve(region, depth % 3, halves);
    for (int half = 0; half < 2; half++)
        search_region(finder, within, halves[half], depth + 1, depth % 3 ? count_before : within);
}

bool crossings_find(CrossingFinder *finder, const uint32_t *sides, size_t count)
{
    Aabb region = aabb_empty();
    size_t face_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t patch = sides[i] / 2;
        finder->crosses[patch] = false;
        region = aabb_join(region, finder->patches->list.items[patch].box);
        for (uint32_t at = finder->first_face[patch]; at < finder->first_face[patch + 1] && finder->steps_left >= 0;
             at++)
            finder->boxed[face_count++] =
                (BoxedFace){face_box(finder->surface, finder->faces[at]), finder->faces[at], patch};
    }
    search_region(finder, face_count, region, 0, face_count);
    bool any = false;
    for (size_t i = 0; i < count; i++)
        any |= finder->crosses[sides[i] / 2];
    return any;
}

bool crossing_finder_init(CrossingFinder *finder, const Surface *surface, const Patches *patches)
{
    size_t count = patches->list.count;
    *finder = (CrossingFinder){surface,
                               patches,
                               NEW_ARRAY(uint32_t, surface->face_count),
                               NEW_ARRAY(uint32_t, count + 1),
                               NEW_ARRAY(BoxedFace, surface->face_count),
                               NEW_ARRAY(bool, count),
                               STEPS_FOR_ANY_MESH + STEPS_PER_FACE * (int64_t)surface->face_count};
    if (!finder->faces || !finder->first_face || !finder->boxed || !finder->crosses)
        return false;
    for (uint32_t patch = 0, end = 0; patch <= count; patch++)
        finder->first_face[patch] = end += patch < count ? patches->list.items[patch].face_count : 0;
    for (uint32_t face = 0; face < surface->face_count; face++)
        if (!patches->is_copy[face])
            finder->faces[--finder->first_face[patches->places[face].patch]] = face;
    return true;
}

void crossing_finder_free(CrossingFinder *finder)
{
    free(finder->faces);
    free(finder->first_face);
    free(finder->boxed);
    free(finder->crosses);
}
