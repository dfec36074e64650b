/* Convex hulls and pictures. Qhull's own allocations are out of this suite's reach. */
#include "faults.h"

static void read_hulls(Story *story)
{
    const char *text =
        "convex_hull: {spike: {vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], scale: [1, 2, 3]},"
        " sheet: {vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0]]}}";
    CALL(story, story->world = lw_world_create(story->device, NULL, &story->error));
    STATUS(story, lw_world_read(story->world, LW_DEF(LwSceneDef, .text = text), &story->error));
    commit_and_note(story);
}

Test(faults, making_convex_hulls)
{
    fail_each_allocation_in(read_hulls);
}
