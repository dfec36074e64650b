"""A buffer of the library, with the structs that its queries need. It serves one thread at a time."""

from __future__ import annotations

from ctypes import addressof, byref, sizeof
from typing import TYPE_CHECKING, Any

from ._arrays import Loan
from ._calls import Handle, call, fail, refuse_gradient
from ._errors import ArgumentError
from ._library import lib
from ._queries import Numbers, Query
from ._structs import LwError

if TYPE_CHECKING:
    from ._world import World


class Runner(Handle):
    def __init__(self, prefix: str, options: Any) -> None:
        self._prefix, self._handle = prefix, 0
        self._rebind = getattr(lib, f"{prefix}_bind")
        self._error = LwError()
        self._in_graphs: set[Loan] = set()  # arrays that a replay may read or write at any time
        self.options = options(sizeof(options))
        self._has_self = hasattr(options, "self_activation")
        self._error_address, self._options_address = addressof(self._error), addressof(self.options)

    def bind(self, owner: int, definition: Any) -> None:
        if not self._handle:
            create, release = (getattr(lib, f"{self._prefix}_{action}") for action in ("create", "release"))
            self._own(call(create, owner, byref(definition)), release)
        elif self._rebind(self._handle, addressof(definition), self._error_address):
            fail(self._error)

    def set_options(self, query: Query[Any], numbers: Numbers) -> None:
        """They hold for the runs that follow."""
        options = self.options
        activation, weight, max_distance, self_activation, tolerance = numbers
        if type(activation + weight + max_distance + self_activation + tolerance) is not float:
            for name, number in zip(query.number_names, numbers, strict=True):
                refuse_gradient(name, number)
        if query.mode == "contacts":
            options.margin, max_distance = max_distance, 0.0
        options.activation, options.weight, options.max_distance = activation, weight, max_distance
        options.flags = query.flags
        if self._has_self:
            if tolerance == 0:  # the library would take it for the default
                raise ArgumentError("tolerance is 0; it must be positive")
            options.self_activation, options.tolerance = self_activation, tolerance

    def run(self, query: Query[Any], world: World | None, loan: Loan) -> None:
        self.options.stream, function = loan.stream, query.function
        if not query.needs_world:
            status = function(self._handle, self._options_address, self._error_address)
        elif world is None or not hasattr(world, "_running"):
            raise ArgumentError(f"world must be a leeway.World, not {type(world).__name__}")
        else:
            try:
                with world._lock:
                    if world._edited:
                        loan.refuse_commit_in_capture()
                        world.commit()
                    world._running.add(self)
                status = function(world._handle, self._handle, self._options_address, self._error_address)
            finally:
                world._running.discard(self)
        if status:
            fail(self._error)

    def keep_if_captured(self, loan: Loan) -> None:
        """Call after a query on a GPU's memory."""
        if loan.is_captured():
            self._in_graphs.add(loan)


class Runners:
    """Idle runners for one-shot queries. Each keeps to one stream, so no stream waits for another."""

    def __init__(self, prefix: str, options: Any) -> None:
        self.kind = prefix, options
        self.idle: dict[int, list[Runner]] = {}

    def take(self, stream: int) -> Runner:
        """The caller appends it to idle[stream] when it is done."""
        try:
            return self.idle[stream].pop()
        except LookupError:
            self.idle.setdefault(stream, [])
            return Runner(*self.kind)
