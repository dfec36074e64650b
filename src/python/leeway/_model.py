"""What a robot is made of, and spheres that cover it."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import addressof, byref
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _calls, _mujoco
from ._calls import IDENTITY, Handle, PathLike, call, choice, converted, copied, define, texts, warning_relay
from ._errors import ArgumentError
from ._joints import DERIVATIVES, JOINT_TYPES, QUATERNION_ORDERS, Derivatives, JointType, QuaternionOrder
from ._library import lib
from ._locks import new_lock, no_fork
from ._obstacle import Obstacle, WorldPose, to_def
from ._progress import Progress, progress_relay
from ._reprs import counted
from ._structs import LwFitDef, LwFitInfo, LwJointDef, LwLinkDef, LwModelDef, LwModelInfo, LwModelSaveDef, LwMountDef

JointOrder = Literal["file", "curobo"]
_JOINT_ORDERS = ("file", "curobo")  # LwJointOrder, from 1
_IN_WORLD_FRAME = (
    b"these spheres are in the world's frame, so as Attachments they would be in the wrong place; to hold the obstacle,"
    b' call World.attach, and otherwise pass frame="world" or frame="own"'
)
FitAim = Literal["bulge", "loss"]
_FIT_AIMS = ("bulge", "loss")  # LwFitAim
_FIT_SELF_SHAPES = 1


@dataclass(frozen=True, eq=False)
class Fit:
    """Spheres that hold a shape. Their bulge is how far they stand off it at most."""

    spheres: NDArray[np.float32]  # [n, 4], link after link, each in its link's frame
    bulge: float
    link_names: tuple[str, ...]
    link_sphere_counts: NDArray[np.int32]
    link_bulges: NDArray[np.float32]
    # The rest is for a model, from sampled configurations.
    free_share: float = 0.0  # of the samples, those in which the real shapes do not collide with each other
    loss: float = 0.0  # of those free samples, the share in which the spheres do
    tight_pairs: tuple[tuple[str, str, float], ...] = ()  # two links and their loss, the worst first
    disabled_pairs: tuple[tuple[str, str], ...] = ()  # their real shapes overlap in every sample


def _read_fit(handle: int) -> Fit:
    try:
        info = LwFitInfo.from_address(lib.lw_fit_info(handle))
        names = _calls.decode_all(info.link_names, info.link_count)
        tight = copied(info.tight_pairs, np.int32, info.tight_pair_count, 2)
        losses = copied(info.tight_pair_losses, np.float32, info.tight_pair_count)
        disabled = copied(info.disabled_pairs, np.int32, info.disabled_pair_count, 2)
        return Fit(
            copied(info.spheres, np.float32, info.sphere_count, 4),
            info.bulge,
            names,
            copied(info.link_sphere_counts, np.int32, info.link_count),
            copied(info.link_bulges, np.float32, info.link_count),
            info.free_share,
            info.loss,
            tuple((names[a], names[b], float(losses[row])) for row, (a, b) in enumerate(tight)),
            tuple((names[a], names[b]) for a, b in disabled),
        )
    finally:
        lib.lw_fit_release(handle)


def fit(
    obstacle: Obstacle,
    sphere_count: int | None = None,
    *,
    bulge: float | None = None,
    frame: Literal["world", "own"] | None = None,
    threads: int | None = None,
    progress: Progress = True,
) -> Fit:
    """Covers an obstacle with at most `sphere_count` spheres, or as few as keep within `bulge`.

    The spheres are where the obstacle's pose puts it, or with `frame="own"`, in its own frame. For an obstacle from a
    World, that is the world's frame and not a link's, which gets a warning unless `frame` is given. To hold such an
    obstacle, use World.attach. `progress` is as for Model.fit.
    """
    _calls.expect("obstacle", obstacle, Obstacle)
    if frame is not None and choice("frame", frame, ("world", "own")):
        obstacle = replace(obstacle, pose=IDENTITY)
    with warning_relay() as warn, progress_relay("fit", progress) as reports:
        if frame is None and isinstance(obstacle.pose, WorldPose) and obstacle.pose != IDENTITY:
            warn(None, _IN_WORLD_FRAME)
        definition = define(LwFitDef, sphere_count=sphere_count, bulge=bulge, threads=threads, warn=warn, **reports)
        return _read_fit(call(lib.lw_obstacle_fit, byref(to_def(obstacle)), byref(definition)))


def _motion(
    type: JointType,
    axis: ArrayLike | None,
    limits: tuple[float, float, float | None],
    following: tuple[str | None, float, float],
) -> dict[str, Any]:
    """The fields that LwLinkDef and LwJointDef share."""
    if following[1] == 0:
        raise ArgumentError("multiplier is 0; to hold a joint still, lock it")
    names = "type", "axis", "lower", "upper", "max_velocity", "mimic", "multiplier", "offset"
    return dict(zip(names, (choice("joint type", type, JOINT_TYPES), axis, *limits, *following), strict=True))


def _type_among(type: JointType, *allowed: JointType) -> int:
    return JOINT_TYPES.index(allowed[choice("joint type", type, allowed)])


class Model(Handle):
    """A robot's description, which can be edited. With neither `path` nor `text` it starts empty.

    `path` is a URDF, an MJCF file, cuRobo's robot YAML or an XRDF, and `text` is read in its place. It may also be a
    compiled mujoco.MjModel. Without an `srdf`, a URDF's bodies that are joined by one movable joint are not checked
    against each other. `urdf` gives the kinematics for an XRDF.

    For a robot YAML or an XRDF, `joint_order` is "file", the order of cspace.joint_names, or "curobo", the order in
    which cuRobo walks the tree. The default is the file's, with a warning if the two differ. `up_axis`, "y" or "z",
    is the axis that points up in the robot's mesh files.
    """

    _has_robot = False  # a Robot has been made from it

    def __init__(
        self,
        path: PathLike | _mujoco.MjModel | None = None,
        srdf: PathLike | None = None,
        *,
        text: str | None = None,
        urdf: PathLike | None = None,
        package_path: PathLike | Sequence[PathLike] | None = None,
        joint_order: JointOrder | None = None,
        up_axis: Literal["y", "z"] | None = None,
    ) -> None:
        order = None if joint_order is None else 1 + choice("joint order", joint_order, _JOINT_ORDERS)
        if _mujoco.is_mjmodel(path):
            if text is not None:
                raise ArgumentError("give an MjModel or a text, not both")
            path, text = _mujoco.PATH, _mujoco.to_mjcf(path)
        files = {"path": path, "text": text, "srdf": srdf, "urdf": urdf, "package_path": _calls.folders(package_path)}
        with warning_relay() as warn:
            definition = define(LwModelDef, warn=warn, joint_order=order, up_axis=up_axis, **files)
            self._adopt(call(lib.lw_model_create, byref(definition)))

    def _adopt(self, handle: int) -> None:
        self._own(handle, lib.lw_model_release)
        self._lock = new_lock()

    def _call(self, function: Any, *arguments: Any) -> Any:
        with self._lock, no_fork():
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
        max_velocity: float | None = None,
    ) -> None:
        """Adds a link and the joint that holds it to its parent, as LwLinkDef describes. The root comes first."""
        rows = None if spheres is None else converted("spheres", spheres, np.float32, ("spheres", 4))
        count = 0 if rows is None else len(rows)
        link = {"name": name, "parent": parent, "spheres": rows if count else None, "sphere_count": count}
        motion = _motion(type, axis, (lower, upper, max_velocity), (mimic, multiplier, offset))
        self._call(lib.lw_model_add_link, byref(define(LwLinkDef, joint=joint, pose=pose, **link, **motion)))

    def add_joint(
        self,
        name: str,
        link: str,
        type: JointType,
        *,
        axis: ArrayLike | None = None,
        anchor: ArrayLike | None = None,
        reference: float = 0.0,
        lower: float = 0.0,
        upper: float = 0.0,
        mimic: str | None = None,
        multiplier: float = 1.0,
        offset: float = 0.0,
        max_velocity: float | None = None,
    ) -> None:
        """Gives a link a joint, as LwJointDef describes: in place of a fixed one, or after those that it has."""
        motion = _motion(type, axis, (lower, upper, max_velocity), (mimic, multiplier, offset))
        definition = define(LwJointDef, name=name, link=link, anchor=anchor, reference=reference, **motion)
        self._call(lib.lw_model_add_joint, byref(definition))

    def add_virtual_joint(self, type: Literal["planar", "floating"] | None = None) -> None:
        """Lets the whole robot move, by numbers that come first in a configuration. The default type is the SRDF's."""
        self._call(lib.lw_model_add_virtual_joint, 0 if type is None else _type_among(type, "planar", "floating"))

    def mount(
        self,
        part: Model,
        prefix: str = "",
        *,
        link: str | None = None,
        pose: ArrayLike = IDENTITY,
        type: Literal["fixed", "planar", "floating"] = "fixed",
    ) -> None:
        """Adds a copy of another model at a pose on `link`, or on the root, with `prefix` before all its names.

        Its joints follow this model's. Each part keeps its own pair rules, and every pair across parts is checked
        unless it is rigidly connected.
        """
        _calls.expect("part", part, Model)
        copy = deserialized(part._serialized())  # so that no thread ever holds two models' locks
        place = {"link": link, "pose": pose, "type": _type_among(type, "fixed", "planar", "floating")}
        self._call(lib.lw_model_mount, byref(define(LwMountDef, part=copy._handle, prefix=prefix, **place)))

    def add_shape(self, link: str, shape: Obstacle) -> None:
        """Gives a link a solid: a sphere, cuboid, cylinder, capsule, ellipsoid, mesh or convex hull, in its frame."""
        self._call(lib.lw_model_add_shape, _calls.text("link", link), byref(to_def(shape)))

    def set_self_shapes(self, real: Model) -> None:
        """Has a model of spheres use the shapes of `real` against itself. Its spheres then meet only the world."""
        _calls.expect("real", real, Model)
        copy = deserialized(real._serialized())  # so that no thread ever holds two models' locks
        self._call(lib.lw_model_set_self_shapes, copy._handle)

    def checked_pairs(self) -> NDArray[np.int32]:
        """The pairs [n, 2] of shapes that are checked against each other. The spheres count first, then the solids."""
        with self._lock:
            pairs = np.empty((self._call(lib.lw_model_checked_pairs, None, 0), 2), np.int32)
            self._call(lib.lw_model_checked_pairs, pairs.ctypes.data, len(pairs))
        return pairs

    def ignore_pair(self, link_a: str, link_b: str) -> None:
        """Never checks these two links against each other."""
        self._call(lib.lw_model_ignore_pair, _calls.text("link_a", link_a), _calls.text("link_b", link_b))

    def lock_joint(self, joint: str, value: ArrayLike) -> None:
        """Holds a joint at a value, or at its several numbers, and takes it out of the configuration."""
        numbers = converted("value", value, np.float32).flatten()
        self._call(lib.lw_model_lock_joint_at, _calls.text("joint", joint), numbers.ctypes.data, len(numbers))

    def set_limits(
        self, joint: str, lower: float | None = None, upper: float | None = None, *, max_velocity: float | None = None
    ) -> None:
        """Changes the limits that are given. Those of a planar or floating joint are its pieces', such as "base/x"."""
        limits = (math.nan if limit is None else float(limit) for limit in (lower, upper, max_velocity))
        self._call(lib.lw_model_set_limits, _calls.text("joint", joint), *limits)

    def set_conventions(
        self, *, quaternion_order: QuaternionOrder = "wxyz", derivatives: Derivatives = "numbers"
    ) -> None:
        """Sets the order of the quaternions in a configuration, and what gradients and Jacobians are derivatives by.

        That is the configuration's "numbers", or velocities as "mujoco" or "pinocchio" defines them.
        """
        order = choice("quaternion order", quaternion_order, QUATERNION_ORDERS)
        self._call(lib.lw_model_set_conventions, order, choice("derivatives", derivatives, DERIVATIVES))

    def add_configuration(self, name: str, numbers: ArrayLike) -> None:
        """Names a configuration, for Robot.configurations."""
        row = converted("numbers", numbers, np.float32, ["numbers"])
        self._call(lib.lw_model_add_configuration, _calls.text("name", name), row.ctypes.data, len(row))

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
        aim: FitAim = "bulge",
        self_shapes: bool = False,
        threads: int | None = None,
        progress: Progress = True,
    ) -> Fit:
        """Replaces the collision geometry with spheres. Links that are `left_out` are never checked.

        With `aim="loss"`, `sphere_count` spheres are spent where they would cause false collisions between links, and
        `bulge` is the most that the bulge may grow to. With `self_shapes`, links keep their real shapes against each
        other, and the spheres meet only the world.

        `progress` is a function of the fraction done, True for a bar if standard error is a terminal, or False.
        Ctrl-C, or an exception from that function, stops the fit and leaves the model as it was.
        """
        own = dict(link_bulges or {})
        links, dropped = texts("link_bulges", list(own)), texts("left_out", left_out)
        bulges = converted("link_bulges", list(own.values()), np.float32, [len(own)])
        lists = {"links": addressof(links), "link_bulges": bulges, "left_out": addressof(dropped)}
        numbers = {"sphere_count": sphere_count, "link_count": len(links), "left_out_count": len(dropped)}
        numbers |= {"aim": choice("aim", aim, _FIT_AIMS), "flags": _FIT_SELF_SHAPES if self_shapes else 0}
        with warning_relay() as warn, self._lock:
            # Fitting a copy spares another thread's fork from waiting until the fit ends.
            fitted = deserialized(self._serialized())
            with progress_relay("fit", progress) as reports:
                definition = define(LwFitDef, bulge=bulge, threads=threads, warn=warn, **reports, **lists, **numbers)
                result = _read_fit(call(lib.lw_model_fit, fitted._handle, byref(definition)))
            self._handle, self._handle_owner = fitted._handle, fitted
        return result

    def save(self, urdf: PathLike | None = None, srdf: PathLike | None = None) -> None:
        """Writes a URDF with its meshes beside it, an SRDF, or both."""
        with warning_relay() as warn:
            self._call(lib.lw_model_save, byref(define(LwModelSaveDef, urdf=urdf, srdf=srdf, warn=warn)))

    def _serialized(self) -> bytes:
        with self._lock:
            room = ctypes.create_string_buffer(self._call(lib.lw_model_serialize, None, 0))
            self._call(lib.lw_model_serialize, room, len(room))
        return room.raw

    def __reduce__(self) -> tuple[Any, ...]:
        return deserialized, (self._serialized(),)

    def __repr__(self) -> str:
        info = define(LwModelInfo)
        with self._lock:
            self._call(lib.lw_model_info, byref(info))
            name = f" {_calls.decode(info.name)!r}" if info.name else ""
        counts = {"link": info.link_count, "joint": info.joint_count}
        return f"<leeway.Model{name} of {counted(**counts, sphere=info.sphere_count, solid=info.solid_count)}>"


def deserialized(data: bytes) -> Model:
    model = Model.__new__(Model)
    model._adopt(call(lib.lw_model_deserialize, data, len(data)))
    return model


@contextmanager
def scene_robot(model: Model | None, base_poses: NDArray[np.float32] | None, warn: Any) -> Iterator[dict[str, Any]]:
    """Yields the fields of LwSceneDef that concern the scene's robot, and holds the model's lock meanwhile."""
    if model is None:
        if base_poses is not None:
            raise ArgumentError("base_poses needs the scene's model")
        yield {}
        return
    _calls.expect("model", model, Model)
    fields: dict[str, Any] = {}
    if base_poses is not None:
        if not (isinstance(base_poses, np.ndarray) and base_poses.dtype == np.float32 and base_poses.flags.carray):
            raise ArgumentError("base_poses must be a writable, C-ordered NumPy array of float32")
        _calls.check_shape("base_poses", base_poses.shape, ("envs", 7))
        fields |= {"base_poses": base_poses if len(base_poses) else None, "base_count": len(base_poses)}
    with model._lock:
        before = model._serialized() if model._has_robot else None
        yield {"model": model._handle, **fields}
        if before is not None and model._serialized() != before:
            warn(None, b"the scene took its scenery out of the model; make its Robot again")
