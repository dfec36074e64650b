/* Apart from the others, since the command's headers and the library's own do not mix. */
#include "cli/input.h"
#include "targets.h"

void print_warning(void *context, const char *message)
{
    check_warning(context, message);
}

/* The text is read as switches, as indices, and last as spheres, whose status counts. */
LwStatus parse_table(File *file, LwError *error)
{
    static const char *const names[] = {"x", "y", "z", "r|radius"};
    static const int counts[] = {0, 1, 4};
    TRY(file_to_text(file, error));
    LwStatus status = LW_OK;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        Input input = {"table", *file};
        status = table_parse(&input, (Columns){names, counts[i], .lengths = counts[i] == 4 ? 4 : 0}, error);
        free(input.table);
        if (status == LW_OK && input.array.count != input.array.shape[0] * input.array.shape[1])
            abort();
    }
    return status;
}
