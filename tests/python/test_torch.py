"""The queries under each of PyTorch's transforms. gradient_cases.py has the expected gradients."""

import gc
import subprocess
import sys

import numpy as np
import pytest
from gradient_cases import made, under
from numpy.testing import assert_allclose, assert_array_equal

import leeway

torch = pytest.importorskip("torch")
from torch.utils._python_dispatch import TorchDispatchMode  # noqa: E402

POINT = [[0, 0, 3.0, 0.5]]


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


def tensors(arrays, **options):
    return [torch.tensor(array, **options) for array in arrays]


def by_backward(loss, case):
    inputs = tensors(case.inputs, requires_grad=True)
    return torch.autograd.grad(loss(*inputs), inputs)


def grad(loss, case):
    return torch.func.grad(loss, tuple(range(len(case.inputs))))


def by_jacrev(_, case):
    jacobians = torch.func.jacrev(case.function, tuple(range(len(case.inputs))))(*tensors(case.inputs))
    weights = tensors(case.weights)
    return [
        sum(torch.tensordot(weight, row[which], weight.ndim) for weight, row in zip(weights, jacobians, strict=True))
        for which in range(len(case.inputs))
    ]


def by_backward_through_vmap(loss, case):
    """Only the first input is mapped, so the queries are folded into one."""
    first, *others = tensors([case.pairs()[0], *case.inputs[1:]], requires_grad=True)
    losses = torch.vmap(loss, (0, *[None] * len(others)))(first, *others)
    by_first, *by_others = torch.autograd.grad(losses[1], [first, *others])
    assert not by_first[0].any()
    return [by_first[1], *by_others]


def compiled(function, **options):
    return torch.compile(function, fullgraph=True, **{"backend": "aot_eager", **options})


TRANSFORMS = {
    "backward": by_backward,
    "grad": lambda loss, case: grad(loss, case)(*tensors(case.inputs)),
    "jacrev": by_jacrev,
    "vmap of grad": lambda loss, case: [one[1] for one in torch.vmap(grad(loss, case))(*tensors(case.pairs()))],
    "backward through vmap": by_backward_through_vmap,
    "compile": lambda loss, case: by_backward(compiled(loss), case),
}


@pytest.mark.parametrize(("name", "transform"), under(TRANSFORMS))
def test_gradients_are_true(name, transform):
    case = made(name)
    case.check(TRANSFORMS[transform](case.loss_with(tensors(case.weights)), case))


@pytest.mark.parametrize("name", ["cost_of_kinematics", "one_goal_by_name"])
def test_transforms_inside_a_compiled_function(name):
    case = made(name)
    function = compiled(torch.vmap(grad(case.loss_with(tensors(case.weights)), case)))
    case.check([one[1] for one in function(*tensors(case.pairs()))])


class OperatorCalls(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        if operator.namespace == "leeway":
            self.calls.append((operator, args))
        return operator(*args, **(kwargs or {}))


@pytest.mark.parametrize("name", ["sphere_cost", "robot_swept_cost", "robot_contacts", "goal_cost"])
def test_opcheck(name):
    case = made(name)
    with OperatorCalls() as seen:
        case.function(*tensors(case.inputs))
    operator, (arrays, *rest) = seen.calls[0]
    arrays = [array.clone().requires_grad_(array.is_floating_point()) for array in arrays]
    assert set(torch.library.opcheck(operator, (arrays, *rest)).values()) == {"SUCCESS"}
    results = operator(arrays, *rest)
    (by_rows,) = torch.autograd.grad(results[0].sum(), arrays[0])
    assert by_rows.any()


def test_inductor_follows_edits_other_worlds_and_other_sizes(slider):
    @torch.compile(fullgraph=True)
    def clearance(world, configs):
        return slider.distance(world, configs).value

    for size in range(2, 14):  # more than it would compile anew for
        world = leeway.World({"sphere": {"ball": {"radius": size / 10}}}, "cpu")
        world.move("ball", [-1, 0, 0, 1, 0, 0, 0])
        configs = torch.tensor([[2.0, 4]] * size, requires_grad=True)
        value = clearance(world, configs)
        world.move("ball", [2, 0, 0, 1, 0, 0, 0])
        value.sum().backward()
        assert_allclose(value.detach(), 4.9 - size / 10, atol=1e-5)
        assert_allclose(configs.grad, [[0.6, 0.8]] * size, atol=1e-5)
        assert_allclose(clearance(world, configs).detach(), 3.9 - size / 10, atol=1e-5)


def test_the_first_query_may_be_the_compiled_one_and_leeway_may_come_first():
    script = """
import leeway
world = leeway.World({"sphere": {"ball": {"radius": 1}}}, "cpu")
import torch
points = torch.tensor([[0, 0, 3.0, 0.5]], requires_grad=True)
torch.compile(lambda x: world.distance(x).value.sum(), fullgraph=True, backend="aot_eager")(points).backward()
assert points.grad.tolist() == [[0, 0, 1, -1]]
"""
    subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", script], check=True)


def test_every_result_is_numpys_under_compile_and_vmap(arm, cell, random):
    edges = np.float32(random.uniform(-2, 2, (3, 4, 2, len(arm.joint_names))))
    masks = np.int32(random.integers(0, 2, (3, len(arm.spheres))))

    def function(edges, mask):
        blocked = arm.edges(cell, edges, want=["fraction", "contacts"], sphere_mask=mask, batch_env_idx=[0] * 4)
        return blocked, arm.collide(cell, edges[0, 0], want=["parts", "limits"], enable_obs_env=[[False, True]])

    inputs = tensors([edges, masks])
    inputs[0].requires_grad_()
    mapped = torch.vmap(function)(*inputs)
    for i in range(len(edges)):
        one = compiled(function)(inputs[0][i], inputs[1][i])
        for expected, alone, among in zip(function(edges[i], masks[i]), one, mapped, strict=True):
            assert not alone.value.requires_grad
            for field in (field for field in expected.__dataclass_fields__ if getattr(expected, field) is not None):
                assert_array_equal(getattr(alone, field).detach(), getattr(expected, field))
                assert_array_equal(getattr(among, field).detach()[i], getattr(expected, field))


def test_vmap_makes_one_query_of_configurations_with_their_own_goals(slider):
    def cost(config, goal):
        return slider.goal_cost(config, leeway.Goals(goal[None], "hand")).value

    goals = torch.tensor([[1.0, 0, 0, 1, 0, 0, 0], [0, 3, 0, 1, 0, 0, 0]])
    with OperatorCalls() as seen:
        assert torch.vmap(cost)(torch.zeros(2, 2), goals).tolist() == [1, 9]
    assert len(seen.calls) == 1


def test_a_wrong_shape_under_vmap_is_named(ball):
    with pytest.raises(leeway.ArgumentError, match=r"batch_env_idx has shape \[2\]; it must be \[3\]"):
        torch.vmap(lambda x: ball.distance(x, batch_env_idx=[0, 0]).value)(torch.zeros(2, 3, 4))


def test_float64_and_slices_keep_their_gradients_beside_numpy_inputs(ball, slider):
    path = torch.tensor([[9, 9], [0, 3.0], [9, 9], [4, 0]], dtype=torch.float64, requires_grad=True)
    slider.distance(ball, path[1::2], batch_env_idx=np.zeros(4, int)[::-2]).value.sum().backward()
    assert_allclose(path.grad, [[0, 0], [0, 1], [0, 0], [1, 0]], atol=1e-6)
    base = torch.tensor([[0, 0, 0, 1.0, 0, 0, 0]], requires_grad=True)
    slider.distance(ball, np.array([0, 3.0]), base_poses=base).value.backward()
    assert_allclose(base.grad, [[0, 1, 0, 0, 0, 0, 0]], atol=1e-6)
    height = torch.tensor(0.0, requires_grad=True)
    slider.distance(ball, path[1], base_poses=[[0, height, 0, 1, 0, 0, 0]]).value.backward()
    assert_allclose(height.grad, 1, atol=1e-6)


@pytest.mark.parametrize("wrap", [lambda function: function, compiled], ids=["eager", "compiled"])
def test_a_buffer_can_be_queried_again_before_the_backward_pass(ball, wrap):
    points, out = torch.tensor(POINT, requires_grad=True), torch.zeros(1)
    buffer = leeway.Buffer(ball, points, out={"value": out})
    value = wrap(lambda: buffer.distance().value * 2)()
    assert out.item() == 1.5
    assert buffer.cost().value == 0
    value.backward(torch.ones(1))
    assert (value.tolist(), points.grad.tolist()) == ([3], [[0, 0, 2, -2]])


@pytest.mark.parametrize("wrap", [lambda function: function, compiled], ids=["eager", "compiled"])
def test_a_result_without_a_derivative_raises_only_if_it_is_used(ball, wrap):
    points = torch.tensor(POINT, requires_grad=True)
    query = wrap(lambda x: (ball.distance(x), ball.contacts(x, margin=2)))
    query(points)[0].value.sum().backward()
    assert points.grad.tolist() == [[0, 0, 1, -1]]
    with pytest.raises(leeway.ArgumentError, match="no second derivatives"):
        query(points)[0].gradient.sum().backward()
    with pytest.raises(leeway.ArgumentError, match="no derivative of `contact_points`"):
        query(points)[1].contact_points.sum().backward()


def test_second_derivatives_and_forward_mode_raise(ball, slider):
    points = torch.tensor(POINT, requires_grad=True)
    with pytest.raises(leeway.ArgumentError, match="no second derivatives"):
        torch.autograd.grad(ball.distance(points).value, points, create_graph=True)[0].sum().backward()
    with pytest.raises(leeway.ArgumentError, match="no second derivatives"):
        torch.func.jacrev(torch.func.jacrev(lambda q: slider.kinematics(q).spheres))(torch.zeros(2))
    for transform in torch.func.hessian, torch.func.jacfwd:
        with pytest.raises(leeway.ArgumentError, match="no forward mode"):
            transform(lambda x: ball.distance(x).value.sum())(points.detach())


def test_an_input_that_cannot_have_a_gradient_raises(ball):
    number, poses = torch.tensor(0.1, requires_grad=True), torch.tensor([[[0, 0, 1, 1.0, 0, 0, 0]]], requires_grad=True)
    for points in torch.tensor(POINT), torch.tensor(POINT, requires_grad=True), POINT:
        with pytest.raises(leeway.ArgumentError, match=r"activation .*gradient"):
            ball.cost(points, activation=number)
    with pytest.raises(leeway.ArgumentError, match="poses requires a gradient"):
        ball.set_poses(poses)
    with pytest.raises(leeway.ArgumentError, match="values requires a gradient"):
        leeway.Voxels(torch.zeros(2, 2, 2, requires_grad=True), 0.1, device="cpu")
    with pytest.raises(leeway.ArgumentError, match="radius requires a gradient"):
        ball.add(leeway.Obstacle("sphere", radius=number))
    assert ball.cost(torch.tensor(POINT, requires_grad=True), activation=2, weight=torch.tensor(16)).value == 1
    with torch.no_grad():
        ball.set_poses(poses)
        assert ball.distance(torch.tensor(POINT, requires_grad=True)).value.item() == 0.5


def test_a_backward_pass_needs_no_world():
    world, points = leeway.World({"sphere": {"ball": {"radius": 1}}}, "cpu"), torch.tensor(POINT, requires_grad=True)
    value = world.distance(points).value
    del world
    gc.collect()
    value.backward(torch.ones(1))
    assert points.grad.tolist() == [[0, 0, 1, -1]]


def test_a_validator_reads_a_tensor_that_requires_a_gradient(ball, slider):
    base = torch.tensor([[3, 0, 0, 1.0, 0, 0, 0]], requires_grad=True)
    validator = leeway.Validator(slider, ball, base_poses=base)
    assert validator.config_is_free([0, 0])
    assert not validator.config_is_free([-3, 0])


def test_numpy_reads_results_other_than_the_value_as_in_the_first_release(ball, slider):
    configs = torch.tensor([[0, 3.0]], requires_grad=True)
    result = slider.distance(ball, configs, want=["gradient", "spheres"])
    for read in result.gradient.numpy(), np.asarray(result.gradient), [result.gradient[0].cpu().numpy()]:
        assert_allclose(read, [[0, 1]], atol=1e-6)
    with pytest.raises(leeway.ArgumentError, match="no second derivatives"):
        result.gradient[0].sum().backward(retain_graph=True)
    with pytest.raises(leeway.ArgumentError, match="points requires a gradient"):
        leeway.Cloud(result.spheres[0, :, :3])
    compiled(lambda spheres: ball.distance(spheres).value.sum())(result.spheres).backward()
    assert_allclose(configs.grad, [[0, 1]], atol=1e-6)
