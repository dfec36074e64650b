"""Two simulated depth cameras watch the arm and a crate that moves, and the arm plans around what they have seen.

The planner is given only the map. The true scene makes the images, and checks each path afterwards.
"""

import sys
import warnings
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import leeway

Floats = NDArray[np.floating[Any]]

DATA = Path(__file__).resolve().parents[1] / "data"
WIDTH, HEIGHT, FOCAL = 200, 150, 140.0
INTRINSICS = FOCAL, FOCAL, (WIDTH - 1) / 2, (HEIGHT - 1) / 2
LEFT = np.array([1.0, 0.6, 0.0, 1.3, 0.0, 0.6, 0.0, 0.03])
RIGHT = LEFT * [-1, 1, 1, 1, 1, 1, 1, 1]
CRATE_SIZE = np.array([0.2, 0.2, 0.5])
ASIDE, IN_THE_WAY = np.array([1.0, 0.0, 0.25]), np.array([0.55, 0.0, 0.25])
# The arm stands on a floor that the cameras see. Leaving three cells around it out keeps its base clear of the map.
VOXEL, PADDING = 0.025, 0.075


@dataclass
class Camera:
    """It looks from `eye` towards the arm."""

    eye: Floats

    def __post_init__(self) -> None:
        ahead = [0.3, 0.0, 0.4] - self.eye
        turn = np.r_[np.linalg.norm(ahead) + ahead[2], -ahead[1], ahead[0], 0.0]  # the shortest, from z to `ahead`
        self.pose = np.r_[self.eye, turn / np.linalg.norm(turn)]
        rows, columns = np.mgrid[:HEIGHT, :WIDTH]
        rays = np.dstack([columns - INTRINSICS[2], rows - INTRINSICS[3], np.full(rows.shape, FOCAL)]) / FOCAL
        w, axis = self.pose[3], self.pose[4:]
        self.rays = rays + 2 * np.cross(axis, np.cross(axis, rays) + w * rays)

    def photograph(self, crate: Floats, arm_spheres: Floats) -> NDArray[np.uint16]:
        """Millimetres to the floor, the crate or the arm."""
        to_floor = -self.eye[2] / self.rays[..., 2]
        sides = np.array([crate - CRATE_SIZE / 2, crate + CRATE_SIZE / 2])[:, None, None]
        to_sides = (sides - self.eye) / self.rays
        enters, leaves = to_sides.min(axis=0).max(axis=-1), to_sides.max(axis=0).min(axis=-1)
        centres, squares = arm_spheres[:, :3] - self.eye, (self.rays**2).sum(axis=-1, keepdims=True)
        along = self.rays @ centres.T / squares
        half_chords = along**2 - ((centres**2).sum(axis=-1) - arm_spheres[:, 3] ** 2) / squares
        to_arm = np.where(half_chords > 0, along - np.sqrt(np.abs(half_chords)), np.inf).min(axis=-1)
        depth = np.minimum(np.minimum(to_floor, to_arm), np.where(enters < leaves, enters, np.inf))
        return np.where((depth > 0) & (depth < 60), 1000 * depth, 0).round().astype(np.uint16)


CAMERAS = [Camera(np.array([1.0, side, 2.0])) for side in (-0.9, 0.9)]


def watch(seen: leeway.Map, robot: leeway.Robot, config: Floats, crate: Floats) -> None:
    """Fuses a frame from each camera, without the points on the arm."""
    arm = leeway.PosedRobot(robot, config)
    for camera in CAMERAS:
        depth = camera.photograph(crate, robot.kinematics(config).spheres)
        seen.add_depth(depth, INTRINSICS, camera.pose, exclude=arm, padding=PADDING)


def plan(robot: leeway.Robot, world: leeway.World, start: Floats, goal: Floats) -> Floats:
    """The straight move if it is free, or else the shortest of many detours by one waypoint."""
    if not robot.edges(world, np.array([start, goal])).value:
        return np.array([start, goal])
    lower, upper = np.array(robot.limits).T
    waypoints = np.random.default_rng(0).normal((start + goal) / 2, 0.4, (2000, len(start))).clip(lower, upper)
    paths = np.stack(np.broadcast_arrays(start, waypoints, goal), axis=1)
    free = paths[~robot.edges(world, paths[:, [[0, 1], [1, 2]]]).value.any(axis=1)]
    if not len(free):
        sys.exit("No path is free in the map.")
    return np.asarray(free[np.linalg.norm(np.diff(free, axis=1), axis=2).sum(axis=1).argmin()])


def true_clearance(robot: leeway.Robot, path: Floats, crate: Floats) -> float:
    truth = leeway.World(device="cpu")
    truth.add(leeway.Obstacle("cuboid", dims=CRATE_SIZE, pose=[*crate, 1, 0, 0, 0]))
    return float(robot.distance(truth, np.linspace(path[:-1], path[1:], 200), want=["parts"]).value_world.min())


def main() -> None:
    warnings.filterwarnings("ignore", ".* outside the map's grid")  # the floor goes on beyond the arm's reach
    robot = leeway.Robot(DATA / "arm.urdf", DATA / "arm.srdf", "cpu")
    seen = leeway.Map((72, 80, 56), VOXEL, pose=[0.35, 0, 0.55, 1, 0, 0, 0], device="cpu")
    world = leeway.World(device="cpu")
    world.add(seen.obstacle())

    # Space that no camera has seen is solid. That includes the inside of the arm, which is known to be free.
    seen.clear(leeway.PosedRobot(robot, LEFT), padding=PADDING)
    config, goal, crate = LEFT, RIGHT, ASIDE
    for words, place in (("stands aside", ASIDE), ("is in the way", IN_THE_WAY), ("has gone again", ASIDE)):
        for position in [*np.linspace(crate, place, 3), *[place] * 4]:
            watch(seen, robot, config, position)
        path = plan(robot, world, config, goal)
        clearance = true_clearance(robot, path, place)
        how = "straight" if len(path) == 2 else "around it"
        print(f"The crate {words}: the arm goes {how}, and passes the real crate by {1000 * clearance:.0f} mm.")
        if clearance <= 0 or (len(path) > 2) != (place is IN_THE_WAY):
            sys.exit("That is not the path that the scene calls for.")
        for start, end in pairwise(path):
            watch(seen, robot, (start + end) / 2, place)
        config, goal, crate = goal, config, place
    counts = seen.counts()
    print(
        f"{counts.frames} frames: {counts.points_fused} points fused, and {counts.points_excluded} taken for the arm."
    )


if __name__ == "__main__":
    main()
