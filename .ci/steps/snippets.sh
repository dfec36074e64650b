#!/usr/bin/env bash
# The code in the manual works, and the check notices code that does not.
set -euo pipefail
tools/need python3 clang
tools/snippets

page=$(mktemp --suffix=.md)
trap 'rm -f "$page"' EXIT
for wrong in 'sh\nleeway query data/none.json -' 'c\nlw_world_commit(world);' 'c\nint main(void) { return 1; }'; do
    printf '\140\140\140%b\n\140\140\140\n' "$wrong" >"$page"
    said=$(tools/snippets "$page" 2>&1) || true
    [[ $said == *FAILED* ]] || { echo "tools/snippets did not refuse: $wrong" >&2 && exit 1; }
done

# The API reference is current, and the check notices a comment that was changed or removed.
tools/reference --check
copy=$(mktemp -d)
trap 'rm -rf "$page" "$copy"' EXIT
cp -r --parents include src/python/leeway docs/reference "$copy"
sed -i '/The version of the library that is loaded/d' "$copy/include/leeway/base.h"
sed -i 's/The device failed/Something else/' "$copy/src/python/leeway/_errors.py"
said=$(tools/reference --check --root "$copy" 2>&1) || true
for expected in 'lw_version has no description' 'c.md is stale' 'python.md is stale'; do
    [[ $said == *"$expected"* ]] || { echo "tools/reference did not say: $expected" >&2 && exit 1; }
done
