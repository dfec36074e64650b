/* The Point Cloud Library's PCD: ascii, binary and binary_compressed. Only x, y and z are kept. */
#include "base/array.h"
#include "io/sensor/sensor_files.h"

#include <ctype.h>
#include <liblzf/lzf.h>

enum { MOST_FIELDS = 256, MOST_REPEATS = 1 << 16, MOST_HEADER_BYTES = 1 << 16 };
/* LZF's longest match is 264 bytes, written in 3. */
enum { MOST_EXPANSION = 88 };

typedef struct Field {
    NumberType type;
    size_t repeats;
    int axis; /* 3 for any but x, y and z */
} Field;

typedef struct Pcd {
    Field fields[MOST_FIELDS];
    size_t field_count, point_bytes;
    double width, height, points; /* -1 if not given */
    enum { ASCII, BINARY, COMPRESSED } encoding;
} Pcd;

static bool whole_word(Word word, double least, double most, double *number)
{
    return word_number(word, number) && *number >= least && *number <= most && *number == floor(*number);
}

static LwStatus read_names(Pcd *pcd, Scanner *header, LwError *error)
{
    pcd->field_count = 0;
    for (Word name; (name = scan_word(header)).length;) {
        if (pcd->field_count == MOST_FIELDS)
            return FAIL_INPUT(error, "it has more than the limit of %d fields", MOST_FIELDS);
        int axis = word_is(name, "x") ? 0 : word_is(name, "y") ? 1 : word_is(name, "z") ? 2 : 3;
        pcd->fields[pcd->field_count++] = (Field){{'f', 4, false}, 1, axis};
    }
    return LW_OK;
}

/* Reads the rest of a SIZE, TYPE or COUNT line, which has one entry for each field. */
static LwStatus read_for_each_field(Pcd *pcd, Word key, Scanner *header, LwError *error)
{
    bool good = true;
    for (Field *field = pcd->fields; good && field < pcd->fields + pcd->field_count; field++) {
        Word word = scan_word(header);
        double number;
        if (word_is(key, "type")) {
            good = word.length == 1 && strchr("FIUfiu", word.text[0]);
            field->type.kind = (char)tolower((unsigned char)word.text[0]);
        } else if (word_is(key, "size")) {
            good = word_number(word, &number) && (number == 1 || number == 2 || number == 4 || number == 8);
            field->type.bytes = good ? (uint8_t)number : 0;
        } else {
            good = whole_word(word, 0, MOST_REPEATS, &number);
            field->repeats = good ? (size_t)number : 0;
        }
    }
    if (good && !scan_word(header).length)
        return LW_OK;
    return FAIL_INPUT(error, "%.*s needs one valid entry for each of the %zu FIELDS before it", WORD_SHOWN(key),
                      pcd->field_count);
}

static LwStatus read_encoding(Pcd *pcd, Word word, LwError *error)
{
    pcd->encoding = word_is(word, "ascii") ? ASCII : word_is(word, "binary") ? BINARY : COMPRESSED;
    if (pcd->encoding == COMPRESSED && !word_is(word, "binary_compressed"))
        return FAIL_INPUT(error, "DATA is \"%.*s\", not ascii, binary or binary_compressed", WORD_SHOWN(word));
    return LW_OK;
}

static LwStatus read_header(Pcd *pcd, Scanner *header, LwError *error)
{
    do {
        Word key = scan_word(header);
        double *count = word_is(key, "width")    ? &pcd->width
                        : word_is(key, "height") ? &pcd->height
                        : word_is(key, "points") ? &pcd->points
                                                 : NULL;
        if (word_is(key, "data"))
            return read_encoding(pcd, scan_word(header), error);
        if (word_is(key, "fields") || word_is(key, "columns"))
            TRY(read_names(pcd, header, error));
        else if (word_is(key, "size") || word_is(key, "type") || word_is(key, "count"))
            TRY(read_for_each_field(pcd, key, header, error));
        else if (count && !whole_word(scan_word(header), 0, 0x1p53, count))
            return FAIL_INPUT(error, "%.*s needs a count: a whole number, 0 or more", WORD_SHOWN(key));
        else if (!count && key.length && key.text[0] != '#' && !word_is(key, "version") && !word_is(key, "viewpoint"))
            return FAIL_INPUT(error, "\"%.*s\" does not belong in a PCD header", WORD_SHOWN(key));
    } while (scan_next_line(header));
    return FAIL_INPUT(error, "the header has no DATA line");
}

static LwStatus check_point_limit(const Pcd *pcd, LwError *error)
{
    double points = fmax(pcd->points, pcd->width * fabs(pcd->height));
    if (points > MOST_FILE_POINTS)
        return FAIL_INPUT(error, "its header counts %.0f points, over the limit of %d", points, MOST_FILE_POINTS);
    return LW_OK;
}

LwStatus pcd_check_header(const char *path, LwError *error)
{
    char head[4096];
    size_t size = sizeof head - 1;
    file_peek(path, head, &size);
    head[size] = 0;
    Pcd pcd = {.width = -1, .height = -1, .points = -1};
    return read_header(&pcd, &(Scanner){head, 1}, NULL) == LW_OK ? check_point_limit(&pcd, error) : LW_OK;
}

static LwStatus check_header(Pcd *pcd, LwError *error)
{
    int seen[4] = {0};
    for (const Field *field = pcd->fields; field < pcd->fields + pcd->field_count; field++) {
        bool readable = field->repeats == 1 && (field->type.kind != 'f' || field->type.bytes > 1);
        seen[field->axis] += readable ? 1 : 2;
        pcd->point_bytes += field->type.bytes * field->repeats;
    }
    if (seen[0] != 1 || seen[1] != 1 || seen[2] != 1)
        return FAIL_INPUT(error, "its FIELDS must have x, y and z, each one number");
    TRY(check_point_limit(pcd, error));
    double grid = pcd->width < 0 ? pcd->points : pcd->width * fabs(pcd->height);
    pcd->points = pcd->points < 0 ? grid : pcd->points;
    if (pcd->points < 0 || pcd->points != grid)
        return FAIL_INPUT(error, "its header needs a count of POINTS that is WIDTH times HEIGHT");
    return LW_OK;
}

static LwStatus read_text_point(const Pcd *pcd, Scanner *scanner, Soup *soup, LwError *error)
{
    float v[3] = {0.0f};
    for (const Field *field = pcd->fields; field < pcd->fields + pcd->field_count; field++) {
        if (field->axis < 3)
            TRY(scan_numbers(scanner, v + field->axis, 1, error));
        for (size_t i = 0; field->axis == 3 && i < field->repeats; i++)
            if (!scan_word(scanner).length)
                return FAIL_INPUT(error, "line %zu has fewer numbers than the header has fields", scanner->line);
    }
    if (scan_word(scanner).length)
        return FAIL_INPUT(error, "line %zu has more numbers than the header has fields", scanner->line);
    return LIST_PUSH(&soup->vertices, float3_at(v)) ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus read_text_points(const Pcd *pcd, Scanner scanner, Soup *soup, LwError *error)
{
    do {
        Scanner ahead = scanner;
        if (scan_word(&ahead).length)
            TRY(read_text_point(pcd, &scanner, soup, error));
    } while (scan_next_line(&scanner));
    if ((double)soup->vertices.count == pcd->points)
        return LW_OK;
    return FAIL_INPUT(error, "its header promises %.0f points, and it holds %zu", pcd->points, soup->vertices.count);
}

/* A compressed file has each field's values together; a plain one has each point's. */
static LwStatus take_points(const Pcd *pcd, const char *data, Soup *soup, LwError *error)
{
    size_t count = (size_t)pcd->points;
    if (!LIST_RESERVE(&soup->vertices, count))
        return FAIL_MEMORY(error);
    for (const Field *field = pcd->fields; field < pcd->fields + pcd->field_count; field++) {
        size_t bytes = field->type.bytes * field->repeats, step = pcd->encoding == BINARY ? pcd->point_bytes : bytes;
        for (size_t i = 0; field->axis < 3 && i < count; i++)
            ((float *)soup->vertices.items)[3 * i + (size_t)field->axis] =
                (float)number_read(data + i * step, field->type);
        data += pcd->encoding == BINARY ? bytes : bytes * count;
    }
    soup->vertices.count = count;
    return LW_OK;
}

static LwStatus read_compressed(const Pcd *pcd, const char *body, size_t size, Soup *soup, LwError *error)
{
    uint32_t sizes[2] = {0}; /* packed, and expanded */
    size_t needed = (size_t)pcd->points * pcd->point_bytes;
    if (!needed)
        return LW_OK;
    if (size >= sizeof sizes)
        memcpy(sizes, body, sizeof sizes);
    if (size < sizeof sizes + sizes[0] || sizes[1] != needed || needed > (size_t)sizes[0] * MOST_EXPANSION)
        return FAIL_INPUT(error, "is cut off, or its compressed data does not hold the %.0f points of its header",
                          pcd->points);
    char *data = calloc(needed, 1);
    if (!data)
        return FAIL_MEMORY(error);
    LwStatus status = lzf_decompress(body + sizeof sizes, sizes[0], data, sizes[1]) == sizes[1]
                          ? take_points(pcd, data, soup, error)
                          : FAIL_INPUT(error, "its compressed data is damaged");
    free(data);
    return status;
}

static LwStatus read_binary(const Pcd *pcd, const char *body, size_t size, Soup *soup, LwError *error)
{
    size_t needed = (size_t)pcd->points * pcd->point_bytes;
    if (size < needed)
        return FAIL_INPUT(error, "is cut off: its header promises %.0f points, and it holds %zu", pcd->points,
                          size / pcd->point_bytes);
    if (!is_padding(body + needed, size - needed))
        return FAIL_INPUT(error, "it holds more data than its header counts; export it again");
    return take_points(pcd, body, soup, error);
}

LwStatus pcd_read(File *file, Soup *soup, LwError *error)
{
    size_t length = file->size < MOST_HEADER_BYTES ? file->size : MOST_HEADER_BYTES;
    bool binary = memmem(file->data, length, "DATA binary", 11);
    if (!binary)
        TRY(load_decode(&soup->load, file, error));
    char *copy = binary ? NEW_ARRAY(char, length + 1) : NULL;
    if (binary && !copy)
        return FAIL_MEMORY(error);
    const char *text = binary ? memcpy(copy, file->data, length) : file->data;
    Scanner header = {text, 1};
    Pcd pcd = {.width = -1, .height = -1, .points = -1};
    LwStatus status = read_header(&pcd, &header, error);
    if (status != LW_OK)
        error_add_place(error, "line %zu", header.line);
    scan_next_line(&header);
    size_t start = (size_t)(header.at - text);
    free(copy);
    TRY(status);
    TRY(check_header(&pcd, error));
    if (binary == (pcd.encoding == ASCII))
        return FAIL_INPUT(error, "its header must name one encoding, as in \"DATA binary\"");
    if (pcd.encoding == ASCII)
        return read_text_points(&pcd, (Scanner){file->data + start, header.line}, soup, error);
    return (pcd.encoding == BINARY ? read_binary : read_compressed)(&pcd, file->data + start, file->size - start, soup,
                                                                    error);
}
