/* The files of an MJCF model, and how <include> joins them into one tree. */
#include "io/robot/mjcf_document.h"

#include <unistd.h>

enum { MOST_FILES = 1024 };

LwStatus mjcf_find_file(const MjcfDocument *document, const Element *element, const char *folder, const char **path,
                        LwError *error)
{
    const char *name = mjcf_text(ALONE(element), "file");
    if (!name)
        return FAIL_AT(element, error, "it needs a file");
    for (const char *at = name; folder && document->strips_paths && *at; at++)
        name = *at == '/' || *at == '\\' ? at + 1 : name;
    bool stands_alone = !folder || !*folder || name[0] == '/' || strstr(name, ":/") || strstr(name, ":\\");
    const char *joined = stands_alone ? name : MJCF_TEXT(document->pool, "%s/%s", folder, name);
    char *found = NULL;
    TRY(joined ? mjcf_at(find_file(&document->load, joined, &found, error), element, error) : FAIL_MEMORY(error));
    if (!(*path = mjcf_keep(document->pool, found, free)))
        return FAIL_MEMORY(error);
    if (!element->file || access(*path, F_OK) == 0)
        return LW_OK;
    LoadContext included = document->load;
    included.path = element->file;
    TRY(mjcf_at(find_file(&included, name, &found, error), element, error));
    if (!mjcf_keep(document->pool, found, free))
        return FAIL_MEMORY(error);
    *path = access(found, F_OK) == 0 ? found : *path;
    return LW_OK;
}

static void release_tree(void *root)
{
    xml_free(root);
}

static void set_file(Element *element, const char *file)
{
    for (; element; element = element->next) {
        element->file = file;
        set_file(element->first_child, file);
    }
}

/* The caller frees *root. */
static LwStatus parse_file(MjcfPool *pool, const LoadContext *load, Element **root, LwError *error)
{
    File file = {0};
    LwStatus status =
        ++pool->files <= MOST_FILES
            ? load_open(load, NULL, &file, error)
            : FAIL_INPUT(error, "the model has more than the limit of %d files; does one name itself?", MOST_FILES);
    if (status == LW_OK && (pool->bytes += file.size) > DOCUMENT_LIMIT)
        status = FAIL_INPUT(error, "the model's files have more than the limit of %zu MiB", DOCUMENT_LIMIT >> 20);
    if (status == LW_OK)
        status = xml_parse_loosely(file.data, root, error);
    file_close(&file);
    if (status == LW_OK)
        set_file(*root, load->path);
    else
        error_add_place(error, "%s", load->path);
    return status;
}

/* Makes the children of the included file's root the element's next siblings. The pool then owns them as part of the
 * main tree. */
static LwStatus graft(const MjcfDocument *main, Element *include, LwError *error)
{
    if (include->first_child)
        return FAIL_AT(include, error, "it cannot have elements inside");
    LoadContext load = main->load;
    Element *root = NULL;
    TRY(mjcf_find_file(main, include, NULL, &load.path, error));
    TRY(mjcf_at(parse_file(main->pool, &load, &root, error), include, error));
    for (Element *child = root->first_child; child; child = child->next)
        child->parent = include->parent;
    if (root->first_child) {
        root->last_child->next = include->next;
        include->next = root->first_child;
    }
    root->first_child = NULL;
    xml_free(root);
    return LW_OK;
}

/* The <include> elements stay in the tree, and mean nothing afterwards. */
static LwStatus expand_includes(const MjcfDocument *main, Element *parent, int depth, LwError *error)
{
    for (Element *child = parent->first_child; child; child = child->next) {
        TRY(mjcf_count_steps(main->pool, child, 1, error));
        if (depth == MOST_LOOSE_NESTING)
            return FAIL_AT(child, error, "it is nested deeper than the limit of %d levels", MOST_LOOSE_NESTING);
        TRY(is_tag(child, "include") ? graft(main, child, error) : expand_includes(main, child, depth + 1, error));
        parent->last_child = child;
    }
    return LW_OK;
}

LwStatus mjcf_parse(MjcfPool *pool, const LoadContext *load, const char *text, Element **root, LwError *error)
{
    TRY(text ? xml_parse_loosely(text, root, error) : parse_file(pool, load, root, error));
    if (!mjcf_keep(pool, *root, release_tree))
        return FAIL_MEMORY(error);
    if (!is_tag(*root, "mujoco"))
        return FAIL_AT(*root, error, "the root of an MJCF model is <mujoco>");
    return expand_includes(&(MjcfDocument){pool, *load}, *root, 1, error);
}
