/* Which results a run works out, and the memory that the library writes them into. */
#include "cli/results.h"

int64_t result_width(const Result *result)
{
    int64_t width = 1;
    for (int axis = 0; axis < MOST_ROW_AXES && result->shape[axis]; axis++)
        width *= result->shape[axis];
    return width;
}

static LwStatus refuse_name(const Result *offered, size_t count, const char *name, int length, const char *why,
                            LwError *error)
{
    char names[512] = "";
    for (size_t i = 0, used = 0; i < count && used < sizeof names; i++)
        if (!offered[i].unsuitable)
            used += (size_t)snprintf(names + used, sizeof names - used, used ? ", %s" : "%s", offered[i].name);
    return FAIL_ARGUMENT(error, "--only: \"%.*s\" %s; this run can give %s", length < 60 ? length : 60, name, why,
                         names);
}

/* Sets named[i] for each offered result in the comma-separated list. */
static LwStatus read_names(const Result *offered, size_t count, const char *list, bool *named, LwError *error)
{
    do {
        list += strspn(list, " ");
        size_t end = strcspn(list, ","), length = end, i = 0;
        while (length && list[length - 1] == ' ')
            length--;
        while (i < count && (strlen(offered[i].name) != length || strncmp(offered[i].name, list, length) != 0))
            i++;
        if (i == count || offered[i].unsuitable)
            return refuse_name(offered, count, list, (int)length,
                               i == count ? "is not the name of a result" : offered[i].unsuitable, error);
        named[i] = true;
        list += end;
    } while (*list++);
    return LW_OK;
}

LwStatus results_choose(Results *results, const Result *offered, size_t count, Texts only, LwError *error)
{
    bool named[MOST_RESULTS] = {0};
    for (size_t i = 0; i < only.count; i++)
        TRY(read_names(offered, count, only.items[i], named, error));
    for (size_t i = 0; i < count; i++)
        if (only.count ? named[i] : !offered[i].unsuitable && !offered[i].on_request)
            results->list[results->count++] = offered[i];
    return LW_OK;
}

LwStatus results_allocate(Results *results, int64_t rows, LwError *error)
{
    for (Result *result = results->list; result < results->list + results->count; result++)
        if (!(result->data = allocate_aligned((size_t)(rows * result_width(result)) * sizeof(float))))
            return FAIL_MEMORY(error);
    return LW_OK;
}

bool results_bind(const Results *results, int source, void *output)
{
    bool any = false;
    for (const Result *result = results->list; result < results->list + results->count; result++) {
        if (result->source != source)
            continue;
        memcpy((char *)output + result->member, &result->data, sizeof result->data);
        any = true;
    }
    return any;
}
