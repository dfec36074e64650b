/* A hash table from one 32-bit number to another, with linear probing. It must never be full. */
#pragma once

#include "simd/compiler.h"

typedef struct LW_ALIGN(8) MapEntry {
    uint32_t key;
    uint32_t value; /* 0 marks an empty place */
} MapEntry;

typedef struct IndexMap {
    MapEntry *entries;
    uint32_t places;
} IndexMap;

/* Fibonacci hashing, which spreads consecutive keys evenly. */
LW_INLINE uint32_t map_home(IndexMap map, uint32_t key)
{
    return (uint32_t)((uint64_t)(key * 2654435769u) * map.places >> 32);
}

LW_INLINE uint32_t map_next(IndexMap map, uint32_t place)
{
    return place + 1 < map.places ? place + 1 : 0;
}

/* The first entry from `place` on that has the key or is empty. */
LW_INLINE MapEntry *map_probe(IndexMap map, uint32_t key, uint32_t place)
{
    while (map.entries[place].value && map.entries[place].key != key)
        place = map_next(map, place);
    return map.entries + place;
}

/* The key's entry, or the empty one where it belongs. */
LW_INLINE MapEntry *map_find(IndexMap map, uint32_t key)
{
    return map_probe(map, key, map_home(map, key));
}

/* Empties an entry, and moves later ones back so that probing still finds them. Returns the last entry that changed. */
LW_INLINE MapEntry *map_erase(IndexMap map, MapEntry *entry)
{
    uint32_t hole = (uint32_t)(entry - map.entries);
    for (uint32_t place = map_next(map, hole); map.entries[place].value; place = map_next(map, place)) {
        /* Unsigned differences count backwards from `place`, around the table's end. */
        if (place - map_home(map, map.entries[place].key) >= place - hole) {
            map.entries[hole] = map.entries[place];
            hole = place;
        }
    }
    map.entries[hole].value = 0;
    return map.entries + hole;
}
