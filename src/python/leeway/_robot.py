"""Joint configurations against a world, the robot itself, and goals."""

from __future__ import annotations

import functools
import math
import zlib
from collections.abc import Mapping, Sequence
from ctypes import byref
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array
from ._batch import BoundBuffer, checked_capacity
from ._calls import PathLike, call, copied, decode_all, define, expect, text, warning_relay
from ._compiled import new_key
from ._device import Device, as_device
from ._errors import ArgumentError
from ._frameworks import dynamo_is_tracing
from ._joints import Jointed
from ._library import lib
from ._model import Model, deserialized
from ._mujoco import MjModel
from ._obstacle import Obstacle, from_def
from ._outputs import ROBOT_OUTPUTS, always_listed
from ._queries import NO_NUMBERS, NONE_GIVEN, Family, Numbers, Query, ask
from ._reprs import counted
from ._results import RobotResult
from ._robot_binding import Counts, Goals, RobotInputs, Want, array_names, bind
from ._runner import Runners
from ._structs import LwObstacleDef, LwRobotDef, LwRobotInfo, LwRobotQueryDef
from ._world import World

if TYPE_CHECKING:
    from typing_extensions import Unpack

ROBOTS = Family("configs", ROBOT_OUTPUTS, bind, lambda arrays, about: RobotResult(**arrays)._of(about), LwRobotQueryDef)
DISTANCE, COST, COLLIDE = (Query(ROBOTS, f"lw_robot_{mode}") for mode in ("distance", "cost", "collide"))
CONTACTS, LINK_CONTACTS = (Query(ROBOTS, "lw_robot_contacts", variant=one) for one in ("", "_per_link_pair"))
# With the gradients of value_world or value_self, for _derivatives.py.
_PARTS = [
    Query(ROBOTS, f"lw_robot_{mode}", variant=f"_of_{part}")
    for mode in ("distance", "cost")
    for part in ("world", "self")
]
EDGES = Query(ROBOTS, "lw_robot_edges", row_axes=2)
KINEMATICS = Query(ROBOTS, "lw_robot_kinematics", needs_world=False)
GOAL_COST = Query(ROBOTS, "lw_robot_goal_cost", needs_world=False)
_TOLERANCE = 0.001
_LISTED = always_listed(ROBOT_OUTPUTS)


def _wanted(query: Query[RobotResult], want: tuple[str, ...] | str) -> tuple[str, ...]:
    names = array_names(want)
    for name in set(names) - query.writes - {"value", "gradient_next", "held_gradient_next"}:
        raise ArgumentError(f"{query.mode} does not work out {name}")
    return tuple(name for name in names + _LISTED if name in query.writes)


_wanted_before = functools.lru_cache(maxsize=256)(_wanted)


class Robot(Jointed):
    """A robot, from a Model or the path of a file that Model reads. It never changes.

    Queries take configurations [B, H, joints], [B, joints] or [joints], where "joints" counts the numbers in
    `joint_names`. `want` names the results that are worked out beside `value`.
    """

    device: Device
    joint_names: tuple[str, ...]  # one for each number of a configuration, such as "elbow" or "base/qw"
    limits: NDArray[np.float32]  # [numbers, 2]: lower, upper; infinite where there is none. Queries do not enforce them
    link_names: tuple[str, ...]
    spheres: NDArray[np.float32]  # [spheres, 4], each in its link's frame
    sphere_links: NDArray[np.int32]  # [spheres]: indices into link_names
    solids: tuple[
        Obstacle, ...
    ]  # its other shapes, each posed in its link's frame; they are numbered after the spheres
    solid_links: NDArray[np.int32]  # [solids]: indices into link_names
    checked_link_pairs: int  # the number of pairs of links that are checked against each other

    def __init__(
        self, model: Model | PathLike | MjModel, srdf: PathLike | None = None, device: Device | str = "auto"
    ) -> None:
        if isinstance(model, Model) and srdf is not None:
            raise ArgumentError("give the SRDF to the Model")
        self.device = as_device(device)
        with warning_relay() as warn:
            self._build(model if isinstance(model, Model) else Model(model, srdf), warn)

    def _build(self, model: Model, warn: Any) -> None:
        definition = define(LwRobotDef, warn=warn)
        with model._lock:
            self._description = model._serialized()
            handle = call(lib.lw_robot_create, self.device._handle, model._handle, byref(definition))
        model._has_robot = True
        self._own(handle, lib.lw_robot_release)
        self._key = new_key(self, zlib.crc32(self._description))
        info = LwRobotInfo.from_address(lib.lw_robot_info(handle))
        self.joint_names = decode_all(info.joint_names, info.joint_count)
        self.link_names = decode_all(info.link_names, info.link_count)
        self.limits = copied(info.limits, np.float32, info.joint_count, 2)
        self.spheres = copied(info.spheres, np.float32, info.sphere_count, 4)
        self.sphere_links = copied(info.sphere_links, np.int32, info.sphere_count)
        solids = copied(info.solids, np.uintp, info.solid_count).tolist()
        self.solids = tuple(from_def(LwObstacleDef.from_address(solid), self.device) for solid in solids)
        self.solid_links = copied(info.solid_links, np.int32, info.solid_count)
        self._only_solids = bool(info.solid_count) and not info.sphere_count
        self.checked_link_pairs = info.checked_link_pairs
        self._read_joints()
        self._runners = Runners("lw_robot_buffer", LwRobotQueryDef)
        self._counts: Counts = (
            ("joints", info.joint_count),
            ("derivatives", self.derivative_count),
            ("links", info.link_count),
            ("spheres", info.sphere_count),
        )
        self._shape_count = info.sphere_count + info.solid_count

    def find_link(self, name: str) -> int:
        """The index of the link with this name."""
        if name in self.link_names:  # without the library, so that torch.compile can follow
            return self.link_names.index(name)
        return int(call(lib.lw_robot_find_link, self._handle, text("name", name)))

    def distance(
        self,
        world: World,
        configs: Array,
        *,
        max_distance: float = math.inf,
        want: Sequence[Want] = ("gradient",),
        **inputs: Unpack[RobotInputs],
    ) -> RobotResult:
        """The least clearance of a shape of the robot from an obstacle or from another of its shapes."""
        return self._query(DISTANCE, world, configs, want, (0.0, 1.0, max_distance, 0.0, _TOLERANCE), inputs)

    def cost(
        self,
        world: World,
        configs: Array,
        *,
        activation: float = 0.0,
        self_activation: float = 0.0,
        weight: float = 1.0,
        want: Sequence[Want] = ("gradient",),
        **inputs: Unpack[RobotInputs],
    ) -> RobotResult:
        """The sum of the costs of every shape against every obstacle, and of all checked pairs."""
        numbers = activation, weight, math.inf, self_activation, _TOLERANCE
        return self._query(COST, world, configs, want, numbers, inputs)

    def collide(
        self,
        world: World,
        configs: Array,
        *,
        activation: float = 0.0,
        self_activation: float = 0.0,
        want: Sequence[Want] = (),
        **inputs: Unpack[RobotInputs],
    ) -> RobotResult:
        """1 where the robot comes within the activation distances of the world or of itself, else 0."""
        numbers = activation, 1.0, math.inf, self_activation, _TOLERANCE
        return self._query(COLLIDE, world, configs, want, numbers, inputs)

    def contacts(
        self,
        world: World,
        configs: Array,
        *,
        margin: float,
        capacity: int = 16,
        per_link_pair: bool = False,
        want: Sequence[Want] = ("contact_jacobian",),
        **inputs: Unpack[RobotInputs],
    ) -> RobotResult:
        """The nearest `capacity` of all pairs with a clearance under `margin`, against the world and the robot itself.

        With `per_link_pair`, only the nearest contact of each link with each obstacle or other link is listed.
        """
        query, numbers = LINK_CONTACTS if per_link_pair else CONTACTS, (0.0, 1.0, margin, 0.0, _TOLERANCE)
        options = {"contact_capacity": checked_capacity(capacity), **inputs}
        return self._query(query, world, configs, want, numbers, options)

    def edges(
        self,
        world: World,
        configs: Array,
        *,
        activation: float = 0.0,
        self_activation: float = 0.0,
        tolerance: float = 0.001,
        want: Sequence[Want] = (),
        **inputs: Unpack[RobotInputs],
    ) -> RobotResult:
        """For starts and ends [..., 2, joints]: 1 if the straight move is blocked, and 0 if it is proved free."""
        numbers = activation, 1.0, math.inf, self_activation, tolerance
        return self._query(EDGES, world, configs, want, numbers, inputs)

    def kinematics(
        self, configs: Array, *, want: Sequence[Want] = ("link_poses", "spheres"), **inputs: Unpack[RobotInputs]
    ) -> RobotResult:
        """Where the links and spheres are.

        For a robot of solids alone, `spheres` is None, since an empty array would read as free in a query of spheres.
        """
        if self._only_solids and inputs.get("attachments") is None and not isinstance(want, str):
            want = tuple(name for name in want if name != "spheres")
        return self._query(KINEMATICS, None, configs, want, NO_NUMBERS, inputs)

    def goal_cost(
        self,
        configs: Array,
        goals: Goals,
        *,
        weight: float = 1.0,
        want: Sequence[Want] = ("gradient",),
        **inputs: Unpack[RobotInputs],
    ) -> RobotResult:
        """The weighted squares of the errors in position and rotation, for the nearest choice of the goal."""
        expect("goals", goals, Goals)
        numbers = 0.0, weight, math.inf, 0.0, _TOLERANCE
        return self._query(GOAL_COST, None, configs, want, numbers, {"goals": goals, **inputs})

    def _query(
        self,
        query: Query[RobotResult],
        world: World | None,
        configs: Array,
        want: Sequence[Want],
        numbers: Numbers,
        inputs: Mapping[str, Any],
    ) -> RobotResult:
        wanted = _wanted if dynamo_is_tracing() else _wanted_before  # Dynamo warns of a cache
        names = wanted(query, want if isinstance(want, str) else tuple(want))
        return ask(query, self, world, configs, names, numbers, inputs)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), self._description, self.device)

    def __repr__(self) -> str:
        parts = counted(joint=len(self.joints), sphere=len(self.spheres), solid=len(self.solids))
        return f"<leeway.Robot of {parts} on {self.device.name}>"


def _rebuild(kind: type[Robot], description: bytes, device: Device) -> Robot:
    robot = kind.__new__(kind)
    robot.device = device
    robot._build(deserialized(description), None)
    return robot


class RobotBuffer(BoundBuffer[RobotResult]):
    """Configurations and the arrays for their results, bound once, as Buffer is for spheres.

    With `edges`, configs is [..., 2, joints]. Each query returns those of the wanted results that it works out.
    """

    def __init__(
        self,
        robot: Robot,
        configs: Array,
        *,
        want: Sequence[Want] = (),
        edges: bool = False,
        goals: Goals | None = None,
        contact_capacity: int = 0,
        out: Mapping[str, Array] = NONE_GIVEN,
        **inputs: Unpack[RobotInputs],
    ) -> None:
        expect("robot", robot, Robot)
        super().__init__(robot, "lw_robot_buffer", LwRobotQueryDef)
        self.bind(configs, want=want, edges=edges, goals=goals, contact_capacity=contact_capacity, out=out, **inputs)

    def bind(
        self,
        configs: Array,
        *,
        want: Sequence[Want] = (),
        edges: bool = False,
        goals: Goals | None = None,
        contact_capacity: int = 0,
        out: Mapping[str, Array] = NONE_GIVEN,
        **inputs: Unpack[RobotInputs],
    ) -> None:
        """Binds other arrays or another shape."""
        names, options = array_names(want), {"goals": goals, **inputs}
        if contact_capacity:
            names, options["contact_capacity"] = names + _LISTED, checked_capacity(contact_capacity)
        elif "contact_jacobian" in names:
            raise ArgumentError("contact_jacobian needs a contact_capacity")
        self._bind(EDGES if edges else DISTANCE, configs, names, out, options)

    def distance(self, world: World, *, max_distance: float = math.inf) -> RobotResult:
        """As Robot.distance, for the bound configurations."""
        return self._query(DISTANCE, world, (0.0, 1.0, max_distance, 0.0, _TOLERANCE))

    def cost(
        self, world: World, *, activation: float = 0.0, self_activation: float = 0.0, weight: float = 1.0
    ) -> RobotResult:
        """As Robot.cost, for the bound configurations."""
        return self._query(COST, world, (activation, weight, math.inf, self_activation, _TOLERANCE))

    def collide(self, world: World, *, activation: float = 0.0, self_activation: float = 0.0) -> RobotResult:
        """As Robot.collide, for the bound configurations."""
        return self._query(COLLIDE, world, (activation, 1.0, math.inf, self_activation, _TOLERANCE))

    def contacts(self, world: World, *, margin: float, per_link_pair: bool = False) -> RobotResult:
        """As Robot.contacts. The buffer must be bound with a `contact_capacity`."""
        return self._query(LINK_CONTACTS if per_link_pair else CONTACTS, world, (0.0, 1.0, margin, 0.0, _TOLERANCE))

    def edges(
        self, world: World, *, activation: float = 0.0, self_activation: float = 0.0, tolerance: float = 0.001
    ) -> RobotResult:
        """As Robot.edges. The buffer must be bound with `edges=True`."""
        return self._query(EDGES, world, (activation, 1.0, math.inf, self_activation, tolerance))

    def kinematics(self) -> RobotResult:
        """As Robot.kinematics, for the bound configurations."""
        return self._query(KINEMATICS, None, NO_NUMBERS)

    def goal_cost(self, *, weight: float = 1.0) -> RobotResult:
        """As Robot.goal_cost. The buffer must be bound with `goals`."""
        return self._query(GOAL_COST, None, (0.0, weight, math.inf, 0.0, _TOLERANCE))
