"""Pictures of a world, with spheres or a robot coloured by clearance."""

from __future__ import annotations

import ctypes
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._calls import PathLike, choice, converted, define, expect, texts
from ._errors import ArgumentError
from ._library import lib
from ._progress import Progress, progress_relay
from ._robot import Robot
from ._structs import LwRenderDef, LwRenderReport
from ._world import World

_VIEW_ANGLES, _VIEW_SLICE_X = 1, 2
_MAX_SIDE = 8192


def _png_chunk(name: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


@dataclass(frozen=True, eq=False)
class Picture:
    """What `render` drew. A notebook shows it, and NumPy, Matplotlib and Pillow take it as an array."""

    pixels: NDArray[np.uint8] = field(repr=False)  # [height, width, 3]: sRGB, from the top left
    sphere_count: int  # shapes that were drawn: spheres, the robot's solids and held objects
    colliding_count: int  # drawn shapes that collide
    unusable_count: int  # shapes that count as colliding but cannot be drawn: not finite, or 1e6 m away
    least_clearance: float
    azimuth: float  # degrees, of a shaded view
    elevation: float
    pixel_size: float  # metres
    clearance_scale: float  # the clearance at which the colours end in blue
    contour_step: float  # metres between a slice's contours

    def png(self) -> bytes:
        """The bytes of a PNG file."""
        height, width, _ = self.pixels.shape
        header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)  # 8 bits for each of red, green and blue
        rows = np.pad(self.pixels.reshape(height, -1), ((0, 0), (1, 0)))  # each starts with 0, for no filter
        chunks = (b"IHDR", header), (b"IDAT", zlib.compress(rows.tobytes())), (b"IEND", b"")
        return b"\x89PNG\r\n\x1a\n" + b"".join(_png_chunk(*chunk) for chunk in chunks)

    def save(self, path: PathLike) -> None:
        """Writes a PNG file, whose name must end in .png."""
        if Path(path).suffix.lower() != ".png":
            raise ArgumentError(f"{path}: a picture is saved as PNG, so end its name in .png")
        Path(path).write_bytes(self.png())

    def _repr_png_(self) -> bytes:
        return self.png()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self.pixels.astype(dtype or np.uint8, copy=bool(copy))


def rows_of(name: str, values: ArrayLike, width: int) -> NDArray[np.float32]:
    array = converted(name, values.detach().cpu() if hasattr(values, "detach") else values, np.float32)
    if array.shape[-1:] != (width,) and array.shape != (0,):
        raise ArgumentError(f"{name} has shape {list(array.shape)}; it must be [..., {width}]")
    return array.reshape(array.size // width if width else 1, width)


def _view_fields(view: ArrayLike | None, slice_at: tuple[str, float] | None) -> dict[str, Any]:
    if view is not None and slice_at is not None:
        raise ArgumentError("a slice is always seen head on; give view or slice_at, not both")
    if view is not None:
        azimuth, elevation = converted("view", view, np.float32, [2]).tolist()
        return {"view": _VIEW_ANGLES, "azimuth": azimuth, "elevation": elevation}
    if slice_at is None:
        return {}
    if not isinstance(slice_at, tuple | list) or len(slice_at) != 2:
        raise ArgumentError(f'slice_at must be an axis and a position, such as ("z", 0.3), not {slice_at!r}')
    return {"view": _VIEW_SLICE_X + choice("axis", slice_at[0], ("x", "y", "z")), "slice_position": slice_at[1]}


def render(
    world: World,
    robot: Robot | None = None,
    configs: ArrayLike | None = None,
    *,
    spheres: ArrayLike | None = None,
    env: int = 0,
    size: tuple[int, int] = (960, 640),
    view: ArrayLike | None = None,
    slice_at: tuple[str, float] | None = None,
    zoom: float = 1.0,
    hide: Sequence[str] = (),
    clearance_scale: float | None = None,
    progress: Progress = True,
) -> Picture:
    """Draws an environment, with a robot in `configs` [..., joints] and with `spheres` [..., 4].

    Shapes that collide are red, and the others go from amber to blue at a clearance of `clearance_scale`. Without
    `configs`, the robot is as near `neutral` as its limits allow. `size` is the width and the height in pixels.
    `view` is the azimuth and the elevation in degrees, and by default shows the most shapes. `slice_at`, such as
    ("z", 0.3), maps the signed distance on a plane instead. Obstacles named in `hide` are not drawn, but still count
    for clearances. `progress` is a function of the fraction done, True for a bar on a terminal, or False.
    """
    expect("world", world, World)
    fields = _view_fields(view, slice_at)
    if spheres is not None and len(rows := rows_of("spheres", spheres, 4)):
        fields |= {"spheres": rows, "sphere_count": len(rows)}
    if robot is not None or configs is not None:
        if not isinstance(robot, Robot):
            raise ArgumentError(f"robot must be a leeway.Robot, not {type(robot).__name__}; give spheres as spheres=")
        if configs is None:
            fields["robot"] = robot._handle
        elif len(rows := rows_of("configs", configs, len(robot.joint_names))):
            fields |= {"robot": robot._handle, "configs": rows, "config_count": len(rows)}
    names = texts("hide", hide)
    if len(names):
        fields |= {"hidden": ctypes.addressof(names), "hidden_count": len(names)}

    width, height = converted("size", size, np.int32, [2]).tolist()
    pixels = np.empty((*np.clip([height, width], 0, _MAX_SIDE), 3), np.uint8)  # the library refuses any other size
    report = define(LwRenderReport)
    fields |= {"pixels": pixels, "width": width, "height": height, "report": ctypes.addressof(report)}
    with progress_relay("render", progress) as relay:
        definition = define(LwRenderDef, env=env, zoom=zoom, clearance_scale=clearance_scale, **fields, **relay)
        world._call(lib.lw_world_render, ctypes.byref(definition), edits=False)
    return Picture(pixels, **{name: getattr(report, name) for name, _ in report._fields_[1:]})
