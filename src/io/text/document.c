#include "io/text/document.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Runs before cJSON allocates anything. \u0000 is refused because cJSON cuts a string there, which could change a path.
 */
static LwStatus check_json_limits(const char *text, bool *cut_off, LwError *error)
{
    size_t depth = 0, values = 0, quotes = 0;
    bool quoted = false;
    for (const char *at = text; *(at += strcspn(at, quoted ? "\"\\" : "\",[]{}")); at++) {
        if (*at == '\\' && strncmp(at + 1, "u0000", 5) == 0)
            return FAIL_INPUT(error, "line %zu: a string holds \\u0000", line_of(text, at));
        quoted ^= *at == '"';
        quotes += *at == '"';
        depth += (*at == '[' || *at == '{') - (depth && (*at == ']' || *at == '}'));
        values += *at == ',' || *at == '[' || *at == '{';
        at += *at == '\\' && at[1];
        if (depth > MOST_NESTING)
            return FAIL_INPUT(error, "line %zu: nested deeper than the limit of %d", line_of(text, at), MOST_NESTING);
        if (values + quotes / 4 > MOST_VALUES) /* a key or a string takes half a value's memory */
            return FAIL_INPUT(error,
                              "holds more than the limit of %d values; put meshes and points in files of their own",
                              MOST_VALUES);
    }
    *cut_off = depth > 0;
    return LW_OK;
}

static LwStatus json_parse(const File *file, cJSON **root, LwError *error)
{
    bool cut_off = false;
    TRY(check_json_limits(file->data, &cut_off, error));
    const char *end = file->data;
    errno = 0;
    *root = cJSON_ParseWithLengthOpts(file->data, file->size + 1, &end, true);
    if (*root)
        return LW_OK;
    if (errno == ENOMEM)
        return FAIL_MEMORY(error);
    /* Python writes NaN and Infinity into JSON. The YAML reader takes them as numbers, and reads the rest of JSON too.
     */
    if (strncmp(end, "NaN", 3) == 0 || strncmp(end + (*end == '-'), "Infinity", 8) == 0)
        return yaml_parse(file, root, error);
    const char *line = end;
    while (line > file->data && line[-1] != '\n')
        line--;
    if (cut_off && (!end[strspn(end, " \t\r\n")] || !strpbrk(end, "]}")))
        return FAIL_INPUT(error, "line %zu: the JSON ends before it is complete; is the file cut off?",
                          line_of(file->data, end));
    const char *shown = end - line > 12 ? end - 12 : line + strspn(line, " \t");
    int length = (int)strcspn(shown, "\r\n");
    return FAIL_INPUT(
        error,
        "line %zu, column %td: not valid JSON near `%.*s`; it allows no comments, single quotes or comma before a "
        "closing bracket",
        line_of(file->data, end), end - line + 1, length < 32 ? length : 32, shown);
}

LwStatus document_parse(const File *file, const char *path, cJSON **root, LwError *error)
{
    char first = file->data[strspn(file->data, " \t\r\n")];
    if (!first)
        return FAIL_INPUT(error, "is empty");
    if (first != '{' && first != '[' && first != '/') /* a slash starts a comment, which only JSON's dialects have */
        return yaml_parse(file, root, error);
    LwStatus status = json_parse(file, root, error);
    bool named_yaml = strcasecmp(path_extension(path), "yaml") == 0 || strcasecmp(path_extension(path), "yml") == 0;
    return status == LW_ERROR_INPUT && named_yaml ? yaml_parse(file, root, error) : status;
}

const cJSON *member(const cJSON *object, const char *key)
{
    const cJSON *found = cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
    return cJSON_IsNull(found) ? NULL : found;
}

const char *text_of(const cJSON *value)
{
    return value ? value->valuestring : NULL;
}

static LwStatus fail_type(const cJSON *value, const char *name, const char *wanted, LwError *error)
{
    if (!value)
        return FAIL_INPUT(error, "%s is missing; it must be %s", name, wanted);
    if (cJSON_IsString(value))
        return FAIL_INPUT(error, "%s must be %s, not the text \"%.40s\"", name, wanted, value->valuestring);
    if (cJSON_IsNumber(value))
        return FAIL_INPUT(error, "%s must be %s, not %.10g", name, wanted, value->valuedouble);
    if (cJSON_IsArray(value))
        return FAIL_INPUT(error, "%s must be %s, not a list of %d", name, wanted, cJSON_GetArraySize(value));
    return FAIL_INPUT(error, "%s must be %s, not %s", name, wanted,
                      cJSON_IsNull(value)   ? "null"
                      : cJSON_IsBool(value) ? "true or false"
                                            : "an object");
}

LwStatus read_number(const cJSON *value, const char *name, float *number, LwError *error)
{
    if (!value || !cJSON_IsNumber(value))
        return fail_type(value, name, "a number", error);
    *number = (float)value->valuedouble;
    return LW_OK;
}

LwStatus read_numbers(const cJSON *value, const char *name, float *numbers, int count, LwError *error)
{
    char text[64];
    if (!value || !cJSON_IsArray(value) || cJSON_GetArraySize(value) != count) {
        snprintf(text, sizeof text, "a list of %d numbers", count);
        return fail_type(value, name, text, error);
    }
    const cJSON *item = value->child;
    for (int i = 0; i < count; i++, item = item->next) {
        if (!cJSON_IsNumber(item)) {
            snprintf(text, sizeof text, "%.40s[%d]", name, i);
            return fail_type(item, text, "a number", error);
        }
        numbers[i] = (float)item->valuedouble;
    }
    return LW_OK;
}

LwStatus read_whole(const cJSON *value, const char *name, int64_t least, int64_t most, int64_t *whole, LwError *error)
{
    double number = value && cJSON_IsNumber(value) ? value->valuedouble : NAN;
    if (number >= (double)least && number <= (double)most && number == floor(number)) {
        *whole = (int64_t)number;
        return LW_OK;
    }
    char wanted[80];
    snprintf(wanted, sizeof wanted, "a whole number from %lld to %lld", (long long)least, (long long)most);
    return fail_type(value, name, wanted, error);
}

LwStatus read_text(const cJSON *value, const char *name, const char **text, LwError *error)
{
    *text = text_of(value);
    if (*text)
        return LW_OK;
    fail_type(value, name, "text", error);
    return LW_ERROR_INPUT;
}

LwStatus read_flag(const cJSON *value, const char *name, bool *flag, LwError *error)
{
    if (!value)
        return LW_OK;
    if (!cJSON_IsBool(value) && !(cJSON_IsNumber(value) && (value->valuedouble == 0.0 || value->valuedouble == 1.0)))
        return fail_type(value, name, "true or false", error);
    *flag = cJSON_IsTrue(value) || value->valuedouble == 1.0;
    return LW_OK;
}

static bool is_listed(const char *name, const char *list)
{
    size_t length = strlen(name);
    for (; *list; list = strchr(list, ' ') + 1)
        if (strcspn(list, " ") == length && strncmp(list, name, length) == 0)
            return true;
    return false;
}

LwStatus fail_unknown(const char *what, const char *name, const char *known, LwError *error)
{
    char nearest[48] = "", word[48];
    int fewest = 3;
    for (const char *list = known; *list; list = strchr(list, ' ') + 1) {
        snprintf(word, sizeof word, "%.*s", (int)strcspn(list, " "), list);
        if (slips_between(name, word) < fewest) {
            fewest = slips_between(name, word);
            memcpy(nearest, word, sizeof word);
        }
    }
    if (*nearest)
        return FAIL_INPUT(error, "unknown %s \"%.80s\"; did you mean \"%s\"?", what, name, nearest);
    return FAIL_INPUT(error, "unknown %s \"%.80s\"; known are: %.*s", what, name, (int)strlen(known) - 1, known);
}

LwStatus check_keys(const cJSON *object, const char *known, const char *also_known, LwError *error)
{
    if (!cJSON_IsObject(object))
        return fail_type(object, "it", "an object of keys and values", error);
    for (const cJSON *item = object->child; item; item = item->next) {
        if (!is_listed(item->string, known) && !is_listed(item->string, also_known)) {
            char both[400];
            snprintf(both, sizeof both, "%s%s", known, also_known);
            return fail_unknown("key", item->string, both, error);
        }
        if (cJSON_GetObjectItemCaseSensitive(object, item->string) != item)
            return FAIL_INPUT(error, "the key \"%s\" is repeated", item->string);
    }
    return LW_OK;
}
