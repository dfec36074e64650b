#!/usr/bin/env python3
"""Hold the kernels to their recorded counts on the built-in workloads. These are counts, not timings.

It needs `./dev sass sass_tests` first.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
RECORD = HERE / "counts.json"
COUNTS = "warp_instructions", "longest_warp", "load_sectors", "store_sectors"
# The workloads' floats differ a little between hosts. Another release of nvcc makes other code.
TOLERANCE, TOLERANCE_OF_ANOTHER_NVCC = 0.02, 0.25

Counts = dict[str, dict[str, int]]  # by query, then by what is counted


def count(program: Path, workloads: list[str]) -> Counts:
    output = subprocess.check_output([program, "--small", "--only", "once", *workloads], text=True)
    counts = {}
    for stretch in output.split("\nquery: ")[1:]:
        printed = dict(re.findall(r"^(\w+): (\d+)$", stretch, re.MULTILINE))
        counts[stretch.partition("\n")[0]] = {name: int(printed[name]) for name in ("rows", *COUNTS)}
    return counts


def complaints(now: dict[str, int], recorded: dict[str, int] | None, tolerance: float) -> list[str]:
    """A count that has fallen is one too: left unrecorded, it would hide the next rise."""
    if not recorded or recorded["rows"] != now["rows"]:
        return ["not recorded"]
    return [
        f"{name} {'ROSE' if now[name] > recorded[name] else 'fell'} from {recorded[name]} to {now[name]}"
        for name in COUNTS
        if abs(now[name] - recorded[name]) > tolerance * recorded[name]
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--record", action="store_true", help=f"write the counts to {RECORD.name}")
    parser.add_argument("--program", type=Path, default=HERE.parents[1] / "build/leeway-gpu-bench-sass")
    parser.add_argument("workloads", nargs="*", help="default all")
    options = parser.parse_args()
    if options.record and options.workloads:
        parser.error("--record takes all the workloads")
    counts = count(options.program, options.workloads)
    nvcc = (options.program.parent / "tests/sass/nvcc-release").read_text()
    if options.record:
        rows = ",\n".join(f"    {json.dumps(query)}: {json.dumps(row)}" for query, row in counts.items())
        RECORD.write_text(f'{{\n  "nvcc": "{nvcc}",\n  "counts": {{\n{rows}\n  }}\n}}\n')
    record = json.loads(RECORD.read_text())
    tolerance = TOLERANCE if record["nvcc"] == nvcc else TOLERANCE_OF_ANOTHER_NVCC
    failed = not options.workloads and record["counts"].keys() != counts.keys()
    for query, now in counts.items():
        found = complaints(now, record["counts"].get(query), tolerance)
        failed |= bool(found)
        figures = f"{now['warp_instructions'] / now['rows']:9.1f} a row, longest warp {now['longest_warp']:8}"
        print(f"{query:26}{figures}  {'; '.join(found)}".rstrip())
    if failed:
        print(f"These are not the recorded counts, within {tolerance:.0%}. If that is meant: {sys.argv[0]} --record")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
