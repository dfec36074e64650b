/* Writing a model as URDF and SRDF. Both copy the text that was read, and change only what they must. */
#pragma once

#include "io/text/xml.h"
#include "robot/model.h"

#include <stdio.h>

/* A document that is being copied to a stream. */
typedef struct Splice {
    FILE *stream;
    const char *text;
    size_t done; /* bytes that were copied or dropped */
    Element *root;
} Splice;

/* `text` may be NULL, for an empty <robot> of the model's name. */
LwStatus splice_begin(Splice *splice, const LwModel *model, const char *text, FILE *stream, LwError *error);
/* Copies up to the element, and leaves it out with the blanks before it. */
void splice_drop(Splice *splice, const Element *element);
/* Between these two, what is written to the stream ends up last in the element. Start each line with "\n". */
void splice_enter(Splice *splice, const Element *element);
void splice_leave(Splice *splice, const Element *element);
/* Copies the rest. */
void splice_end(Splice *splice);

/* Writes ` name="value"`. */
void write_attribute(FILE *stream, const char *name, const char *value);

/* Sets *relative to a mesh or texture that it names by a relative path, if any; the caller frees that. */
LwStatus urdf_write(const LwModel *model, FILE *stream, char **relative, LwError *error);
/* Warns of the pairs that it disables for overlapping. */
LwStatus srdf_write(const Reading *reading, const LwModel *model, FILE *stream, LwError *error);
