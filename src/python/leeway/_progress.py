"""Progress of long calls: a bar on a terminal, the caller's callback, and Ctrl-C."""

from __future__ import annotations

import ctypes
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from types import GeneratorType
from typing import Any, TypeVar

from ._errors import ArgumentError
from ._structs import TYPES

Progress = Callable[[float], object] | bool

_Made = TypeVar("_Made")

_QUIET_SECONDS = 1.0  # a shorter call shows no bar
_BAR_WIDTH = 30

# An LwProgress whose context is a generator, which it resumes. Python raises KeyboardInterrupt on entering a function,
# before any `try` in it, and ctypes would drop that. A generator resumes inside its `try`.
_RESUME = ctypes.cast(
    ctypes.CFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_double)(GeneratorType.send), TYPES["progress"]
)


class _Bar:
    def __init__(self, label: str) -> None:
        self._label, self._started, self._shown = label, time.monotonic(), 0

    def __call__(self, fraction: float) -> None:
        spent = time.monotonic() - self._started
        if spent >= _QUIET_SECONDS and 0.0 < fraction < 1.0:
            bar = "#" * int(_BAR_WIDTH * fraction)
            self._show(f"{self._label} [{bar:{_BAR_WIDTH}}] {fraction:4.0%}, {spent / fraction - spent:.0f} s to go")

    def clear(self) -> None:
        if self._shown:
            self._show("")

    def _show(self, line: str) -> None:
        print(f"\r{line:{self._shown}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self._shown = len(line)


def _listen(report: Callable[[float], object] | None, raised: list[BaseException]) -> Generator[int, float, None]:
    """Is sent each fraction, and yields whether to cancel."""
    while True:
        try:
            while True:
                fraction = yield len(raised)
                if report and not raised:
                    report(fraction)
        except GeneratorExit:
            return
        except BaseException as exception:
            raised.append(exception)


@contextmanager
def progress_relay(label: str, progress: Progress) -> Iterator[dict[str, Any]]:
    """Yields the fields `progress` and `progress_context` of a definition struct, for one call.

    `progress` is a function of the fraction done, True for a bar if standard error is a terminal, or False. Ctrl-C, or
    an exception from the function, cancels the call and is raised when the block ends.
    """
    if not (callable(progress) or isinstance(progress, bool | None)):
        raise ArgumentError(f"progress must be a function, True or False, not {type(progress).__name__}")
    bar = _Bar(label) if progress is True and sys.stderr and sys.stderr.isatty() else None
    raised: list[BaseException] = []
    listener = _listen(progress if callable(progress) else bar, raised)
    next(listener)
    try:
        yield {"progress": _RESUME, "progress_context": id(listener)}
    finally:
        if bar:
            bar.clear()
        if raised:
            raise raised.pop(0) from None


def interruptibly(make: Callable[[], _Made], is_long: bool = True) -> _Made:
    """Calls `make`, which cannot report progress, so that Ctrl-C does not wait for it.

    An interrupted `make` goes on in the background and its result is dropped. So it must change nothing that exists,
    and itself keep alive what it reads.
    """
    if not is_long or threading.current_thread() is not threading.main_thread():
        return make()
    future: Future[_Made] = Future()

    def run() -> None:
        try:
            future.set_result(make())
        except BaseException as exception:
            future.set_exception(exception)

    threading.Thread(target=run, name="leeway", daemon=True).start()
    return future.result()
