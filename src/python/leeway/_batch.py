"""What batches of spheres and of configurations share: their optional arrays, and buffers that are bound once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, Literal, TypedDict

from ._arrays import FLOAT, INDEX, SWITCH, Array, Loan
from ._calls import choice, whole
from ._locks import new_lock
from ._runner import Runner

Checker = Literal["prim", "mesh", "voxel", "cloud"]
CHECKERS = ("prim", "mesh", "voxel", "cloud")  # the bits of LwChecker
NONE_GIVEN: Mapping[str, Array] = {}


class Selection(TypedDict, total=False):
    """What sphere and robot queries both take."""

    batch_env_idx: Array  # int32 [B]: each batch entry's environment; default 0
    enable_obs_env: Array  # bool or uint8 [envs, slots]: False switches an obstacle off
    sphere_mask: Array  # uint32 or int32 for each sphere: see Obstacle.groups
    swept: bool  # each entry covers the straight move to the next step
    dt: Array  # seconds, one number or float32 [B]; multiplies swept costs by the sphere's speed
    checkers: Sequence[Checker]  # run even while the world has nothing for them, for a captured graph


def checker_bits(names: Sequence[str]) -> int:
    return sum({1 << choice("checker", name, CHECKERS) for name in ([names] if isinstance(names, str) else names)})


def lend_selection(
    loan: Loan,
    definition: Any,
    batch: int,
    /,
    batch_env_idx: Array = None,
    enable_obs_env: Array = None,
    dt: Array = None,
    checkers: Sequence[Checker] = (),
) -> None:
    """Fills the optional fields that mean the same in LwBufferDef and LwRobotBufferDef."""
    if batch_env_idx is not None:
        definition.batch_env_idx = loan.borrow("batch_env_idx", batch_env_idx, INDEX, (batch,))[0]
    if enable_obs_env is not None:
        address, (envs, slots) = loan.borrow("enable_obs_env", enable_obs_env, SWITCH, ("envs", "slots"))
        definition.enable_obs_env = address if envs and slots else None
        definition.enable_env_count = whole("the length of enable_obs_env", envs)
        definition.enable_slot_count = whole("the width of enable_obs_env", slots)
    if dt is not None:
        definition.dt = loan.borrow("dt", [dt] * batch if isinstance(dt, Real) else dt, FLOAT, (batch,))[0]
    if checkers:
        definition.checkers = checker_bits(checkers)


class BoundBuffer:
    """The base of Buffer and RobotBuffer. Threads take turns at one."""

    _loan: Loan

    def __init__(self, prefix: str, options: Any) -> None:
        self._lock = new_lock()
        self._runner = Runner(prefix, options)

    def _adopt(self, loan: Loan) -> None:
        """Ends a bind. Do all of it under no_fork, so that a child's Python and its library agree on the arrays."""
        loan.watch()
        self._loan = loan

    def _after_query_on_gpu(self) -> None:
        self._runner.keep_if_captured(self._loan)
        self._loan.note_stream()
