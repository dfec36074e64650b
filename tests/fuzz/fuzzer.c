/* libFuzzer's entry: leeway-fuzz --target=NAME [libFuzzer's options] */
#include "targets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const Target *chosen;

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    const char *first = *count > 1 && strncmp((*arguments)[1], "--target=", 9) == 0 ? (*arguments)[1] + 9 : "";
    for (chosen = targets; chosen->name; chosen++)
        if (strcmp(chosen->name, first) == 0)
            return 0;
    fputs("usage: leeway-fuzz --target=NAME [OPTION...], with the name of a folder in tests/fuzz/inputs\n", stderr);
    exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    LwError error;
    target_reads(chosen, data, size, &error);
    return 0;
}
