"""Writes a compiled mujoco.MjModel as plain MJCF, so that one reader judges files and models alike.

MuJoCo has by then expanded its includes, defaults, composites and generated meshes. This module never imports it.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any, Protocol, TypeGuard
from xml.sax.saxutils import quoteattr

import numpy as np

from ._errors import InputError

PATH = "MjModel"  # stands for the file in messages
_GEOM_TYPES = ("plane", "hfield", "sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh", "sdf")  # mjtGeom
_JOINT_TYPES = ("free", "ball", "slide", "hinge")  # mjtJoint


class MjModel(Protocol):
    """A mujoco.MjModel."""

    @property
    def geom_conaffinity(self) -> Any: ...


def is_mjmodel(value: object) -> TypeGuard[MjModel]:
    """Also true of wrappers that pass its fields on, as dm_control's does."""
    return hasattr(value, "geom_conaffinity") and hasattr(value, "name_geomadr")


def _tag(tag: str, closed: bool = True, **attributes: Any) -> str:
    """An attribute that is None or "" is left out."""
    texts = {
        key: value if isinstance(value, str) else " ".join(map(repr, np.ravel(value).tolist()))
        for key, value in attributes.items()
        if value is not None
    }
    written = "".join(f" {key}={quoteattr(text)}" for key, text in texts.items() if text)
    return f"<{tag}{written}{'/' if closed else ''}>"


class _Writer:
    def __init__(self, model: Any) -> None:
        self.model, self.names = model, bytes(model.names)
        self.collides = (model.geom_contype | model.geom_conaffinity) != 0
        self.collides[model.pair_geom1] = self.collides[model.pair_geom2] = True

    def name(self, addresses: Any, index: int) -> str:
        start = int(addresses[index])
        return self.names[start : self.names.index(b"\0", start)].decode(errors="replace")

    def used_assets(self, geom_type: str) -> list[int]:
        chosen = self.collides & (self.model.geom_type == _GEOM_TYPES.index(geom_type))
        return sorted(set(self.model.geom_dataid[chosen].tolist()))

    def heights(self, field: int) -> Any:
        model = self.model
        first, rows, columns = model.hfield_adr[field], model.hfield_nrow[field], model.hfield_ncol[field]
        return model.hfield_data[first : first + rows * columns].reshape(rows, columns) * model.hfield_size[field, 2]

    def assets(self) -> Iterator[str]:
        model = self.model
        for mesh in self.used_assets("mesh"):
            first, count = model.mesh_vertadr[mesh], model.mesh_vertnum[mesh]
            yield _tag("mesh", name=str(mesh), vertex=model.mesh_vert[first : first + count])
        for field in self.used_assets("hfield"):
            # MJCF stretches heights to run from 0 to the third size, which those that a program set need not do.
            heights, (x, y, _, base) = self.heights(field), model.hfield_size[field]
            size = x, y, float(np.ptp(heights)) or 1.0, base + heights.min()
            rows, columns = heights.shape
            yield _tag("hfield", name=str(field), nrow=rows, ncol=columns, size=size, elevation=heights[::-1])

    def joint(self, joint: int) -> str:
        model = self.model
        kind, limited = _JOINT_TYPES[model.jnt_type[joint]], model.jnt_limited[joint]
        motion = {"pos": model.jnt_pos[joint], "range": model.jnt_range[joint] if limited else None}
        if kind in ("slide", "hinge"):
            motion |= {"axis": model.jnt_axis[joint], "ref": model.qpos0[model.jnt_qposadr[joint]]}
        return _tag("joint", name=self.name(model.name_jntadr, joint), type=kind, **motion)

    def geom(self, geom: int) -> str:
        model = self.model
        name = self.name(model.name_geomadr, geom)
        bits = {"contype": model.geom_contype[geom], "conaffinity": model.geom_conaffinity[geom]}
        if not self.collides[geom]:
            return _tag("geom", name=name, **bits)
        if model.geom_type[geom] >= _GEOM_TYPES.index("sdf"):
            raise InputError(f'{PATH}: geom {geom} "{name}" is an SDF, which is not read; use meshes or a voxel field')
        kind, asset = _GEOM_TYPES[model.geom_type[geom]], int(model.geom_dataid[geom])
        shape = {kind: str(asset)} if kind in ("mesh", "hfield") else {"size": model.geom_size[geom]}
        lift = (0.0, 0.0, float(self.heights(asset).min())) if kind == "hfield" else None
        frame = _tag("frame", closed=False, pos=model.geom_pos[geom], quat=model.geom_quat[geom])
        own = _tag("geom", name=name, type=kind, pos=lift, margin=model.geom_margin[geom], **shape, **bits)
        return f"{frame}{own}</frame>"

    def bodies(self) -> Iterator[str]:
        """MuJoCo numbers bodies depth first."""
        model, open_bodies = self.model, [0]
        for body in range(model.nbody):
            if body:
                while open_bodies[-1] != model.body_parentid[body]:
                    open_bodies.pop()
                    yield "</body>"
                open_bodies.append(body)
                pose = {"pos": model.body_pos[body], "quat": model.body_quat[body]}
                mocap = "true" if model.body_mocapid[body] >= 0 else None
                yield _tag("body", closed=False, name=self.name(model.name_bodyadr, body), mocap=mocap, **pose)
            yield from (self.joint(model.body_jntadr[body] + i) for i in range(model.body_jntnum[body]))
            yield from (self.geom(model.body_geomadr[body] + i) for i in range(model.body_geomnum[body]))
        yield "</body>" * (len(open_bodies) - 1)

    def contacts(self) -> Iterator[str]:
        model = self.model
        for a, b in zip(model.pair_geom1, model.pair_geom2, strict=True):
            yield _tag("pair", geom1=self.name(model.name_geomadr, a), geom2=self.name(model.name_geomadr, b))
        for signature in model.exclude_signature.tolist():
            a, b = signature >> 16 & 0xFFFF, signature & 0xFFFF
            yield _tag("exclude", body1=self.name(model.name_bodyadr, a), body2=self.name(model.name_bodyadr, b))

    def flags(self) -> str:
        # The bits have changed between releases. An MjModel's own module has them, and is loaded already.
        bits, disabled = sys.modules["mujoco"].mjtDisableBit, int(self.model.opt.disableflags)
        names = "contact", "constraint", "filterparent"
        off = {name: "disable" for name in names if disabled & int(getattr(bits, f"mjDSBL_{name.upper()}"))}
        return _tag("flag", True, **off)

    def lines(self) -> Iterator[str]:
        model = self.model
        yield _tag("mujoco", closed=False, model=self.name([0], 0))
        yield f'<compiler angle="radian"/><option>{self.flags()}</option>'
        keys = (_tag("key", name=self.name(model.name_keyadr, i), qpos=qpos) for i, qpos in enumerate(model.key_qpos))
        sections = {"asset": self.assets(), "worldbody": self.bodies(), "contact": self.contacts(), "keyframe": keys}
        for tag, inside in sections.items():
            yield from (f"<{tag}>", *inside, f"</{tag}>")
        yield "</mujoco>"


def to_mjcf(model: Any) -> str:
    """The model as it is now, with any changes that a program has made to its fields."""
    writer = _Writer(model)
    for flex in np.flatnonzero(model.flex_contype | model.flex_conaffinity):
        name = writer.name(model.name_flexadr, int(flex))
        raise InputError(f'{PATH}: flex "{name}" can collide, and deformable bodies are not read')
    return "\n".join(writer.lines())
