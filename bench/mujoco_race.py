"""Races self-collision on one thread against mj_kinematics with mj_collision: mujoco_race.py ROBOT.xml...

It needs PyPI's mujoco and a C compiler. MuJoCo's C library is called from a C loop. Both sides take the same seeded
configurations, in turns, and their verdicts must agree wherever the robot is not within a millimetre of touching.
"""

import ctypes
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

import leeway

COUNT, TURNS, GRAZE = 4096, 7, 1e-3


def compile_loop(folder: Path) -> Any:
    package = Path(mujoco.__file__).parent
    source, output = Path(__file__).parent / "peers" / "mujoco_loop.c", folder / "loop.so"
    library = next(package.glob("libmujoco.so.*"))
    options = ["-O2", "-shared", "-fPIC", f"-I{package / 'include'}", f"-Wl,-rpath,{package}"]
    subprocess.run(["cc", *options, source, library, "-o", output], check=True)
    loop = ctypes.CDLL(str(output)).collide_each
    loop.argtypes, loop.restype = [ctypes.c_void_p] * 3 + [ctypes.c_long, ctypes.c_void_p], None
    return loop


def compile_model(path: str) -> Any:
    """Leaves out the ground, which is no part of a robot, and the geoms for looks, whose files need not exist."""
    spec = mujoco.MjSpec.from_file(path)
    paired = {name for pair in spec.pairs for name in (pair.geomname1, pair.geomname2)}
    for geom in list(spec.geoms):
        is_ground = geom.type in (mujoco.mjtGeom.mjGEOM_PLANE, mujoco.mjtGeom.mjGEOM_HFIELD)
        if geom.name not in paired and (is_ground or not (geom.contype or geom.conaffinity)):
            spec.delete(geom)
    for mesh in [
        mesh
        for mesh in spec.meshes
        if (mesh.name or Path(mesh.file).stem) not in {geom.meshname for geom in spec.geoms}
    ]:
        spec.delete(mesh)
    for looks in [*spec.materials, *spec.textures]:
        spec.delete(looks)
    for geom in spec.geoms:
        geom.material = ""
    spec.compiler.boundmass = spec.compiler.boundinertia = 1e-3  # those geoms may have been all of a body's mass
    return spec.compile()


def random_configs(model: Any) -> NDArray[np.float32]:
    """Each hinge and slide is uniform within its limits, and each quaternion is uniform."""
    random = np.random.default_rng(0)
    configs = random.normal(size=(COUNT, model.nq))
    for joint in np.flatnonzero(model.jnt_type >= mujoco.mjtJoint.mjJNT_SLIDE.value):
        low, high = model.jnt_range[joint] if model.jnt_limited[joint] else (-np.pi, np.pi)
        configs[:, model.jnt_qposadr[joint]] = random.uniform(low, high, COUNT)
    return configs.astype(np.float32)


def microseconds_in_turns(*runs: Callable[[], object]) -> list[float]:
    """The best CPU time of each, for one configuration."""
    best = [np.inf] * len(runs)
    for _ in range(TURNS):
        for index, run in enumerate(runs):
            started = time.thread_time()
            run()
            best[index] = min(best[index], (time.thread_time() - started) / COUNT * 1e6)
    return best


def race(loop: Any, path: str, model: Any, robot: leeway.Robot, configs: NDArray[np.float32], label: str) -> None:
    world, data = leeway.World({}, robot.device), mujoco.MjData(model)
    buffer, qpos, hits = leeway.RobotBuffer(robot, configs), configs.astype(np.float64), np.empty(COUNT, np.float32)
    theirs, ours = microseconds_in_turns(
        lambda: loop(model._address, data._address, qpos.ctypes.data, COUNT, hits.ctypes.data),
        lambda: buffer.collide(world),
    )
    is_clear = np.abs(robot.distance(world, configs, want=()).value) > GRAZE
    if wrong := np.count_nonzero((robot.collide(world, configs).value != hits) & is_clear):
        sys.exit(f"{path}: the verdicts differ in {wrong} of {COUNT} configurations")
    print(f"| {Path(path).stem} | {label} | {hits.mean():.0%} | {theirs:.2f} | {ours:.3f} | {theirs / ours:.1f} |")


def main(paths: list[str]) -> None:
    warnings.simplefilter("ignore", leeway.InputWarning)
    device = leeway.Device("cpu", threads=1)
    print(f"MuJoCo {mujoco.__version__}; microseconds for one configuration")
    print("| Robot | Configurations | Colliding | MuJoCo | leeway | Times as fast |\n|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        loop = compile_loop(Path(folder))
        for path in paths:
            model, robot = compile_model(path), leeway.Robot(path, device=device)
            configs = random_configs(model)
            race(loop, path, model, robot, configs, "random")
            # A collision ends leeway's search but not MuJoCo's, so the free configurations are the harder race.
            free = configs[robot.collide(leeway.World({}, device), configs).value == 0]
            if len(free):
                race(loop, path, model, robot, np.resize(free, configs.shape), "free")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
