/* Writing a user's text so that it stays text. */
#pragma once

#include <stdio.h>

/* With its quotes. Bytes that are not UTF-8 are taken as Latin-1. */
void write_json_text(FILE *stream, const char *text);
/* Quoted, and with an apostrophe before anything that a spreadsheet would run as a formula. */
void write_csv_text(FILE *stream, const char *text);
/* With '?' for anything that could steer a terminal. */
void write_plain_text(FILE *stream, const char *text);
/* The same, in place. What remains is valid UTF-8. */
void make_plain_text(char *text);
/* For an attribute's value or an element's content. */
void write_xml_text(FILE *stream, const char *text);
