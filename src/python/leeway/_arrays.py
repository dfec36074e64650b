"""Lends the caller's arrays to the library, after the checks that a bare pointer does not allow."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NoReturn

from ._calls import check_shape, converted, whole
from ._device import Device
from ._dlpack import HOST
from ._errors import ArgumentError
from ._frameworks import BY_TYPE, Layout, framework_of

Array = Any  # from NumPy, PyTorch, JAX, CuPy or another maker of DLPack arrays

# The types that an array may have. A list is converted to the first.
FLOAT = ("float32",)
INDEX = ("int32",)
SWITCH = ("uint8", "bool")
BITS = ("uint32", "int32")

_LISTS = (list, tuple)


def _place(gpu: int) -> str:
    return "the CPU" if gpu == HOST else f"cuda:{gpu}"


def _refuse(name: str, dtype: str, dtypes: tuple[str, ...]) -> NoReturn:
    if dtype not in dtypes:
        raise ArgumentError(f"{name} is {dtype}; it must be {' or '.join(dtypes)}")
    raise ArgumentError(f"{name} is not C-contiguous; make it so with numpy.ascontiguousarray or .contiguous()")


class Loan:
    """The arrays of one call or buffer. The first decides the framework, the memory and the stream."""

    __slots__ = ("address", "dtype", "first", "framework", "gpu", "kept", "movable", "name", "shape", "stream")

    def __init__(self, device: Device, name: str, first: Array, dtypes: tuple[str, ...] = FLOAT) -> None:
        framework = BY_TYPE.get(type(first))
        if framework is None:
            if isinstance(first, _LISTS):
                first = converted(name, first, dtypes[0])
            framework = framework_of(first)
        self.name, self.first, self.framework = name, first, framework
        self.address, self.shape, self.dtype, ordered, self.gpu, keeper = framework.view(name, first, None)
        self.stream = 0 if self.gpu == HOST else framework.stream(name, first)
        if not ordered or self.dtype not in dtypes:
            _refuse(name, self.dtype, dtypes)
        if self.gpu != HOST and self.gpu != device.gpu:
            raise ArgumentError(f"{name} is on {_place(self.gpu)}, but leeway's device is {device.name}")
        self.kept = [keeper]
        self.movable: list[tuple[str, Array, int]] = []

    def borrow(
        self, name: str, array: Array, dtypes: tuple[str, ...], wanted: Sequence[int | str] | None = None
    ) -> tuple[int, tuple[int, ...]]:
        """Returns the address and the shape of one more array, and keeps it alive."""
        if isinstance(array, _LISTS):
            array = converted(name, array, dtypes[0])
            if self.gpu != HOST:
                array = self.framework.upload(array, self.first)
        framework = framework_of(array)
        address, shape, dtype, ordered, gpu, keeper = framework.view(name, array, self.stream)
        if not ordered or dtype not in dtypes:
            _refuse(name, dtype, dtypes)
        if gpu != self.gpu:
            raise ArgumentError(f"{name} is on {_place(gpu)}, but {self.name} is on {_place(self.gpu)}")
        if wanted is not None and shape != wanted:
            check_shape(name, shape, wanted)
        self.kept.append(keeper)
        if framework.tracks:
            self.movable.append((name, array, address))
        return address, shape

    def allocate(self, layout: Layout, output: Any, given: Mapping[str, Array]) -> dict[str, Array]:
        """Returns the arrays for the results, the caller's own where they are `given`, and points `output` at them."""
        arrays = self.framework.allocate(tuple(row for row in layout if row[0] not in given), self.first, output)
        for name, shape, dtype in (row for row in layout if row[0] in given):
            array = arrays[name] = given[name]
            writable = getattr(getattr(array, "flags", None), "writeable", framework_of(array).mutable)
            if isinstance(array, _LISTS) or not writable or getattr(array, "requires_grad", False):
                raise ArgumentError(f"out[{name!r}] must be an array that can be written in place")
            setattr(output, name, self.borrow(f"out[{name!r}]", array, (dtype,), shape)[0])
        for name in given.keys() - arrays.keys():
            raise ArgumentError(f"out has {name!r}, but this buffer's results are {', '.join(arrays)}")
        return arrays

    def check_bindable(self) -> None:
        if not self.framework.mutable:
            raise ArgumentError("JAX arrays never change, so they cannot be bound; make a one-shot query")

    def watch(self, *outputs: dict[str, Array]) -> None:
        """Notes where a buffer's tensors are, since a tensor can be given other memory."""
        for arrays in ({self.name: self.first}, *outputs):
            self.movable += [(name, one, one.data_ptr()) for name, one in arrays.items() if framework_of(one).tracks]

    def renew(self) -> int:
        """Before each query of a buffer. Returns the stream that is current now."""
        for name, tensor, address in self.movable:
            if tensor.data_ptr() != address:  # the library would use memory that was freed
                raise ArgumentError(f"{name} has moved to other memory since it was bound; bind it again")
        return 0 if self.gpu == HOST else self.framework.stream(self.name, self.first)

    def finish(self, arrays: dict[str, Array], smooth: bool = False, reused: bool = False) -> dict[str, Array]:
        """Hands over what a query wrote. A `smooth` value joins PyTorch's graph if the input is in it."""
        framework = self.framework
        if not framework.mutable:
            return framework.finish(arrays, self.gpu)
        if not (smooth and framework.tracks and self.first.requires_grad):
            return arrays
        from ._autograd import differentiated

        return differentiated(self.name, self.first, arrays, reused)

    def borrow_selection(
        self, definition: Any, batch: int, batch_env_idx: Array | None, enable_obs_env: Array | None, dt: Any
    ) -> None:
        """Fills the fields that LwBufferDef and LwRobotBufferDef share."""
        if batch_env_idx is not None:
            definition.batch_env_idx = self.borrow("batch_env_idx", batch_env_idx, INDEX, (batch,))[0]
        if enable_obs_env is not None:
            address, (envs, slots) = self.borrow("enable_obs_env", enable_obs_env, SWITCH, ("envs", "slots"))
            definition.enable_obs_env = address if envs and slots else None
            definition.enable_env_count = whole("the length of enable_obs_env", envs)
            definition.enable_slot_count = whole("the width of enable_obs_env", slots)
        if dt is not None:
            definition.dt = self.borrow("dt", [dt] * batch if isinstance(dt, Real) else dt, FLOAT, (batch,))[0]
