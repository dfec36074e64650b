/* Everything that a query kernel is given. */
#pragma once

#include "layout/world_params.h"

typedef enum Mode { MODE_DISTANCE, MODE_COST, MODE_COLLIDE, MODE_CONTACTS } Mode;

/* As LW_NO_OBSTACLE and LW_BAD_INPUT. */
enum { OBSTACLE_NONE = -1, OBSTACLE_BAD_INPUT = -2 };

/* State. An array that is not wanted, or that the mode does not write, is NULL. */
typedef struct Output {
    float *value, *gradient, *gradient_next;
    int32_t *obstacle;
    float *gradient_radius;
} Output;

/* An optional array, from this element on. */
#define ARRAY_FROM(array, first) ((array) ? (array) + (first) : NULL)

/* The part of an output from this row on. */
LW_ANYWHERE Output output_from(Output all, int64_t first)
{
    Output part = {ARRAY_FROM(all.value, first), ARRAY_FROM(all.gradient, 3 * first),
                   ARRAY_FROM(all.gradient_next, 3 * first), ARRAY_FROM(all.obstacle, first),
                   ARRAY_FROM(all.gradient_radius, first)};
    return part;
}

/* State: a list of `capacity` contacts for each row, as in LwRobotOutput. Spheres have no jacobian, links or shapes.
 * All is zero unless the mode is MODE_CONTACTS. */
typedef struct ContactOutput {
    int32_t *count;
    float *distance, *points, *normal, *slope, *jacobian;
    int32_t *obstacle, *links, *shapes;
    int32_t capacity;
    uint32_t per_link_pair; /* keep only the nearest contact of a link with each obstacle or other link */
} ContactOutput;

/* A robot kernel gathers this many contacts at most, and then drops all but the nearest `capacity`. It is a multiple of
 * 32, and leaves room for 32 more after that. */
LW_ANYWHERE uint32_t contact_room(const ContactOutput *contacts)
{
    return contacts->capacity ? (2 * (uint32_t)contacts->capacity + 63) / 32 * 32 : 0;
}

/* The working memory for each of those: a ContactRow and two numbers for sorting. */
enum { CONTACT_ROW_FLOATS = 12, CONTACT_SCRATCH_FLOATS = CONTACT_ROW_FLOATS + 2 };

typedef LW_SPAN(uint32_t) MaskSpan;

/* A batch of rows against a world. A row is a sphere (4 floats), a robot's configuration, or an edge (two of those).
 * The rows may be a slice of the caller's array, so they need not start with a batch entry. */
typedef struct QueryArgs {
    const WorldParams *world;
    const float *rows;
    const float *next_rows; /* the same rows one time step later, where there is one; NULL unless swept */
    int64_t count;
    int64_t per_batch, per_step; /* rows in a batch entry and in a time step */
    int64_t phase;               /* the first row's place in its batch entry */

    /* Each of these may be NULL. */
    const int32_t *batch_env_idx;
    const float *dt;
    const uint8_t *enable_obs_env;
    int32_t enable_env_count, enable_slot_count;
    MaskSpan masks;     /* repeated along the spheres */
    int64_t mask_phase; /* the first sphere's place in them */

    Mode mode;
    float limit; /* metres: max_distance, the activation distance or the margin; nothing at or beyond it counts */
    float weight;
    uint32_t checkers; /* a bit for each that runs; an environment that needs more reads as colliding */
    uint32_t extras;   /* the WORLD_ bits that the kernel deals with; see world_params.h */
    Output combined;
    Output alone[CHECKER_COUNT];
    ContactOutput contacts;
} QueryArgs;

/* Whether the buffer's switches leave this obstacle on. */
LW_INLINE bool query_enables(const QueryArgs *args, int32_t env, int32_t slot)
{
    return env >= args->enable_env_count || slot >= args->enable_slot_count ||
           lw_ldg(args->enable_obs_env + ((int64_t)env * args->enable_slot_count + slot)) != 0;
}

LW_INLINE bool query_filters(const QueryArgs *args)
{
    return args->enable_obs_env || args->masks.items;
}

/* Whether a sphere with this mask meets the obstacle. */
LW_INLINE bool query_admits(const QueryArgs *args, int32_t env, uint32_t mask, const ObstacleProxy *proxy)
{
    const Detail *detail = proxy_detail(proxy);
    return (lw_ldg(&detail->groups) & mask) && query_enables(args, env, lw_ldg(&detail->slot));
}

/* Whether the query runs every checker that the environment needs. */
LW_INLINE bool query_can_check(const QueryArgs *args, const EnvParams *env)
{
    return !(lw_ldg(&env->needs) & ~args->checkers);
}

/* NULL if its spheres must read as colliding. */
LW_INLINE const EnvParams *query_env(const QueryArgs *args, WorldParams world, int32_t env)
{
    const EnvParams *params = world_env(world, env);
    return params && query_can_check(args, params) ? params : NULL;
}

/* Seconds; a shorter time step is as bad as a NaN. */
#define SHORTEST_DT 1e-12f

LW_INLINE bool dt_is_usable(float dt)
{
    return dt > SHORTEST_DT && dt < INFINITY;
}

typedef struct PosesArgs {
    const WorldParams *world;
    const float *poses;          /* [env_count, slot_count, 7] */
    const int32_t *envs, *slots; /* NULL counts up from 0 */
    int32_t env_count, slot_count;
} PosesArgs;
