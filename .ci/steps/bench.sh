#!/usr/bin/env bash
# Runs every benchmark row once, at small sizes, and tests its answers. Nothing is timed.
set -euo pipefail

python=python3
if ! $python -c 'import numpy' 2>/dev/null; then
    tools/need python3-numpy
    python=/usr/bin/python3
fi
$python bench/smoke.py build/leeway-bench
