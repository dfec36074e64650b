#include "cli/cli.h"

static LwStatus run(const Options *options, LwError *error)
{
    (void)options;
    return FAIL_ARGUMENT(error, "leeway robot is not written yet");
}

const Command robot_command = {
    .name = "robot", .arguments = "", .purpose = "", .examples = "", .letter = 'r', .run = run};
