"""PyTorch's and JAX's transforms on a GPU. The expected gradients come from the CPU's values."""

import numpy as np
import pytest
from gradient_cases import NAMES, made
from numpy.testing import assert_allclose

import leeway

pytestmark = pytest.mark.skipif(not leeway.gpu_count(), reason="there is no GPU")

POINT = [[0, 0, 3.0, 0.5]]
LIFTED = [0, 0, 1, 1, 0, 0, 0]


@pytest.fixture
def world():
    return leeway.World({"sphere": {"ball": {"radius": 1}}}, "cuda:0")


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch sees no GPU")
    torch.compiler.reset()
    return torch


@pytest.fixture
def jax():
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("JAX sees no GPU")
    return jax


def on_gpu(array):
    import torch

    return torch.tensor(array, device="cuda:0")


@pytest.mark.parametrize("name", NAMES)
def test_pytorchs_gradients_are_true(torch, name):
    expected, case = made(name), made(name, "cuda:0", on_gpu)
    loss = case.loss_with([on_gpu(one) for one in expected.weights])
    for function in loss, torch.compile(loss, fullgraph=True, backend="aot_eager"):
        inputs = [on_gpu(one).requires_grad_() for one in case.inputs]
        expected.check([one.cpu() for one in torch.autograd.grad(function(*inputs), inputs)])
    mapped = torch.vmap(torch.func.grad(loss, tuple(range(len(inputs)))))(*map(on_gpu, case.pairs()))
    expected.check([one[1].cpu() for one in mapped])


def test_a_backward_pass_can_be_captured(torch):
    expected, case = made("kinematics"), made("kinematics", "cuda:0", on_gpu)
    loss = case.loss_with([on_gpu(one) for one in expected.weights])
    inputs, graph, stream = (
        [on_gpu(one[0]).requires_grad_() for one in case.pairs()],
        torch.cuda.CUDAGraph(),
        torch.cuda.Stream(),
    )
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.autograd.grad(loss(*inputs), inputs)
    with torch.cuda.graph(graph, stream=stream):
        gradients = torch.autograd.grad(loss(*inputs), inputs)
    for tensor, array in zip(inputs, case.inputs, strict=True):
        tensor.detach().copy_(on_gpu(array))
    graph.replay()
    expected.check([one.cpu() for one in gradients])


def test_the_graphs_of_torch_compile_see_edits(torch, world):
    clearance = torch.compile(lambda x: 2 * world.distance(x).value, fullgraph=True, mode="reduce-overhead")
    for height in np.linspace(0, 1, 6):  # it warms up, captures, and then replays
        world.move("ball", [0, 0, height, 1, 0, 0, 0])
        torch.compiler.cudagraph_mark_step_begin()
        assert clearance(on_gpu(POINT)).item() == pytest.approx(2 * (1.5 - height), abs=1e-4)


@pytest.mark.parametrize("name", NAMES)
def test_jaxs_gradients_are_true(jax, name):
    expected, case = made(name), made(name, "cuda:0")
    gradient = jax.grad(case.loss_with(expected.weights), tuple(range(len(case.inputs))))
    expected.check([one[1] for one in jax.jit(jax.vmap(gradient))(*case.pairs())])


def test_a_function_that_jax_compiled_sees_later_edits(jax, world, ball):
    clearance = jax.jit(lambda x: jax.lax.map(lambda one: world.distance(one).value, x))
    before = clearance(np.float32(POINT))
    world.move("ball", LIFTED)
    assert_allclose([before, clearance(np.float32(POINT))], [[1.5], [0.5]], atol=2e-5)
    with pytest.raises(leeway.ArgumentError, match="leeway's device is cpu"):
        jax.jit(lambda x: ball.distance(x).value)(np.float32(POINT))
