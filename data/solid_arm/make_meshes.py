#!/usr/bin/env python3
"""Writes the meshes of solid_arm.urdf. Each is a closed tube along z, through a few elliptical rings."""

import math
from pathlib import Path

Ring = tuple[float, float, float, float]  # the centre's y and z, then the radii along x and y; in millimetres
SIDES = 12

# fmt: off
TUBES: dict[str, list[Ring]] = {
    "shoulder": [(0, -30, 50, 50), (0, -10, 64, 64), (0, 70, 64, 64), (-28, 130, 58, 54), (-40, 180, 58, 50),
                 (-40, 215, 46, 42), (-40, 235, 22, 22)],
    "upper_arm": [(40, -55, 22, 22), (40, -35, 46, 42), (40, 0, 58, 50), (28, 60, 55, 50), (4, 110, 54, 54),
                  (0, 155, 54, 54), (0, 199, 54, 54)],
    "upper_roll": [(0, 1, 52, 52), (0, 80, 52, 52), (18, 125, 50, 48), (35, 165, 48, 42), (40, 200, 48, 40),
                   (40, 228, 38, 34), (40, 245, 18, 18)],
    "forearm": [(-40, -45, 18, 18), (-40, -28, 38, 34), (-40, 0, 48, 40), (-30, 50, 46, 42), (-14, 95, 44, 44),
                (0, 135, 44, 44), (0, 179, 44, 44)],
    "forearm_roll": [(0, 1, 40, 40), (0, 90, 40, 40), (20, 130, 33, 28), (36, 165, 31, 22), (40, 200, 33, 20),
                     (40, 220, 25, 17), (40, 231, 12, 10)],
    "wrist": [(-20, -36, 16, 16), (-20, -22, 32, 30), (-20, 0, 39, 36), (-4, 40, 37, 36), (0, 70, 35, 35),
              (0, 89, 35, 35)],
    "hand": [(0, 0, 20, 45), (0, 14, 25, 78), (0, 50, 23, 82), (0, 69, 16, 76)],
}
# fmt: on


def tube(rings: list[Ring]) -> str:
    angles = [2 * math.pi * side / SIDES for side in range(SIDES)]
    points = [(rx * math.cos(a), y + ry * math.sin(a), z) for y, z, rx, ry in rings for a in angles]
    lines = ["v " + " ".join(f"{round(c / 1000, 5) + 0.0:g}" for c in point) for point in points]
    for ring in range(0, len(points) - SIDES, SIDES):
        for side in range(SIDES):
            here, after = ring + side + 1, ring + (side + 1) % SIDES + 1
            lines += [f"f {here} {after} {after + SIDES}", f"f {here} {after + SIDES} {here + SIDES}"]
    for cap in range(SIDES, 0, -1), range(len(points) - SIDES + 1, len(points) + 1):
        lines.append("f " + " ".join(map(str, cap)))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for name, rings in TUBES.items():
        Path(__file__).with_name(f"{name}.obj").write_text(tube(rings))
