#include "faults.h"

#include "base/hash.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <execinfo.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

static atomic_long made, live;
static long doomed = -1;
static bool paused, unreported;

void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_realloc(void *memory, size_t bytes);
void *__real_aligned_alloc(size_t alignment, size_t bytes);
void *__real_mmap(void *address, size_t bytes, int protection, int flags, int descriptor, off_t offset);
void __real_free(void *memory);

/* The first allocation from each place in the code, which the innermost calls tell apart. */
enum { MOST_PLACES = 1000, PLACE_DEPTH = 4 };
static struct {
    uint64_t place;
    long allocation;
} firsts[MOST_PLACES];
static int place_count;
static bool noting_places;

static void note_place(void)
{
    void *calls[PLACE_DEPTH] = {0};
    backtrace(calls, PLACE_DEPTH);
    uint64_t place = hash_bytes(0, calls, sizeof calls);
    for (int i = 0; i < place_count; i++)
        if (firsts[i].place == place)
            return;
    cr_assert_lt(place_count, MOST_PLACES);
    firsts[place_count].place = place;
    firsts[place_count++].allocation = made;
}

static bool fails_now(void)
{
    if (!paused && noting_places)
        note_place();
    if (paused || made++ != doomed)
        return false;
    unreported = true;
    errno = ENOMEM;
    return true;
}

static void *counted(void *memory)
{
    live += memory != NULL;
    return memory;
}

void *__wrap_malloc(size_t bytes)
{
    return fails_now() ? NULL : counted(__real_malloc(bytes));
}

void *__wrap_calloc(size_t count, size_t bytes)
{
    return fails_now() ? NULL : counted(__real_calloc(count, bytes));
}

void *__wrap_realloc(void *memory, size_t bytes)
{
    return !memory ? __wrap_malloc(bytes) : fails_now() ? NULL : __real_realloc(memory, bytes);
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes)
{
    return fails_now() ? NULL : counted(__real_aligned_alloc(alignment, bytes));
}

char *__wrap_strdup(const char *text)
{
    char *copy = __wrap_malloc(strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

void *__wrap_mmap(void *address, size_t bytes, int protection, int flags, int descriptor, off_t offset)
{
    return fails_now() ? MAP_FAILED : __real_mmap(address, bytes, protection, flags, descriptor, offset);
}

void __wrap_free(void *memory)
{
    live -= memory != NULL;
    __real_free(memory);
}

void note(Story *story, const void *bytes, size_t count)
{
    story->ending = hash_bytes(story->ending, bytes, count);
}

static uint64_t hash_answers(const LwWorld *world, uint64_t hash)
{
    const float spheres[] = {0.3f, 0.4f, 0.6f, 0.1f, 2, -1, 0.5f, 0, -1, 3, 2, 0.2f, 0, 0, -2, 0.1f};
    const int32_t envs[] = {0, 0, 1, 2};
    LwError error;
    LwCollisionBuffer *buffer =
        lw_buffer_create(world, LW_DEF(LwBufferDef, .spheres = spheres, .batch = 4, .batch_env_idx = envs), &error);
    if (lw_query_cost(world, buffer, LW_DEF(LwQueryDef, .activation = 10), &error) != LW_OK)
        cr_assert_fail("after allocation %ld: %s", doomed, error.message);
    hash = hash_bytes(hash, lw_buffer_output(buffer, LW_CHECKER_COMBINED)->value, 4 * sizeof(float));
    lw_buffer_release(buffer);
    return hash;
}

/* The obstacles as edits see them, and the answers as queries do. */
static uint64_t state_of(Story *story)
{
    LwWorld *world = story->world;
    uint64_t hash = 0;
    paused = true;
    for (int32_t env = 0; world && env < lw_world_env_count(world); env++) {
        hash = hash_add(hash, (uint64_t)env + 1);
        for (int32_t slot = -1; (slot = lw_obstacle_next(world, env, slot)) >= 0;) {
            LwObstacleDef def = {.size = sizeof def};
            lw_obstacle_get(world, env, slot, &def, NULL);
            hash = hash_bytes(hash_add(hash, (uint64_t)slot), &def.kind,
                              offsetof(LwObstacleDef, scale) + sizeof def.scale - offsetof(LwObstacleDef, kind));
        }
    }
    hash = story->committed ? hash_answers(world, hash) : hash;
    paused = false;
    return hash;
}

void before_call(Story *story)
{
    story->error = (LwError){0};
    if (made <= doomed)
        story->state = state_of(story);
}

void after_failure(Story *story, const char *call)
{
    cr_assert(unreported && story->error.status == LW_ERROR_MEMORY, "allocation %ld, in %s: %s", doomed, call,
              story->error.message);
    cr_assert_eq(state_of(story), story->state, "allocation %ld: %s failed, and changed the world", doomed, call);
    unreported = false;
}

void commit_and_note(Story *story)
{
    STATUS(story, lw_world_commit(story->world, &story->error));
    story->committed = true;
    story->ending = hash_add(story->ending, state_of(story));
}

static uint64_t tell_once(void (*tell)(Story *story), long failing)
{
    Story story = {0};
    made = live = 0;
    doomed = failing;
    unreported = false;
    CALL(&story, story.device = lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu", .threads = 2), &story.error));
    tell(&story);
    lw_world_release(story.world);
    lw_device_release(story.device);
    doomed = -1;
    cr_assert_eq(live, 0, "%ld blocks leak when allocation %ld fails", (long)live, failing);
    return story.ending;
}

static void fail_in_turn(void (*tell)(Story *story), bool once_a_place)
{
    cJSON_InitHooks(&(cJSON_Hooks){__wrap_malloc, __wrap_free});
    noting_places = once_a_place;
    uint64_t ending = tell_once(tell, -1);
    noting_places = false;
    long count = once_a_place ? place_count : made;
    cr_assert_gt(count, 10, "the allocator is not wrapped");
    for (long turn = 0; turn < count; turn++) {
        long failing = once_a_place ? firsts[turn].allocation : turn;
        cr_assert_eq(tell_once(tell, failing), ending, "the story ends otherwise when allocation %ld fails", failing);
    }
    cr_log_info("%ld allocations", count);
}

void fail_each_allocation_in(void (*tell)(Story *story))
{
    fail_in_turn(tell, false);
}

void fail_each_place_in(void (*tell)(Story *story))
{
    fail_in_turn(tell, true);
}
