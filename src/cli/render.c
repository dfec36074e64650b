#include "cli/cli.h"

static LwStatus run(const Options *options, LwError *error)
{
    (void)options;
    return FAIL_ARGUMENT(error, "leeway render is not written yet");
}

const Command render_command = {
    .name = "render", .arguments = "", .purpose = "", .examples = "", .letter = 'p', .run = run};
