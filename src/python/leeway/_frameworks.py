"""What differs between array libraries: their streams, and how results are made. None is imported here.

DLPack serves every input. NumPy and PyTorch are asked directly, which takes a fraction of the time.
"""

from __future__ import annotations

import ctypes
import importlib
import math
import sys
from ctypes import addressof, byref, c_char
from typing import Any

import numpy as np

from . import _dlpack
from ._calls import converted
from ._dlpack import HOST, View
from ._errors import ArgumentError, DeviceError

_NAMES = ("float32", "float16", "int32", "uint32", "uint8", "bool")
_NUMPY_TYPES = {name: np.dtype(name) for name in _NAMES}
_NUMPY_NAMES = {dtype: name for name, dtype in _NUMPY_TYPES.items()}
_first_byte: Any = c_char.from_buffer

# The name, the shape and the type of each result of a query.
Layout = tuple[tuple[str, tuple[int, ...], str], ...]


class TracedError(ArgumentError):
    """An array is part of a framework's graph, so it cannot simply be lent. A query goes through the graph instead."""

    framework: Framework


def _traced(framework: Framework, message: str) -> TracedError:
    error = TracedError(message)
    error.framework = framework
    return error


def dynamo_is_tracing() -> bool:
    """Whether torch.compile is reading this code rather than running it. It cannot follow a call into the library."""
    torch = sys.modules.get("torch")
    return torch is not None and hasattr(torch, "compiler") and torch.compiler.is_dynamo_compiling()


def narrowed(xp: Any, wide: Any, dtype: str) -> Any:
    """Replaces those int64 numbers that `dtype` cannot hold, where a check would have to wait for the device.

    None of them may read as free: an index stays out of range, a mask gets every bit, and a switch is on.
    """
    if dtype == "int32":
        return xp.clip(wide, -(2**31), 2**31 - 1)
    if dtype == "uint32":
        return xp.where((wide < -(2**31)) | (wide >= 2**32), -1, wide)
    return wide != 0


class Framework:
    """Any maker of DLPack arrays in host memory. It gets NumPy arrays back."""

    mutable = True  # if not, results pass through finish(), and no buffer can be bound
    tracks = False  # whether an array may need a gradient, or move to other memory
    graphs_hold_results = False  # whether a CUDA graph keeps the arrays that are made while it is captured
    module = ""  # of leeway's, with the queries as operations of the framework

    def is_transforming(self) -> bool:
        """Whether the framework must see each operation now, even one on plain arrays."""
        return False

    def refuse_gradient(self, name: str, array: Any) -> None:
        """For a framework that `tracks`: raises TracedError if the array requires a gradient."""

    def stream(self, name: str, array: Any) -> int:
        if _dlpack.gpu_of(name, array) != HOST:
            raise ArgumentError(f"{name} is on a GPU, so it must come from PyTorch, JAX or CuPy; use their from_dlpack")
        return 0

    def stream_object(self, like: Any) -> Any:
        """The framework's own object for the current stream on the GPU of `like`."""

    def hold_for_stream(self, tensors: list[Any], like: Any, home: Any) -> None:
        """Keeps arrays that were made on the stream `home` from being reused before the current stream is done."""

    def view(self, name: str, array: Any, stream: int | None) -> View:
        """`stream` is that of the query; None for the array that decides it."""
        return _dlpack.view(name, array, self.stream(name, array) if stream is None else stream)

    def allocate(self, layout: Layout, like: Any, output: Any) -> dict[str, Any]:
        """Makes arrays on the device of `like`, and writes their addresses to the fields of `output`."""
        arrays: dict[str, Any] = {}
        for name, shape, dtype in layout:
            array = arrays[name] = np.empty(shape, _NUMPY_TYPES[dtype])
            setattr(output, name, addressof(_first_byte(array)) if array.size else 0)
        return arrays

    def convert(self, name: str, array: Any, dtype: str) -> Any:
        """A C-ordered copy of this type, on the same device. Whole numbers must survive, or `narrowed` applies."""
        return converted(name, np.from_dlpack(array), dtype)

    def upload(self, array: Any, like: Any) -> Any:
        """Copies a NumPy array to the GPU of `like`."""
        return array

    def finish(self, arrays: dict[str, Any], gpu: int) -> dict[str, Any]:
        return arrays


class NumPy(Framework):
    def stream(self, name: str, array: Any) -> int:
        return 0

    def view(self, name: str, array: Any, stream: int | None) -> View:
        try:
            address, ordered = addressof(_first_byte(array)), True
        except (TypeError, ValueError):  # read-only, empty or strided
            address, ordered = array.ctypes.data, array.flags.c_contiguous
        return address, array.shape, _NUMPY_NAMES.get(array.dtype) or _unusual(array.dtype), ordered, HOST, array

    def convert(self, name: str, array: Any, dtype: str) -> Any:
        return converted(name, array, dtype)


def _unusual(dtype: Any) -> str:
    return str(dtype.name if dtype.isnative else f"{dtype.name} in another byte order")


class Torch(Framework):
    tracks = graphs_hold_results = True
    module = "._torch"

    def __init__(self) -> None:
        self.torch = sys.modules["torch"]
        self.types = {name: getattr(self.torch, name) for name in _NAMES if hasattr(self.torch, name)}
        self.names = {dtype: name for name, dtype in self.types.items()}
        state = self.torch._C
        self._transforms = state._are_functorch_transforms_active, state._len_torch_dispatch_stack, state._is_tracing
        self._forward_mode = self.torch.autograd.forward_ad

    def is_transforming(self) -> bool:
        func, modes, jit = self._transforms
        return bool(func() or modes() or jit() or self._forward_mode._current_level >= 0)

    def refuse_gradient(self, name: str, array: Any) -> None:
        if array.requires_grad and self.torch.is_grad_enabled():
            raise _traced(self, f"{name} requires a gradient, which it cannot have; detach it")

    def stream(self, name: str, array: Any) -> int:
        return self.torch.cuda.current_stream(array.device).cuda_stream if array.is_cuda else 0

    def hold_for_stream(self, tensors: list[Any], like: Any, home: Any) -> None:
        current = self.torch.cuda.current_stream(like.device)
        for tensor in tensors:
            tensor.record_stream(current)

    def view(self, name: str, array: Any, stream: int | None) -> View:
        if array.is_cpu:
            gpu = HOST
        elif array.is_cuda:
            gpu = array.get_device()
            if stream is not None and stream != self.stream(
                name, array
            ):  # the query runs on another framework's stream
                return _dlpack.view(name, array.detach(), stream)
        else:
            raise ArgumentError(f"{name} is on neither the CPU nor a CUDA GPU")
        dtype = self.names.get(array.dtype) or str(array.dtype).removeprefix("torch.")
        return array.data_ptr(), tuple(array.shape), dtype, array.is_contiguous(), gpu, array

    def allocate(self, layout: Layout, like: Any, output: Any) -> dict[str, Any]:
        arrays: dict[str, Any] = {}
        empty = like.new_empty
        for name, shape, dtype in layout:
            lengths = shape or [()]  # PyTorch parses them faster apart than as a tuple
            array = arrays[name] = empty(*lengths) if dtype == "float32" else empty(*lengths, dtype=self.types[dtype])
            setattr(output, name, array.data_ptr())
        return arrays

    def convert(self, name: str, array: Any, dtype: str) -> Any:
        if not dtype.startswith("float") and array.dtype != self.types.get(dtype):
            if array.is_cpu:
                return self.upload(converted(name, array.numpy(), dtype), array)
            array, dtype = narrowed(self.torch, array.long(), dtype), dtype.replace("uint32", "int32")
        return array.to(self.types[dtype]).contiguous()

    def upload(self, array: Any, like: Any) -> Any:
        return self.torch.from_numpy(array.view(np.int32) if array.dtype == np.uint32 else array).to(like.device)


class CuPy(Framework):
    def __init__(self) -> None:
        self.cupy = sys.modules["cupy"]

    def stream(self, name: str, array: Any) -> int:
        if array.device.id != self.cupy.cuda.runtime.getDevice():
            raise ArgumentError(f"{name} is not on CuPy's current device; make the call under `with {name}.device:`")
        return int(self.cupy.cuda.get_current_stream().ptr)

    def stream_object(self, like: Any) -> Any:
        return self.cupy.cuda.get_current_stream()

    def hold_for_stream(self, tensors: list[Any], like: Any, home: Any) -> None:
        home.wait_event(self.cupy.cuda.get_current_stream().record())

    def allocate(self, layout: Layout, like: Any, output: Any) -> dict[str, Any]:
        arrays = {name: self.cupy.empty(shape, dtype) for name, shape, dtype in layout}
        for name, array in arrays.items():
            setattr(output, name, array.data.ptr)
        return arrays

    def convert(self, name: str, array: Any, dtype: str) -> Any:
        if not dtype.startswith("float") and array.dtype != dtype:
            array = narrowed(self.cupy, array.astype("int64"), dtype)
        return array.astype(dtype, order="C")

    def upload(self, array: Any, like: Any) -> Any:
        return self.cupy.asarray(array)


class Jax(Framework):
    """JAX has no current stream and takes its arrays as constant, so they are handed over only when written."""

    mutable = False
    module = "._jax"
    ALIGNMENT = 64  # bytes; XLA copies host memory that has less

    def __init__(self) -> None:
        self.jax = sys.modules["jax"]
        extension = importlib.import_module("jax.extend.core")
        self._current_trace = getattr(extension, "find_top_trace", None) or self.jax.core.find_top_trace

    def stream(self, name: str, array: Any) -> int:
        if isinstance(array, self.jax.core.Tracer):
            raise _traced(self, f"{name} is being traced by JAX, but only the arrays of a one-shot query can be")
        return 0

    def view(self, name: str, array: Any, stream: int | None) -> View:
        self.stream(name, array)
        return _dlpack.view(name, array, stream or 0)

    def is_transforming(self) -> bool:
        return type(self._current_trace(())).__name__ != "EvalTrace"

    def allocate(self, layout: Layout, like: Any, output: Any) -> dict[str, Any]:
        arrays = {}
        for name, shape, dtype in layout:
            arrays[name], address = self._empty(shape, dtype, like)
            setattr(output, name, address)
        return arrays

    def _empty(self, shape: tuple[int, ...], dtype: str, like: Any) -> tuple[Any, int]:
        if _dlpack.gpu_of("the input", like) != HOST:
            array = self.jax.device_put(np.zeros(shape, dtype), like.device).block_until_ready()
            return array, array.unsafe_buffer_pointer()
        size = math.prod(shape) * _NUMPY_TYPES[dtype].itemsize
        room = np.empty(size + self.ALIGNMENT, np.uint8)
        address = room.ctypes.data
        skip = -address % self.ALIGNMENT
        return room[skip : skip + size].view(dtype).reshape(shape), address + skip

    def convert(self, name: str, array: Any, dtype: str) -> Any:
        if _dlpack.gpu_of(name, array) == HOST:
            host = np.asarray(array)
            return converted(name, host.astype(dtype) if dtype.startswith("float") else host, dtype)
        return self.cast(array, dtype)

    def cast(self, array: Any, dtype: str) -> Any:
        if not dtype.startswith("float") and array.dtype != dtype and (array.dtype.itemsize > 4 or dtype == "uint8"):
            array = narrowed(self.jax.numpy, array.astype(int), dtype)
        return array.astype(dtype)

    def upload(self, array: Any, like: Any) -> Any:
        return self.jax.device_put(array, like.device)

    def finish(self, arrays: dict[str, Any], gpu: int) -> dict[str, Any]:
        if gpu == HOST:
            return {name: self.jax.dlpack.from_dlpack(array) for name, array in arrays.items()}
        _wait_for_default_stream(gpu)
        return arrays


def _wait_for_default_stream(gpu: int) -> None:
    driver = ctypes.CDLL("libcuda.so.1")
    device, context = ctypes.c_int(), ctypes.c_void_p()
    status = driver.cuDeviceGet(byref(device), gpu) or driver.cuDevicePrimaryCtxRetain(byref(context), device)
    if not status:
        if not (status := driver.cuCtxPushCurrent_v2(context)):
            status = driver.cuStreamSynchronize(None)
            driver.cuCtxPopCurrent_v2(byref(context))
        driver.cuDevicePrimaryCtxRelease_v2(device)
    if status:
        raise DeviceError(f"cuda:{gpu}: waiting for the query failed with CUDA driver error {status}")


NUMPY = NumPy()
BY_TYPE: dict[type, Framework] = {np.ndarray: NUMPY}


def framework_of(array: Any) -> Framework:
    found = BY_TYPE.get(type(array))
    if found is None:
        found = BY_TYPE[type(array)] = _recognise(array)
    return found


def _recognise(array: Any) -> Framework:
    classes = [("numpy", "ndarray", NumPy), ("torch", "Tensor", Torch), ("cupy", "ndarray", CuPy)]
    classes += [("jax", "Array", Jax), ("jax.core", "Tracer", Jax)]
    for module, name, framework in classes:
        if isinstance(array, getattr(sys.modules.get(module), name, ())):
            return framework()
    return Framework()
