"""Results as PyTorch sees them."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor
from torch.utils import _pytree

from ._results import Result, RobotResult


class ReadableTensor(Tensor):
    """A result that is in autograd's graph, but that NumPy may read without a `detach`.

    In the first release only `value` was in the graph, and programs read the other results so. Arithmetic on one of
    these gives a plain tensor.
    """

    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    def numpy(self, *, force: bool = False) -> Any:
        return self.detach().numpy(force=force)

    def cpu(self, *arguments: Any, **options: Any) -> Tensor:
        return super().cpu(*arguments, **options).as_subclass(ReadableTensor)

    def __getitem__(self, index: Any) -> Tensor:
        return super().__getitem__(index).as_subclass(ReadableTensor)


def _present(result: Any) -> tuple[list[Any], tuple[str, ...]]:
    names = tuple(name for name in result.__dataclass_fields__ if getattr(result, name) is not None)
    return [getattr(result, name) for name in names], names


def _register(kind: Any) -> None:
    """So that vmap can return one."""
    _pytree.register_pytree_node(kind, _present, lambda arrays, names: kind(**dict(zip(names, arrays, strict=True))))


_register(Result)
_register(RobotResult)
