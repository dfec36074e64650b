/* Bounds the bulge from above. Each sphere's surface is cut into patches, as in a cube map. A patch is settled when
 * it is buried in another sphere, or cannot be much further from the shape than a point that was already seen. */
#include "fit/proof.h"

typedef struct Patch {
    float u, v; /* its middle, on a face that runs from -1 to 1 */
    int face;
} Patch;
typedef LIST(Patch) Patches;

typedef struct Surface {
    Shape *shape;
    float tolerance;
    float seen, bound; /* the greatest distance of a point, and of the settled patches */

    Ball sphere;
    Balls neighbours;
    Patches patches;
    Samples middles;
    Ball farthest;
} Surface;

static Float3 patch_direction(Patch patch)
{
    float out = patch.face & 1 ? 1.0f : -1.0f;
    Float3 way = patch.face < 2   ? float3_of(out, patch.u, patch.v)
                 : patch.face < 4 ? float3_of(patch.v, out, patch.u)
                                  : float3_of(patch.u, patch.v, out);
    return float3_scale(way, 1.0f / float3_length(way));
}

/* Bounds the distance from the patch's middle to any of its points, on a sphere of radius 1. */
static float patch_chord(Patch patch, float half_side)
{
    float u = fabsf(patch.u) - half_side, v = fabsf(patch.v) - half_side;
    return 1.4143f * half_side / sqrtf(1.0f + u * u + v * v);
}

static float gap_to_neighbours(const Surface *surface, Float3 point)
{
    float gap = INFINITY;
    for (size_t i = 0; i < surface->neighbours.count; i++)
        gap = smaller(gap, ball_gap(surface->neighbours.items[i], point));
    return gap;
}

/* Bounds the patch's distance from the shape, by its distance from the shape's point that is nearest to its middle. */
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

/* Splits each patch into quarters of this size, and drops those that are buried in another sphere. */
static bool split_patches(Surface *surface, float half_side)
{
    size_t count = 4 * surface->patches.count;
    if (!LIST_RESERVE(&surface->patches, count) || !LIST_RESERVE(&surface->middles, count))
        return false;
    Patch *patches = surface->patches.items;
    for (size_t i = count; i--;)
        patches[i] = (Patch){patches[i / 4].u + (i & 1 ? half_side : -half_side),
                             patches[i / 4].v + (i & 2 ? half_side : -half_side), patches[i / 4].face};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        Float3 at = float3_step(surface->sphere.centre, patch_direction(patches[i]), surface->sphere.radius);
        if (gap_to_neighbours(surface, at) + patch_chord(patches[i], half_side) * surface->sphere.radius >
            -surface->shape->rounding) {
            surface->middles.items[kept].at = at;
            patches[kept++] = patches[i];
        }
    }
    surface->patches.count = surface->middles.count = kept;
    return true;
}

static void note_farthest(Surface *surface)
{
    for (const Sample *middle = surface->middles.items; middle < surface->middles.items + surface->middles.count;
         middle++)
        if (middle->distance > surface->farthest.radius && gap_to_neighbours(surface, middle->at) >= 0.0f)
            surface->farthest = (Ball){middle->at, middle->distance};
    surface->seen = larger(surface->seen, surface->farthest.radius);
}

static void settle_patches(Surface *surface, float half_side, bool last)
{
    size_t kept = 0;
    for (size_t i = 0; i < surface->patches.count; i++) {
        Patch patch = surface->patches.items[i];
        Sample middle = surface->middles.items[i];
        float bound = patch_bound(surface->sphere, patch_direction(patch), patch_chord(patch, half_side), middle);
        /* Through a hole, the distance jumps from deep inside to as far outside. Look closely where it could. */
        bool doubtful = surface->shape->open && -middle.distance > surface->seen && half_side > 0.05f;
        if (last || (bound <= surface->seen + surface->tolerance && !doubtful))
            surface->bound = larger(surface->bound, bound);
        else
            surface->patches.items[kept++] = patch;
    }
    surface->patches.count = kept;
}

static bool measure_sphere(Surface *surface, const Balls *spheres, size_t index)
{
    enum { MOST_LEVELS = 10, MOST_PATCHES = 20000 };
    surface->sphere = spheres->items[index];
    surface->farthest = (Ball){0};
    surface->neighbours.count = surface->patches.count = 0;
    for (size_t i = 0; i < spheres->count; i++)
        if (i != index && ball_gap(spheres->items[i], surface->sphere.centre) < surface->sphere.radius &&
            !LIST_PUSH(&surface->neighbours, spheres->items[i]))
            return false;
    for (int face = 0; face < 6; face++)
        if (!LIST_PUSH(&surface->patches, (Patch){0.0f, 0.0f, face}))
            return false;
    for (int level = 1; surface->patches.count; level++) {
        float half_side = ldexpf(1.0f, -level);
        if (!split_patches(surface, half_side) || !shape_ask(surface->shape, VIEW_SOLID, &surface->middles))
            return false;
        note_farthest(surface);
        settle_patches(surface, half_side, level == MOST_LEVELS || surface->patches.count > MOST_PATCHES);
    }
    return true;
}

bool prove_bulge(Shape *shape, float tolerance, const Balls *spheres, float expected, Balls *protruding, float *bulge)
{
    Surface surface = {shape, tolerance};
    bool done = true;
    for (size_t i = 0; done && i < spheres->count; i++) {
        done = measure_sphere(&surface, spheres, i);
        if (done && surface.farthest.radius > expected)
            done = LIST_PUSH(protruding,
                             (Ball){surface.farthest.centre, smaller(surface.farthest.radius, 1.25f * expected)});
    }
    *bulge = surface.bound + shape->rounding;
    free(surface.neighbours.items);
    free(surface.patches.items);
    free(surface.middles.items);
    return done;
}
