/* Batches whose indices or byte offsets do not fit 32 bits. */
#include "fixture.h"

#include <sys/mman.h>

/* The simulator runs only each grid's last blocks here, and pages that are never touched cost nothing. */
static void run_only_last_blocks(void)
{
#ifdef LEEWAY_SIM
    sim_settings()->last_blocks = 2;
    sim_settings()->memory_bytes = (size_t)80 << 30;
#endif
}

Test(huge, more_than_two_to_the_31_spheres_index_correctly)
{
    const int64_t per_batch = 1 << 20, batch = 2049, last = batch * per_batch - 1;
    run_only_last_blocks();
    float *spheres = NULL, *values = NULL;
    if (cudaMalloc((void **)&spheres, (size_t)(last + 1) * 16) || cudaMalloc((void **)&values, (size_t)(last + 1) * 4))
        cr_skip_test("needs 41 GB of device memory");
    Scene scene = scene_open();
    cr_assert_eq(lw_world_duplicate_env(scene.world, 0, &failure), 1);
    OK(lw_obstacle_move(scene.world, 1, 0, (float[7]){1, 0, 0, 1}, &failure));
    OK(lw_world_commit(scene.world, &failure));
    static const int32_t envs[2049] = {[2048] = 1};
    transfer(spheres + 4 * last, probe_sphere, sizeof probe_sphere);
    OK(lw_buffer_bind(
        scene.buffer,
        LW_DEF(LwBufferDef, .spheres = spheres, .batch = batch, .sphere_count = per_batch,
               .batch_env_idx = on_gpu(envs, sizeof envs), .memory = LW_MEMORY_DEVICE,
               .out_buffer = LW_DEF(LwOutput, .value = values, .omit = LW_OMIT_GRADIENT | LW_OMIT_OBSTACLE)),
        &failure));
    OK(scene_launch(&scene));
    EXPECT_NEAR(first_float(values + last), BALL_DISTANCE - 1);
    scene_close(&scene);
}

Test(huge, host_array_of_more_than_two_to_the_31_bytes_indexes_correctly)
{
    const int64_t count = ((int64_t)1 << 27) + 5;
    size_t bytes = (size_t)count * 16;
    run_only_last_blocks();
    float *spheres = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    cr_assert(spheres != MAP_FAILED);
    madvise(spheres, bytes, MADV_HUGEPAGE);
    memcpy(spheres + 4 * (count - 1), probe_sphere, sizeof probe_sphere);
    Scene scene = scene_open();
    OK(lw_buffer_bind(scene.buffer,
                      LW_DEF(LwBufferDef, .spheres = spheres, .batch = count,
                             .out_buffer = LW_DEF(LwOutput, .omit = LW_OMIT_GRADIENT | LW_OMIT_OBSTACLE)),
                      &failure));
    OK(scene_launch(&scene));
    const float *values = lw_buffer_output(scene.buffer, LW_CHECKER_COMBINED)->value;
    EXPECT_NEAR(values[count - 1], BALL_DISTANCE);
    EXPECT_NEAR(values[count - 2], -0.5f);
    scene_close(&scene);
    munmap(spheres, bytes);
}
