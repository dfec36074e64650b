import pickle

import numpy as np
import pytest

import leeway

H = np.sqrt(0.5)


def bead_on_a_floating_arm():
    model = leeway.Model()
    model.add_link("body")
    model.add_link("arm", "body", "revolute", joint="elbow", axis=[0, 0, 1], lower=-1, upper=2, max_velocity=3)
    model.add_link("bead", "arm", pose=[1, 0, 0, 1, 0, 0, 0], spheres=[[0, 0, 0, 0.1]])
    model.add_virtual_joint("floating")
    return model


def test_a_robot_says_what_is_a_joint_and_what_is_a_number():
    model = bead_on_a_floating_arm()
    model.add_joint("reach", "bead", "prismatic", reference=0.25, upper=1)
    model.set_limits("root_joint/z", 0, 4, max_velocity=0.5)
    model.add_configuration("up", [0, 0, 3, 2, 0, 0, 0, 1, 0])
    model.set_conventions(quaternion_order="xyzw", derivatives="mujoco")
    robot = pickle.loads(pickle.dumps(leeway.Robot(model, device="cpu")))
    assert robot.joints == (
        leeway.Joint("root_joint", "floating", slice(0, 7), slice(0, 6)),
        leeway.Joint("elbow", "revolute", slice(7, 8), slice(6, 7)),
        leeway.Joint("reach", "prismatic", slice(8, 9), slice(7, 8)),
    )
    assert robot.joint_names[2:8] == (*(f"root_joint/{end}" for end in ("z", "qx", "qy", "qz", "qw")), "elbow")
    assert robot.limits[[2, 3, 7]].tolist() == [[0, 4], [-np.inf, np.inf], [-1, 2]]
    assert robot.velocity_limits.tolist() == [np.inf, np.inf, 0.5, np.inf, np.inf, np.inf, 3, np.inf]
    assert robot.neutral.tolist() == [0, 0, 0, 0, 0, 0, 1, 0, 0.25]
    assert robot.configurations["up"].tolist() == [0, 0, 3, 0, 0, 0, 1, 1, 0]
    jacobian = robot.kinematics(robot.neutral, want=["link_jacobians"]).link_jacobians[robot.find_link("bead")]
    assert jacobian.shape == (6, robot.derivative_count) == (6, 8)
    np.testing.assert_allclose(jacobian[:, 6], [0, 1, 0, 0, 0, 1], atol=1e-6)


def test_an_edge_and_interpolate_turn_a_quaternion_the_short_way():
    model = bead_on_a_floating_arm()
    model.lock_joint("elbow", 0)
    robot = leeway.Robot(model, device="cpu")
    start, end = [0, 0, 0, 1, 0, 0, 0], [0, 0, 0, -H, 0, 0, -H]
    halfway = robot.interpolate(start, end, [0.5, 1])
    np.testing.assert_allclose(halfway[0], [0, 0, 0, np.cos(np.pi / 8), 0, 0, np.sin(np.pi / 8)], atol=1e-6)
    for y, free in ((H, False), (-H, True)):
        post = leeway.World({"sphere": {"post": {"radius": 0.01, "position": [H, y, 0]}}}, "cpu")
        assert leeway.Validator(robot, post).edge_is_free(start, end) == free
    with pytest.raises(leeway.ArgumentError, match=r"must be \[..., 7\]"):
        robot.interpolate(start[:6], end, 0.5)


def test_a_joint_of_several_numbers_is_locked_at_all_of_them(ball):
    model = bead_on_a_floating_arm()
    with pytest.raises(leeway.ArgumentError, match="locked at 7 numbers, not 1"):
        model.lock_joint("root_joint", 0)
    model.lock_joint("root_joint", [0, 2, 0, H, 0, 0, H])
    assert leeway.Robot(model, device="cpu").distance(ball, np.zeros(1, np.float32)).value == pytest.approx(1.9)


def test_two_mounted_arms_are_each_as_alone_and_meet_each_other(data, arm, cell, random):
    both = leeway.Robot(data / "two_arms.yml", device="cpu")
    by_code, part = leeway.Model(), leeway.Model(data / "arm.urdf", data / "arm.srdf")
    poses = np.array([[0, 0.5, 0, H, 0, 0, -H], [0, -0.5, 0, H, 0, 0, H]], np.float32)
    by_code.mount(part, "left/", pose=poses[0])
    part.lock_joint("gripper", 0.04)
    by_code.mount(part, "right/", pose=poses[1])
    copy = leeway.Robot(pickle.loads(pickle.dumps(by_code)), device="cpu")
    assert (copy.joint_names, copy.link_names) == (both.joint_names, both.link_names)

    configs = random.uniform(*arm.limits.T, (2, 5000, 8)).astype(np.float32)
    configs[1, :, 7] = 0.04
    alone = [arm.distance(cell, configs[i], base_poses=poses[i : i + 1], want=["parts", "spheres"]) for i in range(2)]
    left, right = alone[0].spheres[:, :, None], alone[1].spheres[:, None]
    gaps = np.linalg.norm(left[..., :3] - right[..., :3], axis=-1) - left[..., 3] - right[..., 3]
    in_base = arm.sphere_links == 0
    across = np.where(in_base[:, None] & in_base, np.inf, gaps).min((1, 2))
    assert (across < 0).any()
    for robot in both, copy:
        result = robot.distance(cell, np.hstack([configs[0], configs[1, :, :7]]), want=["parts"])
        np.testing.assert_allclose(result.value_world, np.minimum(*(one.value_world for one in alone)), atol=2e-5)
        np.testing.assert_allclose(
            result.value_self, np.min([across, *(one.value_self for one in alone)], 0), atol=2e-5
        )


def test_autograd_is_by_the_numbers_even_if_the_robots_gradients_are_by_velocities(ball):
    torch = pytest.importorskip("torch")
    model = leeway.Model()
    model.add_link("base", spheres=[[0, 0, 0, 0.1]])
    model.add_virtual_joint("planar")
    model.set_conventions(derivatives="pinocchio")  # the shapes agree, but the axes do not
    configs = torch.ones(1, 3, requires_grad=True)
    leeway.Robot(model, device="cpu").distance(ball, configs).value.sum().backward()
    np.testing.assert_allclose(configs.grad, [[H, H, 0]], atol=1e-5)
