/* leeway-bench: reads the options and runs the rows that they pick. */
#include "base/escape.h"
#include "base/file.h"
#include "program/bench.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: leeway-bench [OPTION...] [FOLDER...]\n"
    "Times leeway on seeded workloads.\n"
    "\n"
    "A FOLDER holds scene.json, env_idx.npy, and spheres.npy or configs.npy; then only its rows run.\n"
    "A folder of such folders runs every row, with each in place of the built-in workload of its name.\n"
    "\n"
    "  --rows A,B,...          only the rows whose names start so; * and ? match as in a shell\n"
    "  --list                  name the rows, and run none\n"
    "  --peers                 also race the peers that are built in, and compare their answers\n"
    "  --robot URDF            the robot of configs.npy; one with solids also takes the solid arm's place\n"
    "  --srdf FILE             the pairs of its links that are not checked\n"
    "  --device NAME           cpu (default), cuda[:N] or auto; a GPU's times include copying the arrays\n"
    "  --threads N             default 1; 0 is every core\n"
    "  --instruction-set NAME  sse2, avx2, avx512 or neon; default the best there is\n"
    "  --rounds N              take the best of at least N turns; default 3\n"
    "  --cpu-time              count processor time, which is steadier on a busy machine; for one thread\n"
    "  --quick                 small sizes\n"
    "  --check                 run each row once, test its answers, and time nothing\n"
    "  --once                  run each row once and test nothing, for a profiler\n"
    "  --goals                 for work on leeway itself: print the figure that each row should reach on one thread\n"
    "  --json                  print JSON\n";

typedef struct Choice {
    const char *patterns; /* NULL for every row */
    bool list;
    bool built_in; /* also the rows that read no folder */
} Choice;

static int whole_number(const char *option, const char *text, int least)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < least || number > 10000)
        quit(2, "--%s is \"%s\"; it takes a whole number from %d to 10000", option, text, least);
    return (int)number;
}

static void read_options(int argc, char **argv, Bench *bench, Choice *choice)
{
    static const struct option options[] = {
        {"rows", 1, NULL, 'r'},
        {"list", 0, NULL, 'l'},
        {"peers", 0, NULL, 'p'},
        {"robot", 1, NULL, 'u'},
        {"srdf", 1, NULL, 's'},
        {"device", 1, NULL, 'd'},
        {"threads", 1, NULL, 't'},
        {"instruction-set", 1, NULL, 'i'},
        {"rounds", 1, NULL, 'n'},
        {"quick", 0, NULL, 'q'},
        {"check", 0, NULL, 'c'},
        {"once", 0, NULL, 'o'},
        {"goals", 0, NULL, 'g'},
        {"json", 0, NULL, 'j'},
        {"cpu-time", 0, NULL, 'b'},
        {"help", 0, NULL, 'h'},
        {0},
    };
    LwDeviceDef device = {.size = sizeof device, .name = "cpu", .threads = 1};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        /* clang-format off */
        case 'r': choice->patterns = optarg; break;
        case 'l': choice->list = true; break;
        case 'p': bench->peers = true; break;
        case 'u': bench->urdf = optarg; break;
        case 's': bench->srdf = optarg; break;
        case 'd': device.name = optarg; break;
        case 't': device.threads = whole_number("threads", optarg, 0); break;
        case 'i': device.instruction_set = optarg; break;
        case 'n': bench->rounds = whole_number("rounds", optarg, 1); break;
        case 'q': bench->quick = true; break;
        case 'c': bench->once = bench->check = true; break;
        case 'o': bench->once = true; break;
        case 'b': bench->cpu_time = true; break;
        case 'g': bench->goals = true; break;
        case 'j': bench->json = true; break;
        case 'h': fputs(usage, stdout); exit(0);
        default: quit(2, "see leeway-bench --help");
            /* clang-format on */
        }
    }
    bench->device = must_have(lw_device_create(&device, &last_error));
    if (bench->cpu_time && lw_device_info(bench->device)->threads != 1)
        quit(2, "--cpu-time is for one thread of a CPU");
    choice->built_in = optind == argc;
    for (int i = optind; i < argc; i++)
        choice->built_in |= bench_add_folder(bench, argv[i]);
}

static bool matches(const char *patterns, const char *label)
{
    bool found = patterns == NULL;
    while (!found && *patterns) {
        int length = (int)strcspn(patterns, ",");
        char *pattern = must_have(text_format("%.*s*", length, patterns));
        found = length > 0 && fnmatch(pattern, label, 0) == 0;
        free(pattern);
        patterns += length + (patterns[length] == ',');
    }
    return found;
}

/* Returns the number of rows done so far. */
static int do_row(const Bench *bench, const Choice *choice, const Row *row, int done)
{
    const Folder *folder = row_folder(bench, row);
    bool replaced = folder && strcmp(folder->stands_for, row->workload) == 0;
    char *label = must_have(text_format("%s.%s", replaced ? folder->name : row->workload, row->name));
    if ((replaced || choice->built_in) && (!row->peer || bench->peers) && matches(choice->patterns, label)) {
        if (choice->list) {
            write_plain_text(stdout, label);
            printf("%*s%s\n", strlen(label) < 34 ? 34 - (int)strlen(label) : 1, "", row->peer ? "" : row->what);
        } else {
            if (done == 0)
                print_start(bench);
            Figure figure = row->measure(bench, row);
            print_row(bench, row, label, &figure, done == 0);
        }
        done++;
    }
    free(label);
    return done;
}

/* A folder that stands for no built-in workload gets the rows of one with the same kind of input. */
static int do_own_rows(const Bench *bench, const Choice *choice, const Folder *folder, int done)
{
    for (int i = 0; i < row_count; i++) {
        if (row_folder(bench, &rows[i]) == folder)
            return done;
    }
    const char *like = "scattered";
    if (folder->has_configs) {
        Workload workload = workload_read(bench->device, folder->path, bench->urdf, bench->srdf);
        like = workload.input == INPUT_EDGES ? "edges" : "configs";
        workload_release(&workload);
    }
    for (int i = 0; i < row_count; i++) {
        Row row = rows[i];
        row.workload = folder->stands_for;
        if (row.measure == measure_rate && strcmp(rows[i].workload, like) == 0)
            done = do_row(bench, choice, &row, done);
    }
    return done;
}

int main(int argc, char **argv)
{
    Bench bench = {.rounds = 3};
    Choice choice = {0};
    read_options(argc, argv, &bench, &choice);
    int done = 0;
    for (int i = 0; i < row_count; i++)
        done = do_row(&bench, &choice, &rows[i], done);
    for (int i = 0; i < bench.folder_count; i++)
        done = do_own_rows(&bench, &choice, &bench.folders[i], done);
    if (done == 0)
        quit(2, "no row matches --rows; --list names them, and those of peers need --peers");
    if (!choice.list)
        print_end(&bench);
    for (int i = 0; i < bench.folder_count; i++)
        free(bench.folders[i].path);
    free(bench.folders);
    lw_device_release(bench.device);
    return 0;
}
