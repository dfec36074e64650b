#include "baseline.h"
#include "simd/float3.h"
#include "simd/ldg.h"

enum { THREADS = 256 };

struct Nearest {
    float distance;
    Float3 direction;
};

/* By the quaternion (w, axis). */
LW_INLINE Float3 rotate(float w, Float3 axis, Float3 v)
{
    Float3 twice = float3_scale(float3_cross(axis, v), 2.0f);
    return float3_add(float3_step(v, twice, w), float3_cross(axis, twice));
}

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

static __global__ void __launch_bounds__(THREADS) baseline(const __grid_constant__ BaselineArgs args)
{
    int64_t pair = (int64_t)blockIdx.x * THREADS + threadIdx.x, index = pair / args.per_env;
    if (index >= args.count)
        return;
    int32_t env = lw_ldg(args.env_idx + (uint32_t)index / (uint32_t)args.per_batch);
    BaselineObstacle obstacle = lw_ldg(args.obstacles + env * args.per_env + (pair - index * args.per_env));
    if (!obstacle.kind)
        return;
    Float4 sphere = lw_ldg(reinterpret_cast<const Float4 *>(args.rows) + index);
    Float3 axis = float3_at(obstacle.pose + 4), offset = float3_sub(float4_xyz(sphere), float3_at(obstacle.pose));
    Nearest near = from_obstacle(rotate(-obstacle.pose[3], axis, offset), obstacle);
    float depth = args.activation - (near.distance - sphere.w);
    if (sphere.w < 0.0f || depth <= 0.0f)
        return;
    float slope = fminf(depth / args.activation, 1.0f);
    Float3 gradient = float3_scale(rotate(obstacle.pose[3], axis, near.direction), -slope);
    atomicAdd(args.cost + index, slope < 1.0f ? 0.5f * depth * slope : depth - 0.5f * args.activation);
    atomicAdd(args.gradient + 3 * index, gradient.x);
    atomicAdd(args.gradient + 3 * index + 1, gradient.y);
    atomicAdd(args.gradient + 3 * index + 2, gradient.z);
}

int launch_baseline(const BaselineArgs *args, void *stream)
{
    cudaStream_t on = static_cast<cudaStream_t>(stream);
    void *list[] = {const_cast<BaselineArgs *>(args)};
    unsigned blocks = static_cast<unsigned>((args->count * args->per_env + THREADS - 1) / THREADS);
    cudaError_t result = cudaMemsetAsync(args->cost, 0, args->count * sizeof(float), on);
    if (result == cudaSuccess)
        result = cudaMemsetAsync(args->gradient, 0, 3 * args->count * sizeof(float), on);
    return result == cudaSuccess ? cudaLaunchKernel(baseline, dim3(blocks), dim3(THREADS), list, 0, on) : result;
}
