#include "cli/map_files.h"

#include "base/file.h"
#include "cli/cli.h"
#include "cli/field_files.h"

static LwStatus write_files(LwMap *map, const char *folder, const Field *field, AtomicFile pending_files[2],
                            LwError *error)
{
    TRY(lw_voxels_get(lw_map_field(map), field->values, error));
    TRY(field_write(folder, field, pending_files, error));
    char *path = text_format("%s/map.lwmap", folder);
    LwStatus status = path ? lw_map_save(map, path, error) : FAIL_MEMORY(error);
    free(path);
    return status == LW_OK ? field_publish(pending_files, error) : status;
}

/* `cells` is scratch. */
static LwStatus describe(LwMap *map, uint8_t *cells, LwError *error)
{
    const LwMapDef *grid = lw_map_info(map);
    LwMapCounts counts = {.size = sizeof counts};
    TRY(lw_map_get_counts(map, &counts, error));
    TRY(lw_map_get_cells(map, cells, error));
    size_t of_kind[3] = {0};
    for (size_t cell = 0; cell < (size_t)grid->nx * (size_t)grid->ny * (size_t)grid->nz; cell++)
        of_kind[cells[cell]]++;
    printf("%lld frames: %lld points fused, %lld on the robot, %lld outside the grid\n", (long long)counts.frames,
           (long long)counts.points_fused, (long long)counts.points_excluded, (long long)counts.points_outside);
    printf("cells: %zu occupied, %zu free, %zu unobserved, which count as %s\n", of_kind[LW_CELL_OCCUPIED],
           of_kind[LW_CELL_FREE], of_kind[LW_CELL_UNOBSERVED], grid->flags & LW_MAP_UNOBSERVED_FREE ? "free" : "solid");
    puts("wrote field.npy, field.json to load it as a scene, and map.lwmap to go on from");
    if (!counts.points_fused)
        print_warning(NULL, "no measured point lies in the grid; check --centre, --depth-scale and the poses");
    return LW_OK;
}

LwStatus map_write_and_describe(LwMap *map, const char *folder, LwError *error)
{
    const LwVoxelsDef *grid = lw_voxels_info(lw_map_field(map));
    Field field = {{grid->nx, grid->ny, grid->nz}, grid->voxel_size};
    memcpy(field.pose, lw_map_info(map)->pose, sizeof field.pose);
    field.values = NEW_ARRAY(float, field_cell_count(&field));
    AtomicFile pending_files[2] = {{0}};
    LwStatus status = field.values ? write_files(map, folder, &field, pending_files, error) : FAIL_MEMORY(error);
    if (status == LW_OK)
        status = describe(map, (uint8_t *)field.values, error);
    atomic_file_close(pending_files);
    atomic_file_close(pending_files + 1);
    free(field.values);
    return status;
}
