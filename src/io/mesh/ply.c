/* PLY, in ASCII and both byte orders: a mesh, or without faces a point cloud. */
#include "base/array.h"
#include "io/mesh/soup.h"

enum { MOST_ELEMENTS = 32, MOST_HEADER_BYTES = 1 << 20 };

typedef enum Use { USE_X, USE_Y, USE_Z, USE_CORNERS, USE_NONE } Use;

typedef struct Property {
    NumberType type, count_type; /* count_type has no bytes unless the property is a list */
    Use use;
} Property;

typedef struct Element {
    size_t count, first_property, end_property;
    bool is_vertex, is_face, is_edge;
} Element;

typedef struct Ply {
    bool ascii, big_endian;
    Element elements[MOST_ELEMENTS];
    int element_count;
    LIST(Property) properties;
    Scanner scanner; /* in a binary body, only its position is used */
    const char *end;
    Corners corners;
    size_t strange_line; /* the first header line that was passed over as unknown, or 0 */
} Ply;

static LwStatus read_type(const Ply *ply, Word word, NumberType *type, LwError *error)
{
    static const struct {
        const char *name, *sized_name;
        NumberType type;
    } types[] = {{"char", "int8", {'i', 1, false}},     {"uchar", "uint8", {'u', 1, false}},
                 {"short", "int16", {'i', 2, false}},   {"ushort", "uint16", {'u', 2, false}},
                 {"int", "int32", {'i', 4, false}},     {"uint", "uint32", {'u', 4, false}},
                 {"long", "int64", {'i', 8, false}},    {"ulong", "uint64", {'u', 8, false}},
                 {"float", "float32", {'f', 4, false}}, {"double", "float64", {'f', 8, false}}};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        *type = (NumberType){types[i].type.kind, types[i].type.bytes, ply->big_endian};
        if (word_is(word, types[i].name) || word_is(word, types[i].sized_name))
            return LW_OK;
    }
    return FAIL_INPUT(error, "\"%.*s\" is not a PLY type", WORD_SHOWN(word));
}

static LwStatus read_property(Ply *ply, Scanner *header, LwError *error)
{
    if (!ply->element_count)
        return FAIL_INPUT(error, "a property comes before any element");
    Element *element = ply->elements + ply->element_count - 1;
    Property property = {.use = USE_NONE};
    Word word = scan_word(header);
    bool list = word_is(word, "list");
    if (list)
        TRY(read_type(ply, scan_word(header), &property.count_type, error));
    TRY(read_type(ply, list ? scan_word(header) : word, &property.type, error));
    Word name = scan_word(header);
    if (element->is_vertex && !list)
        property.use = word_is(name, "x") ? USE_X : word_is(name, "y") ? USE_Y : word_is(name, "z") ? USE_Z : USE_NONE;
    if (element->is_face && list && (word_is(name, "vertex_indices") || word_is(name, "vertex_index")))
        property.use = USE_CORNERS;
    element->end_property++;
    return LIST_PUSH(&ply->properties, property) ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus read_element(Ply *ply, Scanner *header, LwError *error)
{
    Word name = scan_word(header);
    double count;
    if (!word_number(scan_word(header), &count) || !(count >= 0.0 && count <= INT32_MAX) ||
        ply->element_count == MOST_ELEMENTS)
        return FAIL_INPUT(error, "an element needs a count from 0 to 2^31, and there may be %d", MOST_ELEMENTS);
    if (word_is(name, "tristrips"))
        return FAIL_INPUT(error, "it has triangle strips; export it with plain faces");
    ply->elements[ply->element_count++] =
        (Element){(size_t)count,           ply->properties.count, ply->properties.count,
                  word_is(name, "vertex"), word_is(name, "face"), word_is(name, "edge")};
    return LW_OK;
}

static LwStatus read_header(Ply *ply, Scanner *header, LwError *error)
{
    if (!word_is(scan_word(header), "ply"))
        return FAIL_INPUT(error, "it does not start with \"ply\"");
    while (scan_next_line(header)) {
        Word word = scan_word(header);
        if (word_is(word, "end_header")) {
            scan_next_line(header);
            return LW_OK;
        }
        if (word_is(word, "format")) {
            word = scan_word(header);
            ply->ascii = word_is(word, "ascii");
            ply->big_endian = word_is(word, "binary_big_endian");
            if (!ply->ascii && !ply->big_endian && !word_is(word, "binary_little_endian"))
                return FAIL_INPUT(error, "\"%.*s\" is not a PLY format", WORD_SHOWN(word));
        } else if (word_is(word, "element")) {
            TRY(read_element(ply, header, error));
        } else if (word_is(word, "property")) {
            TRY(read_property(ply, header, error));
        } else if (word.length && !word_is(word, "comment") && !word_is(word, "obj_info") && !ply->strange_line) {
            ply->strange_line = header->line;
        }
    }
    return FAIL_INPUT(error, "the header has no \"end_header\"");
}

static LwStatus read_value(Ply *ply, NumberType type, double *value, LwError *error)
{
    Word word = ply->ascii ? scan_any_word(&ply->scanner) : (Word){0};
    if (ply->ascii ? !word.length : ply->end - ply->scanner.at < type.bytes)
        return FAIL_INPUT(error, "the file ends here; is it cut off?");
    if (ply->ascii)
        return word_number(word, value)
                   ? LW_OK
                   : FAIL_INPUT(error, "line %zu: \"%.*s\" is not a number", ply->scanner.line, WORD_SHOWN(word));
    *value = number_read(ply->scanner.at, type);
    ply->scanner.at += type.bytes;
    return LW_OK;
}

static LwStatus read_row(Ply *ply, const Element *element, size_t row, Soup *soup, LwError *error)
{
    float v[USE_NONE + 1] = {0.0f};
    unsigned seen = 0;
    ply->corners.count = 0;
    for (size_t i = element->first_property; i < element->end_property; i++) {
        Property property = ply->properties.items[i];
        double count = 1.0, value = 0.0;
        if (property.count_type.bytes)
            TRY(read_value(ply, property.count_type, &count, error));
        for (size_t item = 0; (double)item < count; item++) {
            TRY(read_value(ply, property.type, &value, error));
            if (property.use == USE_CORNERS &&
                !(value >= 0.0 && value < (double)soup->vertices.count && value <= INT32_MAX && value == floor(value)))
                return FAIL_INPUT(error, "it uses vertex %g, but %zu come before it", value, soup->vertices.count);
            if (property.use == USE_CORNERS && !LIST_PUSH(&ply->corners, (int32_t)value))
                return FAIL_MEMORY(error);
        }
        v[property.use] = (float)value;
        seen |= 1u << property.use;
    }
    if (element->is_vertex && (seen & 7) != 7)
        return FAIL_INPUT(error, "it lacks one of x, y and z");
    if (element->is_vertex)
        return LIST_PUSH(&soup->vertices, float3_at(v)) ? LW_OK : FAIL_MEMORY(error);
    if (element->is_face && !(seen & 1u << USE_CORNERS))
        return FAIL_INPUT(error, "it has no list named vertex_indices");
    if (element->is_face && ply->corners.count >= 3)
        return soup_add_polygon(soup, ply->corners.items, ply->corners.count, error);
    if (element->is_face || element->is_edge)
        soup_leave_out(soup, element->is_face ? "face" : "edge", row + 1);
    return LW_OK;
}

static LwStatus read_body(Ply *ply, Soup *soup, LwError *error)
{
    for (const Element *element = ply->elements; element < ply->elements + ply->element_count; element++) {
        bool matters = element->is_vertex || element->is_face || element->end_property > element->first_property;
        for (size_t row = 0; matters && row < element->count; row++) {
            LwStatus status = read_row(ply, element, row, soup, error);
            if (status != LW_OK) {
                error_add_place(error, "%s %zu of %zu",
                                element->is_vertex ? "vertex"
                                : element->is_face ? "face"
                                                   : "row",
                                row + 1, element->count);
                return status;
            }
        }
    }
    if (ply->ascii ? scan_any_word(&ply->scanner).length > 1 : ply->end - ply->scanner.at > 4)
        return FAIL_INPUT(error, "it holds more data than its header counts; export it again");
    return LW_OK;
}

/* Looks at the raw header, so that a file over the limit is refused before it is copied as text. */
static LwStatus check_face_count(const char *header, size_t length, LwError *error)
{
    static const char label[] = "\nelement face ";
    const char *found = memmem(header, length, label, strlen(label));
    if (!found)
        return LW_OK;
    char digits[16] = "";
    size_t left = length - (size_t)(found - header) - strlen(label);
    memcpy(digits, found + strlen(label), left < sizeof digits ? left : sizeof digits - 1);
    return check_triangle_count(strtoull(digits, NULL, 10), error);
}

LwStatus ply_read(File *file, Soup *soup, LwError *error)
{
    size_t length = file->size < MOST_HEADER_BYTES ? file->size : MOST_HEADER_BYTES;
    TRY(check_face_count(file->data, length, error));
    if (!memmem(file->data, length, "format binary", 13)) {
        TRY(load_decode(&soup->load, file, error));
        length = file->size < MOST_HEADER_BYTES ? file->size : MOST_HEADER_BYTES;
    }
    char *text = NEW_ARRAY(char, length + 1);
    if (!text)
        return FAIL_MEMORY(error);
    Ply ply = {.end = file->data + file->size};
    Scanner header = {memcpy(text, file->data, length), 1};
    LwStatus status = read_header(&ply, &header, error);
    if (status != LW_OK)
        error_add_place(error, "line %zu", header.line);
    else if (ply.ascii && memmem(text, length, "format binary", 13))
        status = FAIL_INPUT(error, "its header names two formats");
    ply.scanner = (Scanner){file->data + (header.at - text), header.line};
    if (status == LW_OK)
        status = read_body(&ply, soup, error);
    if (status == LW_ERROR_INPUT && ply.strange_line)
        error_add_place(error, "line %zu of its header has no PLY keyword, which may be why this fails",
                        ply.strange_line);
    free(text);
    free(ply.properties.items);
    free(ply.corners.items);
    return status;
}
