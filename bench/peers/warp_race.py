"""NVIDIA Warp's mesh query on the CPU, timed in turns with the leeway command."""

import functools
import json
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
import warp as wp
from numpy.typing import NDArray

from .warp_kernel import surface_distance

ACTIVATION = 0.025  # WORKLOAD_ACTIVATION
TOLERANCE = 1e-4  # metres
MOST_ROUNDING_ERRORS = 20  # Warp can be a millimetre out beside a sliver; brute force then decides
FAR = 1e3  # metres: Warp's search needs a limit
STRIDE = 9  # both sides get every ninth trajectory

Floats = NDArray[np.float32]


@functools.cache
def read_mesh(path: Path) -> trimesh.Trimesh:
    return trimesh.load_mesh(path, process=False)


def merged_mesh(folder: Path, environment: dict[str, Any]) -> Any:
    """Warp has no instances, so each environment becomes one mesh with one tree."""
    if set(environment) != {"mesh"}:
        raise SystemExit(f"{folder / 'scene.json'}: the Warp peer takes meshes only")
    parts = []
    for obstacle in environment["mesh"].values():
        mesh = read_mesh(folder / obstacle["file_path"])
        pose = obstacle.get("pose", [0, 0, 0, 1, 0, 0, 0])
        rotation = trimesh.transformations.quaternion_matrix(pose[3:])[:3, :3]  # type: ignore[no-untyped-call]
        parts.append((mesh.triangles.reshape(-1, 3) * obstacle.get("scale", 1)) @ rotation.T + pose[:3])
    corners = np.concatenate(parts)
    return wp.Mesh(
        points=wp.array(corners, dtype=wp.vec3, device="cpu"),
        indices=wp.array(np.arange(len(corners)), dtype=wp.int32, device="cpu"),
        bvh_constructor="sah",
    )


def run_leeway(command: Path, scene: Path, sample: Path, mode: str) -> tuple[float, Floats]:
    """Returns the seconds that a query takes, and its values."""
    options = f"--mode {mode} --activation {ACTIVATION} --device cpu --threads 1 --repeat 3".split()
    files: list[str | Path] = [scene, sample / "spheres.npy", "--env-idx", sample / "env_idx.npy", "--out", sample]
    printed = subprocess.run([command, "query", *files, *options], check=True, stdout=subprocess.PIPE, text=True).stdout
    return float(re.findall(r"seconds_per_query: *(\S+)", printed)[0]), np.load(sample / "value.npy").ravel()


def misfits(theirs: Floats, ours: Floats, radii: Floats, margin: float) -> list[int]:
    """For a centre inside a mesh, the distance to the nearest surface is only bounded by leeway's depth."""
    fits = np.where(
        ours + radii < 0,
        theirs + radii <= -(ours + radii) + TOLERANCE,
        np.abs(theirs - np.minimum(ours, margin)) <= TOLERANCE,
    )
    return [int(i) for i in np.flatnonzero(~fits)]


def exact_distance(mesh: Any, sphere: Floats) -> float:
    """To the nearest of all triangles, in double precision."""
    triangles = mesh.points.numpy().astype(float).reshape(-1, 3, 3)
    centres = np.tile(sphere[:3].astype(float), (len(triangles), 1))
    nearest = trimesh.triangles.closest_point(triangles, centres)  # type: ignore[no-untyped-call]
    return float(np.nanmin(np.linalg.norm(nearest - centres, axis=1)) - sphere[3])


def race(command: Path, folder: Path, rounds: int) -> list[dict[str, Any]]:
    """Returns rows as leeway-bench --json has them."""
    scene = folder / "scene.json"
    meshes = [merged_mesh(folder, environment) for environment in json.loads(scene.read_text())["environments"]]
    batch, env_idx = np.load(folder / "spheres.npy")[::STRIDE], np.load(folder / "env_idx.npy")[::STRIDE]
    spheres = batch.reshape(-1, 4)
    sphere_envs = np.repeat(env_idx, len(spheres) // len(batch))
    inputs = [
        wp.array([mesh.id for mesh in meshes], dtype=wp.uint64, device="cpu"),
        wp.array(sphere_envs, dtype=wp.int32, device="cpu"),
        wp.array(spheres, dtype=wp.vec4, device="cpu"),
    ]
    theirs: Any = wp.zeros(len(spheres), dtype=float, device="cpu")

    def run_warp(margin: float) -> float:
        start = time.perf_counter()
        wp.launch(surface_distance, len(spheres), [*inputs, margin, theirs], device="cpu")
        return time.perf_counter() - start

    run_warp(0.0)  # compiles the kernel
    rows = []
    with tempfile.TemporaryDirectory() as temporary:
        sample = Path(temporary)
        np.save(sample / "spheres.npy", batch)
        np.save(sample / "env_idx.npy", env_idx)
        distances = run_leeway(command, scene, sample, "distance")[1]
        for mode, margin in (("cost", ACTIVATION), ("distance", FAR)):
            turns = [(run_leeway(command, scene, sample, mode)[0], run_warp(margin)) for _ in range(rounds)]
            name = f"{folder.name}.{mode}.warp"
            values = theirs.numpy()
            for i in misfits(values, distances, spheres[:, 3], margin)[:MOST_ROUNDING_ERRORS]:
                values[i] = min(margin, exact_distance(meshes[sphere_envs[i]], spheres[i]))
            if wrong := misfits(values, distances, spheres[:, 3], margin):
                raise SystemExit(
                    f"{name}: entry {wrong[0]} is {values[wrong[0]]}, but leeway has {distances[wrong[0]]}"
                )
            our_rate, their_rate = (len(spheres) / 1e6 / np.min(turns, axis=0)).tolist()
            rates = {"value": our_rate / their_rate, "ours": our_rate, "theirs": their_rate}
            rows.append({"name": name, "what": mode, "peer": "warp", "unit": "x as fast", **rates})
    return rows
