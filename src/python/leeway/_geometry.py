"""Meshes, point clouds and voxel fields: the bulk data of obstacles."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Sequence
from ctypes import addressof, byref
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Array, Loan
from ._calls import Handle, PathLike, call, check_shape, converted, copied, define, text, warning_relay
from ._compiled import wait_for_compiled_queries
from ._device import Device, as_device
from ._dlpack import HOST
from ._errors import ArgumentError
from ._library import lib
from ._locks import no_fork
from ._progress import interruptibly
from ._reprs import counted, extent
from ._structs import (
    LwCloudDef,
    LwCloudInfo,
    LwHeightsDef,
    LwMeshDef,
    LwMeshFileDef,
    LwMeshInfo,
    LwVoxelsDef,
    LwVoxelValues,
)

if TYPE_CHECKING:
    from typing_extensions import Self

_NUMBERS = ("float32", "float16", "uint16")  # LwNumber
_UNOBSERVED_GIVEN = 1
_MANY_TRIANGLES = 50_000  # they take a tenth of a second to build
_MANY_POINTS = 1_000_000

SavedFields = dict["Voxels", NDArray[np.float32]]


class _OpenBlocks(threading.local):
    def __init__(self) -> None:
        self.saved: list[SavedFields] = []


# For each `World.editing` block that this thread is in, the values that fields had before the block set them.
open_blocks = _OpenBlocks()


class Geometry(Handle):
    """One object stands for each handle, so that what obstacles share is pickled once."""

    _prefix: ClassVar[str]
    _by_handle: ClassVar[weakref.WeakValueDictionary[int, Any]] = weakref.WeakValueDictionary()

    def _adopt(self, handle: int) -> Self:
        self._own(handle, getattr(lib, f"{self._prefix}_release"))
        self._by_handle[handle] = self
        return self

    @classmethod
    def _of(cls, handle: int) -> Self:
        return cls.__new__(cls)._adopt(handle)

    @classmethod
    def _lent(cls, handle: int) -> Self:
        known: Self | None = cls._by_handle.get(handle)
        return known or cls._of(getattr(lib, f"{cls._prefix}_retain")(handle))


class Mesh(Geometry):
    """Triangles, copied and mended. Without `faces`, the vertices are taken three at a time.

    A mesh never changes, and serves any number of obstacles, worlds and devices.
    """

    _prefix = "lw_mesh"

    def __init__(self, vertices: ArrayLike, faces: ArrayLike | None = None) -> None:
        points = converted("vertices", vertices, np.float32, ("vertices", 3))
        corners = None if faces is None else converted("faces", faces, np.int32, ("faces", 3))
        if not len(points) or (corners is not None and not len(corners)):
            raise ArgumentError("the mesh has no triangles")
        count = len(points) // 3 if corners is None else len(corners)
        fields = {"vertices": points, "faces": corners, "vertex_count": len(points), "face_count": count}
        interruptibly(
            lambda: self._adopt(call(lib.lw_mesh_create, byref(define(LwMeshDef, **fields)))), count > _MANY_TRIANGLES
        )

    @classmethod
    def load(cls, path: PathLike, *, up_axis: Literal["y", "z"] | None = None) -> Self:
        """Reads STL, OBJ or PLY, and where Assimp is installed, COLLADA or glTF.

        `up_axis` is the axis that points up in the file: "y" turns the mesh so that y becomes z. Without it, nothing
        is turned, and glTF gets a warning.
        """
        with warning_relay() as warn:
            definition = define(LwMeshFileDef, path=path, up_axis=up_axis, warn=warn)
            return interruptibly(lambda: cls._of(call(lib.lw_mesh_read, byref(definition))))

    @classmethod
    def load_octomap(cls, path: PathLike) -> Self:
        """Reads an OctoMap file, .bt or .ot, as the solid that its occupied cells make."""
        return interruptibly(lambda: cls._of(call(lib.lw_mesh_load_octomap, text("path", path))))

    @classmethod
    def from_trimesh(cls, mesh: Any) -> Self:
        """Takes a trimesh.Trimesh, a trimesh.Scene, or anything else with `vertices` and `faces`."""
        return cls(*triangles_of(mesh))

    @classmethod
    def from_heights(cls, heights: ArrayLike, cell_size: float) -> Self:
        """A closed solid under heights [nx, ny] that are centred on the origin in x and y."""
        grid = converted("heights", heights, np.float32, ("nx", "ny"))
        fields = {"heights": grid, "nx": grid.shape[0], "ny": grid.shape[1], "cell_size": cell_size}
        return interruptibly(
            lambda: cls._of(call(lib.lw_mesh_from_heights, byref(define(LwHeightsDef, **fields)))),
            2 * grid.size > _MANY_TRIANGLES,
        )

    @classmethod
    def convex_hull(cls, points: ArrayLike) -> Self:
        """The convex hull of points [n, 3]. Flat points give a polygon, and points on a line a segment."""
        array = converted("points", points, np.float32, ("points", 3))
        return cls._of(call(lib.lw_mesh_convex_hull, array.ctypes.data, len(array)))

    @property
    def _info(self) -> Any:
        return LwMeshInfo.from_address(lib.lw_mesh_info(self._handle))

    @property
    def vertices(self) -> NDArray[np.float32]:
        """[n, 3]: a copy of the vertices, after mending."""
        return copied(self._info.vertices, np.float32, self._info.vertex_count, 3)

    @property
    def faces(self) -> NDArray[np.int32]:
        """[n, 3]: a copy of the triangles' vertex indices, after mending."""
        return copied(self._info.faces, np.int32, self._info.face_count, 3)

    @property
    def bounds(self) -> NDArray[np.float32]:
        """[2, 3]: the low and the high corner of the bounding box."""
        return np.array([self._info.low, self._info.high], np.float32)

    @property
    def boundary_edge_count(self) -> int:
        """The number of edges around the mesh's holes; 0 for a closed mesh."""
        return int(self._info.boundary_edge_count)

    @property
    def nbytes(self) -> int:
        """The memory that the mesh holds."""
        return int(self._info.bytes)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.vertices, self.faces)

    def __repr__(self) -> str:
        (low, high), edges = self.bounds, self.boundary_edge_count
        rim = f"open along {counted(edge=edges)}" if edges else "closed"
        return f"<leeway.Mesh of {counted(triangle=self._info.face_count)}, {extent(high - low)} m, {rim}>"


def triangles_of(mesh: Any) -> tuple[ArrayLike, ArrayLike]:
    if not hasattr(mesh, "faces") and hasattr(mesh, "to_mesh"):
        mesh = mesh.to_mesh()
    if not hasattr(mesh, "vertices") or not hasattr(mesh, "faces"):
        raise ArgumentError(f"a mesh needs `vertices` and `faces`, which a {type(mesh).__name__} does not have")
    return mesh.vertices, mesh.faces


class Cloud(Geometry):
    """Points [n, 3], copied. Those that are not finite are dropped.

    `sensor_pose` moves the points into the cloud's frame. In that frame, points within `exclude_margin` of
    `exclude_spheres` [m, 4] are dropped too, which takes a robot out of its own camera's picture.
    """

    _prefix = "lw_cloud"

    def __init__(
        self,
        points: ArrayLike,
        *,
        sensor_pose: ArrayLike | None = None,
        exclude_spheres: ArrayLike | None = None,
        exclude_margin: float = 0.0,
    ) -> None:
        rows = converted("points", points, np.float32, ("points", 3))
        source = {"points": rows, "point_count": len(rows)} if len(rows) else {}  # C takes no array without a count
        interruptibly(
            lambda: self._adopt(_make_cloud(sensor_pose, exclude_spheres, exclude_margin, **source)),
            len(rows) > _MANY_POINTS,
        )

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Reads .npy, PCD or PLY."""
        return interruptibly(lambda: cls._of(call(lib.lw_cloud_load, text("path", path))))

    @classmethod
    def from_depth(
        cls,
        depth: ArrayLike,
        fx: float,
        fy: float,
        cx: float,
        cy: float,
        *,
        depth_scale: float | None = None,
        max_depth: float | None = None,
        sensor_pose: ArrayLike | None = None,
        exclude_spheres: ArrayLike | None = None,
        exclude_margin: float = 0.0,
    ) -> Self:
        """Unprojects an image [height, width] of metres, or of millimetres if it holds integers."""
        dtype = "uint16" if np.asarray(depth).dtype.kind in "iu" else "float32"
        image = converted("depth", depth, dtype, ("height", "width"))
        picture = {"depth": image, "depth_type": _NUMBERS.index(dtype), "height": len(image), "width": image.shape[1]}
        camera = {"fx": fx, "fy": fy, "cx": cx, "cy": cy, "depth_scale": depth_scale, "max_depth": max_depth}
        return cls._of(_make_cloud(sensor_pose, exclude_spheres, exclude_margin, **picture, **camera))

    @property
    def points(self) -> NDArray[np.float32]:
        """[n, 3]: the points that were kept, in an order of the cloud's own."""
        info = LwCloudInfo.from_address(lib.lw_cloud_info(self._handle))
        return np.stack([copied(axis, np.float32, info.point_count) for axis in (info.x, info.y, info.z)], axis=1)

    @property
    def nbytes(self) -> int:
        """The memory that the cloud holds."""
        return int(LwCloudInfo.from_address(lib.lw_cloud_info(self._handle)).bytes)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.points,)

    def __repr__(self) -> str:
        count = LwCloudInfo.from_address(lib.lw_cloud_info(self._handle)).point_count
        return f"<leeway.Cloud of {counted(point=count)}>"


def _make_cloud(pose: ArrayLike | None, exclude: ArrayLike | None, margin: float, **source: Any) -> int:
    if exclude is not None:
        spheres = converted("exclude_spheres", exclude, np.float32, ("spheres", 4))
        source.update(exclude_spheres=spheres if len(spheres) else None, exclude_count=len(spheres))
    definition = define(LwCloudDef, sensor_pose=pose, exclude_margin=margin, **source)
    return int(call(lib.lw_cloud_create, byref(definition)))


class Voxels(Geometry):
    """Signed distances [nx, ny, nz], float32 or float16, at the centres of cells around the origin.

    A NaN is unobserved, and counts as `unobserved`: by default -voxel_size, which is occupied.
    A field lives on one device, and serves any number of obstacles and worlds there.
    """

    _prefix = "lw_voxels"
    device: Device

    def __init__(
        self, values: Array, voxel_size: float, unobserved: float | None = None, device: Device | str = "auto"
    ) -> None:
        self.device = as_device(device)
        loan, given = self._lend(values, ("nx", "ny", "nz"))
        definition = define(
            LwVoxelsDef,
            **dict(zip(("nx", "ny", "nz"), loan.shape, strict=True)),
            voxel_size=voxel_size,
            unobserved=unobserved,
            flags=0 if unobserved is None else _UNOBSERVED_GIVEN,
            values=addressof(given),
        )
        self._adopt(call(lib.lw_voxels_create, self.device._handle, byref(definition)))
        loan.finish({})

    def _lend(self, values: Array, shape: Sequence[int | str]) -> tuple[Loan, Any]:
        loan = Loan(self.device, "values", values, _NUMBERS[:2])
        check_shape("values", loan.shape, shape)
        kind = _NUMBERS.index(loan.dtype)
        return loan, define(LwVoxelValues, values=loan.address, type=kind, memory=loan.gpu != HOST, stream=loan.stream)

    def set(self, values: Array) -> None:
        """Replaces the values, for every obstacle that has the field. A query sees the old ones or the new.

        A `World.editing` block that raises puts the old values back, unless the new ones came from a GPU's memory.
        """
        loan, given = self._lend(values, self.shape)
        unsaved = [saved for saved in open_blocks.saved if self not in saved]
        if unsaved and loan.gpu == HOST:
            before = self.get()
            for saved in unsaved:
                saved[self] = before
        wait_for_compiled_queries()
        with no_fork():
            call(lib.lw_voxels_set, self._handle, byref(given))
        loan.finish({})

    def get(self) -> NDArray[np.float32]:
        """A copy of the values. An unobserved cell gives the field's `unobserved` value."""
        values = np.empty(self.shape, np.float32)
        call(lib.lw_voxels_get, self._handle, values.ctypes.data)
        return values

    @property
    def _info(self) -> Any:
        return LwVoxelsDef.from_address(lib.lw_voxels_info(self._handle))

    @property
    def shape(self) -> tuple[int, int, int]:
        """The number of cells along x, y and z."""
        return self._info.nx, self._info.ny, self._info.nz

    @property
    def voxel_size(self) -> float:
        """The side of a cell, in metres."""
        return float(self._info.voxel_size)

    @property
    def unobserved(self) -> float:
        """The distance that a NaN counts as."""
        return float(self._info.unobserved)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.get(), self.voxel_size, self.unobserved, self.device)

    def __repr__(self) -> str:
        return f"<leeway.Voxels of {extent(self.shape)} cells of {self.voxel_size:.4g} m on {self.device.name}>"
