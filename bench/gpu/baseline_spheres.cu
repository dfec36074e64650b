#include "baseline_common.cuh"

enum { THREADS = 256 };

struct Nearest {
    float distance;
    Float3 direction;
};

LW_INLINE Nearest from_offset(Float3 offset, float radius)
{
    float length = sqrtf(float3_dot(offset, offset));
    return {length - radius, length > 0.0f ? float3_scale(offset, 1.0f / length) : float3_of(0.0f, 0.0f, 1.0f)};
}

LW_INLINE Nearest from_box(Float3 p, Float3 half)
{
    Float3 over = float3_of(fabsf(p.x) - half.x, fabsf(p.y) - half.y, fabsf(p.z) - half.z);
    float most = fmaxf(over.x, fmaxf(over.y, over.z));
    Nearest near = {most, float3_of(over.x == most, over.x < most && over.y == most, over.x < most && over.y < most)};
    if (most > 0.0f)
        near = from_offset(float3_of(fmaxf(over.x, 0.0f), fmaxf(over.y, 0.0f), fmaxf(over.z, 0.0f)), 0.0f);
    Float3 d = near.direction;
    return {near.distance, float3_of(copysignf(d.x, p.x), copysignf(d.y, p.y), copysignf(d.z, p.z))};
}

LW_INLINE Nearest from_obstacle(Float3 p, const BaselineObstacle &obstacle)
{
    Float3 a = float3_at(obstacle.a);
    if (obstacle.kind == LW_CUBOID)
        return from_box(p, a);
    if (obstacle.kind == LW_PLANE)
        return {p.z, float3_of(0.0f, 0.0f, 1.0f)};
    if (obstacle.kind == LW_CYLINDER) {
        Nearest axis = from_offset(float3_of(p.x, p.y, 0.0f), 0.0f);
        Nearest flat = from_box(float3_of(axis.distance, 0.0f, p.z), float3_of(obstacle.radius, FLT_MAX, a.z));
        return {flat.distance, float3_step(float3_of(0.0f, 0.0f, flat.direction.z), axis.direction, flat.direction.x)};
    }
    Float3 along = float3_sub(float3_at(obstacle.b), a), offset = float3_sub(p, a);
    float part = fminf(fmaxf(float3_dot(offset, along) / fmaxf(float3_dot(along, along), FLT_MIN), 0.0f), 1.0f);
    return from_offset(float3_step(offset, along, -part), obstacle.radius);
}

struct Cost {
    float value;
    Float3 gradient;
};

/* Returns whether the obstacle is within the activation distance. */
LW_INLINE bool add_cost(Float4 sphere, const BaselineObstacle &obstacle, float activation, Cost *cost)
{
    Float3 axis = float3_at(obstacle.pose + 4), offset = float3_sub(float4_xyz(sphere), float3_at(obstacle.pose));
    Nearest near = from_obstacle(rotate(-obstacle.pose[3], axis, offset), obstacle);
    float depth = activation - (near.distance - sphere.w);
    if (sphere.w < 0.0f || depth <= 0.0f)
        return false;
    float slope = fminf(depth / activation, 1.0f);
    cost->value += slope < 1.0f ? 0.5f * depth * slope : depth - 0.5f * activation;
    cost->gradient = float3_step(cost->gradient, rotate(obstacle.pose[3], axis, near.direction), -slope);
    return true;
}

LW_INLINE const BaselineObstacle *obstacles_of(const BaselineArgs &args, uint32_t sphere)
{
    return args.obstacles + static_cast<uint32_t>(lw_ldg(args.env_idx + sphere / args.per_batch)) * args.per_env;
}

LW_INLINE Float4 sphere_at(const BaselineArgs &args, uint32_t index)
{
    return lw_ldg(reinterpret_cast<const Float4 *>(args.spheres) + index);
}

static __global__ void __launch_bounds__(THREADS) baseline_by_pair(const __grid_constant__ BaselineArgs args)
{
    uint32_t pair = blockIdx.x * THREADS + threadIdx.x, index = pair / args.per_env;
    if (index >= args.count)
        return;
    BaselineObstacle obstacle = lw_ldg(obstacles_of(args, index) + (pair - index * args.per_env));
    Cost cost = {};
    if (obstacle.kind && add_cost(sphere_at(args, index), obstacle, args.activation, &cost)) {
        atomicAdd(args.cost + index, cost.value);
        add_atomically(args.gradient + 3 * index, cost.gradient);
    }
}

static __global__ void __launch_bounds__(THREADS) baseline_by_sphere(const __grid_constant__ BaselineArgs args)
{
    uint32_t index = blockIdx.x * THREADS + threadIdx.x;
    if (index >= args.count)
        return;
    const BaselineObstacle *obstacles = obstacles_of(args, index);
    Float4 sphere = sphere_at(args, index);
    Cost cost = {};
    for (uint32_t i = 0; i < args.per_env; i++) {
        BaselineObstacle obstacle = lw_ldg(obstacles + i);
        if (!obstacle.kind)
            break;
        add_cost(sphere, obstacle, args.activation, &cost);
    }
    args.cost[index] = cost.value;
    store(args.gradient + 3 * index, cost.gradient);
}

int launch_sphere_baseline(const BaselineArgs *args, void *stream)
{
    if (args->by_sphere)
        return launch(baseline_by_sphere, (args->count + THREADS - 1) / THREADS, THREADS, args, stream);
    cudaStream_t on = static_cast<cudaStream_t>(stream);
    cudaError_t result = cudaMemsetAsync(args->cost, 0, args->count * sizeof(float), on);
    if (result == cudaSuccess)
        result = cudaMemsetAsync(args->gradient, 0, args->count * sizeof(float[3]), on);
    return result == cudaSuccess
               ? launch(baseline_by_pair, (args->count * args->per_env + THREADS - 1) / THREADS, THREADS, args, stream)
               : result;
}
