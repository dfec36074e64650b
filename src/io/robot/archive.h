/* Passes a model's fields to or from bytes. One walk both writes and reads, so the two cannot drift apart.
 * Numbers are little-endian, as on every processor that leeway runs on. */
#pragma once

#include "robot/model.h"

typedef struct Archive {
    const char *from; /* when reading */
    char *to;         /* when writing; with neither, it only measures */
    size_t done, size;
    uint64_t version;
    bool damaged;
} Archive;

static inline bool has_left(Archive *archive, size_t count)
{
    archive->damaged |= archive->from && count > archive->size - archive->done;
    return !archive->damaged;
}

static inline void pass_bytes(Archive *archive, void *bytes, size_t count)
{
    if (!has_left(archive, count))
        return;
    if (archive->from)
        memcpy(bytes, archive->from + archive->done, count);
    else if (archive->to)
        memcpy(archive->to + archive->done, bytes, count);
    archive->done += count;
}

#define PASS(archive, field) pass_bytes(archive, &(field), sizeof(field))

/* Returns a number that is under `limit`, even from damaged bytes. */
static inline int32_t pass_index(Archive *archive, size_t index, size_t limit)
{
    uint32_t word = (uint32_t)index;
    PASS(archive, word);
    archive->damaged |= word >= limit;
    return archive->damaged ? 0 : (int32_t)word;
}

/* When reading, the result points into the archive's bytes. */
static inline char *pass_text(Archive *archive, char *text)
{
    uint64_t count = text ? strlen(text) + 1 : 0;
    PASS(archive, count);
    if (!count || !has_left(archive, count))
        return NULL;
    if (!archive->from) {
        if (text)
            pass_bytes(archive, text, count);
        return text;
    }
    text = (char *)archive->from + archive->done;
    archive->done += count;
    archive->damaged |= text[count - 1] != '\0';
    return archive->damaged ? NULL : text;
}

static inline LwStatus pass_owned_text(Archive *archive, char **owned, LwError *error)
{
    char *text = pass_text(archive, *owned);
    return !archive->from || !text || (*owned = text_copy(text)) ? LW_OK : FAIL_MEMORY(error);
}

/* Each of these passes item `i` of one of the model's lists, and when reading appends it. */
typedef LwStatus PassItem(Archive *archive, LwModel *model, size_t i, LwError *error);

static inline bool has_read(const Archive *archive)
{
    return archive->from && !archive->damaged;
}

/* model_bytes_solids.c. The first only reads, and serves versions 1 and 2. */
PassItem pass_solid_of_version_1, pass_solid, pass_solid_pair;
