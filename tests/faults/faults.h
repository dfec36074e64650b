/* Runs a story once for every allocation in it, and makes that one fail. The call that meets the failure must say
 * so, change nothing, and succeed when it is made again; the story must end as it does without one, and leak nothing.
 */
#pragma once

#include <criterion/criterion.h>
#include <leeway/leeway.h>

#define INPUTS SOURCE_DIR "/tests/fuzz/inputs/"

typedef struct Story {
    LwError error;
    LwDevice *device;
    LwWorld *world;  /* the story may make one; it is released for it */
    bool committed;  /* the world can be queried */
    uint64_t state;  /* of the world, before the current call */
    uint64_t ending; /* a hash of whatever the story noted */
} Story;

void fail_each_allocation_in(void (*tell)(Story *story));
/* For a slow story that allocates again and again from the same places: only the first from each fails. */
void fail_each_place_in(void (*tell)(Story *story));

void note(Story *story, const void *bytes, size_t count);
/* Commits, and notes the world's obstacles and answers. */
void commit_and_note(Story *story);

void before_call(Story *story);
void after_failure(Story *story, const char *call);

/* `succeeds` is an expression that makes one call, with &story->error. */
#define CALL(story, succeeds)                  \
    do {                                       \
        for (before_call(story); !(succeeds);) \
            after_failure(story, #succeeds);   \
    } while (0)
#define STATUS(story, call) CALL(story, (call) == LW_OK)
