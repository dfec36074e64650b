"""Maps: depth frames and point scans fused into a voxel field."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from ctypes import addressof, byref
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Array, Loan
from ._calls import (
    IDENTITY,
    Handle,
    PathLike,
    call,
    check_shape,
    choice,
    converted,
    define,
    expect,
    text,
    warning_relay,
)
from ._compiled import wait_for_compiled_queries
from ._device import Device, as_device
from ._dlpack import HOST
from ._errors import ArgumentError
from ._geometry import _NUMBERS, Voxels
from ._inputs import FLOAT
from ._library import lib
from ._locks import no_fork
from ._obstacle import Obstacle, to_def
from ._robot import Robot
from ._structs import LwClearDef, LwFrameDef, LwMapCounts, LwMapDef, LwMapShapes
from ._world import World

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

_UNOBSERVED = ("solid", "free")  # the index is LwMapDef's flags
_DEFER_FIELD, _PADDING_GIVEN, _KEEP_OCCUPIED = 1, 2, 4


@dataclass(frozen=True)
class PosedRobot:
    """A robot at a configuration, to take out of a frame or to clear from a map.

    With `world`, what the robot holds in environment `env` counts as part of it.
    """

    robot: Robot
    config: Array  # [joints]
    _: KW_ONLY
    base_pose: Array = None  # [7]: the root link in the world
    world: World | None = None
    env: int = 0


Shapes = PosedRobot | Obstacle | Sequence[PosedRobot | Obstacle]


class FrameOptions(TypedDict, total=False):
    """The options of `Map.add_depth` and `Map.add_points`."""

    min_depth: float  # metres; a depth or a range outside these two measures nothing and clears nothing
    max_depth: float
    exclude: Shapes  # the points on these are taken out, and clear nothing behind them
    padding: float  # metres around `exclude`; default 0.02
    defer: bool  # True changes only the cells; queries see the frame after the next change that is not deferred


@dataclass(frozen=True)
class MapCounts:
    """What has become of a map's frames since it was made, opened or reset."""

    frames: int
    frames_skipped: int  # for a pose in a GPU's memory that was not finite
    points_fused: int
    points_excluded: int
    points_outside: int  # outside the grid: the field knows nothing of these
    bytes: int  # memory held for the cells, the field and the frames


class Map(Handle):
    """A grid of cells that remembers what sensors have seen, and a field that never overstates clearance from it.

    `shape` counts the cells, and `pose` places the grid's centre. Space that no sensor has seen is `unobserved`:
    "solid" or "free". The field's greatest value is `max_distance`, by default 0.3. An occupied cell is free once
    `frames_to_clear` frames, by default 7, have seen past it. To query a map, add `map.obstacle()` to a world.
    """

    UNOBSERVED: ClassVar[int] = 0
    FREE: ClassVar[int] = 1
    OCCUPIED: ClassVar[int] = 2

    device: Device
    shape: tuple[int, int, int]
    voxel_size: float
    pose: tuple[float, ...]
    field: Voxels  # its values are at the cells' corners, so it has one more along each axis

    def __init__(
        self,
        shape: Sequence[int],
        voxel_size: float,
        *,
        pose: ArrayLike = IDENTITY,
        unobserved: Literal["solid", "free"] = "solid",
        max_distance: float | None = None,
        frames_to_clear: int | None = None,
        device: Device | str = "auto",
    ) -> None:
        self.device = as_device(device)
        if max_distance == 0 or frames_to_clear == 0:  # to the library, these would mean the default
            raise ArgumentError("max_distance and frames_to_clear must be positive")
        nx, ny, nz = converted("shape", shape, np.int32, [3]).tolist()
        grid = {"nx": nx, "ny": ny, "nz": nz, "voxel_size": voxel_size, "pose": pose}
        flags = choice("value of unobserved", unobserved, _UNOBSERVED)
        definition = define(LwMapDef, max_distance=max_distance, frames_to_clear=frames_to_clear, flags=flags, **grid)
        self._adopt(call(lib.lw_map_create, self.device._handle, byref(definition)))

    def _adopt(self, handle: int) -> None:
        self._own(handle, lib.lw_map_release)
        info = LwMapDef.from_address(lib.lw_map_info(handle))
        self.shape, self.voxel_size, self.pose = (info.nx, info.ny, info.nz), info.voxel_size, tuple(info.pose)
        self.field = Voxels._lent(lib.lw_map_field(handle))
        self.field.device = self.device

    def obstacle(self, name: str | None = None) -> Obstacle:
        """The map's field at the map's pose. In a world, it follows every change of the map."""
        return Obstacle("voxels", name=name, pose=self.pose, voxels=self.field)

    # ---- Changes ----

    def add_depth(
        self,
        depth: Array,
        intrinsics: ArrayLike,
        pose: Array,
        *,
        depth_scale: float | None = None,
        **options: Unpack[FrameOptions],
    ) -> None:
        """Fuses an image [height, width] of metres, or of millimetres if it holds integers.

        `intrinsics` is (fx, fy, cx, cy) or the 3 x 3 camera matrix. `pose` is that of the camera, whose z is the depth,
        x right and y down. From a GPU's memory this only launches kernels, and can be captured in a graph; a replay
        reads the pose anew if that is in the GPU's memory too.
        """
        given_type = str(depth.dtype if hasattr(depth, "dtype") else np.asarray(depth).dtype)
        if given_type.endswith("int8"):
            raise ArgumentError("depth holds 8-bit numbers, which cannot be depths; give floats or 16-bit integers")
        if depth_scale is None:
            depth_scale = 0.001 if "int" in given_type else 1.0
        if depth_scale == 0:
            raise ArgumentError("depth_scale must be positive")
        loan = Loan(self.device, "depth", depth, ("float32", "uint16"))
        check_shape("depth", loan.shape, ("height", "width"))
        if 0 in loan.shape:
            raise ArgumentError(f"depth has shape {list(loan.shape)}; it must not be empty")
        image = {"depth": loan.address, "depth_type": _NUMBERS.index(loan.dtype), "depth_scale": depth_scale}
        size = {"height": loan.shape[0], "width": loan.shape[1]}
        self._add_frame(loan, pose, options, {**image, **size, **_lens(intrinsics)})

    def add_points(
        self,
        points: Array,
        *,
        origin: ArrayLike | None = None,
        pose: Array = None,
        ray_gap: float | None = None,
        **options: Unpack[FrameOptions],
    ) -> None:
        """Fuses a scan [n, 3]. Give the `origin` of points that are in the world, or the `pose` of their sensor.

        `ray_gap` is the angle between neighbouring rays, by default 0.035 rad. Space in much wider gaps is not cleared.
        """
        if origin is None and pose is None:
            raise ArgumentError("give the scan's origin or its sensor's pose, which say what space the rays crossed")
        loan = Loan(self.device, "points", points)
        check_shape("points", loan.shape, ("points", 3))
        scan = {"points": loan.address if loan.shape[0] else None, "point_count": loan.shape[0]}
        self._add_frame(
            loan, IDENTITY if pose is None else pose, options, {**scan, "origin": origin, "ray_gap": ray_gap}
        )

    def _add_frame(self, loan: Loan, pose: Array, options: FrameOptions, fields: dict[str, Any]) -> None:
        for name in options.keys() - FrameOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {name!r}")
        if options.get("max_depth") == 0:  # to the library, this would mean no limit
            raise ArgumentError("max_depth must be positive")
        placed = Loan(self.device, "pose", pose)
        check_shape("pose", placed.shape, [7])
        if placed.gpu != HOST:
            fields["device_pose"] = placed.address
        else:
            fields["pose"] = converted("pose", placed.first, np.float32)
            if not fields["pose"][3:].any():
                raise ArgumentError("pose has a quaternion of zeros")
        padding = options.get("padding")
        with warning_relay() as warn, _lent(self.device, options.get("exclude", ()), [loan, placed]) as (chain, stream):
            definition = define(
                LwFrameDef,
                min_depth=options.get("min_depth"),
                max_depth=options.get("max_depth"),
                padding=padding,
                exclude=chain,
                memory=loan.gpu != HOST,
                flags=_DEFER_FIELD * options.get("defer", False) | _PADDING_GIVEN * (padding is not None),
                stream=stream,
                warn=warn,
                **fields,
            )
            call(lib.lw_map_add_frame, self._handle, byref(definition))

    def clear(self, shapes: Shapes, *, padding: float = 0.0, keep_occupied: bool = False, defer: bool = False) -> None:
        """Frees every cell that a region, an obstacle or a robot touches, with `padding` around it.

        With `keep_occupied` it frees only unobserved cells, such as those that a robot hides from its camera.
        """
        with _lent(self.device, shapes, []) as (chain, stream):
            flags = _DEFER_FIELD * defer | _KEEP_OCCUPIED * keep_occupied
            fields = {"memory": stream is not None, "stream": stream}
            definition = define(LwClearDef, shapes=chain, padding=padding, flags=flags, **fields)
            call(lib.lw_map_clear, self._handle, byref(definition))

    def update_field(self) -> None:
        """Brings the field up to date after deferred changes."""
        self.clear(())

    def reset(self) -> None:
        """Makes every cell unobserved again, and the counts zero."""
        wait_for_compiled_queries()
        with no_fork():
            call(lib.lw_map_reset, self._handle)

    # ---- Reading ----

    def cells(self) -> NDArray[np.uint8]:
        """[nx, ny, nz]: Map.UNOBSERVED, Map.FREE or Map.OCCUPIED."""
        cells = np.empty(self.shape, np.uint8)
        call(lib.lw_map_get_cells, self._handle, cells.ctypes.data)
        return cells

    def counts(self) -> MapCounts:
        """What has become of the frames. On a GPU it waits for them."""
        counts = define(LwMapCounts)
        call(lib.lw_map_get_counts, self._handle, byref(counts))
        return MapCounts(*(getattr(counts, name) for name in MapCounts.__annotations__))

    def save(self, path: PathLike) -> None:
        """Writes the grid and the cells, in a versioned format that later releases will open."""
        call(lib.lw_map_save, self._handle, text("path", path))

    @classmethod
    def load(cls, path: PathLike, device: Device | str = "auto") -> Self:
        """Opens a saved map. It goes on from where it was saved."""
        opened = cls.__new__(cls)
        opened.device = as_device(device)
        opened._adopt(call(lib.lw_map_load, opened.device._handle, text("path", path)))
        return opened

    def __reduce__(self) -> tuple[Any, ...]:
        with tempfile.TemporaryDirectory(prefix="leeway-") as folder:
            self.save(path := Path(folder, "map"))
            return _from_bytes, (type(self), path.read_bytes(), self.device)

    def __repr__(self) -> str:
        return f"<leeway.Map of {' x '.join(map(str, self.shape))} cells on {self.device.name}>"


def _from_bytes(kind: type[Map], saved: bytes, device: Device) -> Map:
    with tempfile.TemporaryDirectory(prefix="leeway-") as folder:
        (path := Path(folder, "map")).write_bytes(saved)
        return kind.load(path, device)


def _lens(intrinsics: ArrayLike) -> dict[str, float]:
    numbers = converted("intrinsics", intrinsics, np.float32)
    if numbers.shape == (3, 3) and not numbers.flat[[1, 3, 6, 7]].any() and numbers[2, 2] == 1:
        numbers = numbers.flat[[0, 4, 2, 5]]
    if numbers.shape != (4,):
        raise ArgumentError("intrinsics must be (fx, fy, cx, cy) or [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
    return dict(zip(("fx", "fy", "cx", "cy"), numbers.tolist(), strict=True))


def _robot_fields(device: Device, posed: PosedRobot, loans: list[Loan]) -> dict[str, Any]:
    expect("robot", posed.robot, Robot)
    loans.append(loan := Loan(device, "config", posed.config))
    check_shape("config", loan.shape, [len(posed.robot.joint_names)])
    return {
        "robot": posed.robot._handle,
        "config": loan.address,
        "base_pose": None if posed.base_pose is None else loan.borrow("base_pose", posed.base_pose, FLOAT, (7,))[0],
        "world": None if posed.world is None else posed.world._handle,
        "env": posed.env,
        "memory": loan.gpu != HOST,
    }


@contextmanager
def _lent(device: Device, shapes: Shapes, loans: list[Loan]) -> Iterator[tuple[int | None, int | None]]:
    """Yields the address of a chain of LwMapShapes, and the stream of the first array that is on a GPU, if any is."""
    listed = list(shapes) if isinstance(shapes, Sequence) else [shapes]
    worlds: list[World] = []
    kept: list[Any] = []
    chain = None
    for shape in listed:
        if isinstance(shape, Obstacle):
            kept.append(to_def(shape))
            fields = {"obstacle": addressof(kept[-1])}
        elif isinstance(shape, PosedRobot):
            if shape.world is not None:
                expect("world", shape.world, World)
                worlds.append(shape.world)
            fields = _robot_fields(device, shape, loans)
        else:
            raise ArgumentError(f"a shape must be a leeway.PosedRobot or a leeway.Obstacle, not {type(shape).__name__}")
        kept.append(define(LwMapShapes, next=chain, **fields))
        chain = addressof(kept[-1])
    wait_for_compiled_queries()
    with ExitStack() as held:
        for world in sorted(worlds, key=id):
            held.enter_context(world._lock)
        with no_fork():
            yield chain, next((loan.stream for loan in loans if loan.gpu != HOST), None)
    for loan in loans:
        loan.finish({})
