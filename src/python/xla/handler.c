/* The functions that XLA calls for a query. Their one attribute is the key of a plan. */
#include "call_frame.h"
#include "plan.h"

#include <stdio.h>

static void *error_for(const XlaCallFrame *frame, const char *cause)
{
    char message[sizeof(LwError)];
    snprintf(message, sizeof message, "leeway: %.*s", (int)sizeof message - 16, cause);
    XlaErrorDef def = {{offsetof(XlaErrorDef, code) + sizeof def.code}, message, XLA_INVALID_ARGUMENT};
    return frame->api->create_error(&def);
}

/* It claims no traits: a command buffer would freeze the choice of kernels, which follows the world's edits. */
static void describe(const XlaCallFrame *frame, XlaMetadata *metadata)
{
    int minor = frame->api ? frame->api->version.minor : 1;
    metadata->version = (XlaVersion){{sizeof(XlaVersion)}, 0, minor < XLA_NEWEST_MINOR ? minor : XLA_NEWEST_MINOR};
    metadata->traits = 0;
}

static void *handle(const XlaCallFrame *frame, bool on_gpu)
{
    XlaExtension *extension = frame->head.extension;
    if (extension && extension->type == XLA_METADATA_EXTENSION) {
        describe(frame, ((XlaMetadataRequest *)extension)->metadata);
        return NULL;
    }
    int64_t inputs = frame->inputs.count, count = inputs + frame->results.count;
    if (frame->attributes.count != 1 || count > MOST_PLAN_ARRAYS)
        return error_for(frame, "the call was not made by leeway's lowering rule");
    void *arrays[MOST_PLAN_ARRAYS];
    for (int64_t i = 0; i < count; i++)
        arrays[i] = (i < inputs ? frame->inputs.items[i] : frame->results.items[i - inputs])->data;

    XlaStreamRequest request = {{sizeof request}, frame->context};
    void *failed = on_gpu ? frame->api->get_stream(&request) : NULL;
    if (failed)
        return failed;
    LwError error;
    uint64_t key = *(const uint64_t *)frame->attributes.items[0]->value;
    return plan_run(key, arrays, (size_t)count, request.stream, &error) ? NULL : error_for(frame, error.message);
}

EXPORTED void *leeway_query_on_cpu(const XlaCallFrame *frame)
{
    return handle(frame, false);
}

EXPORTED void *leeway_query_on_cuda(const XlaCallFrame *frame)
{
    return handle(frame, true);
}
