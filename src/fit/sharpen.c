/* A random local search around the worst targets, at ever shorter range, for points of the shape with more excess. */
#include "fit/relax.h"

typedef struct Search {
    Relaxation *relaxation;
    Balls bad; /* points, with their excess for a radius */
    Samples tried;
} Search;

static float excess_at(const Sites *sites, Float3 point)
{
    float least = INFINITY;
    for (const Site *site = sites->items; site < sites->items + sites->count; site++)
        least = smaller(least, ball_gap((Ball){site->centre, site->depth}, point));
    return least;
}

static bool find_bad_targets(Search *search, float least)
{
    const Relaxation *relaxation = search->relaxation;
    for (size_t row = 0; row < relaxation->targets.rows.count; row++) {
        Vec3 at = relaxation->targets.rows.items[row].centre;
        Lanes excess = relaxation->excess.items[row];
        EACH_BIT(lane, mask_bits(excess > least))
            if (!LIST_PUSH(&search->bad, (Ball){{at.x[lane], at.y[lane], at.z[lane]}, excess[lane]}))
                return false;
    }
    return true;
}

/* Keeps about `wanted` of the points, at random, favouring those with more excess. */
static void thin_out(Search *search, float range, size_t wanted)
{
    Balls *bad = &search->bad;
    float total = 0.0f, least = search->relaxation->estimate - range;
    for (size_t i = 0; i < bad->count; i++)
        total += smaller(larger(bad->items[i].radius - least, 0.0f), range);
    size_t kept = 0;
    for (size_t i = 0; i < bad->count; i++)
        if ((bad->items[i].radius - least) * (float)wanted > total * next_random(search->relaxation))
            bad->items[kept++] = bad->items[i];
    bad->count = kept;
}

/* Each point moves to the worst of a few tries around it, if that is worse. */
static bool climb(Search *search, Shape *shape, float range)
{
    enum { TRIES = 3 };
    Relaxation *relaxation = search->relaxation;
    search->tried.count = 0;
    for (size_t i = 0; i < TRIES * search->bad.count; i++) {
        Float3 way;
        way.x = next_random(relaxation) - 0.5f;
        way.y = next_random(relaxation) - 0.5f;
        way.z = next_random(relaxation) - 0.5f;
        if (!LIST_PUSH(&search->tried, (Sample){float3_step(search->bad.items[i / TRIES].centre, way, 2.0f * range)}))
            return false;
    }
    if (!shape_ask(shape, VIEW_COVERED, &search->tried))
        return false;
    for (size_t i = 0; i < search->tried.count; i++) {
        Sample sample = search->tried.items[i];
        Float3 point = sample.distance < -2.0f * range ? sample.at : sample_foot(sample);
        float excess = excess_at(&relaxation->sites, point);
        if (excess > search->bad.items[i / TRIES].radius)
            search->bad.items[i / TRIES] = (Ball){point, excess};
    }
    return true;
}

bool relax_sharpen(Relaxation *relaxation, Shape *shape)
{
    Search search = {relaxation};
    float range = smaller(0.5f * relaxation->targets.spacing, 0.5f * relaxation->estimate);
    bool done = find_bad_targets(&search, relaxation->estimate - range);
    for (int level = 0; done && level < 4; level++, range *= 0.6f) {
        thin_out(&search, range, 16 * (relaxation->sites.count + 2));
        done = climb(&search, shape, range);
    }
    for (size_t i = 0; done && i < search.bad.count; i++)
        if (search.bad.items[i].radius > relaxation->estimate)
            done = LIST_PUSH(&relaxation->targets.all, (Ball){search.bad.items[i].centre});
    free(search.bad.items);
    free(search.tried.items);
    return done && point_set_pack(&relaxation->targets) && relax_assess(relaxation);
}
