/* Samples an environment into a grid, a slab at a time. */
#include "base/def.h"
#include "base/pose.h"
#include "base/progress.h"
#include "world/kinds.h"
#include "world/world.h"

/* Small enough that a slab of the slowest obstacles takes a fraction of a second, so that cancelling is prompt. */
enum { SLAB_CELLS_PER_THREAD = 1 << 13, MOST_SLAB_CELLS = 1 << 20 };

static int64_t cell_count(const LwBakeDef *def)
{
    return (int64_t)def->nx * def->ny * def->nz;
}

static int64_t slab_cells(const LwWorld *world, const LwBakeDef *def)
{
    int64_t cells = (int64_t)world->device->info.threads * SLAB_CELLS_PER_THREAD;
    cells = cells && cells < MOST_SLAB_CELLS ? cells : MOST_SLAB_CELLS;
    return cells < cell_count(def) ? cells : cell_count(def);
}

/* Writes a sphere of no radius at the centre of each of `count` cells from `first` on. */
static void place_spheres(const LwBakeDef *def, int64_t first, int64_t count, float *spheres)
{
    Pose pose = pose_from_floats(def->pose);
    double size = def->voxel_size;
    for (int64_t cell = first; cell < first + count; cell++) {
        int64_t i = cell / def->nz / def->ny, j = cell / def->nz % def->ny, k = cell % def->nz;
        Pose at =
            pose_times(pose, pose_at(size * ((double)i - 0.5 * (def->nx - 1)), size * ((double)j - 0.5 * (def->ny - 1)),
                                     size * ((double)k - 0.5 * (def->nz - 1))));
        memcpy(spheres + 4 * (cell - first), (float[4]){(float)at.x, (float)at.y, (float)at.z, 0.0f},
               4 * sizeof(float));
    }
}

static LwStatus bake_slabs(const LwWorld *world, const LwBakeDef *def, float *spheres, LwCollisionBuffer *buffer,
                           LwError *error)
{
    double diagonal =
        def->voxel_size * sqrt((double)def->nx * def->nx + (double)def->ny * def->ny + (double)def->nz * def->nz);
    float max_distance = (float)(def->max_distance != 0.0 ? def->max_distance : diagonal);
    Progress progress = {def->progress, def->progress_context};
    int64_t cells = cell_count(def), slab = slab_cells(world, def);
    for (int64_t first = 0; first < cells; first += slab) {
        TRY(progress_report(&progress, (double)first / (double)cells, error));
        int64_t count = cells - first < slab ? cells - first : slab;
        place_spheres(def, first, count, spheres);
        LwOutput out = {sizeof out, def->values + first, .omit = LW_OMIT_GRADIENT | LW_OMIT_OBSTACLE};
        TRY(lw_buffer_bind(buffer,
                           LW_DEF(LwBufferDef, .spheres = spheres, .batch = 1, .sphere_count = count,
                                  .batch_env_idx = &def->env, .out_buffer = &out),
                           error));
        TRY(lw_query_distance(world, buffer, LW_DEF(LwQueryDef, .max_distance = max_distance), error));
    }
    return progress_report(&progress, 1.0, error);
}

LwStatus lw_world_bake(const LwWorld *world, const LwBakeDef *given, LwError *error)
{
    LwBakeDef def;
    if (!world)
        return fail_missing(error, "the world");
    TRY(DEF_READ(LwBakeDef, &def, given, error));
    TRY(world_check_env(world, def.env, error));
    if (def.env >= world->header.params.env_count)
        return FAIL_ARGUMENT(error, "environment %d has not been committed; call lw_world_commit first", def.env);
    if (!def.values || def.nx < 1 || def.ny < 1 || def.nz < 1 || (double)def.nx * def.ny * def.nz > INT32_MAX)
        return FAIL_ARGUMENT(error, "the grid is %d x %d x %d; give values for 1 to 2^31 cells", def.nx, def.ny,
                             def.nz);
    if (!(def.voxel_size > 0.0f && def.voxel_size <= 1e6f && def.max_distance >= 0.0))
        return FAIL_ARGUMENT(error, "voxel_size must be positive and finite, and max_distance must not be negative");
    float pose[7];
    pose_to_floats(pose_from_floats(def.pose), pose);
    TRY(check_pose(pose, error));

    float *spheres = allocate_aligned(4 * sizeof(float) * (size_t)slab_cells(world, &def));
    LwCollisionBuffer *buffer = spheres ? lw_buffer_create(world, NULL, NULL) : NULL;
    LwStatus status = buffer ? bake_slabs(world, &def, spheres, buffer, error) : FAIL_MEMORY(error);
    lw_buffer_release(buffer);
    free(spheres);
    return status;
}
