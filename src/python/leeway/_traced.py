"""A query as PyTorch's operator and JAX's primitive take it: a flat list of arrays, and a Call for all the rest.

Dynamo traces `split` and `plain_numbers`, so they must stay plain Python.
"""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ._arrays import Array, Loan
from ._calls import wants_gradient
from ._errors import ArgumentError
from ._frameworks import Layout, dynamo_is_tracing
from ._inputs import INPUTS
from ._outputs import layout_of
from ._queries import NONE_GIVEN, Numbers, Query, evaluate
from ._robot_binding import Attachments, Goals, goal_links

if TYPE_CHECKING:
    from ._robot import Robot

Arrays = dict[str, Array]
Options = tuple[tuple[str, Any], ...]
Shapes = Mapping[str, Sequence[int]]


class Operations:
    """What the shared rules for derivatives and batches need of a framework."""

    xp: Any  # the module with its functions on arrays

    def run(self, call: Call, arrays: Arrays) -> Arrays:
        """The query, as one operation of the framework."""
        raise NotImplementedError

    def count_up(self, count: int, like: Array) -> Array:
        raise NotImplementedError

    def sphere_links(self, robot: Robot, like: Array) -> Array:
        raise NotImplementedError

    def add_at(self, values: Array, places: Array, count: int, axis: int) -> Array:
        """Adds up the slices of `values` along an axis into `count` slices, each at its place."""
        raise NotImplementedError


@dataclass(frozen=True, repr=False)
class Call:
    query: Query[Any]
    robot: Any  # None for spheres
    world: Any  # None if the query needs none. PyTorch traces a world's key in its place
    names: tuple[str, ...]  # of the results that are asked for
    numbers: Numbers
    options: Options  # the keywords that are not arrays
    inputs: tuple[str, ...]  # the names of the arrays, starting with the rows

    def __repr__(self) -> str:
        return self.query.name

    @property
    def owner(self) -> Any:
        return self.world if self.robot is None else self.robot

    def option(self, name: str, default: Any = None) -> Any:
        return dict(self.options).get(name, default)

    def asking(self, *names: str) -> Call:
        """The same call with more results."""
        names = tuple(dict.fromkeys(self.names + names))
        return Call(self.query, self.robot, self.world, names, self.numbers, self.options, self.inputs)

    def leading(self, rows_shape: Sequence[int]) -> tuple[int, ...]:
        return tuple(rows_shape[: -self.query.row_axes])

    def layout(self, shapes: Shapes) -> Layout:
        """The results, in the order in which the operation returns them. The lengths may be symbols."""
        counts = dict(() if self.robot is None else self.robot._counts, contacts=self.option("contact_capacity", 0))
        if 0 not in (held := shapes.get("attachments.spheres", (0,)))[:2] and len(held) == 3:
            counts["held"] = held[1]
        leading = self.leading(shapes[self.inputs[0]])
        own = layout_of(self.query.family.outputs, self.names, leading, self.option("swept", False), counts)
        return tuple((prefix + name, *rest) for prefix in prefixes(self.options) for name, *rest in own)  # type: ignore[misc]

    def keywords(self, arrays: Arrays) -> dict[str, Any]:
        """The inverse of `split`."""
        found = dict(self.options)
        parts: dict[str, Arrays] = {"attachments": {}, "goals": {}}
        for name in self.inputs[1:]:
            whole, _, field = name.rpartition(".")
            parts.get(whole, found)[field] = arrays[name]
        for whole, kind in ("attachments", Attachments), ("goals", Goals):
            if parts[whole]:
                found[whole] = kind(**parts[whole])
        return found

    def evaluate(self, world: Any, arrays: Arrays) -> tuple[Arrays, Loan]:
        """For arrays that have memory, in the world itself rather than its key."""
        owner, rows = world if self.robot is None else self.robot, self.inputs[0]
        loan = Loan(owner.device, rows, arrays[rows])
        keywords = self.keywords(arrays) if self.options or len(arrays) > 1 else NONE_GIVEN
        return loan.finish(evaluate(self.query, owner, world, loan, self.names, self.numbers, keywords)), loan


def prefixes(options: Options) -> list[str]:
    """Of the names of the combined results, and of each checker's own."""
    return ["", *[f"{checker}." for name, value in options if name == "per_checker" for checker in value]]


def _plain(name: str, number: Any) -> float:
    if isinstance(number, (int, float)):
        return number
    if not dynamo_is_tracing() and not wants_gradient(number):
        with contextlib.suppress(TypeError, RuntimeError):  # it is being traced
            return float(number)
    raise ArgumentError(f"{name} must be a plain number: it is compiled in, and cannot have a gradient")


def plain_numbers(query: Query[Any], numbers: Numbers) -> Numbers:
    return tuple([_plain(name, numbers[i]) for i, name in enumerate(query.number_names)])  # type: ignore[return-value]


def split(query: Query[Any], owner: Any, world: Any, rows: Array, inputs: Mapping[str, Any]) -> tuple[Arrays, Options]:
    """Parts a query's keywords into arrays, by their names in INPUTS, and options that can be hashed."""
    if query.needs_world and not hasattr(world, "_running"):
        raise ArgumentError(f"world must be a leeway.World, not {type(world).__name__}")
    arrays, options = {query.family.rows: rows}, []
    for name, value in inputs.items():
        if value is None:
            continue
        if name == "attachments":
            arrays |= {"attachments.spheres": value.spheres, "attachments.links": value.links}
            arrays["attachments.may_touch"] = value.may_touch
        elif name == "goals":
            arrays |= {"goals.poses": value.poses, "goals.links": goal_links(owner, value)}
            arrays["goals.weights"] = value.weights
        elif name in INPUTS:
            arrays[name] = value
        elif name in ("checkers", "per_checker"):
            options.append((name, (value,) if isinstance(value, str) else tuple(sorted(set(value)))))
        else:
            options.append((name, value))
    return {name: array for name, array in arrays.items() if array is not None}, tuple(options)


def folded(ops: Operations, call: Call, arrays: Arrays, mapped: Sequence[str]) -> Arrays | None:
    """The rule for vmap: one query of a larger batch. The arrays that `mapped` names have an extra first axis.

    Returns None if they differ in something that belongs to an environment, which takes a query for each slice.
    """
    if any(INPUTS[name].along == "other" and name != "goals.poses" for name in mapped):
        return None
    xp, rows, size = ops.xp, call.inputs[0], arrays[mapped[0]].shape[0]
    leading = call.leading(arrays[rows].shape[1 if rows in mapped else 0 :])
    entries = leading[0] if leading else 1
    arrays = dict(arrays)
    if "goals.poses" in mapped:
        poses = arrays["goals.poses"]
        count, starts = poses.shape[1], ops.count_up(size, poses)[:, None]
        given = arrays.get("goal_idx", xp.zeros_like(ops.count_up(entries, poses)))
        arrays["goal_idx"] = xp.where((given >= 0) & (given < count), given + count * starts, -1)
        arrays["goals.poses"], mapped = poses.reshape(size * count, *poses.shape[2:]), [*mapped, "goal_idx"]

    for name, array in arrays.items():
        shape = tuple(array.shape[1 if name in mapped else 0 :])
        if name == rows:
            whole = shape
        elif INPUTS[name].along == "entries":
            whole = shape if leading else ()
            array = array.reshape(size, *whole) if name in mapped else array
        elif INPUTS[name].along == "mask":
            whole = leading if call.robot is None else (*leading, shape[-1])
            if name not in mapped and 0 < len(shape) < len(whole) + (not leading):
                continue  # it repeats along the batch anyway
            array = array.reshape(size, *[1] * (len(whole) - len(shape)), *shape) if name in mapped else array
        else:
            continue
        tail = whole[1:] if leading else whole
        arrays[name] = xp.broadcast_to(array, (size, *whole)).reshape(size * entries, *tail)

    found = ops.run(replace(call, inputs=tuple(arrays)), arrays)
    axes = max(len(leading), 1)
    return {name: array.reshape((size, *leading, *array.shape[axes:])) for name, array in found.items()}


def entry_count(query: Query[Any], rows_shape: Sequence[int]) -> int:
    return rows_shape[0] if len(rows_shape) > query.row_axes else 1
