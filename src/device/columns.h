/* The arrays that one bound batch has, with their addresses and sizes. */
#pragma once

#include "device/array_table.h"

typedef struct Column {
    const ArraySpec *spec;
    const char *prefix; /* of its name in messages: tells one checker's output from another's */
    Role role;
    size_t field; /* the offset of its pointer in the arguments */
    char *start;
    size_t item_bytes;
    int64_t length; /* items */
} Column;

enum {
    MOST_SPHERE_OUTPUTS = COUNT_OF(sphere_outputs) * (1 + CHECKER_COUNT),
    MOST_FOLDED_OUTPUTS = MOST_SPHERE_OUTPUTS > COUNT_OF(robot_outputs) ? MOST_SPHERE_OUTPUTS : COUNT_OF(robot_outputs),
    MOST_OUTPUTS = MOST_FOLDED_OUTPUTS + COUNT_OF(robot_contact_outputs),
    MOST_COLUMNS = COUNT_OF(shared_inputs) + COUNT_OF(sphere_inputs) + COUNT_OF(robot_inputs) + MOST_OUTPUTS
};

/* The inputs come first, starting with the rows. */
typedef struct Columns {
    Column items[MOST_COLUMNS];
    int count;
} Columns;

/* A table of array_table.h, and the struct in a query's arguments that holds the pointers of its arrays. */
typedef struct ArrayGroup {
    const ArraySpec *specs;
    size_t count;
    size_t offset; /* of that struct */
    const char *prefix;
} ArrayGroup;

#define ARRAY_GROUP(table, offset, prefix) ((ArrayGroup){table, COUNT_OF(table), offset, prefix})

/* Output 0 is the combined one, and output 1 + c is that of checker c alone. */
static inline ArrayGroup sphere_output_group(int index)
{
#define PREFIX_OF(NAME, name) "out_buffer_" #name ".",
    static const char *const prefixes[] = {"", EACH_CHECKER(PREFIX_OF)};
#undef PREFIX_OF
    size_t offset =
        index ? offsetof(QueryArgs, alone) + (size_t)(index - 1) * sizeof(Output) : offsetof(QueryArgs, combined);
    return ARRAY_GROUP(sphere_outputs, offset, prefixes[index]);
}

static inline ArrayGroup robot_output_group(void)
{
    return ARRAY_GROUP(robot_outputs, offsetof(RobotArgs, out), "");
}

static inline ArrayGroup contact_output_group(bool of_robot)
{
    size_t offset = offsetof(QueryArgs, contacts);
    return of_robot ? ARRAY_GROUP(robot_contact_outputs, offset, "") : ARRAY_GROUP(sphere_contact_outputs, offset, "");
}

/* Adds those of the group's arrays that are not NULL. Inlined and unrolled, the table folds into constants. */
__attribute__((always_inline)) static inline void columns_add(Columns *columns, const QueryArgs *args, ArrayGroup group)
{
#pragma GCC unroll 32
    for (size_t i = 0; i < group.count; i++) {
        const ArraySpec *spec = group.specs + i;
        size_t field = group.offset + spec->field;
        char *start = pointer_at(args, field);
        if (start)
            columns->items[columns->count++] = (Column){
                spec, group.prefix, spec->role, field, start, item_bytes_of(args, spec), extent_of(args, spec->length)};
    }
}

static inline void columns_of_spheres(const QueryArgs *args, Columns *columns)
{
    columns->count = 0;
    columns_add(columns, args, ARRAY_GROUP(sphere_inputs, 0, ""));
    columns_add(columns, args, ARRAY_GROUP(shared_inputs, 0, ""));
    for (int index = 0; index <= CHECKER_COUNT; index++)
        columns_add(columns, args, sphere_output_group(index));
    if (args->contacts.capacity)
        columns_add(columns, args, contact_output_group(false));
}

static inline void columns_of_robot(const RobotArgs *args, Columns *columns)
{
    columns->count = 0;
    columns_add(columns, &args->query, ARRAY_GROUP(robot_inputs, 0, ""));
    columns_add(columns, &args->query, ARRAY_GROUP(shared_inputs, 0, ""));
    columns_add(columns, &args->query, robot_output_group());
    if (args->query.contacts.capacity)
        columns_add(columns, &args->query, contact_output_group(true));
}
