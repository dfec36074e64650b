"""Results as text for a person."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import Array
from ._names import Names, Origin, on_host

if TYPE_CHECKING:
    from ._results import Contact, Result, RobotResult

_MOST_SHOWN = 8  # numbers of an array, rows of names, or contacts
_NAMED_BY = {"obstacle": "_obstacle_names", "world_contact": "_world_names", "self_contact": "_self_names"}


def _shape_of(array: Array) -> str:
    return f"{str(array.dtype).removeprefix('torch.')} {list(array.shape)}"


def _number(value: Any) -> str:
    return f"{round(float(value), 7) + 0.0:.4g}"  # rounding errors and -0 read as 0


def _numbers(array: Array, with_range: bool) -> str:
    if 0 < math.prod(array.shape) <= _MOST_SHOWN:
        return " ".join(np.array2string(on_host(array), formatter={"float": _number}, separator=", ").split())
    if not with_range or 0 in array.shape:
        return _shape_of(array)
    values = on_host(array)
    return f"{_shape_of(array)}, from {_number(values.min())} to {_number(values.max())}"


def _names(names: Names, are_pairs: bool) -> str:
    rows = names.reshape(-1, 2 if are_pairs else 1)
    shown = ["none" if row[0] is None else " with ".join(row) for row in rows[:_MOST_SHOWN]]
    return ", ".join(shown) + (f" and {len(rows) - _MOST_SHOWN} more" if len(rows) > _MOST_SHOWN else "")


def _table(contacts: list[Contact]) -> Iterator[str]:
    for contact in contacts[:_MOST_SHOWN]:
        pair = contact.other if contact.link is None else f"{contact.link} with {contact.other}"
        yield f"  {1000 * contact.distance:9.2f} mm  {pair}"
    if len(contacts) > _MOST_SHOWN:
        yield f"  and {len(contacts) - _MOST_SHOWN} more"


def _lines(result: Result | RobotResult, origin: Origin, name: str, array: Any) -> Iterator[str]:
    if isinstance(array, dict):
        yield f"{name}: {', '.join(array)}"
    elif name in _NAMED_BY and 0 not in array.shape:
        yield f"{name}: {_names(getattr(result, _NAMED_BY[name])(origin), name != 'obstacle')}"
    elif name == "contact_distance" and math.prod(array.shape[:-1]) == 1:
        yield f"{name}: {_shape_of(array)}"
        yield from _table(result._contacts(origin, ()))
    else:
        yield f"{name}: {_numbers(array, name.startswith(('value', 'contact_count', 'fraction')))}"


def described(result: Result | RobotResult, origin: Origin) -> str:
    lines = []
    for field in fields(result):
        if (array := getattr(result, field.name)) is None:
            continue
        try:
            lines += list(_lines(result, origin._replace(guesses=True), field.name, array))
        except (TypeError, ValueError, RuntimeError, AttributeError):  # it has no numbers yet, as while it is traced
            lines.append(f"{field.name}: {_shape_of(array) if hasattr(array, 'shape') else repr(array)}")
    return "\n  ".join([f"<leeway.{type(result).__name__}", *lines]) + ">"
