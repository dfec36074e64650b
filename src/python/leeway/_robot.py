"""Joint configurations against a world, the robot itself, and goals."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from ctypes import byref
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array, Loan
from ._batch import NONE_GIVEN, BoundBuffer
from ._calls import Handle, PathLike, call, copied, decode_all, define, expect, text, warning_relay
from ._device import Device, as_device
from ._dlpack import HOST
from ._errors import ArgumentError
from ._library import lib
from ._locks import no_fork
from ._model import Model, deserialized
from ._outputs import ROBOT_OUTPUTS, written_by
from ._results import RobotResult
from ._robot_binding import Goals, RobotInputs, Want, array_names, bind
from ._runner import Runner, Runners
from ._structs import LwRobotDef, LwRobotInfo, LwRobotQueryDef
from ._world import World

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Query:
    def __init__(self, name: str, needs_world: bool = True) -> None:
        self.name, self.needs_world = name, needs_world
        self.function = getattr(lib, f"lw_robot_{name}")
        self.writes = written_by(ROBOT_OUTPUTS, name)
        self.smooth = "gradient" in self.writes


_DISTANCE, _COST, _COLLIDE, _EDGES = map(_Query, ("distance", "cost", "collide", "edges"))
_KINEMATICS, _GOAL_COST = _Query("kinematics", needs_world=False), _Query("goal_cost", needs_world=False)


@functools.lru_cache(maxsize=256)
def _wanted(query: _Query, want: tuple[str, ...] | str) -> tuple[str, ...]:
    names = array_names(want)
    for name in set(names) - query.writes - {"value", "gradient_next"}:
        raise ArgumentError(f"{query.name} does not work out {name}")
    return tuple(name for name in names if name in query.writes)


def _run(
    runner: Runner,
    query: _Query,
    world: World | None,
    loan: Loan,
    activation: float = 0.0,
    self_activation: float = 0.0,
    weight: float = 1.0,
    max_distance: float = math.inf,
    tolerance: float = 0.001,
) -> None:
    if query.needs_world and type(world) is not World:
        expect("world", world, World)
    if tolerance == 0:  # the library would take it for the default
        raise ArgumentError("tolerance is 0; it must be positive")
    runner.options.self_activation, runner.options.tolerance = self_activation, tolerance
    runner.run(query.function, world, loan, activation, weight, max_distance)


class Robot(Handle):
    """A robot of spheres, from a Model or the path of a file that Model reads. It never changes.

    Queries take configurations [B, H, joints], [B, joints] or [joints]. `want` names the results that are worked
    out beside `value`.
    """

    device: Device
    joint_names: tuple[str, ...]  # in the order of a configuration
    limits: NDArray[np.float32]  # [joints, 2]: lower, upper; infinite for a continuous joint
    link_names: tuple[str, ...]
    spheres: NDArray[np.float32]  # [spheres, 4], each in its link's frame
    sphere_links: NDArray[np.int32]  # [spheres]: indices into link_names
    checked_link_pairs: int  # the number of pairs of links that are checked against each other

    def __init__(self, model: Model | PathLike, srdf: PathLike | None = None, device: Device | str = "auto") -> None:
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
        info = LwRobotInfo.from_address(lib.lw_robot_info(handle))
        self.joint_names = decode_all(info.joint_names, info.joint_count)
        self.link_names = decode_all(info.link_names, info.link_count)
        self.limits = copied(info.limits, np.float32, info.joint_count, 2)
        self.spheres = copied(info.spheres, np.float32, info.sphere_count, 4)
        self.sphere_links = copied(info.sphere_links, np.int32, info.sphere_count)
        self.checked_link_pairs = info.checked_link_pairs
        self._runners = Runners("lw_robot_buffer", LwRobotQueryDef)
        self._counts = info.joint_count, info.link_count, info.sphere_count

    def find_link(self, name: str) -> int:
        """The index of the link with this name."""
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
        """The least clearance of a sphere from an obstacle or from another sphere."""
        return self._query(_DISTANCE, world, configs, want, None, inputs, 0.0, 0.0, 1.0, max_distance)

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
        """The sum of the costs of all spheres and all checked pairs."""
        return self._query(_COST, world, configs, want, None, inputs, activation, self_activation, weight)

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
        return self._query(_COLLIDE, world, configs, want, None, inputs, activation, self_activation)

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
        numbers = activation, self_activation, 1.0, math.inf, tolerance
        return self._query(_EDGES, world, configs, want, None, inputs, *numbers)

    def kinematics(
        self, configs: Array, *, want: Sequence[Want] = ("link_poses", "spheres"), **inputs: Unpack[RobotInputs]
    ) -> RobotResult:
        """Where the links and spheres are. These results are not differentiable."""
        return self._query(_KINEMATICS, None, configs, want, None, inputs)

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
        return self._query(_GOAL_COST, None, configs, want, goals, inputs, 0.0, 0.0, weight)

    def _query(
        self,
        query: _Query,
        world: World | None,
        configs: Array,
        want: Sequence[Want],
        goals: Goals | None,
        inputs: RobotInputs,
        *numbers: float,
    ) -> RobotResult:
        names = _wanted(query, want if isinstance(want, str) else tuple(want))
        loan = Loan(self.device, "configs", configs)
        runner = self._runners.take(loan.stream)
        try:
            arrays = bind(runner, self, loan, names, NONE_GIVEN, query is _EDGES, goals, **inputs)
            _run(runner, query, world, loan, *numbers)
            if loan.gpu != HOST and not loan.framework.graphs_hold_results:
                runner.keep_if_captured(loan)
        finally:
            self._runners.idle[loan.stream].append(runner)
        return RobotResult(**loan.finish(arrays, query.smooth))

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), self._description, self.device)

    def __repr__(self) -> str:
        return f"<leeway.Robot of {len(self.joint_names)} joints and {len(self.spheres)} spheres on {self.device.name}>"


def _rebuild(kind: type[Robot], description: bytes, device: Device) -> Robot:
    robot = kind.__new__(kind)
    robot.device = device
    robot._build(deserialized(description), None)
    return robot


class RobotBuffer(BoundBuffer):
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
        out: Mapping[str, Array] = NONE_GIVEN,
        **inputs: Unpack[RobotInputs],
    ) -> None:
        expect("robot", robot, Robot)
        self._robot = robot
        super().__init__("lw_robot_buffer", LwRobotQueryDef)
        self.bind(configs, want=want, edges=edges, goals=goals, out=out, **inputs)

    def bind(
        self,
        configs: Array,
        *,
        want: Sequence[Want] = (),
        edges: bool = False,
        goals: Goals | None = None,
        out: Mapping[str, Array] = NONE_GIVEN,
        **inputs: Unpack[RobotInputs],
    ) -> None:
        """Binds other arrays or another shape."""
        loan = Loan(self._robot.device, "configs", configs)
        loan.check_bindable()
        with self._lock, no_fork():
            self._arrays = bind(self._runner, self._robot, loan, array_names(want), out, edges, goals, **inputs)
            self._adopt(loan)

    def distance(self, world: World, *, max_distance: float = math.inf) -> RobotResult:
        """As Robot.distance, for the bound configurations."""
        return self._query(_DISTANCE, world, 0.0, 0.0, 1.0, max_distance)

    def cost(
        self, world: World, *, activation: float = 0.0, self_activation: float = 0.0, weight: float = 1.0
    ) -> RobotResult:
        """As Robot.cost, for the bound configurations."""
        return self._query(_COST, world, activation, self_activation, weight)

    def collide(self, world: World, *, activation: float = 0.0, self_activation: float = 0.0) -> RobotResult:
        """As Robot.collide, for the bound configurations."""
        return self._query(_COLLIDE, world, activation, self_activation)

    def edges(
        self, world: World, *, activation: float = 0.0, self_activation: float = 0.0, tolerance: float = 0.001
    ) -> RobotResult:
        """As Robot.edges. The buffer must be bound with `edges=True`."""
        return self._query(_EDGES, world, activation, self_activation, 1.0, math.inf, tolerance)

    def kinematics(self) -> RobotResult:
        """As Robot.kinematics, for the bound configurations."""
        return self._query(_KINEMATICS, None)

    def goal_cost(self, *, weight: float = 1.0) -> RobotResult:
        """As Robot.goal_cost. The buffer must be bound with `goals`."""
        return self._query(_GOAL_COST, None, 0.0, 0.0, weight)

    def _query(self, query: _Query, world: World | None, *numbers: float) -> RobotResult:
        with self._lock:
            loan = self._loan
            loan.renew()
            _run(self._runner, query, world, loan, *numbers)
            if loan.gpu != HOST:
                self._after_query_on_gpu()
            return RobotResult(**loan.finish_bound(self._arrays, query.writes))
