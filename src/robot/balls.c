#include "robot/balls.h"

/* Steps toward the farthest sphere, by less each time, close in on the smallest ball. */
Float4 ball_around(const Float4 *spheres, size_t count)
{
    enum { STEPS = 200 };
    Float4 best = {0.0f, 0.0f, 0.0f, INFINITY};
    Float3 centre = float4_xyz(spheres[0]);
    for (int step = 0; step < STEPS; step++) {
        const Float4 *farthest = spheres;
        float radius = 0.0f;
        for (const Float4 *sphere = spheres; sphere < spheres + count; sphere++) {
            float reach = float3_length(float3_sub(float4_xyz(*sphere), centre)) + sphere->w;
            farthest = reach > radius ? sphere : farthest;
            radius = larger(reach, radius);
        }
        best = radius < best.w ? (Float4){centre.x, centre.y, centre.z, radius} : best;
        centre = float3_step(centre, float3_sub(float4_xyz(*farthest), centre), 1.0f / (float)(step + 2));
    }
    return best;
}

void split_spheres(const Float4 *spheres, Ranked *members, size_t count, size_t rank)
{
    Aabb box = aabb_empty();
    for (size_t i = 0; i < count; i++) {
        Float3 centre = float4_xyz(spheres[members[i].index]);
        box = aabb_join(box, (Aabb){centre, centre});
    }
    Float3 extent = aabb_size(box);
    float longest = float3_largest(extent);
    for (size_t i = 0; i < count; i++) {
        Float4 sphere = spheres[members[i].index];
        members[i].key = extent.x == longest ? sphere.x : extent.y == longest ? sphere.y : sphere.z;
    }
    select_rank(members, count, rank);
}
