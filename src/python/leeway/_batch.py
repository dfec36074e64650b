"""What batches of spheres and of configurations share: their optional arrays, and buffers that are bound once."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, Generic, Literal, TypedDict

from ._arrays import Array, Loan
from ._calls import choice, whole
from ._dlpack import HOST
from ._errors import ArgumentError
from ._frameworks import dynamo_is_tracing
from ._locks import new_lock, no_fork
from ._names import asked
from ._queries import Numbers, Query, R, ask
from ._runner import Runner

if TYPE_CHECKING:
    from ._world import World

Checker = Literal["prim", "mesh", "voxel", "cloud"]
CHECKERS = ("prim", "mesh", "voxel", "cloud")  # the bits of LwChecker
_RULES = 256  # LW_CHECKER_RULES
_YES_OR_NO = ("collide", "edges")
MOST_CONTACTS = 4096  # LW_MOST_CONTACTS


class Selection(TypedDict, total=False):
    """What sphere and robot queries both take."""

    batch_env_idx: Array  # int32 [B]: each batch entry's environment; default 0
    enable_obs_env: Array  # bool or uint8 [envs, slots]: False switches an obstacle off
    sphere_mask: Array  # uint32 or int32 for each sphere: see Obstacle.groups
    swept: bool  # each entry covers the straight move to the next step
    dt: Array  # seconds, one number or float32 [B]; multiplies swept costs by the sphere's speed
    # Run even while the world has nothing for them, for a captured graph.
    checkers: Sequence[Checker | Literal["rules"]]


def checker_bits(names: Sequence[str], known: Sequence[str] = CHECKERS) -> int:
    places = {choice("checker", name, known) for name in ([names] if isinstance(names, str) else names)}
    return sum(1 << place if place < len(CHECKERS) else _RULES for place in places)


def checked_capacity(capacity: int) -> int:
    """Checked before arrays of that size are made."""
    count = capacity if isinstance(capacity, int) else whole("the capacity", capacity)  # Dynamo cannot follow `whole`
    if not 1 <= count <= MOST_CONTACTS:
        raise ArgumentError(f"the capacity for contacts is {count}; it must be from 1 to {MOST_CONTACTS}")
    return count


def lend_selection(
    loan: Loan,
    definition: Any,
    batch: int,
    /,
    batch_env_idx: Array = None,
    enable_obs_env: Array = None,
    dt: Array = None,
    checkers: Sequence[str] = (),
) -> None:
    """Fills the optional fields that mean the same in LwBufferDef and LwRobotBufferDef."""
    if batch_env_idx is not None:
        definition.batch_env_idx = loan.lend("batch_env_idx", batch_env_idx, (batch,))[0]
    if enable_obs_env is not None:
        address, (envs, slots) = loan.lend("enable_obs_env", enable_obs_env, ("envs", "slots"))
        definition.enable_obs_env = address if envs and slots else None
        definition.enable_env_count = whole("the length of enable_obs_env", envs)
        definition.enable_slot_count = whole("the width of enable_obs_env", slots)
    if dt is not None:
        definition.dt = loan.lend("dt", [dt] * batch if isinstance(dt, Real) else dt, (batch,))[0]
    if checkers:
        definition.checkers = checker_bits(checkers, (*CHECKERS, "rules"))


def lend_mask(loan: Loan, definition: Any, mask: Array, axes: tuple[int, ...]) -> None:
    """`axes` are those of a mask for each shape of each row. The mask has the last of them, and repeats."""
    definition.sphere_mask, given = loan.lend("sphere_mask", mask)
    if given != axes[-max(len(given), 1) :]:
        raise ArgumentError(f"sphere_mask has shape {list(given)}; it must be the last axes of {list(axes)}")
    definition.mask_count = math.prod(given)


class BoundBuffer(Generic[R]):
    """The base of Buffer and RobotBuffer. Threads take turns at one."""

    def __init__(self, owner: Any, prefix: str, options: Any) -> None:
        self._owner, self._lock, self._runner = owner, new_lock(), Runner(prefix, options)

    def _bind(
        self, query: Query[R], rows: Array, names: tuple[str, ...], out: Mapping[str, Array], inputs: Mapping[str, Any]
    ) -> None:
        """`query` is any of those that the buffer is for."""
        loan = Loan(self._owner.device, query.family.rows, rows, strict=True)
        loan.check_bindable()
        with self._lock, no_fork():  # so that a child's Python and its library agree on the arrays
            self._arrays = query.family.bind(self._runner, self._owner, loan, query, names, out, **inputs)
            loan.watch()
            self._loan, self._envs, self._inputs = loan, inputs.get("batch_env_idx"), inputs
            self._names, self._has_tensors = names, loan.framework.tracks

    def _query(self, query: Query[R], world: World | None, numbers: Numbers) -> R:
        if self._has_tensors and dynamo_is_tracing():
            return self._query_in_graph(query, world, numbers)
        with self._lock:
            loan, runner = self._loan, self._runner
            loan.renew()
            if loan.movable and loan.has_gradient() and (query.mode not in _YES_OR_NO or len(self._names) > 1):
                return self._query_in_graph(query, world, numbers)
            about = asked(self._owner, world, self._envs)
            runner.set_options(query, numbers)
            runner.run(query, world, loan)
            if loan.gpu != HOST:
                runner.keep_if_captured(loan)
                loan.note_stream()
            arrays, writes = self._arrays, query.writes
            if not writes.issuperset(arrays):
                arrays = {name: array for name, array in arrays.items() if name.rpartition(".")[2] in writes}
            return query.family.result(arrays, about)

    def _query_in_graph(self, query: Query[R], world: World | None, numbers: Numbers) -> R:
        """PyTorch's graph gets results of its own, since the next query overwrites the buffer's."""
        names = tuple(name for name in self._names if name in query.writes)
        unused = "per_checker" if query.mode == "contacts" else "contact_capacity"
        inputs = {name: value for name, value in self._inputs.items() if name != unused}
        result = ask(query, self._owner, world, self._loan.first, names, numbers, inputs)
        for name, array in self._arrays.items():
            checker, _, field = name.rpartition(".")
            source = (result.checkers or {}).get(checker) if checker else result  # type: ignore[attr-defined]
            if field in names and source is not None:
                array[...] = getattr(source, field).detach()
        return result
