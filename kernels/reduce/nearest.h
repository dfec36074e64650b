/* Contacts queries: lists the nearest contacts within a margin. The bound stays at the margin, since every contact is
 * counted. See reducer.h for what the first functions mean. The rest are the list's rows, their order and their stores.
 */
#pragma once

#include "layout/query_args.h"
#include "shapes/contact.h"

// clang-format off
LW_INLINE bool nearest_adds(void) { return false; }
LW_INLINE Lanes nearest_bound_after(Lanes bound, Lanes distance) { (void)distance; return bound; }
LW_INLINE Lanes nearest_bound_at(Lanes value, float limit) { (void)value; return lanes_of(limit); }
LW_INLINE Lanes nearest_value(Lanes bound, Lanes sum) { (void)sum; return bound; } /* of an empty list */
LW_INLINE Lanes nearest_worst(void) { return lanes_of(-INFINITY); }
LW_INLINE Mask nearest_prefers(Lanes value, Lanes other) { return value < other; }
// clang-format on

LW_INLINE Term nearest_term(Contact contact, float limit, float weight)
{
    (void)limit, (void)weight;
    return distance_term(contact);
}

/* For an obstacle, and for anything else that has no number among the robot's shapes. */
enum { NO_SHAPE = -1 };

/* What a list needs to know of a pair, beyond what the other reducers do. */
typedef struct PairShapes {
    int32_t shape, other_shape; /* as the caller numbers them */
    /* The first shape's witness point is this far from the contact's `start`, against the normal: a sphere's radius, or
     * zero where `start` is the witness point itself. */
    float radius;
} PairShapes;

/* One contact in a list. */
typedef struct LW_ALIGN(16) ContactRow {
    float distance;
    int32_t link;
    int32_t other; /* an obstacle's slot, or the complement of a link, which is negative */
    int32_t shape;
    Float3 point; /* on the first shape, measured from the robot's anchor */
    int32_t other_shape;
    Float3 gradient;           /* of the distance, by the point; a voxel field's need not have unit length */
    uint16_t body, other_body; /* an obstacle counts as the root */
} ContactRow;

static_assert(sizeof(ContactRow) == CONTACT_ROW_FLOATS * sizeof(float), "the back ends' scratch has room for this");

/* Where a voxel field is flat, any direction is as good as another. */
#define NORMAL_WITHOUT_SLOPE float3_of(0.0f, 0.0f, 1.0f)

LW_INLINE Float3 contact_normal(Float3 gradient)
{
    float length = float3_length(gradient);
    return length > NO_LENGTH ? float3_scale(gradient, 1.0f / length) : NORMAL_WITHOUT_SLOPE;
}

/* A contact between two links as the second sees it. Lists name the lower link first. */
LW_INLINE ContactRow contact_row_reversed(ContactRow row)
{
    ContactRow reversed = {row.distance,
                           ~row.other,
                           ~row.link,
                           row.other_shape,
                           float3_step(row.point, row.gradient, -row.distance),
                           row.shape,
                           float3_scale(row.gradient, -1.0f),
                           row.other_body,
                           row.body};
    return reversed;
}

LW_INLINE bool contact_rows_share_links(const ContactRow *a, const ContactRow *b)
{
    return a->link == b->link && a->other == b->other;
}

/* The order of a list: by distance, link, the other body (obstacles first), and shapes. No two pairs are equal in all
 * of these, so the list does not depend on the order in which its contacts were found. */
LW_INLINE bool contact_row_precedes(const ContactRow *a, const ContactRow *b)
{
    if (a->distance != b->distance)
        return a->distance < b->distance;
    if (a->link != b->link)
        return a->link < b->link;
    if (a->other != b->other)
        return (a->other | b->other) < 0 ? a->other > b->other : a->other < b->other;
    return a->shape != b->shape ? a->shape < b->shape : a->other_shape < b->other_shape;
}

/* ---- Stores. A `place` counts the rows of all the batch's lists. ---- */

LW_INLINE Float3 load_float3(const float *three)
{
    return float3_of(lw_load_state(three), lw_load_state(three + 1), lw_load_state(three + 2));
}

LW_INLINE void store_float3(float *three, Float3 v)
{
    three[0] = v.x, three[1] = v.y, three[2] = v.z;
}

/* `point` is in the world. */
LW_INLINE void store_contact_geometry(const ContactOutput *out, int64_t place, float distance, Float3 point,
                                      Float3 normal, float slope)
{
    out->distance[place] = distance;
    store_float3(out->points + 6 * place, point);
    store_float3(out->points + 6 * place + 3, float3_step(point, normal, -distance));
    store_float3(out->normal + 3 * place, normal);
    out->slope[place] = slope;
}

/* All but the Jacobian. */
LW_INLINE void store_contact_row(const ContactOutput *out, int64_t place, const ContactRow *row, Float3 anchor)
{
    store_contact_geometry(out, place, row->distance, float3_add(row->point, anchor), contact_normal(row->gradient),
                           float3_length(row->gradient));
    out->obstacle[place] = row->other < 0 ? (int32_t)OBSTACLE_NONE : row->other;
    out->links[2 * place] = row->link;
    out->links[2 * place + 1] = row->other < 0 ? ~row->other : -1;
    out->shapes[2 * place] = row->shape;
    out->shapes[2 * place + 1] = row->other_shape;
}

/* Rows without a contact: those left over at the end of a list, or all those of bad input. */
typedef struct BlankRows {
    int64_t place;
    uint32_t count;
    float distance;
    int32_t name; /* of their links, shapes and obstacle */
} BlankRows;

LW_INLINE BlankRows unused_rows(int64_t place, uint32_t count, float margin)
{
    BlankRows rows = {place, count, margin, OBSTACLE_NONE};
    return rows;
}

LW_INLINE BlankRows bad_input_rows(const ContactOutput *out, int64_t list)
{
    BlankRows rows = {list * out->capacity, (uint32_t)out->capacity, -INFINITY, OBSTACLE_BAD_INPUT};
    return rows;
}

/* Callers that share the work each take every `step`th number of the arrays, from `first` on. */
LW_INLINE void store_blank_rows(const ContactOutput *out, BlankRows rows, uint32_t joints, uint32_t first,
                                uint32_t step)
{
#define FILL(array, width, value)                                     \
    if (out->array)                                                   \
        for (uint32_t i = first; i < (width)*rows.count; i += step) { \
            (out->array + (width)*rows.place)[i] = (value);           \
        }
    FILL(distance, 1, rows.distance)
    FILL(points, 6, 0.0f)
    FILL(normal, 3, 0.0f)
    FILL(slope, 1, 0.0f)
    FILL(jacobian, joints, 0.0f)
    FILL(obstacle, 1, rows.name)
    FILL(links, 2, rows.name)
    FILL(shapes, 2, rows.name)
#undef FILL
}

/* The count to store for a list. `found` is of all its contacts. With one for each pair of links, a pair that was
 * dropped may have been found again, so the count only says that the list overflowed. */
LW_INLINE int32_t contact_count_of(const ContactOutput *out, uint32_t found, bool bad_input)
{
    bool beyond_counting = bad_input || (out->per_link_pair && found > (uint32_t)out->capacity);
    return beyond_counting ? out->capacity + 1 : (int32_t)found;
}

/* ---- Spheres. Their lists are short, and grow in the output itself as each checker takes its turn. ---- */

/* `sphere` has its radius in w, and `gradient` is by its centre. */
LW_INLINE void insert_sphere_contact(const ContactOutput *out, int64_t list, Float4 sphere, float distance,
                                     Float3 gradient, int32_t slot)
{
    int32_t before = lw_load_state(out->count + list);
    out->count[list] = before + 1;
    int64_t first = list * out->capacity, end = first + out->capacity;
    int64_t place = before < out->capacity ? first + before : end;
    for (; place > first; place--) {
        float ahead = lw_load_state(out->distance + place - 1);
        int32_t obstacle = lw_load_state(out->obstacle + place - 1);
        if (ahead < distance || (ahead == distance && obstacle < slot))
            break;
        if (place == end)
            continue;
        store_contact_geometry(out, place, ahead, load_float3(out->points + 6 * (place - 1)),
                               load_float3(out->normal + 3 * (place - 1)), lw_load_state(out->slope + place - 1));
        out->obstacle[place] = obstacle;
    }
    if (place == end)
        return;
    Float3 normal = contact_normal(gradient);
    store_contact_geometry(out, place, distance, float3_step(float4_xyz(sphere), normal, -sphere.w), normal,
                           float3_length(gradient));
    out->obstacle[place] = slot;
}
