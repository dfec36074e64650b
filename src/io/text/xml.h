/* An XML document as a tree of elements and attributes, parsed by expat. Text content is not kept. */
#pragma once

#include "io/text/load_context.h"

typedef struct Element {
    const char *name;
    const char **attributes; /* name, value, name, value ... NULL */
    struct Element *parent, *first_child, *last_child, *next;
    const char *file; /* NULL, unless a reader has set it on the elements of a file that another includes */
    size_t line;
    size_t begin, end; /* the element's byte range in the text, tags included */
} Element;

/* `text` is UTF-8, as file_decode leaves it. Entities are refused. */
LwStatus xml_parse(const char *text, Element **root, LwError *error);
/* The same for the XML that MuJoCo takes: a comment may hold "--" or precede the declaration, and elements nest as
 * deep as a robot's bodies. */
enum { MOST_LOOSE_NESTING = 512 };
LwStatus xml_parse_loosely(const char *text, Element **root, LwError *error);
void xml_free(Element *root);

/* Whether the text starts with markup, and whether its root element has this name. Neither parses it. */
bool is_xml(const char *text);
bool xml_root_is(const char *text, const char *name);

/* These three accept a NULL element, and return NULL for what is not there. */
const Element *xml_child(const Element *parent, const char *name);
const Element *xml_next(const Element *element); /* the next sibling of the same name */
const char *xml_attribute(const Element *element, const char *name);

#define EACH_CHILD(child, parent, name) \
    for (const Element *child = xml_child(parent, name); child; (child) = xml_next(child))

/* Leaves `numbers` alone if the attribute is not there. */
LwStatus xml_numbers(const Element *element, const char *name, double *numbers, int count, LwError *error);
