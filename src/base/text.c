#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

locale_t plain_numbers_begin(void)
{
    /* The C locale is built in: asking for it allocates nothing and cannot fail. */
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void plain_numbers_end(locale_t before)
{
    freelocale(uselocale(before));
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v';
}

static int joining_length(const char *at)
{
    return at[0] != '\\' ? 0 : at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 0;
}

Word scan_word(Scanner *scanner)
{
    const char *at = scanner->at;
    for (int joining; (joining = joining_length(at)) || is_blank(*at); at += joining ? joining : 1)
        scanner->line += joining > 0;
    Word word = {at, 0};
    while (*at && *at != '\n' && !is_blank(*at) && !joining_length(at) && at - word.text < INT32_MAX)
        at++;
    word.length = (int)(at - word.text);
    scanner->at = at;
    return word;
}

bool scan_next_line(Scanner *scanner)
{
    scanner->at += strcspn(scanner->at, "\n");
    if (!*scanner->at)
        return false;
    scanner->at++;
    scanner->line++;
    return true;
}

Word scan_any_word(Scanner *scanner)
{
    Word word = scan_word(scanner);
    while (!word.length && scan_next_line(scanner))
        word = scan_word(scanner);
    return word;
}

bool word_is(Word word, const char *text)
{
    return strlen(text) == (size_t)word.length && strncasecmp(word.text, text, (size_t)word.length) == 0;
}

/* A fast path. Up to 15 digits and their power of ten are both exact doubles, so the quotient equals strtod's. */
static bool short_decimal(Word word, double *number)
{
    bool negative = word.length && word.text[0] == '-', fraction = false;
    int64_t whole = 0, divisor = 1;
    int digits = 0;
    for (int i = negative; i < word.length; i++) {
        if (word.text[i] == '.' && !fraction) {
            fraction = true;
            continue;
        }
        if (word.text[i] < '0' || word.text[i] > '9' || ++digits > 15)
            return false;
        whole = 10 * whole + (word.text[i] - '0');
        divisor *= fraction ? 10 : 1;
    }
    *number = (negative ? -(double)whole : (double)whole) / (double)divisor;
    return digits > 0;
}

bool word_number(Word word, double *number)
{
    if (short_decimal(word, number))
        return true;
    char *end = NULL;
    *number = word.length ? strtod(word.text, &end) : 0.0;
    return word.length && end == word.text + word.length;
}

LwStatus scan_numbers(Scanner *scanner, float *numbers, int count, LwError *error)
{
    for (int i = 0; i < count; i++) {
        Word word = scan_word(scanner);
        double number;
        if (!word.length)
            return FAIL_INPUT(error, "line %zu: expected %d numbers, found %d", scanner->line, count, i);
        if (!word_number(word, &number))
            return FAIL_INPUT(error, "line %zu: \"%.*s\" is not a number%s", scanner->line, WORD_SHOWN(word),
                              memchr(word.text, ',', (size_t)word.length) ? "; export it again with a decimal point"
                                                                          : "");
        numbers[i] = (float)number;
    }
    return LW_OK;
}

int slips_between(const char *a, const char *b)
{
    enum { LONGEST = 40 };
    size_t rows = strlen(a), columns = strlen(b);
    if (rows > LONGEST || columns > LONGEST)
        return LONGEST;
    int slips[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            int best = !i || !j ? (int)(i + j) : slips[i - 1][j - 1] + ((a[i - 1] | ' ') != (b[j - 1] | ' '));
            if (i && slips[i - 1][j] + 1 < best)
                best = slips[i - 1][j] + 1;
            if (j && slips[i][j - 1] + 1 < best)
                best = slips[i][j - 1] + 1;
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] && slips[i - 2][j - 2] + 1 < best)
                best = slips[i - 2][j - 2] + 1;
            slips[i][j] = best;
        }
    }
    return slips[rows][columns];
}

void format_float(char text[32], float value)
{
    for (int digits = 6; digits <= 9; digits++) {
        snprintf(text, 32, "%.*g", digits, value);
        if ((float)strtod(text, NULL) == value)
            return;
    }
}
