"""Calls into the library: its errors, warnings and handles, and checks of values that ctypes would truncate."""

from __future__ import annotations

import ctypes
import operator
import os
import sys
import warnings
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import BY_STATUS, ArgumentError, Error, InputWarning
from ._structs import TYPES, LwError

PathLike = str | os.PathLike[str]
IDENTITY = (0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0)
_WHOLE = (ctypes.c_int32, ctypes.c_uint32, ctypes.c_int64, ctypes.c_uint64, ctypes.c_void_p)


def fail(error: Any) -> NoReturn:
    raise BY_STATUS.get(error.status, Error)(error.message.decode(errors="replace"))


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a function whose last argument is an LwError, and raises what it reports."""
    error = LwError()
    result = function(*arguments, ctypes.byref(error))
    if error.status:
        fail(error)
    return result


class Handle:
    """Owns one reference to an object of the library."""

    _handle: int

    def _own(self, handle: int, release: Callable[[int], None]) -> None:
        self._handle = handle
        # At exit, a daemon thread may still be inside a query.
        weakref.finalize(self, release, handle).atexit = False

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"a {type(self).__name__} cannot be pickled or copied")


def expect(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise ArgumentError(f"{name} must be a leeway.{kind.__name__}, not {type(value).__name__}")


def wants_gradient(value: Any) -> bool:
    """Whether it is a tensor that PyTorch is differentiating by."""
    return getattr(value, "requires_grad", False) and sys.modules["torch"].is_grad_enabled()


def refuse_gradient(name: str, value: Any) -> None:
    if wants_gradient(value):
        raise ArgumentError(f"{name} requires a gradient, which it cannot have; detach it")


def whole(name: str, value: Any, kind: Any = ctypes.c_int32) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise ArgumentError(f"{name} must be a whole number, not {value!r}") from None
    if (kind(number).value or 0) != number:
        raise ArgumentError(f"{name} is {number}, which is out of range")
    return number


def text(name: str, value: PathLike) -> bytes:
    if not isinstance(value, str | os.PathLike):
        raise ArgumentError(f"{name} must be text, not {type(value).__name__}")
    encoded = value.encode(errors="surrogateescape") if isinstance(value, str) else os.fsencode(value)
    if b"\0" in encoded:
        raise ArgumentError(f"{name} holds a NUL character")
    return encoded


def decode(value: bytes) -> str:
    return value.decode(errors="surrogateescape")


def texts(name: str, values: Sequence[str]) -> Any:
    """A C array of strings."""
    if isinstance(values, str):
        raise ArgumentError(f"{name} must be a list of names, not one name")
    return (ctypes.c_char_p * len(values))(*(text(name, value) for value in values))


def decode_all(address: int, count: int) -> tuple[str, ...]:
    return tuple(map(decode, (ctypes.c_char_p * count).from_address(address))) if count else ()


def folders(paths: PathLike | Sequence[PathLike] | None) -> PathLike | None:
    return paths if paths is None or isinstance(paths, str | os.PathLike) else ":".join(os.fspath(one) for one in paths)


def choice(name: str, value: str, known: Sequence[str]) -> int:
    if value not in known:
        raise ArgumentError(f"unknown {name} {value!r}; use {', '.join(known)}")
    return known.index(value)


def check_shape(name: str, shape: Sequence[int], wanted: Sequence[int | str]) -> None:
    """A name in `wanted` stands for any length."""
    if len(shape) != len(wanted) or any(a != b and not isinstance(b, str) for a, b in zip(shape, wanted, strict=True)):
        raise ArgumentError(f"{name} has shape {list(shape)}; it must be [{', '.join(map(str, wanted))}]")


def converted(name: str, values: ArrayLike, dtype: Any, shape: Sequence[int | str] | None = None) -> NDArray[Any]:
    """Host data as a C-ordered array of a type, copied if it has to be. Whole numbers must survive."""
    refuse_gradient(name, values)
    try:
        given = np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ArgumentError(f"{name} is not an array of numbers in host memory: {error}") from None
    is_float = np.dtype(dtype).kind == "f"
    if given.size and given.dtype.kind not in ("biuf" if is_float else "biu"):
        raise ArgumentError(f"{name} must hold {'numbers' if is_float else 'whole numbers'}, not {given.dtype}")
    array: NDArray[Any] = np.require(given, dtype, ["C", "A"])
    if not is_float and not np.array_equal(array, given):
        raise ArgumentError(f"{name} holds a number that is out of range for {array.dtype}")
    if shape is not None:
        check_shape(name, array.shape, shape)
    return array


def copied(address: int, dtype: Any, *shape: int) -> NDArray[Any]:
    """A read-only copy of an array that the library owns."""
    array: NDArray[Any] = np.empty(shape, dtype)
    if array.size:
        ctypes.memmove(array.ctypes.data, address, array.nbytes)
    array.flags.writeable = False
    return array


def define(struct: Any, **fields: Any) -> Any:
    """LW_DEF, with checked values; None is the default. The caller keeps alive what the pointers lead to."""
    made = struct(ctypes.sizeof(struct))
    kinds = dict(struct._fields_)
    for name, value in fields.items():
        kind = kinds[name]
        if value is None:
            continue
        if kind is ctypes.c_char_p:
            value = text(name, value)
        elif issubclass(kind, ctypes.Array):
            value = kind.from_buffer_copy(converted(name, value, np.float32, [kind._length_]))
        elif kind is ctypes.c_void_p and isinstance(value, np.ndarray):
            value = value.ctypes.data
        elif kind in _WHOLE:
            value = whole(name, value, kind)
        else:
            refuse_gradient(name, value)
        try:
            setattr(made, name, value)
        except TypeError:
            raise ArgumentError(f"{name} must be a number, not {value!r}") from None
    return made


@contextmanager
def warning_relay() -> Iterator[Any]:
    """Yields an LwWarn. Its messages become warnings afterwards, since an exception cannot cross C frames."""
    messages: list[bytes] = []
    yield TYPES["warn"](lambda _, message: messages.append(message))
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("leeway", "contextlib"):
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(message.decode(errors="replace"), InputWarning, stacklevel=level)
