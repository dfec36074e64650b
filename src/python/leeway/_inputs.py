"""Every array that a query can take. A new one is a row here, and a line in its family's `bind`."""

from __future__ import annotations

from typing import Literal, NamedTuple

# The types that an array may have. A one-shot query converts any other to the first.
FLOAT = ("float32",)
INDEX = ("int32",)
SWITCH = ("uint8", "bool")
BITS = ("uint32", "int32")


class Input(NamedTuple):
    dtypes: tuple[str, ...]
    # What its first axis counts: "entries" of the batch, or "other" things, such as environments. A "mask" has the
    # last of the batch's axes, or none of them.
    along: Literal["entries", "mask", "other"] = "other"
    counts: tuple[tuple[str, int], ...] = ()  # the lengths in outputs' shapes that it gives, and by which axis


# A name with a dot is a field of Attachments or Goals.
INPUTS = {
    "spheres": Input(FLOAT, "entries"),
    "configs": Input(FLOAT, "entries"),
    "batch_env_idx": Input(INDEX, "entries"),
    "dt": Input(FLOAT, "entries"),
    "goal_idx": Input(INDEX, "entries"),
    "sphere_mask": Input(BITS, "mask"),
    "enable_obs_env": Input(SWITCH),
    "base_poses": Input(FLOAT),
    "attachments.spheres": Input(FLOAT, counts=(("held", 1),)),
    "attachments.links": Input(INDEX),
    "attachments.may_touch": Input(SWITCH),
    "goals.poses": Input(FLOAT),
    "goals.links": Input(INDEX, counts=(("goal_links", 0),)),
    "goals.weights": Input(FLOAT),
}
