/* Reading and writing numbers and words. */
#pragma once

#include "base/error.h"

#include <locale.h>

/* Between these two calls, this thread's numbers have a decimal point whatever the program's locale. */
locale_t plain_numbers_begin(void);
void plain_numbers_end(locale_t before);

/* A place in NUL-terminated text. */
typedef struct Scanner {
    const char *at;
    size_t line;
} Scanner;

typedef struct Word {
    const char *text;
    int length; /* 0 at the end of the line or the text */
} Word;

/* The next word on this line. A backslash joins the next line on. */
Word scan_word(Scanner *scanner);
/* The next word on any line. */
Word scan_any_word(Scanner *scanner);
/* Goes to the start of the next line. Returns false if there is none. */
bool scan_next_line(Scanner *scanner);

/* Whether the word equals the text, ignoring case. */
bool word_is(Word word, const char *text);
/* Whether the whole word is a number. */
bool word_number(Word word, double *number);
LwStatus scan_numbers(Scanner *scanner, float *numbers, int count, LwError *error);

/* The two arguments of "%.*s" in a message, for at most 40 bytes of the word. */
#define WORD_SHOWN(word) ((word).length < 40 ? (word).length : 40), (word).text

/* The edit distance, ignoring case and counting a swap of neighbours as one edit; large for long texts. */
int slips_between(const char *a, const char *b);

/* The shortest decimal that reads back as the same float. */
void format_float(char text[32], float value);
