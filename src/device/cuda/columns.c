#include "device/cuda/columns.h"

/* A longer array of masks may be as long as the batch, so it is sent piece by piece. */
enum { MOST_WHOLE_MASKS = 4096 };

typedef struct Listing {
    const QueryArgs *args;
    Columns *columns;
} Listing;

/* `field` is the address of a pointer in the arguments. Returns NULL if that pointer is. */
static Column *add(Listing listing, Role role, const void *field, size_t item_bytes, int64_t length)
{
    Column column = {role, (size_t)((const char *)field - (const char *)listing.args), NULL, item_bytes, length, 0};
    memcpy(&column.host, field, sizeof column.host);
    if (!column.host)
        return NULL;
    Column *added = listing.columns->items + listing.columns->count++;
    *added = column;
    return added;
}

static void add_whole(Listing listing, const void *field, size_t item_bytes, int64_t length)
{
    add(listing, WHOLE_INPUT, field, item_bytes, length);
}

static void add_entries(Listing listing, const void *field)
{
    add(listing, ENTRY_INPUT, field, sizeof(int32_t), listing.args->count / listing.args->per_batch);
}

static void add_output(Listing listing, const void *field, int64_t words)
{
    add(listing, ROW_OUTPUT, field, (size_t)words * sizeof(float), listing.args->count);
}

static void add_inputs(Listing listing, int64_t row_floats)
{
    const QueryArgs *args = listing.args;
    size_t row_bytes = (size_t)row_floats * sizeof(float);
    add(listing, ROW_INPUT, &args->rows, row_bytes, args->count);
    Column *next = add(listing, ROW_INPUT, &args->next_rows, row_bytes, args->count);
    if (next) { /* so that the last step does not read past the array's end */
        next->host = (char *)args->rows;
        next->shift = args->per_step;
    }
    add_entries(listing, &args->batch_env_idx);
    add_entries(listing, &args->dt);
    add_whole(listing, &args->enable_obs_env, 1, (int64_t)args->enable_env_count * args->enable_slot_count);
    add(listing, listing.columns->masks_by_row ? ROW_INPUT : WHOLE_INPUT, &args->masks.items, sizeof(uint32_t),
        args->masks.count);
}

void columns_of_spheres(const QueryArgs *args, Columns *columns)
{
    _Static_assert(7 + 4 * (1 + CHECKER_COUNT) <= MOST_COLUMNS, "another checker needs more columns");
    Listing listing = {args, columns};
    columns->count = 0;
    columns->masks_by_row = args->masks.count > MOST_WHOLE_MASKS;
    add_inputs(listing, 4);
    for (int checker = -1; checker < CHECKER_COUNT; checker++) {
        const Output *out = checker < 0 ? &args->combined : args->alone + checker;
        add_output(listing, &out->value, 1);
        add_output(listing, &out->gradient, 3);
        add_output(listing, &out->gradient_next, 3);
        add_output(listing, &out->obstacle, 1);
    }
}

static void add_robot_outputs(Listing listing, const RobotOutput *out, const RobotParams *robot)
{
    _Static_assert(sizeof *out == 12 * sizeof(void *), "a new output needs a line here");
    add_output(listing, &out->value, 1);
    add_output(listing, &out->value_world, 1);
    add_output(listing, &out->value_self, 1);
    add_output(listing, &out->gradient, robot->joint_count);
    add_output(listing, &out->gradient_next, robot->joint_count);
    add_output(listing, &out->world_contact, 2);
    add_output(listing, &out->self_contact, 2);
    add_output(listing, &out->outside_limits, 1);
    add_output(listing, &out->link_poses, 7 * (int64_t)robot->link_count);
    add_output(listing, &out->spheres, 4 * (int64_t)robot->sphere_count);
    add_output(listing, &out->fraction, 1);
    add_output(listing, &out->goal_choice, 1);
}

void columns_of_robot(const RobotArgs *args, Columns *columns)
{
    Listing listing = {&args->query, columns};
    columns->count = 0;
    columns->masks_by_row = false;
    add_inputs(listing, robot_row_floats(args));
    add_whole(listing, &args->base_poses, 7 * sizeof(float), args->base_count);

    int64_t held = (int64_t)args->held_env_count * args->held_count;
    add_whole(listing, &args->held_spheres, sizeof(Float4), held);
    add_whole(listing, &args->held_links, sizeof(int32_t), held);
    add_whole(listing, &args->may_touch, (size_t)args->robot.link_count, held);

    add_whole(listing, &args->goal_poses, 7 * sizeof(float),
              (int64_t)args->goal_count * args->choice_count * args->goal_link_count);
    add_whole(listing, &args->goal_weights, 6 * sizeof(float), args->goal_link_count);
    add_whole(listing, &args->goal_links, sizeof(int32_t), args->goal_link_count);
    add_entries(listing, &args->goal_idx);
    add_robot_outputs(listing, &args->out, &args->robot);
}
