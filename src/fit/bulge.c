/* Each sphere's skin is cut into patches, as the faces of a cube seen from its centre. A patch is settled when
 * it is buried in another sphere, or cannot stand much further off than a point that was already seen. */
#include "fit/proof.h"

typedef struct Patch {
    float u, v; /* its middle, on a face that runs from -1 to 1 */
    int face;
} Patch;
typedef LIST(Patch) Patches;

typedef struct Skin {
    Shape *shape;
    float tolerance;
    float seen, bound; /* the greatest distance of a point, and of the settled patches */

    Ball sphere;
    Balls neighbours;
    Patches patches;
    Samples middles;
    Ball proudest;
} Skin;

static Float3 patch_direction(Patch patch)
{
    float out = patch.face & 1 ? 1.0f : -1.0f;
    Float3 way = patch.face < 2   ? float3_of(out, patch.u, patch.v)
                 : patch.face < 4 ? float3_of(patch.v, out, patch.u)
                                  : float3_of(patch.u, patch.v, out);
    return float3_scale(way, 1.0f / float3_length(way));
}

/* No point of the patch is further from its middle, on a sphere of radius 1. */
static float patch_chord(Patch patch, float half_side)
{
    float u = fabsf(patch.u) - half_side, v = fabsf(patch.v) - half_side;
    return 1.4143f * half_side / sqrtf(1.0f + u * u + v * v);
}

static float gap_to_neighbours(const Skin *skin, Float3 point)
{
    float gap = INFINITY;
    for (size_t i = 0; i < skin->neighbours.count; i++)
        gap = smaller(gap, ball_gap(skin->neighbours.items[i], point));
    return gap;
}

/* Outside, no point of the patch is further from the shape than from the middle's nearest point. */
static float patch_bound(Ball sphere, Float3 direction, float chord, Sample middle)
{
    float plain = middle.distance + chord * sphere.radius;
    if (middle.distance <= 0.0f)
        return plain;
    Float3 away = float3_sub(sphere.centre, sample_foot(middle));
    double length = float3_length(away), along = float3_dot(away, direction), radius = sphere.radius,
           across = float3_length(float3_cross(away, direction)), cosine = 1.0 - 0.5 * chord * chord;
    double most = along >= length * cosine ? length : along * cosine + across * chord;
    return smaller(plain, (float)sqrt(fmax(radius * radius + length * length + 2.0 * radius * most, 0.0)));
}

/* Into quarters of this size, without the buried ones. */
static bool split_patches(Skin *skin, float half_side)
{
    size_t count = 4 * skin->patches.count;
    if (!LIST_RESERVE(&skin->patches, count) || !LIST_RESERVE(&skin->middles, count))
        return false;
    Patch *patches = skin->patches.items;
    for (size_t i = count; i--;)
        patches[i] = (Patch){patches[i / 4].u + (i & 1 ? half_side : -half_side),
                             patches[i / 4].v + (i & 2 ? half_side : -half_side), patches[i / 4].face};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        Float3 at = float3_step(skin->sphere.centre, patch_direction(patches[i]), skin->sphere.radius);
        if (gap_to_neighbours(skin, at) + patch_chord(patches[i], half_side) * skin->sphere.radius >
            -skin->shape->rounding) {
            skin->middles.items[kept].at = at;
            patches[kept++] = patches[i];
        }
    }
    skin->patches.count = skin->middles.count = kept;
    return true;
}

static void note_proudest(Skin *skin)
{
    for (const Sample *middle = skin->middles.items; middle < skin->middles.items + skin->middles.count; middle++)
        if (middle->distance > skin->proudest.radius && gap_to_neighbours(skin, middle->at) >= 0.0f)
            skin->proudest = (Ball){middle->at, middle->distance};
    skin->seen = larger(skin->seen, skin->proudest.radius);
}

static void settle_patches(Skin *skin, float half_side, bool last)
{
    size_t kept = 0;
    for (size_t i = 0; i < skin->patches.count; i++) {
        Patch patch = skin->patches.items[i];
        Sample middle = skin->middles.items[i];
        float bound = patch_bound(skin->sphere, patch_direction(patch), patch_chord(patch, half_side), middle);
        /* Through a hole, the distance jumps from deep inside to as far outside. Look closely where it could. */
        bool doubtful = skin->shape->open && -middle.distance > skin->seen && half_side > 0.05f;
        if (last || (bound <= skin->seen + skin->tolerance && !doubtful))
            skin->bound = larger(skin->bound, bound);
        else
            skin->patches.items[kept++] = patch;
    }
    skin->patches.count = kept;
}

static bool measure_sphere(Skin *skin, const Balls *spheres, size_t index)
{
    enum { MOST_LEVELS = 10, MOST_PATCHES = 20000 };
    skin->sphere = spheres->items[index];
    skin->proudest = (Ball){0};
    skin->neighbours.count = skin->patches.count = 0;
    for (size_t i = 0; i < spheres->count; i++)
        if (i != index && ball_gap(spheres->items[i], skin->sphere.centre) < skin->sphere.radius &&
            !LIST_PUSH(&skin->neighbours, spheres->items[i]))
            return false;
    for (int face = 0; face < 6; face++)
        if (!LIST_PUSH(&skin->patches, (Patch){0.0f, 0.0f, face}))
            return false;
    for (int level = 1; skin->patches.count; level++) {
        float half_side = ldexpf(1.0f, -level);
        if (!split_patches(skin, half_side) || !shape_ask(skin->shape, VIEW_SOLID, &skin->middles))
            return false;
        note_proudest(skin);
        settle_patches(skin, half_side, level == MOST_LEVELS || skin->patches.count > MOST_PATCHES);
    }
    return true;
}

bool prove_bulge(Shape *shape, float tolerance, const Balls *spheres, float expected, Balls *proud, float *bulge)
{
    Skin skin = {shape, tolerance};
    bool done = true;
    for (size_t i = 0; done && i < spheres->count; i++) {
        done = measure_sphere(&skin, spheres, i);
        if (done && skin.proudest.radius > expected)
            done = LIST_PUSH(proud, (Ball){skin.proudest.centre, smaller(skin.proudest.radius, 1.25f * expected)});
    }
    *bulge = skin.bound + shape->rounding;
    free(skin.neighbours.items);
    free(skin.patches.items);
    free(skin.middles.items);
    return done;
}
