/* A robot's cost in cuRobo's layout, a kernel for each stage: kinematics with a warp for each configuration, the sphere
 * baseline, a block for each configuration's flat list of sphere pairs, and a warp to take the gradient back to the
 * joints. */
#include "baseline_common.cuh"

enum { WARP = 32, WARPS = 4, THREADS = WARP * WARPS };

/* The rows of a 3 x 4 transform. */
struct Matrix {
    float at[3][4];
};

LW_INLINE Float3 turned(const Matrix &m, Float3 v)
{
    return float3_of(float3_dot(float3_at(m.at[0]), v), float3_dot(float3_at(m.at[1]), v),
                     float3_dot(float3_at(m.at[2]), v));
}

LW_INLINE Float3 origin(const Matrix &m)
{
    return float3_of(m.at[0][3], m.at[1][3], m.at[2][3]);
}

LW_INLINE void in_parent(const BaselineLink &link, const float *config, Matrix *matrix)
{
    float value = link.column < 0 ? 0.0f : lw_ldg(config + link.column), half = link.slides ? 0.0f : value / 2;
    Float3 axis = float3_at(link.axis), fixed = float3_at(link.pose + 4), moving = float3_scale(axis, sinf(half));
    float cosine = cosf(half);
    for (int column = 0; column < 4; column++) {
        Float3 v = column < 3 ? rotate(cosine, moving, float3_of(column == 0, column == 1, column == 2))
                              : float3_scale(axis, link.slides ? value : 0.0f);
        v = rotate(link.pose[3], fixed, v);
        v = column < 3 ? v : float3_add(v, float3_at(link.pose));
        matrix->at[0][column] = v.x;
        matrix->at[1][column] = v.y;
        matrix->at[2][column] = v.z;
    }
}

LW_INLINE uint32_t config_count(const BaselineArgs &args)
{
    return args.count / args.robot.sphere_count;
}

static __global__ void __launch_bounds__(THREADS) baseline_kinematics(const __grid_constant__ BaselineArgs args)
{
    __shared__ Matrix all_frames[WARPS][BASELINE_LINKS];
    const BaselineRobot &robot = args.robot;
    uint32_t lane = threadIdx.x % WARP, config = blockIdx.x * WARPS + threadIdx.x / WARP;
    if (config >= config_count(args))
        return;
    Matrix *frames = all_frames[threadIdx.x / WARP];
    for (uint32_t link = lane; link < robot.link_count; link += WARP)
        in_parent(robot.links[link], robot.configs + config * robot.joint_count, frames + link);
    __syncwarp();
    /* Down the tree, with a lane for each of a transform's twelve numbers. */
    uint32_t row = lane / 4 % 3, column = lane % 4;
    for (uint32_t link = 1; link < robot.link_count; link++) {
        const float *above = frames[lw_ldg(&robot.links[link].parent)].at[row];
        const Matrix &own = frames[link];
        float value = above[0] * own.at[0][column] + above[1] * own.at[1][column] + above[2] * own.at[2][column] +
                      (column == 3 ? above[3] : 0.0f);
        __syncwarp();
        if (lane < 12)
            frames[link].at[row][column] = value;
        __syncwarp();
    }
    for (uint32_t link = lane; link < robot.link_count; link += WARP) {
        float *joint = robot.joint_frames + 6 * (config * robot.link_count + link);
        store(joint, origin(frames[link]));
        store(joint + 3, turned(frames[link], float3_at(robot.links[link].axis)));
    }
    for (uint32_t i = lane; i < robot.sphere_count; i += WARP) {
        Float4 sphere = lw_ldg(reinterpret_cast<const Float4 *>(robot.spheres) + i);
        const Matrix &frame = frames[lw_ldg(robot.sphere_links + i)];
        Float3 centre = float3_add(turned(frame, float4_xyz(sphere)), origin(frame));
        reinterpret_cast<Float4 *>(args.spheres)[config * robot.sphere_count + i] = {centre.x, centre.y, centre.z,
                                                                                     sphere.w};
    }
}

static __global__ void __launch_bounds__(THREADS) baseline_self(const __grid_constant__ BaselineArgs args)
{
    __shared__ Float4 spheres[BASELINE_SPHERES];
    uint32_t first = blockIdx.x * args.robot.sphere_count;
    for (uint32_t i = threadIdx.x; i < args.robot.sphere_count; i += THREADS)
        spheres[i] = reinterpret_cast<const Float4 *>(args.spheres)[first + i];
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < args.robot.pair_count; i += THREADS) {
        BaselinePair pair = args.robot.pairs[i];
        Float4 a = spheres[pair.a], b = spheres[pair.b];
        Float3 apart = float3_sub(float4_xyz(a), float4_xyz(b));
        float reach = a.w + b.w, squared = float3_dot(apart, apart);
        if (squared >= reach * reach || a.w < 0.0f || b.w < 0.0f)
            continue;
        float length = sqrtf(squared), inverse = length > 0.0f ? 1.0f / length : 0.0f;
        atomicAdd(args.cost + (first + pair.a), reach - length);
        add_atomically(args.gradient + 3 * (first + pair.a), float3_scale(apart, -inverse));
        add_atomically(args.gradient + 3 * (first + pair.b), float3_scale(apart, inverse));
    }
}

static __global__ void __launch_bounds__(THREADS) baseline_backward(const __grid_constant__ BaselineArgs args)
{
    __shared__ float all_sums[WARPS][BASELINE_LINKS]; /* for each joint, and last the cost */
    const BaselineRobot &robot = args.robot;
    uint32_t lane = threadIdx.x % WARP, config = blockIdx.x * WARPS + threadIdx.x / WARP;
    if (config >= config_count(args))
        return;
    float *sums = all_sums[threadIdx.x / WARP];
    for (uint32_t i = lane; i <= robot.joint_count; i += WARP)
        sums[i] = 0.0f;
    __syncwarp();
    for (uint32_t i = lane; i < robot.sphere_count; i += WARP) {
        uint32_t index = config * robot.sphere_count + i;
        Float3 push = float3_at(args.gradient + 3 * index);
        if (float cost = args.cost[index]; cost != 0.0f)
            atomicAdd(sums + robot.joint_count, cost);
        if (float3_dot(push, push) == 0.0f)
            continue;
        Float3 centre = float3_at(args.spheres + 4 * index);
        for (int32_t link = lw_ldg(robot.sphere_links + i); link > 0; link = lw_ldg(&robot.links[link].parent)) {
            const float *joint = robot.joint_frames + 6 * (config * robot.link_count + link);
            Float3 axis = float3_at(joint + 3);
            Float3 motion =
                lw_ldg(&robot.links[link].slides) ? axis : float3_cross(axis, float3_sub(centre, float3_at(joint)));
            if (int32_t column = lw_ldg(&robot.links[link].column); column >= 0)
                atomicAdd(sums + column, float3_dot(motion, push));
        }
    }
    __syncwarp();
    for (uint32_t i = lane; i < robot.joint_count; i += WARP)
        robot.gradient[config * robot.joint_count + i] = sums[i];
    if (lane == 0)
        robot.cost[config] = sums[robot.joint_count];
}

int launch_robot_baseline(const BaselineArgs *args, void *stream)
{
    uint32_t configs = args->count / args->robot.sphere_count, blocks = (configs + WARPS - 1) / WARPS;
    int result = launch(baseline_kinematics, blocks, THREADS, args, stream);
    result = result == cudaSuccess ? launch_sphere_baseline(args, stream) : result;
    result = result == cudaSuccess ? launch(baseline_self, configs, THREADS, args, stream) : result;
    return result == cudaSuccess ? launch(baseline_backward, blocks, THREADS, args, stream) : result;
}
