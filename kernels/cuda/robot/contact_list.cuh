/* A warp's list of contacts; see reduce/nearest.h. The lanes append their contacts together, and the list is sorted
 * only when it runs out of room or is stored. Its part of the workspace has the rows, their distances again, and their
 * order.
 */
#pragma once

#include "cuda/robot/gradient.cuh"
#include "reduce/nearest.h"

struct ContactTally {
    uint32_t size;    /* of the list */
    uint32_t dropped; /* contacts that were found, but are not among the nearest */
    float cutoff;     /* the list has overflowed with contacts at this distance or under it */
};

#define NO_CONTACTS (ContactTally{0, 0, INFINITY})

/* The same for the world and the robot itself. */
LW_INLINE ContactTally &contact_tally()
{
    __shared__ ContactTally tally;
    return tally;
}

LW_INLINE void set_contact_tally(ContactTally tally)
{
    __syncwarp();
    if (warp_lane() == 0)
        contact_tally() = tally;
    __syncwarp();
}

LW_INLINE uint32_t list_room(const RobotWarp &warp)
{
    return contact_room(&warp.args.query.contacts);
}

/* In Float4s. */
LW_INLINE uint32_t list_row_at(const RobotWarp &warp, uint32_t index)
{
    return warp.launch.layout.contacts + index * (CONTACT_ROW_FLOATS / 4);
}

/* In floats. The distance is infinite for a row that is to be dropped, and past the last row. */
LW_INLINE uint32_t list_distance_at(const RobotWarp &warp, uint32_t index)
{
    return 4 * list_row_at(warp, list_room(warp)) + index;
}

LW_INLINE uint32_t list_order_at(const RobotWarp &warp, uint32_t rank)
{
    return list_distance_at(warp, list_room(warp) + rank);
}

LW_INLINE ContactRow list_row(const RobotWarp &warp, uint32_t index)
{
    return workspace_load<ContactRow>(warp, list_row_at(warp, index));
}

LW_INLINE float list_distance(const RobotWarp &warp, uint32_t index)
{
    return workspace_get<float>(warp, list_distance_at(warp, index));
}

/* Puts the rows of the lanes that have one at `size` and after. Returns the new size. */
LW_INLINE uint32_t append_rows(const RobotWarp &warp, uint32_t size, bool has_row, const ContactRow &row)
{
    uint32_t lanes = warp_vote(has_row), index = size + warp_rank(lanes);
    if (has_row) {
        LW_ASSERT(index < list_room(warp));
        workspace_store(warp, list_row_at(warp, index), row);
        workspace_set(warp, list_distance_at(warp, index), row.distance);
    }
    __syncwarp();
    return size + (uint32_t)__popc(lanes);
}

/* Whether row `other` comes before row `index`, which is `own`. Equal rows stay in the order in which they came. */
LW_INLINE bool comes_before(const ContactRow &row, uint32_t other, const ContactRow &own, uint32_t index)
{
    return other < index ? !contact_row_precedes(&own, &row) : contact_row_precedes(&row, &own);
}

/* The start of a ContactRow. */
struct LW_ALIGN(16) RowHead {
    float distance;
    int32_t link, other, shape;
};

/* Leaves only the nearest row of each pair of links with a finite distance. */
LW_INLINE void merge_by_links(const RobotWarp &warp, uint32_t size)
{
    EACH_IN_LANES(index, 0, size) {
        const RowHead own = workspace_load<RowHead>(warp, list_row_at(warp, index));
        uint32_t nearer = 0, as_near = 0;
        LW_NO_UNROLL
        for (uint32_t other = 0; other < size; other++) {
            const RowHead row = workspace_load<RowHead>(warp, list_row_at(warp, other));
            bool same_links = row.link == own.link && row.other == own.other;
            nearer += same_links && row.distance < own.distance;
            as_near += same_links && row.distance <= own.distance;
        }
        bool beaten = nearer;
        LW_NO_UNROLL
        for (uint32_t other = !nearer && as_near > 1 ? 0 : size; other < size; other++) {
            const RowHead row = workspace_load<RowHead>(warp, list_row_at(warp, other));
            if (row.distance == own.distance && row.link == own.link && row.other == own.other)
                beaten |= comes_before(list_row(warp, other), other, list_row(warp, index), index);
        }
        if (beaten)
            workspace_set(warp, list_distance_at(warp, index), INFINITY);
    }
}

/* How many rows come before this one, whose distance is finite. It is exact if it is under the capacity. */
LW_INLINE uint32_t rank_of(const RobotWarp &warp, uint32_t size, uint32_t index, float distance)
{
    uint32_t nearer = 0, as_near = 0;
    LW_NO_UNROLL
    for (uint32_t first = 0; first < size; first += 4) {
        float4 four = workspace_get<float4>(warp, list_distance_at(warp, first) / 4);
        nearer += (four.x < distance) + (four.y < distance) + (four.z < distance) + (four.w < distance);
        as_near += (four.x <= distance) + (four.y <= distance) + (four.z <= distance) + (four.w <= distance);
    }
    bool tied = as_near > nearer + 1 && nearer < (uint32_t)warp.args.query.contacts.capacity;
    LW_NO_UNROLL
    for (uint32_t other = tied ? 0 : size; other < size; other++)
        if (list_distance(warp, other) == distance)
            nearer += comes_before(list_row(warp, other), other, list_row(warp, index), index);
    return nearer;
}

/* Writes the order of the nearest `capacity` rows, and marks the rest to be dropped. Returns how many there were. */
LW_INLINE uint32_t sort_list(const RobotWarp &warp, uint32_t size)
{
    EACH_IN_LANES(index, size, (size + 3) / 4 * 4)
        workspace_set(warp, list_distance_at(warp, index), INFINITY);
    if (warp.args.query.contacts.per_link_pair)
        merge_by_links(warp, size);
    __syncwarp();
    uint32_t sorted = 0;
    LW_NO_UNROLL
    for (uint32_t index = warp_lane(); warp_any(index < size); index += WARP_SIZE) {
        float distance = index < size ? list_distance(warp, index) : INFINITY;
        uint32_t rank = distance < INFINITY ? rank_of(warp, size, index, distance) : 0;
        __syncwarp();
        if (rank >= (uint32_t)warp.args.query.contacts.capacity) /* the rows after it stay beyond the capacity */
            workspace_set(warp, list_distance_at(warp, index), INFINITY);
        else if (distance < INFINITY)
            workspace_set(warp, list_order_at(warp, rank), index);
        __syncwarp();
        sorted += (uint32_t)__popc(warp_vote(distance < INFINITY));
    }
    return sorted;
}

/* Drops all but the nearest `capacity` rows. */
LW_OUTLINE ContactTally make_room(RobotWarp warp, ContactTally tally)
{
    uint32_t sorted = sort_list(warp, tally.size), kept = 0;
    const uint32_t last = (uint32_t)warp.args.query.contacts.capacity - 1;
    if (sorted > last + 1)
        tally.cutoff = list_distance(warp, workspace_get<uint32_t>(warp, list_order_at(warp, last)));
    LW_NO_UNROLL
    for (uint32_t index = warp_lane(); warp_any(index < tally.size); index += WARP_SIZE) {
        uint32_t own = index < tally.size ? index : 0;
        bool keeps = index < tally.size && list_distance(warp, own) < INFINITY;
        const ContactRow row = list_row(warp, own);
        __syncwarp();
        kept = append_rows(warp, kept, keeps, row);
    }
    return {kept, tally.dropped + sorted - kept, tally.cutoff};
}

/* No pair may be added twice. */
LW_INLINE void list_contacts(const RobotWarp &warp, bool found, const ContactRow &row)
{
    ContactTally tally = contact_tally();
    bool too_far = found && row.distance > tally.cutoff;
    tally.dropped += (uint32_t)__popc(warp_vote(too_far));
    tally.size = append_rows(warp, tally.size, found && !too_far, row);
    if (warp_any(tally.size + WARP_SIZE > list_room(warp)))
        tally = make_room(warp, tally);
    set_contact_tally(tally);
}

LW_INLINE void store_jacobian_row(const RobotWarp &warp, int64_t place, const ContactRow &row)
{
    const uint32_t columns = (uint32_t)warp.args.robot.joints.derivative_count;
    /* The two forces are on one line, so one point serves for both. */
    const Wrench wrench = wrench_at(vec3_of(row.point), vec3_of(row.gradient));
    LW_NO_UNROLL
    for (uint32_t column = 0; column < columns; column++)
        warp.args.query.contacts.jacobian[place * columns + column] =
            pair_derivative(warp, column, row.body, row.other_body, wrench);
}

/* Writes the list and `value`. */
LW_INLINE void store_contact_list(const RobotWarp &warp, bool usable, float allowance)
{
    const ContactOutput &out = warp.args.query.contacts;
    const ContactTally tally = usable ? contact_tally() : NO_CONTACTS;
    const uint32_t capacity = (uint32_t)out.capacity, sorted = sort_list(warp, tally.size);
    const uint32_t used = sorted < capacity ? sorted : capacity;
    const int64_t first = row_of(warp) * capacity;
    const BlankRows blank =
        usable ? unused_rows(first + used, capacity - used, warp.args.query.limit) : bad_input_rows(&out, row_of(warp));
    float least = blank.distance;
    EACH_IN_LANES(rank, 0, used) {
        ContactRow row = list_row(warp, workspace_get<uint32_t>(warp, list_order_at(warp, rank)));
        row.distance -= allowance;
        least = smaller(least, row.distance);
        store_contact_row(&out, first + rank, &row, vec3_first(warp.anchor));
        if (out.jacobian)
            store_jacobian_row(warp, first + rank, row);
    }
    store_blank_rows(&out, blank, (uint32_t)warp.args.robot.joints.derivative_count, warp_lane(), WARP_SIZE);
    if (warp_lane() == 0) {
        out.count[row_of(warp)] = contact_count_of(&out, sorted + tally.dropped, !usable);
        warp.args.out.value[row_of(warp)] = least;
    }
}
