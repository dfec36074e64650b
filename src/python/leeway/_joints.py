"""A robot's joints, as against the numbers of its configurations."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._calls import Handle, call, converted, copied, decode_all
from ._errors import ArgumentError
from ._library import lib
from ._structs import LwJointInfo

# Each is in the order of its enum in C.
JointType = Literal["fixed", "revolute", "continuous", "prismatic", "planar", "floating", "ball"]
QuaternionOrder = Literal["wxyz", "xyzw"]
Derivatives = Literal["numbers", "mujoco", "pinocchio"]
JOINT_TYPES: tuple[JointType, ...] = get_args(JointType)
QUATERNION_ORDERS: tuple[QuaternionOrder, ...] = get_args(QuaternionOrder)
DERIVATIVES: tuple[Derivatives, ...] = get_args(Derivatives)


class Joint(NamedTuple):
    """A joint that a configuration sets. A planar joint is 3 numbers, a ball 4, a floating one 7, and any other 1."""

    name: str
    type: JointType
    numbers: slice  # its place in a configuration
    velocities: slice  # its place in velocity_limits, and in gradients and Jacobians by velocities


class Jointed(Handle):
    """What a Robot knows of its joints."""

    joints: tuple[Joint, ...]  # in the order of a configuration
    velocity_limits: NDArray[np.float32]  # [velocities], in m/s or rad/s; infinite where there is none
    neutral: NDArray[np.float32]  # [numbers]: the configuration with each link at its given pose
    configurations: Mapping[str, NDArray[np.float32]]  # by name, such as an MJCF file's keyframes
    quaternion_order: QuaternionOrder  # see Model.set_conventions
    derivatives: Derivatives
    derivative_count: int  # the columns of gradients and Jacobians

    def _read_joints(self) -> None:
        info = LwJointInfo.from_address(lib.lw_robot_joints(self._handle))
        types = copied(info.types, np.int32, info.count)
        numbers = copied(info.first_numbers, np.int32, info.count + 1).tolist()
        velocities = copied(info.first_velocities, np.int32, info.count + 1).tolist()
        self.joints = tuple(
            Joint(name, JOINT_TYPES[types[i]], slice(*numbers[i : i + 2]), slice(*velocities[i : i + 2]))
            for i, name in enumerate(decode_all(info.names, info.count))
        )
        self.velocity_limits = copied(info.velocity_limits, np.float32, info.velocity_count)
        self.neutral = copied(info.neutral, np.float32, info.number_count)
        rows = copied(info.configurations, np.float32, info.configuration_count, info.number_count)
        names = decode_all(info.configuration_names, info.configuration_count)
        self.configurations = MappingProxyType(dict(zip(names, rows, strict=True)))
        self.quaternion_order = QUATERNION_ORDERS[info.quaternion_order]
        self.derivatives = DERIVATIVES[info.derivatives]
        self.derivative_count = info.derivative_count
        self._by_velocities = self.derivatives != "numbers" and len(self.joints) < info.number_count

    def interpolate(self, start: ArrayLike, end: ArrayLike, fraction: ArrayLike) -> NDArray[np.float32]:
        """The configurations at `fraction` [...] of the edges from `start` to `end` [..., numbers], in NumPy.

        They lie on the path that `edges` certifies: a quaternion turns the short way at a steady rate.
        """
        width = len(self.neutral)
        ends = [converted("start", start, np.float32), converted("end", end, np.float32)]
        shares = converted("fraction", fraction, np.float32)
        shapes = f"start, end and fraction have shapes {[list(array.shape) for array in (*ends, shares)]}"
        if any(array.shape[-1:] != (width,) for array in ends):
            raise ArgumentError(f"{shapes}; the first two must be [..., {width}]")
        try:
            leading = np.broadcast_shapes(ends[0].shape[:-1], ends[1].shape[:-1], shares.shape)
        except ValueError:
            raise ArgumentError(f"{shapes}, whose leading axes do not broadcast") from None
        edges = np.empty((*leading, 2, width), np.float32)
        edges[..., 0, :], edges[..., 1, :] = ends
        shares, configs = np.broadcast_to(shares, leading).flatten(), np.empty((*leading, width), np.float32)
        call(
            lib.lw_robot_interpolate,
            self._handle,
            edges.ctypes.data,
            shares.ctypes.data,
            shares.size,
            configs.ctypes.data,
        )
        return configs
