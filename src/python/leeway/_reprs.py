"""Phrases for the reprs of models, robots and geometry."""

from __future__ import annotations

from collections.abc import Iterable


def counted(**counts: int) -> str:
    """As in "9 links, 1 joint and 1,200 spheres". Past the first, what there is none of is left out."""
    shown = [(noun, count) for place, (noun, count) in enumerate(counts.items()) if count or not place]
    *others, last = (f"{count:,} {noun}{'' if count == 1 else 's'}" for noun, count in shown)
    return f"{', '.join(others)} and {last}" if others else last


def extent(lengths: Iterable[float]) -> str:
    return " x ".join(f"{length:.4g}" for length in lengths)
