/* One environment as edits see it: its obstacles in the order of their slots. */
#pragma once

#include "layout/index_map.h"
#include "world/geometry.h"
#include "world/hold.h"
#include "world/rule_set.h"

enum { MOST_SHAPE_NUMBERS = 7 }; /* a capsule's */

typedef struct Obstacle {
    char *name;         /* NULL if it has none */
    Bulk *bulk;         /* as it was given; `geometry` keeps it alive */
    Geometry *geometry; /* NULL for a primitive */
    Hold *hold;         /* NULL unless it is a held object */
    int32_t slot;
    uint32_t identity; /* tells it from the others that have had its slot */
    float padding;
    uint32_t kind, flags, groups;
    float numbers[MOST_SHAPE_NUMBERS]; /* the fields of LwObstacleDef that its kind uses, packed by shape_fields.c */
} Obstacle;

/* Whether the environment's RulesParams has something to say of it. */
static inline bool obstacle_is_marked(const Obstacle *obstacle)
{
    return obstacle->hold || obstacle->padding > 0.0f;
}

enum { NO_RECORD = (1 << 29) - 1 };

/* The part of an obstacle that moving it touches. */
typedef struct Posed {
    float pose[7];
    uint32_t record : 29;   /* its place in the committed environment, or NO_RECORD */
    uint32_t own_frame : 1; /* its proxy needs no LocalPose */
    uint32_t moved : 1;     /* since the last commit */
    uint32_t reshaped : 1;  /* since the last commit, it was added, removed or changed in more than its pose */
} Posed;

static_assert(sizeof(Posed) == 32, "two to a cache line");

/* An environment's records must lie within 2^32 bytes. */
enum { MOST_OBSTACLES = 1 << 24 };

/* A committed environment keeps its records in sections: one for each checker's table, then one for the obstacles that
 * are in no table, because they are disabled or held. */
enum { DISABLED_SECTION = CHECKER_COUNT, SECTION_COUNT };

/* Where an environment's committed copy is. It outlasts the obstacles, and only commits change it. */
typedef struct Packed {
    size_t offset, room;                        /* bytes of the world's arena; no room before the first commit */
    size_t bytes;                               /* of the room, in use */
    size_t rules_offset;                        /* where the RulesParams goes, after everything else */
    bool has_spare_records;                     /* so that obstacles can be added in place */
    bool has_device_poses;                      /* some LocalPose may be set_on_device */
    uint32_t section_starts[SECTION_COUNT + 1]; /* each section's first record, and the end of the last */
    uint32_t disabled_used;                     /* records of that section; some may be vacant */
    uint32_t edits_since_sorted[CHECKER_COUNT];
} Packed;

typedef struct Env {
    /* A removed obstacle stays in both lists, with a kind of 0, until env_compact. */
    LIST(Obstacle) obstacles;
    LIST(Posed) poses;
    uint32_t removed_count, first_in_use; /* no obstacle before index `first_in_use` is in use */
    int64_t next_slot;                    /* one past the highest that was ever used */
    int64_t end_slot;                     /* one past the last that is in the lists */

    RuleSet *rules;
    uint32_t next_identity;
    uint32_t marked_count; /* see obstacle_is_marked */

    /* Since the last commit. */
    bool awaits_commit; /* it is in the world's list of changed environments */
    bool must_rewrite;  /* the edits are not known one by one */
    bool any_reshaped;
    bool rules_changed;
    uint32_t edit_count;   /* obstacles that are `moved` or `reshaped` */
    LIST(uint32_t) edited; /* their indices; there are fewer if it ran out of room */

    bool edited_singly; /* a commit has brought it only a few edits, so spare records will probably pay */
    uint32_t section_counts[SECTION_COUNT];
    IndexMap names; /* from a name's hash to its slot + 1; no places while a search through all is as fast */
    Packed packed;
} Env;

/* Up to this many obstacles, an environment is quickly written whole. A larger one can be edited in place, as long as
 * each commit brings it no more than one edit for every OBSTACLES_PER_EDIT. */
enum { SMALL_ENV = 512, OBSTACLES_PER_EDIT = 16 };

static inline size_t env_count(const Env *env)
{
    return env->obstacles.count - env->removed_count;
}

/* The checker whose table holds the obstacle, or DISABLED_SECTION. */
int obstacle_section(const Obstacle *obstacle);
/* The copy holds its own name and its own reference to the geometry. Returns false if memory ran out. */
bool obstacle_copy(Obstacle *copy, const Obstacle *obstacle);
void obstacle_release(Obstacle *obstacle);

/* Makes sure that env_put can add up to `count` obstacles. */
bool env_reserve(Env *env, size_t count);
/* Takes over the obstacle's name and geometry, and releases those of one that is in its slot. */
void env_put(Env *env, Obstacle obstacle, const float pose[7]);
void env_enable(Env *env, size_t index, bool enabled);
void env_pad(Env *env, size_t index, float padding);
void env_remove(Env *env, size_t index);
/* Drops the removed obstacles from the lists, which changes the others' indices. */
void env_compact(Env *env);
/* Exchanges the obstacles of two environments. Each keeps its own place in the world. */
void env_swap(Env *env, Env *other);
/* Releases the obstacles and takes over those of `from`, or none for NULL. It keeps its own place in the world. */
void env_replace(Env *env, Env *from);
bool env_copy(Env *into_empty, const Env *from);
/* Takes over the caller's reference to `rules`, and returns its own to the rules that it had. */
RuleSet *env_swap_rules(Env *env, RuleSet *rules);

/* These return the index of an obstacle that is in use, or -1. */
ptrdiff_t env_find_name(const Env *env, const char *name);
ptrdiff_t env_find_slot(const Env *env, int32_t slot);
/* The first obstacle in `slot` or a later slot. */
ptrdiff_t env_find_from(const Env *env, int64_t slot);

/* Whether each slot is its own index. */
static inline bool env_has_no_gaps(const Env *env)
{
    return env->end_slot == (int64_t)env->obstacles.count;
}

/* Counts and lists an edited obstacle. Call it before setting `moved` or `reshaped`. */
static inline void env_note_edit(Env *env, size_t index)
{
    if (env->poses.items[index].moved | env->poses.items[index].reshaped)
        return;
    if (env->edited.count < env->edited.room)
        env->edited.items[env->edited.count++] = (uint32_t)index;
    env->edit_count++;
}

static inline void env_move(Env *env, size_t index, const float pose[7])
{
    env_note_edit(env, index);
    memcpy(env->poses.items[index].pose, pose, sizeof env->poses.items->pose);
    env->poses.items[index].moved = true;
}
