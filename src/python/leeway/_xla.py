"""Compiles a query to a call of the handler in src/python/xla/, through XLA's foreign function interface.

A plan is the query's bound structs as one block of bytes, with the places where addresses go. The handler copies the
block, fills those in, and calls the library, so it knows nothing of any particular query.
"""

# mypy: allow-untyped-calls

from __future__ import annotations

import contextlib
import ctypes
import hashlib
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from ctypes import addressof, byref, c_char_p, c_size_t, c_uint64, c_void_p
from typing import Any

import jax
import numpy as np

from . import _compiled
from ._dlpack import HOST
from ._errors import ArgumentError, OutOfMemoryError
from ._library import LIBRARY_PATH, lib
from ._placeholders import FIRST_ADDRESS, bound_structs
from ._traced import Call, Shapes

_TARGET = "leeway_query"
_ARRAY, _STRUCT, _STREAM = range(3)  # Source, in plan.h
_HANDLER_PATH = LIBRARY_PATH.with_name("libleeway_xla.so")

try:
    handlers: Any = ctypes.CDLL(str(_HANDLER_PATH))
except OSError as error:
    raise ImportError(f"leeway cannot load its handler for XLA, which is built beside its library: {error}") from None
handlers.leeway_plan_create.restype = handlers.leeway_gate_create.restype = c_void_p


class _PlanDef(ctypes.Structure):
    _fields_ = (
        ("key", c_uint64),
        *((name, c_void_p) for name in ("create", "bind", "release", "query", "owner", "world", "gate", "patches")),
        ("image", c_char_p),
        *((name, c_size_t) for name in ("patch_count", "bytes", "options", "array_count")),
    )


class Gate:
    """Keeps compiled queries out of a world's `editing` blocks."""

    def __init__(self) -> None:
        self.handle = c_void_p(handlers.leeway_gate_create())
        if not self.handle:
            raise OutOfMemoryError("out of memory")
        weakref.finalize(self, handlers.leeway_gate_release, self.handle).atexit = False

    @contextlib.contextmanager
    def closed(self) -> Iterator[None]:
        _wait_for_jax()
        handlers.leeway_gate_close(self.handle)
        _closers.append(threading.get_ident())
        try:
            yield
        finally:
            _closers.remove(threading.get_ident())
            handlers.leeway_gate_open(self.handle)


_closers: list[int] = []  # the thread of each gate that is closed


def _gate_of(world: Any) -> Any:
    with world._lock:
        if world._blocks:
            raise ArgumentError("a query cannot be compiled inside world.editing(); call it after the block")
        world._commit_edits()
        world._gate, world._is_replayed = world._gate or Gate(), True
        return world._gate.handle


def _image(structs: list[Any]) -> tuple[bytes, list[tuple[int, int, int]]]:
    """The structs end to end, and their patches: where an address goes, its Source, and which one of those it is."""
    offsets, image, patches = {}, b"", []
    for struct in structs:
        offsets[addressof(struct)] = len(image)
        image += bytes(struct)
    for struct in structs:
        for name in (name for name, kind in struct._fields_ if kind is c_void_p):
            place, address = offsets[addressof(struct)] + getattr(type(struct), name).offset, getattr(struct, name)
            if name == "stream":
                patches.append((place, _STREAM, 0))
            elif address in offsets:
                patches.append((place, _STRUCT, offsets[address]))
            elif address:
                patches.append((place, _ARRAY, address - FIRST_ADDRESS))
    return image, patches


class Plan:
    """A compiled function holds its plans, and they hold their worlds and robots."""

    def __init__(self, call: Call, shapes: Shapes, gpu: int) -> None:
        structs = bound_structs(call, shapes, gpu)
        image, patches = _image(structs)
        table = np.array(patches, np.uint32)
        prefix, _ = call.owner._runners.kind
        functions = [
            *(getattr(lib, f"{prefix}_{action}") for action in ("create", "bind", "release")),
            call.query.function,
        ]
        world = (None, None) if call.world is None else (call.world._handle, _gate_of(call.world))
        # The same program gives the same keys in every run, so that JAX's persistent cache serves it.
        subjects = [one._key for one in (call.world, call.robot) if one is not None]
        described = repr((subjects, call.query.name, call.names, call.numbers, call.options, shapes, gpu))
        self.key = int.from_bytes(hashlib.blake2b(described.encode(), digest_size=7).digest(), "little")
        definition = _PlanDef(
            self.key,
            *(ctypes.cast(function, c_void_p) for function in functions),
            call.owner._handle,
            *world,
            table.ctypes.data,
            image,
            *(len(patches), len(image), ctypes.sizeof(structs[0]), len(shapes) + len(call.layout(shapes))),
        )
        handle = c_void_p(handlers.leeway_plan_create(byref(definition)))
        if not handle:
            raise OutOfMemoryError("out of memory")
        weakref.finalize(self, _retired.append, (handle, call)).atexit = False


# A function may be dropped while it still runs, so its plans are kept until JAX is next seen to be idle.
_retired: list[tuple[c_void_p, Call]] = []
_platforms: set[str] = set()  # those that a query has been compiled for
os.register_at_fork(after_in_child=_platforms.clear)  # JAX's threads are gone


def _unfinished() -> list[Any]:
    """The results that JAX is still working on. Work whose results are all dropped matters to no one."""
    arrays = []
    for array in (array for platform in tuple(_platforms) for array in jax.live_arrays(platform)):
        with contextlib.suppress(RuntimeError):  # it has been donated or deleted
            arrays += [] if array.is_ready() else [array]
    return arrays


def _release_retired() -> None:
    count = len(_retired)
    if count and not _unfinished():
        with contextlib.suppress(IndexError):  # another thread is doing the same
            for _ in range(count):
                handle, _call = _retired.pop(0)
                handlers.leeway_plan_release(handle)


def _wait_for_jax() -> None:
    # A callback would wait for its own function, and an `editing` block for those that wait at its gate.
    if isinstance(threading.current_thread(), threading._DummyThread) or threading.get_ident() in _closers:
        return
    for array in _unfinished():
        with contextlib.suppress(RuntimeError):  # its owner is told when it is used
            array.block_until_ready()
    _release_retired()


def lowered(platform: str) -> Callable[..., Any]:
    """The lowering rule for "cpu" or "cuda"."""
    handler = jax.ffi.pycapsule(getattr(handlers, f"leeway_query_on_{platform}"))
    jax.ffi.register_ffi_target(_TARGET, handler, platform={"cpu": "cpu", "cuda": "CUDA"}[platform])

    def rule(context: Any, *operands: Any, call: Call, in_derivative: bool) -> Any:
        gpu = HOST if platform == "cpu" else call.owner.device.gpu
        if platform == "cuda" and gpu == HOST:
            raise ArgumentError("JAX compiles this for a GPU, but leeway's device is cpu; put both on one device")
        if not _platforms:
            _compiled.waiters[:] = [_wait_for_jax]
        _platforms.add(platform)
        _release_retired()
        plan = Plan(call, {name: one.shape for name, one in zip(call.inputs, context.avals_in, strict=True)}, gpu)
        context.module_context.add_keepalive(plan)
        return jax.ffi.ffi_lowering(_TARGET)(context, *operands, plan=np.uint64(plan.key))

    return rule
