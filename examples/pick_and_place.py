"""Picks a part off the conveyor and puts it in a tote, with every move proved free, and all by name."""

import math
import sys
from pathlib import Path

import numpy as np

import leeway

DATA = Path(__file__).resolve().parents[1] / "data"
FINGERS = ["left_finger", "right_finger"]
OPEN, CLOSED = 0.04, 0.027  # metres; closed, the fingers squeeze the part

robot = leeway.Robot(DATA / "solid_arm/solid_arm.urdf", DATA / "arm.srdf")
world = leeway.World(DATA / "cell.json")


def reach(x: float, y: float, z: float, yaw: float, grip: float) -> list[float]:
    """The configuration in which the tool points down at this place."""
    pan, out, up = math.atan2(y, x), math.hypot(x, y), z + 0.24 - 0.34  # from the shoulder to the wrist
    elbow = math.acos((out**2 + up**2 - 0.4**2 - 0.38**2) / (2 * 0.4 * 0.38))
    lift = math.atan2(out, up) - math.atan2(0.38 * math.sin(elbow), 0.4 + 0.38 * math.cos(elbow))
    return [pan, lift, 0, elbow, 0, math.pi - lift - elbow, pan - yaw, grip]


def move(what: str, start: list[float], end: list[float], *, should_be_free: bool = True) -> None:
    result = robot.edges(world, [start, end], want=["contacts"])
    pair = [name for name in (*result.world_contact_names, *result.self_contact_names) if name]
    print(f"{what}: {'blocked, as ' + ' meets '.join(pair) if result.value else 'free'}")
    if bool(result.value) == should_be_free:
        sys.exit("That was not expected.")


pick, place = (0.62, 0.2), (0.0, 0.6)
above, around, grasp = reach(*pick, 0.3, 0.61, OPEN), reach(*pick, 0.04, 0.61, OPEN), reach(*pick, 0.04, 0.61, CLOSED)
lifted, over_tote = reach(*pick, 0.3, 0.61, CLOSED), reach(*place, 0.3, 1.57, CLOSED)
in_tote = reach(*place, -0.045, 1.57, CLOSED)

world.set_padding("camera_post", 0.05)  # keep well away from it
move("approach", above, around)
move("close the fingers", around, grasp, should_be_free=False)
for finger in FINGERS:
    world.allow(finger, "part", robot=robot)
move("close them, now that they may touch", around, grasp)

world.attach("part", "hand", grasp, robot=robot)
world.allow("part", "conveyor")  # it stands on the conveyor, until it is lifted
move("lift", grasp, lifted)
world.clear_rule("part", "conveyor")
move("go straight to the tote", lifted, in_tote, should_be_free=False)
move("go over the tote", lifted, over_tote)
move("lower", over_tote, in_tote)

world.detach("part", in_tote, robot=robot)
print("The part is now at", np.asarray(world.get("part").pose)[:3].round(3))
