"""mink solves inverse kinematics for a drone with an arm, and takes its collision limits from leeway's contacts.

The drone must reach into a shelf that its rotors do not fit in. Needs: pip install mink daqp
"""

from pathlib import Path

import mink
import mujoco
import numpy as np

import leeway

ROBOT = Path(__file__).resolve().parents[1] / "data" / "flyer.xml"
SHELF = {
    "plane": {"floor": {}},
    "cuboid": {
        "lower board": {"dims": [0.4, 1.2, 0.03], "pose": [1.2, 0, 0.5, 1, 0, 0, 0]},
        "upper board": {"dims": [0.4, 1.2, 0.03], "pose": [1.2, 0, 0.85, 1, 0, 0, 0]},
    },
}
CLEARANCE, MARGIN, DT, RUNS = 0.02, 0.1, 0.02, 10


class ContactLimit(mink.Limit):
    """In one step, each pair within the margin may use up half of the clearance that it has to spare."""

    def __init__(self, robot: leeway.Robot, world: leeway.World) -> None:
        self.robot, self.world = robot, world

    def compute_qp_inequalities(self, configuration: mink.Configuration, dt: float) -> mink.Constraint:
        near = self.robot.contacts(self.world, configuration.q.astype(np.float32), margin=MARGIN, capacity=32)
        if near.contact_count > 32:
            raise RuntimeError("more contacts than rows; raise the capacity")
        spare = np.maximum(near.contact_distance - CLEARANCE, 0.0)
        return mink.Constraint(G=-near.contact_jacobian.astype(float), h=0.5 * spare.astype(float))


def reach(model: mujoco.MjModel, target: np.ndarray, limits: list[mink.Limit]) -> tuple[np.ndarray, float]:
    """The path from the keyframe "hover", and how far from the target the arm's tip ends."""
    configuration = mink.Configuration(model)
    configuration.update_from_keyframe("hover")
    tip = mink.FrameTask("tip", "site", position_cost=1.0, orientation_cost=0.0, lm_damping=1.0)
    tip.set_target(mink.SE3.from_translation(target))
    level = mink.FrameTask("frame", "body", position_cost=0.0, orientation_cost=1.0)
    level.set_target_from_configuration(configuration)
    path = [configuration.q]
    while len(path) < 300 and np.linalg.norm(tip.compute_error(configuration)[:3]) > 1e-3:
        velocity = mink.solve_ik(configuration, [tip, level], DT, "daqp", damping=1e-3, limits=limits)
        configuration.integrate_inplace(velocity, DT)
        path.append(configuration.q)
    return np.array(path, np.float32), float(np.linalg.norm(tip.compute_error(configuration)[:3]))


class SpeedLimit(mink.Limit):
    """At most 1 m/s or rad/s for every velocity, the base's too, so that no step jumps the margin."""

    def compute_qp_inequalities(self, configuration: mink.Configuration, dt: float) -> mink.Constraint:
        identity = np.eye(configuration.nv)
        return mink.Constraint(G=np.vstack([identity, -identity]), h=np.full(2 * configuration.nv, dt))


def main() -> None:
    description = leeway.Model(ROBOT)
    description.set_conventions(derivatives="mujoco")  # a Jacobian's columns are then those of qvel
    robot, world = leeway.Robot(description, device="cpu"), leeway.World(SHELF, "cpu")
    model = mujoco.MjModel.from_xml_path(str(ROBOT))
    plain = [mink.ConfigurationLimit(model), SpeedLimit()]
    targets = np.random.default_rng(0).uniform([1.2, -0.4, 0.58], [1.3, 0.4, 0.7], (RUNS, 3))

    def collisions(name: str, limits: list[mink.Limit]) -> tuple[int, float]:
        paths, misses = zip(*(reach(model, target, limits) for target in targets), strict=True)
        # Edges certify the whole motion between the steps, while the quaternions turn.
        blocked = sum(bool(robot.edges(world, np.stack([path[:-1], path[1:]], 1)).value.any()) for path in paths)
        print(f"{name}: {blocked} of {RUNS} paths collide; the tip ends within {1000 * max(misses):.1f} mm")
        return blocked, max(misses)

    unguarded, _ = collisions("without contacts", plain)
    blocked, miss = collisions("with contacts", [*plain, ContactLimit(robot, world)])
    if blocked or miss > 0.005 or not unguarded:
        raise SystemExit("the contacts should turn colliding paths into free ones that reach their targets")


if __name__ == "__main__":
    main()
