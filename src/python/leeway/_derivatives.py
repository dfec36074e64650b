"""The derivatives of every query, written once for PyTorch and JAX.

`linearised` asks for the further results that the derivatives need. `pulled_back` then takes a weight for each
number of some results, and returns the derivatives of their weighted sum by the inputs. It is linear in the weights.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import Literal

from ._arrays import Array
from ._inputs import FLOAT, INPUTS
from ._pulls import Pull, RobotPull
from ._queries import QUERIES
from ._traced import Arrays, Call, Operations

_VALUES = ("value", "value_world", "value_self")
_PLACES = ("link_poses", "spheres", "held_spheres")
_SMOOTH_MODES = ("distance", "cost")
_GRADIENTS_BY = {
    "configs": ("gradient", "gradient_next"),
    "base_poses": ("gradient", "gradient_next", "base_gradient"),
    "attachments.spheres": ("gradient", "gradient_next", "held_gradient", "held_gradient_next", "link_poses"),
}


def can_vary(name: str) -> bool:
    """Whether an input is made of real numbers."""
    return INPUTS[name].dtypes == FLOAT


def smoothness(call: Call, name: str, dtype: str) -> Literal["smooth", "stepped", "unknown"]:
    """A stepped result has a derivative of zero, wherever it has one. That of an unknown one must never be used."""
    field = name.rpartition(".")[2]
    if dtype != "float32" or (field in _VALUES and call.query.mode in ("collide", "edges")):
        return "stepped"
    return "smooth" if field in (*_VALUES, *_PLACES, "contact_distance") else "unknown"


def refusal(name: str) -> str:
    field = name.rpartition(".")[2]
    if "gradient" in field or "jacobian" in field:
        return f"leeway has no second derivatives, so `{field}` cannot be differentiated; detach it, or stop_gradient"
    return f"leeway has no derivative of `{field}`; detach it, or stop_gradient"


def _further_names(call: Call, varied: Collection[str]) -> list[str]:
    mode, names = call.query.mode, []
    if call.robot is None:
        return ["gradient", "gradient_next", "gradient_radius" if mode == "cost" else "obstacle"]
    if mode in _SMOOTH_MODES:
        names += [name for given in varied for name in _GRADIENTS_BY.get(given, ())]
        names += ["value_world"] if "dt" in varied and mode == "cost" else []
    if mode == "contacts":
        names += ["contact_jacobian"] if "configs" in varied else []
        names += ["link_poses"] if "attachments.spheres" in varied else []
    if mode == "goal_cost":
        names += ["gradient"] if "configs" in varied else []
        names += ["link_poses", "goal_choice"] if any(name != "configs" for name in varied) else []
    if any(name in _PLACES for name in call.names):
        names += ["link_poses", "link_jacobians"] if "configs" in varied else ["link_poses"]
    return names


def linearised(ops: Operations, call: Call, arrays: Arrays, varied: Collection[str]) -> Arrays:
    """The call's results, and those that `pulled_back` needs for the `varied` inputs."""
    further = [name for name in _further_names(call, varied) if name in call.query.writes]
    found = ops.run(call.asking(*further), arrays)
    if call.query.mode not in _SMOOTH_MODES or "value_self" not in call.names:
        return found
    gradients = [name for name in found if "gradient" in name and name in further]
    for part in ("world", "self") if gradients else ():
        if part == "self" and call.query.mode == "cost":
            own = {name: found[name] - found[f"value_world.{name}"] for name in gradients}
        else:
            query = QUERIES[f"{call.query.name}_of_{part}"]
            own = ops.run(replace(call, query=query, names=(*_VALUES, *gradients)), arrays)
        found |= {f"value_{part}.{name}": own[name] for name in gradients}
    return found


def needed_later(call: Call, name: str, varied: Collection[str]) -> bool:
    """Whether `pulled_back` may read this one of the results."""
    field = name.rpartition(".")[2]
    return field not in (*_VALUES, "contact_distance") or "dt" in varied


def pulled_back(
    ops: Operations, call: Call, arrays: Arrays, found: Arrays, weights: Arrays, varied: Collection[str]
) -> Arrays:
    """`weights` are for smooth results. An input that none of them depends on is left out."""
    varied = [name for name in varied if 0 not in arrays[name].shape]
    pull = (Pull if call.robot is None else RobotPull)(ops, call, arrays, found, varied)
    for name, weight in weights.items():
        checker, _, field = name.rpartition(".")
        if field == "contact_distance":
            pull.add_contacts(weight)
        elif field in _PLACES:
            getattr(pull, f"add_{field}")(weight)
        elif call.query.mode == "contacts":
            pull.add_contacts(_on_first_contact(ops, call, weight))
        elif call.query.mode == "goal_cost":
            assert isinstance(pull, RobotPull)
            pull.add_goal_cost(weight)
        else:
            pull.add_value(weight, checker, field)
    return pull.totals()


def _on_first_contact(ops: Operations, call: Call, weight: Array) -> Array:
    """The value of a list of contacts is the distance of the first."""
    return ops.xp.where(ops.count_up(call.option("contact_capacity"), weight) == 0, weight[..., None], 0.0)
