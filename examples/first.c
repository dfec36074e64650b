/* How far are three spheres from a shelf, and which way is out? Run it from the repository's root. */
#include <leeway/leeway.h>
#include <stdio.h>

int main(void)
{
    const float spheres[] = {0.3f, 0.0f, 0.5f, 0.05f, 0.68f, 0.05f, 0.38f, 0.03f, 0.7f, 0.0f, 0.62f, 0.04f};
    LwError error;
    LwDevice *device = lw_device_create(NULL, &error); /* a GPU if there is one */
    LwWorld *world = lw_world_load(device, "data/shelf.json", &error);
    LwCollisionBuffer *buffer = lw_buffer_create(world, LW_DEF(LwBufferDef, .spheres = spheres, .batch = 3), &error);
    LwStatus status = lw_query_distance(world, buffer, NULL, &error);

    if (status != LW_OK)
        fprintf(stderr, "%s\n", error.message);
    for (int i = 0; status == LW_OK && i < 3; i++) {
        const LwOutput *out = lw_buffer_output(buffer, LW_CHECKER_COMBINED);
        const float *away = &out->gradient[3 * i];
        printf("%+.3f m from obstacle %d; away is (%.2f, %.2f, %.2f)\n", out->value[i], out->obstacle[i], away[0],
               away[1], away[2]);
    }
    lw_buffer_release(buffer);
    lw_world_release(world);
    lw_device_release(device);
    return status != LW_OK;
}
