/* The derivatives of a robot's distance or cost by its base pose and its held spheres. Few queries want them, so they
 * take no registers or scratch: each contact adds to its row of the outputs. */
#pragma once

#include "layout/robot_params.h"
#include "reduce/nearest.h"

enum { BASE_GRADIENT_FLOATS = 6 };

/* Whether the gradients leave out the contacts with the robot itself, or those with the world. */
LW_INLINE bool gradients_ignore(const RobotArgs *args, bool self)
{
    return args->ignored_part == (self ? PART_SELF : PART_WORLD);
}

LW_ANYWHERE bool wants_input_gradients(const RobotArgs *args)
{
    return args->out.base_gradient || args->out.held_gradient;
}

LW_INLINE void clear_floats(float *array, int64_t row, int64_t width)
{
    for (int64_t i = 0; array && i < width; i++)
        array[row * width + i] = 0.0f;
}

LW_INLINE void clear_input_gradients(const RobotArgs *args, int64_t row)
{
    clear_floats(args->out.base_gradient, row, BASE_GRADIENT_FLOATS);
    clear_floats(args->out.held_gradient, row, 4 * (int64_t)args->held_count);
    clear_floats(args->out.held_gradient_next, row, 3 * (int64_t)args->held_count);
}

/* One contact's term in one row. Its points are relative to the anchor, which is the base's origin. */
typedef struct RowTerm {
    Float3 start, move, gradient, gradient_next;
    float by_radius;
    int32_t shape, other_shape;
    bool self;
} RowTerm;

LW_INLINE void add_three(float *at, Float3 v)
{
    store_float3(at, float3_add(load_float3(at), v));
}

/* Does nothing unless the shape is a held sphere. */
LW_INLINE void add_to_held(const RobotArgs *args, int64_t row, int32_t shape, float sign, const RowTerm *term)
{
    int32_t held = shape - args->robot.sphere_count - (int32_t)args->robot.solids.count;
    if (held < 0)
        return;
    int64_t place = row * args->held_count + held;
    add_three(args->out.held_gradient + 4 * place, float3_scale(term->gradient, sign));
    float *by_radius = args->out.held_gradient + 4 * place + 3;
    *by_radius = lw_load_state(by_radius) + term->by_radius;
    if (args->out.held_gradient_next && !term->self)
        add_three(args->out.held_gradient_next + 3 * place, term->gradient_next);
}

LW_OUTLINE void add_input_gradients(const RobotArgs *args, int64_t row, const RowTerm *term)
{
    if (args->out.base_gradient && !term->self) {
        float *wrench = args->out.base_gradient + BASE_GRADIENT_FLOATS * row;
        Float3 force = float3_add(term->gradient, term->gradient_next);
        add_three(wrench, force);
        add_three(wrench + 3,
                  float3_add(float3_cross(term->start, force), float3_cross(term->move, term->gradient_next)));
    }
    if (args->out.held_gradient)
        add_to_held(args, row, term->shape, 1.0f, term);
    if (args->out.held_gradient && term->self)
        add_to_held(args, row, term->other_shape, -1.0f, term);
}
