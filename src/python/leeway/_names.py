"""The names behind the numbers in a result: links, obstacles and held objects."""

from __future__ import annotations

import operator
from collections.abc import Callable
from ctypes import byref
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array
from ._calls import decode, define
from ._errors import ArgumentError
from ._library import lib
from ._structs import LwObstacleDef

if TYPE_CHECKING:
    from ._robot import Robot
    from ._world import World

NO_OBSTACLE = -1  # In Result.obstacle, in place of a slot: nothing is nearer than max_distance.
BAD_INPUT = -2  # In Result.obstacle: the sphere or its environment is unusable, so it reads as colliding.
HELD_SPHERE = -3  # With `held_contacts`, held sphere i is HELD_SPHERE - i in world_contact and self_contact.
BAD_INPUT_NAME = "<bad input>"  # not None, which would read as free

Names = NDArray[np.object_]  # of str, and None where there is nothing to name


def on_host(array: Array) -> NDArray[Any]:
    """An array of any framework as NumPy's. From a GPU this is a copy, which waits for the query."""
    if hasattr(array, "detach"):  # PyTorch
        array = array.detach().cpu()
    elif type(array).__module__.startswith("cupy"):
        array = array.get()
    return np.asarray(array)


def name_in_slot(world: int, env: int, slot: int) -> str | None:
    """None for an empty slot."""
    found = define(LwObstacleDef)
    if lib.lw_obstacle_get(world, env, slot, byref(found), None):
        return None
    return decode(found.name) if found.name else f"slot {slot}"


class Renames:
    """When a world's slots last changed hands, so that no result gets the name of an obstacle that came after it."""

    def __init__(self) -> None:
        self.count = 0
        self._latest: dict[tuple[int, ...], int] = {}  # the count after the latest, by (), (env,) or (env, slot)

    def before_edit(self, function: Any, arguments: tuple[Any, ...]) -> None:
        if function is lib.lw_world_read or function is lib.lw_world_undo_edits:
            self.note(())
        elif function is lib.lw_world_clear_env:
            self.note(arguments[:1])
        elif function is lib.lw_obstacle_remove:
            self.note(arguments[:2])

    def note(self, place: tuple[int, ...]) -> None:
        self.count += 1
        self._latest[place] = self.count

    def since(self, count: int, env: int, slot: int) -> bool:
        return any(self._latest.get(place, 0) > count for place in ((), (env,), (env, slot)))


_NO_RENAMES = Renames()  # for a query without a world, or with something else in its place
Asked = tuple[Any, "World | None", Array, int]  # the start of an Origin; a plain tuple is made faster


def asked(owner: Any, world: World | None, envs: Array) -> Asked:
    """Call before the query. The caller may write `envs` again afterwards, so it is copied if it is at hand."""
    if envs is not None and isinstance(envs, np.ndarray | list):
        envs = envs.copy()
    return owner, world, envs, getattr(world, "_renames", _NO_RENAMES).count


class Origin(NamedTuple):
    """What a query was about. Names are looked up only when someone asks, so that queries do not pay for them."""

    robot: Robot | None
    world: World | None
    envs: Array  # the query's batch_env_idx, or None
    renames: int  # the world's count of them when the query ran
    guesses: bool = False  # give a number where the name is not known, and do not raise

    def _unknown(self, stand_in: str, why: str) -> str:
        if self.guesses:
            return stand_in
        raise ArgumentError(f"{stand_in} cannot be named: {why}")

    def obstacle(self, env: int, slot: int) -> str:
        if self.world is None:
            return self._unknown(f"slot {slot}", "the result does not know its world; see with_names")
        with self.world._lock:
            name = None if self.world._renames.since(self.renames, env, slot) else self.world._name_at(env, slot)
        return name or self._unknown(
            f"slot {slot}", "it was emptied or filled anew after the query; ask for names before such an edit"
        )

    def link(self, env: int, link: int) -> str:
        """After the robot's links come the held objects, by their slots."""
        if self.robot is None:
            return self._unknown(f"link {link}", "the result does not know its robot; see with_names")
        names = self.robot.link_names
        return names[link] if link < len(names) else self.obstacle(env, link - len(names))

    def at(self, row: tuple[int, ...]) -> Origin:
        """For the numbers of one row alone."""
        return self if self.envs is None or not row else self._replace(envs=[on_host(self.envs)[row[0]]])

    def links(self, numbers: NDArray[Any]) -> Names:
        return self._each(self.link, numbers)

    def obstacles(self, numbers: NDArray[Any]) -> Names:
        return self._each(self.obstacle, numbers)

    def _each(self, name_of: Callable[[int, int], str], numbers: NDArray[Any]) -> Names:
        """Looks up each number once for each environment. The first axis is the batch, unless that has one entry."""
        envs = np.zeros(1, np.int64) if self.envs is None else on_host(self.envs).astype(np.int64)
        if len(envs) > 1 and numbers.shape[:1] != envs.shape:
            raise ArgumentError(f"batch_env_idx has {len(envs)} entries, which is not the result's batch")
        names = np.full(numbers.shape, None, object)
        names[numbers == BAD_INPUT] = BAD_INPUT_NAME
        held = numbers <= HELD_SPHERE
        names[held] = [f"held sphere {HELD_SPHERE - number}" for number in numbers[held].tolist()]
        if (named := numbers >= 0).any():
            keys = (envs[:, None] << 32 | numbers.reshape(len(envs), -1)).reshape(numbers.shape)
            unique, places = np.unique(keys[named], return_inverse=True)
            names[named] = np.array([name_of(key >> 32, key & 0xFFFFFFFF) for key in unique.tolist()], object)[places]
        return names


def checked_row(index: tuple[int, ...], shape: tuple[int, ...]) -> tuple[int, ...]:
    """The index of one sphere or configuration in a batch of this shape."""
    if not index and set(shape) <= {1}:
        return (0,) * len(shape)
    row = [operator.index(at) for at in index]
    if len(row) != len(shape) or not all(-size <= at < size for at, size in zip(row, shape, strict=True)):
        raise ArgumentError(f"the index {row} does not pick one row of a result of shape {list(shape)}")
    return tuple(at % size for at, size in zip(row, shape, strict=True))
