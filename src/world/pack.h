/* Writes an environment as kernels read it, whole or only where it was edited. Nothing here can fail. */
#pragma once

#include "base/select.h"
#include "world/env.h"

/* Room to sort one environment's obstacles: both have ordering_room(env) items. */
typedef struct Ordering {
    LIST(Ranked) order;
    LIST(Float3) centres;
} Ordering;

size_t ordering_room(const Env *env);

/* The bytes of an EnvParams and its arrays that were written, for copying to a GPU. */
typedef struct ByteRange {
    size_t first, end;
} ByteRange;

enum { MOST_WRITTEN_RANGES = 24 };

typedef struct Written {
    ByteRange ranges[MOST_WRITTEN_RANGES];
    int count;
} Written;

/* One environment while a commit writes it. */
typedef struct Packer {
    Env *env;
    EnvParams *params;
    const Ordering *ordering;
    Written *written; /* NULL if nobody needs to know */
} Packer;

/* ---- pack.c ---- */

/* The size that env_write and env_write_rules will fill. */
size_t env_bytes(const Env *env);
/* Whether the committed copy has enough spare records for the environment as it is now, and not far too many. */
bool env_fits_its_records(const Env *env);
void env_write(const Packer *packer);

/* ---- pack_edits.c ---- */

/* Sets env->must_rewrite if env_write_edits will not do. `params` is NULL before the first commit. */
void env_plan_commit(Env *env, const EnvParams *params);
void env_write_edits(const Packer *packer);

/* ---- pack_rules.c ---- */

/* Whether a commit must write the RulesParams again. Its held objects point at records, which edits may shift. */
static inline bool env_rules_are_stale(const Env *env)
{
    return env->rules_changed || env->must_rewrite || env->any_reshaped;
}

size_t env_rules_bytes(const Env *env);
/* After env_write or env_write_edits. */
void env_write_rules(const Packer *packer);
/* Visits the links that env_write_rules will name, some more than once, until `visit` returns false, as this then
 * does. */
bool env_each_link_name(const Env *env, bool (*visit)(void *context, const char *name), void *context);
