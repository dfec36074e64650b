/* Builds a tree of values from libyaml's events, with anchors, aliases and merge keys expanded. */
#include "base/hash.h"
#include "base/memory.h"
#include "io/text/document.h"

#include <math.h>
#include <yaml.h>

/* What aliases may add to a document, counted in values; a text counts one more for every 64 bytes. */
enum { MOST_ALIASED = 1 << 21 };
enum { MOST_ANCHORS = 1 << 20, MOST_YAML_VALUES = MOST_VALUES / 2 };

/* How many values a subtree holds, and how deep it is. */
typedef struct Size {
    size_t values, depth;
} Size;

typedef struct Anchor {
    char *name;
    const cJSON *value;
    Size size;
} Anchor;

typedef struct Builder {
    const char *text;
    yaml_parser_t parser;
    yaml_event_t event;
    Anchor *anchors; /* a hash table */
    size_t anchor_places, anchor_count;
    size_t values, aliased;
    cJSON *spent; /* keys and merged maps, which anchors may still point into */
    LwError *error;
} Builder;

#define FAIL_HERE(builder, format, ...) \
    FAIL_INPUT((builder)->error, "line %zu: " format, (builder)->event.start_mark.line + 1, __VA_ARGS__)

static LwStatus next_event(Builder *builder)
{
    yaml_event_delete(&builder->event);
    const yaml_parser_t *parser = &builder->parser;
    if (yaml_parser_parse(&builder->parser, &builder->event))
        return LW_OK;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return FAIL_MEMORY(builder->error);
    if (parser->error == YAML_READER_ERROR)
        return FAIL_INPUT(builder->error, "byte %zu: %s; save the file as UTF-8", parser->problem_offset,
                          parser->problem);
    const char *hint = strstr(builder->text, "\n\t") ? "; indent with spaces, not tabs"
                       : strstr(builder->text, "\xc2\xa0")
                           ? "; the file has no-break spaces, which YAML takes for letters"
                           : "";
    return FAIL_INPUT(builder->error, "line %zu, column %zu: not valid YAML: %s%s%s%s", parser->problem_mark.line + 1,
                      parser->problem_mark.column + 1, parser->problem, parser->context ? " " : "",
                      parser->context ? parser->context : "", hint);
}

static Anchor *anchor_place(Anchor *anchors, size_t places, const char *name)
{
    size_t place = hash_text(name);
    while (anchors[place & (places - 1)].name && strcmp(anchors[place & (places - 1)].name, name) != 0)
        place++;
    return anchors + (place & (places - 1));
}

/* The table takes over the anchor's name, and frees it on failure too. */
static bool add_anchor(Builder *builder, Anchor anchor)
{
    size_t places = hash_table_size(builder->anchor_count + 1);
    if (places > builder->anchor_places) {
        Anchor *grown = NEW_ARRAY(Anchor, places);
        if (!grown) {
            free(anchor.name);
            return false;
        }
        for (size_t i = 0; i < builder->anchor_places; i++)
            if (builder->anchors[i].name)
                *anchor_place(grown, places, builder->anchors[i].name) = builder->anchors[i];
        free(builder->anchors);
        builder->anchors = grown;
        builder->anchor_places = places;
    }
    Anchor *place = anchor_place(builder->anchors, builder->anchor_places, anchor.name);
    builder->anchor_count += !place->name;
    free(place->name);
    *place = anchor;
    return true;
}

static bool plain_number(Word word, double *number)
{
    Word unsigned_part = {word.text + (word.text[0] == '-' || word.text[0] == '+'), 0};
    unsigned_part.length = word.length - (int)(unsigned_part.text - word.text);
    *number = word_is(unsigned_part, ".nan") || word_is(word, "NaN") ? NAN : word.text[0] == '-' ? -INFINITY : INFINITY;
    if (isnan(*number) || word_is(unsigned_part, ".inf") || word_is(unsigned_part, "Infinity"))
        return true;
    return unsigned_part.length && strchr(".0123456789", unsigned_part.text[0]) && word_number(word, number);
}

/* Every scalar but null keeps its text, for names such as 123 or "no". */
static cJSON *scalar_of(const yaml_event_t *event)
{
    Word word = {(const char *)event->data.scalar.value, (int)event->data.scalar.length};
    const char *tag = (const char *)event->data.scalar.tag;
    bool typed = tag ? !strstr(tag, ":str") : event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    cJSON *value = cJSON_CreateString(word.text);
    if (!value || !typed)
        return value;
    double number;
    if (!word.length || word_is(word, "~") || word_is(word, "null")) {
        cJSON_Delete(value);
        return cJSON_CreateNull();
    }
    if (plain_number(word, &number)) {
        value->type = cJSON_Number;
        value->valuedouble = number;
    } else if (word_is(word, "true") || word_is(word, "yes") || word_is(word, "on")) {
        value->type = cJSON_True;
    } else if (word_is(word, "false") || word_is(word, "no") || word_is(word, "off")) {
        value->type = cJSON_False;
    }
    return value;
}

static LwStatus expand_alias(Builder *builder, size_t depth, cJSON **value, Size *size)
{
    const char *name = (const char *)builder->event.data.alias.anchor;
    const Anchor *anchor = builder->anchors ? anchor_place(builder->anchors, builder->anchor_places, name) : NULL;
    if (!anchor || !anchor->name)
        return FAIL_HERE(builder, "the alias *%.60s has no finished anchor before it", name);
    *size = anchor->size;
    if ((builder->aliased += size->values) > MOST_ALIASED || depth + size->depth > MOST_NESTING)
        return FAIL_HERE(builder, "aliases expand past the limit of %d values or %d levels", MOST_ALIASED,
                         MOST_NESTING);
    *value = cJSON_Duplicate(anchor->value, true);
    return *value ? LW_OK : FAIL_MEMORY(builder->error);
}

/* Adds the members of a map, or of a list of maps, that `object` lacks. */
static LwStatus merge(Builder *builder, cJSON *object, const cJSON *source)
{
    for (const cJSON *map = cJSON_IsArray(source) ? source->child : source; map;
         map = map == source ? NULL : map->next) {
        if (!cJSON_IsObject(map))
            return FAIL_HERE(builder, "%s merges something that is not a map", "<<");
        size_t count = (size_t)cJSON_GetArraySize(map);
        if ((builder->aliased += count * (count + (size_t)cJSON_GetArraySize(object)) / 16) > MOST_ALIASED)
            return FAIL_HERE(builder, "merges expand past the limit of %d values", MOST_ALIASED);
        for (const cJSON *item = map->child; item; item = item->next) {
            if (cJSON_GetObjectItemCaseSensitive(object, item->string))
                continue;
            cJSON *copy = cJSON_Duplicate(item, true);
            if (!copy || !cJSON_AddItemToObject(object, item->string, copy)) {
                cJSON_Delete(copy);
                return FAIL_MEMORY(builder->error);
            }
        }
    }
    return LW_OK;
}

static LwStatus build(Builder *builder, size_t depth, cJSON **value, Size *size);

/* Builds the value at the current event into a list, which owns the value even if building fails. */
static LwStatus build_into(Builder *builder, size_t depth, cJSON *list, cJSON **item, Size *total)
{
    Size size = {0};
    *item = NULL;
    LwStatus status = build(builder, depth + 1, item, &size);
    if (*item)
        cJSON_AddItemToArray(list, *item);
    *total = (Size){total->values + size.values, size.depth + 1 > total->depth ? size.depth + 1 : total->depth};
    return status == LW_OK ? next_event(builder) : status;
}

static LwStatus build_members(Builder *builder, size_t depth, cJSON *object, Size *size)
{
    cJSON *merged = NULL;
    while (builder->event.type != YAML_MAPPING_END_EVENT) {
        cJSON *key, *item;
        bool plain_key = builder->event.type == YAML_SCALAR_EVENT && !builder->event.data.scalar.anchor;
        TRY(build_into(builder, depth, builder->spent, &key, size));
        if (!text_of(key))
            return FAIL_HERE(builder, "%s must be plain text", "a key");
        bool merges = strcmp(key->valuestring, "<<") == 0;
        if (merges && merged)
            return FAIL_HERE(builder, "%s is repeated; merge several maps with one list", "<<");
        TRY(build_into(builder, depth, merges ? builder->spent : object, &item, size));
        merged = merges ? item : merged;
        cJSON_free(item->string);
        if (!(item->string = cJSON_malloc(strlen(key->valuestring) + 1)))
            return FAIL_MEMORY(builder->error);
        memcpy(item->string, key->valuestring, strlen(key->valuestring) + 1);
        if (plain_key) /* no alias can refer to it */
            cJSON_Delete(cJSON_DetachItemViaPointer(builder->spent, key));
    }
    return merged ? merge(builder, object, merged) : LW_OK;
}

static LwStatus build(Builder *builder, size_t depth, cJSON **value, Size *size)
{
    const yaml_event_t *event = &builder->event;
    if (event->type == YAML_ALIAS_EVENT)
        return expand_alias(builder, depth, value, size);
    if (depth > MOST_NESTING)
        return FAIL_HERE(builder, "nested deeper than the limit of %d levels", MOST_NESTING);
    if (++builder->values > MOST_YAML_VALUES)
        return FAIL_HERE(builder, "more than the limit of %d values and keys", MOST_YAML_VALUES);
    bool scalar = event->type == YAML_SCALAR_EVENT, list = event->type == YAML_SEQUENCE_START_EVENT;
    /* A string of one NUL is how ROS 2 writes a byte of 0, and reads as the empty text. */
    if (scalar && event->data.scalar.length > 1 && memchr(event->data.scalar.value, 0, event->data.scalar.length))
        return FAIL_HERE(builder, "a string holds %s", "\\0");
    const yaml_char_t *anchor = scalar ? event->data.scalar.anchor
                                : list ? event->data.sequence_start.anchor
                                       : event->data.mapping_start.anchor;
    if (anchor && builder->anchor_count >= MOST_ANCHORS)
        return FAIL_HERE(builder, "more than the limit of %d anchors", MOST_ANCHORS);
    char *name = anchor ? text_copy((const char *)anchor) : NULL;
    *size = (Size){1 + (scalar ? event->data.scalar.length / 64 : 0), 0};
    *value = scalar ? scalar_of(event) : list ? cJSON_CreateArray() : cJSON_CreateObject();
    LwStatus status = !*value || (anchor && !name) ? FAIL_MEMORY(builder->error) : scalar ? LW_OK : next_event(builder);
    for (cJSON *item; status == LW_OK && list && event->type != YAML_SEQUENCE_END_EVENT;)
        status = build_into(builder, depth, *value, &item, size);
    if (status == LW_OK && !scalar && !list)
        status = build_members(builder, depth, *value, size);
    if (status != LW_OK)
        free(name);
    else if (name && !add_anchor(builder, (Anchor){name, *value, *size}))
        return FAIL_MEMORY(builder->error);
    return status;
}

static LwStatus build_document(Builder *builder, cJSON **root)
{
    Size size;
    TRY(next_event(builder));
    TRY(next_event(builder));
    if (builder->event.type != YAML_DOCUMENT_START_EVENT)
        return FAIL_INPUT(builder->error, "is empty");
    TRY(next_event(builder));
    TRY(build(builder, 0, root, &size));
    /* `rostopic echo` ends its output with "---", which starts an empty document. */
    for (yaml_event_t *event = &builder->event; event->type != YAML_STREAM_END_EVENT;) {
        TRY(next_event(builder));
        if (event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT ||
            (event->type == YAML_SCALAR_EVENT && event->data.scalar.length))
            return FAIL_HERE(builder, "%s starts here; put each in a file of its own", "a second document");
    }
    return LW_OK;
}

LwStatus yaml_parse(const File *file, cJSON **root, LwError *error)
{
    *root = NULL;
    const char *directive = strstr(file->data, "%TAG"); /* libyaml copies and searches them for every value */
    if (directive)
        return FAIL_INPUT(error, "line %zu: %%TAG directives are not read; remove it", line_of(file->data, directive));
    Builder builder = {.text = file->data, .spent = cJSON_CreateArray(), .error = error};
    if (!builder.spent || !yaml_parser_initialize(&builder.parser)) {
        cJSON_Delete(builder.spent);
        return FAIL_MEMORY(error);
    }
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)file->data, file->size);
    LwStatus status = build_document(&builder, root);
    if (status != LW_OK) {
        cJSON_Delete(*root);
        *root = NULL;
    }
    for (size_t i = 0; i < builder.anchor_places; i++)
        free(builder.anchors[i].name);
    free(builder.anchors);
    cJSON_Delete(builder.spent);
    yaml_event_delete(&builder.event);
    yaml_parser_delete(&builder.parser);
    return status;
}
