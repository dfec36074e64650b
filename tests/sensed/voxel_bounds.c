/* The local bounds on a voxel field, held against samples of the field in double precision. */
#define LW_MOST_LANES 1

#include "shapes/voxel/local_bounds.h"
#include "support/query.h"
#include "world/world.h"

enum { NX = 70, NY = 21, NZ = 9 };
#define VOXEL_SIZE 0.02f

/* Gentle noise, with a few cells far above it and a few far below. */
static const float *spiky_values(void)
{
    float *values = ARRAY(float, NX *NY *NZ);
    for (int cell = 0; cell < NX * NY * NZ; cell++)
        values[cell] = random_below(600) ? (float)random_in(-0.005, 0.015) : random_below(3) ? 50.0f : -3.0f;
    return values;
}

/* The field as the manual defines it. */
static double field_at(const float *values, const double point[3])
{
    const int cells[3] = {NX, NY, NZ};
    double within[3], beyond_squared = 0, value = 0;
    for (int axis = 0; axis < 3; axis++) {
        double index = point[axis] / VOXEL_SIZE + 0.5 * (cells[axis] - 1);
        within[axis] = fmin(fmax(index, 0), cells[axis] - 1);
        beyond_squared += pow((index - within[axis]) * VOXEL_SIZE, 2);
    }
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        int cell = 0;
        for (int axis = 0; axis < 3; axis++) {
            int index = (int)fmin(within[axis], cells[axis] - 2) + (corner >> axis & 1);
            weight *= 1 - fabs(within[axis] - index);
            cell = cell * cells[axis] + index;
        }
        value += weight * values[cell];
    }
    return value > 0 ? sqrt(beyond_squared + value * value) : sqrt(beyond_squared) + value;
}

Test(voxel_bounds, hold_near_a_move_and_close_in_as_it_shrinks)
{
    const float *values = spiky_values();
    TestScene scene = scene_of(voxel_obstacle(NX, NY, NZ, VOXEL_SIZE, values));
    LwDevice *cpu = cpu_with_threads(1);
    LwWorld *world = scene_world(cpu, &scene);
    const EnvParams *env = env_params(world, world->envs.items);
    const ObstacleProxy *proxy = AT_OFFSET(const ObstacleProxy, env, env->tables[CHECKER_VOXEL].proxies);
    for (int trial = 0; trial < 4000; trial++) {
        float size = (float)pow(10, random_in(-6, 0)), move[3];
        const float start[3] = {(float)random_in(-0.8, 0.8), (float)random_in(-0.25, 0.25),
                                (float)random_in(-0.1, 0.1)};
        random_point(move, size);
        float spread = size * (float)random_in(0, 0.5);
        LocalBounds bounds = voxel_bounds_along(proxy, vec3_of(float3_at(start)), vec3_of(float3_at(move)), spread);
        for (int sample = 0; sample < 30; sample++) {
            double time = random_in(0, 1), on[3], off[3];
            float offset[3];
            random_point(offset, spread / sqrt(3));
            for (int axis = 0; axis < 3; axis++)
                off[axis] = (on[axis] = start[axis] + time * move[axis]) + offset[axis];
            double value = field_at(values, off), rounding = 2e-7 * bounds.lipschitz;
            cr_assert(bounds.least <= value + rounding, "trial %d: %g is under the bound %g", trial, value,
                      bounds.least);
            cr_assert(fabs(value - field_at(values, on)) <= bounds.lipschitz * float3_length(float3_at(offset)) + 1e-9);
            if (size < 1e-5 && value > -0.005 && value < 0.015)
                cr_assert(bounds.least > value - 0.01, "trial %d: %g is loose for %g", trial, bounds.least, value);
        }
    }
    lw_world_release(world);
    lw_device_release(cpu);
}

Test(voxel_bounds, a_huge_cell_does_not_blur_its_neighbours)
{
    /* Along x: a huge cell, then one of -0.01. The field is continued from the second, 0.015 m before the point. */
    const float values[] = {1e9f, -0.01f};
    TestScene scene = scene_of(voxel_obstacle(2, 1, 1, VOXEL_SIZE, values));
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        NEAR(distance_at(world, 0.025f, 0, 0), 0.005, ACCURACY);
        lw_world_release(world);
    }
}
