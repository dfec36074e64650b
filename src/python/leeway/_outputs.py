"""Every array that a query can return. A new one is a row here and a field of Result or RobotResult."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from ._frameworks import Layout


class Output(NamedTuple):
    name: str  # of its field in the result, and in LwOutput or LwRobotOutput
    dtype: str
    row: tuple[int | str, ...]  # the shape for one sphere or configuration; a name stands for a count of the robot's
    group: str | None  # the word by which it is wanted or omitted; None if it is always there
    queries: tuple[str, ...]  # those that write it
    needs_sweep: bool = False


_SMOOTH = ("distance", "cost")
_CHECKS = (*_SMOOTH, "collide")
_LISTS = ("contacts",)
_POSED = (*_CHECKS, *_LISTS, "kinematics", "goal_cost")

_CONTACT_LIST = (
    Output("contact_count", "int32", (), None, _LISTS),
    Output("contact_distance", "float32", ("contacts",), None, _LISTS),
    Output("contact_points", "float32", ("contacts", 2, 3), None, _LISTS),
    Output("contact_normal", "float32", ("contacts", 3), None, _LISTS),
    Output("contact_slope", "float32", ("contacts",), None, _LISTS),
    Output("contact_obstacle", "int32", ("contacts",), None, _LISTS),
)

SPHERE_OUTPUTS = (
    Output("value", "float32", (), None, (*_CHECKS, *_LISTS)),
    Output("gradient", "float32", (3,), "gradient", _SMOOTH),
    Output("gradient_next", "float32", (3,), "gradient", _SMOOTH, needs_sweep=True),
    Output("obstacle", "int32", (), "obstacle", ("distance",)),
    Output("gradient_radius", "float32", (), "radius", ("cost",)),  # only for _derivatives.py
    *_CONTACT_LIST,
)

ROBOT_OUTPUTS = (
    Output("value", "float32", (), None, (*_CHECKS, *_LISTS, "edges", "goal_cost")),
    Output("value_world", "float32", (), "parts", _CHECKS),
    Output("value_self", "float32", (), "parts", _CHECKS),
    Output("gradient", "float32", ("derivatives",), "gradient", (*_SMOOTH, "goal_cost")),
    Output("gradient_next", "float32", ("derivatives",), "gradient", _SMOOTH, needs_sweep=True),
    Output("world_contact", "int32", (2,), "contacts", (*_CHECKS, "edges")),
    Output("self_contact", "int32", (2,), "contacts", (*_CHECKS, "edges")),
    Output("outside_limits", "int32", (), "limits", (*_POSED, "edges")),
    Output("link_poses", "float32", ("links", 7), "link_poses", _POSED),
    Output("link_jacobians", "float32", ("links", 6, "derivatives"), "link_jacobians", _POSED),
    Output("spheres", "float32", ("spheres", 4), "spheres", _POSED),
    Output("held_spheres", "float32", ("held", 4), "spheres", _POSED),
    Output("base_gradient", "float32", (6,), "base_gradient", _SMOOTH),
    Output("held_gradient", "float32", ("held", 4), "held_gradient", _SMOOTH),
    Output("held_gradient_next", "float32", ("held", 3), "held_gradient", _SMOOTH, needs_sweep=True),
    Output("fraction", "float32", (), "fraction", ("edges",)),
    Output("goal_choice", "int32", (), "goal_choice", ("goal_cost",)),
    *_CONTACT_LIST,
    Output("contact_links", "int32", ("contacts", 2), None, _LISTS),
    Output("contact_shapes", "int32", ("contacts", 2), None, _LISTS),
    Output("contact_jacobian", "float32", ("contacts", "derivatives"), "contact_jacobian", _LISTS),
)


def always_listed(table: Iterable[Output]) -> tuple[str, ...]:
    """The names of the arrays that come with any list of contacts."""
    return tuple(output.name for output in table if output.queries == _LISTS and not output.group)


def written_by(table: Iterable[Output], *queries: str) -> frozenset[str]:
    """The names of the arrays that any of these queries writes."""
    return frozenset(output.name for output in table if any(query in output.queries for query in queries))


def layout_of(
    table: Iterable[Output], names: Collection[str], leading: tuple[int, ...], swept: bool, counts: Mapping[str, int]
) -> Layout:
    """The shapes and types of the named arrays, for a batch with these leading axes."""
    return tuple(
        (output.name, (*leading, *(counts[n] if isinstance(n, str) else n for n in output.row)), output.dtype)
        for output in table
        if output.name in names
        and (swept or not output.needs_sweep)
        and ("held" not in output.row or counts.get("held"))
    )
