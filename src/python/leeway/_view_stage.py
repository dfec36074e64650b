"""The 3D half of the view: obstacles, the robot's links, what it holds, and contacts.

Nodes are named by numbers, since viser reads a slash in a name as a path.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ._obstacle import Obstacle
from ._results import Contact
from ._robot import Robot
from ._view_shapes import COLLIDING, Colour, Floats, clearance_colour, points_of, posed, sphere_shape, triangles_of

_GREY, _FLOOR, _SENSED, _INK = (196, 200, 208), (232, 232, 230), (120, 130, 148), (30, 34, 44)
_MOST_LABELS, _LABEL_SPACING = 8, 0.1  # of contacts, and metres between them, so that they can be read
_MOST_NAMES = 300  # of obstacles


def millimetres(distance: float) -> str:
    return f"{1000 * distance:.1f} mm"


class Stage:
    def __init__(self, scene: Any, scale: float) -> None:
        self._scene, self._scale = scene, scale
        self._groups: dict[str, Any] = {}
        self._carried: list[tuple[str, int, Any]] = []  # the name in contacts, the link that it moves with, the node

    def _clear(self, group: str) -> None:
        if group in self._groups:
            self._groups[group].remove()
        self._groups[group] = self._scene.add_frame(group, show_axes=False)

    def _add_mesh(self, name: str, shapes: Iterable[Obstacle], colour: Colour, opacity: float | None = None) -> Any:
        return self._scene.add_mesh_simple(
            name, *triangles_of(shapes), color=colour, opacity=opacity, flat_shading=True, side="double"
        )

    def draw_obstacles(self, obstacles: Sequence[Obstacle], see_through: bool, named: bool) -> None:
        self._clear("/obstacles")
        surfaces = defaultdict(list)
        for index, shape in enumerate(obstacles):
            if (sensed := points_of(shape)) is None:
                surfaces[_FLOOR if shape.kind == "plane" else _GREY].append(shape)
                continue
            points, size = sensed
            self._scene.add_point_cloud(
                f"/obstacles/points{index}",
                posed(points, shape.pose).astype(np.float32),
                _SENSED,
                point_size=size / 3 if see_through else size,
                precision="float32",
            )
        for index, (colour, shapes) in enumerate(surfaces.items()):
            self._add_mesh(f"/obstacles/mesh{index}", shapes, colour, 0.35 if see_through else None)
        for index, shape in enumerate(obstacles[:_MOST_NAMES] if named else ()):
            if shape.name:
                self._scene.add_label(f"/obstacles/name{index}", shape.name, position=np.asarray(shape.pose)[:3])

    def draw_spheres(self, spheres: Floats, clearances: Floats) -> None:
        self._clear("/spheres")
        if len(spheres):
            self._scene.add_batched_meshes_simple(
                "/spheres/all",
                *triangles_of([Obstacle("sphere", radius=1.0)]),
                batched_wxyzs=np.tile([1.0, 0, 0, 0], (len(spheres), 1)),
                batched_positions=spheres[:, :3],
                batched_scales=np.maximum(spheres[:, 3], 0.002),
                batched_colors=np.array([clearance_colour(each, self._scale) for each in clearances], np.uint8),
            )

    def draw_robot(
        self, robot: Robot, held: Mapping[str, Obstacle], held_spheres: Iterable[tuple[Floats, int]]
    ) -> None:
        self._clear("/robot")
        shapes = defaultdict(list)
        for sphere, link in (*zip(robot.spheres, robot.sphere_links.tolist(), strict=True), *held_spheres):
            if sphere[3] >= 0:
                shapes[robot.link_names[link], link].append(sphere_shape(sphere))
        for solid, link in zip(robot.solids, robot.solid_links.tolist(), strict=True):
            shapes[robot.link_names[link], link].append(solid)
        for name, shape in held.items():
            shapes[name, robot.find_link(shape.link or "")].append(shape)
        self._carried = [
            (name, link, self._add_mesh(f"/robot/part{index}", own, COLLIDING))
            for index, ((name, link), own) in enumerate(shapes.items())
        ]

    def place_robot(self, link_poses: Floats, contacts: Sequence[Contact], beyond: float) -> None:
        """A part that is in no contact has a clearance of `beyond` or more."""
        clearances: dict[str | None, float] = {}
        for contact in contacts:  # nearest first
            # Some links are always near each other, so the robot's own count only when they overlap.
            if not contact.is_self:
                clearances.setdefault(contact.link, contact.distance)
            elif contact.distance < 0:
                clearances.setdefault(contact.link, contact.distance)
                clearances.setdefault(contact.other, contact.distance)
        for name, link, node in self._carried:
            node.color = clearance_colour(clearances.get(name, beyond), self._scale)
            if np.isfinite(link_poses[link]).all():
                node.position, node.wxyz = link_poses[link, :3], link_poses[link, 3:]

    def draw_contacts(self, contacts: Sequence[Contact]) -> None:
        self._clear("/contacts")
        if not contacts:
            return
        ends = np.stack([contact.points for contact in contacts])
        colours = np.array([[COLLIDING if contact.distance < 0 else _INK] * 2 for contact in contacts], np.uint8)
        self._scene.add_line_segments("/contacts/lines", ends, colours, thickness=0.004)
        labelled: list[Floats] = []
        for contact, place in zip(contacts, ends.mean(axis=1), strict=True):
            if len(labelled) == _MOST_LABELS or any(
                np.linalg.norm(place - other) < _LABEL_SPACING for other in labelled
            ):
                continue
            labelled.append(place)
            words = f"{contact.link} - {contact.other}: {millimetres(contact.distance)}"
            self._scene.add_label(f"/contacts/label{len(labelled)}", words, position=place)
