"""Holds slices of the benchmarks to the instruction counts in counts.json, which callgrind takes on the AVX2 kernels.

Unlike times, counts are the same from run to run and on a busy machine.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

RECORD = Path(__file__).resolve().with_name("counts.json")
# Shares of a recorded count. A large gain fails too, so that the record stays tight.
MOST_RISE, MOST_FALL = 0.03, 0.10
OTHER_COMPILER_SLACK = 0.25
PLANTED_ROW = "problems.edges"


def bench_command(program: Path, row: str) -> list[str]:
    return [str(program), "--once", "--quick", "--json", "--instruction-set", "avx2", "--rows", row]


def count(program: Path, row: str, preload: Path | None = None) -> int:
    """The instructions of the row's timed tasks. Making its workload is not counted."""
    with tempfile.NamedTemporaryFile("r") as profile:
        callgrind = ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={profile.name}"]
        only_tasks = ["--collect-atstart=no", "--toggle-collect=run_task_once*"]
        environment = {**os.environ, "LD_BIND_NOW": "1", "LD_PRELOAD": str(preload or "")}
        command = [*callgrind, *only_tasks, *bench_command(program, row)]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=environment).stdout
        totals = re.search(r"^totals: (\d+)", Path(profile.name).read_text(), re.MULTILINE)
    if [found["name"] for found in json.loads(printed)["rows"]] != [row] or not totals or not int(totals[1]):
        sys.exit(f"{RECORD}: {row} must name one row of leeway-bench, which has a timed task")
    return int(totals[1])


def holds(row: str, counted: int, recorded: int, slack: float) -> bool:
    change = counted / max(recorded, 1) - 1
    verdict = "SLOWER" if change > MOST_RISE + slack else "FASTER" if change < -MOST_FALL - slack else "ok"
    print(f"{row:<24}{counted:>14,}{change:>+9.1%}  {verdict}")
    return verdict == "ok"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="leeway-bench, of a release build")
    parser.add_argument("rows", nargs="*", help="only these; with --record they may be new ones")
    parser.add_argument("--record", action="store_true", help="rewrite counts.json with the present counts")
    options = parser.parse_intermixed_args()
    program = options.program.resolve()
    record = json.loads(RECORD.read_text())
    rows = options.rows or list(record["counts"])

    trial = subprocess.run(bench_command(program, PLANTED_ROW), capture_output=True, text=True)
    if "has no instruction set" in trial.stderr:
        print("counts: skipped, because this processor has no AVX2")
        return
    trial.check_returncode()
    compiler = json.loads(trial.stdout)["compiler"]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        counts = dict(zip(rows, pool.map(lambda row: count(program, row), rows), strict=True))
    if options.record:
        record = {"compiler": compiler, "counts": record["counts"] | counts}
        RECORD.write_text(json.dumps(record, indent=2) + "\n")

    slack = 0.0 if compiler == record["compiler"] else OTHER_COMPILER_SLACK
    if slack:
        print(f"The record is of compiler {record['compiler']}, so {compiler} may differ by {slack:.0%} more.")
    failed = [row for row in rows if not holds(row, counts[row], record["counts"].get(row, 0), slack)]
    if failed:
        sys.exit("counts: if these changes are meant, run .ci/steps/counts.sh --record and commit bench/counts.json")
    if PLANTED_ROW in counts:
        print("With a planted slowdown, which must fail:")
        planted = count(program, PLANTED_ROW, program.with_name("libplanted_slowdown.so"))
        if holds(PLANTED_ROW, planted, counts[PLANTED_ROW], 0.0):
            sys.exit("counts: the planted slowdown went unnoticed")


if __name__ == "__main__":
    main()
