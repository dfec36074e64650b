/* leeway-bench is a table of rows. Each row measures one figure. */
#pragma once

#include "peers/peer.h"
#include "workloads/support.h"

/* A workload folder. One named as a built-in workload takes that workload's place in the rows. */
typedef struct Folder {
    char *path;
    const char *name;
    const char *stands_for; /* the built-in workload's name, or its own */
    bool has_configs;
} Folder;

typedef struct Bench {
    LwDevice *device;
    const char *urdf, *srdf;
    Folder *folders;
    int folder_count;
    int rounds; /* the least number of timed turns */
    bool quick, peers, goals, json;
    bool cpu_time; /* count the time on a processor, not on the clock */
    bool once;     /* run each row once, and time nothing */
    bool check;    /* test the answers of rows that have no peer; those with one always are */
} Bench;

/* How one planner did on a set of problems. Times are seconds, each the best of the turns. */
typedef struct Solves {
    int64_t problems, solved;                                /* of those whose start and goal are free */
    int64_t colliding;                                       /* paths that collide when sampled densely */
    double plan_median, plan_95th, total_median, total_95th; /* the total includes shortening the path */
    double median_length;                                    /* radians */
} Solves;

typedef struct Figure {
    double value;
    const char *unit;
    double ours, theirs; /* against a peer: millions a second */
    int64_t only_ours;   /* answers that are free for the peer alone */
    Solves solves[2];    /* of leeway and of the peer, for a row that plans */
    char note[256];
    const char *skipped; /* why there is no value */
} Figure;

/* Bits that say how a map's row differs from plain depth frames into a map whose unobserved space is solid. */
enum { MAPPING_FREE = 1, MAPPING_ROBOT = 2, MAPPING_SCANS = 4 };

typedef struct Row Row;
typedef Figure Measure(const Bench *bench, const Row *row);

struct Row {
    const char *workload, *name;
    const char *what;
    Measure *measure;
    Mode mode;
    double at_least, at_most; /* the goal, if either is set */
    /* A row that sets a size always uses the built-in workload. Growth is from `size` to `larger`. */
    WorkloadSize size, larger;
    unsigned mapping;
    const char *peer;
    int stride;        /* a slow peer, and leeway beside it, get every n-th batch entry */
    bool no_cylinders; /* the peer has none, so both sides get capsules */
    bool recorded;     /* the workload is the edges that a planner asks for to solve the problems */
    bool one_a_call;
};

/* rows.c */
extern const Row rows[];
extern const int row_count;

/* queries.c */
Measure measure_rate, measure_collide_gain, measure_swept_price, measure_contacts_price, measure_two_threads,
    measure_small_call, measure_sign_price;
/* worlds.c */
Measure measure_load, measure_mesh_build, measure_build_growth, measure_mesh_bytes, measure_terrain_build,
    measure_sharing, measure_one_move, measure_all_moves, measure_cloud_swap;
/* growth.c */
Measure measure_time_growth, measure_memory_growth;
/* two_robots.c */
Measure measure_two_robots;
/* race.c */
Measure measure_race;
/* NULL if it is not built in. */
const Peer *peer_named(const char *name);
/* solves.c */
Measure measure_solves;
/* maps.c */
Measure measure_fusion, measure_first_frame, measure_map_bytes, measure_map_growth, measure_map_race;
/* crowds.c */
Measure measure_placed_crowd, measure_crowd_add, measure_crowd_move, measure_crowd_remove;

/* inputs.c */
/* Takes a workload folder, or a folder of them; returns true for the second. */
bool bench_add_folder(Bench *bench, const char *path);
/* The folder that a row reads, or NULL. */
const Folder *row_folder(const Bench *bench, const Row *row);
Workload row_workload(const Bench *bench, const Row *row, LwDevice *device);

/* meters.c */
typedef struct Task {
    void (*run)(void *context);
    void *context;
    double seconds; /* its best */
} Task;

/* Runs the tasks in turns, so that a busy machine slows them alike. */
void time_in_turns(const Bench *bench, Task *tasks, int count);
double time_alone(const Bench *bench, void (*run)(void *context), void *context);
/* For work that cannot be repeated. */
double time_once(const Bench *bench, void (*run)(void *context), void *context);
/* Bytes that the process has allocated and not freed. */
double heap_bytes(void);
PRINTF_LIKE(3) Figure figure_of(double value, const char *unit, const char *note_format, ...);

/* query.c: a workload bound to a buffer. */
typedef struct Query {
    const Workload *workload;
    Mode mode;
    float activation;
    LwCollisionBuffer *buffer;
    LwRobotBuffer *robot_buffer;
    /* One a call: the buffer is bound to `row` and `env`, and `values` collects its answers. */
    float *row, *values;
    int32_t *env;
} Query;

Query query_create(const Workload *workload, Mode mode);
void query_run(void *query);
const float *query_values(const Query *query);
void query_release(Query *query);
/* Runs one query. The caller frees the values. */
float *query_once(const Workload *workload, Mode mode);
/* In millions a second. */
double query_rate(const Query *query, double seconds);
const char *rate_unit(const Workload *workload);

/* queries.c: the first query's time over the second's. Releases both. */
Figure time_ratio(const Bench *bench, const Row *row, Query first, Query second, const char *unit);

/* checks.c: these end the program if an answer is wrong. */
/* Holds a query that has run against the same workload's distances. */
void check_query(const Row *row, const Query *query);
/* Returns how often the peer says free where leeway does not, which only some peers may. */
int64_t check_peer(const Row *row, const Peer *peer, const Query *query, const Answers *answers);

/* output.c */
void print_start(const Bench *bench);
void print_row(const Bench *bench, const Row *row, const char *label, const Figure *figure, bool first);
void print_end(const Bench *bench);
