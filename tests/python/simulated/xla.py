"""Calls the handler for CUDA as XLA's runtime would, with the structs of src/python/xla/call_frame.h."""

import ctypes
from ctypes import addressof, c_uint64

import cupy

from leeway import _xla
from leeway._queries import NO_NUMBERS, QUERIES
from leeway._traced import Call


def called_as_by_xla(world, robot, shape):
    """A function that writes the distances for some rows, on the current stream."""
    query = QUERIES["query_distance" if robot is None else "robot_distance"]
    call = Call(query, robot, world, ("value",), NO_NUMBERS, (), (query.family.rows,))
    plan = _xla.Plan(call, {query.family.rows: shape}, world.device.gpu)

    @ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.POINTER(c_uint64))
    def get_stream(request):
        request[3] = cupy.Stream.current.ptr

    def compiled(rows, value):
        kept = []

        def words(*numbers):
            kept.append((c_uint64 * len(numbers))(*numbers))
            return addressof(kept[-1])

        def buffers(array):
            return 0, 0, 1, 0, words(words(0, 0, 0, array.data.ptr))

        api = words(*[0] * 10, ctypes.cast(get_stream, ctypes.c_void_p).value)
        attributes = 0, 0, 1, 0, 0, words(words(0, words(plan.key)))
        frame = words(0, 0, api, 0, 0, *buffers(rows), *buffers(value), *attributes)
        assert not _xla.handlers.leeway_query_on_cuda(ctypes.c_void_p(frame))

    return compiled
