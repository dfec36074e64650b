"""Spheres against a world: one-shot queries, and buffers that are bound once."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from ctypes import addressof
from typing import TYPE_CHECKING, Any

from ._arrays import BITS, Array, Loan
from ._batch import CHECKERS, NONE_GIVEN, BoundBuffer, Checker, Selection, checker_bits, lend_selection
from ._calls import define, expect
from ._dlpack import HOST
from ._errors import ArgumentError
from ._frameworks import Layout
from ._library import lib
from ._locks import no_fork
from ._outputs import SPHERE_OUTPUTS, layout_of, written_by
from ._results import Result
from ._runner import Runner
from ._structs import LwBufferDef, LwOutput, LwQueryDef

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._world import World

_COLLIDE = lib.lw_query_collide
OMIT_GRADIENT, OMIT_OBSTACLE = 1, 2
_OMIT_BITS = {None: 0, "gradient": OMIT_GRADIENT, "obstacle": OMIT_OBSTACLE}
_WRITES = {query: written_by(SPHERE_OUTPUTS, query) for query in ("distance", "cost", "collide")}


class Inputs(Selection, total=False):
    per_checker: Sequence[Checker]  # whose own answers are wanted, in Result.checkers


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
    names = [output.name for output in SPHERE_OUTPUTS if not omit & _OMIT_BITS[output.group]]
    return bytes(definition), bytes(define(LwOutput, omit=omit)), layout_of(SPHERE_OUTPUTS, names, leading, swept, {})


def _bind(
    runner: Runner,
    world: World,
    loan: Loan,
    omit: int,
    out: Mapping[str, Array],
    /,
    swept: bool = False,
    sphere_mask: Array = None,
    per_checker: Sequence[Checker] = (),
    **selection: Any,
) -> tuple[dict[str, Array], dict[str, dict[str, Array]]]:
    """Returns the combined output's arrays, and each checker's."""
    shape = loan.shape
    blank_definition, blank_output, layout = _plan(shape, omit, swept)
    definition, output = LwBufferDef.from_buffer_copy(blank_definition), LwOutput.from_buffer_copy(blank_output)
    definition.spheres, definition.out_buffer = loan.address, addressof(output)
    if loan.gpu != HOST:
        definition.memory = 1
    if selection:
        lend_selection(loan, definition, shape[0] if len(shape) > 1 else 1, **selection)
    if sphere_mask is not None:
        definition.sphere_mask, given = loan.borrow("sphere_mask", sphere_mask, BITS)
        if given != shape[-1 - max(len(given), 1) : -1]:
            raise ArgumentError(f"sphere_mask has shape {list(given)}; it must be the last axes of {list(shape[:-1])}")
        definition.mask_count = math.prod(given)
    arrays = loan.allocate(layout, output, out)
    alone = {}
    if per_checker:
        wanted = checker_bits(per_checker)
        for name in (name for bit, name in enumerate(CHECKERS) if wanted >> bit & 1):
            own = LwOutput.from_buffer_copy(blank_output)
            alone[name] = loan.allocate(layout, own, NONE_GIVEN)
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
        arrays, alone = _bind(runner, world, loan, omit, NONE_GIVEN, **inputs)
        runner.run(function, world, loan, activation, weight, max_distance)
        if loan.gpu != HOST and not loan.framework.graphs_hold_results:
            runner.keep_if_captured(loan)
    finally:
        world._runners.idle[loan.stream].append(runner)
    smooth = function is not _COLLIDE
    result = Result(**loan.finish(arrays, smooth))
    if alone:
        result.checkers = {name: Result(**loan.finish(own, smooth)) for name, own in alone.items()}
    return result


class Buffer(BoundBuffer):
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
        out: Mapping[str, Array] = NONE_GIVEN,
        **inputs: Unpack[Inputs],
    ) -> None:
        from ._world import World  # which imports this module

        expect("world", world, World)
        self._world = world
        super().__init__("lw_buffer", LwQueryDef)
        self.bind(spheres, gradient=gradient, out=out, **inputs)

    def bind(
        self, spheres: Array, *, gradient: bool = True, out: Mapping[str, Array] = NONE_GIVEN, **inputs: Unpack[Inputs]
    ) -> None:
        """Binds other arrays or another shape."""
        loan = Loan(self._world.device, "spheres", spheres)
        loan.check_bindable()
        omit = 0 if gradient else OMIT_GRADIENT
        with self._lock, no_fork():
            self._arrays, self._alone = _bind(self._runner, self._world, loan, omit, out, **inputs)
            self._adopt(loan)

    def distance(self, world: World | None = None, *, max_distance: float = math.inf) -> Result:
        """As World.distance. `world` defaults to the one that the buffer was made with."""
        return self._query(world, lib.lw_query_distance, _WRITES["distance"], 0.0, 1.0, max_distance)

    def cost(self, world: World | None = None, *, activation: float = 0.0, weight: float = 1.0) -> Result:
        """As World.cost. `world` defaults to the one that the buffer was made with."""
        return self._query(world, lib.lw_query_cost, _WRITES["cost"], activation, weight, math.inf)

    def collide(self, world: World | None = None, *, activation: float = 0.0) -> Result:
        """As World.collide. `world` defaults to the one that the buffer was made with."""
        return self._query(world, lib.lw_query_collide, _WRITES["collide"], activation, 1.0, math.inf)

    def _query(self, world: World | None, function: Any, writes: frozenset[str], *numbers: float) -> Result:
        with self._lock:
            loan = self._loan
            loan.renew()
            self._runner.run(function, self._world if world is None else world, loan, *numbers)
            if loan.gpu != HOST:
                self._after_query_on_gpu()
            result = Result(**loan.finish_bound(self._arrays, writes))
            if self._alone:
                result.checkers = {name: Result(**loan.finish_bound(own, writes)) for name, own in self._alone.items()}
        return result
