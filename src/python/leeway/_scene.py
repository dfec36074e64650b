"""Turns a scene given as dicts into the JSON that the library reads, so that one parser judges both."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ._calls import PathLike, converted
from ._errors import InputError
from ._geometry import triangles_of
from ._mujoco import MjModel
from ._obstacle import FIELDS

Scene = PathLike | MjModel | Mapping[str, Any] | Sequence[Mapping[str, Any]]

# These arrays travel as .npy files: they are large, and JSON has no NaN.
_BULK = {"voxel": "values", "heightfield": "heights", "point_cloud": "points"}
_MESH_KINDS = [kind for kind, fields in FIELDS.items() if "mesh" in fields]


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} cannot be part of one")


class _Writer:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.paths: dict[int, Path] = {}  # by the array's identity, so that one used twice is shared

    def spill(self, name: str, array: Any) -> Path:
        if id(array) not in self.paths:
            path = self.paths[id(array)] = Path(self.folder, f"{len(self.paths)}.npy")
            np.save(path, converted(name, array, np.float32))
        return self.paths[id(array)]

    def obstacle(self, kind: str, name: str, keys: Any) -> Any:
        if not isinstance(keys, Mapping) or "file_path" in keys:
            return keys
        keys, bulk = dict(keys), _BULK.get(kind)
        if kind in _MESH_KINDS and "mesh" in keys and "vertices" not in keys:
            keys["vertices"], keys["faces"] = triangles_of(keys.pop("mesh"))
        elif bulk in keys and (kind != "point_cloud" or hasattr(keys[bulk], "shape")):
            keys["file_path"] = self.spill(f'{kind} "{name}": {bulk}', keys.pop(bulk))
        return keys

    def environment(self, scene: Any) -> Any:
        if not isinstance(scene, Mapping):
            return scene
        written = dict(scene)
        for kind, named in scene.items():
            if kind == "environments" and isinstance(named, list | tuple):
                written[kind] = [self.environment(one) for one in named]
            elif (kind in _MESH_KINDS or kind in _BULK) and isinstance(named, Mapping):
                written[kind] = {name: self.obstacle(kind, name, keys) for name, keys in named.items()}
        return written


def to_json(scene: object, folder: str) -> str:
    """Bulk arrays go to files in `folder`, which must last until the text has been read."""
    written = _Writer(folder).environment({"environments": scene} if isinstance(scene, list | tuple) else scene)
    try:
        return json.dumps(written, default=_plain, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"scene: {_place_of_trouble(written)}{error}") from None


def _place_of_trouble(value: Any, depth: int = 0) -> str:
    items = value.items() if isinstance(value, Mapping) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items if depth < 8 else ():
        try:
            json.dumps(item, default=_plain, allow_nan=False)
        except (TypeError, ValueError):
            return f"{key}: {_place_of_trouble(item, depth + 1)}"
    return ""
