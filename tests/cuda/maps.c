/* The order of a map's updates and of queries on other streams. */
#include "fixture.h"

/* A map around the probe, with a frame in device memory that measures the probe's centre. */
typedef struct Watched {
    Scene scene;
    LwMap *map;
    LwFrameDef frame;
} Watched;

#define EMPTY_MAP_DISTANCE 0.2f

static Watched watched_open(void)
{
    Scene scene = scene_open();
    LwMap *map = present(lw_map_create(scene.device,
                                       LW_DEF(LwMapDef, .nx = 4, .ny = 4, .nz = 4, .voxel_size = 0.1f,
                                              .pose = {2, 0, 0}, .flags = LW_MAP_UNOBSERVED_FREE),
                                       &failure));
    cr_assert(lw_obstacle_add_map(scene.world, 0, map, NULL, &failure) >= 0, "%s", failure.message);
    OK(lw_world_commit(scene.world, &failure));
    return (Watched){scene,
                     map,
                     {sizeof(LwFrameDef), .points = scene.sphere, .point_count = 1, .ray_gap = 0.001f,
                      .memory = LW_MEMORY_DEVICE, .stream = new_stream(cudaStreamNonBlocking)}};
}

static void watched_close(Watched *watched)
{
    lw_map_release(watched->map);
    scene_close(&watched->scene);
}

Test(maps, query_on_another_stream_comes_after_an_update)
{
    Watched watched = watched_open();
    OK(lw_map_add_frame(watched.map, &watched.frame, &failure));
    OK(scene_launch(&watched.scene));
    CUDA(cudaStreamSynchronize(watched.scene.stream));
    cr_expect_lt(scene_distance(&watched.scene), 0);
    watched_close(&watched);
}

Test(maps, update_comes_after_a_query_on_another_stream)
{
    Watched watched = watched_open();
    OK(scene_launch(&watched.scene));
    OK(lw_map_add_frame(watched.map, &watched.frame, &failure));
    CUDA(cudaStreamSynchronize(watched.frame.stream));
    EXPECT_NEAR(scene_distance(&watched.scene), EMPTY_MAP_DISTANCE);
    watched_close(&watched);
}

Test(maps, update_and_query_are_captured_as_kernels_alone)
{
    Watched watched = watched_open();
    watched.frame.stream = watched.scene.stream;
    begin_capture(watched.scene.stream);
    OK(lw_map_add_frame(watched.map, &watched.frame, &failure));
    OK(scene_launch(&watched.scene));
    cr_expect_eq(lw_map_add_frame(watched.map, LW_DEF(LwFrameDef, .stream = watched.scene.stream), &failure),
                 LW_ERROR_ARGUMENT);
    cudaGraphExec_t graph = end_capture(watched.scene.stream);
    EXPECT_NEAR(distance_from_host(watched.scene.world), EMPTY_MAP_DISTANCE);
    cr_expect_lt(scene_replay(&watched.scene, graph), 0);
    watched_close(&watched);
}
