#!/usr/bin/env bash
# Holds small slices of the benchmarks to the instruction counts in bench/counts.json. With --record, rewrites that file.
set -euo pipefail

tools/need valgrind
python3 bench/counts.py build/leeway-bench "$@"
