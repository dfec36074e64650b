#include "base/decode.h"

#include "base/memory.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <strings.h>
#include <unistr.h>

enum { MOST_STRAY_BYTES = 1 << 20, LONGEST_DECLARATION = 256, LONGEST_CHARACTER = 16 };
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

typedef struct Decoder {
    char encoding[41];
    iconv_t converter; /* NULL for UTF-8 */
    char *next;        /* the bytes that are still to be decoded */
    size_t left;
    LIST(char) text;
    size_t stray_count, first_stray; /* the latter is a place in the text */
} Decoder;

static bool is_marked_utf16(const File *file)
{
    return file_starts_with(file, "\xff\xfe") || file_starts_with(file, "\xfe\xff");
}

bool file_is_text(const File *file)
{
    return is_marked_utf16(file) || !memchr(file->data, 0, file->size);
}

/* Finds encoding="name" in the XML declaration that the bytes start with. Returns its length, or 0 if there is none. */
static int find_declared_encoding(const char *bytes, size_t size, int *start, char name[41])
{
    char head[LONGEST_DECLARATION] = "";
    memcpy(head, bytes, size < sizeof head ? size : sizeof head - 1);
    head[strcspn(head, ">")] = 0;
    const char *found = strncmp(head + strspn(head, " \t\r\n"), "<?xml", 5) == 0 ? strstr(head, "encoding") : NULL;
    int length = 0;
    if (found) {
        *start = (int)(found - head);
        sscanf(found, "encoding = %*1[\"']%40[-A-Za-z0-9._]%*1[\"']%n", name, &length);
    }
    return length;
}

static LwStatus choose_encoding(const File *file, bool is_utf8, Decoder *decoder, LwError *error)
{
    char name[sizeof decoder->encoding] = "UTF-16";
    int start;
    /* A declaration that can be read byte by byte is not in UTF-16, though .NET's writers often say that it is. */
    bool declared = !is_utf8 && find_declared_encoding(file->data, file->size, &start, name) &&
                    strncasecmp(name, "utf", 3) != 0 && strncasecmp(name, "ucs", 3) != 0 &&
                    strcasecmp(name, "unicode") != 0 && !strcasestr(name, "ascii");
    if (!declared && !is_marked_utf16(file))
        return LW_OK;
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1) /* XML is readable without an encoding that nobody knows, such as "ANSI" */
        return errno != EINVAL ? fail_to_read(error)
               : declared      ? LW_OK
                               : FAIL_INPUT(error, "is UTF-16, which this system cannot convert; save it as UTF-8");
    decoder->converter = converter;
    memcpy(decoder->encoding, name, sizeof name);
    return LW_OK;
}

/* Decodes until the end, a stray byte, or the text's room is used up. Returns whether a stray byte stopped it. */
static bool decode_run(Decoder *decoder)
{
    char *to = decoder->text.items + decoder->text.count;
    size_t room = decoder->text.room - decoder->text.count;
    if (decoder->converter) {
        size_t result = iconv(decoder->converter, &decoder->next, &decoder->left, &to, &room);
        decoder->text.count = decoder->text.room - room;
        return result == (size_t)-1 && errno != E2BIG;
    }
    const char *stray = (const char *)u8_check((const uint8_t *)decoder->next, decoder->left);
    size_t length = stray ? (size_t)(stray - decoder->next) : decoder->left;
    memcpy(to, decoder->next, length);
    decoder->text.count += length;
    decoder->next += length;
    decoder->left -= length;
    return stray;
}

static LwStatus decode(Decoder *decoder, bool utf16, LwError *error)
{
    do {
        if (!LIST_RESERVE(&decoder->text, decoder->text.count + decoder->left + LONGEST_CHARACTER))
            return FAIL_MEMORY(error);
        if (!decode_run(decoder))
            continue;
        if (utf16) /* with a byte lost or added, everything after it would be misread */
            return FAIL_INPUT(error, "starts as UTF-16 but does not go on so in line %zu; save it as UTF-8",
                              line_of(decoder->text.items, decoder->text.items + decoder->text.count));
        if (!decoder->stray_count++)
            decoder->first_stray = decoder->text.count;
        if (decoder->stray_count > MOST_STRAY_BYTES)
            return FAIL_INPUT(error,
                              "is not text: it has more than the limit of %d bytes that are not %s; save it as UTF-8",
                              MOST_STRAY_BYTES, decoder->encoding);
        if (!LIST_RESERVE(&decoder->text, decoder->text.count + LONGEST_CHARACTER))
            return FAIL_MEMORY(error);
        decoder->text.count += (size_t)snprintf(decoder->text.items + decoder->text.count, LONGEST_CHARACTER,
                                                REPLACEMENT_CHARACTER "%02X", (unsigned char)*decoder->next++);
        decoder->left--;
    } while (decoder->left);
    return LIST_PUSH(&decoder->text, 0) ? LW_OK : FAIL_MEMORY(error);
}

/* Cuts zero bytes off the end of XML, whose last tag shows that it is whole. In other text they may be lost data. */
static LwStatus check_zero_bytes(const char *text, size_t *size, LwError *error)
{
    const char *zero = memchr(text, 0, *size);
    if (!zero)
        return LW_OK;
    if (text[strspn(text, " \t\r\n")] != '<' || !is_padding(zero, *size - (size_t)(zero - text)))
        return FAIL_INPUT(error, "is not text: line %zu has a zero byte; save it as UTF-8", line_of(text, zero));
    *size = (size_t)(zero - text);
    return LW_OK;
}

static void tidy(char *text, size_t length)
{
    /* Old Mac files and Excel's "CSV (Macintosh)" end lines with a carriage return alone. */
    for (char *end = strchr(text, '\r'); end; end = strchr(end + 1, '\r'))
        *end = end[1] == '\n' || end[1] == '\r' ? '\r' : '\n';
    /* The text is UTF-8 now, and must not say otherwise when it is saved again. */
    char name[41];
    int start, declared = find_declared_encoding(text, length, &start, name);
    if (declared && strcasecmp(name, "UTF-8") != 0)
        for (char *c = text + start; c < text + start + declared; c++)
            *c = *c == '\n' ? '\n' : ' ';
}

static void warn_of_stray_bytes(const Decoder *decoder, Decoding decoding)
{
    const char *text = decoder->text.items, *first = text + decoder->first_stray;
    LwError warning;
    error_write(&warning, LW_OK,
                "%s: line %zu has a byte that is not %s, which is replaced by %.5s (%zu such in all); save it as UTF-8",
                decoding.name, line_of(text, first), decoder->encoding, first, decoder->stray_count);
    decoding.warn(decoding.warn_context, warning.message);
}

LwStatus file_decode(File *file, Decoding decoding, LwError *error)
{
    size_t mark = file_starts_with(file, "\xef\xbb\xbf") ? 3 : 0;
    Decoder decoder = {"UTF-8", .next = (char *)file->data + mark, .left = file->size - mark};
    bool utf16 = is_marked_utf16(file);
    if (!utf16) /* before a binary file is copied */
        TRY(check_zero_bytes(decoder.next, &decoder.left, error));
    TRY(choose_encoding(file, decoding.is_utf8 || mark, &decoder, error));
    LwStatus status = decode(&decoder, utf16, error);
    if (decoder.converter)
        iconv_close(decoder.converter);
    size_t size = decoder.text.count - 1;
    if (status == LW_OK && decoder.converter)
        status = check_zero_bytes(decoder.text.items, &size, error);
    if (status != LW_OK) {
        free(decoder.text.items);
        return status;
    }
    tidy(decoder.text.items, size);
    if (decoder.stray_count && decoding.warn)
        warn_of_stray_bytes(&decoder, decoding);
    file_close(file);
    *file = (File){decoder.text.items, size, FILE_ALLOCATED};
    return LW_OK;
}

LwStatus file_to_text(File *file, LwError *error)
{
    return file_decode(file, (Decoding){0}, error);
}
