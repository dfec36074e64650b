/* Turning a file's bytes into text. Every reader of text does it here. */
#pragma once

#include "base/file.h"

typedef struct Decoding {
    bool is_utf8; /* whatever an XML declaration says: for text that a program passed as a string */
    LwWarn *warn; /* told of stray bytes; may be NULL */
    void *warn_context;
    const char *name; /* the file's, for that warning */
} Decoding;

/* Replaces the contents by UTF-8 without a byte-order mark, followed by a NUL. The encoding is the one that the file
 * states, by a byte-order mark or an XML declaration, and else UTF-8; it is never guessed. A stray byte, which is no
 * character in that encoding, becomes U+FFFD and the byte's two hex digits, so that names that differ stay different.
 */
LwStatus file_decode(File *file, Decoding decoding, LwError *error);

/* Whether the contents can be text: they are marked as UTF-16, or have no zero byte. */
bool file_is_text(const File *file);
