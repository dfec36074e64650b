#include "cli/cli.h"

static LwStatus run(const Options *options, LwError *error)
{
    (void)options;
    return FAIL_ARGUMENT(error, "leeway bake is not written yet");
}

const Command bake_command = {
    .name = "bake", .arguments = "", .purpose = "", .examples = "", .letter = 'b', .run = run};
