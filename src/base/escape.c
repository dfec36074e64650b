#include "base/escape.h"

#include <stdbool.h>
#include <string.h>

typedef struct Character {
    const char *bytes;
    int length;
    unsigned code;
    bool odd; /* a control character, one that reorders a line, or a byte that is not UTF-8 */
} Character;

static Character next_character(const char **text)
{
    const unsigned char *at = (const unsigned char *)*text;
    int length = at[0] < 0x80 ? 1 : at[0] < 0xc2 ? 0 : at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : at[0] < 0xf5 ? 4 : 0;
    unsigned code = length > 1 ? at[0] & (0xffu >> (length + 1)) : at[0];
    for (int i = 1; i < length; i++) {
        code = code << 6 | (at[i] & 0x3fu);
        length = (at[i] & 0xc0) == 0x80 ? length : 0;
    }
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        length = 0;
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    Character character = {*text, length ? length : 1, length ? code : at[0],
                           !length || code < ' ' || (code >= 0x7f && code < 0xa0) || reorders};
    *text += character.length;
    return character;
}

static void write_character(FILE *stream, Character character)
{
    fwrite(character.bytes, 1, (size_t)character.length, stream);
}

void write_json_text(FILE *stream, const char *text)
{
    fputc('"', stream);
    while (*text) {
        Character character = next_character(&text);
        if (character.code == '"' || character.code == '\\')
            fputc('\\', stream);
        if (character.odd)
            fprintf(stream, "\\u%04x", character.code);
        else
            write_character(stream, character);
    }
    fputc('"', stream);
}

void write_csv_text(FILE *stream, const char *text)
{
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", stream);
    while (*text) {
        Character character = next_character(&text);
        if (character.code == '"')
            fputc('"', stream);
        write_character(stream, character.odd ? (Character){.bytes = "?", .length = 1} : character);
    }
    fputc('"', stream);
}

void write_plain_text(FILE *stream, const char *text)
{
    while (*text) {
        Character character = next_character(&text);
        write_character(stream, character.odd ? (Character){.bytes = "?", .length = 1} : character);
    }
}

void make_plain_text(char *text)
{
    for (const char *at = text; *at;) {
        Character character = next_character(&at);
        if (character.odd)
            memset(text + (character.bytes - text), '?', (size_t)character.length);
    }
}

void write_xml_text(FILE *stream, const char *text)
{
    while (*text) {
        Character character = next_character(&text);
        if (character.code < ' ' && !strchr("\t\n\r", (int)character.code)) /* XML cannot hold these at all */
            fputc('?', stream);
        else if (character.odd || (character.code < 0x80 && strchr("<>&\"'", (int)character.code)))
            fprintf(stream, "&#%u;", character.code);
        else
            write_character(stream, character);
    }
}
