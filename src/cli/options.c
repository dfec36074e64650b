#include "base/text.h"
#include "cli/cli.h"

#include <math.h>

#define AT(field) offsetof(Options, field)

// clang-format off
static const Option common[] = {
    {"--mode", "distance|cost|collide", CHOICE, AT(mode), "what to compute (default distance)", "qr"},
    {"--activation", "M", NOT_NEGATIVE, AT(activation), "cost, collide: the clearance under which an obstacle counts (default 0)", "qr"},
    {"--weight", "W", NOT_NEGATIVE, AT(weight), "cost: its factor (default 1)", "qr"},
    {"--max-distance", "M", NUMBER, AT(max_distance), "distance: look no further than this", "qr"},
    {"--swept", "", FLAG, AT(swept), "check the straight moves between time steps", "qr"},
    {"--dt", "S", POSITIVE, AT(dt), "swept cost: seconds a step; multiplies costs by speed", "qr"},
    {"--contacts", "K", COUNT, AT(contacts), "also list the nearest K pairs within the margin", "qr"},
    {"--margin", "M", NOT_NEGATIVE, AT(margin), "contacts: the clearance under which a pair is listed", "qr"},
    {"--env-idx", "FILE", TEXT, AT(env_idx), "[B]: each batch entry's environment (default 0)", "qr"},
    {"--enable", "FILE", TEXT, AT(enable), "[environments, slots]: 0 switches an obstacle off", "qr"},
    {"--per-checker", "", FLAG, AT(per_checker), "also write each checker's own value", "q"},
    {"--only", "NAME,...", TEXTS, AT(only), "work out and write just these results, such as value,gradient", "qr"},
    {"--repeat", "N", COUNT, AT(repeat), "run N times and print the best seconds_per_query", "qr"},
    {"--out", "DIR", TEXT, AT(out), "write the results into this folder", "qrfb"},
    {"--format", "npy|csv|json", CHOICE, AT(format), "of the results; csv and json go to standard output without --out", "qr"},
    {"--package-path", "DIRS", TEXT, AT(package_path), "where to look for package:// paths, with ':' between folders", "qrfbpiv"},
    {"--device", "auto|cpu|cuda[:N]", TEXT, AT(device), "where to run (default auto: a GPU if there is one)", "qrfbpi"},
    {"--threads", "N", COUNT, AT(threads), "CPU threads (default every core)", "qrfbpi"},
    {"--instruction-set", "NAME", TEXT, AT(instruction_set), "sse2, avx2, avx512 or neon (default the best there is)", "qrfbpi"},
};
// clang-format on

/* Steps through a command's own options, then the common ones that it takes. Start from NULL. */
static const Option *next_option(const Command *command, const Option *option)
{
    if (!option && command->options)
        return command->options;
    if (option && !option->commands && option[1].name)
        return option + 1;
    for (option = option && option->commands ? option + 1 : common; option < common + COUNT_OF(common); option++)
        if (strchr(option->commands, command->letter))
            return option;
    return NULL;
}

static bool is_choice(const char *text, const char *choices)
{
    for (size_t length; *choices; choices += length + (choices[length] == '|'))
        if ((length = strcspn(choices, "|")) == strlen(text) && strncmp(choices, text, length) == 0)
            return true;
    return false;
}

static LwStatus set_number(const Option *option, const char *text, void *field, LwError *error)
{
    double number;
    bool valid = word_number((Word){text, (int)strlen(text)}, &number) && !isnan(number);
    if (option->type == COUNT || option->type == INDEX) {
        int least = option->type == COUNT;
        if (!valid || number < least || number > INT32_MAX || number != floor(number))
            return FAIL_ARGUMENT(error, "%s needs a whole number from %d up, not \"%s\"", option->name, least, text);
        *(int64_t *)field = (int64_t)number;
        return LW_OK;
    }
    float value = *(float *)field = (float)number;
    if (!valid || (option->type != NUMBER && (isinf(value) || value < 0.0f)) ||
        (option->type == POSITIVE && value < 1e-9f))
        return FAIL_ARGUMENT(error, "%s needs a number%s, not \"%s\"", option->name,
                             option->type == POSITIVE ? " above 0"
                             : option->type == NUMBER ? ""
                                                      : " from 0 up",
                             text);
    return LW_OK;
}

static LwStatus set_value(const Option *option, const char *text, Options *options, LwError *error)
{
    void *field = (char *)options + option->offset;
    if (!text || !*text || strncmp(text, "--", 2) == 0)
        return FAIL_ARGUMENT(error, "%s needs a value: %s", option->name, option->value);
    if (option->type == CHOICE && !is_choice(text, option->value))
        return FAIL_ARGUMENT(error, "%s must be %s, not \"%s\"", option->name, option->value, text);
    if (option->type == TEXTS)
        return LIST_PUSH((Texts *)field, text) ? LW_OK : FAIL_MEMORY(error);
    if (option->type != TEXT && option->type != CHOICE)
        return set_number(option, text, field, error);
    *(const char **)field = text;
    return LW_OK;
}

static LwStatus find_option(const Command *command, const char *argument, const Option **found, LwError *error)
{
    char name[40];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(argument, "="), argument);
    const Option *nearest = NULL;
    for (const Option *option = next_option(command, NULL); option; option = next_option(command, option)) {
        *found = option;
        if (strcmp(name, option->name) == 0)
            return LW_OK;
        if (slips_between(name, option->name) < (nearest ? slips_between(name, nearest->name) : 3))
            nearest = option;
    }
    if (nearest)
        return FAIL_ARGUMENT(error, "unknown option %s; did you mean %s?", name, nearest->name);
    return FAIL_ARGUMENT(error, "leeway %s has no option %s; see leeway %s --help", command->name, name, command->name);
}

LwStatus options_parse(const Command *command, char **arguments, Options *options, bool *help, LwError *error)
{
    *options =
        (Options){.mode = "distance", .format = "npy", .weight = 1.0f, .max_distance = INFINITY, .margin = -1.0f};
    for (bool only_files = false; *arguments && !*help; arguments++) {
        const char *argument = *arguments, *equals = strchr(argument, '=');
        const Option *option = NULL;
        if (only_files || argument[0] != '-' || !argument[1]) {
            if (!LIST_PUSH(&options->files, argument))
                return FAIL_MEMORY(error);
            continue;
        }
        only_files = strcmp(argument, "--") == 0;
        *help = strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
        if (only_files || *help)
            continue;
        TRY(find_option(command, argument, &option, error));
        if (option->type == FLAG && equals)
            return FAIL_ARGUMENT(error, "%s takes no value", option->name);
        if (option->type == FLAG)
            *((bool *)options + option->offset) = true;
        else
            TRY(set_value(option, equals ? equals + 1 : *++arguments, options, error));
    }
    if (options->dt > 0.0f && !options->swept)
        return FAIL_ARGUMENT(error, "--dt weights the cost of moves; add --swept");
    if (!*help && (options->contacts > 0) != (options->margin >= 0.0f))
        return FAIL_ARGUMENT(error, "--contacts and --margin go together, as in --contacts 16 --margin 0.05");
    if (options->contacts > LW_MOST_CONTACTS)
        return FAIL_ARGUMENT(error, "--contacts is %lld; it can be at most %d", (long long)options->contacts,
                             LW_MOST_CONTACTS);
    if (options->contacts && options->swept)
        return FAIL_ARGUMENT(error, "--contacts does not go with --swept");
    return LW_OK;
}

void options_free(const Command *command, Options *options)
{
    free(options->files.items);
    for (const Option *option = next_option(command, NULL); option; option = next_option(command, option))
        if (option->type == TEXTS)
            free(((Texts *)((char *)options + option->offset))->items);
}

void options_describe(const Command *command, FILE *stream)
{
    for (const Option *option = next_option(command, NULL); option; option = next_option(command, option))
        fprintf(stream, "  %s %-*s %s\n", option->name, 28 - (int)strlen(option->name), option->value, option->help);
}
