"""A stand-in for the little of CuPy that leeway uses, on the CUDA simulator.

As in CuPy's pool, an array that is dropped is free for reuse in the order of the stream that it was made on. Here it
is then unmapped, so that any later use of it ends the process.
"""

import ctypes
import math
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_void_p
from types import SimpleNamespace

import numpy as np

from leeway._library import LIBRARY_PATH

_LIBRARY = ctypes.CDLL(str(LIBRARY_PATH))
_NON_BLOCKING, _COPY_EITHER_WAY, _CAPTURE_GLOBAL, _CAPTURE_RELAXED, _DLPACK_CUDA = 1, 4, 0, 2, 2


def _cuda(name, *arguments):
    function = ctypes.CFUNCTYPE(ctypes.c_int)(c_void_p.in_dll(_LIBRARY, f"exported_cuda{name}").value)
    status = function(*arguments)
    assert status == 0, f"cuda{name} failed with {status}"


def _made_by(name, *arguments):
    handle = c_void_p()
    _cuda(name, byref(handle), *arguments)
    return handle


class Stream:
    """A non-blocking stream, which is current inside `with`."""

    current = None

    def __init__(self):
        self.handle = _made_by("StreamCreateWithFlags", _NON_BLOCKING)
        self.ptr = self.handle.value
        self.dropped_in_capture = None

    def __enter__(self):
        self.outer, Stream.current = Stream.current, self
        return self

    def __exit__(self, *_):
        Stream.current = self.outer

    def record(self):
        event = _made_by("EventCreate")
        _cuda("EventRecord", event, self.handle)
        return event

    def wait_event(self, event):
        _cuda("StreamWaitEvent", self.handle, event, 0)

    def free_in_order(self, address):
        if self.dropped_in_capture is None:
            _cuda("StreamSynchronize", self.handle)
            _cuda("Free", address)
        else:
            self.dropped_in_capture.append(address)


@contextmanager
def capture():
    """Captures the current stream, and yields a function that replays the graph. A spoiled capture is an error."""
    stream, graph = Stream.current, c_void_p()
    _cuda("StreamBeginCapture", stream.handle, _CAPTURE_GLOBAL)
    dropped = stream.dropped_in_capture = []
    yield lambda: _cuda("GraphLaunch", runnable, Stream.current.handle)
    _cuda("StreamEndCapture", stream.handle, byref(graph))
    runnable = _made_by("GraphInstantiate", graph, ctypes.c_ulonglong(0))
    stream.dropped_in_capture = None
    for address in dropped:
        stream.free_in_order(address)


class ndarray:
    device = SimpleNamespace(id=0)

    def __init__(self, shape, dtype):
        self.shape, self.dtype, self.stream = shape, np.dtype(dtype), Stream.current
        self.nbytes = math.prod(shape) * self.dtype.itemsize
        mode = _exchange_capture_mode(_CAPTURE_RELAXED)
        self.address = _made_by("Malloc", c_size_t(self.nbytes))
        _exchange_capture_mode(mode)
        self.data = SimpleNamespace(ptr=self.address.value)

    def __del__(self):
        self.stream.free_in_order(self.address)

    def __dlpack_device__(self):
        return _DLPACK_CUDA, 0

    def __dlpack__(self, **_):
        memory = (ctypes.c_char * self.nbytes).from_address(self.data.ptr)
        memory.owner = self
        return np.frombuffer(memory, self.dtype).reshape(self.shape).__dlpack__()

    def get(self):
        """The contents, once the device is idle."""
        host = np.empty(self.shape, self.dtype)
        _cuda("DeviceSynchronize")
        _copy(c_void_p(host.ctypes.data), self.address, self.nbytes)
        return host

    def set(self, host):
        _copy(self.address, c_void_p(host.ctypes.data), self.nbytes)


def _exchange_capture_mode(mode):
    exchanged = ctypes.c_int(mode)
    _cuda("ThreadExchangeStreamCaptureMode", byref(exchanged))
    return exchanged.value


def _copy(to, source, size):
    _cuda("MemcpyAsync", to, source, c_size_t(size), _COPY_EITHER_WAY, Stream.current.handle)
    _cuda("StreamSynchronize", Stream.current.handle)


def asarray(values, dtype=None):
    host = np.ascontiguousarray(values, dtype)
    array = ndarray(host.shape, host.dtype)
    _copy(array.address, c_void_p(host.ctypes.data), host.nbytes)
    return array


empty = ndarray
Stream.current = Stream()
cuda = SimpleNamespace(get_current_stream=lambda: Stream.current, runtime=SimpleNamespace(getDevice=lambda: 0))
