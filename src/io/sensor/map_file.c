#include "io/sensor/map_file.h"

#include "base/atomic_file.h"
#include "base/hash.h"
#include "io/text/load_context.h"
#include "map/map.h"

#define MAP_MAGIC "LEEWAYMP"
enum { MAP_FILE_VERSION = 1 };

/* The cells follow it, a byte each, as the kernels keep them. */
typedef struct MapHeader {
    char magic[8];
    uint32_t version;
    int32_t nx, ny, nz;
    float voxel_size, pose[7], max_distance;
    int32_t frames_to_clear;
    uint32_t flags, unused;
    uint64_t checksum; /* of all before it, and of the cells */
} MapHeader;

static_assert(sizeof(MapHeader) == 80 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "this is the file's layout");

static uint64_t checksum_of(const MapHeader *header, const void *cells, size_t count)
{
    return hash_bytes(hash_bytes(0, header, offsetof(MapHeader, checksum)), cells, count);
}

static LwStatus write_map(LwMap *map, const char *path, uint8_t *cells, LwError *error)
{
    TRY(map_copy_cells(map, cells, error));
    const LwMapDef *def = &map->info;
    MapHeader header = {MAP_MAGIC,
                        MAP_FILE_VERSION,
                        def->nx,
                        def->ny,
                        def->nz,
                        def->voxel_size,
                        .max_distance = def->max_distance,
                        .frames_to_clear = def->frames_to_clear,
                        .flags = def->flags};
    memcpy(header.pose, def->pose, sizeof header.pose);
    header.checksum = checksum_of(&header, cells, map_cell_count(map));
    AtomicFile pending = {0};
    LwStatus status = atomic_file_open(path, &pending, error);
    if (status != LW_OK) {
        atomic_file_close(&pending);
        return status;
    }
    fwrite(&header, sizeof header, 1, pending.stream);
    fwrite(cells, 1, map_cell_count(map), pending.stream);
    return atomic_file_complete(&pending, error);
}

LwStatus lw_map_save(LwMap *map, const char *path, LwError *error)
{
    if (!map || !path)
        return fail_missing(error, map ? "the path" : "the map");
    uint8_t *cells = malloc(map_cell_count(map));
    LwStatus status = cells ? write_map(map, path, cells, error) : FAIL_MEMORY(error);
    free(cells);
    return status;
}

LwStatus map_parse(LwDevice *device, const File *file, LwMap **map, LwError *error)
{
    MapHeader header;
    if (!file_starts_with(file, MAP_MAGIC))
        return FAIL_INPUT(error, "is not a map that leeway saved");
    if (file->size < sizeof header)
        return FAIL_INPUT(error, "is cut short in its header");
    memcpy(&header, file->data, sizeof header);
    if (header.version != MAP_FILE_VERSION)
        return FAIL_INPUT(error, "is a map of version %u, and leeway %s reads version %d", header.version, lw_version(),
                          MAP_FILE_VERSION);
    LwMapDef def = {sizeof def,
                    header.nx,
                    header.ny,
                    header.nz,
                    header.voxel_size,
                    .max_distance = header.max_distance,
                    .frames_to_clear = header.frames_to_clear,
                    .flags = header.flags};
    memcpy(def.pose, header.pose, sizeof def.pose);
    TRY(as_input_error(map_check_def(&def, error), error));
    const char *cells = file->data + sizeof header;
    size_t count = (size_t)def.nx * (size_t)def.ny * (size_t)def.nz;
    if (file->size - sizeof header != count)
        return FAIL_INPUT(error, "has %zu cells, but its header says %d x %d x %d", file->size - sizeof header, def.nx,
                          def.ny, def.nz);
    if (header.checksum != checksum_of(&header, cells, count))
        return FAIL_INPUT(error, "is damaged: its checksum is wrong");
    return map_create(device, &def, (const uint8_t *)cells, map, error);
}

LwMap *lw_map_load(LwDevice *device, const char *path, LwError *error)
{
    if (!device || !path)
        return handle_or_null(fail_missing(error, device ? "the path" : "the device"), NULL, error);
    LwMap *map = NULL;
    File file = {0};
    LwStatus status = file_open(path, MESH_FILE_LIMIT, &file, error);
    if (status == LW_OK)
        status = map_parse(device, &file, &map, error);
    file_close(&file);
    if (status != LW_OK)
        error_add_place(error, "%s", path);
    return handle_or_null(status, map, error);
}
