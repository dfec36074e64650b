/* What the command writes, and what it leaves when it cannot finish. */
#include "scratch.h"

#include <cjson/cJSON.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void enter_with_a_floor(void)
{
    scratch_enter();
    put("floor.yml", "plane: {floor: {}}");
    put("s.csv", "0,0,3,1\n");
}

TestSuite(command, .init = enter_with_a_floor, .fini = scratch_leave);

#define QUERY "$LEEWAY query --device cpu "

static float last_float(const char *path)
{
    float value = NAN;
    FILE *stream = fopen(path, "rb");
    cr_assert(stream && fseek(stream, -4, SEEK_END) == 0 && fread(&value, 4, 1, stream) == 1, "%s", path);
    fclose(stream);
    return value;
}

Test(command, results_are_npy_files_shaped_like_the_input)
{
    put_npy("s.npy", "<f8", "(2, 1, 4)", (double[]){0, 0, 3, 1, 0, 0, 5, 0.5}, 64);
    cr_assert_eq(shell(QUERY "floor.yml s.npy --out new/folder"), 0);
    EXPECT_SAYS(contents("out"), "least clearance: 2 m, sphere [0, 0], to \"floor\"");
    EXPECT_SAYS(contents("new/folder/gradient.npy") + 10, "'shape': (2, 1, 3)");
    EXPECT_SAYS(contents("new/folder/obstacle.npy") + 10, "'<i4'");
    EXPECT_NEAR(last_float("new/folder/value.npy"), 4.5);
}

Test(command, bad_input_exits_2_and_writes_nothing)
{
    const char *const arguments[] = {"gone.yml s.csv",  "floor.yml gone.csv", "floor.yml .",
                                     "s.csv floor.yml", "floor.yml -",        "floor.yml s.csv --env-idx s.csv"};
    for (size_t i = 0; i < sizeof arguments / sizeof *arguments; i++) {
        cr_expect_eq(shell(QUERY "%s --out results", arguments[i]), 2, "%s", arguments[i]);
        EXPECT_SAYS(contents("err"), "leeway: ");
        cr_expect_eq(count_files("results"), 0);
    }
}

Test(command, a_name_stays_text_in_every_output)
{
    put("odd.yml", "plane: {\"=1+\\\"2\\\",\\e[2J\\n\": {}}");
    cr_assert_eq(shell(QUERY "odd.yml s.csv --format csv"), 0);
    EXPECT_SAYS(contents("out"), ",\"'=1+\"\"2\"\",?[2J?\"\n");
    EXPECT_SAYS(contents("err"), "to \"=1+\"2\",?[2J?\"\n");
    cr_assert_eq(shell(QUERY "odd.yml s.csv --format json"), 0);
    cJSON *rows = cJSON_Parse(contents("out"));
    cr_assert(rows);
    cr_expect_str_eq(cJSON_GetStringValue(cJSON_GetObjectItem(rows->child, "obstacle_name")), "=1+\"2\",\x1b[2J\n");
    cr_expect_eq(cJSON_GetNumberValue(cJSON_GetObjectItem(rows->child, "value")), 2.0);
    cJSON_Delete(rows);
}

Test(command, a_full_disk_exits_1_and_keeps_earlier_results)
{
    cr_assert_eq(shell(QUERY "floor.yml s.csv --out results"), 0);
    put_repeated("many.csv", "", "0,0,%d,0\n", 2000, "");
    /* Blocks of 512 bytes: scene for the values, but not for the gradients. */
    cr_expect_eq(shell("ulimit -f 32; " QUERY "floor.yml many.csv --out results"), 1);
    EXPECT_SAYS(contents("err"), "gradient.npy: cannot be written");
    EXPECT_NEAR(last_float("results/value.npy"), 2.0);
    cr_expect_eq(count_files("results/{*,.leeway*}"), 3);
    cr_expect_eq(shell(QUERY "floor.yml many.csv --format csv >/dev/full"), 1);
}

/* Reads until the text appears. False if the terminal closes first. */
static bool terminal_shows(int terminal, const char *text)
{
    char shown[4096];
    for (ssize_t got; (got = read(terminal, shown, sizeof shown)) > 0;)
        if (memmem(shown, (size_t)got, text, strlen(text)))
            return true;
    return false;
}

Test(command, a_long_run_shows_progress_and_an_interrupt_keeps_earlier_results, .timeout = 300)
{
    cr_assert_eq(shell(QUERY "floor.yml s.csv --out results"), 0);
    put_repeated("many.csv", "", "0,0,%d,0\n", 100000, "");
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    cr_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, ptsname(terminal), O_WRONLY | O_NOCTTY, 0);
    char *line[] = {"sh", "-c", "exec " QUERY "floor.yml many.csv --threads 1 --repeat 1000000 --out results", NULL};
    pid_t child;
    cr_assert_eq(posix_spawn(&child, "/bin/sh", &actions, NULL, line, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    cr_expect(terminal_shows(terminal, "% done"));
    kill(child, SIGTERM);
    int status = 0;
    waitpid(child, &status, 0);
    cr_expect(WIFSIGNALED(status));
    EXPECT_NEAR(last_float("results/value.npy"), 2.0);
    cr_expect_eq(count_files("results/*"), 3);
}

/* Zeros that take no scene on disk, and then one sphere 2 m above the floor. */
static void put_long_array(const char *path, long rows)
{
    char shape[40];
    snprintf(shape, sizeof shape, "(%ld, 4)", rows);
    put_npy(path, "<f8", shape, "", 0);
    FILE *stream = fopen(path, "r+b");
    cr_assert(stream && fseek(stream, 128 + 32 * (rows - 1), SEEK_SET) == 0);
    fwrite((double[]){0, 0, 3, 1}, 8, 4, stream);
    fclose(stream);
}

Test(command, a_long_array_streams_from_a_pipe)
{
    put_long_array("long.npy", 2200000);
    cr_assert_eq(shell("cat long.npy | TMPDIR=. " QUERY "floor.yml - --out results"), 0, "%s", contents("err"));
    EXPECT_SAYS(contents("out"), "2200000 spheres");
    EXPECT_NEAR(last_float("results/value.npy"), 2.0);
    cr_expect_eq(count_files("leeway-*"), 0);
    cr_expect_eq(shell("head -c 100000 long.npy | TMPDIR=. " QUERY "floor.yml -"), 2);
    EXPECT_SAYS(contents("err"), "standard input: is cut off");
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(EMULATED) /* which reserve more than the limit */
Test(command, an_array_larger_than_memory_streams)
{
    put_long_array("long.npy", 12000000);
    put("ceiling.yml", "plane: {ceiling: {pose: [0, 0, 1, 0, 1, 0, 0]}}");
    cr_assert_eq(shell("ulimit -v 300000; " QUERY "ceiling.yml long.npy --threads 1"), 0, "%s", contents("err"));
    EXPECT_SAYS(contents("out"), "least clearance: -3 m, sphere [11999999]");
}
#endif
