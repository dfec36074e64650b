/* Lists of contacts, and their comparison with every pair by brute force. */
#pragma once

#include "test_robot.h"

/* As run_start, with lists of this capacity and their Jacobians. */
Run contacts_run_start(LwDevice *device, const RobotCase *robot_case, int capacity);
/* Whether two outputs for this many configurations hold the same bits. */
bool same_contact_lists(const LwRobotOutput *a, const LwRobotOutput *b, int64_t rows, int joints);

typedef struct ListSizes {
    int64_t fewest, most; /* of the counts */
} ListSizes;

/* On every device, with the margin and the flags of the case's query. */
ListSizes check_contact_lists(const RobotCase *robot_case, int capacity);
