/* As much of the binary interface of XLA's foreign functions, versions 0.1 to 0.3, as the handler uses. Declaring it
 * here spares the build a dependency on JAX. tests/python/test_jax.py holds it against the header in jaxlib. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { XLA_NEWEST_MINOR = 3, XLA_METADATA_EXTENSION = 1, XLA_INVALID_ARGUMENT = 3 };

typedef struct XlaExtension {
    size_t size;
    int type;
    struct XlaExtension *next;
} XlaExtension;

/* Most structs start with this. */
typedef struct XlaHead {
    size_t size;
    XlaExtension *extension;
} XlaHead;

typedef struct XlaVersion {
    XlaHead head;
    int major, minor;
} XlaVersion;

typedef struct XlaMetadata {
    size_t size;
    XlaVersion version;
    uint32_t traits;
} XlaMetadata;

/* With this extension, a call only asks what the handler was written for. */
typedef struct XlaMetadataRequest {
    XlaExtension extension;
    XlaMetadata *metadata;
} XlaMetadataRequest;

typedef struct XlaErrorDef {
    XlaHead head;
    const char *message;
    int code;
} XlaErrorDef;

typedef struct XlaStreamRequest {
    XlaHead head;
    void *context, *stream;
} XlaStreamRequest;

/* A function returns an error, or NULL. */
typedef struct XlaApi {
    XlaHead head;
    XlaVersion version;
    void *internal;
    void *(*create_error)(XlaErrorDef *def);
    void *unused[3];
    void *(*get_stream)(XlaStreamRequest *request);
} XlaApi;

typedef struct XlaBuffer {
    XlaHead head;
    int type;
    void *data;
} XlaBuffer;

typedef struct XlaBuffers {
    XlaHead head;
    int64_t count;
    int *kinds;
    XlaBuffer **items;
} XlaBuffers;

typedef struct XlaScalar {
    int type;
    void *value;
} XlaScalar;

typedef struct XlaAttributes {
    XlaHead head;
    int64_t count;
    int *kinds;
    void *names;
    XlaScalar **items;
} XlaAttributes;

typedef struct XlaCallFrame {
    XlaHead head;
    const XlaApi *api;
    void *context;
    int stage;
    XlaBuffers inputs, results;
    XlaAttributes attributes;
} XlaCallFrame;
