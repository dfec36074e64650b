/* The layouts are those of OctoMap 1.9's OccupancyOcTreeBase::readBinaryNode and OcTreeBaseImpl::readNodesRecurs. In
 * both, a node's children follow it, depth first. */
#include "io/sensor/octomap.h"

#include "base/array.h"
#include "base/text.h"
#include "io/text/load_context.h"

#include <strings.h>

/* Of the nodes that have occupied cells beneath them; no others are kept. */
enum { MOST_NODES = 1 << 24 };

typedef struct TreeReader {
    const OctomapData *data;
    size_t at;
    size_t value_bytes; /* of a node that is not binary */
    int64_t node_count;
    Octree tree;
} TreeReader;

static LwStatus take(TreeReader *reader, size_t count, const uint8_t **bytes, LwError *error)
{
    if (reader->data->size - reader->at < count)
        return FAIL_INPUT(error, "the tree is cut short after %zu bytes", reader->data->size);
    *bytes = reader->data->bytes + reader->at;
    reader->at += count;
    return LW_OK;
}

static LwStatus fail_too_deep(const TreeReader *reader, LwError *error)
{
    return FAIL_INPUT(error, "at byte %zu, the tree is deeper than OctoMap's %d levels", reader->at, OCTREE_DEPTH);
}

/* Sets *content to what stands for a node with these children. */
static LwStatus keep(TreeReader *reader, const OctreeNode *node, int32_t *content, LwError *error)
{
    int alike = 1;
    while (alike < 8 && node->children[alike] == node->children[0])
        alike++;
    *content = alike == 8 ? node->children[0] : (int32_t)reader->tree.nodes.count;
    if (alike == 8)
        return LW_OK;
    if (reader->tree.nodes.count == MOST_NODES)
        return FAIL_INPUT(error, "the tree has more than the limit of %d nodes over occupied cells", MOST_NODES);
    return LIST_PUSH(&reader->tree.nodes, *node) ? LW_OK : FAIL_MEMORY(error);
}

/* A node that has children is two bits for each. */
static LwStatus read_binary_node(TreeReader *reader, int depth, int32_t *content, LwError *error)
{
    enum { UNKNOWN, FREE_LEAF, OCCUPIED_LEAF, HAS_CHILDREN };
    const uint8_t *bits = NULL;
    if (depth == OCTREE_DEPTH)
        return fail_too_deep(reader, error);
    TRY(take(reader, 2, &bits, error));
    OctreeNode node;
    for (int child = 0; child < 8; child++) {
        int kind = bits[child / 4] >> 2 * (child % 4) & 3;
        reader->node_count += kind != UNKNOWN;
        node.children[child] = kind == OCCUPIED_LEAF ? OCTREE_OCCUPIED : OCTREE_EMPTY;
        if (kind == HAS_CHILDREN)
            TRY(read_binary_node(reader, depth + 1, node.children + child, error));
    }
    return keep(reader, &node, content, error);
}

/* A node is its log-odds, anything else that its class keeps, and a bit for each child. OctoMap and MoveIt take a leaf
 * as occupied from a probability of one half. */
static LwStatus read_full_node(TreeReader *reader, int depth, int32_t *content, LwError *error)
{
    const uint8_t *bytes = NULL;
    TRY(take(reader, reader->value_bytes + 1, &bytes, error));
    uint8_t children = bytes[reader->value_bytes];
    if (!children) {
        *content = number_read((const char *)bytes, (NumberType){'f', 4}) < 0.0 ? OCTREE_EMPTY : OCTREE_OCCUPIED;
        return LW_OK;
    }
    if (depth == OCTREE_DEPTH)
        return fail_too_deep(reader, error);
    OctreeNode node;
    for (int child = 0; child < 8; child++) {
        node.children[child] = OCTREE_EMPTY;
        reader->node_count += children >> child & 1;
        if (children >> child & 1)
            TRY(read_full_node(reader, depth + 1, node.children + child, error));
    }
    return keep(reader, &node, content, error);
}

static LwStatus read_tree(TreeReader *reader, LwError *error)
{
    const OctomapData *data = reader->data;
    bool coloured = strcmp(data->id, "ColorOcTree") == 0;
    if (!data->binary && !coloured && strcmp(data->id, "OcTree") != 0 && strcmp(data->id, "OcTreeStamped") != 0)
        return FAIL_INPUT(
            error, "its id is \"%.40s\", not OcTree, ColorOcTree or OcTreeStamped; save it in binary form", data->id);
    if (!(data->resolution >= 1e-6 && data->resolution <= 1e3))
        return FAIL_INPUT(error, "its resolution is %g; it must be from 1e-6 to 1000", data->resolution);
    reader->value_bytes = sizeof(float) + (coloured ? 3 : 0);
    reader->tree.root = OCTREE_EMPTY;
    reader->node_count = data->node_count != 0;
    if (data->node_count != 0)
        TRY((data->binary ? read_binary_node : read_full_node)(reader, 0, &reader->tree.root, error));
    if (data->node_count > 0 && data->node_count != reader->node_count)
        return FAIL_INPUT(error, "its header counts %lld nodes, but the tree has %lld", (long long)data->node_count,
                          (long long)reader->node_count);
    if (!is_padding((const char *)data->bytes + reader->at, data->size - reader->at))
        return FAIL_INPUT(error, "the tree ends after %zu of its %zu bytes", reader->at, data->size);
    return LW_OK;
}

LwStatus octomap_to_mesh(const OctomapData *data, LwMesh **mesh, LwError *error)
{
    TreeReader reader = {data};
    LwStatus status = read_tree(&reader, error);
    if (status == LW_OK)
        status = octree_to_mesh(&reader.tree, data, mesh, error);
    free(reader.tree.nodes.items);
    return status;
}

/* ---- Files ---- */

enum { LONGEST_HEADER = 4095, LONGEST_ID = 63 };

/* Lines of a keyword and a value, up to one that says "data". As in OctoMap, other lines are passed over. */
static LwStatus read_header(Scanner *scanner, OctomapData *data, char id[LONGEST_ID + 1], LwError *error)
{
    double node_count = -1.0;
    while (scan_next_line(scanner)) {
        Word keyword = scan_word(scanner), value = scan_word(scanner);
        if (word_is(keyword, "id"))
            snprintf(id, LONGEST_ID + 1, "%.*s", value.length, value.text);
        if ((word_is(keyword, "size") && !word_number(value, &node_count)) ||
            (word_is(keyword, "res") && !word_number(value, &data->resolution)))
            return FAIL_INPUT(error, "line %zu: %.*s needs a number", scanner->line, WORD_SHOWN(keyword));
        if (!word_is(keyword, "data"))
            continue;
        if (!(node_count >= 0.0 && node_count < 1e18 && node_count == floor(node_count)))
            return FAIL_INPUT(error, "its header needs a size, which counts the nodes");
        data->node_count = (int64_t)node_count;
        const char *end = strchr(scanner->at, '\n');
        scanner->at = end ? end + 1 : scanner->at;
        return LW_OK;
    }
    return FAIL_INPUT(error, "its header has no line \"data\" within the limit of %d bytes", LONGEST_HEADER);
}

LwStatus octomap_parse(const File *file, int64_t most_triangles, LwMesh **mesh, LwError *error)
{
    char header[LONGEST_HEADER + 1] = "", id[LONGEST_ID + 1] = "";
    OctomapData data = {
        .id = id, .binary = file_starts_with(file, "# Octomap OcTree binary file"), .most_triangles = most_triangles};
    if (!data.binary && !file_starts_with(file, "# Octomap OcTree file"))
        return FAIL_INPUT(error, "is not an OctoMap file: it does not start with \"# Octomap OcTree\"");
    memcpy(header, file->data, file->size < LONGEST_HEADER ? file->size : LONGEST_HEADER);
    Scanner scanner = {header, 1};
    TRY(read_header(&scanner, &data, id, error));
    data.bytes = (const uint8_t *)file->data + (scanner.at - header);
    data.size = file->size - (size_t)(scanner.at - header);
    return octomap_to_mesh(&data, mesh, error);
}

bool is_octomap_path(const char *path)
{
    return strcasecmp(path_extension(path), "bt") == 0 || strcasecmp(path_extension(path), "ot") == 0;
}

LwStatus octomap_load(const char *path, LwMesh **mesh, LwError *error)
{
    File file = {0};
    LwStatus status = file_open(path, MESH_FILE_LIMIT, &file, error);
    if (status == LW_OK)
        status = octomap_parse(&file, MOST_OCTOMAP_TRIANGLES, mesh, error);
    if (status == LW_OK && !*mesh)
        status = FAIL_INPUT(error, "has no occupied cells");
    file_close(&file);
    if (status != LW_OK)
        error_add_place(error, "%s", path);
    return status;
}

LwMesh *lw_mesh_load_octomap(const char *path, LwError *error)
{
    LwMesh *mesh = NULL;
    locale_t locale = plain_numbers_begin();
    LwStatus status = path ? octomap_load(path, &mesh, error) : FAIL_ARGUMENT(error, "the path is NULL");
    plain_numbers_end(locale);
    return handle_or_null(status, mesh, error);
}
