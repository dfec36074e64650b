"""Spheres against a world: one-shot queries, and buffers that are bound once."""

from __future__ import annotations

import functools
import math
import threading
from collections.abc import Mapping, Sequence
from ctypes import addressof
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from ._arrays import BITS, Array, Loan
from ._calls import choice, define, expect
from ._dlpack import HOST
from ._errors import ArgumentError
from ._frameworks import Layout
from ._library import lib
from ._results import Result
from ._runner import Runner
from ._structs import LwBufferDef, LwOutput, LwQueryDef

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._world import World

Checker = Literal["prim", "mesh", "voxel", "cloud"]
_CHECKERS = ("prim", "mesh", "voxel", "cloud")  # the bits of LwChecker
_COLLIDE = lib.lw_query_collide
OMIT_GRADIENT, OMIT_OBSTACLE = 1, 2
_NONE_GIVEN: Mapping[str, Array] = {}


class Selection(TypedDict, total=False):
    """What sphere and robot queries both take."""

    batch_env_idx: Array  # int32 [B]: each batch entry's environment; default 0
    enable_obs_env: Array  # bool or uint8 [envs, slots]: False switches an obstacle off
    sphere_mask: Array  # uint32 or int32 for each sphere: see Obstacle.groups
    swept: bool  # each entry covers the straight move to the next step
    dt: Array  # seconds, one number or float32 [B]; multiplies swept costs by the sphere's speed
    checkers: Sequence[Checker]  # run even while the world has nothing for them, for a captured graph


class Inputs(Selection, total=False):
    per_checker: Sequence[Checker]  # whose own answers are wanted, in Result.checkers


def checker_bits(names: Sequence[str]) -> int:
    return sum({1 << choice("checker", name, _CHECKERS) for name in ([names] if isinstance(names, str) else names)})


@functools.lru_cache(maxsize=256)
def _plan(shape: tuple[int, ...], omit: int, swept: bool) -> tuple[bytes, bytes, Layout]:
    """What follows from the shape alone: an LwBufferDef and an LwOutput without their arrays, and the results."""
    axes, leading = len(shape), shape[:-1]
    if not (1 <= axes <= 4 and shape[-1] == 4) or (swept and axes != 4):
        allowed = "[B, H, N, 4] for a swept query" if swept else "[B, H, N, 4], [B, N, 4], [B, 4] or [4]"
        raise ArgumentError(f"spheres has shape {list(shape)}; it must be {allowed}")
    definition = define(
        LwBufferDef,
        batch=0 if 0 in shape else shape[0] if axes > 1 else 1,  # the other two take a zero for their default
        horizon=shape[1] if axes == 4 else 1,
        sphere_count=shape[-2] if axes > 2 else 1,
        flags=int(bool(swept)),
    )
    layout = [("value", leading, "float32")]
    if not omit & OMIT_GRADIENT:
        layout += [(name, (*leading, 3), "float32") for name in ("gradient", "gradient_next")[: 2 if swept else 1]]
    if not omit & OMIT_OBSTACLE:
        layout.append(("obstacle", leading, "int32"))
    return bytes(definition), bytes(define(LwOutput, omit=omit)), tuple(layout)


def _bind(
    runner: Runner,
    world: World,
    loan: Loan,
    omit: int,
    out: Mapping[str, Array],
    /,
    batch_env_idx: Array = None,
    enable_obs_env: Array = None,
    sphere_mask: Array = None,
    swept: bool = False,
    dt: Array = None,
    checkers: Sequence[Checker] = (),
    per_checker: Sequence[Checker] = (),
) -> tuple[dict[str, Array], dict[str, dict[str, Array]]]:
    """Returns the combined output's arrays, and each checker's."""
    shape = loan.shape
    blank_definition, blank_output, layout = _plan(shape, omit, swept)
    definition, output = LwBufferDef.from_buffer_copy(blank_definition), LwOutput.from_buffer_copy(blank_output)
    definition.spheres, definition.out_buffer = loan.address, addressof(output)
    if loan.gpu != HOST:
        definition.memory = 1
    if batch_env_idx is not None or enable_obs_env is not None or dt is not None:
        loan.borrow_selection(definition, shape[0] if len(shape) > 1 else 1, batch_env_idx, enable_obs_env, dt)
    if sphere_mask is not None:
        definition.sphere_mask, given = loan.borrow("sphere_mask", sphere_mask, BITS)
        if given != shape[-1 - max(len(given), 1) : -1]:
            raise ArgumentError(f"sphere_mask has shape {list(given)}; it must be the last axes of {list(shape[:-1])}")
        definition.mask_count = math.prod(given)
    if checkers:
        definition.checkers = checker_bits(checkers)
    arrays = loan.allocate(layout, output, out) if out else loan.framework.allocate(layout, loan.first, output)
    alone = {}
    if per_checker:
        wanted = checker_bits(per_checker)
        for name in (name for bit, name in enumerate(_CHECKERS) if wanted >> bit & 1):
            own = LwOutput.from_buffer_copy(blank_output)
            alone[name] = loan.framework.allocate(layout, loan.first, own)
            loan.kept.append(own)
            setattr(definition, f"out_buffer_{name}", addressof(own))
    runner.bind(world._handle, definition)
    return arrays, alone


def query(
    world: World,
    function: Any,
    omit: int,
    spheres: Array,
    activation: float,
    weight: float,
    max_distance: float,
    inputs: Inputs,
) -> Result:
    loan = Loan(world.device, "spheres", spheres)
    runner = world._runners.take(loan.stream)
    try:
        arrays, alone = _bind(runner, world, loan, omit, _NONE_GIVEN, **inputs)
        runner.run(function, world, loan.stream, activation, weight, max_distance)
    finally:
        world._runners.idle[loan.stream].append(runner)
    smooth = function is not _COLLIDE
    result = Result(**loan.finish(arrays, smooth))
    if alone:
        result.checkers = {name: Result(**loan.finish(own, smooth)) for name, own in alone.items()}
    return result


class Buffer:
    """Spheres and the arrays for their results, bound once: a query then allocates nothing.

    Every query reads the borrowed arrays anew and overwrites the results of the last. `out` gives arrays of your
    own for the results, by their names in Result. The buffer serves every world on the device of `world`.
    """

    def __init__(
        self,
        world: World,
        spheres: Array,
        *,
        gradient: bool = True,
        out: Mapping[str, Array] = _NONE_GIVEN,
        **inputs: Unpack[Inputs],
    ) -> None:
        from ._world import World  # which imports this module

        expect("world", world, World)
        self._world = world
        self._lock = threading.Lock()
        self._runner = Runner("lw_buffer", LwQueryDef)
        self.bind(spheres, gradient=gradient, out=out, **inputs)

    def bind(
        self, spheres: Array, *, gradient: bool = True, out: Mapping[str, Array] = _NONE_GIVEN, **inputs: Unpack[Inputs]
    ) -> None:
        """Binds other arrays or another shape."""
        loan = Loan(self._world.device, "spheres", spheres)
        loan.check_bindable()
        with self._lock:
            bound = _bind(self._runner, self._world, loan, 0 if gradient else OMIT_GRADIENT, out, **inputs)
            self._loan, (self._arrays, self._alone) = loan, bound
            loan.watch(self._arrays, *self._alone.values())

    def distance(self, world: World | None = None, *, max_distance: float = math.inf) -> Result:
        return self._query(world, lib.lw_query_distance, (), 0.0, 1.0, max_distance)

    def cost(self, world: World | None = None, *, activation: float = 0.0, weight: float = 1.0) -> Result:
        return self._query(world, lib.lw_query_cost, ("obstacle",), activation, weight, math.inf)

    def collide(self, world: World | None = None, *, activation: float = 0.0) -> Result:
        unwritten = ("obstacle", "gradient", "gradient_next")
        return self._query(world, lib.lw_query_collide, unwritten, activation, 1.0, math.inf)

    def _query(self, world: World | None, function: Any, unwritten: tuple[str, ...], *numbers: float) -> Result:
        with self._lock:
            loan = self._loan
            self._runner.run(function, self._world if world is None else world, loan.renew(), *numbers)
            result = _written(loan, self._arrays, unwritten)
            if self._alone:
                result.checkers = {name: _written(loan, own, unwritten) for name, own in self._alone.items()}
        return result


def _written(loan: Loan, arrays: dict[str, Array], unwritten: tuple[str, ...]) -> Result:
    if unwritten:
        arrays = {name: array for name, array in arrays.items() if name not in unwritten}
    return Result(**loan.finish(arrays, "gradient" not in unwritten, reused=True))
