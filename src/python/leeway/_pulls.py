"""The chain rule, from a weight on each result to the derivatives by the inputs; see _derivatives.py.

The kernels give the derivatives of each row. What rows share, such as an environment's base pose, is added up here.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Collection

from . import _rigid as rigid
from ._arrays import Array
from ._traced import Arrays, Call, Operations


class Pull:
    """For spheres. Each `add_` method takes the weights of one result."""

    def __init__(self, ops: Operations, call: Call, arrays: Arrays, found: Arrays, varied: Collection[str]) -> None:
        self.ops, self.xp, self.call, self.arrays, self.found, self.varied = ops, ops.xp, call, arrays, found, varied
        self.rows = arrays[call.inputs[0]]
        self.leading = call.leading(self.rows.shape)
        self.sums: Arrays = {}

    def add(self, name: str, term: Array) -> None:
        self.sums[name] = self.sums[name] + term if name in self.sums else term

    def along_steps(self, weight: Array, prefix: str) -> Array:
        """A swept entry depends on the next step too."""
        total = weight[..., None] * self.found[prefix + "gradient"]
        if prefix + "gradient_next" not in self.found:
            return total
        later = weight[..., None] * self.found[prefix + "gradient_next"]
        return total + rigid.joined(self.xp, self.xp.zeros_like(later[:, :1]), later[:, :-1], axis=1)

    def add_time_step(self, weight: Array, name: str) -> None:
        """The cost of a move is in inverse proportion to its time step."""
        if "dt" in self.varied and self.call.query.mode == "cost":
            self.add("dt", (weight * self.found[name]).sum(tuple(range(1, weight.ndim))) / -self.arrays["dt"])

    def add_value(self, weight: Array, checker: str, field: str) -> None:
        prefix = checker and checker + "."
        self.add_time_step(weight, prefix + field)
        if "spheres" not in self.varied:
            return
        if self.call.query.mode == "cost":
            by_radius = weight * self.found[prefix + "gradient_radius"]
        else:
            by_radius = self.xp.where(self.found[prefix + "obstacle"] >= 0, -weight, 0.0)
        self.add("spheres", rigid.joined(self.xp, self.along_steps(weight, prefix), by_radius[..., None]))

    def contact_forces(self, weights: Array) -> Array:
        """On the first shape of each contact."""
        return (weights * self.found["contact_slope"])[..., None] * self.found["contact_normal"]

    def add_contacts(self, weights: Array) -> None:
        if "spheres" in self.varied:
            by_radius = self.xp.where(self.found["contact_obstacle"] >= 0, -weights, 0.0)
            self.add("spheres", rigid.joined(self.xp, self.contact_forces(weights), by_radius[..., None]).sum(-2))

    def totals(self) -> Arrays:
        return self.sums


class RobotPull(Pull):
    """Until `totals`, the sums have a row for each configuration.

    "configs" has the columns of the robot's gradients. "links" are wrenches about the links' origins, and "base" is one
    about the base's, all along the world's axes. "held" is by the numbers of the held spheres.
    """

    def of_entries(self, name: str) -> Array:
        """An index for each batch entry, 0 by default, repeated for each of its rows."""
        given = self.arrays[name] if name in self.arrays else self.ops.count_up(1, self.rows)
        return self.xp.broadcast_to(given.reshape((given.shape[0], 1)[: len(self.leading)]), self.leading)

    @functools.cached_property
    def envs(self) -> Array:
        return self.of_entries("batch_env_idx")

    def gathered(self, table: Array, places: Array) -> Array:
        """A place that is out of range gets some other item."""
        picked = table[self.xp.clip(places, 0, table.shape[0] - 1).reshape(math.prod(places.shape))]
        return picked.reshape((*places.shape, *table.shape[1:]))

    def scattered(self, values: Array, places: Array, count: int) -> Array:
        """The sums of the rows' values at their places, leaving out those that are out of range."""
        rows, tail = math.prod(self.leading), values.shape[len(self.leading) :]
        places, values = places.reshape(rows), values.reshape((rows, *tail))
        inside = ((places >= 0) & (places < count)).reshape((rows, *[1] * len(tail)))
        return self.ops.add_at(self.xp.where(inside, values, 0.0), self.xp.clip(places, 0, count - 1), count, 0)

    @functools.cached_property
    def bases(self) -> Array:
        return self.gathered(self.arrays["base_poses"], self.envs)

    def poses_of(self, links: Array) -> tuple[Array, Array]:
        """For indices [..., n]: whether each is each link, [..., n, links, 1], and their poses, [..., n, 7]."""
        poses = self.found["link_poses"]
        is_link = (links[..., None] == self.ops.count_up(poses.shape[-2], poses))[..., None]
        return is_link, self.xp.where(is_link, poses[..., None, :, :], 0.0).sum(-2)

    def add_on_base(self, wrenches: Array, points: Array) -> None:
        """Wrenches [..., n, 6] about points in the world."""
        if "base_poses" in self.varied:
            self.add("base", rigid.moved(self.xp, wrenches, points - self.bases[..., None, :3]).sum(-2))

    def add_value(self, weight: Array, checker: str, field: str) -> None:
        prefix = "" if field == "value" else field + "."
        if "configs" in self.varied:
            self.add("configs", self.along_steps(weight, prefix))
        if "base_poses" in self.varied:
            self.add("base", weight[..., None] * self.found[prefix + "base_gradient"])
        if "attachments.spheres" in self.varied:
            self.add("held", weight[..., None, None] * self.by_held_spheres(prefix))
        if field != "value_self":
            self.add_time_step(weight, "value_world")

    def by_held_spheres(self, prefix: str) -> Array:
        """The kernels' gradients, turned from the world's axes to the links'."""
        xp, gradient = self.xp, self.found[prefix + "held_gradient"]
        _, poses = self.poses_of(self.gathered(self.arrays["attachments.links"], self.envs))
        back = rigid.inverse(xp, poses[..., 3:])
        by_centre = rigid.rotated(xp, back, gradient[..., :3])
        if prefix + "held_gradient_next" in self.found:
            later = rigid.joined(xp, back[:, 1:], back[:, -1:], axis=1)
            by_centre = by_centre + rigid.rotated(xp, later, self.found[prefix + "held_gradient_next"])
        return rigid.joined(xp, by_centre, gradient[..., 3:])

    def add_link_poses(self, weights: Array) -> None:
        self.add("links", rigid.wrench_on_pose(self.xp, self.found["link_poses"], weights))

    def add_spheres(self, weights: Array) -> None:
        links, poses = self.ops.sphere_links(self.call.robot, self.rows), self.found["link_poses"]
        wrenches = rigid.wrench_of(self.xp, weights[..., :3], self.found["spheres"][..., :3] - poses[..., links, :3])
        self.add("links", self.ops.add_at(wrenches, links, poses.shape[-2], wrenches.ndim - 2))

    def add_held_spheres(self, weights: Array) -> None:
        xp, spheres = self.xp, self.found["held_spheres"]
        is_link, poses = self.poses_of(self.gathered(self.arrays["attachments.links"], self.envs))
        weights = xp.where(spheres[..., 3:] >= 0, weights, 0.0)
        wrenches = rigid.wrench_of(xp, weights[..., :3], spheres[..., :3] - poses[..., :3])
        self.add("links", xp.where(is_link, wrenches[..., None, :], 0.0).sum(-3))
        if "attachments.spheres" in self.varied:
            by_centre = rigid.rotated(xp, rigid.inverse(xp, poses[..., 3:]), weights[..., :3])
            self.add("held", rigid.joined(xp, by_centre, weights[..., 3:]))

    def add_contacts(self, weights: Array) -> None:
        xp, found = self.xp, self.found
        if "configs" in self.varied:
            self.add("configs", (weights[..., None] * found["contact_jacobian"]).sum(-2))
        if "base_poses" in self.varied:
            forces = xp.where(found["contact_links"][..., 1:] < 0, self.contact_forces(weights), 0.0)
            self.add_on_base(rigid.joined(xp, forces, xp.zeros_like(forces)), found["contact_points"][..., 0, :])
        if "attachments.spheres" not in self.varied:
            return
        held = self.call.robot._shape_count + self.ops.count_up(self.arrays["attachments.spheres"].shape[1], weights)
        for side, sign in enumerate((1, -1)):
            _, poses = self.poses_of(found["contact_links"][..., side])
            by_centre = rigid.rotated(xp, rigid.inverse(xp, poses[..., 3:]), sign * self.contact_forces(weights))
            by_sphere = rigid.joined(xp, by_centre, -weights[..., None])
            is_held = found["contact_shapes"][..., side, None] == held
            self.add("held", xp.where(is_held[..., None], by_sphere[..., None, :], 0.0).sum(-3))

    def add_goal_cost(self, weight: Array) -> None:
        if "configs" in self.varied:
            self.add("configs", self.along_steps(weight, ""))
        if all(name == "configs" for name in self.varied):
            return
        xp, poses, links = self.xp, self.arrays["goals.poses"], self.arrays["goals.links"]
        choices = poses.shape[1] if poses.ndim > 2 else 1
        chosen = self.found["goal_choice"]  # negative for bad input
        places = xp.where(chosen >= 0, self.of_entries("goal_idx") * choices + chosen, -1)
        table = poses.reshape(poses.shape[0] * choices, links.shape[0], 7)
        goals, (_, own) = self.gathered(table, places), self.poses_of(links)
        errors, wrenches = self.goal_errors(goals, own)
        weight = self.call.numbers[1] * weight[..., None, None]
        self.add_on_base(weight * wrenches, own[..., :3])
        if "goals.weights" in self.varied:
            self.add("goals.weights", self.scattered(weight * errors**2, xp.clip(places, -1, 0), 1)[0])
        if "goals.poses" in self.varied:  # moving a link and its goal together changes nothing
            by_goal = rigid.by_pose(xp, goals, -rigid.moved(xp, wrenches, own[..., :3] - goals[..., :3]))
            self.add("goals.poses", self.scattered(weight * by_goal, places, table.shape[0]).reshape(poses.shape))

    def goal_errors(self, goals: Array, own: Array) -> tuple[Array, Array]:
        """As kernels/robot/goals.h: the links' errors in their goals' frames, and the cost's wrenches on the links."""
        xp = self.xp
        goal = rigid.unit(xp, goals[..., 3:])
        position = rigid.rotated(xp, rigid.inverse(xp, goal), own[..., :3] - goals[..., :3])
        turn = rigid.product(xp, rigid.inverse(xp, goal), own[..., 3:])
        turn = xp.where(turn[..., :1] < 0, -turn, turn)
        sine = xp.clip(xp.sqrt(rigid.dot(turn[..., 1:], turn[..., 1:])), 1e-6, None)
        angle = 2 * xp.arctan2(sine, turn[..., :1])
        rotation = turn[..., 1:] * (angle / sine)
        errors = rigid.joined(xp, position, rotation)
        pulls = 2 * errors * self.arrays.get("goals.weights", 1.0)
        across = rigid.cross(xp, rotation, pulls[..., 3:])
        bend = xp.where(angle > 0.2, (1 - 0.5 * angle / sine * turn[..., :1]) / angle**2, 1 / 12)
        torque = pulls[..., 3:] + 0.5 * across + bend * rigid.cross(xp, rotation, across)
        return errors, rigid.joined(xp, rigid.rotated(xp, goal, pulls[..., :3]), rigid.rotated(xp, goal, torque))

    def by_numbers(self, by_velocities: Array) -> Array:
        """For a robot whose gradients are by velocities; see Model.set_conventions."""
        xp, robot, parts = self.xp, self.call.robot, []
        for joint in robot.joints:
            numbers, own = self.rows[..., joint.numbers], by_velocities[..., joint.velocities]
            along_link = robot.derivatives == "pinocchio"
            if joint.type in ("floating", "ball"):
                w_last = robot.quaternion_order == "xyzw"
                quaternion = xp.roll(numbers[..., -4:], int(w_last), -1)
                turn = rigid.product(
                    xp, 2 * quaternion / rigid.dot(quaternion, quaternion), rigid.pure(xp, own[..., -3:])
                )
                slide = own[..., :-3]
                if along_link and joint.type == "floating":
                    slide = rigid.rotated(xp, rigid.unit(xp, quaternion), slide)
                own = rigid.joined(xp, slide, xp.roll(turn, -int(w_last), -1))
            elif along_link and joint.type == "planar":
                x, y, cosine, sine = own[..., :1], own[..., 1:2], xp.cos(numbers[..., 2:]), xp.sin(numbers[..., 2:])
                own = rigid.joined(xp, cosine * x - sine * y, sine * x + cosine * y, own[..., 2:])
            parts.append(own)
        return rigid.joined(xp, *parts)

    def totals(self) -> Arrays:
        sums = self.sums
        if "links" in sums:
            wrenches = sums.pop("links")
            self.add_on_base(wrenches, self.found["link_poses"][..., :3])
            if "configs" in self.varied:
                self.add("configs", (wrenches[..., None] * self.found["link_jacobians"]).sum((-3, -2)))
        if "configs" in sums and self.call.robot._by_velocities:
            sums["configs"] = self.by_numbers(sums["configs"])
        if "base" in sums:
            by_base = rigid.by_pose(self.xp, self.bases, sums.pop("base"))
            sums["base_poses"] = self.scattered(by_base, self.envs, self.arrays["base_poses"].shape[0])
        if "held" in sums:
            count = self.arrays["attachments.spheres"].shape[0]
            sums["attachments.spheres"] = self.scattered(sums.pop("held"), self.envs, count)
        return sums
