/* STL, binary and ASCII. A binary file may start with "solid" too, so the size decides. */
#include "base/decode.h"
#include "base/hash.h"
#include "io/mesh/soup.h"

enum { HEADER_BYTES = 80, FIRST_TRIANGLE = 84, TRIANGLE_BYTES = 50, NORMAL_BYTES = 12 };

static LwStatus read_binary(const File *file, size_t count, Soup *soup, LwError *error)
{
    if (file->size < FIRST_TRIANGLE)
        return FAIL_INPUT(error, "is too short for an STL file");
    size_t body = file->size - FIRST_TRIANGLE, present = body / TRIANGLE_BYTES;
    if (!count && body % TRIANGLE_BYTES == 0) /* writers that stream never go back to fill it in */
        count = present;
    if (present < count)
        return FAIL_INPUT(error, "is cut off, or is not STL: its header promises %zu triangles, and it holds %zu",
                          count, present);
    if (present > count &&
        !is_padding(file->data + FIRST_TRIANGLE + count * TRIANGLE_BYTES, body - count * TRIANGLE_BYTES))
        return FAIL_INPUT(error, "its header promises %zu triangles, but it has data for %zu; export it again", count,
                          present);
    TRY(soup_reserve_faces(soup, count, error));
    if (!LIST_RESERVE(&soup->vertices, 3 * count))
        return FAIL_MEMORY(error);
    for (int32_t i = 0; i < (int32_t)count; i++) {
        memcpy(soup->vertices.items + 3 * (size_t)i,
               file->data + FIRST_TRIANGLE + (size_t)i * TRIANGLE_BYTES + NORMAL_BYTES, 3 * sizeof(Float3));
        soup->faces.items[i] = (Face){3 * i, 3 * i + 1, 3 * i + 2};
    }
    soup->vertices.count = 3 * count;
    soup->faces.count = count;
    return LW_OK;
}

static LwStatus read_loop(Scanner *scanner, Soup *soup, Corners *corners, LwError *error)
{
    corners->count = 0;
    for (Word word; !word_is(word = scan_any_word(scanner), "endloop");) {
        if (!word.length)
            return FAIL_INPUT(error, "line %zu: it is cut off in the middle of a facet", scanner->line);
        if (!word_is(word, "vertex"))
            return FAIL_INPUT(error, "line %zu: expected \"vertex\" or \"endloop\", found \"%.*s\"", scanner->line,
                              WORD_SHOWN(word));
        float v[3];
        TRY(scan_numbers(scanner, v, 3, error));
        if (!LIST_PUSH(corners, (int32_t)soup->vertices.count) || !LIST_PUSH(&soup->vertices, float3_at(v)))
            return FAIL_MEMORY(error);
    }
    LwStatus status = soup_add_polygon(soup, corners->items, corners->count, error);
    if (status != LW_OK)
        error_add_place(error, "line %zu", scanner->line);
    return status;
}

/* Passes over a solid's name, which may have any words, but not over a facet on the same line. */
static void skip_name(Scanner *scanner)
{
    for (Scanner ahead = *scanner;; *scanner = ahead) {
        Word word = scan_word(&ahead);
        Scanner beyond = ahead;
        if (!word.length || (word_is(word, "facet") && word_is(scan_word(&beyond), "normal")))
            return;
    }
}

static LwStatus read_ascii(Scanner *scanner, Soup *soup, Corners *corners, LwError *error)
{
    bool ended = false;
    for (Word word; (word = scan_any_word(scanner)).length && !word_is(word, "\x1a");) {
        ended = word_is(word, "endsolid") || word_is(word, "end");
        if (word_is(word, "loop")) {
            TRY(read_loop(scanner, soup, corners, error));
        } else if (word_is(word, "normal")) { /* often zero or "-1.#IND", and never needed */
            for (int i = 0; i < 3; i++)
                scan_word(scanner);
        } else if (ended || word_is(word, "solid") || word_is(word, "color")) {
            skip_name(scanner);
        } else if (!word_is(word, "facet") && !word_is(word, "outer") && !word_is(word, "endfacet")) {
            return FAIL_INPUT(error, "line %zu: \"%.*s\" does not belong here in an STL file", scanner->line,
                              WORD_SHOWN(word));
        }
    }
    return ended ? LW_OK
                 : FAIL_INPUT(error, "line %zu: it ends without \"endsolid\"; is the file cut off?", scanner->line);
}

LwStatus stl_read(File *file, Soup *soup, LwError *error)
{
    uint32_t count = 0;
    if (file->size >= FIRST_TRIANGLE)
        memcpy(&count, file->data + HEADER_BYTES, sizeof count);
    if (file->size == FIRST_TRIANGLE + (size_t)count * TRIANGLE_BYTES || !file_is_text(file))
        return read_binary(file, count, soup, error);
    TRY(load_decode(&soup->load, file, error));
    Corners corners = {0};
    LwStatus status = read_ascii(&(Scanner){file->data, 1}, soup, &corners, error);
    free(corners.items);
    return status;
}

static void stl_write(const LwMeshInfo *mesh, FILE *stream)
{
    char header[FIRST_TRIANGLE] = "leeway, metres", triangle[TRIANGLE_BYTES] = {0};
    memcpy(header + HEADER_BYTES, &(uint32_t){(uint32_t)mesh->face_count}, sizeof(uint32_t));
    fwrite(header, sizeof header, 1, stream);
    for (int64_t face = 0; face < mesh->face_count; face++) {
        for (size_t corner = 0; corner < 3; corner++)
            memcpy(triangle + NORMAL_BYTES + corner * sizeof(Float3),
                   mesh->vertices + 3 * (int64_t)mesh->faces[3 * face + (int64_t)corner], sizeof(Float3));
        fwrite(triangle, sizeof triangle, 1, stream);
    }
}

LwStatus stl_save_beside(const LwMeshInfo *mesh, const char *document, char **path, LwError *error)
{
    uint64_t hash = hash_bytes(hash_bytes(0, mesh->vertices, (size_t)mesh->vertex_count * sizeof(Float3)), mesh->faces,
                               (size_t)mesh->face_count * sizeof(Face));
    AtomicFile pending;
    TRY(side_file_open(&(SideFile){document, "mesh", hash, "stl"}, path, &pending, error));
    stl_write(mesh, pending.stream);
    return atomic_file_complete(&pending, error);
}
