"""Binds a query to arrays that have no memory yet. That checks their shapes, and shows where their addresses go."""

from __future__ import annotations

import ctypes
from ctypes import addressof
from dataclasses import dataclass
from typing import Any

from ._arrays import Loan
from ._dlpack import HOST, View
from ._frameworks import BY_TYPE, Framework, Layout
from ._inputs import INPUTS
from ._queries import NONE_GIVEN
from ._runner import Runner
from ._traced import Call, Shapes

FIRST_ADDRESS = 1 << 62  # no real memory is here


@dataclass
class _Placeholder:
    address: int
    shape: tuple[int, ...]
    dtype: str
    gpu: int
    outputs: list[Any]  # the structs that point to results; shared by the arrays of a call


class _Placeholders(Framework):
    def stream(self, name: str, array: Any) -> int:
        return 0

    def view(self, name: str, array: Any, stream: int | None) -> View:
        return array.address, array.shape, array.dtype, True, array.gpu, array

    def allocate(self, layout: Layout, like: Any, output: Any) -> dict[str, Any]:
        like.outputs.append(output)
        return {name: (output, name) for name, _, _ in layout}


BY_TYPE[_Placeholder] = _Placeholders()


class _Recorder(Runner):
    def bind(self, owner: int, definition: Any) -> None:
        self.definition = definition


def bound_structs(call: Call, shapes: Shapes, gpu: int = HOST) -> list[ctypes.Structure]:
    """The definition of the call's buffer, its options, and the structs that those point to.

    Array i is at FIRST_ADDRESS + i, counting through the inputs and then the results.
    """
    outputs: list[Any] = []
    arrays = {
        name: _Placeholder(FIRST_ADDRESS + i, tuple(shapes[name]), INPUTS[name].dtypes[0], gpu, outputs)
        for i, name in enumerate(call.inputs)
    }
    family, owner = call.query.family, call.owner
    loan, recorder = Loan(owner.device, family.rows, arrays[family.rows]), _Recorder(*owner._runners.kind)
    fields = family.bind(recorder, owner, loan, call.query, call.names, NONE_GIVEN, **call.keywords(arrays))
    recorder.set_options(call.query, call.numbers)
    for i, (name, _, _) in enumerate(call.layout(shapes), len(arrays)):
        output, field = fields[name]
        setattr(output, field, FIRST_ADDRESS + i)
    others = {addressof(one): one for one in (*outputs, *loan.kept) if isinstance(one, ctypes.Structure)}
    return [recorder.definition, recorder.options, *others.values()]


def check_shapes(call: Call, shapes: Shapes) -> None:
    """Raises what the query would, before a transform trips over the mistake. Symbols wait until the query runs."""
    if all(type(length) is int for shape in shapes.values() for length in shape):
        bound_structs(call, shapes)
