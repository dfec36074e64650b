/* From the contacts' forces to the gradient by the joints. Six lanes each sum one component of the bodies' wrenches, in
 * a fixed order, so there are no atomics and the bits never change. */
#pragma once

#include "cuda/robot/screws.cuh"

enum : uint32_t { WRENCH_COMPONENTS = 6 };

/* In floats. */
LW_INLINE uint32_t wrench_index(const RobotWarp &warp, uint32_t body, uint32_t moment)
{
    return 4 * warp.launch.layout.wrenches + 8 * (body * moments_of(warp) + moment);
}

LW_INLINE void clear_wrenches(const RobotWarp &warp)
{
    EACH_IN_LANES(i, 0, 2 * warp.args.robot.body_count * moments_of(warp))
        workspace_set(warp, warp.launch.layout.wrenches + i, float4{0.0f, 0.0f, 0.0f, 0.0f});
}

/* A wrench on one body, and its opposite on another. For an obstacle that is the root, whose wrench is never used. */
struct LW_ALIGN(16) Push {
    float components[WRENCH_COMPONENTS];
    uint32_t bodies[2];
};

/* Adds the pushes of the lanes that have one. */
LW_INLINE void add_wrenches(const RobotWarp &warp, uint32_t moment, bool pushes, Wrench wrench, uint32_t body,
                            uint32_t other_body)
{
    __shared__ Push staged[WARP_SIZE];
    uint32_t lanes = warp_vote(pushes && body != other_body);
    if (lanes >> warp_lane() & 1)
        staged[warp_rank(lanes)] = {
            {wrench.force.x, wrench.force.y, wrench.force.z, wrench.torque.x, wrench.torque.y, wrench.torque.z},
            {body, other_body}};
    const uint32_t side = warp_lane() >= WRENCH_COMPONENTS, component = warp_lane() - side * WRENCH_COMPONENTS;
    LW_NO_UNROLL
    for (const Push *push = staged, *end = staged + __popc(lanes); push < end; push++) {
        __syncwarp();
        if (component < WRENCH_COMPONENTS) {
            uint32_t at = wrench_index(warp, push->bodies[side], moment) + component;
            workspace_set(warp, at,
                          workspace_get<float>(warp, at) + (side ? -1.0f : 1.0f) * push->components[component]);
        }
    }
    __syncwarp();
}

/* From the tips inward, so that each body's wrench becomes that on all that its joint carries. */
LW_INLINE void carry_wrenches(const RobotWarp &warp)
{
    const uint32_t moment = warp_lane() / 8, component = warp_lane() % 8;
    if (moment < moments_of(warp)) {
        for (uint32_t body = (uint32_t)warp.args.robot.body_count - 1; body > 1; body--) {
            uint32_t parent = wrench_index(warp, lw_ldg(&warp.args.robot.bodies[body].parent), moment) + component;
            workspace_set(warp, parent,
                          workspace_get<float>(warp, parent) +
                              workspace_get<float>(warp, wrench_index(warp, body, moment) + component));
        }
    }
    __syncwarp();
}

/* The wrenches have been carried. */
LW_INLINE float column_gradient(const RobotWarp &warp, uint32_t column, uint32_t moment)
{
    float sum = 0.0f;
    EACH_FREEDOM(freedom, &warp.args.robot, column) {
        Push carried = workspace_load<Push>(warp, wrench_index(warp, freedom.body, moment) / 4);
        Wrench wrench = {vec3_of(float3_at(carried.components)), vec3_of(float3_at(carried.components + 3))};
        sum += screw_derivative(screw_of(warp, moment, freedom), wrench);
    }
    return sum;
}

/* Without a contact it is zero, and the workspace is not read. */
LW_INLINE void store_gradients(const RobotWarp &warp, bool any_contact)
{
    if (any_contact)
        carry_wrenches(warp);
    LW_NO_UNROLL
    for (uint32_t moment = 0; moment < moments_of(warp); moment++) {
        float *gradient = moment ? warp.args.out.gradient_next : warp.args.out.gradient;
        if (gradient)
            EACH_IN_LANES(column, 0, warp.args.robot.joints.derivative_count)
                gradient[row_of(warp) * warp.args.robot.joints.derivative_count + column] =
                    any_contact ? column_gradient(warp, column, moment) : 0.0f;
    }
}
