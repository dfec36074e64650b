/* Hashes for tables whose size is a power of two. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t hash_add(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
}

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count; done += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + done, count - done < sizeof word ? count - done : sizeof word);
        hash = hash_add(hash, word);
    }
    return hash_add(hash, count);
}

static inline uint64_t hash_text(const char *text)
{
    return hash_bytes(0, text, strlen(text));
}

/* A size that stays at most half full. */
static inline size_t hash_table_size(size_t entries)
{
    size_t size = 16;
    while (size < 2 * entries)
        size *= 2;
    return size;
}
