/* Wavefront OBJ: its vertices and faces. Vertices are read first, because a face may come before its own. */
#include "io/mesh/soup.h"

static bool has_no_surface(Word word)
{
    static const char *const statements[] = {
        "vt", "vn", "vp", "g", "o", "s", "l", "p", "mg", "usemtl", "mtllib", "usemap", "maplib", "lod", "bevel",
        "c_interp", "d_interp", "shadow_obj", "trace_obj",
        /* Free-form curves; a free-form surface is refused at its "surf". */
        "cstype", "deg", "bmat", "step", "curv", "curv2", "parm", "end", "ctech", "stech", "\x1a"};
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        if (word_is(word, statements[i]))
            return true;
    return !word.length || word.text[0] == '#';
}

static LwStatus read_face(Scanner *scanner, size_t vertices_so_far, Soup *soup, Corners *corners, LwError *error)
{
    corners->count = 0;
    for (Word word; (word = scan_word(scanner)).length && word.text[0] != '#';) {
        char *end;
        long long given = strtoll(word.text, &end, 10),
                  index = given < 0 ? (long long)vertices_so_far + given : given - 1;
        if (end == word.text || (end != word.text + word.length && *end != '/'))
            return FAIL_INPUT(error, "\"%.*s\" is not a vertex number", WORD_SHOWN(word));
        if (index < 0 || (size_t)index >= soup->vertices.count || index > INT32_MAX)
            return FAIL_INPUT(error, "a face uses vertex %lld, but the vertices are numbered 1 to %zu", given,
                              soup->vertices.count);
        if (!LIST_PUSH(corners, (int32_t)index))
            return FAIL_MEMORY(error);
    }
    return soup_add_polygon(soup, corners->items, corners->count, error);
}

static LwStatus read_statements(Scanner *scanner, Soup *soup, Corners *corners, LwError *error)
{
    size_t vertices_so_far = 0;
    do {
        Word word = scan_word(scanner);
        if (word_is(word, "v"))
            vertices_so_far++;
        else if (word_is(word, "f") || word_is(word, "fo"))
            TRY(read_face(scanner, vertices_so_far, soup, corners, error));
        else if (word_is(word, "surf"))
            return FAIL_INPUT(error, "it has a free-form surface; export it as polygons");
        else if (!has_no_surface(word))
            return FAIL_INPUT(error, "\"%.*s\" is not an OBJ statement", WORD_SHOWN(word));
        while (word.length && word.text[0] != '#')
            word = scan_word(scanner);
    } while (scan_next_line(scanner));
    return LW_OK;
}

LwStatus obj_read(File *file, Soup *soup, LwError *error)
{
    TRY(file_to_text(file, error));
    Scanner scanner = {file->data, 1};
    do {
        float v[3];
        if (!word_is(scan_word(&scanner), "v"))
            continue;
        TRY(scan_numbers(&scanner, v, 3, error));
        if (!LIST_PUSH(&soup->vertices, float3_at(v)))
            return FAIL_MEMORY(error);
    } while (scan_next_line(&scanner));

    Corners corners = {0};
    scanner = (Scanner){file->data, 1};
    LwStatus status = read_statements(&scanner, soup, &corners, error);
    if (status != LW_OK)
        error_add_place(error, "line %zu", scanner.line);
    free(corners.items);
    return status;
}
