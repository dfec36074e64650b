"""What queries return: arrays of the input's framework, shaped like its leading axes. The rest is None."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array
from ._errors import ArgumentError
from ._names import Asked, Names, Origin, asked, checked_row, on_host
from ._result_text import described

if TYPE_CHECKING:
    from typing_extensions import Self

    from ._robot import Robot
    from ._world import World


_GEOMETRY = ("contact_distance", "contact_points", "contact_normal")


class Contact(NamedTuple):
    """One row of a list of contacts, by name, in NumPy's arrays."""

    link: str | None  # a link or a held object; None for a plain sphere
    other: str  # an obstacle, a link or a held object
    distance: float
    points: NDArray[np.float32]  # [2, 3]
    normal: NDArray[np.float32]  # [3]
    jacobian: NDArray[np.float32] | None  # None if it was not wanted
    is_self: bool  # whether `other` moves with the robot


class _Answer:
    """The base of Result and RobotResult. What a query was about is no field, so only the arrays are pickled."""

    __slots__ = ("_asked",)
    _asked: Asked

    def _of(self, about: Asked) -> Self:
        self._asked = about
        return self

    def _origin(self) -> Origin:
        owner, world, envs, renames = getattr(self, "_asked", (None, None, None, 0))
        return Origin(None if owner is world else owner, world, envs, renames)

    def _needed(self, name: str, how: str) -> Array:
        if (array := getattr(self, name)) is None:
            raise ArgumentError(f"the result has no {name}; {how}")
        return array

    def _row_of(self, name: str, row: tuple[int, ...]) -> NDArray[Any]:
        return on_host(self._needed(name, "it comes from the query `contacts`")[row])

    def _listed(self, index: tuple[int, ...]) -> tuple[tuple[int, ...], int]:
        """A row of the batch, and how many contacts its list holds."""
        *batch, capacity = self._needed("contact_distance", "it comes from the query `contacts`").shape
        row = checked_row(index, tuple(batch))
        return row, min(int(self._row_of("contact_count", row)), capacity)

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        return None, {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        for field in fields(self):  # type: ignore[arg-type]
            setattr(self, field.name, state[1].get(field.name))  # an earlier release had fewer

    def __bool__(self) -> NoReturn:
        raise TypeError(
            f"a {type(self).__name__} is neither true nor false; test its `value`, as in `result.value.any()` "
            "after collide or edges, or `(result.value < 0).any()` after distance"
        )


@dataclass(slots=True, eq=False, repr=False)
class Result(_Answer):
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
    contact_slope: Array = None  # [K]: the distance's gradient is this times the normal; 1, but for a voxel field
    contact_obstacle: Array = None  # [K]: the obstacle's slot, or -1

    @property
    def obstacle_names(self) -> Names:
        """`obstacle` by name, as a NumPy array: None where no obstacle is near."""
        return self._obstacle_names(self._origin())

    @property
    def contact_names(self) -> Names:
        """[K]: `contact_obstacle` by name, as a NumPy array: None in a row that is not used."""
        return self._origin().obstacles(self._row_of("contact_obstacle", ()))

    def contacts(self, *index: int) -> list[Contact]:
        """The contacts of the sphere at this index, nearest first, without the rows that are not used."""
        return self._contacts(self._origin(), index)

    def with_names(self, world: World, batch_env_idx: Array = None) -> Self:
        """Tells a result that came through a pickle, a compiled function or a graph what it is about. Returns it."""
        for own in (self.checkers or {}).values():
            own.with_names(world, batch_env_idx)
        return self._of(asked(world, world, batch_env_idx))

    def _obstacle_names(self, origin: Origin) -> Names:
        return origin.obstacles(on_host(self._needed("obstacle", "it comes from the query `distance`")))

    def _contacts(self, origin: Origin, index: tuple[int, ...]) -> list[Contact]:
        row, count = self._listed(index)
        names = origin.at(row).obstacles(self._row_of("contact_obstacle", row))
        distances, points, normals = (self._row_of(name, row).copy() for name in _GEOMETRY)
        return [Contact(None, names[i], float(distances[i]), points[i], normals[i], None, False) for i in range(count)]

    def __repr__(self) -> str:
        return described(self, self._origin())


@dataclass(slots=True, eq=False, repr=False)
class RobotResult(_Answer):
    """The answer to a robot query. Each array has the configurations' leading axes; one not worked out is None."""

    value: Array = None  # the world and the robot itself combined; 1 for a blocked edge; or the goal cost
    value_world: Array = None
    value_self: Array = None
    gradient: Array = None  # [derivatives]: see Robot.derivative_count
    gradient_next: Array = None  # [derivatives]: swept only; by the next step's configuration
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
    contact_slope: Array = None  # [K]: the distance's gradient is this times the normal; 1, but for a voxel field
    contact_obstacle: Array = None  # [K]: the obstacle's slot, or -1
    contact_links: Array = None  # [K, 2]: two links, or a link and -1 against an obstacle
    contact_shapes: Array = None  # [K, 2]: their shapes, numbered as in sphere_mask
    contact_jacobian: Array = None  # [K, derivatives]: the distance's gradient
    held_spheres: Array = None  # [count, 4], in the world: those of `attachments`
    link_jacobians: Array = None  # [links, 6, derivatives]: each origin's velocity, then the angular one, in the world
    base_gradient: Array = None  # [6]: by moving the base, then by turning it about its origin, along the world's axes
    held_gradient: Array = None  # [count, 4]: by the centres and radii of held_spheres
    held_gradient_next: Array = None  # [count, 3]: swept only; by their centres at the next step

    @property
    def world_contact_names(self) -> Names:
        """[2]: a link or held object and an obstacle, by name, as a NumPy array: None twice where there is none."""
        return self._world_names(self._origin())

    @property
    def self_contact_names(self) -> Names:
        """[2]: two links or held objects, by name, as a NumPy array: None twice where there is none."""
        return self._self_names(self._origin())

    @property
    def contact_names(self) -> Names:
        """[K, 2]: the two bodies of each contact, by name, as a NumPy array: None twice in a row that is not used."""
        return self._contact_names(self._origin(), ())

    def contacts(self, *index: int) -> list[Contact]:
        """The contacts of the configuration at this index, nearest first, without the rows that are not used."""
        return self._contacts(self._origin(), index)

    def link_pose(self, link: str) -> Array:
        """[7]: the part of `link_poses` for the link with this name."""
        return self._needed("link_poses", 'add "link_poses" to `want`')[..., self._find_link(link), :]

    def with_names(self, robot: Robot, world: World | None = None, batch_env_idx: Array = None) -> Self:
        """Tells a result that came through a pickle, a compiled function or a graph what it is about. Returns it."""
        return self._of(asked(robot, world, batch_env_idx))

    def _find_link(self, name: str) -> int:
        if (robot := self._origin().robot) is None:
            raise ArgumentError("the result does not know its robot; see with_names")
        return robot.find_link(name)

    def _world_names(self, origin: Origin) -> Names:
        pairs = on_host(self._needed("world_contact", 'add "contacts" to `want`'))
        return np.stack([origin.links(pairs[..., 0]), origin.obstacles(pairs[..., 1])], axis=-1)

    def _self_names(self, origin: Origin) -> Names:
        return origin.links(on_host(self._needed("self_contact", 'add "contacts" to `want`')))

    def _contact_names(self, origin: Origin, row: tuple[int, ...]) -> Names:
        slots, names = self._row_of("contact_obstacle", row), origin.links(self._row_of("contact_links", row))
        names[slots >= 0, 1] = origin.obstacles(slots)[slots >= 0]
        return names

    def _contacts(self, origin: Origin, index: tuple[int, ...]) -> list[Contact]:
        row, count = self._listed(index)
        names, links = self._contact_names(origin.at(row), row), self._row_of("contact_links", row)
        distances, points, normals = (self._row_of(name, row).copy() for name in _GEOMETRY)
        slopes = [None] * count if self.contact_jacobian is None else self._row_of("contact_jacobian", row).copy()
        return [
            Contact(link, other, float(distances[i]), points[i], normals[i], slopes[i], bool(links[i, 1] >= 0))
            for i, (link, other) in enumerate(names[:count])
        ]

    def __repr__(self) -> str:
        return described(self, self._origin())
