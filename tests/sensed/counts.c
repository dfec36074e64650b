/* An array without its count, or a count without its array, would silently leave geometry out. */
#include "support/basics.h"

#define CLOUD_REFUSED(words, ...) REFUSED(lw_cloud_create(LW_DEF(LwCloudDef, __VA_ARGS__), &last_error), NULL, words)
#define MESH_REFUSED(words, ...) REFUSED(lw_mesh_create(LW_DEF(LwMeshDef, __VA_ARGS__), &last_error), NULL, words)

static const float points[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};

Test(counts, of_a_cloud_come_with_their_arrays)
{
    CLOUD_REFUSED("point_count is 0", .points = points);
    CLOUD_REFUSED("point_count is 3", .point_count = 3);
    CLOUD_REFUSED("negative", .points = points, .point_count = -1);
    CLOUD_REFUSED("exclude_count is 0", .points = points, .point_count = 3, .exclude_spheres = points);
    CLOUD_REFUSED("exclude_count is 1", .points = points, .point_count = 3, .exclude_count = 1);
    CLOUD_REFUSED("depth is NULL", .width = 3, .height = 3, .fx = 1, .fy = 1);
    CLOUD_REFUSED("positive width", .depth = points, .fx = 1, .fy = 1);
}

Test(counts, an_empty_cloud_has_neither)
{
    LwCloud *cloud = lw_cloud_create(LW_DEF(LwCloudDef, .points = NULL), &last_error);
    cr_assert(cloud && lw_cloud_info(cloud)->point_count == 0);
    lw_cloud_release(cloud);
}

Test(counts, of_a_mesh_come_with_their_arrays)
{
    const int32_t faces[] = {0, 1, 2};
    MESH_REFUSED("vertex_count is 0", .vertices = points, .faces = faces, .face_count = 1);
    MESH_REFUSED("vertex_count is 3", .vertex_count = 3, .faces = faces, .face_count = 1);
    MESH_REFUSED("face_count is 0", .vertices = points, .vertex_count = 3, .faces = faces);
    MESH_REFUSED("face_count is 4", .vertices = points, .vertex_count = 3, .face_count = 4);
}

Test(counts, of_heights_over_the_limit_are_refused_unread)
{
    const int32_t sides[] = {8193, 20000, 46400};
    for (int i = 0; i < LENGTH(sides); i++)
        REFUSED(
            lw_mesh_from_heights(
                LW_DEF(LwHeightsDef, .heights = points, .nx = sides[i], .ny = sides[i], .cell_size = 1), &last_error),
            NULL, "limit of 67108864");
}
