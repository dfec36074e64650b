#!/usr/bin/env bash
# The sm_90 machine code that nvcc makes of the kernels gives the right answers, at the recorded cost.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

./dev sass sass_tests | tee "$scratch/build.log"
if grep -q '^Skipping' "$scratch/build.log"; then
    exit 0
fi

build/tests/sass/test_interpreter
build/leeway-sass-kernels | tee "$scratch/kernels"

# The registers leave room for enough warps, and only the kernels that call functions have a stack. The cost kernel is
# the one that `shelves` launches first. A last template argument of true says that a kernel obeys rules.
cost_kernel=$(build/leeway-gpu-bench-sass --quick --only once shelves | sed -n 's/^kernel \([^:]*\):.*/\1/p' | sed -n 1p)
awk -F '\t' -v cost="$cost_kernel" '
    { calls = $2 == "robot_solids.cu"; stack = calls ? 768 : 0; seen += $1 == cost }
    { most = $1 == cost ? 48 : $2 !~ /^robot/ || calls ? 255 : $1 ~ /true>/ ? 168 : 128 }
    $4 + 0 > most || $5 + 0 > stack { print $1 " has " $4 " and " $5 "; it may have " most " and " stack; failed = 1 }
    END { exit failed || seen != 1 }' "$scratch/kernels"

# reaches_every_kernel WHAT COMMAND...
reaches_every_kernel() {
    local missed
    : >"$scratch/launched"
    LEEWAY_SASS_LAUNCHED=$scratch/launched "${@:2}"
    missed=$(cut -f 1 "$scratch/kernels" | sort | comm -23 - <(sort -u "$scratch/launched"))
    [[ -z $missed ]] || { printf '%s never launched:\n%s\n' "$1" "$missed" && exit 1; }
}

suites() {
    local suite
    for suite in queries sensed robots joints worlds maps cuda; do
        "build/tests/sass/test_$suite"
    done
}
reaches_every_kernel "The suites" suites

# The tour is what the GPU bundle gives the sanitizers. It fails by itself if a query has no contacts. Running the warps
# last to first shows barriers that are missing in the other direction.
LEEWAY_SIM_ORDER=reverse reaches_every_kernel "The tour of bench/gpu/tour.c" \
    bash -o pipefail -c "build/leeway-gpu-bench-sass --only tour | grep -v '^kernel '"

tests/sass/counts.py
if tests/sass/counts.py --program build/leeway-gpu-bench-planted shelves >"$scratch/planted"; then
    echo "The recorded counts did not notice a planted slow kernel." && exit 1
fi
grep '^shelves cost .*warp_instructions ROSE' "$scratch/planted"

if build/leeway-gpu-bench-planted --quick edges >"$scratch/planted"; then
    echo "The benchmark excused an edge that was wrongly called free." && exit 1
fi
grep '^MISMATCH: edges.* value in 1 of' "$scratch/planted"
