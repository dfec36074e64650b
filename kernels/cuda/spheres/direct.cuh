/* Still spheres against primitives or voxel fields. A distance costs no more than a bound on it would, so each lane
 * works out its own as the candidates come. */
#pragma once

#include "broadphase/warp_candidates.cuh"
#include "cuda/spheres/lane.cuh"

/* The distance of the sphere, not of its centre. */
LW_INLINE Contact still_contact(Checker checker, const ObstacleProxy *proxy, const Spheres *sphere)
{
    Field field = still_field(checker, proxy, proxy_from_anchor(proxy, sphere), sphere->start);
    /* The axes are loaded again, which leaves their registers to the shapes that need many. */
    Axes axes = primitive_of(lw_ldg(loaded_anew(proxy))).axes;
    return {field.distance - sphere->radius, axes_combine(axes, field.gradient), 0.0f};
}

/* Where one contact replaces another, only the last needs a gradient, so the search just notes its obstacle. */
struct DirectSearch {
    const SphereLaunch &launch;
    SphereVariant variant;
    const LaneSphere &own;
    const ObstacleProxy *proxies;
    SphereResult &result;
    uint32_t nearest;
};

LW_INLINE void try_obstacle(DirectSearch *search, uint32_t index)
{
    const ObstacleProxy *proxy = search->proxies + index;
    const SphereVariant variant = search->variant;
    const LaneSphere &own = search->own;
    SphereResult &result = search->result;
    float distance = variant.checker == CHECKER_PRIM
                         ? path_bound(CHECKER_PRIM, proxy, &own.sphere, false, 0.0f, INFINITY) - own.sphere.radius
                         : still_contact(variant.checker, proxy, &own.sphere).distance;
    if (!(distance < lane_bound(own, result)) || !sphere_meets(search->launch, own, proxy))
        return;
    if (variant.reducer.mode == MODE_DISTANCE) {
        result.bound = reducer_bound_after(MODE_DISTANCE, result.bound, distance);
        search->nearest = index;
    } else {
        Contact contact = variant.reducer.mode == MODE_COLLIDE ? Contact{distance, vec3_zero(), 0.0f}
                                                               : still_contact(variant.checker, proxy, &own.sphere);
        reduce_contact(search->launch.query, variant, own, contact,
                       variant.reducer.mode == MODE_CONTACTS ? lw_ldg(&proxy_detail(proxy)->slot) : 0, &result);
    }
}

LW_INLINE ReachBox box_of(const DirectSearch &search)
{
    return reach_box(&search.own.sphere, false, lane_bound(search.own, search.result));
}

template <bool together>
LW_INLINE void try_candidates(DirectSearch *search, WarpCandidates candidates)
{
    while (candidates_refill(&candidates, {together, search->variant.reducer.mode == MODE_DISTANCE, box_of(*search)})) {
        do {
            uint32_t index = take_candidate(&candidates, together);
            if (together || index != NO_CANDIDATE)
                try_obstacle(search, index);
            __syncwarp();
        } while (together ? candidates.bits : warp_any(candidates.bits));
    }
}

LW_INLINE void check_directly(const SphereLaunch &launch, SphereVariant variant, const LaneSphere &own,
                              const TableVisit &visit, SphereResult *result)
{
    DirectSearch search = {launch, variant, own, table_proxies(visit.env, visit.table), *result, NO_CANDIDATE};
    if (variant.reducer.mode == MODE_DISTANCE) { /* a guess gives a large table's search a bound to cull with */
        if (visit.table.count > FLAT_BOXES)
            try_obstacle(&search, candidates_guess(visit.env, visit.table, &own.sphere));
        __syncwarp();
    }
    WarpCandidates candidates = candidates_start(visit.env, visit.table, visit.shared, box_of(search));
    candidates.together ? try_candidates<true>(&search, candidates) : try_candidates<false>(&search, candidates);

    if (search.nearest != NO_CANDIDATE) {
        const ObstacleProxy *proxy = search.proxies + search.nearest;
        Contact contact = still_contact(variant.checker, proxy, &own.sphere);
        contact.distance = result->bound;
        reduce_contact(launch.query, variant, own, contact, lw_ldg(&proxy_detail(proxy)->slot), result);
    }
}
