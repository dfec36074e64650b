"""What a robot is made of, and spheres that cover it."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from ctypes import addressof, byref
from dataclasses import dataclass
from threading import RLock
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _calls
from ._calls import IDENTITY, Handle, PathLike, call, choice, converted, copied, define, texts, warning_relay
from ._errors import ArgumentError
from ._library import lib
from ._obstacle import Obstacle, to_def
from ._structs import LwFitDef, LwFitInfo, LwLinkDef, LwModelDef, LwModelSaveDef

JointType = Literal["fixed", "revolute", "continuous", "prismatic"]
_JOINT_TYPES = ("fixed", "revolute", "continuous", "prismatic")  # LwJointType


@dataclass(frozen=True, eq=False)
class Fit:
    """Spheres that hold a shape. Their bulge is how far they stand off it at most."""

    spheres: NDArray[np.float32]  # [n, 4], link after link, each in its link's frame
    bulge: float
    link_names: tuple[str, ...]
    link_sphere_counts: NDArray[np.int32]
    link_bulges: NDArray[np.float32]


def _read_fit(handle: int) -> Fit:
    try:
        info = LwFitInfo.from_address(lib.lw_fit_info(handle))
        return Fit(
            copied(info.spheres, np.float32, info.sphere_count, 4),
            info.bulge,
            _calls.decode_all(info.link_names, info.link_count),
            copied(info.link_sphere_counts, np.int32, info.link_count),
            copied(info.link_bulges, np.float32, info.link_count),
        )
    finally:
        lib.lw_fit_release(handle)


def fit(
    obstacle: Obstacle, sphere_count: int | None = None, *, bulge: float | None = None, threads: int | None = None
) -> Fit:
    """Covers a mesh or a solid primitive with at most `sphere_count` spheres, or as few as keep within `bulge`."""
    with warning_relay() as warn:
        definition = define(LwFitDef, sphere_count=sphere_count, bulge=bulge, threads=threads, warn=warn)
        return _read_fit(call(lib.lw_obstacle_fit, byref(to_def(obstacle)), byref(definition)))


class Model(Handle):
    """A robot's description, which can be edited. With neither `path` nor `text` it starts empty.

    `path` is a URDF, cuRobo's robot YAML or an XRDF, and `text` is read in its place. Without an `srdf`, bodies
    joined by one movable joint are not checked against each other. `urdf` gives the kinematics for an XRDF.
    """

    def __init__(
        self,
        path: PathLike | None = None,
        srdf: PathLike | None = None,
        *,
        text: str | None = None,
        urdf: PathLike | None = None,
        package_path: PathLike | Sequence[PathLike] | None = None,
    ) -> None:
        files = {"path": path, "text": text, "srdf": srdf, "urdf": urdf, "package_path": _calls.folders(package_path)}
        with warning_relay() as warn:
            self._adopt(call(lib.lw_model_create, byref(define(LwModelDef, warn=warn, **files))))

    def _adopt(self, handle: int) -> None:
        self._own(handle, lib.lw_model_release)
        self._lock = RLock()

    def _call(self, function: Any, *arguments: Any) -> Any:
        with self._lock:
            return call(function, self._handle, *arguments)

    def add_link(
        self,
        name: str,
        parent: str | None = None,
        type: JointType = "fixed",
        *,
        spheres: ArrayLike | None = None,
        joint: str | None = None,
        pose: ArrayLike = IDENTITY,
        axis: ArrayLike | None = None,
        lower: float = 0.0,
        upper: float = 0.0,
        mimic: str | None = None,
        multiplier: float = 1.0,
        offset: float = 0.0,
    ) -> None:
        """Adds a link and the joint that holds it to its parent, as LwLinkDef describes. The root comes first."""
        if multiplier == 0:
            raise ArgumentError("multiplier is 0; to hold a joint still, lock it")
        rows = None if spheres is None else converted("spheres", spheres, np.float32, ("spheres", 4))
        link = {"name": name, "parent": parent, "spheres": rows, "sphere_count": 0 if rows is None else len(rows)}
        motion = {"type": choice("joint type", type, _JOINT_TYPES), "axis": axis, "lower": lower, "upper": upper}
        following = {"mimic": mimic, "multiplier": multiplier, "offset": offset}
        self._call(
            lib.lw_model_add_link, byref(define(LwLinkDef, joint=joint, pose=pose, **link, **motion, **following))
        )

    def ignore_pair(self, link_a: str, link_b: str) -> None:
        """Never checks these two links against each other."""
        self._call(lib.lw_model_ignore_pair, _calls.text("link_a", link_a), _calls.text("link_b", link_b))

    def lock_joint(self, joint: str, value: float) -> None:
        """Holds a joint at a value, and takes it out of the configuration."""
        self._call(lib.lw_model_lock_joint, _calls.text("joint", joint), float(value))

    def choose_joints(self, joints: Sequence[str]) -> None:
        """Sets the joints of a configuration and their order. Every other movable joint must then be locked."""
        self._call(lib.lw_model_choose_joints, texts("joints", joints), len(joints))

    def fit(
        self,
        sphere_count: int | None = None,
        *,
        bulge: float | None = None,
        link_bulges: Mapping[str, float] | None = None,
        left_out: Sequence[str] = (),
        threads: int | None = None,
    ) -> Fit:
        """Replaces the collision geometry with spheres. Links that are `left_out` are never checked."""
        own = dict(link_bulges or {})
        links, dropped = texts("link_bulges", list(own)), texts("left_out", left_out)
        bulges = converted("link_bulges", list(own.values()), np.float32, [len(own)])
        lists = {"links": addressof(links), "link_bulges": bulges, "left_out": addressof(dropped)}
        counts = {"sphere_count": sphere_count, "link_count": len(links), "left_out_count": len(dropped)}
        with warning_relay() as warn:
            definition = define(LwFitDef, bulge=bulge, threads=threads, warn=warn, **lists, **counts)
            return _read_fit(self._call(lib.lw_model_fit, byref(definition)))

    def save(self, urdf: PathLike | None = None, srdf: PathLike | None = None) -> None:
        """Writes a URDF whose collision geometry is the spheres, an SRDF, or both."""
        with warning_relay() as warn:
            self._call(lib.lw_model_save, byref(define(LwModelSaveDef, urdf=urdf, srdf=srdf, warn=warn)))

    def _serialized(self) -> bytes:
        with self._lock:
            room = ctypes.create_string_buffer(self._call(lib.lw_model_serialize, None, 0))
            self._call(lib.lw_model_serialize, room, len(room))
        return room.raw

    def __reduce__(self) -> tuple[Any, ...]:
        return deserialized, (self._serialized(),)


def deserialized(data: bytes) -> Model:
    model = Model.__new__(Model)
    model._adopt(call(lib.lw_model_deserialize, data, len(data)))
    return model
