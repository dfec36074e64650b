#include "fibers.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void sim::fault(const char *format, ...) // NOLINT(cert-dcl50-cpp): the compiler checks it as printf
{
    char message[4000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "simulator: %s\n", message);
    abort();
}
