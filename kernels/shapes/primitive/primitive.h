/* A posed primitive of any shape against a point or a straight move. */
#pragma once

#include "layout/world_params.h"
#include "shapes/contact.h"
#include "shapes/primitive/shape_list.h"

/* An ObstacleProxy in each lane. */
typedef struct Primitive {
    Axes axes;
    Vec3 centre, size;
    Ints shape;
} Primitive;

LW_INLINE Primitive primitive_of(ObstacleProxy proxy)
{
    Primitive primitive = {
        {vec3_of(float4_xyz(proxy.x_axis)), vec3_of(float4_xyz(proxy.y_axis)), vec3_of(float4_xyz(proxy.z_axis))},
        vec3_of(float3_of(proxy.x_axis.w, proxy.y_axis.w, proxy.z_axis.w)),
        vec3_of(proxy.size),
        ints_of((int32_t)(proxy.link & PROXY_SHAPE_BITS))};
    return primitive;
}

/* Subtracting first keeps the precision in a scene far from the origin. */
LW_INLINE Vec3 primitive_local(const Primitive *primitive, Vec3 point)
{
    return axes_project(primitive->axes, vec3_sub(point, primitive->centre));
}

/* The signed distance to one proxy, the same in every lane, from a point in its frame. Each test is marked as likely,
 * so that the compiler gives registers to the first shapes of the list and not to the ellipsoid's solver. */
LW_INLINE Lanes proxy_local_distance(ObstacleProxy proxy, Vec3 local)
{
    uint32_t shape = proxy.link & PROXY_SHAPE_BITS;
#define DISTANCE(NAME, name)                        \
    if (__builtin_expect(shape == SHAPE_##NAME, 1)) \
        return name##_field(local, vec3_of(proxy.size)).distance;
    EACH_SHAPE(DISTANCE)
#undef DISTANCE
    __builtin_unreachable();
}

LW_INLINE Lanes proxy_distance(ObstacleProxy proxy, Vec3 point)
{
    Primitive primitive = primitive_of(proxy);
    return proxy_local_distance(proxy, primitive_local(&primitive, point));
}

/* In the primitive's frame. Lanes may hold different shapes; only those present are evaluated. */
LW_INLINE Field primitive_field(const Primitive *primitive, Vec3 local)
{
    Field field = {lanes_of(0.0f), vec3_zero()};
#define FIELD(NAME, name)                                    \
    if (mask_any(primitive->shape == (int32_t)SHAPE_##NAME)) \
        field = field_select(primitive->shape == (int32_t)SHAPE_##NAME, name##_field(local, primitive->size), field);
    EACH_COMMON_SHAPE(FIELD)
    if (LW_UNLIKELY(mask_any(primitive->shape >= (int32_t)FIRST_RARE_SHAPE))) {
        EACH_RARE_SHAPE(FIELD)
    }
#undef FIELD
    return field;
}

LW_INLINE Contact primitive_contact(const Primitive *primitive, Vec3 point)
{
    Field field = primitive_field(primitive, primitive_local(primitive, point));
    Contact contact = {field.distance, axes_combine(primitive->axes, field.gradient), lanes_of(0.0f)};
    return contact;
}
