#include "fit/relax.h"

#include "base/hash.h"

/* The descent follows a soft maximum. Its smoothing is a length: the targets or probes that are within about four
 * smoothings of the worst one all pull on a site. The temperature is the smoothing over the estimate. */
#define FINAL_TEMPERATURE 0.006f
#define STEP_SIZE 1.0f /* a step's length over the smoothing, for each unit of gradient */
#define MOMENTUM 0.75f

void relaxation_free(Relaxation *relaxation)
{
    point_set_free(&relaxation->targets);
    point_set_free(&relaxation->probes);
    free(relaxation->sites.items);
    free(relaxation->excess.items);
    free(relaxation->weight.items);
    free(relaxation->near.items);
    free(relaxation->best.items);
}

bool sites_copy(Sites *to, const Sites *from)
{
    if (!LIST_RESERVE(to, from->count))
        return false;
    for (to->count = 0; to->count < from->count; to->count++)
        to->items[to->count] = from->items[to->count];
    return true;
}

float next_random(Relaxation *relaxation)
{
    return (float)(hash_add(hash_add(++relaxation->random, 1), 2) >> 40) * 0x1p-24f;
}

static float sum_of(Lanes value)
{
    return (value[0] + value[1]) + (value[2] + value[3]);
}

static Lanes fourth_power(Lanes value)
{
    return (value * value) * (value * value);
}

/* Lists the rows that may have a point within `reach` of `point`, and returns the end of the list. */
static const uint32_t *find_near(const PointSet *points, Float3 point, float reach, uint32_t *rows)
{
    Vec3 from = vec3_of(point);
    reach = smaller(reach, FLT_MAX);
    for (size_t i = 0; i < points->bounds.count; i++) {
        Vec3 offset = vec3_sub(points->bounds.items[i].centre, from);
        Lanes limit = points->bounds.items[i].radius + reach;
        EACH_BIT(lane, mask_bits(vec3_dot(offset, offset) <= limit * lanes_abs(limit)))
            for (uint32_t row = 0; row < CHUNK_ROWS; row++)
                *rows++ = ((uint32_t)i * LW_LANES + lane) * CHUNK_ROWS + row;
    }
    return rows;
}

#define EACH_NEAR(row, relaxation, points, point, reach)                                                       \
    for (const uint32_t *row = (relaxation)->near.items,                                                       \
                        *row##_end = find_near(&(relaxation)->points, point, reach, (relaxation)->near.items); \
         row < row##_end; row++)

/* A weighted mean of directions. */
typedef struct Pull {
    Vec3 sum;
    Lanes weight;
} Pull;

static void pull_add(Pull *pull, Vec3 offset, Lanes length, Lanes weight)
{
    pull->sum = vec3_step(pull->sum, offset, weight / (length + NO_LENGTH));
    pull->weight += weight;
}

static Float3 pull_mean(Pull pull)
{
    return float3_scale(float3_of(sum_of(pull.sum.x), sum_of(pull.sum.y), sum_of(pull.sum.z)),
                        1.0f / (sum_of(pull.weight) + TINY));
}

/* Sets the site's depth and the direction in which it grows. `most` is a known upper bound on the depth. */
static void find_depth(Relaxation *relaxation, Site *site, float most, float smoothing)
{
    const BallLanes *probes = relaxation->probes.rows.items;
    const uint32_t *first = relaxation->near.items,
                   *end = find_near(&relaxation->probes, site->centre, most + 4.0f * smoothing, relaxation->near.items);
    Lanes least = lanes_of(most), *lengths = relaxation->weight.items;
    Vec3 centre = vec3_of(site->centre);
    for (const uint32_t *row = first; row < end; row++) {
        lengths[row - first] = vec3_length(vec3_sub(centre, probes[*row].centre));
        least = lanes_min(least, lengths[row - first] - probes[*row].radius);
    }
    site->depth = first < end ? lanes_least(least) : 0.0f;
    Pull pull = {0};
    float fade = 0.25f / smoothing;
    for (const uint32_t *row = first; row < end; row++) {
        Lanes share = lanes_positive(1.0f - (lengths[row - first] - probes[*row].radius - site->depth) * fade);
        pull_add(&pull, vec3_sub(centre, probes[*row].centre), lengths[row - first], fourth_power(share));
    }
    site->inward = pull_mean(pull);
}

static void offer_site(Relaxation *relaxation, const Site *site, float most)
{
    Lanes *excess = relaxation->excess.items;
    Vec3 centre = vec3_of(site->centre);
    const BallLanes *targets = relaxation->targets.rows.items;
    float depth = site->depth;
    EACH_NEAR(row, relaxation, targets, site->centre, depth + most)
        excess[*row] = lanes_min(excess[*row], vec3_length(vec3_sub(targets[*row].centre, centre)) - depth);
}

/* Sets each target's excess, and the estimate. `most` is a known upper bound on the estimate. */
static void find_excess(Relaxation *relaxation, float most)
{
    Lanes worst = lanes_of(0.0f);
    for (size_t row = 0; row < relaxation->targets.rows.count; row++)
        relaxation->excess.items[row] = lanes_of(most);
    for (size_t i = 0; i < relaxation->sites.count; i++)
        offer_site(relaxation, relaxation->sites.items + i, most);
    for (size_t row = 0; row < relaxation->targets.rows.count; row++)
        worst = lanes_max(worst, relaxation->excess.items[row]);
    relaxation->estimate = larger(-lanes_least(-worst), 1e-12f);
}

bool relax_assess(Relaxation *relaxation)
{
    size_t rows = relaxation->targets.rows.count + relaxation->probes.rows.count + 1;
    if (!LIST_RESERVE(&relaxation->excess, rows) || !LIST_RESERVE(&relaxation->weight, rows) ||
        !LIST_RESERVE(&relaxation->near, rows))
        return false;
    for (size_t i = 0; i < relaxation->sites.count; i++)
        find_depth(relaxation, relaxation->sites.items + i, INFINITY, 1.0f);
    find_excess(relaxation, INFINITY);
    return true;
}

/* The weights have a long tail, so that a site with room to spare still finds its own worst targets. */
static void weigh_targets(Relaxation *relaxation, float smoothing)
{
    for (size_t row = 0; row < relaxation->targets.rows.count; row++) {
        Lanes root =
            fourth_power(smoothing / (smoothing + 0.125f * (relaxation->estimate - relaxation->excess.items[row])));
        relaxation->weight.items[row] = root * root;
    }
}

static Float3 pull_of_targets(Relaxation *relaxation, Site *site, float smoothing)
{
    const Lanes *excess = relaxation->excess.items, *weight = relaxation->weight.items;
    const BallLanes *targets = relaxation->targets.rows.items;
    Vec3 centre = vec3_of(site->centre);
    Pull pull = {0};
    float fade = 0.25f / smoothing, depth = site->depth;
    EACH_NEAR(row, relaxation, targets, site->centre, depth + relaxation->estimate + smoothing) {
        Vec3 offset = vec3_sub(targets[*row].centre, centre);
        Lanes length = vec3_length(offset);
        pull_add(&pull, offset, length,
                 fourth_power(lanes_positive(1.0f - (length - depth - excess[*row]) * fade)) * weight[*row]);
    }
    site->load = sum_of(pull.weight);
    return pull_mean(pull);
}

static void step(Relaxation *relaxation, float smoothing)
{
    Site *first = relaxation->sites.items, *end = first + relaxation->sites.count;
    weigh_targets(relaxation, smoothing);
    for (Site *site = first; site < end; site++) {
        Float3 way = float3_add(pull_of_targets(relaxation, site, smoothing), site->inward);
        site->velocity = float3_step(float3_scale(site->velocity, MOMENTUM), way, STEP_SIZE * smoothing);
    }
    float farthest = 0.0f;
    for (Site *site = first; site < end; site++) {
        float moved = float3_length(site->velocity) + 0.01f * smoothing;
        site->centre = float3_add(site->centre, site->velocity);
        find_depth(relaxation, site, site->depth + moved, smoothing);
        farthest = larger(farthest, moved);
    }
    find_excess(relaxation, relaxation->estimate + 2.0f * farthest);
}

bool relax_run(Relaxation *relaxation, int steps, float temperature)
{
    float least = relaxation->estimate;
    for (Site *site = relaxation->sites.items; site < relaxation->sites.items + relaxation->sites.count; site++) {
        site->velocity = float3_of(0.0f, 0.0f, 0.0f);
        find_depth(relaxation, site, site->depth, temperature * least);
    }
    if (!sites_copy(&relaxation->best, &relaxation->sites))
        return false;
    for (int done = 1; done <= steps; done++) {
        if (atomic_load_explicit(relaxation->cancelled, memory_order_relaxed))
            return false;
        float left = 1.0f - (float)done / (float)steps;
        step(relaxation, (FINAL_TEMPERATURE + temperature * left * left) * least);
        if (relaxation->estimate < least) {
            least = relaxation->estimate;
            sites_copy(&relaxation->best, &relaxation->sites);
        }
    }
    sites_copy(&relaxation->sites, &relaxation->best);
    find_excess(relaxation, least);
    return true;
}

/* Picks one of the worst targets at random, and lowers the excess around it so that the next pick is elsewhere. */
static Float3 take_bad_target(Relaxation *relaxation)
{
    size_t row = 0;
    float worst = -INFINITY;
    for (size_t i = 0; i < relaxation->targets.rows.count; i++) {
        float score =
            -lanes_least(-relaxation->excess.items[i]) + 0.1f * relaxation->estimate * next_random(relaxation);
        row = score > worst ? i : row;
        worst = larger(score, worst);
    }
    Lanes excess = relaxation->excess.items[row];
    int lane = lowest_bit(mask_bits(excess == -lanes_least(-excess)) | 1u << (LW_LANES - 1));
    Vec3 at = relaxation->targets.rows.items[row].centre;
    Site cover = {{at.x[lane], at.y[lane], at.z[lane]}, .depth = relaxation->estimate};
    offer_site(relaxation, &cover, relaxation->estimate);
    return cover.centre;
}

/* Starts a new site at a target, and moves it as deep into the shape as keeps that target's excess under `most`. The
 * descent would take thousands of steps over the long and almost level way to the middle of a thick link. */
static Site site_behind(Relaxation *relaxation, Float3 target, float most)
{
    float smoothing = 0.1f * relaxation->estimate, stride = relaxation->estimate;
    Site site = {target};
    find_depth(relaxation, &site, INFINITY, smoothing);
    for (int i = 0; i < 24; i++) {
        Site next = {float3_step(site.centre, site.inward, stride / (float3_length(site.inward) + TINY))};
        find_depth(relaxation, &next, site.depth + 1.01f * stride, smoothing);
        bool better = next.depth > site.depth && ball_gap((Ball){next.centre, next.depth}, target) <= most;
        site = better ? next : site;
        stride *= better ? 1.5f : 0.4f;
    }
    return site;
}

bool relax_add(Relaxation *relaxation, size_t count)
{
    float estimate = relaxation->estimate;
    for (size_t i = 0; i < count; i++) {
        Float3 target = take_bad_target(relaxation);
        Site site = site_behind(relaxation, target, (0.1f + 0.7f * next_random(relaxation)) * estimate);
        offer_site(relaxation, &site, estimate);
        if (!LIST_PUSH(&relaxation->sites, site))
            return false;
    }
    find_excess(relaxation, estimate);
    return true;
}

bool relax_remove(Relaxation *relaxation, size_t count)
{
    Sites *sites = &relaxation->sites;
    float smoothing = 0.1f * relaxation->estimate;
    weigh_targets(relaxation, smoothing);
    for (size_t i = 0; i < sites->count; i++) {
        pull_of_targets(relaxation, sites->items + i, smoothing);
        sites->items[i].load *= 0.1f + next_random(relaxation);
    }
    for (; count && sites->count > 1; count--) {
        Site *idlest = sites->items;
        for (Site *site = idlest; site < sites->items + sites->count; site++)
            idlest = site->load < idlest->load ? site : idlest;
        *idlest = sites->items[--sites->count];
    }
    find_excess(relaxation, INFINITY);
    return true;
}

bool relax_spheres(Relaxation *relaxation, Balls *spheres, Balls *cores)
{
    spheres->count = cores->count = 0;
    for (const Site *site = relaxation->sites.items; site < relaxation->sites.items + relaxation->sites.count; site++) {
        Lanes radius = lanes_of(-1.0f);
        float slack = 1e-4f * (relaxation->estimate + fabsf(site->depth));
        EACH_NEAR(row, relaxation, targets, site->centre, site->depth + relaxation->estimate + slack) {
            Lanes length = vec3_length(vec3_sub(relaxation->targets.rows.items[*row].centre, vec3_of(site->centre)));
            Mask own = length - site->depth <= relaxation->excess.items[*row] + slack;
            radius = lanes_max(radius, lanes_select(own, length, radius));
        }
        if (mask_any(radius >= 0.0f) && !(LIST_PUSH(spheres, (Ball){site->centre, -lanes_least(-radius)}) &&
                                          LIST_PUSH(cores, (Ball){site->centre, site->depth})))
            return false;
    }
    return true;
}
