/* What the command's summary says of lists of contacts, and how it names the two sides of any contact. */
#pragma once

#include "cli/cli.h"

#include <stdio.h>

/* A link with an obstacle, or with another link; the rest are negative. A plain sphere has no link. */
typedef struct Sides {
    int32_t link, obstacle, other_link;
} Sides;

/* Where names are looked up. `robot` is NULL for plain spheres. */
typedef struct Namer {
    LwWorld *world;
    const LwRobotInfo *robot;
    int32_t env;
} Namer;

/* After the robot's links come the held objects, by their slots. Empty for a negative number. */
const char *link_name(Namer namer, int32_t link);
/* As in: link "hand" and "table". */
void write_sides(FILE *stream, Namer namer, Sides sides);

/* The lists of the rows that are in memory. `count` is NULL if there are none, and `links` for plain spheres. */
typedef struct ContactLists {
    const int32_t *count;
    const float *distance;
    const int32_t *obstacle, *links;
} ContactLists;

enum { MOST_NAMED_CONTACTS = 5 };

typedef struct ContactTally {
    int64_t listed, overflows; /* contacts in the lists; rows that have more than their lists hold */
    int64_t bad;               /* rows of bad input */
    int32_t highest_count;
    /* The start of the list that has the nearest contact of all. */
    int64_t row;
    int32_t env, named;
    float distances[MOST_NAMED_CONTACTS];
    Sides sides[MOST_NAMED_CONTACTS];
} ContactTally;

/* Adds list `index`, which is of the batch's `row`. */
void contact_tally_add(ContactTally *tally, const ContactLists *lists, int64_t capacity, int64_t index, int64_t row,
                       int32_t env);
/* `noun` says what a row is, and `place` which one tally->row is. */
void contact_tally_write(FILE *stream, const ContactTally *tally, const Options *options, Namer namer, const char *noun,
                         const char *place);
