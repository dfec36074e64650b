"""Quaternions [w, x, y, z] and wrenches [force, torque], on the arrays of any framework `xp`."""

from __future__ import annotations

from typing import Any

from ._arrays import Array


def cross(xp: Any, a: Array, b: Array) -> Array:
    return xp.linalg.cross(a, b)


def dot(a: Array, b: Array) -> Array:
    """Keeps the last axis, with a length of 1."""
    return (a * b).sum(-1)[..., None]


def joined(xp: Any, *parts: Array, axis: int = -1) -> Array:
    return (xp.cat if hasattr(xp, "cat") else xp.concatenate)(parts, axis)  # PyTorch's older vmap knows only `cat`


def unit(xp: Any, quaternion: Array) -> Array:
    return quaternion / xp.sqrt(dot(quaternion, quaternion))


def inverse(xp: Any, quaternion: Array) -> Array:
    return joined(xp, quaternion[..., :1], -quaternion[..., 1:])


def product(xp: Any, a: Array, b: Array) -> Array:
    (aw, av), (bw, bv) = ((q[..., :1], q[..., 1:]) for q in (a, b))
    return joined(xp, aw * bw - dot(av, bv), aw * bv + bw * av + cross(xp, av, bv))


def rotated(xp: Any, quaternion: Array, vector: Array) -> Array:
    """The quaternion is of unit length."""
    twice = 2 * cross(xp, quaternion[..., 1:], vector)
    return vector + quaternion[..., :1] * twice + cross(xp, quaternion[..., 1:], twice)


def pure(xp: Any, vector: Array) -> Array:
    return joined(xp, xp.zeros_like(vector[..., :1]), vector)


def wrench_of(xp: Any, force: Array, lever: Array) -> Array:
    """A force that acts at `lever` from the point that the torque is about."""
    return joined(xp, force, cross(xp, lever, force))


def moved(xp: Any, wrench: Array, lever: Array) -> Array:
    """The same wrench about another point. `lever` leads from there to the old one."""
    return joined(xp, wrench[..., :3], wrench[..., 3:] + cross(xp, lever, wrench[..., :3]))


def wrench_on_pose(xp: Any, pose: Array, by_pose: Array) -> Array:
    """From a derivative by the numbers of a pose, whose quaternion is of unit length, to a wrench about its origin."""
    torque = 0.5 * product(xp, by_pose[..., 3:], inverse(xp, pose[..., 3:]))[..., 1:]
    return joined(xp, by_pose[..., :3], torque)


def by_pose(xp: Any, pose: Array, wrench: Array) -> Array:
    """The inverse of wrench_on_pose, for a quaternion of any length."""
    quaternion = pose[..., 3:]
    turn = product(xp, pure(xp, wrench[..., 3:]), 2 * quaternion / dot(quaternion, quaternion))
    return joined(xp, wrench[..., :3], turn)
