/* Where parts pass through each other, the angles at their shared edges can lead a shell from one part into another.
 * So if an assembly's shells do not add up to its faces as given, the given faces are tried: they stand if they are
 * closed and have solid behind every one of them. Closed parts that all point outward always pass. */
#include "geometry/as_given.h"

#include "base/hash.h"
#include "geometry/boxes.h"
#include "geometry/sets.h"

enum { FEW_FACES = 8, DEEPEST = 48 };

typedef struct Assembly {
    uint32_t first, count; /* its faces, in a list that is sorted by assembly */
    uint64_t rim;          /* a hash of its faces' edges, in which those that run opposite ways cancel */
    bool differs;          /* from its shells */
} Assembly;

/* An assembly that is inside out as a whole is sound too, with the solid in front of every face. */
typedef struct Trial {
    const Surface *surface;
    uint32_t *faces;
    double rounding;
    bool may_be_outward, may_be_inward;
} Trial;

/* Of the first `count` faces, at `offset` from `origin`: the signed number that a ray along +z goes through. */
static int winding_at(const Trial *trial, uint32_t count, Float3 origin, Double3 offset)
{
    int winding = 0;
    for (uint32_t i = 0; i < count; i++) {
        Double3 to[3];
        for (uint32_t corner = 0; corner < 3; corner++) {
            Float3 vertex = trial->surface->vertices[face_corner(trial->surface->faces[trial->faces[i]], corner)];
            to[corner] = double3_step(double3_between(origin, vertex), offset, -1.0);
        }
        double a = double3_cross(to[1], to[2]).z, b = double3_cross(to[2], to[0]).z, c = double3_cross(to[0], to[1]).z;
        if (a * to[0].z + b * to[1].z + c * to[2].z > 0.0)
            winding += a > 0.0 && b > 0.0 && c > 0.0;
        else
            winding -= a < 0.0 && b < 0.0 && c < 0.0;
    }
    return winding;
}

/* Takes the winding number on both sides of a face's centroid, just beyond any face that is flush with it. */
static void try_face(Trial *trial, uint32_t count, Face face)
{
    /* Askew, so that the rays meet no edge of a regular mesh. */
    const Double3 askew = {0.0731, 0.0417, 0.0293};
    const Float3 *vertices = trial->surface->vertices, corner = vertices[face.a];
    Double3 u = double3_between(corner, vertices[face.b]), v = double3_between(corner, vertices[face.c]),
            w = double3_step(u, v, -1.0), normal = double3_cross(u, v);
    double area = sqrt(double3_dot(normal, normal));
    double width = area / sqrt(double3_dot(u, u) + double3_dot(v, v) + double3_dot(w, w) + DBL_MIN);
    if (width < trial->rounding)
        return;
    double step = fmin(trial->rounding, 1e-3 * width);
    Double3 on_face = double3_step(double3_step(double3_step((Double3){0}, u, 1.0 / 3.0), v, 1.0 / 3.0), askew, step);
    int behind = winding_at(trial, count, corner, double3_step(on_face, normal, -step / area)),
        ahead = winding_at(trial, count, corner, double3_step(on_face, normal, step / area));
    trial->may_be_outward &= behind > 0 && ahead >= 0;
    trial->may_be_inward &= ahead < 0 && behind <= 0;
}

static Float3 centroid_of(const Surface *surface, uint32_t index)
{
    Face face = surface->faces[index];
    Float3 corner = surface->vertices[face.a];
    Double3 sum = double3_step(double3_between(corner, surface->vertices[face.b]),
                               double3_between(corner, surface->vertices[face.c]), 1.0);
    return float3_step(corner, (Float3){(float)sum.x, (float)sum.y, (float)sum.z}, 1.0f / 3.0f);
}

/* Tries the faces whose centroids are in an upright column, which it halves until few are left. First it moves those
 * of the first `count` faces that reach into the column to the front: a ray from there meets no others. */
static void try_column(Trial *trial, uint32_t count, Aabb column, int depth)
{
    const Surface *surface = trial->surface;
    Aabb reach = aabb_grown(column, 4.0f * (float)trial->rounding), centroids = aabb_empty();
    uint32_t *faces = trial->faces, reaching = 0, centred = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t face = faces[i];
        if (!aabb_overlap(face_box(surface, face), reach))
            continue;
        faces[i] = faces[reaching];
        faces[reaching++] = face;
        Aabb centroid = {centroid_of(surface, face), centroid_of(surface, face)};
        if (aabb_overlap(centroid, column)) {
            centroids = aabb_join(centroids, centroid);
            faces[reaching - 1] = faces[centred];
            faces[centred++] = face;
        }
    }
    Float3 size = float3_sub(centroids.high, centroids.low);
    if (centred <= FEW_FACES || depth == DEEPEST || larger(size.x, size.y) <= 4.0 * trial->rounding) {
        for (uint32_t i = 0; i < centred && (trial->may_be_outward || trial->may_be_inward); i++)
            try_face(trial, reaching, surface->faces[faces[i]]);
        return;
    }
    centroids.low.z = column.low.z;
    centroids.high.z = column.high.z;
    Aabb halves[2];
    aabb_halve(centroids, size.y > size.x, halves);
    for (int half = 0; half < 2 && (trial->may_be_outward || trial->may_be_inward); half++)
        try_column(trial, reaching, halves[half], depth + 1);
}

static bool is_sound(const Surface *surface, uint32_t *faces, uint32_t count)
{
    Aabb box = aabb_empty();
    for (uint32_t i = 0; i < count; i++)
        box = aabb_join(box, face_box(surface, faces[i]));
    Trial trial = {surface, faces, aabb_rounding(box), true, true};
    try_column(&trial, count, box, 0);
    return trial.may_be_outward || trial.may_be_inward;
}

/* Adds up the shells, each as often and the way round that it was given. Where the sum is the assembly as given, and no
 * shell crosses itself, the shells hold all of its solid. `in_shells` has a zero for each patch. */
static void find_differences(const Patches *patches, const Shells *shells, SetLink *sets, Assembly *assemblies,
                             int32_t *in_shells)
{
    for (size_t number = 0; number < shells->list.count; number++) {
        const Shell *shell = shells->list.items + number;
        const uint32_t *sides = shells->sides.items + shell->first;
        int32_t times = (shell_majority(patches, shells, shell) < 0 ? -1 : 1) * (int32_t)shell->copies;
        for (uint32_t i = 0; i < shell->count; i++)
            in_shells[sides[i] / 2] += side_sign(sides[i]) * times;
        assemblies[set_root(sets, sides[0] / 2).parent].differs |=
            !shell->is_void && (shell->may_cross || !shell->copies);
    }
    for (uint32_t i = 0; i < patches->list.count; i++) {
        const Patch *patch = patches->list.items + i;
        if (patch->fin_count && (!patch_uses(shells, i) || in_shells[i] != patch->net_copies))
            assemblies[set_root(sets, i).parent].differs = true;
    }
}

static uint64_t rim_of(Face face)
{
    uint64_t rim = 0;
    for (uint32_t corner = 0; corner < 3; corner++) {
        uint64_t from = (uint64_t)face_corner(face, corner), to = (uint64_t)face_corner(face, corner + 1);
        rim += hash_add(hash_add(1, from), to) - hash_add(hash_add(1, to), from);
    }
    return rim;
}

static void try_assemblies(const Surface *surface, const Patches *patches, SetLink *sets, Assembly *assemblies,
                           uint32_t *faces, uint32_t *kept)
{
    for (size_t face = 0; face < surface->face_count; face++) {
        Assembly *assembly = assemblies + set_root(sets, patches->places[face].patch).parent;
        assembly->count++;
        assembly->rim += rim_of(surface->faces[face]);
    }
    for (uint32_t i = 0, end = 0; i < patches->list.count; i++)
        assemblies[i].first = end += assemblies[i].count;
    for (uint32_t face = 0; face < surface->face_count; face++)
        faces[--assemblies[set_root(sets, patches->places[face].patch).parent].first] = face;
    for (uint32_t i = 0; i < patches->list.count; i++) {
        Assembly assembly = assemblies[i];
        bool sound = assembly.differs && !assembly.rim && is_sound(surface, faces + assembly.first, assembly.count);
        kept[i] = sound ? i + 1 : kept[set_root(sets, i).parent];
    }
}

uint32_t *find_sound_assemblies(const Surface *surface, const Patches *patches, const Shells *shells)
{
    uint32_t *kept = NEW_ARRAY(uint32_t, patches->list.count);
    if (!kept || !patches->fins.count)
        return kept;
    SetLink *sets = sets_create(patches->list.count);
    Assembly *assemblies = NEW_ARRAY(Assembly, patches->list.count);
    int32_t *in_shells = NEW_ARRAY(int32_t, patches->list.count);
    uint32_t *faces = NEW_ARRAY(uint32_t, surface->face_count);
    if (sets && assemblies && in_shells && faces) {
        for (const Fin *fin = patches->fins.items + 1; fin < patches->fins.items + patches->fins.count; fin++)
            if (fin->junction == fin[-1].junction)
                sets_join(sets, fin->patch, fin[-1].patch, false);
        find_differences(patches, shells, sets, assemblies, in_shells);
        try_assemblies(surface, patches, sets, assemblies, faces, kept);
    } else {
        free(kept);
        kept = NULL;
    }
    free(sets);
    free(assemblies);
    free(in_shells);
    free(faces);
    return kept;
}
