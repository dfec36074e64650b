"""One configuration or one edge at a time, as a sampling planner asks."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Array
from ._calls import converted, expect, whole
from ._locks import new_lock
from ._queries import Query
from ._robot import COLLIDE, EDGES, Robot, RobotBuffer
from ._robot_binding import Attachments
from ._world import World


class Validator:
    """Says whether a robot is free in a world, with less overhead for each call than Robot.collide and Robot.edges.

    Each call sees the world's edits, and reads the optional arrays anew. They must be in host memory. Threads take
    turns at one validator.
    """

    def __init__(
        self,
        robot: Robot,
        world: World,
        *,
        activation: float = 0.0,
        self_activation: float = 0.0,
        tolerance: float = 0.001,
        enable_obs_env: Array = None,
        sphere_mask: Array = None,
        base_poses: Array = None,
        attachments: Attachments | None = None,
    ) -> None:
        expect("robot", robot, Robot)
        self._world, self._lock = world, new_lock()
        ends, env = np.zeros((1, 2, len(robot.joint_names)), np.float32), np.zeros(1, np.int32)
        self._start, self._end, self._env = ends[0, 0], ends[0, 1], env.data
        inputs: dict[str, Any] = {
            "batch_env_idx": env,
            "enable_obs_env": enable_obs_env,
            "sphere_mask": sphere_mask,
            "base_poses": base_poses,
            "attachments": attachments,
        }
        self._config = RobotBuffer(robot, ends[0, :1], **inputs)
        self._edge = RobotBuffer(robot, ends, edges=True, **inputs)
        # These first queries check the options and leave them in the buffers. Later ones write to the same results.
        self._collides = self._config.collide(world, activation=activation, self_activation=self_activation).value.data
        self._blocked = self._edge.edges(
            world, activation=activation, self_activation=self_activation, tolerance=tolerance
        ).value.data

    def config_is_free(self, config: ArrayLike, env: int = 0) -> bool:
        """Whether the robot is free at a configuration [joints]."""
        with self._lock:
            _copy("config", config, self._start)
            self._run(self._config, COLLIDE, env)
            return not self._collides[0]

    def edge_is_free(self, start: ArrayLike, end: ArrayLike, env: int = 0) -> bool:
        """Whether the straight move between two configurations [joints] is free. True is proved for the whole move."""
        with self._lock:
            _copy("start", start, self._start)
            _copy("end", end, self._end)
            self._run(self._edge, EDGES, env)
            return not self._blocked[0]

    def _run(self, buffer: RobotBuffer, query: Query[Any], env: int) -> None:
        if env != self._env[0]:
            self._env[0] = whole("env", env)
        loan = buffer._loan
        if loan.movable:
            loan.renew()
        buffer._runner.run(query, self._world, loan)


def _copy(name: str, values: ArrayLike, into: NDArray[np.float32]) -> None:
    plain = type(values) is np.ndarray and values.shape == into.shape and values.dtype.kind == "f"
    into[...] = values if plain else converted(name, values, np.float32, into.shape)
