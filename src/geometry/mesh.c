#include "geometry/mesh.h"

#include "base/def.h"
#include "geometry/bvh.h"
#include "geometry/sets.h"

/* A cell costs about as much to fill as two triangles do to build. */
static size_t cells_for(size_t faces)
{
    const size_t fewest = 256, most = 16384;
    return faces / 2 < fewest ? fewest : faces / 2 < most ? faces / 2 : most;
}

Aabb surface_box(const Surface *surface)
{
    Aabb box = aabb_empty();
    for (size_t i = 0; i < surface->vertex_count; i++)
        box = aabb_join(box, (Aabb){surface->vertices[i], surface->vertices[i]});
    return box;
}

/* One vertex of each connected piece, relative to `centre`. */
static bool find_pieces(const Surface *surface, Float3 centre, PointBlocks *blocks)
{
    SetLink *pieces = sets_create(surface->vertex_count);
    bool ok = pieces;
    for (const Face *face = surface->faces; ok && face < surface->faces + surface->face_count; face++) {
        sets_join(pieces, (uint32_t)face->a, (uint32_t)face->b, false);
        sets_join(pieces, (uint32_t)face->a, (uint32_t)face->c, false);
    }
    size_t count = 0;
    for (size_t i = 0; ok && i < surface->face_count; i++) {
        uint32_t root = set_root(pieces, (uint32_t)surface->faces[i].a).parent;
        if (pieces[root].turned) /* on a root, this bit is free to mark the pieces that are listed */
            continue;
        pieces[root].turned = 1;
        ok = count % BVH_WIDTH || LIST_PUSH(blocks, (PointBlock){0});
        if (ok)
            point_block_fill(blocks->items + blocks->count - 1, count++ % BVH_WIDTH,
                             float3_sub(surface->vertices[root], centre));
    }
    free(pieces);
    return ok;
}

/* What is worked out before a mesh's Params can be sized. */
typedef struct MeshParts {
    Split split;
    Edges boundary;
    PointBlocks pieces;
} MeshParts;

static MeshParams *pack_parts(const Surface *surface, size_t cells, MeshParts *parts, LwMeshInfo *info)
{
    Split *split = &parts->split;
    Edges *boundary = &parts->boundary;
    Aabb box = surface_box(surface);
    Float3 centre = aabb_centre(box);
    if (!split_build(surface, centre, split) || !boundary_find(surface, boundary) ||
        !find_pieces(surface, centre, &parts->pieces))
        return NULL;
    size_t boundary_blocks = boundary->count ? boundary_write(surface, centre, boundary, NULL) : 0;
    if (boundary->count && !boundary_blocks)
        return NULL;

    Float3 half_size = float3_max(float3_sub(box.high, centre), float3_sub(centre, box.low));
    MeshParams head = {.grid = grid_for(half_size, cells), .centre = centre};
    size_t bytes = sizeof head + bvh_write(split, NULL) * sizeof(BvhBlock);
    head.boundary = boundary_blocks ? take_room(&bytes, boundary_blocks * sizeof(BvhBlock)) : 0;
    head.cells = take_room(&bytes, (size_t)head.grid.nx * head.grid.ny * head.grid.nz * sizeof(GridCell));
    head.edge_blocks = boundary->count <= MOST_LISTED_EDGES ? round_up(boundary->count, BVH_WIDTH) / BVH_WIDTH : 0;
    head.edges = take_room(&bytes, head.edge_blocks * sizeof(EdgeBlock));
    head.piece_blocks = (uint32_t)parts->pieces.count;
    head.pieces = take_room(&bytes, head.piece_blocks * sizeof(PointBlock));
    head.faces = take_room(&bytes, surface->face_count * sizeof(Face));
    head.vertices = take_room(&bytes, surface->vertex_count * sizeof(Float3));
    MeshParams *params = allocate_aligned(bytes);
    if (!params)
        return NULL;
    memset(AT_OFFSET(char, params, head.cells), 0, bytes - head.cells);
    *params = head;
    bvh_write(split, (BvhBlock *)(params + 1));
    memcpy(AT_OFFSET(char, params, head.pieces), parts->pieces.items, head.piece_blocks * sizeof(PointBlock));
    if (head.edge_blocks)
        boundary_list(surface, centre, boundary, AT_OFFSET(EdgeBlock, params, head.edges));
    if (boundary_blocks && !boundary_write(surface, centre, boundary, AT_OFFSET(BvhBlock, params, head.boundary))) {
        free(params);
        return NULL;
    }
    *info = (LwMeshInfo){
        .size = sizeof *info,
        .vertices =
            memcpy(AT_OFFSET(char, params, head.vertices), surface->vertices, surface->vertex_count * sizeof(Float3)),
        .faces = memcpy(AT_OFFSET(char, params, head.faces), surface->faces, surface->face_count * sizeof(Face)),
        .vertex_count = (int64_t)surface->vertex_count,
        .face_count = (int64_t)surface->face_count,
        .boundary_edge_count = (int64_t)boundary->count,
        .bytes = (int64_t)bytes,
        .low = {box.low.x, box.low.y, box.low.z},
        .high = {box.high.x, box.high.y, box.high.z}};
    return params;
}

MeshParams *surface_pack(const Surface *surface, size_t cells, LwMeshInfo *info)
{
    MeshParts parts = {0};
    MeshParams *params = pack_parts(surface, cells, &parts, info);
    split_free(&parts.split);
    free(parts.boundary.items);
    free(parts.pieces.items);
    return params;
}

LwStatus mesh_finish(Surface *surface, bool ready, size_t extra_floats, LwMesh **result, LwError *error)
{
    LwMesh *mesh = ready ? calloc(1, sizeof *mesh + extra_floats * sizeof(float)) : NULL;
    if (mesh)
        mesh->params = surface_pack(surface, cells_for(surface->face_count), &mesh->info);
    surface_free(surface);
    if (!mesh || !mesh->params) {
        free(mesh);
        return FAIL_MEMORY(error);
    }
    grid_fill(mesh->params);
    mesh->bulk =
        (Bulk){1, mesh->params, (size_t)mesh->info.bytes, NULL, mesh->params->centre, mesh->params->grid.half_size};
    *result = mesh;
    return LW_OK;
}

static LwStatus check_corners(const LwMeshDef *def, LwError *error)
{
    for (int64_t corner = 0; corner < 3 * def->face_count; corner++) {
        int64_t index = def->faces ? def->faces[corner] : corner;
        if (index < 0 || index >= def->vertex_count)
            return FAIL_ARGUMENT(error, "face %lld uses vertex %lld, but the vertices are numbered 0 to %lld",
                                 (long long)corner / 3, (long long)index, (long long)def->vertex_count - 1);
        const float *v = def->vertices + 3 * index;
        if (!(fabsf(v[0]) + fabsf(v[1]) + fabsf(v[2]) < LARGEST_COORDINATE))
            return FAIL_ARGUMENT(error,
                                 "face %lld has a vertex at (%g, %g, %g); coordinates must be finite and under 1e9",
                                 (long long)corner / 3, v[0], v[1], v[2]);
    }
    return LW_OK;
}

LwStatus mesh_create(const LwMeshDef *given, LwMesh **mesh, LwError *error)
{
    LwMeshDef def = *given;
    TRY(check_counted("vertices", def.vertices, "vertex_count", def.vertex_count, error));
    if (def.faces || (def.face_count && def.face_count != def.vertex_count / 3))
        TRY(check_counted("faces", def.faces, "face_count", def.face_count, error));
    if (!def.faces && def.vertex_count % 3)
        return FAIL_ARGUMENT(error, "without faces, the number of vertices must be a multiple of 3, not %lld",
                             (long long)def.vertex_count);
    if (!def.faces)
        def.face_count = def.vertex_count / 3;
    if (!def.vertices)
        return FAIL_ARGUMENT(error, "the mesh has no triangles");
    if (def.face_count > MOST_FACES)
        return FAIL_ARGUMENT(error, "the mesh has %lld triangles; the most is %d", (long long)def.face_count,
                             MOST_FACES);
    TRY(check_corners(&def, error));
    Surface surface = {0};
    return mesh_finish(&surface, surface_weld(&def, &surface) && surface_orient(&surface), 0, mesh, error);
}

LwStatus mesh_stretch(const LwMesh *original, Float3 factors, LwMesh **mesh, LwError *error)
{
    const LwMeshInfo *info = &original->info;
    Surface surface = {NEW_ARRAY(Float3, info->vertex_count), NEW_ARRAY(Face, info->face_count),
                       (size_t)info->vertex_count, (size_t)info->face_count};
    bool ready = surface.vertices && surface.faces;
    for (size_t i = 0; ready && i < surface.vertex_count; i++) {
        const float *v = info->vertices + 3 * i;
        surface.vertices[i] = float3_of(v[0] * factors.x, v[1] * factors.y, v[2] * factors.z);
    }
    bool mirrored = (factors.x < 0.0f) ^ (factors.y < 0.0f) ^ (factors.z < 0.0f);
    for (size_t i = 0; ready && i < surface.face_count; i++) {
        Face face = ((const Face *)info->faces)[i];
        surface.faces[i] = mirrored ? face_turned(face) : face;
    }
    return mesh_finish(&surface, ready, 0, mesh, error);
}

LwMesh *lw_mesh_create(const LwMeshDef *given, LwError *error)
{
    LwMeshDef def;
    LwMesh *mesh = NULL;
    LwStatus status = DEF_READ(LwMeshDef, &def, given, error);
    if (status == LW_OK)
        status = mesh_create(&def, &mesh, error);
    return handle_or_null(status, mesh, error);
}

LwMesh *lw_mesh_retain(LwMesh *mesh)
{
    return mesh ? (LwMesh *)bulk_retain(&mesh->bulk) : NULL;
}

void lw_mesh_release(LwMesh *mesh)
{
    bulk_release((Bulk *)mesh);
}

const LwMeshInfo *lw_mesh_info(const LwMesh *mesh)
{
    return mesh ? &mesh->info : NULL;
}
