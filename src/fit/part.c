#include "fit/part.h"

#include "fit/proof.h"

enum { STEPS = 45 };
#define TEMPERATURE 0.12f
#define TOLERANCE 0.008f /* of the bulge, for each of the two proofs */
/* These two are for each unit of the bulge that is expected far from pinches. */
#define PINCH_RANGE 1.5f
#define LEAST_PINCHED_BULGE 0.25f

void part_free(Part *part)
{
    free(part->spheres.items);
    free(part->pinches.points.items);
    free(part->holes.items);
    shape_free(&part->shape);
    relaxation_free(&part->relaxation);
}

void part_restart(Part *part)
{
    if (!part->shape.world)
        return;
    free(part->spheres.items);
    free(part->holes.items);
    relaxation_free(&part->relaxation);
    *part = (Part){part->name, part->goal, part->own_goal, .shape = part->shape, .pinches = part->pinches};
}

/* Grows the probes near pinches into the shape, so that spheres seem to bulge more there than they do. For a given
 * number of spheres, the loss is least if the bulge goes as the inverse square root of the pinches' density. */
static bool press_probes(const Pinches *pinches, PointSet *probes)
{
    if (pinches->bulge == 0.0f)
        return true;
    float range = PINCH_RANGE * pinches->bulge, per_range_squared = 1.0f / (range * range);
    for (Ball *probe = probes->all.items; probe < probes->all.items + probes->all.count; probe++) {
        float density = 0.0f;
        for (size_t i = 0; i < pinches->points.count; i++) {
            Float3 offset = float3_sub(pinches->points.items[i].centre, probe->centre);
            density += larger(1.0f - float3_dot(offset, offset) * per_range_squared, 0.0f);
        }
        float kept = 1.0f / sqrtf(1.0f + density * pinches->weight);
        probe->radius += pinches->bulge * (1.0f - larger(kept, LEAST_PINCHED_BULGE));
    }
    return point_set_pack(probes);
}

/* The least bulge worth aiming for: under it, rounding and the proofs' tolerance decide. */
static float least_bulge(const Part *part)
{
    return 1e-3f * part->shape.bound.radius + 10.0f * part->shape.rounding;
}

/* Moves centres that lie beyond the probes back to the surface, since out there they would seem to be deep inside. */
static bool return_outside_sites(Part *part, float bulge)
{
    Sites *sites = &part->relaxation.sites;
    Samples centres = {NEW_ARRAY(Sample, sites->count), sites->count};
    for (size_t i = 0; centres.items && i < sites->count; i++)
        centres.items[i].at = sites->items[i].centre;
    bool done = centres.items && shape_ask(&part->shape, VIEW_SOLID, &centres);
    for (size_t i = 0; done && i < sites->count; i++)
        if (centres.items[i].distance > PROBE_SHARE * bulge)
            sites->items[i].centre = sample_foot(centres.items[i]);
    free(centres.items);
    return done;
}

static bool resample(Part *part, size_t count)
{
    Relaxation *relaxation = &part->relaxation;
    float bulge = larger(relaxation->estimate, least_bulge(part));
    if (count <= part->sampled_count + part->sampled_count / 2 + 2 && bulge > 0.8f * part->sampled_bulge &&
        part->sampled_count)
        return true;
    part->sampled_count = count;
    part->sampled_bulge = bulge;
    return sample_targets(&part->shape, count, bulge, &relaxation->targets) &&
           sample_probes(&part->shape, count, bulge, &part->holes, &relaxation->probes) &&
           press_probes(&part->pinches, &relaxation->probes) && return_outside_sites(part, bulge) &&
           relax_assess(relaxation);
}

/* Brings the estimate close to what a proof would give. */
static bool settle(Part *part, int rounds)
{
    for (; rounds > 0; rounds--)
        if (!relax_sharpen(&part->relaxation, &part->shape) ||
            !relax_run(&part->relaxation, STEPS / 3, 0.2f * TEMPERATURE))
            return false;
    return true;
}

bool part_start(Part *part)
{
    Relaxation *relaxation = &part->relaxation;
    part->bulge = part->gained_bulge = INFINITY;
    relaxation->estimate = 1.5f * part->shape.bound.radius;
    return LIST_PUSH(&relaxation->sites, (Site){part->shape.bound.centre}) &&
           sample_holes(&part->shape, &part->holes) && part_grow(part, 0) && part_grow(part, 0);
}

bool part_grow(Part *part, size_t extra)
{
    Relaxation *relaxation = &part->relaxation;
    return resample(part, relaxation->sites.count + extra) && relax_add(relaxation, extra) &&
           relax_run(relaxation, STEPS, TEMPERATURE);
}

bool part_shuffle(Part *part, int tries)
{
    Relaxation *relaxation = &part->relaxation;
    size_t count = relaxation->sites.count, moved = 1 + count / 24;
    Sites kept = {0};
    bool done = resample(part, count);
    for (; done && tries > 0 && count > 1; tries--) {
        float before = relaxation->estimate;
        done = sites_copy(&kept, &relaxation->sites) && relax_add(relaxation, moved) &&
               relax_run(relaxation, STEPS / 3, TEMPERATURE) && relax_remove(relaxation, moved) &&
               relax_run(relaxation, STEPS, TEMPERATURE);
        if (done && relaxation->estimate < before)
            done = settle(part, 2);
        if (done && relaxation->estimate >= before)
            done = sites_copy(&relaxation->sites, &kept) && relax_assess(relaxation);
    }
    free(kept.items);
    return done;
}

bool part_shrink(Part *part, float limit, bool *shrunk)
{
    Relaxation *relaxation = &part->relaxation;
    Sites kept = {0};
    bool done = sites_copy(&kept, &relaxation->sites) && relax_remove(relaxation, 1) &&
                relax_run(relaxation, 2 * STEPS, TEMPERATURE) && (relaxation->estimate >= limit || settle(part, 2));
    *shrunk = done && relaxation->estimate < limit;
    if (*shrunk)
        part->bulge = part->gained_bulge = INFINITY;
    else
        done = done && sites_copy(&relaxation->sites, &kept) && relax_assess(relaxation);
    free(kept.items);
    return done;
}

static bool prove_once(Part *part, Balls *spheres, Balls *cores, float *bulge)
{
    Relaxation *relaxation = &part->relaxation;
    float tolerance = TOLERANCE * relaxation->estimate + 0.05f * least_bulge(part);
    if (!relax_spheres(relaxation, spheres, cores) ||
        !prove_cover(&part->shape, tolerance, cores->items, spheres, &relaxation->targets.all) ||
        !prove_bulge(&part->shape, tolerance, spheres, relaxation->estimate + 2.0f * tolerance, &relaxation->probes.all,
                     bulge))
        return false;
    if (*bulge < part->bulge) {
        Balls worse = part->spheres;
        part->spheres = *spheres;
        part->bulge = *bulge;
        *spheres = worse;
    }
    return point_set_pack(&relaxation->targets) && point_set_pack(&relaxation->probes) && relax_assess(relaxation);
}

/* A cube gains little from its second to its eighth sphere, so a part has to stall for long before it is given up. */
static void note_progress(Part *part)
{
    size_t count = part->relaxation.sites.count;
    if (part->bulge < 0.95f * part->gained_bulge) {
        part->gained_bulge = part->bulge;
        part->gained_count = count;
    }
    part->finished = part->bulge <= larger(part->goal, least_bulge(part)) || count >= MOST_PART_SPHERES ||
                     count > 3 * part->gained_count + 24;
}

bool part_prove(Part *part, int most_rounds)
{
    Relaxation *relaxation = &part->relaxation;
    Balls spheres = {0}, cores = {0};
    bool done = true;
    for (int round = 1; done; round++) {
        done = settle(part, 3);
        float estimate = relaxation->estimate, bulge = 0.0f;
        done =
            done && prove_once(part, &spheres, &cores, &bulge) && relax_run(relaxation, STEPS / 2, 0.2f * TEMPERATURE);
        if (round == most_rounds || bulge < 1.035f * estimate || part->bulge < 1.02f * relaxation->estimate)
            break;
    }
    free(spheres.items);
    free(cores.items);
    part->proven_count = relaxation->sites.count;
    part->proven_estimate = relaxation->estimate;
    note_progress(part);
    return done;
}

/* How many spheres to add without overshooting the goal. A rod's bulge falls with the square of their count, and that
 * of any other shape more slowly. */
static size_t fewest_more(const Part *part, float bulge, size_t most)
{
    size_t count = part->relaxation.sites.count;
    float share = smaller(sqrtf(bulge / part->goal) - 1.0f, 0.25f);
    size_t extra = 1 + (size_t)(larger(share, 0.0f) * (float)count);
    return count + extra < most ? extra : most - count;
}

/* Spheres that were added early on are often no longer needed once all have found their places. */
static bool try_fewer(Part *part, bool *reached)
{
    Relaxation *relaxation = &part->relaxation;
    size_t count = relaxation->sites.count;
    *reached = false;
    if (!relax_remove(relaxation, 1 + count / 50) || !relax_run(relaxation, 2 * STEPS, TEMPERATURE) ||
        !settle(part, 1) || !part_shuffle(part, count < 64 ? 12 : 2))
        return false;
    if (relaxation->estimate > 0.985f * part->goal)
        return true;
    Balls before = part->spheres;
    float bulge = part->bulge;
    part->spheres = (Balls){0};
    part->bulge = INFINITY;
    bool done = part_prove(part, PROOF_ROUNDS);
    *reached = part->bulge <= part->goal;
    free(*reached ? before.items : part->spheres.items);
    part->spheres = *reached ? part->spheres : before;
    part->bulge = *reached ? part->bulge : bulge;
    part->finished = true;
    return done;
}

bool part_reach_goal(Part *part, size_t most, FitTask *task, double share)
{
    Relaxation *relaxation = &part->relaxation;
    double reported = 0.0;
    most = most < MOST_PART_SPHERES ? most : MOST_PART_SPHERES;
    while (!part->finished) {
        size_t count = relaxation->sites.count;
        float estimate = relaxation->estimate;
        /* The spheres that a goal needs, and so the time, grow about as the inverse square of the bulge. */
        double grown = fmax(reported, 0.8 * share * pow(smaller(part->goal / estimate, 1.0f), 2.0));
        fit_task_advance(task, grown - reported);
        reported = grown;
        /* Growing to the limit would take minutes, and still miss the goal. */
        bool hopeless = count > 128 && (float)count * sqrtf(estimate / part->goal) > 0.5f * MOST_PART_SPHERES;
        bool last = count >= most || hopeless || estimate < least_bulge(part);
        if (estimate < 1.1f * part->goal && !part_shuffle(part, count < 64 ? 6 : 1))
            return false;
        bool promising = relaxation->estimate < 0.985f * part->goal;
        if ((last || promising) && !part_prove(part, PROOF_ROUNDS))
            return false;
        part->finished |= count >= most || hopeless;
        if (!part->finished &&
            !part_grow(part, fewest_more(part, promising ? part->bulge : relaxation->estimate, most)))
            return false;
    }
    for (bool reached = part->bulge <= part->goal; reached && relaxation->sites.count > 1;)
        if (!try_fewer(part, &reached))
            return false;
    fit_task_advance(task, share - reported);
    return true;
}
