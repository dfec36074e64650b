"""Spheres against a world: one-shot queries, and buffers that are bound once."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from ctypes import addressof
from typing import TYPE_CHECKING, Any

from ._arrays import Array, Loan
from ._batch import CHECKERS, BoundBuffer, Checker, Selection, checked_capacity, checker_bits, lend_mask, lend_selection
from ._calls import define, expect
from ._dlpack import HOST
from ._errors import ArgumentError
from ._frameworks import Layout
from ._names import Asked
from ._outputs import SPHERE_OUTPUTS, always_listed, layout_of
from ._queries import NONE_GIVEN, Family, Query
from ._results import Result
from ._runner import Runner
from ._structs import LwBufferDef, LwOutput, LwQueryDef

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._world import World

_OMIT_BITS = {"gradient": 1, "obstacle": 2}  # LwOmit
_LISTED = always_listed(SPHERE_OUTPUTS)


class Inputs(Selection, total=False):
    per_checker: Sequence[Checker]  # whose own answers are wanted, in Result.checkers


@functools.lru_cache(maxsize=256)
def _plan(shape: tuple[int, ...], names: tuple[str, ...], swept: bool, capacity: int) -> tuple[bytes, bytes, Layout]:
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
    omit = sum(bit for name, bit in _OMIT_BITS.items() if name not in names)
    layout = layout_of(SPHERE_OUTPUTS, names, leading, swept, {"contacts": capacity})
    return bytes(definition), bytes(define(LwOutput, omit=omit, contact_capacity=capacity)), layout


def _bind(
    runner: Runner,
    world: World,
    loan: Loan,
    query: Query[Result],
    names: tuple[str, ...],
    out: Mapping[str, Array],
    /,
    swept: bool = False,
    sphere_mask: Array = None,
    per_checker: Sequence[Checker] = (),
    contact_capacity: int = 0,
    **selection: Any,
) -> dict[str, Array]:
    """Returns the arrays for the results that `names` lists. One checker's own have names such as "mesh.value"."""
    shape = loan.shape
    blank_definition, blank_output, layout = _plan(shape, names, swept, contact_capacity)
    definition, output = LwBufferDef.from_buffer_copy(blank_definition), LwOutput.from_buffer_copy(blank_output)
    definition.spheres, definition.out_buffer = loan.address, addressof(output)
    if loan.gpu != HOST:
        definition.memory = 1
    if selection:
        lend_selection(loan, definition, shape[0] if len(shape) > 1 else 1, **selection)
    if sphere_mask is not None:
        lend_mask(loan, definition, sphere_mask, shape[:-1])
    arrays = loan.allocate(layout, output, out)
    if per_checker:
        if query is CONTACTS:
            raise ArgumentError("contacts are not listed for each checker; leave out per_checker")
        wanted = checker_bits(per_checker)
        _, blank_output, layout = _plan(shape, tuple(name for name in names if name not in _LISTED), swept, 0)
        for name in (name for bit, name in enumerate(CHECKERS) if wanted >> bit & 1):
            own = LwOutput.from_buffer_copy(blank_output)
            arrays = arrays | {f"{name}.{key}": one for key, one in loan.allocate(layout, own, NONE_GIVEN).items()}
            setattr(definition, f"out_buffer_{name}", loan.point_to(own))
    runner.bind(world._handle, definition)
    return arrays


def _result(arrays: dict[str, Array], about: Asked) -> Result:
    if len(arrays) == 1 or "." not in next(reversed(arrays)):
        return Result(**arrays)._of(about)
    groups: dict[str, dict[str, Array]] = {}
    for name, array in arrays.items():
        checker, _, field = name.rpartition(".")
        groups.setdefault(checker, {})[field] = array
    result = _result(groups.pop(""), about)
    result.checkers = {checker: _result(own, about) for checker, own in groups.items()}
    return result


SPHERES = Family("spheres", SPHERE_OUTPUTS, _bind, _result, LwQueryDef)
DISTANCE, COST, COLLIDE = (Query(SPHERES, f"lw_query_{mode}") for mode in ("distance", "cost", "collide"))
CONTACTS = Query(SPHERES, "lw_query_contacts")
CONTACT_NAMES = ("value", *_LISTED)
# The results that they work out, without gradients and with them.
DISTANCE_NAMES = ("value", "obstacle"), ("value", "gradient", "gradient_next", "obstacle")
COST_NAMES = ("value",), ("value", "gradient", "gradient_next")


class Buffer(BoundBuffer[Result]):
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
        contact_capacity: int = 0,
        out: Mapping[str, Array] = NONE_GIVEN,
        **inputs: Unpack[Inputs],
    ) -> None:
        from ._world import World  # which imports this module

        expect("world", world, World)
        super().__init__(world, "lw_buffer", LwQueryDef)
        self.bind(spheres, gradient=gradient, contact_capacity=contact_capacity, out=out, **inputs)

    def bind(
        self,
        spheres: Array,
        *,
        gradient: bool = True,
        contact_capacity: int = 0,
        out: Mapping[str, Array] = NONE_GIVEN,
        **inputs: Unpack[Inputs],
    ) -> None:
        """Binds other arrays or another shape."""
        names: tuple[str, ...] = DISTANCE_NAMES[bool(gradient)]
        options = dict(inputs)
        if contact_capacity:
            names, options["contact_capacity"] = names + _LISTED, checked_capacity(contact_capacity)
        self._bind(DISTANCE, spheres, names, out, options)

    def distance(self, world: World | None = None, *, max_distance: float = math.inf) -> Result:
        """As World.distance. `world` defaults to the one that the buffer was made with."""
        return self._query(DISTANCE, self._owner if world is None else world, (0.0, 1.0, max_distance, 0.0, 0.0))

    def cost(self, world: World | None = None, *, activation: float = 0.0, weight: float = 1.0) -> Result:
        """As World.cost. `world` defaults to the one that the buffer was made with."""
        return self._query(COST, self._owner if world is None else world, (activation, weight, math.inf, 0.0, 0.0))

    def collide(self, world: World | None = None, *, activation: float = 0.0) -> Result:
        """As World.collide. `world` defaults to the one that the buffer was made with."""
        return self._query(COLLIDE, self._owner if world is None else world, (activation, 1.0, math.inf, 0.0, 0.0))

    def contacts(self, world: World | None = None, *, margin: float) -> Result:
        """As World.contacts. The buffer must be bound with a `contact_capacity`."""
        result = self._query(CONTACTS, self._owner if world is None else world, (0.0, 1.0, margin, 0.0, 0.0))
        result.checkers = None  # their arrays are for the other queries
        return result
