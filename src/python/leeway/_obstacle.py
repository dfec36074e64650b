"""An obstacle as a plain value, to and from LwObstacleDef."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from ctypes import c_void_p, cast
from dataclasses import KW_ONLY, dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._calls import IDENTITY, choice, decode, decode_all, define, expect, texts
from ._device import Device
from ._errors import ArgumentError
from ._geometry import Cloud, Mesh, Voxels
from ._library import lib
from ._structs import LwKindInfo, LwObstacleDef

# The fields from `dims` up to `reserved` are in the order of LwShapeField's bits.
_NAMES = [name for name, _ in LwObstacleDef._fields_]
_SHAPE_FIELDS = _NAMES[_NAMES.index("dims") : _NAMES.index("reserved")]


def _library_kinds() -> Iterator[tuple[str, tuple[str, ...]]]:
    for number in count(1):
        if not (address := lib.lw_kind_info(number)):
            return
        info = LwKindInfo.from_address(address)
        yield decode(info.name), tuple(name for bit, name in enumerate(_SHAPE_FIELDS) if info.fields >> bit & 1)


FIELDS = dict(_library_kinds())  # in the order of LwKind, with the fields that each kind uses
KINDS = tuple(FIELDS)
_GEOMETRY: dict[str, Any] = {"mesh": Mesh, "voxels": Voxels, "cloud": Cloud}
_DISABLED, _NOT_SOLID = 1, 2
ALL_GROUPS = 0xFFFFFFFF


@dataclass(frozen=True)
class Obstacle:
    """What a slot holds. To change one, pass `dataclasses.replace(world.get(slot), ...)` to `world.set`.

    `kind` is cuboid, sphere, capsule, cylinder, plane, ellipsoid, mesh, convex_hull, voxels or cloud. A field that the
    kind does not use is refused when the obstacle is added.
    """

    kind: str
    _: KW_ONLY
    name: str | None = None
    pose: ArrayLike = IDENTITY
    dims: ArrayLike | None = None  # cuboid: full extents
    radius: float | None = None  # sphere, capsule, cylinder; of each point of a cloud
    height: float | None = None  # cylinder
    base: ArrayLike | None = None  # capsule: the centres of its ends
    tip: ArrayLike | None = None
    radii: ArrayLike | None = None  # ellipsoid: along its own axes
    mesh: Mesh | None = None  # mesh, convex_hull
    scale: ArrayLike | None = None  # mesh, convex_hull: one number or three
    solid: bool = True  # mesh: False for a room or a scan
    voxels: Voxels | None = None
    cloud: Cloud | None = None
    enable: bool = True
    groups: int = ALL_GROUPS  # a sphere meets the obstacle if its mask shares a bit with this
    link: str | None = None  # the robot's link that holds it; `pose` is then in that link's frame
    touch_links: Sequence[str] = ()  # links that a held object is not checked against
    padding: float = 0.0  # see World.set_padding


class WorldPose(tuple[float, ...]):
    """The pose of an obstacle as a world gave it, which is therefore in no link's frame."""

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)


def to_def(obstacle: Obstacle) -> Any:
    expect("obstacle", obstacle, Obstacle)
    kind = choice("obstacle kind", obstacle.kind, KINDS)
    fields = {name: value for name in _SHAPE_FIELDS if (value := getattr(obstacle, name)) is not None}
    for name, value in fields.items():
        if name in _GEOMETRY:
            expect(name, value, _GEOMETRY[name])
            fields[name] = value._handle
    if "scale" in fields and np.ndim(fields["scale"]) == 0:
        fields["scale"] = [fields["scale"]] * 3
    # To the library, these zeros would mean the default.
    if obstacle.groups == 0 or not np.any(fields.get("scale", 1)):
        raise ArgumentError("neither groups nor scale may be 0; to switch an obstacle off, set enable to False")
    flags = _DISABLED * (not obstacle.enable) | _NOT_SOLID * (not obstacle.solid)
    common = {"name": obstacle.name, "pose": obstacle.pose, "groups": obstacle.groups}
    definition = define(
        LwObstacleDef, kind=kind + 1, flags=flags, link=obstacle.link, padding=obstacle.padding, **common, **fields
    )
    if obstacle.touch_links:
        names = texts("touch_links", obstacle.touch_links)
        definition.touch_links = cast(names, c_void_p)  # unlike a bare address, this keeps the names alive
        definition.touch_link_count = len(names)
    return definition


def from_def(definition: Any, device: Device, *, in_world: bool = False) -> Obstacle:
    kind = KINDS[definition.kind - 1]
    fields: dict[str, Any] = {}
    for name in FIELDS[kind]:
        value = getattr(definition, name)
        if name in _GEOMETRY:
            fields[name] = _GEOMETRY[name]._lent(value)
        else:
            fields[name] = value if isinstance(value, float) else tuple(value)
    if kind == "voxels":
        vars(fields["voxels"]).setdefault("device", device)
    return Obstacle(
        kind,
        name=None if definition.name is None else decode(definition.name),
        pose=(WorldPose if in_world and definition.link is None else tuple)(definition.pose),
        solid=not definition.flags & _NOT_SOLID,
        enable=not definition.flags & _DISABLED,
        groups=definition.groups or ALL_GROUPS,
        link=None if definition.link is None else decode(definition.link),
        touch_links=decode_all(definition.touch_links, definition.touch_link_count),
        padding=definition.padding,
        **fields,
    )
