"""What worlds and robots need to know of the compiled functions that query them."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Callable
from typing import Any

BY_KEY: weakref.WeakValueDictionary[int | str, Any] = weakref.WeakValueDictionary()
waiters: list[Callable[[], None]] = []  # _xla.py adds one

_serials = itertools.count(2)  # PyTorch would compile anew for 0 and for 1


def new_key(subject: Any, contents: int | None = None) -> Any:
    """The name by which a graph knows a world or a robot.

    Compilers keep their work between processes, so a robot's key has a checksum of its `contents`, which shape a graph.
    """
    key = next(_serials) if contents is None else f"{next(_serials)}-{contents:08x}"
    BY_KEY[key] = subject
    return key


def wait_for_compiled_queries() -> None:
    """Call before an edit. JAX returns before its work is done, and that work must not see the edit."""
    for wait in waiters:
        wait()
