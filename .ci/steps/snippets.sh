#!/usr/bin/env bash
# The code in the manual works, and the check notices code that does not.
set -euo pipefail
tools/need python3
tools/snippets

page=$(mktemp --suffix=.md)
trap 'rm -f "$page"' EXIT
for wrong in 'sh\nleeway query data/none.json -' 'c\nlw_world_commit(world);' 'c\nint main(void) { return 1; }'; do
    printf '\140\140\140%b\n\140\140\140\n' "$wrong" >"$page"
    said=$(tools/snippets "$page" 2>&1) || true
    [[ $said == *FAILED* ]] || { echo "tools/snippets did not refuse: $wrong" >&2 && exit 1; }
done
