"""Checks the arrays of a robot query, and binds them to a buffer of the library."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from ctypes import addressof, sizeof
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from ._arrays import Array, Loan
from ._batch import Selection, lend_mask, lend_selection
from ._calls import choice, define, whole
from ._dlpack import HOST
from ._errors import ArgumentError
from ._frameworks import Layout
from ._outputs import ROBOT_OUTPUTS, layout_of, written_by
from ._queries import Query
from ._runner import Runner
from ._structs import LwAttachments, LwGoals, LwRobotBufferDef, LwRobotOutput

if TYPE_CHECKING:
    from ._robot import Robot

Want = Literal[
    "parts",
    "gradient",
    "contacts",
    "limits",
    "link_poses",
    "link_jacobians",
    "spheres",
    "fraction",
    "goal_choice",
    "contact_jacobian",
    "base_gradient",
    "held_gradient",
]

Counts = tuple[tuple[str, int], ...]  # the lengths that the shapes of outputs name

ARRAYS_OF = {
    group: tuple(output.name for output in ROBOT_OUTPUTS if output.group == group)
    for _, _, _, group, *_ in ROBOT_OUTPUTS
    if group
}
_OF_EDGES = written_by(ROBOT_OUTPUTS, "edges")
_OF_CONFIGS = frozenset(output.name for output in ROBOT_OUTPUTS if set(output.queries) != {"edges"})
_SWEPT, _EDGES = 1, 2
_NAMED, _UNMASKED = 1, 2  # LwAttachmentFlag
_BLANK_OUTPUT = bytes(define(LwRobotOutput))


class Attachments(NamedTuple):
    """Spheres that the robot holds, which differ between environments. Later environments hold nothing."""

    spheres: Array  # float32 [envs, count, 4], in their link's frame; a negative radius is off
    links: Array  # int32 [envs, count]: see Robot.find_link
    may_touch: Array = None  # bool [envs, count, links]: True where that link is not checked


class Goals(NamedTuple):
    """Target poses for some links. A goal may have several choices, and its cost is that of the nearest."""

    poses: Array  # float32 [goals, 7], [goals, choices, 7] or [goals, choices, links, 7]
    links: Array  # a link's name, a list of names, or int32 [links]
    weights: Array = None  # float32 [links, 6]: position along x, y, z; rotation about them; default 1


class RobotInputs(Selection, total=False):
    base_poses: Array  # float32 [envs, 7]: the root link in each environment
    attachments: Attachments
    held_contacts: bool  # world_contact and self_contact name a sphere of `attachments` as itself: see HELD_SPHERE
    goal_idx: Array  # int32 [B]: each batch entry's goal; default 0


def array_names(want: Sequence[str] | str) -> tuple[str, ...]:
    names = ["value"]
    for wish in [want] if isinstance(want, str) else want:
        if wish not in ARRAYS_OF:
            choice("want", wish, tuple(ARRAYS_OF))
        names += ARRAYS_OF[wish]
    return tuple(dict.fromkeys(names))


def _lend_attachments(loan: Loan, robot: Robot, held: Attachments) -> Any:
    spheres, (envs, count, _) = loan.lend("attachments.spheres", held.spheres, ("envs", "count", 4))
    links = loan.lend("attachments.links", held.links, (envs, count))[0]
    lent = define(LwAttachments, spheres=spheres, links=links, env_count=envs, count=count)
    if held.may_touch is not None:
        shape = (envs, count, len(robot.link_names))
        lent.may_touch = loan.lend("attachments.may_touch", held.may_touch, shape)[0]
    return lent


def goal_links(robot: Robot, goals: Goals) -> Array:
    """As indices."""
    links = [goals.links] if isinstance(goals.links, (str, int)) else goals.links
    if isinstance(links, (list, tuple)):
        return [robot.find_link(link) if isinstance(link, str) else link for link in links]
    return links


def _lend_goals(loan: Loan, robot: Robot, goals: Goals) -> Any:
    links, (count,) = loan.lend("goals.links", goal_links(robot, goals), ("links",))
    poses, shape = loan.lend("goals.poses", goals.poses)
    if not 2 <= len(shape) <= 4 or 0 in shape or shape[-1] != 7 or count != (shape[2] if len(shape) == 4 else 1):
        shorter = ", [goals, choices, 7] or [goals, 7]" if count == 1 else ""
        raise ArgumentError(f"goals.poses has shape {list(shape)}; it must be [goals, choices, {count}, 7]{shorter}")
    choices = whole("the number of choices", shape[1]) if len(shape) > 2 else 1
    lent = LwGoals(sizeof(LwGoals), poses, None, links, None, whole("the number of goals", shape[0]), choices, count)
    if goals.weights is not None:
        lent.weights = loan.lend("goals.weights", goals.weights, (count, 6))[0]
    return lent


@functools.lru_cache(maxsize=256)
def _plan(
    shape: tuple[int, ...], counts: Counts, names: tuple[str, ...], swept: bool, edges: bool
) -> tuple[bytes, int, Layout]:
    """What follows from the shape alone: an LwRobotBufferDef without its arrays, the batch, and the results."""
    lengths = dict(counts)
    joints = lengths["joints"]
    row = (2, joints) if edges else (joints,)
    leading = shape[: -len(row)]
    if shape[-len(row) :] != row or len(leading) > 2 or (swept and len(leading) != 2):
        end = ", ".join(map(str, row))
        allowed = f"[B, H, {end}] for a swept query" if swept else f"[B, H, {end}], [B, {end}] or [{end}]"
        raise ArgumentError(f"configs has shape {list(shape)}; it must be {allowed}")
    batch, horizon, *_ = (*leading, 1, 1)
    flags = (_SWEPT if swept else 0) | (_EDGES if edges else 0)
    # The library takes a horizon of zero for its default of 1.
    definition = define(LwRobotBufferDef, batch=batch if horizon else 0, horizon=horizon, flags=flags)
    possible = (_OF_EDGES if edges else _OF_CONFIGS).intersection(names)
    return bytes(definition), batch, layout_of(ROBOT_OUTPUTS, possible, leading, swept, lengths)


def bind(
    runner: Runner,
    robot: Robot,
    loan: Loan,
    query: Query[Any],
    names: tuple[str, ...],
    out: Mapping[str, Array],
    /,
    goals: Goals | None = None,
    swept: bool = False,
    sphere_mask: Array = None,
    base_poses: Array = None,
    attachments: Attachments | None = None,
    held_contacts: bool = False,
    goal_idx: Array = None,
    contact_capacity: int = 0,
    **selection: Any,
) -> dict[str, Array]:
    """Returns the arrays for the results that `names` lists."""
    counts, held, aims = robot._counts, None, None
    if attachments is not None:
        held = _lend_attachments(loan, robot, attachments)
        held.flags = _NAMED if held_contacts else 0
        counts += (("held", held.count if held.env_count else 0),)
    if goals is not None:
        aims = _lend_goals(loan, robot, goals)
        counts += (("goal_links", aims.link_count),)
    if contact_capacity:
        counts += (("contacts", contact_capacity),)
    blank, batch, layout = _plan(loan.shape, counts, names, swept, query.row_axes == 2)
    definition, output = LwRobotBufferDef.from_buffer_copy(blank), LwRobotOutput.from_buffer_copy(_BLANK_OUTPUT)
    definition.configs, definition.out_buffer = loan.address, addressof(output)
    output.contact_capacity = contact_capacity
    if loan.gpu != HOST:
        definition.memory = 1
    if selection:
        lend_selection(loan, definition, batch, **selection)
    if held is not None and held.env_count and held.count:
        definition.attachments = loan.point_to(held)
    if aims is not None:
        aims.goal_idx = None if goal_idx is None else loan.lend("goal_idx", goal_idx, (batch,))[0]
        definition.goals = loan.point_to(aims)
    elif goal_idx is not None:
        raise ArgumentError("goal_idx needs goals")
    if sphere_mask is not None:
        shape_count = robot._shape_count
        if held is not None and np.shape(sphere_mask)[-1:] == (shape_count,):
            held.flags |= _UNMASKED
        elif held is not None:
            shape_count += held.count
        lend_mask(loan, definition, sphere_mask, (*loan.shape[: -query.row_axes], shape_count))
    if base_poses is not None:
        address, (count, _) = loan.lend("base_poses", base_poses, ("envs", 7))
        definition.base_poses, definition.base_count = address if count else None, count
    arrays = loan.allocate(layout, output, out)
    runner.bind(robot._handle, definition)
    return arrays
