"""Queries on a GPU, against the CPU's answers. Each test needs a GPU, and most need a framework that can use it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import leeway

pytestmark = pytest.mark.skipif(not leeway.gpu_count(), reason="there is no GPU")


@pytest.fixture
def world():
    return leeway.World({"sphere": {"ball": {"radius": 1}}}, "cuda:0")


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch sees no GPU")
    return torch


def test_a_query_waits_for_the_work_on_the_current_stream(torch, world, ball, spheres):
    source = torch.from_numpy(spheres).cuda()
    points, busy = torch.zeros_like(source), torch.ones(4096, 4096, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(20):
            busy = busy @ busy
        points.copy_(source)
        value = world.distance(points, batch_env_idx=[0, 0, 0]).value
        assert value.is_cuda
        assert_allclose(value.cpu(), ball.distance(spheres).value, atol=2e-5)


def test_a_swept_cost_has_the_backward_pass_of_the_cpu(torch, world, ball, spheres):
    gradients = []
    for one, device in ((world, "cuda"), (ball, "cpu")):
        points = torch.tensor(spheres, device=device, requires_grad=True)
        one.cost(points, activation=0.5, swept=True, dt=0.5).value.square().sum().backward()
        gradients.append(points.grad.cpu())
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)


def test_a_captured_graph_follows_the_spheres_and_the_poses(torch, world):
    points, poses = torch.zeros(1, 4, device="cuda"), torch.tensor([[[0, 0, 0, 1.0, 0, 0, 0]]], device="cuda")
    buffer, graph = leeway.Buffer(world, points), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        world.set_poses(poses)
        value = buffer.distance().value
    points[0, 2], poses[0, 0, 2] = 5, 1
    graph.replay()
    assert value.item() == pytest.approx(3)


def test_arrays_on_the_wrong_device_are_refused(torch, world, ball):
    points = torch.zeros(1, 4, device="cuda")
    with pytest.raises(leeway.ArgumentError, match="leeway's device is cpu"):
        ball.distance(points)
    with pytest.raises(leeway.ArgumentError, match="batch_env_idx is on the CPU"):
        world.distance(points, batch_env_idx=np.zeros(1, np.int32))


def test_cupy_arrays_come_back_as_cupy_arrays(world, ball, spheres):
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        result = world.distance(cupy.asarray(spheres), batch_env_idx=[0, 0, 0])
        assert_allclose(result.gradient.get(), ball.distance(spheres).gradient, atol=1e-4)


def test_jax_arrays_stay_on_their_gpu(world, ball, spheres):
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("JAX sees no GPU")
    points = jax.numpy.asarray(spheres) * 2
    value = world.distance(points).value
    assert value.device == points.device
    assert_allclose(value, ball.distance(spheres * 2).value, atol=2e-5)


def test_a_host_query_follows_poses_that_were_set_on_a_side_stream(torch, world):
    poses, busy = torch.zeros(1, 1, 7, device="cuda"), torch.ones(4096, 4096, device="cuda")
    lifted = torch.tensor([[[0, 0, 5, 1.0, 0, 0, 0]]], device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(20):
            busy = busy @ busy
        world.set_poses(poses.copy_(lifted))
    assert world.distance(np.array([0, 0, 5, 0.5], np.float32)).value == pytest.approx(-1.5)


def test_numpy_spheres_get_the_answers_of_the_cpu(world, ball, spheres):
    got, expected = world.distance(spheres), ball.distance(spheres)
    assert_allclose(got.value, np.linalg.norm(spheres[..., :3], axis=-1) - 1 - spheres[..., 3], atol=2e-5)
    assert_allclose(got.gradient, expected.gradient, atol=1e-4)


def test_numpy_configurations_get_the_answers_of_the_cpu(data, arm, cell, random):
    robot = leeway.Robot(data / "arm.urdf", data / "arm.srdf", "cuda:0")
    configs = random.uniform(-2, 2, (50, len(arm.joint_names))).astype(np.float32)
    got = robot.cost(leeway.World(data / "cell.json", "cuda:0"), configs, activation=0.1)
    expected = arm.cost(cell, configs, activation=0.1)
    assert expected.value.any()
    assert_allclose(got.value, expected.value, atol=1e-4)
    assert_allclose(got.gradient, expected.gradient, atol=1e-2)
