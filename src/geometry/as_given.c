/* Where parts pass through each other, the angles at their shared edges can lead a shell from one part into another.
 * So if an assembly's shells differ from its faces as given, the given faces are tried: they stand if they are closed
 * and have solid behind every one of them. */
#include "geometry/as_given.h"

#include "geometry/sets.h"
#include "simd/lanes.h"

/* Trying an assembly takes its number of faces squared. This allows about a second for all of a mesh's together. */
#define MOST_FACE_PAIRS 1e7

typedef struct Assembly {
    uint32_t first, count; /* its faces, in a list that is sorted by assembly */
    bool differs;          /* from its shells */
} Assembly;

/* By Van Oosterom and Strackee's formula for the solid angle of a triangle. */
static double winding_at(const Surface *surface, const uint32_t *faces, uint32_t count, Float3 point)
{
    double half_angles = 0.0;
    for (uint32_t i = 0; i < count; i++) {
        Double3 to[3];
        double length[3];
        for (uint32_t corner = 0; corner < 3; corner++) {
            to[corner] = double3_between(point, surface->vertices[face_corner(surface->faces[faces[i]], corner)]);
            length[corner] = sqrt(double3_dot(to[corner], to[corner]));
        }
        double below = length[0] * length[1] * length[2];
        for (uint32_t corner = 0; corner < 3; corner++)
            below += length[corner] * double3_dot(to[(corner + 1) % 3], to[(corner + 2) % 3]);
        half_angles += atan2(double3_dot(to[0], double3_cross(to[1], to[2])), below);
    }
    return half_angles / (2.0 * M_PI);
}

/* An assembly that is inside out as a whole is sound too, with the solid in front of every face. */
static bool is_sound(const Surface *surface, const uint32_t *faces, uint32_t count)
{
    bool outward = true, inward = true;
    for (uint32_t i = 0; i < count && (outward || inward); i++) {
        Face face = surface->faces[faces[i]];
        Float3 corner = surface->vertices[face.a], u = float3_sub(surface->vertices[face.b], corner),
               v = float3_sub(surface->vertices[face.c], corner), normal = float3_cross(u, v);
        /* Off the middle, where no edge of another triangulation runs. */
        Float3 on_face = float3_step(float3_step(corner, u, 0.31f), v, 0.37f);
        float offset = 1e-4f / sqrtf(float3_length(normal) + TINY);
        double behind = winding_at(surface, faces, count, float3_step(on_face, normal, -offset)),
               ahead = winding_at(surface, faces, count, float3_step(on_face, normal, offset));
        bool closed = fabs(behind - round(behind)) < 1e-6;
        outward &= closed && behind > 0.5 && ahead > -0.5;
        inward &= closed && ahead < -0.5 && behind < 0.5;
    }
    return outward || inward;
}

static bool differs_from_shells(const Patches *patches, const Shells *shells, uint32_t number)
{
    const Patch *patch = patches->list.items + number;
    uint32_t along = shells->uses[side_of(number, 1)].count, against = shells->uses[side_of(number, -1)].count;
    if (!patch->fin_count)
        return false;
    if (along && against) /* a wall has an odd number of copies if one of the two parts is there twice */
        return patch->copies == 1 || (patch->copies % 2 == 0 && patch_majority(patch));
    return !(along || against) || along + against > patch->copies || (along ? 1 : -1) != patch_majority(patch);
}

static void try_assemblies(const Surface *surface, const Patches *patches, SetLink *sets, Assembly *assemblies,
                           uint32_t *faces, uint32_t *kept)
{
    for (size_t face = 0; face < surface->face_count; face++)
        assemblies[set_root(sets, patches->places[face].patch).parent].count++;
    for (uint32_t i = 0, end = 0; i < patches->list.count; i++)
        assemblies[i].first = end += assemblies[i].count;
    for (uint32_t face = 0; face < surface->face_count; face++)
        faces[--assemblies[set_root(sets, patches->places[face].patch).parent].first] = face;

    /* Each gets the same share, so that the order of the faces does not matter. */
    double tried = 0.0;
    for (uint32_t i = 0; i < patches->list.count; i++)
        tried += assemblies[i].differs;
    for (uint32_t i = 0; i < patches->list.count; i++) {
        Assembly assembly = assemblies[i];
        bool sound = assembly.differs && tried * assembly.count * assembly.count <= MOST_FACE_PAIRS &&
                     is_sound(surface, faces + assembly.first, assembly.count);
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
    uint32_t *faces = NEW_ARRAY(uint32_t, surface->face_count);
    if (sets && assemblies && faces) {
        for (const Fin *fin = patches->fins.items + 1; fin < patches->fins.items + patches->fins.count; fin++)
            if (fin->junction == fin[-1].junction)
                sets_join(sets, fin->patch, fin[-1].patch, false);
        for (uint32_t i = 0; i < patches->list.count; i++)
            assemblies[set_root(sets, i).parent].differs |= differs_from_shells(patches, shells, i);
        try_assemblies(surface, patches, sets, assemblies, faces, kept);
    } else {
        free(kept);
        kept = NULL;
    }
    free(sets);
    free(assemblies);
    free(faces);
    return kept;
}
