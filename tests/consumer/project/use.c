/* A ball of radius 0.25, 1 m above the centre of a unit cube, clears it by 0.25. This is both C and C++. */
#include <leeway/leeway.h>
#include <stdio.h>

int main(void)
{
    const float ball[] = {0.0f, 0.0f, 1.0f, 0.25f};
    LwError error;
    LwDevice *device = lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu"), &error);
    LwWorld *world = lw_world_create(device, NULL, &error);
    lw_obstacle_add(world, 0, LW_DEF(LwObstacleDef, .kind = LW_CUBOID, .dims = {1.0f, 1.0f, 1.0f}), &error);
    lw_world_commit(world, &error);
    LwCollisionBuffer *buffer = lw_buffer_create(world, LW_DEF(LwBufferDef, .spheres = ball, .batch = 1), &error);
    float clearance = -1.0f;
    if (lw_query_distance(world, buffer, NULL, &error) == LW_OK)
        clearance = lw_buffer_output(buffer, LW_CHECKER_COMBINED)->value[0];
    else
        fprintf(stderr, "%s\n", error.message);
    printf("leeway %s: %g m\n", lw_version(), clearance);
    lw_buffer_release(buffer);
    lw_world_release(world);
    lw_device_release(device);
    return clearance > 0.2499f && clearance < 0.2501f ? 0 : 1;
}
