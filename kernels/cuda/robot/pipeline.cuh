/* The three steps by which a warp checks a robot against obstacles or against itself. Few items pass each step, so
 * they wait in a queue until there are enough to fill the warp at the next.
 *
 *     bool list_groups(WarpQueue *)         queues the groups of spheres whose balls are near something, until the
 *                                           queue holds a warp's worth; returns whether more may follow
 *     uint32_t near_spheres(SharedItem)     a bit for each sphere of the item's group that may matter
 *     void check_spheres(WarpQueue *)       takes some of those from the queue, and reduces their contacts
 */
#pragma once

#include "cuda/queue.cuh"
#include "cuda/robot/accumulator.cuh"

/* WorkItem.own holds a group, one of its spheres, and a stretch. */
enum : uint32_t { GROUP_BITS = 20, SPHERE_BITS = 4 };
static_assert(GROUP_SPHERES <= 1 << SPHERE_BITS, "a sphere's place in its group fits its bits");

// clang-format off
LW_INLINE uint32_t item_of(uint32_t group, uint32_t stretch) { return group | stretch << (GROUP_BITS + SPHERE_BITS); }
LW_INLINE uint32_t item_group(uint32_t bits) { return bits % (1u << GROUP_BITS); }
LW_INLINE uint32_t item_sphere(uint32_t bits) { return (bits >> GROUP_BITS) % (1u << SPHERE_BITS); }
// clang-format on

LW_INLINE uint32_t item_stretch(const RobotWarp &warp, uint32_t bits)
{
    return warp.variant.motion == EDGES ? bits >> (GROUP_BITS + SPHERE_BITS) : 0;
}

/* The first sphere of the item's group that this lane takes. A lane without an item starts past them all. */
LW_INLINE uint32_t first_place(SharedItem shared)
{
    return shared.present ? shared.part : (uint32_t)GROUP_SPHERES;
}

LW_INLINE WorkItem *queue_memory(int queue)
{
    __shared__ WorkItem items[2][QUEUE_ROOM];
    return items[queue];
}

struct LastStep {
    uint32_t batch; /* it is taken once this many spheres wait, and at the end */
    bool needs_registers;
};

/* What the first two steps have under way. */
struct EarlySteps {
    uint32_t head, count; /* of the queue of groups */
    WorkItem item;        /* this lane's group, and its near spheres that are not yet queued */
    uint32_t near;
    uint32_t more; /* whether list_groups has more */
};

template <typename ListGroups, typename NearSpheres, typename CheckSpheres>
LW_INLINE void run_pipeline(const ContactAccumulator &accumulator, LastStep last, ListGroups list_groups,
                            NearSpheres near_spheres, CheckSpheres check_spheres)
{
    EarlySteps early = {0, 0, {0, 0}, 0, true};
    WarpQueue spheres = {queue_memory(1), 0, 0};
    while (early.more || early.count) {
        WarpQueue groups = {queue_memory(0), early.head, early.count};
        if (early.more && groups.count < WARP_SIZE)
            early.more = list_groups(&groups);
        if (groups.count) {
            SharedItem shared = queue_pop_spread(&groups);
            early.item = shared.item;
            early.near = near_spheres(shared);
            __syncwarp();
        } else if (!spheres.count && !early.more) {
            return;
        }
        early.head = groups.head, early.count = groups.count;
        for (;;) {
            for (; spheres.count < last.batch && warp_any(early.near); early.near &= early.near - 1) {
                uint32_t place = (uint32_t)lowest_bit(early.near | 1u << GROUP_SPHERES);
                queue_push(&spheres, early.near, {early.item.own | place << GROUP_BITS, early.item.other});
            }
            if (spheres.count < (early.more || early.count ? last.batch : 1))
                break;
            with_parked(last.needs_registers, &early, [&]() LW_INLINED { check_spheres(&spheres); });
            if (is_settled(accumulator))
                return;
        }
    }
}
