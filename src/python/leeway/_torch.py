"""The queries as an operator of PyTorch, torch.ops.leeway.query. Imported when PyTorch first transforms one.

The operator has rules for shapes, autograd and vmap. torch.func cannot use an operator's rule for autograd, so the
queries reach the same derivatives through _Differentiated, which also refuses those that do not exist.
"""

from __future__ import annotations

import functools
import json
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from ._arrays import Array, conversion
from ._compiled import BY_KEY
from ._derivatives import can_vary, linearised, needed_later, pulled_back, refusal, smoothness
from ._errors import ArgumentError
from ._frameworks import dynamo_is_tracing, framework_of
from ._inputs import INPUTS
from ._placeholders import check_shapes
from ._queries import QUERIES, Numbers, Query
from ._torch_results import ReadableTensor
from ._traced import Arrays, Call, Operations, Options, entry_count, folded, plain_numbers, prefixes, split

if TYPE_CHECKING:
    from ._robot import Robot

_functorch: Any = torch._C._functorch
_FRAMEWORK = framework_of(torch.empty(0))

# ---- The operator. `call` is JSON, and `world` is a key, so that a new world needs no new compilation. ----

_library = torch.library.Library("leeway", "DEF")  # type: ignore[no-untyped-call]
torch.library.define(
    "leeway::query",
    "(Tensor[] arrays, SymInt world, str call) -> Tensor[]",
    lib=_library,
    tags=(torch.Tag.pt2_compliant_tag,),
)


def _written(call: Call) -> str:
    robot = None if call.robot is None else call.robot._key
    return json.dumps([call.query.name, robot, call.names, call.numbers, call.options, call.inputs])


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


@functools.lru_cache(maxsize=256)
def _parsed(text: str) -> Any:
    return _tuples(json.loads(text))


def _subject(key: int | str | None) -> Any:
    subject = BY_KEY.get(key) if key else None
    if key and subject is None:
        raise ArgumentError("the world or the robot of this graph is gone; keep it for as long as the graph is used")
    return subject


def _read(text: str, world: Any) -> Call:
    name, robot, *rest = _parsed(text)
    return Call(QUERIES[name], _subject(robot), world, *rest)


def _shapes(arrays: Arrays) -> dict[str, tuple[int, ...]]:
    return {name: tuple(array.shape) for name, array in arrays.items()}


def _evaluated(call: Call, arrays: Arrays) -> Arrays:
    world = _subject(call.world)
    with torch.no_grad():
        found, loan = call.evaluate(world, arrays)
    if world is not None and loan.is_captured():
        world._is_replayed = True  # by a graph that torch.compile may have made without the caller's knowledge
    return found


def _kernel(tensors: list[Tensor], world: int, text: str) -> list[Tensor]:
    call = _read(text, world)
    arrays = dict(zip(call.inputs, tensors, strict=True))
    found = _evaluated(call, arrays)
    return [found[name] for name, _, _ in call.layout(_shapes(arrays))]


def _empty_results(tensors: list[Tensor], world: int, text: str) -> list[Tensor]:
    call = _read(text, world)
    layout = call.layout(_shapes(dict(zip(call.inputs, tensors, strict=True))))
    return [tensors[0].new_empty(shape, dtype=getattr(torch, dtype)) for _, shape, dtype in layout]


def _mapped(info: Any, axes: Any, tensors: list[Tensor], world: int, text: str) -> tuple[list[Tensor], list[int]]:
    call = _read(text, world)
    given = list(zip(call.inputs, tensors, axes[0], strict=True))
    arrays = {name: tensor if axis is None else tensor.movedim(axis, 0) for name, tensor, axis in given}
    mapped = [name for name, _, axis in given if axis is not None]
    found = folded(OPERATIONS, call, arrays, mapped)
    if found is None:
        each = [
            OPERATIONS.run(call, arrays | {name: arrays[name][i] for name in mapped}) for i in range(info.batch_size)
        ]
        found = {name: torch.stack([one[name] for one in each]) for name in each[0]}
    return list(found.values()), [0] * len(found)


def _keep_for_operator(ctx: Any, inputs: tuple[list[Tensor], int, str], output: list[Tensor]) -> None:
    """The operator's own results may lack what the derivatives need, so this asks again."""
    tensors, world, text = inputs
    call = _read(text, world)
    arrays = dict(zip(call.inputs, tensors, strict=True))
    record = _Record(call, [name for name, tensor in arrays.items() if tensor.requires_grad])
    with torch.no_grad():
        record.keep(ctx, arrays, linearised(OPERATIONS, call, arrays, record.varied))
    layout = call.layout(_shapes(arrays))
    record.results = [name for name, _, _ in layout]
    rough = [
        one for one, (name, _, dtype) in zip(output, layout, strict=True) if smoothness(call, name, dtype) != "smooth"
    ]
    ctx.mark_non_differentiable(*rough)


def _backward_of_operator(ctx: Any, weights: list[Tensor | None]) -> tuple[list[Tensor | None], None, None]:
    if torch.is_grad_enabled():
        raise ArgumentError(refusal("gradient"))
    return ctx.record.backward(ctx, weights), None, None


torch.library.impl("leeway::query", "default", _kernel, lib=_library)
torch.library.register_fake("leeway::query", _empty_results, lib=_library)
torch.library.register_vmap("leeway::query", _mapped, lib=_library)
torch.library.register_autograd("leeway::query", _backward_of_operator, setup_context=_keep_for_operator, lib=_library)

# ---- A compiled backward pass has weights for every result, with zeros for those that were not used. ----

torch.library.define("leeway::refuse", "(Tensor weights, str why) -> Tensor", lib=_library)


def _refuse(weights: Tensor, why: str) -> Tensor:
    """Zero, if all the weights are. A CUDA graph cannot raise, so there the answer is otherwise NaN."""
    used = weights.any()
    if not (weights.is_cuda and torch.cuda.is_current_stream_capturing()) and used:
        raise ArgumentError(why)
    return torch.where(used, torch.nan, weights.new_zeros(()))


torch.library.impl("leeway::refuse", "default", _refuse, lib=_library)
torch.library.register_fake("leeway::refuse", lambda weights, why: weights.new_empty(()), lib=_library)
torch.library.register_vmap(
    "leeway::refuse", lambda info, axes, weights, why: (torch.ops.leeway.refuse(weights, why), None), lib=_library
)


class _Operations(Operations):
    xp = torch

    def __init__(self) -> None:
        self._sphere_links: weakref.WeakKeyDictionary[Robot, dict[Any, Tensor]] = weakref.WeakKeyDictionary()

    def run(self, call: Call, arrays: Arrays) -> Arrays:
        results = torch.ops.leeway.query([arrays[name] for name in call.inputs], call.world, _written(call))
        return {name: one for (name, _, _), one in zip(call.layout(_shapes(arrays)), results, strict=True)}

    def count_up(self, count: int, like: Array) -> Array:
        return torch.arange(count, device=like.device)

    def sphere_links(self, robot: Robot, like: Array) -> Array:
        """Kept from the first use, since a CUDA graph cannot capture the copy."""
        if torch._C._len_torch_dispatch_stack():  # it is being traced
            return torch.tensor(robot.sphere_links.tolist(), dtype=torch.long, device=like.device)
        kept = self._sphere_links.setdefault(robot, {})
        if like.device not in kept:
            with torch._C._DisableFuncTorch():
                kept[like.device] = torch.tensor(robot.sphere_links, dtype=torch.long, device=like.device)
        return kept[like.device]

    def add_at(self, values: Array, places: Array, count: int, axis: int) -> Array:
        return values.new_zeros((*values.shape[:axis], count, *values.shape[axis + 1 :])).index_add(
            axis, places, values
        )


class _PlainOperations(_Operations):
    """For autograd alone, which has no use for the dispatcher's few microseconds."""

    def run(self, call: Call, arrays: Arrays) -> Arrays:
        return call.evaluate(_subject(call.world), arrays)[0]


OPERATIONS, _PLAIN_OPERATIONS = _Operations(), _PlainOperations()

# ---- Derivatives ----


@dataclass
class _Record:
    """What a backward pass needs beside tensors."""

    call: Call
    varied: Sequence[str]
    results: Sequence[str] = ()
    kept: Sequence[str] = ()

    def keep(self, ctx: Any, arrays: Arrays, found: Arrays) -> None:
        self.kept = [name for name in found if needed_later(self.call, name, self.varied)]
        ctx.record = self
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(*arrays.values(), *(found[name] for name in self.kept))

    def backward(self, ctx: Any, given: Sequence[Tensor | None], refuses: bool = False) -> list[Tensor | None]:
        call, saved = self.call, ctx.saved_tensors
        arrays = dict(zip(call.inputs, saved, strict=False))
        found = dict(zip(self.kept, saved[len(arrays) :], strict=True))
        weights, refused = {}, []
        for name, weight in zip(self.results, given, strict=True):
            kind = "stepped" if weight is None else smoothness(call, name, str(weight.dtype).removeprefix("torch."))
            if kind == "smooth":
                weights[name] = weight
            elif kind == "unknown" and refuses:
                refused.append(torch.ops.leeway.refuse(weight.detach(), refusal(name)))  # type: ignore[union-attr]
        sums = pulled_back(OPERATIONS, call, arrays, found, weights, self.varied)
        for name in self.varied:
            sums[name] = sum(refused, sums[name] if name in sums else torch.zeros_like(arrays[name]))
        return [sums.get(name) for name in call.inputs]


class _Differentiated(torch.autograd.Function):
    """It returns all that its backward pass reads, so a second derivative comes back to it, and is refused."""

    generate_vmap_rule = True

    @staticmethod
    def forward(record: _Record, *tensors: Tensor) -> tuple[Tensor, ...]:
        found = linearised(OPERATIONS, record.call, dict(zip(record.call.inputs, tensors, strict=True)), record.varied)
        record.results = list(found)
        return tuple(found.values())

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
        record, *tensors = inputs
        arrays = dict(zip(record.call.inputs, tensors, strict=True))
        record.keep(ctx, arrays, dict(zip(record.results, output, strict=True)))

    @staticmethod
    def backward(ctx: Any, *weights: Tensor | None) -> tuple[Tensor | None, ...]:
        return None, *ctx.record.backward(ctx, weights, refuses=True)

    @staticmethod
    def jvp(ctx: Any, *tangents: Tensor | None) -> Any:
        raise ArgumentError("leeway has no forward mode in PyTorch; use torch.func.jacrev or vjp")


class _PlainlyDifferentiated(torch.autograd.Function):
    """The same for autograd alone. Without `setup_context`, PyTorch spends a fraction of the time on each call."""

    @staticmethod
    def forward(ctx: Any, record: _Record, *tensors: Tensor) -> tuple[Tensor, ...]:
        arrays = dict(zip(record.call.inputs, tensors, strict=True))
        found = linearised(_PLAIN_OPERATIONS, record.call, arrays, record.varied)
        record.results = list(found)
        record.keep(ctx, arrays, found)
        return tuple(found.values())

    backward = staticmethod(_Differentiated.backward)


def _is_varied(tensor: Tensor) -> bool:
    """At any level of torch.func's transforms."""
    while not tensor.requires_grad and _functorch.is_functorch_wrapped_tensor(tensor):
        tensor = _functorch.get_unwrapped(tensor)
    return tensor.requires_grad


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def _results(
    query: str,
    robot: str | None,
    world: int,
    names: tuple[str, ...],
    numbers: Numbers,
    options: Options,
    inputs: tuple[str, ...],
    *tensors: Tensor,
) -> tuple[Tensor | None, ...]:
    """Dynamo puts this in its graph whole, and the back end traces it. None stands for a result that does not exist."""
    numbers = tuple(map(float, numbers))  # type: ignore[assignment]
    options = tuple((name, value if isinstance(value, tuple) else int(value)) for name, value in options)
    call, arrays = (
        Call(QUERIES[query], _subject(robot), world, names, numbers, options, inputs),
        dict(zip(inputs, tensors, strict=True)),
    )
    transforming = _FRAMEWORK.is_transforming()
    if transforming and not isinstance(world, torch.SymInt):
        check_shapes(replace(call, world=_subject(world)), _shapes(arrays))
    varied = [name for name in inputs if can_vary(name) and torch.is_grad_enabled() and _is_varied(arrays[name])]
    if varied or torch.autograd.forward_ad._current_level >= 0:
        record = _Record(call, varied)
        results = (_Differentiated if transforming else _PlainlyDifferentiated).apply(record, *tensors)
        found = {
            name: one.detach() if one.requires_grad and smoothness(call, name, "float32") == "stepped" else one
            for name, one in zip(record.results, results, strict=True)
        }
    else:
        found = OPERATIONS.run(call, arrays)
    return tuple(found.get(prefix + name) for prefix in prefixes(options) for name in names)


# ---- From a query's arguments. Dynamo traces all this. ----


def _tensor(name: str, array: Array, device: torch.device) -> Tensor:
    """Whole numbers are left for the operator to convert, which can check their range."""
    dtypes = INPUTS[name].dtypes
    if not isinstance(array, Tensor):
        array = _from_list(array, device) if isinstance(array, (list, tuple)) else _from_host(array).to(device)
        array = array if array.numel() or can_vary(name) else array.int()
    if array.dtype != torch.float32 and can_vary(name):
        conversion(name, str(array.dtype).removeprefix("torch."), dtypes)
        return array.float()  # type: ignore[no-any-return]
    return array  # type: ignore[no-any-return]


def _has_tensor(items: Any) -> bool:
    return any(_has_tensor(item) for item in items) if isinstance(items, (list, tuple)) else isinstance(items, Tensor)


def _from_list(items: Any, device: torch.device) -> Tensor:
    """torch.tensor would drop the gradients of tensors in the list."""
    if isinstance(items, Tensor):
        return items
    return (
        torch.stack([_from_list(item, device) for item in items])
        if _has_tensor(items)
        else torch.tensor(items, device=device)
    )


def _from_host(array: Array) -> Tensor:
    """A copy, since PyTorch takes neither read-only arrays nor negative strides."""
    return torch.from_numpy(array.copy()) if isinstance(array, np.ndarray) else torch.from_dlpack(array)  # type: ignore[attr-defined]


def results_of(
    query: Query[Any],
    owner: Any,
    world: Any,
    rows: Array,
    names: tuple[str, ...],
    numbers: Numbers,
    inputs: Mapping[str, Any],
) -> Arrays:
    arrays, options = split(query, owner, world, rows, inputs)
    devices = [array.device for array in arrays.values() if isinstance(array, Tensor)]
    device = devices[0] if devices else torch.device("cpu")
    tensors: list[Tensor] = []
    for name, array in arrays.items():
        if name == "dt" and isinstance(array, (int, float, Real)):
            array = torch.full(
                (entry_count(query, tensors[0].shape),), float(array), dtype=torch.float32, device=device
            )
        tensors.append(_tensor(name, array, device))
    robot, key = None if owner is world else owner._key, world._key if query.needs_world else 0
    results = _results(query.name, robot, key, names, plain_numbers(query, numbers), options, tuple(arrays), *tensors)
    keys = [prefix + name for prefix in prefixes(options) for name in names]
    found = {key: one if devices else one.numpy() for key, one in zip(keys, results) if one is not None}  # noqa: B905
    if dynamo_is_tracing() or _FRAMEWORK.is_transforming():
        return found
    readable = [key for key, one in found.items() if one.requires_grad and key.rpartition(".")[2] != "value"]
    return found | {key: found[key].as_subclass(ReadableTensor) for key in readable}
