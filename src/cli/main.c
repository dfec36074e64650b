#include "base/text.h"
#include "cli/cli.h"

#include <signal.h>

enum { EXIT_BAD_INPUT = 2 };

static const Command commands[] = {
    {"query", "SCENE... SPHERES", "How far spheres are from the obstacles, and which way to move",
     "leeway query data/shelf.json data/gripper_path.csv\n"
     "leeway query cell.yml spheres.npy --mode cost --activation 0.02 --swept --out results\n"
     "echo 0.5 0 0.3 0.05 | leeway query data/shelf.json - --format json\n",
     'q', 2, SIZE_MAX, run_query},
    {"info", "", "The devices, the instruction set in use and the GPU architectures built", "leeway info\n", 'i', 0, 0,
     run_info},
};

static void describe_all(FILE *stream)
{
    fputs("leeway: how far spheres are from collision, and which way to move\n\nUsage:\n", stream);
    for (const Command *command = commands; command < commands + COUNT_OF(commands); command++)
        fprintf(stream, "  leeway %-6s %-24s %s\n", command->name, command->arguments, command->purpose);
    fprintf(stream, "\nExample:\n  %.*s\n\n`leeway COMMAND --help` lists its options.\n",
            (int)strcspn(commands->examples, "\n"), commands->examples);
}

static void describe(const Command *command)
{
    printf("Usage: leeway %s %s [OPTION...]\n%s.\n\nOptions:\n", command->name, command->arguments, command->purpose);
    options_describe(command, stdout);
    puts("\nExamples:");
    for (const char *line = command->examples; *line; line = strchr(line, '\n') + 1)
        printf("  %.*s\n", (int)strcspn(line, "\n"), line);
    puts("\nExit status: 0 it ran; 2 bad input or usage; 1 the device or the system failed.");
}

static LwStatus run(const Command *command, char **arguments, LwError *error)
{
    Options options;
    bool help = false;
    LwStatus status = options_parse(command, arguments, &options, &help, error);
    if (status == LW_OK && help)
        describe(command);
    else if (status == LW_OK &&
             (options.files.count < command->fewest_files || options.files.count > command->most_files))
        status = FAIL_ARGUMENT(error, "usage: leeway %s %s [OPTION...]; see leeway %s --help", command->name,
                               command->arguments, command->name);
    else if (status == LW_OK)
        status = command->run(&options, error);
    options_free(&options);
    return status;
}

static LwStatus dispatch(char **arguments, LwError *error)
{
    const char *name = arguments[0];
    if (strcmp(name, "--version") == 0) {
        printf("leeway %s\n", lw_version());
        return LW_OK;
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        describe_all(stdout);
        return LW_OK;
    }
    for (const Command *command = commands; command < commands + COUNT_OF(commands); command++)
        if (strcmp(name, command->name) == 0)
            return run(command, arguments + 1, error);
    for (const Command *command = commands; command < commands + COUNT_OF(commands); command++)
        if (slips_between(name, command->name) <= 2)
            return FAIL_ARGUMENT(error, "unknown command \"%s\"; did you mean \"%s\"?", name, command->name);
    return FAIL_ARGUMENT(error, "unknown command \"%s\"; see leeway --help", name);
}

int main(int count, char **arguments)
{
    if (count < 2) {
        describe_all(stderr);
        return EXIT_BAD_INPUT;
    }
    signal(SIGXFSZ, SIG_IGN); /* a quota is then an error with a message */
    LwError error;
    LwStatus status = dispatch(arguments + 1, &error);
    if (status == LW_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = FAIL(&error, LW_ERROR_SYSTEM, "standard output cannot be written");
    if (status == LW_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "leeway: %s\n", error.message);
    return status == LW_ERROR_ARGUMENT || status == LW_ERROR_INPUT ? EXIT_BAD_INPUT : EXIT_FAILURE;
}
