/* Criterion's runner cannot start under ThreadSanitizer. This stands in for it, and runs the tests of the suite
 * `threads` one after another in one process. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

void plain_register(const char *suite, const char *name, void (*test)(void));

#define Test(suite, name)                                          \
    static void suite##_##name(void);                              \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        plain_register(#suite, #name, suite##_##name);             \
    }                                                              \
    static void suite##_##name(void)

#define cr_assert_fail(...) \
    (fprintf(stderr, "%s:%d: ", __FILE__, __LINE__), fprintf(stderr, "failed. " __VA_ARGS__), abort())
#define cr_expect_fail cr_assert_fail
#define cr_assert(condition, ...) ((condition) ? (void)0 : cr_assert_fail(__VA_ARGS__))
