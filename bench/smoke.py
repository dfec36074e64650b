"""smoke.py LEEWAY_BENCH: tests the benchmark program's answers, folders, JSON and refusals, and times nothing."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

DATA = Path(__file__).resolve().parent.parent / "data"


def checked_rows(program: str, *arguments: str | Path) -> dict[str, Any]:
    """Runs from another folder, since the program must need no files of the repository."""
    command = [program, "--check", "--quick", "--json", *arguments]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, cwd=tempfile.gettempdir()).stdout
    return {row["name"]: row for row in json.loads(printed)["rows"]}


def expect_refusal(program: str, words: str, *arguments: str | Path) -> None:
    done = subprocess.run([program, "--check", *arguments], capture_output=True, text=True)
    assert done.returncode == 2 and words in done.stderr, (arguments, done.returncode, done.stderr)


def write_workload(folder: Path, name: str, values: NDArray[np.float64]) -> Path:
    folder.mkdir()
    shutil.copy(DATA / "shelf.json", folder / "scene.json")
    np.save(folder / name, values.astype(np.float32))
    np.save(folder / "env_idx.npy", np.zeros(len(values), np.int32))
    return folder


def check_built_in(program: str) -> None:
    rows = checked_rows(program, "--peers")
    for name in ("shelves.cost.plain", "clutter.cost.plain", "meshes.swept", "edges.collide", "problems.solve"):
        assert "skipped" not in rows[name], rows[name]
    assert all("value" not in row for row in rows.values())
    assert list(checked_rows(program, "--rows", "voxels.cost,scat*.collide")) == ["scattered.collide", "voxels.cost"]
    assert "goal" not in subprocess.check_output([program, "--quick", "--rows", "shelves.swept"], text=True)
    print(f"bench: the answers of {sum('skipped' not in row for row in rows.values())} rows hold")


def check_folders(program: str, root: Path) -> None:
    random = np.random.default_rng(0)
    spheres = random.uniform([-1, -1, 0, 0.02], [1, 1, 1, 0.08], (32, 4, 9, 4))
    mbm = write_workload(root / "mbm", "spheres.npy", spheres)
    own = write_workload(root / 'my "cell"', "spheres.npy", spheres)
    moves = write_workload(root / "moves", "configs.npy", random.uniform(-1, 1, (64, 2, 8)))
    robot = ("--robot", DATA / "arm.urdf", "--srdf", DATA / "arm.srdf")

    rows = checked_rows(program, mbm)
    assert "mbm.swept" in rows and all(row["input"] == "mbm" for row in rows.values())
    assert list(checked_rows(program, own)) == [f'my "cell".{mode}' for mode in ("cost", "distance", "collide")]
    assert list(checked_rows(program, moves, *robot)) == ["moves.collide"]
    rows = checked_rows(program, root, *robot, "--rows", "voxels.cost,clutter.cost")
    assert (rows["voxels.cost"]["input"], rows["clutter.cost"]["input"]) == ("mbm", "built-in")

    expect_refusal(program, "--robot", moves)
    expect_refusal(program, "No such file", root / "missing")
    expect_refusal(program, "no row matches", "--rows", "nothing")
    expect_refusal(program, "whole number", "--threads", "two")
    np.save(own / "env_idx.npy", np.ones(len(spheres), np.int32))
    expect_refusal(program, "no such environment", own)
    np.save(own / "spheres.npy", spheres[..., :3])
    expect_refusal(program, "its shape is [32, 4, 9, 3]", own)


if __name__ == "__main__":
    bench = str(Path(sys.argv[1]).resolve())
    check_built_in(bench)
    with tempfile.TemporaryDirectory() as temporary:
        check_folders(bench, Path(temporary))
