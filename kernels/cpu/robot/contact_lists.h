/* A list of contacts for each lane; see reduce/nearest.h. Contacts are appended as they come, and sorted only when a
 * list runs out of room or is stored. */
#pragma once

#include "cpu/robot/pair_contact.h"
#include "robot/lane_batch.h"

typedef struct ContactList {
    ContactRow *rows;
    float *distances; /* the rows' again, side by side for sorting */
    uint32_t *order;  /* after a sort: the indices of the nearest rows, nearest first */
    uint32_t size;
    uint32_t dropped; /* contacts that were found, but are not among the nearest */
    float cutoff;     /* the list already has enough contacts at this distance or under it */
} ContactList;

typedef struct ContactLists {
    const ContactOutput *out;
    uint32_t room;
    ContactList lanes[LW_LANES];
} ContactLists;

/* Makes the lists empty, and returns them. */
LW_INLINE ContactLists *contact_lists_start(ContactLists *lists, const RobotBatch *batch)
{
    lists->out = &batch->args->query.contacts;
    size_t room = lists->room = contact_room(lists->out);
    float *memory = (float *)(batch->scratch + robot_scratch_floats(&batch->args->robot));
    for (int lane = 0; lane < LW_LANES; lane++, memory += room * CONTACT_SCRATCH_FLOATS)
        lists->lanes[lane] =
            (ContactList){(ContactRow *)(memory + 2 * room), memory, (uint32_t *)(memory + room), 0, 0, INFINITY};
    return lists;
}

/* Adds the pair to the lists of these lanes. No pair may be added twice. */
void ISA_NAME(list_contacts)(ContactLists *lists, uint32_t lanes, const PairContact *pair);
/* Writes the lists and `value`. The bodies must be placed. */
void ISA_NAME(store_contact_lists)(const RobotBatch *batch, ContactLists *lists);
