/* A warp's first-in, first-out queue of work in shared memory. A test that few lanes pass pushes its survivors, and the
 * next step waits until there are enough of them to fill the warp. Every lane must make every call. */
#pragma once

#include "simd/warp.cuh"

/* Fewer than a warp's worth wait before each push. */
enum { QUEUE_ROOM = 2 * WARP_SIZE };

struct LW_ALIGN(8) WorkItem {
    uint32_t own;   /* which sphere, or which group of a robot's spheres */
    uint32_t other; /* the obstacle, or the other group */
};

struct WarpQueue {
    WorkItem *items; /* [QUEUE_ROOM] */
    uint32_t head, count;
};

/* Returns this lane's item's place in the queue, if it pushed one. */
LW_INLINE uint32_t queue_push(WarpQueue *queue, bool wanted, WorkItem item)
{
    uint32_t pushing = warp_vote(wanted), place = queue->count + warp_rank(pushing);
    if (wanted)
        queue->items[(queue->head + place) % QUEUE_ROOM] = item;
    __syncwarp();
    queue->count += (uint32_t)__popc(pushing);
    LW_ASSERT(queue->count <= QUEUE_ROOM);
    return place;
}

/* An item, and this lane's place among the 1 << `spread` neighbouring lanes that got the same one. */
struct SharedItem {
    WorkItem item; /* a lane that has none holds a copy of another's */
    bool present;
    uint32_t part, parts;
};

/* Takes up to 32 >> `spread` items from a queue that is not empty. */
LW_INLINE SharedItem queue_pop(WarpQueue *queue, uint32_t spread)
{
    uint32_t place = warp_lane() >> spread, most = WARP_SIZE >> spread,
             taken = queue->count < most ? queue->count : most;
    SharedItem shared = {queue->items[(queue->head + (place < taken ? place : 0)) % QUEUE_ROOM], place < taken,
                         warp_lane() - (place << spread), 1u << spread};
    __syncwarp();
    queue->head += taken;
    queue->count -= taken;
    return shared;
}

/* Takes up to 32 items, and gives each as many lanes as there are to spare. */
LW_INLINE SharedItem queue_pop_spread(WarpQueue *queue)
{
    return queue_pop(queue, queue->count > WARP_SIZE ? 0 : (uint32_t)__clz((int)queue->count - 1) - 27);
}
