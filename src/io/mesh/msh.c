/* MuJoCo's binary mesh format: four counts, then vertices, normals, texture coordinates and faces. */
#include "io/mesh/soup.h"

LwStatus msh_read(File *file, Soup *soup, LwError *error)
{
    struct {
        uint32_t vertices, normals, texture_coordinates, faces;
    } counts = {0};
    if (file->size >= sizeof counts)
        memcpy(&counts, file->data, sizeof counts);
    size_t vertex_bytes = counts.vertices * sizeof(Float3), face_bytes = counts.faces * sizeof(Face),
           look_bytes = counts.normals * sizeof(Float3) + counts.texture_coordinates * sizeof(float[2]);
    if (!counts.vertices || file->size != sizeof counts + vertex_bytes + look_bytes + face_bytes)
        return FAIL_INPUT(error, "its size does not match the counts in its header; it is cut short, or is not in "
                                 "MuJoCo's MSH format (Gmsh's is not read)");
    TRY(soup_reserve_faces(soup, counts.faces, error));
    if (!LIST_RESERVE(&soup->vertices, counts.vertices))
        return FAIL_MEMORY(error);
    memcpy(soup->vertices.items, file->data + sizeof counts, vertex_bytes);
    soup->vertices.count = counts.vertices;
    for (const char *at = file->data + file->size - face_bytes; at < file->data + file->size; at += sizeof(Face)) {
        int32_t corners[3];
        memcpy(corners, at, sizeof corners);
        for (int i = 0; i < 3; i++)
            if ((uint32_t)corners[i] >= counts.vertices)
                return FAIL_INPUT(error, "a face uses vertex %d, but there are %u", corners[i], counts.vertices);
        TRY(soup_add_polygon(soup, corners, 3, error));
    }
    return LW_OK;
}
