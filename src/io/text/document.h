/* JSON and YAML as one tree of values, and typed reading from it. */
#pragma once

#include "io/text/load_context.h"

#include <cjson/cJSON.h>

/* `file` has been decoded. The contents tell JSON from YAML; `path`'s extension only settles YAML in flow style. */
LwStatus document_parse(const File *file, const char *path, cJSON **root, LwError *error);
LwStatus yaml_parse(const File *file, cJSON **root, LwError *error);

/* NULL where there is no such member or it is null, and where `object` is not one. */
const cJSON *member(const cJSON *object, const char *key);
/* The text of a string, or of any YAML scalar as it was written; else NULL. */
const char *text_of(const cJSON *value);

/* `name` is for the message. Each refuses NULL as missing. */
LwStatus read_number(const cJSON *value, const char *name, float *number, LwError *error);
LwStatus read_numbers(const cJSON *value, const char *name, float *numbers, int count, LwError *error);
LwStatus read_whole(const cJSON *value, const char *name, int64_t least, int64_t most, int64_t *whole, LwError *error);
LwStatus read_text(const cJSON *value, const char *name, const char **text, LwError *error);
/* Leaves *flag alone for NULL. */
LwStatus read_flag(const cJSON *value, const char *name, bool *flag, LwError *error);

/* Refuses a repeated key, and any but those in the two lists, each of words with a space after every one. */
LwStatus check_keys(const cJSON *object, const char *known, const char *also_known, LwError *error);
/* Fails for an unknown name, and suggests the nearest in `known`, a list of words as check_keys takes. */
LwStatus fail_unknown(const char *what, const char *name, const char *known, LwError *error);
