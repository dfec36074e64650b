/* Writes an environment as kernels read it. Nothing here can fail. */
#pragma once

#include "base/select.h"
#include "world/env.h"

/* Room to order one environment's obstacles. */
typedef struct Ordering {
    Ranked *order;
    Float3 *centres;
} Ordering;

/* Whether env_write is due. Moves alone do not need it, until there were so many that the order is stale. */
bool env_needs_writing(const Env *env);
size_t env_bytes(const Env *env);
void env_write(Env *env, EnvParams *params, Ordering ordering);
void env_write_moves(Env *env, EnvParams *params, bool posed_on_device);
/* Takes over the poses that were set from device memory, except where the host has a later one. */
void env_read_poses(Env *env, const EnvParams *params);
