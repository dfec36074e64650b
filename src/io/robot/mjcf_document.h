/* One MJCF model as XML: its included files, compiler settings, default classes and assets. */
#pragma once

#include "base/memory.h"
#include "base/pose.h"
#include "io/mesh/soup.h"
#include "io/text/xml.h"

/* ---- mjcf_pool.c: memory and names that last as long as the reading ---- */

typedef void MjcfRelease(void *);

typedef struct MjcfKept {
    void *pointer;
    MjcfRelease *release;
} MjcfKept;

typedef struct MjcfPool {
    LIST(MjcfKept) kept;
    size_t files, bytes, steps; /* counted against the limits */
    bool warned_of_hulls;
} MjcfPool;

/* Takes over `pointer` and returns it. Returns NULL if it is NULL, or if memory ran out, which releases it. */
void *mjcf_keep(MjcfPool *pool, void *pointer, MjcfRelease *release);
#define MJCF_NEW(pool, Type) ((Type *)mjcf_keep(pool, NEW(Type), free))
#define MJCF_TEXT(pool, ...) ((char *)mjcf_keep(pool, text_format(__VA_ARGS__), free))
void mjcf_pool_free(MjcfPool *pool);
/* Counts work that <replicate> and <attach> can multiply, and fails at the limit. */
LwStatus mjcf_count_steps(MjcfPool *pool, const Element *element, size_t steps, LwError *error);

/* A map from names, which it borrows, to an index or an item. */
typedef struct MjcfNames {
    void *tree;
} MjcfNames;

typedef struct MjcfNamed {
    const char *name;
    int32_t index;
    void *item;
} MjcfNamed;

/* Refuses a name that is there already, as an error of the element. */
LwStatus mjcf_add_name(MjcfNames *names, MjcfNamed named, const Element *element, LwError *error);
/* NULL if there is none. */
const MjcfNamed *mjcf_find_name(const MjcfNames *names, const char *name);
/* `name`, with as many underscores after it as make it new. NULL if memory ran out, or if `name` is NULL. */
const char *mjcf_unused_name(MjcfPool *pool, const MjcfNames *names, const char *name);
void mjcf_names_free(MjcfNames *names);

/* ---- mjcf_document.c ---- */

/* An element, over the defaults that fill in what it lacks. */
typedef struct MjcfLayer {
    const Element *element;
    const struct MjcfLayer *under; /* may be NULL */
    int depth;
} MjcfLayer;

typedef struct MjcfClass {
    const MjcfLayer *geom, *joint, *mesh; /* each may be NULL */
} MjcfClass;

typedef struct MjcfDocument {
    MjcfPool *pool;
    LoadContext load;
    Element *root; /* with the contents of included files in the place of each <include> */

    double radians_per_unit;
    const char *euler_sequence, *mesh_folder;
    bool strips_paths, has_auto_limits, fits_aabb, aligns_free, fuses_static, filters_parents, has_contacts;

    bool has_keyframes, has_read_pairs;

    MjcfClass main_class;
    MjcfNames classes;                /* to MjcfClass */
    MjcfNames meshes, fields, models; /* to MjcfAsset */
} MjcfDocument;

/* With `text` NULL it reads load->path, and its messages name that file. */
LwStatus mjcf_document_read(MjcfPool *pool, const LoadContext *load, const char *text, MjcfDocument **document,
                            LwError *error);
/* Sets *defaults to the class that the attribute names, if the element has it. */
LwStatus mjcf_class(const MjcfDocument *document, const Element *element, const char *attribute,
                    const MjcfClass **defaults, LwError *error);

/* ---- mjcf_files.c ---- */

/* Parses a file, or `text` in its place, with all that it includes. The pool owns the result. */
LwStatus mjcf_parse(MjcfPool *pool, const LoadContext *load, const char *text, Element **root, LwError *error);
/* Finds the element's `file` in `folder` under the main file's folder, or else beside the file that the element is in.
 * The pool owns *path. */
LwStatus mjcf_find_file(const MjcfDocument *document, const Element *element, const char *folder, const char **path,
                        LwError *error);

/* ---- mjcf_schema.c ---- */

/* Refuses unknown elements and attributes wherever one could change a collision, and known ones that are not read. */
LwStatus mjcf_check_schema(const Element *root, LwError *error);

/* ---- mjcf_attributes.c ---- */

/* Puts the element's file, line, tag and name before the message of a failure, and makes it an error of the input. */
LwStatus mjcf_at(LwStatus status, const Element *element, LwError *error);
#define FAIL_AT(element, error, ...) (mjcf_at(FAIL_INPUT(error, __VA_ARGS__), element, error), LW_ERROR_INPUT)
/* For what only MuJoCo's own compiler can work out. */
#define USE_MJMODEL "compile the file with MuJoCo, and save it or give the MjModel to leeway's Python package"

static inline bool is_tag(const Element *element, const char *tag)
{
    return strcmp(element->name, tag) == 0;
}

/* An element that has no defaults. */
#define ALONE(element) (&(MjcfLayer){element})

/* NULL if no layer gives the attribute. As in MuJoCo, an empty one is not given. */
const char *mjcf_text(const MjcfLayer *layer, const char *name);
/* These leave their result alone if no layer gives the attribute. Numbers must be finite. */
LwStatus mjcf_numbers(const MjcfLayer *layer, const char *name, double *numbers, int count, LwError *error);
LwStatus mjcf_whole(const MjcfLayer *layer, const char *name, int32_t *whole, LwError *error);
/* `words` has a space after each. *choice gets the place of the attribute's among them. */
LwStatus mjcf_keyword(const MjcfLayer *layer, const char *name, const char *words, int *choice, LwError *error);
LwStatus mjcf_flag(const MjcfLayer *layer, const char *name, bool *flag, LwError *error);
/* The place of a word in such a list, or -1. */
int mjcf_word_index(const char *words, const char *word);

typedef LIST(double) MjcfNumbers;
/* Appends any count of numbers. The caller frees the list, even after a failure. */
LwStatus mjcf_number_list(const Element *element, const char *name, MjcfNumbers *list, LwError *error);

/* ---- mjcf_pose.c ---- */

/* `pos`, and whichever of quat, axisangle, euler, xyaxes and zaxis the nearest layer has. */
LwStatus mjcf_pose(const MjcfDocument *document, const MjcfLayer *layer, Pose *pose, LwError *error);
Pose mjcf_euler(const MjcfDocument *document, const double angles[3]);
/* The least rotation that takes z to a direction of unit length. */
Pose mjcf_turn_z_to(const double direction[3]);
/* The rotation whose matrix has these columns, which are right-handed and orthonormal. */
Pose mjcf_turn_to_axes(const double x[3], const double y[3]);
/* Returns the length that the vector had. */
double mjcf_normalise(double *vector, int count);

/* ---- mjcf_assets.c, mjcf_heightfield.c ---- */

typedef struct MjcfAsset {
    MjcfLayer attributes;
    /* Each is made when it is first asked for, and the pool owns it. */
    LwMesh *mesh;
    float scale[3]; /* of a heightfield's mesh */
    struct MjcfInertiaBox *inertia_box;
    MjcfDocument *model;
} MjcfAsset;

/* Lists the meshes, heightfields and models by name. Only the models' files are opened. */
LwStatus mjcf_list_assets(MjcfDocument *document, LwError *error);
/* A mesh's triangles, placed and scaled. The caller frees the soup, even after a failure. */
LwStatus mjcf_mesh_soup(const MjcfDocument *document, const MjcfAsset *asset, Soup *soup, LwError *error);
/* Each sets asset->mesh. The first takes over a reference. */
LwStatus mjcf_keep_mesh(MjcfPool *pool, MjcfAsset *asset, LwMesh *mesh, LwError *error);
LwStatus mjcf_load_hull(const MjcfDocument *document, MjcfAsset *asset, LwError *error);
LwStatus mjcf_load_heightfield(const MjcfDocument *document, MjcfAsset *asset, LwError *error);

/* ---- mjcf_fit.c ---- */

/* The `size` and the pose, in the mesh's frame, of the primitive that MuJoCo fits to a mesh. */
LwStatus mjcf_fit_primitive(const MjcfDocument *document, MjcfAsset *asset, LwKind kind, double size[3], Pose *pose,
                            LwError *error);
