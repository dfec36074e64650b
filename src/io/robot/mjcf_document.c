/* The compiler's settings and the default classes of an MJCF model. They hold wherever in the file they stand. */
#include "io/robot/mjcf_document.h"

/* Each attribute of each geom may be looked for in this many defaults. */
enum { MOST_LAYERS = 64 };

static LwStatus read_compiler(MjcfDocument *document, const Element *element, LwError *error)
{
    const MjcfLayer *layer = ALONE(element);
    int in_degrees = document->radians_per_unit != 1.0, is_global = false;
    TRY(mjcf_keyword(layer, "angle", "radian degree ", &in_degrees, error));
    document->radians_per_unit = in_degrees ? M_PI / 180.0 : 1.0;
    TRY(mjcf_keyword(layer, "coordinate", "local global ", &is_global, error));
    if (is_global)
        return FAIL_AT(element, error,
                       "coordinate=\"global\" is not read, nor does MuJoCo still read it; save the file again with "
                       "MuJoCo 2.3.3 or older");
    const char *sequence = mjcf_text(layer, "eulerseq");
    if (sequence && (strlen(sequence) != 3 || strspn(sequence, "xyzXYZ") != 3))
        return FAIL_AT(element, error, "eulerseq=\"%.20s\" must be three of the letters x, y, z, X, Y and Z", sequence);
    document->euler_sequence = sequence ? sequence : document->euler_sequence;
    const char *meshes = xml_attribute(element, "meshdir"), *assets = xml_attribute(element, "assetdir");
    document->mesh_folder = meshes ? meshes : assets ? assets : document->mesh_folder;
    TRY(mjcf_flag(layer, "strippath", &document->strips_paths, error));
    TRY(mjcf_flag(layer, "autolimits", &document->has_auto_limits, error));
    TRY(mjcf_flag(layer, "fitaabb", &document->fits_aabb, error));
    TRY(mjcf_flag(layer, "alignfree", &document->aligns_free, error));
    return mjcf_flag(layer, "fusestatic", &document->fuses_static, error);
}

static LwStatus read_options(MjcfDocument *document, LwError *error)
{
    int filters_parents = true, has_contacts = true, has_constraints = true;
    EACH_CHILD(option, document->root, "option") {
        EACH_CHILD(flag, option, "flag") {
            TRY(mjcf_keyword(ALONE(flag), "filterparent", "disable enable ", &filters_parents, error));
            TRY(mjcf_keyword(ALONE(flag), "contact", "disable enable ", &has_contacts, error));
            TRY(mjcf_keyword(ALONE(flag), "constraint", "disable enable ", &has_constraints, error));
            for (const char **pair = flag->attributes; *pair; pair += 2)
                if (strcmp(*pair, "filterparent") != 0 && slips_between(*pair, "filterparent") <= 2)
                    return FAIL_AT(flag, error, "unknown attribute \"%s\"; did you mean \"filterparent\"?", *pair);
        }
    }
    document->filters_parents = filters_parents;
    document->has_contacts = has_contacts && has_constraints;
    return LW_OK;
}

static LwStatus add_layers(MjcfPool *pool, const Element *defaults, const char *tag, const MjcfLayer **top,
                           LwError *error)
{
    EACH_CHILD(element, defaults, tag) {
        MjcfLayer *layer = MJCF_NEW(pool, MjcfLayer);
        if (!layer)
            return FAIL_MEMORY(error);
        *layer = (MjcfLayer){element, *top, *top ? (*top)->depth + 1 : 0};
        if (layer->depth == MOST_LAYERS)
            return FAIL_AT(element, error, "it lies over more than the limit of %d other defaults", MOST_LAYERS);
        *top = layer;
    }
    return LW_OK;
}

/* A class starts as a copy of its parent, so it lacks what a later <default> adds to "main". */
static LwStatus read_class(MjcfDocument *document, const Element *element, MjcfClass *defaults, LwError *error)
{
    TRY(add_layers(document->pool, element, "geom", &defaults->geom, error));
    TRY(add_layers(document->pool, element, "joint", &defaults->joint, error));
    TRY(add_layers(document->pool, element, "mesh", &defaults->mesh, error));
    EACH_CHILD(child, element, "default") {
        const char *name = mjcf_text(ALONE(child), "class");
        if (!name)
            return FAIL_AT(child, error, "it needs a class");
        MjcfClass *inner = MJCF_NEW(document->pool, MjcfClass);
        if (!inner)
            return FAIL_MEMORY(error);
        *inner = *defaults;
        TRY(mjcf_add_name(&document->classes, (MjcfNamed){name, .item = inner}, child, error));
        TRY(read_class(document, child, inner, error));
    }
    return LW_OK;
}

static LwStatus read_classes(MjcfDocument *document, LwError *error)
{
    TRY(mjcf_add_name(&document->classes, (MjcfNamed){"main", .item = &document->main_class}, document->root, error));
    EACH_CHILD(element, document->root, "default") {
        const char *name = mjcf_text(ALONE(element), "class");
        if (name && strcmp(name, "main") != 0)
            return FAIL_AT(element, error, "the outermost class is \"main\"; put \"%.100s\" inside a plain <default>",
                           name);
        TRY(read_class(document, element, &document->main_class, error));
    }
    return LW_OK;
}

LwStatus mjcf_class(const MjcfDocument *document, const Element *element, const char *attribute,
                    const MjcfClass **defaults, LwError *error)
{
    const char *name = mjcf_text(ALONE(element), attribute);
    const MjcfNamed *found = name ? mjcf_find_name(&document->classes, name) : NULL;
    if (name && !found)
        return FAIL_AT(element, error, "there is no default class \"%.100s\"", name);
    *defaults = found ? found->item : *defaults;
    return LW_OK;
}

static void release_document(void *pointer)
{
    MjcfDocument *document = pointer;
    MjcfNames *maps[] = {&document->classes, &document->meshes, &document->fields, &document->models};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        mjcf_names_free(maps[i]);
    free(document);
}

LwStatus mjcf_document_read(MjcfPool *pool, const LoadContext *load, const char *text, MjcfDocument **result,
                            LwError *error)
{
    MjcfDocument *document = *result = mjcf_keep(pool, NEW(MjcfDocument), release_document);
    if (!document)
        return FAIL_MEMORY(error);
    *document = (MjcfDocument){pool,
                               *load,
                               .radians_per_unit = M_PI / 180.0,
                               .euler_sequence = "xyz",
                               .mesh_folder = "",
                               .has_auto_limits = true};
    TRY(mjcf_parse(pool, load, text, &document->root, error));
    TRY(mjcf_check_schema(document->root, error));
    EACH_CHILD(compiler, document->root, "compiler")
        TRY(read_compiler(document, compiler, error));
    document->has_keyframes = xml_child(document->root, "keyframe");
    TRY(read_options(document, error));
    TRY(read_classes(document, error));
    return mjcf_list_assets(document, error);
}
