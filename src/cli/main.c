#include "base/text.h"
#include "cli/cli.h"

#include <signal.h>

enum { EXIT_BAD_INPUT = 2 };

static const Command *const commands[] = {&query_command, &robot_command,  &fit_command,  &fuse_command,
                                          &bake_command,  &render_command, &view_command, &info_command};

#define EACH_COMMAND(command)                                                                                       \
    for (const Command *const *row = commands, *command; row < commands + COUNT_OF(commands) && ((command) = *row); \
         row++)

static void describe_all(FILE *stream)
{
    fputs("leeway: how far robots and spheres are from collision, and which way to move\n\nUsage:\n", stream);
    EACH_COMMAND(command)
        fprintf(stream, "  leeway %-6s %-24s %s\n", command->name, command->arguments, command->purpose);
    fprintf(stream, "\nExample:\n  %.*s\n\n`leeway COMMAND --help` lists its options.\n",
            (int)strcspn(query_command.examples, "\n"), query_command.examples);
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
    Options *options = calloc(1, command->options ? command->options_size : sizeof *options);
    if (!options)
        return FAIL_MEMORY(error);
    bool help = false;
    LwStatus status = options_parse(command, arguments, options, &help, error);
    if (status == LW_OK && help)
        describe(command);
    else if (status == LW_OK &&
             (options->files.count < command->fewest_files || options->files.count > command->most_files))
        status = FAIL_ARGUMENT(error, "usage: leeway %s %s [OPTION...]; see leeway %s --help", command->name,
                               command->arguments, command->name);
    else if (status == LW_OK)
        status = command->run(options, error);
    options_free(command, options);
    free(options);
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
    EACH_COMMAND(command)
        if (strcmp(name, command->name) == 0)
            return run(command, arguments + 1, error);
    EACH_COMMAND(command)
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
