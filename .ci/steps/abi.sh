#!/usr/bin/env bash
# The ABI is as tools/abi.txt promises, and the check sees each kind of change for what it is.
set -euo pipefail
tools/need clang python3 binutils
tools/abi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# planted EDIT EXPECTED: with a sed edit of the headers, the check fails and says this; "" if it should pass.
planted() {
    cp -r include/leeway "$scratch"
    sed -i "$1" "$scratch"/leeway/*.h
    ! diff -rq include/leeway "$scratch/leeway" >/dev/null || { echo "nothing matches $1" >&2 && exit 1; }
    local status=0
    tools/abi --include "$scratch" >"$scratch/said" 2>&1 || status=$?
    if [[ -z $2 && $status -eq 0 ]] || { [[ -n $2 && $status -ne 0 ]] && grep -q "$2" "$scratch/said"; }; then
        return
    fi
    echo "after $1, tools/abi should have said \"${2:-promises kept}\":" >&2
    cat "$scratch/said" >&2
    exit 1
}

planted 's/^} LwWorldDef;/int64_t later; &/; s/LW_OK = 0,/& LW_ERROR_LATER = 99,/' ''
planted 's/^} LwWorldDef;/int32_t later; &/' 'struct LwWorldDef: has 4 bytes of hidden padding'
planted 's/^typedef struct LwWorldDef {/& int64_t earlier;/' 'field LwWorldDef.size: was at 0'
planted 's/^} LwError;/int64_t later; &/' 'struct LwError: was'
planted 's/LW_CUBOID = 1/LW_CUBOID = 99/' 'value LW_CUBOID: was 1; is 99'
planted 's/int32_t lw_world_env_count/int64_t lw_world_env_count/' 'function lw_world_env_count: was'
planted '/^LW_API .*lw_version(void)/d' 'function lw_version: is gone'
echo "each planted break was caught"
