/* Samples an environment into a grid, a slab at a time. */
#include "base/def.h"
#include "base/pose.h"
#include "world/kinds.h"
#include "world/world.h"

enum { SLAB_CELLS = 1 << 20 };

static LwStatus bake_slabs(const LwWorld *world, const LwBakeDef *def, float *spheres, LwCollisionBuffer *buffer,
                           LwError *error)
{
    Pose pose = pose_from_floats(def->pose);
    double size = def->voxel_size,
           diagonal = size * sqrt((double)def->nx * def->nx + (double)def->ny * def->ny + (double)def->nz * def->nz);
    int64_t cells = (int64_t)def->nx * def->ny * def->nz;
    for (int64_t first = 0; first < cells; first += SLAB_CELLS) {
        int64_t count = cells - first < SLAB_CELLS ? cells - first : SLAB_CELLS;
        for (int64_t cell = first; cell < first + count; cell++) {
            int64_t i = cell / def->nz / def->ny, j = cell / def->nz % def->ny, k = cell % def->nz;
            Pose at = pose_times(pose, pose_at(size * ((double)i - 0.5 * (def->nx - 1)),
                                               size * ((double)j - 0.5 * (def->ny - 1)),
                                               size * ((double)k - 0.5 * (def->nz - 1))));
            memcpy(spheres + 4 * (cell - first), (float[4]){(float)at.x, (float)at.y, (float)at.z, 0.0f},
                   4 * sizeof(float));
        }
        LwOutput out = {sizeof out, def->values + first, .omit = LW_OMIT_GRADIENT | LW_OMIT_OBSTACLE};
        TRY(lw_buffer_bind(buffer,
                           LW_DEF(LwBufferDef, .spheres = spheres, .batch = 1, .sphere_count = count,
                                  .batch_env_idx = &def->env, .out_buffer = &out),
                           error));
        TRY(lw_query_distance(
            world, buffer,
            LW_DEF(LwQueryDef, .max_distance = (float)(def->max_distance != 0.0 ? def->max_distance : diagonal)),
            error));
    }
    return LW_OK;
}

LwStatus lw_world_bake(const LwWorld *world, const LwBakeDef *given, LwError *error)
{
    LwBakeDef def;
    if (!world)
        return fail_missing(error, "the world");
    TRY(DEF_READ(LwBakeDef, &def, given, error));
    TRY(world_check_env(world, def.env, error));
    if (def.env >= world->header.env_count)
        return FAIL_ARGUMENT(error, "environment %d has not been committed; call lw_world_commit first", def.env);
    if (!def.values || def.nx < 1 || def.ny < 1 || def.nz < 1 || (double)def.nx * def.ny * def.nz > INT32_MAX)
        return FAIL_ARGUMENT(error, "the grid is %d x %d x %d; give values for 1 to 2^31 cells", def.nx, def.ny,
                             def.nz);
    if (!(def.voxel_size > 0.0f && def.voxel_size <= 1e6f && def.max_distance >= 0.0))
        return FAIL_ARGUMENT(error, "voxel_size must be positive and finite, and max_distance must not be negative");
    float pose[7];
    pose_to_floats(pose_from_floats(def.pose), pose);
    TRY(check_pose(pose, error));

    size_t cells = (size_t)def.nx * (size_t)def.ny * (size_t)def.nz;
    float *spheres = allocate_aligned(4 * sizeof(float) * (cells < SLAB_CELLS ? cells : SLAB_CELLS));
    LwCollisionBuffer *buffer = spheres ? lw_buffer_create(world, NULL, NULL) : NULL;
    LwStatus status = buffer ? bake_slabs(world, &def, spheres, buffer, error) : FAIL_MEMORY(error);
    lw_buffer_release(buffer);
    free(spheres);
    return status;
}
