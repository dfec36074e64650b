"""The kinds of query, and the one way in which any of them is asked once.

A kind of query is a row: its function in the library, and its family's `bind`. With the tables of inputs (_inputs.py),
outputs (_outputs.py) and derivatives (_derivatives.py), that serves NumPy, PyTorch's operators and XLA's calls alike.
"""

from __future__ import annotations

import functools
import importlib
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ._arrays import Array, Loan
from ._calls import wants_gradient
from ._dlpack import HOST
from ._frameworks import BY_TYPE, NUMPY, TracedError, dynamo_is_tracing, framework_of
from ._library import lib
from ._names import Asked, asked
from ._outputs import Output, written_by

if TYPE_CHECKING:
    from ._world import World

R = TypeVar("R")  # Result or RobotResult
NONE_GIVEN: Mapping[str, Array] = {}
Numbers = tuple[float, float, float, float, float]  # as Query.number_names lists them
NO_NUMBERS = (0.0, 1.0, math.inf, 0.0, 0.001)

_WEIGHT_AND_MAX_DISTANCE_GIVEN = 3
_FLAGS = {"": 0, "_per_link_pair": 4, "_of_world": 8, "_of_self": 16}  # LwQueryFlag, by the variant that it makes


@dataclass(frozen=True, slots=True)
class Family(Generic[R]):
    """What the queries of spheres share, or those of robots. A family's owner is the world, or the robot."""

    rows: str  # the name of the first input
    outputs: Sequence[Output]
    bind: Callable[..., dict[str, Array]]  # (runner, owner, loan, query, names, out, **inputs); returns the results
    result: Callable[[dict[str, Array], Asked], R]
    options: Any  # the struct for the numbers


class Query(Generic[R]):
    def __init__(
        self,
        family: Family[R],
        function: str,
        *,
        needs_world: bool = True,
        row_axes: int = 1,
        variant: str = "",
    ) -> None:
        self.family, self.function = family, getattr(lib, function)
        self.name = function.removeprefix("lw_") + variant
        self.mode = function.split("_", 2)[2]
        limit = "margin" if self.mode == "contacts" else "max_distance"
        self.number_names = ("activation", "weight", limit, "self_activation", "tolerance")
        self.needs_world, self.row_axes = needs_world, row_axes
        self.writes = written_by(family.outputs, self.mode)
        self.flags = _WEIGHT_AND_MAX_DISTANCE_GIVEN | _FLAGS[variant]
        QUERIES[self.name] = self


QUERIES: dict[str, Query[Any]] = {}


def evaluate(
    query: Query[R],
    owner: Any,
    world: World | None,
    loan: Loan,
    names: tuple[str, ...],
    numbers: Numbers,
    inputs: Mapping[str, Any],
) -> dict[str, Array]:
    """Works out the named results in new arrays, on one of the owner's idle runners."""
    runner = owner._runners.take(loan.stream)
    try:
        arrays = query.family.bind(runner, owner, loan, query, names, NONE_GIVEN, **inputs)
        runner.set_options(query, numbers)
        runner.run(query, world, loan)
        if loan.gpu != HOST and not loan.framework.graphs_hold_results:
            runner.keep_if_captured(loan)
    finally:
        owner._runners.idle[loan.stream].append(runner)
    return arrays


@functools.cache
def _operations(module: str) -> Any:
    return importlib.import_module(module, __package__)


def ask(
    query: Query[R],
    owner: Any,
    world: World | None,
    rows: Array,
    names: tuple[str, ...],
    numbers: Numbers,
    inputs: Mapping[str, Any],
) -> R:
    """A one-shot query. Where a framework traces or differentiates it, it becomes an operation of that framework."""
    if dynamo_is_tracing():
        from ._torch import results_of

        of_robot = (None if owner is world else owner, None, None, 0)  # the world's names may change between calls
        return query.family.result(results_of(query, owner, world, rows, names, numbers, inputs), of_robot)
    about = asked(owner, world, inputs.get("batch_env_idx"))
    framework = BY_TYPE.get(type(rows)) or (NUMPY if isinstance(rows, list | tuple) else framework_of(rows))
    if framework is NUMPY or not (framework.is_transforming() or wants_gradient(rows)):
        try:
            loan = Loan(owner.device, query.family.rows, rows)
            return query.family.result(loan.finish(evaluate(query, owner, world, loan, names, numbers, inputs)), about)
        except TracedError as traced:
            framework = traced.framework
    operations = _operations(framework.module)
    return query.family.result(operations.results_of(query, owner, world, rows, names, numbers, inputs), about)
