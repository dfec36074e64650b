"""Pulls a colliding path free with a loss that PyTorch compiles, and then certifies it.

The arm of data/ has to move its hand from the shelf's lower compartment to the upper one. The straight line between
the two configurations goes through a board. Several bent copies of it are optimised at once, on a GPU if there is one.
optimise_trajectory_jax.py does the same in JAX.
"""

import sys
from pathlib import Path

import torch

import leeway

DATA = Path(__file__).resolve().parents[1] / "data"
START = [0.07, 0.5, 0.0, 1.7, 0.0, -0.6, 0.0]
GOAL = [-0.26, 0.51, 0.0, 1.14, 0.0, -0.72, 0.0]
SEEDS, STEPS, ITERATIONS = 8, 24, 150
ACTIVATION = 0.03  # metres: the cost starts here, so that the optimum lies beyond the margin
MARGIN = 0.002  # metres: what the certificate promises
SMOOTHNESS = 1.0


def blocked_moves(robot: leeway.Robot, world: leeway.World, paths: torch.Tensor) -> torch.Tensor:
    """For paths [B, H, joints], how many moves cannot be proved free along their whole length."""
    moves = torch.stack([paths[:, :-1], paths[:, 1:]], dim=2)
    result = robot.edges(world, moves, activation=MARGIN, want=["limits"])
    return torch.logical_or(result.value, result.outside_limits).sum(dim=1)


def optimise(robot: leeway.Robot, world: leeway.World, paths: torch.Tensor) -> torch.Tensor:
    """Moves every step but the first and the last."""
    lower, upper = torch.tensor(robot.limits, device=paths.device).T
    inner = paths[:, 1:-1].clamp(lower, upper).requires_grad_()
    optimiser = torch.optim.Adam([inner], lr=0.02)

    def whole() -> torch.Tensor:
        return torch.cat([paths[:, :1], inner, paths[:, -1:]], dim=1)

    @torch.compile(fullgraph=True)
    def loss() -> torch.Tensor:
        configs = whole()
        # Swept, so that a thin board between two steps counts.
        collision: torch.Tensor = robot.cost(
            world, configs, activation=ACTIVATION, self_activation=0.01, swept=True
        ).value
        return collision.sum() + SMOOTHNESS * configs.diff(dim=1).square().sum()

    for _ in range(ITERATIONS):
        optimiser.zero_grad()
        torch.autograd.backward(loss())
        optimiser.step()
        with torch.no_grad():
            inner.clamp_(lower, upper)
    return whole().detach()


def main() -> None:
    device = "cuda" if leeway.gpu_count() and torch.cuda.is_available() else "cpu"
    world = leeway.World(DATA / "shelf.json", device)
    model = leeway.Model(DATA / "arm.urdf", DATA / "arm.srdf")
    model.lock_joint("gripper", 0.035)
    robot = leeway.Robot(model, device=device)

    time = torch.linspace(0, 1, STEPS, device=device)[None, :, None]
    line = torch.lerp(torch.tensor(START, device=device), torch.tensor(GOAL, device=device), time)
    print(f"The straight line has {blocked_moves(robot, world, line).item()} blocked moves of {STEPS - 1}.")

    bends = torch.randn(SEEDS, 1, len(START), generator=torch.Generator().manual_seed(0)).to(device)
    paths = optimise(robot, world, line + 2 * time * (1 - time) * bends)

    # A low cost proves nothing: it takes each sphere straight from step to step, but joints move it on arcs.
    free = paths[blocked_moves(robot, world, paths) == 0]
    if not len(free):
        sys.exit("No path could be certified.")
    length = free.diff(dim=1).norm(dim=2).sum(dim=1).min()
    print(f"{len(free)} of {SEEDS} paths are certified: all along, they keep {MARGIN * 1000:g} mm from the world.")
    print(f"The shortest is {length:.2f} rad long, and the straight line {(line[0, -1] - line[0, 0]).norm():.2f} rad.")


if __name__ == "__main__":
    main()
