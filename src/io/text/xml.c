#include "io/text/xml.h"

#include "base/memory.h"

#include <expat.h>

enum { MOST_ELEMENTS = 1 << 21 };

typedef struct Parsing {
    XML_Parser parser;
    Element *root, *open;
    const char *refusal;
    bool out_of_memory;
} Parsing;

static void refuse(Parsing *parsing, const char *why)
{
    parsing->refusal = why;
    XML_StopParser(parsing->parser, XML_FALSE);
}

/* Makes an element, with its name and attributes in the same allocation. */
static Element *element_of(const char *name, const char **attributes)
{
    size_t count = 0, bytes = strlen(name) + 1;
    for (; attributes[count]; count++)
        bytes += strlen(attributes[count]) + 1;
    Element *element = calloc(1, sizeof *element + (count + 1) * sizeof(char *) + bytes);
    if (!element)
        return NULL;
    element->attributes = (const char **)(element + 1);
    char *text = (char *)(element->attributes + count + 1);
    element->name = text;
    text = stpcpy(text, name) + 1;
    for (size_t i = 0; i < count; i++) {
        element->attributes[i] = text;
        text = stpcpy(text, attributes[i]) + 1;
    }
    return element;
}

static void start_element(void *context, const char *name, const char **attributes)
{
    Parsing *parsing = context;
    Element *element = element_of(name, attributes), *parent = parsing->open;
    if (!element) {
        parsing->out_of_memory = true;
        refuse(parsing, "");
        return;
    }
    element->parent = parent;
    element->line = XML_GetCurrentLineNumber(parsing->parser);
    element->begin = (size_t)XML_GetCurrentByteIndex(parsing->parser);
    element->end = element->begin + (size_t)XML_GetCurrentByteCount(parsing->parser);
    *(!parent ? &parsing->root : parent->last_child ? &parent->last_child->next : &parent->first_child) = element;
    if (parent)
        parent->last_child = element;
    parsing->open = element;
}

static void end_element(void *context, const char *name)
{
    Parsing *parsing = context;
    (void)name;
    if (parsing->refusal)
        return;
    if (XML_GetCurrentByteCount(parsing->parser)) /* none for <empty/> */
        parsing->open->end =
            (size_t)XML_GetCurrentByteIndex(parsing->parser) + (size_t)XML_GetCurrentByteCount(parsing->parser);
    parsing->open = parsing->open->parent;
}

/* A document type can declare entities and default attributes, which expand without bound. */
static void start_doctype(void *context, const char *name, const char *system_id, const char *public_id,
                          int has_declarations)
{
    (void)name, (void)system_id, (void)public_id;
    if (has_declarations)
        refuse(context, "it declares entities, which are not expanded; write them out (xmllint --noent --dropdtd)");
}

/* Returns the end of the tag, comment or other markup that starts at `open`; NULL if it has none. */
static const char *end_of_markup(const char *open)
{
    if (open[1] == '?')
        return strstr(open + 2, "?>");
    if (strncmp(open, "<!--", 4) == 0)
        return strstr(open + 4, "-->");
    if (strncmp(open, "<![CDATA[", 9) == 0)
        return strstr(open, "]]>");
    const char *at = strpbrk(open, "\"'>");
    while (at && *at != '>')
        at = (at = strchr(at + 1, *at)) ? strpbrk(at + 1, "\"'>") : NULL;
    return at;
}

/* Counts tags before expat runs, so that a file past a limit costs no memory. Expat reports what is malformed. */
static LwStatus check_limits(const char *text, int most_depth, LwError *error)
{
    int depth = 0, elements = 0;
    for (const char *open = strchr(text, '<'), *end; open && (end = end_of_markup(open)); open = strchr(end, '<')) {
        bool starts = !strchr("/?!", open[1]);
        if (starts && depth >= most_depth)
            return FAIL_INPUT(error, "line %zu: nested deeper than the limit of %d levels", line_of(text, open),
                              most_depth);
        if (starts && ++elements > MOST_ELEMENTS)
            return FAIL_INPUT(error, "line %zu: more than the limit of %d elements", line_of(text, open),
                              MOST_ELEMENTS);
        depth += (starts && end[-1] != '/') - (open[1] == '/');
    }
    return LW_OK;
}

static LwStatus parse(const char *text, Element **root, LwError *error)
{
    Parsing parsing = {.parser = XML_ParserCreate("UTF-8")};
    if (!parsing.parser)
        return FAIL_MEMORY(error);
    XML_SetUserData(parsing.parser, &parsing);
    XML_SetElementHandler(parsing.parser, start_element, end_element);
    XML_SetStartDoctypeDeclHandler(parsing.parser, start_doctype);
    LwStatus status = LW_OK;
    if (XML_Parse(parsing.parser, text, (int)strlen(text), XML_TRUE) != XML_STATUS_OK) {
        enum XML_Error code = XML_GetErrorCode(parsing.parser);
        status = parsing.out_of_memory || code == XML_ERROR_NO_MEMORY
                     ? FAIL_MEMORY(error)
                     : FAIL_INPUT(error, "line %lu: %s%s", XML_GetCurrentLineNumber(parsing.parser),
                                  parsing.refusal ? "" : "not valid XML: ",
                                  parsing.refusal ? parsing.refusal : XML_ErrorString(code));
        xml_free(parsing.root);
    }
    *root = status == LW_OK ? parsing.root : NULL;
    XML_ParserFree(parsing.parser);
    return status;
}

LwStatus xml_parse(const char *text, Element **root, LwError *error)
{
    *root = NULL;
    TRY(check_limits(text, MOST_NESTING, error));
    return parse(text, root, error);
}

LwStatus xml_parse_loosely(const char *text, Element **root, LwError *error)
{
    *root = NULL;
    TRY(check_limits(text, MOST_LOOSE_NESTING, error));
    char *copy = text_copy(text);
    if (!copy)
        return FAIL_MEMORY(error);
    /* Comments and declarations become blanks, on the same lines. */
    for (const char *open = strchr(text, '<'), *end; open && (end = end_of_markup(open)); open = strchr(end, '<')) {
        bool is_blanked = open[1] == '?' || strncmp(open, "<!--", 4) == 0;
        for (const char *at = open, *last = strchr(end, '>'); is_blanked && at <= last; at++)
            copy[at - text] = *at == '\n' ? '\n' : ' ';
    }
    LwStatus status = parse(copy, root, error);
    free(copy);
    return status;
}

bool is_xml(const char *text)
{
    return text[strspn(text, " \t\r\n")] == '<';
}

bool xml_root_is(const char *text, const char *name)
{
    const char *open = is_xml(text) ? strchr(text, '<') : NULL;
    while (open && (open[1] == '?' || open[1] == '!'))
        open = (open = end_of_markup(open)) ? strchr(open, '<') : NULL;
    return open && strcspn(open + 1, " \t\r\n/>") == strlen(name) && strncmp(open + 1, name, strlen(name)) == 0;
}

void xml_free(Element *root)
{
    for (Element *next; root; root = next) {
        next = root->next;
        xml_free(root->first_child);
        free(root);
    }
}

static const Element *first_named(const Element *element, const char *name)
{
    while (element && strcmp(element->name, name) != 0)
        element = element->next;
    return element;
}

const Element *xml_child(const Element *parent, const char *name)
{
    return parent ? first_named(parent->first_child, name) : NULL;
}

const Element *xml_next(const Element *element)
{
    return element ? first_named(element->next, element->name) : NULL;
}

const char *xml_attribute(const Element *element, const char *name)
{
    for (const char **pair = element ? element->attributes : NULL; pair && pair[0]; pair += 2)
        if (strcmp(pair[0], name) == 0)
            return pair[1];
    return NULL;
}

LwStatus xml_numbers(const Element *element, const char *name, double *numbers, int count, LwError *error)
{
    const char *text = xml_attribute(element, name);
    if (!text)
        return LW_OK;
    Scanner scanner = {text, 1};
    bool good = true;
    for (int i = 0; i < count; i++)
        good &= word_number(scan_any_word(&scanner), numbers + i);
    if (good && !scan_any_word(&scanner).length)
        return LW_OK;
    return FAIL_INPUT(error, "line %zu: %s=\"%.60s\" in <%s> must be %d number%s%s", element->line, name, text,
                      element->name, count, count > 1 ? "s" : "",
                      strchr(text, '$') ? "; it has a xacro substitution, so " EXPAND_XACRO : "");
}
