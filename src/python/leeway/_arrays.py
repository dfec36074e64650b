"""Lends the caller's arrays to the library, after the checks that a bare pointer does not allow."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from ctypes import addressof
from typing import Any

from ._calls import check_shape, converted, wants_gradient
from ._device import Device
from ._dlpack import HOST
from ._errors import ArgumentError
from ._frameworks import BY_TYPE, Framework, Layout, framework_of
from ._inputs import FLOAT, INPUTS
from ._library import lib

Array = Any  # from NumPy, PyTorch, JAX, CuPy or another maker of DLPack arrays

_LISTS = (list, tuple)


def _place(gpu: int) -> str:
    return "the CPU" if gpu == HOST else f"cuda:{gpu}"


def conversion(name: str, dtype: str, dtypes: tuple[str, ...]) -> str:
    """The type that an array must be given in place of its own."""
    if dtype in dtypes:
        return dtype
    is_float = dtypes[0].startswith("float")
    if not dtype.startswith(("int", "uint", "float", "bfloat") if is_float else ("int", "uint")):
        raise ArgumentError(f"{name} is {dtype}; it must hold {'real' if is_float else 'whole'} numbers")
    return dtypes[0]


class Loan:
    """The arrays of one call or buffer. The first decides the framework, the memory and the stream.

    `kept` holds what keeps them alive, `movable` the tensors whose addresses must be checked before each query, and
    `home` the stream that was current when a buffer was bound. A `strict` loan is a buffer's, which reads its arrays
    anew at each query, so it refuses those that any other loan converts.
    """

    __slots__ = (
        *("address", "device", "dtype", "first", "framework", "gpu", "home", "kept", "movable", "name", "results"),
        *("shape", "stream", "strict"),
    )

    def __init__(
        self, device: Device, name: str, first: Array, dtypes: tuple[str, ...] = FLOAT, strict: bool = False
    ) -> None:
        framework = BY_TYPE.get(type(first))
        if framework is None:
            if isinstance(first, _LISTS):
                first = converted(name, first, dtypes[0])
            framework = framework_of(first)
        if framework.tracks and not strict:
            framework.refuse_gradient(name, first)
        self.name, self.first, self.framework, self.device, self.strict = name, first, framework, device, strict
        self.address, self.shape, self.dtype, ordered, self.gpu, keeper = framework.view(name, first, None)
        self.stream = 0 if self.gpu == HOST else framework.stream(name, first)
        if not ordered or self.dtype not in dtypes:
            self.first = first = self._converted(framework, name, first, self.dtype, dtypes)
            self.address, self.shape, self.dtype, _, _, keeper = framework_of(first).view(name, first, self.stream)
        if self.gpu != HOST and self.gpu != device.gpu:
            raise ArgumentError(f"{name} is on {_place(self.gpu)}, but leeway's device is {device.name}")
        self.kept = [keeper]
        self.movable: list[tuple[str, Array, int]] = []
        self.results: list[dict[str, Array]] = []  # the combined output's arrays, then each checker's

    def _converted(self, framework: Framework, name: str, array: Array, dtype: str, dtypes: tuple[str, ...]) -> Array:
        if not self.strict:
            return framework.convert(name, array, conversion(name, dtype, dtypes))
        if dtype not in dtypes:
            raise ArgumentError(f"{name} is {dtype}; a buffer borrows it, so it must be {' or '.join(dtypes)}")
        raise ArgumentError(f"{name} is not C-contiguous; make it so with numpy.ascontiguousarray or .contiguous()")

    def lend(self, name: str, array: Array, wanted: Sequence[int | str] | None = None) -> tuple[int, tuple[int, ...]]:
        """As borrow, for one of INPUTS."""
        return self.borrow(name, array, INPUTS[name].dtypes, wanted)

    def borrow(
        self, name: str, array: Array, dtypes: tuple[str, ...], wanted: Sequence[int | str] | None = None
    ) -> tuple[int, tuple[int, ...]]:
        """Returns the address and the shape of one more array, and keeps it alive."""
        if isinstance(array, _LISTS):
            array = converted(name, array, dtypes[0])
            if self.gpu != HOST:
                self._refuse_in_capture(f"{name} would have to be copied to the GPU; pass an array that is there")
                array = self.framework.upload(array, self.first)
        framework = framework_of(array)
        if framework.tracks and not self.strict:
            framework.refuse_gradient(name, array)
        address, shape, dtype, ordered, gpu, keeper = framework.view(name, array, self.stream)
        if not ordered or dtype not in dtypes:
            array = self._converted(framework, name, array, dtype, dtypes)
            address, _, _, _, _, keeper = framework_of(array).view(name, array, self.stream)
        if gpu != self.gpu:
            raise ArgumentError(f"{name} is on {_place(gpu)}, but {self.name} is on {_place(self.gpu)}")
        if wanted is not None and shape != wanted:
            check_shape(name, shape, wanted)
        self.kept.append(keeper)
        if framework.tracks:
            self.movable.append((name, array, address))
        return address, shape

    def point_to(self, struct: Any) -> int:
        """The address of a struct that a definition refers to."""
        self.kept.append(struct)
        return addressof(struct)

    def allocate(self, layout: Layout, output: Any, given: Mapping[str, Array]) -> dict[str, Array]:
        """Returns the arrays for the results, the caller's own where they are `given`, and points `output` at them."""
        missing = tuple(row for row in layout if row[0] not in given) if given else layout
        arrays = self.framework.allocate(missing, self.first, output)
        self.results.append(arrays)
        if not given:
            return arrays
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

    def is_captured(self) -> bool:
        """Whether work on these arrays goes into a CUDA graph."""
        return self.gpu != HOST and lib.lw_stream_is_capturing(self.device._handle, self.stream, None) > 0

    def _refuse_in_capture(self, why: str) -> None:
        if self.is_captured():
            raise ArgumentError(f"a CUDA graph is being captured, and {why}")

    def refuse_commit_in_capture(self) -> None:
        """Call before an automatic commit, which waits for the GPU and so would spoil a capture."""
        self._refuse_in_capture("the world has edits that are not committed; call world.commit() before the capture")

    def watch(self) -> None:
        """Notes where a buffer's tensors are, since a tensor can be given other memory, and on which stream."""
        for arrays in ({self.name: self.first}, *self.results):
            self.movable += [(name, one, one.data_ptr()) for name, one in arrays.items() if framework_of(one).tracks]
        self.home = (self.stream, None if self.gpu == HOST else self.framework.stream_object(self.first))

    def renew(self) -> None:
        """Before each query of a buffer: takes the stream that is current now."""
        for name, tensor, address in self.movable:
            if tensor.data_ptr() != address:  # the library would use memory that was freed
                raise ArgumentError(f"{name} has moved to other memory since it was bound; bind it again")
        if self.gpu != HOST:
            self.stream = self.framework.stream(self.name, self.first)

    def has_gradient(self) -> bool:
        """Whether one of a buffer's tensors requires a gradient now."""
        for _, tensor, _ in self.movable:  # noqa: SIM110, since a generator would double the time
            if tensor.requires_grad and wants_gradient(tensor):
                return True
        return False

    def note_stream(self) -> None:
        """After each query of a buffer. Frameworks reuse a freed array at once on the stream that it was made on."""
        if self.stream != self.home[0] and not self.is_captured():
            self.framework.hold_for_stream([array for _, array, _ in self.movable], self.first, self.home[1])

    def finish(self, arrays: dict[str, Array]) -> dict[str, Array]:
        """Hands over what a call wrote."""
        return arrays if self.framework.mutable else self.framework.finish(arrays, self.gpu)
