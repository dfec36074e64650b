/* One environment as edits see it: its obstacles in the order of their slots. */
#pragma once

#include "world/geometry.h"

enum { MOST_SHAPE_NUMBERS = 7 }; /* a capsule's */

typedef struct Obstacle {
    char *name;         /* NULL if it has none */
    Bulk *bulk;         /* as it was given; `geometry` keeps it alive */
    Geometry *geometry; /* NULL for a primitive */
    int32_t slot;
    uint32_t kind, flags, groups;
    float dims[3], radius, height, base[3], tip[3], scale[3];
    float numbers[MOST_SHAPE_NUMBERS]; /* the fields of LwObstacleDef that its kind uses, packed by kinds.c */
} Obstacle;

enum { NO_RECORD = (1 << 30) - 1 };

/* The part of an obstacle that moving it touches. */
typedef struct Posed {
    float pose[7];
    uint32_t record : 30;   /* its place in the committed environment, or NO_RECORD */
    uint32_t own_frame : 1; /* its proxy needs no LocalPose */
    uint32_t moved : 1;     /* since the last commit */
} Posed;

typedef enum Change { UNCHANGED, MOVED, RESHAPED } Change;

/* Its records must lie within 2^32 bytes. */
enum { MOST_OBSTACLES = 1 << 24 };

typedef struct Env {
    LIST(Obstacle) obstacles;
    LIST(Posed) poses; /* one for each obstacle */
    int32_t *names;    /* a hash table of index + 1; NULL while a search through all is as fast */
    size_t name_places;
    int64_t next_slot;

    Change change;                   /* since the last commit */
    uint32_t first_moved, end_moved; /* the indices that may have moved */
    size_t moves_since_sorted;
    size_t offset, room; /* bytes of the world's arena; no room before the first commit */
} Env;

/* Makes sure that env_put can add up to `count` obstacles. */
bool env_reserve(Env *env, size_t count);
/* Takes over the obstacle's name and geometry, and releases those of one that is in its slot. */
void env_put(Env *env, Obstacle obstacle, const float pose[7]);
void env_remove(Env *env, size_t index);
/* Releases the obstacles and takes over those of `from`, or none for NULL. It keeps its own place in the world. */
void env_replace(Env *env, Env *from);
bool env_copy(Env *into_empty, const Env *from);

/* These return an index, or -1. */
ptrdiff_t env_find_name(const Env *env, const char *name);
ptrdiff_t env_find_slot(const Env *env, int32_t slot);
/* The index of the first obstacle in `slot` or a later one. */
size_t env_index_from(const Env *env, int64_t slot);

static inline void env_move(Env *env, size_t index, const float pose[7])
{
    memcpy(env->poses.items[index].pose, pose, sizeof env->poses.items->pose);
    env->poses.items[index].moved = true;
    env->first_moved = index < env->first_moved || !env->end_moved ? (uint32_t)index : env->first_moved;
    env->end_moved = index >= env->end_moved ? (uint32_t)index + 1 : env->end_moved;
}
