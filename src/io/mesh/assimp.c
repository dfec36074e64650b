/* COLLADA and glTF through Assimp, which is loaded when such a file is first read. Assimp is asked to export the scene
 * as STL in memory, so leeway depends on none of its struct layouts but the start of aiExportDataBlob. */
#include "io/mesh/soup.h"

#include <dlfcn.h>

typedef struct Blob {
    size_t size;
    const char *data;
} Blob;

typedef struct Assimp {
    void *(*create_properties)(void);
    void (*set_property)(void *properties, const char *name, int value);
    void (*release_properties)(void *properties);
    const void *(*import)(const char *path, unsigned steps, void *file_system, const void *properties);
    void (*release_import)(const void *scene);
    const Blob *(*export_blob)(const void *scene, const char *format, unsigned steps);
    void (*release_blob)(const Blob *blob);
    const char *(*error_text)(void);
} Assimp;

/* Of Assimp's aiPostProcessSteps and aiPrimitiveType. */
enum {
    TRIANGULATE = 0x8,
    APPLY_NODE_TRANSFORMS = 0x100,
    VALIDATE = 0x400,
    SORT_BY_TYPE = 0x8000,
    POINTS_AND_LINES = 0x3
};

static bool find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static bool find_functions(void *library, Assimp *assimp)
{
    return find(library, "aiCreatePropertyStore", &assimp->create_properties) &&
           find(library, "aiSetImportPropertyInteger", &assimp->set_property) &&
           find(library, "aiReleasePropertyStore", &assimp->release_properties) &&
           find(library, "aiImportFileExWithProperties", &assimp->import) &&
           find(library, "aiReleaseImport", &assimp->release_import) &&
           find(library, "aiExportSceneToBlob", &assimp->export_blob) &&
           find(library, "aiReleaseExportBlob", &assimp->release_blob) &&
           find(library, "aiGetErrorString", &assimp->error_text);
}

static LwStatus convert(const Assimp *assimp, Soup *soup, LwError *error)
{
    void *properties = assimp->create_properties();
    assimp->set_property(properties, "IMPORT_COLLADA_IGNORE_UP_DIRECTION", 1);
    assimp->set_property(properties, "IMPORT_NO_SKELETON_MESHES", 1);
    assimp->set_property(properties, "PP_SBP_REMOVE", POINTS_AND_LINES);
    const void *scene = assimp->import(soup->load.path, TRIANGULATE | APPLY_NODE_TRANSFORMS | VALIDATE | SORT_BY_TYPE,
                                       NULL, properties);
    assimp->release_properties(properties);
    if (!scene)
        return FAIL_INPUT(error, "Assimp cannot read it: %s", assimp->error_text());
    const Blob *blob = assimp->export_blob(scene, "stlb", 0);
    LwStatus status = blob ? stl_read(&(File){blob->data, blob->size, FILE_BORROWED}, soup, error)
                           : FAIL_INPUT(error, "Assimp finds no triangles in it");
    if (blob)
        assimp->release_blob(blob);
    assimp->release_import(scene);
    return status;
}

LwStatus assimp_read(Soup *soup, LwError *error)
{
    const char *chosen = getenv("LEEWAY_ASSIMP"), *names[] = {"libassimp.so.6", "libassimp.so.5", "libassimp.so"};
    void *library = NULL;
    for (size_t i = 0; !library && i < COUNT_OF(names); i++)
        library = dlopen(chosen ? chosen : names[i], RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    Assimp assimp;
    LwStatus status = library && find_functions(library, &assimp)
                          ? convert(&assimp, soup, error)
                          : FAIL_INPUT(error, "reading COLLADA and glTF needs Assimp; install it (apt install "
                                              "libassimp5), name it in LEEWAY_ASSIMP, or convert the mesh to STL");
    if (library)
        dlclose(library);
    return status;
}
