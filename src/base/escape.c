#include "base/escape.h"

#include <stdbool.h>
#include <string.h>
#include <unistr.h>

typedef struct Character {
    const char *bytes;
    int length;
    unsigned code;
    bool unsafe; /* a control character, one that reorders a line, or a byte that is not UTF-8 */
} Character;

static Character next_character(const char **text)
{
    const uint8_t *at = (const uint8_t *)*text;
    ucs4_t code;
    int length = u8_strmbtouc(&code, at);
    bool stray = length < 0;
    code = stray ? *at : code;
    bool control = code < ' ' || (code >= 0x7f && code < 0xa0),
         reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    Character character = {*text, stray ? 1 : length, code, stray || control || reorders};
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
        if (character.unsafe)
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
        write_character(stream, character.unsafe ? (Character){.bytes = "?", .length = 1} : character);
    }
    fputc('"', stream);
}

void write_plain_text(FILE *stream, const char *text)
{
    while (*text) {
        Character character = next_character(&text);
        write_character(stream, character.unsafe ? (Character){.bytes = "?", .length = 1} : character);
    }
}

void make_plain_text(char *text)
{
    for (const char *at = text; *at;) {
        Character character = next_character(&at);
        if (character.unsafe)
            memset(text + (character.bytes - text), '?', (size_t)character.length);
    }
}

void write_xml_text(FILE *stream, const char *text)
{
    while (*text) {
        Character character = next_character(&text);
        if (character.code < ' ' && !strchr("\t\n\r", (int)character.code)) /* XML cannot hold these at all */
            fputc('?', stream);
        else if (character.unsafe || (character.code < 0x80 && strchr("<>&\"'", (int)character.code)))
            fprintf(stream, "&#%u;", character.code);
        else
            write_character(stream, character);
    }
}
