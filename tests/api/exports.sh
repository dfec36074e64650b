#!/usr/bin/env bash
# exports.sh NM LIBRARY HEADERS: the library exports the functions that the headers declare, and nothing else.
set -euo pipefail

declared=$(sed -nE 's/^LW_API .*[ *](lw_[a-z0-9_]+)\(.*/\1/p' "$3"/*.h | sort)
exported=$("$1" -D --defined-only "$2" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort)
[[ -n $declared ]]
diff --label declared --label exported -U0 <(echo "$declared") <(echo "$exported")
