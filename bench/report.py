"""Runs every benchmark with its peers, and rewrites the tables and the chart of docs/performance.md."""

import argparse
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parent.parent
MODES = ("cost", "distance", "collide")
PEERS = {
    "plain": "scalar loop",
    "fcl": "FCL",
    "embree": "Embree",
    "warp": "Warp",
    "nanoflann": "nanoflann",
    "pinocchio": "Pinocchio with coal",
    "octomap": "OctoMap, in pixels",
    "vamp": "VAMP",
    "vamp-cloud": "VAMP, an answer each",
    "vamp-eights": "VAMP, one answer for 8",
}
PLANNING = {
    "problems edges": "RRT-Connect's edges, one a call",
    "configs call": "One configuration a call",
    "configs collide": "configs, as a batch",
    "edges collide": "edges, as a batch",
}
SETS = {"avx512": "AVX-512", "avx2": "AVX2", "sse2": "SSE2", "neon": "NEON"}
UNITS = {"us": "µs", "x as fast": "times as fast", "x as long": "times as long", "x the memory": "times the memory"}

Row = dict[str, Any]


def run_bench(options: argparse.Namespace, *flags: str) -> dict[str, Any]:
    command = [options.build / "leeway-bench", "--json", "--peers", "--rounds", str(options.rounds), *flags]
    for flag, value in (("--robot", options.robot), ("--srdf", options.srdf)):
        command += [flag, value] if value else []
    done = subprocess.run([*command, *filter(None, [options.workloads])], stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(done.returncode)
    results: dict[str, Any] = json.loads(done.stdout)
    return results


def measure(options: argparse.Namespace) -> dict[str, Any]:
    results = run_bench(options)
    results["planning"] = {results["instruction_set"]: results["rows"][:]}
    if results["instruction_set"] == "avx512":
        results["planning"]["avx2"] = run_bench(options, "--instruction-set", "avx2", "--rows", "*.vamp")["rows"]
    results["load"] = os.getloadavg()[0]
    if options.workloads and (options.workloads / "meshes").is_dir():
        from peers import warp_race  # slow to import

        results["rows"] += warp_race.race(options.build / "leeway", options.workloads / "meshes", options.rounds)
    else:
        print("Warp is left out: it needs a workload folder named meshes", file=sys.stderr)
    return results


def number(value: float) -> str:
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")


def workload(row: Row) -> str:
    return str(row["name"].split(".")[0])


def table(head: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    return "\n".join("| " + " | ".join(cells) + " |" for cells in (head, ["---"] * len(head), *lines))


def is_rate(row: Row) -> bool:
    return row["name"].split(".", 1)[1] in MODES


def rates_table(rows: list[Row]) -> str:
    cells: dict[tuple[str, str], dict[str, str]] = {}
    for row in filter(is_rate, rows):
        cells.setdefault((f"`{workload(row)}`", row["unit"]), {})[row["name"].split(".")[1]] = number(row["value"])
    lines = ([*key, *(found.get(mode, "") for mode in MODES)] for key, found in cells.items())
    return table(["Workload", "Unit", "Cost", "Distance", "Collide"], lines)


def race_name(row: Row) -> str:
    name = f"{workload(row)} {row['what']}"
    return PLANNING.get(name, name.replace("cloud few.", "4,000-point cloud "))


def planning_table(planning: dict[str, list[Row]]) -> str:
    def line(instruction_set: str, row: Row) -> list[str]:
        figures = map(number, (1 / row["ours"], 1 / row["theirs"], row["value"]))
        return [race_name(row), SETS[instruction_set], *figures]

    races = [
        (key, row) for key, rows in planning.items() for row in rows if row.get("peer") == "vamp" and "ours" in row
    ]
    races.sort(key=lambda race: list(PLANNING.values()).index(race_name(race[1])))
    return table(
        ["Query", "leeway's kernels", "leeway, µs", "VAMP, µs", "Times as fast"], (line(*race) for race in races)
    )


def solves_table(planning: dict[str, list[Row]]) -> str:
    def line(planner: str, solves: Row) -> list[str]:
        times = (number(1e6 * solves[key]) for key in ("plan_median", "plan_95th", "total_median", "total_95th"))
        solved = f"{solves['solved']} of {solves['problems']}"
        return [planner, solved, *times, number(solves["median_length"]), str(solves["colliding"])]

    races = [(key, row) for key, rows in planning.items() for row in rows if "their_solves" in row]
    lines = [line(f"leeway, {SETS[key]}", row["our_solves"]) for key, row in races]
    lines += [line("VAMP", row["their_solves"]) for _, row in races[:1]]
    head = ["Planner", "Solved", "To plan: median, µs", "95th percentile", "With shortening: median, µs"]
    return table([*head, "95th percentile", "Median length, rad", "Paths that collide"], lines)


def peers_table(races: list[Row]) -> str:
    def line(row: Row) -> list[str]:
        figures = [number(row[key]) for key in ("ours", "theirs", "value")]
        return [race_name(row), PEERS[row["peer"]], *figures, f"{row.get('only_ours') or ''}"]

    head = ["Query", "Peer", "leeway, M/s", "Peer, M/s", "Times as fast", "Free for the peer only"]
    return table(head, map(line, races))


def figures_table(rows: Iterable[Row]) -> str:
    def line(row: Row) -> list[str]:
        figure = f"{number(row['value'])} {UNITS.get(row['unit'], row['unit'])}"
        return [f"`{row['name']}`", row["what"], figure]

    return table(["Row", "What", "Figure"], map(line, rows))


def machine(results: dict[str, Any]) -> str:
    # The benchmark alone makes a load of about one.
    busy = results["load"] > 1.75
    warning = f" Other jobs were running (load {results['load']:.1f}), so the times are rough." if busy else ""
    return (
        f"leeway {results['version']} on {results['processor']} ({results['cores']} cores, "
        f"{SETS[results['instruction_set']]}), compiler version {results['compiler']}.{warning}"
    )


def draw(races: list[Row], title: str, path: Path) -> None:
    figure = Figure(figsize=(8.5, 1.3 + 0.27 * len(races)), layout="constrained")
    axes = figure.subplots()
    ratios = [row["value"] for row in races]
    labels = [f"{race_name(row)} · {PEERS[row['peer']]}" for row in races]
    colours = ["#2a6fb0" if ratio >= 1 else "#c8641e" for ratio in ratios]
    axes.barh(range(len(races)), [ratio - 1 for ratio in ratios], left=1, height=0.65, color=colours)
    for place, row in enumerate(races):
        axes.text(1.1 * max(row["value"], 1), place, number(row["value"]), va="center")
    axes.axvline(1, color="grey", linewidth=0.8)
    axes.set(xscale="log", xlim=(min(0.4, min(ratios) / 1.3), 2.5 * max(ratios)), ylim=(len(races) - 0.4, -0.6))
    axes.set(xlabel="leeway's rate over the peer's", title=title)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_yticks(range(len(races)), labels, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def rewrite(page: Path, results: dict[str, Any]) -> None:
    rows = [row for row in results["rows"] if "value" in row]
    order = list(dict.fromkeys(map(workload, rows)))
    races = sorted((row for row in rows if "ours" in row), key=lambda row: order.index(workload(row)))
    others = [row for row in rows if "peer" not in row and not is_rate(row)]
    parts = {
        "machine": machine(results),
        "peers": peers_table(races),
        "planning": planning_table(results["planning"]),
        "solves": solves_table(results["planning"]),
        "rates": rates_table(rows),
        "figures": figures_table(row for row in others if ".tenfold." not in row["name"]),
        "growth": figures_table(row for row in others if ".tenfold." in row["name"]),
    }
    text = page.read_text()
    for name, part in parts.items():
        found = re.search(rf"<!-- report: {name} -->\n(.*?)<!-- end -->", text, re.DOTALL)
        if not found:
            sys.exit(f"{page}: the markers <!-- report: {name} --> and <!-- end --> are missing")
        text = f"{text[: found.start(1)]}{part}\n\n{text[found.end(1) :]}"
    draw(races, f"One thread of {results['processor']}", page.with_suffix(".png"))
    page.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", type=Path, nargs="?", help="a folder of workload folders; default the built-in")
    parser.add_argument("--robot", type=Path, help="the URDF of the configs, edges and problems folders")
    parser.add_argument("--srdf", type=Path)
    parser.add_argument("--build", type=Path, default=ROOT / "build-peers", help="as bench/build-peers leaves it")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/performance.md")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--redraw", action="store_true", help="use the last run's BUILD/report.json")
    options = parser.parse_args()
    saved = options.build / "report.json"
    needed = saved if options.redraw else options.build / "leeway-bench"
    if not needed.exists():
        parser.error(f"{needed} is missing; run bench/build-peers, then this without --redraw")
    if not options.redraw:
        saved.write_text(json.dumps(measure(options), indent=1))
    results = json.loads(saved.read_text())
    rewrite(options.page, results)
    for row in results["rows"]:
        if "skipped" in row:
            print(f"skipped {row['name']}: {row['skipped']}")


if __name__ == "__main__":
    main()
