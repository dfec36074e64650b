/* A link's spheres and solids as <collision> elements. */
#include "geometry/hull.h"
#include "io/mesh/soup.h"
#include "io/robot/writers.h"

/* With the fewest digits that read back as the same floats. */
static void write_floats(FILE *stream, const char *name, const float *numbers, int count)
{
    fprintf(stream, " %s=\"", name);
    for (int i = 0; i < count; i++) {
        char text[32];
        format_float(text, numbers[i] + 0.0f);
        fprintf(stream, i ? " %s" : "%s", text);
    }
    fputc('"', stream);
}

static bool writes_solids(const LwModel *model)
{
    return !model->spheres_for_world;
}

bool urdf_has_shapes(const LwModel *model, int32_t link)
{
    for (size_t i = 0; i < model->spheres.count; i++)
        if (model->spheres.items[i].link == link && model->spheres.items[i].radius >= 0.0f)
            return true;
    for (size_t i = 0; writes_solids(model) && i < model->solids.count; i++)
        if (model->solids.items[i].link == link)
            return true;
    return false;
}

/* URDF has no convex hulls, so the hull's own triangles are written. */
static LwStatus save_mesh(const LwObstacleDef *def, const char *urdf_path, char **path, LwError *error)
{
    if (def->kind == LW_MESH)
        return stl_save_beside(&def->mesh->info, urdf_path, path, error);
    LwMesh *hull;
    TRY(hull_of_mesh(def->mesh, float3_of(1.0f, 1.0f, 1.0f), &hull, error));
    LwStatus status = stl_save_beside(&hull->info, urdf_path, path, error);
    lw_mesh_release(hull);
    return status;
}

LwStatus urdf_save_meshes(const LwModel *model, const char *urdf_path, char **paths, LwError *error)
{
    for (size_t i = 0; writes_solids(model) && i < model->solids.count; i++)
        if (model->solids.items[i].def.mesh)
            TRY(save_mesh(&model->solids.items[i].def, urdf_path, paths + i, error));
    return LW_OK;
}

/* A URDF's capsule is centred on its origin and lies along z. Returns that frame, in the capsule's own. */
static Pose capsule_frame(const LwObstacleDef *def, float *length)
{
    Float3 base = float3_at(def->base), tip = float3_at(def->tip), centre = aabb_centre((Aabb){base, tip});
    Float3 axis = tip.z < base.z ? float3_sub(base, tip) : float3_sub(tip, base);
    *length = float3_length(axis);
    return pose_from_floats((float[7]){centre.x, centre.y, centre.z, *length + axis.z, -axis.y, axis.x, 0.0f});
}

static void write_geometry(const LwObstacleDef *def, float length, const char *mesh_path, FILE *stream)
{
    if (def->mesh) {
        fputs("<mesh", stream);
        write_attribute(stream, "filename", mesh_path + path_folder_length(mesh_path));
        write_floats(stream, "scale", def->scale, 3);
    } else if (def->kind == LW_CUBOID) {
        fputs("<box", stream);
        write_floats(stream, "size", def->dims, 3);
    } else if (def->kind == LW_ELLIPSOID) {
        fputs("<drake:ellipsoid xmlns:drake=\"http://drake.mit.edu\"", stream);
        for (int i = 0; i < 3; i++)
            write_floats(stream, (char[]){(char)('a' + i), '\0'}, def->radii + i, 1);
    } else {
        fprintf(stream, "<%s", lw_kind_info(def->kind)->name);
        write_floats(stream, "radius", &def->radius, 1);
        if (def->kind != LW_SPHERE)
            write_floats(stream, "length", &length, 1);
    }
    fputs("/>", stream);
}

static void write_solid(const LwObstacleDef *def, const char *mesh_path, FILE *stream)
{
    Pose origin = pose_from_floats(def->pose);
    float length = def->height;
    if (def->kind == LW_CAPSULE)
        origin = pose_times(origin, capsule_frame(def, &length));
    fputs("\n    <collision", stream);
    if (def->name)
        write_attribute(stream, "name", def->name);
    fputc('>', stream);
    urdf_write_origin(origin, stream);
    fputs("<geometry>", stream);
    write_geometry(def, length, mesh_path, stream);
    fputs("</geometry></collision>", stream);
}

void urdf_write_shapes(const UrdfSource *source, int32_t link, FILE *stream)
{
    const LwModel *model = source->model;
    for (size_t i = 0; i < model->spheres.count; i++) {
        ModelSphere sphere = model->spheres.items[i];
        if (sphere.link != link || sphere.radius < 0.0f)
            continue;
        fputs("\n    <collision><origin", stream);
        write_floats(stream, "xyz", (float[]){sphere.centre.x, sphere.centre.y, sphere.centre.z}, 3);
        fputs("/><geometry><sphere", stream);
        write_floats(stream, "radius", &sphere.radius, 1);
        fputs("/></geometry></collision>", stream);
    }
    for (size_t i = 0; writes_solids(model) && i < model->solids.count; i++)
        if (model->solids.items[i].link == link)
            write_solid(&model->solids.items[i].def, source->mesh_paths[i], stream);
}
