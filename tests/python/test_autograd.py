"""Backward passes under random upstream gradients, against central differences of the values."""

import numpy as np
import pytest

import leeway

torch = pytest.importorskip("torch")


def assert_is_derivative(function, inputs, random, step=2e-3, varied=slice(None)):
    source = torch.tensor(inputs, dtype=torch.float32, requires_grad=True)
    value = function(source)
    upstream = torch.tensor(random.normal(size=value.shape))
    (value * upstream).sum().backward()
    differences = torch.zeros(source.shape, dtype=torch.float64)
    for index in np.ndindex(*source.shape):
        nudge = torch.zeros(source.shape)
        nudge[index] = step
        above, below = (function(source.detach() + sign * nudge).double() for sign in (1, -1))
        differences[index] = ((above - below) * upstream).sum() / (2 * step)
    scale = differences[..., varied].abs().max().item()
    assert scale > 0.05
    torch.testing.assert_close(source.grad[..., varied].double(), differences[..., varied], atol=0.01 * scale, rtol=0)
    return source.grad


@pytest.mark.parametrize("options", [{}, {"swept": True}, {"swept": True, "dt": [0.5, 1, 2]}])
def test_sphere_cost(ball, spheres, random, options):
    gradient = assert_is_derivative(
        lambda x: ball.cost(x, activation=0.5, weight=3, **options).value, spheres, random, varied=slice(3)
    )
    assert not gradient[..., 3].any()


@pytest.mark.parametrize("swept", [False, True])
def test_sphere_distance(ball, spheres, random, swept):
    assert_is_derivative(lambda x: ball.distance(x, swept=swept).value, spheres, random, varied=slice(3))


@pytest.mark.parametrize("options", [{}, {"swept": True}, {"swept": True, "dt": 0.5}])
def test_robot_cost(arm, random, options):
    world = leeway.World({"sphere": {"ball": {"radius": 0.2, "position": [0.2, 0.3, 0.5]}}}, "cpu")
    configs = random.uniform(*arm.limits.T, (2, 3, len(arm.joint_names))) / 2
    assert_is_derivative(
        lambda q: arm.cost(world, q, activation=0.4, self_activation=0.05, **options).value, configs, random, 5e-4
    )


def test_robot_distance(ball, slider, random):
    assert_is_derivative(lambda q: slider.distance(ball, q).value, random.uniform(-2, 2, (6, 2)), random)


def test_goal_cost(arm, random):
    configs, targets = random.uniform(*arm.limits.T, (2, 4, len(arm.joint_names))).astype(np.float32)
    poses = arm.kinematics(targets).link_poses[:, arm.find_link("tool")].reshape(2, 2, 7).copy()
    goals = leeway.Goals(poses, "tool", [[1, 2, 3, 0.1, 0.2, 0.3]])
    assert_is_derivative(lambda q: arm.goal_cost(q, goals, goal_idx=[0, 1, 1, 0]).value, configs, random)


def test_a_buffer_can_be_queried_again_before_the_backward_pass(ball):
    points = torch.tensor([[0, 0, 3.0, 0]], requires_grad=True)
    buffer = leeway.Buffer(ball, points)
    value = buffer.distance().value
    assert buffer.cost().value == 0
    value *= 2
    value.backward(torch.ones(1))
    assert (value.tolist(), points.grad.tolist()) == ([4], [[0, 0, 2, 0]])


def test_a_gradient_is_never_dropped_in_silence(ball):
    points = torch.tensor([[0, 0, 3.0, 0]], requires_grad=True)
    with pytest.raises(leeway.ArgumentError, match="requires a gradient"):
        ball.cost(points, gradient=False)
    with torch.no_grad():
        assert not ball.cost(points, gradient=False).value.requires_grad
    assert not ball.collide(points).value.requires_grad
    with pytest.raises(RuntimeError, match="differentiate twice"):
        torch.autograd.grad(ball.distance(points).value.square(), points, create_graph=True)[0].sum().backward()
