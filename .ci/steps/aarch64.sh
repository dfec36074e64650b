#!/usr/bin/env bash
# Cross-builds for 64-bit ARM, and runs the CPU tests on the NEON kernels under qemu-user.
set -euo pipefail
[[ $(uname -m) != aarch64 ]] || exit 0
tools/need gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
tools/aarch64-sysroot build/sysroot-aarch64
cmake -S . -B build/aarch64 -G Ninja --log-level=WARNING --toolchain cmake/aarch64.cmake \
    -DLEEWAY_SYSROOT="$PWD/build/sysroot-aarch64" -DLEEWAY_CUDA=OFF -DLEEWAY_BENCH=OFF -DLEEWAY_WERROR=ON
cmake --build build/aarch64

# Tests start the command through the host's shell, which cannot run it without the emulator.
command=$PWD/build/aarch64/leeway
if [[ $(head -c 2 "$command") != '#!' ]]; then
    mv "$command" "$command.elf"
    printf '#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu "%s.elf" "$@"\n' "$command" >"$command"
    chmod +x "$command"
fi
"$command" info --device cpu | grep neon

# The library needs ARM's plug-ins for UTF-16, and the host's iconv, which writes the tests' files, needs its own.
mkdir -p build/aarch64/host
printf '#!/bin/sh\nexec env -u GCONV_PATH "%s" "$@"\n' "$(command -v iconv)" >build/aarch64/host/iconv
chmod +x build/aarch64/host/iconv
export GCONV_PATH=$PWD/build/sysroot-aarch64/usr/lib/aarch64-linux-gnu/gconv PATH=$PWD/build/aarch64/host:$PATH

# What is left out takes minutes under emulation, mostly in scalar code or in the tests' brute force.
export CRITERION_TEST_PATTERN='!(mending|scenes|grazing|crowds|random_edits|undo)/*'
ctest --test-dir build/aarch64 -E '^(faults|fit|fuzz)$' --output-on-failure --no-tests=error --parallel "$(nproc)"
