/* Writes results as they come, a stretch of rows at a time. Files appear only once all are whole. */
#pragma once

#include "base/array.h"
#include "base/atomic_file.h"
#include "cli/cli.h"

enum { MOST_ROW_AXES = 3 };

typedef struct Result {
    const char *name;
    int source;                   /* which of the command's output structs has this array */
    size_t member;                /* the offset of the array's pointer in that struct */
    const char *unsuitable;       /* why this run cannot give the result, such as "needs --swept"; NULL if it can */
    bool on_request;              /* written only if --only names it */
    bool whole;                   /* int32, not float32 */
    int64_t shape[MOST_ROW_AXES]; /* of one row, then zeros */
    void *data;                   /* the stretch that is to be written next */
    /* Optional, for CSV and JSON: the name of what each of a row's numbers stands for. */
    const char *(*label)(const void *context, int64_t row_in_stretch, int32_t number);
} Result;

enum { MOST_RESULTS = 32 };

typedef struct Results {
    Result list[MOST_RESULTS];
    int count;
    const void *context; /* for labels */

    enum { FORMAT_NONE, FORMAT_NPY, FORMAT_CSV, FORMAT_JSON } format;
    AtomicFile pending_files[MOST_RESULTS];
    FILE *text;
    int64_t shape[MOST_AXES], rows_done;
    int axes;
} Results;

/* The count of numbers in one row. */
int64_t result_width(const Result *result);
/* Fills the list with the offered results that --only names, or without --only with the usual ones. */
LwStatus results_choose(Results *results, const Result *offered, size_t count, Texts only, LwError *error);
/* Gives each chosen result room for this many rows. */
LwStatus results_allocate(Results *results, int64_t rows, LwError *error);
/* Points an LwOutput or LwRobotOutput at the chosen results of this source. Returns whether there are any. */
bool results_bind(const Results *results, int source, void *output);

/* Starts writing FOLDER/NAME.EXTENSION, and makes the folder if need be. */
LwStatus open_in_folder(const char *folder, const char *name, const char *extension, AtomicFile *pending,
                        LwError *error);

/* Opens the files of the chosen results. `shape` has the input's leading axes. */
LwStatus results_open(Results *results, const Options *options, const int64_t *shape, int axes, LwError *error);
LwStatus results_write(Results *results, int64_t rows, LwError *error);
LwStatus results_publish(Results *results, LwError *error);
void results_close(Results *results);

/* Where a summary for a person goes: standard output, unless the results do. */
FILE *summary_stream(const Options *options);
/* A row's place in an array of this shape. */
ShapeText place_text(int64_t row, const int64_t *shape, int axes);
