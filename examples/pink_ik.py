"""Differential inverse kinematics with pink (PyPI's pin-pink), which takes its collision constraints from leeway.

The arm of data/ chases targets in and behind a shelf's boards, in 30 seeded runs. Each step's QP gets one inequality
for each pair of shapes that is near, so the arm slides along the boards and itself, and never enters them.

    pip install pin-pink daqp
"""

import sys
from pathlib import Path

import numpy as np
import pink
import pinocchio
from numpy.typing import NDArray
from pink.limits import ConfigurationLimit, Limit, VelocityLimit

import leeway

DATA = Path(__file__).resolve().parents[1] / "data"
START = np.array([0.0, -0.4, 0.0, 2.0, 0.0, 0.2, 0.0, 0.0, 0.0])  # Pinocchio has both fingers
RUNS, TARGETS, STEPS, DT = 30, 3, 100, 0.01  # STEPS for each target, of DT seconds
MARGIN = 0.08  # metres: pairs are listed from here on, so it must be more than they can close in one step
CLEARANCE = 0.005  # metres: what is kept, with room for the error of the linearisation
GAIN = 0.3  # the share of a gap that one step may close

Floats = NDArray[np.floating]


class CollisionLimit(Limit):  # type: ignore[misc]
    """For each near pair: jacobian @ dq >= -GAIN * (distance - CLEARANCE). A row that is not used always holds."""

    def __init__(self, kinematics: pinocchio.Model, robot: leeway.Robot, world: leeway.World) -> None:
        self.robot, self.world, self.capacity = robot, world, 32
        joints = [kinematics.joints[kinematics.getJointId(name)] for name in robot.joint_names]
        self.positions, self.velocities = [joint.idx_q for joint in joints], [joint.idx_v for joint in joints]

    def compute_qp_inequalities(self, configuration: pink.Configuration, dt: float) -> tuple[Floats, Floats]:
        near = self.robot.contacts(self.world, configuration.q[self.positions], margin=MARGIN, capacity=self.capacity)
        if near.contact_count > self.capacity:  # some pairs did not fit, and none may go unconstrained
            self.capacity = int(near.contact_count)
            return self.compute_qp_inequalities(configuration, dt)
        rows = np.zeros((self.capacity, configuration.model.nv))
        rows[:, self.velocities] = -near.contact_jacobian
        return rows, GAIN * (near.contact_distance.astype(float) - CLEARANCE)


def load() -> tuple[pinocchio.Model, leeway.Robot, leeway.World]:
    model = leeway.Model(DATA / "arm.urdf", DATA / "arm.srdf")
    model.lock_joint("gripper", 0.0)
    kinematics = pinocchio.buildModelFromUrdf(str(DATA / "arm.urdf"))
    return kinematics, leeway.Robot(model, device="cpu"), leeway.World(DATA / "shelf.json", "cpu")


def chase(kinematics: pinocchio.Model, collisions: list[Limit], seed: int) -> Floats:
    """The path [steps, joints] of one run."""
    limits = [ConfigurationLimit(kinematics), VelocityLimit(kinematics), *collisions]
    configuration = pink.Configuration(kinematics, kinematics.createData(), START)
    reach, rest = pink.FrameTask("tool", position_cost=1.0, orientation_cost=0.0, gain=0.1), pink.PostureTask(cost=0.01)
    rest.set_target(START)
    path = [START]
    for target in np.random.default_rng(seed).uniform([0.4, -0.5, 0.0], [0.9, 0.5, 0.9], (TARGETS, 3)):
        reach.set_target(pinocchio.SE3(np.eye(3), target))
        for _ in range(STEPS):
            velocity = pink.solve_ik(configuration, [reach, rest], DT, "daqp", damping=1e-2, limits=limits)
            configuration.integrate_inplace(velocity, DT)
            path.append(configuration.q)
    return np.array(path)


def report(robot: leeway.Robot, world: leeway.World, paths: Floats) -> int:
    """Returns how many of the paths collide."""
    blocked = robot.edges(world, np.stack([paths[:, :-1], paths[:, 1:]], axis=2)).value.any(axis=1)
    print(f"{blocked.sum()} of {len(paths)} runs collide, at their steps or between them")
    near = robot.contacts(world, paths, margin=MARGIN, capacity=1)
    (nearest,) = near.contacts(*np.unravel_index(near.value.argmin(), near.value.shape))
    print(f"the least clearance is {1000 * nearest.distance:.1f} mm, between {nearest.link} and {nearest.other}")
    return int(blocked.sum())


def main() -> int:
    kinematics, robot, world = load()
    limit = CollisionLimit(kinematics, robot, world)
    paths = np.array([chase(kinematics, [limit], seed) for seed in range(RUNS)])
    return report(robot, world, paths[..., limit.positions])


if __name__ == "__main__":
    sys.exit(main())
