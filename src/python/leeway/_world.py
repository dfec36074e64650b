"""Environments, their obstacles, edits of them, and queries of spheres."""

from __future__ import annotations

import math
import os
import tempfile
from collections.abc import Sequence
from ctypes import byref
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _mujoco
from ._arrays import Array, Loan
from ._batch import checked_capacity
from ._calls import (
    IDENTITY,
    PathLike,
    call,
    check_shape,
    converted,
    define,
    folders,
    text,
    warning_relay,
    whole,
)
from ._device import Device, as_device
from ._dlpack import HOST
from ._errors import ArgumentError
from ._inputs import INDEX
from ._library import lib
from ._model import Model, scene_robot
from ._obstacle import Obstacle, from_def, to_def
from ._progress import Progress, progress_relay
from ._queries import ask
from ._reprs import counted
from ._results import Result
from ._rules import Rule, RuledWorld
from ._runner import Runners
from ._scene import Scene, to_json
from ._spheres import COLLIDE, CONTACT_NAMES, CONTACTS, COST, COST_NAMES, DISTANCE, DISTANCE_NAMES, Inputs
from ._structs import LwBakeDef, LwObstacleDef, LwPosesDef, LwQueryDef, LwSceneDef, LwWorldDef

if TYPE_CHECKING:
    from typing_extensions import Unpack


class World(RuledWorld):
    """A list of environments, each with obstacles in numbered slots.

    `scene` is the path of a scene (JSON, YAML, URDF, MJCF or MoveIt's .scene), a mujoco.MjModel, a dict in the form of
    the JSON, or a list of dicts, one for each environment.
    The world has at least `env_count` environments. `model` is as for `read`.

    A query first commits the edits that were made before it. Any threads may query and edit at the same time:
    a query sees all of an edit or none of it.
    """

    device: Device

    def __init__(
        self,
        scene: Scene | None = None,
        device: Device | str = "auto",
        *,
        env_count: int = 1,
        package_path: PathLike | Sequence[PathLike] | None = None,
        model: Model | None = None,
    ) -> None:
        self.device = as_device(device)
        definition = define(LwWorldDef, env_count=env_count)
        self._own(call(lib.lw_world_create, self.device._handle, byref(definition)), lib.lw_world_release)
        super().__init__()
        self._runners = Runners("lw_buffer", LwQueryDef)
        if scene is not None:
            self.read(scene, package_path=package_path, model=model)
        self.commit()

    # ---- Queries ----

    def distance(
        self, spheres: Array, *, max_distance: float = math.inf, gradient: bool = True, **inputs: Unpack[Inputs]
    ) -> Result:
        """For spheres [..., 4], the least clearance from an obstacle: negative where they overlap."""
        names = DISTANCE_NAMES[1 if gradient else 0]
        return ask(DISTANCE, self, self, spheres, names, (0.0, 1.0, max_distance, 0.0, 0.0), inputs)

    def cost(
        self,
        spheres: Array,
        *,
        activation: float = 0.0,
        weight: float = 1.0,
        gradient: bool = True,
        **inputs: Unpack[Inputs],
    ) -> Result:
        """`weight` times the sum over the obstacles of a smooth hinge of (activation - clearance)."""
        names = COST_NAMES[1 if gradient else 0]
        return ask(COST, self, self, spheres, names, (activation, weight, math.inf, 0.0, 0.0), inputs)

    def collide(self, spheres: Array, *, activation: float = 0.0, **inputs: Unpack[Inputs]) -> Result:
        """1 where some clearance is under `activation`, else 0."""
        return ask(COLLIDE, self, self, spheres, ("value",), (activation, 1.0, math.inf, 0.0, 0.0), inputs)

    def contacts(self, spheres: Array, *, margin: float, capacity: int = 4, **inputs: Unpack[Inputs]) -> Result:
        """For each sphere, the nearest `capacity` of the obstacles with a clearance under `margin`."""
        options = {"contact_capacity": checked_capacity(capacity), **inputs}
        return ask(CONTACTS, self, self, spheres, CONTACT_NAMES, (0.0, 1.0, margin, 0.0, 0.0), options)

    def bake(
        self,
        shape: Sequence[int],
        voxel_size: float,
        *,
        pose: ArrayLike = IDENTITY,
        env: int = 0,
        max_distance: float | None = None,
        progress: Progress = True,
    ) -> NDArray[np.float32]:
        """Samples an environment's signed distance on a grid of cells around `pose`, as Voxels takes it.

        `progress` is a function that is given the fraction done and may raise to cancel, True for a bar on a
        terminal, or False.
        """
        nx, ny, nz = converted("shape", shape, np.uint32, [3]).tolist()
        if nx * ny * nz >= 2**31:
            raise ArgumentError(f"the grid is {nx} x {ny} x {nz}; it must have under 2^31 cells")
        values = np.empty((nx, ny, nz), np.float32)
        grid = {"nx": nx, "ny": ny, "nz": nz, "voxel_size": voxel_size, "pose": pose}
        with self._lock, progress_relay("bake", progress) as relay:
            definition = define(LwBakeDef, values=values, env=env, max_distance=max_distance, **grid, **relay)
            self._commit_edits()
            call(lib.lw_world_bake, self._handle, byref(definition))
        return values

    # ---- The whole world ----

    def set_stream(self, stream: int) -> None:
        """Promises that all queries run on, or before, this cudaStream_t, so that a commit waits for it alone."""
        self._call(lib.lw_world_set_stream, define(LwQueryDef, stream=stream).stream, edits=False)

    def read(
        self,
        scene: Scene,
        *,
        first_env: int = 0,
        package_path: PathLike | Sequence[PathLike] | None = None,
        model: Model | None = None,
        base_poses: NDArray[np.float32] | None = None,
    ) -> None:
        """The scene's environments replace the world's from `first_env` on, and the world grows to hold them.

        `model` is the robot that a MoveIt planning scene is for, or that an MJCF scene also holds. The latter changes
        it, so make its Robot afterwards. The obstacles are given in the frame of its root link, unless
        `base_poses` [envs, 7] has a row for their environment, which then gets the pose of that link.
        """
        with warning_relay() as warn, self._lock, scene_robot(model, base_poses, warn) as robot:
            common = {"first_env": first_env, "package_path": folders(package_path), **robot}
            if isinstance(scene, str | os.PathLike):
                self._call(lib.lw_world_read, byref(define(LwSceneDef, path=scene, warn=warn, **common)))
            elif _mujoco.is_mjmodel(scene):
                definition = define(LwSceneDef, path=_mujoco.PATH, text=_mujoco.to_mjcf(scene), warn=warn, **common)
                self._call(lib.lw_world_read, byref(definition))
            else:
                with tempfile.TemporaryDirectory(prefix="leeway-") as folder:
                    definition = define(LwSceneDef, text=to_json(scene, folder), warn=warn, **common)
                    self._call(lib.lw_world_read, byref(definition))

    def save(self, path: PathLike) -> None:
        """Writes a JSON scene, with its bulk data in files beside it."""
        self._call(lib.lw_world_save, text("path", path), edits=False)

    # ---- Environments ----

    @property
    def env_count(self) -> int:
        """The number of environments."""
        with self._lock:
            return int(lib.lw_world_env_count(self._handle))

    def add_env(self) -> int:
        """Appends an empty environment, and returns its index."""
        return int(self._call(lib.lw_world_add_env))

    def duplicate_env(self, env: int) -> int:
        """Appends a copy of an environment, and returns its index. The copy shares meshes, clouds and fields."""
        return int(self._call(lib.lw_world_duplicate_env, whole("env", env)))

    def clear_env(self, env: int = 0) -> None:
        """Removes every obstacle and held object; slots count from 0 again. Rules that name only links stay."""
        self._call(lib.lw_world_clear_env, whole("env", env))

    def slot_count(self, env: int = 0) -> int:
        """One past the highest slot that the environment has used, which is the slot of the next `add`."""
        with self._lock:
            self._check_env(env)
            return int(lib.lw_world_slot_count(self._handle, env))

    def _check_env(self, env: int) -> None:
        if not 0 <= whole("env", env) < self.env_count:
            self.get(0, env)  # raises the library's message

    # ---- Obstacles. `which` is a slot or a name. ----

    def _place(self, which: int | str, env: int) -> tuple[int, int]:
        return whole("env", env), self.find(which, env) if isinstance(which, str) else whole("the slot", which)

    def add(self, obstacle: Obstacle, env: int = 0) -> int:
        """Adds an obstacle, and returns its slot: one past the highest that the environment has used."""
        return int(self._call(lib.lw_obstacle_add, whole("env", env), byref(to_def(obstacle))))

    def find(self, name: str, env: int = 0) -> int:
        """The slot of the obstacle with this name."""
        with self._lock:
            return int(call(lib.lw_obstacle_find, self._handle, whole("env", env), text("name", name)))

    def get(self, which: int | str, env: int = 0) -> Obstacle:
        """Describes an obstacle. `which` is the obstacle's slot or name."""
        definition = define(LwObstacleDef)
        with self._lock:
            self._call(lib.lw_obstacle_get, *self._place(which, env), byref(definition), edits=False)
            return from_def(definition, self.device, in_world=True)

    def obstacles(self, env: int = 0) -> dict[int, Obstacle]:
        """Every obstacle of an environment, by slot."""
        found, slot = {}, -1
        with self._lock:
            self._check_env(env)
            while (slot := lib.lw_obstacle_next(self._handle, env, slot)) >= 0:
                found[slot] = self.get(slot, env)
        return found

    def set(self, which: int | str, obstacle: Obstacle, env: int = 0) -> None:
        """Puts an obstacle in a slot, in place of what is there."""
        with self._lock:
            place, definition = self._place(which, env), to_def(obstacle)
            if self._name_at(*place) != obstacle.name:
                self._renames.note(place)
            self._call(lib.lw_obstacle_set, *place, byref(definition))

    def move(self, which: int | str, pose: ArrayLike, env: int = 0) -> None:
        """Sets an obstacle's pose. `which` is the obstacle's slot or name."""
        numbers = converted("pose", pose, np.float32, [7])
        with self._lock:
            self._call(lib.lw_obstacle_move, *self._place(which, env), numbers.ctypes.data)

    def enable(self, which: int | str, enabled: bool = True, env: int = 0) -> None:
        """Switches an obstacle on or off. `which` is the obstacle's slot or name."""
        with self._lock:
            self._call(lib.lw_obstacle_enable, *self._place(which, env), bool(enabled))

    def remove(self, which: int | str, env: int = 0) -> None:
        """Empties a slot; the other obstacles keep theirs. `which` is the obstacle's slot or name."""
        with self._lock:
            self._call(lib.lw_obstacle_remove, *self._place(which, env))

    def set_poses(self, poses: Array, *, envs: Array = None, slots: Array = None) -> None:
        """Moves many obstacles: poses is [envs, slots, 7], and both default to 0, 1, 2 ...

        Rows for empty slots are ignored. A pose for a slot that no environment has used is refused, unless it is
        padding: NaN or all zeros.

        From a GPU's memory this is one kernel on the current stream, and can be captured in a graph. After large moves
        of many obstacles, call `commit` so that they are sorted again.
        """
        loan = Loan(self.device, "poses", poses)
        check_shape("poses", loan.shape, ("envs", "slots", 7))
        rows, columns, _ = loan.shape
        on_gpu = loan.gpu != HOST
        definition = define(
            LwPosesDef,
            poses=loan.address,
            envs=None if envs is None else loan.borrow("envs", envs, INDEX, (rows,))[0],
            slots=None if slots is None else loan.borrow("slots", slots, INDEX, (columns,))[0],
            env_count=rows,
            slot_count=columns,
            memory=on_gpu,
            stream=loan.stream,
        )
        with self._lock:
            if on_gpu and self._edited:
                loan.refuse_commit_in_capture()
                self.commit()
            if on_gpu:
                self._wait_for_compiled()
            self._call(lib.lw_world_set_poses, byref(definition), edits=not on_gpu)
        loan.finish({})

    # ---- Pickling ----

    def __reduce__(self) -> tuple[Any, ...]:
        with self._lock:
            envs = [self.obstacles(env) for env in range(self.env_count)]
            highest_slots = {env: self.slot_count(env) - 1 for env in range(self.env_count)}
            rules = [self._rules_of(env) for env in range(self.env_count + 1)]
            return _rebuild, (type(self), self.device, envs, highest_slots, rules)

    def __repr__(self) -> str:
        return f"<leeway.World of {counted(environment=self.env_count)} on {self.device.name}>"


def _rebuild(
    kind: type[World],
    device: Device,
    envs: list[dict[int, Obstacle]],
    highest: dict[int, int],
    rules: Sequence[Sequence[Rule]] = ((),),
) -> World:
    """`highest` has the highest slot that each environment has used, which the copy must not give out again."""
    world = kind.__new__(kind)
    World.__init__(world, None, device, env_count=len(envs))
    for env, obstacles in enumerate(envs):
        for slot, obstacle in obstacles.items():
            world.set(slot, obstacle, env)
        if highest.get(env, -1) > max(obstacles, default=-1):
            world.set(highest[env], Obstacle("plane"), env)
            world.remove(highest[env], env)
    world._restore_rules(rules)
    world.commit()
    return world
