/* The parsers of maps. */
#include "base/hash.h"
#include "io/sensor/map_file.h"
#include "io/sensor/octomap.h"
#include "targets.h"

/* A few bytes can describe a surface that takes seconds to build, so the limit here is lower than the library's. */
LwStatus parse_octomap(File *file, LwError *error)
{
    LwMesh *mesh = NULL;
    LwStatus status = octomap_parse(file, 4000, &mesh, error);
    lw_mesh_release(mesh);
    return status;
}

/* The checksum is put right, or no changed input would get past it. */
LwStatus parse_saved_map(File *file, LwError *error)
{
    const size_t checksum_at = 72, cells_at = 80;
    char *bytes = malloc(file->size + !file->size);
    if (!bytes)
        return FAIL_MEMORY(error);
    memcpy(bytes, file->data, file->size);
    if (file->size >= cells_at) {
        uint64_t checksum = hash_bytes(hash_bytes(0, bytes, checksum_at), bytes + cells_at, file->size - cells_at);
        memcpy(bytes + checksum_at, &checksum, sizeof checksum);
    }
    LwDevice *device = lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu", .threads = 1), NULL);
    LwMap *map = NULL;
    LwStatus status = map_parse(device, &(File){bytes, file->size, FILE_BORROWED}, &map, error);
    lw_map_release(map);
    lw_device_release(device);
    free(bytes);
    return status;
}
