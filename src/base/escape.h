/* Writing a user's text so that it stays text. */
#pragma once

#include <stdio.h>

/* A JSON string, with its quotes. A byte that is not UTF-8 is written as the character of the same number. */
void write_json_text(FILE *stream, const char *text);
/* Quoted, and with an apostrophe before anything that a spreadsheet would run as a formula. */
void write_csv_text(FILE *stream, const char *text);
/* With '?' for anything that could steer a terminal. */
void write_plain_text(FILE *stream, const char *text);
/* As write_plain_text, but in place. What remains is valid UTF-8. */
void make_plain_text(char *text);
/* For an attribute's value or an element's content. */
void write_xml_text(FILE *stream, const char *text);
