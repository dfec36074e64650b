/* Linked into test programs that run under qemu-user. Criterion runs each test by executing its own program again,
 * which the host's kernel cannot do without binfmt_misc, so this puts qemu in front. */
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_aarch64(const char *path)
{
    Elf64_Ehdr header;
    int file = open(path, O_RDONLY);
    bool is = read(file, &header, sizeof header) == sizeof header && header.e_machine == EM_AARCH64;
    close(file);
    return is;
}

__attribute__((visibility("default"))) int execve(const char *path, char *const argv[], char *const envp[])
{
    enum { MOST_ARGUMENTS = 256 };
    char program[PATH_MAX];
    if (!realpath(path, program) || !is_aarch64(program))
        return (int)syscall(SYS_execve, path, argv, envp);
    const char *all[MOST_ARGUMENTS] = {"env", "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-0", argv[0], program};
    for (int from = 1, to = 7; argv[from] && to < MOST_ARGUMENTS - 1;)
        all[to++] = argv[from++];
    return (int)syscall(SYS_execve, "/usr/bin/env", all, envp);
}
