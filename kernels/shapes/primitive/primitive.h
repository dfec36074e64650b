/* A posed primitive of any shape against a point or a straight move. */
#pragma once

#include "layout/world_params.h"
#include "shapes/contact.h"
#include "shapes/primitive/shape_list.h"

/* A Hull in each lane. */
typedef struct Primitive {
    Axes axes;
    Vec3 centre, size;
    Ints shape;
} Primitive;

LW_INLINE Primitive primitive_of(Hull hull)
{
    Primitive primitive = {
        {vec3_of(float4_xyz(hull.x_axis)), vec3_of(float4_xyz(hull.y_axis)), vec3_of(float4_xyz(hull.z_axis))},
        vec3_of(float3_of(hull.x_axis.w, hull.y_axis.w, hull.z_axis.w)),
        vec3_of(hull.size),
        ints_of((int32_t)(hull.link & HULL_SHAPE_BITS))};
    return primitive;
}

/* Subtracting first keeps the precision in a scene far from the origin. */
LW_INLINE Vec3 primitive_local(const Primitive *primitive, Vec3 point)
{
    return axes_project(primitive->axes, vec3_sub(point, primitive->centre));
}

/* The signed distance to one hull, the same in every lane, from a point in its frame. */
LW_INLINE Lanes hull_local_distance(Hull hull, Vec3 local)
{
    uint32_t shape = hull.link & HULL_SHAPE_BITS;
#define DISTANCE(NAME, name)   \
    if (shape == SHAPE_##NAME) \
        return name##_field(local, vec3_of(hull.size)).distance;
    EACH_SHAPE(DISTANCE)
#undef DISTANCE
    __builtin_unreachable();
}

LW_INLINE Lanes hull_distance(Hull hull, Vec3 point)
{
    Primitive primitive = primitive_of(hull);
    return hull_local_distance(hull, primitive_local(&primitive, point));
}

/* In the primitive's frame. Lanes may hold different shapes; only those present are evaluated. */
LW_INLINE Field primitive_field(const Primitive *primitive, Vec3 local)
{
    Field field = {lanes_of(0.0f), vec3_zero()};
#define FIELD(NAME, name)                                    \
    if (mask_any(primitive->shape == (int32_t)SHAPE_##NAME)) \
        field = field_select(primitive->shape == (int32_t)SHAPE_##NAME, name##_field(local, primitive->size), field);
    EACH_SHAPE(FIELD)
#undef FIELD
    return field;
}

LW_INLINE Contact primitive_contact(const Primitive *primitive, Vec3 point)
{
    Field field = primitive_field(primitive, primitive_local(primitive, point));
    Contact contact = {field.distance, axes_combine(primitive->axes, field.gradient), lanes_of(0.0f)};
    return contact;
}
