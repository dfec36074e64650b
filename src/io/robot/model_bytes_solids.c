/* A model's solids as bytes. Up to version 2 they held only the names of mesh files; now they hold the triangles. */
#include "io/robot/archive.h"
#include "io/robot/readers.h"

LwStatus pass_solid_of_version_1(Archive *archive, LwModel *model, size_t i, LwError *error)
{
    (void)i;
    Pose origin = POSE_IDENTITY;
    float size[3] = {0};
    ModelSolid solid = {pass_index(archive, 0, model->links.count)};
    LwKind kind = (LwKind)pass_index(archive, 0, LW_MESH + 1);
    PASS(archive, origin);
    PASS(archive, size);
    solid.file = pass_text(archive, NULL);
    archive->damaged |= (kind == LW_MESH) != (solid.file != NULL);
    solid.def = urdf_shape(kind, origin, size);
    return has_read(archive) ? model_add_solid(model, solid, error) : LW_OK;
}

/* The first solid with this solid's mesh. */
static size_t first_with_mesh(const LwModel *model, size_t index)
{
    size_t first = 0;
    while (model->solids.items[first].def.mesh != model->solids.items[index].def.mesh)
        first++;
    return first;
}

/* When reading, the caller releases *mesh. */
static LwStatus pass_triangles(Archive *archive, LwMesh **mesh, LwError *error)
{
    LwMeshInfo info = archive->from ? (LwMeshInfo){0} : *lw_mesh_info(*mesh);
    size_t vertices = (size_t)pass_index(archive, (size_t)info.vertex_count, INT32_MAX),
           faces = (size_t)pass_index(archive, (size_t)info.face_count, INT32_MAX), row = sizeof(float[3]);
    if (!archive->from) {
        pass_bytes(archive, (void *)info.vertices, vertices * row);
        pass_bytes(archive, (void *)info.faces, faces * row);
        return LW_OK;
    }
    if (!has_left(archive, (vertices + faces) * row))
        return LW_OK;
    char *aligned = NEW_ARRAY(char, (vertices + faces) * row);
    if (!aligned)
        return FAIL_MEMORY(error);
    pass_bytes(archive, aligned, (vertices + faces) * row);
    LwError problem;
    *mesh = lw_mesh_create(LW_DEF(LwMeshDef, (const float *)aligned, (const int32_t *)(aligned + vertices * row),
                                  (int64_t)vertices, (int64_t)faces),
                           &problem);
    free(aligned);
    archive->damaged |= !*mesh;
    return !*mesh && problem.status == LW_ERROR_MEMORY ? FAIL_MEMORY(error) : LW_OK;
}

/* Each mesh is written once, with the first solid that has it. When reading, the caller releases *mesh. */
static LwStatus pass_mesh(Archive *archive, const LwModel *model, size_t i, LwMesh **mesh, LwError *error)
{
    if (!pass_index(archive, *mesh != NULL, 2))
        return LW_OK;
    size_t first = (size_t)pass_index(archive, archive->from ? 0 : first_with_mesh(model, i), i + 1);
    if (first == i)
        return pass_triangles(archive, mesh, error);
    if (has_read(archive) && model->solids.items[first].def.mesh)
        *mesh = lw_mesh_retain(model->solids.items[first].def.mesh);
    return LW_OK;
}

LwStatus pass_solid(Archive *archive, LwModel *model, size_t i, LwError *error)
{
    ModelSolid solid = archive->from ? (ModelSolid){0} : model->solids.items[i];
    LwObstacleDef *def = &solid.def;
    solid.link = pass_index(archive, (size_t)solid.link, model->links.count);
    solid.part = pass_index(archive, (size_t)solid.part, MOST_LINKS);
    PASS(archive, solid.not_type);
    PASS(archive, solid.not_affinity);
    solid.file = pass_text(archive, solid.file);
    def->name = pass_text(archive, (char *)def->name);
    PASS(archive, def->kind);
    PASS(archive, def->pose);
    PASS(archive, def->radius);
    PASS(archive, def->height);
    float *triples[] = {def->dims, def->base, def->tip, def->scale, def->radii};
    for (size_t n = 0; n < COUNT_OF(triples); n++)
        pass_bytes(archive, triples[n], sizeof(float[3]));
    archive->damaged |= solid.file && def->kind != LW_MESH && def->kind != LW_CONVEX_HULL;
    TRY(pass_mesh(archive, model, i, &def->mesh, error));
    LwStatus status = has_read(archive) ? model_add_solid(model, solid, error) : LW_OK;
    if (archive->from)
        lw_mesh_release(def->mesh);
    return status;
}

LwStatus pass_solid_pair(Archive *archive, LwModel *model, size_t i, LwError *error)
{
    LinkPair pair = archive->from ? (LinkPair){0} : model->solid_pairs.items[i];
    pair.a = pass_index(archive, (size_t)pair.a, model->solids.count);
    pair.b = pass_index(archive, (size_t)pair.b, model->solids.count);
    return !has_read(archive) || LIST_PUSH(&model->solid_pairs, pair) ? LW_OK : FAIL_MEMORY(error);
}
