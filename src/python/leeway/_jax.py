"""The queries as a primitive of JAX, with rules for vmap and derivatives. Imported when JAX first transforms one."""

# mypy: allow-untyped-calls

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from ._arrays import Array, conversion
from ._calls import converted
from ._derivatives import can_vary, linearised, pulled_back, refusal, smoothness
from ._errors import ArgumentError
from ._frameworks import Jax
from ._inputs import INPUTS
from ._placeholders import check_shapes
from ._queries import Numbers, Query
from ._results import Result, RobotResult
from ._traced import Arrays, Call, Operations, entry_count, folded, plain_numbers, split
from ._xla import lowered

if TYPE_CHECKING:
    from ._robot import Robot

_FRAMEWORK = Jax()
_query = Primitive("leeway_query")
_query.multiple_results = True


def _named(call: Call, arrays: Sequence[Any]) -> Arrays:
    return dict(zip(call.inputs, arrays, strict=True))


def _shapes(arrays: Arrays) -> dict[str, tuple[int, ...]]:
    return {name: tuple(array.shape) for name, array in arrays.items()}


@dataclasses.dataclass
class _Operations(Operations):
    in_derivative: bool  # whether the queries are part of a derivative, which therefore has none of its own
    xp = jnp

    def run(self, call: Call, arrays: Arrays) -> Arrays:
        results = _query.bind(*(arrays[name] for name in call.inputs), call=call, in_derivative=self.in_derivative)
        return {name: one for (name, _, _), one in zip(call.layout(_shapes(arrays)), results, strict=True)}

    def count_up(self, count: int, like: Array) -> Array:
        return jnp.arange(count, dtype=np.int32)

    def sphere_links(self, robot: Robot, like: Array) -> Array:
        return robot.sphere_links

    def add_at(self, values: Array, places: Array, count: int, axis: int) -> Array:
        zeros = jnp.zeros((*values.shape[:axis], count, *values.shape[axis + 1 :]), values.dtype)
        return zeros.at[(*[slice(None)] * axis, places)].add(values)


def _evaluated(*given: Any, call: Call, in_derivative: bool) -> list[Any]:
    """Outside a compiled function, nothing needs compiling."""
    arrays = _named(call, [jnp.asarray(array) for array in given])
    found, _ = call.evaluate(call.world, arrays)
    return [found[name] for name, _, _ in call.layout(_shapes(arrays))]


def _result_types(*given: Any, call: Call, in_derivative: bool) -> list[Any]:
    layout = call.layout(_shapes(_named(call, given)))
    rows, whole = given[0], given[0].sharding.update(spec=jax.sharding.PartitionSpec())
    return [
        rows.update(shape=shape, dtype=np.dtype(dtype), weak_type=False, sharding=whole) for _, shape, dtype in layout
    ]


def _mapped(given: Sequence[Any], axes: Sequence[Any], *, call: Call, in_derivative: bool) -> Any:
    ops, arrays = _Operations(in_derivative), _named(call, given)
    mapped = {
        name: jnp.moveaxis(arrays[name], axis, 0) for name, axis in _named(call, axes).items() if axis is not None
    }
    found = folded(ops, call, arrays | mapped, list(mapped))
    if found is None:
        results = jax.lax.map(lambda one: list(ops.run(call, arrays | one).values()), mapped)
    else:
        results = list(found.values())
    return results, [0] * len(results)


# The tangent of a result that has no derivative. Reverse mode raises if it is used. Forward mode works out the tangents
# of all results, used or not, so there it is NaN.
_unknown = Primitive("leeway_unknown")


def _refuse(weight: Any, _: Any, *, name: str) -> Any:
    raise ArgumentError(refusal(name))


def _not_a_number(tangent: Any, *, name: str) -> Any:
    return jnp.full_like(tangent, jnp.nan)


_unknown.def_impl(_not_a_number)
_unknown.def_abstract_eval(lambda tangent, name: tangent)
ad.deflinear2(_unknown, _refuse)
batching.defvectorized(_unknown)
mlir.register_lowering(_unknown, mlir.lower_fun(_not_a_number, multiple_results=False))


def _with_tangents(given: Sequence[Any], given_tangents: Sequence[Any], *, call: Call, in_derivative: bool) -> Any:
    if in_derivative:
        raise ArgumentError("leeway has no second derivatives; use jax.lax.stop_gradient on the query's inputs")
    ops, arrays = _Operations(True), _named(call, [jnp.asarray(array) for array in given])
    tangents = {name: one for name, one in _named(call, given_tangents).items() if type(one) is not ad.Zero}
    tangents = {name: one for name, one in tangents.items() if can_vary(name)}
    found = linearised(ops, call, arrays, tangents)
    kinds = {name: smoothness(call, name, dtype) for name, _, dtype in call.layout(_shapes(arrays))}

    def pull_back(weights: Arrays) -> Arrays:
        sums = pulled_back(ops, call, arrays, found, weights, tangents)
        return {name: sums[name] if name in sums else jnp.zeros_like(arrays[name]) for name in tangents}

    smooth = {name: found[name] for name, kind in kinds.items() if kind == "smooth"}
    pushed: Arrays = jax.linear_transpose(pull_back, smooth)(tangents)[0] if smooth and tangents else {}
    for name in (name for name, kind in kinds.items() if kind == "unknown" and tangents):
        unknown = _unknown.bind(sum(one.sum() for one in tangents.values()), name=name)
        pushed[name] = jnp.broadcast_to(unknown, found[name].shape)
    results = [found[name] for name in kinds]
    zeros = [ad.Zero(jax.typeof(one).to_tangent_aval()) for one in results]
    return results, [pushed.get(name, zero) for name, zero in zip(kinds, zeros, strict=True)]


_query.def_impl(_evaluated)
_query.def_abstract_eval(_result_types)
batching.primitive_batchers[_query] = _mapped
ad.primitive_jvps[_query] = _with_tangents
for _platform in "cpu", "cuda":
    mlir.register_lowering(_query, lowered(_platform), platform=_platform)

for _kind in Result, RobotResult:  # so that a transformed function can return them
    jax.tree_util.register_dataclass(_kind, [field.name for field in dataclasses.fields(_kind)], [])


def _array(name: str, array: Array) -> Array:
    dtypes = INPUTS[name].dtypes
    if not isinstance(array, jax.Array):  # checked here, since JAX would wrap a large number round
        is_list = isinstance(array, list | tuple)
        if is_list and any(isinstance(leaf, jax.Array) for leaf in jax.tree.leaves(array)):
            return _array(name, jnp.array(array))
        return jnp.asarray(
            converted(name, array, dtypes[0] if is_list else conversion(name, np.asarray(array).dtype.name, dtypes))
        )
    dtype = conversion(name, array.dtype.name, dtypes)
    return array if dtype == array.dtype.name else _FRAMEWORK.cast(array, dtype)


def _varying_alike(arrays: Arrays) -> Arrays:
    """Under shard_map, the results differ between devices if any input does. The others' gradients are then summed."""
    kinds = {name: getattr(jax.typeof(array), "manual_axis_type", None) for name, array in arrays.items()}
    varying: dict[str, frozenset[Any]] = {name: kind.varying if kind else frozenset() for name, kind in kinds.items()}
    lacking = {name: tuple(frozenset().union(*varying.values()) - own) for name, own in varying.items()}
    return {
        name: jax.lax.pcast(one, lacking[name], to="varying") if lacking[name] else one for name, one in arrays.items()
    }


def results_of(
    query: Query[Any],
    owner: Any,
    world: Any,
    rows: Array,
    names: tuple[str, ...],
    numbers: Numbers,
    inputs: Mapping[str, Any],
) -> Arrays:
    given, options = split(query, owner, world, rows, inputs)
    arrays: Arrays = {}
    for name, array in given.items():
        if name == "dt" and isinstance(array, Real):
            array = [array] * entry_count(query, arrays[query.family.rows].shape)
        arrays[name] = _array(name, array)
    call = Call(
        query, None if owner is world else owner, world, names, plain_numbers(query, numbers), options, tuple(arrays)
    )
    check_shapes(call, _shapes(arrays))
    return _Operations(False).run(call, _varying_alike(arrays))
