#!/usr/bin/env bash
# ldg_refuses_state.sh KERNELS COMPILER...: every form of lw_ldg compiles for const data, and none does without.
set -euo pipefail
kernels=$1
compiler=("${@:2}")
source=$(mktemp)
trap 'rm -f "$source"' EXIT

# compiles QUALIFIER EXPRESSION
compiles() {
    cat >"$source" <<END
#include "simd/ldg.h"
typedef enum Kind { ROUND, FLAT } Kind;
typedef struct Id { int32_t value; } Id;
typedef struct LW_ALIGN(16) Record { float numbers[7]; Kind kind; } Record;
typedef LW_SPAN(Id) IdSpan;
#if LW_CUDA
__global__
#endif
void load(float *out, $1 float *scalar, $1 Kind *kind, $1 Id *id, $1 Record *record, IdSpan span)
{
    *out = $2;
}
END
    "${compiler[@]}" -I "$kernels" "$source"
}

forms=('lw_ldg(scalar)' 'lw_ldg(kind)' 'lw_ldg(id).value' 'lw_ldg(&record->kind)' 'lw_ldg(record).numbers[5]')
compiles const "$(printf '%s + ' "${forms[@]}") lw_ldg_at(span, 2).value"
for form in "${forms[@]}"; do
    if compiles "" "$form" 2>/dev/null; then
        echo "$form compiles for a pointer that is not const" >&2
        exit 1
    fi
done
