"""The problem of optimise_trajectory.py in JAX. Every iteration and the certificate are one compiled function."""

import sys
from pathlib import Path

import jax
import jax.numpy as jnp

import leeway

DATA = Path(__file__).resolve().parents[1] / "data"
START = [0.07, 0.5, 0.0, 1.7, 0.0, -0.6, 0.0]
GOAL = [-0.26, 0.51, 0.0, 1.14, 0.0, -0.72, 0.0]
SEEDS, STEPS, ITERATIONS = 8, 24, 150
ACTIVATION = 0.03  # metres: the cost starts here, so that the optimum lies beyond the margin
MARGIN = 0.002  # metres: what the certificate promises
SMOOTHNESS = 1.0

State = tuple[jax.Array, jax.Array, jax.Array]  # a path, and Adam's two moments


def blocked_moves(robot: leeway.Robot, world: leeway.World, path: jax.Array) -> jax.Array:
    """For a path [H, joints], how many moves cannot be proved free along their whole length."""
    result = robot.edges(world, jnp.stack([path[:-1], path[1:]], axis=1), activation=MARGIN, want=["limits"])
    return jnp.logical_or(result.value, result.outside_limits).sum()


def optimise(robot: leeway.Robot, world: leeway.World, path: jax.Array) -> jax.Array:
    """Moves every step but the first and the last."""
    lower, upper = robot.limits.T

    def loss(path: jax.Array) -> jax.Array:
        # Swept, so that a thin board between two steps counts.
        result = robot.cost(world, path[None], activation=ACTIVATION, self_activation=0.01, swept=True)
        return jnp.sum(result.value) + SMOOTHNESS * jnp.square(jnp.diff(path, axis=0)).sum()

    def adam(state: State, count: jax.Array) -> tuple[State, None]:
        path, mean, square = state
        gradient = jax.grad(loss)(path)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        step = mean / (1 - 0.9**count) / (jnp.sqrt(square / (1 - 0.999**count)) + 1e-8)
        return (jnp.clip(path.at[1:-1].add(-0.02 * step[1:-1]), lower, upper), mean, square), None

    start = jnp.clip(path, lower, upper), jnp.zeros_like(path), jnp.zeros_like(path)
    (path, _, _), _ = jax.lax.scan(adam, start, jnp.arange(1, ITERATIONS + 1))
    return path


def main() -> None:
    device = "cuda" if jax.default_backend() == "gpu" else "cpu"
    world = leeway.World(DATA / "shelf.json", device)
    model = leeway.Model(DATA / "arm.urdf", DATA / "arm.srdf")
    model.lock_joint("gripper", 0.035)
    robot = leeway.Robot(model, device=device)

    line = jnp.linspace(jnp.array(START), jnp.array(GOAL), STEPS)
    print(f"The straight line has {blocked_moves(robot, world, line)} blocked moves of {STEPS - 1}.")

    @jax.jit
    @jax.vmap  # the queries of all the seeds become one
    def solve(bend: jax.Array) -> tuple[jax.Array, jax.Array]:
        time = jnp.linspace(0, 1, STEPS)[:, None]
        path = optimise(robot, world, line + 2 * time * (1 - time) * bend)
        # A low cost proves nothing: it takes each sphere straight from step to step, but joints move it on arcs.
        return path, blocked_moves(robot, world, path)

    paths, blocked = solve(jax.random.normal(jax.random.key(0), (SEEDS, len(START))))
    free = paths[blocked == 0]
    if not len(free):
        sys.exit("No path could be certified.")
    length, straight = jnp.linalg.norm(jnp.diff(free, axis=1), axis=2).sum(1).min(), jnp.linalg.norm(line[-1] - line[0])
    print(f"{len(free)} of {SEEDS} paths are certified: all along, they keep {MARGIN * 1000:g} mm from the world.")
    print(f"The shortest is {length:.2f} rad long, and the straight line {straight:.2f} rad.")


if __name__ == "__main__":
    main()
