/* Spheres against meshes and clouds, and all sweeps. Few pairs pass the bounds, and each of those is long work, so they
 * wait in a queue and are shared out over the whole warp, whichever lanes their spheres are in. */
#pragma once

#include "broadphase/warp_candidates.cuh"
#include "cuda/narrow_phase.cuh"
#include "cuda/queue.cuh"
#include "cuda/spheres/lane.cuh"

struct PairQueue {
    WarpQueue pairs;     /* of a lane and an index in its table */
    uint64_t own_places; /* a bit for each place in the queue that holds a pair of this lane's */
};

LW_INLINE void queue_if_close(const SphereLaunch &launch, SphereVariant variant, const LaneSphere &own,
                              const ObstacleProxy *proxies, uint32_t index, float bound, PairQueue *queue)
{
    float reach = bound + own.sphere.radius;
    bool close = index != NO_CANDIDATE &&
                 path_bound(variant.checker, proxies + index, &own.sphere, variant.swept, 0.0f, reach) < reach &&
                 sphere_meets(launch, own, proxies + index);
    __syncwarp();
    uint32_t place = queue_push(&queue->pairs, close, {warp_lane(), index});
    queue->own_places |= (uint64_t)close << place;
}

/* The narrow phase for the pairs at the head of the queue. Each lane then collects the contacts of its own sphere. */
LW_INLINE void run_pairs(const SphereLaunch &launch, SphereVariant variant, const LaneSphere &own,
                         const ObstacleProxy *proxies, const RulesParams *rules, PairQueue *queue, SphereResult *result)
{
    Mode mode = variant.reducer.mode;
    uint32_t spread = pair_spread(variant.checker), taken = WARP_SIZE >> spread;
    SharedItem pair = queue_pop(&queue->pairs, spread);
    uint32_t owner = pair.item.own;
    Spheres sphere = {warp_pick(own.sphere.start, owner),
                      variant.swept ? warp_pick(own.sphere.move, owner) : vec3_zero(), 0.0f, vec3_zero(), 0.0f};
    float reach = warp_pick(result->bound + own.sphere.radius, owner);
    const ObstacleProxy *proxy = warp_pick(proxies, owner) + pair.item.other;
    Contact contact = {INFINITY, vec3_zero(), 0.0f};
    rules = variant.padded ? warp_pick(rules, owner) : nullptr;
    if (pair.present && reach > -INFINITY) {
        float padding = rules ? slot_party(rules, lw_ldg(&proxy_detail(proxy)->slot)).padding : 0.0f;
        contact = pair_narrow_phase(variant.checker, proxy, &sphere, variant.swept, rules ? reach + padding : reach,
                                    mode == MODE_COLLIDE);
        contact.distance -= padding;
    }
    int32_t slot = mode == MODE_DISTANCE || mode == MODE_CONTACTS ? lw_ldg(&proxy_detail(proxy)->slot) : 0;

    uint32_t places = (uint32_t)(queue->own_places & (((uint64_t)1 << taken) - 1));
    queue->own_places >>= taken;
    for (; warp_any(places); places &= places - 1) {
        uint32_t lane = places ? (uint32_t)lowest_bit(places) << spread : 0;
        Contact found = {warp_pick(contact.distance, lane) - own.sphere.radius, warp_pick(contact.gradient, lane),
                         variant.swept ? warp_pick(contact.time, lane) : 0.0f};
        int32_t found_slot = warp_pick(slot, lane);
        if (places && found.distance < result->bound)
            reduce_contact(launch.query, variant, own, found, found_slot, result);
        __syncwarp();
    }
}

/* A distance query first settles a guess for each sphere, so that the search proper has a bound to cull with. */
LW_INLINE void check_queued(const SphereLaunch &launch, SphereVariant variant, const LaneSphere &own,
                            const TableVisit &visit, SphereResult *result)
{
    __shared__ WorkItem items[QUEUE_ROOM]; /* a kernel that comes here has one warp in a block */
    PairQueue queue = {{items, 0, 0}, 0};
    const EnvParams *env = visit.env;
    const Table table = visit.table;
    const ObstacleProxy *proxies = table_proxies(env, table);
    const bool least = variant.reducer.mode == MODE_DISTANCE;
    auto bound = [&]() LW_INLINED {
        return variant.padded ? lane_bound(own, *result) + most_obstacle_padding(visit.rules)
                              : lane_bound(own, *result);
    };
    uint32_t guess = least && table.count ? candidates_guess(env, table, &own.sphere) : NO_CANDIDATE;
    __syncwarp();
    for (bool guessing = least;; guessing = false) {
        WarpCandidates search = {};
        if (!guessing)
            search = candidates_start(env, table, visit.shared, reach_box(&own.sphere, variant.swept, bound()));
        for (bool more = true; more || queue.pairs.count;) {
            while (more && queue.pairs.count < WARP_SIZE >> pair_spread(variant.checker)) {
                uint32_t index = guess;
                SearchStep step = {search.together, least, reach_box(&own.sphere, variant.swept, bound())};
                more = !guessing && candidates_next(&search, step, &index);
                if (more || guessing)
                    queue_if_close(launch, variant, own, proxies, guessing || index != guess ? index : NO_CANDIDATE,
                                   bound(), &queue);
            }
            if (queue.pairs.count)
                run_pairs(launch, variant, own, proxies, visit.rules, &queue, result);
        }
        if (!guessing)
            return;
    }
}
