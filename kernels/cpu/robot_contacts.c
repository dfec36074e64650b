/* Gathers, sorts and stores each lane's list of contacts; see robot/contact_lists.h. */
#include "cpu/robot/contact_lists.h"

/* How many of the rows that are as near as this one come before it. */
static uint32_t rank_among_equals(const ContactList *list, uint32_t index)
{
    uint32_t before = 0;
    for (uint32_t other = 0; other < list->size; other++)
        if (list->distances[other] == list->distances[index])
            before += other < index ? !contact_row_precedes(list->rows + index, list->rows + other)
                                    : contact_row_precedes(list->rows + other, list->rows + index);
    return before;
}

/* Writes the order of the nearest `capacity` rows. Counting the rows that are nearer than each has no branches to
 * mispredict, unlike moving rows into place. */
static void sort_list(ContactList *list, uint32_t capacity)
{
    for (uint32_t first = 0; first < list->size; first += LW_LANES) {
        Lanes own = lanes_load(list->distances + first); /* the room is whole vectors */
        Ints nearer = ints_of(0), as_near = ints_of(0);
        for (uint32_t other = 0; other < list->size; other++) {
            nearer -= lanes_of(list->distances[other]) < own;
            as_near -= lanes_of(list->distances[other]) <= own;
        }
        uint32_t wanted = mask_bits(nearer < (int32_t)capacity);
        if (list->size - first < LW_LANES)
            wanted &= (1u << (list->size - first)) - 1;
        const uint32_t tied = mask_bits(as_near > nearer + 1);
        EACH_BIT(lane, wanted) {
            uint32_t index = first + lane, rank = (uint32_t)nearer[lane];
            list->order[LW_UNLIKELY(tied >> lane & 1) ? rank + rank_among_equals(list, index) : rank] = index;
        }
    }
}

/* Drops all but the nearest `capacity` rows of a full list. */
static void make_room(ContactList *list, uint32_t capacity)
{
    sort_list(list, capacity);
    list->cutoff = list->distances[list->order[capacity - 1]];
    for (uint32_t index = 0; index < list->size; index++)
        list->distances[index] = INFINITY;
    for (uint32_t rank = 0; rank < capacity; rank++)
        list->distances[list->order[rank]] = list->rows[list->order[rank]].distance;
    uint32_t kept = 0;
    for (uint32_t index = 0; index < list->size; index++) {
        if (list->distances[index] == INFINITY)
            continue;
        list->rows[kept] = list->rows[index];
        list->distances[kept++] = list->distances[index];
    }
    list->dropped += list->size - kept;
    list->size = kept;
}

/* Returns whether the list has a row for the same two links, and then keeps the nearer of the two. */
LW_INLINE bool merge_by_links(ContactList *list, const ContactRow *row)
{
    for (uint32_t index = list->size; index-- > 0;) { /* a pair's contacts mostly come one after another */
        if (!contact_rows_share_links(list->rows + index, row))
            continue;
        if (contact_row_precedes(row, list->rows + index)) {
            list->rows[index] = *row;
            list->distances[index] = row->distance;
        }
        return true;
    }
    return false;
}

LW_INLINE Float3 vec3_lane(const Vec3 *v, uint32_t lane)
{
    return float3_of(v->x[lane], v->y[lane], v->z[lane]);
}

void ISA_NAME(list_contacts)(ContactLists *lists, uint32_t lanes, const PairContact *pair)
{
    const bool with_obstacle = pair->other_body < 0;
    const Contact *contact = &pair->contact;
    Vec3 normal = vec3_direction(contact->gradient, vec3_length(contact->gradient), vec3_of(NORMAL_WITHOUT_SLOPE));
    Vec3 point = vec3_step(pair->start, normal, lanes_of(-pair->shapes.radius));
    ContactRow names = {.link = pair->link,
                        .other = with_obstacle ? pair->other : ~pair->other,
                        .shape = pair->shapes.shape,
                        .other_shape = pair->shapes.other_shape,
                        .body = (uint16_t)pair->body,
                        .other_body = (uint16_t)(with_obstacle ? 0 : pair->other_body)};
    EACH_BIT(lane, lanes) {
        ContactList *list = lists->lanes + lane;
        if (contact->distance[lane] > list->cutoff) {
            list->dropped++;
            continue;
        }
        ContactRow *row = list->rows + list->size;
        *row = names;
        row->distance = contact->distance[lane];
        row->point = vec3_lane(&point, lane);
        row->gradient = vec3_lane(&contact->gradient, lane);
        if (!with_obstacle && pair->other < pair->link)
            *row = contact_row_reversed(*row);
        if (lists->out->per_link_pair && merge_by_links(list, row))
            continue;
        list->distances[list->size++] = row->distance;
        if (LW_UNLIKELY(list->size == lists->room))
            make_room(list, (uint32_t)lists->out->capacity);
    }
}

/* Row `rank` of the Jacobians, in the lanes whose lists have that row. */
static void store_jacobian_rows(const RobotBatch *batch, const ContactLists *lists, uint32_t rank, uint32_t lanes)
{
    enum { COLUMNS_AT_ONCE = 16 };
    static const ContactRow no_row = {0};
    const RobotParams *robot = &batch->args->robot;
    const float *rows[LW_LANES];
    for (int lane = 0; lane < LW_LANES; lane++) {
        const ContactList *list = lists->lanes + lane;
        rows[lane] = (const float *)(lanes >> lane & 1 ? list->rows + list->order[rank] : &no_row);
    }
    Columns point = lanes_gather(rows, offsetof(ContactRow, point) / sizeof(float));
    Columns gradient = lanes_gather(rows, offsetof(ContactRow, gradient) / sizeof(float));
    Ints body = lanes_bits(gradient.w) & 0xffff, other_body = lanes_bits(gradient.w) >> 16;
    /* The two forces are on one line, so one point serves for both. */
    Wrench wrench = wrench_at(vec3(point.x, point.y, point.z), vec3(gradient.x, gradient.y, gradient.z));
    const int32_t columns = robot->joints.derivative_count;
    float *jacobians = lists->out->jacobian + (batch->first * lists->out->capacity + rank) * columns;
    for (int32_t first = 0; first < columns; first += COLUMNS_AT_ONCE) {
        const int32_t count = columns - first < COLUMNS_AT_ONCE ? columns - first : COLUMNS_AT_ONCE;
        Lanes derivatives[COLUMNS_AT_ONCE];
        for (int32_t i = 0; i < count; i++)
            derivatives[i] = pair_derivative(batch, first + i, body, other_body, wrench);
        EACH_BIT(lane, lanes) {
            float *row = jacobians + (int64_t)lane * lists->out->capacity * columns + first;
            for (int32_t i = 0; i < count; i++)
                row[i] = derivatives[i][lane];
        }
    }
}

/* All but the Jacobians of the rows in use. Returns how many those are. */
static uint32_t store_list(const RobotBatch *batch, ContactLists *lists, int lane)
{
    const RobotArgs *args = batch->args;
    const ContactOutput out = *lists->out;
    ContactList *list = lists->lanes + lane;
    const int64_t row = batch->first + lane, first = row * out.capacity;
    const bool bad = batch->bad[lane];
    const uint32_t capacity = (uint32_t)out.capacity, used = bad ? 0 : list->size < capacity ? list->size : capacity;
    sort_list(list, capacity);
    const Float3 anchor = vec3_lane(&batch->anchor, (uint32_t)lane);
    for (uint32_t rank = 0; LW_UNLIKELY(batch->allowance[lane] > 0.0f) && rank < used; rank++)
        list->rows[list->order[rank]].distance -= batch->allowance[lane];
    for (uint32_t rank = 0; rank < used; rank++)
        store_contact_row(&out, first + rank, list->rows + list->order[rank], anchor);
    store_blank_rows(&out,
                     bad ? bad_input_rows(&out, row) : unused_rows(first + used, capacity - used, args->query.limit),
                     (uint32_t)args->robot.joints.derivative_count, 0, 1);
    out.count[row] = contact_count_of(&out, list->size + list->dropped, bad);
    args->out.value[row] = out.distance[first];
    return used;
}

void ISA_NAME(store_contact_lists)(const RobotBatch *batch, ContactLists *lists)
{
    Ints used = ints_of(0);
    for (int lane = 0; lane < LW_LANES && batch->first + lane <= batch->last; lane++)
        used[lane] = (int32_t)store_list(batch, lists, lane);
    for (int32_t rank = 0; lists->out->jacobian && mask_any(used > rank); rank++)
        store_jacobian_rows(batch, lists, (uint32_t)rank, mask_bits(used > rank));
}
