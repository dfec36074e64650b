"""Looks at any array through DLPack."""

import ctypes
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p, py_object
from typing import Any

from ._errors import ArgumentError

HOST = -1
# The address, the shape, the type's name, whether it is C-ordered, the GPU or HOST, and what keeps it alive.
View = tuple[int, tuple[int, ...], str, bool, int, Any]

_CPU, _CUDA, _PINNED, _MANAGED = 1, 2, 3, 13  # DLDeviceType
_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}  # DLDataTypeCode
_BOOL = 6
_LEGACY_STREAM = 1  # DLPack's name for CUDA's stream 0
_VERSIONED_HEADER = 32  # bytes before the tensor in a DLManagedTensorVersioned

_capsule_name = ctypes.PYFUNCTYPE(c_char_p, py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


def gpu_of(name: str, array: Any) -> int:
    if not hasattr(array, "__dlpack_device__"):
        raise ArgumentError(f"{name} must be a list or an array that supports DLPack, not {type(array).__name__}")
    kind, index = array.__dlpack_device__()
    if kind not in (_CPU, _PINNED, _CUDA, _MANAGED):
        raise ArgumentError(f"{name} is on neither the CPU nor a CUDA GPU")
    return int(index) if kind in (_CUDA, _MANAGED) else HOST


def _is_c_ordered(shape: tuple[int, ...], strides: list[int]) -> bool:
    expected = 1
    for length, stride in zip(reversed(shape), reversed(strides), strict=True):
        if length != 1 and stride != expected:
            return 0 in shape
        expected *= length
    return True


def view(name: str, array: Any, stream: int) -> View:
    """The array's maker orders its pending work before `stream`. The unconsumed capsule keeps the memory alive."""
    gpu = gpu_of(name, array)
    order = {} if gpu == HOST else {"stream": stream or _LEGACY_STREAM}
    try:
        capsule = array.__dlpack__(max_version=(1, 0), **order)
    except TypeError:  # from before DLPack 1.0
        capsule = array.__dlpack__(**order)
    label = _capsule_name(capsule)
    tensor = _Tensor.from_address(_capsule_pointer(capsule, label) + _VERSIONED_HEADER * label.endswith(b"versioned"))
    shape = tuple(tensor.shape[: tensor.ndim])
    dtype = "bool" if tensor.code == _BOOL else f"{_KINDS.get(tensor.code, 'unknown')}{tensor.bits}"
    if tensor.lanes != 1:
        dtype += f"x{tensor.lanes}"
    ordered = not tensor.strides or _is_c_ordered(shape, tensor.strides[: tensor.ndim])
    return (tensor.data or 0) + tensor.byte_offset, shape, dtype, ordered, gpu, capsule
