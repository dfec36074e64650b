/* Every array of a batch, for spheres and robots alike. Binding, checking, allocating and copying to a GPU all work
 * from these tables, so a new array is a field in its structs and one row here. */
#pragma once

#include "base/memory.h"
#include "layout/robot_params.h"

#include <leeway/leeway.h>

/* In the order in which the arrays lie in a chunk that is sent to a GPU. */
typedef enum Role {
    WHOLE_INPUT, /* shared by all rows */
    ENTRY_INPUT, /* an item for each batch entry */
    ROW_INPUT,   /* an item for each row: a sphere, a configuration or an edge */
    ROW_OUTPUT,
    ROLE_COUNT
} Role;

/* A length that is known once a batch is bound. */
typedef enum Extent {
    ONE,
    ROWS,
    ENTRIES,
    SWITCHES,
    MASKS,
    CONTACTS,
    /* The rest are for robots only. */
    DERIVATIVES,
    LINK_DERIVATIVES,
    CONFIG_FLOATS,
    LINKS,
    ROBOT_SPHERES,
    BASE_POSES,
    HELD_SPHERES,
    HELD_IN_ENV,
    GOAL_POSES,
    GOAL_LINKS,
    CONTACT_DERIVATIVES
} Extent;

/* What a batch must be, or have, for an output to exist. */
typedef enum Feature {
    ALWAYS = 0,
    IF_SWEPT = 1,
    IF_EDGES = 2,
    UNLESS_EDGES = 4,
    IF_GOALS = 8,
    IF_CONTACTS = 16,
    IF_HELD = 32
} Feature;

/* In place of a bit of LwOmit: the output exists only if the caller gives an array for it. */
#define ONLY_IF_GIVEN ((uint64_t)1 << 63)

/* An array is `length` items, each of `width` * `times` numbers. */
typedef struct ArraySpec {
    const char *name;
    size_t field; /* the offset of its pointer: in RobotArgs for an input, in Output or RobotOutput for an output */
    size_t number_bytes;
    int width;
    Extent times;
    Role role;
    Extent length;

    /* For outputs only. */
    size_t member; /* the offset of its pointer in LwOutput or LwRobotOutput */
    uint64_t bit;  /* of LwOmit or LwWant; 0 if the output is always there */
    Feature needs;
} ArraySpec;

_Static_assert(offsetof(RobotArgs, query) == 0, "an offset in RobotArgs is then one in QueryArgs too");

// clang-format off
#define INPUT(name, field, type, ...) {name, offsetof(RobotArgs, field), sizeof(type), __VA_ARGS__}
#define OUTPUT(Inner, Public, name, type, width, times, ...) \
    {#name, offsetof(Inner, name), sizeof(type), width, times, ROW_OUTPUT, ROWS, offsetof(Public, name), __VA_ARGS__}
#define SPHERE_OUTPUT(...) OUTPUT(Output, LwOutput, __VA_ARGS__)
#define ROBOT_OUTPUT(...) OUTPUT(RobotOutput, LwRobotOutput, __VA_ARGS__)
#define CONTACT_OUTPUT(Public, name, type, width, times, bit) \
    {"contact_" #name, offsetof(ContactOutput, name), sizeof(type), width, times, ROW_OUTPUT, ROWS, \
     offsetof(Public, contact_##name), bit, IF_CONTACTS}

static const ArraySpec shared_inputs[] = {
    /*    name                  field                 type      width             role         length */
    INPUT("batch_env_idx",       query.batch_env_idx,  int32_t,  1, ONE,           ENTRY_INPUT, ENTRIES),
    INPUT("dt",                  query.dt,             float,    1, ONE,           ENTRY_INPUT, ENTRIES),
    INPUT("enable_obs_env",      query.enable_obs_env, uint8_t,  1, ONE,           WHOLE_INPUT, SWITCHES),
    INPUT("sphere_mask",         query.masks.items,    uint32_t, 1, ONE,           WHOLE_INPUT, MASKS),
};

static const ArraySpec sphere_inputs[] = {
    INPUT("spheres",             query.rows,           float,    4, ONE,           ROW_INPUT,   ROWS),
};

static const ArraySpec robot_inputs[] = {
    INPUT("configs",             query.rows,           float,    1, CONFIG_FLOATS, ROW_INPUT,   ROWS),
    INPUT("base_poses",          base_poses,           float,    7, ONE,           WHOLE_INPUT, BASE_POSES),
    INPUT("attachments.spheres", held_spheres,         float,    4, ONE,           WHOLE_INPUT, HELD_SPHERES),
    INPUT("attachments.links",   held_links,           int32_t,  1, ONE,           WHOLE_INPUT, HELD_SPHERES),
    INPUT("may_touch",           may_touch,            uint8_t,  1, LINKS,         WHOLE_INPUT, HELD_SPHERES),
    INPUT("goals.poses",         goal_poses,           float,    7, ONE,           WHOLE_INPUT, GOAL_POSES),
    INPUT("goals.weights",       goal_weights,         float,    6, ONE,           WHOLE_INPUT, GOAL_LINKS),
    INPUT("goals.links",         goal_links,           int32_t,  1, ONE,           WHOLE_INPUT, GOAL_LINKS),
    INPUT("goal_idx",            goal_idx,             int32_t,  1, ONE,           ENTRY_INPUT, ENTRIES),
};

static const ArraySpec sphere_outputs[] = {
    /*            name           type     width             bit                  needs */
    SPHERE_OUTPUT(value,         float,   1, ONE,           0,                   ALWAYS),
    SPHERE_OUTPUT(gradient,      float,   3, ONE,           LW_OMIT_GRADIENT,    ALWAYS),
    SPHERE_OUTPUT(gradient_next, float,   3, ONE,           LW_OMIT_GRADIENT,    IF_SWEPT),
    SPHERE_OUTPUT(obstacle,      int32_t, 1, ONE,           LW_OMIT_OBSTACLE,    ALWAYS),
    SPHERE_OUTPUT(gradient_radius, float, 1, ONE,           ONLY_IF_GIVEN,       ALWAYS),
};

static const ArraySpec robot_outputs[] = {
    ROBOT_OUTPUT(value,          float,   1, ONE,           0,                   ALWAYS),
    ROBOT_OUTPUT(value_world,    float,   1, ONE,           LW_WANT_PARTS,       UNLESS_EDGES),
    ROBOT_OUTPUT(value_self,     float,   1, ONE,           LW_WANT_PARTS,       UNLESS_EDGES),
    ROBOT_OUTPUT(gradient,       float,   1, DERIVATIVES,   LW_WANT_GRADIENT,    UNLESS_EDGES),
    ROBOT_OUTPUT(gradient_next,  float,   1, DERIVATIVES,   LW_WANT_GRADIENT,    IF_SWEPT),
    ROBOT_OUTPUT(world_contact,  int32_t, 2, ONE,           LW_WANT_CONTACTS,    ALWAYS),
    ROBOT_OUTPUT(self_contact,   int32_t, 2, ONE,           LW_WANT_CONTACTS,    ALWAYS),
    ROBOT_OUTPUT(outside_limits, int32_t, 1, ONE,           LW_WANT_LIMITS,      ALWAYS),
    ROBOT_OUTPUT(link_poses,     float,   7, LINKS,         LW_WANT_LINK_POSES,  UNLESS_EDGES),
    ROBOT_OUTPUT(spheres,        float,   4, ROBOT_SPHERES, LW_WANT_SPHERES,     UNLESS_EDGES),
    ROBOT_OUTPUT(held_spheres,   float,   4, HELD_IN_ENV,   LW_WANT_SPHERES,     IF_HELD),
    ROBOT_OUTPUT(base_gradient,  float,   6, ONE,           LW_WANT_BASE_GRADIENT, UNLESS_EDGES),
    ROBOT_OUTPUT(held_gradient,  float,   4, HELD_IN_ENV,   LW_WANT_HELD_GRADIENT, IF_HELD),
    ROBOT_OUTPUT(held_gradient_next, float, 3, HELD_IN_ENV, LW_WANT_HELD_GRADIENT, IF_HELD | IF_SWEPT),
    ROBOT_OUTPUT(fraction,       float,   1, ONE,           LW_WANT_FRACTION,    IF_EDGES),
    ROBOT_OUTPUT(goal_choice,    int32_t, 1, ONE,           LW_WANT_GOAL_CHOICE, IF_GOALS),
    ROBOT_OUTPUT(link_jacobians, float,   6, LINK_DERIVATIVES, LW_WANT_LINK_JACOBIANS, UNLESS_EDGES),
};

#define SHARED_CONTACT_OUTPUTS(Public)                         \
    CONTACT_OUTPUT(Public, count,    int32_t, 1, ONE,      0), \
    CONTACT_OUTPUT(Public, distance, float,   1, CONTACTS, 0), \
    CONTACT_OUTPUT(Public, points,   float,   6, CONTACTS, 0), \
    CONTACT_OUTPUT(Public, normal,   float,   3, CONTACTS, 0), \
    CONTACT_OUTPUT(Public, slope,    float,   1, CONTACTS, 0), \
    CONTACT_OUTPUT(Public, obstacle, int32_t, 1, CONTACTS, 0)

static const ArraySpec sphere_contact_outputs[] = {SHARED_CONTACT_OUTPUTS(LwOutput)};

static const ArraySpec robot_contact_outputs[] = {
    SHARED_CONTACT_OUTPUTS(LwRobotOutput),
    CONTACT_OUTPUT(LwRobotOutput, links,    int32_t, 2, CONTACTS,       0),
    CONTACT_OUTPUT(LwRobotOutput, shapes,   int32_t, 2, CONTACTS,       0),
    CONTACT_OUTPUT(LwRobotOutput, jacobian, float,   1, CONTACT_DERIVATIVES, LW_WANT_CONTACT_JACOBIAN),
};
// clang-format on

#undef CONTACT_OUTPUT
#undef SHARED_CONTACT_OUTPUTS
#undef INPUT
#undef OUTPUT
#undef SPHERE_OUTPUT
#undef ROBOT_OUTPUT

_Static_assert(sizeof(RobotOutput) == COUNT_OF(robot_outputs) * sizeof(void *), "each output needs a row");

/* For an extent of robots, `query` must be the start of a RobotArgs. */
static inline int64_t extent_of(const QueryArgs *query, Extent extent)
{
    const RobotArgs *args = (const RobotArgs *)query;
    // clang-format off
    switch (extent) {
    case ONE:           return 1;
    case ROWS:          return query->count;
    case ENTRIES:       return query->count / query->per_batch;
    case SWITCHES:      return (int64_t)query->enable_env_count * query->enable_slot_count;
    case MASKS:         return query->masks.count;
    case CONTACTS:      return query->contacts.capacity;
    case DERIVATIVES:   return args->robot.joints.derivative_count;
    case LINK_DERIVATIVES: return (int64_t)args->robot.link_count * args->robot.joints.derivative_count;
    case CONFIG_FLOATS: return robot_row_floats(args);
    case LINKS:         return args->robot.link_count;
    case ROBOT_SPHERES: return args->robot.sphere_count;
    case BASE_POSES:    return args->base_count;
    case HELD_SPHERES:  return (int64_t)args->held_env_count * args->held_count;
    case HELD_IN_ENV:   return args->held_count;
    case GOAL_POSES:    return (int64_t)args->goal_count * args->choice_count * args->goal_link_count;
    case GOAL_LINKS:    return args->goal_link_count;
    case CONTACT_DERIVATIVES: return (int64_t)query->contacts.capacity * args->robot.joints.derivative_count;
    }
    // clang-format on
    return 0;
}

static inline size_t item_bytes_of(const QueryArgs *args, const ArraySpec *spec)
{
    return spec->number_bytes * (size_t)spec->width * (size_t)extent_of(args, spec->times);
}

static inline void *pointer_at(const void *fields, size_t offset)
{
    void *pointer;
    memcpy(&pointer, (const char *)fields + offset, sizeof pointer);
    return pointer;
}

static inline void set_pointer_at(void *fields, size_t offset, const void *pointer)
{
    memcpy((char *)fields + offset, &pointer, sizeof pointer);
}
