"""What queries return: arrays of the input's framework, shaped like its leading axes. The rest is None."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NoReturn

from ._arrays import Array

NO_OBSTACLE = -1  # In Result.obstacle, in place of a slot: nothing is nearer than max_distance.
BAD_INPUT = -2  # In Result.obstacle: the sphere or its environment is unusable, so it reads as colliding.


class _NoTruthValue:
    __slots__ = ()

    def __bool__(self) -> NoReturn:
        raise TypeError(
            f"a {type(self).__name__} is neither true nor false; test its `value`, as in `result.value.any()` "
            "after collide or edges, or `(result.value < 0).any()` after distance"
        )


@dataclass(slots=True, eq=False)
class Result(_NoTruthValue):
    """The answer to a query of spheres. Each array has the spheres' leading axes; one not worked out is None."""

    value: Array  # the distance, the cost, or 1 for a collision and 0 for none
    gradient: Array = None  # [3]: by the sphere's centre
    gradient_next: Array = None  # [3]: swept only; by the centre at the next step
    obstacle: Array = None  # distance only: the slot of the nearest obstacle
    checkers: dict[str, Result] | None = None  # the answer of each checker named in `per_checker`
    contact_count: Array = None  # contacts: of all pairs within the margin, so it may be over the capacity K
    contact_distance: Array = None  # [K]: nearest first; the margin in a row that is not used
    contact_points: Array = None  # [K, 2, 3], in the world: on the first shape, then on the other
    contact_normal: Array = None  # [K, 3]: the first point less the second is the distance times this
    contact_obstacle: Array = None  # [K]: the obstacle's slot, or -1


@dataclass(slots=True, eq=False)
class RobotResult(_NoTruthValue):
    """The answer to a robot query. Each array has the configurations' leading axes; one not worked out is None."""

    value: Array = None  # the world and the robot itself combined; 1 for a blocked edge; or the goal cost
    value_world: Array = None
    value_self: Array = None
    gradient: Array = None  # [joints]
    gradient_next: Array = None  # [joints]: swept only; by the next step's joints
    world_contact: Array = None  # [2]: a link and the slot of an obstacle
    self_contact: Array = None  # [2]: two links
    outside_limits: Array = None  # 1 if some joint is outside its limits
    link_poses: Array = None  # [links, 7]
    spheres: Array = None  # [spheres, 4], in the world
    fraction: Array = None  # edges: the share that is free from the start; 1 for a free edge
    goal_choice: Array = None  # goals: which of the choices is nearest
    contact_count: Array = None  # contacts: of all pairs within the margin, so it may be over the capacity K
    contact_distance: Array = None  # [K]: nearest first; the margin in a row that is not used
    contact_points: Array = None  # [K, 2, 3], in the world: on the first shape, then on the other
    contact_normal: Array = None  # [K, 3]: the first point less the second is the distance times this
    contact_obstacle: Array = None  # [K]: the obstacle's slot, or -1
    contact_links: Array = None  # [K, 2]: two links, or a link and -1 against an obstacle
    contact_shapes: Array = None  # [K, 2]: their shapes, numbered as in sphere_mask
    contact_jacobian: Array = None  # [K, joints]: the derivative of the distance by the configuration
