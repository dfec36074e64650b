"""`leeway view`. The native command reads the options and the files as every other command does, and leaves what it
understood in a folder; src/cli/view.c describes that."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from ._errors import Error
from ._model import deserialized
from ._robot import Robot
from ._view import View
from ._world import World


def _open_view(folder: Path) -> View:
    port, env, margin, scale, host = (folder / "settings.txt").read_text().split(" ", 4)
    world = World(folder / "scene.json", "cpu")
    rows = np.load(folder / "rows.npy") if (folder / "rows.npy").exists() else None
    model = folder / "model.bin"
    robot = Robot(deserialized(model.read_bytes()), device=world.device) if model.exists() else None
    return View(
        world,
        robot,
        rows if robot else None,
        spheres=None if robot else rows,
        env=int(env),
        margin=float(margin),
        clearance_scale=float(scale),
        host=host,
        port=int(port),
    )


def run_view(command: Path, arguments: list[str]) -> int:
    """Returns the exit status."""
    with tempfile.TemporaryDirectory(prefix="leeway-") as folder:
        status = subprocess.call([command, *arguments], env={**os.environ, "LEEWAY_VIEW_FOLDER": folder})
        if status or not os.listdir(folder):  # or it only printed its help
            return status
        try:
            view = _open_view(Path(folder))
        except (Error, ImportError) as error:
            print(f"leeway: {error}", file=sys.stderr)
            return 2 if isinstance(error, ValueError) else 1
    print(f"Open {view.url} in a browser. Ctrl-C stops it.", flush=True)
    view.wait()
    return 0
