"""CPU time of one call from Python, in microseconds, for one sphere or configuration against one obstacle.

The work is next to nothing, so the time is the package's overhead plus the library's own for a call.
"""

import importlib.util
import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import leeway


def microseconds(call: Callable[[], object]) -> float:
    calls = 200
    return min(timeit.repeat(call, timer=time.thread_time, number=calls, repeat=40)) / calls * 1e6


def calls_with(make: Callable[[Any], Any], bindable: bool) -> dict[str, Callable[[], object]]:
    world = leeway.World({"sphere": {"ball": {"radius": 1}}}, "cpu")
    model = leeway.Model()
    model.add_link("base")
    model.add_link("slider", "base", "prismatic", upper=1, spheres=[[0, 0, 2, 0.1]])
    robot = leeway.Robot(model, device="cpu")
    spheres, configs = make(np.ones((1, 4), np.float32)), make(np.ones((1, 1), np.float32))
    calls: dict[str, Callable[[], object]] = {}
    for mode in ("distance", "cost", "collide"):
        calls[f"world.{mode}"] = partial(getattr(world, mode), spheres)
    for mode in ("cost", "collide"):
        calls[f"robot.{mode}"] = partial(getattr(robot, mode), world, configs)
    if bindable:
        calls["Buffer.distance"] = leeway.Buffer(world, spheres).distance
        calls["Buffer.cost"] = leeway.Buffer(world, spheres).cost
        calls["RobotBuffer.cost"] = partial(leeway.RobotBuffer(robot, configs, want=["gradient"]).cost, world)
        calls["Validator.config_is_free"] = partial(leeway.Validator(robot, world).config_is_free, configs[0])
    return calls


def main() -> None:
    for module in ("numpy", "torch", "jax.numpy"):
        if importlib.util.find_spec(module.partition(".")[0]):
            for name, call in calls_with(importlib.import_module(module).asarray, module != "jax.numpy").items():
                print(f"{module:10} {name:24} {microseconds(call):7.1f}")


if __name__ == "__main__":
    main()
