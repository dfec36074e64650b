/* The shape of an MJCF <geom>. */
#include "io/robot/mjcf.h"

#define GEOM_TYPES "plane hfield sphere capsule ellipsoid cylinder box mesh sdf "
typedef enum GeomType { PLANE, HFIELD, SPHERE, CAPSULE, ELLIPSOID, CYLINDER, BOX, MESH, SDF } GeomType;

static const struct {
    LwKind kind;
    int size_count;
} types[] = {[PLANE] = {LW_PLANE},
             [HFIELD] = {LW_MESH},
             [SPHERE] = {LW_SPHERE, 1},
             [CAPSULE] = {LW_CAPSULE, 2},
             [ELLIPSOID] = {LW_ELLIPSOID, 3},
             [CYLINDER] = {LW_CYLINDER, 2},
             [BOX] = {LW_CUBOID, 3},
             [MESH] = {LW_CONVEX_HULL}};

bool mjcf_is_ground(const MjcfGeom *geom)
{
    int type = SPHERE;
    return mjcf_keyword(&geom->attributes, "type", GEOM_TYPES, &type, NULL) == LW_OK && type <= HFIELD;
}

/* A size of fewer than three numbers keeps the rest from its defaults. */
static LwStatus read_size(const MjcfLayer *layer, double size[3], LwError *error)
{
    if (!layer)
        return LW_OK;
    TRY(read_size(layer->under, size, error));
    const char *text = mjcf_text(ALONE(layer->element), "size");
    int count = 0;
    for (Scanner scanner = {text}; text && count < 3 && scan_any_word(&scanner).length;)
        count++;
    return mjcf_numbers(ALONE(layer->element), "size", size, count, error);
}

static LwStatus apply_fromto(const MjcfGeom *geom, GeomType type, double size[3], Pose *pose, LwError *error)
{
    const Element *element = geom->attributes.element;
    double ends[6] = {0.0};
    TRY(mjcf_numbers(&geom->attributes, "fromto", ends, 6, error));
    if (types[type].size_count < 2 || mjcf_text(&geom->attributes, "mesh"))
        return FAIL_AT(element, error, "fromto needs a capsule, cylinder, box or ellipsoid that has no mesh");
    if (pose->x != 0.0 || pose->y != 0.0 || pose->z != 0.0)
        return FAIL_AT(element, error, "it has both pos and fromto, perhaps from its class; give one");
    /* MuJoCo's z runs from the second point to the first, which decides how a box is turned about the line. */
    double direction[3] = {ends[0] - ends[3], ends[1] - ends[4], ends[2] - ends[5]};
    size[1] = size[0];
    if ((size[types[type].size_count - 1] = mjcf_normalise(direction, 3) / 2.0) == 0.0)
        return FAIL_AT(element, error, "the two points of fromto are the same");
    *pose = pose_times(pose_at((ends[0] + ends[3]) / 2.0, (ends[1] + ends[4]) / 2.0, (ends[2] + ends[5]) / 2.0),
                       mjcf_turn_z_to(direction));
    return LW_OK;
}

static LwStatus need_asset(const MjcfGeom *geom, const char *attribute, const MjcfNames *names, MjcfAsset **asset,
                           LwError *error)
{
    const char *name = mjcf_text(&geom->attributes, attribute);
    const MjcfNamed *found = name ? mjcf_find_name(names, name) : NULL;
    if (!name)
        return FAIL_AT(geom->attributes.element, error, "it needs the attribute %s", attribute);
    if (!found)
        return FAIL_AT(geom->attributes.element, error, "there is no %s \"%.100s\" among the assets", attribute, name);
    *asset = found->item;
    return LW_OK;
}

static LwStatus fit_to_mesh(const MjcfGeom *geom, LwKind kind, double size[3], Pose *pose, LwError *error)
{
    MjcfAsset *asset = NULL;
    double scale = 1.0;
    Pose in_mesh;
    TRY(mjcf_numbers(&geom->attributes, "fitscale", &scale, 1, error));
    TRY(need_asset(geom, "mesh", &geom->document->meshes, &asset, error));
    TRY(mjcf_fit_primitive(geom->document, asset, kind, size, &in_mesh, error));
    for (int i = 0; i < 3; i++)
        size[i] *= scale;
    *pose = pose_times(*pose, in_mesh);
    return LW_OK;
}

static LwStatus set_sizes(const Element *element, GeomType type, const double size[3], LwObstacleDef *shape,
                          LwError *error)
{
    for (int i = 0; i < types[type].size_count; i++) {
        if (!(size[i] > 0.0))
            return FAIL_AT(element, error, "its size must have %d positive number%s, but number %d is %g",
                           types[type].size_count, type == SPHERE ? "" : "s", i + 1, size[i]);
        if (type == BOX)
            shape->dims[i] = 2.0f * (float)size[i];
        if (type == ELLIPSOID)
            shape->radii[i] = (float)size[i];
    }
    if (type == SPHERE || type == CAPSULE || type == CYLINDER)
        shape->radius = (float)size[0];
    if (type == CAPSULE)
        shape->base[2] = -(shape->tip[2] = (float)size[1]);
    if (type == CYLINDER)
        shape->height = 2.0f * (float)size[1];
    return LW_OK;
}

static LwStatus set_mesh(const MjcfGeom *geom, GeomType type, LwObstacleDef *shape, LwError *error)
{
    MjcfDocument *document = geom->document;
    MjcfAsset *asset = NULL;
    TRY(type == MESH ? need_asset(geom, "mesh", &document->meshes, &asset, error)
                     : need_asset(geom, "hfield", &document->fields, &asset, error));
    TRY((type == MESH ? mjcf_load_hull : mjcf_load_heightfield)(document, asset, error));
    shape->mesh = asset->mesh;
    memcpy(shape->scale, asset->scale, sizeof shape->scale);
    return LW_OK;
}

LwStatus mjcf_geom_shape(const MjcfGeom *geom, LwObstacleDef *shape, Pose *pose, LwError *error)
{
    const MjcfLayer *layer = &geom->attributes;
    int type = SPHERE;
    double size[3] = {0.0};
    TRY(mjcf_keyword(layer, "type", GEOM_TYPES, &type, error));
    if (type == SDF)
        return FAIL_AT(layer->element, error, "the type sdf is not read; use meshes, or a voxel field in a scene");
    if (type != HFIELD && mjcf_text(layer, "hfield"))
        return FAIL_AT(layer->element, error, "it names an hfield, so it needs type=\"hfield\"");
    *shape = (LwObstacleDef){sizeof *shape, geom->name, types[type].kind};
    TRY(read_size(layer, size, error));
    TRY(mjcf_pose(geom->document, layer, pose, error));
    if (mjcf_text(layer, "fromto"))
        TRY(apply_fromto(geom, (GeomType)type, size, pose, error));
    if (types[type].size_count && mjcf_text(layer, "mesh"))
        TRY(fit_to_mesh(geom, types[type].kind, size, pose, error));
    *pose = pose_times(geom->frame, *pose);
    return type == MESH || type == HFIELD ? set_mesh(geom, (GeomType)type, shape, error)
                                          : set_sizes(layer->element, (GeomType)type, size, shape, error);
}
