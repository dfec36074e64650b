#include "cli/cli.h"

static LwStatus run(const Options *options, LwError *error)
{
    (void)options;
    return FAIL_ARGUMENT(error, "leeway fit is not written yet");
}

const Command fit_command = {.name = "fit", .arguments = "", .purpose = "", .examples = "", .letter = 'f', .run = run};
