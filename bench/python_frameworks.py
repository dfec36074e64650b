"""What a query adds to a compiled function, and to a backward pass, in microseconds of wall time.

One sphere or configuration meets one obstacle, so the time is the overhead plus the library's own for a call. Each
figure is the time of a function with the query, less that of the same function with some arithmetic in its place.
Name `jax` or `torch` to time only that one.
"""

import importlib.util
import sys
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np

import leeway

STEPS = 1000  # of the loop inside a compiled function

Query = Callable[[Any], Any]


def microseconds(call: Callable[[], object], number: int) -> float:
    call()
    return min(timeit.repeat(call, number=number, repeat=15)) / number * 1e6


def queries() -> dict[str, tuple[Query, Any]]:
    world = leeway.World({"sphere": {"ball": {"radius": 1}}}, "cpu")
    model = leeway.Model()
    model.add_link("base")
    model.add_link("slider", "base", "prismatic", upper=1, spheres=[[0, 0, 2, 0.1]])
    robot = leeway.Robot(model, device="cpu")
    return {
        "world.cost": (lambda spheres: world.cost(spheres, activation=2).value, np.ones((1, 4), np.float32)),
        "robot.cost": (lambda configs: robot.cost(world, configs, activation=2).value, np.ones((1, 1), np.float32)),
    }


def arithmetic(rows: Any) -> Any:
    return (rows * rows).sum(-1)


def in_jax(query: Query, rows: Any) -> dict[str, float]:
    import jax

    rows = jax.device_put(rows, jax.devices("cpu")[0])
    once = jax.jit(query)
    gradient = jax.grad(lambda x: query(x).sum())
    loop = jax.jit(lambda start: jax.lax.fori_loop(0, STEPS, lambda _, x: x - 1e-6 * gradient(x), start))
    return {
        "jit": microseconds(lambda: once(rows).block_until_ready(), 300),
        "grad in a loop in jit": microseconds(lambda: loop(rows).block_until_ready(), 3) / STEPS,
    }


def in_torch(query: Query, rows: Any) -> dict[str, float]:
    import torch

    plain, varied, compiled = torch.tensor(rows), torch.tensor(rows, requires_grad=True), torch.compile(query)
    return {
        "compile": microseconds(lambda: compiled(plain), 100),
        "backward": microseconds(lambda: query(varied).sum().backward(), 100),
    }


def main() -> None:
    for module, measure in ("jax", in_jax), ("torch", in_torch):
        if module not in (sys.argv[1:] or [module]) or not importlib.util.find_spec(module):
            continue
        for name, (query, rows) in queries().items():
            bare = measure(arithmetic, rows)
            for use, time in measure(query, rows).items():
                print(f"{module:6} {name:11} {use:22} {time:7.1f} - {bare[use]:5.1f} = {time - bare[use]:6.1f}")


if __name__ == "__main__":
    main()
