#include <criterion/criterion.h>
#include <string.h>

static struct {
    const char *name;
    void (*run)(void);
} tests[32];
static size_t count;

void plain_register(const char *suite, const char *name, void (*test)(void))
{
    if (strcmp(suite, "threads") != 0)
        return;
    cr_assert(count < sizeof tests / sizeof *tests);
    tests[count].name = name;
    tests[count++].run = test;
}

int main(void)
{
    for (size_t i = 0; i < count; i++) {
        tests[i].run();
        printf("threads/%s: passed\n", tests[i].name);
    }
    return count == 0;
}
