"""Functions of leeway's queries for any framework, with their gradients by central differences through NumPy."""

import functools
from pathlib import Path

import numpy as np

import leeway

DATA = Path(__file__).resolve().parents[2] / "data"
NAMES = []
_MAKERS = {}


class Case:
    """`function(*inputs)` returns some arrays. The loss is their sum with fixed random weights."""

    def __init__(self, function, *inputs, step=5e-4):
        self.function, self.inputs, self.step = function, [np.float32(one) for one in inputs], step

    @functools.cached_property
    def weights(self):
        random = np.random.default_rng(1)
        return [np.float32(random.normal(size=one.shape)) for one in self.function(*self.inputs)]

    def loss_with(self, weights):
        return lambda *inputs: sum((one * weights[i]).sum() for i, one in enumerate(self.function(*inputs)))

    @functools.cached_property
    def differences(self):
        loss, found = self.loss_with([np.float64(one) for one in self.weights]), []
        for which, array in enumerate(self.inputs):
            found.append(np.zeros(array.shape))
            for index in np.ndindex(*array.shape):
                for sign in 1, -1:
                    nudged = array.copy()
                    nudged[index] += sign * self.step
                    value = loss(*self.inputs[:which], nudged, *self.inputs[which + 1 :])
                    found[-1][index] += sign * value / (2 * self.step)
        return found

    def check(self, gradients):
        for which, (got, expected) in enumerate(zip(gradients, self.differences, strict=True)):
            scale = np.abs(expected).max()
            assert scale > 0.02, f"the case does not depend on input {which}"
            np.testing.assert_allclose(got, expected, atol=0.01 * scale, rtol=0, err_msg=f"input {which}")

    def pairs(self):
        """Each input twice, [2, ...]: another one, and then its own."""
        return [np.stack([0.9 * one, one]) for one in self.inputs]


def case(maker):
    NAMES.append(maker.__name__)
    _MAKERS[maker.__name__] = maker
    return maker


@functools.cache
def made(name, device="cpu", array=np.asarray):
    """`array` puts the constant inputs where the framework needs them."""
    return _MAKERS[name](Parts(device, array))


class Parts:
    def __init__(self, device, array):
        self.device, self.array, self.random = device, array, np.random.default_rng(5)  # no kink is within a step
        grid = np.stack(np.meshgrid(*[np.linspace(-2, 2, 2)] * 3, indexing="ij"), axis=-1)
        self.field = {"values": np.float32(0.3 * grid[..., 0] - 0.4 * grid[..., 2] + 0.45), "voxel_size": 4.0}
        balls = {"a": {"radius": 0.2, "position": [0.3, 0.3, 0.5]}, "b": {"radius": 0.3, "position": [-0.3, 0, 0.7]}}
        # The second environment has a field whose gradient is not of unit length.
        self.world = leeway.World([{"sphere": balls}, {"sphere": balls, "voxel": {"field": self.field}}], device)
        self.envs = array(np.int32([1, 0, 1]))

    def arm(self, urdf="arm.urdf"):
        robot = leeway.Robot(DATA / urdf, DATA / "arm.srdf", self.device)
        return robot, self.random.uniform(*robot.limits.T, (3, 2, len(robot.joint_names))) / 2

    def spheres(self):
        return np.concatenate([self.random.uniform(-0.5, 0.8, (3, 2, 2, 3)), np.full((3, 2, 2, 1), 0.1)], axis=-1)

    def poses(self, *shape, spread=0.1):
        """Their quaternions are not of unit length."""
        return self.random.normal([0, 0, 0, 1.3, 0, 0, 0], spread, (*shape, 7))

    def held(self, robot):
        """Two spheres on different links, which differ between the environments."""
        last = len(robot.link_names) - 1
        links = self.array(np.int32([[robot.find_link("tool"), 3], [4, last]]))
        spheres = np.concatenate([self.random.uniform(-0.2, 0.2, (2, 2, 3)), np.full((2, 2, 1), 0.05)], axis=-1)
        return spheres, lambda given: leeway.Attachments(given, links)


@case
def sphere_distance(parts):
    def function(spheres):
        still = parts.world.distance(spheres, gradient=False, max_distance=0.3, batch_env_idx=parts.envs)
        return still.value, parts.world.distance(spheres, swept=True).value

    return Case(function, parts.spheres())


@case
def sphere_cost(parts):
    def function(spheres, dt):
        options = {"activation": 0.5, "weight": 3, "batch_env_idx": parts.envs}
        swept = parts.world.cost(spheres, swept=True, dt=dt, per_checker=["voxel"], **options)
        overlap = parts.world.cost(spheres * 2 - 0.1, batch_env_idx=parts.envs)
        return swept.value, swept.checkers["voxel"].value, parts.world.cost(spheres, **options).value, overlap.value

    return Case(function, parts.spheres(), [0.5, 1, 2])


@case
def sphere_contacts(parts):
    def function(spheres):
        result = parts.world.contacts(spheres, margin=0.6, capacity=3, batch_env_idx=parts.envs)
        return result.value, result.contact_distance

    return Case(function, parts.spheres())


@case
def kinematics(parts):
    robot, configs = parts.arm()
    spheres, held = parts.held(robot)

    def function(configs, bases, spheres):
        result = robot.kinematics(configs, base_poses=bases, batch_env_idx=parts.envs, attachments=held(spheres))
        return result.link_poses, result.link_pose("tool"), result.spheres, result.held_spheres

    return Case(function, configs, parts.poses(2), spheres)


@case
def cost_of_kinematics(parts):
    robot, configs = parts.arm()
    return Case(lambda q: [parts.world.cost(robot.kinematics(q).spheres, activation=0.3).value], configs[0, 0])


def checks(parts, mode, urdf="arm.urdf", **options):
    robot, configs = parts.arm(urdf)
    spheres, held = parts.held(robot)

    def function(configs, bases, spheres, dt=None):
        inputs = {"base_poses": bases, "attachments": held(spheres), "batch_env_idx": parts.envs, "dt": dt}
        result = getattr(robot, mode)(parts.world, configs, want=["parts"], **inputs, **options)
        return result.value, result.value_world, result.value_self

    time_steps = [[0.5, 1, 2]] if mode == "cost" and options.get("swept") else []
    return Case(function, configs, parts.poses(2), spheres, *time_steps)


@case
def robot_distance(parts):
    return checks(parts, "distance")


@case
def robot_swept_distance(parts):
    return checks(parts, "distance", swept=True)


@case
def robot_cost(parts):
    return checks(parts, "cost", activation=0.3, self_activation=0.15, weight=2)


@case
def robot_swept_cost(parts):
    return checks(parts, "cost", activation=0.3, self_activation=0.15, swept=True)


@case
def robot_contacts(parts):
    robot, configs = parts.arm()
    spheres, held = parts.held(robot)

    def function(configs, bases, spheres):
        inputs = {"base_poses": bases, "attachments": held(spheres), "batch_env_idx": parts.envs}
        result = robot.contacts(parts.world, configs, margin=0.15, capacity=256, want=[], **inputs)
        # Rows change places as they pass one another, and this is smooth all the same.
        return result.value, ((0.15 - result.contact_distance) ** 2).sum(-1)

    return Case(function, configs[:, 0], parts.poses(2), spheres)


@case
def goal_cost(parts):
    robot, configs = parts.arm()
    links, which = parts.array(np.int32([robot.find_link("tool"), 3])), parts.array(np.int32([1, 1, 0]))

    def function(configs, poses, weights, bases):
        inputs = {"goal_idx": which, "base_poses": bases, "batch_env_idx": parts.envs}
        return [robot.goal_cost(configs, leeway.Goals(poses, links, weights), weight=0.5, **inputs).value]

    weights = parts.random.uniform(0.2, 2, (2, 6))
    return Case(function, configs, parts.poses(2, 2, 2, spread=0.7), weights, parts.poses(1), step=2e-3)


@case
def one_goal_by_name(parts):
    robot, configs = parts.arm()

    def function(config, pose):
        return [robot.goal_cost(config, leeway.Goals(pose, "tool")).value]

    return Case(function, configs[0, 0], parts.poses(1, spread=0.5), step=2e-3)


@case
def solid_links_with_rules_and_a_held_box(parts):
    robot, configs = parts.arm("solid_arm/solid_arm.urdf")
    spheres, held = parts.held(robot)
    box = leeway.Obstacle("cuboid", name="box", dims=[0.05, 0.1, 0.2], pose=[0, 0.1, 0.2, 1, 0, 0, 0], link="tool")
    parts.world.add(box, 1)
    parts.world.set_padding("a", padding=0.02)

    def function(configs, bases, spheres):
        inputs = {"base_poses": bases, "attachments": held(spheres), "batch_env_idx": parts.envs, "want": ["parts"]}
        cost = robot.cost(parts.world, configs, activation=0.3, self_activation=0.15, **inputs)
        distance = robot.distance(parts.world, configs, **inputs)
        return cost.value_world, cost.value_self, distance.value_world

    return Case(function, configs[:, 0], parts.poses(2), spheres, step=2e-3)


def wanderer(parts, derivatives, quaternion_order):
    """A floating, a planar and a ball joint. Its `gradient` may be by velocities, but a framework's is by numbers."""
    model, bead = leeway.Model(), [[0.1, 0.05, 0.15, 0.05]]
    model.set_conventions(derivatives=derivatives, quaternion_order=quaternion_order)
    model.add_link("floor")
    model.add_link("trunk", "floor", "floating", spheres=bead, pose=[0, 0, 0.1, 0.9, 0.1, 0.3, 0])
    model.add_link("cart", "trunk", "planar", spheres=bead, axis=[0, 0.6, 0.8], pose=[0.2, 0, 0, 0.9, 0, 0.2, 0.3])
    model.add_link("head", "cart", "ball", spheres=bead, pose=[0, 0.2, 0, 0.8, 0.3, 0, 0.2])
    robot = leeway.Robot(model, device=parts.device)

    def function(configs):
        result = robot.cost(parts.world, configs, activation=0.8, swept=True, want=["link_poses"])
        return result.value, result.link_poses, robot.contacts(parts.world, configs, margin=2, capacity=1).value

    return Case(function, robot.neutral + parts.random.normal(0, 0.2, (1, 2, len(robot.neutral))), step=1e-3)


@case
def floating_by_numbers(parts):
    return wanderer(parts, "numbers", "wxyz")


@case
def floating_as_in_mujoco(parts):
    return wanderer(parts, "mujoco", "wxyz")


@case
def floating_as_in_pinocchio(parts):
    return wanderer(parts, "pinocchio", "xyzw")


# These add nothing that a transform could get wrong, so one transform is enough for them.
_VARIATIONS = ("robot_swept_distance", "robot_cost", "floating_by_numbers", "floating_as_in_mujoco")


def under(transforms):
    """The pairs of a case and a transform to test."""
    return [(name, one) for name in NAMES for one in list(transforms)[: 1 if name in _VARIATIONS else None]]
