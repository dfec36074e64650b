"""How far spheres and robots are from collision, and which way to move.

Lengths are metres, arrays are C-ordered float32, and poses are [x y z qw qx qy qz].
"""

from ._device import Device, gpu_architectures, gpu_count
from ._errors import (
    ArgumentError,
    DeviceError,
    Error,
    InputError,
    InputWarning,
    NoDeviceError,
    OperatingSystemError,
    OutOfMemoryError,
)
from ._geometry import Cloud, Mesh, Voxels
from ._joints import Joint
from ._library import lib as _lib
from ._map import Map, MapCounts, PosedRobot
from ._model import Fit, Model, fit
from ._names import BAD_INPUT, HELD_SPHERE, NO_OBSTACLE
from ._obstacle import Obstacle
from ._render import Picture, render
from ._results import Contact, Result, RobotResult
from ._robot import Robot, RobotBuffer
from ._robot_binding import Attachments, Goals
from ._rules import Rule
from ._spheres import Buffer
from ._validator import Validator
from ._view import View, view
from ._world import World

__version__: str = _lib.lw_version().decode()

__all__ = [
    "BAD_INPUT",
    "HELD_SPHERE",
    "NO_OBSTACLE",
    "ArgumentError",
    "Attachments",
    "Buffer",
    "Cloud",
    "Contact",
    "Device",
    "DeviceError",
    "Error",
    "Fit",
    "Goals",
    "InputError",
    "InputWarning",
    "Joint",
    "Map",
    "MapCounts",
    "Mesh",
    "Model",
    "NoDeviceError",
    "Obstacle",
    "OperatingSystemError",
    "OutOfMemoryError",
    "Picture",
    "PosedRobot",
    "Result",
    "Robot",
    "RobotBuffer",
    "RobotResult",
    "Rule",
    "Validator",
    "View",
    "Voxels",
    "World",
    "fit",
    "gpu_architectures",
    "gpu_count",
    "render",
    "view",
]
