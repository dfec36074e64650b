/* The table, or JSON. Rows are printed as they finish. */
#include "base/escape.h"
#include "program/bench.h"

#include <string.h>
#include <unistd.h>

typedef struct Line {
    char text[256];
} Line;

static Line processor_name(const LwDeviceInfo *info)
{
    Line name = {"unknown CPU"}, line;
    if (info->gpu >= 0) {
        snprintf(name.text, sizeof name.text, "%s", info->model);
        return name;
    }
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (!file)
        return name;
    while (fgets(line.text, sizeof line.text, file) && sscanf(line.text, "model name : %200[^\n]", name.text) != 1)
        continue;
    fclose(file);
    return name;
}

static void print_member(const char *name, const char *text)
{
    printf(", \"%s\": ", name);
    write_json_text(stdout, text);
}

void print_start(const Bench *bench)
{
    const LwDeviceInfo *info = lw_device_info(bench->device);
    if (bench->json) {
        printf("{\"threads\": %d, \"cores\": %ld, \"quick\": %s", info->threads, sysconf(_SC_NPROCESSORS_ONLN),
               bench->quick ? "true" : "false");
        print_member("clock", bench->cpu_time ? "processor" : "wall");
        print_member("version", lw_version());
        print_member("compiler", __VERSION__);
        print_member("device", info->name);
        print_member("processor", processor_name(info).text);
        print_member("instruction_set", info->instruction_set);
        printf(", \"rows\": [");
        return;
    }
    printf("leeway %s on %s, %s", lw_version(), processor_name(info).text, info->instruction_set);
    if (info->gpu < 0)
        printf(", %d thread%s", info->threads, info->threads == 1 ? "" : "s");
    printf("%s\n\n", bench->quick ? "; quick sizes" : "");
    if (!bench->once)
        printf("%-32s %9s %-13s %s%s\n", "row", "figure", "", bench->goals ? "goal            " : "", "from");
}

/* The goals are for one thread of a CPU, at full size. */
static bool has_goal(const Bench *bench, const Row *row)
{
    return bench->goals && (row->at_least > 0 || row->at_most > 0) && !bench->quick &&
           lw_device_info(bench->device)->threads == 1;
}

static bool meets_goal(const Row *row, const Figure *figure)
{
    return row->at_least > 0 ? figure->value >= row->at_least : figure->value <= row->at_most;
}

static void print_solves(const char *name, const Solves *solves)
{
    printf(", \"%s\": {\"problems\": %lld, \"solved\": %lld, \"colliding\": %lld, \"plan_median\": %.6g, "
           "\"plan_95th\": %.6g, \"total_median\": %.6g, \"total_95th\": %.6g, \"median_length\": %.6g}",
           name, (long long)solves->problems, (long long)solves->solved, (long long)solves->colliding,
           solves->plan_median, solves->plan_95th, solves->total_median, solves->total_95th, solves->median_length);
}

static void print_json_row(const Bench *bench, const Row *row, const char *label, const Figure *figure)
{
    const Folder *folder = row_folder(bench, row);
    printf("\n  {\"name\": ");
    write_json_text(stdout, label);
    print_member("what", row->what);
    print_member("input", folder ? folder->name : "built-in");
    if (row->peer)
        print_member("peer", row->peer);
    if (figure->skipped)
        print_member("skipped", figure->skipped);
    if (!figure->skipped && !bench->once && isfinite(figure->value)) {
        printf(", \"value\": %.6g", figure->value);
        print_member("unit", figure->unit);
        print_member("note", figure->note);
        for (int side = 0; side < 2 && figure->solves[side].solved; side++)
            print_solves(side ? "their_solves" : "our_solves", &figure->solves[side]);
        if (row->peer && !figure->solves[0].solved)
            printf(", \"ours\": %.6g, \"theirs\": %.6g, \"only_ours\": %lld", figure->ours, figure->theirs,
                   (long long)figure->only_ours);
        if (has_goal(bench, row))
            printf(", \"%s\": %g, \"met\": %s", row->at_least > 0 ? "at_least" : "at_most",
                   row->at_least + row->at_most, meets_goal(row, figure) ? "true" : "false");
    }
    printf("}");
}

static void print_text_row(const Bench *bench, const Row *row, const char *label, const Figure *figure)
{
    write_plain_text(stdout, label);
    printf("%*s", strlen(label) < 33 ? 33 - (int)strlen(label) : 1, "");
    if (figure->skipped) {
        printf("skipped: %s\n", figure->skipped);
    } else if (bench->once) {
        printf("ok\n");
    } else {
        Line goal = {""};
        if (has_goal(bench, row))
            snprintf(goal.text, sizeof goal.text, "%s %-5g %s",
                     row->at_least > 0 ? ">=" : "<=", row->at_least + row->at_most,
                     meets_goal(row, figure) ? "met" : "MISSED");
        int decimals = (figure->value < 100) + (figure->value < 10) + (figure->value < 1);
        printf("%9.*f %-13s %-*s%s\n", decimals, figure->value, figure->unit, bench->goals ? 16 : 0, goal.text,
               figure->note);
        for (int side = 0; side < 2 && figure->solves[side].solved; side++) {
            const Solves *solves = &figure->solves[side];
            printf(
                "    %-7s solved %lld of %lld, %lld collide; median and 95th percentile in us: %.0f and %.0f to plan, "
                "%.0f and %.0f with shortening; median length %.2f\n",
                side ? row->peer : "leeway", (long long)solves->solved, (long long)solves->problems,
                (long long)solves->colliding, 1e6 * solves->plan_median, 1e6 * solves->plan_95th,
                1e6 * solves->total_median, 1e6 * solves->total_95th, solves->median_length);
        }
    }
}

void print_row(const Bench *bench, const Row *row, const char *label, const Figure *figure, bool first)
{
    if (bench->json && !first)
        printf(",");
    (bench->json ? print_json_row : print_text_row)(bench, row, label, figure);
    fflush(stdout);
}

void print_end(const Bench *bench)
{
    if (bench->json)
        printf("\n]}\n");
    if (fflush(stdout) != 0 || ferror(stdout))
        quit(1, "the output could not be written");
}
