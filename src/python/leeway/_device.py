"""The CPU, or one GPU."""

from __future__ import annotations

from ctypes import byref
from typing import Any

from ._calls import Handle, call, decode, define
from ._library import lib
from ._structs import LwDeviceDef, LwDeviceInfo


class Device(Handle):
    """Where queries run: "cpu", "cuda", "cuda:N", or "auto" for a GPU if one can be used.

    On the CPU, `threads` is the most that one query uses (default every core), and `instruction_set` is one of
    "sse2", "avx2", "avx512" and "neon" (default the best there is).
    """

    name: str  # "cpu" or "cuda:N"
    model: str  # the GPU's product name; "" for the CPU
    instruction_set: str  # such as "avx2" or "sm_90"
    threads: int  # 0 for a GPU
    gpu: int  # CUDA's index; -1 for the CPU

    def __init__(self, name: str = "auto", threads: int | None = None, instruction_set: str | None = None) -> None:
        self._asked = (name, threads, instruction_set)
        definition = define(LwDeviceDef, name=name, threads=threads, instruction_set=instruction_set)
        self._own(call(lib.lw_device_create, byref(definition)), lib.lw_device_release)
        info = LwDeviceInfo.from_address(lib.lw_device_info(self._handle))
        self.name = decode(info.name)
        self.model = decode(info.model)
        self.instruction_set = decode(info.instruction_set)
        self.threads = info.threads
        self.gpu = info.gpu

    def __reduce__(self) -> tuple[Any, ...]:
        return Device, self._asked

    def __repr__(self) -> str:
        return f"<leeway.Device {self.name}, {self.instruction_set}>"


_shared_cpu: list[Device] = []


def as_device(device: object) -> Device:
    """Takes a Device, a name, or a torch.device. Everything on "cpu" shares one pool of threads."""
    if isinstance(device, Device):
        return device
    if str(device) != "cpu":
        return Device(str(device))
    if not _shared_cpu:
        _shared_cpu.append(Device("cpu"))
    return _shared_cpu[0]


def gpu_count() -> int:
    """The number of GPUs that CUDA shows. When it is 0, Device("cuda") raises an error that says why."""
    return int(lib.lw_gpu_count(None))


def gpu_architectures() -> str:
    """The GPU architectures built into the library; "" in a build without CUDA."""
    return decode(lib.lw_gpu_architectures())
