/* The leeway command. It reaches the library through the public API only. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

#include <stdio.h>

typedef LIST(const char *) Texts;

typedef struct Options {
    Texts files; /* the arguments that are not options */
    const char *device, *instruction_set, *package_path, *out, *format;
    int64_t threads, repeat;

    const char *mode, *env_idx, *enable;
    float activation, weight, max_distance, dt;
    bool swept, per_checker;
    int64_t contacts; /* K */
    float margin;     /* negative if it is not given */
    Texts only;       /* each is a comma-separated list of results */
} Options;

/* What an option takes, and the type of its field. */
typedef enum OptionType {
    FLAG,        /* bool */
    TEXT,        /* const char * */
    TEXTS,       /* Texts; the option may be repeated */
    CHOICE,      /* const char * */
    COUNT,       /* int64_t, from 1 up */
    INDEX,       /* int64_t, from 0 up */
    NUMBER,      /* float */
    POSITIVE,    /* float */
    NOT_NEGATIVE /* float */
} OptionType;

typedef struct Option {
    const char *name;
    const char *value; /* as the help shows it; a CHOICE lists them with '|' between */
    OptionType type;
    size_t offset;
    const char *help;
    const char *commands; /* of a common option: the letters of the commands that take it */
} Option;

typedef struct Command {
    const char *name, *arguments, *purpose, *examples;
    char letter;
    size_t fewest_files, most_files;
    LwStatus (*run)(const Options *options, LwError *error);
    /* The command's own options, if any, ending with one that has no name. Their fields are in a zeroed struct of
     * options_size bytes that starts with Options. */
    const Option *options;
    size_t options_size;
} Command;

extern const Command query_command, robot_command, fit_command, fuse_command, bake_command, render_command,
    view_command, info_command;

/* Sets *help and stops at --help. */
LwStatus options_parse(const Command *command, char **arguments, Options *options, bool *help, LwError *error);
void options_free(const Command *command, Options *options);
void options_describe(const Command *command, FILE *stream);

/* An LwWarn. */
void print_warning(void *context, const char *message);
/* Opens the device and reads the scenes into one world, each file's environments after those of the file before. */
LwStatus load_world(const Options *options, const char *const *paths, size_t count, LwWorld **world,
                    LwDeviceInfo *device, LwError *error);
/* "" if the slot is not an obstacle's. */
const char *obstacle_name(LwWorld *world, int32_t env, int32_t slot);

typedef enum Mode { DISTANCE, COST, COLLIDE } Mode;
Mode mode_of(const Options *options);

double seconds_now(void);
/* Shows how far a run is, if it is taking long and someone is watching. A fraction of 1 clears it. */
void show_progress(double started, double fraction);
