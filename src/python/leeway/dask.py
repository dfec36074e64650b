"""Maps a query over a chunked Dask array, on one machine or on a `distributed` cluster."""

from __future__ import annotations

import dataclasses
import fcntl
import functools
import hashlib
import io
import itertools
import os
import pickle
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, TypeVar

import dask.array
import numpy as np
from dask.delayed import delayed

from ._calls import converted
from ._device import Device, gpu_count
from ._errors import ArgumentError
from ._locks import new_lock
from ._results import Result, RobotResult
from ._robot import Robot
from ._world import World

__all__ = ["map_query"]

da: Any = dask.array  # most of it has no types
R = TypeVar("R", bound=Result | RobotResult)

_PER_BATCH = ("batch_env_idx", "dt", "goal_idx")
_MOST_BUILT = 8  # worlds and robots that a worker keeps

_lock = new_lock()
_built: dict[tuple[str, str], Any] = {}
_claims: list[IO[str]] = []


class _Pickler(pickle.Pickler):
    """Leaves devices out, for each worker to fill in its own."""

    def persistent_id(self, value: object) -> str | None:
        return "device" if isinstance(value, Device) else None


class _Unpickler(pickle.Unpickler):
    device: Device

    def persistent_load(self, _: object) -> Device:
        return self.device


def claim_gpu(count: int) -> int:
    """Returns the GPU that the fewest processes of this user on this machine have claimed.

    A claim is a lock on a file, so it ends with its process, and a worker's replacement gets the GPU that was freed.
    """
    folder = Path(tempfile.gettempdir(), f"leeway-gpus-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    # Workers may each see other GPUs, or the same in another order.
    visible = [name.strip().replace("/", "-") for name in os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")]
    names = visible if len(visible) >= count and all(visible) else [str(gpu) for gpu in range(count)]
    attempts = ((turn, gpu) for turn in itertools.count() for gpu in range(count))
    while True:
        turn, gpu = next(attempts)
        claim = (folder / f"{names[gpu]}.{turn}").open("a")
        try:
            fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            claim.close()
        else:
            _claims.append(claim)
            return gpu


@functools.cache
def _own_gpu() -> int:
    return claim_gpu(gpu_count())


@functools.cache
def _worker_device(name: str) -> Device:
    if name in ("auto", "cuda") and gpu_count() > 1:
        return Device(f"cuda:{_own_gpu()}")
    return Device(name, threads=1)  # Dask runs a chunk on each core already


def _build(packed: tuple[str, bytes], device: str) -> Any:
    digest, data = packed
    with _lock:
        built = _built.pop((digest, device), None)
        if built is None:
            reader = _Unpickler(io.BytesIO(data))
            reader.device = _worker_device(device)
            built = reader.load()
        _built[digest, device] = built
        if len(_built) > _MOST_BUILT:
            del _built[next(iter(_built))]
        return built


def _pack(subject: World | Robot) -> Any:
    """A task, not scattered data: the scheduler can make it again when the worker that held it dies."""
    data = io.BytesIO()
    _Pickler(data, pickle.HIGHEST_PROTOCOL).dump(subject)
    digest = hashlib.sha256(data.getbuffer()).hexdigest()
    return delayed(tuple)([digest, data.getvalue()], dask_key_name=f"leeway-{type(subject).__name__}-{digest}")


@dataclasses.dataclass(frozen=True)
class _Job:
    """Answers one chunk. It is given the packed subjects, the chunk, and the chunks of the `keywords`."""

    method: str
    device: str
    subject_count: int
    keywords: tuple[str, ...]
    after: tuple[Any, ...]
    options: dict[str, Any]

    def ask(self, subjects: list[Any], chunks: tuple[Any, ...]) -> Any:
        main, *others = (np.ascontiguousarray(chunk) if isinstance(chunk, np.ndarray) else chunk for chunk in chunks)
        chunked = dict(zip(self.keywords, others, strict=True))
        return getattr(subjects[0], self.method)(*subjects[1:], main, *self.after, **chunked, **self.options)

    def __call__(self, *arguments: Any) -> Any:
        subjects = [_build(packed, self.device) for packed in arguments[: self.subject_count]]
        return self.ask(subjects, arguments[self.subject_count :])


def _pick(result: Any, path: tuple[str, ...]) -> Any:
    for step in path:
        result = result[step] if isinstance(result, dict) else getattr(result, step)
    return result


def _lazy(answers: Any, sample: Any, path: tuple[str, ...] = ()) -> Any:
    """The same structure as `sample`, with a Dask array for each of its empty arrays."""
    if sample is None:
        return None
    if isinstance(sample, dict):
        return {name: _lazy(answers, part, (*path, name)) for name, part in sample.items()}
    if isinstance(sample, Result | RobotResult):
        return type(sample)(
            **_lazy(answers, {f.name: getattr(sample, f.name) for f in dataclasses.fields(sample)}, path)
        )
    axes = dict(enumerate(sample.shape[1:], 1))
    meta = np.empty((0,) * sample.ndim, sample.dtype)
    return da.blockwise(functools.partial(_pick, path=path), (0, *axes), answers, (0,), new_axes=axes, meta=meta)


def _chunked_like(main: Any, options: dict[str, Any], mask_axes: int) -> dict[str, Any]:
    """The options that have a row for each batch entry, as a mask of `mask_axes` axes has."""
    chunked: dict[str, Any] = {}
    for name, value in options.items():
        if (name in _PER_BATCH and np.ndim(value) == 1) or (name == "sphere_mask" and np.ndim(value) == mask_axes):
            if len(value) != len(main):
                raise ArgumentError(f"{name} has {len(value)} rows, but the batch has {len(main)}")
            if isinstance(value, list | tuple):
                value = converted(name, value, {"dt": "float32", "sphere_mask": "uint32"}.get(name, "int32"))
            chunked[name] = da.asarray(value).rechunk((main.chunks[0], *[-1] * (np.ndim(value) - 1)))
    return chunked


def map_query(query: Callable[..., R], *arguments: Any, device: str = "auto", **options: Any) -> R:
    """Calls `query(*arguments, **options)` chunk by chunk, and returns its result with lazy Dask arrays in it.

    `query` is a method of a World or a Robot, such as `world.distance`, and the spheres or configurations among
    the arguments are a Dask array, which is split along its first axis. `batch_env_idx`, `dt`, `goal_idx` and a
    `sphere_mask` for the whole batch are split with it. The world and the robot travel as they are now, and each
    worker builds them once on `device`: with "auto" or "cuda", on a GPU of its own where there are several.
    """
    owner: Any = getattr(query, "__self__", None)
    if not isinstance(owner, World | Robot):
        raise ArgumentError("query must be a method of a World or a Robot, such as world.distance")
    worlds = arguments[:1] if arguments and isinstance(arguments[0], World) else ()
    subjects: list[Any] = [owner, *worlds]
    given: list[Any] = list(arguments[len(subjects) - 1 :]) or [None]
    main, rest = given[0], given[1:]
    if not isinstance(main, da.Array) or main.ndim < (3 if query.__name__ == "edges" else 2):
        raise ArgumentError("the spheres or configurations must be a Dask array with a batch axis")
    main = main.rechunk(dict.fromkeys(range(1, main.ndim), -1))
    chunked = _chunked_like(main, options, main.ndim - (isinstance(owner, World) or query.__name__ == "edges"))
    whole = {name: value for name, value in options.items() if name not in chunked}
    job = _Job(query.__name__, device, len(subjects), tuple(chunked), tuple(rest), whole)
    arrays: list[Any] = [main, *chunked.values()]

    # An empty batch finds wrong arguments now, and shows what the results look like.
    sample = job.ask(subjects, tuple(np.empty((0, *array.shape[1:]), array.dtype) for array in arrays))
    pairs = [item for subject in subjects for item in (_pack(subject), None)]
    for number, array in enumerate(arrays):
        pairs += [array, ("0", *(f"{number}.{axis}" for axis in range(1, array.ndim)))]
    answers = da.blockwise(
        job, ("0",), *pairs, concatenate=True, meta=np.empty(0, object), token=f"leeway-{job.method}"
    )
    lazy: R = _lazy(answers, sample)
    return lazy
