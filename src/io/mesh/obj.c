/* Wavefront OBJ: its vertices and faces. Vertices are read first, because a face may come before its own. */
#include "io/mesh/soup.h"

#include <sys/mman.h>

#define SCAN_BYTES MEBIBYTES(16)

typedef struct ObjReader {
    Scanner scanner;
    Soup *soup;
    Corners corners;
    size_t vertices_so_far; /* a negative index counts back from here */
} ObjReader;

/* Counts the triangles in the file's raw bytes, so that a file over the limit is refused before it is copied or its
 * vertices are stored. The count is never high, and low only for faces that continue on another line. */
static LwStatus check_size(const File *file, LwError *error)
{
    enum { LINE_START, AFTER_F, BETWEEN_CORNERS, IN_CORNER, OTHER_LINE } state = LINE_START;
    size_t triangles = 0, corners = 0;
    for (size_t first = 0; first < file->size; first += SCAN_BYTES) {
        size_t end = file->size - first < SCAN_BYTES ? file->size : first + SCAN_BYTES;
        for (const char *at = file->data + first; at < file->data + end; at++) {
            if (*at == '\n' || *at == '\r') {
                state = LINE_START;
                corners = 0;
            } else if (state == OTHER_LINE || !*at) { /* UTF-16 has a zero beside each of these characters */
                continue;
            } else if (*at == ' ' || *at == '\t') {
                state = state == LINE_START ? LINE_START : BETWEEN_CORNERS;
            } else if (state == BETWEEN_CORNERS && (*at == '-' || (*at >= '0' && *at <= '9'))) {
                state = IN_CORNER;
                triangles += ++corners > 2;
            } else if (state != IN_CORNER) {
                state = state == LINE_START && *at == 'f' ? AFTER_F : OTHER_LINE;
            }
        }
        TRY(check_triangle_count(triangles, error));
        /* Pages that were read count as the process's memory until they are given back. */
        if (file->storage == FILE_MAPPED && end < file->size)
            madvise((void *)(file->data + first), SCAN_BYTES, MADV_DONTNEED);
    }
    return LW_OK;
}

static bool has_no_surface(Word word)
{
    static const char *const statements[] = {
        "vt", "vn", "vp", "g", "o", "s", "mg", "usemtl", "mtllib", "usemap", "maplib", "lod", "bevel", "c_interp",
        "d_interp", "shadow_obj", "trace_obj",
        /* These only describe a "curv" or a "surf". */
        "cstype", "deg", "bmat", "step", "curv2", "parm", "end", "ctech", "stech", "\x1a"};
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        if (word_is(word, statements[i]))
            return true;
    return !word.length || word.text[0] == '#';
}

static LwStatus read_face(ObjReader *reader, LwError *error)
{
    Soup *soup = reader->soup;
    reader->corners.count = 0;
    for (Word word; (word = scan_word(&reader->scanner)).length && word.text[0] != '#';) {
        char *end;
        long long given = strtoll(word.text, &end, 10),
                  index = given < 0 ? (long long)reader->vertices_so_far + given : given - 1;
        if (end == word.text || (end != word.text + word.length && *end != '/'))
            return FAIL_INPUT(error, "\"%.*s\" is not a vertex number", WORD_SHOWN(word));
        if (index < 0 || (size_t)index >= soup->vertices.count || index > INT32_MAX)
            return FAIL_INPUT(error, "a face uses vertex %lld, but the vertices are numbered 1 to %zu", given,
                              soup->vertices.count);
        if (!LIST_PUSH(&reader->corners, (int32_t)index))
            return FAIL_MEMORY(error);
    }
    if (reader->corners.count >= 3)
        return soup_add_polygon(soup, reader->corners.items, reader->corners.count, error);
    soup_leave_out(soup, "line", reader->scanner.line);
    return LW_OK;
}

static LwStatus read_statements(ObjReader *reader, LwError *error)
{
    do {
        Word word = scan_word(&reader->scanner);
        if (word_is(word, "v"))
            reader->vertices_so_far++;
        else if (word_is(word, "f") || word_is(word, "fo"))
            TRY(read_face(reader, error));
        else if (word_is(word, "l") || word_is(word, "p") || word_is(word, "curv"))
            soup_leave_out(reader->soup, "line", reader->scanner.line);
        else if (word_is(word, "surf"))
            return FAIL_INPUT(error, "it has a free-form surface; export it as polygons");
        else if (!has_no_surface(word))
            return FAIL_INPUT(error, "\"%.*s\" is not an OBJ statement", WORD_SHOWN(word));
        while (word.length && word.text[0] != '#')
            word = scan_word(&reader->scanner);
    } while (scan_next_line(&reader->scanner));
    return LW_OK;
}

LwStatus obj_read(File *file, Soup *soup, LwError *error)
{
    TRY(check_size(file, error));
    TRY(load_decode(&soup->load, file, error));
    Scanner scanner = {file->data, 1};
    do {
        float v[3];
        if (!word_is(scan_word(&scanner), "v"))
            continue;
        TRY(scan_numbers(&scanner, v, 3, error));
        if (!LIST_PUSH(&soup->vertices, float3_at(v)))
            return FAIL_MEMORY(error);
    } while (scan_next_line(&scanner));

    ObjReader reader = {.scanner = {file->data, 1}, .soup = soup};
    LwStatus status = read_statements(&reader, error);
    if (status != LW_OK)
        error_add_place(error, "line %zu", reader.scanner.line);
    free(reader.corners.items);
    return status;
}
