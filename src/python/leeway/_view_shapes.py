"""Shapes as triangles and points, and clearances as colours, for the view in the browser."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._geometry import Mesh, Voxels
from ._obstacle import Obstacle

Floats = NDArray[np.floating[Any]]
Colour = tuple[int, int, int]

COLLIDING: Colour = (230, 26, 36)
_AMBER_TO_BLUE = np.array([(255, 158, 33), (245, 219, 77), (115, 204, 133), (51, 173, 199), (64, 128, 230)])
_PLANE_HALF_SIZE = 3.0  # metres


class Triangles(NamedTuple):
    vertices: Floats
    faces: NDArray[np.integer[Any]]


def clearance_colour(clearance: float, scale: float) -> Colour:
    """As in a picture from `render`."""
    if not clearance >= 0:
        return COLLIDING
    stops = np.linspace(0, scale, len(_AMBER_TO_BLUE))
    red, green, blue = (round(float(np.interp(clearance, stops, channel))) for channel in _AMBER_TO_BLUE.T)
    return red, green, blue


def posed(points: Floats, pose: ArrayLike) -> Floats:
    numbers = np.asarray(pose, float)
    turn = numbers[3:] / np.linalg.norm(numbers[3:])
    twice = 2 * np.cross(turn[1:], points)
    return np.asarray(points + turn[0] * twice + np.cross(turn[1:], twice) + numbers[:3])


def _hull(points: ArrayLike) -> Triangles:
    mesh = Mesh.convex_hull(points)
    return Triangles(mesh.vertices, mesh.faces)


def _ring(height: float, radius: float = 1.0) -> Floats:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    return np.stack([radius * np.cos(angles), radius * np.sin(angles), np.full_like(angles, height)], axis=1)


@functools.cache
def _unit(kind: str) -> Triangles:
    """A cuboid, cylinder or sphere from -1 to 1 along each axis."""
    if kind == "cuboid":
        return _hull(list(itertools.product((-1, 1), repeat=3)))
    if kind == "cylinder":
        return _hull(np.concatenate([_ring(-1), _ring(1)]))
    return _hull(np.concatenate([_ring(np.cos(angle), np.sin(angle)) for angle in np.linspace(0, np.pi, 13)]))


def _stretched(shape: Triangles, factors: Any) -> Triangles:
    return shape._replace(vertices=shape.vertices * np.asarray(factors))


def _own_triangles(shape: Any) -> Triangles:
    match shape.kind:
        case "cuboid":
            return _stretched(_unit("cuboid"), np.divide(shape.dims, 2))
        case "cylinder":
            return _stretched(_unit("cylinder"), (shape.radius, shape.radius, shape.height / 2))
        case "sphere":
            return _stretched(_unit("sphere"), shape.radius)
        case "ellipsoid":
            return _stretched(_unit("sphere"), shape.radii)
        case "capsule":
            ball = _unit("sphere").vertices * shape.radius
            return _hull(np.concatenate([ball + shape.base, ball + shape.tip]))
        case "plane":
            return _stretched(_unit("cuboid"), (_PLANE_HALF_SIZE, _PLANE_HALF_SIZE, 0))
        case "convex_hull":
            return _hull(shape.mesh.vertices * shape.scale)
        case "mesh":
            return _stretched(Triangles(shape.mesh.vertices, shape.mesh.faces), shape.scale)
    raise AssertionError(f"the view cannot draw a {shape.kind}")


def triangles_of(shapes: Iterable[Obstacle]) -> Triangles:
    """All the shapes as one mesh, each at its pose. There is at least one, and none is a cloud or a voxel field."""
    vertices, faces, count = [], [], 0
    for shape in shapes:
        own = _own_triangles(shape)
        vertices.append(posed(own.vertices, shape.pose))
        faces.append(own.faces + count)
        count += len(own.vertices)
    return Triangles(np.concatenate(vertices), np.concatenate(faces))


def sphere_shape(sphere: Floats) -> Obstacle:
    return Obstacle("sphere", pose=(*sphere[:3], 1, 0, 0, 0), radius=float(sphere[3]))


def _surface_cells(field: Voxels) -> Floats:
    solid = np.pad(field.get() <= field.voxel_size / 2, 1)
    buried = solid.copy()
    for axis, step in itertools.product(range(3), (-1, 1)):
        buried &= np.roll(solid, step, axis)
    return np.asarray((np.argwhere(solid & ~buried) - (np.array(solid.shape) - 1) / 2) * field.voxel_size)


def points_of(shape: Obstacle) -> tuple[Floats, float] | None:
    """For a cloud or a voxel field: points in its own frame, and how wide to draw each."""
    if shape.voxels is not None:
        return _surface_cells(shape.voxels), shape.voxels.voxel_size
    if shape.cloud is not None:
        return shape.cloud.points, max(2 * (shape.radius or 0.0), 0.005)
    return None
