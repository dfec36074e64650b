"""Joins a result's value to PyTorch's graph. Imported only when a tensor asks for a gradient."""

from __future__ import annotations

from typing import Any

import torch
from torch.autograd.function import once_differentiable

from ._errors import ArgumentError


class _Differentiated(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, source: torch.Tensor, arrays: dict[str, torch.Tensor]) -> torch.Tensor:
        ctx.width = source.shape[-1]
        ctx.save_for_backward(arrays["gradient"], arrays.get("gradient_next"))
        return arrays["value"]

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: torch.Tensor) -> tuple[torch.Tensor, None]:
        gradient, gradient_next = ctx.saved_tensors
        upstream = upstream.unsqueeze(-1)
        total = upstream * gradient
        if gradient_next is not None:  # entry t depends on step t + 1 too
            total[:, 1:] += (upstream * gradient_next)[:, :-1]
        radii = ctx.width - total.shape[-1]  # they count as constants
        return (torch.nn.functional.pad(total, (0, radii)) if radii else total), None


def differentiated(name: str, source: torch.Tensor, arrays: dict[str, Any], reused: bool) -> dict[str, Any]:
    """If the arrays are `reused`, the next query overwrites them, so the graph gets copies."""
    if not torch.is_grad_enabled():
        return arrays
    if "gradient" not in arrays:
        raise ArgumentError(f"{name} requires a gradient, but none was asked for; ask for it, or detach")
    if reused:
        arrays = {key: torch.as_tensor(array).clone() for key, array in arrays.items()}
    return {**arrays, "value": _Differentiated.apply(source, arrays)}
